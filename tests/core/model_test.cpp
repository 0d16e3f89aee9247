// Random calls, in and out of loops and across snapshots, on a world and on the model.

#include <tuple>

#include "core/components.hpp"
#include "core/model.hpp"
#include "support/property.hpp"

namespace {

using inlay::Entity;
using inlay::World;

/// Needs its destructor.
struct Boxed {
  explicit Boxed(int value) : points(value), box(std::make_shared<int>(value)) {}
  int points;
  std::shared_ptr<int> box;
};

using Types = std::tuple<Health, Score, Frozen, Rare, Boxed, Mesh>;

template <class Visit>
void for_each_type(Visit visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit.template operator()<std::tuple_element_t<I, Types>>(I), ...);
  }(std::make_index_sequence<Model::type_count>{});
}

template <class T>
T make(int value) {
  if constexpr (std::is_empty_v<T>) {
    return {};
  } else {
    return T{value};
  }
}

template <class T>
std::optional<int> read(const T* value) {
  if (value == nullptr) return std::nullopt;
  if constexpr (std::is_empty_v<T>) {
    return 0;
  } else {
    return value->points;
  }
}

class Trial {
 public:
  explicit Trial(support::Tape& tape) : tape_(tape), world_({.checks = tape.one_in(2)}) {}

  void run() {
    while (!tape_.ended()) step();
    compare();
  }

 private:
  void step() {
    const std::uint32_t choice = tape_.below(100);
    if (choice < 22) return spawn();
    if (choice < 40) return destroy(pick());
    if (choice < 72) return change(pick());
    if (choice < 78) return rename_or_disable(pick());
    if (choice < 80) return thin_out();
    if (choice < 86) return loop();
    if (choice < 88) return toggle_observer();
    if (choice < 89) return world_.reserve<Health, Rare>(tape_.below(5000));
    if (model_.loops > 0) return;
    if (choice < 94) return take_snapshot();
    if (choice < 99) return restore();
    world_.clear();
    while (!model_.things.empty()) model_.destroy(model_.things.begin()->first);
  }

  /// Any handle ever given out, mostly a recent one.
  Entity pick() {
    const std::size_t span =
        tape_.one_in(2) ? handles_.size() : std::min(handles_.size(), std::size_t{20});
    return handles_[handles_.size() - 1 - tape_.below(span)];
  }

  void note_spawn(Entity entity, unsigned kind, int value) {
    Model::Thing thing;
    for_each_type([&]<class T>(std::size_t type) {
      if ((kind >> type & 1) != 0) thing.values[type] = std::is_empty_v<T> ? 0 : value;
    });
    REQUIRE(entity == model_.spawn(kind, thing));
    handles_.push_back(entity);
  }

  void spawn() {
    const int value = ++counter_;
    switch (tape_.below(7)) {
      case 0:
        return note_spawn(world_.spawn(), 0, value);
      case 1:
        return note_spawn(world_.spawn(Health{value}, Score{value}), 0b11, value);
      case 2:
        return note_spawn(world_.spawn(Score{value}, Mesh{value}, Health{value}), 0b100011, value);
      case 3:
        return note_spawn(world_.spawn(Health{value}, Frozen{}), 0b101, value);
      case 4:
        for (const Entity born : world_.spawn_many(tape_.below(100), Health{value}, Score{value})) {
          note_spawn(born, 0b11, value);
        }
        return;
      case 5:
        for (const Entity born : world_.spawn_many(tape_.below(70), Rare{value}, Boxed{value})) {
          note_spawn(born, 0b11000, value);
        }
        return;
      default:
        const unsigned kind = tape_.below(64);
        inlay::Builder builder = world_.build();
        for_each_type([&]<class T>(std::size_t type) {
          if ((kind >> type & 1) != 0) builder.with(make<T>(value));
        });
        return note_spawn(builder.spawn(), kind, value);
    }
  }

  void destroy(Entity entity) { REQUIRE(world_.destroy(entity) == model_.destroy(entity)); }

  void thin_out() {
    const std::size_t stride = 1 + tape_.below(3);
    for (std::size_t i = tape_.below(handles_.size()); i < handles_.size(); i += stride) {
      destroy(handles_[i]);
    }
  }

  void change(Entity entity) {
    const std::size_t chosen = tape_.below(Model::type_count);
    const std::uint32_t how = tape_.below(3);
    const auto found = model_.things.find(entity);
    for_each_type([&]<class T>(std::size_t type) {
      if (type != chosen) return;
      if (found == model_.things.end()) {
        return REQUIRE(!world_.remove<T>(entity) && !world_.try_edit<T>(entity));
      }
      std::optional<int>& expected = found->second.values[type];
      const T value = make<T>(++counter_);
      if (how == 0) {
        return REQUIRE(world_.remove<T>(entity) == std::exchange(expected, {}).has_value());
      }
      if (how == 1 && expected) {
        world_.edit<T>(entity) = value;
      } else {
        world_.set(entity, value);
      }
      expected = read(&value);
    });
  }

