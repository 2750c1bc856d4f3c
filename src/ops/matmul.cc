#include "kernels/matmul.h"

#include "ops/aten_kernels.h"
#include "ops/defs.h"
#include "ops/einsum.h"
#include "ops/families.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

MatMulOptions transposes(const Attrs& attrs) {
  return {attrs.get<bool>("transpose_a"), attrs.get<bool>("transpose_b")};
}

Shape product_shape(const Node& node, const Shape& a, const Shape& b, const MatMulOptions& options) {
  expect_rank(node, a, 2);
  expect_rank(node, b, 2);
  const int64_t a_inner = a[options.transpose_a ? 0 : 1], b_inner = b[options.transpose_b ? 1 : 0];
  if (a_inner != b_inner && a_inner != Shape::kUnknown && b_inner != Shape::kUnknown) {
    node.reject("the shapes {} and {} do not multiply: their inner sizes are {} and {}.", a, b, a_inner, b_inner);
  }
  const auto* count = node.attrs.find<int64_t>("count");
  return {a[options.transpose_a ? 1 : 0], count ? *count : b[options.transpose_b ? 0 : 1]};
}

Types infer_product(const Node& node) {
  expect_float(node, 0);
  expect_same_dtype(node, 0, 1);
  return {{node.dtype(0), product_shape(node, node.shape(0), node.shape(1), transposes(node.attrs))}};
}

void multiply_matrices(KernelArgs& args) {
  const Value &a = args.input(0), &b = args.input(1);
  const MatMulOptions options = transposes(args.attrs());
  Value& out = args.output(0, product_shape(args.node(), a.shape(), b.shape(), options));
  if (out.dtype() != DType::kFloat32) {
    const at::Tensor x = as_aten(a), y = as_aten(b);
    return copy_from_aten((options.transpose_a ? x.t() : x).mm(options.transpose_b ? y.t() : y), out);
  }

  kernels::Product product{as_matrix(a), as_matrix(b), options.transpose_a, options.transpose_b};
  if (args.node().is(kFusedMatMul)) {
    if (const auto* first = args.attrs().find<int64_t>("first")) {
      product.b = product.b.row_range(*first, out.shape()[1]);
    }
    product.relu = args.attrs().get<bool>("relu");
    if (args.attrs().get<bool>("bias")) {
      merge_shapes(args.node(), args.input(2).shape(), {out.shape()[1]});
      product.bias = args.input(2).data<float>().data();
    }
    if (args.attrs().get<bool>("mask")) {
      const Value& mask = args.input(args.num_inputs() - 1);
      merge_shapes(args.node(), mask.shape(), out.shape());
      product.mask = as_matrix(mask);
    }
  }
  kernels::matmul(product, as_mutable_matrix(out));
}

Tensors product_gradient(const GradArgs& args) {
  const Tensor &a = args.input(0), &b = args.input(1), &g = args.upstream();
  const auto [ta, tb] = transposes(args.attrs());
  Tensors gradients(2);
  if (args.needs(0)) gradients[0] = ta ? matmul(b, g, {tb, true}) : matmul(g, b, {false, !tb});
  if (args.needs(1)) gradients[1] = tb ? matmul(g, a, {true, ta}) : matmul(a, g, {!ta, false});
  return gradients;
}

}  // namespace

const OpDef kMatMul{
    .name = "MatMul", .infer = infer_product, .kernel = multiply_matrices, .gradient = product_gradient};

// With "first" and "count", it has only those columns of the product, and `b` is transposed.
const OpDef kFusedMatMul{.name = "FusedMatMul", .infer = infer_product, .kernel = multiply_matrices};

Tensor matmul(const Tensor& a, const Tensor& b, const MatMulOptions& options) {
  if (a.shape().rank() > 2 || b.shape().rank() > 2) return batch_matmul(a, b, options);
  return make_op(kMatMul, {a, b}, {{"transpose_a", options.transpose_a}, {"transpose_b", options.transpose_b}});
}

OpList matmul_ops() { return {&kMatMul}; }

}  // namespace reckon
