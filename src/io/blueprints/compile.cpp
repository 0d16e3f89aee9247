#include "io/blueprints/compile.hpp"

#include <algorithm>
#include <set>

#include "core/internal/types.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/attempt.hpp"
#include "support/files.hpp"

namespace inlay::detail {
namespace {

/// Extends can double a tree at each step, so a small file could otherwise ask for any size.
constexpr std::size_t most_cost = std::size_t{1} << 28;
constexpr std::size_t cost_per_item = 128;
constexpr std::size_t most_problems_shown = 200;

/// The texts that describe one component or link, from the furthest base to the blueprint itself.
struct Layers {
  const TypeInfo* type = nullptr;
  const Shape* shape = nullptr;
  std::vector<Located<ComponentText>> texts;
};

/// One entity of the tree that the first pass makes, with all that it inherits.
struct MergedNode {
  std::string name;
  std::uint32_t parent = no_node;
  int depth = 0;
  std::optional<std::string> entity_name = {};
  std::vector<Layers> parts = {};
  std::vector<std::uint32_t> children = {};
  std::map<std::string, std::uint32_t, std::less<>> named_children = {};
};

/// Owns a prototype of any reflected type. `build` is its Part's function, and makes copies.
struct PrototypeOwner {
  PrototypeOwner(const Shape& type, const Prototype& start) : shape(type) {
    start.value ? void(copy.emplace(type, start.value.get())) : void(draft.emplace(type));
  }

  [[nodiscard]] void* value() const noexcept { return copy ? copy->get() : draft->get(); }

  static void build(void* place, std::size_t count, void* self) {
    const auto& owner = *static_cast<const PrototypeOwner*>(self);
    for (char* to = static_cast<char*>(place); count > 0; --count, to += owner.shape.bytes)
      build_copy(owner.shape, to, owner.value());
  }

  const Shape& shape;
  /// One of these holds the value.
  std::optional<TemporaryValue> copy;
  std::optional<Draft> draft;
};

/// Compiles one batch of sources into a library. compile.hpp describes the two passes.
class Compiler {
 public:
  explicit Compiler(BlueprintLibrary& library) noexcept : library_(library), cost_(library.cost) {}

  Result<void> add(const BlueprintSources& added) {
    const std::size_t first = library_.sources.size();
    OnExit undo([&] {
      for (const auto& [name, located] : added_) library_.texts.erase(name);
      library_.sources.resize(first);
    });
    library_.sources.insert(library_.sources.end(), added.begin(), added.end());
    for (std::size_t source = first; source < library_.sources.size(); ++source)
      register_names(source);
    BlueprintsByName compiled;
    for (const auto& [name, located] : added_) {
      nodes_.assign(1, {name});
      merge(located, 0, true);
      if (cost_ <= most_cost) compiled[name] = build_blueprint();
      if (cost_ <= most_cost) continue;
      report(located, "with " + shown(name) + ", the blueprints pass the limit of 256 MiB, " +
                          "counting what they inherit.");
      break;
    }
    if (!problems_.empty()) return list_problems();
    undo.cancel();
    library_.compiled.merge(compiled);
    library_.inexact_bases.merge(inexact_bases_);
    library_.cost = cost_;
    return {};
  }

 private:
  [[nodiscard]] Error list_problems() const {
    std::string message;
    std::size_t count = 0;
    for (const auto& [source, line, what] : problems_) {
      if (++count > most_problems_shown) break;
      message.append(count > 1 ? "\n" : "")
          .append(error_at(library_.sources[source]->name, line, what).what());
    }
    if (count > most_problems_shown) {
      message += "\nand " + std::to_string(problems_.size() - most_problems_shown) + " more.";
    }
    return Error(message);
  }

  template <class Text>
  void report(Located<Text> located, const std::string& what) {
    problems_.emplace(located.source, located.text->line, what);
  }

  /// Charges for one item and its bytes. False once the limit has been passed.
  bool charge(std::size_t bytes = 0) { return (cost_ += cost_per_item + bytes) <= most_cost; }

  /// Suggestions cost a pass over all names, so only the mistakes that will be shown get one.
  [[nodiscard]] bool wants_hints() const { return problems_.size() < most_problems_shown; }

