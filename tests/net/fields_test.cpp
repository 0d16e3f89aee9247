// Each kind of field that a schema takes, replicated.

#include <bitset>
#include <chrono>
#include <filesystem>
#include <list>

#include "net/moving.hpp"

namespace moving {
namespace {

using namespace std::chrono_literals;

struct Texture {
  std::string name;
};

struct Sprite {
  std::chrono::milliseconds delay{};
  std::chrono::duration<float> fade{};
  std::filesystem::path file;
  std::bitset<70> seen;
  std::list<float> trail;
  std::list<inlay::Entity> route;
  char label[8] = {};
  std::shared_ptr<Texture> texture;
  int* cache = nullptr;
};

/// It has no default constructor, and is not trivially copyable.
class Gauge {
 public:
  explicit Gauge(float level) : level_(std::make_shared<float>(level)) {}
  [[nodiscard]] float level() const { return *level_; }

 private:
  std::shared_ptr<float> level_;
};

struct Panel {
  Gauge fuel;
  std::vector<Gauge> more;
  std::variant<Gauge, int> either;
  inlay::Entity pilot;
};

class NetFields : public testing::Test {
 protected:
  NetFields() {
    schema.add<Sprite>().text("label").skip("cache");
    schema.add<std::shared_ptr<Texture>>("TexturePtr")
        .as<std::string>(
            [](const std::shared_ptr<Texture>& texture) { return texture->name; },
            [](std::string name) { return std::make_shared<Texture>(Texture{std::move(name)}); });
    schema.add<Panel>();
    schema.add<Gauge>("Gauge").as<float>([](const Gauge& gauge) { return gauge.level(); },
                                         [](float level) { return Gauge(level); });
  }

  inlay::Schema schema;
  inlay::Protocol protocol{schema, "fields"};
};

TEST_F(NetFields, StandardTypesTextAndPointersArriveAndSkippedFieldsDoNot) {
  protocol.component<Sprite>().quantise("trail", 0, 100, 2).interpolate();
  protocol.resource<Sprite>();
  Scene scene(protocol);
  int cached = 0;
  Sprite sprite{250ms,           1s,
                "maps/cave.tmx", 5,
                {1.5F, 8},       {scene.entity()},
                "hero",          std::make_shared<Texture>(Texture{"stone"}),
                &cached};
  sprite.seen.set(69);
  for (const Sprite* copy : {&scene.send(sprite), &scene.send_resource(sprite)}) {
    EXPECT_TRUE(copy->delay == 250ms && copy->fade == 1s);
    EXPECT_EQ(copy->file, sprite.file);
    EXPECT_EQ(copy->seen, sprite.seen);
    EXPECT_EQ(copy->route, std::list{scene.copy()});
    EXPECT_STREQ(copy->label, "hero");
    EXPECT_EQ(copy->texture->name, "stone");
    EXPECT_EQ(copy->cache, nullptr);
  }
  EXPECT_EQ(scene.send(sprite).trail, (std::list<float>{2, 8}));

  Sprite later = sprite;
  later.fade = 2s;
  later.trail = {2, 10};
  later.texture = std::make_shared<Texture>(Texture{"mud"});
  const Sprite drawn = scene.halfway(sprite, later);
  EXPECT_NEAR(drawn.fade.count(), 1.5, 1e-3);
  EXPECT_NEAR(drawn.trail.back(), 9, 1e-3);
  EXPECT_EQ(drawn.texture->name, "mud");
}

TEST_F(NetFields, AClassWithNoDefaultConstructorArrivesAndIsQuantisedAndInterpolated) {
  protocol.component<Panel>().quantise("", 0, 100, 2).interpolate();
  protocol.resource<Panel>();
  EXPECT_REFUSED(protocol.request<Panel>(), "Panel", "no default constructor");
  Scene scene(protocol);
  const auto panel = [&](float level) {
    return Panel{Gauge(level), {Gauge(0), Gauge(level)}, Gauge(level), scene.entity()};
  };
  const Panel drawn = scene.halfway(panel(0), panel(3.5F));
  for (const Gauge& gauge : {drawn.fuel, drawn.more.at(1), std::get<Gauge>(drawn.either)})
    EXPECT_NEAR(gauge.level(), 2, 1e-3);
  EXPECT_EQ(drawn.pilot, scene.copy());
  for (const float level : {1.5F, 2.5F})
    EXPECT_EQ(scene.send_resource(panel(level)).fuel.level(), level);
}

}  // namespace
}  // namespace moving
