// Preloaded into a process, this brings a fault into the calls by which it changes one folder. It reads:
//   FAULT_FOLDER  The folder's real path.
//   FAULT_LOG     A file that gets a line for each of those calls, such as "fsync /model/checkpoint.partial".
//   FAULT_AT      A number N.
//   FAULT         "fail": the Nth call fails. "kill": the process is killed just before it. "fill": the disk is full
//                 from then on. "timer": the process is killed N microseconds after the first call.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string path_of(int descriptor) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

std::string path_of(const char* name) {
  std::error_code ignored;
  return std::filesystem::absolute(name, ignored);
}

void log_call(std::string_view call, const std::string& path) {
  static const int log = open(setting("FAULT_LOG").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const std::string line = std::string(call) + " " + path + "\n";
  if (log >= 0) syscall(SYS_write, log, line.data(), line.size());
}

void kill_after(int64_t microseconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  const itimerspec time{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000 * 1000 + 1}};
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &time, nullptr) != 0) std::abort();
}

// Sets errno if so.
bool is_refused(std::string_view call, const std::string& path) {
  static std::atomic<int64_t> calls = 0;
  const std::string folder = setting("FAULT_FOLDER"), fault = setting("FAULT");
  if (folder.empty() || !path.starts_with(folder)) return false;
  log_call(call, path);
  const int64_t number = ++calls, chosen = std::strtoll(setting("FAULT_AT").c_str(), nullptr, 10);
  if (fault == "timer" && number == 1) kill_after(chosen);
  if (fault == "kill" && number == chosen) std::raise(SIGKILL);
  errno = fault == "fill" ? ENOSPC : EIO;
  if (fault == "fill") return number >= chosen && (call == "write" || call == "mkdir");
  return fault == "fail" && number == chosen;
}

template <class Result, class... Args>
Result pass_on(const char* call, const std::string& path, Args... args) {
  return is_refused(call, path) ? -1 : reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, call))(args...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
  return pass_on<ssize_t>("write", path_of(descriptor), descriptor, bytes, size);
}
int fsync(int descriptor) { return pass_on<int>("fsync", path_of(descriptor), descriptor); }
int rename(const char* from, const char* to) noexcept { return pass_on<int>("rename", path_of(to), from, to); }
int link(const char* from, const char* to) noexcept { return pass_on<int>("link", path_of(to), from, to); }
int unlink(const char* name) noexcept { return pass_on<int>("unlink", path_of(name), name); }
int mkdir(const char* name, mode_t mode) noexcept { return pass_on<int>("mkdir", path_of(name), name, mode); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
