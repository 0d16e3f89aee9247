// A plugin with its own copy of the library. It is built twice, the second time as REBUILT.

#include "core/plugin/shared.hpp"

#ifdef WITH_SAVES
#include <inlay/io.hpp>
#endif

/// Known to the plugin only.
struct Spell {
  std::string word;
#ifdef REBUILT
  int power = 7;
#endif
};

/// The host has another layout under this name.
struct Disputed {
  double value;
};

namespace {
struct Secret {
  int value;
};
}  // namespace

PLUGIN_EXPORT void spawn_labelled(inlay::World& world) {
  world.build("made by the plugin").with(Label{std::string(40, 'p')}).with(Mass{2}).spawn();
  world.spawn(Secret{1});
}

PLUGIN_EXPORT void double_masses(inlay::World& world) {
  world.each([](const Label&, Mass& mass) { mass.grams *= 2; });
}

PLUGIN_EXPORT void use_disputed(inlay::World& world) { world.spawn(Disputed{1}); }

PLUGIN_EXPORT void get_disputed(inlay::World& world) {
  static_cast<void>(world.get<Disputed>(world.query<>().single()));
}

PLUGIN_EXPORT void try_get_disputed(inlay::World& world) {
  static_cast<void>(world.try_get<Disputed>(world.query<>().single()));
}

PLUGIN_EXPORT void add_types(inlay::World& world) {
  world.resource<LentSchema>().schema->add<Label, Spell>();
}

PLUGIN_EXPORT void add_disputed(inlay::World& world) {
  world.resource<LentSchema>().schema->add<Disputed>();
}

PLUGIN_EXPORT void add_secret(inlay::World& world) {
  world.resource<LentSchema>().schema->add<Secret>();
}

PLUGIN_EXPORT void cast_spell(inlay::World& world) { world.spawn(Spell{std::string(40, 's')}); }

PLUGIN_EXPORT void end_spells(inlay::World& world) {
  world.each([&](inlay::Entity entity, const Spell&) { world.destroy(entity); });
}

#ifdef WITH_SAVES
namespace {
inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Spell, Mass>();
  return schema;
}
}  // namespace

PLUGIN_EXPORT void save_all(inlay::World& world) {
  world.edit_resource<Saved>().bytes = *inlay::save_bytes(world, make_schema());
}

/// Sets each mass to the length of its spell, times its power.
PLUGIN_EXPORT void load_and_weigh(inlay::World& world) {
  inlay::load_bytes(world, make_schema(), world.resource<Saved>().bytes).value();
  world.each([](const Spell& spell, Mass& mass) {
    mass.grams = static_cast<int>(spell.word.size());
#ifdef REBUILT
    mass.grams *= spell.power;
#endif
  });
}
#endif
