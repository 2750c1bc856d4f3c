#include <cmath>

#include "base/random.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using std::string_literals::operator""s;
using testing::ElementsAre;
using enum DType;

std::string printed(const Nest& nest) { return testing::PrintToString(nest); }

std::string cells(const Tensor& records, const Tensors& defaults, const DecodeCsvOptions& options = {}) {
  const Tensors fields = decode_csv(records, defaults, options);
  return printed(Nest::tuple({fields.begin(), fields.end()}));
}

TEST(DecodeCsv, GivesATensorForEachFieldInTheShapeOfTheRecords) {
  EXPECT_EQ(cells(" 007 , a ,\"1.5\"", {0, "", 0.0}), R"((7, " a ", 1.5))");
  EXPECT_EQ(cells(constant<std::string>({"1,", ",\"\""}), {int64_t{9}, constant<std::string>({"d"})}),
            R"(([1, 9], ["d", "d"]))");
  EXPECT_EQ(cells("?,\"?\", ?,", {1, 2, "d", "e"}, {.na_value = "?"}), R"((1, 2, " ?", "e"))");
  EXPECT_EQ(cells("a;b;c;d\"", {"", ""}, {.field_delim = ';', .select_cols = {0, 2}}), R"(("a", "c"))");
  EXPECT_THAT(strings(decode_csv("\"a,\"\"\n\\\"", {""})[0]), ElementsAre("a,\"\n\\"));
  EXPECT_THAT(strings(decode_csv("\"a\"", {""}, {.use_quote_delim = false})[0]), ElementsAre("\"a\""));
}

TEST(DecodeCsv, ReadsTheNumbersThatTensorFlowReads) {
  const Tensor texts = constant<std::string>({"+1.5", ".5", "5.", "1e3", "-0x10", "INF", "1e99", "1e-50", "\t1 "});
  EXPECT_THAT(floats(decode_csv(texts, {0.0})[0]), ElementsAre(1.5, 0.5, 5, 1000, -16, INFINITY, INFINITY, 0, 1));
  EXPECT_TRUE(std::isnan(decode_csv("NaN", {0.0})[0].item<float>()));
  EXPECT_EQ(decode_csv("0.1", {no_default(kFloat64)})[0].item<double>(), 0.1);
  for (const std::string& text : {"infinity"s, "1.5f"s, "nan(1)"s, "0x1p2"s, "1e"s, " "s, std::string(32, '1')}) {
    EXPECT_TRUE(throws([&] { decode_csv(text, {0.0}); }, {"not a valid float32"})) << text;
  }
  for (const char* text : {"+1", "1.0", "0x10", "2147483648", "-", " "}) {
    EXPECT_TRUE(throws([&] { decode_csv(text, {0}); }, {"not a valid int32"})) << text;
  }
}

TEST(DecodeCsv, ErrorsNameTheRecordAndTheField) {
  EXPECT_TRUE(throws([] { decode_csv("1,x", {0, 0}); }, {"\"1,x\"", "\"x\" in field 1"}));
  EXPECT_TRUE(throws([] { decode_csv("1,2,", {0, 0}); }, {"\"1,2,\" has 3 fields", "2 record_defaults"}));
  EXPECT_TRUE(throws([] { decode_csv("", {0}); }, {"has 0 fields", "empty lines"}));
  EXPECT_TRUE(throws([] { decode_csv("1,", {0, no_default(kString)}); }, {"lacks field 1"}));
  EXPECT_TRUE(throws([] { decode_csv("a,b", {""}, {.select_cols = {2}}); }, {"has 2 fields", "field 2"}));
  EXPECT_TRUE(throws([] { decode_csv(" \"a\"", {""}); }, {"quote in field 0", "use_quote_delim"}));
  EXPECT_TRUE(throws([] { decode_csv("a\r", {""}); }, {"line break"}));
  EXPECT_TRUE(throws([] { decode_csv("\"a\"\"", {""}); }, {"does not close"}));
  EXPECT_TRUE(throws([] { decode_csv("\"a\"b", {""}); }, {"after the closing quote"}));
  EXPECT_TRUE(throws([] { decode_csv("1", {true}); }, {"default 0 is bool"}));
  EXPECT_TRUE(throws([] { decode_csv("1", {zeros({2})}); }, {"default 0 has shape [2]"}));
  EXPECT_TRUE(throws([] { decode_csv("1", {0, 0}, {.select_cols = {1, 0}}); }, {"must rise", "[1, 0]"}));
}

