#include "entity_panel.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <inlay/dynamic.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace editor {
namespace {

namespace dynamic = inlay::dynamic;
using inlay::Entity;
using inlay::Form;
using inlay::Type;
using inlay::Value;

using Range = std::optional<inlay::FieldRange>;

constexpr float button_gap = 2;

/// Undoes PushID when it goes.
struct IdScope {
  explicit IdScope(const std::string& id) { ImGui::PushID(id.c_str()); }
  explicit IdScope(std::size_t id) { ImGui::PushID(static_cast<int>(id)); }
  IdScope(const IdScope&) = delete;
  IdScope& operator=(const IdScope&) = delete;
  ~IdScope() { ImGui::PopID(); }
};

void tooltip(const std::string& text) {
  if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled)) return;
  ImGui::SetTooltip("%s", text.c_str());
}

void show_error(const std::string& text) {
  ImGui::PushStyleColor(ImGuiCol_Text, {1, 0.45F, 0.4F, 1});
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

bool square_button(const char* label, const char* purpose) {
  const bool pressed = ImGui::Button(label, {ImGui::GetFrameHeight(), 0});
  tooltip(purpose);
  ImGui::SameLine(0, button_gap);
  return pressed;
}

std::string label_of(const inlay::World& world, Entity entity) {
  if (entity && !world.alive(entity)) return to_string(entity) + " (dead)";
  return to_string(entity) + ' ' + std::string(world.name(entity));
}

/// Disabled ones too.
std::vector<Entity> all_entities(const inlay::World& world) {
  return world.query<const inlay::Disabled*>().entities();
}

bool pick_entity(const inlay::World& world, const std::vector<Entity>& entities, Entity& picked) {
  const Entity before = picked;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entities.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Entity each = entities[static_cast<std::size_t>(i)];
      if (ImGui::Selectable(label_of(world, each).c_str(), each == before)) picked = each;
    }
  }
  return picked != before;
}

bool edit_entity(const inlay::World& world, Value& value) {
  auto entity = value.as<Entity>();
  if (!ImGui::BeginCombo("##value", label_of(world, entity).c_str())) return false;
  std::vector<Entity> choices = all_entities(world);
  choices.insert(choices.begin(), Entity{});
  const bool changed = pick_entity(world, choices, entity);
  ImGui::EndCombo();
  value = entity;
  return changed;
}

/// A type that was described with `.as` is edited as what it is written as.
const Type& written_as(const Type& type) {
  return type.form() == Form::custom ? written_as(*type.parts()[0]) : type;
}

// A Value for an optional is its content, or null. So that an optional which holds an empty one can
// be told from that, each such optional is a List around the null.

bool is_empty_inside(const Type& optional, const Value& content) {
  const Type& inner = written_as(*optional.parts()[0]);
  if (inner.form() != Form::optional) return false;
  const auto* const list = content.get_if<Value::List>();
  return content.is_null() ||
         (list != nullptr && list->size() == 1 && is_empty_inside(inner, list->front()));
}

Value content_of(const Type& optional, const Value& value) {
  const auto* const list = value.get_if<Value::List>();
  const bool wrapped =
      list != nullptr && list->size() == 1 && is_empty_inside(optional, list->front());
  return wrapped ? list->front() : value;
}

Value optional_of(const Type& optional, const Value& content) {
  return is_empty_inside(optional, content) ? Value::List{content} : content;
}

/// A variant's Value names its alternative by type or by position.
std::size_t alternative_in(const Type& variant, const Value::Member& held) {
  const auto found = std::ranges::find(variant.parts(), held.name, &Type::name);
  if (found == variant.parts().end()) return std::stoul(held.name);
  return static_cast<std::size_t>(found - variant.parts().begin());
}

