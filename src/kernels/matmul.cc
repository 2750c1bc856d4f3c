// Cuts a product into pieces that fit the caches. The columns are cut into panels, a few vectors wide; a task
// multiplies a block of rows by a run of panels. Operands are packed first, unless they are as quick to read in place.
#include "kernels/matmul.h"

#include <algorithm>

#include "base/denormals.h"
#include "base/thread_pool.h"
#include "kernels/pack.h"
#include "kernels/panel.h"
#include "tensor/buffer.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kBlockRows = 48;          // A multiple of every tile's height, and of a cache line.
constexpr int64_t kBlockDepth = 512;        // A block of `a` and a panel stay in the second-level cache.
constexpr int64_t kSmallOperand = 8 << 10;  // The floats in a first-level cache.
constexpr int64_t kRowsWorthPacking = 16;   // Fewer rows do not read a panel often enough to repay its copy.
constexpr int64_t kPanelsWorthPacking = 6;  // The same for a transposed block of `a`.
constexpr int64_t kLargeProduct = 1 << 20;  // Multiply-adds that take about 20 µs.
constexpr int64_t kTasksPerThread = 4;      // So that a thread that comes late holds nobody up.

int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

struct Range {
  int64_t first;
  int64_t count;

  [[nodiscard]] int64_t end() const { return first + count; }
};

/// One of `parts` nearly equal parts of [0, total). The last is among the largest.
Range share(int64_t total, int64_t parts, int64_t index) {
  const int64_t first = total * index / parts;
  return {first, total * (index + 1) / parts - first};
}

/// The storage of a part of op(matrix).
template <class T>
MatrixView<T> slice(MatrixView<T> matrix, bool transpose, Range rows, Range cols) {
  if (transpose) std::swap(rows, cols);
  return matrix.row_range(rows.first, rows.count).columns(cols.first, cols.count);
}

float* scratch(Buffer& buffer, int64_t count) {
  buffer.reserve(count * sizeof(float));
  return reinterpret_cast<float*>(buffer.data());
}

bool is_small(ConstMatrix matrix) { return matrix.rows * matrix.stride <= kSmallOperand; }
bool is_contiguous_column(ConstMatrix matrix) { return matrix.cols == 1 && matrix.stride == 1; }

Epilogue epilogue_of(const Product& product) { return {product.bias, product.relu, product.mask}; }

class BlockedProduct {
 public:
  BlockedProduct(const Product& product, Matrix out)
      : product_(product), out_(out), depth_(product.transpose_a ? product.a.rows : product.a.cols) {
    thread_local Buffer buffer;
    if (product.transpose_b || (out.rows >= kRowsWorthPacking && !is_small(product.b))) {
      packed_b_ = scratch(buffer, depth_ * vectors_ * lanes_);
    }
  }

  void run() const {
    if (out_.rows * out_.cols * depth_ >= kLargeProduct) return run_on_pool();
    for (int64_t panel = 0; packed_b_ != nullptr && panel < panels_; ++panel) pack_panel(panel);
    for (int64_t block = 0; block < blocks_; ++block) multiply(block, {0, panels_});
  }

 private:
  void run_on_pool() const {
    const FlushDenormals as_the_workers_do;
    if (packed_b_ != nullptr) parallel_for(panels_, [&](int64_t panel) { pack_panel(panel); });
    const int threads = num_threads();
    const int64_t runs = threads == 1 ? 1 : std::min(ceil_div(kTasksPerThread * threads, blocks_), panels_);
    parallel_for(blocks_ * runs, [&](int64_t task) { multiply(task / runs, share(panels_, runs, task % runs)); });
  }

  [[nodiscard]] Range columns_of(int64_t panel) const {
    const Range vectors = share(vectors_, panels_, panel);
    const int64_t first = vectors.first * lanes_;
    return {first, std::min(vectors.count * lanes_, out_.cols - first)};
  }