TEST(DecodeRaw, ReadsNumbersInEitherByteOrder) {
  EXPECT_THAT(ints(decode_raw("\1\2\0\0"s, kInt32)), ElementsAre(0x201));
  EXPECT_THAT(ints(decode_raw("\0\0\1\2"s, kInt32, {.little_endian = false})), ElementsAre(0x102));
  EXPECT_EQ(printed(decode_raw("\0\2"s, kBool)), "[false, true]");
  const Tensor uneven = constant<std::string>({"a", "abc"});
  EXPECT_EQ(printed(decode_raw(uneven, kUInt8, {.fixed_length = 2})), "[[97, 0], [97, 98]]");
  EXPECT_TRUE(throws([&] { decode_raw(uneven, kUInt8); }, {"string 1 has 3", "fixed_length"}));
  EXPECT_TRUE(throws([] { decode_raw("abc", kFloat32); }, {"3 bytes", "float32"}));
}

class ParseExample : public testing::Test {
 protected:
  const Example full{{"id", Int64List{-3}}, {"xy", FloatList{1.5, 2}}, {"tags", BytesList{"a", ""}}};
  const ParseSpec spec{{"id", FixedLenFeature{{}, kInt64, 7}},
                       {"xy", FixedLenFeature{{2}, kFloat32, 0}},
                       {"tags", VarLenFeature{kString}}};
};

TEST_F(ParseExample, FillsDefaultsAndRaggedRows) {
  EXPECT_EQ(Example::parse(full.serialize()), full);
  EXPECT_EQ(printed(parse_single_example(full.serialize(), spec)),
            R"({id: -3, tags: ragged(["a", ""], [0, 2]), xy: [1.5, 2]})");
  const Tensor batch = constant<std::string>({"", full.serialize()});
  const std::string expected = R"({id: [7, -3], tags: ragged(["a", ""], [0, 0, 2]), xy: [[0, 0], [1.5, 2]]})";
  EXPECT_EQ(printed(parse_example(batch, spec)), expected);
  const Dataset records = Dataset::from_tensor_slices(batch);
  EXPECT_EQ(printed(*records.batch(2).map([&](const Nest& rows) { return parse_example(rows, spec); }).begin()),
            expected);
  EXPECT_EQ(printed(*records.map([&](const Nest& row) { return parse_single_example(row, spec); }).batch(2).begin()),
            expected);
}

TEST_F(ParseExample, ReadsUnpackedListsAndLetsTheLastOfAKeyWin) {
  const std::string ints_one_by_one = "\x0A\x0D\x0A\x0B\x0A\x01n\x12\x06\x1A\x04\x08\x05\x08\x06";
  const std::string one_float = "\x0A\x0E\x0A\x0C\x0A\x01x\x12\x07\x12\x05\x0D\0\0\x80\x3F"s;
  EXPECT_EQ(Example::parse(Example{{"n", BytesList{"old"}}}.serialize() + ints_one_by_one + one_float),
            (Example{{"n", Int64List{5, 6}}, {"x", FloatList{1}}}));
}

TEST_F(ParseExample, ErrorsNameTheFeature) {
  const auto parse = [&](const FeatureSpec& feature, const std::string& key = "xy") {
    return [=, this] { parse_example(constant<std::string>({full.serialize()}), {{key, feature}}); };
  };
  EXPECT_TRUE(throws(parse(FixedLenFeature{{3}}), {"\"xy\" has 2 values in example 0", "[3]"}));
  EXPECT_TRUE(throws(parse(VarLenFeature{kInt64}), {"\"xy\" holds float32", "says int64"}));
  EXPECT_TRUE(throws(parse(FixedLenFeature{}, "tag"), {"lacks the feature \"tag\"", "Did you mean \"tags\""}));
  EXPECT_TRUE(throws(parse(FixedLenFeature{{}, kInt32}), {"int32", "cast"}));
  EXPECT_TRUE(throws(parse(FixedLenFeature{{-1}}), {"known shape"}));
  EXPECT_TRUE(throws(parse(FixedLenFeature{{2}, kFloat32, zeros({3})}), {"default_value", "[3]"}));
  EXPECT_TRUE(throws([&] { parse_single_example("age,name", spec); }, {"not a serialized Example", "age,name"}));
  EXPECT_TRUE(throws([&] { parse_single_example(constant<std::string>({""}), spec); }, {"Use parse_example"}));
}

