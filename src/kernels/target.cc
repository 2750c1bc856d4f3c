#include "kernels/target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/target.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reckon::kernels::HWY_NAMESPACE {
namespace {

int64_t target() { return HWY_TARGET; }

}  // namespace
}  // namespace reckon::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reckon::kernels {

HWY_EXPORT(target);

std::string_view dispatched_target() { return hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)()); }

}  // namespace reckon::kernels
#endif
