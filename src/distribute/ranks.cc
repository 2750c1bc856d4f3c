#include "distribute/ranks.h"

#include <unistd.h>

#include <chrono>
#include <limits>
#include <thread>

#include "base/environment.h"
#include "base/messages.h"
#include "base/modules.h"
#include "distribute/failure.h"
#include "distribute/mpi_launch.h"
#include "distribute/wire.h"

namespace reckon::distribute {
namespace {

constexpr OptionalModule kMpi{"mpi", "Install Open MPI, and build Reckon again.", /*is_global=*/true};

// It follows the bytes, so that neither side has to move them.
struct Trailer {
  uint64_t work_number = 0;
  Topic topic = Topic::kDone;

  static constexpr size_t kSize = sizeof(work_number) + sizeof(topic);
  void fields(auto&& f) { f(work_number, topic); }
};

// A short wait, as for a step, is spent polling. A longer one sleeps, for a small share of the time that has passed.
class Backoff {
 public:
  explicit Backoff(double seconds) : limit_(seconds) {}

  /// False at the deadline.
  [[nodiscard]] bool wait(bool is_under_way = false) const {
    const Seconds waited = std::chrono::steady_clock::now() - start_;
    if (waited < (is_under_way ? kPollingForRest : kPolling)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min(waited / 32, kLongestSleep));
    }
    return waited < limit_;
  }

 private:
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds kPolling{0.002}, kPollingForRest{1}, kLongestSleep{0.002};

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds limit_;
};

MpiLink& open_link() {
  const MpiPlace place = mpi_place().value_or(MpiPlace());
  if (environment_variable("PMIX_NAMESPACE").empty()) {
    fail<FailedPrecondition>(
        "OMPI_COMM_WORLD_SIZE is {}, but mpirun has not started this process. Start it with mpirun, or unset that.",
        place.size);
  }
  MpiLink& link = *kMpi.entry<decltype(reckon_open_mpi)>("reckon_open_mpi", "mpirun has started this process")();
  if (link.size() != place.size) {
    fail<FailedPrecondition>(
        "mpirun has started {} ranks, and the MPI library sees {}. Use the mpirun of the Open MPI that Reckon was "
        "built "
        "with.",
        place.size, link.size());
  }
  return link;
}

}  // namespace

Ranks& Ranks::of_process() {
  static Ranks ranks(open_link());
  static const struct AtExit {
    pid_t process = getpid();  // A forked child is no rank.
    ~AtExit() {
      if (process == getpid()) ranks.leave();
    }
  } at_exit;
  return ranks;
}

void Ranks::work_together(double timeout_secs, FunctionRef<bool()> is_interrupted, FunctionRef<void()> work) {
  ++work_number_;
  timeout_secs_ = timeout_secs;
  failure_.clear();
  has_failed_ = false;
  try {
    work();
    send_to_others(Topic::kDone, "");
    receive_from_others(Topic::kDone);
  } catch (const RankInterrupted&) {
    send_to_others(Topic::kInterrupt, "");
    throw;
  } catch (...) {
    has_failed_ = true;
    // Passing another's failure on reaches those that wait for this rank first.
    if (failure_.empty()) failure_ = encode(Failure::of_current_exception(fmt::format("On rank {}: ", rank())));
    send_to_others(is_interrupted() ? Topic::kInterrupt : Topic::kFailure, failure_);
    throw;
  }
}

std::shared_ptr<const std::string> Ranks::seal(Topic topic, std::string bytes) const {
  return std::make_shared<const std::string>(std::move(bytes) + encode(Trailer{work_number_, topic}));
}

void Ranks::send(int to, Topic topic, std::string bytes) {
  if (!has_exited_[to]) link_.send(to, seal(topic, std::move(bytes)));
}

void Ranks::send_to_others(Topic topic, std::string bytes) {
  const auto message = seal(topic, std::move(bytes));
  for (int to = 0; to < size(); ++to) {
    if (to != rank() && !has_exited_[to]) link_.send(to, message);
  }
}

std::optional<Topic> Ranks::await(int from, std::string& bytes, double timeout_secs) {
  for (const Backoff backoff(timeout_secs); !has_exited_[from];) {
    const MpiLink::Arrival arrival = link_.receive(from, bytes);
    if (arrival != MpiLink::Arrival::kWhole) {
      if (!backoff.wait(arrival == MpiLink::Arrival::kUnderWay)) return std::nullopt;
      continue;
    }
    const size_t length = bytes.size() - std::min(bytes.size(), Trailer::kSize);
    const auto trailer = decode<Trailer>(std::string_view(bytes).substr(length));
    bytes.resize(length);
    has_exited_[from] = trailer.topic == Topic::kExit;
    if (trailer.work_number == work_number_) return trailer.topic;
  }
  return Topic::kExit;
}

std::string Ranks::receive(int from, Topic topic) {
  std::string bytes;
  const std::optional<Topic> found = await(from, bytes, timeout_secs_);
  if (found == topic) return bytes;
  if (!found) {
    has_timed_out_ = true;
    fail<PeerLost>(
        "Rank {} has heard nothing from rank {} for {:g} s. If that one is only slow, as in a long evaluation, raise "
        "timeout_secs.",
        rank(), from, timeout_secs_);
  }
  if (found == Topic::kExit) fail<PeerLost>("Rank {} has exited, and rank {} cannot go on without it.", from, rank());
  if (found == Topic::kInterrupt) throw RankInterrupted();
  if (found == Topic::kFailure) {
    failure_ = bytes;
    decode<Failure>(bytes).raise();
  }
  fail<FailedPrecondition>(
      "Ranks {} and {} are out of step. All must make the same calls to train, with the same model, and see the same "
      "model folder.",
      rank(), from);
}

std::vector<std::string> Ranks::receive_from_others(Topic topic) {
  std::vector<std::string> messages(size());
  for (int from = 0; from < size(); ++from) {
    if (from != rank()) messages[from] = receive(from, topic);
  }
  finish_sending();
  return messages;
}

std::string Ranks::from_first(Topic topic, FunctionRef<std::string()> make) {
  if (rank() != 0) return receive(0, topic);
  std::string bytes = make();
  send_to_others(topic, bytes);
  finish_sending();
  return bytes;
}

// MPI moves a long message only while it is called. If a rank does not take it, the next wait for that rank says why.
void Ranks::finish_sending() {
  constexpr double kLongestSending = 10;
  const Backoff backoff(std::min(timeout_secs_, kLongestSending));
  while (!link_.has_sent_all() && backoff.wait(/*is_under_way=*/true)) continue;
}

// MPI_Finalize waits for all ranks, without a deadline. That is right after success, when another may have more to do.
// A process that exits without it has mpirun end the others.
void Ranks::leave() noexcept {
  if (has_timed_out_ || !link_.is_open()) return;
  try {
    const auto farewell = seal(Topic::kExit, "");
    for (int to = 0; to < size(); ++to) {
      if (to != rank()) link_.send(to, farewell);
    }
    const double limit = has_failed_ ? timeout_secs_ : std::numeric_limits<double>::infinity();
    std::string unwanted;
    for (int from = 0; from < size(); ++from) {
      while (from != rank() && !has_exited_[from]) {
        if (!await(from, unwanted, limit)) return;
      }
    }
    finish_sending();
    link_.close();
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace reckon::distribute
