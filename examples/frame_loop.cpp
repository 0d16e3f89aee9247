#include <cstdio>
#include <inlay/schedule.hpp>

using inlay::Commands;
using inlay::Query;
using inlay::Res;

enum class Screen { menu, playing, game_over };

struct Button {};
struct Enemy {};
struct Player {
  int lives;
};
struct WaveBegan {
  int size;
};
struct Glow {
  float seconds;
};

template <>
struct inlay::Traits<Glow> {
  static constexpr bool transient = true;
};

void open_menu(Commands& commands) { commands.spawn(Button{}, Screen::menu); }

void press_start(inlay::EventWriter<Screen> next) { next.send(Screen::playing); }

void wave(inlay::Local<int> size, Commands& commands, inlay::EventWriter<WaveBegan> began) {
  ++*size;
  for (int i = 0; i < *size; ++i) commands.spawn(Enemy{}, Glow{0}, Screen::playing);
  began.send({*size});
}

void check_defeat(Query<const Player> players, inlay::EventWriter<Screen> next) {
  for (auto [entity, player] : players) {
    if (player.lives == 0) next.send(Screen::game_over);
  }
}

void animate(Query<Glow> glows, Res<const inlay::Time> time) {
  glows.each([&](Glow& glow) { glow.seconds += time->dt; });
}

void announce(inlay::EventReader<WaveBegan> waves) {
  for (const WaveBegan& began : waves) std::printf("a wave of %d\n", began.size);
}

int main() {
  inlay::World world;
  const inlay::Entity player = world.spawn(Player{3});

  inlay::Schedule fixed;
  fixed.add_state(Screen::menu);
  fixed.add("open menu", open_menu).on_enter(Screen::menu);
  fixed.add("press start", press_start).in_state(Screen::menu);
  fixed.add("wave", wave).in_state(Screen::playing).every(2);
  fixed.add("check defeat", check_defeat).in_state(Screen::playing);
  fixed.add("mourn", [] { std::puts("game over"); }).on_enter(Screen::game_over);

  inlay::Schedule frame({.name = "frame", .counts_ticks = false});
  frame.add("animate", animate);
  frame.add("announce", announce);

  inlay::FixedStep step(0.25F);
  for (const float seconds : {0.0F, 0.125F, 1.125F}) {
    step.run(fixed, world, seconds);
    frame.run(world, seconds);
  }

  std::printf("%zu buttons, %zu enemies\n", world.query<Button>().count(),
              world.query<Enemy>().count());

  world.edit<Player>(player).lives = 0;
  step.run(fixed, world, 0.5);  // one tick asks for the state, and the next enters it
  std::printf("%zu enemies\n", world.query<Enemy>().count());
}

// Output:
// a wave of 1
// a wave of 2
// 0 buttons, 3 enemies
// game over
// 0 enemies
