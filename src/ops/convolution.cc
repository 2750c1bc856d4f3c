// Convolution. What the tuned kernels do not take, such as float64, is a matrix product: the pixels of each window are
// copied into one row of patches, a few rows at a time, and TF's filter layout is the matrix to multiply them by.
#include <algorithm>

#include "base/thread_pool.h"
#include "ops/depthwise.h"
#include "ops/einsum.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "ops/windows.h"
#include "reckon/ops/array.h"
#include "reckon/ops/convolution_variants.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

constexpr int64_t kWindowsPerBlock = 192;  // Enough to repay packing the filters for a product.
constexpr int64_t kPartialSums = 8;        // Of the filters' gradient. Fixed, so that threads do not change the result.

using kernels::MatrixView;

Windows windows_of(const Node& node, const Shape& input, const Shape& filters) {
  expect_rank(node, input, 4);
  if (!filters.is_compatible_with({-1, -1, input[3], -1})) {
    node.reject("an input of {} channels needs filters of shape [height, width, {}, output channels], not {}.",
                input[3], input[3], filters);
  }
  return {node, input, {filters[0], filters[1]}};
}

Shape result_shape(const Node& node, const Windows& windows, const Shape& filters) {
  if (!is_depthwise(node)) return windows.result_shape(filters[3]);
  merge_shapes(node, filters, {-1, -1, -1, 1});
  return windows.result_shape(std::max(windows.channels, filters[2]));
}

bool is_tuned(const Node& node, const kernels::ConvolutionSizes& sizes) {
  return node.dtype(0) == DType::kFloat32 && !is_depthwise(node) && can_convolve(sizes);
}

const float* elements_of(const Value& x) { return x.data<float>().data(); }

// The three kernels, on the elements of the input, the filters and the result, or of their gradients.
template <class T>
class Convolution {
 public:
  Convolution(const Windows& windows, int64_t depth) : windows_(windows), depth_(depth) {}

  void forward(const T* input, const T* filters, T* result) const {
    parallel_for(blocks(), [&](int64_t block) {
      const int64_t first = block * kWindowsPerBlock;
      const MatrixView<T> patches = read_patches(input, first);
      multiply_views<T>(patches, {filters, width_, depth_}, {}, {result + first * depth_, patches.rows, depth_});
    });
  }

  // Adds to `input`.
  void backward_to_input(T* input, const T* filters, const T* result) const {
    windows_.for_each_part([&](int64_t begin, int64_t end) {
      for (int64_t first = begin; first < end; first += kWindowsPerBlock) {
        const MatrixView<T> patches = scratch(0, std::min(kWindowsPerBlock, end - first), width_);
        multiply_views<T>({result + first * depth_, patches.rows, depth_}, {filters, width_, depth_},
                          {.transpose_b = true}, patches);
        for (int64_t i = 0; i < patches.rows; ++i) {
          for_each_stretch(first + i, [&](int64_t at, int64_t place, int64_t count) {
            if (place >= 0) add_to(input + place, patches.row(i) + at, count);
          });
        }
      }
    });
  }

  // Adds to `filters`.
  void backward_to_filters(const T* input, T* filters, const T* result, Value& partial_sums) const {
    const int64_t parts = std::min(kPartialSums, blocks()), size = width_ * depth_;
    partial_sums.reset(kDTypeOf<T>, {parts, size});
    T* sums = partial_sums.mutable_data<T>().data();
    parallel_for(parts, [&](int64_t part) {
      std::fill_n(sums + part * size, size, 0);
      for (int64_t block = part; block < blocks(); block += parts) {
        const int64_t first = block * kWindowsPerBlock;
        const MatrixView<T> patches = read_patches(input, first), product = scratch(1, width_, depth_);
        multiply_views<T>(patches, {result + first * depth_, patches.rows, depth_}, {.transpose_a = true}, product);
        add_to(sums + part * size, product.data, size);
      }
    });
    for (int64_t part = 0; part < parts; ++part) add_to(filters, sums + part * size, size);
  }

 private:
  static void add_to(T* __restrict sums, const T* __restrict terms, int64_t count) {
    for (int64_t i = 0; i < count; ++i) sums[i] += terms[i];
  }

  static MatrixView<T> scratch(int which, int64_t rows, int64_t cols) {
    thread_local std::array<Value, 2> matrices;
    matrices[which].reset(kDTypeOf<T>, {rows, cols});
    return {matrices[which].template mutable_data<T>().data(), rows, cols};
  }

  [[nodiscard]] int64_t blocks() const { return (count_ + kWindowsPerBlock - 1) / kWindowsPerBlock; }

