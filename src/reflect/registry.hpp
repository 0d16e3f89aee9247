#pragma once

#include <inlay/reflect/schema.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

namespace inlay::detail {

/// The TypeInfo of a type made at run time. Holding its keeper keeps the whole registry.
struct DefinedInfo : Keeper {
  const Shape* shape = nullptr;
  TypeInfo info;
};

/// The inside of a Schema, which the worlds that hold its run-time types share.
class Registry {
 public:
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  Shape& new_shape();
  std::pair<Shape*, bool> intern(const void* anchor, std::string_view spelling);
  DefinedInfo& new_info() { return infos_.emplace_back(); }

  /// Why `shape` cannot have the name, or nothing.
  [[nodiscard]] std::string name_problem(std::string_view name, const Shape* shape) const;
  void list(Shape& shape, std::string name);

  [[nodiscard]] Result<const Type*> find(std::string_view name) const;
  /// The type that was added for `info`, or the relation that it is an end of. Otherwise null.
  [[nodiscard]] const Shape* find(const TypeInfo& info) const noexcept;
  [[nodiscard]] const std::map<std::string, Shape*, std::less<>>& listed() const noexcept {
    return listed_;
  }

  /// After any change to a description.
  void forget_facts() noexcept { facts_known_.store(false, std::memory_order_relaxed); }
  void know_facts();

  /// The numbers, string and Entity, by name.
  std::map<std::string, const Shape*, std::less<>> primitives;

 private:
  std::atomic<std::size_t> references_{1};
  std::deque<Shape> shapes_;
  std::deque<DefinedInfo> infos_;
  std::unordered_map<const void*, Shape*> by_anchor_;
  std::map<std::string, Shape*, std::less<>> listed_;
  std::unordered_multimap<std::uint64_t, std::pair<const TypeInfo*, const Shape*>> by_info_;
  std::mutex facts_mutex_;
  std::atomic<bool> facts_known_{false};
};

inline const Facts& facts_of(const Shape& shape) {
  shape.registry->know_facts();
  return shape.facts;
}

inline const Shape& inner_of(const Shape& shape, std::size_t position = 0) noexcept {
  return shape_of(*shape.inner[position]);
}

/// The component of this name. A relation is refused.
Result<const Shape*> find_component(const Schema& schema, std::string_view name);

}  // namespace inlay::detail
