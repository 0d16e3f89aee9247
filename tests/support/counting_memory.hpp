#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <memory_resource>
#include <utility>

namespace support {

/// Knows what it has handed out, and expects each piece back with its own size and alignment.
class CountingMemory : public std::pmr::memory_resource {
 public:
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

  [[nodiscard]] bool holds(const void* address) const {
    auto piece = pieces_.upper_bound(static_cast<const char*>(address));
    return piece != pieces_.begin() && (--piece, address < piece->first + piece->second.first);
  }

 private:
  void* do_allocate(std::size_t size, std::size_t align) override {
    void* const piece = std::pmr::new_delete_resource()->allocate(size, align);
    pieces_[static_cast<const char*>(piece)] = {size, align};
    bytes_ += size;
    return piece;
  }

  void do_deallocate(void* piece, std::size_t size, std::size_t align) override {
    EXPECT_EQ(pieces_[static_cast<const char*>(piece)], std::pair(size, align));
    pieces_.erase(static_cast<const char*>(piece));
    bytes_ -= size;
    std::pmr::new_delete_resource()->deallocate(piece, size, align);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::map<const char*, std::pair<std::size_t, std::size_t>> pieces_;
  std::size_t bytes_ = 0;
};

}  // namespace support
