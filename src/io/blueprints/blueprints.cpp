#include <inlay/io/blueprints.hpp>

#include <algorithm>

#include "io/blueprints/compile.hpp"
#include "reflect/internal/naming.hpp"
#include "support/files.hpp"

namespace inlay {

namespace detail {

/// It does not change while it is shared, by copies of a Blueprints or by a spawn that is running.
/// So a spawn outlasts a reload from its own observers.
struct BlueprintLibrary {
  SharedRegistry registry;
  CompiledBlueprints compiled;
};

std::size_t find_word(std::string_view word, std::span<const std::string_view> known,
                      const std::string& lacking, std::size_t line, BlueprintSource& source) {
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (equal_ignoring_case(known[i], word)) return i;
  }
  const auto as_string = [](std::string_view name) { return std::string(name); };
  source.problems.push_back(
      {lacking + ' ' + shown(word) + '.' + suggest(known, word, as_string), line});
  return known.size();
}

}  // namespace detail

using namespace detail;

namespace {

using Library = std::shared_ptr<BlueprintLibrary>;
using SharedSource = std::shared_ptr<const BlueprintSource>;

void parse(std::string_view bytes, BlueprintSource& source) {
  const auto give_up = [&](std::size_t line, const char* why) {
    source.problems.push_back({why, line});
    source.cut_short = true;
  };
  if (bytes.size() > largest_blueprint_file)
    return give_up(0, "it is larger than the limit of 64 MiB.");
  std::string converted;
  std::string_view text = as_utf8(bytes, converted);
  // An editor that saves a file as UTF-8 leaves its declaration alone, so valid UTF-8 wins.
  if (!is_utf8(text) && declares_latin1(text)) text = converted = latin1_to_utf8(text);
  if (const std::size_t valid = std::min(utf8_length(text), text.find('\0')); valid < text.size()) {
    return give_up(LineFinder(text).line_at(valid), "it is not valid UTF-8. Save it as that.");
  }
  const std::string_view bare = trimmed(text);
  if (bare.empty()) return give_up(0, "it is empty.");
  const bool is_json = bare.find_first_of("{[/") == 0;
  is_json ? read_json_blueprints(text, source) : read_xml_blueprints(text, source);
}

/// `known` is kept if the file has not changed.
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
    source->problems.push_back({source->bytes, 0});
    source->cut_short = true;
  }
  return source;
}

Result<void> replace(Library& library, const BlueprintSources& sources) {
  auto fresh = std::make_shared<BlueprintLibrary>(BlueprintLibrary{library->registry, {}});
  Result<void> done = compile_blueprints(*fresh->registry, sources, fresh->compiled);
  if (done) library = std::move(fresh);
  return done;
}

Result<void> add_source(Library& library, SharedSource source) {
  // Dropping the copy orders this thread after any other that has dropped its own.
  const bool is_shared = Library(library).use_count() > 2;
  Library own = is_shared ? std::make_shared<BlueprintLibrary>(*library) : library;
  Result<void> done = compile_blueprints(*own->registry, {std::move(source)}, own->compiled);
  if (done) library = std::move(own);
  return done;
}

const Recipe* find_recipe(const Recipes& recipes, std::string_view name) noexcept {
  if (const auto exact = recipes.find(name); exact != recipes.end()) return &exact->second;
  const auto* const loose = find_named(recipes, name, &Recipes::value_type::first);
  return loose != nullptr ? &loose->second : nullptr;
}

const Recipe& recipe_of(const Recipes& recipes, std::string_view name) {
  if (const Recipe* const recipe = find_recipe(recipes, name)) return *recipe;
  fail("spawn: there is no blueprint " + shown(name) + '.' +
       suggest(recipes, name, &Recipes::value_type::first));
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
    : library_(std::make_shared<BlueprintLibrary>(BlueprintLibrary{SharedRegistry(schema), {}})) {}

Result<Blueprints> Blueprints::load(const Schema& schema, const std::filesystem::path& file) {
  return load(schema, std::vector{file});
}

Result<Blueprints> Blueprints::load(const Schema& schema,
                                    const std::vector<std::filesystem::path>& files) {
  BlueprintSources sources;
  for (const std::filesystem::path& file : files) sources.push_back(read_source(file));
  Blueprints blueprints(schema);
  const Result<void> done = replace(blueprints.library_, sources);
  if (!done) return done.error();
  return blueprints;
}

Result<void> Blueprints::add_file(const std::filesystem::path& file) {
  return add_source(library_, read_source(file));
}

Result<void> Blueprints::add_text(std::string_view text, std::string_view source) {
  auto added = std::make_shared<BlueprintSource>();
  added->name = source;
  parse(text, *added);
  return add_source(library_, std::move(added));
}

Result<void> Blueprints::add(const Blueprint& blueprint) {
  auto added = std::make_shared<BlueprintSource>();
  added->name = "Blueprint(" + shown(blueprint.text_.name) + ')';
  added->blueprints.push_back(blueprint.text_);
  return add_source(library_, std::move(added));
}

Result<bool> Blueprints::reload() {
  BlueprintSources sources = library_->compiled.sources;
  for (SharedSource& source : sources) {
    if (!source->path.empty()) source = read_source(source->path, source);
  }
  if (sources == library_->compiled.sources) {
    refused_.clear();
    return false;
  }
  std::vector<std::string> contents;
  for (const SharedSource& source : sources) contents.push_back(source->bytes);
  if (contents == refused_) return false;

  const Result<void> done = replace(library_, sources);
  refused_ = done ? std::vector<std::string>() : std::move(contents);
  if (!done) return done.error();
  return true;
}

bool Blueprints::has(std::string_view name) const noexcept {
  return find_recipe(library_->compiled.recipes, name) != nullptr;
}

std::vector<std::string> Blueprints::names() const {
  std::vector<std::string> all;
  for (const auto& [name, recipe] : library_->compiled.recipes) all.push_back(name);
  return all;
}

const void* Blueprints::find_value(std::string_view name, const TypeInfo& type) const noexcept {
  const Recipe* const recipe = find_recipe(library_->compiled.recipes, name);
  if (recipe == nullptr) return nullptr;
  for (const Ingredient& component : recipe->front().components) {
    if (same_type(*component.prototype.part.type, type)) return component.prototype.value.get();
  }
  return nullptr;
}

Entity Blueprints::spawn_one(World& world, std::string_view name, Parts overrides) const {
  const Library kept = library_;
  Entity root;
  spawn_recipe(world, recipe_of(kept->compiled.recipes, name), overrides, {&root, 1});
  return root;
}

std::vector<Entity> Blueprints::spawn_copies(World& world, std::string_view name, std::size_t count,
                                             Parts overrides) const {
  const Library kept = library_;
  return spawn_recipe_many(world, recipe_of(kept->compiled.recipes, name), overrides, count);
}

}  // namespace inlay
