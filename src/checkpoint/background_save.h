// The half of a save that waits for the disk, on a thread of its own.
#pragma once

#include <functional>
#include <future>
#include <string>

namespace reckon {

class BackgroundSave {
 public:
  BackgroundSave(const std::string& folder, std::function<void()> finish);
  /// Waits, but drops any error.
  ~BackgroundSave();
  BackgroundSave(const BackgroundSave&) = delete;
  BackgroundSave& operator=(const BackgroundSave&) = delete;

  [[nodiscard]] bool is_done() const;
  /// Throws what `finish` threw.
  void wait() const { done_.get(); }

 private:
  std::shared_future<void> done_;
};

/// Returns when this process is saving nothing to the folder in the background. Whatever looks for a checkpoint calls
/// it first, and so finds what it would if each save had ended at once.
void await_saves(const std::string& folder);

}  // namespace reckon
