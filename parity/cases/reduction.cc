#include <cmath>

#include "harness.h"
#include "reckon/ops/math.h"

namespace reckon::parity {
namespace {

Case reduction(const std::string& name, Tensor (*f)(const Tensor&, const ReduceOptions&), const Tensor& input) {
  return {name, {input}, [f](In x) {
            return tuple_of({f(x[0], {}), f(x[0], {.axis = 0}), f(x[0], {.axis = -1}), f(x[0], {{2, 0}, true})});
          }};
}

Case contraction(const std::string& equation, const std::vector<Shape>& shapes) {
  Tensors operands;
  operands.reserve(shapes.size());
  for (const Shape& shape : shapes) operands.push_back(noise(shape));
  return {"einsum " + equation, operands, [=](In x) { return einsum(equation, x); }};
}

const Family kFamily("reduction", [] {
  const Tensor cube = noise({2, 3, 4}), ties = reals({2, 2, 0, 0, 1, 0, 2, 3, 3, -1, 1, -1}, {2, 2, 3});
  const Tensor whole = ints({3, -1, 4, 1, -5, 9, 2, 6}, {2, 2, 2});
  const Tensor truths = flags({true, true, false, false, true, true, true, false}, {2, 2, 2});
  return Cases{
      reduction("reduce_sum", reduce_sum, cube),
      reduction("reduce_mean", reduce_mean, cube),
      reduction("reduce_prod", reduce_prod, cube),
      reduction("reduce_max", reduce_max, cube),
      reduction("reduce_min", reduce_min, cube),
      reduction("reduce_logsumexp", reduce_logsumexp, cube),
      reduction("reduce_all", reduce_all, truths),
      reduction("reduce_any", reduce_any, truths),
      reduction("reduce_max_ties", reduce_max, ties),
      reduction("reduce_min_ties", reduce_min, ties),
      reduction("reduce_prod_zeros", reduce_prod, ties),
      reduction("reduce_logsumexp_large", reduce_logsumexp, noise({2, 2, 2}, 900, 905)),
      reduction("reduce_sum_ints", reduce_sum, whole),
      reduction("reduce_prod_ints", reduce_prod, whole),
      reduction("reduce_min_ints", reduce_min, whole),
      reduction("reduce_sum_empty", reduce_sum, noise({0, 2, 3})),
      reduction("reduce_max_empty", reduce_max, noise({0, 2, 3})),
      {"norm",
       {cube},
       [](In x) {
         return tuple_of({norm(x[0]), norm(x[0], {.axis = {0, 2}}), norm(x[0], {.axis = -1, .keepdims = true})});
       }},
      {"norm_orders",
       {cube},
       [](In x) { return tuple_of({norm(x[0], {1, 1}), norm(x[0], {3, 1}), norm(x[0], {INFINITY, 1})}); }},
      {"l2_normalize",
       {cube},
       [](In x) { return tuple_of({l2_normalize(x[0]), l2_normalize(x[0], {.axis = 1, .epsilon = 3})}); }},
      {"cumsum",
       {cube},
       [](In x) { return tuple_of({cumsum(x[0]), cumsum(x[0], {1, true}), cumsum(x[0], {-1, true, true})}); }},
      {"cumsum_ints", {whole}, [](In x) { return cumsum(x[0], {.axis = 2, .reverse = true}); }},
      {"argmax",
       {ties},
       [](In x) { return tuple_of({argmax(x[0]), argmax(x[0], -1, {.output_type = DType::kInt32})}); }},
      {"argmax_nan", {reals({1, NAN, 2, NAN, 3, 1}, {2, 3})}, [](In x) { return argmax(x[0], 1); }},
      {"argmin", {ties, whole}, [](In x) { return tuple_of({argmin(x[0], 2), argmin(x[1], 1)}); }},
      {"top_k",
       {ties},
       [](In x) {
         const auto [values, indices] = top_k(x[0], 2);
         return tuple_of({values, indices});
       }},
      {"top_k_vector", {noise({7})}, [](In x) { return top_k(x[0], 7).values; }},
      {"in_top_k",
       {ints({2, 5, 1, 0, 1, -1}), reals({1, 1, 1, 1, 2, 3, 1, INFINITY, 0, 1, 2, 3, 1, 2, 3, 3, 2, 1}, {6, 3})},
       [](In x) { return in_top_k(x[0], x[1], 2); }},
      {"unsorted_segment_sum",
       {cube, ints({3, -1, 0, 3, 3, 1}, {2, 3})},
       [](In x) { return unsorted_segment_sum(x[0], x[1], 5); }},
      {"matmul", {noise({2, 3}), noise({3, 4})}, [](In x) { return matmul(x[0], x[1]); }},
      {"matmul_transposed", {noise({3, 2}), noise({4, 3})}, [](In x) { return matmul(x[0], x[1], {true, true}); }},
      {"matmul_empty", {noise({2, 0}), noise({0, 4})}, [](In x) { return matmul(x[0], x[1]); }},
      {"matmul_batches",
       {noise({2, 3, 4, 5}), noise({2, 3, 2, 5})},
       [](In x) { return matmul(x[0], x[1], {.transpose_b = true}); }},
      {"matmul_broadcast",
       {noise({1, 3, 4, 2}), noise({2, 1, 4, 5})},
       [](In x) { return matmul(x[0], x[1], {.transpose_a = true}); }},
      {"matmul_batch_by_matrix", {cube, noise({4, 2})}, [](In x) { return matmul(x[0], x[1]); }},
      {"matmul_matrix_by_batch", {noise({5, 3}), cube}, [](In x) { return matmul(x[0], x[1]); }},
      {"matmul_empty_batch", {noise({0, 2, 3}), noise({3, 2})}, [](In x) { return matmul(x[0], x[1]); }},
      {"tensordot", {cube, noise({4, 5, 2})}, [](In x) { return tensordot(x[0], x[1], {0, -1}, {2, 0}); }},
      {"tensordot_count",
       {cube, noise({3, 4})},
       [](In x) { return tuple_of({tensordot(x[0], x[1], 2), tensordot(x[0], x[1], 0)}); }},
      contraction("bhqk,bhkd->bqhd", {{2, 3, 4, 5}, {2, 3, 5, 2}}),
      contraction("abc,cde->abde", {{2, 3, 4}, {4, 2, 3}}),
      contraction("ij,kj", {{2, 3}, {4, 3}}),
      contraction("i,j->ji", {{2}, {3}}),
      contraction("i,i->", {{3}, {3}}),
      contraction("ijk->kj", {{2, 3, 4}}),
      contraction("iij->ji", {{3, 3, 2}}),
      contraction("ii", {{3, 3}}),
      contraction("ab,cd->b", {{2, 3}, {4, 2}}),
      contraction("...ij,j...->i...", {{2, 1, 3, 4}, {4, 5}}),
      contraction("ab, bc, cd -> da", {{2, 3}, {3, 4}, {4, 2}}),
  };
});

}  // namespace
}  // namespace reckon::parity
