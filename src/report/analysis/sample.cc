#include "report/analysis/sample.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "graph/node.h"

namespace reckon::report {
namespace {

constexpr RandomStream kTickets(1);
constexpr size_t kMostBatchesHeld = 32;

Tensor take_dense_rows(std::span<const Nest> batches, std::span<const RowPlace> rows) {
  const Tensor& first = batches.front().tensor();
  const Shape row_shape = first.shape().slice(1);
  const int64_t width = row_shape.num_elements();
  Value taken(first.dtype(), Shape{std::ssize(rows)}.concatenate(row_shape));
  int64_t filled = 0;
  for (const auto& [batch, row] : rows) {
    taken.copy_elements(filled, value_of(batches[batch].tensor()), row * width, width);
    filled += width;
  }
  return to_tensor(taken);
}

RaggedTensor take_ragged_rows(std::span<const Nest> batches, std::span<const RowPlace> rows) {
  std::vector<Nest> values;
  values.reserve(batches.size());
  for (const Nest& batch : batches) values.emplace_back(batch.ragged().values);
  std::vector<RowPlace> items;
  std::vector<int64_t> splits{0};
  for (const auto& [batch, row] : rows) {
    const RaggedTensor ragged = batches[batch].ragged();
    const auto own = ragged.row_splits.data<int64_t>();
    for (int64_t item = own[row]; item < own[row + 1]; ++item) items.push_back({batch, item});
    splits.push_back(std::ssize(items));
  }
  return {take_dense_rows(values, items), to_tensor(Value::of(splits))};
}

}  // namespace

Nest take_rows(std::span<const Nest> batches, std::span<const RowPlace> rows) {
  const Nest& first = batches.front();
  if (first.kind() == Nest::Kind::kTensor) return take_dense_rows(batches, rows);
  if (first.kind() == Nest::Kind::kRagged) return take_ragged_rows(batches, rows);
  Nest taken;
  std::vector<Nest> entries(batches.size());
  for (const std::string& key : first.keys()) {
    std::ranges::transform(batches, entries.begin(), [&](const Nest& batch) { return batch.at(key); });
    taken.set(key, take_rows(entries, rows));
  }
  return taken;
}

int64_t bytes_of(const Nest& batch) {
  int64_t bytes = 0;
  for (const Tensor& tensor : batch.flatten()) {
    const Value& value = value_of(tensor);
    bytes += value.size() * static_cast<int64_t>(size_of(value.dtype()));
    for (int64_t i = 0; value.dtype() == DType::kString && i < value.size(); ++i) bytes += std::ssize(value.string(i));
  }
  return bytes;
}

void RowSample::add(const Nest& batch, int64_t rows) {
  std::vector<RowPlace> chosen;
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t ticket = kTickets.bits(seen_++);
    if (ticket > bar_) continue;
    kept_.push_back({ticket, {batches_.size(), std::ssize(chosen)}});
    chosen.push_back({0, row});
  }
  if (chosen.empty()) return;
  bytes_ += bytes_of(batches_.emplace_back(take_rows({&batch, 1}, chosen)));
  if (batches_.size() > kMostBatchesHeld || bytes_ > most_bytes_ * 3 / 2) compact();
}

void RowSample::compact() {
  std::ranges::sort(kept_, {}, &Kept::ticket);
  const size_t affordable = kept_.size() * most_bytes_ / std::max<int64_t>(bytes_, 1);
  if (const size_t count = std::clamp<size_t>(affordable, 1, most_rows_); count < kept_.size()) {
    kept_.resize(count);
    bar_ = kept_.back().ticket;
  }
  std::vector<RowPlace> places;
  places.reserve(kept_.size());
  for (Kept& kept : kept_) places.push_back(std::exchange(kept.place, {0, std::ssize(places)}));
  batches_.assign(1, take_rows(batches_, places));
  bytes_ = bytes_of(batches_.front());
}

Nest RowSample::rows() {
  compact();
  return batches_.front();
}

}  // namespace reckon::report
