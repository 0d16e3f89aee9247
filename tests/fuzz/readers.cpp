#include <inlay/history.hpp>
#include <inlay/sql.hpp>

#include "fuzz/readers.hpp"
#include "history/chunks.hpp"
#include "io/internal/packing.hpp"
#include "io/town.hpp"
#include "support/bytes.hpp"

namespace fuzz {
namespace {

using inlay::World;
using inlay::detail::put_fixed;
using Seeds = std::vector<std::string>;

const inlay::LoadOptions limits{.max_bytes = 64 << 20, .max_slots = 1 << 16};

/// Whatever was accepted can be saved, read again the same, and taken apart.
void exercise(World& world, const inlay::Schema& schema) {
  const auto bytes = inlay::save_bytes(world, schema, {.compress = false});
  if (bytes) {
    const inlay::OpenedSave again = *inlay::open_save_bytes(*bytes);
    if (inlay::hash(again.world, again.schema) != inlay::hash(world, schema))
      throw std::logic_error("a save changed");
    static_cast<void>(inlay::save_bytes(world, schema, {.format = inlay::SaveFormat::json}));
  }
  world.clear();
}

bool read_save(std::string_view bytes) {
  if (auto opened = inlay::open_save_bytes(bytes, limits)) exercise(opened->world, opened->schema);
  World world;
  if (inlay::merge_bytes(world, town::schema(), bytes, limits)) exercise(world, town::schema());
  if (!inlay::load_bytes(world, town::schema(), bytes, limits)) return false;
  if (world.has_resource<town::Gate>() && world.has_resource<inlay::Random>() &&
      world.has_resource<town::Chronicle>()) {
    world.set_resource(town::Gate{});
    town::run(world, 8);
  }
  exercise(world, town::schema());
  return true;
}

/// The first byte is 1 if the rest is compressed, and 2 if it has gaps. The header is made to fit,
/// or nothing would get past its checksum.
bool read_binary(std::string_view bytes) {
  if (bytes.size() < 3) return false;
  const bool compressed = bytes[0] == 1;
  const std::string_view payload = bytes.substr(3);
  std::string save = "\x89INLAY\r\n";
  put_fixed(save, std::uint32_t{bytes[0] == 2 ? 2U : 1U});
  put_fixed(save, std::uint32_t{compressed});
  put_fixed(save, std::uint64_t{
                      compressed ? inlay::detail::ByteReader(bytes.substr(1)).fixed<std::uint16_t>()
                                 : payload.size()});
  put_fixed(save, std::uint64_t{payload.size()});
  put_fixed(save, inlay::detail::hash_bytes(payload, inlay::detail::hash_bytes(save)));
  return read_save(save.append(payload));
}

/// A few entities out of so many that the save has gaps.
std::string partial_seed(inlay::SaveFormat format) {
  World world = town::make_world(25);
  std::vector<inlay::Entity> only = world.query<const town::Citizen>().entities();
  only.push_back(world.spawn_many(9000, Frozen{}).back());
  return *inlay::save_bytes(world, town::schema(), {format, false, only});
}

Seeds json_seeds() {
  return {town::text_of(town::make_world(25)), partial_seed(inlay::SaveFormat::json)};
}

Seeds binary_seeds() {
  Seeds seeds;
  for (const bool compress : {false, true}) {
    const std::string save =
        *inlay::save_bytes(town::make_world(25), town::schema(), {.compress = compress});
    seeds.push_back(static_cast<char>(compress) + save.substr(16, 2) + save.substr(40));
  }
  seeds.push_back("\2.." + partial_seed(inlay::SaveFormat::binary).substr(40));
  return seeds;
}

bool read_blueprints(std::string_view bytes) {
  inlay::Blueprints blueprints(town::schema());
  if (!blueprints.add_text(bytes)) return false;
  World world;
  for (const std::string& name : blueprints.names()) blueprints.spawn(world, name);
  exercise(world, town::schema());
  return true;
}

Seeds xml_seeds() {
  return {
      R"(<Blueprints><Blueprint Name="a" EntityName="e"><Components><Component Type="Everything"><Properties>
<Property Name="items" Value="rope; 2; gem; 3"/><Property Name="owner" Value="b/c"/><Property Name="position.x">1,5</Property>
<Property Name="prices" Value='{"gold": 3}'/><Property Name="prize" Value="{string: x}"/></Properties></Component></Components>
<Children><Blueprint Name="b"><Links><Link Type="Likes" Target=".." Value="why"/></Links>
<Children><Blueprint Name="c"/></Children></Blueprint></Children></Blueprint><Blueprint Name="d" Extends="a"/></Blueprints>)"};
}

Seeds json_blueprint_seeds() {
  return {
      R"({"blueprints": [{"name": "a", "components": {"Frozen": null, "Everything": {"seams": [[[1, 2], "gold"]],
"held": {"name": "x"}, "mass": 1.5, "pairs": 2, "owner": "b"}}, "children": [{"name": "b", "links": [{"type": "Targets",
"target": "..", "properties": {}}]}]}, {"name": "d", "extends": "a", "entity_name": "e"}]})"};
}

