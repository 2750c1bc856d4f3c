// Looks at a model's input while a command reads it anyway, and tells of fields that are often missing, out of their
// vocabularies, or give the label away.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "job/audit/checkup.h"
#include "job/audit/known_values.h"
#include "job/job.h"

namespace reckon {
class RowWatcher;
}

namespace reckon::job {

/// That of one run of a command. It speaks once for each set of files, at the end of the first pass over them.
class Audit {
 public:
  explicit Audit(const Model& model, bool speaks = true);
  /// For an export.
  explicit Audit(KnownByFeature known);

  /// For each dataset of these rows. One that speaks gives null for the second side of a holdout, which is like the
  /// first.
  std::shared_ptr<RowWatcher> watcher(const Rows& rows);
  /// Speaks of the files whose end was never reached.
  void conclude();
  /// Of these rows, as far as they have been read.
  [[nodiscard]] Checkup checkup(const Rows& rows);

 private:
  struct Shared;
  class Watcher;

  std::shared_ptr<Shared> shared_;
  std::mutex mutex_;
  std::map<std::pair<Names, bool>, std::shared_ptr<Watcher>> watchers_;  // Guarded by mutex_.
};

}  // namespace reckon::job
