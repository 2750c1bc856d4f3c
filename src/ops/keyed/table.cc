#include "ops/keyed/table.h"

#include <algorithm>

#include "ops/keyed/key_index.h"
#include "ops/keyed/waiting_room.h"
#include "ops/variable_resource.h"

namespace reckon::keyed {

const Rows* rows_of(const Variable& variable) { return variable.resource()->keyed.get(); }

int64_t capacity(const Table& table, int64_t width, int64_t slots) {
  constexpr int64_t kFloat = sizeof(float), kLong = sizeof(int64_t), kUse = sizeof(uint8_t);
  const int64_t fixed =
      kInitialRows * width * kFloat + kStateFields * kLong + KeyIndex::bytes_for(0) + WaitingRoom::bytes_for(0);
  const int64_t each = (1 + slots) * width * kFloat + kLong + kUse + KeyIndex::bytes_for(1) - KeyIndex::bytes_for(0) +
                       WaitingRoom::bytes_for(1) - WaitingRoom::bytes_for(0);
  const Limits& limits = table.limits;
  if (limits.max_bytes < fixed + each) {
    fail("The keyed table {} has max_bytes {}. With this optimizer it needs {}, and {} for each id. Raise max_bytes.",
         quote(table.name), limits.max_bytes, fixed, each);
  }
  return std::min((limits.max_bytes - fixed) / each, limits.max_ids.value_or(kMostIds));
}

void expect_known_format(const Value& state, const std::string& table) {
  const int64_t version = state.dtype() == DType::kInt64 && state.size() > 0 ? state.data<int64_t>()[kVersion] : 0;
  if (version == kFormatVersion && state.size() == kStateFields) return;
  fail<Unimplemented>("The keyed table {} has format version {}, and this Reckon reads {}. Upgrade it.", quote(table),
                      version, kFormatVersion);
}

void refuse_if_keyed(const Variable& variable, std::string_view what) {
  if (rows_of(variable) == nullptr) return;
  fail<Unimplemented>(
      "{} is not possible for {}, which is of a keyed table and has rows only for the ids met so far. Work on the rows "
      "of a batch, by gather_rows and scatter_add, or use a hash bucket column.",
      what, quote(variable.name()));
}

}  // namespace reckon::keyed
