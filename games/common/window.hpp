#pragma once

#include <memory>
#include <string>

#include "common/canvas.hpp"
#include "common/sound.hpp"

namespace demo {

/// A resizable window that shows a canvas, plays sound and reads the controls. One may be open at a
/// time.
///
/// Keys go by SDL's names for their places on a US keyboard, in any letter case: "W", "Left",
/// "Space", "Escape". There are also "Mouse Left" and "Mouse Right", and for gamepads 1 to 4 such
/// names as "Pad1 A", "Pad1 DpUp" and "Pad1 LeftX-". An unknown name throws
/// `std::invalid_argument`.
class Window {
 public:
  virtual ~Window() = default;

  /// Takes in what has happened since the last call. Returns false once the user has closed the
  /// window or interrupted the program.
  [[nodiscard]] virtual bool poll() = 0;

  /// Whether the key is down, or was tapped too quickly for the last `poll` to find it so.
  [[nodiscard]] virtual bool held(const char* key) const = 0;

  /// Whether the key went down between the last two calls to `poll`.
  [[nodiscard]] virtual bool pressed(const char* key) const = 0;

  /// -1, 0 or 1, as any of the first keys or of the second are held.
  using Keys = std::initializer_list<const char*>;
  [[nodiscard]] std::int8_t axis(Keys less, Keys more) const {
    const auto any = [&](Keys keys) {
      return std::ranges::any_of(keys, [&](const char* key) { return held(key); });
    };
    return static_cast<std::int8_t>((any(more) ? 1 : 0) - (any(less) ? 1 : 0));
  }

  /// Where the mouse is, on the canvas.
  [[nodiscard]] virtual Point pointer() const = 0;

  /// What it is given is heard, if there is an audio device.
  [[nodiscard]] virtual Mixer& mixer() = 0;

  /// Scales the canvas to fit. It must have the size that the window was opened with.
  virtual void show(const Canvas& canvas) = 0;
};

/// Whether a Window knows the name. A build without SDL2 has no window, and takes any.
[[nodiscard]] bool is_key_name(const std::string& name);

struct OpenedWindow {
  std::unique_ptr<Window> window;  ///< Null if there is no display, or the build has no SDL2.
  std::string why_not;
};

[[nodiscard]] OpenedWindow open_window(const std::string& title, int width, int height);

}  // namespace demo