/// Whether it has rows of its own below the one that names it.
bool has_parts(const Type& any, const Value& value) {
  const Type& type = written_as(any);
  switch (type.form()) {
    case Form::optional:
      return !value.is_null() && has_parts(*type.parts()[0], content_of(type, value));
    case Form::variant: {
      const Value::Member& held = value.get_if<Value::Record>()->front();
      return has_parts(*type.parts()[alternative_in(type, held)], held.value);
    }
    case Form::record:
      return !type.fields().empty();
    default:
      return value.get_if<Value::List>() != nullptr;
  }
}

/// The format with the fewest digits, from six up, that gives the same number when it is read back.
template <class Real>
std::string exact_format(Real number) {
  int digits = 6;
  for (char text[32]; digits < 17; ++digits) {
    std::snprintf(text, sizeof text, "%.*g", digits, static_cast<double>(number));
    if (static_cast<Real>(std::strtod(text, nullptr)) == number) break;
  }
  return "%." + std::to_string(digits) + 'g';
}

/// Drag it, or double-click to type. Inlay refuses a number that the field's type cannot hold.
template <class Number>
bool edit_number(ImGuiDataType data_type, Value& value, const Range& range) {
  using Limits = std::numeric_limits<Number>;
  const auto nearest = [](double bound) {
    if (bound <= static_cast<double>(Limits::lowest())) return Limits::lowest();
    return bound >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Number>(bound);
  };
  auto number = value.as<Number>();
  const Number low = range ? nearest(range->low) : 0;
  const Number high = range ? nearest(range->high) : 0;
  const double span = static_cast<double>(high) - static_cast<double>(low);
  const auto speed = static_cast<float>(span > 0 && span < 1e6 ? span / 200 : 0.1);
  std::string format = Limits::is_signed ? "%lld" : "%llu";
  if constexpr (!Limits::is_integer) format = exact_format(number);
  if (!ImGui::DragScalar("##value", data_type, &number, speed, range ? &low : nullptr,
                         range ? &high : nullptr, format.c_str())) {
    return false;
  }
  value = range ? std::clamp(number, low, high) : number;
  return true;
}

bool edit_string(Value& value) {
  auto text = value.as<std::string>();
  const ImGuiInputTextCallback resize = [](ImGuiInputTextCallbackData* data) {
    auto& same = *static_cast<std::string*>(data->UserData);
    same.resize(static_cast<std::size_t>(data->BufTextLen));
    data->Buf = same.data();
    return 0;
  };
  // ImGui ends a string at its first zero byte, so an edit would cut such a one short.
  const int flags = ImGuiInputTextFlags_CallbackResize |
                    (text.find('\0') != std::string::npos ? ImGuiInputTextFlags_ReadOnly : 0);
  const bool changed =
      text.find('\n') == std::string::npos
          ? ImGui::InputText("##value", text.data(), text.size() + 1, flags, resize, &text)
          : ImGui::InputTextMultiline("##value", text.data(), text.size() + 1,
                                      {0, 4 * ImGui::GetFrameHeight()}, flags, resize, &text);
  if (changed) value = text;
  return changed;
}

bool edit_scalar(const Type& type, Value& value, const Range& range) {
  if (type.form() == Form::string) return edit_string(value);
  if (type.form() == Form::real) {
    return type.bytes() == 4 ? edit_number<float>(ImGuiDataType_Float, value, range)
                             : edit_number<double>(ImGuiDataType_Double, value, range);
  }
  return type.form() == Form::unsigned_integer && type.bytes() == 8
             ? edit_number<std::uint64_t>(ImGuiDataType_U64, value, range)
             : edit_number<std::int64_t>(ImGuiDataType_S64, value, range);
}

bool edit_bool(Value& value) {
  bool truth = value.as<bool>();
  if (!ImGui::Checkbox("##value", &truth)) return false;
  value = truth;
  return true;
}

bool edit_choice(const Type& type, Value& value) {
  const auto* const name = value.get_if<std::string>();
  if (!ImGui::BeginCombo("##value", (name != nullptr ? *name : to_string(value)).c_str())) {
    return false;
  }
  const Value before = value;
  for (const inlay::Enumerator& each : type.enumerators()) {
    if (ImGui::Selectable(each.name.c_str(), before == each.name)) value = each.name;
  }
  ImGui::EndCombo();
  return value != before;
}

