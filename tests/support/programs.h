#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace reckon {

/// The shell command that runs tests of a DISABLED_ suite as a program of their own: `Suite.Test`, or a pattern.
inline std::string test_program(std::string_view tests) {
  return fmt::format("'{}' --gtest_also_run_disabled_tests --gtest_filter='DISABLED_{}'",
                     std::filesystem::read_symlink("/proc/self/exe").string(), tests);
}

}  // namespace reckon
