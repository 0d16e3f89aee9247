// The few socket calls whose names differ between POSIX and Windows.
#pragma once

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>

namespace inlay::detail {

#ifdef _WIN32

using Socket = SOCKET;
inline constexpr Socket no_socket = INVALID_SOCKET;
inline constexpr int stop_writing = SD_SEND;
inline constexpr int stop_both_ways = SD_BOTH;

/// Must come before any other call.
inline void start_sockets() noexcept {
  WSADATA unused{};
  WSAStartup(MAKEWORD(2, 2), &unused);
}

inline int poll_socket(pollfd& socket, int milliseconds) noexcept {
  return WSAPoll(&socket, 1, milliseconds);
}

inline void close_socket(Socket socket) noexcept { closesocket(socket); }

inline std::error_code socket_error() noexcept {
  const int error = WSAGetLastError();
  if (error == WSAEADDRINUSE) return std::make_error_code(std::errc::address_in_use);
  if (error == WSAEADDRNOTAVAIL) return std::make_error_code(std::errc::address_not_available);
  return {error, std::system_category()};
}

#else

using Socket = int;
inline constexpr Socket no_socket = -1;
inline constexpr int stop_writing = SHUT_WR;
inline constexpr int stop_both_ways = SHUT_RDWR;

inline void start_sockets() noexcept {}

inline int poll_socket(pollfd& socket, int milliseconds) noexcept {
  return poll(&socket, 1, milliseconds);
}

inline void close_socket(Socket socket) noexcept { close(socket); }

inline std::error_code socket_error() noexcept { return {errno, std::generic_category()}; }

#endif

inline constexpr std::string_view not_own_address = "that is not an address of this machine";

/// Why this thread has just failed to open a socket and bind it to an address.
inline std::string why_not_bound() {
  const std::error_code error = socket_error();
  if (error == std::errc::address_in_use) return "Address already in use";
  return error == std::errc::address_not_available ? std::string(not_own_address) : error.message();
}

/// Whether the other end sends something, or closes, within that time.
inline bool is_readable_within(Socket socket, std::chrono::milliseconds time) noexcept {
  pollfd readable{socket, POLLIN, 0};
  return poll_socket(readable, static_cast<int>(time.count())) > 0;
}

}  // namespace inlay::detail