/// An enum's Value is a name if it has one, and otherwise a number.
std::int64_t number_in(const Type& type, const Value& value) {
  for (const inlay::Enumerator& each : type.enumerators()) {
    if (value == each.name) return each.value;
  }
  const auto* const large = value.get_if<std::uint64_t>();
  return large != nullptr ? static_cast<std::int64_t>(*large) : value.as<std::int64_t>();
}

bool edit_flags(const Type& type, Value& value) {
  const std::int64_t before = number_in(type, value);
  std::vector<const inlay::Enumerator*> flags;
  std::string summary;
  for (const inlay::Enumerator& each : type.enumerators()) {
    const std::uint64_t width_mask = UINT64_MAX >> (64 - 8 * type.bytes());
    if (!std::has_single_bit(static_cast<std::uint64_t>(each.value) & width_mask)) continue;
    flags.push_back(&each);
    if ((before & each.value) != 0) summary += (summary.empty() ? "" : "|") + each.name;
  }
  if (!ImGui::BeginCombo("##value", summary.empty() ? "none" : summary.c_str())) return false;
  bool changed = false;
  std::string names;
  for (const inlay::Enumerator* flag : flags) {
    bool is_set = (before & flag->value) != 0;
    changed |= ImGui::Checkbox(flag->name.c_str(), &is_set);
    if (is_set) names += (names.empty() ? "" : "|") + flag->name;
  }
  ImGui::EndCombo();
  if (changed) value = names.empty() ? Value(0) : Value(names);
  return changed;
}

/// Resources, events and parts count as components to Inlay, so only their Usage tells them apart.
bool can_be_added(const Type& type) {
  const dynamic::TypeTraits traits = dynamic::traits_of(type);
  return traits.component && traits.default_constructible &&
         (type.usage() == inlay::Usage::component || type.usage() == inlay::Usage::unspecified);
}

std::string hint_for(const Type& type, std::string_view description, const Range& range) {
  std::string hint = std::string(description) + (description.empty() ? "" : "\n") + type.name();
  if (!range) return hint;
  return hint + ", from " + to_string(Value(range->low)) + " to " + to_string(Value(range->high));
}

}  // namespace

template <class Action>
bool EntityPanel::attempt(Action action) {
  try {
    action();
    error_.clear();
    return true;
  } catch (const std::exception& error) {
    error_ = error.what();
    return false;
  }
}

bool EntityPanel::make_default(const Type& type, Value& value) {
  if (type.form() == Form::custom && !dynamic::traits_of(type).default_constructible) {
    return make_default(*type.parts()[0], value);
  }
  return attempt([&] { value = dynamic::Object::make(type)->ref().to_value(); });
}

void EntityPanel::select(Entity entity) {
  selected_ = entity;
  error_.clear();
  new_keys_.clear();
}

void EntityPanel::draw() {
  if (ImGui::BeginChild("entities", {ImGui::GetContentRegionAvail().x / 4, 0}, true))
    draw_entities();
  ImGui::EndChild();
  ImGui::SameLine();

  ImGui::BeginGroup();
  const float room_for_error = error_.empty() ? 0 : 3 * ImGui::GetTextLineHeightWithSpacing();
  if (ImGui::BeginChild("components", {0, -room_for_error}) && world_.alive(selected_)) {
    const IdScope scope(to_string(selected_));
    for (const Type* type : inlay::components(world_, schema_, selected_)) draw_component(*type);
    draw_add_component();
  }
  ImGui::EndChild();
  if (!error_.empty()) show_error(error_);
  ImGui::EndGroup();

  if (!ImGui::IsAnyItemActive()) typed_.clear();
}