TEST_F(ParseExample, DamagedBytesAreParsedOrRefused) {
  const std::string whole = full.serialize();
  for (size_t size = 1; size < whole.size(); ++size) {
    EXPECT_TRUE(throws([&] { parse_single_example(whole.substr(0, size), spec); }, {"damaged"}));
  }
  const RandomStream random(1);
  int refused = 0;
  for (uint64_t i = 0; i < 2000; i += 2) {
    std::string bytes = whole;
    bytes[random.below(i, bytes.size())] = static_cast<char>(random.bits(i + 1));
    try {
      EXPECT_EQ(parse_single_example(bytes, spec).at("xy").tensor().shape(), (Shape{2}));
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

class ParseSequenceExample : public testing::Test {
 protected:
  const SequenceExample full{
      {{"id", Int64List{4}}},
      {{"xy", {FloatList{1, 2}, FloatList{3, 4}}}, {"tags", {BytesList{}, BytesList{"a", "b"}}}}};
  const ParseSpec context{{"id", FixedLenFeature{{}, kInt64, 7}}};
  const ParseSpec lists{{"xy", FixedLenSequenceFeature{{2}, kFloat32, true}}, {"tags", VarLenFeature{kString}}};
};

TEST_F(ParseSequenceExample, PadsTheShorterSequences) {
  EXPECT_EQ(SequenceExample::parse(full.serialize()), full);
  const auto [one_context, one_lists] = parse_single_sequence_example(full.serialize(), context, lists);
  EXPECT_EQ(printed(one_context), "{id: 4}");
  EXPECT_EQ(printed(one_lists), R"({tags: ragged(["a", "b"], [0, 0, 2]), xy: [[1, 2], [3, 4]]})");

  const Dataset records = Dataset::from_tensor_slices(constant<std::string>({"", full.serialize()}));
  const auto parse = [&](const Nest& rows) { return parse_sequence_example(rows, context, lists); };
  const Nest batch = *records.batch(2).map(parse).begin();
  EXPECT_EQ(printed(batch.at(0)), "{id: [7, 4]}");
  EXPECT_EQ(printed(batch.at(1)),
            R"({tags: ragged(["a", "b"], [0, 0, 0, 0, 2]), xy: [[[0, 0], [0, 0]], [[1, 2], [3, 4]]]})");
  EXPECT_EQ(printed(batch.at(2)), "{tags: [0, 2], xy: [0, 2]}");
}

TEST_F(ParseSequenceExample, WhatHasNoKindIsMissing) {
  const std::string no_id = "\x0A\x08\x0A\x06\x0A\x02id\x12\0"s;
  EXPECT_EQ(printed(parse_single_sequence_example(no_id, context).context), "{id: 7}");
  const std::string two_steps = "\x12\x10\x0A\x0E\x0A\x01n\x12\x09\x0A\x05\x1A\x03\x0A\x01\x01\x0A\0"s;
  EXPECT_EQ(SequenceExample::parse(two_steps).feature_lists.at("n"), (FeatureList{Int64List{1}, Int64List{}}));
}

TEST_F(ParseSequenceExample, ErrorsNameTheFeature) {
  using Steps = FixedLenSequenceFeature;
  const auto parse = [&](const FeatureSpec& feature, const std::string& key = "xy") {
    return [=, this] { parse_sequence_example(constant<std::string>({full.serialize()}), {}, {{key, feature}}); };
  };
  EXPECT_TRUE(throws(parse(Steps{{3}}), {"\"xy\" has 2 values at step 0 of example 0", "[3]"}));
  EXPECT_TRUE(throws(parse(VarLenFeature{kInt64}), {"\"xy\" holds float32", "says int64"}));
  EXPECT_TRUE(throws(parse(Steps{}, "tag"), {"lacks the feature list \"tag\"", "allow_missing", "mean \"tags\""}));
  EXPECT_TRUE(throws(parse(Steps{{}, kInt32}), {"int32", "cast"}));
  EXPECT_TRUE(throws(parse(Steps{{-1}}), {"one step", "[?]"}));
  EXPECT_TRUE(throws(parse(Steps{{2}, kFloat32, true, 1}), {"cannot have a default_value"}));
  EXPECT_TRUE(throws(parse(FixedLenFeature{{2}}), {"Use a FixedLenSequenceFeature"}));
  EXPECT_TRUE(throws([] { parse_single_sequence_example(""); }, {"both empty"}));
  EXPECT_TRUE(
      throws([&] { parse_single_sequence_example(constant<std::string>({""}), {}, lists); }, {"scalar", "[1]"}));

  const auto cut = [&](const Steps& feature) {
    return [=, this] { parse_single_example(full.context.serialize(), {{"id", feature}}); };
  };
  EXPECT_TRUE(throws(cut({{}, kInt64}), {"\"id\" needs allow_missing"}));
  EXPECT_TRUE(throws(cut({{2}, kInt64, true}), {"\"id\" has 1 values", "step of shape [2]"}));
  EXPECT_TRUE(throws(cut({{}, kInt64, true, zeros({2}, kInt64)}), {"one value", "[2]"}));
  EXPECT_TRUE(throws(cut({{}, kInt64, true, "a"}), {"cannot be string"}));
}

TEST_F(ParseSequenceExample, DamagedBytesAreParsedOrRefused) {
  const std::string whole = full.serialize();
  int refused = 0;
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string bytes = whole;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    try {
      EXPECT_EQ(parse_single_sequence_example(bytes, {}, lists).feature_lists.at("xy").tensor().shape()[1], 2);
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace reckon
