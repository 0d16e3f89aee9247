#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <array>
#include <bitset>
#include <cstdlib>
#include <filesystem>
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

constexpr int most_pads = 4;
/// Each button, and then each direction of each axis.
constexpr int controls_per_pad = int{SDL_CONTROLLER_BUTTON_MAX} + 2 * SDL_CONTROLLER_AXIS_MAX;
constexpr int first_mouse_control = SDL_NUM_SCANCODES;
constexpr int first_pad_control = first_mouse_control + 2;
using Controls = std::bitset<first_pad_control + most_pads * controls_per_pad>;

/// A number for every key, button and direction of a stick. Negative for an unknown name.
int find_control(std::string name) {
  if (SDL_strcasecmp(name.c_str(), "Mouse Left") == 0) return first_mouse_control;
  if (SDL_strcasecmp(name.c_str(), "Mouse Right") == 0) return first_mouse_control + 1;
  if (name.size() < 6 || SDL_strncasecmp(name.c_str(), "Pad", 3) != 0 || name[3] < '1' ||
      name[3] > '0' + most_pads || name[4] != ' ') {
    const SDL_Scancode code = SDL_GetScancodeFromName(name.c_str());
    return code != SDL_SCANCODE_UNKNOWN ? code : -1;
  }
  const int first = first_pad_control + (name[3] - '1') * controls_per_pad;
  const char sign = name.back();
  if (sign != '+' && sign != '-') {
    const int button = SDL_GameControllerGetButtonFromString(&name[5]);
    return button >= 0 ? first + button : -1;
  }
  name.pop_back();
  const int axis = SDL_GameControllerGetAxisFromString(&name[5]);
  return axis >= 0 ? first + SDL_CONTROLLER_BUTTON_MAX + 2 * axis + (sign == '+' ? 1 : 0) : -1;
}

std::size_t control_named(const char* key) {
  const int control = find_control(key);
  if (control < 0) throw std::invalid_argument("no key is named '" + std::string(key) + "'");
  return static_cast<std::size_t>(control);
}

/// Keeps a little of a mixer's sound queued. With no audio device, it plays to nobody.
class Speaker {
 public:
  Speaker() {
    SDL_AudioSpec wanted{};
    wanted.freq = samples_per_second;
    wanted.format = AUDIO_F32SYS;
    wanted.channels = 1;
    wanted.samples = 512;
    if (may_have_audio() && SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
      device_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
    if (device_ != 0) SDL_PauseAudioDevice(device_, 0);
  }

  void feed(Mixer& mixer) const {
    std::array<float, 256> samples{};
    while (device_ != 0 && SDL_GetQueuedAudioSize(device_) < 6 * sizeof samples) {
      mixer.render(samples);
      if (SDL_QueueAudio(device_, samples.data(), sizeof samples) != 0) return;
    }
  }

 private:
  /// Left to search a machine with no sound card, ALSA prints a page of complaints.
  static bool may_have_audio() {
#if defined(__linux__)
    std::error_code ignored;
    return std::filesystem::exists("/dev/snd", ignored) || std::getenv("SDL_AUDIODRIVER") ||
           std::getenv("PULSE_SERVER");
#else
    return true;
#endif
  }

  /// SDL_Quit closes it.
  SDL_AudioDeviceID device_ = 0;
};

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
    SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
    SDL_StopTextInput();  // Or holding a letter may bring up an input method.
  }

  bool poll() override {
    pressed_.reset();
    for (SDL_Event event; SDL_PollEvent(&event);) take(event);
    speaker_.feed(mixer_);
    return open_;
  }

  bool held(const char* key) const override { return (down_ | pressed_)[control_named(key)]; }
  bool pressed(const char* key) const override { return pressed_[control_named(key)]; }
  Point pointer() const override { return pointer_; }
  Mixer& mixer() override { return mixer_; }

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
  void set(int control, bool down) {
    const auto position = static_cast<std::size_t>(control);
    if (down && !down_[position]) pressed_.set(position);
    down_[position] = down;
  }

  /// `control` counts within the pad.
  void set_on_pad(SDL_JoystickID id, int control, bool down) {
    const auto pad = static_cast<int>(std::ranges::find(pads_, id) - std::begin(pads_));
    if (pad < most_pads && control < controls_per_pad)
      set(first_pad_control + pad * controls_per_pad + control, down);
  }

  void take(const SDL_Event& event) {
    constexpr int dead_zone = 12'000;
    switch (event.type) {
      case SDL_QUIT:
        open_ = false;
        break;
      case SDL_KEYDOWN:
      case SDL_KEYUP:
        set(event.key.keysym.scancode, event.type == SDL_KEYDOWN);
        break;
      case SDL_MOUSEMOTION:
        pointer_ = {event.motion.x, event.motion.y};
        break;
      case SDL_MOUSEBUTTONDOWN:
      case SDL_MOUSEBUTTONUP:
        if (event.button.button != SDL_BUTTON_LEFT && event.button.button != SDL_BUTTON_RIGHT)
          break;
        set(first_mouse_control + (event.button.button == SDL_BUTTON_LEFT ? 0 : 1),
            event.type == SDL_MOUSEBUTTONDOWN);
        break;
      case SDL_CONTROLLERBUTTONDOWN:
      case SDL_CONTROLLERBUTTONUP:
        set_on_pad(event.cbutton.which, event.cbutton.button,
                   event.type == SDL_CONTROLLERBUTTONDOWN);
        break;
      case SDL_CONTROLLERAXISMOTION:
        set_on_pad(event.caxis.which, SDL_CONTROLLER_BUTTON_MAX + 2 * event.caxis.axis,
                   event.caxis.value < -dead_zone);
        set_on_pad(event.caxis.which, SDL_CONTROLLER_BUTTON_MAX + 2 * event.caxis.axis + 1,
                   event.caxis.value > dead_zone);
        break;
      case SDL_CONTROLLERDEVICEADDED:
        if (auto* const place = std::ranges::find(pads_, no_pad);
            place != std::end(pads_) && SDL_GameControllerOpen(event.cdevice.which)) {
          *place = SDL_JoystickGetDeviceInstanceID(event.cdevice.which);
        }
        break;
      case SDL_CONTROLLERDEVICEREMOVED:
        for (int control = 0; control < controls_per_pad; ++control)
          set_on_pad(event.cdevice.which, control, false);
        std::ranges::replace(pads_, event.cdevice.which, no_pad);
        break;
      default:
        break;
    }
  }

  static constexpr SDL_JoystickID no_pad = -1;

  int width_;
  int height_;
  Video video_;
  Owned<SDL_Window> window_;
  Owned<SDL_Renderer> renderer_;
  Owned<SDL_Texture> texture_;
  Speaker speaker_;
  Mixer mixer_;
  SDL_JoystickID pads_[most_pads]{no_pad, no_pad, no_pad, no_pad};
  Controls down_;
  Controls pressed_;
  Point pointer_{};
  bool open_ = true;
};

}  // namespace

bool is_key_name(const std::string& name) { return find_control(name) >= 0; }

OpenedWindow open_window(const std::string& title, int width, int height) {
  try {
    return {std::make_unique<SdlWindow>(title, width, height), {}};
  } catch (const SdlError& error) {
    return {nullptr, "no display (" + std::string(error.what()) + ")"};
  }
}

}  // namespace demo
