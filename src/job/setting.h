#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "job/yaml/tree.h"

namespace reckon::job {

/// An error that already says where in the job it lies.
class JobError : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

using Names = std::vector<std::string>;

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

/// A view of one key of a job, which may not be set. It reads the value as a type, or throws a JobError that gives
/// the file, the line and the key. A key whose value is null counts as not set.
///   const int64_t size = job["train"]["batch_size"].maybe_integer(1).value_or(128);
class Setting {
 public:
  static constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

  explicit Setting(const Yaml& document) : node_(&document), nearest_(&document) {}

  explicit operator bool() const { return is(Yaml::Kind::kScalar) || is_list() || is_map(); }
  [[nodiscard]] bool is_list() const { return is(Yaml::Kind::kList); }
  [[nodiscard]] bool is_map() const { return is(Yaml::Kind::kMap); }
  /// Digits without quotes.
  [[nodiscard]] bool is_spelled_as_integer() const;

  [[nodiscard]] const std::string& key() const { return key_; }
  /// "job.yaml:12: train.batch_size".
  [[nodiscard]] std::string where() const;

  Setting operator[](std::string_view name) const;
  [[nodiscard]] std::vector<Setting> entries() const;
  /// A list's items. One value on its own is a list of one.
  [[nodiscard]] std::vector<Setting> items() const;
  /// Refuses any other key. Those in `unsupported` are told from misspellings.
  void allow_keys(const Names& known, const Names& unsupported = {}) const;

  /// As it was written: `007` and `no` are text too, and so is `null`, in a list.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Names texts() const;
  /// Absolute. It may be a pattern.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] char character() const;
  [[nodiscard]] double number() const;
  /// Each item, which must fit a float32.
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] int64_t integer(int64_t least = -kLargest - 1, int64_t most = kLargest) const;

  [[nodiscard]] std::optional<int64_t> maybe_integer(int64_t least = -kLargest - 1, int64_t most = kLargest) const;
  [[nodiscard]] std::optional<uint64_t> maybe_seed() const;
  [[nodiscard]] double number_or(double fallback) const { return *this ? number() : fallback; }
  [[nodiscard]] bool boolean_or(bool fallback) const;

  /// The entry of `choices` that the value names. Case, "_" and "-" do not count.
  template <class T>
  [[nodiscard]] std::pair<std::string, T> choose(const Choices<T>& choices) const {
    Names names;
    for (const auto& choice : choices) names.push_back(choice.first);
    return choices[index_among(names)];
  }
  /// The first choice is the default.
  template <class T>
  [[nodiscard]] std::pair<std::string, T> choose_or_first(const Choices<T>& choices) const {
    return *this ? choose(choices) : choices.front();
  }

  /// The message goes on from the key's name: "must be positive."
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> pattern, Args&&... args) const {
    fail<JobError>("{} {}", where(), fmt::vformat(pattern.str, fmt::make_format_args(args...)));
  }
  [[noreturn]] void refuse_unsupported() const;

  /// Calls `build`, and lays what the library throws at this key's door.
  template <class Build>
  auto blame(const Build& build) const {
    try {
      return build();
    } catch (const JobError&) {
      throw;
    } catch (const Error& error) {
      fail<JobError>("{}: {}", where(), error.what());
    }
  }

 private:
  [[nodiscard]] bool is(Yaml::Kind kind) const { return node_ != nullptr && node_->kind == kind; }
  [[nodiscard]] Setting child(const Yaml* node, std::string_view name) const;
  [[nodiscard]] const std::string& scalar(std::string_view wanted) const;
  [[nodiscard]] size_t index_among(const Names& names) const;
  [[noreturn]] void refuse_value(std::string_view wanted) const;

  const Yaml* node_;
  const Yaml* nearest_;  ///< The node, or without one the nearest map around it.
  std::string key_;
  std::string path_;
};

}  // namespace reckon::job