void EntityPanel::draw_entities() {
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::InputTextWithHint("##filter", "Search", filter_.InputBuf, sizeof filter_.InputBuf)) {
    filter_.Build();
  }
  std::vector<Entity> entities = all_entities(world_);
  if (filter_.IsActive()) {
    std::erase_if(entities,
                  [&](Entity each) { return !filter_.PassFilter(label_of(world_, each).c_str()); });
  }
  Entity picked = selected_;
  if (ImGui::BeginChild("list") && pick_entity(world_, entities, picked)) select(picked);
  ImGui::EndChild();
}

void EntityPanel::draw_component(const Type& type) {
  // An observer of an earlier edit may have removed it.
  const dynamic::ConstRef component = dynamic::try_get(world_, selected_, type);
  if (!component) return;
  const std::string name = type.name();
  const IdScope scope(name);
  const bool is_tag = dynamic::traits_of(type).tag;
  bool stays = true;
  const bool is_open =
      ImGui::CollapsingHeader(name.c_str(), &stays,
                              is_tag ? ImGuiTreeNodeFlags_Leaf | ImGuiTreeNodeFlags_Bullet
                                     : ImGuiTreeNodeFlags_DefaultOpen);
  tooltip(type.description());
  if (!stays) attempt([&] { dynamic::remove(world_, selected_, type); });
  if (!stays || !is_open || is_tag) return;

  Value value;
  try {
    value = component.to_value();
  } catch (const std::exception& undescribed) {
    return show_error(undescribed.what());
  }
  if (!ImGui::BeginTable("fields", 3)) return;
  ImGui::TableSetupColumn("name", ImGuiTableColumnFlags_WidthStretch, 2);
  ImGui::TableSetupColumn("value", ImGuiTableColumnFlags_WidthStretch, 3);
  ImGui::TableSetupColumn("buttons", ImGuiTableColumnFlags_WidthFixed,
                          2 * ImGui::GetFrameHeight() + button_gap);
  if (written_as(type).form() == Form::record) {
    edit_parts(type, value, {name});
  } else {
    row("value", type, value, {name});
  }
  ImGui::EndTable();
}

void EntityPanel::draw_add_component() {
  ImGui::Spacing();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (!ImGui::BeginCombo("##add", "Add a component")) return;
  for (const Type* type : schema_.types()) {
    if (!can_be_added(*type) || dynamic::try_get(world_, selected_, *type)) continue;
    if (ImGui::Selectable(type->name().c_str())) {
      attempt([&] { dynamic::set(world_, selected_, *type).value(); });
    }
    tooltip(type->description());
  }
  ImGui::EndCombo();
}

bool EntityPanel::row(const std::string& label, const Type& type, Value& value, const Place& place,
                      const std::function<void()>& buttons) {
  const IdScope scope(label);
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  ImGui::AlignTextToFramePadding();
  const bool is_record = written_as(type).form() == Form::record;
  const bool is_open =
      ImGui::TreeNodeEx(label.c_str(), ImGuiTreeNodeFlags_NoTreePushOnOpen |
                                           (has_parts(type, value) ? 0 : ImGuiTreeNodeFlags_Leaf) |
                                           (is_record ? ImGuiTreeNodeFlags_DefaultOpen : 0));
  tooltip(hint_for(type, place.description, place.range));

  ImGui::BeginDisabled(place.read_only);
  ImGui::TableNextColumn();
  bool changed = edit_cell(type, value, place);
  ImGui::TableNextColumn();
  if (buttons) buttons();
  ImGui::EndDisabled();

  if (is_open && has_parts(type, value)) {
    ImGui::TreePush("parts");
    changed |= edit_parts(type, value, place);
    ImGui::TreePop();
  }

  // Writing the smallest part that has a path leaves all else in the component as it is.
  if (!changed || place.path.empty()) return changed;
  attempt([&] { inlay::property(world_, schema_, selected_, place.path)->set(value).value(); });
  return false;
}

