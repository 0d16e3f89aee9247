#include "reflect/internal/registry.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/internal/changes.hpp"
#include "reflect/internal/naming.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

/// A value with more separate runs than this is walked a part at a time.
constexpr std::size_t most_runs = 256;

/// False if that makes too many.
bool add_runs(Facts& whole, const Facts& part, std::size_t offset) {
  for (const ByteRun& run : part.runs) {
    if (!whole.runs.empty() &&
        whole.runs.back().offset + whole.runs.back().size == offset + run.offset) {
      whole.runs.back().size += run.size;
    } else {
      whole.runs.push_back({offset + run.offset, run.size});
    }
  }
  return part.plain && whole.runs.size() <= most_runs;
}

/// A type cannot hold itself in place, so this ends.
void find_runs(const Shape& shape, std::unordered_set<const Shape*>& waiting) {
  if (waiting.erase(&shape) == 0) return;
  Facts& facts = shape.facts;
  facts.runs.clear();
  facts.plain = shape.kind <= Form::enumeration || shape.kind == Form::entity;
  facts.has_bools = shape.kind == Form::boolean;
  facts.packed = facts.plain ? shape.bytes : 1;
  const auto take_in = [&](const Shape& part, std::size_t count) {
    find_runs(part, waiting);
    facts.has_bools = facts.has_bools || part.facts.has_bools;
    facts.packed += count * part.facts.packed;
  };
  if (facts.plain) {
    facts.runs.push_back({0, shape.bytes});
  } else if (shape.kind == Form::record && !shape.opaque) {
    facts.plain = true;
    facts.packed = 0;
    for (const Field& field : shape.members) {
      take_in(shape_of(*field.type), 1);
      facts.plain = facts.plain && add_runs(facts, shape_of(*field.type).facts, field.offset);
    }
  } else if (shape.kind == Form::array) {
    const Shape& element = inner_of(shape);
    facts.packed = 0;
    take_in(element, shape.extent);
    facts.plain = element.facts.plain;
    if (facts.plain && is_dense(element.facts, element.bytes) && shape.extent != 0) {
      facts.runs.push_back({0, facts.packed});
      return;
    }
    for (std::size_t i = 0; facts.plain && facts.packed != 0 && i < shape.extent; ++i) {
      facts.plain = add_runs(facts, element.facts, i * element.bytes);
    }
  } else if (shape.kind == Form::custom) {
    facts.packed = 0;
    take_in(inner_of(shape), 1);
  }
}

/// Marks each of `shapes` that holds a handle at any depth. Their other parts are marked already.
/// Types may hold each other through containers, so the mark spreads from parts to their users.
void find_entities(const std::vector<const Shape*>& shapes) {
  std::unordered_multimap<const Shape*, const Shape*> users;
  std::vector<const Shape*> marked;
  const auto mark = [&](const Shape* shape) {
    if (!std::exchange(shape->facts.has_entities, true)) marked.push_back(shape);
  };
  for (const Shape* shape : shapes) shape->facts.has_entities = false;
  for (const Shape* shape : shapes) {
    // An opaque type counts, so that whoever looks for its handles finds that it is not described.
    if (shape->kind == Form::entity || shape->opaque) mark(shape);
    const auto use = [&](const Shape& part) {
      part.facts.has_entities ? mark(shape) : void(users.emplace(&part, shape));
    };
    for (const Type* part : shape->inner) use(shape_of(*part));
    for (const Field& field : shape->members) use(shape_of(*field.type));
  }
  while (!marked.empty()) {
    auto [at, end] = users.equal_range(marked.back());
    for (marked.pop_back(); at != end; ++at) mark(at->second);
  }
}

}  // namespace

Shape& Registry::new_shape() {
  Shape& shape = shapes_.emplace_back();
  shape.registry = this;
  shape.serial = static_cast<std::uint32_t>(shapes_.size());
  forget_facts(shape);
  return shape;
}

