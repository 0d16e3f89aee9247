#include <vector>

#include "user_files.hpp"

float bench::play_with_arrays() {
  std::vector<Place> places{{1, 2}, {5, 6}};
  std::vector<Speed> speeds{{3, 4}};
  std::vector<Stunned> stunned{{2}};
  for (std::size_t i = 0; i < speeds.size(); ++i) places[i].x += speeds[i].x;
  for (std::size_t i = 0; i < stunned.size(); ++i) speeds[i] = {};
  stunned.pop_back();
  float sum = places.back().y;
  places.pop_back();
  for (const Place& place : places) sum += place.x;
  return sum;
}
