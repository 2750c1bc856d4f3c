// Turns a loop's members into instructions, once their shapes are known. Each member is as large as the whole loop, or
// has one number for each of its rows, or is a column sum.
#include <algorithm>
#include <bit>
#include <optional>

#include "ops/checks.h"
#include "runtime/loops/tiled_loop.h"

namespace reckon {

class LoopLayout {
 public:
  LoopLayout(const LoopBody& body, const KernelArgs& args, TiledLoop& loop) : body_(body), args_(args), loop_(loop) {}

  bool run() {
    if (!find_shapes() || !find_rows()) return false;
    loop_.places_.clear();
    loop_.instructions_.clear();
    loop_.gathers_.clear();
    loop_.column_sums_.clear();
    loop_.result_shapes_.clear();
    for (const size_t result : body_.results) loop_.result_shapes_.push_back(values_[result].shape);
    for (size_t i = 0; i < body_.members.size(); ++i) {
      if (!translate(body_.members[i], body_.inputs + i)) return false;
    }
    assign_registers();
    loop_.constants_.reset(DType::kFloat32, {constant_floats_});
    return true;
  }

 private:
  using Member = LoopBody::Member;
  using Place = TiledLoop::Place;
  using TileOp = kernels::TileOp;

  static constexpr int64_t kTileFloats = 1024;
  static constexpr int64_t kTasks = 16, kLeastTaskFloats = 16 << 10, kMostTaskFloats = 64 << 10;
  static constexpr int64_t kLeastTilesPerTask = 4;  // So that the partial sums are much smaller than what they sum.
  static constexpr int64_t kFloatsPerLine = 16;

  struct Known {
    Shape shape;
    int64_t size = shape.num_elements();
    std::optional<size_t> own;       // Its place, in its own size.
    std::optional<size_t> repeated;  // Its place when it is broadcast to the whole loop.
  };

  // Whatever is amiss here, the op's own kernel will say.
  bool find_shapes() {
    values_.reserve(body_.inputs + body_.members.size());
    for (size_t i = 0; i < body_.inputs; ++i) values_.push_back({args_.input(i).shape()});
    for (const auto& [node, role, operands, outline] : body_.members) {
      const Shape& first = values_[operands[0]].shape;
      Shape shape = role.needs_outline() ? values_[outline].shape : first;
      for (size_t i = 1; i < role.reads; ++i) {
        const Shape& other = values_[operands[i]].shape;
        if (node->op->name == "AddN" && other != first) return false;
        if (node->op->name == "BiasAdd" && other != Shape{first.back()}) return false;
        shape = broadcast_shapes(*node, shape, other);
      }
      if (role.kind == LoopRole::kBroadcast && broadcast_shapes(*node, first, shape) != shape) return false;
      values_.push_back({shape});
    }
    return true;
  }

  // What a member goes through: its result, or what it sums.
  [[nodiscard]] const Known& extent_of(size_t member) const {
    const Member& own = body_.members[member];
    return values_[own.role.is_sum() ? own.operands[0] : body_.inputs + member];
  }

  // A loop in which rows play no part has rows of one element, so that its tiles can end anywhere. But a
  // total goes by rows unless they are very long, or its last bits would depend on what else is in its loop.
  [[nodiscard]] bool is_flat() const {
    for (size_t i = 0; i < body_.members.size(); ++i) {
      const auto& [node, role, operands, outline] = body_.members[i];
      if (role.kind == LoopRole::kSoftmax || role.kind == LoopRole::kRowSum || extent_of(i).size != size_) return false;
      const bool is_long_total = values_[body_.inputs + i].size == 1 && extent_of(i).shape.back() > kLeastTaskFloats;
      if (role.kind == LoopRole::kColumnSum && !is_long_total) return false;
      for (const size_t operand : std::span(operands).first(role.reads)) {
        if (values_[operand].size != 1 && (values_[operand].size != size_ || !is_float(operand))) return false;
      }
    }
    return true;
  }

