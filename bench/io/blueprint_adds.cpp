// What it costs to add many blueprints from code, one at a time.

#include <inlay/io.hpp>
#include <inlay/reflect.hpp>

#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Armour {
  std::uint32_t points = 0;
};

void add_blueprints(Trial& trial) {
  inlay::Schema schema;
  schema.add<Armour>("Armour");
  const std::size_t count = trial.entities() / 25;
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    inlay::Blueprints all(schema);
    all.add(inlay::Blueprint("unit").with(Armour{})).value();
    trial.time([&] {
      for (std::size_t i = 0; i < count; ++i) {
        all.add(inlay::Blueprint(std::to_string(i)).extends("unit").set("Armour.points", i))
            .value();
      }
    });
    trial.end_sample(count);
    trial.check(*all.try_get<Armour>(std::to_string(count - 1)));
  }
}

const Registration io_blueprint_adds([](Catalog& catalog) {
  catalog.scenarios.push_back({"blueprint-add",
                               "adding a blueprint for each 25 entities, one by one",
                               "ns per blueprint", "inlay", 100'000});
  catalog.entries.push_back({"blueprint-add", "inlay", add_blueprints});
  catalog.targets.push_back({"blueprint-add", Goal::grows, 1.5, {}, 10'000});
});

}  // namespace
}  // namespace bench
