// One entity or resource at a time: components, names, parents and links.

#include <inlay/relation.hpp>

#include "bindings.hpp"
#include "columns.hpp"

namespace inlay::python {
namespace {

/// Throws unless it is alive, and names it by the number that Python has.
Entity living(const Session& session, Handle handle) {
  if (session.world.alive(entity_of(handle))) return entity_of(handle);
  throw Error("entity " + std::to_string(handle) + " is not alive.");
}

py::list handles_to_python(const EntityList& entities) {
  py::list handles;
  for (const Entity entity : entities) handles.append(handle_of(entity));
  return handles;
}

py::list names_to_python(const std::vector<const Type*>& types) {
  py::list names;
  for (const Type* type : types) names.append(text_to_python(type->name()));
  return names;
}

dynamic::Init init_from_python(const Type& type, py::handle value) {
  return {type, from_python(value, &type, type.name())};
}

py::object read_property(const Property& property) {
  return to_python(*property.get(), &property.type());
}

void write_property(const Property& property, py::handle value) {
  property.set(from_python(value, &property.type(), property.path())).value();
}

Handle spawn(Session& session, const py::dict& given) {
  std::vector<dynamic::Init> components;
  for (const auto& [name, value] : given) {
    components.push_back(init_from_python(session.component(text_from_python(name)), value));
  }
  return handle_of(*dynamic::spawn(session.world, components));
}

/// Null unless the path is just a type's name. A failed search is slow, since it looks for the
/// nearest name, so one that has steps is not tried.
const Type* whole_type(const Session& session, const std::string& path) {
  const bool is_name = path.find_first_of(".[") == std::string::npos && session.schema.find(path);
  return is_name ? &session.component(path) : nullptr;
}

// In the next two, a path that names a type which is absent adds it. None then means the default.

void set(Session& session, Handle handle, const py::str& given, py::handle value) {
  const std::string path = text_from_python(given);
  const Entity entity = living(session, handle);
  if (const Type* const type = whole_type(session, path)) {
    if (!dynamic::try_get(session.world, entity, *type)) {
      return dynamic::set(session.world, entity, init_from_python(*type, value)).value();
    }
    if (value.is_none() && type->form() == Form::record) return;
  }
  write_property(*property(session.world, session.schema, entity, path), value);
}

void set_resource(Session& session, const py::str& given, py::handle value) {
  const std::string path = text_from_python(given);
  if (const Type* const type = whole_type(session, path)) {
    if (!dynamic::try_resource(session.world, *type)) {
      return dynamic::set_resource(session.world, init_from_python(*type, value)).value();
    }
    if (value.is_none() && type->form() == Form::record) return;
  }
  write_property(*resource_property(session.world, session.schema, path), value);
}

/// Calls `change(entity)` for each of an array of handles, and counts where that is true.
template <class Change>
std::size_t count_changes(const py::buffer& handles, Change change) {
  const HandleArray entities(handles);
  std::size_t changed = 0;
  for (std::size_t row = 0; row < entities.size(); ++row)
    changed += change(entities[row]) ? 1U : 0U;
  return changed;
}

py::list sources_of(Session& session, Handle handle, const py::str& name) {
  const Type& relation = session.type(text_from_python(name));
  const Entity target = living(session, handle);
  if (!session.sources || !dynamic::traits_of(relation).relation) {
    return handles_to_python(dynamic::sources(session.world, target, relation));
  }
  if (!session.sources->contains(&relation)) {
    const QueryTerm even_disabled = QueryTerm::read(session.schema.type<Disabled>()).optional();
    const NamedQuery linked =
        *NamedQuery::make(session.world, {QueryTerm::with(relation), even_disabled});
    SourcesByTarget all;
    for (const Entity source : linked.entities()) {
      for (const Entity end : dynamic::targets(session.world, source, relation))
        all[end].push_back(source);
    }
    session.sources->emplace(&relation, std::move(all));
  }
  return handles_to_python(EntityList(session.sources->at(&relation)[target]));
}

void bind_values(py::class_<Session>& session) {
  session.def("size", [](const Session& self) { return self.world.size(); });
  session.def("spawn", spawn);
  session.def("alive", [](const Session& self, Handle handle) {
    return self.world.alive(entity_of(handle));
  });
  session.def("destroy", [](Session& self, const py::buffer& handles) {
    return count_changes(handles, [&](Entity entity) { return self.world.destroy(entity); });
  });
  session.def("has", [](const Session& self, Handle handle, const py::str& name) {
    const Type& type = self.component(text_from_python(name));
    return static_cast<bool>(dynamic::try_get(self.world, entity_of(handle), type));
  });
  session.def("get", [](const Session& self, Handle handle, const py::str& path) {
    return read_property(
        *property(self.world, self.schema, living(self, handle), text_from_python(path)));
  });
  session.def("set", set);
  session.def("remove", [](Session& self, const py::buffer& handles, const py::str& name) {
    const Type& type = self.component(text_from_python(name));
    return count_changes(handles,
                         [&](Entity entity) { return dynamic::remove(self.world, entity, type); });
  });
  session.def("components", [](const Session& self, Handle handle) {
    return names_to_python(components(self.world, self.schema, living(self, handle)));
  });
  session.def("resource", [](const Session& self, const py::str& path) {
    return read_property(*resource_property(self.world, self.schema, text_from_python(path)));
  });
  session.def("set_resource", set_resource);
  session.def("remove_resource", [](Session& self, const py::str& name) {
    return dynamic::remove_resource(self.world, self.component(text_from_python(name)));
  });
  session.def("contents", [](const Session& self) {
    const dynamic::Contents held = dynamic::contents(self.world, self.schema);
    return py::make_tuple(names_to_python(held.components), names_to_python(held.resources),
                          names_to_python(held.relations));
  });
  session.def("tick", [](const Session& self) {
    const Time* const time = self.world.try_resource<Time>();
    return time != nullptr ? time->tick : 0;
  });
}

void bind_names_and_parents(py::class_<Session>& session) {
  session.def("name", [](const Session& self, Handle handle) {
    return text_to_python(self.world.name(living(self, handle)));
  });
  session.def("set_name", [](Session& self, Handle handle, const py::str& name) {
    self.world.set_name(living(self, handle), text_from_python(name));
  });
  session.def("find", [](const Session& self, const py::str& name) {
    return handle_of(self.world.find(text_from_python(name)));
  });
  session.def("parent", [](const Session& self, Handle child) {
    return handle_of(parent(self.world, living(self, child)));
  });
  session.def("set_parent", [](Session& self, Handle child, Handle handle) {
    set_parent(self.world, living(self, child), handle != 0 ? living(self, handle) : Entity());
  });
  session.def("children", [](const Session& self, Handle handle) {
    return handles_to_python(children(self.world, living(self, handle)));
  });
}

void bind_links(py::class_<Session>& session) {
  session.def("link", [](Session& self, Handle source, const py::str& name, Handle target,
                         py::handle data) {
    const dynamic::Init link = init_from_python(self.type(text_from_python(name)), data);
    dynamic::link(self.world, living(self, source), living(self, target), link).value();
  });
  session.def("unlink", [](Session& self, Handle source, const py::str& name, Handle target) {
    const Type& relation = self.type(text_from_python(name));
    return dynamic::unlink(self.world, entity_of(source), entity_of(target), relation);
  });
  session.def("find_link",
              [](const Session& self, Handle source, const py::str& name, Handle target) {
                const Type& relation = self.type(text_from_python(name));
                const dynamic::ConstRef data =
                    dynamic::find_link(self.world, entity_of(source), entity_of(target), relation);
                return data ? to_python(data.to_value(), &relation) : py::none();
              });
  session.def("targets", [](const Session& self, Handle source, const py::str& name) {
    const Type& relation = self.type(text_from_python(name));
    return handles_to_python(dynamic::targets(self.world, living(self, source), relation));
  });
  session.def("sources", sources_of);
}

}  // namespace

void bind_entities(py::class_<Session>& session) {
  bind_values(session);
  bind_names_and_parents(session);
  bind_links(session);
}

}  // namespace inlay::python
