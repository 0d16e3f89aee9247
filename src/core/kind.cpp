#include <inlay/core/kind.hpp>

#include <algorithm>

#include "core/state.hpp"

namespace inlay {

bool Kind::has(const detail::TypeInfo& type) const {
  return std::ranges::any_of(record_->columns, [&](const detail::Column* column) {
    return detail::same_type(column->type, type);
  });
}

std::size_t Kind::size() const noexcept { return record_->columns.size(); }

bool Kind::operator==(const Kind& other) const noexcept {
  if (&*storage_ == &*other.storage_) return record_ == other.record_;
  return size() == other.size() &&
         std::ranges::all_of(record_->columns,
                             [&](const detail::Column* column) { return other.has(column->type); });
}

}  // namespace inlay
