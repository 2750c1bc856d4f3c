// Look-up tables. A table is filled when it is made and never changes, so it needs no initializing, and serves any
// graph, eager code and Dataset::map alike. Copies share it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "reckon/graph/tensor.h"

namespace reckon {

/// Two constant vectors of one length. Keys are strings or integers, and one may come again with the same value.
struct KeyValueTensorInitializer {
  Tensor keys;
  Tensor values;
};

/// What stands in place of a column's number.
struct TextFileIndex {
  static constexpr int64_t kWholeLine = -2;   ///< As a string.
  static constexpr int64_t kLineNumber = -1;  ///< As an int64, from 0.
};

/// An entry for each line of a file, which may have a byte order mark and CRLF. An empty line is an error.
struct TextFileInitializer {
  std::string filename;
  DType key_dtype = DType::kString;
  int64_t key_index = TextFileIndex::kWholeLine;
  DType value_dtype = DType::kInt64;
  int64_t value_index = TextFileIndex::kLineNumber;
  std::optional<int64_t> vocab_size = std::nullopt;  ///< Set: only this many lines, which the file must have.
  std::string delimiter = "\t";                      ///< The byte between columns.
  int64_t value_index_offset = 0;                    ///< Added to line numbers.
};

struct LookupEntries;

///   const StaticHashTable items({.filename = "items.txt"}, -1);
///   const Tensor ids = items.lookup(features.at("item"));
class StaticHashTable {
 public:
  /// `default_value` is a constant scalar, for keys that are not in the table.
  StaticHashTable(const KeyValueTensorInitializer& initializer, const Tensor& default_value);
  StaticHashTable(const TextFileInitializer& initializer, const Tensor& default_value);

  /// The value of each key, in the shape of `keys`.
  [[nodiscard]] Tensor lookup(const Tensor& keys) const;
  [[nodiscard]] RaggedTensor lookup(const RaggedTensor& keys) const { return {lookup(keys.values), keys.row_splits}; }
  /// The number of keys, as a constant int64.
  [[nodiscard]] Tensor size() const;

 private:
  std::shared_ptr<const LookupEntries> entries_;
};

/// A table of int64 ids, which hashes any other key to one of `num_oov_buckets` ids from its number of keys on.
class StaticVocabularyTable {
 public:
  StaticVocabularyTable(const KeyValueTensorInitializer& initializer, int64_t num_oov_buckets);
  StaticVocabularyTable(const TextFileInitializer& initializer, int64_t num_oov_buckets);

  [[nodiscard]] Tensor lookup(const Tensor& keys) const;
  [[nodiscard]] RaggedTensor lookup(const RaggedTensor& keys) const { return {lookup(keys.values), keys.row_splits}; }
  /// The number of keys and buckets, as a constant int64.
  [[nodiscard]] Tensor size() const;

 private:
  std::shared_ptr<const LookupEntries> entries_;
  int64_t num_oov_buckets_;
};

}  // namespace reckon
