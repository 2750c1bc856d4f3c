// Who gets a row. While there is room, each key that has been met `min_count` times. After that, such a key takes the
// row of the least used among a few, if it has been met more often than that one. Counts are halved now and then, so
// that the keys of the past give way. (Einziger, Friedman and Manes, "TinyLFU".)

#include <algorithm>
#include <numeric>

#include "ops/checks.h"
#include "ops/keyed/key_index.h"
#include "ops/keyed/ops.h"
#include "ops/keyed/waiting_room.h"

namespace reckon::keyed {
namespace {

enum Member : uint8_t { kKeysAt, kUsesAt, kStateAt, kWaitingAt, kInitialAt, kWeightsAt, kSlotsAt };

constexpr int64_t kMostUses = 0xFF;
constexpr int64_t kRivals = 8;
// Counts are halved whenever a full table has been trained on this many ids for each of its rows.
constexpr int64_t kHalfLife = 16;

Types infer_admission(const Node& node) {
  const auto& fills = node.attrs.get<Value>("fills");
  const int64_t capacity = node.attrs.get<int64_t>("capacity");
  if (fills.dtype() != DType::kFloat32 || std::ssize(node.resources) != kSlotsAt + fills.size() || capacity < 1 ||
      capacity > kMostIds) {
    node.reject("its variables and limits are not those of a keyed table.");
  }
  for (const size_t i : {kKeysAt, kStateAt, kWaitingAt}) expect_resource(node, i, DType::kInt64);
  expect_resource(node, kUsesAt, DType::kUInt8);
  const Shape& initial = variable_of(node, kInitialAt).type().shape;
  if (initial.rank() != 2 || initial[0] != kInitialRows) node.reject("its initial rows have shape {}.", initial);
  for (size_t i = kInitialAt; i < node.resources.size(); ++i) expect_resource(node, i, DType::kFloat32, initial[1]);
  for (const size_t i : {0, 1}) {
    expect_dtype(node, i, DType::kInt64);
    expect_rank(node, node.shape(i), 1);
  }
  return {{DType::kInt64, node.shape(0)}};
}

// Calls visit(resource, value) for all that have a row for each key, but the keys.
template <class Visit>
void for_each_with_rows(const KernelArgs& args, const Visit& visit) {
  visit(size_t{kUsesAt}, write_variable(args, kUsesAt));
  for (size_t i = kWeightsAt; i < args.node().resources.size(); ++i) visit(i, write_variable(args, i));
}

float fill_of(const KernelArgs& args, size_t slot) {
  return args.attrs().get<Value>("fills").data<float>()[slot - kSlotsAt];
}

// A warm start brings keys without their slots.
void complete_slots(const KernelArgs& args, int64_t keys) {
  for_each_with_rows(args, [&](size_t i, Value& value) {
    if (i >= kSlotsAt && value.shape()[0] == 0 && keys > 0) {
      value.resize(value.shape().with(0, keys));
      std::ranges::fill(value.mutable_data<float>(), fill_of(args, i));
    }
    expect_row_for_each(args.node(), i, value, keys);
  });
}

// For a table that was trained under a higher cap. Of rows that are used equally, the earlier stay.
void keep_most_used(const KernelArgs& args, int64_t capacity) {
  const auto uses = read_variable(args, kUsesAt).data<uint8_t>();
  std::vector<int32_t> kept(uses.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::nth_element(kept, kept.begin() + capacity, {}, [&](int32_t row) { return std::pair(-uses[row], row); });
  kept.resize(capacity);
  std::ranges::sort(kept);
  const auto shrink = [&](size_t, Value& value) {
    Value part(value.dtype(), value.shape().with(0, capacity));
    const int64_t width = part.size() / capacity;
    for (int64_t i = 0; i < capacity; ++i) part.copy_elements(i * width, value, kept[i] * width, width);
    value = std::move(part);
  };
  for_each_with_rows(args, shrink);
  shrink(kKeysAt, args.resource<VariableState>(kKeysAt).value);
}

struct Lists {
  std::vector<int32_t> times;      // For each key.
  std::vector<int32_t> strangers;  // Places among the keys of those without a row.
  std::vector<int32_t> admitted;   // Likewise.
};

// One run. Whatever can fail comes before the first change that matters.
class Admission {
 public:
  Admission(KernelArgs& args, int64_t capacity)
      : args_(args),
        capacity_(capacity),
        keys_(args.input(0).data<int64_t>()),
        rows_(args.output(0, {std::ssize(keys_)}).mutable_data<int64_t>()),
        lists_(args.scratch<Lists>()),
        index_(KeyIndex::of(args.resource<VariableState>(kKeysAt))),
        waiting_(write_variable(args, kWaitingAt), capacity),
        state_(write_variable(args, kStateAt).mutable_data<int64_t>()) {}

  void run() {
    sort_out_keys();
    const int64_t most_rows = std::min(index_.size() + std::ssize(lists_.strangers), capacity_);
    const int64_t min_count = args_.attrs().get<int64_t>("min_count");
    const bool must_wait = min_count > 1 || most_rows == capacity_ || !waiting_.is_empty();
    if (must_wait) waiting_.expect(std::ssize(lists_.strangers));
    for_each_with_rows(args_, [&](size_t, Value& value) { reserve_rows(value, most_rows, capacity_); });
    Value& keys = args_.resource<VariableState>(kKeysAt).value;
    index_.begin_changes(keys, most_rows, capacity_);
    uses_ = write_variable(args_, kUsesAt).mutable_data<uint8_t>().data();

    count_uses();
    if (must_wait) {
      admit_the_frequent(min_count);
    } else {
      for (const int32_t i : lists_.strangers) give_row(i, index_.append(keys_[i]), lists_.times[i]);
    }
    index_.end_changes(keys);
    for_each_with_rows(args_, [&](size_t, Value& value) { value.resize(value.shape().with(0, index_.size())); });
    if (has_evicted_) forget_the_evicted(keys.data<int64_t>());
    start_new_rows();
    age();
  }

 private:
  void sort_out_keys() {
    const auto positions = checked_ids(args_.node(), args_.input(1), std::ssize(keys_));
    if (!std::in_range<int32_t>(positions.size())) args_.node().reject("{} ids are too many.", positions.size());
    for (std::vector<int32_t>* list : {&lists_.times, &lists_.strangers, &lists_.admitted}) {
      list->reserve(positions.size());
    }
    lists_.times.assign(keys_.size(), 0);
    for (const int64_t position : positions) ++lists_.times[position];
    index_.find(keys_, rows_);
    lists_.admitted.clear();
    lists_.strangers.resize(keys_.size());
    size_t count = 0;
    for (int32_t i = 0; i < std::ssize(keys_); ++i) {
      lists_.strangers[count] = i;
      count += static_cast<size_t>(rows_[i] < 0) & static_cast<size_t>(keys_[i] != kNoKey && lists_.times[i] > 0);
    }
    lists_.strangers.resize(count);
    // Replicas join their shares of a batch in another order than one process reads it in.
    std::ranges::sort(lists_.strangers, {}, [&](int32_t i) { return keys_[i]; });
  }

  void count_uses() {
    uint8_t nobody = 0;
    for (size_t i = 0; i < keys_.size(); ++i) {
      uint8_t& uses = *(rows_[i] >= 0 ? uses_ + rows_[i] : &nobody);
      uses = static_cast<uint8_t>(std::min(int64_t{uses} + lists_.times[i], kMostUses));
    }
  }

  void admit_the_frequent(int64_t min_count) {
    for (const int32_t i : lists_.strangers) waiting_.prefetch(keys_[i]);
    for (const int32_t i : lists_.strangers) {
      const WaitingRoom::Seat seat = waiting_.arrive(keys_[i], lists_.times[i]);
      if (seat.count < min_count) continue;
      if (index_.size() < capacity_) {
        give_row(i, index_.append(keys_[i]), seat.count);
      } else if (const int64_t row = next_rival(); uses_[row] < std::min(seat.count, kMostUses)) {
        index_.replace(row, keys_[i]);
        give_row(i, row, seat.count);
        has_evicted_ = true;
      } else {
        continue;
      }
      waiting_.leave(seat);
    }
  }

  int64_t next_rival() {
    int64_t& hand = state_[kHand];
    const int64_t first = hand >= 0 && hand < capacity_ ? hand : 0;
    hand = std::min(first + kRivals, capacity_);
    return std::min_element(uses_ + first, uses_ + hand) - uses_;
  }

  void give_row(int32_t i, int64_t row, int64_t count) {
    rows_[i] = row;
    uses_[row] = static_cast<uint8_t>(std::min(count, kMostUses));
    lists_.admitted.push_back(i);
  }

  // A key of this very batch may have lost its row.
  void forget_the_evicted(std::span<const int64_t> held) {
    for (size_t i = 0; i < keys_.size(); ++i) {
      rows_[i] = held[std::max<int64_t>(rows_[i], 0)] == keys_[i] ? rows_[i] : -1;
    }
    std::erase_if(lists_.admitted, [&](int32_t i) { return rows_[i] < 0; });
  }

  // A new row depends on its key alone, and not on where or when it is made.
  void start_new_rows() {
    const kernels::ConstMatrix initial = as_matrix(read_variable(args_, kInitialAt));
    const kernels::Matrix weights = as_mutable_matrix(write_variable(args_, kWeightsAt));
    for (const int32_t i : lists_.admitted) {
      const RandomStream choices(keys_[i]);
      float* row = weights.row(rows_[i]);
      for (int64_t k = 0; k < weights.cols; ++k) {
        row[k] = initial.row(static_cast<int64_t>(choices.below(k, kInitialRows)))[k];
      }
    }
    for (size_t slot = kSlotsAt; slot < args_.node().resources.size(); ++slot) {
      const kernels::Matrix values = as_mutable_matrix(write_variable(args_, slot));
      const float fill = fill_of(args_, slot);
      for (const int32_t i : lists_.admitted) std::fill_n(values.row(rows_[i]), values.cols, fill);
    }
  }

  void age() {
    if (index_.size() < capacity_) return;
    const int64_t half_life = kHalfLife * capacity_;
    state_[kSinceHalving] = std::min(state_[kSinceHalving], half_life) + args_.input(1).size();
    if (state_[kSinceHalving] < half_life) return;
    state_[kSinceHalving] = 0;
    for (uint8_t& uses : std::span(uses_, capacity_)) uses /= 2;
    waiting_.halve_counts();
  }

  KernelArgs& args_;
  int64_t capacity_;
  std::span<const int64_t> keys_;
  std::span<int64_t> rows_;
  Lists& lists_;
  KeyIndex& index_;
  WaitingRoom waiting_;
  std::span<int64_t> state_;
  uint8_t* uses_ = nullptr;
  bool has_evicted_ = false;
};

void admit_keys(KernelArgs& args) {
  expect_known_format(read_variable(args, kStateAt), args.node().resources[kWeightsAt]->name());
  const int64_t held = read_variable(args, kKeysAt).size(), capacity = args.attrs().get<int64_t>("capacity");
  complete_slots(args, held);
  if (held > capacity) keep_most_used(args, capacity);
  Admission(args, capacity).run();
}

}  // namespace

const OpDef kAdmit{.name = "KeyedAdmit", .effect = Effect::kWrites, .infer = infer_admission, .kernel = admit_keys};

Tensor admit(const Variable& weights, const Variables& slots, const Variable& waiting, const UniqueIds& keys) {
  const Table& table = *rows_of(weights)->table;
  Resources resources{table.keys.resource(), table.uses.resource(),         table.state.resource(),
                      waiting.resource(),    table.initial_rows.resource(), weights.resource()};
  std::vector<float> fills;
  for (const Variable& slot : slots) {
    resources.push_back(slot.resource());
    fills.push_back(rows_of(slot)->fill);
  }
  return make_op(kAdmit, {keys.ids, keys.positions},
                 {{"min_count", table.limits.min_count},
                  {"capacity", capacity(table, weights.shape()[1], std::ssize(slots))},
                  {"fills", Value::of(fills)}},
                 std::move(resources));
}

}  // namespace reckon::keyed
