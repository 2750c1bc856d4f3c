#include "estimator/cluster/membership.h"

#include <thread>

#include "base/fingerprint.h"

namespace reckon {
namespace {

using distribute::Role;
using distribute::Seconds;

// A server that is not there to hear of the end finds the end marker, or gives up in its own time.
constexpr double kSecondsForFarewell = 2;

class OwnServerChannel : public distribute::Channel {
 public:
  explicit OwnServerChannel(distribute::Server& server) : server_(server) {}

  std::future<std::string> call(std::string request, Seconds) override {
    return std::async(std::launch::deferred, [this, request = std::move(request)] { return server_.answer(request); });
  }

 private:
  distribute::Server& server_;
};

distribute::Sender sender_for(const distribute::Task& task, int64_t job) {
  return {task.role == Role::kEvaluator ? distribute::kEvaluatorRank : task.rank, task.name, fresh_seed(), job};
}

}  // namespace

Membership::Membership(const distribute::Task& task, const ClusterOptions& options, const Mission& mission,
                       const EndMarker& marker, int64_t job)
    : task_(task),
      options_(options),
      mission_(mission),
      marker_(marker),
      recipe_(fingerprint64(mission.recipe)),
      link_(sender_for(task, job), reach_servers(), Seconds(options.timeout_secs),
            [this](bool is_missing) { on_wait(is_missing); }),
      heartbeat_(link_) {}

std::vector<distribute::Peer> Membership::reach_servers() {
  std::vector<distribute::Peer> servers;
  if (task_.chief_serves && task_.role == Role::kChief) {
    distribute::Server& server = own_server_.emplace();
    listener_ = distribute::listen(task_.servers[0], options_,
                                   [&](std::string_view request) { return server.answer(request); });
    servers.push_back({"its own server", std::make_unique<OwnServerChannel>(server)});
    return servers;
  }
  for (const std::string& address : task_.servers) {
    const std::string name = task_.chief_serves ? "the chief" : fmt::format("ps {}", servers.size());
    servers.push_back({fmt::format("{} at {}", name, address), distribute::connect(address, options_)});
  }
  return servers;
}

// An interrupted chief has a checkpoint to write, for as long as the servers are there.
void Membership::on_wait(bool is_missing) const {
  if (closing_since_) {
    const bool is_worth_waiting = task_.role == Role::kChief && !is_missing && !has_failed_;
    if (!is_worth_waiting && seconds_since(*closing_since_) > kSecondsForFarewell) throw Halted();
  } else if (is_interrupted() && (is_missing || task_.role != Role::kChief)) {
    throw Halted();
  } else if (is_missing && task_.role != Role::kChief && marker_.says_job_is_over()) {
    throw distribute::JobOver();
  }
}

void Membership::close(const std::string& failure) {
  has_failed_ = !failure.empty();
  const auto say = [&](auto request, int64_t server) {
    closing_since_ = Clock::now();
    try {
      link_.ask(std::move(request), server);
      return true;
    } catch (const PeerLost&) {
      warn("The job ends, though not all tasks have left it within {:g} s.", options_.timeout_secs);
    } catch (const std::exception& error) {
      log_message(Severity::kInfo, fmt::format("Server {} was not told of the end: {}", server, error.what()));
    }
    return false;
  };
  if (task_.role != Role::kChief) {
    // A server that is not told keeps the chief waiting only until this task's lease is over.
    bool is_heard = say(distribute::Leave{blames_input_ ? failure : ""}, 0);
    for (int64_t server = 1; is_heard && server < link_.servers(); ++server) {
      is_heard = say(distribute::Leave{}, server);
    }
    return;
  }
  for (int64_t server = 0; server < link_.servers(); ++server) say(distribute::End{failure}, server);
  if (!own_server_ || !has_failed_ || task_.trainers.size() < 2) return;
  while (!own_server_->status().all_have_left && seconds_since(*closing_since_) < distribute::kLeaseSeconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace reckon
