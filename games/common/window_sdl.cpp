#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <bitset>
#include <cstdlib>
#include <stdexcept>

#include "common/window.hpp"

namespace demo {
namespace {

struct SdlError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* made, void (*destroy)(T*)) {
  if (!made) throw SdlError(SDL_GetError());
  return {made, destroy};
}

/// Keeps SDL's video running, on a driver that a person can see.
class Video {
 public:
  Video() {
#if defined(__linux__)
    // Left to search, SDL prints other libraries' complaints, or takes over the console.
    const auto is_set = [](const char* name) {
      const char* const value = std::getenv(name);
      return value && *value;
    };
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("SDL_VIDEODRIVER")) {
      throw SdlError("neither DISPLAY nor WAYLAND_DISPLAY is set");
    }
#endif
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) != 0) throw SdlError(SDL_GetError());
    // With no display, SDL reports success and picks a driver that shows nothing.
    const std::string driver = SDL_GetCurrentVideoDriver();
    if (driver == "offscreen" || driver == "dummy" || driver == "evdev") {
      SDL_Quit();
      throw SdlError("SDL has only its " + driver + " driver");
    }
  }
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
  ~Video() { SDL_Quit(); }
};

SDL_Scancode scancode(const char* key) {
  const SDL_Scancode code = SDL_GetScancodeFromName(key);
  if (code == SDL_SCANCODE_UNKNOWN) {
    throw std::invalid_argument("no key is named '" + std::string(key) + "'");
  }
  return code;
}

class SdlWindow final : public Window {
 public:
  SdlWindow(const std::string& title, int width, int height)
      : width_(width),
        height_(height),
        window_(own(SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                     width, height, SDL_WINDOW_RESIZABLE),
                    SDL_DestroyWindow)),
        renderer_(own(SDL_CreateRenderer(window_.get(), -1, 0), SDL_DestroyRenderer)),
        texture_(own(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGB888,
                                       SDL_TEXTUREACCESS_STREAMING, width, height),
                     SDL_DestroyTexture)) {
    SDL_RenderSetLogicalSize(renderer_.get(), width, height);
    SDL_SetTextureScaleMode(texture_.get(), SDL_ScaleModeLinear);
    SDL_StopTextInput();  // Or holding a letter may bring up an input method.
  }

  bool poll() override {
    pressed_.reset();
    for (SDL_Event event; SDL_PollEvent(&event);) {
      if (event.type == SDL_QUIT) open_ = false;
      if (event.type == SDL_KEYDOWN && !event.key.repeat) pressed_.set(event.key.keysym.scancode);
    }
    return open_;
  }

  bool held(const char* key) const override {
    const SDL_Scancode code = scancode(key);
    return SDL_GetKeyboardState(nullptr)[code] != 0 || pressed_[code];
  }

  bool pressed(const char* key) const override { return pressed_[scancode(key)]; }

  void show(const Canvas& canvas) override {
    if (canvas.width() != width_ || canvas.height() != height_) {
      throw std::invalid_argument("the canvas is not the size that its window was opened with");
    }
    const int row_bytes = width_ * static_cast<int>(sizeof(std::uint32_t));
    SDL_UpdateTexture(texture_.get(), nullptr, canvas.pixels().data(), row_bytes);
    SDL_RenderClear(renderer_.get());
    SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
    SDL_RenderPresent(renderer_.get());
  }

 private:
  int width_;
  int height_;
  Video video_;
  Owned<SDL_Window> window_;
  Owned<SDL_Renderer> renderer_;
  Owned<SDL_Texture> texture_;
  std::bitset<SDL_NUM_SCANCODES> pressed_;
  bool open_ = true;
};

}  // namespace

OpenedWindow open_window(const std::string& title, int width, int height) {
  try {
    return {std::make_unique<SdlWindow>(title, width, height), {}};
  } catch (const SdlError& error) {
    return {nullptr, "no display (" + std::string(error.what()) + ")"};
  }
}

}  // namespace demo
