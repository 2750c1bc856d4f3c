// TF 1's iterators, which can start again, and datasets that depend on what is fed to them.
//   const LateArguments late;
//   const Dataset rows = Dataset::from_tensor_slices(fed).batch(32);
//   const auto iterator = SessionIterator::from_structure(rows.element_spec());
//   session.run(iterator.make_initializer(rows), {{fed, table}});
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "reckon/data/dataset.h"

namespace reckon {

/// While it lives, a dataset may be made from any tensor of the graph, and its functions may use any. Those are
/// computed when an iteration starts. Only a SessionIterator or `last_element` can read such a dataset.
class LateArguments {
 public:
  LateArguments();

 private:
  std::shared_ptr<void> scope_;
};

/// `make(count)`, for an integer scalar that may be a late argument, or come from the element of a `flat_map`. `make`
/// adds stages without functions to datasets that exist, and is kept. The static shapes are what the results for
/// `examples` have in common.
///   with_count(size, [rows](int64_t n) { return rows.batch(n); })
Dataset with_count(const Tensor& count, const std::function<Dataset(int64_t)>& make,
                   const std::vector<int64_t>& examples = {1, 2});

/// An iterator of the graph that is being built, which has a position in each session.
class SessionIterator {
 public:
  /// Needs no initializer, so late arguments cannot depend on placeholders or variables.
  static SessionIterator one_shot(const Dataset& dataset);
  /// Reads the dataset of whichever initializer ran last. Its position is not saved with checkpoints.
  static SessionIterator from_structure(const Nest& element_spec);
  /// In each run, reads the iterator whose `string_handle` is the value of `handle`.
  static SessionIterator from_string_handle(const Tensor& handle, const Nest& element_spec);

  /// An op that starts it on `dataset`. Only for one that `from_structure` made.
  [[nodiscard]] Tensor make_initializer(const Dataset& dataset) const;
  /// A string scalar, whose value stands for this iterator in the session that computed it.
  [[nodiscard]] Tensor string_handle() const;
  [[nodiscard]] Nest get_next() const;

 private:
  SessionIterator(Nest structure, std::shared_ptr<Resource> resource, Tensor handle = {})
      : structure_(std::move(structure)), resource_(std::move(resource)), handle_(std::move(handle)) {}

  Nest structure_;
  std::shared_ptr<Resource> resource_;
  Tensor handle_;
};

}  // namespace reckon
