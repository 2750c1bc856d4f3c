#include "estimator/cluster/end_marker.h"

#include <fmt/ranges.h>

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/messages.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

constexpr std::string_view kMarkerHeading = "reckon cluster end 1\n";
constexpr std::string_view kFinalLine = "final\n";
constexpr double kSecondsForNewChief = 10;

}  // namespace

EndMarker::EndMarker(std::string model_dir, const distribute::Task& task, const Mission& mission, int64_t job)
    : model_dir_(std::move(model_dir)),
      path_(join_path(model_dir_, "cluster.end")),
      is_of_job_(!mission.job.empty()),
      max_steps_(mission.max_steps) {
  for (const std::string& address : task.servers) {
    if (address.empty()) continue;
    const std::string identity = fmt::format("{} {} {} {}", address, job, max_steps_.value_or(0), mission.job);
    server_lines_.push_back(fmt::format("server {:016x}\n", fingerprint64(identity)));
  }
}

std::string EndMarker::checkpoint_line() const {
  return fmt::format("checkpoint {}\n", base_name(latest_checkpoint(model_dir_).value_or("")));
}

// A job's limits are totals for its folder. Of a program only max_steps is, since its input may have grown.
void EndMarker::write() const {
  const std::optional<std::string> checkpoint = latest_checkpoint(model_dir_);
  if (!checkpoint) return;
  const bool is_final =
      is_of_job_ || (max_steps_ && load_variable(*checkpoint, "global_step").item<int64_t>() >= *max_steps_);
  write_file(path_, fmt::format("{}{}{}{}", kMarkerHeading, checkpoint_line(), fmt::join(server_lines_, ""),
                                is_final ? kFinalLine : ""));
}

void EndMarker::remove() const {
  if (path_exists(path_)) remove_file(path_);
}

EndMarker::Reading EndMarker::read() const {
  try {
    if (server_lines_.empty() || !path_exists(path_)) return Reading::kNone;
    const std::string text = read_file(path_);
    const bool fits = text.starts_with(std::string(kMarkerHeading) + checkpoint_line()) &&
                      text.find(server_lines_.front()) != std::string::npos;
    if (!fits) return Reading::kNone;
    return text.ends_with(kFinalLine) ? Reading::kFinal : Reading::kEnded;
  } catch (const Error&) {
    return Reading::kNone;  // A chief is changing the folder.
  }
}

bool EndMarker::is_final() const { return read() == Reading::kFinal; }

bool EndMarker::says_job_is_over() const {
  const Reading reading = read();
  return reading == Reading::kFinal || (reading == Reading::kEnded && seconds_since(start_) > kSecondsForNewChief);
}

}  // namespace reckon
