// Where the time goes. docs/profiling.md says how to read the results.
//   ProfilerHook profiler;
//   estimator.train(input_fn, {.hooks = {profiler}});  // Prints a summary, and writes trace.json to the model folder.
//   if (profiler.profile().limit() == TimeProfile::Limit::kInput) ...
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reckon/estimator/hook.h"

namespace reckon {

/// The times of one call of `train`, `evaluate` or `predict`, all in seconds.
struct TimeProfile {
  enum class Limit { kInput, kCompute, kPeers };

  struct Entry {
    std::string name;    ///< Of a stage, an op or a hook's class.
    std::string node;    ///< An op's.
    int64_t count = 0;   ///< The elements that a stage gave, or the runs of an op or a hook.
    double seconds = 0;  ///< On all threads, without what has an entry of its own in the same list.
  };

  int64_t steps = 0;

  // These divide up the time of the thread that runs the steps.
  double compute = 0;
  double reading = 0;  ///< Making input itself.
  double waiting = 0;  ///< For input that other threads were making.
  double peers = 0;    ///< Talking to the other processes of a cluster, and waiting for them.
  double hooks = 0;
  double checkpoints = 0;
  double evaluation = 0;  ///< During training, with its exports.
  double start_up = 0;    ///< Compiling plans, and meeting the other processes.

  /// From the source on. The last is "work ahead": the model's ops that depend on the input alone.
  std::vector<Entry> stages;
  // The slowest first. Each node has an entry.
  std::vector<Entry> ops;
  std::vector<Entry> input_ops;  ///< Those that stages ran. Their time is in the stages' too.
  std::vector<Entry> each_hook;

  std::string trace_path;  ///< The last one written, if any.

  /// What would have to be faster for the steps to be.
  [[nodiscard]] Limit limit() const;
  /// Tables, the limit and what to try, for people.
  [[nodiscard]] std::string summary() const;
};

/// "input", "compute" or "peers".
std::string to_string(TimeProfile::Limit limit);

struct ProfilerOptions {
  /// Set at most one. So often, one step is written to timeline-N.json, where N is the global step in training, and
  /// otherwise the call's. With neither, the call's last steps are written to trace.json.
  std::optional<int64_t> save_steps = std::nullopt;
  std::optional<double> save_secs = std::nullopt;
  std::string output_dir = {};  ///< Empty: where the call's events go. A worker adds its name to those of the files.
  bool show_dataflow = true;    ///< Arrows lead from each op to those that read its results.
  bool show_memory = false;     ///< Each op tells the bytes of its results, and a counter adds them up over the step.
};

/// Times every step, and at the end logs a summary as a notice. It changes no result. Throws InvalidArgument.
class ProfilerHook : public Shared<Hook> {
 public:
  explicit ProfilerHook(ProfilerOptions options = {});

  /// Of the latest call that has ended.
  [[nodiscard]] const TimeProfile& profile() const;
};

/// One bar of a trace.
struct TraceEvent {
  std::string name;
  std::string category;  ///< "step", "Op", "stage", "waiting", "peers", "start-up", "hook", "checkpoint", "evaluation".
  std::string thread;
  int64_t start_ns = 0;  ///< Since 1970.
  int64_t duration_ns = 0;
  // Only an op has these.
  std::string node = {};
  std::vector<std::string> inputs = {};  ///< Nodes.
  int64_t bytes = 0;                     ///< Of its results.
};

/// While it lives, the session's runs are recorded, and so is the input that is read for them.
class SessionTrace {
 public:
  explicit SessionTrace(const Session& session);
  ~SessionTrace();
  SessionTrace(const SessionTrace&) = delete;
  SessionTrace& operator=(const SessionTrace&) = delete;

  /// Those so far, in the order of their starts. Past 50,000, only the latest.
  [[nodiscard]] std::vector<TraceEvent> events() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct ChromeTraceOptions {
  bool show_dataflow = true;
  bool show_memory = false;
};

/// The JSON that Perfetto and chrome://tracing open. The events must be in the order of their starts.
std::string format_chrome_trace(const std::vector<TraceEvent>& events, const ChromeTraceOptions& options = {});

}  // namespace reckon
