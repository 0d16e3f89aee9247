// A world as a whole: files, snapshots, hashes and SQL. All of it runs without the GIL.

#include <inlay/history.hpp>
#include <inlay/io/global_hash.hpp>

#include <pybind11/stl/filesystem.h>

#include "bindings.hpp"
#include "files.hpp"
#include "gil.hpp"

namespace inlay::python {
namespace {

using Path = std::filesystem::path;

WorldFile file_from_python(Path path, const py::object& tick, std::uint64_t max_bytes,
                           std::uint32_t max_slots) {
  WorldFile file{std::move(path), {}, {.max_bytes = max_bytes, .max_slots = max_slots}};
  if (!tick.is_none()) file.tick = tick.cast<std::uint64_t>();
  return file;
}

py::tuple rows_to_python(SqlRows result) {
  py::list columns;
  for (const std::string& name : result.columns) columns.append(text_to_python(name));
  py::list rows;
  for (std::vector<Value>& each : result.rows) {
    const std::vector<Value> cells = std::move(each);
    const py::tuple row(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) row[i] = to_python(cells[i], nullptr);
    rows.append(row);
  }
  py::list spawned;
  for (const Entity entity : result.spawned) spawned.append(handle_of(entity));
  return py::make_tuple(columns, rows, result.changed, spawned);
}

py::tuple run_sql(Session& session, const py::str& statement, const py::list& given, bool may_write,
                  std::uint64_t max_bytes) {
  const std::string text = text_from_python(statement);
  Value::List parameters;
  for (const py::handle item : given) {
    const std::string place = "parameter " + std::to_string(parameters.size() + 1);
    parameters.push_back(from_python(item, nullptr, place));
  }
  Result<SqlRows> result = [&] {
    ReleasedGil released;
    const std::function<bool()> should_stop = [&] { return released.is_interrupted(); };
    const SqlOptions options{.max_bytes = max_bytes,
                             .nan_as_null = true,
                             .integer_handles = true,
                             .should_stop = &should_stop};
    if (!may_write)
      return Sql(std::as_const(session.world), session.schema).run(text, parameters, options);
    if (!session.sql) session.sql.emplace(session.world, session.schema);
    return session.sql->run(text, parameters, options);
  }();
  if (!result && PyErr_CheckSignals() != 0) throw py::error_already_set();
  return rows_to_python(*std::move(result));
}

}  // namespace

void bind_state(py::module_& module, py::class_<Session>& session) {
  module.def("_empty", [] { return std::make_unique<Session>(Schema(), World()); });
  module.def(
      "_open", [](Path path, const py::object& tick, std::uint64_t bytes, std::uint32_t slots) {
        const WorldFile file = file_from_python(std::move(path), tick, bytes, slots);
        const ReleasedGil released;
        OpenedSave opened = open_file(file);
        auto made = std::make_unique<Session>(std::move(opened.schema), std::move(opened.world));
        made->sources.emplace();
        return made;
      });
  module.def("_keyframes", [](const Path& path) {
    const std::vector<std::uint64_t> ticks = [&] {
      const ReleasedGil released;
      return Recording::open(path)->keyframes();
    }();
    return to_python(Value::List(ticks.begin(), ticks.end()), nullptr);
  });
  session.def("load", [](Session& self, Path path, const py::object& tick, std::uint64_t bytes,
                         std::uint32_t slots) {
    const WorldFile file = file_from_python(std::move(path), tick, bytes, slots);
    const ReleasedGil released;
    if (self.sources) self.sources->clear();
    load_file(self.world, self.schema, file);
  });
  session.def("save", [](const Session& self, const Path& path) {
    const ReleasedGil released;
    save_file(self.world, self.schema, path);
  });

  const py::class_<Snapshot> snapshot(module, "_Snapshot", py::module_local());
  session.def("snapshot", [](Session& self) {
    const ReleasedGil released;
    return self.world.snapshot();
  });
  session.def("restore", [](Session& self, const Snapshot& state) {
    const ReleasedGil released;
    if (self.sources) self.sources->clear();
    self.world.restore(state);
  });
  session.def("hash", [](const Session& self) {
    const ReleasedGil released;
    return hash(self.world, self.schema);
  });
  session.def("global_hash", [](const Session& self) {
    const ReleasedGil released;
    return global_hash(self.world, self.schema);
  });
  session.def("sql", run_sql);
}

}  // namespace inlay::python
