// Ops on text.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

// From printf's format: "%", a flag, a width, a precision, and the conversion.
Output lower_as_string(const Site& n) {
  const std::string& format = n.text("format");
  const size_t width = format.find_first_not_of(" +-0#", 1), point = format.find('.');
  const auto number_at = [&](size_t at) { return int64_t{std::strtol(&format[at], nullptr, 10)}; };
  AttrValues attrs{
      {"fill", format.substr(1, width - 1)}, {"scientific", format.back() == 'e'}, {"shortest", format.back() == 'g'}};
  if (number_at(width) > 0) attrs["width"] = number_at(width);
  if (point != std::string::npos) attrs["precision"] = number_at(point + 1);
  return op("AsString", {n[0]}, attrs);
}

Output lower_to_number(const Site& n) {
  if (is_floating(n.dtype())) return op("StringToNumber", {n[0]}, {{"out_type", n.dtype()}});
  // We also take "+7" and "7.0".
  const Output digits = op("StaticRegexReplace", {n[0]},
                           {{"pattern", R"(^\s*(?:\+(\d+)|(-?\d+))(?:\.0*)?\s*$)"}, {"rewrite", R"(\1\2)"}});
  const Output number = op("StringToNumber", {digits}, {{"out_type", std::max(n.dtype(), DType::kInt32)}});
  if (n.dtype() != DType::kUInt8) return number;
  const Output byte = cast(number, DType::kUInt8);
  return checked(byte, op("Equal", {cast(byte, DType::kInt32), number}), "StringToNumber:", n[0],
                 "is not a number that uint8 can hold.");
}

// TF gives a sparse tensor, whose indices start with the rows.
Outputs lower_string_split(const Site& n) {
  const AttrValues attrs = n.name() == "StringSplit"
                               ? AttrValues{{"skip_empty", n.flag("skip_empty")}}
                               : AttrValues{{"maxsplit", std::clamp<int64_t>(n.integer("maxsplit"), -1,
                                                                             std::numeric_limits<int32_t>::max())}};
  const Outputs pieces = multi_op(n.name(), {flatten(n[0]), n.text("separator")}, attrs);
  const Output rows = op("GatherV2", {pieces[0], 0, 1});
  const Output lengths =
      op("UnsortedSegmentSum", {op("Fill", {shape_of(rows), longs(1)}), rows + 1, size_of(n[0]) + 1});
  return {pieces[1], op("Cumsum", {lengths, 0})};
}

AttrValues unit_attr(const Site& n) { return {{"unit", n.flag("utf8") ? "UTF8_CHAR" : "BYTE"}}; }

Output lower_substr(const Site& n) {
  constexpr int64_t kLongest = std::numeric_limits<int32_t>::max();
  const int64_t length = n.integer("len") < 0 ? kLongest : std::min(n.integer("len"), kLongest);
  return op("Substr", {n[0], longs(n.integer("pos")), length}, unit_attr(n));
}

// TF puts no separator after an empty start, so each piece brings its own.
Output lower_join_rows(const Site& n) {
  const Output rows = row_ids(n[1], n[0]), is_first = op("Equal", {indices_below(size_of(n[0])), gather(n[1], rows)});
  const Output pieces = op("StringJoin", {Outputs{select(is_first, std::string(), n.text("separator")), n[0]}});
  return op("UnsortedSegmentJoin", {pieces, rows, row_count(n[1])});
}

Output lower_substr_each(const Site& n) {
  const Output lengths = select(op("Less", {n[2], 0}), longs(std::numeric_limits<int32_t>::max()), n[2]);
  return reshape(op("Substr", {flatten(n[0]), flatten(n[1]), flatten(lengths)}, unit_attr(n)), shape_of(n[0]));
}

// Each of TF's decoders reads both formats, and this one has the options.
Output lower_decode_image(const Site& n) {
  return op("DecodeJpeg", {n[0]},
            {{"channels", n.integer("channels")},
             {"ratio", n.integer("ratio")},
             {"fancy_upscaling", n.flag("fancy_upscaling")},
             {"dct_method", n.flag("accurate_dct") ? "INTEGER_ACCURATE" : "INTEGER_FAST"}});
}

Output lower_encode_jpeg(const Site& n) {
  AttrValues attrs{{"quality", n.integer("quality")}};
  for (const char* name : {"progressive", "optimize_size", "chroma_downsampling"}) attrs[name] = n.flag(name);
  return op(n.name(), {n[0]}, attrs);
}

}  // namespace

Rules string_rules() {
  return {
      {"AsString", lower_as_string},
      {"StringToNumber", lower_to_number},
      {"StringSplit StringSplitV2", lower_string_split},
      {"StringJoin", [](const Site& n) { return op("StringJoin", {n.inputs}, {{"separator", n.text("separator")}}); }},
      {"StringLength", [](const Site& n) { return op("StringLength", {n[0]}, unit_attr(n)); }},
      {"Substr", lower_substr},
      {"SubstrEach", lower_substr_each},
      {"JoinRows", lower_join_rows},
      {"StringToHashBucket",
       [](const Site& n) { return op(n.name(), {n[0]}, {{"num_buckets", n.integer("buckets")}}); }},
      {"EncodeBase64", [](const Site& n) { return op(n.name(), {n[0]}, {{"pad", n.flag("pad")}}); }},
      {"ParseTensor", [](const Site& n) { return op(n.name(), {n[0]}, {{"out_type", n.dtype()}}); }},
      {"DecodeImage", lower_decode_image},
      {"EncodeJpeg", lower_encode_jpeg},
      {"StringLower StringUpper StringStrip DecodeBase64 EncodePng SerializeTensor", same_op},
      {"StringLowerUtf8", [](const Site& n) { return op("StringLower", {n[0]}, {{"encoding", "utf-8"}}); }},
      {"StaticRegexFullMatch", [](const Site& n) { return op(n.name(), {n[0]}, {{"pattern", n.text("pattern")}}); }},
      {"StaticRegexReplace",
       [](const Site& n) {
         return op(
             n.name(), {n[0]},
             {{"pattern", n.text("pattern")}, {"rewrite", n.text("rewrite")}, {"replace_global", n.flag("global")}});
       }},
  };
}

}  // namespace reckon::tf
