#include "report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace reckon::report {

std::string with_decimals(double number, int decimals) {
  std::string digits = fmt::format("{:.{}f}", std::abs(number), decimals);
  for (size_t end = std::min(digits.find('.'), digits.size()); end > 3;) digits.insert(end -= 3, ",");
  return number < 0 && digits.find_first_not_of("0.") != std::string::npos ? "−" + digits : digits;
}

std::string rounded(double number, int digits) {
  if (!std::isfinite(number)) return "–";
  if (number == 0) return "0";
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(number))));
  if (exponent < -5 || exponent > 12) return fmt::format("{}{:.{}g}", number < 0 ? "−" : "", std::abs(number), digits);
  return with_decimals(number, std::max(digits - 1 - exponent, 0));
}

std::string percent(double share) {
  if (!std::isfinite(share)) return "–";
  if (share == 0 || share == 1) return with_decimals(100 * share, 0) + "%";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share > 0.9995 && share < 1) return ">99.9%";
  return with_decimals(100 * share, 1) + "%";
}

std::string counted(int64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", with_decimals(static_cast<double>(count), 0), noun, count == 1 ? "" : plural);
}

std::string metric_title(const std::string& metric) {
  static const std::map<std::string, std::string> kTitles = {{"accuracy", "Accuracy"},
                                                             {"auc", "AUC at 200 thresholds"},
                                                             {"auc_exact", "AUC"},
                                                             {"auc_precision_recall", "Precision-recall AUC"},
                                                             {"average_loss", "Average loss"},
                                                             {"mae", "MAE"},
                                                             {"precision", "Precision"},
                                                             {"r2", "R²"},
                                                             {"recall", "Recall"},
                                                             {"rmse", "RMSE"}};
  const auto title = kTitles.find(metric);
  return title == kTitles.end() ? metric : title->second;
}

}  // namespace reckon::report
