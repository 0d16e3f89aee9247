#include <algorithm>
#include <cmath>

#include "io/internal/filling.hpp"
#include "io/internal/json_values.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"

namespace inlay::detail {
namespace {

Problem problem_at(Json json, const std::string& what) { return {what, json.offset()}; }

Problem expected(const std::string& what, Json json) {
  return problem_at(json, "expected " + what + ", not " + json.summary() + '.');
}

/// Gives a problem the position of the value that it is about.
Outcome located(Json json, Outcome outcome) {
  if (outcome) outcome->position = json.offset();
  return outcome;
}

Outcome read_real(const Shape& shape, void* place, Json json) {
  const auto store = [&](auto number) {
    if (shape.bytes == 4) {
      store_unaligned(place, static_cast<float>(number));
    } else {
      store_unaligned(place, static_cast<double>(number));
    }
  };
  if (json.is(JsonKind::natural)) {
    store(json.bits());
  } else if (json.is(JsonKind::negative)) {
    // Only "-0" is both negative and zero.
    json.bits() == 0 ? store(-0.0) : store(static_cast<std::int64_t>(json.bits()));
  } else if (!read_real_text(shape, place, json.text())) {
    return expected("a number that fits " + shape.name(), json);
  }
  return {};
}

Outcome read_leaf(const Shape& shape, void* place, Json json) {
  if (shape.kind == Form::real) return read_real(shape, place, json);
  if (shape.kind == Form::string) {
    std::optional<std::string> text = read_json_string(json);
    if (!text) return expected("a string", json);
    as_mutable<std::string>(place) = std::move(*text);
    return {};
  }
  if (json.kind() >= JsonKind::array) return expected("one " + shape.name(), json);
  // An enum may hold a number that it has no name for.
  const std::string text = json.spelling();
  const bool is_number = shape.kind == Form::enumeration &&
                         find_named(shape.names, text, &Enumerator::name) == nullptr &&
                         text.find_first_not_of("-0123456789") == std::string::npos;
  // Other tools write 3 as 3.0.
  const auto real = json.is(JsonKind::real) ? parse_whole<double>(text) : std::nullopt;
  if (real && std::abs(*real) <= 0x1p53) {
    return located(json, write_scalar(shape, place, *real, false));
  }
  return located(json, write_scalar(is_number ? inner_of(shape) : shape, place, text, true));
}

class Reader {
 public:
  explicit Reader(Budget& budget) noexcept : budget_(budget) {}

  Outcome any(const Shape& shape, void* place, Json json, int depth) {
    if (is_scalar(shape)) return read_leaf(shape, place, json);
    if (shape.kind == Form::custom) {
      const Scratch proxy(inner_of(shape));
      if (Outcome problem = any(inner_of(shape), proxy.get(), json, depth)) return problem;
      return shape.operations.from_proxy(place, proxy.get()) ? Outcome()
                                                             : expected("a " + shape.name(), json);
    }
    if (depth++ >= deepest_value) return problem_at(json, std::string(too_deep));
    if (shape.kind == Form::record) return record(shape, place, json, depth);
    if (shape.kind == Form::optional) return optional(shape, place, json, depth);
    if (shape.kind == Form::variant) return variant(shape, place, json, depth);
    return sequence(shape, place, json, depth);
  }

 private:
  Outcome record(const Shape& shape, void* place, Json json, int depth) {
    if (!json.is(JsonKind::object)) return expected("the fields of " + shape.name(), json);
    // Stays empty while the fields come in order.
    std::vector<bool> seen;
    std::size_t count = 0;
    for (const Json member : json) {
      const bool in_order =
          seen.empty() && count < shape.members.size() && shape.members[count].name == member.key();
      const Field* const field = in_order ? &shape.members[count] : shape.find_field(member.key());
      if (field == nullptr) {
        return problem_at(member, shape.name() + " has no field " + shown(member.key()) + '.' +
                                      suggest(shape.members, member.key(), &Field::name));
      }
      if (!in_order) {
        if (seen.empty()) seen.assign(count, true);
        seen.resize(shape.members.size());
        auto&& flag = seen[static_cast<std::size_t>(field - shape.members.data())];
        if (flag) return problem_at(member, "it is given twice.").within('.' + field->name);
        flag = true;
      }
      ++count;
      if (Outcome problem = any(shape_of(*field->type), field_of(*field, place), member, depth)) {
        return problem->within('.' + field->name);
      }
    }
    if (count == shape.members.size()) return {};
    if (!seen.empty())
      count = static_cast<std::size_t>(std::ranges::find(seen, false) - seen.begin());
    return problem_at(json, "the field " + shape.members[count].name + " is missing.");
  }

