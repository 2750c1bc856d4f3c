#include "reckon/nn/summary.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/event_writer.h"
#include "formats/summaries.h"
#include "graph/graph_state.h"
#include "graph/op.h"
#include "nn/summary_tags.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

constexpr int64_t kMostPixels = 1 << 27;

// Each op checks its input's shape twice: as far as it is known when the node is made, and in full when it runs.
using Check = void (*)(const Node&, const Shape&);
using Encode = std::string (*)(const std::string& tag, const Value&, const Attrs&);

OpDef summary_op(std::string_view name, Check check, Encode encode) {
  return {.name = name,
          .infer =
              [check](const Node& node) {
                check(node, node.shape(0));
                return Types{{DType::kString, {}}};
              },
          .kernel =
              [check, encode](KernelArgs& args) {
                check(args.node(), args.input(0).shape());
                const Attrs& attrs = args.attrs();
                args.output(0, {}).append_string(encode(attrs.get<std::string>("tag"), args.input(0), attrs));
              }};
}

std::string quoted_tag(const Node& node) { return quote(node.attrs.get<std::string>("tag")); }

void check_scalar(const Node& node, const Shape& shape) {
  if (std::ranges::any_of(shape.dims(), [](int64_t size) { return size != 1 && size != Shape::kUnknown; })) {
    node.reject("{} needs one number, and has shape {}. Reduce it, or use summary::histogram.", quoted_tag(node),
                shape);
  }
}

void check_text(const Node& node, const Shape&) {
  if (node.dtype(0) != DType::kString) node.reject("{} needs strings, not {}.", quoted_tag(node), node.dtype(0));
}

void check_images(const Node& node, const Shape& shape) {
  if (!shape.has_rank()) return;
  if (shape.rank() != 4 || shape[1] == 0 || shape[2] == 0 || shape[3] == 0 || shape[3] == 2 || shape[3] > 4) {
    node.reject("{} needs shape [batch, height, width, channels], with 1, 3 or 4 channels, not {}.", quoted_tag(node),
                shape);
  }
  if (shape[1] > 0 && shape[2] > kMostPixels / shape[1]) {
    node.reject("{} has shape {}, and an image may have {} pixels.", quoted_tag(node), shape, kMostPixels);
  }
}

std::vector<uint8_t> to_bytes(std::span<const float> image, size_t channels) {
  const auto is_finite = [&](size_t i) {
    return std::ranges::all_of(image.subspan(i - i % channels, channels), [](float x) { return std::isfinite(x); });
  };
  float lowest = 0, farthest = 0;
  for (size_t i = 0; i < image.size(); ++i) {
    if (!is_finite(i)) continue;
    lowest = std::min(lowest, image[i]);
    farthest = std::max(farthest, std::abs(image[i]));
  }
  const float zero = lowest < 0 ? 128 : 0;
  const float scale = farthest < 1e-6F ? 0 : (255 - zero) / farthest;
  constexpr std::array<uint8_t, 4> kRed{255, 0, 0, 255};
  std::vector<uint8_t> bytes(image.size());
  for (size_t i = 0; i < image.size(); ++i) {
    bytes[i] = is_finite(i) ? static_cast<uint8_t>(image[i] * scale + zero) : kRed[i % channels];
  }
  return bytes;
}

std::string encode_images(const std::string& tag, const Value& images, const Attrs& attrs) {
  const Shape& shape = images.shape();
  const int64_t most = attrs.get<int64_t>("max_outputs"), size = shape[1] * shape[2] * shape[3];
  Picture picture{static_cast<int32_t>(shape[1]), static_cast<int32_t>(shape[2]), static_cast<int32_t>(shape[3])};
  std::string encoded;
  for (int64_t i = 0; i < std::min(most, shape[0]); ++i) {
    std::vector<uint8_t> scaled;
    if (images.dtype() == DType::kUInt8) {
      picture.pixels = images.data<uint8_t>().subspan(i * size, size);
    } else {
      picture.pixels = scaled = to_bytes(images.data<float>().subspan(i * size, size), picture.channels);
    }
    encoded += image_summary(most == 1 ? tag + "/image" : fmt::format("{}/image/{}", tag, i), picture);
  }
  return encoded;
}

const OpDef kScalarSummary =
    summary_op("ScalarSummary", check_scalar, [](const std::string& tag, const Value& value, const Attrs&) {
      return scalar_summary(tag, value.number<float>());
    });

