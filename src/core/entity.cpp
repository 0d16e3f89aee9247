#include <inlay/core/entity.hpp>
#include <inlay/core/global_id.hpp>

#include <ostream>

namespace inlay {

std::string to_string(Entity entity) {
  if (!entity) return "null";
  return std::to_string(entity.index()) + 'v' + std::to_string(entity.generation());
}

std::ostream& operator<<(std::ostream& out, Entity entity) { return out << to_string(entity); }

std::string to_string(GlobalId id) {
  return std::to_string(id.high) + ':' + std::to_string(id.low);
}

std::ostream& operator<<(std::ostream& out, GlobalId id) { return out << to_string(id); }

}  // namespace inlay
