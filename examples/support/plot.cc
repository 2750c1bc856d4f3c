#include "support/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <fstream>
#include <iostream>
#include <limits>
#include <numeric>

namespace {

// Maps the values along one axis to pixels.
struct Scale {
  float first_pixel, last_pixel;
  float low = std::numeric_limits<float>::max(), high = std::numeric_limits<float>::lowest();

  void cover(const std::vector<float>& values) {
    low = std::min(low, std::ranges::min(values));
    high = std::max(high, std::ranges::max(values));
  }
  // Widens the range to round numbers, and returns those.
  std::vector<float> ticks() {
    const float rough = (high - low) / 5, unit = std::pow(10.0F, std::floor(std::log10(rough)));
    const float step = unit * (rough > 5 * unit ? 10.0F : rough > 2 * unit ? 5.0F : 2.0F);
    const int first = static_cast<int>(std::floor(low / step)), last = static_cast<int>(std::ceil(high / step));
    std::vector<float> values(last - first + 1);
    for (int i = first; i <= last; ++i) values[i - first] = static_cast<float>(i) * step;
    low = values.front();
    high = values.back();
    return values;
  }
  float operator()(float value) const { return std::lerp(first_pixel, last_pixel, (value - low) / (high - low)); }
};

}  // namespace

void plot(const std::string& path, const std::string& title, std::vector<Series> all) {
  Scale across{60, 620}, up{360, 40};
  for (Series& series : all) {
    if (series.x.empty()) {
      series.x.resize(series.y.size());
      std::iota(series.x.begin(), series.x.end(), 1.0F);
    }
    across.cover(series.x);
    up.cover(series.y);
  }

  std::ofstream svg;
  svg.exceptions(std::ios::failbit);
  svg.open(path);
  svg << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 400" font-family="sans-serif" font-size="13">)"
      << std::format(R"(<rect width="640" height="400" fill="white"/><text x="60" y="24" font-size="16">{}</text>)",
                     title);
  for (const float y : up.ticks()) {
    svg << std::format(R"(<path d="M60 {0}H620" stroke="#ddd"/><text x="54" y="{0}" text-anchor="end">{1:.3g}</text>)",
                       up(y), y);
  }
  for (const float x : across.ticks()) {
    svg << std::format(R"(<text x="{}" y="380" text-anchor="middle">{:.3g}</text>)", across(x), x);
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const Series& series = all[i];
    const char* colour = std::array{"#6f9fd8", "#c8452d"}.at(i % 2);
    svg << std::format(R"(<text x="{}" y="24" fill="{}">{}</text>)", 440 + 90 * i, colour, series.name)
        << std::format(R"(<path fill="none" stroke="{}" stroke-linecap="round" stroke-width="{}" d=")", colour,
                       series.as_dots ? 5 : 2);
    for (size_t j = 0; j < series.y.size(); ++j) {
      svg << std::format("{}{:.1f} {:.1f}h0", series.as_dots || j == 0 ? 'M' : 'L', across(series.x[j]),
                         up(series.y[j]));
    }
    svg << "\"/>\n";
  }
  svg << "</svg>\n";
  std::cout << "  wrote " << path << '\n';
}

std::vector<float> smoothed(std::vector<float> values, float weight) {
  float sum = 0, total_weight = 0;
  for (float& value : values) {
    sum = weight * sum + value;
    total_weight = weight * total_weight + 1;
    value = sum / total_weight;
  }
  return values;
}
