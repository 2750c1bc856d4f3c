#include "ops/strided.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace reckon {
namespace {

constexpr int64_t kElementsPerRunTask = 1 << 15;

// Covers a value that is being filled. Strings are filled in order; for any other that is large, tasks share the first
// axis that has more than one index.
void fill_by_runs(const Value& whole, std::span<const StridedView> views, RunVisitor visit) {
  const Shape& shape = whole.shape();
  if (whole.size() < 2 * kElementsPerRunTask || whole.dtype() == DType::kString) {
    return for_each_run(shape, views, visit);
  }
  int axis = 0;
  while (shape[axis] == 1) ++axis;
  const int64_t inner = whole.size() / shape[axis], per_task = std::max<int64_t>(kElementsPerRunTask / inner, 1);
  parallel_for((shape[axis] + per_task - 1) / per_task, [&](int64_t task) {
    const int64_t first = task * per_task;
    for_each_run(shape.with(axis, std::min(per_task, shape[axis] - first)), views, [&](StridedRun run) {
      run.at += first * inner;
      for (size_t v = 0; v < views.size(); ++v) run.first[v] += first * views[v].steps[axis];
      visit(run);
    });
  });
}

}  // namespace

StridedView StridedView::of(const Shape& shape) {
  StridedView view;
  if (shape.num_elements() == 0) return view;
  int64_t step = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    view.steps[axis] = step;
    step *= shape[axis];
  }
  return view;
}

StridedView StridedView::broadcast(const Shape& part, const Shape& whole) {
  const StridedView own = of(part);
  StridedView view;
  for (int axis = 0; axis < part.rank(); ++axis) {
    view.steps[axis + whole.rank() - part.rank()] = part[axis] == 1 ? 0 : own.steps[axis];
  }
  return view;
}

void for_each_run(const Shape& shape, std::span<const StridedView> views, RunVisitor visit) {
  const int64_t total = shape.num_elements();
  if (total == 0) return;

  // The innermost axes join the run for as long as each continues it in every view.
  StridedRun run;
  for (size_t v = 0; v < views.size(); ++v) run.first[v] = views[v].first;
  int outer = shape.rank();
  for (; outer > 0; --outer) {
    if (shape[outer - 1] == 1) continue;
    bool continues = true;
    for (size_t v = 0; v < views.size(); ++v) {
      if (run.count == 1) run.step[v] = views[v].steps[outer - 1];
      continues = continues && views[v].steps[outer - 1] == run.step[v] * run.count;
    }
    if (!continues) break;
    run.count *= shape[outer - 1];
  }

  const auto sizes = shape.dims();
  std::array<int64_t, Shape::kMaxRank> position{};
  for (; run.at < total; run.at += run.count) {
    visit(run);
    for (int axis = outer - 1; axis >= 0; --axis) {
      const bool wraps = ++position[axis] == sizes[axis];
      for (size_t v = 0; v < views.size(); ++v) run.first[v] += views[v].steps[axis] * (wraps ? 1 - sizes[axis] : 1);
      if (!wraps) break;
      position[axis] = 0;
    }
  }
}

void for_each_broadcast_run(const Value& whole, std::initializer_list<const Value*> operands, RunVisitor visit) {
  if (whole.size() == 0) return;
  size_t count = 0;
  if (whole.size() < 2 * kElementsPerRunTask &&
      std::ranges::all_of(operands, [&](const Value* x) { return x->size() == whole.size() || x->size() == 1; })) {
    StridedRun run{.count = whole.size()};
    for (const Value* operand : operands) run.step[count++] = operand->size() == whole.size() ? 1 : 0;
    return visit(run);
  }
  std::array<StridedView, StridedRun::kMostViews> views;
  for (const Value* operand : operands) views[count++] = StridedView::broadcast(operand->shape(), whole.shape());
  fill_by_runs(whole, std::span(views).first(count), visit);
}

void copy_run(const Value& from, int64_t first, int64_t step, int64_t count, Value& out, int64_t at) {
  if (step == 1) return out.copy_elements(at, from, first, count);
  if (from.dtype() == DType::kString) {
    for (int64_t i = 0; i < count; ++i) out.append_string(from.string(first + i * step));
    return;
  }
  visit_type(from.dtype(), [&]<class T>(T) {
    const T* source = from.data<T>().data() + first;
    T* target = out.mutable_data<T>().data() + at;
    if (step == 0) {
      std::fill_n(target, count, T{*source});
    } else {
      for (int64_t i = 0; i < count; ++i) target[i] = source[i * step];
    }
  });
}

void read_view(const Value& from, const StridedView& view, Value& out) {
  fill_by_runs(out, {&view, 1},
               [&](const StridedRun& run) { copy_run(from, run.first[0], run.step[0], run.count, out, run.at); });
}

void sum_into_view(const Value& from, const StridedView& view, Value& out) {
  const auto sum = [&]<class T>(std::span<T> sums) {
    std::ranges::fill(sums, 0);
    const T* terms = from.data<T>().data();
    for_each_run(from.shape(), {&view, 1}, [&](const StridedRun& run) {
      for (int64_t i = 0; i < run.count; ++i) sums[run.first[0] + i * run.step[0]] += terms[run.at + i];
    });
  };
  out.dtype() == DType::kFloat32 ? sum(out.mutable_data<float>()) : sum(out.mutable_data<double>());
}

}  // namespace reckon