  /// Registers the names of a source first, so that a blueprint may extend one that comes later.
  void register_names(std::size_t source) {
    incomplete_ = incomplete_ || library_.sources[source]->incomplete;
    for (const Problem& problem : library_.sources[source]->problems) {
      problems_.emplace(source, problem.position, problem.what);
    }
    for (const BlueprintText& text : library_.sources[source]->blueprints) {
      const Located<BlueprintText> located{&text, source};
      if (text.name.empty()) {
        report(located, "a blueprint needs a name.");
      } else if (const auto first = library_.texts.find(text.name); first == library_.texts.end()) {
        library_.texts.insert(*added_.emplace(text.name, located).first);
      } else {
        const std::size_t line = first->second.text->line;
        report(located, "the blueprint " + shown(text.name) + " is given twice. The first is at " +
                            library_.sources[first->second.source]->name +
                            (line != 0 ? ':' + std::to_string(line) : "") + '.');
      }
    }
  }

  // The first pass: merging

  /// Merges a text into a node, after its base. `is_listed` is false for a child, which cannot be
  /// extended and so cannot be part of a cycle.
  void merge(Located<BlueprintText> located, std::uint32_t node, bool is_listed) {
    const BlueprintText& text = *located.text;
    if (!charge(text.name.size())) return;
    if (chain_.size() > deepest_blueprint || nodes_[node].depth > deepest_blueprint) {
      return report(located, std::string(blueprint_too_deep));
    }
    if (is_listed) chain_.push_back(located);
    if (!text.base.empty()) inherit(located, node);
    if (text.entity_name) nodes_[node].entity_name = text.entity_name;
    for (const ComponentText& component : text.components) {
      if (charge(nodes_[node].parts.size())) add_layer({&component, located.source}, text, node);
    }

    std::set<std::string_view> seen;
    for (const BlueprintText& child : text.children) {
      if (cost_ > most_cost) break;
      if (!child.name.empty() && !seen.insert(child.name).second) {
        report(Located<BlueprintText>{&child, located.source},
               "the child " + shown(child.name) + " is given twice.");
      }
      merge({&child, located.source}, child_of(node, child.name), false);
    }
    if (is_listed) chain_.pop_back();
  }

  void inherit(Located<BlueprintText> located, std::uint32_t node) {
    const std::string& name = located.text->base;
    const auto exact = library_.texts.find(name);
    if (exact == library_.texts.end() && !charge(library_.texts.size())) return;
    const auto* const base =
        exact != library_.texts.end() ? &*exact : find_named(library_.texts, name, &Listed::first);
    if (base == nullptr) {
      if (incomplete_) return;
      return report(located,
                    "there is no blueprint " + shown(name) + " to extend." +
                        (wants_hints() ? suggest(library_.texts, name, &Listed::first) : ""));
    }
    if (exact == library_.texts.end()) inexact_bases_.insert(in_lower_case(name));
    const auto again = std::ranges::find(chain_, base->second.text, &Located<BlueprintText>::text);
    if (again == chain_.end()) return merge(base->second, node, true);

    // Starting from its least name, a cycle gives the same message from every blueprint on it.
    std::vector<Located<BlueprintText>> cycle(again, chain_.end());
    std::ranges::rotate(cycle, std::ranges::min_element(
                                   cycle, {}, [](const auto& each) { return each.text->name; }));
    std::string names;
    for (const auto& each : cycle) names += shown(each.text->name) + " -> ";
    report(cycle[0], "Extends makes a cycle: " + names + shown(cycle[0].text->name) + '.');
  }

  std::uint32_t child_of(std::uint32_t parent, const std::string& name) {
    const auto next = static_cast<std::uint32_t>(nodes_.size());
    if (!name.empty()) {
      const auto [at, fresh] = nodes_[parent].named_children.emplace(name, next);
      if (!fresh) return at->second;
    }
    nodes_[parent].children.push_back(next);
    nodes_.push_back({name, parent, nodes_[parent].depth + 1});
    return next;
  }

  /// Looks up a component's type. The result's type is null after a mistake.
  Layers layers_for(Located<ComponentText> located) {
    const ComponentText& text = *located.text;
    if (const TypeInfo* const type = text.whole.part.type)
      return {type, library_.registry->find(*type), {}};
    const Result<const Type*> found = library_.registry->find(text.type);
    const Shape* const shape = found ? &shape_of(**found) : nullptr;
    if (shape == nullptr) {
      charge(64 * library_.registry->listed().size());
      report(located, found.error().what());
    } else if ((shape->binding.relation != nullptr) != text.target.has_value()) {
      report(located, shape->name() + (text.target ? " is not a relation."
                                                   : " is a relation. Give it as a link."));
    } else {
      return {shape->binding.info, shape, {}};
    }
    return {};
  }

