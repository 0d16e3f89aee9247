#include "io/internal/json_tree.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "reflect/internal/naming.hpp"
#include "support/limits.hpp"

namespace inlay::detail {
namespace {

/// A map's entry is a level of JSON that is no level of its value.
constexpr std::size_t deepest_json = 2 * deepest_value + 16;

/// The parser tells no positions, so it is given an iterator whose place can be seen from outside.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const noexcept { return **at; }
  Cursor& operator++() noexcept { return ++*at, *this; }
  bool operator==(const Cursor& other) const noexcept { return *at == *other.at; }

  const char** at;
};

/// The member functions are those that the parser calls.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, JsonTree& tree, JsonStream* stream) noexcept
      : at(text.data()), start_(text.data()), tree_(tree), stream_(stream) {}

  bool null() { return scalar(JsonKind::null, 0, {}); }
  bool boolean(bool truth) { return scalar(JsonKind::boolean, truth ? 1 : 0, {}); }
  bool number_unsigned(std::uint64_t number) { return scalar(JsonKind::natural, number, {}); }
  bool number_integer(std::int64_t number) {
    return scalar(JsonKind::negative, static_cast<std::uint64_t>(number), {});
  }
  bool number_float(double, const std::string& text) {
    const JsonTree::Text kept = keep(text);
    // The parser has put the locale's decimal mark in.
    std::replace(tree_.bytes.end() - std::ssize(text), tree_.bytes.end(), ',', '.');
    return scalar(JsonKind::real, 0, kept);
  }
  bool string(const std::string& text) { return scalar(JsonKind::string, 0, keep(text)); }
  static bool binary(const nlohmann::json::binary_t&) { return false; }

  bool key(const std::string& text) {
    key_ = keep(text);
    return true;
  }

  bool start_object(std::size_t) { return open(JsonKind::object); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool start_array(std::size_t) {
    if (open_.size() == 1 && stream_ != nullptr) {
      tree_.nodes[0].extent = tree_.nodes.size();
      streaming_ = stream_->wants({tree_.bytes.data() + key_.start, key_.size}, Json(tree_));
      bytes_kept_ = tree_.bytes.size();
    }
    return open(JsonKind::array);
  }

  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    const std::size_t dash = message.find(" - ");
    const std::string_view cause =
        message.substr(dash != std::string_view::npos ? dash + 3 : message.find("] ") + 2, 160);
    problem = {"it is not valid JSON: " + valid_utf8(cause) + '.', offset()};
    return false;
  }

  [[nodiscard]] std::size_t offset() const noexcept {
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(at - start_ - 1, 0));
  }

  const char* at;
  Outcome problem;

 private:
  JsonTree::Text keep(const std::string& text) {
    tree_.bytes += text;
    return {tree_.bytes.size() - text.size(), text.size()};
  }

  void add(JsonKind kind, std::uint64_t bits, JsonTree::Text text) {
    if (!open_.empty()) ++tree_.nodes[open_.back()].bits;
    tree_.nodes.push_back({kind, bits, 1, offset(), std::exchange(key_, {}), text});
  }

  bool scalar(JsonKind kind, std::uint64_t bits, JsonTree::Text text) {
    add(kind, bits, text);
    return finish_value();
  }

  bool open(JsonKind kind) {
    add(kind, 0, {});
    open_.push_back(tree_.nodes.size() - 1);
    if (open_.size() > deepest_json) problem = {std::string(too_deep), offset()};
    return !problem;
  }

  bool close() {
    tree_.nodes[open_.back()].extent = tree_.nodes.size() - open_.back();
    open_.pop_back();
    streaming_ = streaming_ && open_.size() >= 2;
    return finish_value();
  }

  bool finish_value() {
    if (!streaming_ || open_.size() != 2) return true;
    const bool taken = stream_->take(Json(tree_, open_.back() + 1));
    tree_.nodes.resize(open_.back() + 1);
    tree_.nodes.back().bits = 0;
    tree_.bytes.resize(bytes_kept_);
    return taken;
  }

  const char* start_;
  JsonTree& tree_;
  JsonStream* stream_;
  std::vector<std::size_t> open_;
  JsonTree::Text key_;
  bool streaming_ = false;
  std::size_t bytes_kept_ = 0;
};

}  // namespace

std::optional<Json> Json::find(std::string_view wanted) const noexcept {
  for (const Json part : *this) {
    if (part.key() == wanted) return part;
  }
  return std::nullopt;
}

std::string Json::spelling() const {
  switch (kind()) {
    case JsonKind::null:
      return "null";
    case JsonKind::boolean:
      return bits() != 0 ? "true" : "false";
    case JsonKind::negative:
      return std::to_string(static_cast<std::int64_t>(bits()));
    case JsonKind::natural:
      return std::to_string(bits());
    default:
      return std::string(text());
  }
}

std::string Json::summary() const {
  if (is(JsonKind::array)) return "a list of " + std::to_string(size());
  if (is(JsonKind::object)) return "an object";
  return is(JsonKind::string) ? shown(text()) : spelling().substr(0, 60);
}

Outcome parse_json(std::string_view text, JsonTree& tree, JsonStream* stream) {
  tree.nodes.clear();
  tree.bytes.clear();
  TreeBuilder builder(text, tree, stream);
  const char* end = text.data() + text.size();
  const bool whole = nlohmann::json::sax_parse(Cursor{&builder.at}, Cursor{&end}, &builder,
                                               nlohmann::json::input_format_t::json, true, true);
  // The parser takes a zero byte for the end.
  if (whole && (builder.at != end || text.ends_with('\0'))) {
    return Problem{"it is not valid JSON: it holds a zero byte.", builder.offset()};
  }
  return builder.problem;
}

}  // namespace inlay::detail
