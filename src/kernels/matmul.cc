// Cuts a product into pieces that fit the caches. The columns are cut into panels, a few vectors wide; a task
// multiplies a block of rows by a run of panels. Operands are packed first, unless they are as quick to read in place.
#include "kernels/matmul.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include "base/denormals.h"
#include "base/thread_pool.h"
#include "kernels/deep_product.h"
#include "kernels/nonzeros.h"
#include "kernels/pack.h"
#include "kernels/panel.h"
#include "kernels/sweep.h"
#include "kernels/tiles.h"
#include "tensor/buffer.h"

namespace reckon::kernels {
namespace {

constexpr int64_t kBandRows = 12;  // A multiple of every tile's height.
constexpr int64_t kBandsPerBlock = 4;
constexpr int64_t kBlockRows = kBandsPerBlock * kBandRows;
constexpr int64_t kSparseBlockRows = 8 * kBandRows;  // Each strip of a panel is fetched for them all.
constexpr int64_t kBlockDepth = 512;                 // A block of `a` and a panel stay in the second-level cache.
constexpr int64_t kStripFloats = 512;                // In a column of vectors, of which a sparse panel has up to 12.
constexpr int64_t kSmallOperand = 8 << 10;           // The floats in a first-level cache.
constexpr int64_t kRowsWorthPacking = 16;            // Fewer rows do not read a panel often enough to repay its copy.
constexpr int64_t kPanelsWorthPacking = 6;           // The same for a transposed block of `a`.
constexpr int64_t kRowsWorthSkipping = 32;           // The same for listing the elements that are not 0.
constexpr int64_t kLargeProduct = 1 << 20;           // Multiply-adds that take about 20 µs.
constexpr int64_t kManyRows = 256;
constexpr int64_t kSmallResult = 128 << 10;  // The floats in a second-level cache.
constexpr int64_t kTasksPerThread = 4;       // So that a thread that comes late holds nobody up.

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

bool is_small(ConstMatrix matrix) { return matrix.rows * matrix.stride <= kSmallOperand; }
bool is_contiguous_column(ConstMatrix matrix) { return matrix.cols == 1 && matrix.stride == 1; }

Epilogue epilogue_of(const Product& product) { return {product.bias, product.relu, product.mask}; }

// Whether it repays waking the pool. With many rows that is so sooner, since each thread has its share of them in its
// cache from the op before.
bool is_large(int64_t rows, int64_t work) { return work >= (rows >= kManyRows ? kLargeProduct / 4 : kLargeProduct); }

/// The operand whose zeros are skipped.
enum class Sparse { kNeither, kA, kB };

bool is_plain_gradient(const Product& product) {
  return product.transpose_a && !product.transpose_b && product.bias == nullptr && !product.relu &&
         product.mask.data == nullptr;
}

// The loop that skips zeros loads more, and waits at the end of each row. With AVX2 it is ahead at a ReLU's
// density. Other CPUs may load fewer vectors for each multiply-add, so they get it only where it can hardly lose.
Sparse choose_sparse(const Product& product, Matrix out) {
  const int64_t lanes = vector_lanes(), depth = product.transpose_a ? product.a.rows : product.a.cols;
  const auto suits = [&](ConstMatrix operand, int64_t rows, int64_t cols) {
    return rows >= kRowsWorthSkipping && depth >= kRowsWorthSkipping && cols > (kFewestSparseVectors - 1) * lanes &&
           estimate_density(operand) < (lanes == 8 ? 0.58F : 0.25F);
  };
  if (suits(product.a, out.rows, out.cols)) return Sparse::kA;
  return is_plain_gradient(product) && suits(product.b, out.cols, out.rows) ? Sparse::kB : Sparse::kNeither;
}

class BlockedProduct {
 public:
  /// Only zeros on the left can be skipped, so for kB it computes the result's transpose, bᵀ · a.
  BlockedProduct(const Product& product, Matrix out, Sparse sparse = Sparse::kNeither, Buffer& room = usual_room())
      : product_(sparse == Sparse::kB ? Product{product.b, product.a, /*transpose_a=*/true} : product),
        out_(out),
        sparse_(sparse),
        depth_(product.transpose_a ? product.a.rows : product.a.cols) {
    if (is_sparse() || product.transpose_b || (out.rows >= kRowsWorthPacking && !is_small(product.b))) {
      packed_b_ = floats_in(room, depth_ * vectors_ * lanes_);
    }
  }

