#include "common/sound.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace demo {

Sound make_sound(std::initializer_list<Tone> tones) {
  std::vector<float> samples;
  std::minstd_rand random(1);
  for (const Tone& tone : tones) {
    const auto count = static_cast<int>(tone.seconds * samples_per_second);
    float phase = 0;
    float noise = 0;
    for (int i = 0; i < count; ++i) {
      const float progress = static_cast<float>(i) / static_cast<float>(count);
      phase += std::lerp(tone.from_hertz, tone.to_hertz, progress) / samples_per_second;
      if (phase >= 1) noise = static_cast<float>(random() % 2001) / 1000 - 1;
      phase -= std::floor(phase);
      const float level = tone.wave == Wave::sine ? std::sin(2 * std::numbers::pi_v<float> * phase)
                          : tone.wave == Wave::square ? (phase < 0.5F ? 0.6F : -0.6F)
                                                      : noise;
      // The short rise keeps it from clicking.
      const float envelope = std::min(static_cast<float>(i) / 40, 1.F) * (1 - progress);
      samples.push_back(level * envelope * tone.volume);
    }
  }
  return std::make_shared<const std::vector<float>>(std::move(samples));
}

void Mixer::play(const Sound& sound, float volume) {
  constexpr std::size_t most_voices = 16;
  // Ten explosions in one tick should not be ten times as loud.
  if (std::ranges::any_of(
          voices_, [&](const Voice& voice) { return voice.sound == sound && voice.position == 0; }))
    return;
  if (voices_.size() == most_voices) voices_.erase(voices_.begin());
  voices_.push_back({sound, volume, 0});
}

void Mixer::render(std::span<float> samples) {
  for (float& sample : samples) {
    float sum = 0;
    for (Voice& voice : voices_) {
      if (voice.position < voice.sound->size())
        sum += voice.volume * (*voice.sound)[voice.position++];
    }
    sample = std::tanh(sum);
  }
  std::erase_if(voices_, [](const Voice& voice) { return voice.position == voice.sound->size(); });
}

}  // namespace demo
