#include <algorithm>
#include <cmath>

#include "io/internal/json_values.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/naming.hpp"

namespace inlay::detail {
namespace {

Problem problem_at(Json json, const std::string& what) { return {what, json.offset()}; }

Problem expected(const std::string& what, Json json) {
  return problem_at(json, "expected " + what + ", not " + json.summary() + '.');
}

Outcome read_floating(const Shape& shape, void* place, Json json) {
  const auto store = [&](auto number) { store_floating(shape, place, number); };
  if (json.is(JsonKind::natural)) {
    store(json.bits());
  } else if (json.is(JsonKind::negative)) {
    // Only "-0" is both negative and zero.
    json.bits() == 0 ? store(-0.0) : store(static_cast<std::int64_t>(json.bits()));
  } else if (!parse_floating(shape, place, json.text())) {
    return expected(expectation_of(shape), json);
  }
  return {};
}

Outcome read_leaf(const Shape& shape, void* place, Json json) {
  if (shape.kind == Form::real) return read_floating(shape, place, json);
  if (shape.kind == Form::string) {
    std::optional<std::string> text = read_json_string(json);
    if (!text) return expected("a string", json);
    as_mutable<std::string>(place) = std::move(*text);
    return {};
  }
  if (json.kind() >= JsonKind::array) return expected("one " + shape.name(), json);
  // No handle's bits are less, not even a placeholder's. Such a number is refused below.
  const bool is_integer = json.is(JsonKind::natural) || json.is(JsonKind::negative);
  if (shape.kind == Form::entity && is_integer && json.bits() >= 1U << 31) {
    store_unaligned(place, Entity::from_bits(json.bits()));
    return {};
  }
  // An enum may hold a number that it has no name for.
  const std::string text = json.spelling();
  const bool is_number = shape.kind == Form::enumeration &&
                         find_named(shape.names, text, &Enumerator::name) == nullptr &&
                         text.find_first_not_of("-0123456789") == std::string::npos;
  // Other tools write 3 as 3.0.
  const auto floating = json.is(JsonKind::real) ? parse_whole<double>(text) : std::nullopt;
  Outcome problem = floating && std::abs(*floating) <= 0x1p53
                        ? write_scalar(shape, place, *floating, false)
                        : write_scalar(is_number ? inner_of(shape) : shape, place, text, true);
  if (problem) problem->position = json.offset();
  return problem;
}

class JsonSource : public FillSource {
 public:
  static constexpr bool names_fields = true;

  explicit JsonSource(Json json) noexcept : json_(json), item_(json.begin()) {}

  Outcome scalar(const Shape& shape, void* place, bool) const {
    return read_leaf(shape, place, json_);
  }

  /// Every field must be given, once, in any order.
  template <class Use>
  Outcome fields(const Shape& shape, Use use) const {
    if (!json_.is(JsonKind::object)) return expected("the fields of " + shape.name(), json_);
    // Stays empty while the fields come in order.
    std::vector<bool> seen;
    std::size_t count = 0;
    for (const Json member : json_) {
      const bool in_order =
          seen.empty() && count < shape.members.size() && shape.members[count].name == member.key();
      const Field* const field = in_order ? &shape.members[count] : shape.find_field(member.key());
      if (field == nullptr) return problem_at(member, no_such_field(shape, member.key()));
      if (!in_order) {
        if (seen.empty()) seen.assign(count, true);
        seen.resize(shape.members.size());
        auto&& flag = seen[static_cast<std::size_t>(field - shape.members.data())];
        if (flag) return problem_at(member, "it is given twice.").within('.' + field->name);
        flag = true;
      }
      ++count;
      if (Outcome problem = use(*field, JsonSource(member))) return problem;
    }
    if (count == shape.members.size()) return {};
    if (!seen.empty())
      count = static_cast<std::size_t>(std::ranges::find(seen, false) - seen.begin());
    return problem_at(json_, "the field " + shape.members[count].name + " is missing.");
  }

  Outcome open(const Shape& shape, const void*, std::size_t& count) {
    if (shape.kind == Form::optional) {
      count = json_.is(JsonKind::null) ? 0 : 1;
      if (count != 0 && may_be_null(inner_of(shape))) return require_list(json_, 1);
      item_ = json_;
      return {};
    }
    if (shape.kind == Form::variant) {
      for (count = 0; json_.size() == 1 && count < shape.inner.size(); ++count) {
        if (item_.key() == alternative_name(shape, count)) return {};
      }
      return expected("one alternative of " + shape.name() + ", by name", json_);
    }
    if (!json_.is(JsonKind::array)) return expected("a list", json_);
    count = json_.size();
    Json pair = item_;
    for (std::size_t i = 0; shape.kind == Form::map && i < count; ++i, ++pair) {
      if (require_list(pair, 2)) return expected("a key and a value", pair).within(step(i));
    }
    return shape.kind == Form::array ? require_list(json_, shape.extent) : Outcome();
  }

  JsonSource part(const Shape& shape, std::size_t position) noexcept {
    const bool is_map = shape.kind == Form::map;
    if (is_map && position % 2 == 1) return JsonSource(++item_.begin());
    if (position != 0) ++item_;
    return JsonSource(is_map ? item_.begin() : item_);
  }

  [[nodiscard]] Problem located(const Problem& problem) const {
    return problem_at(json_, problem.what);
  }
  [[nodiscard]] Problem repeated_key(const Shape&, std::size_t) const {
    return problem_at(item_, "the key is given twice.");
  }
  [[nodiscard]] Problem refused_by(const Shape& custom) const {
    return expected("a " + custom.name(), json_);
  }

 private:
  static Outcome require_list(Json json, std::size_t size) {
    if (json.is(JsonKind::array) && json.size() == size) return {};
    return expected("a list of " + std::to_string(size), json);
  }

  Json json_;
  /// The element or entry that is being read.
  Json item_;
};

}  // namespace

Outcome read_json(const Shape& shape, void* place, Json json, Budget& budget, ZeroFilled* parts) {
  JsonSource source(json);
  return fill(shape, place, source, {&budget, parts});
}

Outcome read_json_text(const Shape& shape, void* place, std::string_view text, Budget& budget,
                       ZeroFilled* parts) {
  JsonTree tree;
  if (Outcome problem = parse_json(text, tree)) return problem;
  return read_json(shape, place, Json(tree), budget, parts);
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