  Outcome optional(const Shape& shape, void* place, Json json, int depth) {
    const bool empty = json.is(JsonKind::null);
    if (Outcome problem = make_room(shape, place, empty ? 0 : 1, json); problem || empty)
      return problem;
    if (may_be_null(inner_of(shape))) {
      if (!json.is(JsonKind::array) || json.size() != 1) return expected("a list of 1", json);
      json = json.begin();
    }
    return any(inner_of(shape), element_of(shape, place, 0), json, depth);
  }

  Outcome variant(const Shape& shape, void* place, Json json, int depth) {
    for (std::size_t i = 0; json.size() == 1 && i < shape.inner.size(); ++i) {
      if (json.begin().key() != alternative_name(shape, i)) continue;
      if (Outcome problem = make_room(shape, place, i, json)) return problem;
      return any(inner_of(shape, i), shape.operations.item(shape, place, 0), json.begin(), depth);
    }
    return expected("one alternative of " + shape.name() + ", by name", json);
  }

  Outcome sequence(const Shape& shape, void* place, Json json, int depth) {
    if (!json.is(JsonKind::array)) return expected("a list", json);
    if (shape.kind != Form::array) {
      if (Outcome problem = make_room(shape, place, json.size(), json)) return problem;
    } else if (json.size() != shape.extent) {
      return expected("a list of " + std::to_string(shape.extent), json);
    }
    std::size_t position = 0;
    for (const Json item : json) {
      const Outcome problem =
          shape.kind == Form::set || shape.kind == Form::map
              ? entry(shape, place, item, depth)
              : any(inner_of(shape), element_of(shape, place, position), item, depth);
      if (problem) return problem->within('[' + std::to_string(position) + ']');
      ++position;
    }
    return {};
  }

  Outcome entry(const Shape& shape, void* place, Json json, int depth) {
    const bool is_map = shape.kind == Form::map;
    if (is_map && (!json.is(JsonKind::array) || json.size() != 2)) {
      return expected("a key and a value", json);
    }
    Outcome problem;
    const auto read = [&](const Shape& part, void* at, std::size_t position) {
      problem = any(part, at,
                    !is_map         ? json
                    : position == 0 ? json.begin()
                                    : ++json.begin(),
                    depth);
      return !problem;
    };
    if (add_entry(shape, place, read) == false) return problem_at(json, "the key is given twice.");
    return problem;
  }

  Outcome make_room(const Shape& shape, void* place, std::size_t count, Json json) {
    return located(json, make_room_in(shape, place, count, budget_));
  }

  Budget& budget_;
};

}  // namespace

Outcome read_json(const Shape& shape, void* place, Json json, Budget& budget) {
  return Reader(budget).any(shape, place, json, 0);
}

Outcome read_json_text(const Shape& shape, void* place, std::string_view text, Budget& budget) {
  JsonTree tree;
  if (Outcome problem = parse_json(text, tree)) return problem;
  return read_json(shape, place, Json(tree), budget);
}

std::optional<std::string> read_json_string(Json json) {
  if (json.is(JsonKind::string)) return std::string(json.text());
  const std::optional<Json> hex = json.find("hex");
  if (!hex || json.size() != 1 || !hex->is(JsonKind::string) || hex->text().size() % 2 != 0) {
    return std::nullopt;
  }
  std::string text;
  for (std::size_t at = 0; at < hex->text().size(); at += 2) {
    const auto byte = parse_whole<unsigned char>(hex->text().substr(at, 2), 16);
    if (!byte) return std::nullopt;
    text += static_cast<char>(*byte);
  }
  return text;
}

}  // namespace inlay::detail
