// The rules of a world, written as plainly as possible. It predicts handles too.
#pragma once

#include <inlay/core/entity.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

struct Model {
  static constexpr std::size_t type_count = 6;
  /// The last type is transient.
  static constexpr std::size_t transient = type_count - 1;

  struct Thing {
    std::array<std::optional<int>, type_count> values;
    /// Where each value was first seen, if it has been since the last restore.
    mutable std::array<const void*, type_count> addresses{};
    std::string name;
    bool disabled = false;
  };

  /// `kind` has a bit for each type.
  inlay::Entity spawn(unsigned kind, const Thing& thing) {
    kind &= ~(1U << transient);
    const std::uint32_t index = free_slot(kind);
    kinds[index / 64] = kind;
    taken.insert(index);
    ++taken_in[index / 64];
    const auto entity = inlay::Entity::from_bits(std::uint64_t{++generations[index]} << 32 | index);
    things[entity] = thing;
    return entity;
  }

  bool destroy(inlay::Entity entity) {
    if (things.erase(entity) == 0) return false;
    freed.insert(entity.index());
    release_slots();
    return true;
  }

  void release_slots() {
    if (loops > 0) return;
    for (const std::uint32_t index : freed) {
      taken.erase(index);
      if (--taken_in[index / 64] == 0) kinds.erase(index / 64);
    }
    freed.clear();
  }

  void restore(Model past) {
    for (auto& [entity, thing] : past.things) {
      const auto now = things.find(entity);
      thing.addresses = {};
      thing.values[transient] = now != things.end() ? now->second.values[transient] : std::nullopt;
    }
    *this = std::move(past);
  }

  [[nodiscard]] std::uint32_t free_slot(unsigned kind) const {
    for (const auto& [block, its_kind] : kinds) {
      if (its_kind != kind || taken_in.at(block) == 64) continue;
      for (std::uint32_t index = block * 64; index < block * 64 + 64; ++index) {
        if (!taken.contains(index)) return index;
      }
    }
    std::uint32_t block = 0;
    while (kinds.contains(block)) ++block;
    return block * 64;
  }

  std::map<inlay::Entity, Thing> things;
  std::map<std::uint32_t, std::uint32_t> generations;
  std::map<std::uint32_t, unsigned> kinds;
  /// Slots that are alive or in `freed`, which waits for the loops to end.
  std::set<std::uint32_t> taken;
  std::map<std::uint32_t, int> taken_in;
  std::set<std::uint32_t> freed;
  int loops = 0;
};