std::pair<Shape*, bool> Registry::intern(const TypeInfo& identity) {
  for (auto [at, end] = interned_.equal_range(identity.name_hash); at != end; ++at) {
    const auto [known, shape] = at->second;
    // A DLL or a plugin has its own anchor for each type, so across binaries the name decides.
    if (known->anchor == identity.anchor ||
        (known->binary != identity.binary && known->size == identity.size &&
         same_type(*known, identity))) {
      return {shape, false};
    }
  }
  Shape& shape = new_shape();
  shape.own_name = unqualified(identity.name);
  shape.spelling = identity.name;
  interned_.emplace(identity.name_hash, std::pair(&identity, &shape));
  return {&shape, true};
}

Outcome Registry::name_problem(std::string_view name, const Shape* shape) const {
  if (Outcome problem = check_name(name)) return problem;
  const Shape* const other = find_exactly(name);
  if ((other == nullptr || other == shape) && !primitives.contains(name)) return {};
  return Problem{"the schema already has another type called " + std::string(name) +
                 ". Give one of them a name of its own."};
}

void Registry::list(Shape& shape, std::string name) {
  const auto old = listed_.find(shape.own_name);
  if (old != listed_.end() && old->second == &shape) {
    auto loose = listed_loosely_.equal_range(in_lower_case(shape.own_name)).first;
    while (loose->second != &old->second) ++loose;
    listed_loosely_.erase(loose);
    listed_.erase(old);
  } else {
    add_identity(*shape.binding.info, {&shape});
  }
  shape.own_name = name;
  const auto entry = listed_.emplace(std::move(name), &shape).first;
  listed_loosely_.emplace(in_lower_case(entry->first), &entry->second);
}

void Registry::replace(const Shape& shape) noexcept {
  listed_.find(shape.own_name)->second = &shapes_[shape.serial - 1];
  const TypeInfo& info = *shape.binding.info;
  for (auto [at, end] = by_info_.equal_range(info.name_hash); at != end; ++at) {
    if (at->second.info->layout_hash == info.layout_hash) at->second.identity.subject = &shape;
  }
}

void Registry::hide(Shape& shape, std::string name) {
  add_identity(*shape.binding.info, {&shape});
  shape.own_name = name;
  hidden_.emplace(std::move(name), &shape);
}

bool Registry::hides(const Shape& shape) const noexcept {
  const auto found = hidden_.find(shape.own_name);
  return found != hidden_.end() && found->second == &shape;
}

const Shape* Registry::find_exactly(std::string_view name) const noexcept {
  for (const auto* names : {&listed_, &hidden_}) {
    if (const auto found = names->find(name); found != names->end()) return found->second;
  }
  return nullptr;
}

const Shape* Registry::find_listed(std::string_view name) const {
  if (const auto exact = listed_.find(name); exact != listed_.end()) return exact->second;
  const auto [first, end] = listed_loosely_.equal_range(in_lower_case(name));
  return first != end && std::next(first) == end ? *first->second : nullptr;
}

Result<const Type*> Registry::find(std::string_view name) const {
  if (const Shape* const shape = find_listed(name)) return shape;
  const auto name_of = [](const auto& entry) -> const std::string& { return entry.first; };
  return Error("the schema has no type " + shown(name) + '.' + suggest(listed_, name, name_of));
}

const Shape* Registry::find(const TypeInfo& info) const noexcept {
  const auto [subject, role] = identify(info);
  return subject != nullptr && role <= StorageRole::links && !hides(*subject) ? subject : nullptr;
}

ColumnIdentity Registry::identify(const TypeInfo& info) const noexcept {
  for (auto [at, end] = by_info_.equal_range(info.name_hash); at != end; ++at) {
    const auto [known, identity] = at->second;
    if (same_type(*known, info) && known->layout_hash == info.layout_hash) return identity;
  }
  return {};
}

void Registry::find_facts() {
  const std::lock_guard lock(facts_mutex_);
  if (facts_known_.load(std::memory_order_relaxed)) return;
  std::vector<const Shape*> fresh;
  for (std::size_t i = shapes_with_facts_; i < shapes_.size(); ++i) fresh.push_back(&shapes_[i]);
  std::unordered_set<const Shape*> waiting(fresh.begin(), fresh.end());
  for (const Shape* shape : fresh) find_runs(*shape, waiting);
  find_entities(fresh);
  shapes_with_facts_ = shapes_.size();
  facts_known_.store(true, std::memory_order_release);
}

}  // namespace inlay::detail
