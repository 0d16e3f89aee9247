// Stands in for a window and the person at it, so that the example and the tests need no display.
// It reads the text that ImGui has drawn, and sends it mouse and key input. A game does not need
// it.
#pragma once

#include <imgui.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace editor {

class Headless {
 public:
  enum class Key { enter, escape, select_all };

  /// Makes an ImGui context, in which each frame calls `draw` inside a window that fills the
  /// screen.
  explicit Headless(std::function<void()> draw, ImVec2 size = {800, 1600});
  Headless(const Headless&) = delete;
  Headless& operator=(const Headless&) = delete;
  ~Headless();

  /// Runs frames until the layout has settled.
  void settle();

  /// The words on the screen, in the order drawn.
  [[nodiscard]] std::string text() const;

  /// Where the last of these words is. Each is the first that was drawn after the one before, so
  /// {"speed", "2.5"} is the value beside that label. Throws if one is not on the screen.
  [[nodiscard]] ImVec2 find(const std::vector<std::string_view>& words) const;

  void hover(ImVec2 position);
  void click(ImVec2 position);
  void drag(ImVec2 from, float rightward);

  /// Control-clicks a widget, types over its text, and presses `last`.
  void type(ImVec2 position, const std::string& text, Key last = Key::enter);

 private:
  struct Word {
    std::string text;
    ImVec2 position;
  };

  void frame();
  void press(Key key);
  [[nodiscard]] std::vector<Word> words() const;

  std::function<void()> draw_;
};

}  // namespace editor