  void add_layer(Located<ComponentText> located, const BlueprintText& owner, std::uint32_t node) {
    const ComponentText& text = *located.text;
    Layers added = layers_for(located);
    if (added.type == nullptr) return;
    const bool to_many = text.target && added.shape->binding.relation->to_many;
    std::vector<Layers>& parts = nodes_[node].parts;
    auto same = std::ranges::find_if(parts, [&](const Layers& other) {
      return same_type(*other.type, *added.type) &&
             (!to_many || other.texts[0].text->target == text.target);
    });
    if (same == parts.end()) {
      same = parts.insert(same, std::move(added));
    } else if (const ComponentText* const last = same->texts.back().text;
               text.line != 0 && std::greater_equal<>()(last, owner.components.data()) &&
               std::less<>()(last, &text)) {
      report(located, added.shape->name() + " is given twice.");
    }
    if (text.whole.value) same->texts.clear();
    same->texts.push_back(located);
  }

  // The second pass: building values

  /// Appends a subtree in depth-first order. Its depth is limited by the first pass.
  void add_in_order(std::uint32_t node, std::vector<std::uint32_t>& order) {
    positions_[node] = static_cast<std::uint32_t>(order.size());
    order.push_back(node);
    for (const std::uint32_t child : nodes_[node].children) add_in_order(child, order);
  }

  CompiledBlueprint build_blueprint() {
    std::vector<std::uint32_t> order;
    positions_.resize(nodes_.size());
    add_in_order(0, order);

    CompiledBlueprint blueprint;
    for (const std::uint32_t node : order) {
      const MergedNode& merged = nodes_[node];
      BlueprintNode& made = blueprint.emplace_back();
      if (node != 0) made.parent = positions_[merged.parent];
      const std::string name = merged.entity_name.value_or(node != 0 ? merged.name : "");
      if (!name.empty() && charge(name.size())) {
        const auto kept = std::make_shared<const Name>(Name{name});
        made.components.push_back({{copies_of(*kept), kept}});
      }
      for (const Layers& layers : merged.parts) {
        if (!charge(layers.type->size)) return blueprint;
        const bool is_link = layers.texts[0].text->target.has_value();
        (is_link ? made.links : made.components).push_back(build_component(layers, node));
      }
    }
    return blueprint;
  }

  BlueprintComponent build_component(const Layers& layers, std::uint32_t node) {
    const Located<ComponentText> first = layers.texts.front();
    const Located<ComponentText> last = layers.texts.back();
    BlueprintComponent made{first.text->whole, layers.shape};
    if (made.prototype.value && layers.texts.size() == 1) return made;
    if (const Outcome problem = made.prototype.value ? Outcome() : why_unbuildable(*layers.shape)) {
      report(first, layers.shape->name() + problem->path + " cannot be built: " + problem->what);
      return made;
    }

    const Function<Result<Entity>(std::string_view)> find_entity(
        [&](std::string_view path) -> Result<Entity> {
          const std::string_view bare = trimmed(path);
          if (bare.empty() || bare == "null") return Entity{};
          const Result<std::uint32_t> found = find_node(node, bare);
          if (!found) return found.error();
          made.has_placeholders = true;
          return placeholder(*found);
        });
    const auto owner = std::make_shared<PrototypeOwner>(*layers.shape, made.prototype);
    ZeroFilled* const parts = owner->draft ? owner->draft->parts() : nullptr;
    const AssignRules rules{.from_text = true, .find_entity = &find_entity, .zero_filled = parts};
    apply_layers(layers, owner->value(), rules);
    if (const auto problem = parts != nullptr ? find_unwritten(*parts) : std::nullopt) {
      report(first, problem->error(layers.shape->name()).what());
    }
    made.prototype = {{layers.type, owner.get(), &PrototypeOwner::build}, {owner, owner->value()}};

    if (last.text->target) {
      const Result<std::uint32_t> target = find_node(node, trimmed(*last.text->target));
      if (!target) report(last, layers.shape->name() + ": " + target.error().what());
      made.target = target.value_or(0);
    }
    return made;
  }

  void apply_layers(const Layers& layers, void* value, const AssignRules& rules) {
    const Shape& shape = *layers.shape;
    OpenProxies proxies;
    Located<PropertyText> previous;
    // A custom type is given its parts once the properties move on from it.
    const auto report_refusal = [&](const Outcome& refusal) {
      if (refusal) report(previous, refusal->text(shape.name() + '.' + previous.text->path));
    };
    for (const Located<ComponentText>& layer : layers.texts) {
      std::set<std::string> seen;
      for (const PropertyText& text : layer.text->properties) {
        const Outcome problem = apply(text, shape, value, rules, proxies, seen);
        report_refusal(proxies.take_refusal());
        previous = {&text, layer.source};
        if (problem) report(previous, problem->what);
      }
    }
    const Result<void> closed = catching([&] { proxies.close(); });
    report_refusal(closed ? proxies.take_refusal() : Problem{closed.error().what()});
  }

