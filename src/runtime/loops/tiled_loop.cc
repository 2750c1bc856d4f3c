#include "runtime/loops/tiled_loop.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace reckon {

template <class T>
void TiledLoop::Gather::read(const T* from, int64_t first_row, int64_t rows, float* out) const {
  const auto sizes = shape.dims();
  const int last = shape.rank() - 1;
  std::array<int64_t, Shape::kMaxRank> position{};
  for (int axis = last - 1; axis >= 0; --axis) {
    position[axis] = first_row % sizes[axis];
    first_row /= sizes[axis];
    from += position[axis] * view.steps[axis];
  }
  for (; rows > 0; --rows, out += sizes[last]) {
    view.steps[last] == 0 ? std::fill_n(out, sizes[last], *from) : std::copy_n(from, sizes[last], out);
    for (int axis = last - 1; axis >= 0; --axis) {
      const bool wraps = ++position[axis] == sizes[axis];
      from += view.steps[axis] * (wraps ? 1 - sizes[axis] : 1);
      if (!wraps) break;
      position[axis] = 0;
    }
  }
}

void TiledLoop::run(KernelArgs& args) {
  for (size_t i = 0; i < result_shapes_.size(); ++i) args.output(i, result_shapes_[i]);
  const auto result = [&](size_t i) { return args.outputs()[i].value.mutable_data<float>(); };
  for (Place& place : places_) {
    if (place.kind == Place::kInput) place.data = const_cast<float*>(args.input(place.index).data<float>().data());
    if (place.kind == Place::kResult) place.data = result(place.index).data();
    if (place.kind == Place::kConstant) fill_constant(args.input(place.index), place);
  }

  const int64_t tasks = (rows_ + rows_per_task_ - 1) / rows_per_task_;
  partial_sums_.resize(column_sums_.size() * tasks * cols_);
  parallel_for(tasks, [&](int64_t task) { run_task(args, task); });
  for (size_t i = 0; i < column_sums_.size(); ++i) {
    const auto sums = result(column_sums_[i].result);
    add_rows(&partial_sums_[i * tasks * cols_], tasks * cols_, std::ssize(sums), sums.data());
  }
}

void TiledLoop::fill_constant(const Value& input, Place& place) {
  place.data = constants_.mutable_data<float>().data() + place.offset;
  if (input.size() == 1) return void(std::fill_n(place.data, place.length, input.number<float>()));
  for (int64_t i = 0; i < place.length; i += input.size()) std::ranges::copy(input.data<float>(), place.data + i);
}

void TiledLoop::run_task(const KernelArgs& args, int64_t task) {
  thread_local Buffer buffer;
  buffer.reserve(register_floats_ * sizeof(float));
  auto* registers = reinterpret_cast<float*>(buffer.data());
  const int64_t tile = rows_per_tile_ * cols_, end = std::min(rows_, (task + 1) * rows_per_task_);
  for (const ColumnSum& sum : column_sums_) std::fill_n(registers + places_[sum.accumulator].offset, tile, 0.0F);

  for (int64_t row = task * rows_per_task_; row < end; row += rows_per_tile_) {
    const int64_t rows = std::min(rows_per_tile_, end - row);
    const auto address = [&](const Place& place) {
      return place.kind == Place::kRegister ? registers + place.offset : place.data + row * place.per_row;
    };
    const auto operand = [&](size_t i) { return kernels::TileOperand{address(places_[i]), places_[i].mask}; };
    for (const auto& [kernel, operands, out, cols, may_overwrite] : instructions_) {
      float* target = address(places_[out]);
      if (kernel != nullptr) {
        kernel({operand(operands[0]), operand(operands[1]), operand(operands[2]), target, rows, cols});
        continue;
      }
      const Gather& gather = gathers_[operands[0]];
      const Value& input = args.input(gather.input);
      input.dtype() == DType::kBool ? gather.read(input.data<bool>().data(), row, rows, target)
                                    : gather.read(input.data<float>().data(), row, rows, target);
    }
  }

  const size_t tasks = column_sums_.empty() ? 0 : partial_sums_.size() / column_sums_.size() / cols_;
  for (size_t i = 0; i < column_sums_.size(); ++i) {
    add_rows(registers + places_[column_sums_[i].accumulator].offset, tile, cols_,
             &partial_sums_[(i * tasks + task) * cols_]);
  }
}

// The column sums of `count` numbers, which are rows of `cols`.
void TiledLoop::add_rows(const float* rows, int64_t count, int64_t cols, float* sums) {
  using kernels::TileOp;
  if (cols == 1) return tile_kernel(TileOp::kSumRows)({.x = {rows}, .out = sums, .rows = 1, .cols = count});
  const kernels::TileKernel add = tile_kernel(TileOp::kAdd);
  std::copy_n(rows, cols, sums);
  for (int64_t i = cols; i < count; i += cols) {
    add({.x = {sums}, .y = {rows + i}, .out = sums, .rows = 1, .cols = cols});
  }
}

}  // namespace reckon
