// The libFuzzer target of the reader that FUZZ_READER names. It first writes that reader's seeds
// into the working directory. Without a name, it lists them.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <optional>

#include "fuzz/readers.hpp"

namespace {
std::optional<fuzz::Reader> chosen;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* const name = std::getenv("FUZZ_READER");
  for (const fuzz::Reader& reader : fuzz::readers()) {
    if (name == nullptr) std::cout << reader.name << '\n';
    if (name != nullptr && reader.name == name) chosen = reader;
  }
  if (!chosen) std::exit(name == nullptr ? 0 : 2);
  int number = 0;
  for (const std::string& seed : chosen->seeds())
    std::ofstream("seed-" + std::to_string(++number), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->read({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
