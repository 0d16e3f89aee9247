// The key exchange and the encryption of one connection. docs/network.md describes both.
#pragma once

#include <inlay/net/transport.hpp>

#include <array>
#include <bitset>

namespace inlay::detail {

using CipherKey = std::array<unsigned char, 32>;

struct Keys {
  CipherKey public_key{};
  CipherKey secret_key{};

  static Keys make();
  static Keys from_secret(const CipherKey& secret);
};

std::string hex_of(const CipherKey& key);
std::optional<CipherKey> key_from_hex(std::string_view text);

/// Bytes that nobody can guess.
std::string secret_bytes(std::size_t count);

/// In a time that does not depend on where they differ.
bool same_secret(std::string_view left, std::string_view right);

class Cipher {
 public:
  /// Each mixes two exchanges: with the server's lasting key, which proves who it is, and with its
  /// passing one, which keeps old traffic secret. Empty if a key is not a valid one.
  static std::optional<Cipher> for_client(const Keys& own, const CipherKey& static_key,
                                          const CipherKey& ephemeral_key);
  static std::optional<Cipher> for_server(const Keys& static_key, const Keys& ephemeral_key,
                                          const CipherKey& client);

  /// What `encrypt` adds.
  static constexpr std::size_t overhead = 24;

  std::string encrypt(std::string_view plaintext, Delivery delivery);

  /// Empty if it is forged, altered or replayed, or too old to tell.
  std::optional<std::string> decrypt(std::string_view ciphertext, Delivery delivery);

  /// The share of the other end's recent datagrams that did not come.
  [[nodiscard]] double loss() const noexcept;

 private:
  static constexpr std::size_t window = 1024;

  Cipher(const CipherKey (&receiving)[2], const CipherKey (&sending)[2]);

  CipherKey receiving_{};
  CipherKey sending_{};
  /// By Delivery: how many have been sealed, and one past the highest that has been opened.
  std::uint64_t sent_[2] = {};
  std::uint64_t received_[2] = {};
  /// Bit `i` is for the datagram that is `i` before the highest.
  std::bitset<window> seen_;
};

}  // namespace inlay::detail
