#include "sql/statement_text.hpp"

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace inlay::detail {
namespace {

using SqlTokens = std::vector<std::string_view>;

constexpr std::string_view sql_quotes = "'\"`[";

bool continues_sql_word(char character) noexcept {
  return (lower_case(character) >= 'a' && lower_case(character) <= 'z') ||
         (character >= '0' && character <= '9') || character == '_' || character == '$' ||
         static_cast<unsigned char>(character) > 127;
}

/// The length of the token, comment or space that `text` starts with.
std::size_t sql_token_length(std::string_view text) noexcept {
  const auto through = [&](std::string_view closer, std::size_t from) {
    const std::size_t found = text.find(closer, from);
    return found != std::string_view::npos ? found + closer.size() : text.size();
  };
  const char first = text[0];
  if (text.starts_with("--")) return through("\n", 2);
  if (text.starts_with("/*")) return through("*/", 2);
  if (first == '[') return through("]", 1);
  if (first == '?') return std::min(text.find_first_not_of("0123456789", 1), text.size());
  std::size_t end = 1;
  if (sql_quotes.find(first) != std::string_view::npos) {
    // A doubled quote stands for itself.
    for (end = 0; end < text.size() && text[end] == first;) end = through({&first, 1}, end + 1);
  } else if (continues_sql_word(first) || first == ':' || first == '@' || first == '#') {
    while (end < text.size() && continues_sql_word(text[end])) ++end;
  }
  return end;
}

/// Those of the first statement, without its semicolon.
SqlTokens sql_tokens(std::string_view text) {
  SqlTokens tokens;
  while (!text.empty() && (text[0] != ';' || tokens.empty())) {
    const std::string_view token = text.substr(0, sql_token_length(text));
    text.remove_prefix(token.size());
    const bool is_comment = token.starts_with("--") || token.starts_with("/*");
    if (!is_comment && token.find_first_of("; \t\n\f\r") != 0) tokens.push_back(token);
  }
  return tokens;
}

bool has_token_at(const SqlTokens& tokens, std::size_t at, std::string_view word) noexcept {
  return at < tokens.size() && equal_ignoring_case(tokens[at], word);
}

/// The tokens' size if there is none.
std::size_t find_keyword(const SqlTokens& tokens, std::string_view word) noexcept {
  std::size_t at = 0;
  while (at < tokens.size() && !has_token_at(tokens, at, word)) ++at;
  return at;
}

/// Reads `INTO [schema.]table [AS alias] [(columns)]`.
std::optional<ColumnNames> read_insert_list(const SqlTokens& tokens) {
  std::size_t at = find_keyword(tokens, "INTO") + 2;
  if (has_token_at(tokens, at, ".")) at += 2;
  if (has_token_at(tokens, at, "AS")) at += 2;
  if (has_token_at(tokens, at, "DEFAULT")) return ColumnNames();
  if (!has_token_at(tokens, at, "(")) return std::nullopt;
  ColumnNames names;
  for (; at + 1 < tokens.size() && tokens[at] != ")"; at += 2) names.add(tokens[at + 1]);
  return names;
}

/// The position of the statement's verb, which follows any WITH clause.
std::size_t find_sql_verb(const SqlTokens& tokens) noexcept {
  if (!has_token_at(tokens, 0, "WITH")) return 0;
  int depth = 0;
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at] == "(") ++depth;
    if (tokens[at] != ")" || --depth != 0) continue;
    if (tokens[at + 1] != "," && !has_token_at(tokens, at + 1, "AS")) return at + 1;
  }
  return 0;
}

ColumnNames read_row_values(const SqlTokens& tokens) {
  ColumnNames names;
  std::vector<std::size_t> open;
  // The tokens so far, less those of the groups that have been read.
  SqlTokens unread;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "(") open.push_back(unread.size());
    unread.push_back(tokens[at]);
    if (tokens[at] != ")" || open.empty()) continue;
    const auto first = unread.begin() + static_cast<std::ptrdiff_t>(open.back());
    open.pop_back();
    if (!has_token_at(tokens, at + 1, "IN")) continue;
    if (std::find(first, unread.end(), ",") != unread.end()) {
      std::for_each(first, unread.end(), [&](std::string_view token) { names.add(token); });
    }
    unread.erase(first, unread.end());
  }
  return names;
}

}  // namespace

void ColumnNames::add(std::string_view token) {
  const char quote = token[0];
  const std::size_t quotes = sql_quotes.find(quote) != std::string_view::npos ? 1 : 0;
  std::string name;
  for (std::size_t i = quotes; i + quotes < token.size(); ++i) {
    name += lower_case(token[i]);
    if (quotes != 0 && quote != '[' && token[i] == quote) ++i;
  }
  names_.insert(std::move(name));
}

bool ColumnNames::contains(std::string_view name) const {
  return names_.contains(in_lower_case(name));
}

StatementText::StatementText(std::string_view text) : body(text) {
  const SqlTokens tokens = sql_tokens(text);
  insert_list = read_insert_list(tokens);
  in_row_values = read_row_values(tokens);
  const std::size_t at = find_keyword(tokens, "RETURNING");
  if (at + 1 >= tokens.size()) return;
  const auto start = static_cast<std::size_t>(tokens[at].data() - text.data());
  const auto end =
      static_cast<std::size_t>(tokens.back().data() - text.data()) + tokens.back().size();
  body = text.substr(0, start);
  returning = text.substr(0, end).substr(start + tokens[at].size());
  rest = text.substr(end);
  with = {tokens[0].data(), tokens[find_sql_verb(tokens)].data()};
}

}  // namespace inlay::detail
