#include "io/saves/stages.hpp"

#include <algorithm>
#include <unordered_map>

#include "reflect/internal/defined_values.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "support/limits.hpp"

namespace inlay::detail {
namespace {

[[noreturn]] void refuse_links() {
  fail("links in a world that open_save made can only be read. Load it with the game's schema.");
}

template <bool ToMany>
constexpr RelationOperations read_only_links = {
    ToMany, nullptr, [](World&, Entity, Entity, void*) { refuse_links(); },
    [](World&, Entity, std::uint32_t) { refuse_links(); }, nullptr};

/// Builds shapes in passes, since types may refer to each other in any order: it makes one for each
/// name, gives each its parts, lays them out from the inside, and then lists the tables' types.
/// It keeps the first problem, and finishes no shape after that.
class SchemaBuilder {
 public:
  SchemaBuilder(const Manifest& manifest, Registry& registry) noexcept
      : manifest_(manifest), registry_(registry) {}

  Outcome run() {
    for (const auto& [name, description] : manifest_.types) {
      if (is_primitive_name(name)) return Problem{name + " is built in, and cannot be described."};
      Shape& shape = *(shapes_[name] = &registry_.new_shape());
      const std::string own = name.substr(0, name.find('#'));
      if (!check_name(own)) shape.own_name = own;
    }
    for (const auto& [name, description] : manifest_.types) describe(*shapes_[name], description);
    for (const auto& [name, shape] : shapes_) finish(*shape, 0);
    // Those that say what their subject is come first.
    for (const bool typed : {true, false}) {
      for (const TableDescription& table : manifest_.tables) {
        if (!problem_ && table.type.empty() != typed) add_table(table);
      }
    }
    return problem_;
  }

 private:
  void refuse(const std::string& what) {
    if (!problem_) problem_ = Problem{what};
  }

  const Shape* find(const std::string& name) {
    if (const auto found = shapes_.find(name); found != shapes_.end()) return found->second;
    const auto primitive = registry_.primitives.find(name);
    if (primitive != registry_.primitives.end()) return primitive->second;
    refuse("the type " + shown(name) + " is not described.");
    return registry_.primitives.begin()->second;
  }

  void describe(Shape& shape, const TypeDescription& description) {
    shape.kind = description.form;
    shape.extent = static_cast<std::size_t>(description.length);
    for (const std::string& part : description.parts) shape.inner.push_back(find(part));
    for (const auto& [name, value] : description.names) shape.names.push_back({name, value});
    for (const auto& [name, type] : description.fields) {
      if (shape.kind == Form::record) {
        shape.members.push_back({name, find(type)});
      } else {
        shape.labels.push_back(name);
        shape.inner.push_back(find(type));
      }
    }
    const bool is_enum = shape.kind == Form::enumeration;
    if (is_enum && inner_of(shape).kind > Form::unsigned_integer) refuse("an enum is no integer.");
    if (shape.own_name.empty() && is_enum) shape.own_name = "unnamed";
  }

  /// Finishes the parts that a type's layout or name depends on, and then the type. Returns how
  /// deep those nest.
  int finish(const Shape& any, int depth) {
    if (any.binding.info != nullptr) return heights_[&any];
    if (depth >= deepest_value) refuse("a type holds itself, or nests more than 200 deep.");
    if (problem_) return 0;
    auto& shape = const_cast<Shape&>(any);
    const bool in_place = shape.kind <= Form::array || shape.kind == Form::variant;
    std::vector<const Type*> parts = shape.inner;
    for (const Field& field : shape.members) parts.push_back(field.type);

    int height = 0;
    std::uint64_t bytes = 0;
    for (const Type* each : parts) {
      const Shape& part = shape_of(*each);
      if (!in_place && !part.own_name.empty() && part.kind == Form::record) continue;
      height = std::max(height, 1 + finish(part, depth + 1));
      if (in_place) bytes += part.bytes * std::max<std::uint64_t>(shape.extent, 1);
    }
    if (height >= deepest_value) refuse("a type nests more than 200 deep.");
    if (bytes > largest_type) refuse("a type is larger than the limit of 256 MiB.");
    if (problem_) return 0;
    return heights_[&finished(shape)] = height;
  }

