// The window. It only reads the world, so drawing cannot change how the game plays.
#pragma once

#include <SDL.h>

#include <inlay/inlay.hpp>
#include <memory>
#include <string>

#include "components.hpp"

namespace gems {

class Screen {
 public:
  /// Opens the window, or throws. SDL_Init must have been called.
  Screen();

  void draw(const inlay::World& world, bool rewinding);

  /// The game has no font, so its text goes in the title bar.
  void set_title(const std::string& title);

 private:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  void draw_sprite(Sprite sprite, Position centre, float radius, std::uint8_t opacity);

  Owned<SDL_Window> window_;
  Owned<SDL_Renderer> renderer_;
  Owned<SDL_Texture> disc_;
  Owned<SDL_Texture> diamond_;
};

}  // namespace gems
