// Reads the names of types, fields and enumerators from the text that a compiler gives for a
// function template's signature. g++, clang and MSVC each write it in their own way:
//
//     constexpr const char* f() [with T = {anonymous}::Body]
//     const char *f() [T = (anonymous namespace)::Body]
//     const char *__cdecl f<struct `anonymous-namespace'::Body>(void) noexcept
//
// Only parse_signature knows those ways. It goes by the text and by no macro, so one compiler can
// test it on the strings of all three. Other code sees only the common spelling that it writes.
#pragma once

#include <inlay/core/detail/config.hpp>

#include <cstddef>
#include <string_view>

namespace inlay::detail {

/// What the template arguments in a signature are, and so what is read from them.
enum class Spelled {
  /// One type. The result has no `struct`, `class`, `union` or `enum`, and none of the standard
  /// library's inline namespaces, default allocators or default character traits. It has the
  /// placeholders below for whatever source code cannot name.
  type,
  /// Anything, and then the address of a field. The result is the field's name.
  field,
  /// Values of an enum. The result has each one's name, or nothing, and then a comma: `ice,,iron,`.
  enumerators,
};

/// An anonymous namespace, union or struct.
inline constexpr std::string_view anonymous_placeholder = "{anonymous}";
/// The type of a variable such as `struct { int x; } point;`.
inline constexpr std::string_view unnamed_placeholder = "{unnamed}";
inline constexpr std::string_view lambda_placeholder = "{lambda}";
/// Follows the name of the function that a type was declared in. Only g++ tells of that function.
inline constexpr std::string_view function_placeholder = "()::";

constexpr bool is_name_letter(char letter) noexcept {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' || (letter & 0x80) != 0;
}

// The parts of parse_signature. Each takes the text of the template arguments, from `at` to `end`,
// and returns the end of what it wrote. They run at compile time for every type, so they work on
// pointers, which cost far less there than std::string_view does.
namespace spelling {

/// The place just past `word` if the text goes on with it, and otherwise `at`.
constexpr const char* skip(const char* at, const char* word) noexcept {
  const char* next = at;
  while (*word != '\0' && *next == *word) ++next, ++word;
  return *word == '\0' ? next : at;
}

/// The place just past the bracket that closes the one at `at`.
constexpr const char* skip_brackets(const char* at, const char* end) noexcept {
  const char open = *at;
  const char close = open == '(' ? ')' : open == '<' ? '>' : '\'';
  for (int depth = 0; at != end;) {
    depth += (*at == open ? 1 : 0) - (*at == close ? 1 : 0);
    ++at;
    if (depth == 0) break;
  }
  return at;
}

/// The placeholder that stands for the bracketed text at `at`, or nothing.
constexpr std::string_view placeholder_at(const char* at) noexcept {
  const auto has = [at](const char* word) { return skip(at + 1, word) != at + 1; };
  if (has("anonymous ") || has("anonymous-") || has("unnamed-tag>")) return anonymous_placeholder;
  if (has("unnamed ") || has("unnamed-") || has("unnamed>")) return unnamed_placeholder;
  if (has("lambda at ") || has("lambda(") || has("lambda_")) return lambda_placeholder;
  return {};
}

/// The place just past `(parameters) const &::` if that is at `at`, and otherwise `at`.
constexpr const char* skip_function_scope(const char* at, const char* end) noexcept {
  const char* next = skip(skip(skip_brackets(at, end), " const"), " volatile");
  next = skip(skip(next, " &"), "&");
  return next[0] == ':' && next[1] == ':' ? next + 2 : at;
}

constexpr const char* skip_inline_namespace(const char* at) noexcept {
  return skip(skip(skip(skip(at, "__cxx11::"), "__1::"), "__2::"), "__ndk1::");
}

/// The place just past `, std::allocator<T>` or `, std::char_traits<T>` if that is at `at`, and
/// otherwise `at`. g++ writes those in some source files and not in others.
constexpr const char* skip_default_argument(const char* at, const char* end) noexcept {
  const char* const scope = skip(skip(skip(at + 1, " "), "class "), "struct ");
  if (skip(scope, "std::") == scope) return at;
  const char* const name = skip_inline_namespace(skip(scope, "std::"));
  const char* const next = skip(skip(name, "allocator<"), "char_traits<");
  return next != name ? skip_brackets(next - 1, end) : at;
}

constexpr char* write_type(const char* at, const char* end, char* out) noexcept {
  while (at < end) {
    const char* next = at;
    std::string_view placeholder;
    if (is_name_letter(*at)) {
      if (*at == '_') next = skip_inline_namespace(at);
      if (*at == 's' || *at == 'c') next = skip(skip(at, "struct "), "class ");
      if (*at == 'u' || *at == 'e') next = skip(skip(at, "union "), "enum ");
      if (next == at) {
        while (is_name_letter(*next)) *out++ = *next++;
      }
    } else if (*at == '(' || *at == '<' || *at == '`') {
      // In `Box<lambda_maker>`, the bracket follows a name, and opens that template's arguments.
      if (*at != '<' || !is_name_letter(at[-1])) placeholder = placeholder_at(at);
      if (!placeholder.empty()) {
        next = skip_brackets(at, end);
      } else if (*at == '(' && (next = skip_function_scope(at, end)) != at) {
        placeholder = function_placeholder;
      }
    } else if (*at == ',') {
      next = skip_default_argument(at, end);
    } else if (*at == ' ' && at[1] == '>') {
      ++next;
    }
    for (const char letter : placeholder) *out++ = letter;
    if (next == at) *out++ = *next++;
    at = next;
  }
  return out;
}

constexpr char* write_field(const char* end, char* out) noexcept {
  // The name comes before some closing brackets, and perhaps a `[0]` for each rank of an array.
  while (!is_name_letter(end[-1]) || skip(end - 2, "[0]") != end - 2) --end;
  const char* word = end;
  while (is_name_letter(word[-1])) --word;
  while (word != end) *out++ = *word++;
  return out;
}

constexpr char* write_enumerators(const char* at, const char* end, char* out) noexcept {
  for (int depth = 0; at <= end; ++at) {
    const char letter = at != end ? *at : ',';
    if (letter >= 'A' && letter <= 'z') continue;
    if (letter == '(' || letter == '<' || letter == '{') ++depth;
    if (letter == ')' || letter == '>' || letter == '}') --depth;
    if (depth != 0 || letter != ',') continue;
    const char* word = at;
    while (is_name_letter(word[-1])) --word;
    // A value with no name is a number, which may follow a cast.
    if ((*word > '9' || *word < '0') && word[-1] != ')') {
      while (word != at) *out++ = *word++;
    }
    *out++ = ',';
  }
  return out;
}

// This namespace has no types, because g++ leaves the function's own namespace out of their names.
template <class T>
constexpr const char* signature_with() noexcept {
  return INLAY_SIGNATURE;
}

}  // namespace spelling

/// Writes what the template arguments in `signature` spell, and returns its size, which is less
/// than the signature's. The function has no parameters, and its name and return type hold no `<`
/// or `=`.
constexpr std::size_t parse_signature(const char* signature, Spelled what, char* out) noexcept {
  const char* at = signature;
  const char* end = at + std::char_traits<char>::length(at) - 1;
  if (*end == ']') {
    while (*at++ != '=') {
    }
    // Past the space, and inside the brackets around a pack.
    at += what == Spelled::enumerators ? 2 : 1;
    end -= what == Spelled::enumerators ? 1 : 0;
  } else {
    while (*at++ != '<') {
    }
    while (*end != '>') --end;
  }
  const char* const written = what == Spelled::type    ? spelling::write_type(at, end, out)
                              : what == Spelled::field ? spelling::write_field(end, out)
                                                       : spelling::write_enumerators(at, end, out);
  return static_cast<std::size_t>(written - out);
}

/// Text that was made at compile time.
template <std::size_t Capacity>
struct FixedText {
  char text[Capacity] = {};
  std::size_t size = 0;

  [[nodiscard]] constexpr std::string_view view() const noexcept { return {text, size}; }
};

/// The size of a FixedText that holds whatever can be read from `signature`.
constexpr std::size_t room_for(const char* signature) noexcept {
  return std::char_traits<char>::length(signature);
}

template <std::size_t Capacity>
constexpr FixedText<Capacity> parsed(const char* signature, Spelled what) noexcept {
  FixedText<Capacity> result;
  result.size = parse_signature(signature, what, result.text);
  return result;
}

template <class T>
inline constexpr auto type_spelling =
    parsed<room_for(spelling::signature_with<T>())>(spelling::signature_with<T>(), Spelled::type);

/// T's qualified name. Compilers still differ in how they write a template's arguments.
template <class T>
constexpr std::string_view type_name() noexcept {
  return type_spelling<T>.view();
}

}  // namespace inlay::detail
