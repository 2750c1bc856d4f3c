// The rewrites that turn the graph of one replica into what several do together.
#pragma once

#include <unordered_set>

#include "runtime/program.h"

namespace reckon {

/// Puts a marker before each write that would differ from replica to replica, such as a moving average's, so that the
/// variables stay the same in all. Returns the nodes at which each replica is to draw its own random numbers: those
/// that lead to a meeting. The others, such as noise on the combined gradient, must agree.
std::unordered_set<const Node*> meet_before_writes(Program& program, bool is_among_mirrors = false);

/// Changes the node's random numbers to those of this replica. Replica 0 has those of a single process.
void draw_as_replica(Node& node, int64_t replica);

/// If the program splits its batch among devices: copies what depends on it for each, and combines the copies at each
/// marker. The markers stay, for the replicas in other processes.
void mirror_replicas(Program& program);

/// Removes the markers that no strategy has replaced, and the shares that are the whole, so that no pass need know
/// them.
void drop_markers(Program& program);

}  // namespace reckon
