#include "fuzz/target.h"

#include <fmt/ranges.h>

#include <array>
#include <ranges>
#include <stdexcept>

#include "base/files.h"
#include "reckon/base/errors.h"

namespace reckon::fuzz {
namespace {

constexpr std::string_view kMark = "\xF5<>\xF5";

}  // namespace

bool Target::takes(std::string_view input) const {
  try {
    run(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Target* const> targets() {
  static constexpr std::array kAll{&kCsv, &kRecords,  &kExamples, &kBundle, &kExport,
                                   &kJob, &kTfConfig, &kCalls,    &kHttp,   &kMessages};
  return kAll;
}

void require(bool condition, std::string_view expectation) {
  if (!condition) throw std::logic_error(fmt::format("It should hold that {}", expectation));
}

size_t take_choice(std::string_view& input, size_t count) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte % count;
}

Inputs with_each_choice(size_t count, const Inputs& bodies) {
  Inputs inputs;
  for (const std::string& body : bodies) {
    for (size_t choice = 0; choice < count; ++choice) inputs.push_back(static_cast<char>(choice) + body);
  }
  return inputs;
}

std::string join_parts(const Inputs& parts) { return fmt::to_string(fmt::join(parts, kMark)); }

std::vector<std::string_view> split_parts(std::string_view input) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(input, kMark)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

std::string source_file(std::string_view path) { return read_file(join_path(RECKON_SOURCE_DIR, path)); }

}  // namespace reckon::fuzz
