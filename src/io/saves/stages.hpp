// The stages of saving and loading that only this folder uses. docs/formats.md has the formats.
#pragma once

#include "io/internal/save.hpp"

namespace inlay::detail {

inline constexpr std::size_t binary_header_size = 40;

/// Whether the bytes start as a binary save does, as far as there are any.
bool looks_binary(std::string_view bytes) noexcept;

/// How many bytes a header says will follow it.
std::uint64_t size_after_header(std::string_view header) noexcept;

Result<std::string> write_binary(const World& world, const SavePlan& plan,
                                 const SaveOptions& options);
Result<void> read_binary(std::string_view bytes, Loader& loader);

Result<std::string> write_json_save(const World& world, const SavePlan& plan,
                                    const SaveOptions& options);
Result<void> read_json_save(std::string_view bytes, Loader& loader);

/// Makes run-time types from a manifest, so that the schema has every one of the manifest's tables.
Result<Schema> stored_schema(const Manifest& manifest);

/// Rebuilds what saves leave out because other data implies it: each parent's list of children, and
/// each link target's list of sources. The saved order of siblings and sources is only a hint, so a
/// save that was edited by hand need not keep it right. Fails on a cycle, a link to a dead entity,
/// or a queue whose positions do not fit.
Result<void> rebuild_derived_data(World& world, const std::vector<Table>& tables);

/// A compact world that is fit only to be written: its values have the handles of the original,
/// and it lacks what `rebuild_derived_data` would add.
struct PartialWorld {
  std::unique_ptr<WorldBuilder> builder;
  BlockGaps gaps;
};

/// The world that SaveOptions::only describes, made at a cost that follows the chosen entities.
Result<PartialWorld> part_of_world(const World& world, const Registry& registry,
                                   const std::vector<Entity>& entities);

/// Appends a member of the root of a JSON save: an object or an array, with a line for each item.
class JsonLines {
 public:
  JsonLines(std::string& out, std::string_view key, const char* brackets)
      : out_(out), closer_(brackets[1]) {
    out.append(",\n  \"").append(key).append("\": ").append(1, brackets[0]);
  }

  std::string& next() { return out_ += std::exchange(empty_, false) ? "\n    " : ",\n    "; }
  void close() { out_.append(empty_ ? "" : "\n  ").append(1, closer_); }

 private:
  std::string& out_;
  char closer_;
  bool empty_ = true;
};

}  // namespace inlay::detail
