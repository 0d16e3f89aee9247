#include "support/property.hpp"

#ifdef WITH_RAPIDCHECK
#include <rapidcheck.h>
#endif

#include <random>

#include <stdexcept>
#include <string>
#include <vector>

namespace support {

testing::AssertionResult holds_for_all(std::size_t longest,
                                       const std::function<void(Tape&)>& property) {
#ifdef WITH_RAPIDCHECK
  const auto number = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 1U << 30));
  const auto tapes = rc::gen::scale(static_cast<double>(longest) / rc::kNominalSize,
                                    rc::gen::container<std::vector<std::uint32_t>>(number));
  const bool passed = rc::check([&] {
    const std::vector<std::uint32_t> numbers = *tapes;
    Tape tape(numbers);
    property(tape);
  });
  if (passed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the shortest failing tape is printed above";
#else
  // On a platform that has no build of RapidCheck, a tape that fails is not shortened.
  std::minstd_rand random;
  for (std::size_t round = 1; round <= 100; ++round) {
    std::vector<std::uint32_t> numbers(longest * round / 100);
    for (std::uint32_t& number : numbers) number = static_cast<std::uint32_t>(random());
    Tape tape(numbers);
    property(tape);
  }
  return testing::AssertionSuccess();
#endif
}

void fail_property(const char* condition, const char* file, int line) {
  throw std::runtime_error(std::string(file) + ':' + std::to_string(line) + ": " + condition);
}

}  // namespace support
