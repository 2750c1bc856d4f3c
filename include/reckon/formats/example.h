#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace reckon {

using BytesList = std::vector<std::string>;
using FloatList = std::vector<float>;
using Int64List = std::vector<int64_t>;

/// TF's `tf.train.Example`: named lists of values, and the usual record of a TFRecord file.
///   writer.write(Example{{"tokens", Int64List{4, 8}}, {"title", BytesList{"Dune"}}}.serialize());
struct Example {
  using Feature = std::variant<BytesList, FloatList, Int64List>;

  Example() = default;
  Example(std::initializer_list<std::pair<const std::string, Feature>> entries) : features(entries) {}

  /// For looking into a file; `parse_example` is the fast way. Throws InvalidArgument.
  static Example parse(std::string_view serialized);
  /// The same features always give the same bytes.
  [[nodiscard]] std::string serialize() const;

  bool operator==(const Example&) const = default;

  std::map<std::string, Feature> features;
};

/// A feature for each step of a sequence.
using FeatureList = std::vector<Example::Feature>;

/// TF's `tf.train.SequenceExample`: features of a sequence as a whole, and lists of them that go along it.
///   SequenceExample{{{"user", Int64List{7}}}, {{"ratings", {FloatList{4.5}, FloatList{3}}}}}.serialize()
struct SequenceExample {
  Example context;
  std::map<std::string, FeatureList> feature_lists;

  /// A step with no kind set becomes an empty list of the other steps' kind. Throws InvalidArgument.
  static SequenceExample parse(std::string_view serialized);
  [[nodiscard]] std::string serialize() const;

  bool operator==(const SequenceExample&) const = default;
};

}  // namespace reckon
