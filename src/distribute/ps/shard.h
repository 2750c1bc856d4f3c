#pragma once

#include "distribute/ps/access.h"
#include "distribute/ps/layout.h"
#include "graph/node.h"

namespace reckon::distribute {

/// The variables, and parts of variables, that one server holds. It runs the same kernels on them as one process would.
class Shard {
 public:
  /// Replaces them with those of the layout, all zeros. Throws InvalidArgument for one that makes no sense, and
  /// ResourceExhausted for one that does not fit in memory, and has then changed nothing.
  void reset(const Layout& layout, int64_t server);

  /// A result for each access, in order; a write has an empty one. If any is unsound, it throws InvalidArgument and
  /// has changed nothing.
  Values run(const Accesses& accesses);

  /// On server 0.
  [[nodiscard]] int64_t global_step() const;

 private:
  [[nodiscard]] const Variable& at(int64_t place) const;
  /// Returns the bytes of its result.
  [[nodiscard]] double check(const Access& access) const;
  void check_update(const Access& access) const;
  /// The op by key that the access stands for, checked and ready to run.
  [[nodiscard]] NodePtr node_by_key(const Access& access) const;
  Value run(const Access& access);

  Variables variables_;  // By place. Not defined for those of other servers.
  double bytes_ = 0;
};

}  // namespace reckon::distribute
