#include "checkpoint/background_save.h"

#include <unistd.h>

#include <filesystem>
#include <map>
#include <mutex>

namespace reckon {
namespace {

struct RunningSave {
  pid_t process = 0;  // A forked child has the list, but not the threads.
  std::string folder;
  std::shared_future<void> done;
};

struct RunningSaves {
  std::mutex mutex;
  std::map<const BackgroundSave*, RunningSave> by_owner;
};

RunningSaves& running_saves() {
  static auto& saves = *new RunningSaves;  // A thread may still be training while the process exits.
  return saves;
}

}  // namespace

BackgroundSave::BackgroundSave(const std::string& folder, std::function<void()> finish)
    : done_(std::async(std::launch::async, std::move(finish))) {
  const std::scoped_lock lock(running_saves().mutex);
  running_saves().by_owner[this] = {getpid(), folder, done_};
}

BackgroundSave::~BackgroundSave() {
  done_.wait();
  const std::scoped_lock lock(running_saves().mutex);
  running_saves().by_owner.erase(this);
}

bool BackgroundSave::is_done() const { return done_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

void await_saves(const std::string& folder) {
  std::unique_lock lock(running_saves().mutex);
  const std::map<const BackgroundSave*, RunningSave> saves = running_saves().by_owner;
  lock.unlock();
  for (const auto& [owner, save] : saves) {
    std::error_code is_missing;
    if (save.process == getpid() &&
        std::filesystem::equivalent(save.folder, folder.empty() ? "." : folder, is_missing)) {
      save.done.wait();
    }
  }
}

}  // namespace reckon
