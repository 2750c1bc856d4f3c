#include "formats/event_reader.h"

#include <bit>
#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "formats/coding.h"
#include "formats/proto/event.pb.h"

namespace reckon {
namespace {

// An event file is read while it grows, so unlike other TFRecord files it may end anywhere.
class Records {
 public:
  explicit Records(const std::string& path) : file_(path), left_(file_.size().value_or(0)) {}

  std::optional<std::string> next() {
    ++count_;
    const std::optional<std::string> header = take_checked(sizeof(uint64_t));
    if (!header) return std::nullopt;
    std::string_view length = *header;
    return take_checked(*take_fixed<uint64_t>(length));
  }

  [[noreturn]] void refuse() const {
    fail<DataLoss>("{}: Record {} is damaged, or this is not an event file.", file_.path(), count_);
  }

 private:
  std::optional<std::string> take_checked(uint64_t size) {
    if (size > left_ || left_ - size < sizeof(uint32_t)) return std::nullopt;
    std::string bytes(size + sizeof(uint32_t), '\0');
    left_ -= file_.read(std::as_writable_bytes(std::span(bytes)));
    std::string_view checksum = std::string_view(bytes).substr(size);
    if (take_fixed<uint32_t>(checksum) != Checksum().add({bytes.data(), size}).masked()) refuse();
    bytes.resize(size);
    return bytes;
  }

  InputFile file_;
  uint64_t left_;
  int64_t count_ = 0;
};

std::optional<float> scalar_in(const proto::Tensor& tensor) {
  if (tensor.tensor_shape().dim_size() > 0) return std::nullopt;
  if (tensor.float_val_size() == 1) return tensor.float_val(0);
  if (tensor.double_val_size() == 1) return static_cast<float>(tensor.double_val(0));
  std::string_view content = tensor.tensor_content();
  if (tensor.dtype() != proto::DT_FLOAT || content.size() != sizeof(float)) return std::nullopt;
  return std::bit_cast<float>(*take_fixed<uint32_t>(content));
}

Summary::Value decode(const proto::Summary::Value& stored) {
  Summary::Value value{.tag = stored.tag()};
  if (stored.has_simple_value()) value.simple_value = stored.simple_value();
  if (const proto::Histogram& histo = stored.histo(); stored.has_histo()) {
    value.histo = {.min = histo.min(),
                   .max = histo.max(),
                   .num = histo.num(),
                   .sum = histo.sum(),
                   .sum_squares = histo.sum_squares(),
                   .bucket_limit = {histo.bucket_limit().begin(), histo.bucket_limit().end()},
                   .bucket = {histo.bucket().begin(), histo.bucket().end()}};
  }
  if (const proto::Summary::Image& image = stored.image(); stored.has_image()) {
    value.image = {image.height(), image.width(), image.colorspace(), image.encoded_image_string()};
  }
  if (const proto::Tensor& tensor = stored.tensor(); stored.has_tensor()) {
    value.simple_value = scalar_in(tensor);
    // TF 1 gives only the first value of a tag its metadata.
    if (!stored.has_metadata() || stored.metadata().plugin_data().plugin_name() == "text") {
      value.text.assign(tensor.string_val().begin(), tensor.string_val().end());
    }
  }
  return value;
}

}  // namespace

std::vector<std::string> event_files(const std::string& folder) {
  std::vector<std::string> paths;
  for (const std::string& name : list_folder(folder)) {
    if (name.starts_with("events.out.tfevents.")) paths.push_back(join_path(folder, name));
  }
  return paths;
}

void read_events(const std::string& path, FunctionRef<void(Event&)> visit) {
  Records records(path);
  while (const std::optional<std::string> record = records.next()) {
    proto::Event stored;
    if (!stored.ParseFromString(*record)) records.refuse();
    Event event{.wall_time = stored.wall_time(), .step = stored.step(), .file_version = stored.file_version()};
    for (const auto& value : stored.summary().value()) event.summary.value.push_back(decode(value));
    visit(event);
  }
}

std::vector<Event> summary_iterator(const std::string& path) {
  std::error_code ignored;
  std::vector<Event> events;
  for (const std::string& file : std::filesystem::is_directory(path, ignored) ? event_files(path) : std::vector{path}) {
    read_events(file, [&](Event& event) { events.push_back(std::move(event)); });
  }
  return events;
}

}  // namespace reckon
