#include <inlay/io/blueprints.hpp>

#include <algorithm>

#include "io/blueprints/compile.hpp"
#include "reflect/internal/naming.hpp"
#include "support/files.hpp"

namespace inlay {

namespace detail {

std::size_t find_word(std::string_view word, std::span<const std::string_view> known,
                      const std::string& lacking, std::size_t line, BlueprintSource& source) {
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (equal_ignoring_case(known[i], word)) return i;
  }
  const auto as_string = [](std::string_view name) { return std::string(name); };
  source.report(line, lacking + ' ' + shown(word) + '.' + suggest(known, word, as_string));
  return known.size();
}

}  // namespace detail

using namespace detail;

namespace {

using SharedSource = std::shared_ptr<const BlueprintSource>;

void parse(std::string_view bytes, BlueprintSource& source) {
  if (bytes.size() > largest_blueprint_file)
    return source.give_up(0, "it is larger than the limit of 64 MiB.");
  std::string converted;
  std::string_view text = as_utf8(bytes, converted);
  // An editor that saves a file as UTF-8 leaves its declaration alone, so valid UTF-8 wins.
  if (!is_utf8(text) && declares_latin1(text)) text = converted = latin1_to_utf8(text);
  if (const std::size_t valid = std::min(utf8_length(text), text.find('\0')); valid < text.size()) {
    return source.give_up(LineFinder(text).line_at(valid),
                          "it is not valid UTF-8. Save it as that.");
  }
  const std::string_view bare = trimmed(text);
  if (bare.empty()) return source.give_up(0, "it is empty.");
  const bool is_json = bare.find_first_of("{[/") == 0;
  is_json ? read_json_blueprints(text, source) : read_xml_blueprints(text, source);
}

/// Reads and parses a file. Returns `known` if the bytes are the same as its own.
SharedSource read_source(const std::filesystem::path& path, const SharedSource& known = nullptr) {
  Result<std::string> bytes = read_file(path, largest_blueprint_file);
  if (bytes && known && known->bytes == *bytes) return known;
  auto source = std::make_shared<BlueprintSource>();
  source->name = name_of(path);
  source->path = path;
  if (bytes) {
    source->bytes = std::move(*bytes);
    parse(source->bytes, *source);
  } else {
    source->bytes = std::string_view(bytes.error().what()).substr(source->name.size() + 2);
    source->give_up(0, source->bytes);
  }
  return source;
}

const CompiledBlueprint* find_blueprint(const BlueprintsByName& compiled,
                                        std::string_view name) noexcept {
  if (const auto exact = compiled.find(name); exact != compiled.end()) return &exact->second;
  const auto* const loose = find_named(compiled, name, &BlueprintsByName::value_type::first);
  return loose != nullptr ? &loose->second : nullptr;
}

const CompiledBlueprint& blueprint_named(const BlueprintsByName& compiled, std::string_view name) {
  if (const CompiledBlueprint* const blueprint = find_blueprint(compiled, name)) return *blueprint;
  fail("spawn: there is no blueprint " + shown(name) + '.' +
       suggest(compiled, name, &BlueprintsByName::value_type::first));
}

}  // namespace

Blueprint::Blueprint(std::string_view name) { text_.name = name; }

Blueprint& Blueprint::extends(std::string_view base) {
  text_.base = base;
  return *this;
}

Blueprint& Blueprint::named(std::string_view entity_name) {
  text_.entity_name = entity_name;
  return *this;
}

Blueprint& Blueprint::set(std::string_view path, Value value) {
  const std::string_view type = path.substr(0, path.find_first_of(".["));
  path.remove_prefix(type.size());
  if (path.starts_with('.')) path.remove_prefix(1);
  ComponentText& text = text_.components.emplace_back();
  text.type = type;
  text.properties.push_back({std::string(path), std::move(value)});
  return *this;
}

Blueprint& Blueprint::link(std::string_view relation, std::string_view target, Value data) {
  ComponentText& text = text_.components.emplace_back();
  text.type = relation;
  text.target = target;
  if (!data.is_null()) text.properties.push_back({"", std::move(data)});
  return *this;
}

Blueprint& Blueprint::child(Blueprint child) {
  text_.children.push_back(std::move(child.text_));
  return *this;
}

Blueprints::Blueprints(const Schema& schema)
    : library_(std::make_shared<BlueprintLibrary>(SharedRegistry(schema))) {}

Result<Blueprints> Blueprints::load(const Schema& schema, const std::filesystem::path& file) {
  return load(schema, std::vector{file});
}

Result<Blueprints> Blueprints::load(const Schema& schema,
                                    const std::vector<std::filesystem::path>& files) {
  BlueprintSources sources;
  for (const std::filesystem::path& file : files) sources.push_back(read_source(file));
  Blueprints blueprints(schema);
  const Result<void> done = compile_blueprints(sources, blueprints.library_);
  if (!done) return done.error();
  return blueprints;
}

Result<void> Blueprints::add_file(const std::filesystem::path& file) {
  return compile_blueprints({read_source(file)}, library_);
}

Result<void> Blueprints::add_text(std::string_view text, std::string_view source) {
  auto added = std::make_shared<BlueprintSource>();
  added->name = source;
  parse(text, *added);
  return compile_blueprints({std::move(added)}, library_);
}

Result<void> Blueprints::add(const Blueprint& blueprint) {
  auto added = std::make_shared<BlueprintSource>();
  added->name = "Blueprint(" + shown(blueprint.text_.name) + ')';
  added->blueprints.push_back(blueprint.text_);
  return compile_blueprints({std::move(added)}, library_);
}

Result<bool> Blueprints::reload() {
  BlueprintSources sources = library_->sources;
  for (SharedSource& source : sources) {
    if (!source->path.empty()) source = read_source(source->path, source);
  }
  const std::uint64_t redefinitions = library_->registry->redefinitions;
  if (sources == library_->sources && redefinitions == library_->redefinitions) {
    failed_contents_.clear();
    return false;
  }
  std::vector<std::string> contents{std::to_string(redefinitions)};
  for (const SharedSource& source : sources) contents.push_back(source->bytes);
  if (contents == failed_contents_) return false;

  auto fresh = std::make_shared<BlueprintLibrary>(library_->registry);
  const Result<void> done = compile_blueprints(sources, fresh);
  failed_contents_ = done ? std::vector<std::string>() : std::move(contents);
  if (!done) return done.error();
  library_ = std::move(fresh);
  return true;
}

bool Blueprints::has(std::string_view name) const noexcept {
  return find_blueprint(library_->compiled, name) != nullptr;
}

std::vector<std::string> Blueprints::names() const {
  std::vector<std::string> all;
  for (const auto& [name, blueprint] : library_->compiled) all.push_back(name);
  return all;
}

const void* Blueprints::find_value(std::string_view name, const TypeInfo& type) const noexcept {
  const CompiledBlueprint* const blueprint = find_blueprint(library_->compiled, name);
  if (blueprint == nullptr) return nullptr;
  for (const BlueprintComponent& component : blueprint->front().components) {
    if (same_type(*component.prototype.part.type, type)) return component.prototype.value.get();
  }
  return nullptr;
}

Entity Blueprints::spawn_one(World& world, std::string_view name, Parts overrides) const {
  const auto kept = library_;
  return spawn_blueprint(world, blueprint_named(kept->compiled, name), overrides);
}

std::vector<Entity> Blueprints::spawn_copies(World& world, std::string_view name, std::size_t count,
                                             Parts overrides) const {
  const auto kept = library_;
  return spawn_blueprint_many(world, blueprint_named(kept->compiled, name), overrides, count);
}

}  // namespace inlay
