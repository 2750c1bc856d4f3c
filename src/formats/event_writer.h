#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace reckon {

/// Writes a new event file, which TensorBoard shows, into a folder that it creates if needed. Events are buffered, and
/// reach the file at `flush`, on destruction, and otherwise with the first event after a few seconds.
class EventWriter {
 public:
  explicit EventWriter(const std::string& folder);
  ~EventWriter();

  void scalar(std::string_view tag, float value, int64_t step);
  /// Values that are not finite are left out.
  void histogram(std::string_view tag, std::span<const float> values, int64_t step);
  void text(std::string_view tag, std::string_view value, int64_t step);
  /// Marks that training starts from `step`, so that TensorBoard drops what a killed run logged after it.
  void session_start(int64_t step);
  void flush();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon
