#include "reckon/ops/linalg.h"

#include <cmath>

#include "ops/elementwise.h"
#include "ops/families.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// The axes before the matrices'.
Shape batch_of_squares(const Node& node, const Shape& shape) {
  if (!shape.has_rank()) return shape;
  if (shape.rank() < 2 || !Shape{shape[-1]}.is_compatible_with({shape[-2]})) {
    node.reject("the last two axes of shape {} are not those of a square matrix.", shape);
  }
  return shape.slice(0, shape.rank() - 2);
}

// Gauss and Jordan's elimination with the largest pivots, on a matrix with the identity at its right.
class Elimination {
 public:
  Elimination(const Value& matrices, int64_t which) : size_(matrices.shape().back()), cells_(2 * size_ * size_) {
    for (int64_t i = 0; i < size_; ++i) {
      for (int64_t j = 0; j < size_; ++j) row(i)[j] = matrices.number<double>((which * size_ + i) * size_ + j);
      row(i)[size_ + i] = 1;
    }
    for (int64_t column = 0; column < size_ && !is_singular_; ++column) clear(column);
  }

  [[nodiscard]] bool is_singular() const { return is_singular_; }
  [[nodiscard]] double determinant() const { return determinant_; }
  [[nodiscard]] std::span<const double> inverse_row(int64_t i) { return row(i).subspan(size_); }

 private:
  std::span<double> row(int64_t i) { return std::span(cells_).subspan(2 * size_ * i, 2 * size_); }

  void clear(int64_t column) {
    int64_t best = column;
    for (int64_t i = column + 1; i < size_; ++i) {
      if (std::abs(row(i)[column]) > std::abs(row(best)[column])) best = i;
    }
    if (best != column) std::ranges::swap_ranges(row(best), row(column));
    const double pivot = row(column)[column];
    determinant_ *= best == column ? pivot : -pivot;
    is_singular_ = pivot == 0;
    if (is_singular_) return;
    for (double& cell : row(column)) cell /= pivot;
    for (int64_t i = 0; i < size_; ++i) {
      if (i == column) continue;
      const auto reduced = [factor = row(i)[column]](double own, double pivotal) { return own - factor * pivotal; };
      std::ranges::transform(row(i), row(column), row(i).begin(), reduced);
    }
  }

  int64_t size_;
  std::vector<double> cells_;
  double determinant_ = 1;
  bool is_singular_ = false;
};

void invert_matrices(KernelArgs& args) {
  const Value& x = args.input(0);
  const int64_t count = batch_of_squares(args.node(), x.shape()).num_elements();
  Value& out = args.output(0, x.shape());
  Floats::visit(x.dtype(), [&]<class T>(T) {
    auto next = out.mutable_data<T>().begin();
    for (int64_t which = 0; which < count; ++which) {
      Elimination done(x, which);
      if (done.is_singular()) args.node().reject("matrix {} of {} is not invertible.", which, count);
      for (int64_t i = 0; i < x.shape().back(); ++i) {
        for (const double cell : done.inverse_row(i)) *next++ = static_cast<T>(cell);
      }
    }
  });
}

const OpDef kMatrixInverse{
    .name = "MatrixInverse",
    .infer =
        [](const Node& node) {
          batch_of_squares(node, node.shape(0));
          return same_as_float_input(node);
        },
    .kernel = invert_matrices,
    .gradient =
        [](const GradArgs& args) {
          const Tensor right = matmul(args.upstream(), args.output(), {.transpose_b = true});
          return Tensors{-matmul(args.output(), right, {.transpose_a = true})};
        },
};

const OpDef kMatrixDeterminant{
    .name = "MatrixDeterminant",
    .infer =
        [](const Node& node) {
          expect_float(node, 0);
          return Types{{node.dtype(0), batch_of_squares(node, node.shape(0))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          Value& out = args.output(0, batch_of_squares(args.node(), x.shape()));
          Floats::visit(x.dtype(), [&]<class T>(T) {
            for (int64_t i = 0; i < out.size(); ++i) {
              out.mutable_data<T>()[i] = static_cast<T>(Elimination(x, i).determinant());
            }
          });
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{einsum("...,...ij->...ji", {args.upstream() * args.output(), matrix_inverse(args.input(0))})};
        },
};

}  // namespace

Tensor matrix_inverse(const Tensor& x) { return make_op(kMatrixInverse, {x}); }
Tensor matrix_determinant(const Tensor& x) { return make_op(kMatrixDeterminant, {x}); }

OpList linalg_ops() { return {&kMatrixInverse, &kMatrixDeterminant}; }

}  // namespace reckon
