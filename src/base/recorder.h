// Where spans go: totals for as long as a recorder lives, and each thread's latest spans for a trace.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/spans.h"

namespace reckon::timing {

/// The quickest clock there is, since a stage reads it twice for each row. A recorder finds its rate.
inline int64_t ticks() {
#ifdef __x86_64__
  return static_cast<int64_t>(__builtin_ia32_rdtsc());
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

/// The spans of one activity on one thread.
struct Total {
  Activity activity;
  bool is_in_stage = false;
  bool runs_steps = false;  ///< The thread does.
  int64_t count = 0;
  double seconds = 0;  ///< Without the spans inside them.
};

struct Event {
  Activity activity;
  int64_t start = 0;  ///< Like the next, in ticks on a Track, and from a Recorder in nanoseconds, since 1970.
  int64_t length = 0;
  int64_t bytes = 0;
};

struct ThreadEvents {
  bool runs_steps = false;
  std::vector<Event> events;  ///< In the order in which they ended.
};

/// One thread's part of a recorder. Only that thread adds to it.
class Track {
 public:
  static constexpr size_t kMostEvents = size_t{1} << 16;

  explicit Track(bool runs_steps) : runs_steps_(runs_steps) {}

  void add(const Event& event, bool is_in_stage, int64_t own_ticks, int count);

 private:
  friend class Recorder;

  struct Tally {
    Activity activity;
    std::atomic<int64_t> count = 0;
    std::atomic<int64_t> ticks = 0;
  };

  const std::thread::id thread_ = std::this_thread::get_id();
  const bool runs_steps_;

  mutable std::mutex mutex_;                     // Guards the rest, which the track's thread may read without it.
  std::vector<std::unique_ptr<Tally>> tallies_;  // Two for each activity: outside a stage, and in one.
  std::vector<Event> ring_;
  size_t events_added_ = 0;
};

/// Any thread may call its methods at any time. They leave out the spans that are still open.
class Recorder {
 public:
  Recorder() { ++live_recorders; }
  ~Recorder() { --live_recorders; }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  [[nodiscard]] std::vector<Total> totals() const;
  /// Those that ended after the tick `since`, as far back as every thread still has them. The spans of the input that
  /// take less than a few microseconds are only in the totals.
  [[nodiscard]] std::vector<ThreadEvents> events(int64_t since = 0) const;

  Track& track_of_this_thread(bool runs_steps);

 private:
  [[nodiscard]] double seconds_in_tick() const;

  const std::chrono::system_clock::time_point first_date_ = std::chrono::system_clock::now();
  const std::chrono::steady_clock::time_point first_time_ = std::chrono::steady_clock::now();
  const int64_t first_tick_ = ticks();

  mutable std::mutex mutex_;
  std::deque<Track> tracks_;  // Guarded by mutex_.
};

}  // namespace reckon::timing
