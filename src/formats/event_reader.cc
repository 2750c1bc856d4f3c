#include "formats/event_reader.h"

#include <bit>
#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "formats/coding.h"
#include "formats/proto/event.pb.h"
#include "formats/tfrecord.h"

namespace reckon {
namespace {

std::optional<float> scalar_in(const proto::Tensor& tensor) {
  if (tensor.tensor_shape().dim_size() > 0) return std::nullopt;
  if (tensor.float_val_size() == 1) return tensor.float_val(0);
  if (tensor.double_val_size() == 1) return static_cast<float>(tensor.double_val(0));
  std::string_view content = tensor.tensor_content();
  if (tensor.dtype() != proto::DT_FLOAT || content.size() != sizeof(float)) return std::nullopt;
  return std::bit_cast<float>(*take_fixed<uint32_t>(content));
}

Summary::Value decode(const proto::Summary::Value& stored) {
  Summary::Value value{.tag = stored.tag(), .plugin_name = stored.metadata().plugin_data().plugin_name()};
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
    if (!stored.has_metadata() || value.plugin_name == "text") {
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

bool is_event(std::string_view first_record) {
  proto::Event stored;
  return stored.ParseFromString(first_record) &&
         (stored.file_version().starts_with("brain.Event:") || (stored.wall_time() > 0 && stored.has_summary()));
}

std::optional<std::string> read_events(const std::string& path, FunctionRef<void(Event&)> visit) {
  ByteReader file = open_tfrecords(path);
  try {
    for (int64_t start = 0, number = 1; const auto record = read_tfrecord(file); start = file.offset(), ++number) {
      proto::Event stored;
      if (!stored.ParseFromString(*record)) {
        fail<DataLoss>("{}, at byte {} (record {}): this is no event. Check that it is an event file.", path, start,
                       number);
      }
      Event event{.wall_time = stored.wall_time(), .step = stored.step(), .file_version = stored.file_version()};
      for (const auto& value : stored.summary().value()) event.summary.value.push_back(decode(value));
      visit(event);
    }
  } catch (const RecordCutShort&) {
    return file.place();
  }
  return std::nullopt;
}

std::vector<Event> summary_iterator(const std::string& path) {
  std::error_code ignored;
  std::vector<Event> events;
  for (const std::string& file : std::filesystem::is_directory(path, ignored) ? event_files(path) : std::vector{path}) {
    if (const auto cut = read_events(file, [&](Event& event) { events.push_back(std::move(event)); })) {
      notice("{}: Left out this last record, which is cut short or still being written.", *cut);
    }
  }
  return events;
}

}  // namespace reckon
