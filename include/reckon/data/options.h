// The options of a Dataset's stages.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon {

/// For a number of calls or a buffer's size: leaves it to the library. It never changes the elements or their order.
inline constexpr int64_t kAutotune = -1;

struct ListFilesOptions {
  bool shuffle = true;                          ///< False: sorted by name.
  std::optional<uint64_t> seed = std::nullopt;  ///< As for `shuffle`.
};

struct MapOptions {
  /// How many elements may be worked on at once, up to `num_threads()`; kAutotune for that many. Their order and random
  /// numbers stay the same. Above 1, a block of up to 128 for each thread is read and mapped before its first is given,
  /// so keep 1 after an input that waits for the reader's answers.
  int64_t num_parallel_calls = 1;
};

struct InterleaveOptions {
  /// How many datasets take turns. TF's default is the number of cores, which makes the order depend on the machine.
  int64_t cycle_length = 16;
  int64_t block_length = 1;  ///< The elements of one turn.
  /// Other than 1, idle threads read ahead in the open datasets. The order stays the same.
  int64_t num_parallel_calls = 1;
};

struct ShuffleOptions {
  std::optional<uint64_t> seed = std::nullopt;  ///< Unset: follows from the session's seed.
  /// False: every epoch repeats the first order. So does every call of an Estimator on one model folder, in any mode,
  /// so `take` and `skip` after it split the rows for good.
  bool reshuffle_each_iteration = true;
};

struct BatchOptions {
  bool drop_remainder = false;  ///< Leave out a last batch that is short.
};

struct MapAndBatchOptions {
  bool drop_remainder = false;
  int64_t num_parallel_calls = kAutotune;
};

/// The shapes to pad to, without the batch's axis. A size of -1, like a shape that is left out, means the longest in
/// each batch. Either one for each dense tensor, in the order of `Nest::flatten`, or for some by their keys in a map:
///   {{-1, 17}, {}}    or    {{"sound", {-1, 17}}}    or, for the only tensor,    {-1, 17}
struct PaddedShapes {
  PaddedShapes() = default;
  PaddedShapes(std::initializer_list<Shape> shapes) : in_order(shapes) {}
  template <std::integral Size>
  PaddedShapes(std::initializer_list<Size> sizes) : in_order(1) {
    for (const Size size : sizes) in_order[0].push_back(size);
  }
  PaddedShapes(std::vector<Shape> shapes) : in_order(std::move(shapes)) {}
  PaddedShapes(const Shape& shape) : in_order{shape} {}
  template <class = void>  // A template, so that {{}} is one scalar's shape and not ambiguous.
  PaddedShapes(std::initializer_list<std::pair<const std::string, Shape>> shapes) : by_key(shapes) {}

  std::vector<Shape> in_order;
  std::map<std::string, Shape> by_key;
};

struct PaddedBatchOptions {
  PaddedShapes padded_shapes;
  /// Constant scalars, in the element's structure. One may stand for a whole part of it, and a map for the maps in a
  /// tuple. What is left out is padded with 0 or "".
  Nest padding_values;
  bool drop_remainder = false;
};

}  // namespace reckon
