#pragma once

#include <map>
#include <optional>

#include "distribute/ps/protocol.h"
#include "distribute/ps/roster.h"
#include "distribute/ps/round.h"

namespace reckon::distribute {

/// Decides, for one generation, who may run a step and on which share of the input.
///
/// A step needs a ticket, and there are only as many as there are steps left until the chief's hold. So training stops
/// at exactly that step, with no write under way: that makes a checkpoint consistent and `max_steps` exact. A step
/// counts when it commits, and only then does its share move on. A trainer that is lost gives both back.
class Gate {
 public:
  /// The roster must outlive it. Throws InvalidArgument for terms that do not fit the shares.
  Gate(const Roster& roster, const Publish& publish, int64_t global_step);

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }

  /// Takes back what the trainer holds.
  void drop(int64_t rank);
  void drop_the_lost();

  Reply<Admit> admit(int64_t rank, const Admit& request);
  Reply<Pause> pause();
  Reply<Meet> meet(int64_t rank, const Meet& request);
  Reply<Follow> follow(int64_t rank, const Follow& request);

  [[nodiscard]] bool may_commit(int64_t rank, const Batch& batch) const;
  void commit(int64_t rank, const Batch& batch);
  void set_global_step(int64_t global_step) { progress_.global_step = global_step; }

 private:
  struct Share {
    InputPositions positions;
    std::optional<int64_t> holder = std::nullopt;
    bool has_ended = false;
    bool was_claimed = false;
  };

  [[nodiscard]] std::optional<int64_t> share_of(int64_t rank) const;
  /// Whether it is kept for its own trainer, who has not asked for it yet.
  [[nodiscard]] bool is_reserved(int64_t share) const;
  std::optional<int64_t> find_share(int64_t rank);
  /// A trainer that still has input, or may come for some, and has not come to the round's meeting.
  [[nodiscard]] std::optional<int64_t> absentee() const;
  void return_ticket(int64_t rank);
  void begin_round();
  /// Tells a trainer to wait for another, which may be there and yet be stuck.
  [[nodiscard]] Setback wait_for(int64_t rank) const;

  const Roster& roster_;
  Terms terms_;
  double opened_at_;
  std::vector<std::string> awaited_;
  double moved_at_;  // The last time that a step counted, or the chief let the others go on.
  Progress progress_;
  int64_t hold_;
  std::map<int64_t, Share> shares_;
  std::set<int64_t> tickets_;
  Round round_{1};
  Round committed_{0};  // Its followers may not have heard yet.
};

}  // namespace reckon::distribute
