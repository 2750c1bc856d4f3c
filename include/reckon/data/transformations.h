// Stages that fewer pipelines need. Functions are traced once, as that of `Dataset::map` is. Training resumes after
// `scan`, `sliding_window_batch` and `group_by_window` by reading their input again from the start of its pass.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

#include "reckon/data/dataset.h"

namespace reckon {

/// The elements before the first for which `predicate` gives false.
Dataset take_while(const Dataset& input, const ElementFn<Tensor>& predicate);

/// `fn` takes a tuple of the state and an element, and gives one of the next state and the element to yield.
/// The state is constant at first, and keeps its structure, dtypes and static shapes.
Dataset scan(const Dataset& input, const Nest& initial_state, const ElementFn<Nest>& fn);

/// The last element: eagerly its values, and in a graph tensors for which each run reads the whole dataset.
/// Throws InvalidArgument if there is none, or more than one where it must be the only one.
Nest last_element(const Dataset& dataset);
Nest get_single_element(const Dataset& dataset);

struct WindowOptions {
  int64_t shift = 1;   ///< From one window's first element to the next one's.
  int64_t stride = 1;  ///< From one element of a window to the next.
  bool drop_remainder = false;
};
/// Batches that may overlap, as a model of a time series needs them.
Dataset sliding_window_batch(const Dataset& input, int64_t size, const WindowOptions& options = {});

/// Collects the elements by the int64 scalar that `key_fn` gives. Once a key has as many as `window_size_fn` gives for
/// it, and for those that are left at the end, yields the elements that `reduce_fn` makes of the key and of them.
Dataset group_by_window(const Dataset& input, const ElementFn<Tensor>& key_fn,
                        const std::function<Dataset(const Tensor& key, const Dataset& window)>& reduce_fn,
                        const std::function<Tensor(const Tensor& key)>& window_size_fn);

struct ChooseOptions {
  bool stop_on_empty_dataset = true;  ///< False: passes over a choice of one that has ended, until all have.
};
/// For each integer of `choices`, the next element of that one of `datasets`.
Dataset choose_from_datasets(const std::vector<Dataset>& datasets, const Dataset& choices,
                             const ChooseOptions& options = {});

struct IgnoreErrorsOptions {
  bool log_warning = false;
  std::function<bool(const std::exception&)> is_fatal;  ///< Picks errors to pass on all the same.
};
/// Leaves out each element that throws, and the rest of a damaged file. An error that reading cannot get past is
/// thrown.
Dataset ignore_errors(const Dataset& input, const IgnoreErrorsOptions& options = {});

/// From the lines of delimited text to its records, for `decode_csv`: a line that ends within quotes goes on in the
/// next.
Dataset join_quoted_lines(const Dataset& lines);

/// The same elements, which a session makes only when a run asks for one. It is for an input that waits for the answer
/// to its last element.
Dataset on_demand(const Dataset& input);

}  // namespace reckon
