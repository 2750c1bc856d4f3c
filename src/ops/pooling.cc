#include <algorithm>
#include <limits>

#include "kernels/pooling.h"
#include "ops/defs.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sparse.h"
#include "ops/windows.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

Windows windows_of(const Node& node, const Shape& input) {
  expect_rank(node, input, 4);
  const auto& size = node.attrs.get<Shape>("ksize");
  if (size.rank() != 2 || !size.is_fully_defined()) node.reject("a window needs a height and a width, not {}.", size);
  return {node, input, {size[0], size[1]}};
}

TensorType pooled_type(const Node& node) {
  expect_float(node, 0);
  return {node.dtype(0), windows_of(node, node.shape(0)).result_shape(node.shape(0)[3])};
}

// Calls visit(the place of a window's result, the part of the window that is not padding).
template <class Visit>
void for_each_window(const Windows& windows, const Visit& visit) {
  windows.for_each_part([&](int64_t first, int64_t end) {
    for (int64_t window = first; window < end; ++window) {
      const auto [image, top, left] = windows.corner(window);
      const int64_t y0 = std::max<int64_t>(top, 0), y1 = std::min(top + windows.rows.taps, windows.rows.size);
      const int64_t x0 = std::max<int64_t>(left, 0), x1 = std::min(left + windows.columns.taps, windows.columns.size);
      visit(window * windows.channels, kernels::PoolWindow{windows.place(image, y0, x0), y1 - y0, x1 - x0,
                                                           windows.place(0, 1, 0), windows.channels});
    }
  });
}

// Calls visit(the place of a window's result, the place of one of its pixels, its number of pixels, whether this is the
// first).
template <class Visit>
void for_each_pixel(const Windows& windows, const Visit& visit) {
  for_each_window(windows, [&](int64_t result, const kernels::PoolWindow& window) {
    for (int64_t y = 0; y < window.rows; ++y) {
      for (int64_t x = 0; x < window.columns; ++x) {
        visit(result, window.first + y * window.line + x * window.channels, window.rows * window.columns, y + x == 0);
      }
    }
  });
}

void take_largest(KernelArgs& args) {
  const Value& x = args.input(0);
  const Windows windows = windows_of(args.node(), x.shape());
  Value& out = args.output(0, windows.result_shape(windows.channels));
  int64_t* sources = args.output(1, out.shape()).mutable_data<int64_t>().data();
  if (x.dtype() == DType::kFloat32 && windows.place(1, 0, 0) <= std::numeric_limits<int32_t>::max()) {
    return for_each_window(windows, [&](int64_t to, const kernels::PoolWindow& window) {
      pick_largest(x.data<float>().data(), window, out.mutable_data<float>().data() + to, sources + to);
    });
  }
  Floats::visit(x.dtype(), [&]<class T>(T) {
    const T* pixels = x.data<T>().data();
    T* largest = out.mutable_data<T>().data();
    for_each_pixel(windows, [=, channels = windows.channels](int64_t to, int64_t from, int64_t, bool is_first) {
      if (is_first) {
        for (int64_t c = 0; c < channels; ++c) sources[to + c] = from + c;
        std::copy_n(pixels + from, channels, largest + to);
        return;
      }
      // By arithmetic, since a branch would often be mispredicted.
      for (int64_t c = 0; c < channels; ++c) {
        sources[to + c] += (pixels[from + c] > largest[to + c]) * (from + c - sources[to + c]);
      }
      std::transform(largest + to, largest + to + channels, pixels + from, largest + to, kLargerOf);
    });
  });
}

// The second result is the place in the input of each element of the first.
const OpDef kMaxPool{
    .name = "MaxPool",
    .infer =
        [](const Node& node) {
          const TensorType type = pooled_type(node);
          return Types{type, {DType::kInt64, type.shape}};
        },
    .kernel = take_largest,
    .gradient =
        [](const GradArgs& args) {
          const Tensor& x = args.input(0);
          return Tensors{reshape_like(sum_by_index(args.upstream(), args.output(1), size(x)), x)};
        },
};

// Averages pixels into windows, or spreads windows over their pixels.
void average(const Windows& windows, const Value& x, Value& out, bool spreads) {
  Floats::visit(x.dtype(), [&]<class T>(T) {
    std::ranges::fill(out.mutable_data<T>(), 0);
    for_each_pixel(windows, [&](int64_t window, int64_t pixel, int64_t count, bool) {
      const T* terms = x.data<T>().data() + (spreads ? window : pixel);
      T* sums = out.mutable_data<T>().data() + (spreads ? pixel : window);
      const T share = 1 / static_cast<T>(count);
      for (int64_t c = 0; c < windows.channels; ++c) sums[c] += share * terms[c];
    });
  });
}

extern const OpDef kAvgPool;

// (the result's gradient, the input).
const OpDef kAvgPoolGrad{
    .name = "AvgPoolGrad",
    .infer =
        [](const Node& node) {
          expect_same_dtype(node, 0, 1);
          return Types{node.inputs[1].type()};
        },
    .kernel =
        [](KernelArgs& args) {
          const Windows windows = windows_of(args.node(), args.input(1).shape());
          merge_shapes(args.node(), args.input(0).shape(), windows.result_shape(windows.channels));
          average(windows, args.input(0), args.output(0, args.input(1).shape()), /*spreads=*/true);
        },
    .gradient = [](const GradArgs& args) { return Tensors{make_op(kAvgPool, {args.upstream()}, args.attrs())}; },
};

const OpDef kAvgPool{
    .name = "AvgPool",
    .infer = [](const Node& node) { return Types{pooled_type(node)}; },
    .kernel =
        [](KernelArgs& args) {
          const Windows windows = windows_of(args.node(), args.input(0).shape());
          average(windows, args.input(0), args.output(0, windows.result_shape(windows.channels)), /*spreads=*/false);
        },
    .gradient =
        [](const GradArgs& args) {
          return Tensors{make_op(kAvgPoolGrad, {args.upstream(), args.input(0)}, args.attrs())};
        },
};

Tensor pool(const OpDef& op, const Tensor& input, int rank, Size2 ksize, Size2 strides, const PoolOpOptions& options) {
  if (const int64_t least = std::min(ksize.height, ksize.width); least < 1) {
    fail("{}: a window's size must be positive, not {}.", op.name, least);
  }
  Attrs attrs = window_attrs(strides, 1, options.padding);
  attrs.set("ksize", Shape{ksize.height, ksize.width});
  return on_images(op.name, input, rank, options.data_format,
                   [&](const Tensor& images) { return make_op(op, {images}, attrs); });
}

}  // namespace

Tensor max_pool2d(const Tensor& input, Size2 ksize, Size2 strides, const PoolOpOptions& options) {
  return pool(kMaxPool, input, 4, ksize, strides, options);
}

Tensor max_pool1d(const Tensor& input, int64_t ksize, int64_t strides, const PoolOpOptions& options) {
  return pool(kMaxPool, input, 3, {1, ksize}, {1, strides}, options);
}

Tensor avg_pool2d(const Tensor& input, Size2 ksize, Size2 strides, const PoolOpOptions& options) {
  return pool(kAvgPool, input, 4, ksize, strides, options);
}

Tensor avg_pool1d(const Tensor& input, int64_t ksize, int64_t strides, const PoolOpOptions& options) {
  return pool(kAvgPool, input, 3, {1, ksize}, {1, strides}, options);
}

OpList pooling_ops() { return {&kMaxPool, &kAvgPoolGrad, &kAvgPool}; }

}  // namespace reckon
