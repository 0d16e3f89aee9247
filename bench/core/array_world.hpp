#pragma once

// The limit: one array for each component, indexed by handle, with nothing checked.

#include <algorithm>
#include <cstring>
#include <new>
#include <numeric>
#include <type_traits>

#include "core/iteration.hpp"

namespace bench {
namespace {

/// Starts an array on a cache line, so that no vector load straddles two.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t line{64};

  LineAllocator() = default;
  template <class Other>
  explicit LineAllocator(const LineAllocator<Other>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), line)); }
  void deallocate(T* values, std::size_t) { operator delete(values, line); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Array = std::vector<T, LineAllocator<T>>;

template <class... Terms>
struct ArrayLoop {
  std::tuple<Array<std::remove_const_t<Terms>>&...> arrays;

  template <class System>
  void each(System system) {
    std::apply([&](auto&... all) { loop(system, std::min({all.size()...}), all.data()...); },
               arrays);
  }

  template <class System>
  static void loop(System& system, std::size_t count, Terms* __restrict... values) {
    for (std::size_t i = 0; i < count; ++i) system(values[i]...);
  }
};

/// An absent Status is one that does no damage, so its system runs over all without a branch.
template <class List = CoreComponents>
class ArrayWorld {
 public:
  using Handle = std::uint32_t;
  using Snapshot = std::tuple<Array<Position>, Array<Velocity>>;

  template <class... Ts>
  Handle spawn(Ts... values) {
    auto index = static_cast<Handle>(alive_.size());
    if (free_.empty()) {
      alive_.push_back(Life::alive);
    } else {
      index = free_.back();
      free_.pop_back();
      alive_[index] = Life::alive;
    }
    (add(index, values), ...);
    return index;
  }

  template <class... Ts>
  std::vector<Handle> spawn_many(std::size_t count, Ts... values) {
    std::vector<Handle> handles(count);
    std::iota(handles.begin(), handles.end(), static_cast<Handle>(alive_.size()));
    alive_.resize(alive_.size() + count, Life::alive);
    (array<Ts>().resize(alive_.size(), values), ...);
    return handles;
  }

  template <class... Ts>
  Handle spawn_tagged(unsigned, Ts... values) {
    return spawn(values...);
  }

  void destroy(Handle index) {
    if (index < array<Status>().size()) remove<Status>(index);
    alive_[index] = Life::dead;
    free_.push_back(index);
  }

  std::size_t size() { return static_cast<std::size_t>(std::ranges::count(alive_, Life::alive)); }

  template <class T>
  void add(Handle index, T value) {
    Array<T>& values = array<T>();
    if (index < values.size()) {
      values[index] = value;
    } else {
      if (index > values.size()) values.resize(index);
      values.push_back(value);
    }
  }

  template <class T>
  void remove(Handle index) {
    array<T>()[index] = T{};
  }

  template <class T>
  const T& get(Handle index) {
    return array<T>()[index];
  }

  template <class T>
  T& edit(Handle index) {
    return array<T>()[index];
  }

  template <std::same_as<Status> T>
  bool has(Handle index) {
    return index < array<T>().size() && array<T>()[index].damage != 0;
  }

  template <class... Terms>
  ArrayLoop<Terms...> query() {
    return {{array<std::remove_const_t<Terms>>()...}};
  }

  void save(Snapshot& snapshot) {
    copy(array<Position>(), std::get<0>(snapshot));
    copy(array<Velocity>(), std::get<1>(snapshot));
  }

  void restore(const Snapshot& snapshot) {
    copy(std::get<0>(snapshot), array<Position>());
    copy(std::get<1>(snapshot), array<Velocity>());
  }

 private:
  enum class Life : std::uint8_t { dead, alive };

  template <class T>
  static void copy(const Array<T>& from, Array<T>& to) {
    to.resize(from.size());
    std::memcpy(to.data(), from.data(), from.size() * sizeof(T));
  }

  template <class T>
  Array<T>& array() {
    return std::get<Array<T>>(arrays_);
  }

  typename List::template Each<Array> arrays_;
  std::vector<Life> alive_;
  std::vector<Handle> free_;
};

}  // namespace

template <class List>
inline constexpr bool holds_only_matches<ArrayWorld<List>> = true;

}  // namespace bench
