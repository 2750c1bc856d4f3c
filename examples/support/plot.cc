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
  for (int tick = 0; tick <= 4; ++tick) {
    const float share = static_cast<float>(tick) / 4;
    const float x = std::lerp(across.low, across.high, share), y = std::lerp(up.low, up.high, share);
    svg << std::format(R"(<path d="M60 {0}H620" stroke="#ddd"/><text x="54" y="{0}" text-anchor="end">{1:.3g}</text>)",
                       up(y), y)
        << std::format(R"(<text x="{}" y="380" text-anchor="middle">{:.3g}</text>)", across(x), x);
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