bool EntityPanel::edit_cell(const Type& type, Value& value, const Place& place) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  switch (type.form()) {
    case Form::boolean:
      return edit_bool(value);
    case Form::signed_integer:
    case Form::unsigned_integer:
    case Form::real:
    case Form::string:
      return edit_typed(type, value, place);
    case Form::enumeration:
      if (type.enumerators().empty()) return edit_cell(*type.parts()[0], value, place);
      return dynamic::traits_of(type).flags ? edit_flags(type, value) : edit_choice(type, value);
    case Form::entity:
      return edit_entity(world_, value);
    case Form::optional:
      return edit_optional(type, value, place);
    case Form::variant:
      return edit_variant(type, value, place);
    case Form::custom:
      return edit_cell(*type.parts()[0], value, place);
    case Form::record:
      ImGui::TextDisabled("%s", type.name().c_str());
      return false;
    case Form::array:
    case Form::list:
    case Form::set:
    case Form::map:
      ImGui::TextDisabled("size %zu", value.get_if<Value::List>()->size());
      return false;
  }
  return false;
}

/// Typing 300 must not write 3 and 30 on the way, so what is typed waits until the widget is left.
/// A drag is written at once, unless that could move the row from under the mouse.
bool EntityPanel::edit_typed(const Type& type, Value& value, const Place& place) {
  // A field that is redefined gets another widget, and so loses what was typed for its old type.
  const IdScope scope(type.name());
  const ImGuiID id = ImGui::GetID("##value");
  const auto earlier = typed_.extract(id);
  Typing typing = earlier ? earlier.mapped() : Typing{value, value};
  const bool changed = edit_scalar(type, typing.now, place.range) || earlier;
  if (ImGui::IsItemActivated() ||
      (ImGui::IsItemActive() && (ImGui::GetIO().WantTextInput || place.in_key))) {
    typed_[id] = std::move(typing);
    return false;
  }
  return changed && typing.now != typing.before && std::exchange(value, typing.now) != typing.now;
}

bool EntityPanel::edit_optional(const Type& type, Value& value, const Place& place) {
  const Type& inner = *type.parts()[0];
  Value content = content_of(type, value);
  bool is_set = !value.is_null();
  if (ImGui::Checkbox("##set", &is_set)) {
    if (is_set && !make_default(inner, content)) return false;
    value = is_set ? optional_of(type, content) : Value();
    return true;
  }
  if (!is_set) return false;
  ImGui::SameLine();
  const IdScope scope("content");
  if (!edit_cell(inner, content, place)) return false;
  value = optional_of(type, content);
  return true;
}

bool EntityPanel::edit_variant(const Type& type, Value& value, const Place& place) {
  Value::Member held = value.get_if<Value::Record>()->front();
  const std::size_t current = alternative_in(type, held);
  const Type& inner = *type.parts()[current];
  const bool shares_cell = written_as(inner).form() != Form::record;
  bool changed = false;
  ImGui::SetNextItemWidth(shares_cell ? ImGui::GetContentRegionAvail().x / 2 : -FLT_MIN);
  if (ImGui::BeginCombo("##alternative", inner.name().c_str())) {
    for (std::size_t i = 0; i < type.parts().size(); ++i) {
      const IdScope scope(i);
      if (!ImGui::Selectable(type.parts()[i]->name().c_str(), i == current) || i == current)
        continue;
      held.name = std::to_string(i);
      changed = make_default(*type.parts()[i], held.value);
    }
    ImGui::EndCombo();
  }
  if (shares_cell && alternative_in(type, held) == current) {
    ImGui::SameLine();
    const IdScope scope(current);
    changed = edit_cell(inner, held.value, place);
  }
  if (changed) value = Value::Record{held};
  return changed;
}

