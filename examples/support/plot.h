// Small charts, as SVG files.
#pragma once

#include <string>
#include <vector>

struct Series {
  std::string name;
  std::vector<float> x;  ///< Empty: 1, 2, 3, ...
  std::vector<float> y;
  bool as_dots = false;
};

void plot(const std::string& path, const std::string& title, std::vector<Series> all);

/// The exponential moving average, without a bias toward 0 at its start.
std::vector<float> smoothed(std::vector<float> values, float weight = 0.9F);
