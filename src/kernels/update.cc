#include "kernels/update.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/update.cc"
#include <hwy/foreach_target.h>

#include "kernels/rules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

template <class Step>
HWY_INLINE void update_range(const Step& step, const Trainable& variable, int64_t first, int64_t count,
                             const float* gradient) {
  for_each_vector(count, [&](int64_t offset, auto access) RECKON_SIMD_LAMBDA {
    const int64_t i = first + offset;
    const Vec g = access.load(gradient + offset);
    Vec w = access.load(variable.weights + i);
    if constexpr (Step::kSlots == 0) {
      step(g, w);
    } else if constexpr (Step::kSlots == 1) {
      Vec slot = access.load(variable.slots[0] + i);
      step(g, w, slot);
      access.store(slot, variable.slots[0] + i);
    } else {
      Vec slot0 = access.load(variable.slots[0] + i);
      Vec slot1 = access.load(variable.slots[1] + i);
      step(g, w, slot0, slot1);
      access.store(slot0, variable.slots[0] + i);
      access.store(slot1, variable.slots[1] + i);
    }
    access.store(w, variable.weights + i);
  });
}

// The loops take their step and variable by value: the compiler then knows that no store changes them.
template <class Step>
HWY_NOINLINE void update_dense(Step step, Trainable variable, int64_t count, const float* gradient) {
  update_range(step, variable, 0, count, gradient);
}

template <class Step>
void update_wide_rows(Step step, Trainable variable, int64_t width, std::span<const int64_t> rows,
                      const float* gradient) {
  const int64_t count = std::ssize(rows);
  for (int64_t i = -kPrefetchDistance; i < count; ++i) {
    if (i + kPrefetchDistance < count) {
      const int64_t ahead = rows[i + kPrefetchDistance] * width;
      prefetch_row(variable.weights + ahead, width);
      for (int slot = 0; slot < Step::kSlots; ++slot) prefetch_row(variable.slots[slot] + ahead, width);
    }
    if (i >= 0) update_range(step, variable, rows[i] * width, width, gradient + i * width);
  }
}

// Rows of one element are gathered, updated as a dense variable, and put back. A gather's loads do not wait for each
// other, so it needs no prefetching.
template <class Step>
void update_scalar_rows(Step step, Trainable variable, std::span<const int64_t> rows, const float* gradient) {
  constexpr int64_t kChunk = 128;
  const std::array<float*, 3> tables{variable.weights, variable.slots[0], variable.slots[1]};
  std::array<std::array<float, kChunk>, 3> gathered;
  const Trainable dense{gathered[0].data(), {gathered[1].data(), gathered[2].data()}};
  for (int64_t first = 0; first < std::ssize(rows); first += kChunk) {
    const int64_t count = std::min(kChunk, std::ssize(rows) - first);
    for (int t = 0; t <= Step::kSlots; ++t) {
      for (int64_t i = 0; i < count; ++i) gathered[t][i] = tables[t][rows[first + i]];
    }
    update_dense(step, dense, count, gradient + first);
    for (int t = 0; t <= Step::kSlots; ++t) {
      for (int64_t i = 0; i < count; ++i) tables[t][rows[first + i]] = gathered[t][i];
    }
  }
}

void apply_dense(const Rule& rule, float rate, const Trainable& variable, std::span<const float> gradient) {
  with_step(rule, rate,
            [&](auto step) HWY_ATTR { update_dense(step, variable, std::ssize(gradient), gradient.data()); });
}

void apply_rows(const Rule& rule, float rate, const Trainable& variable, int64_t width, std::span<const int64_t> rows,
                const float* gradient) {
  with_step(rule, rate, [&](auto step) HWY_ATTR {
    if (width == 1) return update_scalar_rows(step, variable, rows, gradient);
    update_wide_rows(step, variable, width, rows, gradient);
  });
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(apply_dense);
HWY_EXPORT(apply_rows);

void apply_dense(const Rule& rule, float learning_rate, const Trainable& variable, std::span<const float> gradient) {
  HWY_DYNAMIC_DISPATCH(apply_dense)(rule, learning_rate, variable, gradient);
}

void apply_rows(const Rule& rule, float learning_rate, const Trainable& variable, int64_t width,
                std::span<const int64_t> rows, const float* gradient) {
  HWY_DYNAMIC_DISPATCH(apply_rows)(rule, learning_rate, variable, width, rows, gradient);
}

}  // namespace reckon::kernels
#endif
