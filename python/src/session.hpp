#pragma once

#include <inlay/python.hpp>
#include <inlay/sql.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "layout.hpp"

namespace inlay::python {

/// A Model, and the types of its settings and of its series' rows.
struct ExposedModel {
  explicit ExposedModel(Model given);

  Model model;
  /// No world uses it, so those two types take no name from one.
  Schema schema;
  const Type* settings;
  /// Null if the model has no series.
  const Type* row;
};

/// A schedule, which is made again for another number of threads, and after a fork.
class KeptSchedule {
 public:
  KeptSchedule() = default;
  KeptSchedule(const KeptSchedule&) = delete;
  KeptSchedule& operator=(const KeptSchedule&) = delete;
  ~KeptSchedule() { abandon_after_fork(); }

  /// With no model, it only counts ticks.
  Schedule& get(const ExposedModel* model, std::size_t threads);

 private:
  void abandon_after_fork() noexcept;

  std::unique_ptr<Schedule> schedule_;
  std::size_t threads_ = 0;
  std::int64_t process_ = 0;
};

using SourcesByTarget = std::unordered_map<Entity, EntityList>;

/// What a Python World holds. Its lock admits one thread at a time. Each has a schema of its own,
/// so defining a type disturbs no other world that is running.
struct Session {
  Session(Schema own_schema, World own_world, std::shared_ptr<const ExposedModel> own_model = {})
      : schema(std::move(own_schema)), world(std::move(own_world)), model(std::move(own_model)) {}

  /// Throws, with the nearest name, if there is none.
  [[nodiscard]] const Type& type(const std::string& name) const { return **schema.find(name); }
  /// The same, and also throws for a relation.
  [[nodiscard]] const Type& component(const std::string& name) const;
  const std::vector<Leaf>& leaves(const Type& component);

  Schema schema;
  World world;
  /// Null unless a C++ model made the world.
  std::shared_ptr<const ExposedModel> model;
  KeptSchedule schedule;
  std::optional<Sql> sql;
  std::unordered_map<const Type*, std::vector<Leaf>> layouts;

  /// Set for a world from open_save. Its links change only by a load or a restore, which clear
  /// this, and it would otherwise scan them all to find one target's sources.
  std::optional<std::unordered_map<const Type*, SourcesByTarget>> sources;
};

}  // namespace inlay::python
