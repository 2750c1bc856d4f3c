#include "cli/forecast.h"

#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "base/stop_signals.h"
#include "cli/console.h"
#include "cli/forecast_format.h"
#include "cli/outputs.h"
#include "report/page/forecast_page.h"

namespace reckon::cli {
namespace {

std::string plot_path(const Arguments& arguments) {
  if (arguments.no_plot) return "";
  if (!arguments.plot.empty()) return arguments.plot;
  const bool has_file = !is_standard_output(arguments.output) && !arguments.output.starts_with("/dev/");
  return has_file ? std::filesystem::path(arguments.output).replace_extension(".html").string() : "forecast.html";
}

// A plot that was not asked for by name replaces only an earlier one, and is not worth failing for.
bool write_plot(const forecast::Outlook& outlook, const std::string& path, bool is_named) {
  try {
    if (!is_named && path_exists(path) && read_file(path).find("<title>Forecast · Reckon") == std::string::npos) {
      fail("{} exists, and is not a forecast.", path);
    }
    write_file(path,
               path.ends_with(".svg") ? report::render_forecast_image(outlook) : report::render_forecast_page(outlook));
    return true;
  } catch (const Error& error) {
    if (is_named) throw;
    warn("There is no plot. {} Name another file with --plot.", error.what());
    return false;
  }
}

}  // namespace

int run_forecast(const Arguments& arguments) {
  const std::string& output = arguments.output;
  const bool is_printed = is_standard_output(output);
  std::string plot = plot_path(arguments);
  refuse_to_overwrite("--output", output, arguments.forecast.tables);
  refuse_to_overwrite("--plot", arguments.plot, arguments.forecast.tables);
  if (!is_printed && !plot.empty() && absolute_path(plot) == absolute_path(output)) {
    fail<UsageError>("--output is {}, where the plot goes. It is for the forecast's rows, as in forecast.csv.",
                     quote(output));
  }
  forecast::Request request = arguments.forecast;
  request.overrides = arguments.overrides;
  const forecast::Outlook outlook = forecast::forecast_table(request);
  {
    const DeferredStop deferred;
    if (!plot.empty() && !write_plot(outlook, plot, !arguments.plot.empty())) plot.clear();
    if (!is_printed) {
      write_file(output, output.ends_with(".jsonl")  ? format_json_lines(outlook)
                         : output.ends_with(".json") ? format_json(outlook, plot)
                                                     : format_csv(outlook));
    }
    if (DeferredStop::is_pending()) return DeferredStop::exit_code();
  }
  if (arguments.json) {
    print_result(format_json(outlook, plot));
    return 0;
  }
  std::string summary = format_summary(outlook);
  print_result(is_printed ? format_csv(outlook) : summary);
  summary.pop_back();
  if (is_printed) print_message(summary);
  if (!plot.empty()) print_message(fmt::format("The plot is in {}.", plot));
  return 0;
}

}  // namespace reckon::cli
