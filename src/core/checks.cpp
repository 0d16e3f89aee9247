#include "core/checks.hpp"

#include "core/image.hpp"
#include "core/versions.hpp"

namespace inlay::detail {
namespace {

std::uint32_t fingerprint(const Column& column, const void* value) noexcept {
  const std::string_view bytes(static_cast<const char*>(value), column.type.size);
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(bytes));
}

void check_block(Column& column, const Page& page, std::uint32_t segment, const char* call) {
  const std::uint32_t block = page.number << 6 | segment;
  const bool was_written = page.versions.by_block[segment] > column.fingerprints->version;
  auto& known = column.fingerprints->blocks[block];
  for (const std::uint32_t slot : SetBits(page.present[segment])) {
    const std::uint32_t now = fingerprint(column, column.value_at(block << 6 | slot));
    if (was_written) known[slot] = now;
    if (known[slot] == now) continue;
    const std::string name(column.type.name);
    fail(std::string(call) + ": the " + name + " of " +
         describe_entity(column.state, column.state.entity_at(block << 6 | slot)) +
         " was written through a kept reference. Call touch<" + name + "> after such a write, or " +
         "set Traits<" + name + ">::aliased.");
  }
}

void check_resource(Column& column, const char* call) {
  flush_dirty_resource(column);
  const std::uint32_t now = fingerprint(column, column.resource);
  Fingerprints& known = *column.fingerprints;
  if (column.resource_record.version > known.version) known.resource = now;
  if (known.resource == now) return;
  const std::string name(column.type.name);
  fail(std::string(call) + ": the resource " + name + " was written through a kept reference. " +
       "Call edit_resource<" + name + "> for each write, or set Traits<" + name + ">::aliased.");
}

}  // namespace

void check_for_missed_touches(State& state, const char* call) {
  for (const auto& column : state.columns) {
    const TypeInfo& type = column->type;
    if (!type.copyable || type.aliased || type.tag) continue;
    if (!column->fingerprints) column->fingerprints = std::make_unique<Fingerprints>();
    for (std::uint32_t number = 0; number < state.page_count(); ++number) {
      const Word open = column->blocks.in_page(number);
      if (open == 0) continue;
      Page& page = *column->pages[number];
      flush_dirty(*column, page);
      for (const std::uint32_t segment : SetBits(open)) check_block(*column, page, segment, call);
    }
    if (column->resource != nullptr && !is_always_copied(type)) check_resource(*column, call);
    column->fingerprints->version = state.version;
  }
}

}  // namespace inlay::detail
