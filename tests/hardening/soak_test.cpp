// Random calls across all modules, on one world. SOAK_ROUNDS in the environment makes it long.
#include <gtest/gtest.h>
#include <inlay/sql.hpp>

#include "hardening/soak_seeds.hpp"
#include "net/online.hpp"

namespace {

using inlay::Entity;

/// Chronicle is a numbered event, which every client gets.
inlay::Protocol soak_protocol() {
  inlay::Protocol protocol = town::make_protocol();
  protocol.event<town::Chronicle>();
  return protocol;
}

class Soak {
 public:
  explicit Soak(std::uint64_t seed)
      : random_{seed}, world_(town::make_world(5, seed)), network_(town::bad_network, seed) {
    blueprints_
        .add(inlay::Blueprint("family")
                 .with(town::Citizen{})
                 .child(inlay::Blueprint("baby").with(town::Citizen{}).link("Likes", "..")))
        .value();
    server_.set_visibility(town::show_all_but_a_street);
    server_.allow<inlay::Create>(
        [](const inlay::World&, const inlay::Create&, inlay::PeerId) { return inlay::grant(); });
    // It is slow, so that restores and loads find requests waiting.
    rules_
        .add("answer", inlay::answer<inlay::Create>([this](inlay::World&, const inlay::Create&,
                                                           const inlay::Envelope& envelope) {
               Request& request = requests_.at(envelope.id);
               inlay::Reply reply{{}, random_.chance(0.5), std::to_string(random_.bits()), {}};
               request.given.emplace(reply.granted, reply.reason);
               return reply;
             }))
        .every(3);
    for (; !client_.connected(); exchange()) static_cast<void>(server_.receive());
  }

  void do_something() {
    const std::vector<Entity> citizens = world_.query<const town::Citizen>().entities();
    const std::uint32_t choice = random_.below(16U);
    if (choice >= 10 || citizens.empty()) return tick();
    const Entity someone = random_.pick(citizens);
    const inlay::Value street = random_.below(4);
    if (random_.chance(0.3)) world_.send(town::Chronicle{++events_sent_});
    switch (choice) {
      case 0:
        ++rewinds_;
        return timeline_.go_to(random_.between(timeline_.first_tick(), timeline_.last_tick()));
      case 1:
        round_trip();
        break;
      case 2:
        sql_.run("UPDATE Citizen SET street = ? WHERE entity % 3 = 0", {street}).value();
        break;
      case 3:
        sql_.run("DELETE FROM entities WHERE id = ?", {someone}).value();
        break;
      case 4:
        blueprints_.spawn(world_, "family");
        break;
      case 5:
        inlay::clone(world_, schema_, someone);
        break;
      case 6:
        inlay::merge_bytes(
            world_, schema_,
            *inlay::save_bytes(world_, schema_, {.only = inlay::subtree(world_, someone)}))
            .value();
        break;
      case 7:
        inlay::property(world_, schema_, someone, "Citizen.street")->set(street).value();
        break;
      case 8:
        save_or_load_checkpoint();
        break;
      default:
        world_.destroy(someone);
    }
    timeline_.checkpoint();
  }

  /// Everything that follows the world in its own way must agree with it.
  void check() {
    ASSERT_EQ(hasher_.hash(), inlay::hash(world_, schema_));
    const inlay::Changes& changes = tracker_.update();
    for (const Entity entity : changes.removed) tracked_.erase(entity);
    tracked_.insert(changes.added.begin(), changes.added.end());
    const std::vector<Entity> all =
        world_.query<const town::Citizen, const inlay::Disabled*>().entities();
    ASSERT_EQ(std::vector(tracked_.begin(), tracked_.end()), all);
    ASSERT_EQ(
        sql_.run("SELECT count(*) FROM Citizen WHERE street = 1")->rows[0][0].as<std::size_t>(),
        by_street_.count(1));
  }

  void check_replicas() {
    for (int i = 0; i < 3; ++i) timeline_.advance();
    // An event waits for the entities that it names, whose packets may be lost many times in a row.
    // The first 150 ticks also give a wrong second reply or event the time to arrive.
    for (int i = 0; i < 150 || (i < 900 && !has_client_caught_up()); ++i) {
      static_cast<void>(server_.receive());
      exchange();
    }
    ASSERT_EQ(town::view_of(copy_, &client_), town::view_of(world_));
    ASSERT_EQ(events_heard_, events_sent_);
    for (const auto& [id, request] : requests_) ASSERT_TRUE(request.is_answered) << id.counter;
  }

