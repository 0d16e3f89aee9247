#include <unordered_map>

#include "sql/live_table.hpp"

namespace inlay::detail {
namespace {

/// A row for each link of one relation. Its entity is the source, and its `part` is the link's
/// position among the source's links.
class RelationTable final : public LiveTable {
 public:
  RelationTable(World& world, const CatalogEntry& entry)
      : LiveTable(world, entry.table),
        shape_(*entry.shape),
        links_(*auxiliary_of(shape_, StorageRole::links)) {
    columns = {{"source", "INTEGER"},
               {"target", "INTEGER"},
               {"source_place", "INTEGER"},
               {"target_place", "INTEGER"}};
    add_field_columns(shape_, columns);
    keys = {source_column, target_column};
    primary_key_size = 2;
  }

  std::size_t refresh() override {
    column_ = find_column(world(), *links_.binding.info);
    by_target_.clear();
    return column_.count();
  }

  void scan(std::uint32_t block, std::vector<Row>& rows) const override {
    for (const std::uint32_t slot : SetBits(column_.present(block))) {
      add_links_of(entity_at(world(), index_at(block, slot)), rows);
    }
  }

  void find(std::size_t column, Entity key, std::vector<Row>& rows) override {
    if (column == source_column) return add_links_of(key, rows);
    if (shape_.binding.relation->target_end != nullptr) {
      for (const Source& source : sources_of(shape_, world(), key)) {
        rows.push_back({source.entity, source.place});
      }
      return;
    }
    // A world that open_save made keeps only the sources' ends.
    if (by_target_.empty()) {
      std::vector<Row> all;
      for (std::uint32_t block = 0; block < blocks(); ++block) scan(block, all);
      for (const Row row : all) by_target_[*link_at(row).target].push_back(row);
    }
    if (const auto found = by_target_.find(key); found != by_target_.end()) rows = found->second;
  }

  [[nodiscard]] Value cell(Row row, std::size_t column) const override {
    const LinkView link = link_at(row);
    switch (column) {
      case source_column:
        return cell_of(row.entity);
      case target_column:
        return cell_of(*link.target);
      case source_place_column:
        return row.part;
      case target_place_column:
        return *link.place;
      default:
        return cell_of(columns[column], link.data, json_handles);
    }
  }

  [[nodiscard]] std::optional<Row> find_written(std::span<const Value> key) override {
    return find_link(entity_in(key[source_column]).value_or(Entity{}),
                     entity_in(key[target_column]).value_or(Entity{}));
  }

  Outcome stage(RowChange change, StagedChanges& staged) override {
    if (shape_.binding.relation->target_end == nullptr) {
      return Problem{"links in a world that open_save made can only be read."};
    }
    Entity source = change.row.value_or(Row{}).entity;
    const Entity old_target = change.row ? *link_at(*change.row).target : Entity{};
    if (change.cells.empty()) return staged.add([=, this] { unlink(source, old_target); });

    Entity target = old_target;
    Outcome problem =
        change.row ? keep_fixed(change, source_column) : read_entity(change, source_column, source);
    if (!problem && (!change.row || change.cells[target_column])) {
      problem = read_entity(change, target_column, target);
    }
    if (!problem) problem = keep_fixed(change, source_place_column);
    if (!problem) problem = keep_fixed(change, target_place_column);
    const void* const current = change.row ? link_at(*change.row).data : nullptr;
    if (!problem) problem = check_fields(shape_, current, change, staged.budget);
    if (!problem && target != old_target && is_taken(source, target, change, staged)) {
      problem = duplicate(describe_entity(world(), source) + " already has that " + shape_.name() +
                          " link.");
    }
    if (problem) return problem;

    return staged.add([=, this, &staged, change = std::move(change)] {
      const std::optional<Row> old = find_link(source, old_target);
      if (!world().alive(source) || !world().alive(target) || (old_target && !old)) return;
      const auto add = [&](void* data, ZeroFilled* parts) {
        if (staged.note(write_fields(change, data, parts))) return;
        if (target != old_target) unlink(source, old_target);
        shape_.binding.relation->add(world(), source, target, data);
      };
      if (old) return add(TemporaryValue(shape_, link_at(*old).data).get(), nullptr);
      Draft data(shape_);
      add(data.get(), data.parts());
    });
  }

 private:
  enum : std::size_t { source_column, target_column, source_place_column, target_place_column };

  [[nodiscard]] std::uint32_t count_links(Entity source) const {
    const ColumnView column = find_column(world(), *links_.binding.info);
    if (!column.contains(source)) return 0;
    if (!shape_.binding.relation->to_many) return 1;
    return static_cast<std::uint32_t>(length_of(links_, column.value(source.index())));
  }

  void add_links_of(Entity source, std::vector<Row>& rows) const {
    for (std::uint32_t i = 0, count = count_links(source); i < count; ++i)
      rows.push_back({source, i});
  }

  [[nodiscard]] LinkView link_at(Row row) const {
    const void* const links = find_column(world(), *links_.binding.info).value(row.entity.index());
    return view_link(
        shape_, shape_.binding.relation->to_many ? element_of(links_, links, row.part) : links);
  }

  /// Searches from whichever end has fewer links.
  [[nodiscard]] std::optional<Row> find_link(Entity source, Entity target) const {
    const std::span<const Source> sources = sources_of(shape_, world(), target);
    const std::uint32_t count = count_links(source);
    if (sources.size() < count) {
      const auto found = std::ranges::find(sources, source, &Source::entity);
      return found != sources.end() ? std::optional(Row{source, found->place}) : std::nullopt;
    }
    for (Row row{source}; row.part < count; ++row.part) {
      if (*link_at(row).target == target) return row;
    }
    return std::nullopt;
  }

  bool is_taken(Entity source, Entity target, const RowChange& change,
                StagedChanges& staged) const {
    const bool to_many = shape_.binding.relation->to_many;
    const bool repeats = !staged.inserted.emplace(source, to_many ? target.bits() : 0).second;
    const bool exists =
        to_many ? find_link(source, target).has_value() : !change.row && count_links(source) != 0;
    return (repeats || exists) && !change.replaces;
  }

  void unlink(Entity source, Entity target) const {
    if (const auto row = find_link(source, target))
      shape_.binding.relation->remove(world(), source, row->part);
  }

  const Shape& shape_;
  const Shape& links_;
  ColumnView column_;
  std::unordered_map<Entity, std::vector<Row>> by_target_;
};

}  // namespace

std::unique_ptr<LiveTable> link_table(World& world, const CatalogEntry& entry) {
  return std::make_unique<RelationTable>(world, entry);
}

}  // namespace inlay::detail