  void rename_or_disable(Entity entity) {
    if (!model_.things.contains(entity)) return;
    Model::Thing& thing = model_.things[entity];
    if (tape_.one_in(2)) return world_.set_name(entity, thing.name = names[tape_.below(3)]);
    thing.disabled = !thing.disabled;
    thing.disabled ? world_.disable(entity) : world_.enable(entity);
  }

  [[nodiscard]] bool matches(Entity entity) const {
    const auto found = model_.things.find(entity);
    return found != model_.things.end() && found->second.values[0] && !found->second.values[2] &&
           !found->second.disabled;
  }

  void loop() {
    if (model_.loops == 2) return;
    std::set<Entity> waiting;
    for (const auto& [entity, thing] : model_.things) {
      if (matches(entity)) waiting.insert(entity);
    }
    const auto next_expected = [&] {
      while (!waiting.empty()) {
        const Entity entity = waiting.extract(waiting.begin()).value();
        if (matches(entity)) return entity;
      }
      return Entity{};
    };
    const std::uint32_t stride = 1 + tape_.below(60);
    std::uint32_t visits = 0;
    const auto visit = [&](Entity entity, Health& health, const Rare* rare) {
      REQUIRE(entity == next_expected());
      Model::Thing& thing = model_.things[entity];
      REQUIRE(health.points == thing.values[0] && read(rare) == thing.values[3]);
      thing.values[0] = health.points = ++counter_;
      if (visits++ % stride != 0) return;
      if (tape_.one_in(4)) destroy(entity);
      step();
    };

    ++model_.loops;
    const auto query = world_.query<Health, const Rare*, inlay::Without<Frozen>>();
    if (tape_.one_in(2)) {
      query.each(visit);
    } else {
      for (auto [entity, health, rare] : query) visit(entity, health, rare);
    }
    REQUIRE(!next_expected());
    --model_.loops;
    model_.release_slots();
  }

  /// An observer takes a type off the inline paths, which must change no result.
  void toggle_observer() {
    if (observer_.connected()) return observer_.disconnect();
    observer_ = world_.on_remove<Health>(
        [](World& world, Entity entity) { REQUIRE(world.has<Health>(entity)); });
  }

  void take_snapshot() {
    past_[tape_.below(past_.size())] = {world_.snapshot(), model_};
    if (tape_.one_in(3)) world_.shrink_to_fit();
  }

  void restore() {
    const auto& [snapshot, model] = past_[tape_.below(past_.size())];
    if (!snapshot) return;
    compare();
    if (tape_.one_in(4)) {
      World other;
      other.restore(snapshot);
      world_.restore(other.snapshot());
    } else {
      world_.restore(snapshot);
    }
    model_.restore(model);
    compare();
  }

  void compare() const {
    REQUIRE(world_.size() == model_.things.size());
    std::map<std::string, Entity> first_named;
    std::array<std::size_t, Model::type_count> counts{};
    for (const auto& pair : model_.things) {
      const Entity entity = pair.first;
      const Model::Thing& thing = pair.second;
      REQUIRE(world_.alive(entity) && world_.name(entity) == thing.name);
      REQUIRE(world_.has<inlay::Disabled>(entity) == thing.disabled);
      first_named.emplace(thing.name, entity);
      for_each_type([&]<class T>(std::size_t type) {
        REQUIRE(read(world_.try_get<T>(entity)) == thing.values[type]);
        if (thing.values[type]) ++counts[type];
      });
    }
    for_each_type([&]<class T>(std::size_t type) {
      REQUIRE(world_.query<const T, const inlay::Disabled*>().count() == counts[type]);
    });
    REQUIRE(world_.find("a") == first_named["a"] && world_.find("b") == first_named["b"]);
  }

  static constexpr std::array<const char*, 3> names{"", "a", "b"};

  support::Tape& tape_;
  World world_;
  Model model_;
  Entities handles_{Entity{}};
  std::array<std::pair<inlay::Snapshot, Model>, 3> past_;
  inlay::Observer observer_;
  int counter_ = 0;
};

TEST(Model, AgreesWithTheWorldOnEveryHandleValueAndVisit) {
  EXPECT_TRUE(support::holds_for_all(1500, [](support::Tape& tape) { Trial(tape).run(); }));
}

}  // namespace
