#include "support/property.hpp"

#include <rapidcheck.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace support {

testing::AssertionResult holds_for_all(std::size_t longest,
                                       const std::function<void(Tape&)>& property) {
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
}

void fail_property(const char* condition, const char* file, int line) {
  throw std::runtime_error(std::string(file) + ':' + std::to_string(line) + ": " + condition);
}

}  // namespace support
