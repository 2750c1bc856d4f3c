#include "checkpoint/claim.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>
#include <utility>

#include "base/files.h"
#include "base/machine.h"
#include "base/messages.h"
#include "checkpoint/folder.h"

namespace reckon {
namespace {

constexpr std::string_view kLockFile = "train.lock";

std::string describe_this_process() {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return fmt::format("process {} on {}, since {:%F %T} UTC\n", getpid(), host_name(), now);
}

// The holder writes its line just after it has the lock, and not at all on a full disk.
std::string read_holder(const std::string& path) {
  constexpr size_t kLongestLine = 400;
  for (int look = 0; look < 10 && path_exists(path); ++look) {
    std::string line = read_file(path).substr(0, kLongestLine);
    if (line.ends_with('\n')) {
      std::erase_if(line, [](char c) { return c < ' ' || c > '~'; });
      return ": " + line;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return "";
}

bool is_file_at(int descriptor, const std::string& path) {
  struct stat open_file{}, named{};
  return fstat(descriptor, &open_file) == 0 && stat(path.c_str(), &named) == 0 && open_file.st_ino == named.st_ino;
}

// A forked child would share each lock, and keep it if this process were killed. So it closes them first.
class Descriptors {
 public:
  static Descriptors& of_process() {
    static auto& descriptors = *new Descriptors;  // A thread may still be training while the process exits.
    return descriptors;
  }

  void add(int& descriptor) {
    const std::scoped_lock lock(mutex_);
    all_.insert(&descriptor);
  }
  void remove(int& descriptor) {
    const std::scoped_lock lock(mutex_);
    all_.erase(&descriptor);
  }

 private:
  Descriptors() {
    const auto in_child = [] {
      for (int* descriptor : of_process().all_) close(std::exchange(*descriptor, -1));
      of_process().all_.clear();
      of_process().mutex_.unlock();
    };
    pthread_atfork([] { of_process().mutex_.lock(); }, [] { of_process().mutex_.unlock(); }, in_child);
  }

  std::mutex mutex_;
  std::set<int*> all_;
};

}  // namespace

FolderClaim::FolderClaim(std::string folder)
    : folder_(std::move(folder)), path_(absolute_path(join_path(folder_, kLockFile))) {
  if (path_exists(folder_)) take();
}

FolderClaim::~FolderClaim() {
  if (descriptor_ < 0) return;
  Descriptors::of_process().remove(descriptor_);
  if (is_file_at(descriptor_, path_)) unlink(path_.c_str());
  close(descriptor_);
}

void FolderClaim::create() {
  if (is_taken_) return;
  make_folder(folder_);
  take();
  if (list_checkpoints(folder_).empty()) return;
  fail<FailedPrecondition>("Another run has trained in {} since this one began. Start again, to go on from there.",
                           folder_);
}

void FolderClaim::take() {
  make_folder(folder_);  // For its error, if that is a file.
  // The last holder may have removed the file between the opening and the locking.
  do {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW);  // Another user's.
    if (descriptor_ < 0) break;
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(std::exchange(descriptor_, -1));
      refuse();
    }
  } while (!is_file_at(descriptor_, path_));
  is_taken_ = true;
  if (descriptor_ < 0) return;
  Descriptors::of_process().add(descriptor_);
  if (ftruncate(descriptor_, 0) != 0) return;
  const std::string line = describe_this_process();
  std::ignore = write(descriptor_, line.data(), line.size());
}

void FolderClaim::refuse() const {
  fail<FailedPrecondition>("Another run is training in {}{}. Wait for it to end, or use another model folder.", folder_,
                           read_holder(path_));
}

}  // namespace reckon
