#include "cli/console.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "base/open_files.h"
#include "reckon/base/logging.h"

namespace reckon::cli {
namespace {

constexpr int kUsualWidth = 80;
constexpr size_t kMostRemembered = 1000;

std::mutex error_mutex;
bool shows_status = false;  // Guarded by error_mutex.

void replace_status(std::string_view text, bool is_status) {
  const std::lock_guard lock(error_mutex);
  const std::string line = fmt::format("{}{}", std::exchange(shows_status, is_status) ? "\r\x1b[K" : "", text);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  const auto is_plain = [&](char byte) {
    return (byte >= ' ' && byte <= '~') || kept.find(byte) != std::string_view::npos;
  };
  std::string shown;
  for (auto at = text.begin(); at != text.end();) {
    const auto odd = std::find_if_not(at, text.end(), is_plain);
    shown.append(at, odd);
    at = std::find_if(odd, text.end(), is_plain);
    const std::string quoted = fmt::format("{:?}", std::string_view(odd, at));
    shown.append(quoted, 1, quoted.size() - 2);
  }
  return shown;
}

void print_result(std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t written = write(STDOUT_FILENO, text.data(), text.size()); written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno == EAGAIN) {
      pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      fail_on_file("write", "standard output", errno);
    }
  }
}

void print_message(std::string_view line) { replace_status(printable(line, "\n") + '\n', false); }
void show_status(std::string_view line) { replace_status(line, true); }
void clear_status() { replace_status("", false); }

int terminal_width() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return 0;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

void print_library_log(bool verbose) {
  set_log_sink([verbose, seen = std::set<std::string>()](Severity severity, std::string_view message) mutable {
    if (severity == Severity::kInfo) {
      if (verbose) print_message(message);
      return;
    }
    if (seen.size() == kMostRemembered) seen.clear();
    if (seen.emplace(message).second) {
      print_message(fmt::format("{}: {}", severity == Severity::kNotice ? "note" : "warning", message));
    }
  });
}

}  // namespace reckon::cli
