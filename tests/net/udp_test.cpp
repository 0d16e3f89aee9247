#include <gmock/gmock.h>

#include <thread>

#include "net/cipher.hpp"
#include "net/online.hpp"
#include "support/child.hpp"
#include "support/expect_error.hpp"
#include "support/loopback.hpp"

namespace {

using inlay::Delivery;
using inlay::TransportEvent;

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

/// The first end's next event, while the other keeps up.
TransportEvent next_event(inlay::Transport& own, inlay::Transport* other = nullptr,
                          std::vector<TransportEvent>* heard = nullptr) {
  for (int i = 0; i < 10'000; ++i, nap()) {
    own.flush();
    if (auto event = own.poll()) return *event;
    if (auto event = other != nullptr ? other->poll() : std::nullopt; event && heard != nullptr)
      heard->push_back(*event);
  }
  throw std::runtime_error("nothing happened");
}

TEST(Cipher, RefusesWhatIsAlteredReplayedOrFromAnImpostor) {
  using inlay::detail::Cipher;
  using inlay::detail::Keys;
  const Keys own = Keys::make(), static_key = Keys::make(), ephemeral_key = Keys::make();
  Cipher client = *Cipher::for_client(own, static_key.public_key, ephemeral_key.public_key);
  Cipher server = *Cipher::for_server(static_key, ephemeral_key, own.public_key);
  Cipher impostor = *Cipher::for_server(Keys::make(), ephemeral_key, own.public_key);
  std::vector<std::string> ciphertext;
  while (ciphertext.size() < 1100)
    ciphertext.push_back(client.encrypt("a secret", Delivery::unreliable));
  EXPECT_THAT(ciphertext[0], testing::Not(testing::HasSubstr("secret")));
  EXPECT_FALSE(impostor.decrypt(ciphertext[0], Delivery::unreliable));
  EXPECT_FALSE(client.decrypt(ciphertext[0], Delivery::unreliable));
  EXPECT_FALSE(server.decrypt(ciphertext[0], Delivery::reliable));
  for (std::size_t at = 0; at < ciphertext[5].size(); ++at) {
    std::string altered = ciphertext[5];
    altered[at] ^= 1;
    EXPECT_FALSE(server.decrypt(altered, Delivery::unreliable));
  }
  for (const std::size_t number : {5U, 3U, 1099U, 500U}) {
    EXPECT_EQ(server.decrypt(ciphertext[number], Delivery::unreliable), "a secret");
    EXPECT_FALSE(server.decrypt(ciphertext[number], Delivery::unreliable));
  }
  EXPECT_FALSE(server.decrypt(ciphertext[4], Delivery::unreliable));
  EXPECT_FALSE(Cipher::for_server(static_key, ephemeral_key, {}));
}

TEST(Udp, ChecksTheKeyAndTheTokenAndSaysWhyItRefuses) {
  const inlay::KeyPair keys = inlay::make_key_pair();
  const inlay::UdpListener server =
      *inlay::listen_udp({.secret_key = keys.secret_key, .token = "sesame", .max_connections = 1});
  EXPECT_EQ(server.public_key, keys.public_key);
  std::vector<std::unique_ptr<inlay::Transport>> clients;
  const auto attempt = [&](const std::string& key, const char* token) {
    clients.push_back(
        *inlay::connect_udp({.port = server.port, .server_key = key, .token = token}));
    const TransportEvent event = next_event(*clients.back(), server.transport.get());
    return event.what == TransportEvent::connected ? "connected" : event.bytes;
  };
  EXPECT_THAT(attempt(inlay::make_key_pair().public_key, "sesame"),
              testing::HasSubstr(keys.public_key));
  EXPECT_EQ(attempt("", "barley"), "the token is wrong");
  EXPECT_EQ(attempt(keys.public_key, "sesame"), "connected");
  EXPECT_EQ(attempt("", "sesame"), "the server is full");
  EXPECT_FAILS(inlay::listen_udp({.port = server.port}), "in use");
  EXPECT_FAILS(inlay::connect_udp({.port = 1, .server_key = "abc"}), "64 hex digits");
}

TEST(Udp, OutlivesGarbageAndAClientThatStopsReading) {
  const inlay::UdpListener server = *inlay::listen_udp({.timeout = 20});
  const auto client = *inlay::connect_udp({.port = server.port, .timeout = 20});
  const inlay::ConnectionId to_client = next_event(*server.transport, client.get()).connection;
  const inlay::ConnectionId to_server = next_event(*client, server.transport.get()).connection;

  const inlay::detail::Socket stranger = socket(AF_INET, SOCK_DGRAM, 0);
  const sockaddr_in address = support::loopback(server.port);
  inlay::Random random{1};
  for (int i = 0; i < 600; ++i) {
    std::string noise(i % 20 == 0 ? 9000 : random.below(100U), '\0');
    for (char& byte : noise) byte = static_cast<char>(random.bits());
    sendto(stranger, noise.data(), static_cast<unsigned short>(noise.size()), 0,
           reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }
  inlay::detail::close_socket(stranger);
  const std::string large(inlay::largest_message, 'm');
  client->send(to_server, large, Delivery::reliable);
  EXPECT_EQ(next_event(*server.transport, client.get()).bytes, large);
  EXPECT_GT(server.transport->stats(to_client).bytes_received, large.size());

  for (int i = 0; i < 100; ++i) {
    server.transport->send(to_client, large, Delivery::reliable);
    EXPECT_LT(server.transport->stats(to_client).bytes_waiting, 5U << 20);
  }
  EXPECT_EQ(next_event(*server.transport).bytes, "it has stopped reading");
  EXPECT_EQ(next_event(*client).what, TransportEvent::lost);
  EXPECT_TRUE(client->reconnect());
  EXPECT_EQ(next_event(*client, server.transport.get()).what, TransportEvent::connected);
}

TEST(Udp, LosesAConnectionThatNobodyAnswers) {
  const inlay::UdpListener deaf = *inlay::listen_udp();
  EXPECT_EQ(next_event(**inlay::connect_udp({.port = deaf.port, .timeout = 0.1})).what,
            TransportEvent::lost);
}

TEST(Udp, AClientThatPausesPastTheServersTimeoutComesBackAndMissesNoEvent) {
  inlay::UdpListener listener = *inlay::listen_udp({.timeout = 60});
  inlay::World world;
  inlay::World copy;
  bool is_lost = false;
  inlay::Server server(
      world, town::make_protocol(), std::move(listener.transport),
      {.timeout_ticks = 10, .reconnect_ticks = 30'000, .log = [&](std::string_view line) {
         is_lost = is_lost || line.find("lost") != std::string_view::npos;
       }});
  inlay::Client client(copy, town::make_protocol(),
                       *inlay::connect_udp({.port = listener.port, .timeout = 60}));
  inlay::EventTap<town::Rumour> heard(copy);
  const auto run_until = [&](bool updates, const std::function<bool()>& is_done) {
    for (int tick = 0; tick < 10'000; ++tick, nap()) {
      server.receive().apply(world);
      server.send();
      if (updates) client.update().value();
      if (is_done()) return true;
    }
    return false;
  };
  ASSERT_TRUE(run_until(true, [&] { return client.connected(); }));
  ASSERT_TRUE(run_until(false, [&] { return is_lost; }));
  world.send(town::Rumour{{}, "while you were out"});
  ASSERT_TRUE(run_until(true, [&] { return heard.take().size() == 1; }));
  EXPECT_THAT(server.clients(), testing::ElementsAre(1));
}

/// Loses a fifth of the datagrams that it is given, and holds the rest for 4 to 8 ticks.
class BadLine final : public inlay::Transport {
 public:
  explicit BadLine(std::unique_ptr<inlay::Transport> inner) : inner_(std::move(inner)) {}

