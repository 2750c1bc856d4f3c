#pragma once

#include <optional>

#include "distribute/ps/exchange_ops.h"
#include "distribute/ps/remote_variables.h"
#include "estimator/cluster/membership.h"
#include "estimator/peers.h"
#include "ops/variable_resource.h"
#include "runtime/runner.h"

namespace reckon {

/// What the chief and the workers have in common: they run steps on variables that the servers hold. The context's
/// steps and examples are those of all trainers, so that a hook's period is one of the global step.
class Trainer : public Peers, private distribute::Remote, private VariableHome {
 public:
  explicit Trainer(Membership& membership) : membership_(membership), link_(membership.link()) {}

  void rewrite(Program& program) override;
  void after_step(RunContext& context) override { catch_up(context); }
  bool outlasts_input() override;

 protected:
  /// The servers have turned the generation away. It returns once this trainer is in a new one.
  virtual void recover() = 0;

  /// From now on the session's global variables are the servers'.
  void attach(const TrainingCall& call, const distribute::Terms& terms);
  /// In a generation that has got as far as `progress`, when this call has trained on `examples`.
  void enter(const distribute::Progress& progress, int64_t examples);

  /// Nothing if the answer has to wait. With leave to go, the inputs are where the step is to read.
  std::optional<distribute::Admit::Answer> ask_to_step(RunContext& context, std::optional<int64_t> hold = std::nullopt);
  void catch_up(RunContext& context);
  [[nodiscard]] int64_t examples() const { return examples_before_ + progress_.examples; }

  Membership& membership_;
  distribute::Link& link_;
  distribute::Terms terms_;
  distribute::Progress progress_;
  std::optional<distribute::RemoteVariables> variables_;

 private:
  // Of a synchronous step.
  struct Round {
    int64_t number = 0;
    int64_t meetings = 0;
    bool leads = false;
    bool has_skipped_writes = false;
  };

  [[nodiscard]] std::optional<int64_t> place_of(const Resource& resource) const override {
    return variables_->place_of(resource);
  }
  Values exchange(const distribute::Accesses& accesses, const distribute::Turn& turn) override;
  Values meet(const MeetingParts& parts, Values values, bool is_for_leader) override;

  [[nodiscard]] bool holds(const Variable& variable) const override {
    return place_of(*variable.resource()).has_value();
  }
  Value get(const Variable& variable) override;
  void set(const Variable& variable, const Value& value) override;

  /// Outside a step, a call that meets a new generation is simply made again.
  template <class Call>
  auto persistently(const Call& call);
  /// Inside one, the step is lost.
  template <class Call>
  auto in_step(const Call& call);

  Values send(const distribute::Accesses& accesses, const distribute::Turn& turn);
  Values follow(const distribute::Accesses& accesses, const distribute::Turn& turn);
  Values hold_meeting(distribute::Meet meeting, int64_t rows);
  [[nodiscard]] distribute::Batch batch_of(int64_t rows) const;

  const Step* step_ = nullptr;
  std::optional<int64_t> share_;  // Unset: the inputs may be past the last batch that counted.
  bool has_share_ended_ = false;
  Round round_;
  int64_t steps_before_ = 0;
  int64_t examples_before_ = 0;
};

}  // namespace reckon
