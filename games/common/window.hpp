#pragma once

#include <memory>
#include <string>

#include "common/canvas.hpp"

namespace demo {

/// A resizable window that shows a canvas and reads the keyboard. One may be open at a time.
///
/// Keys go by SDL's names for their places on a US keyboard, in any letter case: "W", "Left",
/// "Space", "Escape". An unknown name throws `std::invalid_argument`.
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

  /// Scales the canvas to fit. It must have the size that the window was opened with.
  virtual void show(const Canvas& canvas) = 0;
};

struct OpenedWindow {
  std::unique_ptr<Window> window;  ///< Null if there is no display, or the build has no SDL2.
  std::string why_not;
};

[[nodiscard]] OpenedWindow open_window(const std::string& title, int width, int height);

}  // namespace demo
