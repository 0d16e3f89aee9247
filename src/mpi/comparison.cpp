#include "mpi/comparison.hpp"

#include <inlay/dynamic/values.hpp>

#include <set>

#include "mpi/wire.hpp"

namespace inlay::detail {
namespace {

/// A type that is in `seen` is only named, which also ends a recursive one.
std::string layout_of(const Type& type, std::set<const Type*>& seen) {
  if (!seen.insert(&type).second) return type.name();
  std::string inner;
  const auto add = [&](const std::string& text) { inner += (inner.empty() ? "" : ", ") + text; };
  for (const Field& field : type.fields()) add(field.name + ": " + layout_of(*field.type, seen));
  for (const Type* part : type.parts()) add(layout_of(*part, seen));
  for (const Enumerator& each : type.enumerators())
    add(each.name + " = " + std::to_string(each.value));
  return inner.empty() ? type.name() : type.name() + " {" + inner + '}';
}

}  // namespace

Descriptions describe_schema(const Schema& schema) {
  Descriptions types;
  for (const Type* type : schema.types()) {
    std::set<const Type*> seen;
    const dynamic::TypeTraits traits = dynamic::traits_of(*type);
    types["the type " + type->name()] =
        (traits.transient ? "transient " : "") + layout_of(*type, seen);
  }
  return types;
}

void require_alike(Communicator& ranks, const Descriptions& own, bool shows, const char* advice) {
  std::string bytes;
  for (const auto& [name, description] : own) {
    append_bytes(bytes, name);
    append_bytes(bytes, description);
  }
  ranks.broadcast(bytes, 0);
  ranks.together([&](auto&) {
    const auto refuse = [&](const std::string& what) { throw Error(what + ". " + advice); };
    Descriptions rest = own;
    for (std::string_view first = bytes; !first.empty();) {
      const std::string name(take_bytes(first));
      const std::string_view theirs = take_bytes(first);
      const auto mine = rest.extract(name);
      if (!mine) refuse("rank 0 has " + name + ", and this rank does not");
      if (mine.mapped() == theirs) continue;
      refuse(shows ? name + " is " + mine.mapped() + " here, but " + std::string(theirs) +
                         " on rank 0"
                   : name + " differs from rank 0's");
    }
    if (!rest.empty()) refuse("this rank has " + rest.begin()->first + ", and rank 0 does not");
  });
}

}  // namespace inlay::detail
