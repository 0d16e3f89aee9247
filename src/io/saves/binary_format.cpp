// Writes and reads binary saves. docs/formats.md gives the layout.

#include <algorithm>
#include <array>

#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"
#include "io/saves/stages.hpp"

namespace inlay::detail {
namespace {

/// The first byte is no text, and the last two show a transfer that changed line ends.
constexpr std::string_view magic = "\x89INLAY\r\n";
/// This version adds the list of gaps. A save that has none is written as version 1.
constexpr std::uint32_t version_with_gaps = 2;
constexpr std::uint32_t compressed_flag = 1;
constexpr std::size_t checksum_offset = 32;

/// What a block's first byte says.
enum BlockFlag : std::uint8_t { any_alive = 1, all_alive = 2, one_generation = 4 };

/// Often enough for a progress bar.
constexpr std::uint32_t blocks_per_report = 4096;

std::uint64_t checksum_of(std::string_view save) noexcept {
  return hash_bytes(save.substr(binary_header_size), hash_bytes(save.substr(0, checksum_offset)));
}

void write_gaps(const BlockGaps& gaps, std::string& out) {
  put_varint(out, gaps.list().size());
  std::uint32_t end = 0;
  for (const BlockGaps::Gap& gap : gaps.list()) {
    put_varint(out, gap.first - std::exchange(end, gap.end()));
    put_varint(out, gap.count);
  }
}

BlockGaps read_gaps(ByteReader& in) {
  BlockGaps gaps;
  std::uint64_t end = 0;
  for (std::uint64_t left = in.varint(); left > 0 && in.ok(); --left) {
    const std::uint64_t first = end + in.varint32();
    end = first + in.varint32();
    if (!gaps.add(first, end - first)) in.refuse("a gap between its blocks is out of range.");
  }
  return gaps;
}

void write_slots(const World& world, const Contents& contents, std::string& out) {
  put_varint(out, contents.blocks);
  for (std::uint32_t block = 0; block < contents.blocks; ++block) {
    const Word alive = entity_block(world, block).alive;
    const std::uint32_t* const generations = entity_block(world, block).generations.data();
    const bool alike = std::equal(generations, generations + 63, generations + 1);
    out += static_cast<char>((alive != 0 ? any_alive : 0) | (alive == all_bits ? all_alive : 0) |
                             (alike ? one_generation : 0));
    if (alive != 0) put_varint(out, contents.kind_of(world, block));
    if (alive != 0 && alive != all_bits) put_fixed(out, alive);
    for (std::size_t slot = 0; slot < (alike ? 1 : 64); ++slot) put_varint(out, generations[slot]);
  }
}

/// Leaves room for `gaps` between the blocks, and returns how many blocks are listed.
std::uint32_t read_slots(ByteReader& in, WorldBuilder& builder, const BlockGaps& gaps) {
  const std::uint32_t blocks = in.varint32();
  if (!in.has_room_for(blocks, 2)) return 0;
  const std::uint64_t end = std::uint64_t{blocks} + gaps.skipped();
  if (!gaps.empty() && gaps.list().back().end() > end) in.refuse("a gap lies beyond its blocks.");
  Result<void> done = builder.reserve(end * slots_per_block);
  for (const BlockGaps::Gap& gap : gaps.list()) {
    if (done && in.ok())
      done = builder.add_dead(gap.first_handle(), std::uint64_t{gap.count} * slots_per_block);
  }
  if (!done) in.refuse(done.error().what());
  std::array<std::uint32_t, 64> generations{};
  for (std::uint32_t block = 0; block < blocks && in.ok(); ++block) {
    const std::uint32_t flags = in.varint32(any_alive | all_alive | one_generation);
    std::uint32_t kind = 0;
    Word alive = 0;
    if ((flags & any_alive) != 0) {
      kind = in.varint32();
      alive = (flags & all_alive) != 0 ? all_bits : in.fixed<Word>();
      if (kind >= builder.kind_count()) in.refuse("a block has a kind that is not listed.");
    }
    Word unborn = 0;
    if ((flags & one_generation) != 0) {
      generations.fill(in.varint32());
      unborn = generations[0] == 0 ? all_bits : 0;
    } else {
      for (std::uint32_t slot = 0; slot < 64; ++slot) {
        generations[slot] = in.varint32();
        unborn |= Word{generations[slot] == 0} << slot;
      }
    }
    if ((alive & unborn) != 0) in.refuse("a living entity has generation zero.");
    if (in.ok()) builder.set_block(gaps.to_saved(block), kind, alive, generations.data());
  }
  return blocks;
}

/// A block is twice its distance from the one before, plus one if it has a word of its own and not
/// that of the living. Zero ends the table.
Outcome write_table(const World& world, const Table& table, std::string& out) {
  const ColumnView column = table.column;
  Outcome problem;
  out += column.resource() != nullptr ? '\1' : '\0';
  if (column.resource() != nullptr) problem = encode_value(*table.shape, column.resource(), out);
  std::uint32_t next = 0;
  for (const std::uint32_t block : column.blocks()) {
    const Word slots = column.present(block);
    if (problem) break;
    const bool own_word = slots != entity_block(world, block).alive;
    put_varint(out, 2 * std::uint64_t{block + 1 - std::exchange(next, block + 1)} + own_word);
    if (own_word) put_fixed(out, slots);
    if (table.shape != nullptr) problem = encode_block(*table.shape, column, block, slots, out);
  }
  out += '\0';
  return problem;
}

/// Returns a problem that names the table. Any other is left in `in`.
Outcome read_table(ByteReader& in, WorldBuilder& builder, std::size_t table, std::uint32_t blocks,
                   const BlockGaps& gaps, const Loader& loader) {
  const Shape* const shape = builder.tables()[table].shape;
  if (in.varint(1) != 0 && in.has_room_for(1, shape != nullptr ? facts_of(*shape).packed : 0)) {
    if (Outcome problem = builder.decode_resource(table, in)) return problem;
  }
  std::uint32_t next = 0;
  while (const std::uint64_t step = in.varint(2 * std::uint64_t{blocks - next} + 1)) {
    if (step == 1) return problem_in(builder.tables()[table], {}, {"a block is given twice."});
    next += static_cast<std::uint32_t>(step / 2);
    const std::uint32_t block = gaps.to_saved(next - 1);
    const Word slots =
        step % 2 != 0 ? in.fixed<Word>() : entity_block(builder.world(), block).alive;
    if (!in.ok()) break;
    if (Outcome problem = builder.decode_block(table, block, slots, in)) return problem;
    if (next % blocks_per_report == 0) loader.report(in.share_read());
  }
  return {};
}

/// Enough for all plain values, so that the buffer seldom has to move.
std::size_t likely_size(const Contents& contents) {
  std::size_t size = binary_header_size + 16 * std::size_t{contents.blocks};
  for (const Table& table : contents.tables) {
    const std::size_t each = table.shape != nullptr ? facts_of(*table.shape).packed : 0;
    for (const std::uint32_t block : table.column.blocks()) {
      size += 16 + each * count_bits(table.column.present(block));
    }
  }
  return size;
}

/// Fills in the header, for which `save` starts with room.
void write_header(std::string& save, std::uint32_t version, bool compressing) {
  const std::uint64_t size = save.size() - binary_header_size;
  if (compressing) {
    std::string packed(binary_header_size, '\0');
    compress(std::string_view(save).substr(binary_header_size), packed);
    save = std::move(packed);
    save.shrink_to_fit();
  }
  std::string header(magic);
  put_fixed(header, version);
  put_fixed(header, compressing ? compressed_flag : 0U);
  put_fixed(header, size);
  put_fixed(header, std::uint64_t{save.size() - binary_header_size});
  std::ranges::copy(header, save.begin());
  put_fixed(header, checksum_of(save));
  std::ranges::copy(header, save.begin());
}

struct Payload {
  std::uint32_t version = 0;
  std::string_view bytes;
};

/// The payload lies in `save` or else in `unpacked`.
Result<Payload> read_header(std::string_view save, std::uint64_t max_bytes, std::string& unpacked) {
  ByteReader in(save);
  in.bytes(magic.size());
  const auto version = in.fixed<std::uint32_t>();
  if (version > version_with_gaps) return Error(newer_format(version, version_with_gaps));
  const auto flags = in.fixed<std::uint32_t>();
  const auto size = in.fixed<std::uint64_t>();
  const auto stored = in.fixed<std::uint64_t>();
  const auto checksum = in.fixed<std::uint64_t>();
  if (!in.ok() || stored > in.left()) return Error("it is cut short, or its header is damaged.");
  if (checksum != checksum_of(save)) return Error("it is damaged: its checksum does not match.");
  if (version == 0 || flags > compressed_flag || stored != in.left() ||
      (flags == 0 && size != stored)) {
    return Error("its header is damaged.");
  }
  if (size > max_bytes) return Error(too_many_bytes(size, max_bytes));
  if (flags == 0) return Payload{version, in.bytes(stored)};
  Result<std::string> bytes = decompress(in.bytes(stored), size);
  if (!bytes) return bytes.error();
  unpacked = std::move(*bytes);
  return Payload{version, unpacked};
}

}  // namespace

bool looks_binary(std::string_view bytes) noexcept {
  return !bytes.empty() && magic.starts_with(bytes.substr(0, magic.size() - 2));
}

std::uint64_t size_after_header(std::string_view header) noexcept {
  std::uint64_t size = 0;
  header.copy(reinterpret_cast<char*>(&size), sizeof size, checksum_offset - sizeof size);
  return size;
}

Result<std::string> write_binary(const World& world, const SavePlan& plan,
                                 const SaveOptions& options) {
  const std::string& manifest = plan.manifest_text;
  const std::size_t expected = likely_size(plan.contents) + manifest.size() + 1024;
  std::string save;
  save.reserve(expected);
  save.resize(binary_header_size);
  put_text(save, manifest);
  if (!plan.gaps.empty()) write_gaps(plan.gaps, save);
  write_slots(world, plan.contents, save);
  for (const Table& table : plan.contents.tables) {
    const Outcome problem = write_table(world, table, save);
    if (problem) return problem->error(table.name);
    if (options.progress) {
      options.progress(
          std::min(static_cast<double>(save.size()) / static_cast<double>(expected), 0.99));
    }
  }
  write_header(save, plan.gaps.empty() ? format_version : version_with_gaps, options.compress);
  return save;
}

Result<void> read_binary(std::string_view bytes, Loader& loader) {
  std::string unpacked;
  const Result<Payload> payload = read_header(bytes, loader.options().max_bytes, unpacked);
  if (!payload) return loader.error(payload.error().what());
  ByteReader in(payload->bytes);
  const Result<Manifest> manifest = parse_manifest(in.text());
  if (!manifest) return loader.error(manifest.error().what());
  const Result<WorldBuilder*> builder = loader.begin(
      *manifest, payload->bytes.size(), unpacked.empty() ? "binary" : "binary, compressed");
  if (!builder) return builder.error();

  BlockGaps gaps = payload->version >= version_with_gaps ? read_gaps(in) : BlockGaps();
  if (loader.close_gaps(gaps)) gaps = {};
  const std::uint32_t blocks = read_slots(in, **builder, gaps);
  if (!in.ok()) return loader.error(in.problem());
  for (std::size_t table = 0; table < manifest->tables.size(); ++table) {
    const Outcome problem = read_table(in, **builder, table, blocks, gaps, loader);
    if (problem) return loader.error(problem->what);
    if (!in.ok()) return loader.error((*builder)->tables()[table].name + ": " + in.problem());
  }
  if (in.left() != 0) return loader.error("there are bytes after its last table.");
  return {};
}

}  // namespace inlay::detail
