#include "estimator/cluster/roles.h"

#include <atomic>
#include <thread>

#include "base/stop_signals.h"
#include "estimator/cluster/chief.h"
#include "estimator/cluster/worker.h"
#include "estimator/replica.h"

namespace reckon {
namespace {

struct ChiefsNote {
  uint64_t recipe = 0;
  std::string text;
  void fields(auto&& f) { f(recipe, text); }
};

class ParameterServers : public Strategy {
 public:
  ParameterServers(Membership& membership, const Strategy& local) : membership_(membership), local_(local) {}

  [[nodiscard]] bool is_chief() const override { return role() == distribute::Role::kChief; }
  [[nodiscard]] bool trains() const override { return role() != distribute::Role::kEvaluator; }
  [[nodiscard]] int64_t batches_in_step() const override {
    return membership_.options().sync ? std::ssize(membership_.task().trainers) : 1;
  }
  [[nodiscard]] Membership* membership() const override { return &membership_; }
  [[nodiscard]] const std::vector<Device>& devices() const override { return local_.devices(); }

  [[nodiscard]] std::string from_chief(FunctionRef<std::string()> make) const override {
    const std::string key = fmt::format("from_chief {}", notes_++);
    if (is_chief()) {
      ChiefsNote note{membership_.recipe(), make()};
      membership_.post(key, distribute::encode(note));
      return std::move(note.text);
    }
    auto note = distribute::decode<ChiefsNote>(membership_.link().ask(distribute::Fetch{.key = key}));
    membership_.set_recipe(note.recipe);
    return std::move(note.text);
  }

  [[nodiscard]] EstimatorSpec replicate(const Nest& batch,
                                        FunctionRef<EstimatorSpec(const Nest&)> build) const override {
    return membership_.options().sync ? build_replica(batch, build, devices()) : local_.replicate(batch, build);
  }

  [[nodiscard]] std::unique_ptr<Peers> meet_peers() const override {
    const distribute::Task& task = membership_.task();
    if (task.chief_serves && task.trainers.size() == 1 && !task.is_sparse) return local_.meet_peers();
    if (is_chief()) return std::make_unique<Chief>(membership_);
    return std::make_unique<Worker>(membership_);
  }

 private:
  [[nodiscard]] distribute::Role role() const { return membership_.task().role; }

  Membership& membership_;
  const Strategy& local_;
  mutable int64_t notes_ = 0;
};

void tell_job_is_over(const distribute::Task& task) { notice("The job is over, so {} has nothing to do.", task.name); }

void serve_variables(const distribute::Task& task, const ClusterOptions& options, const Mission& mission,
                     const EndMarker& marker) {
  constexpr std::chrono::milliseconds kLookInterval{50};
  // A whole job is often told to stop at once, and the chief needs its servers to save.
  constexpr std::chrono::seconds kTimeToSave{10};
  const BorrowedSignals signals;
  distribute::Server server;
  const auto listener = distribute::listen(task.servers.at(task.rank), options,
                                           [&](std::string_view request) { return server.answer(request); });
  distribute::Patience patience{distribute::Seconds(options.timeout_secs)};
  for (Clock::time_point wanted_until = Clock::now();;) {
    const distribute::Server::Status status = server.status();
    if (!mission.is_interrupted()) {
      wanted_until = Clock::now();
    } else if (status.chief_silence >= 1 || Clock::now() > wanted_until + kTimeToSave) {
      return;
    }
    std::this_thread::sleep_for(kLookInterval);
    if (status.all_have_left || status.seconds_since_end > options.timeout_secs) {
      if (status.failure.empty()) return;
      distribute::refuse_failed_job(status.failure);
    }
    if (status.chief_silence < 1) {
      patience.stop_waiting();
    } else if (marker.says_job_is_over()) {
      return tell_job_is_over(task);
    } else {
      patience.wait_for({.text = "the chief", .seconds = status.chief_silence});
    }
  }
}

// A chief that is interrupted or has lost a peer does not end the job: the others wait for it to be started again.
void lead(Membership& membership, const EndMarker& marker, FunctionRef<void()> work) {
  try {
    work();
  } catch (const Halted&) {
    if (BorrowedSignals::will_exit()) {
      warn("Stopped while waiting for another task, so the last steps may not be saved.");
    }
    return;
  } catch (const distribute::JobOver&) {
    fail<PeerLost>("The servers are leaving a job that another chief has ended. Start all tasks again.");
  } catch (const PeerLost&) {
    throw;
  } catch (const std::exception& error) {
    membership.close(*error.what() != '\0' ? error.what() : "it has no message.");
    throw;
  }
  if (membership.is_interrupted()) return;
  marker.write();
  membership.close();
}

void follow(Membership& membership, FunctionRef<void()> work) {
  try {
    work();
  } catch (const distribute::JobOver&) {
    tell_job_is_over(membership.task());
  } catch (const Halted&) {
    log_message(Severity::kInfo, "Stopped while waiting");
  } catch (const std::exception& error) {
    membership.close(fmt::format("{}: {}", membership.task().name, error.what()));
    throw;
  } catch (...) {
    membership.close();
    throw;
  }
  membership.close();
}

}  // namespace

void play_role(const distribute::Task& task, const RunConfig& config, const Mission& mission, const Strategy& local,
               FunctionRef<void(const Strategy&)> work) {
  static std::atomic<int64_t> jobs = 0;
  const int64_t job = jobs++;
  const bool is_chief = task.role == distribute::Role::kChief;
  if (task.chief_is_alone) {
    return notice(
        "The cluster has only a chief, which listens for no other task and evaluates its own checkpoints. For this "
        "task to do that, list it in TF_CONFIG's cluster as \"evaluator\".");
  }
  const EndMarker marker(config.model_dir, task, mission, job);
  if (marker.is_final()) return is_chief ? work(local) : tell_job_is_over(task);
  if (task.role == distribute::Role::kServer) return serve_variables(task, config.cluster, mission, marker);

  if (is_chief) marker.remove();
  Membership membership(task, config.cluster, mission, marker, job);
  const ParameterServers strategy(membership, local);
  const auto do_work = [&] { work(strategy); };
  is_chief ? lead(membership, marker, do_work) : follow(membership, do_work);
}

}  // namespace reckon
