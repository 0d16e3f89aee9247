#include "common/png.hpp"

#include <png.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace demo {
namespace {

[[noreturn]] void fail(const std::string& path, const std::string& cause) {
  throw std::runtime_error("cannot write '" + path + "': " + cause);
}

std::FILE* open(const std::string& path, const char* mode) {
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (!file) fail(path, std::strerror(errno));
  return file;
}

std::vector<png_byte> encode(const Canvas& canvas, const std::string& path) {
  std::vector<png_byte> rgb;
  rgb.reserve(canvas.pixels().size() * 3);
  for (const std::uint32_t pixel : canvas.pixels()) {
    for (const int shift : {16, 8, 0}) rgb.push_back(static_cast<png_byte>(pixel >> shift));
  }

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(canvas.width());
  image.height = static_cast<png_uint_32>(canvas.height());
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<png_byte> bytes(size);
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, rgb.data(), 0, nullptr)) {
    fail(path, image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

void require_writable(const std::string& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  std::fclose(open(path, "ab"));
  if (!existed) std::filesystem::remove(path, ignored);
}

void save_png(const Canvas& canvas, const std::string& path) {
  const std::vector<png_byte> bytes = encode(canvas, path);
  std::FILE* const file = open(path, "wb");
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const int write_error = errno;
  const bool closed = std::fclose(file) == 0;
  if (!written || !closed) fail(path, std::strerror(written ? errno : write_error));
}

}  // namespace demo
