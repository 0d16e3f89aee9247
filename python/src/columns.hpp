// The columns that Python hands over, and copying between them and one component's values.
#pragma once

#include <inlay/dynamic.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "conversion.hpp"
#include "layout.hpp"

namespace inlay::python {

/// Items of one size in a one-dimensional NumPy array, which is reached through the buffer
/// protocol. That works alike with NumPy 1 and 2, whatever the version of pybind11.
struct Strided {
  /// Throws unless the array has this shape. It must stay alive, and keep its size, while this is
  /// used: `holds` sees to that.
  static Strided of(py::handle array, std::size_t rows, std::size_t size, bool writable,
                    std::vector<py::buffer_info>& holds);

  [[nodiscard]] char* at(std::size_t row) const noexcept {
    return first + static_cast<std::ptrdiff_t>(row) * stride;
  }

  char* first = nullptr;
  std::ptrdiff_t stride = 0;
  std::size_t size = 0;
};

/// A NumPy array of handles.
class HandleArray {
 public:
  explicit HandleArray(const py::buffer& array, bool writable = false)
      : size_(py::len(array)), rows_(Strided::of(array, size_, sizeof(Handle), writable, holds_)) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const Strided& rows() const noexcept { return rows_; }

  [[nodiscard]] Entity operator[](std::size_t row) const noexcept {
    Handle handle = 0;
    std::memcpy(&handle, rows_.at(row), sizeof handle);
    return entity_of(handle);
  }

 private:
  std::vector<py::buffer_info> holds_;
  std::size_t size_;
  Strided rows_;
};

/// Calls `visit(slot)` for each bit that is set, from the lowest.
template <class Visit>
void each_slot(std::uint64_t slots, Visit visit) {
  if (slots == ~std::uint64_t{0}) {
    for (unsigned slot = 0; slot < 64; ++slot) visit(slot);
    return;
  }
  for (; slots != 0; slots &= slots - 1) visit(static_cast<unsigned>(std::countr_zero(slots)));
}

/// Copies an item from each of these slots, which lie `stride` apart, to the rows from `row` on.
void copy_slots(const char* array, std::size_t stride, std::uint64_t slots, Strided rows,
                std::size_t row);

/// Some columns of one component. Each is an array of numbers, or a list of objects.
///
/// Numbers that lie in place are copied as bytes, and Python has checked those. The rest go through
/// Values, one row at a time, and may be refused.
class Columns {
 public:
  enum class Direction : unsigned char { to_python, from_python };

  /// `given` maps a position among the leaves to an array or a list, each of `rows` items.
  Columns(const Type& component, const std::vector<Leaf>& leaves, const py::dict& given,
          std::size_t rows, Direction direction);

  [[nodiscard]] const Type& component() const noexcept { return *component_; }
  [[nodiscard]] bool uses_values() const noexcept { return !converted_.empty(); }

  /// Reads the values in these slots of an array into the rows from `row` on.
  void read(const void* array, std::uint64_t slots, std::size_t row);
  /// Fills the lists, once every row has been read.
  void finish_reading();

  /// Throws, naming the column and the row, unless `write` would accept the row for this value.
  void check(const void* value, std::size_t row) const;
  /// Writes the rows from `row` on to the values, apart from null ones.
  void write(std::span<void* const> values, std::size_t row) const;
  /// The same for up to 64 values in an array.
  void write(void* array, std::size_t count, std::size_t row) const;

 private:
  struct Copied {
    Strided rows;
    std::size_t offset = 0;
  };

  struct Converted {
    const Leaf* leaf = nullptr;
    /// The column is either of these two.
    Strided rows;
    py::object list;
    /// The list's items.
    std::vector<Value> values;
  };

  void add_copied(Strided rows, std::size_t offset);
  void read_values(const void* value, std::size_t row);
  /// Calls `use(leaf, value)` with the new Value of each holder, and one of its leaves.
  template <class Use>
  void each_new_value(const void* value, std::size_t row, Use use) const;
  void write_values(void* value, std::size_t row) const;

  const Type* component_;
  std::size_t stride_;
  std::vector<Copied> copied_;
  /// In the order of the leaves, so those of one holder are neighbours.
  std::vector<Converted> converted_;
  std::vector<py::buffer_info> holds_;
};

}  // namespace inlay::python
