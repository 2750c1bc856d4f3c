#pragma once

#include <optional>
#include <string>

#include "checkpoint/restore.h"
#include "checkpoint/training_state.h"
#include "data/stage.h"
#include "reckon/estimator/hook.h"
#include "runtime/program.h"

namespace reckon {

class CheckpointHook;
struct ModelGraph;
struct RunConfig;
struct Step;

/// One call of `train`, when its graph is built.
struct TrainingCall {
  const ModelGraph& model;
  const Step& step;
  const RunConfig& config;
  std::string checkpoint;  ///< To go on from. Empty for a new model.
  std::optional<TrainingState> saved;
  Resume how = Resume::kIfSame;
  CheckpointHook* saver = nullptr;  ///< Only the chief has one.
};

/// Training at one moment between two steps.
struct Snapshot {
  Values values;
  TrainingState state;
};

/// A peer was lost during a step, which therefore does not count. The loop asks `admit` again.
struct StepLost : std::exception {};

/// This process's dealings with the others during one call of `train`. This base class is for one that has none.
class Peers {
 public:
  /// A hook may have kept the session, which then goes on without the peers.
  virtual ~Peers();

  /// Runs on each plan before the other passes. It decides who holds the variables and how gradients meet.
  virtual void rewrite(Program& /*program*/) {}

  /// A session whose variables have their values, and whose inputs are where this call starts.
  virtual RunContext start(const TrainingCall& call);

  /// Whether to run another step, given the global step to stop at. It may wait.
  virtual bool admit(RunContext& context, int64_t limit);
  /// Before the hooks have their turn.
  virtual void after_step(RunContext& /*context*/) {}
  /// This process's input has ended. Whether to ask `admit` again, since the others may have more.
  virtual bool outlasts_input() { return false; }
  /// For the chief, between two steps: false if it is known that no process has input for another.
  virtual bool has_input_left(const RunContext& context);
  /// After an error: whether that came from another process, while the variables were those of a whole step.
  [[nodiscard]] virtual bool lost_peer_between_steps() const { return false; }

  /// For a checkpoint, which only the chief asks for. It brings `context.global_step` up to that moment.
  virtual Snapshot snapshot(RunContext& context, const Variables& variables);

 protected:
  /// The first half of `start`: a session that has the stored or initial values, and whose plans `rewrite` sees.
  RunContext start_session(const TrainingCall& call);
  /// The same without any values.
  void open_session(const TrainingCall& call, std::optional<uint64_t> seed);
  [[nodiscard]] Session& session() { return *session_; }
  [[nodiscard]] const Session& session() const { return *session_; }

 private:
  std::optional<Session> session_;
};

}  // namespace reckon
