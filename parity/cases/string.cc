#include <cmath>

#include "harness.h"
#include "reckon/ops/array.h"
#include "reckon/ops/encoding.h"
#include "reckon/ops/math.h"
#include "reckon/ops/strings.h"

namespace reckon::parity {
namespace {

const Family kFamily("string", [] {
  const Tensor lines = texts({"a, b,,c, ", "", " ", " x \t y\n z ", "word ", "né,e", ","});
  const Tensor words = texts({"abc", "Zürich", "añb", "[A-Z]@`{"}, {2, 2}),
               numbers = reals({1234.5678, -0.001, 1e20, NAN, -INFINITY});
  return Cases{
      {"string_split", {lines}, [](In x) { return string_split(x[0]); }},
      {"string_split_set", {lines}, [](In x) { return string_split(x[0], ", "); }},
      {"string_split_keeping_empty", {lines}, [](In x) { return string_split(x[0], ",", {.skip_empty = false}); }},
      {"string_split_bytes", {lines}, [](In x) { return string_split(x[0], ""); }},
      {"string_split_v2", {lines}, [](In x) { return string_split_v2(x[0], ", "); }},
      {"string_split_v2_spaces", {lines}, [](In x) { return string_split_v2(x[0]); }},
      {"string_split_v2_limited",
       {lines},
       [](In x) {
         return Nest::tuple(
             {string_split_v2(x[0], ",", {1}), string_split_v2(x[0], "", {1}), string_split_v2(x[0], "", {0})});
       }},
      {"string_join", {words}, [](In x) { return string_join({x[0], "and", x[0]}, ", "); }},
      {"string_length",
       {lines},
       [](In x) { return tuple_of({string_length(x[0]), string_length(x[0], StringUnit::kUtf8Char)}); }},
      {"substr",
       {words},
       [](In x) {
         return tuple_of({substr(x[0], 1, 2), substr(x[0], -3, 2), substr(x[0], 3, 9), substr(x[0], 1, -1)});
       }},
      {"substr_characters",
       {words},
       [](In x) {
         return tuple_of({substr(x[0], 1, 2, StringUnit::kUtf8Char), substr(x[0], -2, 5, StringUnit::kUtf8Char)});
       }},
      {"lower", {words}, [](In x) { return lower(x[0]); }},
      {"lower_characters",
       {texts({"ÉCOLE Ǆ", "ΟΔΟΣ, Σ ΣΑΣ", "İSTANBUL", "МИР 東京 𐐀"}, {2, 2})},
       [](In x) { return lower(x[0], StringUnit::kUtf8Char); }},
      {"upper", {words}, [](In x) { return upper(x[0]); }},
      {"strip", {lines}, [](In x) { return strip(x[0]); }},
      {"regex_replace", {lines}, [](In x) { return regex_replace(x[0], R"((\w),\s*)", R"(<\1\0>)"); }},
      {"regex_replace_literal",
       {lines},
       [](In x) {
         return tuple_of({regex_replace(x[0], ", ", ","), regex_replace(x[0], ",", ",,", {.replace_global = false})});
       }},
      {"regex_replace_nothing",
       {words},
       [](In x) { return tuple_of({regex_replace(x[0], "", "-"), regex_replace(x[0], "b*", "-", {false})}); }},
      {"regex_full_match", {words}, [](In x) { return regex_full_match(x[0], "[a-z].{2}"); }},
      {"string_to_number",
       {texts({"1", " -2.5 ", "+1e3", ".5", "inf", "nan", "1e99"})},
       [](In x) { return string_to_number(x[0]); }},
      {"string_to_integer",
       {texts({"007", " -3", "9007199254740993"})},
       [](In x) { return string_to_number(x[0], DType::kInt64); }},
      {"as_string",
       {numbers, ints({-3, 40}), flags({true, false})},
       [](In x) { return tuple_of({as_string(x[0]), as_string(x[1]), as_string(x[2])}); }},
      {"as_string_floats",
       {numbers},
       [](In x) { return tuple_of({as_string(x[0], {2, true}), as_string(x[0], {.shortest = true, .width = 9})}); }},
      {"as_string_filled", {longs({-3, 12345})}, [](In x) { return as_string(x[0], {.width = 4, .fill = "0"}); }},
      {"join_rows", {lines}, [](In x) { return join_rows(string_split_v2(x[0], ","), "-"); }},
      {"substr_each",
       {words},
       [](In x) {
         return tuple_of({substr_each(x[0], ones_like(string_length(x[0])), string_length(x[0]) - 2),
                          substr_each(x[0], ints({-2, 1}), ints({-1, 1}), StringUnit::kUtf8Char)});
       }},
      {"cross_hashed",
       {lines},
       [](In x) { return cross_hashed({string_split(x[0]), string_split(x[0], ",")}, {.num_buckets = 1000}); }},
      {"base64",
       {words},
       [](In x) {
         return tuple_of({encode_base64(x[0]), encode_base64(x[0], {.pad = true}), decode_base64(encode_base64(x[0]))});
       }},
      {"serialize_tensor",
       {words, longs({-3, 12345})},
       [](In x) {
         return tuple_of(
             {serialize_tensor(x[0]), serialize_tensor(x[1]), parse_tensor(serialize_tensor(x[0]), DType::kString)});
       }},
      {"string_to_hash_bucket", {lines}, [](In x) { return string_to_hash_bucket(x[0], 1000); }},
      {"string_to_hash_bucket_fast", {lines}, [](In x) { return string_to_hash_bucket_fast(x[0], 1000); }},
  };
});

}  // namespace
}  // namespace reckon::parity
