#include "runtime/spare_buffers.h"

#include <algorithm>
#include <utility>

namespace reckon {

// Other ops may keep their results from run to run, or trade them for another thread's.
bool SpareBuffers::may_borrow(const Node& node, int result) {
  const auto& [dtype, shape] = node.types[result];
  const bool is_computed = node.op->effect == Effect::kPure || node.op->effect == Effect::kRandom;
  const bool is_on_host = node.attrs.find<std::shared_ptr<const AttrObject>>("twin") == nullptr;
  const auto is_large = [](int64_t size) { return size == Shape::kUnknown || size > 1; };
  return is_computed && is_on_host && dtype == DType::kFloat32 && std::ranges::any_of(shape.dims(), is_large);
}

// A spare is still shared while a view of it is in use.
void SpareBuffers::find_for(const Borrower& borrower) {
  const auto found = std::find_if(spares_.rbegin(), spares_.rend(), [&](const Spare& spare) {
    return spare.size == borrower.size && !spare.value.is_shared();
  });
  if (found == spares_.rend()) return;
  borrower.slot->value = std::move(found->value);
  spares_.erase(std::next(found).base());
}

void SpareBuffers::keep(Borrower& borrower) {
  Value& value = borrower.slot->value;
  if (value.device_array() != nullptr) return;
  // In the first run no size is known, so nothing could be lent, and the spares would only pile up.
  const bool is_first = std::exchange(borrower.size, std::max(borrower.size, value.size())) == 0;
  Value spare = std::exchange(value, Value());
  if (!is_first) spares_.push_back({std::move(spare), borrower.size});
}

void SpareBuffers::end_run() {
  std::erase_if(spares_, [](const Spare& spare) { return !spare.is_recent; });
  for (Spare& spare : spares_) spare.is_recent = false;
}

}  // namespace reckon
