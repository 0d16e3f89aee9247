// Queries whose terms are chosen at run time, for the modules above the kernel. They use the same
// matcher and the same Loop as Query does, so they match, mark and fail as it does.
#pragma once

#include <inlay/core/detail/matched_block.hpp>
#include <inlay/core/world.hpp>

#include <cstddef>
#include <list>
#include <span>
#include <vector>

namespace inlay::detail {

struct RuntimeTerm {
  enum class Since : unsigned char { ever, added, changed };

  /// Null for the handle of the entity that `links` lead to.
  const TypeInfo* type = nullptr;
  Role role = Role::required;
  bool writes = false;
  /// False if only its presence matters.
  bool handed = false;
  /// Anything but `ever` needs a system, and no `links`.
  Since since = Since::ever;
  /// The components to follow, in order, before `type` is looked for. Each starts with the handle
  /// of the next entity.
  std::vector<const TypeInfo*> links;
  /// For an AnyOf: filters with no links. The term itself is then optional, and not handed out.
  std::vector<RuntimeTerm> alternatives = {};
};

/// The caller has checked the terms. Unless one names Disabled, disabled entities are left out.
class RuntimeQuery {
 public:
  using EntityVisit = void (*)(void* self, Entity entity, std::span<void* const> values);
  using BlockVisit = void (*)(void* self, const MatchedBlock& block);

  explicit RuntimeQuery(std::vector<RuntimeTerm> terms);
  RuntimeQuery(const RuntimeQuery&) = delete;
  RuntimeQuery& operator=(const RuntimeQuery&) = delete;
  ~RuntimeQuery() = default;

  /// The calls below work from attach to detach, and throw at other times. A system's query is
  /// attached only while that system runs, so one that a script has kept cannot cause a race.
  void attach(const World& world, const SystemAccess* system) noexcept;
  void detach() noexcept { attached_ = false; }

  /// Those that were given, in order, and then those that follow from them.
  [[nodiscard]] std::span<const TermInfo> terms() const noexcept { return infos_; }

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::vector<Entity> entities() const;
  [[nodiscard]] bool contains(Entity entity) const;
  /// A term's value, or null if the entity lacks it or does not match. Throws unless the term hands
  /// out a value, for writing if `writes`.
  [[nodiscard]] void* find(Entity entity, std::size_t term, bool writes) const;

  void each(void* self, EntityVisit visit) const;
  /// A block in which some term's values do not lie in an array is visited an entity at a time.
  void each_block(void* self, BlockVisit visit) const;

 private:
  /// What the matcher's functions need to follow a term's links.
  struct FarEnd : FarInfo {
    const RuntimeTerm* term = nullptr;
  };

  /// Stands for the system's mark that says it has seen the term's value.
  const TypeInfo* add_mark(const RuntimeTerm& term);
  void add_any_of(std::span<const RuntimeTerm> alternatives);
  [[nodiscard]] Selection selection() const;
  template <class Visit>
  void each_entity(const Loop& loop, std::uint32_t block, Word mask, std::span<void*> values,
                   Visit visit) const;

  std::vector<RuntimeTerm> terms_;
  // The TermInfos point into these two. The first has an element for each of `terms_`.
  std::vector<FarEnd> far_ends_;
  std::list<TypeInfo> marks_;
  std::vector<TermInfo> infos_;

  StorageRef world_;
  const SystemAccess* system_ = nullptr;
  bool attached_ = false;
};

/// Throws that a term does not exist, or is not written.
[[noreturn]] void fail_term(const char* call, std::size_t term, std::size_t count);

}  // namespace inlay::detail
