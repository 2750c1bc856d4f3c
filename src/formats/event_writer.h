#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/open_files.h"

namespace reckon {

/// Writes events, which TensorBoard shows, into a folder that it creates if needed. It adds to the folder's newest
/// event file if this process made that, and otherwise starts one. Events are buffered, and reach the file at `flush`,
/// on destruction, and otherwise with the first event after a few seconds.
class EventWriter {
 public:
  explicit EventWriter(const std::string& folder);
  ~EventWriter();

  /// `summary` is from formats/summaries.h. Throws InvalidArgument for other bytes.
  void add_summary(std::string_view summary, int64_t step);
  /// Marks that training starts from `step`, so that TensorBoard drops what a killed run logged after it.
  void session_start(int64_t step);
  void flush();

 private:
  LogFile file_;
  std::string pending_;
  std::chrono::steady_clock::time_point flushed_ = std::chrono::steady_clock::now();
};

}  // namespace reckon
