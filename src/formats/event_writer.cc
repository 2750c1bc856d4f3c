#include "formats/event_writer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <limits>
#include <vector>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "formats/numbers.h"
#include "formats/proto/event.pb.h"
#include "formats/tfrecord.h"

namespace reckon {
namespace {

constexpr std::string_view kFilePrefix = "events.out.tfevents.";
constexpr std::chrono::seconds kLongestWait{5};
constexpr size_t kMostPendingBytes = 1 << 20;

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

// TensorBoard reads files in the order of their names, so a new one is dated after all others, whatever the clock says.
int64_t next_file_time(const std::string& folder) {
  int64_t seconds = std::time(nullptr);
  for (const std::string_view name : list_folder(folder)) {
    if (!name.starts_with(kFilePrefix)) continue;
    seconds = std::max(seconds, parse_integer(name.substr(kFilePrefix.size(), 10)).value_or(0) + 1);
  }
  return seconds;
}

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

void fill_histogram(proto::Histogram& histogram, std::span<const float> values) {
  static const std::vector<double> limits = make_bucket_limits();
  std::vector<double> counts(limits.size());
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    ++counts[std::ranges::upper_bound(limits, value) - limits.begin()];
    if (histogram.num() == 0 || value < histogram.min()) histogram.set_min(value);
    if (histogram.num() == 0 || value > histogram.max()) histogram.set_max(value);
    histogram.set_num(histogram.num() + 1);
    histogram.set_sum(histogram.sum() + value);
    histogram.set_sum_squares(histogram.sum_squares() + value * value);
  }
  for (size_t i = 0; i < limits.size(); ++i) {
    if (i + 1 < limits.size() && counts[i] == 0 && counts[i + 1] == 0) continue;  // Empty neighbours merge.
    histogram.add_bucket_limit(limits[i]);
    histogram.add_bucket(counts[i]);
  }
}

proto::Summary::Value& add_summary(proto::Event& event, std::string_view tag) {
  proto::Summary::Value& value = *event.mutable_summary()->add_value();
  value.set_tag(tag);
  return value;
}

}  // namespace

class EventWriter::Impl {
 public:
  explicit Impl(const std::string& folder) {
    make_folder(folder);
    int64_t seconds = next_file_time(folder);
    while (!file_.create(join_path(folder, fmt::format("{}{:010}.{}", kFilePrefix, seconds, host_name())))) ++seconds;
    proto::Event event;
    event.set_file_version("brain.Event:2");
    write(event, 0);
    flush();
  }

  void write(proto::Event& event, int64_t step) {
    event.set_wall_time(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count());
    event.set_step(step);
    append_tfrecord(pending_, event.SerializeAsString());
    if (pending_.size() >= kMostPendingBytes || std::chrono::steady_clock::now() - flushed_ >= kLongestWait) flush();
  }

  void flush() {
    file_.append(pending_);
    pending_.clear();
    flushed_ = std::chrono::steady_clock::now();
  }

 private:
  LogFile file_;
  std::string pending_;
  std::chrono::steady_clock::time_point flushed_;
};

EventWriter::EventWriter(const std::string& folder) : impl_(std::make_unique<Impl>(folder)) {}

EventWriter::~EventWriter() {
  try {
    flush();
  } catch (const Error& error) {
    log_message(Severity::kWarning, error.what());
  }
}

void EventWriter::scalar(std::string_view tag, float value, int64_t step) {
  proto::Event event;
  add_summary(event, tag).set_simple_value(value);
  impl_->write(event, step);
}

void EventWriter::histogram(std::string_view tag, std::span<const float> values, int64_t step) {
  proto::Event event;
  fill_histogram(*add_summary(event, tag).mutable_histo(), values);
  impl_->write(event, step);
}

void EventWriter::text(std::string_view tag, std::string_view value, int64_t step) {
  proto::Event event;
  proto::Summary::Value& summary = add_summary(event, tag);
  summary.mutable_metadata()->mutable_plugin_data()->set_plugin_name("text");
  proto::Tensor& tensor = *summary.mutable_tensor();
  tensor.set_dtype(proto::DT_STRING);
  tensor.mutable_tensor_shape();
  tensor.add_string_val(value);
  impl_->write(event, step);
}

void EventWriter::session_start(int64_t step) {
  proto::Event event;
  event.mutable_session_log()->set_status(proto::SessionLog::START);
  impl_->write(event, step);
}

void EventWriter::flush() { impl_->flush(); }

}  // namespace reckon
