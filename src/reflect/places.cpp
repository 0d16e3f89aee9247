// Finds where a schema has a type that has not been described, and words the advice for it.

#include "reflect/internal/places.hpp"

#include <algorithm>
#include <unordered_set>

#include "reflect/internal/naming.hpp"
#include "reflect/internal/walk.hpp"

namespace inlay::detail {
namespace {

void add_places(const TypePlace& place, std::unordered_set<const Shape*>& entered,
                std::vector<TypePlace>& places) {
  const Shape& shape = *place.type;
  places.push_back(place);
  // Only these can hold themselves.
  const bool is_named = !shape.own_name.empty() && shape.kind == Form::record;
  if ((is_named || shape.kind == Form::custom) && !entered.insert(&shape).second) return;
  for (const Field& field : shape.members) {
    add_places({place.path + '.' + field.name, &shape_of(*field.type),
                is_named ? &shape : place.owner, is_named ? &field : place.field},
               entered, places);
  }
  for (std::size_t i = 0; shape.kind != Form::enumeration && i < shape.inner.size(); ++i) {
    const std::string step = shape.kind == Form::variant ? '.' + alternative_name(shape, i)
                             : shape.kind == Form::optional || shape.kind == Form::custom ? ""
                                                                                          : "[]";
    add_places({place.path + step, &inner_of(shape, i), place.owner, place.field}, entered, places);
  }
}

/// A name for Schema::add, such as `shared_ptr_Texture` for `std::shared_ptr<game::Texture>`.
std::string suggested_name(const std::string& source) {
  constexpr std::size_t most_words = 3;
  std::string name;
  for (std::size_t start = 0, words = 0; start < source.size() && words < most_words; ++start) {
    std::size_t end = start;
    while (end < source.size() && is_name_letter(source[end])) ++end;
    std::string word = source.substr(start, end - start);
    if (source[start] == '*') word = "ptr";
    if (!word.empty() && word != "const" && source.compare(end, 2, "::") != 0) {
      name += (words++ != 0 ? "_" : "") + word;
    }
    if (end > start) start = end - 1;
  }
  return name;
}

/// "glm" or "eigen" for a type that add_glm or add_eigen can describe, or else nothing.
std::string math_library_of(const std::string& source) {
  const auto is = [&](const char* start) { return source.starts_with(start); };
  if (!source.ends_with('>') || source.find("std::complex") != std::string::npos) return {};
  if (is("glm::vec<") || is("glm::mat<") || is("glm::qua<")) return "glm";
  return is("Eigen::Matrix<") || is("Eigen::Array<") || is("Eigen::Quaternion<") ? "eigen" : "";
}

}  // namespace

std::vector<TypePlace> places_in(const Shape& root) {
  std::unordered_set<const Shape*> entered;
  std::vector<TypePlace> places;
  add_places({root.name(), &root}, entered, places);
  return places;
}

std::string source_name(const Shape& shape) {
  return shape.spelling.empty() ? shape.name() : as_in_source(shape.spelling);
}

std::string add_call(const Shape& shape) {
  const std::string source = source_name(shape);
  const bool keeps_name =
      shape.registry->find_exactly(shape.own_name) == &shape ||
      (!source.ends_with('>') && !source.ends_with('*') && !source.ends_with(')'));
  return "schema.add<" + source + ">(\"" + (keeps_name ? shape.own_name : suggested_name(source)) +
         "\")";
}

std::string advice_for(const TypePlace& place) {
  const Shape& type = *place.type;
  const std::string source = source_name(type);
  if (const std::string library = math_library_of(source); !library.empty()) {
    return "Include <inlay/" + library + ".hpp>, and call inlay::add_" + library +
           "(schema) for the usual types, or inlay::add_" + library + '<' + source +
           ">(schema) for those and this one.";
  }
  std::string skip;
  if (place.owner != nullptr && !place.owner->spelling.empty()) {
    skip = " Leave it out with " + add_call(*place.owner) + ".skip(\"" + place.field->name + "\").";
  }
  if (type.unusable) return "No description can make it a field." + skip;
  if (!skip.empty()) skip = " Or l" + skip.substr(2);
  const bool has_fields = source.find("std::") != 0 && source.find('*') == std::string::npos;
  return "Write " + add_call(type) +
         (has_fields ? ".field(name, member) for each member, or " : "") +
         ".as<Other>(to, from) for any Other, such as std::string." + skip;
}

const Shape* find_opaque(const Shape& shape) {
  std::unordered_set<const Type*> seen;
  for (std::vector<const Type*> waiting{&shape}; !waiting.empty();) {
    const Shape& part = shape_of(*waiting.back());
    waiting.pop_back();
    if (part.opaque) return &part;
    // An opaque type counts as having handles, and so does whatever holds one.
    if (!facts_of(part).has_entities || !seen.insert(&part).second) continue;
    waiting.insert(waiting.end(), part.inner.begin(), part.inner.end());
    for (const Field& field : part.members) waiting.push_back(field.type);
  }
  return nullptr;
}

// Whatever meets the type knows nothing of the way to it, so this names every place that it has.
std::string why_opaque(const Shape& shape) {
  std::string paths;
  std::size_t count = 0;
  TypePlace first{{}, &shape};
  for (const auto& [name, root] : shape.registry->listed()) {
    if (root == &shape) continue;
    for (const TypePlace& place : places_in(*root)) {
      if (place.type != &shape) continue;
      if (count++ == 0) first = place;
      paths += (count > 1 ? ", " : "") + place.path;
    }
  }
  const std::string subject = count == 0 ? source_name(shape)
                                         : paths + (count == 1 ? " has" : " have") + " the type " +
                                               source_name(shape) + ", which";
  return subject + " has not been described. " + advice_for(first);
}

}  // namespace inlay::detail
