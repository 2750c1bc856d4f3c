// Ops on strings, element by element unless stated.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

struct StringSplitOptions {
  bool skip_empty = true;
};
/// TF 1's string_split: a row for each string of a scalar or vector, cut at each byte that is among `delimiters`.
/// Without any, each byte is a piece.
RaggedTensor string_split(const Tensor& strings, std::string_view delimiters = " ",
                          const StringSplitOptions& options = {});

struct StringSplitV2Options {
  int64_t maxsplit = -1;  ///< The most cuts in one string. Negative: no limit.
};
/// tf.strings.split: cuts at the whole of `separator`, and keeps empty pieces. Without one, cuts at runs of white
/// space.
RaggedTensor string_split_v2(const Tensor& strings, std::string_view separator = "",
                             const StringSplitV2Options& options = {});

/// Joins tensors of one shape, and scalars.
Tensor string_join(const Tensors& parts, std::string_view separator = "");
/// A string for each row.
Tensor join_rows(const RaggedTensor& rows, std::string_view separator = "");

enum class StringUnit { kByte, kUtf8Char };
/// As int32.
Tensor string_length(const Tensor& strings, StringUnit unit = StringUnit::kByte);
/// At most `len` units from `pos`, which counts from the end if negative, and must not lie outside the string. A
/// negative `len` takes the rest.
Tensor substr(const Tensor& strings, int64_t pos, int64_t len, StringUnit unit = StringUnit::kByte);
/// The same with a `pos` and a `len` for each string. All three are broadcast.
Tensor substr_each(const Tensor& strings, const Tensor& pos, const Tensor& len, StringUnit unit = StringUnit::kByte);

/// By bytes it knows only ASCII's letters. By characters it is TF's with the encoding "utf-8".
Tensor lower(const Tensor& strings, StringUnit unit = StringUnit::kByte);
/// These two know only ASCII's letters and white space.
Tensor upper(const Tensor& strings);
Tensor strip(const Tensor& strings);

struct RegexReplaceOptions {
  bool replace_global = true;  ///< False: only the first match.
};
/// `pattern` is in RE2's syntax, and \0 to \9 in `rewrite` stand for the match and its groups.
Tensor regex_replace(const Tensor& strings, std::string_view pattern, std::string_view rewrite,
                     const RegexReplaceOptions& options = {});
Tensor regex_full_match(const Tensor& strings, std::string_view pattern);

/// Reads decimal numbers, which may have white space around them. Any other string is an error.
Tensor string_to_number(const Tensor& strings, DType out_type = DType::kFloat32);

struct AsStringOptions {
  int precision = -1;       ///< For floats, as in printf. Negative: 6.
  bool scientific = false;  ///< printf's %e.
  bool shortest = false;    ///< printf's %g.
  int width = -1;           ///< The least length of a number.
  std::string fill;         ///< One of printf's flags, such as "0".
};
/// Writes numbers and booleans.
Tensor as_string(const Tensor& x, const AsStringOptions& options = {});

/// An int64 in [0, num_buckets), the same as TF's.
Tensor string_to_hash_bucket_fast(const Tensor& strings, int64_t num_buckets);
/// The same by TF's older hash, which gives other buckets.
Tensor string_to_hash_bucket(const Tensor& strings, int64_t num_buckets);

struct CrossHashedOptions {
  int64_t num_buckets = 0;  ///< 0: as many as int64 has room for.
  uint64_t hash_key = 0xDECAFCAFFE;
};
/// In each row, an int64 for each combination of a string or integer from each key, with the last changing fastest.
RaggedTensor cross_hashed(const std::vector<RaggedTensor>& keys, const CrossHashedOptions& options = {});

}  // namespace reckon
