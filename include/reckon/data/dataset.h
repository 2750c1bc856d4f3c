#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reckon/data/element.h"
#include "reckon/data/filenames.h"
#include "reckon/data/nest_iterator.h"
#include "reckon/data/options.h"

namespace reckon {

class Resource;
class Stage;

/// Gives the next element, or nothing at the end.
using Generator = std::function<std::optional<Nest>()>;

/// One pass over a dataset. Copies share its position.
class Iterator {
 public:
  /// Eagerly the next element, and in a graph tensors that hold the next one in each run; two calls take two.
  /// Throws OutOfRange at the end. After any other exception, each later element throws that one again.
  [[nodiscard]] Nest get_next() const;

 private:
  friend class Dataset;
  Iterator(std::shared_ptr<const Stage> stage, std::shared_ptr<Resource> stream)
      : stage_(std::move(stage)), stream_(std::move(stream)) {}

  std::shared_ptr<const Stage> stage_;
  std::shared_ptr<Resource> stream_;
};

/// A recipe for a stream of nests. It never changes: each method returns a new recipe, and each iteration starts
/// anew. A Session or an Estimator reads it ahead of the step, on another thread, without being asked.
///   auto train = csv_dataset("iris.csv", {.label = "species"}).shuffle(1000).repeat().batch(32);
///
/// `map`, `filter`, `flat_map` and `interleave` call their function once, at once, to trace its ops. Their `host_`
/// twins, like `from_generator`, keep theirs and call it for each element, with tensors that have values. That happens
/// later and on any thread, so it must own what it captures, or that must outlive the iteration. What it throws reaches
/// the reader, after the elements before it.
class Dataset {
 public:
  /// One element. The tensors of this and the next three must be constants, or come from the element of a `flat_map`.
  static Dataset from_tensors(const Nest& tensors);
  /// One element for each row of the tensors, which must have equally many rows.
  /// A ragged tensor gives ragged tensors of one row.
  static Dataset from_tensor_slices(const Nest& tensors);
  /// int64 scalars from `start`, or from 0, up to but not including `stop`.
  static Dataset range(const Tensor& stop);
  static Dataset range(const Tensor& start, const Tensor& stop, const Tensor& step = 1);
  /// Each pass gets a new generator from `make_generator`. Training resumes by running one up to where it had been.
  ///   from_generator([] { return [i = 0]() mutable -> std::optional<Nest> { ... }; }, tensor_spec({-1}))
  static Dataset from_generator(std::function<Generator()> make_generator, const Nest& output_signature);
  /// The paths that match now, as string scalars. Throws NotFound if there is none.
  static Dataset list_files(const Filenames& file_pattern, const ListFilesOptions& options = {});
  /// Tuples, or maps, of an element from each dataset, until one of them ends.
  static Dataset zip(const std::vector<Dataset>& datasets);
  static Dataset zip(std::initializer_list<std::pair<const std::string, Dataset>> datasets);
  static Dataset zip(const Dataset& first, const Dataset& second) { return zip(std::vector{first, second}); }

  /// Runs the traced ops on each element. Random ones differ by element and by epoch. It is fastest after `batch`.
  [[nodiscard]] Dataset map(const ElementFn<Nest>& fn, const MapOptions& options = {}) const;
  /// `output_signature` is a nest of `tensor_spec`s, which each result must fit.
  [[nodiscard]] Dataset host_map(const ElementFn<Nest>& fn, const Nest& output_signature,
                                 const MapOptions& options = {}) const;
  /// Keeps the elements for which `predicate` gives a true scalar.
  [[nodiscard]] Dataset filter(const ElementFn<Tensor>& predicate) const;
  [[nodiscard]] Dataset host_filter(const ElementFn<Tensor>& predicate) const;
  /// Makes a dataset of each element, and gives their elements, one dataset after the other.
  [[nodiscard]] Dataset flat_map(const ElementFn<Dataset>& fn) const;
  [[nodiscard]] Dataset host_flat_map(const ElementFn<Dataset>& fn, const Nest& output_signature) const;
  /// The same, but several of the datasets take turns.
  ///   Dataset::list_files("part-*").interleave([](const Nest& path) { return text_line_dataset(path).skip(1); })
  [[nodiscard]] Dataset interleave(const ElementFn<Dataset>& fn, const InterleaveOptions& options = {}) const;
  [[nodiscard]] Dataset host_interleave(const ElementFn<Dataset>& fn, const Nest& output_signature,
                                        const InterleaveOptions& options = {}) const;

