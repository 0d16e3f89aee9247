#include <dlfcn.h>
#include <gmock/gmock.h>

#include "core/plugin/shared.hpp"

struct Disputed {
  char value;
};

namespace {

using inlay::Entity;
using inlay::World;

struct Secret {
  int value;
};

class Plugin {
 public:
  explicit Plugin(const char* path) : path_(path), handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  ~Plugin() {
    dlclose(handle_);
    EXPECT_EQ(dlopen(path_, RTLD_NOW | RTLD_NOLOAD), nullptr) << "it was not unloaded";
  }

  void call(const char* name, World& world) const {
    reinterpret_cast<void (*)(World&)>(dlsym(handle_, name))(world);
  }

 private:
  const char* path_;
  void* handle_;
};

TEST(Plugin, SeesTheHostsComponentsWhicheverUsedThemFirst) {
  for (const bool host_first : {true, false}) {
    const Plugin plugin(FIRST_BUILD);
    World world;
    if (!host_first) plugin.call("spawn_labelled", world);
    const Entity ours = world.spawn(Mass{5}, Label{"host"});
    if (host_first) plugin.call("spawn_labelled", world);
    plugin.call("double_masses", world);

    const Entity theirs = world.find("made by the plugin");
    EXPECT_EQ(world.get<Mass>(ours).grams, 10);
    EXPECT_EQ(world.get<Mass>(theirs).grams, 4);
    EXPECT_EQ(world.kind(ours), world.kind(theirs));
    EXPECT_EQ(world.query<Secret>().count(), 0U);
  }
}

TEST(Plugin, WithAnotherLayoutIsRefused) {
  const Plugin plugin(FIRST_BUILD);
  World world;
  world.spawn(Disputed{});
#ifdef _LIBCPP_VERSION
  // libc++ tells types apart by address, so the plugin's Error is not the host's.
  using Thrown = std::exception;
#else
  using Thrown = inlay::Error;
#endif
  using testing::HasSubstr;
  for (const char* name : {"use_disputed", "get_disputed", "try_get_disputed"}) {
    EXPECT_THAT([&] { plugin.call(name, world); },
                testing::ThrowsMessage<Thrown>(
                    AllOf(HasSubstr("Disputed"), HasSubstr("1 bytes"), HasSubstr("8 bytes"))))
        << name;
  }
  EXPECT_EQ(world.size(), 1U);
}

TEST(Plugin, SharesTypesWithTheHostsSchema) {
  const Plugin plugin(FIRST_BUILD);
  inlay::Schema schema;
  schema.add<Label, Disputed, Secret>();
  World world;
  world.set_resource(LentSchema{&schema});
  plugin.call("add_types", world);
  EXPECT_EQ(schema.find("Spell").value()->fields()[0].type,
            schema.find("Label").value()->fields()[0].type);
  for (const char* name : {"add_disputed", "add_secret"}) {
    EXPECT_THAT([&] { plugin.call(name, world); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr("another type called")));
  }
}

TEST(Plugin, LeavesNoCodeBehindInATypeThatTheHostUses) {
  World world;
  {
    const Plugin plugin(FIRST_BUILD);
    plugin.call("spawn_labelled", world);
    world.spawn(Label{"host"});
  }
  world.restore(world.snapshot());
  EXPECT_EQ(world.get<Label>(world.find("made by the plugin")).text, std::string(40, 'p'));
  world.clear();
}

TEST(Plugin, MayComeBackWithANewLayoutOnceItsValuesAreGone) {
  World world;
  const Entity kept = world.spawn(Mass{1});
  for (const char* build : {FIRST_BUILD, SECOND_BUILD, SECOND_BUILD, FIRST_BUILD}) {
    const Plugin plugin(build);
    plugin.call("cast_spell", world);
    const inlay::Snapshot snapshot = world.snapshot();
    plugin.call("end_spells", world);
    world.restore(snapshot);
    EXPECT_EQ(world.size(), 2U);
    plugin.call("end_spells", world);
    EXPECT_EQ(world.query<>().single(), kept);
  }
}

#ifdef WITH_SAVES
TEST(Plugin, RebuiltWithANewFieldKeepsItsValuesThroughASave) {
  World world;
  world.set_resource(Saved{});
  Entity spell;
  {
    const Plugin plugin(FIRST_BUILD);
    plugin.call("cast_spell", world);
    spell = world.query<>().single();
    world.set(spell, Mass{0});
    plugin.call("save_all", world);
    plugin.call("end_spells", world);
  }
  const Plugin plugin(SECOND_BUILD);
  plugin.call("load_and_weigh", world);
  EXPECT_EQ(world.get<Mass>(spell).grams, 40 * 7);
  plugin.call("end_spells", world);
}
#endif

}  // namespace
