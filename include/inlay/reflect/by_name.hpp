// Components and queries by the names of their types, for editors, consoles and scripts.
#pragma once

#include <inlay/core/detail/matched_block.hpp>
#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/reflect/type.hpp>
#include <inlay/reflect/value.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {
struct NamedQueryAccess;
class RuntimeQuery;
}  // namespace detail

class Schema;

/// Those of the entity's components that the schema knows, by name. None if it is dead.
[[nodiscard]] std::vector<const Type*> components(const World& world, const Schema& schema,
                                                  Entity entity);

/// Adds a default value, to which `initial` has been set unless it is null, and runs on_add. It
/// fails if the entity is dead or has the component. For a type with no default constructor,
/// `initial` must give every field.
Result<void> add_component(World& world, const Schema& schema, Entity entity, std::string_view name,
                           const Value& initial = {});

/// It fails if the entity is dead or lacks the component.
Result<void> remove_component(World& world, const Schema& schema, Entity entity,
                              std::string_view name);

/// One term of a NamedQuery.
///
/// | Term                                        | In a Query                              |
/// |---------------------------------------------|-----------------------------------------|
/// | `read(t)`, `write(t)`                       | `const T`, `T`                          |
/// | `read(t).optional()`, `write(t).optional()` | `const T*`, `T*`                        |
/// | `with(t)`, `without(t)`                     | `With<T>`, `Without<T>`                 |
/// | `with_parent()`, `without_parent()`         | `Linked<ChildOf>`, `Unlinked<ChildOf>`  |
/// | `added(t)`, `changed(t)`                    | `Added<T>`, `Changed<T>`                |
/// | `any_of({with(a), changed(b)})`             | `AnyOf<A, Changed<B>>`                  |
/// | `read(t).via(r)`, `read(t).via_parent()`    | `Via<R, const T>`, `Via<ChildOf, ...>`  |
/// | `target().via(r)`                           | `Via<R, Entity>`                        |
///
/// A term that makes no sense is refused by the call that it is given to.
class QueryTerm {
 public:
  [[nodiscard]] static QueryTerm read(const Type& type) { return {Use::read, &type}; }
  [[nodiscard]] static QueryTerm write(const Type& type) { return {Use::write, &type}; }

  /// These two also take a relation, and then ask whether the entity is the source of a link.
  [[nodiscard]] static QueryTerm with(const Type& type) { return {Use::with, &type}; }
  [[nodiscard]] static QueryTerm without(const Type& type) { return {Use::without, &type}; }
  [[nodiscard]] static QueryTerm with_parent() { return {Use::with, nullptr}; }
  [[nodiscard]] static QueryTerm without_parent() { return {Use::without, nullptr}; }

  /// Only for a system's query, and not through a link.
  [[nodiscard]] static QueryTerm added(const Type& type) { return {Use::added, &type}; }
  [[nodiscard]] static QueryTerm changed(const Type& type) { return {Use::changed, &type}; }

  /// Takes with, without, with_parent, without_parent, added and changed terms, with no `via`.
  [[nodiscard]] static QueryTerm any_of(std::vector<QueryTerm> alternatives);

  /// Reads the Entity that `via` or `via_parent` leads to.
  [[nodiscard]] static QueryTerm target() { return {Use::target, nullptr}; }

  /// For a term that has a value: an entity matches even if that, or a link to it, is missing.
  [[nodiscard]] QueryTerm optional() const;

  /// Applies the term to the target of a ToOne link, or to the parent. Several links are followed
  /// in the order of the calls, so `.via(targets).via_parent()` is the parent of the target.
  [[nodiscard]] QueryTerm via(const Type& relation) const { return through(&relation); }
  [[nodiscard]] QueryTerm via_parent() const { return through(nullptr); }

 private:
  friend struct detail::NamedQueryAccess;
  enum class Use : unsigned char { read, write, target, with, without, added, changed, any_of };

  QueryTerm(Use use, const Type* type) noexcept : use_(use), type_(type) {}
  [[nodiscard]] QueryTerm through(const Type* relation) const;

  Use use_;
  bool optional_ = false;
  /// Here and in `links_`, null stands for the hierarchy.
  const Type* type_;
  std::vector<const Type*> links_;
  std::vector<QueryTerm> alternatives_;
};

/// Some matches of a NamedQuery among the 64 slots of one block. It is good only during the
/// callback that it is given to. A `term` is a position in the query's terms, and a wrong one
/// throws.
///
/// For each slot in `present(term)`, the value is at `values(term) + slot * stride(term)`. No other
/// slot may be read or written, because there may be no memory there.
class QueryBlock {
 public:
  QueryBlock(const QueryBlock&) = delete;
  QueryBlock& operator=(const QueryBlock&) = delete;
  ~QueryBlock() = default;

  /// Bit `i` says that slot `i` matches. It is never zero.
  [[nodiscard]] std::uint64_t mask() const noexcept { return block_.mask; }

  /// Null if the slot is not in the mask.
  [[nodiscard]] Entity entity(std::size_t slot) const noexcept {
    const auto own = static_cast<std::uint32_t>(slot);
    return slot < 64 && detail::has_bit(mask(), own) ? block_.entity(own) : Entity{};
  }