  // Calls visit(place in the patch, place in the input, count) for the stretches of a window that lie together in the
  // input: whole rows where they can be, else pixels. The padding's place is -1.
  template <class Visit>
  void for_each_stretch(int64_t window, const Visit& visit) const {
    const auto [image, top, left] = windows_.corner(window);
    const WindowAxis &rows = windows_.rows, &columns = windows_.columns;
    const int64_t pixels = columns.dilation == 1 && left >= 0 && left + columns.taps <= columns.size ? columns.taps : 1;
    const int64_t count = pixels * windows_.channels;
    for (int64_t i = 0, at = 0; i < rows.taps; ++i) {
      for (int64_t j = 0; j < columns.taps; j += pixels, at += count) {
        const int64_t y = top + i * rows.dilation, x = left + j * columns.dilation;
        visit(at, y >= 0 && y < rows.size && x >= 0 && x < columns.size ? windows_.place(image, y, x) : -1, count);
      }
    }
  }

  [[nodiscard]] MatrixView<T> read_patches(const T* input, int64_t first) const {
    const MatrixView<T> patches = scratch(0, std::min(kWindowsPerBlock, count_ - first), width_);
    for (int64_t i = 0; i < patches.rows; ++i) {
      for_each_stretch(first + i, [&](int64_t at, int64_t place, int64_t count) {
        place < 0 ? std::fill_n(patches.row(i) + at, count, 0) : std::copy_n(input + place, count, patches.row(i) + at);
      });
    }
    return patches;
  }

  const Windows& windows_;
  int64_t depth_;  // Output channels.
  int64_t count_ = windows_.batch * windows_.per_image();
  int64_t width_ = windows_.rows.taps * windows_.columns.taps * windows_.channels;
};

// Each of the three is linear in two of (input, filters, result), and gives the third. So they are each other's
// gradients. The two backward ones take (input, filters, the result's gradient), and use only the shape of the one that
// they give.
extern const OpDef kConv2D;
extern const OpDef kBackpropInput;
extern const OpDef kBackpropFilter;

OpDef backward_op(std::string_view name, size_t given, GradientFn gradient) {
  const auto kernel = [given](KernelArgs& args) {
    const Value &input = args.input(0), &filters = args.input(1), &result = args.input(2);
    const Windows windows = windows_of(args.node(), input.shape(), filters.shape());
    merge_shapes(args.node(), result.shape(), result_shape(args.node(), windows, filters.shape()));
    Value& out = args.output(0, args.input(given).shape());
    if (const auto sizes = windows.sizes(filters.shape()[3]); is_tuned(args.node(), sizes)) {
      float* filled = out.mutable_data<float>().data();
      return given == 0 ? convolve_back_to_input(sizes, filled, elements_of(filters), elements_of(result))
                        : convolve_back_to_filters(sizes, elements_of(input), filled, elements_of(result));
    }
    std::ranges::fill(out.mutable_bytes(), std::byte{0});
    Floats::visit(out.dtype(), [&]<class T>(T) {
      T* sums = out.mutable_data<T>().data();
      const auto run = [&](const auto& convolution) {
        given == 0 ? convolution.backward_to_input(sums, filters.data<T>().data(), result.data<T>().data())
                   : convolution.backward_to_filters(input.data<T>().data(), sums, result.data<T>().data(),
                                                     args.scratch<Value>());
      };
      is_depthwise(args.node()) ? run(DepthwiseConvolution<T>(windows))
                                : run(Convolution<T>(windows, filters.shape()[3]));
    });
  };
  const auto infer = [given](const Node& node) {
    for (const size_t input : {1, 2}) expect_same_dtype(node, 0, input);
    return Types{node.inputs[given].type()};
  };
  return {.name = name, .infer = infer, .kernel = kernel, .gradient = std::move(gradient)};
}

Tensor if_needed(const GradArgs& args, size_t input, const OpDef& op, Tensors inputs) {
  return args.needs(input) ? make_op(op, std::move(inputs), args.attrs()) : Tensor();
}

const OpDef kBackpropInput = backward_op("Conv2DBackpropInput", 0, [](const GradArgs& args) {
  return Tensors{{},
                 if_needed(args, 1, kBackpropFilter, {args.upstream(), args.input(1), args.input(2)}),
                 if_needed(args, 2, kConv2D, {args.upstream(), args.input(1)})};
});

const OpDef kBackpropFilter = backward_op("Conv2DBackpropFilter", 1, [](const GradArgs& args) {
  return Tensors{if_needed(args, 0, kBackpropInput, {args.input(0), args.upstream(), args.input(2)}),
                 {},
                 if_needed(args, 2, kConv2D, {args.input(0), args.upstream()})};
});

