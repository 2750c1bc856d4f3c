#include "cli/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <variant>
#include <vector>

#include "cli/json.h"

namespace reckon::cli {
namespace {

struct Figure {
  std::string name;
  std::variant<float, int64_t, std::string> value;
};

std::vector<Figure> list_figures(const Results& results) {
  const auto& [evaluation, training, export_dir, best_export_dir, report, profile] = results;
  std::vector<Figure> figures;
  if (evaluation) {
    for (const auto& [name, value] : evaluation->metrics) figures.push_back({name, static_cast<float>(value)});
  }
  if (evaluation || training) {
    figures.push_back({"global_step", evaluation ? evaluation->global_step : training->global_step});
  }
  if (evaluation) figures.push_back({"eval_examples", evaluation->examples});
  if (training) {
    const double rate = training->seconds > 0 ? static_cast<double>(training->examples) / training->seconds : 0;
    figures.push_back({"train_examples", training->examples});
    figures.push_back({"examples_per_sec", static_cast<float>(rate)});
  }
  if (!export_dir.empty()) figures.push_back({"export_dir", export_dir});
  if (!best_export_dir.empty()) figures.push_back({"best_export_dir", best_export_dir});
  if (!report.empty()) figures.push_back({"report", report});
  if (profile.steps > 0) {
    figures.push_back({"profile_limit", to_string(profile.limit())});
    figures.push_back({"profile_trace", profile.trace_path});
  }
  return figures;
}

std::string readable(const std::string& path) { return path; }
std::string readable(int64_t count) { return std::to_string(count); }
std::string readable(float number) {
  const bool is_large = std::abs(number) >= 1e3F && std::abs(number) < 1e12F;
  return is_large ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

}  // namespace

std::string format_table(const Results& results) {
  const std::vector<Figure> figures = list_figures(results);
  size_t width = 0;
  for (const Figure& figure : figures) width = std::max(width, figure.name.size());
  std::string table;
  for (const auto& [name, value] : figures) {
    table += fmt::format("{:{}}  {}\n", name, width, std::visit([](const auto& x) { return readable(x); }, value));
  }
  return table;
}

std::string format_json(const Results& results) {
  std::string json;
  for (const auto& [name, value] : list_figures(results)) {
    json += json.empty() ? "{" : ", ";
    append_json_string(json, name);
    json += ": ";
    if (const float* number = std::get_if<float>(&value)) {
      append_json_number(json, *number);
    } else if (const std::string* path = std::get_if<std::string>(&value)) {
      append_json_string(json, *path);
    } else {
      json += std::to_string(std::get<int64_t>(value));
    }
  }
  return json + "}\n";
}

}  // namespace reckon::cli
