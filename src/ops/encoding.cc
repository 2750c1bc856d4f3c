#include "reckon/ops/encoding.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "formats/base64.h"
#include "formats/pictures.h"
#include "formats/tensor_message.h"
#include "ops/families.h"
#include "ops/text.h"

namespace reckon {
namespace {

void expect_one_string(const Node& node, size_t input) {
  expect_dtype(node, input, DType::kString);
  expect_rank(node, node.shape(input), 0);
}

std::string_view one_string(const KernelArgs& args, size_t input) {
  expect_rank(args.node(), args.input(input).shape(), 0);
  return args.input(input).string(0);
}

int small_attr(const Attrs& attrs, std::string_view name) { return static_cast<int>(attrs.get<int64_t>(name)); }

const OpDef kEncodeBase64{
    .name = "EncodeBase64",
    .infer = strings_to(DType::kString),
    .kernel =
        [](KernelArgs& args) {
          const bool pad = args.attrs().get<bool>("pad");
          map_strings(args, [&](std::string_view bytes, std::string& text) {
            text.clear();
            append_base64(text, bytes);
            std::ranges::replace(text, '+', '-');
            std::ranges::replace(text, '/', '_');
            return std::string_view(text).substr(0, pad ? text.size() : text.find('='));
          });
        },
};

const OpDef kDecodeBase64{
    .name = "DecodeBase64",
    .infer = strings_to(DType::kString),
    .kernel =
        [](KernelArgs& args) {
          map_strings(args, [&](std::string_view text, std::string&) {
            std::optional<std::string> bytes = bytes_of_base64(text);
            if (!bytes) args.node().reject("{} is not base64.", quote(text));
            return *std::move(bytes);
          });
        },
};

const OpDef kSerializeTensor{
    .name = "SerializeTensor",
    .infer =
        [](const Node& node) {
          if (node.dtype(0) == DType::kVoid) node.reject("an op without a value cannot be serialized.");
          return Types{{DType::kString, {}}};
        },
    .kernel = [](KernelArgs& args) { args.output(0, {}).append_string(tensor_message_of(args.input(0))); },
    .gradient = zero_gradient,
};

const OpDef kParseTensor{
    .name = "ParseTensor",
    .infer =
        [](const Node& node) {
          expect_one_string(node, 0);
          const DType dtype = node.attrs.get<DType>("out_type");
          if (dtype == DType::kVoid) node.reject("out_type cannot be void.");
          return Types{{dtype, Shape::unknown_rank()}};
        },
    .kernel =
        [](KernelArgs& args) {
          args.forward(0, read_tensor_message(one_string(args, 0), args.attrs().get<DType>("out_type")));
        },
    .gradient = zero_gradient,
};

const OpDef kWriteFile{
    .name = "WriteFile",
    .effect = Effect::kHost,
    .infer =
        [](const Node& node) {
          for (const size_t input : {0, 1}) expect_one_string(node, input);
          return no_result(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const std::string path(one_string(args, 0));
          make_folder(parent_folder(path));
          write_file(path, one_string(args, 1));
        },
};

Types infer_decoded_image(const Node& node) {
  expect_one_string(node, 0);
  const int64_t channels = node.attrs.get<int64_t>("channels"), ratio = node.attrs.get<int64_t>("ratio");
  if (channels < 0 || channels == 2 || channels > 4) node.reject("channels is {}; it must be 0, 1, 3 or 4.", channels);
  if (ratio != 1 && ratio != 2 && ratio != 4 && ratio != 8) node.reject("ratio is {}; it must be 1, 2, 4 or 8.", ratio);
  return {{DType::kUInt8, {Shape::kUnknown, Shape::kUnknown, channels > 0 ? channels : Shape::kUnknown}}};
}

void decode_image_file(KernelArgs& args) {
  const std::string_view file = one_string(args, 0);
  const Attrs& attrs = args.attrs();
  Value& pixels = args.output(0, {0});
  if (is_png(file)) {
    unpack_png(file, small_attr(attrs, "channels"), pixels);
  } else if (is_jpeg(file)) {
    unpack_jpeg(file,
                {small_attr(attrs, "channels"), small_attr(attrs, "ratio"), attrs.get<bool>("fancy_upscaling"),
                 attrs.get<bool>("accurate_dct")},
                pixels);
  } else {
    args.node().reject("it reads PNG and JPEG files, and this starts with {}. Convert it to one of those.",
                       quote(file.substr(0, 12)));
  }
}

const OpDef kDecodeImage{.name = "DecodeImage", .infer = infer_decoded_image, .kernel = decode_image_file};

OpDef picture_op(std::string_view name, const std::vector<int64_t>& channels,
                 std::string (*pack)(const Picture&, const Attrs&)) {
  const auto expect_picture = [channels](const Node& node, const Shape& shape) {
    expect_rank(node, shape, 3);
    const auto is_depth = [&](int64_t depth) { return shape[2] == Shape::kUnknown || shape[2] == depth; };
    if (shape[0] == 0 || shape[1] == 0 || std::ranges::none_of(channels, is_depth) ||
        shape.slice(0, 2).num_elements() > kMostPixels) {
      node.reject("it needs from 1 to {} pixels, of {} channels, not shape {}.", kMostPixels,
                  fmt::join(channels, " or "), shape);
    }
  };
  const auto infer = [=](const Node& node) {
    expect_dtype(node, 0, DType::kUInt8);
    expect_picture(node, node.shape(0));
    return Types{{DType::kString, {}}};
  };
  const auto kernel = [=](KernelArgs& args) {
    const Value& image = args.input(0);
    expect_picture(args.node(), image.shape());
    const auto size = [&](int axis) { return static_cast<int32_t>(image.shape()[axis]); };
    args.output(0, {}).append_string(pack({size(0), size(1), size(2), image.data<uint8_t>()}, args.attrs()));
  };
  return {.name = name, .infer = infer, .kernel = kernel};
}

const OpDef kEncodePng =
    picture_op("EncodePng", {1, 2, 3, 4}, [](const Picture& picture, const Attrs&) { return encode_png(picture); });

const OpDef kEncodeJpeg = picture_op("EncodeJpeg", {1, 3}, [](const Picture& picture, const Attrs& attrs) {
  return pack_jpeg(picture, {small_attr(attrs, "quality"), attrs.get<bool>("progressive"),
                             attrs.get<bool>("optimize_size"), attrs.get<bool>("chroma_downsampling")});
});

}  // namespace

Tensor encode_base64(const Tensor& strings, const EncodeBase64Options& options) {
  return make_op(kEncodeBase64, {strings}, {{"pad", options.pad}});
}
Tensor decode_base64(const Tensor& strings) { return make_op(kDecodeBase64, {strings}); }

Tensor serialize_tensor(const Tensor& x) { return make_op(kSerializeTensor, {x}); }
Tensor parse_tensor(const Tensor& serialized, DType out_type) {
  return make_op(kParseTensor, {serialized}, {{"out_type", out_type}});
}

Tensor write_to_file(const Tensor& filename, const Tensor& contents) {
  return make_op(kWriteFile, {filename, contents});
}

Tensor image::decode(const Tensor& contents, const DecodeOptions& options) {
  return make_op(kDecodeImage, {contents},
                 {{"channels", int64_t{options.channels}},
                  {"ratio", int64_t{options.ratio}},
                  {"fancy_upscaling", options.fancy_upscaling},
                  {"accurate_dct", options.accurate_dct}});
}

Tensor image::encode_png(const Tensor& image) { return make_op(kEncodePng, {image}); }

Tensor image::encode_jpeg(const Tensor& image, const EncodeJpegOptions& options) {
  if (options.quality < 0 || options.quality > 100) {
    fail("encode_jpeg: quality is {}; it must be from 0 to 100.", options.quality);
  }
  return make_op(kEncodeJpeg, {image},
                 {{"quality", int64_t{options.quality}},
                  {"progressive", options.progressive},
                  {"optimize_size", options.optimize_size},
                  {"chroma_downsampling", options.chroma_downsampling}});
}

OpList encoding_ops() {
  return {&kEncodeBase64, &kDecodeBase64, &kSerializeTensor, &kParseTensor, &kDecodeImage, &kEncodePng, &kEncodeJpeg};
}

}  // namespace reckon
