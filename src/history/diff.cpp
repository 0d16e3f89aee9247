// Each block of each table is first compared as a whole, as the bytes that a hash covers. Only the
// values in blocks that differ go through compare_values. JSON is used only to show what it finds.

#include <inlay/history/diff.hpp>

#include <algorithm>

#include "io/internal/binary_values.hpp"
#include "io/internal/json_values.hpp"
#include "io/internal/manifest.hpp"
#include "reflect/internal/scalars.hpp"
#include "support/text.hpp"

namespace inlay {

using namespace detail;

namespace {

constexpr std::size_t longest_shown = 200;

std::string operand_text(const Operand& side) {
  if (side.shape == nullptr) return "absent";
  std::string text;
  write_json(*side.shape, side.value, text);
  if (side.mapped.shape == nullptr) return text;
  return '[' + text + ", " + operand_text({side.mapped}) + ']';
}

std::string shortened(const std::string& text) {
  if (text.size() <= longest_shown) return text;
  return text.substr(0, utf8_length(std::string_view(text).substr(0, longest_shown))) + "...";
}

/// One of the two worlds.
struct Side {
  const World& world;
  const Registry& registry;
  Contents contents;

  [[nodiscard]] Word alive(std::uint32_t block) const { return entity_block(world, block).alive; }
  [[nodiscard]] Entity last_at(std::uint32_t index) const { return entity_at(world, index); }

  [[nodiscard]] Word slots(const Table* table, std::uint32_t block) const {
    return table != nullptr ? table->column.present(block) : 0;
  }

  [[nodiscard]] std::string kind_text(std::uint32_t block) const {
    if (alive(block) == 0) return {};
    std::string names;
    for (const std::uint32_t table : contents.kinds[contents.kind_of(world, block)]) {
      names.append(names.empty() ? "" : ", ").append(contents.tables[table].name);
    }
    return '(' + names + ')';
  }

  [[nodiscard]] std::string slot_text(std::uint32_t index) const {
    const Entity last = last_at(index);
    if (last.generation() == 0) return "unused";
    if (!has_bit(alive(block_of(index)), index)) return to_string(last) + " dead";
    return to_string(last) + " alive " + kind_text(block_of(index));
  }
};

class Differ {
 public:
  Differ(const Side& left, const Side& right, const DiffOptions& options)
      : sides_{&left, &right}, options_(options) {
    for (std::size_t i = 0; i < 2; ++i) {
      for (const Table& table : sides_[i]->contents.tables) {
        if (options.type.empty() || table.key.subject == options.type)
          pairs_[table.name].tables[i] = &table;
      }
    }
    for (auto& [name, pair] : pairs_) {
      pair.alike = pair.tables[0] != nullptr && pair.tables[1] != nullptr &&
                   same_layout(describe_tables(left.registry, {*pair.tables[0]}),
                               describe_tables(right.registry, {*pair.tables[1]}));
    }
  }

  Differences run() {
    if (options_.entity) {
      compare_block(block_of(options_.entity.index()));
      return std::move(found_);
    }
    const std::uint32_t blocks = std::max(sides_[0]->contents.blocks, sides_[1]->contents.blocks);
    for (std::uint32_t block = 0; block < blocks && !is_full(); ++block) compare_block(block);
    for (const auto& [name, pair] : pairs_) {
      compare_pair({}, name, pair,
                   [](const Side&, const Table& table) { return table.column.resource(); });
    }
    return std::move(found_);
  }

 private:
  /// The tables of one name. A side that lacks it has null.
  struct Pair {
    const Table* tables[2] = {};
    /// Whether they have the same layout, so that equal bytes mean equal values.
    bool alike = false;
  };

  [[nodiscard]] bool is_full() const noexcept { return found_.size() >= options_.max_differences; }

  void add(Difference difference) {
    if (!is_full()) found_.push_back(std::move(difference));
  }

  bool may_differ(const Pair& pair, std::uint32_t block) {
    const Word slots = sides_[0]->slots(pair.tables[0], block);
    if (slots != sides_[1]->slots(pair.tables[1], block)) return true;
    if (slots == 0 || pair.tables[0]->shape == nullptr) return false;
    // Views of two snapshots refer to the same values where the snapshots share them.
    const std::uint32_t first = index_at(block, lowest_bit(slots));
    if (pair.alike && pair.tables[0]->column.value(first) == pair.tables[1]->column.value(first))
      return false;
    for (std::size_t i = 0; pair.alike && i < 2; ++i) {
      texts_[i].clear();
      encode_block(*pair.tables[i]->shape, pair.tables[i]->column, block, slots, texts_[i]);
    }
    return !pair.alike || texts_[0] != texts_[1];
  }

  /// Whether either side's entity at an index has the type of the options, if they have one.
  [[nodiscard]] bool has_chosen_type(std::uint32_t index) const {
    return options_.type.empty() || std::ranges::any_of(pairs_, [&](const auto& entry) {
             const auto& tables = entry.second.tables;
             return has_bit(sides_[0]->slots(tables[0], block_of(index)) |
                                sides_[1]->slots(tables[1], block_of(index)),
                            index);
           });
  }

