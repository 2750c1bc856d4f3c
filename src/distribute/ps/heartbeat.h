#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "distribute/ps/link.h"

namespace reckon::distribute {

/// A thread that tells the servers that this task is there, whatever the task is doing. It also delivers the task's
/// notes, again if server 0 restarts, and on the chief it says who is lost and who is back.
class Heartbeat {
 public:
  /// The link must outlive it.
  explicit Heartbeat(const Link& link);
  ~Heartbeat();
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;

  void post(const std::string& key, std::string text);

 private:
  void run();
  void beat();
  void deliver_notes();
  void tell_of_changes(const std::vector<Attendee>& attendance);

  const Link& link_;
  uint64_t server_life_ = 0;
  std::set<int64_t> lost_;

  std::mutex mutex_;  // Guards the four below.
  std::condition_variable woken_;
  std::map<std::string, std::string> notes_;
  std::set<std::string> undelivered_;
  bool has_news_ = false;
  bool is_stopping_ = false;

  std::thread thread_;
};

}  // namespace reckon::distribute
