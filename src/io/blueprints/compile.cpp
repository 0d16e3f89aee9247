#include "io/blueprints/compile.hpp"

#include <algorithm>
#include <set>

#include "core/internal/types.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/steps.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/attempt.hpp"
#include "support/files.hpp"

namespace inlay::detail {
namespace {

/// Extends can double a tree at each step, so a small file could otherwise ask for any size.
constexpr std::size_t most_work = std::size_t{1} << 28;
constexpr std::size_t work_per_item = 128;
constexpr std::size_t most_problems_shown = 200;

/// What has been said about one component or link, earliest first.
struct Layers {
  const TypeInfo* type = nullptr;
  const Shape* shape = nullptr;
  std::vector<Cited<ComponentText>> texts;
};

/// One entity, with all that it inherits.
struct Draft {
  std::string name;
  std::optional<std::string> entity_name;
  std::uint32_t parent = no_member;
  int depth = 0;
  std::vector<Layers> parts;
  std::vector<std::uint32_t> children;
  std::map<std::string, std::uint32_t, std::less<>> named_children;
};

/// Keeps a value of any reflected type, and builds copies of it.
class Original {
 public:
  Original(const Shape& shape, const Prototype& start)
      : shape_(shape), value_(start.value ? Scratch(shape, start.value.get()) : Scratch(shape)) {}

  [[nodiscard]] void* get() const noexcept { return value_.get(); }

  static void build(void* place, std::size_t count, void* self) {
    const auto& original = *static_cast<const Original*>(self);
    const Shape& shape = original.shape_;
    for (char* to = static_cast<char*>(place); count > 0; --count, to += shape.bytes) {
      build_copy(shape, to, original.get());
    }
  }

 private:
  const Shape& shape_;
  Scratch value_;
};

class Compiler {
 public:
  Compiler(const Registry& registry, CompiledBlueprints& compiled) noexcept
      : registry_(registry),
        compiled_(compiled),
        sources_(compiled.sources),
        all_(compiled.texts),
        work_(compiled.work) {}

  Result<void> add(const BlueprintSources& added) {
    const std::size_t first = sources_.size();
    OnExit undo([&] {
      for (const auto& [name, cited] : added_) all_.erase(name);
      sources_.resize(first);
    });
    sources_.insert(sources_.end(), added.begin(), added.end());
    for (std::size_t source = first; source < sources_.size(); ++source) list(source);
    Recipes recipes;
    for (const auto& [name, cited] : added_) {
      drafts_.assign(1, {});
      drafts_[0].name = name;
      gather(cited, 0, true);
      if (work_ <= most_work) recipes[name] = finish();
      if (work_ <= most_work) continue;
      refuse(cited, "with " + shown(name) + ", the blueprints pass the limit of 256 MiB, " +
                        "counting what they inherit.");
      break;
    }
    if (!problems_.empty()) return list_problems();
    undo.cancel();
    compiled_.recipes.merge(recipes);
    compiled_.inexact_bases.merge(inexact_bases_);
    compiled_.work = work_;
    return {};
  }

 private:
  [[nodiscard]] Error list_problems() const {
    std::string message;
    std::size_t count = 0;
    for (const auto& [source, line, what] : problems_) {
      if (++count > most_problems_shown) break;
      message.append(count > 1 ? "\n" : "")
          .append(error_at(sources_[source]->name, line, what).what());
    }
    if (count > most_problems_shown) {
      message += "\nand " + std::to_string(problems_.size() - most_problems_shown) + " more.";
    }
    return Error(message);
  }

  template <class Text>
  void refuse(Cited<Text> cited, const std::string& what) {
    problems_.emplace(cited.source, cited.text->line, what);
  }

  bool may_work(std::size_t bytes = 0) { return (work_ += work_per_item + bytes) <= most_work; }

  /// Suggestions cost a pass over all names, so only the mistakes that will be shown get one.
  [[nodiscard]] bool wants_hints() const { return problems_.size() < most_problems_shown; }

