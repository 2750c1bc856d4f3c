#include "base/recorder.h"

#include <algorithm>
#include <cmath>

namespace reckon::timing {
namespace {

// Or a trace would hold little but rows.
constexpr int64_t kFewestInputTicks = 10'000;

// With one writer, this needs no locked instruction.
void increase(std::atomic<int64_t>& sum, int64_t amount) {
  sum.store(sum.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

int64_t end_of(const Event& event) { return event.start + event.length; }

}  // namespace

void Track::add(const Event& event, bool is_in_stage, int64_t own_ticks, int count) {
  const size_t place = 2 * event.activity.number() + (is_in_stage ? 1 : 0);
  if (place >= tallies_.size() || !tallies_[place]) {
    const std::lock_guard lock(mutex_);
    tallies_.resize(std::max(tallies_.size(), place + 1));
    tallies_[place] = std::make_unique<Tally>(event.activity);
  }
  increase(tallies_[place]->count, count);
  increase(tallies_[place]->ticks, own_ticks);

  if (event.length < kFewestInputTicks && (is_in_stage || event.activity.label().kind == Kind::kWaiting)) return;
  const std::lock_guard lock(mutex_);
  if (ring_.size() < kMostEvents) {
    ring_.push_back(event);
  } else {
    ring_[events_added_ % kMostEvents] = event;
  }
  ++events_added_;
}

Track& Recorder::track_of_this_thread(bool runs_steps) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(tracks_, std::this_thread::get_id(), &Track::thread_);
  return found != tracks_.end() ? *found : tracks_.emplace_back(runs_steps);
}

double Recorder::seconds_in_tick() const {
  const std::chrono::duration<double> age = std::chrono::steady_clock::now() - first_time_;
  return age.count() / static_cast<double>(std::max<int64_t>(ticks() - first_tick_, 1));
}

std::vector<Total> Recorder::totals() const {
  const double unit = seconds_in_tick();
  std::vector<Total> totals;
  const std::lock_guard lock(mutex_);
  for (const Track& track : tracks_) {
    const std::lock_guard track_lock(track.mutex_);
    for (size_t place = 0; place < track.tallies_.size(); ++place) {
      if (const Track::Tally* tally = track.tallies_[place].get()) {
        const double seconds = unit * static_cast<double>(tally->ticks);
        totals.push_back({tally->activity, place % 2 == 1, track.runs_steps_, tally->count, seconds});
      }
    }
  }
  return totals;
}

std::vector<ThreadEvents> Recorder::events(int64_t since) const {
  std::vector<ThreadEvents> threads;
  const std::lock_guard lock(mutex_);
  for (const Track& track : tracks_) {
    const std::lock_guard track_lock(track.mutex_);
    if (track.events_added_ <= Track::kMostEvents) continue;
    since = std::max(since, end_of(track.ring_[track.events_added_ % Track::kMostEvents]));
  }

  const double unit = 1e9 * seconds_in_tick();
  const int64_t origin = std::chrono::nanoseconds(first_date_.time_since_epoch()).count();
  const auto date_of = [&](int64_t tick) -> int64_t {
    return origin + std::llround(unit * static_cast<double>(tick - first_tick_));
  };
  for (const Track& track : tracks_) {
    const std::lock_guard track_lock(track.mutex_);
    std::vector<Event>& events = threads.emplace_back(ThreadEvents{.runs_steps = track.runs_steps_}).events;
    for (size_t age = 1; age <= track.ring_.size(); ++age) {
      const Event& event = track.ring_[(track.events_added_ - age) % Track::kMostEvents];
      if (end_of(event) < since) break;
      const int64_t start = date_of(event.start);
      events.push_back({event.activity, start, date_of(end_of(event)) - start, event.bytes});
    }
    std::ranges::reverse(events);
  }
  return threads;
}

}  // namespace reckon::timing
