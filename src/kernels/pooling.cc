#include "kernels/pooling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pooling.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

void pick_largest(const float* images, const PoolWindow& window, float* largest, int64_t* places) {
  const auto [first, rows, columns, line, channels] = window;
  const hn::RebindToSigned<Floats> narrow;
  const hn::Repartition<int64_t, Floats> wide;
  for_each_vector(channels, [&](int64_t c, auto access) RECKON_SIMD_LAMBDA {
    Vec best = access.load(images + first + c);
    auto winner = hn::Zero(narrow);
    for (int64_t y = 0; y < rows; ++y) {
      for (int64_t at = y * line; at < y * line + columns * channels; at += channels) {
        const Vec x = access.load(images + first + c + at);
        const auto wins = hn::Gt(x, best);
        winner = hn::IfThenElse(hn::RebindMask(narrow, wins), hn::Set(narrow, static_cast<int32_t>(at)), winner);
        best = hn::IfThenElse(hn::Or(wins, hn::IsNaN(x)), x, best);
      }
    }
    access.store(best, largest + c);

    const int64_t half = lanes() / 2, left = channels - c;
    const auto lower = hn::Add(hn::PromoteLowerTo(wide, winner), hn::Iota(wide, first + c));
    const auto upper = hn::Add(hn::PromoteUpperTo(wide, winner), hn::Iota(wide, first + c + half));
    left >= half ? hn::StoreU(lower, wide, places + c) : hn::StoreN(lower, wide, places + c, left);
    if (left <= half) return;
    left >= lanes() ? hn::StoreU(upper, wide, places + c + half)
                    : hn::StoreN(upper, wide, places + c + half, left - half);
  });
}

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(pick_largest);

void pick_largest(const float* images, const PoolWindow& window, float* largest, int64_t* places) {
  HWY_DYNAMIC_DISPATCH(pick_largest)(images, window, largest, places);
}

}  // namespace reckon::kernels
#endif
