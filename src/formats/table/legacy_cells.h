#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

/// Reads the cells that are not UTF-8 as Windows-1252. Each is judged alone, so it does not matter how late in a file
/// the first one comes, where reading resumes, or whether files of both encodings were joined.
class LegacyCells {
 public:
  /// Valid until the next call.
  std::span<const std::string_view> convert(std::span<const std::string_view> cells);
  /// One cell that the last call changed, as it is now. Empty if there was none.
  [[nodiscard]] std::string_view example() const { return example_; }

 private:
  std::vector<std::string> texts_;
  std::vector<std::string_view> cells_;
  std::string_view example_;
};

}  // namespace reckon
