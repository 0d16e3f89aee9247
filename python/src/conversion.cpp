#include "conversion.hpp"

namespace inlay::python {
namespace {

/// As deep as a save may nest. It also stops at a list that holds itself.
constexpr int deepest_object = 200;

/// False for the small numbers that are row numbers, ids or -1, given by mistake. No world makes a
/// handle among them. _columns.py has the same test for arrays.
bool may_be_handle(Handle number) { return number == 0 || number < -4096 || number >= 1LL << 31; }

/// The type whose form a value has, if it is not null.
const Type* underlying(const Type* type) {
  while (type != nullptr && (type->form() == Form::custom || type->form() == Form::optional)) {
    type = type->parts()[0];
  }
  return type;
}

bool has_form(const Type* type, Form form) { return type != nullptr && type->form() == form; }

/// Of a record's field or a variant's alternative. Null if there is none.
const Type* member_type(const Type* type, const std::string& name) {
  if (has_form(type, Form::record)) {
    const Field* const field = type->find_field(name);
    return field != nullptr ? field->type : nullptr;
  }
  for (std::size_t i = 0; has_form(type, Form::variant) && i < type->parts().size(); ++i) {
    if (name == type->parts()[i]->name() || name == std::to_string(i)) return type->parts()[i];
  }
  return nullptr;
}

/// Of an element, or of a field in a record that is given as a list.
const Type* item_type(const Type* type, std::size_t position) {
  if (has_form(type, Form::record)) {
    return position < type->fields().size() ? type->fields()[position].type : nullptr;
  }
  const bool is_container =
      has_form(type, Form::array) || has_form(type, Form::list) || has_form(type, Form::set);
  return is_container ? type->parts()[0] : nullptr;
}

/// A dict where the keys allow it, and otherwise a list of pairs.
py::object map_to_python(const Value::List& entries, const Type& map) {
  py::list pairs;
  for (const Value& entry : entries) {
    const Value::List& both = *entry.get_if<Value::List>();
    pairs.append(
        py::make_tuple(to_python(both[0], map.parts()[0]), to_python(both[1], map.parts()[1])));
  }
  if (underlying(map.parts()[0])->form() > Form::entity) return pairs;
  const py::dict mapping(pairs);
  return mapping.size() == pairs.size() ? py::object(mapping) : pairs;
}

class ObjectReader {
 public:
  explicit ObjectReader(std::string_view place) noexcept : place_(place) {}

  Value read(py::handle object, const Type* declared, int depth) const {
    if (depth > deepest_object) refuse("it nests more than 200 deep.");
    const Type* const type = underlying(declared);
    if (object.is_none()) return {};
    if (py::isinstance<py::bool_>(object)) return object.cast<bool>();
    if (py::isinstance<py::int_>(object)) return integer(object, type);
    if (py::isinstance<py::float_>(object)) {
      if (has_form(type, Form::entity)) refuse("a handle is an integer, and not a float.");
      return object.cast<double>();
    }
    if (py::isinstance<py::str>(object)) return text_from_python(object);
    if (py::isinstance<py::list>(object) || py::isinstance<py::tuple>(object) ||
        (PyAnySet_Check(object.ptr()) && has_form(type, Form::set))) {
      return has_form(type, Form::map) ? entries(object, *type, depth) : items(object, type, depth);
    }
    // A pandas Series is a mapping or a list, whichever the type needs.
    if (py::hasattr(object, "items") && item_type(type, 0) == nullptr) {
      return mapping(object.attr("items")(), type, depth);
    }
    if (has_form(type, Form::record)) {
      if (const py::object named = named_parts(object)) return mapping(named, type, depth);
    }
    // NumPy's numbers and arrays
    if (py::hasattr(object, "tolist")) return read(object.attr("tolist")(), type, depth + 1);
    refuse("an object of type " + text_from_python(py::type::of(object).attr("__name__")) +
           " cannot be stored here.");
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(std::string(place_) + ": " + why);
  }

  Value integer(py::handle object, const Type* type) const {
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    if (overflow == 0 && !has_form(type, Form::entity)) return number;
    if (overflow == 0) {
      if (!may_be_handle(number)) refuse(std::to_string(number) + " is not an entity's handle.");
      return entity_of(number);
    }
    if (overflow < 0 || object.attr("bit_length")().cast<std::size_t>() > 64) {
      refuse("the integer does not fit in 64 bits.");
    }
    return object.cast<std::uint64_t>();
  }