  std::optional<TransportEvent> poll() override { return inner_->poll(); }
  void close(inlay::ConnectionId connection, std::string_view reason) override {
    inner_->close(connection, reason);
  }

  void send(inlay::ConnectionId connection, std::string_view bytes, Delivery delivery) override {
    if (delivery == Delivery::reliable) return inner_->send(connection, bytes, delivery);
    if (random_.chance(0.8))
      held_.emplace(tick_ + random_.between(4, 8), std::pair(connection, bytes));
  }

  void flush() override {
    for (++tick_; !held_.empty() && held_.begin()->first <= tick_; held_.erase(held_.begin())) {
      inner_->send(held_.begin()->second.first, held_.begin()->second.second, Delivery::unreliable);
    }
    inner_->flush();
    nap();
  }

 private:
  std::unique_ptr<inlay::Transport> inner_;
  inlay::Random random_{2};
  int tick_ = 0;
  std::multimap<int, std::pair<inlay::ConnectionId, std::string>> held_;
};

/// Runs `work(transport)` in another process, joined to a port, and writes what it returns to a
/// file.
template <class Work>
support::Child join_from_a_process(std::uint16_t port, const std::filesystem::path& result,
                                   Work work) {
  return support::Child([=] {
    const std::string text =
        work(std::make_unique<BadLine>(*inlay::connect_udp({.port = port, .timeout = 60})));
    return (std::ofstream(result, std::ios::binary) << text << std::flush).good();
  });
}

TEST(SeparateProcesses, EndARollbackGameOnEqualHashes) {
  const Folder folder;
  const auto play = [](bool hosts, std::unique_ptr<inlay::Transport> transport) {
    town::Peer peer(hosts, std::move(transport),
                    {.start_players = 3, .timeout_ticks = 30'000, .ticks = 60});
    while (!peer.session.ended() && peer.advance()) {
    }
    return std::to_string(peer.session.confirmed_tick()) + ' ' +
           inlay::hash_text(inlay::hash(peer.world, town::schema()));
  };
  inlay::UdpListener listener = *inlay::listen_udp({.timeout = 60});
  std::vector<support::Child> children;
  for (const char* name : {"a", "b"}) {
    children.push_back(join_from_a_process(listener.port, folder / name, [&](auto transport) {
      return play(false, std::move(transport));
    }));
  }
  const std::string end = play(true, std::make_unique<BadLine>(std::move(listener.transport)));
  for (support::Child& child : children) EXPECT_TRUE(child.succeeds());
  EXPECT_THAT(end, testing::StartsWith("60 "));
  for (const char* name : {"a", "b"}) EXPECT_EQ(bytes_of(folder / name), end);
}

TEST(SeparateProcesses, ConvergeOnAServersVisibleState) {
  const Folder folder;
  const std::string expected = town::view_of(town::make_world(100));
  inlay::UdpListener listener = *inlay::listen_udp({.timeout = 60});
  support::Child child = join_from_a_process(listener.port, folder / "seen", [&](auto transport) {
    inlay::World world;
    inlay::Client client(world, town::make_protocol(), std::move(transport));
    for (int i = 0; i < 3000 && client.update() && town::view_of(world, &client) != expected;) ++i;
    return town::view_of(world, &client);
  });
  inlay::World world = town::make_world(0);
  inlay::Schedule rules = town::make_rules();
  inlay::Server server(world, town::make_protocol(),
                       std::make_unique<BadLine>(std::move(listener.transport)),
                       {.timeout_ticks = 30'000});
  server.set_visibility(town::show_all_but_a_street);
  for (int ticks = 0; !child.has_ended(); server.send()) {
    static_cast<void>(server.receive());
    if (!server.clients().empty() && ticks++ < 100) rules.run(world, 0.5F);
  }
  EXPECT_EQ(bytes_of(folder / "seen"), expected);
}

}  // namespace
