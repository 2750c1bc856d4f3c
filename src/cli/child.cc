#include "cli/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "base/messages.h"

namespace reckon::cli {
namespace {

constexpr int kCannotRun = 127;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

[[noreturn]] void fail_to_start(int error) {
  fail<ResourceExhausted>("Cannot start another process: {}. Ask for fewer tasks.", std::strerror(error));
}

}  // namespace

Child::Child(const Options& options) {
  std::vector<std::string> words = options.arguments;
  words.insert(words.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  std::vector<std::string> entries = environment_with(options.variables);
  const std::vector<char*> arguments = pointers_to(words), environment = pointers_to(entries);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(errno);

  // Until the child has dropped the parent's handlers, those would swallow a signal that is meant to stop it.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ == 0) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
    std::signal(SIGTTOU, SIG_IGN);  // It may print on the terminal from its own process group.
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[1], STDERR_FILENO);
    if (!options.shares_output) dup2(ends[1], STDOUT_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (getppid() == parent) execve(arguments[0], arguments.data(), environment.data());
    _exit(kCannotRun);
  }
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(ends[1]);
  if (id_ < 0) {
    close(ends[0]);
    fail_to_start(error);
  }
  log_ = ends[0];
  fcntl(log_, F_SETFL, O_NONBLOCK);
}

Child::~Child() {
  send(SIGKILL);
  if (!end_) waitpid(id_, nullptr, 0);
  if (log_ >= 0) close(log_);
}

std::vector<std::string> Child::read_log() {
  std::array<char, 4096> block{};
  while (log_ >= 0) {
    const ssize_t count = read(log_, block.data(), block.size());
    if (count < 0) break;
    unfinished_line_.append(block.data(), count);
    if (count > 0) continue;
    close(std::exchange(log_, -1));
    if (!unfinished_line_.empty() && !unfinished_line_.ends_with('\n')) unfinished_line_ += '\n';
  }
  std::vector<std::string> lines;
  for (size_t end = 0; (end = unfinished_line_.find('\n')) != std::string::npos; unfinished_line_.erase(0, end + 1)) {
    lines.push_back(unfinished_line_.substr(0, end));
  }
  return lines;
}

std::optional<Child::End> Child::end() {
  if (int status = 0; !end_ && waitpid(id_, &status, WNOHANG) == id_) {
    end_ = WIFSIGNALED(status) ? End{128 + WTERMSIG(status), WTERMSIG(status)} : End{WEXITSTATUS(status)};
  }
  return end_;
}

// Once it has been waited for, its id may be another's.
void Child::send(int signal) {
  if (!end_) kill(id_, signal);
}

}  // namespace reckon::cli