  void list(std::size_t source) {
    cut_short_ = cut_short_ || sources_[source]->cut_short;
    for (const Problem& problem : sources_[source]->problems) {
      problems_.emplace(source, problem.position, problem.what);
    }
    for (const BlueprintText& text : sources_[source]->blueprints) {
      const Cited<BlueprintText> cited{&text, source};
      if (text.name.empty()) {
        refuse(cited, "a blueprint needs a name.");
      } else if (const auto first = all_.find(text.name); first == all_.end()) {
        all_.insert(*added_.emplace(text.name, cited).first);
      } else {
        const std::size_t line = first->second.text->line;
        refuse(cited, "the blueprint " + shown(text.name) + " is given twice. The first is at " +
                          sources_[first->second.source]->name +
                          (line != 0 ? ':' + std::to_string(line) : "") + '.');
      }
    }
  }

  // Inheritance

  /// Adds what a text says, and first what it inherits, to a draft.
  void gather(Cited<BlueprintText> cited, std::uint32_t member, bool is_listed) {
    const BlueprintText& text = *cited.text;
    if (!may_work(text.name.size())) return;
    if (chain_.size() > deepest_blueprint || drafts_[member].depth > deepest_blueprint) {
      return refuse(cited, std::string(blueprint_too_deep));
    }
    if (is_listed) chain_.push_back(cited);
    if (!text.base.empty()) inherit(cited, member);
    if (text.entity_name) drafts_[member].entity_name = text.entity_name;
    for (const ComponentText& component : text.components) {
      if (may_work(drafts_[member].parts.size()))
        add_layer({&component, cited.source}, text, member);
    }

    std::set<std::string_view> seen;
    for (const BlueprintText& child : text.children) {
      if (work_ > most_work) break;
      if (!child.name.empty() && !seen.insert(child.name).second) {
        refuse(Cited{&child, cited.source}, "the child " + shown(child.name) + " is given twice.");
      }
      gather({&child, cited.source}, child_of(member, child.name), false);
    }
    if (is_listed) chain_.pop_back();
  }

  void inherit(Cited<BlueprintText> cited, std::uint32_t member) {
    const std::string& name = cited.text->base;
    const auto exact = all_.find(name);
    if (exact == all_.end() && !may_work(all_.size())) return;
    const auto* const base = exact != all_.end() ? &*exact : find_named(all_, name, &Listed::first);
    if (base == nullptr) {
      if (cut_short_) return;
      return refuse(cited, "there is no blueprint " + shown(name) + " to extend." +
                               (wants_hints() ? suggest(all_, name, &Listed::first) : ""));
    }
    if (exact == all_.end()) inexact_bases_.insert(in_lower_case(name));
    const auto again = std::ranges::find(chain_, base->second.text, &Cited<BlueprintText>::text);
    if (again == chain_.end()) return gather(base->second, member, true);

    // Told from its first name, so that each cycle is one mistake.
    std::vector<Cited<BlueprintText>> cycle(again, chain_.end());
    std::ranges::rotate(cycle, std::ranges::min_element(
                                   cycle, {}, [](const auto& each) { return each.text->name; }));
    std::string names;
    for (const auto& each : cycle) names += shown(each.text->name) + " -> ";
    refuse(cycle[0], "Extends makes a cycle: " + names + shown(cycle[0].text->name) + '.');
  }

  std::uint32_t child_of(std::uint32_t parent, const std::string& name) {
    const auto next = static_cast<std::uint32_t>(drafts_.size());
    if (!name.empty()) {
      const auto [at, fresh] = drafts_[parent].named_children.emplace(name, next);
      if (!fresh) return at->second;
    }
    drafts_[parent].children.push_back(next);
    Draft child;
    child.name = name;
    child.parent = parent;
    child.depth = drafts_[parent].depth + 1;
    drafts_.push_back(std::move(child));
    return next;
  }

  /// Its type is null after a mistake.
  Layers layers_for(Cited<ComponentText> cited) {
    const ComponentText& text = *cited.text;
    if (const TypeInfo* const type = text.whole.part.type) return {type, registry_.find(*type), {}};
    const Result<const Type*> found = registry_.find(text.type);
    const Shape* const shape = found ? &shape_of(**found) : nullptr;
    if (shape == nullptr) {
      may_work(64 * registry_.listed().size());
      refuse(cited, found.error().what());
    } else if ((shape->binding.relation != nullptr) != text.target.has_value()) {
      refuse(cited, shape->name() + (text.target ? " is not a relation."
                                                 : " is a relation. Give it as a link."));
    } else {
      return {shape->binding.info, shape, {}};
    }
    return {};
  }

