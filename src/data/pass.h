// What a cursor is told at the start of each pass.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <string_view>

#include "base/random.h"
#include "graph/node.h"

namespace reckon {

/// Lets whoever reads ahead call off an element that nobody wants any more, since making one can take for ever: a
/// filter may reject all the rest of an endless input.
struct Cancellation {
  struct Cancelled : std::exception {};

  std::atomic<bool> is_set = false;
  std::atomic<const Cancellation*> outer = nullptr;
};

using Bindings = std::map<TensorId, Value>;

/// One trainer's part of an input that several train on. data/shares.h says how the rows are divided.
struct InputShare {
  int64_t index = 0;
  int64_t count = 1;
  bool in_step = false;  ///< Each step takes one batch from every share.

  bool operator==(const InputShare&) const = default;
};

struct Pass {
  // These two select the random numbers.
  uint64_t seed = 0;
  uint64_t epoch = 0;
  /// For an order that must be the same in every call, mode and place in the pipeline.
  uint64_t run_seed = 0;
  bool is_eager = false;
  const Cancellation* cancellation = nullptr;
  /// Inside a flat_map, the values of the deferred arguments.
  std::shared_ptr<const Bindings> bindings;
  /// Only `repeat_in_shares` looks at it.
  InputShare share;
  /// What that asks of the table under it. For a share that is in step, the table gives all its rows.
  InputShare table_share;

  /// What a stage that draws numbers, or has several inputs, passes on, so that the stages before it draw others.
  [[nodiscard]] Pass for_input(uint64_t input = 0) const {
    Pass pass = *this;
    pass.seed = RandomStream(seed).bits(input);
    return pass;
  }

  /// For each round of a loop that may never yield, and before each call of a user's function.
  void stop_if_cancelled() const {
    for (const Cancellation* next = cancellation; next != nullptr; next = next->outer) {
      if (next->is_set) throw Cancellation::Cancelled();
    }
  }
};

/// A tensor that a stage is made from. It is a constant, unless the function of a flat_map is being traced: there it
/// may depend on the element, and is then deferred. So one traced dataset serves all the elements, with a pass for
/// each.
class Argument {
 public:
  /// While it lives, arguments on this thread may be deferred.
  class Deferral {
   public:
    Deferral();
    ~Deferral();
    Deferral(const Deferral&) = delete;
    Deferral& operator=(const Deferral&) = delete;
  };

  /// Throws InvalidArgument, naming `what`, for a tensor that has no value and cannot be deferred.
  Argument(const Tensor& tensor, std::string_view what);

  [[nodiscard]] bool is_deferred() const { return !tensor_.has_value(); }
  /// A constant, unless it is deferred.
  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  [[nodiscard]] const Value& in(const Pass& pass) const {
    return is_deferred() ? pass.bindings->at(id_of(tensor_)) : value_of(tensor_);
  }

 private:
  Tensor tensor_;
};

using Arguments = std::vector<Argument>;

Arguments to_arguments(const Tensors& tensors, std::string_view what);
Tensors deferred_among(const Arguments& arguments);

}  // namespace reckon
