#include "cli/report.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "base/stop_signals.h"
#include "cli/console.h"
#include "cli/results.h"
#include "report/analysis/analysis.h"
#include "report/page/page.h"

namespace reckon::cli {
namespace {

// Any other file may be a table, a job or a part of the model.
void expect_a_page_or_nothing(const std::string& path) {
  constexpr std::string_view kStart = "<!doctype html>";
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    fail("--output is the folder {}. Name a file, such as {}.", path, join_path(path, "report.html"));
  }
  if (!std::filesystem::is_regular_file(path, ignored) || path.ends_with(".html")) return;
  std::string start(kStart.size(), '\0');
  start.resize(InputFile(path).read(std::as_writable_bytes(std::span(start))));
  if (!start.empty() && start != kStart) {
    fail("--output would overwrite {}, which is not a report. Choose another name.", path);
  }
}

std::string as_shell_word(const std::string& path) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("/._-+").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string word = path.starts_with('-') ? "./" : "";
  for (const char c : path) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return std::ranges::all_of(path, is_plain) ? word : "'" + word + "'";
}

}  // namespace

int write_report(const job::Request& request, const Arguments& arguments) {
  const std::string path = arguments.output.empty() ? join_path(request.model_dir, "report.html") : arguments.output;
  const bool is_printed = path == "-" || path == "/dev/stdout";
  if (!is_printed) expect_a_page_or_nothing(path);
  const std::string page = report::render_page(report::analyze(request, arguments.data));
  if (is_printed) {
    print_result(page);
    return 0;
  }
  const DeferredStop deferred;
  write_file(path, page);
  print_result(arguments.json ? format_json(Results{.report = path}) : path + "\n");
  return 0;
}

void point_to_report(const std::string& model_dir) {
  print_message(fmt::format("To see what the model has learned, run: reckon report {}", as_shell_word(model_dir)));
}

}  // namespace reckon::cli
