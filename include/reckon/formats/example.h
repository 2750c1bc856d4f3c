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

}  // namespace reckon
