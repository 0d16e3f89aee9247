#include "support/type_names.hpp"

#include <inlay/core/detail/spelling.hpp>

namespace inlay::detail {
namespace {

/// Where the template arguments that end at `end` begin, or `end` if there are none.
std::size_t start_of_arguments(std::string_view name, std::size_t end) noexcept {
  if (end == 0 || name[end - 1] != '>') return end;
  int depth = 0;
  do {
    --end;
    depth += (name[end] == '>' ? 1 : 0) - (name[end] == '<' ? 1 : 0);
  } while (end > 0 && depth > 0);
  return end;
}

}  // namespace

bool is_local_name(std::string_view name) noexcept {
  if (name.find_first_of("{(") == std::string_view::npos) return false;
  const auto has = [name](std::string_view placeholder) {
    return name.find(placeholder) != name.npos;
  };
  return has(anonymous_placeholder) || has(unnamed_placeholder) || has(lambda_placeholder) ||
         has(function_placeholder);
}

bool is_local_rtti_name(std::string_view name) noexcept {
  // The Itanium ABI's mangled name starts with Z. Microsoft's puts the function in quotes.
  return name.starts_with('Z') || name.find("'::") != std::string_view::npos;
}

std::string as_in_source(std::string_view name) {
  std::string source(name);
  for (const std::string_view placeholder : {anonymous_placeholder, lambda_placeholder}) {
    const std::string scope = std::string(placeholder) + "::";
    for (auto at = source.find(scope); at != source.npos; at = source.find(scope, at)) {
      source.erase(at, scope.size());
    }
  }
  for (auto end = source.find(function_placeholder); end != source.npos;
       end = source.find(function_placeholder)) {
    std::size_t start = start_of_arguments(source, end);
    while (start > 0 && (is_name_letter(source[start - 1]) || source[start - 1] == ':')) {
      start = start_of_arguments(source, start - 1);
    }
    source.erase(start, end + function_placeholder.size() - start);
  }
  return source;
}

std::string unqualified(std::string_view name) {
  const std::size_t end = start_of_arguments(name, name.size());
  std::size_t start = end;
  while (start > 0 && is_name_letter(name[start - 1])) --start;
  return start != end ? std::string(name.substr(start, end - start)) : "unnamed";
}

}  // namespace inlay::detail
