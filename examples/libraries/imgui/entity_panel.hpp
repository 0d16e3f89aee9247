// A Dear ImGui panel that lists a world's entities, and edits their components by reflection. Copy
// this file and entity_panel.cpp. They need Dear ImGui 1.84 or later.
#pragma once

#include <imgui.h>

#include <functional>
#include <inlay/core.hpp>
#include <inlay/reflect.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace editor {

/// It keeps no pointer into the world, so the world may be restored, loaded or redefined between
/// frames. The world and the schema must outlive it.
///
///     if (ImGui::Begin("Entities")) panel.draw();
///     ImGui::End();
class EntityPanel {
 public:
  EntityPanel(inlay::World& world, const inlay::Schema& schema) : world_(world), schema_(schema) {}

  /// Fills the current window. Call it where the world may be changed: between ticks, or in a
  /// system that takes `World&`. An edit runs on_change. One that Inlay refuses is shown, and
  /// changes nothing.
  void draw();

  void select(inlay::Entity entity);
  [[nodiscard]] inlay::Entity selected() const { return selected_; }

 private:
  /// Where a value lies in its component.
  struct Place {
    /// Its property path. Empty inside a set or a map, which is written as a whole.
    std::string path;
    // The hints of the fields around it.
    std::string_view description = {};
    std::optional<inlay::FieldRange> range = {};
    bool read_only = false;
    /// It is part of a key, so writing it may move its row.
    bool in_key = false;

    [[nodiscard]] Place below(const std::string& step) const {
      return {path.empty() ? path : path + step, description, range, read_only, in_key};
    }
  };

  /// A widget's value when it became active, and now. The game may write the field meanwhile.
  struct Typing {
    inlay::Value before;
    inlay::Value now;
  };

  void draw_entities();
  void draw_component(const inlay::Type& type);
  void draw_add_component();

  // A component is edited as a copy, in an inlay::Value. Each of these returns true if it has
  // changed `value`, and that has not been written to the world yet.
  bool row(const std::string& label, const inlay::Type& type, inlay::Value& value,
           const Place& place, const std::function<void()>& buttons = {});
  bool edit_cell(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_typed(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_optional(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_variant(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_parts(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_fields(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_elements(const inlay::Type& type, inlay::Value& value, const Place& place);
  bool edit_entries(const inlay::Type& type, inlay::Value& value, const Place& place);

  /// Shows whatever `action` throws, and returns whether it succeeded.
  template <class Action>
  bool attempt(Action action);
  bool make_default(const inlay::Type& type, inlay::Value& value);

  inlay::World& world_;
  const inlay::Schema& schema_;
  inlay::Entity selected_;
  ImGuiTextFilter filter_;
  /// Why the latest edit was refused.
  std::string error_;
  /// By widget: what is being typed, which is written once it is finished.
  std::map<ImGuiID, Typing> typed_;
  /// By set or map: the key that its "add" button would add.
  std::map<ImGuiID, std::optional<inlay::Value>> new_keys_;
};

}  // namespace editor
