#include "reckon/ops/debugging.h"

#include <algorithm>
#include <cstdio>

#include "ops/broadcast.h"
#include "ops/checks.h"
#include "ops/families.h"

namespace reckon {
namespace {

std::string shown_element(const Value& x, int64_t i) {
  if (x.dtype() == DType::kString) return fmt::format(fmt::runtime(x.shape().rank() == 0 ? "{}" : "{:?}"), x.string(i));
  if (x.dtype() == DType::kFloat32) return fmt::to_string(x.data<float>()[i]);
  return x.dtype() == DType::kFloat64 ? fmt::to_string(x.data<double>()[i]) : fmt::to_string(x.number<int64_t>(i));
}

// The block that has the axes from `axis` on, and starts at element `first`.
std::string shown_block(const Value& x, int axis, int64_t first, int64_t edge) {
  const int inner_axes = x.shape().rank() - axis - 1;
  if (inner_axes < 0) return shown_element(x, first);
  const int64_t length = x.shape()[axis], step = x.shape().slice(axis + 1).num_elements();
  const std::string gap = inner_axes == 0 ? " " : std::string(inner_axes, '\n') + std::string(axis + 1, ' ');
  std::string text = "[";
  for (int64_t i = 0; i < length; ++i) {
    if (i > 0) text += gap;
    const bool skips = i == edge && i < length - edge;
    text += skips ? "..." : shown_block(x, axis + 1, first + i * step, edge);
    if (skips) i = length - edge - 1;
  }
  return text + "]";
}

std::string shown_pieces(const KernelArgs& args, size_t first) {
  std::string text;
  for (size_t i = first; i < args.num_inputs(); ++i) {
    text += shown_block(args.input(i), 0, 0, args.attrs().get<int64_t>("summarize"));
  }
  return text;
}

Types infer_pieces(const Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) expect_value(node, i);
  return no_result(node);
}

// (condition, pieces...).
const OpDef kAssert{
    .name = "Assert",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kBool);
          return infer_pieces(node);
        },
    .kernel =
        [](KernelArgs& args) {
          if (std::ranges::count(args.input(0).data<bool>(), false) > 0) fail("{}", shown_pieces(args, 1));
        },
};

const OpDef kPrint{
    .name = "Print",
    .effect = Effect::kHost,
    .infer = infer_pieces,
    .kernel =
        [](KernelArgs& args) {
          if (args.scratch<uint64_t>()++ >= static_cast<uint64_t>(args.attrs().get<int64_t>("first_n"))) return;
          std::FILE* stream = args.attrs().get<bool>("to_stdout") ? stdout : stderr;
          fmt::print(stream, "{}", shown_pieces(args, 0));
          (void)std::fflush(stream);
        },
};

}  // namespace

Tensor assert_true(const Tensor& condition, const Tensors& pieces, int64_t summarize) {
  Tensors inputs = pieces.empty() ? Tensors{constant<std::string>({"An assertion failed."}, {})} : pieces;
  inputs.insert(inputs.begin(), condition);
  return make_op(kAssert, std::move(inputs), {{"summarize", summarize}});
}

Tensor print_tensors(const Tensors& pieces, const PrintOptions& options) {
  return make_op(kPrint, pieces,
                 {{"summarize", options.summarize}, {"first_n", options.first_n}, {"to_stdout", options.to_stdout}});
}

OpList debugging_ops() { return {&kAssert, &kPrint}; }

}  // namespace reckon
