#include <cstdint>
#include <cstdio>
#include <inlay/reflect.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Vec2 {
  Vec2(float first = 0, float second = 0) : x(first), y(second) {}
  float x, y;
};

enum class Ore { ice, iron };
enum class Signal { ok = 200, not_found = 404, busy = 503 };

struct Body {
  Vec2 position;
  std::vector<Ore> cargo;
};
struct Health {
  std::uint8_t points;
};

/// It checks its value, keeps it private, and has no default constructor.
class Percent {
 public:
  static std::optional<Percent> make(int value) {
    return value >= 0 && value <= 100 ? std::optional(Percent(value)) : std::nullopt;
  }
  [[nodiscard]] int value() const { return value_; }

 private:
  explicit Percent(int value) : value_(value) {}
  int value_;
};
struct Shield {
  Percent charge;
};

struct Texture {
  std::string name;
};
std::string texture_name(const std::shared_ptr<Texture>& texture) {
  return texture ? texture->name : "";
}
std::shared_ptr<Texture> load_texture(const std::string& name) {
  return name.empty() ? nullptr : std::make_shared<Texture>(Texture{name});
}

struct Enemy {
  char name[16] = {};
  float speed = 1;
  std::shared_ptr<Texture> texture;
  const Body* cache = nullptr;
};

int main() {
  inlay::Schema schema;
  schema.add<Body>();
  schema.add<Health>("Life").description("Dead at zero.");
  schema.add<Vec2>("vec2").field("x", &Vec2::x).field("y", &Vec2::y);

  schema.add<Signal>().range<400, 599>().value("lost", Signal::not_found);

  schema.add<Enemy>().skip("cache").text("name").range("speed", 0, 10);

  schema.add<Percent>("Percent").as<int>([](const Percent& percent) { return percent.value(); },
                                         [](int number) { return Percent::make(number); });
  schema.add<Shield>();

  schema.add<std::shared_ptr<Texture>>("TexturePtr").as<std::string>(texture_name, load_texture);

  if (const inlay::Result<void> checked = schema.check(); !checked) {
    std::puts(checked.error().what());
  }

  inlay::World world;
  schema.enforce(world);
  const inlay::Entity comet = world.build("comet").with(Body{{1, 2}, {Ore::ice}}).spawn();
  world.set(comet, Health{3});
  world.set(comet, Enemy{"Halley", 2, load_texture("ice.png")});

  const inlay::Property body = *inlay::property(world, schema, comet, "Body");
  body.find("position.x")->set(2.5).value();
  body.find("cargo[0]")->set_text("iron").value();
  for (const inlay::Property& field : body.children()) {
    std::printf("%s = %s\n", field.name().c_str(), field.text()->c_str());
  }

  const inlay::Result<void> done = inlay::property(world, schema, comet, "Life.points")->set(300);
  if (!done) std::puts(done.error().what());

  world.set(comet, Shield{*Percent::make(80)});
  const inlay::Result<void> full = inlay::property(world, schema, comet, "Shield.charge")->set(120);
  if (!full) std::puts(full.error().what());

  schema.define("Mana", {{"points", "i32", 10}, {"spells", "vector<string>"}}).value();
  inlay::add_component(world, schema, comet, "Mana").value();

  const inlay::Entity twin = inlay::clone(world, schema, comet);
  std::puts(inlay::to_string(world, schema, twin).c_str());
}

// Output:
// position = {x: 2.5, y: 2}
// cargo = [iron]
// Life.points: expected a whole number from 0 to 255, not 300.
// Shield.charge: expected a Percent, not 120.
// entity 1v1 "comet"
//   Body {position: {x: 2.5, y: 2}, cargo: [iron]}
//   Enemy {name: "Halley", speed: 2, texture: "ice.png"}
//   Life {points: 3}
//   Mana {points: 10, spells: []}
//   Shield {charge: 80}
