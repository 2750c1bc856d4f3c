// The ops on bytes without structure: decode_raw and read_file.
#include <algorithm>

#include "base/files.h"
#include "ops/checks.h"
#include "ops/families.h"
#include "reckon/ops/parsing.h"

namespace reckon {
namespace {

int64_t numbers_in(const Node& node, int64_t bytes) {
  const DType dtype = node.attrs.get<DType>("out_type");
  const auto width = static_cast<int64_t>(size_of(dtype));
  if (bytes % width != 0) {
    node.reject("{} bytes are not a whole number of {}s, which have {} each.", bytes, dtype, width);
  }
  return bytes / width;
}

Types infer_raw(const Node& node) {
  expect_dtype(node, 0, DType::kString);
  const DType dtype = node.attrs.get<DType>("out_type");
  if (!is_number(dtype) && dtype != DType::kBool) node.reject("out_type is {}; it must be a number or bool.", dtype);
  const auto* fixed = node.attrs.find<int64_t>("fixed_length");
  if (fixed && *fixed < 1) node.reject("fixed_length is {}; it must be at least 1.", *fixed);
  return {{dtype, node.shape(0).concatenate({fixed ? numbers_in(node, *fixed) : Shape::kUnknown})}};
}

void decode_bytes(KernelArgs& args) {
  const Value& strings = args.input(0);
  const auto* fixed = args.attrs().find<int64_t>("fixed_length");
  const int64_t first_length = strings.size() > 0 ? std::ssize(strings.string(0)) : 0;
  const int64_t length = fixed ? *fixed : first_length;
  Value& out = args.output(0, strings.shape().concatenate({numbers_in(args.node(), length)}));
  const std::span<char> bytes(reinterpret_cast<char*>(out.mutable_bytes().data()), out.bytes().size());
  for (int64_t i = 0; i < strings.size(); ++i) {
    const std::string_view text = strings.string(i);
    if (!fixed && std::ssize(text) != length) {
      args.node().reject("string 0 has {} bytes and string {} has {}. Set fixed_length, or decode before batching.",
                         length, i, text.size());
    }
    const std::span<char> row = bytes.subspan(i * length, length);
    std::ranges::fill(row.subspan(text.copy(row.data(), row.size())), 0);
  }

  if (out.dtype() == DType::kBool) std::ranges::replace_if(bytes, [](char byte) { return byte != 0; }, 1);
  if (args.attrs().get<bool>("little_endian")) return;
  const size_t width = size_of(out.dtype());
  for (size_t at = 0; at < bytes.size(); at += width) std::ranges::reverse(bytes.subspan(at, width));
}

const OpDef kDecodeRaw{.name = "DecodeRaw", .infer = infer_raw, .kernel = decode_bytes, .gradient = zero_gradient};

const OpDef kReadFile{
    .name = "ReadFile",
    .effect = Effect::kHost,
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kString);
          expect_rank(node, node.shape(0), 0);
          return Types{{DType::kString, {}}};
        },
    .kernel =
        [](KernelArgs& args) {
          expect_rank(args.node(), args.input(0).shape(), 0);
          args.output(0, {}).append_string(read_file(std::string(args.input(0).string(0))));
        },
};

}  // namespace

Tensor decode_raw(const Tensor& input_bytes, DType out_type, const DecodeRawOptions& options) {
  Attrs attrs{{"out_type", out_type}, {"little_endian", options.little_endian}};
  if (options.fixed_length) attrs.set("fixed_length", *options.fixed_length);
  return make_op(kDecodeRaw, {input_bytes}, std::move(attrs));
}

Tensor read_file(const Tensor& filename) { return make_op(kReadFile, {filename}); }

OpList parse_raw_ops() { return {&kDecodeRaw}; }

}  // namespace reckon