  /// Stacks elements along a new first axis. Ragged tensors have their rows joined instead.
  /// Iterating throws ResourceExhausted if a batch passes 2²⁴ elements, or does not fit in memory.
  [[nodiscard]] Dataset batch(int64_t batch_size, const BatchOptions& options = {}) const;
  /// Pads each dense tensor at the end of its axes first. One that is larger than its padded shape is an error.
  [[nodiscard]] Dataset padded_batch(int64_t batch_size, const PaddedBatchOptions& options = {}) const;
  [[nodiscard]] Dataset map_and_batch(const ElementFn<Nest>& fn, int64_t batch_size,
                                      const MapAndBatchOptions& options = {}) const;
  /// Slices each element as `from_tensor_slices` does.
  [[nodiscard]] Dataset unbatch() const;

  /// Yields the elements in random order, holding at most `buffer_size` of them in memory.
  /// The order is uniform only if the whole dataset fits.
  [[nodiscard]] Dataset shuffle(int64_t buffer_size, const ShuffleOptions& options = {}) const;
  /// `count` passes over the elements; unset or -1, for ever.
  [[nodiscard]] Dataset repeat(std::optional<int64_t> count = std::nullopt) const;
  /// A count of -1 means all.
  [[nodiscard]] Dataset take(int64_t count) const;
  [[nodiscard]] Dataset skip(int64_t count) const;
  /// Element `index`, and every `num_shards`th after it.
  [[nodiscard]] Dataset shard(int64_t num_shards, int64_t index) const;
  /// These elements and then those of `other`, which must have the same structure and dtypes.
  [[nodiscard]] Dataset concatenate(const Dataset& other) const;
  /// Tuples of an int64 count and the element.
  [[nodiscard]] Dataset enumerate(int64_t start = 0) const;

  /// Has an idle thread keep up to `buffer_size` elements ready, and 4096 at most. That is what overlaps an eager loop
  /// with its input. A session reads ahead anyway, and gains only if a third thread can run the stages before this.
  [[nodiscard]] Dataset prefetch(int64_t buffer_size = kAutotune) const;
  /// Keeps the elements of the first whole pass in memory, for all later passes and iterations of this dataset and its
  /// copies. Throws Unimplemented if a file is named.
  [[nodiscard]] Dataset cache(const std::string& filename = "") const;

  template <std::invocable<const Dataset&> F>
  [[nodiscard]] Dataset apply(F&& transformation) const {
    return transformation(*this);
  }

  /// The structure of an element, as `tensor_spec`s.
  [[nodiscard]] Nest element_spec() const;

  /// One that is made in a graph starts anew in each session.
  [[nodiscard]] Iterator make_one_shot_iterator() const;
  /// In a graph: tensors that hold the next element in each run. Each call starts an iteration of its own.
  [[nodiscard]] Nest get_next() const;

  /// Iterates at once, without a graph. Each iteration of one dataset counts as another epoch.
  [[nodiscard]] NestIterator begin() const;
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }

  /// Opaque outside the library.
  explicit Dataset(std::shared_ptr<const Stage> stage) : stage_(std::move(stage)) {}
  [[nodiscard]] const std::shared_ptr<const Stage>& stage() const { return stage_; }

 private:
  std::shared_ptr<const Stage> stage_;
};

/// For `Dataset::apply`, as TF 1 has it.
std::function<Dataset(const Dataset&)> map_and_batch(const ElementFn<Nest>& fn, int64_t batch_size,
                                                     const MapAndBatchOptions& options = {});

}  // namespace reckon
