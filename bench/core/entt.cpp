#include "core/entries.hpp"
#include "core/entt_world.hpp"

namespace bench {
namespace {

// The default handle has 20 bits of index. Only larger worlds pay for 64-bit handles.
enum class WideEntity : std::uint64_t {};
constexpr std::size_t default_limit = entt::entt_traits<entt::entity>::entity_mask - 1;

template <Usage Style>
using EnttSide = Side<EnttWorld<entt::entity, Style>, EnttWorld<WideEntity, Style>, default_limit>;

const Registration core_entt([](Catalog& catalog) {
  EnttSide<Usage::views>(catalog, "entt-views").add_all();
  EnttSide<Usage::groups>(catalog, "entt-groups").add_all();
  EnttSide<Usage::registry>(catalog, "entt-registry").add_calls();
});

}  // namespace
}  // namespace bench
