#include "formats/event_writer.h"

#include <algorithm>
#include <ctime>
#include <mutex>
#include <set>

#include "base/files.h"
#include "base/machine.h"
#include "base/messages.h"
#include "formats/event_reader.h"
#include "formats/numbers.h"
#include "formats/proto/event.pb.h"
#include "formats/tfrecord.h"

namespace reckon {
namespace {

constexpr std::string_view kFilePrefix = "events.out.tfevents.";
constexpr std::chrono::seconds kLongestWait{5};
constexpr size_t kMostPendingBytes = 1 << 20;

// Writers in one folder share a file. Only this process's own files are added to: another's may end in half a record.
std::mutex files_mutex;
std::set<std::string> own_files;  // Guarded by files_mutex, like every write to them.

// TensorBoard reads files in the order of their names, so a new one is dated after all others, whatever the clock says.
int64_t next_file_time(const std::string& folder) {
  int64_t seconds = std::time(nullptr);
  for (const std::string_view name : list_folder(folder)) {
    if (!name.starts_with(kFilePrefix)) continue;
    seconds = std::max(seconds, parse_integer(name.substr(kFilePrefix.size(), 10)).value_or(0) + 1);
  }
  return seconds;
}

void append_event(std::string& out, proto::Event& event, int64_t step) {
  event.set_wall_time(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count());
  event.set_step(step);
  append_tfrecord(out, event.SerializeAsString());
}

}  // namespace

EventWriter::EventWriter(const std::string& folder) {
  make_folder(folder);
  const std::string home = absolute_path(folder);
  const std::lock_guard lock(files_mutex);
  if (const auto files = event_files(home); !files.empty() && own_files.contains(files.back())) {
    file_.reopen(files.back());
    return;
  }
  int64_t seconds = next_file_time(home);
  const auto path = [&] { return join_path(home, fmt::format("{}{:010}.{}", kFilePrefix, seconds, host_name())); };
  while (!file_.create(path())) ++seconds;
  proto::Event event;
  event.set_file_version("brain.Event:2");
  std::string header;
  append_event(header, event, 0);
  file_.append(header);
  own_files.insert(path());
}

EventWriter::~EventWriter() {
  try {
    flush();
  } catch (const Error& error) {
    log_message(Severity::kWarning, error.what());
  }
}

void EventWriter::add_summary(std::string_view summary, int64_t step) {
  proto::Event event;
  if (!event.mutable_summary()->ParseFromString(summary)) {
    fail("{} is not a summary. Pass what summary::scalar, merge_all or the like returns.", quote(summary));
  }
  if (event.summary().value_size() == 0) return;
  append_event(pending_, event, step);
  if (pending_.size() >= kMostPendingBytes || std::chrono::steady_clock::now() - flushed_ >= kLongestWait) flush();
}

void EventWriter::session_start(int64_t step) {
  proto::Event event;
  event.mutable_session_log()->set_status(proto::SessionLog::START);
  append_event(pending_, event, step);
  flush();
}

void EventWriter::flush() {
  const std::lock_guard lock(files_mutex);
  file_.append(pending_);
  pending_.clear();
  flushed_ = std::chrono::steady_clock::now();
}

}  // namespace reckon