  [[nodiscard]] Matrix packed_panel(Range cols) const {
    return {packed_b_ + cols.first * depth_, depth_, cols.count, ceil_div(cols.count, lanes_) * lanes_};
  }

  void pack_panel(int64_t panel) const {
    const Range cols = columns_of(panel);
    pack(slice(product_.b, product_.transpose_b, {0, depth_}, cols), product_.transpose_b, packed_panel(cols));
  }

  void multiply(int64_t block, Range panels) const {
    const Range rows{block * kBlockRows, std::min(kBlockRows, out_.rows - block * kBlockRows)};
    const int64_t passes = std::max<int64_t>(ceil_div(depth_, kBlockDepth), 1);
    for (int64_t pass = 0; pass < passes; ++pass) multiply(rows, share(depth_, passes, pass), panels);
  }

  void multiply(Range rows, Range terms, Range panels) const {
    PanelProduct part{.a = slice(product_.a, product_.transpose_a, rows, terms),
                      .transpose_a = product_.transpose_a,
                      .resume = terms.first > 0};
    if (part.transpose_a && panels.count >= kPanelsWorthPacking && !is_small(part.a)) {
      thread_local Buffer buffer;
      constexpr int64_t kStride = kBlockDepth + 16;  // A power of two would put all rows in the same cache sets.
      const Matrix packed_a{scratch(buffer, kBlockRows * kStride), rows.count, terms.count, kStride};
      pack(part.a, /*transpose=*/true, packed_a);
      part.a = packed_a;
      part.transpose_a = false;
    }
    for (int64_t panel = panels.first; panel < panels.end(); ++panel) {
      const Range cols = columns_of(panel);
      const ConstMatrix b = packed_b_ != nullptr ? packed_panel(cols) : product_.b.columns(cols.first, cols.count);
      part.b = b.row_range(terms.first, terms.count);
      part.out = slice(out_, /*transpose=*/false, rows, cols);
      if (terms.end() == depth_) part.epilogue = epilogue_of(product_).from(rows.first, cols.first);
      multiply_panel(part);
    }
  }

  const Product& product_;
  Matrix out_;
  int64_t depth_;
  int64_t lanes_ = vector_lanes();
  int64_t vectors_ = ceil_div(out_.cols, lanes_);
  int64_t panels_ = ceil_div(vectors_, kPanelVectors);
  int64_t blocks_ = ceil_div(out_.rows, kBlockRows);
  float* packed_b_ = nullptr;
};

}  // namespace

void matmul(const Product& product, Matrix out) {
  if (out.rows == 0 || out.cols == 0) return;
  const auto& [a, b, transpose_a, transpose_b, bias, relu, mask] = product;

  // A panel of one column would use one lane of each vector. These two ways use them all.
  if (out.cols == 1 && !transpose_a && a.cols >= vector_lanes() && (transpose_b || is_contiguous_column(b))) {
    return multiply_column(a, b.data, epilogue_of(product), out);
  }
  if (is_contiguous_column(out) && transpose_a && bias == nullptr && mask.data == nullptr) {
    return BlockedProduct({.a = b, .b = a, .transpose_a = !transpose_b, .relu = relu}, {out.data, 1, out.rows}).run();
  }

  // A contiguous column is its own transpose, and needs no packing.
  if (transpose_b && is_contiguous_column(b)) {
    return BlockedProduct({a, {b.data, 1, b.rows}, transpose_a, false, bias, relu, mask}, out).run();
  }
  BlockedProduct(product, out).run();
}

void sum_rows(ConstMatrix matrix, float* out) {
  constexpr float kOne = 1;
  const ConstMatrix ones{.data = &kOne, .rows = matrix.rows, .cols = 1, .stride = 0};
  matmul({.a = ones, .b = matrix, .transpose_a = true}, {out, 1, matrix.cols});
}

}  // namespace reckon::kernels