  void add_layer(Cited<ComponentText> cited, const BlueprintText& owner, std::uint32_t member) {
    const ComponentText& text = *cited.text;
    Layers added = layers_for(cited);
    if (added.type == nullptr) return;
    const bool to_many = text.target && added.shape->binding.relation->to_many;
    std::vector<Layers>& parts = drafts_[member].parts;
    auto same = std::ranges::find_if(parts, [&](const Layers& other) {
      return same_type(*other.type, *added.type) &&
             (!to_many || other.texts[0].text->target == text.target);
    });
    if (same == parts.end()) {
      same = parts.insert(same, std::move(added));
    } else if (const ComponentText* const last = same->texts.back().text;
               text.line != 0 && std::greater_equal<>()(last, owner.components.data()) &&
               std::less<>()(last, &text)) {
      refuse(cited, added.shape->name() + " is given twice.");
    }
    if (text.whole.value) same->texts.clear();
    same->texts.push_back(cited);
  }

  // Values

  Recipe finish() {
    std::vector<std::uint32_t> order;
    places_.assign(drafts_.size(), 0);
    for (std::vector<std::uint32_t> waiting{0}; !waiting.empty();) {
      const std::uint32_t member = order.emplace_back(waiting.back());
      places_[member] = static_cast<std::uint32_t>(order.size() - 1);
      waiting.pop_back();
      waiting.insert(waiting.end(), drafts_[member].children.rbegin(),
                     drafts_[member].children.rend());
    }

    Recipe recipe;
    for (const std::uint32_t member : order) {
      const Draft& draft = drafts_[member];
      BlueprintMember& made = recipe.emplace_back();
      if (member != 0) made.parent = places_[draft.parent];
      const std::string name = draft.entity_name.value_or(member != 0 ? draft.name : "");
      if (!name.empty() && may_work(name.size())) {
        const auto kept = std::make_shared<const Name>(Name{name});
        made.components.push_back({{copies_of(*kept), kept}});
      }
      for (const Layers& layers : draft.parts) {
        if (!may_work(layers.type->size)) return recipe;
        const bool is_link = layers.texts[0].text->target.has_value();
        (is_link ? made.links : made.components).push_back(ingredient(layers, member));
      }
    }
    return recipe;
  }

  Ingredient ingredient(const Layers& layers, std::uint32_t member) {
    const Cited<ComponentText> first = layers.texts.front();
    const Cited<ComponentText> last = layers.texts.back();
    Ingredient made{first.text->whole, layers.shape};
    if (made.prototype.value && layers.texts.size() == 1) return made;
    if (!made.prototype.value && !has_default(*layers.shape)) {
      refuse(first, layers.shape->name() + " has no default constructor, so it cannot be built.");
      return made;
    }

    const Function<Result<Entity>(std::string_view)> find_entity(
        [&](std::string_view path) -> Result<Entity> {
          const std::string_view bare = trimmed(path);
          if (bare.empty() || bare == "null") return Entity{};
          const Result<std::uint32_t> found = find_member(member, bare);
          if (!found) return found.error();
          made.has_stand_ins = true;
          return stand_in(*found);
        });
    const auto original = std::make_shared<Original>(*layers.shape, made.prototype);
    ZeroFilled parts(*layers.shape, original->get());
    const bool is_built = made.prototype.value || !ZeroFilled::applies_to(*layers.shape);
    const AssignRules rules{
        .from_text = true, .find_entity = &find_entity, .zero_filled = is_built ? nullptr : &parts};
    for (const Cited<ComponentText>& layer : layers.texts) {
      std::set<std::string> seen;
      for (const PropertyText& text : layer.text->properties) {
        const Outcome problem = apply(text, *layers.shape, original->get(), rules, seen);
        if (problem) refuse(Cited{&text, layer.source}, problem->what);
      }
    }
    if (const auto problem = is_built ? std::nullopt : find_unwritten(parts)) {
      refuse(first, problem->error(layers.shape->name()).what());
    }
    made.prototype = {{layers.type, original.get(), &Original::build}, {original, original->get()}};

    if (last.text->target) {
      const Result<std::uint32_t> target = find_member(member, trimmed(*last.text->target));
      if (!target) refuse(last, layers.shape->name() + ": " + target.error().what());
      made.target = target.value_or(0);
    }
    return made;
  }

