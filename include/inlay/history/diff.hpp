// Where two states differ, down to entity and field. It covers what a hash does, bit for bit.
#pragma once

#include <inlay/io/opened_save.hpp>

#include <string>
#include <vector>

namespace inlay {

struct Difference {
  /// Null for a resource or a queue of events.
  Entity entity;
  /// Such as "Body.position.x" or "Cargo.items[2]". Empty if it is about the entity itself.
  std::string path;
  /// Each side's value as JSON, or "absent". For an entity, its state and kind.
  std::string left;
  std::string right;

  friend bool operator==(const Difference&, const Difference&) = default;
};

/// As in `entity 41v3: Body.position.x: 1 -> 2.5`.
[[nodiscard]] std::string to_string(const Difference& difference);

using Differences = std::vector<Difference>;

struct DiffOptions {
  /// It stops at this many.
  std::size_t max_differences = 1000;
  /// If set, only the components and the resource of the type with exactly this name are compared.
  std::string type = {};
  /// If set, only this entity is.
  Entity entity = {};
};

/// The differences in order: by entity, then by type's name, and resources last. Each fails
/// where saving would for want of a type.
Result<Differences> diff(const World& left, const World& right, const Schema& schema,
                         const DiffOptions& options = {});
Result<Differences> diff(const Snapshot& left, const Snapshot& right, const Schema& schema,
                         const DiffOptions& options = {});

/// Types and fields are matched by name, so the two may be of different releases.
Result<Differences> diff(const OpenedSave& left, const OpenedSave& right,
                         const DiffOptions& options = {});
Result<Differences> diff(const World& left, const Schema& left_schema, const World& right,
                         const Schema& right_schema, const DiffOptions& options = {});

}  // namespace inlay
