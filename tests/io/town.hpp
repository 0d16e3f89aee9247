// A small simulation that uses all that a world can hold: names, children, links, indexes, change
// marks, timers, notices, and events that wait for a slow reader. The committed files are of it.
#pragma once

#include <inlay/io.hpp>
#include <inlay/schedule.hpp>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "reflect/types.hpp"

namespace town {

/// Padded, with a bool.
struct Citizen {
  bool awake = true;
  std::int32_t street = 0;
  double coins = 0;
};
struct Rumour {
  inlay::Entity about;
  std::string words;
};
/// The outside input: how many arrive in this tick.
struct Gate {
  int arrivals = 1;
};
/// Takes in all that the systems see, in order.
struct Chronicle {
  std::uint64_t digest = 0;
};

inlay::Schema make_schema();
const inlay::Schema& schema();
inlay::Schedule make_rules(std::size_t threads = 1);

/// After this many ticks.
inlay::World make_world(int ticks, std::uint64_t seed = 1);

/// A value with something in every field, and the hardest that each can hold.
game::Everything awkward(inlay::Entity owner);

/// The JSON save, as the fullest description of a world.
std::string text_of(const inlay::World& world, const inlay::Schema& types = schema());

inline void run(inlay::World& world, int ticks) {
  inlay::Schedule rules = make_rules();
  for (int i = 0; i < ticks; ++i) rules.run(world, 0.5F);
}

}  // namespace town

/// An empty folder that goes with its contents.
class Folder {
 public:
  Folder() { std::filesystem::create_directory(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("inlay-test-" + std::to_string(std::random_device()()));
};

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// With the first `old` replaced. Throws if there is none.
inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

/// Expects a Result to have failed with a message that holds all of the words after it.
#define EXPECT_FAILS(result, ...) EXPECT_REFUSED((result).value(), __VA_ARGS__)
