#include <gmock/gmock.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <inlay/dynamic.hpp>
#include <inlay/inlay.hpp>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>

#include "entity_panel.hpp"
#include "headless.hpp"

namespace imgui_test {

using editor::Headless;
using inlay::Entity;
using testing::HasSubstr;
using testing::Not;

enum class Team { red, green, blue, yellow };
enum class Resists : std::uint8_t { fire = 1, frost = 2, acid = 4 };

struct Point {
  int x = 0, y = 0;
};

/// It is written as its text, which must start with a `#`.
struct Channel {
  std::string text = "#all";
};

struct Scalars {
  std::uint8_t small = 7;
  std::uint64_t large = 8;
  std::int64_t debt = 9;
  float single = 0.1F;
  double precise = 0.25;
  float volume = 0.5F;
  int serial = 417;
  int secret = 0;
  bool awake = false;
  std::string motto = "hello";
  Team team = Team::red;
  Resists resists = Resists::fire;
  Entity target;
  Channel channel;
};

struct Containers {
  std::array<int, 2> pair = {11, 12};
  std::vector<Point> route = {{21, 22}, {23, 24}};
  std::set<int> keys = {0, 31};
  std::map<std::string, Point> places = {{"home", {41, 42}}};
  std::optional<std::optional<int>> maybe;
  std::variant<int, Point> goal = 51;
};

struct Texture {
  std::string file;
};

struct Layer {
  std::shared_ptr<Texture> texture;
  int cache = 0;
};

struct Sprite {
  char tag[4] = "orc";
  std::chrono::milliseconds delay{71};
  std::vector<Layer> layers;
};

struct Marker {};
struct Climate {
  int heat = 0;
};

class Panel : public testing::Test {
 protected:
  Panel() {
    schema_.add<Channel>()
        .usage(inlay::Usage::part)
        .as<std::string>([](const Channel& channel) { return channel.text; },
                         [](const std::string& text) {
                           return text.starts_with('#') ? std::optional(Channel{text})
                                                        : std::nullopt;
                         });
    schema_.add<Scalars>()
        .range("volume", 0, 1)
        .description("volume", "Loudness")
        .read_only("serial")
        .hidden("secret");
    schema_.add<Containers, Marker>();
    schema_.add<Climate>().usage(inlay::Usage::resource);
    world_.set_name(hero_, "hero");
    panel_.select(hero_);
  }

  template <class T>
  const T& show() {
    const T& component = world_.emplace<T>(hero_);
    user_.settle();
    return component;
  }

  void click(const std::vector<std::string_view>& words) { user_.click(user_.find(words)); }
  void type(const std::vector<std::string_view>& words, const std::string& text) {
    user_.type(user_.find(words), text);
  }
  /// A checkbox has no words, but starts its column, as the "size" of the first container does.
  void click_in_column(std::string_view label, std::string_view column, float rightward = 0) {
    user_.click({user_.find({column}).x + rightward, user_.find({label}).y});
  }
  std::string text(const char* path) {
    return *inlay::property(world_, schema_, hero_, path)->text();
  }