 private:
  struct Request {
    /// How many there had been when it was made.
    int rewinds = 0;
    /// The replies of the system, which may have run it again after a rewind.
    std::set<std::pair<bool, std::string>> given = {};
    bool is_answered = false;
  };

  [[nodiscard]] bool has_client_caught_up() {
    return events_heard_ == events_sent_ &&
           std::ranges::all_of(requests_, [](const auto& one) { return one.second.is_answered; }) &&
           town::view_of(copy_, &client_) == town::view_of(world_);
  }

  void tick() {
    inlay::Inputs inputs = server_.receive();
    if (random_.chance(0.05)) inputs = {};
    inputs.set_resource(town::Gate{random_.below(2)}).send(town::Chronicle{++events_sent_});
    timeline_.advance(std::move(inputs));
    exchange();
    if (client_.connected()) requests_[client_.request(inlay::Create{})].rewinds = rewinds_;
  }

  void exchange() {
    server_.send();
    client_.update().value();
    network_.advance(town::tick_seconds);
    for (const town::Chronicle& event : events_.take()) EXPECT_EQ(event.digest, ++events_heard_);
    for (const inlay::Reply& reply : replies_.take()) {
      Request& request = requests_.at(reply.request);
      EXPECT_FALSE(std::exchange(request.is_answered, true));
      if (request.given.contains({reply.granted, reply.reason})) continue;
      EXPECT_FALSE(reply.granted);
      // It takes one rewind to remove a request, and another to bring it back once it is refused.
      const int rewinds = rewinds_ - request.rewinds;
      EXPECT_TRUE(request.given.empty() || rewinds >= 2) << reply.reason;
      EXPECT_TRUE(reply.reason == "the server did not apply it" || rewinds >= 1) << reply.reason;
    }
  }

  void save_or_load_checkpoint() {
    if (checkpoint_.empty() || random_.chance(0.7)) {
      checkpoint_ = *inlay::save_bytes(world_, schema_);
    } else {
      inlay::load_bytes(world_, schema_, checkpoint_).value();
      ++rewinds_;
    }
  }

  void round_trip() {
    const inlay::Snapshot before = world_.snapshot();
    const std::filesystem::path file = folder_ / (random_.chance(0.5) ? "save.json" : "save.inlay");
    if (random_.chance(0.3)) {
      inlay::export_sqlite(world_, schema_, file).value();
      inlay::import_sqlite(world_, schema_, file).value();
    } else {
      inlay::save(world_, schema_, file).value();
      inlay::load(world_, schema_, file).value();
    }
    EXPECT_TRUE(inlay::diff(before, world_.snapshot(), schema_)->empty());
  }

  const inlay::Schema& schema_ = town::schema();
  Folder folder_;
  inlay::Random random_;
  inlay::World world_;
  inlay::MemoryNetwork network_;
  inlay::Schedule rules_ = town::make_rules(2);
  inlay::Timeline timeline_{
      world_, [this](inlay::World& running) { rules_.run(running, 0.5F); }, {.max_ticks = 12}};
  inlay::Hasher hasher_{world_, schema_};
  inlay::Sql sql_{world_, schema_};
  inlay::Blueprints blueprints_{schema_};
  inlay::Index<town::Citizen, &town::Citizen::street> by_street_{world_};
  inlay::Tracker<town::Citizen> tracker_{world_};
  std::set<Entity> tracked_;
  inlay::Server server_{world_, soak_protocol(), network_.listen()};
  inlay::World copy_;
  inlay::Client client_{copy_, soak_protocol(), network_.connect()};
  inlay::EventTap<town::Chronicle> events_{copy_};
  inlay::EventTap<inlay::Reply> replies_{copy_};
  std::uint64_t events_sent_ = 0;
  std::uint64_t events_heard_ = 0;
  std::map<inlay::EventId, Request> requests_;
  std::string checkpoint_;
  /// Restores and loads of an earlier or a later state.
  int rewinds_ = 0;
};

TEST(Soak, EveryModuleAgreesWithTheWorldAfterAnyCalls) {
  for_soak_seeds([](std::uint64_t seed) {
    Soak soak(seed);
    for (int step = 0; step < 300 && !HasFailure(); ++step) {
      soak.do_something();
      soak.check();
    }
    soak.check_replicas();
  });
}

}  // namespace