const OpDef kHistogramSummary = summary_op(
    "HistogramSummary", [](const Node&, const Shape&) {},
    [](const std::string& tag, const Value& value, const Attrs&) {
      return histogram_summary(tag, value.data<float>());
    });

const OpDef kImageSummary = summary_op("ImageSummary", check_images, encode_images);

const OpDef kTextSummary =
    summary_op("TextSummary", check_text,
               [](const std::string& tag, const Value& value, const Attrs&) { return text_summary(tag, value); });

const OpDef kMergeSummary{
    .name = "MergeSummary",
    .infer =
        [](const Node& node) {
          for (const Tensor& input : node.inputs) {
            if (input.dtype() == DType::kString) continue;
            node.reject("needs summaries, not {} {}. Wrap it in summary::scalar.", input.dtype(), input.shape());
          }
          return Types{{DType::kString, {}}};
        },
    .kernel =
        [](KernelArgs& args) {
          std::string merged;
          for (size_t i = 0; i < args.num_inputs(); ++i) {
            for (int64_t j = 0; j < args.input(i).size(); ++j) merged += args.input(i).string(j);
          }
          args.output(0, {}).append_string(merged);
        },
};

Tensor summarize(const OpDef& op, std::string_view name, const Tensor& input, Attrs attrs = {}) {
  if (executing_eagerly()) {
    attrs.set("tag", std::string(name));
    return make_op(op, {input}, std::move(attrs));
  }
  const std::string wanted = current_graph()->name_prefix + std::string(name);
  std::string tag = wanted;
  for (int suffix = 1; has_summary(tag); ++suffix) tag = fmt::format("{}_{}", wanted, suffix);
  attrs.set("tag", std::move(tag));
  Tensor result = make_op(op, {input}, std::move(attrs));
  add_to_collection(kSummaries, result);
  return result;
}

Tensor as_floats(std::string_view name, const Tensor& values) {
  if (values.dtype() == DType::kString) {
    fail("The summary {} needs numbers. For strings use summary::text.", quote(name));
  }
  return cast(values, DType::kFloat32);
}

}  // namespace

bool has_summary(std::string_view tag) {
  return std::ranges::any_of(get_collection(kSummaries), [&](const Tensor& summary) {
    const auto* own = summary.node()->attrs.find<std::string>("tag");
    return own != nullptr && *own == tag;
  });
}

namespace summary {

Tensor scalar(std::string_view name, const Tensor& value) {
  return summarize(kScalarSummary, name, as_floats(name, value));
}

Tensor histogram(std::string_view name, const Tensor& values) {
  return summarize(kHistogramSummary, name, as_floats(name, values));
}

Tensor image(std::string_view name, const Tensor& images, const ImageOptions& options) {
  if (options.max_outputs < 1) fail("max_outputs is {}; it must be at least 1.", options.max_outputs);
  const Tensor pixels = images.dtype() == DType::kUInt8 ? images : as_floats(name, images);
  return summarize(kImageSummary, name, pixels, {{"max_outputs", options.max_outputs}});
}

Tensor text(std::string_view name, const Tensor& strings) { return summarize(kTextSummary, name, strings); }

Tensor unlisted(const Tensor& summary) {
  if (executing_eagerly()) return summary;
  std::erase_if(current_graph()->collections[std::string(kSummaries)],
                [&](const Tensor& listed) { return listed.node() == summary.node(); });
  return summary;
}

Tensor merge(const Tensors& summaries) { return make_op(kMergeSummary, summaries); }

Tensor merge_all(std::string_view key) { return merge(get_collection(key)); }

FileWriter::FileWriter(std::string logdir) : logdir_(std::move(logdir)) {
  if (logdir_.empty()) fail("A FileWriter needs a folder.");
  events_ = std::make_shared<EventWriter>(logdir_);
}

void FileWriter::add_summary(const Tensor& summary, int64_t global_step) const {
  const Value& value = value_of(summary);
  if (value.dtype() != DType::kString || value.size() != 1) {
    fail("add_summary needs a summary, not {} {}. Wrap it in summary::scalar.", value.dtype(), value.shape());
  }
  events_->add_summary(value.string(0), global_step);
}

void FileWriter::flush() const { events_->flush(); }

}  // namespace summary
}  // namespace reckon