  bool find_rows() {
    for (size_t i = 0; i < body_.members.size(); ++i) {
      if (extent_of(i).size <= size_) continue;
      size_ = extent_of(i).size;
      cols_ = extent_of(i).shape.back();
    }
    if (size_ == 0) return false;
    is_flat_ = is_flat();
    if (is_flat_) cols_ = 1;
    loop_.cols_ = cols_;
    loop_.rows_ = size_ / cols_;
    loop_.rows_per_tile_ = std::clamp<int64_t>(kTileFloats / cols_, 1, loop_.rows_);
    const int64_t task_floats = std::clamp(size_ / kTasks, kLeastTaskFloats, kMostTaskFloats);
    loop_.rows_per_task_ = loop_.rows_per_tile_ * std::max(task_floats / tile_floats(), kLeastTilesPerTask);
    return true;
  }

  [[nodiscard]] int64_t tile_floats() const { return loop_.rows_per_tile_ * cols_; }
  [[nodiscard]] bool is_float(size_t value) const {
    return value >= body_.inputs || args_.input(value).dtype() == DType::kFloat32;
  }
  [[nodiscard]] bool is_whole(const Known& x) const { return x.size == size_ && (is_flat_ || x.shape.back() == cols_); }
  [[nodiscard]] bool is_one_per_row(const Known& x) const { return x.size == loop_.rows_ && x.shape.back() == 1; }

  bool translate(const Member& member, size_t number) {
    const LoopRole& role = member.role;
    const Known& extent = extent_of(number - body_.inputs);
    if (!is_whole(extent) && (role.is_sum() || role.kind == LoopRole::kSoftmax || !is_one_per_row(extent))) {
      return false;
    }
    const int64_t width = extent.size / loop_.rows_, size = values_[number].size;
    if (role.kind == LoopRole::kView && values_[member.operands[0]].size != size) return false;
    if (role.kind == LoopRole::kRowSum && size != loop_.rows_) return false;
    if (role.kind == LoopRole::kColumnSum && size != cols_ && size != 1) return false;

    std::vector<size_t> operands;
    for (const size_t operand : std::span(member.operands).first(role.reads)) {
      const std::optional<size_t> place = place_within(operand, extent);
      if (!place) return false;
      operands.push_back(*place);
    }
    const auto found = std::ranges::find(body_.results, number);
    const auto result = static_cast<size_t>(found - body_.results.begin());
    if (role.kind == LoopRole::kColumnSum) {
      const size_t accumulator = add_place({});
      loop_.column_sums_.push_back({accumulator, result});
      emit(TileOp::kAdd, {accumulator, operands[0], accumulator}, width, accumulator);
      return true;
    }
    const bool is_result = found != body_.results.end();
    if (role.op == TileOp::kCopy && !is_result) {
      values_[number].own = operands[0];
      return true;
    }

    if (role.op >= TileOp::kSoftmax) operands[0] = written_out(operands[0], width);
    while (role.op == TileOp::kAdd && operands.size() > 2) {
      operands[1] = emit(TileOp::kAdd, {operands[0], operands[1], operands[0]}, width, add_place({}));
      operands.erase(operands.begin());
    }
    operands.resize(3, size_t{operands[0]});
    const Place out = is_result ? Place{Place::kResult, result, size / loop_.rows_} : Place{};
    values_[number].own = emit(role.op, {operands[0], operands[1], operands[2]}, width, add_place(out));
    return true;
  }

  // The place of an operand, broadcast to `whole`.
  std::optional<size_t> place_within(size_t number, const Known& whole) {
    Known& x = values_[number];
    const bool is_input = number < body_.inputs;
    if (x.size == whole.size && is_float(number)) return own_place(number);
    if (is_input && x.size == 1) {
      if (!x.repeated) x.repeated = add_constant(number);
      return x.repeated;
    }
    if (is_float(number) && whole.size == size_) {
      if (is_one_per_row(x)) return spread_place(number);
      if (is_input && x.size == cols_ && x.shape.back() == cols_) {
        if (!x.repeated) x.repeated = add_constant(number);
        return x.repeated;
      }
    }
    if (!is_input) return std::nullopt;
    loop_.instructions_.push_back({.operands = {loop_.gathers_.size()}, .out = add_place({})});
    loop_.gathers_.push_back({number, whole.shape, StridedView::broadcast(x.shape, whole.shape)});
    return loop_.instructions_.back().out;
  }

