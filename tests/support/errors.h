#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "base/function_ref.h"
#include "reckon/base/errors.h"

namespace reckon {

/// Succeeds if `action` throws an E whose message holds each of `parts`.
///   EXPECT_TRUE(throws<NotFound>([&] { open("a.csv"); }, {"a.csv", "does not exist"}));
template <class E = InvalidArgument>
testing::AssertionResult throws(FunctionRef<void()> action, std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const E& error) {
    for (const std::string_view part : parts) {
      if (std::string_view(error.what()).find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "\"" << part << "\" is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "another type was thrown: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace reckon
