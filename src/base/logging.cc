#include "reckon/base/logging.h"

#include <fmt/base.h>

#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "reckon/base/log_diversion.h"

namespace reckon {
namespace {

std::atomic<Severity> verbosity = Severity::kNotice;
std::atomic<void (*)(Severity, std::string_view)> diversion = nullptr;

void write_to_stderr(Severity severity, std::string_view message) {
  constexpr std::array kLabels{"info", "note", "warning", "error"};
  if (severity >= verbosity) fmt::print(stderr, "{}: {}\n", kLabels.at(static_cast<size_t>(severity)), message);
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

Severity set_verbosity(Severity least) { return verbosity.exchange(least); }

void divert_log(void (*receiver)(Severity, std::string_view)) { diversion = receiver; }

void log_message(Severity severity, std::string_view message) {
  if (const auto receiver = diversion.load()) return receiver(severity, message);
  const std::lock_guard lock(the_log().mutex);
  if (the_log().sink) the_log().sink(severity, message);
}

}  // namespace reckon
