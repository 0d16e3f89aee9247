// Two sides that disagree, for the test that a wrong checksum fails the run.

#include "harness/catalog.hpp"

namespace bench {
namespace {

void visit(Trial& trial, std::size_t first) {
  trial.time([&] {
    for (std::size_t i = first; i < trial.entities(); ++i) trial.check(i);
  });
  trial.end_sample(trial.entities());
}

const Registration harness_mismatch_test([](Catalog& catalog) {
  catalog.scenarios.push_back({"visit", "visiting every entity"});
  catalog.entries.push_back({"visit", "inlay", [](Trial& trial) { visit(trial, 0); }});
  catalog.entries.push_back({"visit", "skips-one", [](Trial& trial) { visit(trial, 1); }});
});

}  // namespace
}  // namespace bench
