#include "reckon/ops/random.h"
#include "harness.h"
#include "reckon/ops/array.h"
#include "reckon/ops/image.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon::parity {
namespace {

constexpr int kMany = 200'000;

// The means of x, x², x³ and x⁴.
Tensor summary(const Tensor& x) {
  return reduce_mean(pow(reshape(cast(x, DType::kFloat32), {-1, 1}), reals({1, 2, 3, 4})), {.axis = 0});
}

const Family kFamily("random", [] {
  return Cases{
      {"uniform", {}, [](In) { return summary(random_uniform({kMany}, {-1, 2})); }},
      {"uniform_integers",
       {},
       [](In) {
         const Tensor draws = random_uniform({kMany}, {-1, 2, DType::kInt32});
         return tuple_of({reduce_min(draws), reduce_max(draws), summary(draws)});
       }},
      {"normal", {}, [](In) { return summary(random_normal({kMany}, {0.5, 0.7})); }},
      {"truncated_normal", {}, [](In) { return summary(truncated_normal({kMany}, {.dtype = DType::kFloat64})); }},
      {"dropout", {}, [](In) { return summary(dropout(ones({kMany}), 0.25)); }},
      {"dropout_of_rows",
       {},
       [](In) { return summary(reduce_mean(dropout(ones({kMany, 2}), 0.25, {.noise_shape = {kMany, 1}}), {1})); }},
      {"shuffle",
       {},
       [](In) {
         const Tensor ramp = cast(range(kMany), DType::kFloat32) / kMany;
         return summary(random_shuffle(ramp) - ramp);
       }},
      {"crop",
       {longs({5, 6, 7, 8})},
       [](In x) {
         const Tensor block = random_crop(x[0], {3});
         return block - reduce_min(block);
       }},
      {"flip_left_right",
       {},
       [](In) {
         const Tensor images = broadcast_to(reals({0, 1}, {1, 2, 1}), {kMany, 1, 2, 1});
         return summary(strided_slice(image::random_flip_left_right(images), {kAll, 0, 0}));
       }},
      {"flip_up_down",
       {},
       [](In) {
         const Tensor images = broadcast_to(reals({0, 1}, {2, 1, 1}), {kMany, 2, 1, 1});
         return summary(strided_slice(image::random_flip_up_down(images), {kAll, 0, 0}));
       }},
  };
});

}  // namespace
}  // namespace reckon::parity