  /// Returns what is wrong, or nothing.
  Outcome apply(const PropertyText& text, const Shape& shape, void* value, const AssignRules& rules,
                std::set<std::string>& seen) {
    if (!may_work(8 * to_string(text.value).size())) return {};
    Result<std::vector<std::string>> steps = std::vector<std::string>();
    if (!text.path.empty()) steps = split_steps(text.path);
    if (!steps) return Problem{steps.error().what()};

    const Arrival put([&](const Shape& leaf, void* place) -> Outcome {
      const auto* const words = text.value.get_if<std::string>();
      const Result<Value> parsed = words != nullptr ? parse_text(leaf, *words) : text.value;
      if (!parsed) return Problem{parsed.error().what()};
      return assign(leaf, place, *parsed, rules);
    });
    Outcome problem;
    const Result<void> ran =
        catching([&] { problem = follow(shape, value, *steps, true, put, rules.zero_filled); });
    if (!ran) return Problem{ran.error().what()};
    if (problem) return Problem{problem->text(shape.name())};
    if (seen.insert(join_steps(*steps)).second || text.line == 0) return {};
    return Problem{shape.name() + '.' + join_steps(*steps) + " is given twice."};
  }

  /// A first name is looked for among the entity's children, and then those of each ancestor.
  Result<std::uint32_t> find_member(std::uint32_t from, std::string_view path) {
    std::uint32_t at = from;
    for (std::size_t start = 0; at != no_member && start <= path.size();) {
      const std::string_view step = path.substr(start, path.find('/', start) - start);
      if (step == "..") {
        at = drafts_[at].parent;
      } else if (step != ".") {
        at = find_below(at, step, start == 0);
      }
      start += step.size() + 1;
    }
    if (at != no_member) return places_[at];
    Nearest nearest(path);
    for (std::size_t i = 1; wants_hints() && i < drafts_.size(); ++i)
      nearest.consider(drafts_[i].name);
    return Error("the blueprint has no entity at " + shown(path) + '.' + nearest.suggestion());
  }

  std::uint32_t find_below(std::uint32_t at, std::string_view name, bool climbs) {
    for (; at != no_member; at = climbs ? drafts_[at].parent : no_member) {
      const auto found = drafts_[at].named_children.find(name);
      if (found != drafts_[at].named_children.end()) return found->second;
    }
    return no_member;
  }

  using Listed = std::pair<const std::string, Cited<BlueprintText>>;

  const Registry& registry_;
  CompiledBlueprints& compiled_;
  BlueprintSources& sources_;
  std::map<std::string, Cited<BlueprintText>>& all_;
  /// Those of `all_` that this call compiles.
  std::map<std::string, Cited<BlueprintText>> added_;
  std::set<std::string> inexact_bases_;
  bool cut_short_ = false;
  /// In the order that they are shown. What a base gets wrong is said once, however many extend it.
  std::set<std::tuple<std::size_t, std::size_t, std::string>> problems_;
  std::size_t work_;

  // The blueprint that is being compiled
  std::vector<Cited<BlueprintText>> chain_;
  std::vector<Draft> drafts_;
  /// Each draft's position in the recipe.
  std::vector<std::uint32_t> places_;
};

/// Whether an Extends that has been compiled could now mean another blueprint.
bool changes_a_base(const BlueprintSources& added, const CompiledBlueprints& compiled) {
  for (const auto& source : added) {
    for (const BlueprintText& text : source->blueprints) {
      if (compiled.inexact_bases.contains(in_lower_case(text.name))) return true;
    }
  }
  return false;
}

}  // namespace

Result<void> compile_blueprints(const Registry& registry, const BlueprintSources& added,
                                CompiledBlueprints& compiled) {
  if (!changes_a_base(added, compiled)) return Compiler(registry, compiled).add(added);
  BlueprintSources all = compiled.sources;
  all.insert(all.end(), added.begin(), added.end());
  CompiledBlueprints afresh;
  Result<void> done = Compiler(registry, afresh).add(all);
  if (done) compiled = std::move(afresh);
  return done;
}

}  // namespace inlay::detail
