#pragma once

#include <string>
#include <vector>

#include "distribute/task.h"
#include "estimator/period.h"
#include "estimator/take_part.h"

namespace reckon {

/// The file in the model folder by which a task that starts after the end of its job knows, with nobody left to ask.
/// It counts only for the same cluster, the same mission and the same newest checkpoint.
class EndMarker {
 public:
  /// `job` is how many this process has been in before.
  EndMarker(std::string model_dir, const distribute::Task& task, const Mission& mission, int64_t job);

  void write() const;
  void remove() const;

  /// Whether it is there, and the same mission cannot train further.
  [[nodiscard]] bool is_final() const;
  /// Whether it is final, or else has been there for longer than a new chief would take to remove it.
  [[nodiscard]] bool says_job_is_over() const;

 private:
  enum class Reading { kNone, kEnded, kFinal };
  [[nodiscard]] Reading read() const;
  [[nodiscard]] std::string checkpoint_line() const;

  std::string model_dir_;
  std::string path_;
  bool is_of_job_;
  std::optional<int64_t> max_steps_;
  std::vector<std::string> server_lines_;  // A server of a sparse cluster knows only its own.
  Clock::time_point start_ = Clock::now();
};

}  // namespace reckon