  void compare_block(std::uint32_t block) {
    std::vector<const std::pair<const std::string, Pair>*> suspects;
    for (const auto& entry : pairs_) {
      if (may_differ(entry.second, block)) suspects.push_back(&entry);
    }
    const Side& left = *sides_[0];
    const Side& right = *sides_[1];
    const bool same_kind = left.kind_text(block) == right.kind_text(block);
    for (std::uint32_t index = index_at(block, 0); block_of(index) == block && !is_full();
         ++index) {
      const bool alive[] = {has_bit(left.alive(block), index), has_bit(right.alive(block), index)};
      const bool same_entity = left.last_at(index) == right.last_at(index) && alive[0] == alive[1];
      const Entity entity = alive[0] || (!alive[1] && left.last_at(index).generation() != 0)
                                ? left.last_at(index)
                                : right.last_at(index);
      if (options_.entity && options_.entity != left.last_at(index) &&
          options_.entity != right.last_at(index))
        continue;
      if ((!same_entity || (alive[0] && !same_kind)) && has_chosen_type(index)) {
        add({entity, "", left.slot_text(index), right.slot_text(index)});
      }
      if (!same_entity || !alive[0]) continue;
      for (const auto* suspect : suspects) {
        compare_pair(entity, suspect->first, suspect->second,
                     [&](const Side& side, const Table& table) {
                       return has_bit(side.slots(&table, block), index) ? table.column.value(index)
                                                                        : nullptr;
                     });
      }
    }
  }

  /// `find(side, table)` gives the value, or null.
  template <class Find>
  void compare_pair(Entity entity, const std::string& name, const Pair& pair, Find find) {
    Operand operands[2];
    for (std::size_t i = 0; i < 2; ++i) {
      const Table* const table = pair.tables[i];
      const void* const value = table != nullptr ? find(*sides_[i], *table) : nullptr;
      if (value != nullptr) operands[i] = {{table->shape, value}};
      // A mark has no shape, and is either there or not.
      texts_[i] = value != nullptr && table->shape == nullptr ? "{}" : "absent";
    }
    if (texts_[0] != texts_[1]) return add({entity, name, texts_[0], texts_[1]});
    if (pair.alike && operands[0].value == operands[1].value) return;
    entity_ = entity;
    if (!is_full()) compare_values(operands[0], operands[1], name, add_values_);
  }

  bool add_values(std::string path, const Operand& left, const Operand& right) {
    std::string texts[] = {operand_text(left), operand_text(right)};
    // Values of different types, such as 1 as an i32 and as an i64, do not count if they read
    // alike.
    if (texts[0] == texts[1]) return true;
    // Two strings that are not UTF-8 are both {"hex": "..."}, so they differ in that member.
    if (texts[0][0] == '{' && texts[1][0] == '{' && is_scalar(*left.shape) &&
        is_scalar(*right.shape)) {
      path += ".hex";
      for (std::string& text : texts) text = text.substr(8, text.size() - 9);
    }
    add({entity_, std::move(path), shortened(texts[0]), shortened(texts[1])});
    return !is_full();
  }

  const Side* sides_[2];
  const DiffOptions& options_;
  std::map<std::string, Pair> pairs_;
  Differences found_;
  std::string texts_[2];
  /// Whose values are being compared.
  Entity entity_;
  DifferenceHandler add_values_{[this](const std::string& path, Operand left, Operand right) {
    return add_values(path, left, right);
  }};
};

}  // namespace

Result<Differences> diff(const World& left, const Schema& left_schema, const World& right,
                         const Schema& right_schema, const DiffOptions& options) {
  std::vector<Side> sides;
  for (const auto& [world, schema] :
       {std::pair(&left, &left_schema), std::pair(&right, &right_schema)}) {
    Result<Contents> contents = contents_of(*world, registry_of(*schema));
    if (!contents) return Error(std::string("diff: ") + contents.error().what());
    sides.push_back({*world, registry_of(*schema), std::move(*contents)});
  }
  return Differ(sides[0], sides[1], options).run();
}

std::string to_string(const Difference& difference) {
  return (difference.entity ? "entity " + to_string(difference.entity) + ": " : "resource ") +
         (difference.path.empty() ? "" : difference.path + ": ") + difference.left + " -> " +
         difference.right;
}

Result<Differences> diff(const World& left, const World& right, const Schema& schema,
                         const DiffOptions& options) {
  return diff(left, schema, right, schema, options);
}

Result<Differences> diff(const Snapshot& left, const Snapshot& right, const Schema& schema,
                         const DiffOptions& options) {
  World left_world({.checks = false});
  World right_world({.checks = false});
  left_world.restore(left);
  right_world.restore(right);
  return diff(left_world, right_world, schema, options);
}

Result<Differences> diff(const OpenedSave& left, const OpenedSave& right,
                         const DiffOptions& options) {
  return diff(left.world, left.schema, right.world, right.schema, options);
}

}  // namespace inlay
