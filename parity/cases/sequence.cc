// SequenceExamples, and features of an Example that come in steps. TensorFlow's file of them is $TF_SEQUENCES.
#include <cstdlib>

#include "harness.h"
#include "reckon/data/records.h"
#include "reckon/formats/example.h"
#include "reckon/ops/parsing.h"

namespace reckon::parity {
namespace {

using enum DType;

std::vector<std::string> sequences() {
  const SequenceExample longest{{{"id", Int64List{-3}}, {"score", FloatList{0.5}}},
                                {{"words", {BytesList{"a"}, BytesList{""}, BytesList{"c"}}},
                                 {"xy", {FloatList{1, 2}}},
                                 {"ids", {Int64List{1, 300}, Int64List{}, Int64List{7}}}}};
  const SequenceExample shorter{{}, {{"words", {BytesList{"d"}}}, {"ids", {Int64List{9}}}}};
  return {longest.serialize(), SequenceExample{{}, {{"words", {}}}}.serialize(), shorter.serialize()};
}

std::vector<std::string> flat_examples() {
  return {Example{{"xy", FloatList{1, 2, 3, 4}}, {"words", BytesList{"a"}}}.serialize(), Example().serialize(),
          Example{{"xy", FloatList{5, 6}}, {"id", Int64List{1}}, {"words", BytesList{"b", "c"}}}.serialize()};
}

ParseSpec context_spec() { return {{"id", FixedLenFeature{{}, kInt64, 7}}, {"score", VarLenFeature{kFloat32}}}; }

ParseSpec list_spec() {
  return {{"words", FixedLenSequenceFeature{{}, kString}},
          {"xy", FixedLenSequenceFeature{{2, 1}, kFloat32, true}},
          {"ids", VarLenFeature{kInt64}}};
}

ParseSpec padded_spec() {
  return {{"id", FixedLenFeature{{}, kInt64, 7}},
          {"none", FixedLenSequenceFeature{{3}, kInt64, true}},
          {"words", FixedLenSequenceFeature{{}, kString, true, "pad"}},
          {"xy", FixedLenSequenceFeature{{2}, kFloat32, true, -1}}};
}

Dataset written_by_tensorflow() {
  const char* path = std::getenv("TF_SEQUENCES");
  return tfrecord_dataset(path ? path : "");
}

Nest parse_batch(const Tensor& records) { return parse_sequence_example(records, context_spec(), list_spec()); }
Nest parse_one(const Tensor& record) { return parse_single_sequence_example(record, context_spec(), list_spec()); }

// What TensorFlow serialized goes through our own structure and back.
Nest parse_rewritten(In) {
  std::vector<std::string> records;
  for (const Nest& record : written_by_tensorflow()) {
    records.push_back(SequenceExample::parse(record.tensor().item<std::string>()).serialize());
  }
  return parse_batch(texts(records));
}

Nest parse_each_in_a_map(In) {
  std::vector<Nest> elements;
  for (const Nest& element : written_by_tensorflow().map([](const Nest& record) { return parse_one(record); })) {
    elements.push_back(element);
  }
  return Nest::tuple(elements);
}

const Family kFamily("sequence", [] {
  constexpr Ways kEager = Ways::kEagerOnly;
  return Cases{
      {"batch", {texts(sequences())}, [](In x) { return parse_batch(x[0]); }},
      {"empty_batch", {texts({}, {0})}, [](In x) { return parse_batch(x[0]); }},
      {"scalar_as_batch", {sequences()[0]}, [](In x) { return parse_batch(x[0]); }},
      {"single", {sequences()[0]}, [](In x) { return parse_one(x[0]); }},
      {"single_without_steps", {sequences()[1]}, [](In x) { return parse_one(x[0]); }},
      {"padded", {texts(flat_examples())}, [](In x) { return parse_example(x[0], padded_spec()); }},
      {"padded_single", {flat_examples()[0]}, [](In x) { return parse_single_example(x[0], padded_spec()); }},
      {"tensorflow_wrote", {}, [](In) { return parse_batch(*written_by_tensorflow().batch(99).begin()); }, kEager},
      {"tensorflow_wrote_each", {}, parse_each_in_a_map, kEager},
      {"rewritten", {}, parse_rewritten, kEager},
  };
});

}  // namespace
}  // namespace reckon::parity
