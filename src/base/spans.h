// How code tells the profiler what it is doing:
//
//   const timing::Activity kSaving(timing::Kind::kCheckpoint, "saving");
//   const timing::Span span(kSaving);
//
// A span counts only on a thread that is in the Scope of a recorder. While the process has none, it costs one load.
#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace reckon::timing {

enum class Kind : uint8_t {
  kStep,
  kOp,       ///< In a step or in a stage. The time of a stage includes that of its ops.
  kStage,    ///< Of the input.
  kWaiting,  ///< For input that another thread is making.
  kPeers,
  kStartUp,
  // The ops and the input that these run are not told apart.
  kHook,
  kCheckpoint,
  kEvaluation,
};

struct Label {
  Kind kind = Kind::kStep;
  std::string name;
  int place = 0;                         ///< Of a stage in its pipeline, from 1 at the source.
  std::string node = {};                 ///< An op's.
  std::vector<std::string> inputs = {};  ///< The nodes that it reads.

  auto operator<=>(const Label&) const = default;
};

/// A handle on a label. The process keeps one copy of each for good, so a record outlives what it is about.
class Activity {
 public:
  explicit Activity(Label label);
  Activity(Kind kind, std::string_view name) : Activity({.kind = kind, .name = std::string(name)}) {}

  [[nodiscard]] const Label& label() const { return entry_->first; }
  /// Counts from 0.
  [[nodiscard]] size_t number() const { return entry_->second; }

 private:
  const std::pair<const Label, size_t>* entry_;
};

class Recorder;
class Track;

extern std::atomic<int> live_recorders;
inline bool may_be_recording() { return live_recorders.load(std::memory_order_relaxed) > 0; }

/// The time from its construction to its destruction.
class Span {
 public:
  /// `activity` must outlive it. `count` is how many steps, elements or calls it stands for.
  explicit Span(const Activity& activity, int count = 1) : activity_(activity), count_(count) {
    if (may_be_recording()) open();
  }
  ~Span() {
    if (track_ != nullptr) close();
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;

  void set_count(int count) { count_ = count; }
  /// Of an op's results.
  void set_bytes(int64_t bytes) { bytes_ = bytes; }

  /// Whether a span of this kind would count here.
  [[nodiscard]] static bool would_count(Kind kind);
  /// `shared_for`. Each thread's part counts for the innermost span of the caller.
  static void share_out(int64_t count, FunctionRef<void(int64_t)> body);

 private:
  [[nodiscard]] Kind kind() const { return activity_.label().kind; }
  [[nodiscard]] bool takes(Kind inner) const;
  void open();
  void close();

  const Activity& activity_;
  int count_;
  bool is_in_stage_ = false;
  Track* track_ = nullptr;
  Span* outer_ = nullptr;
  int64_t start_ = 0;
  int64_t inner_ticks_ = 0;
  int64_t bytes_ = 0;
};

/// For a wait that another thread will end.
extern const Activity kWaitingForInput;

/// While it lives, this thread's spans go to that recorder, or without one nowhere.
class Scope {
 public:
  enum Role { kRunsSteps, kHelps };

  Scope(std::shared_ptr<Recorder> recorder, Role role);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// For the threads that read input on behalf of this one. Null if that would not count here.
  [[nodiscard]] static std::shared_ptr<Recorder> recorder_for_helpers();

 private:
  friend class Span;

  std::shared_ptr<Recorder> recorder_;
  Track* track_ = nullptr;
  Span* innermost_ = nullptr;
  Scope* outer_ = nullptr;
  bool is_entered_ = false;
};

}  // namespace reckon::timing
