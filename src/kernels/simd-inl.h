// What the kernels share. Highway compiles a kernel's file once per target, so this guard toggles with the target.
#if defined(RECKON_KERNELS_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RECKON_KERNELS_SIMD_INL_H
#undef RECKON_KERNELS_SIMD_INL_H
#else
#define RECKON_KERNELS_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;  // On SVE it has no size, and cannot be a member or an array's element.

HWY_INLINE int64_t lanes() { return static_cast<int64_t>(hn::Lanes(Floats())); }
HWY_INLINE Vec zeros() { return hn::Zero(Floats()); }
HWY_INLINE Vec splat(float value) { return hn::Set(Floats(), value); }

/// Access to a whole vector.
struct Whole {
  HWY_INLINE Vec load(const float* from) const { return hn::LoadU(Floats(), from); }
  HWY_INLINE void store(Vec value, float* to) const { hn::StoreU(value, Floats(), to); }
};

/// Access to the first `count` lanes. The others load as 0, and their memory is not touched.
struct Part {
  int64_t count;

  HWY_INLINE Vec load(const float* from) const {
    // A masked load waits for every store to the lanes that it leaves out.
    if (__builtin_constant_p(count) && count == 1) return hn::IfThenElseZero(hn::FirstN(Floats(), 1), splat(*from));
    return hn::LoadN(Floats(), from, count);
  }
  HWY_INLINE void store(Vec value, float* to) const {
    if (count != 1) return hn::StoreN(value, Floats(), to, count);
    *to = hn::GetLane(value);  // Several times as fast as a masked store on AMD's cores.
  }
};

/// Covers [0, count) with calls of `body(offset, access)`, where `access` is Whole, or Part for what is left over.
template <class Body>
HWY_INLINE void for_each_vector(int64_t count, const Body& body) {
  int64_t offset = 0;
  for (; offset + lanes() <= count; offset += lanes()) body(offset, Whole{});
  if (offset < count) body(offset, Part{count - offset});
}

/// How many look-ups ahead a table's rows are requested: enough to keep the memory system busy.
inline constexpr int64_t kPrefetchDistance = 24;

HWY_INLINE void prefetch_row(const float* row, int64_t width) {
  constexpr int64_t kFloatsPerLine = 16;
  for (int64_t i = 0; i < width; i += kFloatsPerLine) __builtin_prefetch(row + i);
  if (width > 1) __builtin_prefetch(row + width - 1);  // A row need not start with a line.
}

}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// A lambda that handles vectors needs the target's attributes, and a call would spill the vectors that it captures.
#undef RECKON_SIMD_LAMBDA
#define RECKON_SIMD_LAMBDA HWY_ATTR __attribute__((always_inline))

#endif
