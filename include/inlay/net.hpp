// The net module: an authoritative server, and rollback sessions. Link inlay::net.
#pragma once

#include <inlay/history.hpp>
#include <inlay/net/client.hpp>
#include <inlay/net/memory_network.hpp>
#include <inlay/net/protocol.hpp>
#include <inlay/net/rollback.hpp>
#include <inlay/net/server.hpp>
#include <inlay/net/transport.hpp>
#include <inlay/net/udp.hpp>