  /// Writes one property into a value. `seen` holds the paths that this layer has already set.
  Outcome apply(const PropertyText& text, const Shape& shape, void* value, const AssignRules& rules,
                OpenProxies& proxies, std::set<std::string>& seen) {
    if (!charge(8 * to_string(text.value).size())) return {};
    Result<std::vector<std::string>> steps = std::vector<std::string>();
    if (!text.path.empty()) steps = split_steps(text.path);
    if (!steps) return Problem{steps.error().what()};

    const Arrival put([&](const Shape& leaf, void* place, ZeroFilled* zero_filled) -> Outcome {
      const auto* const string = text.value.get_if<std::string>();
      const Result<Value> parsed = string != nullptr ? parse_text(leaf, *string) : text.value;
      if (!parsed) return Problem{parsed.error().what()};
      AssignRules own = rules;
      own.zero_filled = zero_filled;
      return assign(leaf, place, *parsed, own);
    });
    Outcome problem;
    const Result<void> ran =
        catching([&] { problem = follow(shape, value, *steps, put, proxies, rules.zero_filled); });
    if (!ran) return Problem{ran.error().what()};
    if (problem) return Problem{problem->text(shape.name())};
    if (seen.insert(join_steps(*steps)).second || text.line == 0) return {};
    return Problem{shape.name() + '.' + join_steps(*steps) + " is given twice."};
  }

  /// Resolves a path such as "turret/barrel" to a position in the compiled blueprint. Its first
  /// name is looked for among the entity's children, and then those of each ancestor.
  Result<std::uint32_t> find_node(std::uint32_t from, std::string_view path) {
    std::uint32_t at = from;
    for (std::size_t start = 0; at != no_node && start <= path.size();) {
      const std::string_view step = path.substr(start, path.find('/', start) - start);
      if (step == "..") {
        at = nodes_[at].parent;
      } else if (step != ".") {
        at = find_below(at, step, start == 0);
      }
      start += step.size() + 1;
    }
    if (at != no_node) return positions_[at];
    Nearest nearest(path);
    for (std::size_t i = 1; wants_hints() && i < nodes_.size(); ++i)
      nearest.consider(nodes_[i].name);
    return Error("the blueprint has no entity at " + shown(path) + '.' + nearest.suggestion());
  }

  std::uint32_t find_below(std::uint32_t at, std::string_view name, bool climbs) {
    for (; at != no_node; at = climbs ? nodes_[at].parent : no_node) {
      const auto found = nodes_[at].named_children.find(name);
      if (found != nodes_[at].named_children.end()) return found->second;
    }
    return no_node;
  }

  using Listed = std::pair<const std::string, Located<BlueprintText>>;

  BlueprintLibrary& library_;
  /// Those of the library's texts that this call compiles.
  std::map<std::string, Located<BlueprintText>> added_;
  std::set<std::string> inexact_bases_;
  bool incomplete_ = false;
  /// In the order that they are shown. A mistake in a base is listed once, however many extend it.
  std::set<std::tuple<std::size_t, std::size_t, std::string>> problems_;
  std::size_t cost_;

  // The blueprint that is being compiled
  /// The blueprints whose Extends are being followed, outermost first.
  std::vector<Located<BlueprintText>> chain_;
  std::vector<MergedNode> nodes_;
  /// Each node's position in the compiled blueprint.
  std::vector<std::uint32_t> positions_;
};

/// Whether a name that is being added could change what an earlier Extends means, because that
/// matched its base only by ignoring case. Everything must then be compiled again.
bool changes_a_base(const BlueprintSources& added, const BlueprintLibrary& library) {
  for (const auto& source : added) {
    for (const BlueprintText& text : source->blueprints) {
      if (library.inexact_bases.contains(in_lower_case(text.name))) return true;
    }
  }
  return false;
}

}  // namespace

Result<void> compile_blueprints(BlueprintSources added,
                                std::shared_ptr<BlueprintLibrary>& library) {
  // Dropping the copy orders this thread after any other that has dropped its own.
  const bool is_shared = std::shared_ptr(library).use_count() > 2;
  std::shared_ptr<BlueprintLibrary> own = library;
  if (changes_a_base(added, *library)) {
    added.insert(added.begin(), library->sources.begin(), library->sources.end());
    own = std::make_shared<BlueprintLibrary>(library->registry);
  } else if (is_shared) {
    own = std::make_shared<BlueprintLibrary>(*library);
  }
  Result<void> done = Compiler(*own).add(added);
  if (done) library = std::move(own);
  return done;
}

}  // namespace inlay::detail