  inlay::Schema schema_;
  inlay::World world_;
  Entity hero_ = world_.spawn();
  editor::EntityPanel panel_{world_, schema_};
  /// What the game does in each frame in which a text box is open.
  std::function<void()> while_typing_ = [] {};
  Headless user_{[this] {
    if (ImGui::GetIO().WantTextInput) while_typing_();
    panel_.draw();
  }};
};

TEST_F(Panel, ListsFiltersAndSelectsEntitiesAndOutlivesThem) {
  const Entity sleeper = world_.build("sleeper").with(Marker{}).spawn();
  world_.disable(sleeper);
  user_.settle();
  type({"Search"}, "sle");
  EXPECT_THAT(user_.text(), Not(HasSubstr("hero")));
  click({"sleeper"});
  EXPECT_EQ(panel_.selected(), sleeper);
  EXPECT_THAT(user_.text(), HasSubstr("Marker"));
  world_.destroy(sleeper);
  user_.settle();
  EXPECT_THAT(user_.text(), Not(HasSubstr("Marker")));
}

TEST_F(Panel, NumbersAreShownAndTypedExactly) {
  const auto& now = show<Scalars>();
  type({"large", "8"}, "18446744073709551615");
  type({"debt", "9"}, "-9007199254740993");
  type({"single", "0.1"}, "16777215");
  type({"precise", "0.25"}, "0.30000000000000004");
  EXPECT_EQ(now.large, UINT64_MAX);
  EXPECT_EQ(now.debt, -9007199254740993);
  EXPECT_EQ(now.single, 16777215.0F);
  EXPECT_EQ(now.precise, 0.1 + 0.2);
  EXPECT_THAT(user_.text(), HasSubstr("16777215 precise 0.30000000000000004"));
}

TEST_F(Panel, AnEditIsWrittenOnceAndNotAtAllIfItIsRefusedOrCancelled) {
  const auto& now = show<Scalars>();
  int changes = 0;
  world_.on_change<Scalars>([&](inlay::World&, Entity) { ++changes; });
  type({"small", "7"}, "300");
  EXPECT_THAT(user_.text(), HasSubstr("Scalars.small: expected a whole number from 0 to 255"));
  type({"#all"}, "quiet");
  EXPECT_THAT(user_.text(), HasSubstr("Scalars.channel: "));
  user_.type(user_.find({"small", "7"}), "12", Headless::Key::escape);
  user_.type(user_.find({"hello"}), "goodbye", Headless::Key::escape);
  EXPECT_EQ(changes, 0);

  type({"small", "7"}, "200");
  EXPECT_EQ(now.small, 200);
  EXPECT_EQ(changes, 1);
  EXPECT_THAT(user_.text(), Not(HasSubstr("expected")));
}

TEST_F(Panel, ATextBoxThatIsLeftAsItWasKeepsWhatTheGameWroteMeanwhile) {
  const auto& now = show<Scalars>();
  int frames = 0;
  while_typing_ = [&] {
    if (frames++ != 0) return;
    world_.edit<Scalars>(hero_).debt += 41;
    world_.edit<Scalars>(hero_).motto += '!';
  };
  user_.type(user_.find({"debt", "9"}), "12", Headless::Key::escape);
  EXPECT_EQ(now.debt, 50);
  frames = 0;
  type({"hello!"}, "hello!");
  EXPECT_EQ(now.motto, "hello!!");
  frames = 0;
  type({"debt", "91"}, "12");
  EXPECT_EQ(now.debt, 12);
}

TEST_F(Panel, DropsWhatIsBeingTypedIfTheFieldChangesItsType) {
  schema_.define("Mana", {{"points", "f32", 4}}).value();
  inlay::add_component(world_, schema_, hero_, "Mana").value();
  user_.settle();
  bool has_fraction = false;
  while_typing_ = [&] {
    if (has_fraction)
      inlay::dynamic::redefine(world_, schema_, "Mana", {{"points", "i32"}}).value();
    has_fraction = !ImGui::GetIO().InputQueueCharacters.empty() &&
                   ImGui::GetIO().InputQueueCharacters.back() == '5';
  };
  type({"points", "4"}, "2.25");
  EXPECT_EQ((*schema_.find("Mana"))->fields()[0].type->name(), "i32");
  EXPECT_EQ(text("Mana"), "{points: 4}");
}

TEST_F(Panel, FollowsAFieldsHints) {
  const auto& now = show<Scalars>();
  EXPECT_THAT(user_.text(), Not(HasSubstr("secret")));
  type({"serial", "417"}, "11");
  EXPECT_EQ(now.serial, 417);
  user_.hover(user_.find({"volume"}));
  EXPECT_THAT(user_.text(), HasSubstr("Loudness f32, from 0 to 1"));
  user_.drag(user_.find({"volume", "0.5"}), -150);
  EXPECT_EQ(now.volume, 0);
  type({"volume", "0"}, "25");
  EXPECT_EQ(now.volume, 1);
}

TEST_F(Panel, EditsEveryOtherScalar) {
  const auto& now = show<Scalars>();
  click_in_column("awake", "hello");
  type({"hello"}, std::string(5000, 'x'));
  type({"#all"}, "#team");
  click({"red"});
  click({"blue"});
  click({"null"});
  click({"null", "null", "hero"});
  click({"fire"});
  click({"acid"});
  EXPECT_TRUE(now.awake);
  EXPECT_EQ(now.motto, std::string(5000, 'x'));
  EXPECT_EQ(now.channel.text, "#team");
  EXPECT_EQ(now.team, Team::blue);
  EXPECT_EQ(now.target, hero_);
  EXPECT_EQ(text("Scalars.resists"), "fire|acid");
}

TEST_F(Panel, EditsInsertsIntoAndErasesFromLists) {
  show<Containers>();
  click({"pair"});
  type({"12"}, "13");
  EXPECT_EQ(text("Containers.pair"), "[11, 13]");
  EXPECT_THAT(user_.text(), Not(HasSubstr("Append")));

  click({"route"});
  type({"24"}, "25");
  click({"22", "+"});
  EXPECT_EQ(text("Containers.route"), "[{x: 21, y: 22}, {x: 0, y: 0}, {x: 23, y: 25}]");
  click({"route", "-"});
  click({"Append"});
  EXPECT_EQ(text("Containers.route"), "[{x: 0, y: 0}, {x: 23, y: 25}, {x: 0, y: 0}]");
}

TEST_F(Panel, EditsSetsAndMaps) {
  show<Containers>();
  click({"keys"});
  click({"new", "+"});
  EXPECT_THAT(user_.text(), HasSubstr("twice"));
  type({"new", "0"}, "32");
  click({"new", "+"});
  type({"31"}, "39");
  click({"keys", "-"});
  EXPECT_EQ(text("Containers.keys"), "[32, 39]");

  click({"keys"});
  click({"places"});
  type({"42"}, "43");
  type({"home"}, "base");
  click({"new", "+"});
  EXPECT_EQ(text("Containers.places"), R"({"": {x: 0, y: 0}, "base": {x: 41, y: 43}})");
}

TEST_F(Panel, EditsOptionalsAndVariants) {
  const auto& now = show<Containers>();
  click_in_column("maybe", "size");
  EXPECT_EQ(text("Containers.maybe"), "[none]");
  click_in_column("maybe", "size", 30);
  type({"maybe", "0"}, "61");
  EXPECT_EQ(now.maybe, 61);
  click_in_column("maybe", "size");
  EXPECT_FALSE(now.maybe);

  type({"51"}, "52");
  EXPECT_EQ(std::get<int>(now.goal), 52);
  click({"goal", "i32"});
  click({"Point"});
  click({"goal"});
  type({"goal", "y", "0"}, "53");
  EXPECT_EQ(text("Containers.goal"), "{Point: {x: 0, y: 53}}");
}

TEST_F(Panel, EditsTextDurationsAndPointersAndKeepsWhatIsSkipped) {
  schema_.add<std::shared_ptr<Texture>>("TexturePtr")
      .as<std::string>(
          [](const std::shared_ptr<Texture>& texture) { return texture ? texture->file : ""; },
          [](const std::string& file) { return std::make_shared<Texture>(Texture{file}); });
  schema_.add<Layer>().skip("cache");
  schema_.add<Sprite>().text("tag");
  const auto& now = show<Sprite>();
  const auto skin = std::make_shared<Texture>(Texture{"skin"});
  world_.edit<Sprite>(hero_).layers = {{skin, 1}, {std::make_shared<Texture>(Texture{"hat"}), 2}};

  type({"orc"}, "goblin");
  type({"orc"}, "elf");
  type({"71"}, "72");
  click({"layers"});
  type({"hat"}, "helm");
  EXPECT_STREQ(now.tag, "elf");
  EXPECT_EQ(now.delay.count(), 72);
  EXPECT_EQ(now.layers[0].texture, skin);
  EXPECT_EQ(now.layers[1].texture->file, "helm");
  EXPECT_EQ(now.layers[1].cache, 2);

  click({"layers", "+"});
  EXPECT_EQ(text("Sprite.layers"), R"([{texture: ""}, {texture: "skin"}, {texture: "helm"}])");
  for (const Layer& layer : now.layers) EXPECT_EQ(layer.cache, 0);
}

TEST_F(Panel, AddsOnlyComponentsThatAreMissingAndRemovesThem) {
  schema_.define("Mana", {{"points", "i32", 10}}).value();
  show<Marker>();
  click({"Add"});
  EXPECT_THAT(user_.text(), testing::EndsWith("Add a component Containers Mana Scalars "));
  click({"Mana"});
  type({"points", "10"}, "11");
  EXPECT_EQ(text("Mana"), "{points: 11}");

  // A header's close button is at its right end.
  user_.click({ImGui::GetIO().DisplaySize.x - 18, user_.find({"Marker"}).y});
  EXPECT_FALSE(world_.has<Marker>(hero_));
}

}  // namespace imgui_test
