// The ops that stand in for those of variables that the servers hold.
#pragma once

#include <optional>
#include <span>

#include "distribute/ps/access.h"
#include "ops/meeting.h"

namespace reckon::distribute {

/// An exchange's place in a run.
struct Turn {
  bool is_in_step = false;  ///< Of training, and not a run that a hook has started.
  bool is_last = false;     ///< In the step.
  int64_t rows = 0;         ///< Of the step's batch. Only the last knows.
};

/// Whom the ops call. It must outlive their plans.
class Remote {
 public:
  virtual ~Remote() = default;
  /// Nothing for a resource that the servers do not hold.
  [[nodiscard]] virtual std::optional<int64_t> place_of(const Resource& resource) const = 0;
  /// A result for each access.
  virtual Values exchange(const Accesses& accesses, const Turn& turn) = 0;
  /// What a marker of ops/meeting.h gives, in a synchronous step.
  virtual Values meet(const MeetingParts& parts, Values values, bool is_for_leader) = 0;
};

/// The int64 numbers of a float variable's zeros, and of any variable's rows. They only ever run as part of an
/// exchange.
extern const OpDef kCountZeros;
extern const OpDef kCountRows;

/// Whether the node is a plain read or write, which a server can run.
bool is_access(const Node& node);

/// One node for all the `accesses`, with a result for each. `rows` is defined for the last of a step.
NodePtr make_exchange(Remote& remote, std::span<const NodePtr> accesses, bool is_in_step, const Tensor& rows);

/// For any other node that uses the servers' variables, such as a branch that assigns one. It then fetches them whole,
/// runs on its copies, and sends back what has changed. Throws Unimplemented for a keyed table.
void borrow_variables(Remote& remote, Node& node, bool is_in_step);

}  // namespace reckon::distribute
