#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "saved_model/folder.h"
#include "serve/served_version.h"

namespace reckon::serve {

struct FailedVersion {
  int64_t number;
  std::string_view error_code;  ///< TF's name for it.
  std::string message;
};

/// Keeps in memory the highest version of a base folder that can be loaded.
class Versions {
 public:
  /// `base` is a folder of numbered exports, one export, or a model folder. Throws if nothing in it can be loaded.
  explicit Versions(const std::string& base);

  /// For any thread. A request that keeps the result is not disturbed by a change of version.
  [[nodiscard]] std::shared_ptr<const ServedVersion> current() const;
  /// For any thread. The versions that would be served if they could be loaded, the highest first.
  [[nodiscard]] std::vector<FailedVersion> failures() const;

  /// Looks at the folder again, and never throws. It acts on a version only if that has not changed since the last
  /// call, so one that is being copied or deleted is left alone.
  void refresh();

 private:
  struct Failure {
    FailedVersion version;
    uint64_t stamp;
    std::chrono::steady_clock::time_point retry_time;  // For a fault that may pass while the files stay as they are.
  };

  [[nodiscard]] std::vector<ExportVersion> candidates() const;
  void update();
  [[nodiscard]] bool is_known_to_fail(int64_t number, uint64_t stamp) const;
  [[nodiscard]] bool try_load(const ExportVersion& version, uint64_t stamp);
  void report(const FailedVersion& failed) const;

  std::string base_;
  bool is_single_;
  uint64_t served_stamp_ = 0;
  uint64_t last_seen_stamp_ = 0;
  bool is_gone_ = false;
  mutable std::mutex mutex_;  // Guards the next two against other threads than the one that refreshes.
  std::shared_ptr<const ServedVersion> current_;
  std::map<int64_t, Failure, std::greater<>> failures_;
};

}  // namespace reckon::serve
