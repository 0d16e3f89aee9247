// The key exchange and the encryption of one connection. docs/network.md describes both.
#pragma once

#include <array>

#include "net/connection.hpp"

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

/// Bytes from a cryptographic random number generator.
std::string secret_bytes(std::size_t count);

/// Compares in constant time.
bool same_secret(std::string_view left, std::string_view right);

/// Encrypts and authenticates the messages of one connection, with one key for each direction. Each
/// message carries a counter, which is its nonce and also exposes replays.
class Cipher {
 public:
  /// Each combines two key exchanges: one with the server's static key, which proves its identity,
  /// and one with its ephemeral key, which gives forward secrecy. Empty if a public key is invalid.
  static std::optional<Cipher> for_client(const Keys& own, const CipherKey& static_key,
                                          const CipherKey& ephemeral_key);
  static std::optional<Cipher> for_server(const Keys& static_key, const Keys& ephemeral_key,
                                          const CipherKey& client);

  /// The bytes that `encrypt` adds.
  static constexpr std::size_t overhead = 24;

  std::string encrypt(std::string_view plaintext, Delivery delivery);

  /// Empty if the message is forged, altered or replayed, or too old to tell.
  std::optional<std::string> decrypt(std::string_view ciphertext, Delivery delivery);

  /// The share of the other end's recent datagrams that did not come.
  [[nodiscard]] double loss() const noexcept;

 private:
  /// `exchange(i, receiving, sending)` runs key exchange 0 or 1, and returns zero on success.
  template <class Exchange>
  static std::optional<Cipher> derive(Exchange exchange);
  Cipher() = default;

  CipherKey receiving_{};
  CipherKey sending_{};
  /// How many messages have been encrypted, by Delivery.
  std::uint64_t sent_[2] = {};
  std::uint64_t reliable_received_ = 0;
  ReceiveWindow datagrams_;
};

}  // namespace inlay::detail
