#pragma once

#include <string>

#include "ops/meeting.h"
#include "runtime/program.h"

namespace reckon {

/// What a rank's plans call in place of a marker.
class MeetingHost {
 public:
  virtual ~MeetingHost() = default;
  /// It may change `own`, the marker's inputs.
  virtual void meet(const std::string& marker, const MeetingParts& parts, Values& own, Values& results) = 0;
};

/// Makes a plan that changes the model one that all ranks run together: each marker behind a change, or behind the node
/// `loss`, calls `host`. The others are in what a hook has asked for, perhaps on the chief alone, and stay as they are.
void rewrite_for_rank(Program& program, int rank, const std::string& loss, MeetingHost& host);

}  // namespace reckon
