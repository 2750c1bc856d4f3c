#include "distribute/ps/heartbeat.h"

namespace reckon::distribute {

Heartbeat::Heartbeat(const Link& link) : link_(link), thread_([this] { run(); }) {}

Heartbeat::~Heartbeat() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Heartbeat::post(const std::string& key, std::string text) {
  const std::lock_guard lock(mutex_);
  notes_[key] = std::move(text);
  undelivered_.insert(key);
  has_news_ = true;
  woken_.notify_one();
}

void Heartbeat::run() {
  for (;;) {
    beat();
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, Seconds(kBeatSeconds), [&] { return is_stopping_ || has_news_; });
    if (is_stopping_) return;
    has_news_ = false;
  }
}

// Only the coordinator cares who else is there, but each server must know that there is a chief.
void Heartbeat::beat() {
  std::vector<std::future<std::optional<Beat::Answer>>> beats(link_.self().rank == kChiefRank ? link_.servers() : 1);
  for (int64_t server = 0; server < std::ssize(beats); ++server) beats[server] = link_.offer(Beat(), server);
  if (const std::optional<Beat::Answer> answer = beats[0].get()) {
    if (std::exchange(server_life_, answer->server_life) != server_life_) {
      const std::lock_guard lock(mutex_);
      for (const auto& [key, text] : notes_) undelivered_.insert(key);
    }
    tell_of_changes(answer->attendance);
    deliver_notes();
  }
  for (auto& other : std::span(beats).subspan(1)) other.get();
}

void Heartbeat::deliver_notes() {
  std::unique_lock lock(mutex_);
  for (const std::string& key : std::exchange(undelivered_, {})) {
    Post note{key, notes_[key]};
    lock.unlock();
    const bool has_arrived = link_.offer(std::move(note)).get().has_value();
    lock.lock();
    if (!has_arrived) undelivered_.insert(key);
  }
}

void Heartbeat::tell_of_changes(const std::vector<Attendee>& attendance) {
  for (const Attendee& task : attendance) {
    if (task.is_present) {
      if (lost_.erase(task.rank) > 0) notice("{} is back.", task.name);
    } else if (!task.has_left && lost_.insert(task.rank).second) {
      warn("Nothing has come from {} for {:g} s. The job goes on without it, and it may rejoin.", task.name,
           kLeaseSeconds);
    }
  }
}

}  // namespace reckon::distribute
