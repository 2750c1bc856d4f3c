#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "base/spans.h"
#include "graph/op.h"
#include "runtime/program.h"
#include "runtime/resource_store.h"
#include "runtime/spare_buffers.h"

namespace reckon {

/// A program made ready to run: a flat list of kernels, each with its inputs and resources already found. Buffers only
/// grow, so runs with steady shapes allocate nothing. One thread at a time may use it.
class Plan {
 public:
  /// `store` must outlive the plan.
  Plan(const Program& program, ResourceStore& store);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// `results` gets the program's fetches, and its old buffers are reused. `run_number` selects the random numbers.
  void run(const Values& feeds, Values& results, uint64_t run_number = 0);

  /// The ops of the steps, in order.
  [[nodiscard]] std::vector<std::string_view> ops() const;

 private:
  struct Step {
    KernelArgs args;
    std::vector<Slot*> last_uses;  // Slots that no later step reads.
    std::vector<SpareBuffers::Borrower*> borrows;
    std::vector<SpareBuffers::Borrower*> returns;

    void run(SpareBuffers& spares) {
      for (const auto* borrower : borrows) spares.lend(*borrower);
      args.node().op->kernel(args);
      for (auto* borrower : returns) spares.take_back(*borrower);
      for (Slot* slot : last_uses) slot->release();
    }
  };
  struct Fetch {
    const Value* value;
    Slot* own_slot;  // If the value can be handed over instead of copied.
  };

  void run_timed();
  void release_all();

  std::vector<NodePtr> nodes_;
  RunSeed seed_;
  std::vector<Slot> feeds_;
  std::deque<Step> steps_;
  std::vector<timing::Activity> activities_;  // One for each step, once a run has been timed.
  SpareBuffers spares_;
  std::deque<SpareBuffers::Borrower> borrowers_;
  std::vector<Fetch> fetches_;
  std::vector<Slot*> fetched_slots_;
};

/// The value of a tensor that depends on constants alone. Throws InvalidArgument, naming `what`, for any other.
Value evaluate_constant(const Tensor& tensor, std::string_view what);

}  // namespace reckon
