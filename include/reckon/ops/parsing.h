// Ops that turn the records of a file into tensors.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon {

struct DecodeCsvOptions {
  char field_delim = ',';
  bool use_quote_delim = true;  ///< False: quotes are ordinary text.
  std::string na_value;         ///< A field that is exactly this takes the default, as an empty one does.
  /// The fields to give, rising from 0, one for each default. A record may then go on after the last of them.
  std::vector<int64_t> select_cols;
};

/// Splits records of delimited text. Gives a tensor for each field, of the shape of `records` and the dtype of its
/// default: int32, int64, float32, float64 or string. Strings keep their spaces, and numbers ignore them.
/// Throws InvalidArgument, with the field and the record, for a bad number or another count of fields.
///   Tensors cells = decode_csv(line, {0, "", 0.0, no_default(DType::kInt64)});
Tensors decode_csv(const Tensor& records, const Tensors& record_defaults, const DecodeCsvOptions& options = {});
/// An empty tensor, which as a default makes the field required.
Tensor no_default(DType dtype);

struct DecodeRawOptions {
  bool little_endian = true;
  /// Cuts each string to this many bytes, or pads it with zeros. Unset: all must be equally long.
  std::optional<int64_t> fixed_length = std::nullopt;
};

/// Reads the bytes of each string as numbers, along a new last axis.
Tensor decode_raw(const Tensor& input_bytes, DType out_type, const DecodeRawOptions& options = {});

/// The contents of a file, as a string scalar. The file is read each time that the op runs.
Tensor read_file(const Tensor& filename);

/// A feature with exactly as many values in each example as `shape` has elements.
struct FixedLenFeature {
  Shape shape;
  DType dtype = DType::kFloat32;  ///< kFloat32, kInt64 or kString: what an Example can hold.
  /// For an example without the feature: a constant with that many elements, or one for all. Unset: it is required.
  Tensor default_value;
};

/// A feature with any number of values. It is parsed into a RaggedTensor, where TF gives a SparseTensor.
struct VarLenFeature {
  DType dtype = DType::kFloat32;
};

/// Any number of steps, each with as many values as `shape` has elements. The steps lie along a new axis before
/// `shape`, and in a batch the shorter sequences are padded.
struct FixedLenSequenceFeature {
  Shape shape;
  DType dtype = DType::kFloat32;
  /// Whether an example without the feature has no steps, or is an error. It must be true in `parse_example`.
  bool allow_missing = false;
  /// What `parse_example` pads with: a constant of one element. Unset, and for a feature list: 0 or "".
  Tensor default_value;
};

using FeatureSpec = std::variant<FixedLenFeature, VarLenFeature, FixedLenSequenceFeature>;
using ParseSpec = std::map<std::string, FeatureSpec>;

/// Parses a vector of serialized Examples into a map with a row for each, or a scalar as `parse_single_example` does.
/// Throws InvalidArgument for bytes that are not an Example, and for a feature that does not fit its spec.
///   parse_example(batch, {{"age", FixedLenFeature{{}, DType::kInt64}}, {"tags", VarLenFeature{DType::kString}}})
Nest parse_example(const Tensor& serialized, const ParseSpec& features);
/// The same for one Example, without the first axis. A ragged feature has one row, so that `batch` can join them.
Nest parse_single_example(const Tensor& serialized, const ParseSpec& features);

/// Two maps, to take apart or to use as a tuple.
struct ParsedSequenceExample {
  Nest context;
  Nest feature_lists;

  operator Nest() const { return Nest::tuple({context, feature_lists}); }
};

/// Parses one serialized SequenceExample. Its context is read as `parse_single_example` reads an Example. Each of
/// `sequence_features` is a FixedLenSequenceFeature, or a VarLenFeature, which gives a ragged row for each step.
///   auto [context, lists] = parse_single_sequence_example(record, {{"user", FixedLenFeature{{}, DType::kInt64}}},
///                                                         {{"ratings", FixedLenSequenceFeature{}}});
ParsedSequenceExample parse_single_sequence_example(const Tensor& serialized, const ParseSpec& context_features = {},
                                                    const ParseSpec& sequence_features = {});

struct ParsedSequenceExamples {
  Nest context;
  Nest feature_lists;
  Nest lengths;  ///< For each feature list, the steps of each example before padding, as int64.

  operator Nest() const { return Nest::tuple({context, feature_lists, lengths}); }
};

/// The same for a vector of them. Each feature list is padded to its longest sequence. That holds for a VarLenFeature
/// too: with `steps` in the longest, step t of example b is row b * steps + t.
ParsedSequenceExamples parse_sequence_example(const Tensor& serialized, const ParseSpec& context_features = {},
                                              const ParseSpec& sequence_features = {});

}  // namespace reckon
