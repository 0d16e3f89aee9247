// JSON as a flat tree whose values know where they stood, and keep the exact text of their numbers.
#pragma once

#include <inlay/core/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/problem.hpp"

namespace inlay::detail {

enum class JsonKind : unsigned char {
  null,
  boolean,
  negative,
  natural,
  real,
  string,
  array,
  object
};

struct JsonTree {
  /// A stretch of `bytes`.
  struct Text {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  struct Node {
    JsonKind kind = JsonKind::null;
    /// A bool or an integer, or how many parts an array or an object has.
    std::uint64_t bits = 0;
    /// How many nodes it takes, with all that is below it.
    std::size_t extent = 1;
    std::size_t offset = 0;
    Text key;
    Text text;
  };

  /// Each is followed by its parts.
  std::vector<Node> nodes;
  std::string bytes;
};

/// One value of a tree, which must outlive it. It is also the iterator over its neighbours.
class Json {
 public:
  explicit Json(const JsonTree& tree, std::size_t position = 0) noexcept
      : tree_(&tree), position_(position) {}

  [[nodiscard]] JsonKind kind() const noexcept { return node().kind; }
  [[nodiscard]] bool is(JsonKind wanted) const noexcept { return kind() == wanted; }
  [[nodiscard]] std::uint64_t bits() const noexcept { return node().bits; }
  /// A string, or a floating-point number as it was written.
  [[nodiscard]] std::string_view text() const noexcept { return view(node().text); }
  /// What its object calls it.
  [[nodiscard]] std::string_view key() const noexcept { return view(node().key); }
  /// Of a byte in its first token.
  [[nodiscard]] std::size_t offset() const noexcept { return node().offset; }

  /// How many parts it has.
  [[nodiscard]] std::size_t size() const noexcept {
    return kind() >= JsonKind::array ? static_cast<std::size_t>(bits()) : 0;
  }
  [[nodiscard]] Json begin() const noexcept { return Json(*tree_, position_ + 1); }
  [[nodiscard]] Json end() const noexcept { return Json(*tree_, position_ + node().extent); }
  [[nodiscard]] std::optional<Json> find(std::string_view wanted) const noexcept;

  /// A scalar as it would be written, but a string without quotes.
  [[nodiscard]] std::string spelling() const;
  /// For a message: a scalar, or "a list" or "an object".
  [[nodiscard]] std::string summary() const;

  Json operator*() const noexcept { return *this; }
  Json& operator++() noexcept { return *this = end(); }
  bool operator==(const Json&) const noexcept = default;

 private:
  [[nodiscard]] const JsonTree::Node& node() const noexcept { return tree_->nodes[position_]; }
  [[nodiscard]] std::string_view view(JsonTree::Text text) const noexcept {
    return {tree_->bytes.data() + text.start, text.size};
  }

  const JsonTree* tree_;
  std::size_t position_;
};

/// Lets a big array among the root's members be read an element at a time, and not be kept.
class JsonStream {
 public:
  virtual ~JsonStream() = default;
  /// Asked as each such array starts, with the root so far.
  virtual bool wants(std::string_view key, Json root) = 0;
  /// False stops the parse, with no problem.
  virtual bool take(Json element) = 0;
};

/// Takes comments. Nothing may follow the value. A problem's position is a byte offset.
Outcome parse_json(std::string_view text, JsonTree& tree, JsonStream* stream = nullptr);

}  // namespace inlay::detail
