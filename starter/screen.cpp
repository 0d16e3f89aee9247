#include "screen.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace gems {
namespace {

template <class T>
T* checked(T* made) {
  if (made == nullptr) throw std::runtime_error(SDL_GetError());
  return made;
}

/// A white shape with a soft edge, to be tinted when it is drawn. Load your own images here.
SDL_Texture* make_texture(SDL_Renderer* renderer, Shape shape) {
  constexpr int size = 48;
  constexpr float radius = size * 0.5F;
  std::vector<SDL_Color> pixels;
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      const float x = std::abs(static_cast<float>(column) + 0.5F - radius);
      const float y = std::abs(static_cast<float>(row) + 0.5F - radius);
      const float distance = shape == Shape::disc ? std::hypot(x, y) : 1.3F * x + y;
      const float opacity = std::clamp((radius - distance) / 2, 0.0F, 1.0F);
      pixels.push_back({255, 255, 255, static_cast<Uint8>(255 * opacity)});
    }
  }
  SDL_Texture* texture = checked(
      SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, size, size));
  SDL_UpdateTexture(texture, nullptr, pixels.data(), size * sizeof(SDL_Color));
  SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
  SDL_SetTextureScaleMode(texture, SDL_ScaleModeLinear);
  return texture;
}

}  // namespace

Screen::Screen()
    : window_(checked(SDL_CreateWindow("Gems", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                       field_width, field_height,
                                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI)),
              SDL_DestroyWindow),
      renderer_(checked(SDL_CreateRenderer(window_.get(), -1, SDL_RENDERER_PRESENTVSYNC)),
                SDL_DestroyRenderer),
      disc_(make_texture(renderer_.get(), Shape::disc), SDL_DestroyTexture),
      diamond_(make_texture(renderer_.get(), Shape::diamond), SDL_DestroyTexture) {
  SDL_RenderSetLogicalSize(renderer_.get(), field_width, field_height);
}

void Screen::draw(const inlay::World& world, bool rewinding) {
  const Round& round = world.resource<Round>();
  const Colour field = rewinding    ? Colour{22, 52, 78}
                       : round.lost ? Colour{66, 24, 38}
                                    : Colour{22, 25, 42};
  SDL_SetRenderDrawColor(renderer_.get(), 0, 0, 0, 255);
  SDL_RenderClear(renderer_.get());
  SDL_SetRenderDrawColor(renderer_.get(), field.red, field.green, field.blue, 255);
  SDL_RenderFillRect(renderer_.get(), nullptr);

  // The score, as rows of small gems.
  constexpr int per_row = 48;
  for (int i = 0; i < std::min(round.score, 3 * per_row); ++i) {
    const int x = 24 + i % per_row * 16;
    const int y = 24 + i / per_row * 20;
    draw_sprite({Shape::diamond, {255, 214, 90}}, {static_cast<float>(x), static_cast<float>(y)}, 8,
                150);
  }

  // A pointer asks for an optional component, and is null for an entity that lacks it.
  world.each([&](const Sprite& sprite, const Position& place, const Body& body,
                 const Velocity* velocity, const Harmless* harmless) {
    if (velocity != nullptr && harmless == nullptr) {
      for (const float ago : {0.12F, 0.09F, 0.06F, 0.03F}) {
        const Position trail{place.x - velocity->x * ago, place.y - velocity->y * ago};
        draw_sprite(sprite, trail, body.radius * (1 - 3 * ago), 36);
      }
    }
    draw_sprite(sprite, place, body.radius, harmless != nullptr ? 70 : 255);
  });
  SDL_RenderPresent(renderer_.get());
}

void Screen::set_title(const std::string& title) {
  if (title != SDL_GetWindowTitle(window_.get())) SDL_SetWindowTitle(window_.get(), title.c_str());
}

void Screen::draw_sprite(Sprite sprite, Position centre, float radius, std::uint8_t opacity) {
  SDL_Texture* texture = sprite.shape == Shape::disc ? disc_.get() : diamond_.get();
  SDL_SetTextureColorMod(texture, sprite.colour.red, sprite.colour.green, sprite.colour.blue);
  SDL_SetTextureAlphaMod(texture, opacity);
  const SDL_FRect area{centre.x - radius, centre.y - radius, 2 * radius, 2 * radius};
  SDL_RenderCopyF(renderer_.get(), texture, nullptr, &area);
}

}  // namespace gems
