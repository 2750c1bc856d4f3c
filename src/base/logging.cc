#include "reckon/base/logging.h"

#include <fmt/base.h>

#include <mutex>
#include <utility>

namespace reckon {
namespace {

void write_to_stderr(Severity severity, std::string_view message) {
  if (severity == Severity::kInfo) return;
  fmt::print(stderr, "{}: {}\n", severity == Severity::kNotice ? "note" : "warning", message);
}

struct Log {
  std::mutex mutex;
  LogSink sink = write_to_stderr;  // Guarded by mutex.
};

Log& the_log() {
  static Log& log = *new Log;  // Never destroyed: a worker may log while the program exits.
  return log;
}

}  // namespace

LogSink set_log_sink(LogSink sink) {
  const std::lock_guard lock(the_log().mutex);
  return std::exchange(the_log().sink, std::move(sink));
}

void log_message(Severity severity, std::string_view message) {
  const std::lock_guard lock(the_log().mutex);
  if (the_log().sink) the_log().sink(severity, message);
}

}  // namespace reckon