  /// A column is known by its type's name, so each needs a shape that has no other use.
  Shape& new_subject(const TableDescription& table) {
    const auto own = shapes_.find(table.key.subject);
    if (table.type == table.key.subject && own != shapes_.end()) return *own->second;
    Shape& subject = registry_.new_shape();
    subject.own_name = table.key.subject;
    if (!table.type.empty()) {
      const Shape& type = *find(table.type);
      subject.kind = type.kind;
      subject.members = type.members;
      subject.names = type.names;
      subject.inner = type.inner;
      subject.labels = type.labels;
      subject.extent = type.extent;
      subject.bytes = type.bytes;
      subject.align = type.align;
    } else {
      lay_out_defined(subject);
    }
    finish_defined(subject);
    return subject;
  }

  void add_table(const TableDescription& table) {
    const std::string& name = table.key.subject;
    if (name.starts_with(own_prefix) && registry_.find_exactly(name) != nullptr &&
        !subjects_.contains(name)) {
      return check_own(table);
    }
    if (is_primitive_name(name)) return refuse(name + " cannot be a table.");
    auto& [subject, type] = subjects_[name];
    if (subject == nullptr) {
      subject = &new_subject(table);
      subject->about = table.about;
      type = table.type;
      table.type.empty() ? registry_.hide(*subject, name) : registry_.list(*subject, name);
    }
    if (!table.type.empty() && table.type != type) return refuse(name + " has two types.");
    if (table.key.role == StorageRole::links) {
      add_links(*subject, table);
    } else if (is_queue(table.key.role)) {
      Shape& queue = registry_.new_shape();
      const bool of_subject = table.key.role == StorageRole::events;
      describe_queue(queue,
                     {0, &finished(list_of(of_subject ? *subject : notice_shape(registry_)))});
      add_storage(*subject, table, queue);
    }
  }

  void add_links(Shape& subject, const TableDescription& table) {
    subject.binding.relation = table.to_many ? &read_only_links<true> : &read_only_links<false>;
    Shape& link = registry_.new_shape();
    describe_link(link, {0, &subject});
    add_storage(subject, table, table.to_many ? list_of(finished(link)) : link);
  }

  Shape& list_of(const Shape& element) {
    Shape& list = registry_.new_shape();
    list.kind = Form::list;
    list.inner = {&element};
    return list;
  }

  static Shape& finished(Shape& shape) {
    lay_out_defined(shape);
    finish_defined(shape);
    return shape;
  }

  static void add_storage(Shape& subject, const TableDescription& table, Shape& kept) {
    kept.own_name = table.key.name();
    add_auxiliary(subject, table.key.role, finished(kept));
  }

  /// The library's own types are the real ones, so that names and the hierarchy work.
  void check_own(const TableDescription& table) {
    const std::optional<Table> own = find_table(registry_, table.key);
    if (!own || (!table.type.empty() && !is_alike(*own->subject, *find(table.type)))) {
      refuse(shown(table.key.name()) + " is not as the library has it.");
    }
  }

  static bool is_alike(const Shape& own, const Shape& stored) {
    const auto same_part = [](const Type* left, const Type* right) {
      return is_alike(shape_of(*left), shape_of(*right));
    };
    const auto same_field = [&](const Field& left, const Field& right) {
      return left.name == right.name && same_part(left.type, right.type);
    };
    return own.kind == stored.kind && (!is_scalar(own) || own.bytes == stored.bytes) &&
           std::ranges::equal(own.inner, stored.inner, same_part) &&
           std::ranges::equal(own.members, stored.members, same_field);
  }

  const Manifest& manifest_;
  Registry& registry_;
  std::map<std::string, Shape*> shapes_;
  std::unordered_map<const Shape*, int> heights_;
  /// By name: the shape, and what the manifest calls its type.
  std::map<std::string, std::pair<Shape*, std::string>> subjects_;
  Outcome problem_;
};

}  // namespace

Result<Schema> stored_schema(const Manifest& manifest) {
  Schema schema;
  registry_of(schema).evolution.version = manifest.version;
  const Outcome problem = SchemaBuilder(manifest, registry_of(schema)).run();
  if (problem) return Error(problem->what);
  return schema;
}

}  // namespace inlay::detail