  void run() const {
    if (is_large(out_.rows, out_.rows * out_.cols * depth_)) return run_on_pool({this, 1});
    for (int64_t panel = 0; packed_b_ != nullptr && panel < panels_; ++panel) pack_panel(panel);
    for (int64_t block = 0; block < blocks_; ++block) multiply(rows_of(block, blocks_), {0, panels_});
  }

  /// Their results have one shape. The tasks of each are neighbours, and so go to the same threads.
  static void run_on_pool(std::span<const BlockedProduct> products) {
    const FlushDenormals as_the_workers_do;
    const int64_t count = std::ssize(products), panels = products[0].panels_;
    const int64_t threads = ceil_div(num_threads(), count);
    if (std::ranges::any_of(products, &BlockedProduct::packed_b_)) {
      parallel_for(count * panels, [&](int64_t task) {
        if (const BlockedProduct& product = products[task / panels]; product.packed_b_) {
          product.pack_panel(task % panels);
        }
      });
    }
    // Where there are enough rows, every thread gets equally many.
    int64_t blocks = products[0].blocks_;
    if (blocks > threads) blocks = ceil_div(blocks, threads) * threads;
    // Each run of a sparse block lists its elements again.
    const int64_t tasks = products[0].is_sparse() || threads == 1 ? threads : kTasksPerThread * threads;
    const int64_t runs = std::min(ceil_div(tasks, blocks), panels);
    parallel_for(count * blocks * runs, [&](int64_t task) {
      const BlockedProduct& product = products[task / runs / blocks];
      product.multiply(product.rows_of(task / runs % blocks, blocks), share(panels, runs, task % runs));
    });
  }

 private:
  static Buffer& usual_room() {
    thread_local Buffer buffer;
    return buffer;
  }

  [[nodiscard]] bool is_sparse() const { return sparse_ != Sparse::kNeither; }

  [[nodiscard]] Range rows_of(int64_t block, int64_t blocks) const {
    const Range bands = share(ceil_div(rows_, kBandRows), blocks, block);
    const int64_t first = bands.first * kBandRows;
    return {first, std::min(bands.count * kBandRows, rows_ - first)};
  }

  [[nodiscard]] Range columns_of(int64_t panel) const {
    const Range vectors = share(vectors_, panels_, panel);
    const int64_t first = vectors.first * lanes_;
    return {first, std::min(vectors.count * lanes_, cols_ - first)};
  }

  [[nodiscard]] Matrix packed_panel(Range cols) const {
    return {packed_b_ + cols.first * depth_, depth_, cols.count, ceil_div(cols.count, lanes_) * lanes_};
  }

  void pack_panel(int64_t panel) const {
    const Range cols = columns_of(panel);
    pack(slice(product_.b, product_.transpose_b, {0, depth_}, cols), product_.transpose_b, packed_panel(cols));
    if (is_sparse() && !is_finite(packed_panel(cols))) needs_zeros_ = true;
  }

  void multiply(Range rows, Range panels) const {
    const int64_t passes = std::max<int64_t>(ceil_div(depth_, kBlockDepth), 1);
    for (int64_t pass = 0; pass < passes; ++pass) {
      const Range terms = share(depth_, passes, pass);
      is_sparse() ? multiply_sparse(rows, terms, panels) : multiply(rows, terms, panels);
    }
  }

  static ConstMatrix transposed(ConstMatrix block) {
    thread_local Buffer buffer;
    constexpr int64_t kStride = kBlockDepth + 16;  // A power of two would put all rows in the same cache sets.
    const Matrix packed{floats_in(buffer, block.cols * kStride), block.cols, block.rows, kStride};
    pack(block, /*transpose=*/true, packed);
    return packed;
  }

