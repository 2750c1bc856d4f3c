#include "cli/serve.h"

#include <optional>

#include "base/messages.h"
#include "base/stop_signals.h"
#include "cli/console.h"

namespace reckon::cli {

int run_serve(const serve::Options& options) {
  // Unlike the other commands, it prints a message each time: a version may come and go more than once.
  set_log_sink([](Severity severity, std::string_view message) {
    if (severity == Severity::kInfo) return;
    print_message(fmt::format("{}: {}", severity == Severity::kNotice ? "note" : "warning", message));
  });
  std::optional<DeferredStop> deferred;
  const auto announce = [&](const std::string& url, int64_t version) {
    deferred.emplace();
    try {
      print_result(fmt::format("Serving version {} at {}\n", version, url));
    } catch (const OutputClosed&) {
      notice("Serving version {} at {}", version, url);
    }
  };
  serve::run_server(options, announce, [] { return DeferredStop::is_pending(); });
  return DeferredStop::exit_code();
}

}  // namespace reckon::cli
