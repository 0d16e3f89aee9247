#include "headless.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace editor {
namespace {

// ImGui 1.87 replaced the arrays of keys by a queue of events.
#if IMGUI_VERSION_NUM >= 18700
void send_key(ImGuiKey key, bool down) { ImGui::GetIO().AddKeyEvent(key, down); }
#else
void send_key(ImGuiKey key, bool down) { ImGui::GetIO().KeysDown[key] = down; }
#endif

void send_control(bool down) {
#if IMGUI_VERSION_NUM >= 18900
  send_key(ImGuiMod_Ctrl, down);
#elif IMGUI_VERSION_NUM >= 18700
  send_key(ImGuiKey_ModCtrl, down);
#else
  ImGui::GetIO().KeyCtrl = down;
#endif
}

/// A letter is drawn as a rectangle whose first and third corners are those of its glyph.
const ImFontGlyph* glyph_at(const ImDrawVert* corners) {
  const ImVector<ImFontGlyph>& glyphs = ImGui::GetIO().Fonts->Fonts[0]->Glyphs;
  const auto* const found =
      std::find_if(glyphs.begin(), glyphs.end(), [&](const ImFontGlyph& each) {
        return each.U0 == corners[0].uv.x && each.V0 == corners[0].uv.y &&
               each.U1 == corners[2].uv.x;
      });
  return found != glyphs.end() ? found : nullptr;
}

}  // namespace

Headless::Headless(std::function<void()> draw, ImVec2 size) : draw_(std::move(draw)) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.DisplaySize = size;
  io.ConfigMacOSXBehaviors = false;
  // No two clicks are close enough to be a double click.
  io.MouseDoubleClickTime = 0;
  io.Fonts->Build();
#if IMGUI_VERSION_NUM < 18700
  for (int key = 0; key < ImGuiKey_COUNT; ++key) io.KeyMap[key] = key;
#endif
  settle();
}

Headless::~Headless() { ImGui::DestroyContext(); }

void Headless::frame() {
  ImGui::NewFrame();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  if (ImGui::Begin("Entities")) draw_();
  ImGui::End();
  ImGui::Render();
}

void Headless::settle() {
  for (int i = 0; i < 3; ++i) frame();
}

std::vector<Headless::Word> Headless::words() const {
  std::vector<Word> found;
  ImVec2 next_letter;
  const ImDrawData& drawn = *ImGui::GetDrawData();
  for (int list = 0; list < drawn.CmdListsCount; ++list) {
    const ImVector<ImDrawVert>& vertices = drawn.CmdLists[list]->VtxBuffer;
    for (int i = 0; i + 3 < vertices.Size; ++i) {
      const ImFontGlyph* const glyph = glyph_at(&vertices[i]);
      if (glyph == nullptr) continue;
      const ImVec2 pen{vertices[i].pos.x - glyph->X0, vertices[i].pos.y - glyph->Y0};
      if (found.empty() || std::hypot(pen.x - next_letter.x, pen.y - next_letter.y) > 1) {
        found.push_back({"", {pen.x + 2, pen.y + 6}});
      }
      found.back().text += static_cast<char>(glyph->Codepoint);
      next_letter = {pen.x + glyph->AdvanceX, pen.y};
    }
  }
  return found;
}

std::string Headless::text() const {
  std::string text;
  for (const Word& word : words()) text += word.text + ' ';
  return text;
}

ImVec2 Headless::find(const std::vector<std::string_view>& words) const {
  const std::vector<Word> shown = this->words();
  ImVec2 position;
  for (auto rest = shown.begin(); const std::string_view word : words) {
    rest = std::ranges::find(rest, shown.end(), word, &Word::text);
    if (rest == shown.end()) throw std::runtime_error(std::string(word) + " is not in: " + text());
    position = rest++->position;
  }
  return position;
}

void Headless::hover(ImVec2 position) {
  ImGui::GetIO().MousePos = position;
  settle();
}

void Headless::click(ImVec2 position) { drag(position, 0); }

void Headless::drag(ImVec2 from, float rightward) {
  hover(from);
  ImGui::GetIO().MouseDown[0] = true;
  frame();
  hover({from.x + rightward, from.y});
  ImGui::GetIO().MouseDown[0] = false;
  settle();
}

void Headless::press(Key key) {
  const ImGuiKey code = key == Key::enter    ? ImGuiKey_Enter
                        : key == Key::escape ? ImGuiKey_Escape
                                             : ImGuiKey_A;
  for (const bool down : {true, false}) {
    send_control(down && key == Key::select_all);
    send_key(code, down);
    settle();
  }
}

void Headless::type(ImVec2 position, const std::string& text, Key last) {
  send_control(true);
  click(position);
  press(Key::select_all);
  // The first letter has a frame of its own, as it would under real fingers.
  for (const std::string& part : {text.substr(0, 1), text.substr(1)}) {
    ImGui::GetIO().AddInputCharactersUTF8(part.c_str());
    settle();
  }
  press(last);
}

}  // namespace editor
