#pragma once

#include <span>
#include <string_view>

#include "distribute/ranks.h"
#include "ops/meeting.h"

namespace reckon {

/// `combine` over the `own` values of all ranks, each of which gets the same bits. `marker` names the meeting.
/// Returns false, on all, if one calls `stay_away` instead.
bool all_reduce(distribute::Ranks& ranks, std::string_view marker, std::span<const MeetingPart> parts,
                const Values& own, Values& results);

void stay_away(distribute::Ranks& ranks);

}  // namespace reckon
