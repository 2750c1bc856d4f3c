// The readers that ./run fuzz feeds with bytes, and that targets_test.cc feeds with their seeds.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  std::string_view name;
  /// Sound inputs to start from.
  Inputs (*seeds)();
  /// Returns, or throws an Error that says what is wrong with the input. Anything else is a bug.
  void (*run)(std::string_view input);
  /// Optional. Makes a seeded change, where one to the bytes would seldom get past the first check.
  std::string (*mutate)(std::string_view input, uint32_t seed) = nullptr;

  /// False if the input is refused, as a bad one should be.
  [[nodiscard]] bool takes(std::string_view input) const;
};

extern const Target kCsv, kRecords, kExamples, kBundle, kExport, kJob, kTfConfig, kCalls, kHttp, kMessages;

std::span<const Target* const> targets();

/// Throws what no target may, unless the condition holds.
void require(bool condition, std::string_view expectation);

/// Removes the first byte, by which an input chooses among `count` ways to be read.
size_t take_choice(std::string_view& input, size_t count);
/// Each of `bodies` after each of the first `count` choices.
Inputs with_each_choice(size_t count, const Inputs& bodies);

/// An input of several parts has a mark between them. Lengths would not survive an insertion.
std::string join_parts(const Inputs& parts);
std::vector<std::string_view> split_parts(std::string_view input);

/// The contents of a file of the repository.
std::string source_file(std::string_view path);

}  // namespace reckon::fuzz
