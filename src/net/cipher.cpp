#include "net/cipher.hpp"

#include <sodium.h>
#include <inlay/core/error.hpp>

#include "support/bytes.hpp"

namespace inlay::detail {
namespace {

void start_sodium() {
  if (sodium_init() < 0) fail("libsodium cannot start.");
}

const unsigned char* bytes_of(std::string_view text) noexcept {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// No two messages under one key share a nonce.
auto nonce_for(Delivery delivery, std::uint64_t number) {
  std::array<unsigned char, crypto_aead_chacha20poly1305_ietf_NPUBBYTES> nonce{
      static_cast<unsigned char>(delivery)};
  std::memcpy(nonce.data() + 4, &number, sizeof number);
  return nonce;
}

}  // namespace

Keys Keys::make() {
  start_sodium();
  Keys keys;
  crypto_kx_keypair(keys.public_key.data(), keys.secret_key.data());
  return keys;
}

Keys Keys::from_secret(const CipherKey& secret) {
  start_sodium();
  Keys keys{{}, secret};
  crypto_scalarmult_base(keys.public_key.data(), secret.data());
  return keys;
}

std::string hex_of(const CipherKey& key) {
  char text[2 * sizeof key + 1];
  return sodium_bin2hex(text, sizeof text, key.data(), key.size());
}

std::optional<CipherKey> key_from_hex(std::string_view text) {
  CipherKey key{};
  std::size_t size = 0;
  const int status =
      sodium_hex2bin(key.data(), key.size(), text.data(), text.size(), " \t\r\n", &size, nullptr);
  return status == 0 && size == key.size() ? std::optional(key) : std::nullopt;
}

std::string secret_bytes(std::size_t count) {
  start_sodium();
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), count);
  return bytes;
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && sodium_memcmp(left.data(), right.data(), left.size()) == 0;
}

template <class Exchange>
std::optional<Cipher> Cipher::derive(Exchange exchange) {
  constexpr std::size_t size = sizeof(CipherKey);
  unsigned char receiving[2][size];
  unsigned char sending[2][size];
  if (exchange(0, receiving[0], sending[0]) != 0 || exchange(1, receiving[1], sending[1]) != 0)
    return std::nullopt;
  Cipher cipher;
  crypto_generichash(cipher.receiving_.data(), size, receiving[0], size, receiving[1], size);
  crypto_generichash(cipher.sending_.data(), size, sending[0], size, sending[1], size);
  return cipher;
}

std::optional<Cipher> Cipher::for_client(const Keys& own, const CipherKey& static_key,
                                         const CipherKey& ephemeral_key) {
  return derive([&](int i, unsigned char* receiving, unsigned char* sending) {
    return crypto_kx_client_session_keys(receiving, sending, own.public_key.data(),
                                         own.secret_key.data(),
                                         (i == 0 ? static_key : ephemeral_key).data());
  });
}

std::optional<Cipher> Cipher::for_server(const Keys& static_key, const Keys& ephemeral_key,
                                         const CipherKey& client) {
  return derive([&](int i, unsigned char* receiving, unsigned char* sending) {
    const Keys& own = i == 0 ? static_key : ephemeral_key;
    return crypto_kx_server_session_keys(receiving, sending, own.public_key.data(),
                                         own.secret_key.data(), client.data());
  });
}

std::string Cipher::encrypt(std::string_view plaintext, Delivery delivery) {
  const std::uint64_t number = sent_[static_cast<std::size_t>(delivery)]++;
  std::string ciphertext;
  put_fixed(ciphertext, number);
  ciphertext.resize(overhead + plaintext.size());
  crypto_aead_chacha20poly1305_ietf_encrypt(
      reinterpret_cast<unsigned char*>(ciphertext.data()) + sizeof number, nullptr,
      bytes_of(plaintext), plaintext.size(), nullptr, 0, nullptr,
      nonce_for(delivery, number).data(), sending_.data());
  return ciphertext;
}

std::optional<std::string> Cipher::decrypt(std::string_view ciphertext, Delivery delivery) {
  if (ciphertext.size() < overhead) return std::nullopt;
  const auto number = ByteReader(ciphertext).fixed<std::uint64_t>();
  ciphertext.remove_prefix(sizeof number);
  const bool reliable = delivery == Delivery::reliable;
  const bool is_new = reliable ? number == reliable_received_ : datagrams_.is_new(number);
  if (!is_new || number == UINT64_MAX) return std::nullopt;

  std::string plaintext(ciphertext.size() - crypto_aead_chacha20poly1305_ietf_ABYTES, '\0');
  if (crypto_aead_chacha20poly1305_ietf_decrypt(
          reinterpret_cast<unsigned char*>(plaintext.data()), nullptr, nullptr,
          bytes_of(ciphertext), ciphertext.size(), nullptr, 0, nonce_for(delivery, number).data(),
          receiving_.data()) != 0) {
    return std::nullopt;
  }
  if (reliable) ++reliable_received_;
  if (!reliable) datagrams_.insert(number);
  return plaintext;
}

double Cipher::loss() const noexcept {
  const auto sent =
      static_cast<double>(std::min<std::uint64_t>(datagrams_.end, ReceiveWindow::size));
  return sent == 0 ? 0 : 1 - static_cast<double>(datagrams_.arrived.count()) / sent;
}

}  // namespace inlay::detail
