// Writes and reads JSON saves. docs/formats.md gives the layout.

#include <algorithm>
#include <set>

#include "io/encoding/text_file.hpp"
#include "io/internal/json_values.hpp"
#include "io/saves/stages.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

constexpr std::size_t entities_per_report = 1 << 16;

Result<void> write_member(const Table& table, const void* value, std::string& out) {
  if (table.shape == nullptr) {
    out += in_quotes(valid_utf8(table.name)) + ": {}";
    return {};
  }
  out.append(1, '"').append(table.name).append("\": ");
  const Outcome problem = write_json(*table.shape, value, out);
  if (!problem) return {};
  return problem->error(table.name);
}

Result<void> write_entity(Entity entity, Entity id, std::uint32_t kind,
                          std::span<const Table* const> tables, std::string& out) {
  write_json_entity(id, out += "{\"$id\": ");
  out.append(", \"$kind\": ").append(std::to_string(kind));
  for (const Table* table : tables) {
    const void* const value = table->column.find(entity);
    if (value == nullptr) continue;
    if (Result<void> written = write_member(*table, value, out += ", "); !written) return written;
  }
  out += '}';
  return {};
}

std::optional<Entity> entity_in(Json json) {
  return json.is(JsonKind::string) ? parse_entity(json.text()) : std::nullopt;
}

/// Takes the entities as they are parsed if all else came before them, as it does unless some tool
/// has sorted the keys.
class SaveReader final : public JsonStream {
 public:
  SaveReader(std::string_view text, Loader& loader) noexcept : text_(text), loader_(loader) {}

  Result<void> run() {
    JsonTree tree;
    if (const Outcome problem = parse_json(text_, tree, this)) refuse(*problem);
    if (outcome_ && (builder_ != nullptr || begin(Json(tree)))) read_rest(Json(tree));
    return outcome_;
  }

  bool wants(std::string_view key, Json root) override {
    const auto has = [&](std::string_view wanted) { return root.find(wanted).has_value(); };
    if (key != "entities" || builder_ != nullptr || !has("dead")) return false;
    if (!std::ranges::all_of(manifest_keys, has)) return false;
    begin(root);
    return true;
  }

  bool take(Json json) override {
    if (!outcome_) return false;
    const std::optional<Json> id = json.find("$id");
    const std::optional<Json> kind = json.find("$kind");
    const std::optional<Entity> saved = id ? entity_in(*id) : std::nullopt;
    if (!saved) return refuse(json, R"(an entity needs an "$id", such as "41v3".)");
    if (kind && !kind->is(JsonKind::natural)) return refuse(*kind, R"("$kind" is a number.)");
    const auto number = kind ? std::optional(kind->bits()) : std::nullopt;
    const BlockGaps& gaps = loader_.closed_gaps();
    const Entity entity = gaps.empty() ? *saved : gaps.to_compact(*saved);
    if (!check(json, builder_->add_entity(entity, number))) return false;
    for (const Json member : json) {
      if (member != id && member != kind && !read_member(entity, member)) return false;
    }
    if (builder_->world().size() % entities_per_report == 0) {
      loader_.report(static_cast<double>(json.offset()) / static_cast<double>(text_.size()));
    }
    return true;
  }

 private:
  bool refuse(const Problem& problem) {
    if (outcome_)
      outcome_ = loader_.error(problem.what, LineFinder(text_).line_at(problem.position));
    return false;
  }

  bool refuse(Json json, std::string what) { return refuse({std::move(what), json.offset()}); }

  template <class T>
  bool check(Json json, const Result<T>& result) {
    return result || refuse(json, result.error().what());
  }

  bool begin(Json root) {
    Manifest manifest;
    if (const Outcome problem = read_manifest(root, manifest)) return refuse(*problem);
    const Result<WorldBuilder*> builder = loader_.begin(manifest, text_.size(), "JSON");
    if (!builder) {
      outcome_ = builder.error();
      return false;
    }
    builder_ = *builder;
    for (const Table& table : builder_->tables()) {
      tables_.emplace(valid_utf8(table.name),
                      static_cast<std::size_t>(&table - builder_->tables().data()));
    }
    return read_dead(root);
  }

  bool read_dead(Json root) {
    BlockGaps gaps;
    const bool valid = each(root, "dead", JsonKind::array, [&](Json run) {
      const std::optional<Entity> first = run.size() == 2 ? entity_in(run.begin()) : std::nullopt;
      if (!first || !(++run.begin()).is(JsonKind::natural)) {
        return refuse(run, R"(expected a handle and a count, such as ["41v3", 2].)");
      }
      // The whole blocks of a run are a gap, unless a tool has put it out of order.
      const std::uint64_t start =
          (std::uint64_t{first->index()} + slots_per_block - 1) / slots_per_block;
      const std::uint64_t end = (first->index() + (++run.begin()).bits()) / slots_per_block;
      if (end > start) gaps.add(start, end - start);
      return true;
    });
    if (!valid || loader_.close_gaps(gaps)) return valid;
    return each(root, "dead", JsonKind::array, [&](Json run) {
      return check(run, builder_->add_dead(*entity_in(run.begin()), (++run.begin()).bits()));
    });
  }

