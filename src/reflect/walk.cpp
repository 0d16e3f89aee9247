#include "reflect/internal/walk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "reflect/internal/draft.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "reflect/internal/upgrade.hpp"

namespace inlay::detail {
namespace {

thread_local void (*converter_hook)() = nullptr;

/// Builds a Value bottom-up, with a stack of the containers that are open.
class ValueBuilder final : public Visitor {
 public:
  explicit ValueBuilder(bool notes_origins) noexcept : notes_origins_(notes_origins) {}

  Value of(const Shape& shape, const void* value) {
    walk(shape, value, *this);
    return std::move(frames_[0].parts[0]);
  }

  void scalar(const Shape& shape, const void* value) override {
    add(shape, read_scalar(shape, value));
  }

  void open(const Shape&, std::size_t count) override { frames_.push_back({count, {}}); }

  void close(const Shape& shape) override {
    Value whole = assemble(shape, frames_.back().count, frames_.back().parts);
    frames_.pop_back();
    add(shape, std::move(whole));
  }

 private:
  struct Frame {
    std::size_t count = 0;
    Value::List parts;
  };

  void add(const Shape& shape, Value value) {
    // An optional that is not empty has the Value, and so the origin, of what it holds.
    if (notes_origins_ && ValueOrigin::of(value) == 0) ValueOrigin::set(value, shape);
    frames_.back().parts.push_back(std::move(value));
  }

  static Value assemble(const Shape& shape, std::size_t count, Value::List& parts) {
    Value::Record members;
    Value::List entries;
    switch (shape.kind) {
      case Form::optional:
        if (count == 0) return {};
        if (holds_optional(shape) && (parts[0].is_null() || is_wrapped_null(parts[0]))) {
          return std::move(parts);
        }
        return std::move(parts[0]);
      case Form::variant:
        members.push_back({alternative_name(shape, count), std::move(parts[0])});
        return members;
      case Form::record:
        for (std::size_t i = 0; i < count; ++i) {
          members.push_back({shape.members[i].name, std::move(parts[i])});
        }
        return members;
      case Form::map:
        for (std::size_t i = 0; i < count; ++i) {
          entries.emplace_back(Value::List{std::move(parts[2 * i]), std::move(parts[2 * i + 1])});
        }
        return entries;
      default:
        return std::move(parts);
    }
  }

  bool notes_origins_;
  std::vector<Frame> frames_{1};
};

/// Makes bytes that sort as the values do: numbers by size, text by its bytes, and containers by
/// their length and then their parts.
class SortKey final : public Visitor {
 public:
  void scalar(const Shape& shape, const void* value) override {
    const Shape& stored = shape.kind == Form::enumeration ? inner_of(shape) : shape;
    const Value read = read_scalar(stored, value);
    if (const auto* const text = read.get_if<std::string>()) {
      // Two zeros end it, and a zero inside it is followed by a one.
      for (const char byte : *text) bytes.append(1, byte).append(byte == 0 ? 1 : 0, '\1');
      bytes.append(2, '\0');
    } else if (const auto* const entity = read.get_if<Entity>()) {
      add(std::rotl(entity->bits(), 32));
    } else if (const auto* const number = read.get_if<double>()) {
      const auto bits = std::bit_cast<std::uint64_t>(*number);
      add((bits & top_bit) != 0 ? ~bits : bits | top_bit);
    } else if (const auto* const truth = read.get_if<bool>()) {
      add(*truth ? 1 : 0);
    } else if (stored.kind == Form::signed_integer) {
      add(static_cast<std::uint64_t>(read.as<std::int64_t>()) ^ top_bit);
    } else {
      add(read.as<std::uint64_t>());
    }
  }

  void open(const Shape&, std::size_t count) override { add(count); }

  std::string bytes;

 private:
  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;

