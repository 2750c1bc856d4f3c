// Reads serialized Examples and SequenceExamples in place. Protobuf's own parser would allocate for every key and list
// of every record. Each function returns false for bytes that are not well formed.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "reckon/tensor/dtype.h"

namespace reckon {

/// A feature's list, still serialized.
struct WireList {
  /// The numbers are those of the fields of TF's Feature message.
  enum class Kind { kNone = 0, kBytes = 1, kFloat = 2, kInt64 = 3 };

  Kind kind = Kind::kNone;
  std::string_view bytes;

  [[nodiscard]] DType dtype() const {
    constexpr std::array kTypes{DType::kVoid, DType::kString, DType::kFloat32, DType::kInt64};
    return kTypes[static_cast<size_t>(kind)];
  }
};

/// Those of an Example, or the context of a SequenceExample. Of two with one key, the later one counts.
[[nodiscard]] bool for_each_feature(std::string_view example, FunctionRef<void(std::string_view, WireList)> visit);
/// The same for the feature lists of a SequenceExample, whose `steps` are for `for_each_step`.
[[nodiscard]] bool for_each_feature_list(std::string_view example,
                                         FunctionRef<void(std::string_view key, std::string_view steps)> visit);
[[nodiscard]] bool for_each_step(std::string_view steps, FunctionRef<void(WireList)> visit);

[[nodiscard]] bool append_values(const WireList& list, std::vector<std::string_view>& out);
[[nodiscard]] bool append_values(const WireList& list, std::vector<float>& out);
[[nodiscard]] bool append_values(const WireList& list, std::vector<int64_t>& out);

}  // namespace reckon
