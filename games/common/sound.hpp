// Sounds made from a few numbers, and their mixing.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace demo {

inline constexpr int samples_per_second = 22'050;

enum class Wave { sine, square, noise };

/// A tone that slides from one pitch to another as it fades.
struct Tone {
  Wave wave = Wave::square;
  float from_hertz = 440;
  float to_hertz = 440;
  float seconds = 0.1F;
  float volume = 0.2F;
};

using Sound = std::shared_ptr<const std::vector<float>>;

/// The tones, one after another.
[[nodiscard]] Sound make_sound(std::initializer_list<Tone> tones);

class Mixer {
 public:
  /// The oldest sound makes way if 16 are playing.
  void play(const Sound& sound, float volume = 1);

  /// Fills in the next samples, each from -1 to 1.
  void render(std::span<float> samples);

 private:
  struct Voice {
    Sound sound;
    float volume;
    std::size_t position;
  };
  std::vector<Voice> voices_;
};

}  // namespace demo
