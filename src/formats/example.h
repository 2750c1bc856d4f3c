// Reads serialized Examples in place. Protobuf's own parser would allocate for every key and list of every record.
// Each function returns false for bytes that are not well formed.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace reckon {

/// A feature's list, still serialized.
struct WireList {
  /// The numbers are those of the fields of TF's Feature message.
  enum class Kind { kNone = 0, kBytes = 1, kFloat = 2, kInt64 = 3 };

  Kind kind = Kind::kNone;
  std::string_view bytes;
};

/// Of two features with one key, the later one counts.
[[nodiscard]] bool for_each_feature(std::string_view example, FunctionRef<void(std::string_view, WireList)> visit);

[[nodiscard]] bool append_values(const WireList& list, std::vector<std::string_view>& out);
[[nodiscard]] bool append_values(const WireList& list, std::vector<float>& out);
[[nodiscard]] bool append_values(const WireList& list, std::vector<int64_t>& out);

}  // namespace reckon