  void multiply(Range rows, Range terms, Range panels) const {
    PanelProduct part{.a = slice(product_.a, product_.transpose_a, rows, terms),
                      .transpose_a = product_.transpose_a,
                      .resume = terms.first > 0};
    if (part.transpose_a && panels.count >= kPanelsWorthPacking && !is_small(part.a)) {
      part.a = transposed(part.a);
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

  // The terms are cut again, into strips of a panel that stay in the first-level cache.
  void multiply_sparse(Range rows, Range terms, Range panels) const {
    ConstMatrix a = slice(product_.a, product_.transpose_a, rows, terms);
    if (product_.transpose_a) a = transposed(a);
    const int64_t strips = ceil_div(terms.count, kStripFloats / lanes_);
    const int64_t room = rows.count * ceil_div(terms.count, strips) + lanes_;
    thread_local Buffer lists, sums;
    float* const values = floats_in(lists, strips * (2 * room + rows.count));
    const auto list = [&](int64_t strip) {
      float* const own = values + strip * (2 * room + rows.count);
      return Nonzeros{reinterpret_cast<int32_t*>(own + 2 * room), reinterpret_cast<int32_t*>(own + room), own};
    };
    for (int64_t strip = 0; strip < strips; ++strip) {
      const Range own = share(terms.count, strips, strip);
      list_nonzeros(a.columns(own.first, own.count), needs_zeros_, list(strip));
    }

    const bool is_turned = sparse_ == Sparse::kB;
    for (int64_t panel = panels.first; panel < panels.end(); ++panel) {
      const Range cols = columns_of(panel);
      const Matrix target = slice(out_, is_turned, rows, cols), b = packed_panel(cols);
      PanelProduct part{.out = target};
      if (is_turned) part.out = {floats_in(sums, rows.count * b.stride), rows.count, cols.count, b.stride};
      if (is_turned && terms.first > 0) pack(target, /*transpose=*/true, part.out);
      for (int64_t strip = 0; strip < strips; ++strip) {
        const Range own = share(terms.count, strips, strip);
        part.b = b.row_range(terms.first + own.first, own.count);
        part.resume = terms.first + own.first > 0;
        if (terms.first + own.end() == depth_) part.epilogue = epilogue_of(product_).from(rows.first, cols.first);
        multiply_sparse_panel(list(strip), part);
      }
      if (is_turned) pack(part.out, /*transpose=*/true, target);
    }
  }

  Product product_;
  Matrix out_;
  Sparse sparse_;
  int64_t rows_ = sparse_ == Sparse::kB ? out_.cols : out_.rows;
  int64_t cols_ = sparse_ == Sparse::kB ? out_.rows : out_.cols;
  int64_t depth_;
  int64_t lanes_ = vector_lanes();
  int64_t vectors_ = ceil_div(cols_, lanes_);
  int64_t panels_ = ceil_div(vectors_, is_sparse() ? kMostSparseVectors : kPanelVectors);
  int64_t blocks_ = ceil_div(rows_, is_sparse() ? kSparseBlockRows : kBlockRows);
  float* packed_b_ = nullptr;
  mutable std::atomic<bool> needs_zeros_ = false;  // Zero times infinity is NaN.
};

// A weight's gradient sums over the batch, whose halves lie in the caches of different cores. It is cheaper to move a
// small result between them than the operands, so each half is summed where it lies.
bool is_worth_halving(ConstMatrix a, Matrix out) {
  const int64_t size = out.rows * out.cols;
  return a.rows >= kManyRows && size <= kSmallResult && is_large(a.rows, a.rows * size);
}

void multiply_halves(ConstMatrix a, ConstMatrix b, Matrix out) {
  thread_local std::array<Buffer, 3> rooms;
  const int64_t half = a.rows / 2;
  const Product first{a.row_range(0, half), b.row_range(0, half), /*transpose_a=*/true};
  const Product second{a.row_range(half, a.rows - half), b.row_range(half, a.rows - half), /*transpose_a=*/true};
  const Matrix rest{floats_in(rooms[2], out.rows * out.cols), out.rows, out.cols};
  const Sparse sparse = choose_sparse(first, out);
  const BlockedProduct halves[] = {{first, out, sparse, rooms[0]}, {second, rest, sparse, rooms[1]}};
  BlockedProduct::run_on_pool(halves);

  const TileKernel add = tile_kernel(TileOp::kAdd);
  const int64_t tasks = std::min(ceil_div(out.rows * out.cols, kSmallOperand), out.rows);
  parallel_for(tasks, [&](int64_t task) {
    const Range rows = share(out.rows, tasks, task);
    for (int64_t i = rows.first; i < rows.end(); ++i) {
      add({.x = {out.row(i)}, .y = {rest.row(i)}, .out = out.row(i), .rows = 1, .cols = out.cols});
    }
  });
}

}  // namespace

void matmul(const Product& product, Matrix out) {
  if (out.rows == 0 || out.cols == 0) return;
  const auto& [a, b, transpose_a, transpose_b, bias, relu, mask] = product;

  if (is_plain_gradient(product) && out.cols > 1) {
    if (is_deep_product(a, b)) return multiply_deep(a, b, out);
    if (is_worth_halving(a, out)) return multiply_halves(a, b, out);
  }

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
  BlockedProduct(product, out, choose_sparse(product, out)).run();
}

void sum_rows(ConstMatrix matrix, float* out) {
  constexpr float kOne = 1;
  const ConstMatrix ones{.data = &kOne, .rows = matrix.rows, .cols = 1, .stride = 0};
  matmul({.a = ones, .b = matrix, .transpose_a = true}, {out, 1, matrix.cols});
}

}  // namespace reckon::kernels