const OpDef kConv2D{
    .name = "Conv2D",
    .infer =
        [](const Node& node) {
          expect_float(node, 0);
          expect_same_dtype(node, 0, 1);
          return Types{
              {node.dtype(0), result_shape(node, windows_of(node, node.shape(0), node.shape(1)), node.shape(1))}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value &input = args.input(0), &filters = args.input(1);
          const Windows windows = windows_of(args.node(), input.shape(), filters.shape());
          Value& out = args.output(0, result_shape(args.node(), windows, filters.shape()));
          if (const auto sizes = windows.sizes(filters.shape()[3]); is_tuned(args.node(), sizes)) {
            return convolve(sizes, elements_of(input), elements_of(filters), out.mutable_data<float>().data());
          }
          Floats::visit(out.dtype(), [&]<class T>(T) {
            const T *pixels = input.data<T>().data(), *weights = filters.data<T>().data();
            T* result = out.mutable_data<T>().data();
            if (!is_depthwise(args.node())) {
              return Convolution<T>(windows, filters.shape()[3]).forward(pixels, weights, result);
            }
            std::fill_n(result, out.size(), 0);
            DepthwiseConvolution<T>(windows).forward(pixels, weights, result);
          });
        },
    .gradient =
        [](const GradArgs& args) {
          const Tensors inputs{args.input(0), args.input(1), args.upstream()};
          return Tensors{if_needed(args, 0, kBackpropInput, inputs), if_needed(args, 1, kBackpropFilter, inputs)};
        },
};

}  // namespace

Tensor conv2d(const Tensor& input, const Tensor& filters, const Conv2dOpOptions& options) {
  return on_images("conv2d", input, 4, options.data_format, [&](const Tensor& images) {
    return make_op(kConv2D, {images, filters}, window_attrs(options.strides, options.dilations, options.padding));
  });
}

Tensor conv1d(const Tensor& input, const Tensor& filters, const Conv1dOpOptions& options) {
  if (!filters.shape().is_compatible_with({-1, -1, -1})) {
    fail("conv1d needs filters of shape [width, input channels, output channels], not {}.", filters.shape());
  }
  return on_images("conv1d", input, 3, options.data_format, [&](const Tensor& images) {
    return conv2d(images, expand_dims(filters, 0),
                  {.strides = {1, options.stride}, .padding = options.padding, .dilations = {1, options.dilations}});
  });
}

Tensor conv2d_transpose(const Tensor& input, const Tensor& filters, const Sizes& output_shape,
                        const Conv2dOpOptions& options) {
  if (!output_shape.known().is_compatible_with({-1, -1, -1, -1})) {
    fail("conv2d_transpose needs an output_shape of four sizes, not {}.", output_shape.known());
  }
  const auto size = [&](int axis) { return gather(output_shape.vector(), axis); };
  const auto known = [&](int axis) { return output_shape.known().has_rank() ? output_shape.known()[axis] : -1; };
  const int top = options.data_format == DataFormat::kChannelsFirst ? 2 : 1, depth = top == 2 ? 1 : 3;
  const Tensor like = ensure_shape(zeros({size(0), size(top), size(top + 1), size(depth)}, input.dtype()),
                                   {known(0), known(top), known(top + 1), known(depth)});
  const Attrs attrs = window_attrs(options.strides, options.dilations, options.padding);
  return on_images("conv2d_transpose", input, 4, options.data_format, [&](const Tensor& images) {
    if (!is_floating(images.dtype()) || images.dtype() != filters.dtype()) {
      fail("conv2d_transpose needs an input and filters of one float dtype, not {} and {}.", images.dtype(),
           filters.dtype());
    }
    return make_op(kBackpropInput, {like, filters, images}, attrs);
  });
}

Tensor depthwise_conv2d(const Tensor& input, const Tensor& filters, const Conv2dOpOptions& options) {
  const Shape& shape = filters.shape();
  if (shape.rank() != 4 || !shape.is_fully_defined()) {
    fail("depthwise_conv2d needs filters of a known shape [height, width, channels, multiplier], not {}.", shape);
  }
  const int64_t channels = shape[2], multiplier = shape[3];
  Attrs attrs = window_attrs(options.strides, options.dilations, options.padding);
  attrs.set("depthwise", true);
  return on_images("depthwise_conv2d", input, 4, options.data_format, [&](const Tensor& images) {
    if (!images.shape().is_compatible_with({-1, -1, -1, channels})) {
      fail("depthwise_conv2d: filters of shape {} need an input of {} channels, not {}.", shape, channels,
           images.shape()[3]);
    }
    const Tensor repeated =
        multiplier == 1 ? images : merge_axes(tile(expand_dims(images, 4), {1, 1, 1, 1, multiplier}), 3, 2);
    return make_op(kConv2D, {repeated, reshape(filters, Shape{shape[0], shape[1], channels * multiplier, 1})}, attrs);
  });
}

OpList convolution_ops() { return {&kBackpropInput, &kBackpropFilter, &kConv2D}; }

}  // namespace reckon
