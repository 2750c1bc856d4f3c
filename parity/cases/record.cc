// Files of records, and the ops that parse them. A file that Reckon writes reaches the twin as an input, and those that
// TensorFlow writes are in the folder $TF_RECORDS.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "elements.h"
#include "reckon/base/errors.h"
#include "reckon/data/records.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_writer.h"
#include "reckon/ops/parsing.h"

namespace reckon::parity {
namespace {

using std::string_literals::operator""s;
using enum Compression;
using enum DType;

std::string from_tf(const std::string& name) {
  const char* folder = std::getenv("TF_RECORDS");
  return (folder ? folder : ".") + "/"s + name;
}

std::string file_of(const Tensor& bytes) {
  std::ofstream("file", std::ios::binary) << bytes.item<std::string>();
  return "file";
}

std::vector<std::string> examples() {
  return {Example{{"id", Int64List{-3}}, {"xy", FloatList{1.5, -2}}, {"tags", BytesList{"a\0"s, ""}}}.serialize(),
          Example().serialize(),
          Example{{"id", Int64List{int64_t{1} << 62}}, {"tags", BytesList{}}, {"n", Int64List{1, 300}}}.serialize()};
}

Tensor written(Compression compression) {
  TFRecordWriter writer("written", {compression});
  for (const std::string& example : examples()) writer.write(example);
  writer.close();
  return read_file(Tensor("written"));
}

ParseSpec spec() {
  return {{"id", FixedLenFeature{{}, kInt64, 7}},
          {"xy", FixedLenFeature{{2, 1}, kFloat32, reals({8, 9})}},
          {"name", FixedLenFeature{{1}, kString, "none"}},
          {"tags", VarLenFeature{kString}},
          {"n", VarLenFeature{kInt64}}};
}

// For each record its two fields, or -1 if it is refused.
Nest each_or_refusal(const Tensor& records, const Tensor& first_default, const DecodeCsvOptions& options = {}) {
  std::vector<Nest> results;
  for (const std::string& record : records.to_vector<std::string>()) {
    try {
      results.push_back(tuple_of(decode_csv(record, {first_default, "d"}, options)));
    } catch (const InvalidArgument&) {
      results.emplace_back(Tensor(-1));
    }
  }
  return Nest::tuple(results);
}

// A field of only spaces is not among them: as a float TensorFlow reads it as 0, and Reckon refuses it.
Tensor number_records() {
  std::istringstream fields(
      "1| 007\t|+1|-0|1.0|0x10|-0X1f|0x|0x1p2|2147483648|-2147483648|9223372036854775808|+1.5|.5|5.|.|1e3|1e|1E+2|nan|"
      "-NaN|nan(1)|+Inf|infinity|1e99|1e999|1e-50|1.5f|1 2|- 1|+-1||\"2\"|\"\"");
  std::vector<std::string> records{std::string(31, '1') + ",x", std::string(31, '0') + "1,x"};
  for (std::string field; std::getline(fields, field, '|');) records.push_back(field + ",x");
  return texts(records);
}

// Every string of up to five of the characters that matter.
Tensor short_records() {
  std::vector<std::string> records{"a\r,", "\"\r\n\",", "a\n,"};
  records.emplace_back();
  for (size_t i = records.size() - 1; records[i].size() < 5; ++i) {
    for (const char c : {'a', ',', '"'}) records.push_back(records[i] + c);
  }
  return texts(records);
}

const Family kFamily("record", [] {
  const Tensor numbers = number_records(), strings = short_records();
  const auto read_ours = [](In x) { return tfrecord_dataset(file_of(x[0])); };
  constexpr Ways kEager = Ways::kEagerOnly;
  return Cases{
      reading("text_lines", {"a\r\n\nb\rc\n\0\xFF\n \nlast\r"s}, [](In x) { return text_line_dataset(file_of(x[0])); }),
      reading("text_lines_gzip", {}, [](In) { return text_line_dataset(from_tf("lines.gz"), {kGzip}); }),
      reading("fixed_length", {"HHaaabbb\0\0\0F"s},
              [](In x) { return fixed_length_record_dataset(file_of(x[0]), 3, {2, 1}); }),
      reading("fixed_length_gzip", {},
              [](In) { return fixed_length_record_dataset(from_tf("lines.gz"), 2, {1, 1, kGzip}); }),
      reading("list_files", {}, [](In) { return Dataset::list_files(from_tf("*.tfrecord"), {.shuffle = false}); }),
      reading("tensorflow_wrote", {},
              [](In) {
                return Dataset::list_files(from_tf("*.tfrecord"), {.shuffle = false})
                    .interleave([](const Nest& path) { return tfrecord_dataset(path); }, {3});
              }),
      {"tensorflow_serialized",
       {},
       [](In) { return parse_example(*tfrecord_dataset(from_tf("GZIP.tfrecord"), {kGzip}).batch(99).begin(), spec()); },
       kEager},
      reading("we_wrote_plain", {written(kNone)}, read_ours),
      reading("we_wrote_gzip", {written(kGzip)}, read_ours),
      reading("we_wrote_zlib", {written(kZlib)}, read_ours),
      {"read_file", {from_tf("lines.gz")}, [](In x) { return read_file(x[0]); }},
      {"parse_example", {texts(examples())}, [](In x) { return parse_example(x[0], spec()); }},
      {"parse_single_example", {examples()[0]}, [](In x) { return parse_single_example(x[0], spec()); }},
      {"decode_csv",
       {texts({"1,2.5,a,7", ",?,\"b,\"\"\",8", "3,,?,9", "4,5, ?,10"}, {2, 2})},
       [](In x) { return tuple_of(decode_csv(x[0], {-1, 0.5, "d", no_default(kInt64)}, {.na_value = "?"})); }},
      {"decode_csv_scalar",
       {"a\t\"b\t2"},
       [](In x) { return tuple_of(decode_csv(x[0], {"", 0}, {'\t', false, "", {1, 2}})); }},
      {"csv_int32", {numbers}, [](In x) { return each_or_refusal(x[0], 9); }, kEager},
      {"csv_int64", {numbers}, [](In x) { return each_or_refusal(x[0], no_default(kInt64)); }, kEager},
      {"csv_float32", {numbers}, [](In x) { return each_or_refusal(x[0], 9.0); }, kEager},
      {"csv_float64", {numbers}, [](In x) { return each_or_refusal(x[0], no_default(kFloat64)); }, kEager},
      {"csv_quotes", {strings}, [](In x) { return each_or_refusal(x[0], "c"); }, kEager},
      {"csv_no_quotes", {strings}, [](In x) { return each_or_refusal(x[0], "c", {.use_quote_delim = false}); }, kEager},
      {"csv_selected", {strings}, [](In x) { return each_or_refusal(x[0], "c", {.select_cols = {0, 2}}); }, kEager},
      {"decode_raw",
       {texts({"\1\2\3\4\0\0\x80\x3F"s, "abcdefgh"})},
       [](In x) {
         return tuple_of({decode_raw(x[0], kUInt8), decode_raw(x[0], kFloat32), decode_raw(x[0], kInt64),
                          decode_raw(x[0], kInt32, {.little_endian = false})});
       }},
      {"decode_raw_fixed",
       {texts({"a", "abcdefghij", ""})},
       [](In x) { return decode_raw(x[0], kInt32, {.fixed_length = 8}); }},
  };
});

}  // namespace
}  // namespace reckon::parity
