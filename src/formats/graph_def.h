// TensorFlow's graphs, as plain structs. The names are those of its messages.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tensor/value.h"

namespace reckon::tf {

/// One of TF's DataTypes, of which there are more than DTypes.
class Type {
 public:
  constexpr Type(DType dtype = DType::kVoid) : number_(kNumbers[static_cast<size_t>(dtype)]) {}
  constexpr explicit Type(int number) : number_(number) {}

  [[nodiscard]] constexpr int number() const { return number_; }
  /// kVoid if there is none.
  [[nodiscard]] constexpr DType dtype() const {
    const auto found = std::ranges::find(kNumbers, number_);
    return found == kNumbers.end() ? DType::kVoid : static_cast<DType>(found - kNumbers.begin());
  }
  bool operator==(const Type&) const = default;

 private:
  static constexpr std::array kNumbers{0, 10, 4, 3, 9, 1, 2, 7};  // In the order of DType.
  int number_;
};

inline constexpr Type kResource(20);

struct FunctionName {
  std::string name;
};

using AttrValue = std::variant<bool, int64_t, std::string, Type, Shape, Value, FunctionName, std::vector<int64_t>,
                               std::vector<float>, std::vector<Type>, std::vector<Shape>>;
using AttrValues = std::map<std::string, AttrValue, std::less<>>;

struct NodeDef {
  std::string name;
  std::string op;
  /// "node:0" in a graph, "node:result_name:0" in a function, and last "^node" for each that must run before.
  std::vector<std::string> inputs;
  AttrValues attrs;
};

struct FunctionDef {
  struct Arg {
    std::string name;
    Type type;
  };
  std::string name;
  std::vector<Arg> parameters;
  std::vector<NodeDef> nodes;
  std::vector<Arg> results;  ///< Each named as an input of a node would be.
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::vector<FunctionDef> library;
};

}  // namespace reckon::tf