  /// The pairs of name and value in a mapping or a row of a structured array, or else null.
  static py::object named_parts(py::handle object) {
    if (py::hasattr(object, "items")) return object.attr("items")();
    const py::object names =
        py::getattr(py::getattr(object, "dtype", py::none()), "names", py::none());
    if (names.is_none()) return {};
    py::list pairs;
    for (const py::handle name : names) pairs.append(py::make_tuple(name, object[name]));
    return pairs;
  }

  Value items(py::handle object, const Type* type, int depth) const {
    if (has_form(type, Form::record) && py::hasattr(object, "_asdict")) {
      return read(object.attr("_asdict")(), type, depth + 1);
    }
    Value::List list;
    for (const py::handle item : object) {
      list.push_back(read(item, item_type(type, list.size()), depth + 1));
    }
    return list;
  }

  Value entries(py::handle pairs, const Type& map, int depth) const {
    Value::List list;
    for (const py::handle pair : pairs) {
      if (!py::isinstance<py::sequence>(pair) || py::isinstance<py::str>(pair) ||
          py::len(pair) != 2) {
        refuse("an entry of a map is a key and a value.");
      }
      list.emplace_back(
          Value::List{read(py::object(pair[py::int_(0)]), map.parts()[0], depth + 1),
                      read(py::object(pair[py::int_(1)]), map.parts()[1], depth + 1)});
    }
    return list;
  }

  Value mapping(py::handle pairs, const Type* type, int depth) const {
    if (has_form(type, Form::map)) return entries(pairs, *type, depth);
    Value::Record members;
    for (const py::handle pair : pairs) {
      const py::object key = pair[py::int_(0)];
      if (!py::isinstance<py::str>(key)) refuse("the name of a field must be a str.");
      std::string name = text_from_python(key);
      Value value = read(py::object(pair[py::int_(1)]), member_type(type, name), depth + 1);
      members.push_back({std::move(name), std::move(value)});
    }
    return members;
  }

  std::string_view place_;
};

}  // namespace

py::str text_to_python(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

std::string text_from_python(py::handle text) {
  PyObject* const encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(encoded);
}

py::object to_python(const Value& value, const Type* declared) {
  const Type* const type = underlying(declared);
  // An enum refuses a number that is neither named nor made of its flags, unless it is cast.
  const bool is_integer =
      value.get_if<std::int64_t>() != nullptr || value.get_if<std::uint64_t>() != nullptr;
  if (is_integer && has_form(type, Form::enumeration) && !check_value(*type, value)) {
    return text_to_python(type->name() + '(' + to_string(value) + ')');
  }
  if (const auto* const truth = value.get_if<bool>()) return py::bool_(*truth);
  if (const auto* const number = value.get_if<std::int64_t>()) return py::int_(*number);
  if (const auto* const number = value.get_if<std::uint64_t>()) return py::int_(*number);
  if (const auto* const number = value.get_if<double>()) return py::float_(*number);
  if (const auto* const text = value.get_if<std::string>()) return text_to_python(*text);
  if (const auto* const entity = value.get_if<Entity>()) return py::int_(handle_of(*entity));

  if (const auto* const members = value.get_if<Value::Record>()) {
    py::dict record;
    for (const auto& [name, member] : *members) {
      record[text_to_python(name)] = to_python(member, member_type(type, name));
    }
    return record;
  }
  const auto* const items = value.get_if<Value::List>();
  if (items == nullptr) return py::none();
  // Around a map, a list that does not hold pairs stands for an optional inside another.
  const auto is_pair = [](const Value& item) {
    return item.get_if<Value::List>() != nullptr && item.get_if<Value::List>()->size() == 2;
  };
  if (has_form(type, Form::map) && (items->empty() || is_pair(items->front()))) {
    return map_to_python(*items, *type);
  }
  py::list list;
  for (const Value& item : *items) list.append(to_python(item, item_type(type, 0)));
  return list;
}

Value from_python(py::handle object, const Type* type, std::string_view place) {
  return ObjectReader(place).read(object, type, 0);
}

Result<void> check_value(const Type& type, const Value& value) {
  // To Object::make, null means the default, which assigning would refuse.
  if (value.is_null() || dynamic::traits_of(type).default_constructible) {
    return dynamic::Object::make(type)->edit().assign(value);
  }
  const Result<dynamic::Object> made = dynamic::Object::make(type, value);
  return made ? Result<void>() : made.error();
}

}  // namespace inlay::python
