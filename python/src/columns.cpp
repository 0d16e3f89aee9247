#include "columns.hpp"

#include <algorithm>
#include <cstring>

namespace inlay::python {
namespace {

/// Calls `use(size)`, with a constant for the usual sizes so that each memcpy is a move or two.
template <class Use>
void with_size(std::size_t size, Use use) {
  const auto try_sizes = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
    return ((size == Sizes && (use(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
  };
  if (!try_sizes(std::index_sequence<8, 4, 16, 12, 1, 2, 24>())) use(size);
}

bool have_one_holder(const Leaf& left, const Leaf& right) {
  return left.holder == right.holder && left.offset == right.offset && left.steps_inside != 0;
}

Value number_at(const Leaf& leaf, const Strided& rows, std::size_t row) {
  std::uint64_t aligned = 0;
  std::memcpy(&aligned, rows.at(row), rows.size);
  return dynamic::ConstRef(*leaf.type, static_cast<const void*>(&aligned)).to_value();
}

void put_number(const Leaf& leaf, const Strided& rows, std::size_t row, const Value& number) {
  // An enum would refuse a number that has no name.
  const bool is_unnamed =
      leaf.type->form() == Form::enumeration && number.get_if<std::string>() == nullptr;
  std::uint64_t aligned = 0;
  dynamic::Ref(is_unnamed ? *leaf.type->parts()[0] : *leaf.type, static_cast<void*>(&aligned))
      .assign(number)
      .value();
  std::memcpy(rows.at(row), &aligned, rows.size);
}

Value holder_value(const Leaf& leaf, const void* component) {
  const void* const holder = static_cast<const char*>(component) + leaf.offset;
  return dynamic::ConstRef(*leaf.holder, holder).to_value();
}

std::string cell_text_start(const Type& component, const Leaf& leaf) {
  return path_text(component, leaf) + " in row ";
}

std::string cell_text(const Type& component, const Leaf& leaf, std::size_t row) {
  return cell_text_start(component, leaf) + std::to_string(row);
}

}  // namespace

Strided Strided::of(py::handle array, std::size_t rows, std::size_t size, bool writable,
                    std::vector<py::buffer_info>& holds) {
  const py::buffer_info& info = holds.emplace_back(array.cast<py::buffer>().request(writable));
  if (info.ndim != 1 || std::cmp_not_equal(info.shape[0], rows) ||
      std::cmp_not_equal(info.itemsize, size)) {
    throw Error("a column has the wrong length or type.");
  }
  return {static_cast<char*>(info.ptr), info.strides[0], size};
}

void copy_slots(const char* array, std::size_t stride, std::uint64_t slots, Strided rows,
                std::size_t row) {
  with_size(rows.size, [=](auto size) {
    each_slot(slots, [=, to = rows.at(row), step = rows.stride](unsigned slot) mutable {
      std::memcpy(to, array + slot * stride, size);
      to += step;
    });
  });
}

Columns::Columns(const Type& component, const std::vector<Leaf>& leaves, const py::dict& given,
                 std::size_t rows, Direction direction)
    : component_(&component), stride_(component.bytes()) {
  for (std::size_t position = 0; position < leaves.size(); ++position) {
    const Leaf& leaf = leaves[position];
    if (!given.contains(position)) continue;
    const py::object column = given[py::int_(position)];
    if (leaf.is_number() && !py::isinstance<py::list>(column)) {
      const Strided numbers =
          Strided::of(column, rows, leaf.type->bytes(), direction == Direction::to_python, holds_);
      if (leaf.is_in_place()) {
        add_copied(numbers, leaf.offset);
      } else {
        converted_.push_back({&leaf, numbers, {}, {}});
      }
      continue;
    }
    Converted& objects = converted_.emplace_back(Converted{&leaf, {}, column, {}});
    objects.values.reserve(rows);
    if (direction == Direction::to_python) continue;
    const std::string start = cell_text_start(component, leaf);
    std::string place;
    for (const py::handle item : column) {
      place.assign(start).append(std::to_string(objects.values.size()));
      objects.values.push_back(from_python(item, leaf.type, place));
    }
    if (objects.values.size() != rows) throw Error("a column has the wrong length.");
  }
}

/// Leaves that are neighbours on both sides, as in a structured array, are copied as one.
void Columns::add_copied(Strided rows, std::size_t offset) {
  Copied* const last = copied_.empty() ? nullptr : &copied_.back();
  if (last != nullptr && last->offset + last->rows.size == offset &&
      last->rows.first + last->rows.size == rows.first && last->rows.stride == rows.stride) {
    last->rows.size += rows.size;
  } else {
    copied_.push_back({rows, offset});
  }
}

void Columns::read(const void* array, std::uint64_t slots, std::size_t row) {
  const char* const first = static_cast<const char*>(array);
  for (const Copied& column : copied_) {
    copy_slots(first + column.offset, stride_, slots, column.rows, row);
  }
  if (!uses_values()) return;
  each_slot(slots, [&](unsigned slot) { read_values(first + slot * stride_, row++); });
}

void Columns::read_values(const void* value, std::size_t row) {
  Value holder;
  const Leaf* previous = nullptr;
  for (Converted& column : converted_) {
    const Leaf& leaf = *column.leaf;
    if (previous == nullptr || !have_one_holder(*previous, leaf))
      holder = holder_value(leaf, value);
    previous = &leaf;
    if (column.list) {
      column.values.push_back(std::move(part_of(holder, leaf)));
    } else {
      put_number(leaf, column.rows, row, part_of(holder, leaf));
    }
  }
}

void Columns::finish_reading() {
  for (Converted& column : converted_) {
    if (!column.list) continue;
    auto list = column.list.cast<py::list>();
    for (Value& value : column.values)
      list.append(to_python(std::exchange(value, {}), column.leaf->type));
  }
}

template <class Use>
void Columns::each_new_value(const void* value, std::size_t row, Use use) const {
  const auto cell = [row](const Converted& column) {
    return column.list ? column.values[row] : number_at(*column.leaf, column.rows, row);
  };
  for (auto column = converted_.begin(); column != converted_.end();) {
    const Leaf& leaf = *column->leaf;
    if (leaf.steps_inside == 0) {
      use(leaf, cell(*column++));
      continue;
    }
    Value holder = holder_value(leaf, value);
    for (; column != converted_.end() && have_one_holder(leaf, *column->leaf); ++column) {
      part_of(holder, *column->leaf) = cell(*column);
    }
    use(leaf, holder);
  }
}

void Columns::check(const void* value, std::size_t row) const {
  each_new_value(value, row, [&](const Leaf& leaf, const Value& given) {
    if (const Result<void> fits = check_value(*leaf.holder, given); !fits) {
      throw Error(cell_text(*component_, leaf, row) + ": " + fits.error().what());
    }
  });
}

void Columns::write_values(void* value, std::size_t row) const {
  each_new_value(value, row, [&](const Leaf& leaf, const Value& given) {
    void* const holder = static_cast<char*>(value) + leaf.offset;
    if (const Result<void> done = dynamic::Ref(*leaf.holder, holder).assign(given); !done) {
      throw Error(cell_text(*component_, leaf, row) + ": " + done.error().what());
    }
  });
}

void Columns::write(std::span<void* const> values, std::size_t row) const {
  for (const Copied& column : copied_) {
    with_size(column.rows.size, [=, rows = column.rows, offset = column.offset](auto size) {
      const char* from = rows.at(row);
      for (void* const value : values) {
        if (value != nullptr) std::memcpy(static_cast<char*>(value) + offset, from, size);
        from += rows.stride;
      }
    });
  }
  for (std::size_t i = 0; uses_values() && i < values.size(); ++i) {
    if (values[i] != nullptr) write_values(values[i], row + i);
  }
}

void Columns::write(void* array, std::size_t count, std::size_t row) const {
  char* const first = static_cast<char*>(array);
  for (const Copied& column : copied_) {
    with_size(column.rows.size, [=, rows = column.rows, stride = stride_](auto size) {
      char* const to = first + column.offset;
      const auto copy = [&](std::size_t i) {
        std::memcpy(to + i * stride, rows.at(row + i), size);
      };
      std::size_t i = 0;
      for (; i + 4 <= count; i += 4) copy(i), copy(i + 1), copy(i + 2), copy(i + 3);
      for (; i < count; ++i) copy(i);
    });
  }
  for (std::size_t i = 0; uses_values() && i < count; ++i)
    write_values(first + i * stride_, row + i);
}

}  // namespace inlay::python