  /// The slots that have a value: the whole mask for a term that is not optional, and none for one
  /// that only filters.
  [[nodiscard]] std::uint64_t present(std::size_t term) const {
    return at(term, "present").present;
  }

  /// Type::bytes, or zero for a tag or a filter, which have no values to address.
  [[nodiscard]] std::size_t stride(std::size_t term) const { return at(term, "stride").stride; }

  [[nodiscard]] const void* values(std::size_t term) const { return at(term, "values").base; }

  /// The same, but throws unless the term writes.
  [[nodiscard]] void* edit_values(std::size_t term) const {
    if (!INLAY_LIKELY(term < block_.term_count && block_.terms[term].writes)) {
      fail("edit_values", block_.term_count, term);
    }
    return block_.terms[term].base;
  }

 private:
  friend class NamedQuery;
  explicit QueryBlock(const detail::MatchedBlock& block) noexcept : block_(block) {}

  [[nodiscard]] const detail::TermValues& at(std::size_t term, const char* call) const {
    if (!INLAY_LIKELY(term < block_.term_count)) fail(call, block_.term_count, term);
    return block_.terms[term];
  }
  [[noreturn]] static void fail(const char* call, std::size_t count, std::size_t term);

  const detail::MatchedBlock& block_;
};

/// A query whose terms are chosen at run time. It behaves as a Query does, and must not outlive its
/// schema. It skips disabled entities unless a term names `inlay::Disabled`.
///
///     const auto moving = NamedQuery::make(world, {QueryTerm::write(position)});
///     moving->each([](Entity entity, std::span<void* const> values) { ... });
class NamedQuery {
 public:
  /// A term is a component's name, which is read. `Name&` is written, `Name?` is optional, `Name&?`
  /// is both, `!Name` must be absent, and `A|B` needs either. On a const World, nothing can be
  /// written.
  static Result<NamedQuery> make(World& world, const Schema& schema,
                                 const std::vector<std::string>& terms);
  static Result<NamedQuery> make(const World& world, const Schema& schema,
                                 const std::vector<std::string>& terms);

  /// The same from any kind of term. It fails if one makes no sense, or two name the same thing.
  static Result<NamedQuery> make(World& world, const std::vector<QueryTerm>& terms);
  static Result<NamedQuery> make(const World& world, const std::vector<QueryTerm>& terms);

  /// Copying is cheap. Moving copies, so a query that was moved from still works.
  NamedQuery(const NamedQuery&) = default;
  NamedQuery& operator=(const NamedQuery&) = default;
  ~NamedQuery() = default;

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::vector<Entity> entities() const;

  /// Whether `entity` is alive and matches.
  [[nodiscard]] bool contains(Entity entity) const;

  /// The address of one term's value, by its position. Null if `entity` does not match, or lacks an
  /// optional one. Throws if the term only filters.
  [[nodiscard]] const void* try_get(Entity entity, std::size_t term) const;

  /// The same, and marks the value changed. Throws unless the term writes.
  [[nodiscard]] void* try_edit(Entity entity, std::size_t term) const;

  /// Calls `callback(entity, values)` for each match. `values` is a `std::span<void* const>` with
  /// the address of each term's component, or null if it is absent or the term only filters.
  /// Type::fields gives the offsets. Only the values of terms that write may be written.
  template <class F>
  void each(F&& callback) const {
    auto visit = [&](Entity entity, std::span<void* const> values) { callback(entity, values); };
    each_erased(&visit, [](void* self, Entity entity, std::span<void* const> values) {
      (*static_cast<decltype(visit)*>(self))(entity, values);
    });
  }

  /// The fast loop: calls `callback(block)` with a `const QueryBlock&`, until each match has been
  /// in one, in index order.
  ///
  ///     moving->each_block([](const QueryBlock& block) {
  ///       auto* positions = static_cast<Position*>(block.edit_values(0));
  ///       for (std::uint64_t rest = block.mask(); rest != 0; rest &= rest - 1) {
  ///         positions[std::countr_zero(rest)].x += 1;
  ///       }
  ///     });
  ///
  /// Where values do not lie in an array, as in pooled blocks and through links, one block's
  /// matches come in several calls. No result may depend on how they are divided.
  template <class F>
  void each_block(F&& callback) const {
    auto visit = [&](const detail::MatchedBlock& block) {
      const QueryBlock view(block);
      callback(view);
    };
    each_block_erased(&visit, [](void* self, const detail::MatchedBlock& block) {
      (*static_cast<decltype(visit)*>(self))(block);
    });
  }

 private:
  friend struct detail::NamedQueryAccess;
  explicit NamedQuery(std::shared_ptr<detail::RuntimeQuery> query) noexcept
      : query_(std::move(query)) {}
  void each_erased(void* self, void (*visit)(void*, Entity, std::span<void* const>)) const;
  void each_block_erased(void* self, void (*visit)(void*, const detail::MatchedBlock&)) const;

  /// Never null.
  std::shared_ptr<detail::RuntimeQuery> query_;
};

}  // namespace inlay
