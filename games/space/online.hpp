// All that makes space a networked game.
#pragma once

#include "space/game.hpp"

namespace space {

/// With the game's rules of permission and visibility.
[[nodiscard]] inlay::Server make_server(inlay::World& world,
                                        std::unique_ptr<inlay::Transport> transport,
                                        inlay::ServerOptions options = {});

/// What Server::receive gives, and a PeerLeft for each pilot who is no client. A load or a restore
/// brings back such pilots.
[[nodiscard]] inlay::Inputs receive_inputs(inlay::Server& server, const inlay::World& world);

/// Gives each pilot's client control of its ship, and sends what has changed.
void send_changes(inlay::Server& server, const inlay::World& world);

/// It predicts its own ship.
[[nodiscard]] inlay::Client make_client(inlay::World& world,
                                        std::unique_ptr<inlay::Transport> transport);

}  // namespace space
