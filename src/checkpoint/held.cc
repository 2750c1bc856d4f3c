#include "checkpoint/held.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "checkpoint/damage.h"
#include "checkpoint/folder.h"
#include "reckon/base/errors.h"

namespace reckon {
namespace {

struct Holders {
  std::mutex mutex;
  std::vector<const HeldCheckpoint*> all;
};

Holders& holders() {
  static auto& holders = *new Holders;  // A thread may still be evaluating while the process exits.
  return holders;
}

}  // namespace

HeldCheckpoint::HeldCheckpoint(std::string checkpoint) : given_(std::move(checkpoint)) {
  prefix_ = read_checkpoint(given_, [&](const std::string& prefix) { bundle_ = open_checkpoint(prefix); });
  const std::scoped_lock lock(holders().mutex);
  holders().all.push_back(this);
}

HeldCheckpoint::~HeldCheckpoint() {
  const std::scoped_lock lock(holders().mutex);
  std::erase(holders().all, this);
}

// On NFS an open file does not outlast a deletion by another machine.
std::string HeldCheckpoint::read(FunctionRef<void(const std::string& prefix)> read) const {
  try {
    read(prefix_);
    return prefix_;
  } catch (const Error&) {
    if (given_ == prefix_ || (checkpoint_exists(prefix_) && !find_damage(prefix_))) throw;
  }
  return read_checkpoint(given_, read);
}

std::shared_ptr<const BundleReader> HeldCheckpoint::find(const std::string& prefix) {
  const std::scoped_lock lock(holders().mutex);
  const auto found = std::ranges::find(holders().all, prefix, &HeldCheckpoint::prefix_);
  return found == holders().all.end() ? nullptr : (*found)->bundle_;
}

// The index is deleted first, so if it is still there afterwards, the reader has opened all that there was.
std::shared_ptr<const BundleReader> open_checkpoint(const std::string& prefix) {
  std::shared_ptr<const BundleReader> held = HeldCheckpoint::find(prefix);
  try {
    auto bundle = std::make_shared<const BundleReader>(prefix);
    if (checkpoint_exists(prefix)) return bundle;
    if (!held) throw NotFound(prefix + " was deleted just now. Give its folder, to read the newest checkpoint.");
  } catch (const NotFound&) {
    if (!held) throw;
  }
  return held;
}

}  // namespace reckon
