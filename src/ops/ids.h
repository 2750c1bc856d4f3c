// From raw values to categorical ids, exactly as TF's feature columns do it. Keys are strings or int64.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ops/vocabulary.h"
#include "reckon/graph/tensor.h"

namespace reckon {

// These five ops keep the shape of their input.

Tensor hash_bucket(const Tensor& keys, int64_t buckets);

struct UnknownKeys {
  int64_t default_id = -1;
  int64_t buckets = 0;  ///< If positive, they are hashed into this many ids after the vocabulary's.
  std::string error;    ///< If not empty, they are an error: the subject, the key and then this.
  std::string subject;  ///< By default "The label".
};
Tensor lookup_ids(const Tensor& keys, std::shared_ptr<const Vocabulary> vocabulary, const UnknownKeys& unknown);
/// Of such a node.
std::string subject_of_unknown_keys(const Attrs& attrs);

/// For each float32, how many of the sorted boundaries it has reached. The rows of a matrix number their buckets on
/// from column to column, so that each has ids of its own.
Tensor bucketize(const Tensor& numbers, const std::vector<float>& boundaries);

/// `ids`, with `default_id` for those outside [0, limit).
Tensor bound_ids(const Tensor& ids, int64_t limit, int64_t default_id);

struct Bounds {
  double lowest;
  double highest;
  bool whole = false;  ///< Fractions are outside it too.
};
/// `numbers` as they are. One outside the range is an error: `before`, the number, and `after`.
Tensor check_range(const Tensor& numbers, const Bounds& range, const std::string& before, const std::string& after);

/// One id for each combination of a value from each key, with the last key changing fastest.
RaggedTensor cross(const std::vector<RaggedTensor>& keys, int64_t buckets, uint64_t hash_key);

/// `hash_bucket` of `drop_missing`, in one op. Only a pass makes it.
RaggedTensor hash_present(const Tensor& strings, int64_t buckets);

}  // namespace reckon
