#include "reckon/ops/bitwise.h"

#include <climits>

#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"

namespace reckon {
namespace {

Types broadcast_integers(const Node& node) {
  if (!is_integer(node.dtype(0))) node.reject("it needs integers, not {}.", node.dtype(0));
  return broadcast_numbers(node);
}

template <class F>
OpDef bitwise_op(std::string_view name, F f) {
  using Domain = ElementTypes<int64_t, int32_t, uint8_t>;
  return {.name = name, .infer = broadcast_integers, .kernel = binary_kernel<Domain>([f]<class T>(T x, T y) {
                                                       return static_cast<T>(f(x, y));
                                                     })};
}

template <class T>
T shift_within(T places) {
  return std::clamp<T>(places, 0, sizeof(T) * CHAR_BIT - 1);
}

const OpDef kBitwiseAnd = bitwise_op("BitwiseAnd", std::bit_and());
const OpDef kBitwiseOr = bitwise_op("BitwiseOr", std::bit_or());
const OpDef kBitwiseXor = bitwise_op("BitwiseXor", std::bit_xor());
const OpDef kLeftShift = bitwise_op("LeftShift", [](auto x, auto places) { return x << shift_within(places); });
const OpDef kRightShift = bitwise_op("RightShift", [](auto x, auto places) { return x >> shift_within(places); });

}  // namespace

Tensor bitwise_and(const Tensor& x, const Tensor& y) { return make_op(kBitwiseAnd, same_type(x, y)); }
Tensor bitwise_or(const Tensor& x, const Tensor& y) { return make_op(kBitwiseOr, same_type(x, y)); }
Tensor bitwise_xor(const Tensor& x, const Tensor& y) { return make_op(kBitwiseXor, same_type(x, y)); }
Tensor left_shift(const Tensor& x, const Tensor& places) { return make_op(kLeftShift, same_type(x, places)); }
Tensor right_shift(const Tensor& x, const Tensor& places) { return make_op(kRightShift, same_type(x, places)); }

OpList bitwise_ops() { return {&kBitwiseAnd, &kBitwiseOr, &kBitwiseXor, &kLeftShift, &kRightShift}; }

}  // namespace reckon