  size_t own_place(size_t number) {
    std::optional<size_t>& own = values_[number].own;
    if (!own) own = add_place({Place::kInput, number, values_[number].size / loop_.rows_});
    return *own;
  }

  size_t spread_place(size_t number) {
    std::optional<size_t>& repeated = values_[number].repeated;
    if (!repeated) {
      const size_t numbers = written_out(own_place(number), 1);
      repeated = emit(TileOp::kSpreadRows, {numbers, numbers, numbers}, cols_, add_place({}));
    }
    return *repeated;
  }

  size_t add_constant(size_t input) {
    Place place{.kind = Place::kConstant, .index = input, .offset = constant_floats_};
    const int64_t period = values_[input].size;
    place.length = tile_floats();
    if (std::has_single_bit(static_cast<uint64_t>(period))) {
      place.length = std::max(period, kernels::kShortestPeriod);
      place.mask = place.length - 1;
    }
    constant_floats_ += whole_lines(place.length);
    return add_place(place);
  }

  // For the kernels that take no operand that repeats.
  size_t written_out(size_t place, int64_t width) {
    return loop_.places_[place].mask == -1 ? place : emit(TileOp::kCopy, {place, place, place}, width, add_place({}));
  }

  size_t add_place(const Place& place) {
    loop_.places_.push_back(place);
    return loop_.places_.size() - 1;
  }

  size_t emit(TileOp op, const std::array<size_t, 3>& operands, int64_t width, size_t out) {
    for (const size_t operand : operands) loop_.places_[operand].last_use = loop_.instructions_.size();
    loop_.instructions_.push_back({tile_kernel(op), operands, out, width, op != TileOp::kSpreadRows});
    return out;
  }

  static int64_t whole_lines(int64_t floats) { return (floats + kFloatsPerLine - 1) / kFloatsPerLine * kFloatsPerLine; }

  // A register is used again as soon as it is free, while it is still in the cache.
  void assign_registers() {
    std::vector<Place>& places = loop_.places_;
    std::vector<int64_t> free;
    loop_.register_floats_ = 0;
    const auto take = [&](Place& place) {
      if (free.empty()) {
        free.push_back(std::exchange(loop_.register_floats_, loop_.register_floats_ + whole_lines(tile_floats())));
      }
      place.offset = free.back();
      free.pop_back();
    };
    constexpr size_t kNever = std::numeric_limits<size_t>::max();
    for (const TiledLoop::ColumnSum& sum : loop_.column_sums_) {
      take(places[sum.accumulator]);
      places[sum.accumulator].last_use = kNever;
    }
    for (size_t i = 0; i < loop_.instructions_.size(); ++i) {
      const TiledLoop::Instruction& instruction = loop_.instructions_[i];
      Place& out = places[instruction.out];
      const bool needs_register = out.kind == Place::kRegister && out.last_use != kNever;
      if (needs_register && !instruction.may_overwrite) take(out);
      for (const size_t operand : std::span(instruction.operands).first(instruction.kernel == nullptr ? 0 : 3)) {
        if (places[operand].kind != Place::kRegister || places[operand].last_use != i) continue;
        free.push_back(places[operand].offset);
        places[operand].last_use = kNever;
      }
      if (needs_register && instruction.may_overwrite) take(out);
    }
  }

  const LoopBody& body_;
  const KernelArgs& args_;
  TiledLoop& loop_;
  std::vector<Known> values_;
  int64_t size_ = 0;
  int64_t cols_ = 1;
  bool is_flat_ = false;
  int64_t constant_floats_ = 0;
};

bool TiledLoop::lay_out(const LoopBody& body, const KernelArgs& args) { return LoopLayout(body, args, *this).run(); }

}  // namespace reckon
