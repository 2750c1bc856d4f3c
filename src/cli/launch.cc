#include "cli/launch.h"

#include <fmt/ranges.h>
#include <poll.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <random>

#include "base/machine.h"
#include "base/messages.h"
#include "base/stop_signals.h"
#include "cli/child.h"
#include "cli/console.h"
#include "cli/exit_codes.h"
#include "distribute/address.h"

namespace reckon::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 20;
constexpr std::chrono::seconds kTimeToLeave{10};
constexpr std::chrono::seconds kTimeToExplain{2};

struct Member {
  Member(std::string job_name, int task_index) : job(std::move(job_name)), index(task_index) {}

  std::string job;
  int index;
  distribute::ReservedPort port;
  std::optional<Child> process;
  bool has_ended = false;

  [[nodiscard]] std::string name() const {
    return job == "worker" || job == "ps" ? fmt::format("{} {}", job, index) : job;
  }
};

std::string fresh_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// Prints the tasks' lines. They all find the same mistake in a job, or pass on the chief's error in their own words,
// so an error from another task waits a moment to see whether it is news.
class JointLog {
 public:
  void add(const Member& member, const std::string& line) {
    const std::string text = fmt::format("[{}] {}", member.name(), line);
    if (!line.starts_with(kError)) return print_message(text);
    const Error error{text, line.substr(kError.size()), Clock::now() + kTimeToExplain};
    member.job == "chief" ? print_if_new(error) : held_.push_back(error);
  }

  void release(Clock::time_point now) {
    for (; !held_.empty() && held_.front().due <= now; held_.pop_front()) print_if_new(held_.front());
  }

 private:
  static constexpr std::string_view kError = "error: ";

  struct Error {
    std::string text;
    std::string message;
    Clock::time_point due;
  };

  void print_if_new(const Error& error) {
    if (std::ranges::any_of(told_, [&](const std::string& told) { return error.message.ends_with(told); })) return;
    told_.push_back(error.message);
    print_message(error.text);
  }

  std::deque<Error> held_;
  std::vector<std::string> told_;
};

class LocalCluster {
 public:
  explicit LocalCluster(const LaunchOptions& options) {
    for (const auto& [job, count] : {std::pair{"chief", 1},
                                     {"worker", options.workers},
                                     {"ps", options.servers},
                                     {"evaluator", options.evaluator ? 1 : 0}}) {
      for (int index = 0; index < count; ++index) members_.emplace_back(job, index);
    }
    const std::string token = fresh_token(), jobs = describe_jobs();
    const std::string cores = std::to_string(std::max(1, usable_cores() / (1 + options.workers)));
    for (Member& member : members_) {
      const std::string tf_config =
          fmt::format(R"({{"cluster": {}, "task": {{"type": "{}", "index": {}}}}})", jobs, member.job, member.index);
      member.process.emplace(Child::Options{
          .arguments = options.command,
          .variables = {{"TF_CONFIG", tf_config}, {"RECKON_CLUSTER_TOKEN", token}, {"RECKON_CORES", cores}},
          .shares_output = &member == &chief()});
    }
  }

  // Those that are left when it returns are killed with the object.
  int run() {
    while (!std::ranges::all_of(members_, &Member::has_ended) && Clock::now() < deadline_) {
      await_news();
      if (const int code = DeferredStop::exit_code(); code != 0) stop(code);
      for (Member& member : members_) attend_to(member);
      log_.release(Clock::now());
    }
    log_.release(Clock::time_point::max());
    for (const Member& member : members_) {
      if (!member.has_ended && code_ == 0) warn("{} did not leave when the job ended, and is killed.", member.name());
    }
    return code_;
  }

 private:
  Member& chief() { return members_.front(); }

  [[nodiscard]] std::string describe_jobs() const {
    std::map<std::string, std::vector<std::string>> addresses;
    for (const Member& member : members_) addresses[member.job].push_back(member.port.address());
    return fmt::format("{}", addresses);  // fmt's spelling of these is JSON.
  }

  void await_news() const {
    std::vector<pollfd> logs(members_.size());
    std::ranges::transform(members_, logs.begin(), [](const Member& member) {
      return pollfd{.fd = member.process->log_descriptor(), .events = POLLIN};
    });
    poll(logs.data(), logs.size(), kPollMilliseconds);
  }

  void attend_to(Member& member) {
    if (member.has_ended) return;
    const std::optional<Child::End> end = member.process->end();
    for (const std::string& line : member.process->read_log()) log_.add(member, line);
    if (!end) return;
    member.has_ended = true;
    if (end->signal != 0 && code_ == 0) {
      log_.add(member, fmt::format("Ended by signal {} ({}).", end->signal, strsignal(end->signal)));
    }
    if (&member == &chief()) {
      follow_chief(end->code);
    } else if (end->code != 0 && member.job != "worker") {
      give_up(member, end->code);
    }
  }

  // The chief alone is told, since it needs the others in order to save.
  void stop(int code) {
    if (code_ != 0) return;
    code_ = code;
    if (chief().has_ended) return leave_within({});
    chief().process->send(code == 128 + SIGINT ? SIGINT : SIGTERM);
  }

  // Nothing here restarts a task, so it would be of no use to let the chief wait for this one.
  void give_up(const Member& lost, int code) {
    if (chief().has_ended) return;
    stop(code == kBadInput ? kBadInput : kPeerLost);
    if (lost.job == "ps") leave_within(kTimeToExplain);
  }

  // If it has not finished the job, the others would wait for it to be started again.
  void follow_chief(int code) {
    if (code_ == 0 || code == kBadInput) code_ = code;
    leave_within(code_ == 0 ? kTimeToLeave : std::chrono::seconds(0));
  }

  void leave_within(Clock::duration time) { deadline_ = std::min(deadline_, Clock::now() + time); }

  std::deque<Member> members_;
  JointLog log_;
  int code_ = 0;  // The first cause of an early end.
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace

int launch(const LaunchOptions& options) {
  std::signal(SIGCHLD, SIG_DFL);  // If that is inherited as ignored, no child can be waited for.
  const DeferredStop deferred;
  return LocalCluster(options).run();
}

}  // namespace reckon::cli
