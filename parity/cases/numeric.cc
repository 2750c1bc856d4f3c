#include "harness.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/bitwise.h"
#include "reckon/ops/debugging.h"
#include "reckon/ops/linalg.h"
#include "reckon/ops/segments.h"
#include "reckon/ops/sorting.h"
#include "reckon/ops/special.h"
#include "reckon/ops/stateless.h"

namespace reckon::parity {
namespace {

const Family kFamily("numeric", [] {
  const Tensor shares = noise({2, 3}, 0.1, 0.9), ties = reals({2, 1, 2, 0, 1, 1, 3, 1}, {2, 4});
  return Cases{
      {"angles",
       {shares, noise({2, 1})},
       [](In x) { return tuple_of({tan(x[0]), asin(x[0]), acos(x[0]), atan(x[0]), atan2(x[0], x[1])}); }},
      {"hyperbolic",
       {shares},
       [](In x) { return tuple_of({sinh(x[0]), cosh(x[0]), asinh(x[0]), acosh(x[0] + 1), atanh(x[0])}); }},
      {"special", {shares}, [](In x) { return tuple_of({erfc(x[0]), erfinv(x[0]), lgamma(x[0]), digamma(x[0])}); }},
      {"bits",
       {ints({7, -7, 12}), ints({2, 1, 5})},
       [](In x) {
         return tuple_of({bitwise_and(x[0], x[1]), bitwise_or(x[0], x[1]), bitwise_xor(x[0], x[1]),
                          left_shift(x[0], x[1]), right_shift(x[0], x[1])});
       }},
      {"argsort", {ties}, [](In x) { return tuple_of({argsort(x[0]), argsort(x[0], {.descending = true})}); }},
      {"sort", {noise({2, 3, 4})}, [](In x) { return sort(x[0], {.axis = 1}); }},
      {"searchsorted",
       {ints({0, 1, 1, 2, 2, 5}, {2, 3}), ints({1, 9, 2, 0}, {2, 2})},
       [](In x) { return tuple_of({searchsorted(x[0], x[1]), searchsorted(x[0], x[1], SearchSide::kRight)}); }},
      {"unique_with_counts",
       {texts({"b", "a", "b", ""})},
       [](In x) {
         const auto [values, indices, counts] = unique_with_counts(x[0]);
         return tuple_of({values, indices, counts});
       }},
      {"segments",
       {reals({1, 2, 1, 0, -3, 5, 4, 7}, {4, 2}), ints({1, 1, 0, -1})},
       [](In x) {
         return tuple_of({unsorted_segment_max(x[0], x[1], 2), unsorted_segment_min(x[0], x[1], 2),
                          unsorted_segment_prod(x[0], x[1], 3)});
       }},
      {"cumprod", {shares}, [](In x) { return tuple_of({cumprod(x[0]), cumprod(x[0], {-1, true, true})}); }},
      {"square_matrices",
       {reals({0, 2, 1, 1, 3, 1, -1, 2}, {2, 2, 2})},
       [](In x) { return tuple_of({matrix_inverse(x[0]), matrix_determinant(x[0])}); }},
      {"stateless_uniform",
       {},
       [](In) { return round(reduce_mean(stateless_uniform({100'000}, longs({1, 2}))) * 20); }},
      {"checked_and_printed",
       {shares},
       [](In x) {
         const ControlDependencies after(
             {assert_true(greater(x[0], 0), {x[0]}), print_tensors({x[0]}, {.first_n = 0})});
         return identity(x[0]);
       }},
  };
});

}  // namespace
}  // namespace reckon::parity
