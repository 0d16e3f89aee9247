#pragma once

#include <inlay/core/error.hpp>

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

namespace support {

/// Succeeds if `call` throws an inlay::Error whose message holds all of `words`.
template <class Call>
testing::AssertionResult refuses(Call call, std::initializer_list<std::string> words) {
  try {
    call();
  } catch (const inlay::Error& error) {
    const std::string message = error.what();
    for (const std::string& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "no \"" << word << "\" in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it threw no inlay::Error";
}

}  // namespace support

/// Expects `expression` to throw an inlay::Error whose message holds all of the words after it.
#define EXPECT_REFUSED(expression, ...) \
  EXPECT_TRUE(support::refuses([&] { static_cast<void>(expression); }, {__VA_ARGS__}))
