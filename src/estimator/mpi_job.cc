#include "estimator/mpi_job.h"

#include <csignal>

#include "estimator/rank_peers.h"
#include "estimator/replica.h"

namespace reckon {
namespace {

class AllReduceStrategy : public Strategy {
 public:
  AllReduceStrategy(distribute::Ranks& ranks, const RunConfig& config, const Mission& mission)
      : ranks_(ranks), mirrored_(config.train_distribute), mission_(mission) {}

  [[nodiscard]] bool is_chief() const override { return ranks_.rank() == 0; }
  [[nodiscard]] int64_t batches_in_step() const override { return ranks_.size(); }
  [[nodiscard]] std::string from_chief(FunctionRef<std::string()> make) const override {
    return ranks_.from_first(distribute::Topic::kChiefsWord, make);
  }
  [[nodiscard]] std::string as_chief_sees(FunctionRef<std::string()> look) const override { return from_chief(look); }
  [[nodiscard]] const std::vector<Device>& devices() const override {
    return mirrored_ ? mirrored_->devices() : Strategy::devices();
  }
  [[nodiscard]] EstimatorSpec replicate(const Nest& batch,
                                        FunctionRef<EstimatorSpec(const Nest&)> build) const override {
    return build_replica(batch, build, devices());
  }
  [[nodiscard]] std::unique_ptr<Peers> meet_peers() const override {
    return std::make_unique<RankPeers>(ranks_, mission_.is_interrupted);
  }

 private:
  distribute::Ranks& ranks_;
  std::shared_ptr<const Strategy> mirrored_;
  const Mission& mission_;
};

}  // namespace

void take_part_as_rank(const RunConfig& config, const Mission& mission, FunctionRef<void(const Strategy&)> work) {
  distribute::Ranks& ranks = distribute::Ranks::of_process();
  try {
    ranks.work_together(config.cluster.timeout_secs, mission.is_interrupted,
                        [&] { work(AllReduceStrategy(ranks, config, mission)); });
  } catch (const distribute::RankInterrupted&) {
    if (!mission.is_interrupted()) std::raise(SIGTERM);
  }
}

}  // namespace reckon