bool EntityPanel::edit_parts(const Type& type, Value& value, const Place& place) {
  switch (type.form()) {
    case Form::custom:
      return edit_parts(*type.parts()[0], value, place);
    case Form::optional: {
      Value content = content_of(type, value);
      if (!edit_parts(*type.parts()[0], content, place)) return false;
      value = optional_of(type, content);
      return true;
    }
    case Form::variant: {
      const Value::Member& held = value.get_if<Value::Record>()->front();
      return edit_parts(*type.parts()[alternative_in(type, held)], value[held.name], place);
    }
    case Form::record:
      return edit_fields(type, value, place);
    case Form::array:
    case Form::list:
      return edit_elements(type, value, place);
    default:
      return edit_entries(type, value, place);
  }
}

bool EntityPanel::edit_fields(const Type& type, Value& value, const Place& place) {
  bool changed = false;
  for (const inlay::Field& field : type.fields()) {
    if (field.hidden) continue;
    Place inner = place.below('.' + field.name);
    inner.read_only |= field.read_only;
    // A range on a vector or a list applies to each of its numbers.
    if (field.range) inner.range = field.range;
    inner.description = field.description;
    changed |= row(field.name, *field.type, value[field.name], inner);
  }
  return changed;
}

bool EntityPanel::edit_elements(const Type& type, Value& value, const Place& place) {
  const Type& element = *type.parts()[0];
  const bool resizes = type.form() == Form::list;
  auto items = value.as<Value::List>();
  std::optional<std::ptrdiff_t> insert_at;
  std::optional<std::ptrdiff_t> erase_at;
  bool changed = false;
  for (std::ptrdiff_t i = 0; Value & item : items) {
    const std::string step = '[' + std::to_string(i) + ']';
    changed |= row(step, element, item, place.below(step), [&] {
      if (resizes && square_button("+", "Insert before this")) insert_at = i;
      if (resizes && square_button("-", "Erase")) erase_at = i;
    });
    ++i;
  }
  if (resizes && !place.read_only) {
    ImGui::TableNextRow();
    ImGui::TableSetColumnIndex(1);
    if (ImGui::Button("Append")) insert_at = std::ssize(items);
  }

  if (Value fresh; insert_at && make_default(element, fresh)) {
    items.insert(items.begin() + *insert_at, std::move(fresh));
  } else if (erase_at) {
    items.erase(items.begin() + *erase_at);
  } else if (!changed) {
    return false;
  }
  value = std::move(items);
  return true;
}

/// A set's entry is its key. A map's is a List of a key and a value.
bool EntityPanel::edit_entries(const Type& type, Value& value, const Place& place) {
  const Type& key_type = *type.parts()[0];
  const bool is_map = type.form() == Form::map;
  Place of_value = place;
  of_value.path.clear();
  Place of_key = of_value;
  of_key.in_key = true;

  Value::List entries;
  bool changed = false;
  for (std::size_t i = 0; const Value& entry : *value.get_if<Value::List>()) {
    const std::string step = '[' + std::to_string(i++) + ']';
    Value::List parts = is_map ? entry.as<Value::List>() : Value::List{entry};
    bool erased = false;
    changed |= row(is_map ? step + " key" : step, key_type, parts[0], of_key,
                   [&] { erased = square_button("-", "Erase"); });
    if (is_map) changed |= row(step + " value", *type.parts()[1], parts[1], of_value);
    changed |= erased;
    if (!erased) entries.push_back(is_map ? Value(parts) : parts[0]);
  }

  // A key must be chosen before it is added, since the default one may be taken.
  const auto [new_key, is_fresh] = new_keys_.try_emplace(ImGui::GetID("new"));
  if (Value key; is_fresh && !place.read_only && make_default(key_type, key)) new_key->second = key;
  if (new_key->second) {
    bool added = false;
    row("new", key_type, *new_key->second, of_key, [&] { added = square_button("+", "Add"); });
    if (Value mapped; added && (!is_map || make_default(*type.parts()[1], mapped))) {
      entries.push_back(is_map ? Value::List{*new_key->second, mapped} : *new_key->second);
      changed = true;
    }
  }
  if (changed) value = std::move(entries);
  return changed;
}

}  // namespace editor
