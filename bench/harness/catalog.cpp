#include "harness/catalog.hpp"

namespace bench {
namespace {

Catalog& instance() {
  static Catalog all;
  return all;
}

}  // namespace

const Catalog& catalog() { return instance(); }

Registration::Registration(void (*add_to)(Catalog&)) { add_to(instance()); }

}  // namespace bench
