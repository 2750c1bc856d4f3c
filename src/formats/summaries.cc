#include "formats/summaries.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "formats/proto/event.pb.h"

namespace reckon {
namespace {

// TF's edges: zero, and on each side of it steps of a tenth from 1e-12 to 1e20.
std::vector<double> make_bucket_limits() {
  std::vector<double> limits{0};
  double limit = 1e-12;
  while (limit < 1e20) {
    limits.insert(limits.end(), {-limit, limit});
    limit *= 1.1;
  }
  limits.insert(limits.end(), {std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()});
  std::ranges::sort(limits);
  return limits;
}

// Floats that agree in their sign, exponent and first four digits differ by less than two limits do. So those bits
// leave two buckets to choose from, and no search is needed.
class Buckets {
 public:
  Buckets() {
    for (uint32_t bits = 0; bits < lowest_.size(); ++bits) {
      const float least =
          std::min(std::bit_cast<float>(bits << kShift), std::bit_cast<float>(((bits + 1) << kShift) - 1));
      lowest_[bits] = std::ranges::upper_bound(limits, least) - limits.begin();
    }
  }

  [[nodiscard]] size_t index_of(float finite) const {
    const size_t lowest = lowest_[std::bit_cast<uint32_t>(finite) >> kShift];
    return lowest + static_cast<size_t>(finite >= limits[lowest]);
  }

  const std::vector<double> limits = make_bucket_limits();

 private:
  static constexpr int kShift = 19;
  std::array<uint16_t, 1 << (32 - kShift)> lowest_{};
};

void fill_histogram(proto::Histogram& histogram, std::span<const float> values) {
  static const Buckets buckets;
  const std::vector<double>& limits = buckets.limits;
  std::vector<uint64_t> counts(limits.size());
  double least = HUGE_VAL, most = -HUGE_VAL, sum = 0, sum_squares = 0;
  int64_t count = 0;
  for (const float number : values) {
    if (!std::isfinite(number)) continue;
    const double value = number;
    ++counts[buckets.index_of(number)], ++count;
    least = std::min(least, value), most = std::max(most, value);
    sum += value, sum_squares += value * value;
  }
  if (count > 0) histogram.set_min(least), histogram.set_max(most);
  histogram.set_num(static_cast<double>(count));
  histogram.set_sum(sum);
  histogram.set_sum_squares(sum_squares);
  for (size_t i = 0; i < limits.size(); ++i) {
    if (i + 1 < limits.size() && counts[i] == 0 && counts[i + 1] == 0) continue;  // Empty neighbours merge.
    histogram.add_bucket_limit(limits[i]);
    histogram.add_bucket(static_cast<double>(counts[i]));
  }
}

std::string encode(std::string_view tag, proto::Summary::Value value) {
  value.set_tag(tag);
  proto::Summary summary;
  *summary.add_value() = std::move(value);
  return summary.SerializeAsString();
}

}  // namespace

std::string scalar_summary(std::string_view tag, float number) {
  proto::Summary::Value value;
  value.set_simple_value(number);
  return encode(tag, std::move(value));
}

std::string histogram_summary(std::string_view tag, std::span<const float> numbers) {
  proto::Summary::Value value;
  fill_histogram(*value.mutable_histo(), numbers);
  return encode(tag, std::move(value));
}

std::string image_summary(std::string_view tag, const Picture& picture) {
  proto::Summary::Value value;
  proto::Summary::Image& image = *value.mutable_image();
  image.set_height(picture.height);
  image.set_width(picture.width);
  image.set_colorspace(picture.channels);
  image.set_encoded_image_string(encode_png(picture));
  return encode(tag, std::move(value));
}

std::string text_summary(std::string_view tag, const Value& strings) {
  proto::Summary::Value value;
  value.mutable_metadata()->mutable_plugin_data()->set_plugin_name("text");
  proto::Tensor& tensor = *value.mutable_tensor();
  tensor.set_dtype(proto::DT_STRING);
  proto::TensorShape& shape = *tensor.mutable_tensor_shape();
  for (const int64_t size : strings.shape().dims()) shape.add_dim()->set_size(size);
  for (int64_t i = 0; i < strings.size(); ++i) tensor.add_string_val(strings.string(i));
  return encode(tag, std::move(value));
}

bool is_summary(std::string_view bytes) {
  proto::Summary summary;
  return summary.ParseFromString(bytes) && (bytes.empty() || summary.value_size() > 0);
}

}  // namespace reckon
