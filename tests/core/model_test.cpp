// Random calls, in and out of loops and across snapshots, on a world and on the model. They
// fill blocks in every form, and repeat loops until the world keeps rows for them.

#include <tuple>

#include "core/components.hpp"
#include "core/model.hpp"
#include "support/property.hpp"

namespace {

using inlay::Entity;
using inlay::World;

// Its own types, since other tests have each_block keep Health in arrays.
struct Vigour {
  int points;
};
struct Skill {
  int points;
};

/// Needs its destructor.
struct Boxed {
  explicit Boxed(int value) : points(value), box(std::make_shared<int>(value)) {}
  int points;
  std::shared_ptr<int> box;
};

using Types = std::tuple<Vigour, Skill, Frozen, Rare, Boxed, Mesh>;

template <class Visit>
void for_each_type(Visit visit) {
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (visit.template operator()<std::tuple_element_t<I, Types>>(I), ...);
  }(std::make_index_sequence<Model::type_count>{});
}

template <class T>
constexpr std::size_t position_of = []<std::size_t... I>(std::index_sequence<I...>) {
  return ((std::is_same_v<T, std::tuple_element_t<I, Types>> ? I : 0) + ...);
}(std::make_index_sequence<Model::type_count>{});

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
    // So that later entities lie on both sides of a page's end.
    if (tape_.one_in(10)) spawn_crowd(4000);
    while (!tape_.ended()) step();
    compare();
  }

 private:
  void step() {
    const std::uint32_t choice = tape_.below(100);
    if (choice < 22) return spawn();
    if (choice < 40) return destroy(pick());
    if (choice < 62) return change(pick(), tape_.below(Model::type_count), tape_.below(3));
    if (choice < 70) return change_many();
    if (choice < 74) return rename_or_disable(pick());
    if (choice < 76) return thin_out();
    if (choice < 86) return loop();
    if (choice < 88) return toggle_observer();
    if (choice < 89) return world_.reserve<Vigour, Rare>(tape_.below(5000));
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

  void spawn_crowd(std::size_t count) {
    const int value = ++counter_;
    for (const Entity born : world_.spawn_many(count, Vigour{value}, Skill{value})) {
      note_spawn(born, 0b11, value);
    }
  }

  void spawn() {
    const int value = ++counter_;
    switch (tape_.below(7)) {
      case 0:
        for (const Entity born : world_.spawn_many(tape_.below(150))) note_spawn(born, 0, value);
        return note_spawn(world_.spawn(), 0, value);
      case 1:
        return note_spawn(world_.spawn(Vigour{value}, Skill{value}), 0b11, value);
      case 2:
        return note_spawn(world_.spawn(Skill{value}, Mesh{value}, Vigour{value}), 0b100011, value);
      case 3:
        return note_spawn(world_.spawn(Vigour{value}, Frozen{}), 0b101, value);
      case 4:
        return spawn_crowd(tape_.below(200));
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

  /// Adds or removes one type on every so many of the latest entities, in order or not.
  void change_many() {
    const std::size_t chosen = tape_.below(Model::type_count);
    const std::uint32_t how = tape_.below(3);
    const std::size_t stride = std::array{1U, 1U, 2U, 7U, 29U}[tape_.below(5)];
    const std::size_t jump = tape_.one_in(2) ? 1 : 67;
    const std::size_t count = std::min(handles_.size(), std::size_t{500});
    for (std::size_t i = tape_.below(stride); i < count; i += stride) {
      change(handles_[handles_.size() - count + i * jump % count], chosen, how);
    }
  }

  /// Removes if `how` is 0, edits if it is 1 and there is a value, and otherwise sets.
  void change(Entity entity, std::size_t chosen, std::uint32_t how) {
    const auto found = model_.things.find(entity);
    for_each_type([&]<class T>(std::size_t type) {
      if (type != chosen) return;
      if (found == model_.things.end()) {
        return REQUIRE(!world_.remove<T>(entity) && !world_.try_edit<T>(entity));
      }
      std::optional<int>& expected = found->second.values[type];
      const T value = make<T>(++counter_);
      if (how == 0) {
        found->second.addresses[type] = nullptr;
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

  /// It is as the model says, and where it has always been.
  template <class T>
  static void expect_value(const Model::Thing& thing, const T* value) {
    REQUIRE(read(value) == thing.values[position_of<T>]);
    const void*& address = thing.addresses[position_of<T>];
    if (address == nullptr) address = value;
    REQUIRE(address == value);
  }

  /// What a loop's callback does to the world, besides writing what it is handed.
  enum class Meddling { none, with_own_entity, anything };

  void loop() {
    if (model_.loops == 2) return;
    const std::uint32_t query = tape_.one_in(3) ? tape_.below(query_count) : favourite_;
    if (tape_.one_in(2)) {
      loop_quietly(query, 3);
      if (!last_matches_.empty() && !tape_.one_in(3)) remove_and_add_again();
    }
    loop_over(query, static_cast<Meddling>(tape_.below(3)));
  }

  /// On two recent matches. That often leaves the masks as they were, but not the addresses.
  void remove_and_add_again() {
    const std::size_t type = tape_.below(Model::type_count);
    const std::size_t first = tape_.below(last_matches_.size());
    for (const std::uint32_t how : {0U, 2U}) {
      change(last_matches_[first], type, how);
      change(last_matches_[(first + 1) % last_matches_.size()], type, how);
    }
  }

  void loop_quietly(std::uint32_t query, int times) {
    while (times-- > 0) loop_over(query, Meddling::none);
  }

  void loop_over(std::uint32_t query, Meddling meddling) {
    switch (query) {
      case 0:
        return loop_with<Vigour, Frozen, const Rare*>(meddling);
      case 1:
        return loop_with<Skill, Mesh, const Vigour*, const Boxed*>(meddling);
      case 2:
        return loop_with<Vigour, Mesh, const Skill>(meddling);
      case 3:
        return loop_with<Boxed, Mesh, const Skill, const Frozen*>(meddling);
      case 4:
        return loop_with<Rare, Frozen, const Vigour>(meddling);
      default:
        return loop_with<Mesh, Rare>(meddling);
    }
  }

  template <class Written, class Excluded, class... Read>
  void loop_with(Meddling meddling) {
    const auto matches = [&](Entity entity) {
      const auto found = model_.things.find(entity);
      if (found == model_.things.end() || found->second.disabled) return false;
      const auto& values = found->second.values;
      return values[position_of<Written>] && !values[position_of<Excluded>] &&
             ((std::is_pointer_v<Read> || values[position_of<std::remove_const_t<Read>>]) && ...);
    };
    std::vector<Entity> waiting;
    for (const auto& [entity, thing] : model_.things) {
      if (matches(entity)) waiting.push_back(entity);
    }
    last_matches_ = waiting;
    std::size_t passed = 0;
    const auto next_expected = [&] {
      while (passed < waiting.size()) {
        if (matches(waiting[passed++])) return waiting[passed - 1];
      }
      return Entity{};
    };
    const auto check_and_write = [&](Entity entity, Written& written) {
      REQUIRE(entity == next_expected());
      REQUIRE(written.points == model_.things[entity].values[position_of<Written>]);
      model_.things[entity].values[position_of<Written>] = written.points = ++counter_;
    };
    const std::uint32_t stride = 1 + tape_.below(60);
    std::uint32_t visits = 0;
    const auto visit = [&](Entity entity, Written& written, Read&... others) {
      expect_value(model_.things[entity], &written);
      (expect_value(model_.things[entity], as_pointer(others)), ...);
      check_and_write(entity, written);
      if (meddling == Meddling::none || visits++ % stride != 0) return;
      if (meddling == Meddling::anything) {
        if (tape_.one_in(4)) destroy(entity);
        return step();
      }
      visits % 5 == 0 ? destroy(entity)
                      : change(entity, visits % 7 % Model::type_count, visits % 3);
    };

    ++model_.loops;
    const auto query = world_.query<Written, Read..., inlay::Without<Excluded>>();
    REQUIRE(query.empty() == waiting.empty());
    const std::uint32_t how = tape_.below(5);
    if (how < 2) {
      query.each([&](Entity entity, Written& written, auto&&... others) {
        visit(entity, written, others...);
      });
    } else if (how < 4 || !by_blocks(query, check_and_write)) {
      for (auto row : query) std::apply(visit, row);
    }
    REQUIRE(!next_expected());
    --model_.loops;
    model_.release_slots();
  }

  template <class T>
  static const auto* as_pointer(const T& value) {
    if constexpr (std::is_pointer_v<T>) {
      return value;
    } else {
      return &value;
    }
  }

  /// False for a query that each_block does not take.
  template <class Query, class Visit>
  bool by_blocks(const Query& query, Visit& visit) {
    if constexpr (std::is_same_v<Query, inlay::Query<Vigour, const Skill, inlay::Without<Mesh>>>) {
      std::size_t visited = 0;
      query.each_block([&](std::uint64_t mask, Vigour* vigours, const Skill* skills) {
        for (const std::uint32_t slot : inlay::detail::SetBits(mask)) {
          const Entity entity = last_matches_.at(visited++);
          REQUIRE(entity.index() % 64 == slot);
          REQUIRE(skills[slot].points == model_.things[entity].values[position_of<Skill>]);
          visit(entity, vigours[slot]);
        }
      });
      return true;
    }
    return false;
  }

  /// An observer takes a type off the inline paths, which must change no result.
  void toggle_observer() {
    if (observer_.connected()) return observer_.disconnect();
    observer_ = world_.on_remove<Vigour>(
        [](World& world, Entity entity) { REQUIRE(world.has<Vigour>(entity)); });
  }

  void take_snapshot() {
    past_[tape_.below(past_.size())] = {world_.snapshot(), model_};
    if (tape_.one_in(3)) world_.shrink_to_fit();
  }

  void restore() {
    const auto& [snapshot, model] = past_[tape_.below(past_.size())];
    if (!snapshot) return;
    compare();
    loop_quietly(favourite_, 3);
    if (tape_.one_in(4)) {
      World other;
      other.restore(snapshot);
      world_.restore(other.snapshot());
    } else {
      world_.restore(snapshot);
    }
    model_.restore(model);
    compare();
    loop_quietly(favourite_, 1);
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
        expect_value(thing, world_.try_get<T>(entity));
        if (thing.values[type]) ++counts[type];
      });
    }
    for_each_type([&]<class T>(std::size_t type) {
      REQUIRE(world_.query<const T, const inlay::Disabled*>().count() == counts[type]);
    });
    REQUIRE(world_.find("a") == first_named["a"] && world_.find("b") == first_named["b"]);
  }

  static constexpr std::uint32_t query_count = 6;
  static constexpr std::array<const char*, 3> names{"", "a", "b"};

  support::Tape& tape_;
  World world_;
  Model model_;
  Entities handles_{Entity{}};
  Entities last_matches_;
  std::array<std::pair<inlay::Snapshot, Model>, 3> past_;
  inlay::Observer observer_;
  int counter_ = 0;
  /// The query that most loops use, so that they find what the last one kept.
  std::uint32_t favourite_ = tape_.below(query_count);
};

TEST(Model, AgreesWithTheWorldOnEveryHandleValueAndVisit) {
  EXPECT_TRUE(support::holds_for_all(1500, [](support::Tape& tape) { Trial(tape).run(); }));
}

}  // namespace
