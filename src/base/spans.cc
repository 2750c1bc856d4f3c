#include "base/spans.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/recorder.h"
#include "base/thread_pool.h"

namespace reckon::timing {
namespace {

thread_local Scope* current_scope = nullptr;

}  // namespace

std::atomic<int> live_recorders = 0;

const Activity kWaitingForInput(Kind::kWaiting, "waiting for input");

Activity::Activity(Label label) {
  static std::mutex mutex;
  static auto& numbers = *new std::map<Label, size_t>;  // Never destroyed: a worker may outlive static objects.
  const std::lock_guard lock(mutex);
  entry_ = &*numbers.try_emplace(std::move(label), numbers.size()).first;
}

bool Span::takes(Kind inner) const {
  switch (kind()) {
    case Kind::kHook:
    case Kind::kCheckpoint:
      return inner == Kind::kCheckpoint || inner == Kind::kEvaluation;
    case Kind::kEvaluation:
      return false;
    case Kind::kPeers:
    case Kind::kStartUp:
      return inner != Kind::kOp && inner != Kind::kPeers;
    case Kind::kOp:
      return !is_in_stage_ || inner == Kind::kOp;
    default:
      return true;
  }
}

// Outside a step and a stage, ops only initialize variables.
bool Span::would_count(Kind kind) {
  const Scope* scope = current_scope;
  if (scope == nullptr || scope->track_ == nullptr) return false;
  return scope->innermost_ != nullptr ? scope->innermost_->takes(kind) : kind != Kind::kOp;
}

void Span::open() {
  if (!would_count(kind())) return;
  track_ = current_scope->track_;
  outer_ = std::exchange(current_scope->innermost_, this);
  is_in_stage_ = kind() == Kind::kStage || (outer_ != nullptr && outer_->is_in_stage_);
  start_ = ticks();
}

void Span::close() {
  const int64_t length = std::max<int64_t>(ticks() - start_, 0);
  current_scope->innermost_ = outer_;
  if (outer_ != nullptr && (kind() != Kind::kOp || outer_->kind() != Kind::kStage)) outer_->inner_ticks_ += length;
  track_->add({activity_, start_, length, bytes_}, is_in_stage_, length - inner_ticks_, count_);
}

void Span::share_out(int64_t count, FunctionRef<void(int64_t)> body) {
  const std::shared_ptr<Recorder> recorder = Scope::recorder_for_helpers();
  if (!recorder || current_scope->innermost_ == nullptr) return shared_for(count, body);
  const Activity& activity = current_scope->innermost_->activity_;
  const Span waiting(kWaitingForInput, /*count=*/0);
  shared_for(count, [&](int64_t i) {
    const Scope scope(recorder, Scope::kHelps);
    const Span part(activity, /*count=*/0);
    body(i);
  });
}

Scope::Scope(std::shared_ptr<Recorder> recorder, Role role) : recorder_(std::move(recorder)) {
  if (!may_be_recording() || (current_scope != nullptr && current_scope->recorder_ == recorder_)) return;
  if (recorder_) track_ = &recorder_->track_of_this_thread(role == kRunsSteps);
  outer_ = std::exchange(current_scope, this);
  is_entered_ = true;
}

Scope::~Scope() {
  if (is_entered_) current_scope = outer_;
}

std::shared_ptr<Recorder> Scope::recorder_for_helpers() {
  return may_be_recording() && Span::would_count(Kind::kStage) ? current_scope->recorder_ : nullptr;
}

}  // namespace reckon::timing