bool read_sqlite(std::string_view bytes) {
  static const Folder folder;
  auto opened = inlay::open_sqlite(folder.write("fuzz.sqlite", bytes), limits);
  if (opened) exercise(opened->world, opened->schema);
  return opened.has_value();
}

bool run_sql(std::string_view text) {
  World world = town::make_world(12);
  const std::uint64_t before = inlay::hash(world, town::schema());
  const bool ran = inlay::Sql(world, town::schema())
                       .run(text, {}, {.max_seconds = 0.5, .max_bytes = 1 << 20})
                       .has_value();
  if (!ran && inlay::hash(world, town::schema()) != before)
    throw std::logic_error("a failed statement changed the world");
  exercise(world, town::schema());
  return ran;
}

Seeds sql_seeds() {
  return {"SELECT * FROM Everything JOIN entities ON id = entity LEFT JOIN Likes ON target = id",
          "UPDATE Everything SET items = '[{\"name\": \"a\", \"count\": 1}]', ore = 'gold', mass = "
          "'nan', owner = '1v1'",
          "INSERT OR REPLACE INTO Likes (source, target, why) SELECT a.id, b.id, 'x' FROM entities "
          "a, entities b",
          "UPDATE entities SET parent = nullif((SELECT min(id) FROM entities), id), name = "
          "handle(id), disabled = 1",
          "DELETE FROM entity_components WHERE component = 2",
          "UPDATE resources SET value = value"};
}

/// The checksums are made to fit.
bool read_recording(std::string_view bytes) {
  std::string file(bytes);
  inlay::detail::ByteReader in(bytes);
  for (in.bytes(12); in.left() != 0;) {
    const std::size_t start = bytes.size() - in.left();
    in.bytes(1);
    in.text();
    const std::size_t end = bytes.size() - in.left();
    if (in.bytes(4).empty()) break;
    std::string checksum;
    put_fixed(checksum, inlay::detail::chunk_checksum(bytes.substr(start, end - start), start));
    file.replace(end, 4, checksum);
  }
  const auto recording = inlay::Recording::open_bytes(file, limits);
  if (!recording) return false;
  World world;
  auto playback = inlay::Playback::start(world, town::schema(), *recording, [](World&) {});
  if (!playback) return false;
  for (int i = 0; i < 60; ++i) static_cast<void>(playback->step());
  static_cast<void>(playback->step_back());
  exercise(world, town::schema());
  return true;
}

constexpr Reader all[] = {
    {"binary_save", read_binary, binary_seeds},
    {"json_save", read_save, json_seeds},
    {"xml_blueprints", read_blueprints, xml_seeds},
    {"json_blueprints", read_blueprints, json_blueprint_seeds},
    {"sqlite_file", read_sqlite,
     [] { return Seeds{bytes_of(TESTS_FOLDER "io/files/town-1.sqlite")}; }},
    {"sql_statement", run_sql, sql_seeds},
    {"recording", read_recording,
     [] { return Seeds{bytes_of(TESTS_FOLDER "history/files/town-1.replay")}; }},
};

}  // namespace

std::vector<Reader> readers() {
  std::vector<Reader> found = message_readers();
  found.insert(found.end(), std::begin(all), std::end(all));
  return found;
}

}  // namespace fuzz
