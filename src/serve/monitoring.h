// What the server says about itself: the status and metadata of its model, and its metrics.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "serve/versions.h"

namespace reckon::serve {

/// Of all versions that the server knows, or of `only` that one. Throws NotFound.
std::string write_status(std::string_view name, const Versions& versions, std::optional<int64_t> only);
std::string write_metadata(std::string_view name, const ServedVersion& version);

/// Counts requests, from any thread. Nothing that a client sends becomes a label.
class Metrics {
 public:
  /// `api` and `status` must be literals.
  void count_call(std::string_view api, std::string_view status, std::chrono::nanoseconds latency);
  void count_reply(int http_code);

  /// In Prometheus's text format.
  [[nodiscard]] std::string write(std::string_view name, const Versions& versions, int64_t connections) const;

 private:
  static constexpr std::array kBoundsInMicroseconds{
      25, 50, 100, 250, 500, 1'000, 2'500, 5'000, 10'000, 25'000, 50'000, 100'000, 250'000, 1'000'000, 10'000'000};
  struct Histogram {
    std::array<int64_t, kBoundsInMicroseconds.size() + 1> counts{};
    double sum = 0;
  };

  mutable std::mutex mutex_;  // Guards all the rest.
  std::map<std::string_view, int64_t> calls_{{"OK", 0}};
  std::map<std::string_view, Histogram> latencies_;
  std::map<int, int64_t> replies_;
};

}  // namespace reckon::serve