  void add(std::uint64_t number) {
    for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
  }
};

std::vector<MapEntry> entries_of(const Shape& shape, const void* value) {
  std::vector<MapEntry> entries;
  shape.operations.list_entries(value, entries);
  if (!shape.unordered) return entries;
  std::vector<std::pair<std::string, MapEntry>> keyed;
  keyed.reserve(entries.size());
  for (const MapEntry& entry : entries) {
    SortKey key;
    walk(inner_of(shape), entry.key, key);
    if (shape.repeats_keys && entry.value != nullptr) walk(inner_of(shape, 1), entry.value, key);
    keyed.emplace_back(std::move(key.bytes), entry);
  }
  std::ranges::sort(keyed, {}, [](const auto& pair) -> const std::string& { return pair.first; });
  std::ranges::transform(keyed, entries.begin(), [](const auto& pair) { return pair.second; });
  return entries;
}

void walk_parts(const Shape& shape, const void* value, Visitor& visitor);

/// The fast paths, which are small enough to be inlined into the loops of walk_parts.
inline void walk_value(const Shape& shape, const void* value, Visitor& visitor) {
  if (shape.facts.plain && visitor.plain(shape, value, 1)) return;
  is_scalar(shape) ? visitor.scalar(shape, value) : walk_parts(shape, value, visitor);
}

void walk_parts(const Shape& shape, const void* value, Visitor& visitor) {
  if (shape.kind == Form::custom) return walk(inner_of(shape), Proxy(shape, value).get(), visitor);
  const auto walk_part = [&](std::size_t position, ValueRef part) {
    visitor.next(shape, position);
    walk_value(*part.shape, part.value, visitor);
  };
  // Records are the commonest values, and need no view.
  if (shape.kind == Form::record && !shape.opaque) {
    visitor.open(shape, shape.members.size());
    for (std::size_t i = 0; const Field& field : shape.members) {
      walk_part(i++, {&shape_of(*field.type), field_of(field, value)});
    }
    return visitor.close(shape);
  }
  const ValueView view({&shape, value});
  const std::size_t size = view.size();
  visitor.open(shape, view.count());
  const bool is_one_run =
      size != 0 && shape.kind == Form::list && shape.contiguous && inner_of(shape).facts.plain;
  if (!is_one_run || !visitor.plain(inner_of(shape), element_of(shape, value, 0), size)) {
    for (std::size_t i = 0; i < size; ++i) walk_part(i, view[i]);
  }
  visitor.close(shape);
}

/// Changing a handle would damage any other field in the same bytes.
void require_own_bytes(const Shape& record, const Field& field) {
  if (facts_of(shape_of(*field.type)).has_entities &&
      std::ranges::count(record.members, field.offset, &Field::offset) > 1) {
    fail(record.name() + '.' + field.name + " is a handle that shares its bytes with another " +
         "field, so it cannot be remapped. Describe the type with as<Other>(to, from).");
  }
}

/// Whether reading a value sets all that only a constructor could.
bool needs_no_constructor(const Shape& shape) noexcept {
  if (shape.kind == Form::array) return needs_no_constructor(inner_of(shape));
  if (!shape.needs_constructor || shape.kind == Form::custom) return true;
  std::size_t described = 0;
  for (const Field& field : shape.members) {
    if (needs_no_constructor(shape_of(*field.type))) described += field.type->bytes();
  }
  return described >= shape.bytes;
}

}  // namespace

void ValueView::resolve() {
  while (shape().kind == Form::custom) {
    proxy_ = std::make_unique<Proxy>(shape(), value());
    whole_ = {&inner_of(shape()), proxy_->get()};
  }
  require_described(shape());
}

ValueRef ValueView::entry_part(std::size_t position) const {
  if (entries_.empty()) entries_ = entries_of(shape(), value());
  if (shape().kind != Form::map) return {&inner_of(shape()), entries_[position].key};
  const MapEntry& entry = entries_[position / 2];
  return {&inner_of(shape(), position % 2), position % 2 == 0 ? entry.key : entry.value};
}

std::string ValueView::step(std::size_t position) const {
  if (shape().kind == Form::record) return '.' + shape().members[position].name;
  return shape().kind == Form::variant ? '.' + alternative_name(shape(), count_)
                                       : index_step(position);
}

void walk(const Shape& shape, const void* value, Visitor& visitor) {
  shape.registry->know_facts();
  walk_value(shape, value, visitor);
}

void set_converter_hook(void (*hook)()) noexcept { converter_hook = hook; }

void run_converter_hook() {
  if (converter_hook != nullptr) converter_hook();
}

Value value_of(const Shape& shape, const void* value) {
  return ValueBuilder(false).of(shape, value);
}

Value saved_value_of(const Shape& shape, const void* value) {
  return ValueBuilder(true).of(shape, value);
}

bool is_wrapped_null(const Value& value) noexcept {
  const auto* const items = value.get_if<Value::List>();
  return items != nullptr && items->size() == 1 &&
         (items->front().is_null() || is_wrapped_null(items->front()));
}

// This is not a Visitor, because a custom value must be written back, and a key must be taken out
// of its container while it changes. Merging calls it for every value, and a ValueView would make
// it slower.
bool change_entities(const Shape& shape, void* value, const EntityChange& change,
                     const EntityChange& change_key) {
  if (!facts_of(shape).has_entities) return true;
  bool kept = true;
  const auto change_part = [&](const Shape& part, void* place) {
    if (part.facts.has_entities) kept &= change_entities(part, place, change, change_key);
  };
  if (shape.kind == Form::entity) {
    auto entity = load_unaligned<Entity>(value);
    change(entity);
    store_unaligned(value, entity);
  } else if (shape.kind == Form::record) {
    require_described(shape);
    for (const Field& field : shape.members) {
      if (shape.has_union) require_own_bytes(shape, field);
      change_part(shape_of(*field.type), field_of(field, value));
    }
  } else if (shape.kind == Form::variant) {
    change_part(inner_of(shape, alternative_of(shape, value)), element_of(shape, value, 0));
  } else if (shape.kind == Form::custom) {
    const Proxy proxy(shape, value);
    change_part(inner_of(shape), proxy.get());
    if (const Acceptance taken = shape.operations.from_proxy(value, proxy.get()); !taken) {
      fail(with_reason(
               {"the `from` function of " + shape.name() + " refused a value with other handles."},
               taken)
               .what);
    }
  } else if (has_entries(shape)) {
    auto change_entry = [&](void* key, void* mapped) {
      kept &= change_entities(inner_of(shape), key, change_key);
      if (mapped != nullptr) change_part(inner_of(shape, 1), mapped);
    };
    const bool distinct = shape.operations.rekey(
        value,
        [](void* self, void* key, void* mapped) {
          (*static_cast<decltype(change_entry)*>(self))(key, mapped);
        },
        &change_entry);
    kept &= distinct;
  } else {
    const Elements elements(shape, value);
    for (std::size_t i = 0, count = length_of(shape, value); i < count; ++i) {
      change_part(inner_of(shape), elements[i]);
    }
  }
  return kept;
}

std::string no_such_field(const Shape& record, std::string_view name) {
  if (const Field* const field = find_named(record.skipped, name, &Field::name)) {
    return record.name() + '.' + field->name + " is skipped in the schema.";
  }
  return record.name() + " has no field " + shown(name) + '.' +
         suggest(record.members, name, &Field::name);
}

std::size_t alternative_of(const Shape& shape, const void* value) {
  const std::size_t alternative = shape.operations.count(value);
  if (alternative < shape.inner.size()) return alternative;
  fail("a " + shape.name() + " has been left with no value by an exception. Assign it one.");
}

std::string alternative_name(const Shape& shape, std::size_t alternative) {
  if (!shape.labels.empty()) return shape.labels[alternative];
  std::string name = shape.inner[alternative]->name();
  const auto has_it = [&](const Type* other) { return other->name() == name; };
  const bool fits = std::ranges::count_if(shape.inner, has_it) == 1 && !name.ends_with('>');
  return fits ? name : std::to_string(alternative);
}

bool has_default(const Shape& shape) noexcept {
  return shape.operations.construct != nullptr || (shape.bitwise && needs_no_constructor(shape)) ||
         (shape.kind == Form::array && has_default(inner_of(shape)));
}

// A C array has no operations of its own.

void build_default(const Shape& shape, void* place) {
  if (shape.registry->zeroes_first) std::memset(place, 0, shape.bytes);
  if (shape.operations.construct != nullptr) return shape.operations.construct(shape, place);
  std::memset(place, 0, shape.bytes);
  if (shape.kind != Form::array || !has_default(inner_of(shape))) return;
  std::size_t built = 0;
  OnExit undo([&] {
    while (built > 0) destroy_default(inner_of(shape), element_of(shape, place, --built));
  });
  for (; built < shape.extent; ++built)
    build_default(inner_of(shape), element_of(shape, place, built));
  undo.cancel();
}

void destroy_default(const Shape& shape, void* value) noexcept {
  if (shape.operations.destroy != nullptr) return shape.operations.destroy(shape, value);
  for (std::size_t i = 0; i < shape.extent; ++i)
    destroy_default(inner_of(shape), element_of(shape, value, i));
}

TemporaryValue::TemporaryValue(const Shape& shape, const void* original)
    : shape_(shape),
      place_(::operator new(shape.bytes, std::align_val_t{shape.align})),
      copied_(original != nullptr) {
  OnExit undo([this] { ::operator delete(place_, std::align_val_t{shape_.align}); });
  copied_ ? build_copy(shape, place_, original) : build_default(shape, place_);
  undo.cancel();
}

TemporaryValue::~TemporaryValue() {
  if (!copied_) {
    destroy_default(shape_, place_);
  } else if (shape_.binding.info->destroy != nullptr) {
    shape_.binding.info->destroy(*shape_.binding.info, place_);
  }
  ::operator delete(place_, std::align_val_t{shape_.align});
}

}  // namespace inlay::detail
