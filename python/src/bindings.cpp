// Modules and models, types, tables, and running.

#include "bindings.hpp"

#include <bit>
#include <chrono>
#include <exception>
#include <new>

#include "columns.hpp"
#include "gil.hpp"
#include "tables.hpp"

namespace inlay::python {
namespace {

void raise_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const py::builtin_exception&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    const py::object raised =
        py::module_::import("inlay._errors").attr("from_cpp")(py::bytes(error.what()));
    PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
  }
}

/// The handles of a spawn, which NumPy takes over without a copy.
struct Spawned {
  static_assert(std::bit_cast<Handle>(Entity::from_bits(0x1'0000'0002)) == 0x1'0000'0002);
  std::vector<Entity> entities;
};

void define(Session& session, const py::str& name, const py::list& fields) {
  std::vector<FieldDefinition> definitions;
  for (const py::handle item : fields) {
    const auto field = item.cast<py::tuple>();
    definitions.push_back({text_from_python(field[0]), text_from_python(field[1])});
    const std::string place = text_from_python(name) + '.' + definitions.back().name;
    definitions.back().initial = from_python(field[2], nullptr, place);
  }
  session.schema.define(text_from_python(name), definitions).value();
}

py::tuple describe_leaf(const Leaf& leaf) {
  py::list path;
  for (const PathStep& step : leaf.path) {
    const auto* const name = std::get_if<std::string>(&step);
    path.append(name != nullptr ? py::object(text_to_python(*name)) : py::int_(std::get<1>(step)));
  }
  py::dict names;
  for (const Enumerator& each : leaf.type->enumerators())
    names[text_to_python(each.name)] = each.value;
  return py::make_tuple(py::tuple(path), dtype_of(leaf), text_to_python(leaf.type->name()), names,
                        dynamic::traits_of(*leaf.type).flags);
}

void bind_types(py::class_<Session>& session) {
  session.def("define", define);
  session.def(
      "define_enum", [](Session& self, const py::str& name, const py::dict& names, bool flags) {
        std::vector<Enumerator> enumerators;
        for (const auto& [value, text] : names) {
          enumerators.push_back(
              {text_from_python(text),
               from_python(value, nullptr, text_from_python(name)).as<std::int64_t>()});
        }
        dynamic::define_enum(self.schema, text_from_python(name), std::move(enumerators), flags)
            .value();
      });
  session.def("leaves", [](Session& self, const py::str& name) {
    const Type& component = self.component(text_from_python(name));
    py::list leaves;
    for (const Leaf& leaf : self.leaves(component)) leaves.append(describe_leaf(leaf));
    return py::make_tuple(text_to_python(component.name()), leaves);
  });
  session.def(
      "fits", [](Session& self, const py::str& name, std::size_t position, py::handle item) {
        const Type& type = *self.leaves(self.component(text_from_python(name))).at(position).type;
        return check_value(type, from_python(item, &type, type.name())).has_value();
      });
}

void bind_tables(py::module_& module, py::class_<Session>& session) {
  py::class_<Spawned>(module, "_Spawned", py::module_local(), py::buffer_protocol())
      .def_buffer([](Spawned& self) {
        return py::buffer_info(self.entities.data(), sizeof(Handle), "q",
                               std::ssize(self.entities));
      });
  session.def("count", count_rows);
  session.def("read", read_table);
  session.def("spawn_many", [](Session& self, const py::dict& table, std::size_t rows) {
    return Spawned{spawn_table(self, table, rows)};
  });
  session.def("write", [](Session& self, const py::dict& table, const py::buffer& handles,
                          const std::string& absent) {
    write_table(self, table, handles,
                absent == "add"    ? Absent::add
                : absent == "skip" ? Absent::skip
                                   : Absent::refuse);
  });
}

/// Returns how many ticks it ran, which is fewer than asked once Python is due to look for signals.
std::uint64_t run(Session& session, std::uint64_t ticks, float dt, std::size_t threads) {
  const ReleasedGil released;
  Schedule& schedule = session.schedule.get(session.model.get(), threads);
  const auto due = std::chrono::steady_clock::now() + signal_interval;
  std::uint64_t done = 0;
  while (done < ticks && (done == 0 || std::chrono::steady_clock::now() < due)) {
    schedule.run(session.world, dt);
    ++done;
  }
  return done;
}

py::list measured_names(const Session& session) {
  py::list names;
  if (!session.model || session.model->row == nullptr) return names;
  for (const Field& field : session.model->row->fields()) names.append(text_to_python(field.name));
  return names;
}

py::object measure(const Session& session) {
  if (!session.model || session.model->row == nullptr) return py::dict();
  const Value row = [&] {
    const ReleasedGil released;
    return session.model->model.measure.call(session.world, *session.model->row);
  }();
  return to_python(row, session.model->row);
}

std::unique_ptr<Session> create(const std::shared_ptr<ExposedModel>& exposed,
                                const py::dict& given) {
  const Type& type = *exposed->settings;
  const dynamic::Object settings =
      *dynamic::Object::make(type, from_python(given, &type, type.name()));
  const ReleasedGil released;
  const Model& model = exposed->model;
  return std::make_unique<Session>(model.schema(), model.setup.call(settings.ref()), exposed);
}

}  // namespace

void bind(py::module_& module) {
  py::register_local_exception_translator(raise_error);
  module.attr("_interface_version") = interface_version;
  py::class_<Session> session(module, "_Session", py::module_local());
  bind_types(session);
  bind_tables(module, session);
  bind_entities(session);
  bind_state(module, session);
  session.def("run", run);
  session.def("measure", measure);
  session.def("measured_names", measured_names);
}

void expose(py::module_& module, Model model) {
  bind(module);
  py::class_<ExposedModel, std::shared_ptr<ExposedModel>>(module, "_Model", py::module_local())
      .def("create", create)
      .def("dt", [](const ExposedModel& self) { return self.model.dt; })
      .def("defaults", [](const ExposedModel& self) {
        return to_python(dynamic::Object::make(*self.settings)->ref().to_value(), self.settings);
      });
  const auto exposed = std::make_shared<ExposedModel>(std::move(model));
  py::module_::import("inlay._model").attr("install")(module, exposed);
}

}  // namespace inlay::python
