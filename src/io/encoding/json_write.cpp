#include <charconv>
#include <cmath>

#include "io/internal/json_values.hpp"
#include "reflect/internal/fill.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

template <class Number, class... Base>
void append_number(std::string& out, Number number, Base... base) {
  char digits[32];
  const char* const end = std::to_chars(digits, digits + sizeof digits, number, base...).ptr;
  out.append(digits, static_cast<std::size_t>(end - digits));
}

class Writer final : public Visitor {
 public:
  Writer(std::string& out, JsonHandles handles) noexcept : out_(out), handles_(handles) {}

  void scalar(const Shape& shape, const void* value) override {
    if (shape.kind == Form::real) {
      shape.bytes == 4 ? floating(shape, load_unaligned<float>(value))
                       : floating(shape, load_unaligned<double>(value));
    } else if (shape.kind == Form::string) {
      write_json_string(as<std::string>(value), out_);
    } else if (shape.kind == Form::entity) {
      handle(load_unaligned<Entity>(value));
    } else {
      integer(read_scalar(shape, value));
    }
  }

  void open(const Shape& shape, std::size_t count) override {
    if (std::ssize(closers_) >= deepest_value) problem = Problem{std::string(too_deep)};
    if (count != 0 && shape.kind > Form::array && !problem) problem = why_unfillable(shape);
    if (shape.kind == Form::optional && (count == 0 || !may_be_null(inner_of(shape)))) {
      if (count == 0) out_ += "null";
      closers_ += no_closer;
      return;
    }
    const bool braces = shape.kind == Form::record || shape.kind == Form::variant;
    out_ += braces ? '{' : '[';
    closers_ += braces ? '}' : ']';
    if (shape.kind == Form::variant) key(alternative_name(shape, count));
  }

  void next(const Shape& shape, std::size_t position) override {
    if (shape.kind == Form::map && position % 2 == 0) {
      out_ += position == 0 ? "[" : "], [";
    } else if (position != 0) {
      out_ += ", ";
    }
    if (shape.kind == Form::record) key(shape.members[position].name);
  }

  void close(const Shape& shape) override {
    // The last entry of a map is still open.
    if (shape.kind == Form::map && out_.back() != '[') out_ += ']';
    if (closers_.back() != no_closer) out_ += closers_.back();
    closers_.pop_back();
  }

  Outcome problem;

 private:
  static constexpr char no_closer = ' ';

  /// A name needs no escapes.
  void key(const std::string& name) { out_.append(1, '"').append(name).append("\": "); }

  void handle(Entity entity) {
    if (handles_ == JsonHandles::text || !entity) return write_json_entity(entity, out_);
    append_number(out_, static_cast<std::int64_t>(entity.bits()));
  }

  template <class Float>
  void floating(const Shape& shape, const Float& number) {
    if (!std::isfinite(number)) {
      out_ += in_quotes(non_finite_text(shape, &number));
    } else if (number == 0 && std::signbit(number)) {
      // Parsers take -0 for the integer zero.
      out_ += "-0.0";
    } else {
      append_number(out_, number);
    }
  }

  /// A bool, an integer or an enum. An integer that a double would round is quoted.
  void integer(const Value& value) {
    constexpr std::int64_t exact = std::int64_t{1} << 53;
    const auto* const number = value.get_if<std::int64_t>();
    if (number != nullptr && *number >= -exact && *number <= exact) {
      append_number(out_, *number);
    } else if (number != nullptr || value.get_if<std::uint64_t>() != nullptr) {
      out_ += in_quotes(to_string(value));
    } else {
      out_ += to_string(value);
    }
  }

  std::string& out_;
  JsonHandles handles_;
  /// One for each value that is open.
  std::string closers_;
};

}  // namespace

Outcome write_json(const Shape& shape, const void* value, std::string& out, JsonHandles handles) {
  Writer writer(out, handles);
  walk(shape, value, writer);
  return std::move(writer.problem);
}

void write_json_string(std::string_view text, std::string& out) {
  if (is_utf8(text)) {
    out += in_quotes(text);
    return;
  }
  out += R"({"hex": ")";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 16) out += '0';
    append_number(out, byte, 16);
  }
  out += "\"}";
}

void write_json_entity(Entity entity, std::string& out) {
  if (!entity) {
    out += "null";
    return;
  }
  out += '"';
  append_number(out, entity.index());
  out += 'v';
  append_number(out, entity.generation());
  out += '"';
}

}  // namespace inlay::detail
