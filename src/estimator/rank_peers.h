// One rank's part in a call of `train` under mpirun. Each rank has all the variables and makes the same update.
#pragma once

#include <vector>

#include "distribute/ranks.h"
#include "estimator/inputs.h"
#include "estimator/peers.h"
#include "estimator/rank_rewrite.h"
#include "graph/node.h"

namespace reckon {

class RankPeers final : public Peers, private MeetingHost {
 public:
  /// `is_interrupted` says whether this process was told from outside to stop.
  RankPeers(distribute::Ranks& ranks, std::function<bool()> is_interrupted)
      : ranks_(ranks), is_interrupted_(std::move(is_interrupted)) {}

  void rewrite(Program& program) override;
  RunContext start(const TrainingCall& call) override;
  bool admit(RunContext& context, int64_t limit) override;
  void after_step(RunContext& context) override;
  Snapshot snapshot(RunContext& context, const Variables& variables) override;
  bool has_input_left(const RunContext& context) override;
  [[nodiscard]] bool lost_peer_between_steps() const override { return is_lost_between_steps_; }

 private:
  /// What each rank tells the others before a step.
  struct Vote {
    bool wants_stop = false;
    bool is_interrupted = false;
    bool is_at_limit = false;
    bool has_input = false;
    Positions positions;

    void fields(auto&& f) { f(wants_stop, is_interrupted, is_at_limit, has_input, positions); }
  };

  void meet(const std::string& marker, const MeetingParts& parts, Values& own, Values& results) override;

  void share_variables(const RunContext& context, const ModelGraph& model);
  [[nodiscard]] bool has_own_input(const RunContext& context) const;
  void collect_votes();
  bool follow_votes(RunContext& context) const;
  void borrow_batch(RunContext& context);

  distribute::Ranks& ranks_;
  std::function<bool()> is_interrupted_;
  std::string loss_;            // The name of its node. Empty until the session has started.
  std::vector<NodePtr> reads_;  // The step's reads of input.
  Positions positions_;         // After the latest whole step.

  std::vector<Vote> votes_;  // On the coming step, by rank. Empty until they are collected.
  bool is_in_step_ = false;
  std::optional<int64_t> step_rows_;  // Of all ranks, once they have met in this step.
  int64_t examples_ = 0;
  bool is_lost_between_steps_ = false;

  /// A rank whose input has ended must still run each step, for its update. It runs it on this batch, with no weight.
  std::optional<Values> stand_in_;
  bool is_idle_ = false;
};

}  // namespace reckon