  void read_rest(Json root) {
    std::set<std::string_view> unseen(std::begin(manifest_keys), std::end(manifest_keys));
    unseen.insert({"dead", "resources", "entities"});
    for (const Json member : root) {
      if (unseen.erase(member.key()) == 0) {
        refuse(member, shown(member.key()) + " is given twice, or is no part of a save.");
      }
    }
    each(root, "resources", JsonKind::object, [&](Json member) { return read_member({}, member); });
    each(root, "entities", JsonKind::array, [&](Json entity) { return take(entity); });
  }

  template <class Read>
  bool each(Json root, std::string_view key, JsonKind kind, Read read) {
    const std::optional<Json> parts = root.find(key);
    if (!parts) return refuse(root, shown(key) + " is missing.");
    if (!parts->is(kind))
      return refuse(*parts, shown(key) + " cannot be " + parts->summary() + '.');
    for (const Json part : *parts) {
      if (!read(part)) return false;
    }
    return true;
  }

  /// A component, or with a null entity a resource.
  bool read_member(Entity entity, Json json) {
    const auto found = tables_.find(json.key());
    if (found == tables_.end()) {
      return refuse(json, shown(json.key()) + " is not among the tables." +
                              suggest(builder_->tables(), json.key(), &Table::name));
    }
    const Shape* const shape = builder_->tables()[found->second].shape;
    if (builder_->needs_draft(found->second)) {
      const auto read = [&](void* place, ZeroFilled* parts) {
        return read_json(*shape, place, json, builder_->budget(), parts);
      };
      const Outcome problem = builder_->add_drafted(found->second, entity, read);
      return !problem || refuse({problem->text(found->first),
                                 std::max<std::size_t>(problem->position, json.offset())});
    }
    const Result<void*> place =
        entity ? builder_->add_value(found->second, entity) : builder_->add_resource(found->second);
    if (!check(json, place) || shape == nullptr) return place.has_value();
    const Outcome problem = read_json(*shape, *place, json, builder_->budget());
    return !problem || refuse({problem->text(found->first), problem->position});
  }

  std::string_view text_;
  Loader& loader_;
  WorldBuilder* builder_ = nullptr;
  std::map<std::string, std::size_t, std::less<>> tables_;
  Result<void> outcome_;
};

}  // namespace

Result<std::string> write_json_save(const World& world, const SavePlan& plan,
                                    const SaveOptions& options) {
  const Contents& contents = plan.contents;
  std::string out = "{\n";
  write_manifest(plan.manifest, out);

  JsonLines resources(out, "resources", "{}");
  for (const Table& table : contents.tables) {
    if (table.column.resource() == nullptr) continue;
    const Result<void> written = write_member(table, table.column.resource(), resources.next());
    if (!written) return written.error();
  }
  resources.close();

  JsonLines dead(out, "dead", "[]");
  for (const auto& [first, count] : dead_runs(world, plan.gaps)) {
    dead.next() += "[\"" + to_string(first) + "\", " + std::to_string(count) + ']';
  }
  dead.close();

  JsonLines entities(out, "entities", "[]");
  std::vector<const Table*> present;
  for (std::uint32_t block = 0; block < contents.blocks; ++block) {
    present.clear();
    for (const Table& table : contents.tables) {
      if (table.column.present(block) != 0) present.push_back(&table);
    }
    for (const std::uint32_t slot : SetBits(entity_block(world, block).alive)) {
      const Entity entity = entity_at(world, index_at(block, slot));
      const Result<void> written =
          write_entity(entity, plan.gaps.to_saved(entity), contents.kind_of(world, block), present,
                       entities.next());
      if (!written) return written.error();
    }
    if (options.progress && block % (entities_per_report / 64) == 0) {
      options.progress(static_cast<double>(block) / contents.blocks);
    }
  }
  entities.close();
  out += "\n}\n";
  return out;
}

Result<void> read_json_save(std::string_view bytes, Loader& loader) {
  std::string converted;
  const std::string_view text = as_utf8(bytes, converted);
  if (trimmed(text).find_first_of("{/") != 0) {
    return loader.error(text.empty() ? "it is empty."
                                     : "it is not a save, or its start is damaged.");
  }
  return SaveReader(text, loader).run();
}

}  // namespace inlay::detail
