#include <inlay/reflect.hpp>

#include "harness/catalog.hpp"

namespace bench {
namespace {

/// Each type refers to the one before it, and the schema is used between one define and the next.
void define_types(Trial& trial) {
  const std::size_t count = trial.entities() / 10;
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    inlay::Schema schema;
    inlay::World world;
    const inlay::Entity entity = world.spawn();
    schema.define("Type0", {{"owner", "Entity"}}).value();
    add_component(world, schema, entity, "Type0").value();
    const inlay::Property first = property(world, schema, entity, "Type0").value();
    trial.time([&] {
      for (std::size_t i = 1; i <= count; ++i) {
        const std::string earlier = "vector<Type" + std::to_string(i - 1) + '>';
        const inlay::Type* const type =
            *schema.define("Type" + std::to_string(i),
                           {{"points", "i32", 10}, {"speed", "f32"}, {"parts", earlier}});
        trial.check(std::uint64_t{type->bytes()}, std::uint64_t{first.text()->size()});
      }
    });
    trial.end_sample(count);
  }
}

const Registration reflect_define([](Catalog& catalog) {
  catalog.scenarios.push_back({"define", "defining a type at run time, one for every ten entities",
                               "ns per type", "inlay", 100'000});
  catalog.entries.push_back({"define", "inlay", define_types});
  catalog.targets.push_back({"define", Goal::grows, 1.5, {}, 10'000});
});

}  // namespace
}  // namespace bench
