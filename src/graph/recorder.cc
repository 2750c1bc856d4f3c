#include "graph/recorder.h"

#include <vector>

namespace reckon {
namespace {

thread_local std::vector<Recorder*> listening;

}  // namespace

void Recorder::start() {
  stop();
  listening.push_back(this);
}

bool Recorder::stop() { return std::erase(listening, this) > 0; }

void Recorder::announce(const NodePtr& node, const NodePtr& results) {
  for (Recorder* recorder : listening) recorder->record(node, results);
}

}  // namespace reckon
