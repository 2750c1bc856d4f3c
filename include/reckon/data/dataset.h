#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "reckon/data/nest_iterator.h"
#include "reckon/graph/nest.h"

namespace reckon {

class Stage;

struct ShuffleOptions {
  std::optional<uint64_t> seed = std::nullopt;  ///< Unset: follows from the session's seed.
  bool reshuffle_each_iteration = true;         ///< False: every epoch repeats the first order.
};

struct BatchOptions {
  bool drop_remainder = false;  ///< Leave out a last batch that is short.
};

/// A recipe for a stream of nests. It never changes: each method returns a new recipe, and each iteration starts
/// anew. A Session or an Estimator reads it ahead of the step, on another thread, without being asked.
///   auto train = csv_dataset("iris.csv", {.label = "species"}).shuffle(1000).repeat().batch(32);
class Dataset {
 public:
  explicit Dataset(std::shared_ptr<const Stage> stage) : stage_(std::move(stage)) {}

  /// One element for each row of the tensors, which must be constants with equally many rows.
  /// A ragged tensor gives ragged tensors of one row.
  static Dataset from_tensor_slices(const Nest& tensors);

  /// `fn` is called once, here, to trace its ops, which then run for each element. It is fastest after `batch`.
  [[nodiscard]] Dataset map(const std::function<Nest(const Nest&)>& fn) const;
  /// Keeps the elements for which `predicate`, traced like `map`'s function, gives a true scalar.
  [[nodiscard]] Dataset filter(const std::function<Tensor(const Nest&)>& predicate) const;
  /// Yields the elements in random order, holding at most `buffer_size` of them in memory.
  /// The order is uniform only if the whole dataset fits.
  [[nodiscard]] Dataset shuffle(int64_t buffer_size, const ShuffleOptions& options = {}) const;
  /// `count` passes over the elements; unset, for ever.
  [[nodiscard]] Dataset repeat(std::optional<int64_t> count = std::nullopt) const;
  /// Stacks elements along a new first axis. Ragged tensors have their rows joined instead.
  /// Iterating throws ResourceExhausted if a batch passes 2²⁴ elements, or does not fit in memory.
  [[nodiscard]] Dataset batch(int64_t batch_size, const BatchOptions& options = {}) const;
  [[nodiscard]] Dataset take(int64_t count) const;
  [[nodiscard]] Dataset skip(int64_t count) const;

  /// In a graph: tensors that hold the next element in each run. Each call starts an iteration of its own.
  [[nodiscard]] Nest get_next() const;

  /// Iterates at once, without a graph.
  [[nodiscard]] NestIterator begin() const;
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

 private:
  std::shared_ptr<const Stage> stage_;
};

}  // namespace reckon
