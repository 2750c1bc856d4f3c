#include "reckon/ops/array.h"
#include "harness.h"
#include "reckon/ops/math.h"

namespace reckon::parity {
namespace {

const Family kFamily("array", [] {
  const Tensor cube = noise({2, 3, 4}), words = texts({"a", "", "ccc", "dd", "e", "f"}, {2, 3});
  const Tensor truths = flags({true, false, true, false, false, true}, {2, 3});
  return Cases{
      {"fill", {noise({})}, [](In x) { return fill({2, 3}, x[0]); }},
      {"fill_strings", {ints({2, 1})}, [](In x) { return fill(x[0], "ab"); }},
      {"zeros",
       {cube},
       [](In x) {
         return tuple_of({zeros({dimension(x[0], 0), 1}), zeros({2}, DType::kString), zeros({}, DType::kBool)});
       }},
      {"ones", {cube}, [](In x) { return tuple_of({ones(shape(x[0]), DType::kInt64), ones({0, 2})}); }},
      {"zeros_like",
       {words, truths},
       [](In x) { return tuple_of({zeros_like(x[0]), zeros_like(x[1]), ones_like(x[1])}); }},
      {"broadcast_to", {noise({3, 1})}, [](In x) { return broadcast_to(x[0], {2, 3, 4}); }},
      {"broadcast_like", {texts({"a", "bc"}, {2, 1}), words}, [](In x) { return broadcast_like(x[0], x[1]); }},
      {"range",
       {ints({4}, {})},
       [](In x) { return tuple_of({range(x[0]), range(x[0], -3, -3), range(2, 2), range(0, 1, 0.1)}); }},
      {"one_hot", {ints({0, 2, -1, 3}, {2, 2})}, [](In x) { return one_hot(x[0], 3); }},
      {"one_hot_options",
       {longs({0, 2, 1, 1}, {2, 2})},
       [](In x) {
         return tuple_of({one_hot(x[0], 3, {5, -1, 1}), one_hot(x[0], 3, {"y", "n", 0}),
                          one_hot(x[0], 4, {.dtype = DType::kUInt8})});
       }},
      {"sequence_mask",
       {ints({1, 0, 3, -1}, {2, 2})},
       [](In x) { return tuple_of({sequence_mask(x[0]), sequence_mask(x[0], 2, DType::kFloat32)}); }},
      {"identity", {cube}, [](In x) { return identity(x[0]) * stop_gradient(x[0]); }},
      {"shape",
       {cube},
       [](In x) { return tuple_of({shape(x[0]), size(x[0]), rank(x[0]), strided_slice(shape(x[0]), {-3})}); }},
      {"ensure_shape", {cube}, [](In x) { return ensure_shape(x[0], {2, -1, 4}); }},
      {"reshape",
       {cube},
       [](In x) { return tuple_of({reshape(x[0], {-1, 6}), reshape(x[0], {dimension(x[0], 0), -1})}); }},
      {"reshape_by_vector", {words, ints({-1, 1, 2})}, [](In x) { return reshape(x[0], x[1]); }},
      {"expand_dims", {cube}, [](In x) { return expand_dims(x[0], -2); }},
      {"squeeze",
       {noise({1, 3, 1, 1})},
       [](In x) { return tuple_of({squeeze(x[0]), squeeze(x[0], -1), squeeze(x[0], {0, 2})}); }},
      {"transpose",
       {cube, words},
       [](In x) { return tuple_of({transpose(x[0], {1, 2, 0}), transpose(x[0]), transpose(x[1])}); }},
      {"reverse", {cube, words}, [](In x) { return tuple_of({reverse(x[0], {0, -1}), reverse(x[1], 1)}); }},
      {"tile",
       {cube, words},
       [](In x) { return tuple_of({tile(x[0], {2, 1, 3}), tile(x[1], {1, 2}), tile(x[1], {0, 2})}); }},
      {"tile_by_vector", {noise({2, 2}), ints({3, 2})}, [](In x) { return tile(x[0], ensure_shape(x[1], {2})); }},
      {"pad", {cube}, [](In x) { return pad(x[0], {{1, 0}, {0, 0}, {2, 1}}, {.constant_values = 7}); }},
      {"pad_column",
       {noise({3, 1}), noise({0})},
       [](In x) { return tuple_of({pad(x[0], {{0, 1}, {1, 2}}), pad(x[1], {{1, 2}})}); }},
      {"pad_strings", {words}, [](In x) { return pad(x[0], {{0, 1}, {1, 0}}, {.constant_values = "-"}); }},
      {"pad_reflect", {noise({2, 3})}, [](In x) { return pad(x[0], {{1, 0}, {2, 2}}, {PadMode::kReflect}); }},
      {"pad_symmetric", {noise({2, 3})}, [](In x) { return pad(x[0], {{2, 1}, {0, 3}}, {PadMode::kSymmetric}); }},
      {"concat", {noise({2, 3}), noise({0, 3}), noise({1, 3})}, [](In x) { return concat(x, 0); }},
      {"concat_flags", {truths}, [](In x) { return concat({x[0], x[0]}, -1); }},
      {"stack", {cube, noise({2, 3, 4})}, [](In x) { return tuple_of({stack(x), stack(x, -2)}); }},
      {"split", {cube}, [](In x) { return tuple_of(split(x[0], 2)); }},
      {"split_sizes", {cube}, [](In x) { return tuple_of(split(x[0], {1, -1, 0}, -1)); }},
      {"split_unused", {cube}, [](In x) { return split(x[0], 3, 1)[1]; }},
      {"unstack", {words}, [](In x) { return tuple_of(unstack(x[0], 1)); }},
      {"strided_slice", {cube}, [](In x) { return strided_slice(x[0], {kAll, kNewAxis, 0, Range{1, {}, 2}}); }},
      {"strided_slice_backward",
       {cube},
       [](In x) { return strided_slice(x[0], {-1, Range{.step = -1}, Range{-2, -9, -2}}); }},
      {"strided_slice_ellipsis",
       {cube},
       [](In x) { return strided_slice(x[0], {kNewAxis, kEllipsis, Range{-3, 99}, kNewAxis}); }},
      {"strided_slice_empty", {cube}, [](In x) { return strided_slice(x[0], {Range{2}, Range{2, 1}}); }},
      {"strided_slice_strings",
       {words},
       [](In x) { return tuple_of({strided_slice(x[0], {1, -1}), strided_slice(x[0], {kAll, 1})}); }},
      {"slice", {cube}, [](In x) { return tuple_of({slice(x[0], {1, 0, 1}, {-1, 2, 2}), slice(x[0], -1, 1, 3)}); }},
      {"slice_by_vectors", {words, ints({0, 1}), ints({2, -1})}, [](In x) { return slice(x[0], x[1], x[2]); }},
      {"gather", {cube, ints({1, 1, 0, 1}, {2, 2})}, [](In x) { return gather(x[0], x[1]); }},
      {"gather_axis",
       {cube, longs({3, 0, 3})},
       [](In x) { return tuple_of({gather(x[0], x[1], {.axis = -1}), gather(x[0], 2, {.axis = 1})}); }},
      {"gather_batches",
       {cube, ints({2, 2, 0, 1}, {2, 2})},
       [](In x) { return tuple_of({gather(x[0], x[1], {.batch_dims = 1}), gather(x[0], x[1], {2, 1})}); }},
      {"gather_nothing", {words, ints({})}, [](In x) { return gather(x[0], x[1]); }},
      {"gather_nd", {cube, ints({1, 2, 0, 0, 1, 2}, {3, 2})}, [](In x) { return gather_nd(x[0], x[1]); }},
      {"boolean_mask", {cube, truths}, [](In x) { return boolean_mask(x[0], x[1]); }},
      {"boolean_mask_axis", {words, flags({true, false, true})}, [](In x) { return boolean_mask(x[0], x[1], 1); }},
      {"to_dense", {noise({4}), longs({0, 1, 1, 4})}, [](In x) { return to_dense({x[0], x[1]}, -1); }},
      {"to_dense_strings", {texts({"a", "b", "c"}), longs({0, 2, 3})}, [](In x) { return to_dense({x[0], x[1]}); }},
  };
});

}  // namespace
}  // namespace reckon::parity
