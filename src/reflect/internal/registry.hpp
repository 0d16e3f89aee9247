#pragma once

#include <inlay/reflect/schema.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

#include "reflect/internal/evolution.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

/// The TypeInfo of a type made at run time. Retaining it keeps the whole registry.
struct DefinedInfo : TypeOwner {
  const Shape* shape = nullptr;
  TypeInfo info;
};

/// What a column is to a schema.
struct ColumnIdentity {
  const Shape* subject = nullptr;
  StorageRole role = StorageRole::values;
};

/// The inside of a Schema. It owns every Shape, finds them by name and by TypeInfo, and caches what
/// is worked out from them. It is counted, because worlds and snapshots that hold values of its
/// run-time types need their shapes after the Schema is gone.
class Registry {
 public:
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  Shape& new_shape();
  std::pair<Shape*, bool> intern(const TypeInfo& identity);
  DefinedInfo& new_info() { return infos_.emplace_back(); }
  /// For an event that is made at run time, with a string for the queue's name.
  std::pair<std::string, QueueKind>& new_queue_kind() { return queue_kinds_.emplace_back(); }

  /// Why `shape` cannot have the name, or nothing.
  [[nodiscard]] Outcome name_problem(std::string_view name, const Shape* shape) const;
  void list(Shape& shape, std::string name);
  /// Has a listed name, and the columns of this layout, stand for another shape of that name.
  void replace(const Shape& shape) noexcept;
  /// Names one of the library's own types, which saves hold but nobody may change by name.
  void hide(Shape& shape, std::string name);
  [[nodiscard]] bool hides(const Shape& shape) const noexcept;
  void add_identity(const TypeInfo& info, ColumnIdentity identity) {
    by_info_.emplace(info.name_hash, Known{&info, identity});
  }

  /// Letter case is ignored where that is unambiguous. Null if there is none.
  [[nodiscard]] const Shape* find_listed(std::string_view name) const;
  /// The same, with a suggestion for a wrong name, which costs a pass over all names.
  [[nodiscard]] Result<const Type*> find(std::string_view name) const;
  /// Null if no shape has this Shape::serial.
  [[nodiscard]] const Shape* find_serial(std::uint32_t serial) const noexcept {
    return serial != 0 && serial <= shapes_.size() ? &shapes_[serial - 1] : nullptr;
  }
  /// The type that was added for `info`, or the relation whose links it is. Otherwise null.
  [[nodiscard]] const Shape* find(const TypeInfo& info) const noexcept;
  /// The same for queues and hidden types too. The subject is null if there is none.
  [[nodiscard]] ColumnIdentity identify(const TypeInfo& info) const noexcept;
  /// The listed or hidden type of exactly this name, or null.
  [[nodiscard]] const Shape* find_exactly(std::string_view name) const noexcept;
  [[nodiscard]] const std::map<std::string, Shape*, std::less<>>& listed() const noexcept {
    return listed_;
  }

  /// After any change to the shape's description.
  void forget_facts(const Shape& changed) noexcept {
    if (changed.serial <= shapes_with_facts_) shapes_with_facts_ = 0;
    facts_known_.store(false, std::memory_order_relaxed);
  }
  void know_facts() {
    if (!facts_known_.load(std::memory_order_acquire)) find_facts();
  }

  /// The numbers, string and Entity, by name.
  std::map<std::string, const Shape*, std::less<>> primitives;
  /// What add_glm and add_eigen have described, by name. They are not listed, so have no tables.
  std::multimap<std::string, const Shape*, std::less<>> math_types;
  /// Eigen's constructors leave numbers unset, so values are built over zero bytes.
  bool zeroes_first = false;
  Evolution evolution;
  /// Counts the calls of redefine that changed a type's fields or their initial values.
  std::uint64_t redefinitions = 0;

 private:
  struct Known {
    const TypeInfo* info;
    ColumnIdentity identity;
  };

  void find_facts();

  std::atomic<std::size_t> references_{1};
  std::deque<Shape> shapes_;
  std::deque<DefinedInfo> infos_;
  std::deque<std::pair<std::string, QueueKind>> queue_kinds_;
  /// The shapes of C++ types, by TypeInfo::name_hash.
  std::unordered_multimap<std::uint64_t, std::pair<const TypeInfo*, Shape*>> interned_;
  std::map<std::string, Shape*, std::less<>> listed_;
  /// The entries of `listed_`, by their names in lower case.
  std::unordered_multimap<std::string, Shape* const*> listed_loosely_;
  std::map<std::string, Shape*, std::less<>> hidden_;
  std::unordered_multimap<std::uint64_t, Known> by_info_;
  std::mutex facts_mutex_;
  std::atomic<bool> facts_known_{false};
  /// This many of the first shapes have their facts, and none of them refers to a later one.
  std::size_t shapes_with_facts_ = 0;
};

/// Keeps a registry for whatever may outlive its Schema.
class SharedRegistry {
 public:
  explicit SharedRegistry(Registry& registry) noexcept : registry_(&registry) { registry.retain(); }
  explicit SharedRegistry(const Schema& schema) : SharedRegistry(registry_of(schema)) {}
  SharedRegistry(const SharedRegistry& other) noexcept : SharedRegistry(*other.registry_) {}
  SharedRegistry& operator=(const SharedRegistry&) = delete;
  ~SharedRegistry() { registry_->release(); }

  const Registry& operator*() const noexcept { return *registry_; }
  const Registry* operator->() const noexcept { return registry_; }

 private:
  Registry* registry_;
};

inline const Facts& facts_of(const Shape& shape) {
  shape.registry->know_facts();
  return shape.facts;
}

/// Whether a plain value's bytes are all fields, in the order of a walk.
inline bool is_dense(const Facts& facts, std::size_t bytes) noexcept {
  return facts.runs.size() == 1 && facts.packed == bytes;
}

inline const Shape& inner_of(const Shape& shape, std::size_t position = 0) noexcept {
  return shape_of(*shape.inner[position]);
}

/// What a type is written as, once custom types are seen through.
inline const Shape& written_as(const Shape& shape) noexcept {
  return shape.kind == Form::custom ? written_as(inner_of(shape)) : shape;
}

/// What Schema::define makes, but not yet listed under its name.
Result<Shape*> define_record(Registry& registry, std::string_view name,
                             const std::vector<FieldDefinition>& fields,
                             std::string_view description);

/// The component of this name. A relation is refused.
Result<const Shape*> find_component(const Schema& schema, std::string_view name);

}  // namespace inlay::detail
