// The web server: whom it answers, and its limits.

#include <csignal>

#include "inspect/inspected.hpp"
#include "support/expect_error.hpp"

namespace {

using nlohmann::json;

TEST_F(Inspected, AnswersOnlyItsOwnPage) {
  start();
  EXPECT_THAT(inspector->url(),
              testing::MatchesRegex("http://127\\.0\\.0\\.1:[0-9]+/\\?token=[0-9a-f]{32}"));
  EXPECT_EQ(send(request("GET", "/"), false).status, 200);
  EXPECT_EQ(send(request("GET", "/api/entities"), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities?token=0"), false).status, 401);
  EXPECT_EQ(send(request("POST", "/api/destroy", json{{"id", id}}.dump()), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Host", "game.example"}})).status, 403);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Origin", "http://game.example"}})).status,
            403);
  EXPECT_EQ(get("destroy?id=" + id).status, 404);
  EXPECT_TRUE(world.alive(hero));
}

TEST_F(Inspected, LimitsRequests) {
  start();
  EXPECT_EQ(send(request("POST", "/api/sql", std::string((1 << 20) + 1, ' '))).status, 413);
  EXPECT_EQ(send(request("POST", "/api/sql", "", {{"Transfer-Encoding", "chunked"}})).status, 411);
  httplib::Headers many;
  for (int i = 0; i < 20; ++i) many.emplace("X-Filler", std::string(1000, 'x'));
  EXPECT_NE(send(request("GET", "/api/status", "", many)).status, 200);
  EXPECT_EQ(send(request("POST", "/api/sql", std::string(5000, '['))).status, 400);
  EXPECT_EQ(
      send(request("GET", "/", "", {{"rAnge", "bytes=" + std::string(8000, '9') + '-'}})).status,
      200);
  EXPECT_EQ(get("status").status, 200);
}

TEST_F(Inspected, LeavesSigpipeAsTheGameSetIt) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  start();
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

TEST_F(Inspected, NamesAPortThatIsInUse) {
  start();
  inlay::World other;
  const std::uint16_t port = port_in(inspector->url());
  EXPECT_FAILS(inlay::Inspector::start(other, town::schema(), {.port = port}), std::to_string(port),
               "in use");
  EXPECT_REFUSED(inlay::Inspector::start(world, town::schema()), "already has an inspector");
}

}  // namespace
