// Building TensorFlow's graphs, much as its Python does. An op goes into the graph or function that is being built on
// this thread, and its type attributes follow from its inputs:
//
//   op("Sum", {x * 2, Ints{0, 1}}, {{"keep_dims", true}})
#pragma once

#include <concepts>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "formats/graph_def.h"

namespace reckon::tf {

class Builder;
struct Draft;

/// A result of a node, or the node itself if it has none.
struct Output {
  Draft* node = nullptr;
  int index = 0;

  [[nodiscard]] Type type() const;
  // These two are settled by Builder::finish.
  [[nodiscard]] const std::string& op_name() const;
  [[nodiscard]] std::string tensor_name() const;

  bool operator==(const Output&) const = default;
};

using Outputs = std::vector<Output>;
using Ints = std::vector<int64_t>;

/// One input of an op: a tensor, a list of them, or a literal. Numbers take the type that the op's other inputs give
/// them, or else int32 if they fit.
struct Argument {
  Argument(Output tensor) : tensors{tensor} {}
  Argument(Outputs list) : tensors(std::move(list)) {}
  Argument(std::integral auto number) : literal(Value::scalar<int64_t>(number)) {}
  Argument(std::floating_point auto number) : literal(Value::scalar<double>(number)) {}
  Argument(const Ints& numbers) : literal(Value::of(numbers)) {}
  Argument(const std::string& text) : literal(Value::scalar(text)) {}
  Argument(const std::vector<std::string>& texts) : literal(Value::of(texts)) {}

  Outputs tensors;
  Value literal;
};

/// `name` is one of those in op_signatures.cc.
Outputs multi_op(std::string_view name, const std::vector<Argument>& arguments, AttrValues attrs = {});
/// The first result.
Output op(std::string_view name, const std::vector<Argument>& arguments, AttrValues attrs = {});

Output constant(const Value& value);
Output constant(const Argument& literal, Type type);

inline Output operator+(const Argument& x, const Argument& y) { return op("AddV2", {x, y}); }
inline Output operator-(const Argument& x, const Argument& y) { return op("Sub", {x, y}); }
inline Output operator*(const Argument& x, const Argument& y) { return op("Mul", {x, y}); }

/// `x`, once the nodes of `before` have run.
Output after(const Outputs& before, Output x);

// The functions may use any tensor of the graph around them.
Outputs branch(Output predicate, FunctionRef<Outputs()> then, FunctionRef<Outputs()> otherwise);
Outputs loop(const Outputs& initial, FunctionRef<Output(const Outputs&)> goes_on,
             FunctionRef<Outputs(const Outputs&)> advance);

/// Of two nodes that want one name, the one that is earlier here gets it.
enum class Claim { kInput, kResource, kResult, kHelper };

/// Calls `make`, and gives the node of its first result the name, as far as that is valid and free. The other new nodes
/// go under it, as "name/Op". All run after `before`.
Outputs named(std::string_view name, Claim claim, const Outputs& before, FunctionRef<Outputs()> make);
Output named(std::string_view name, Claim claim, FunctionRef<Output()> make);

/// A node, until its name and those of its inputs are settled.
struct Draft {
  struct Result {
    Type type;
    std::string port;  ///< How a function refers to it: "z:0". Empty for a function's parameter.
  };

  NodeDef def;
  Outputs inputs;
  Outputs before;
  std::vector<Result> results;
  const Builder* owner = nullptr;
  size_t place = 0;  ///< Among its owner's nodes.
  Claim claim = Claim::kHelper;
  bool is_needed = false;
};

/// A graph, or one of its functions.
class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Calls `make`, with this as the graph that is being built.
  Outputs build(FunctionRef<Outputs()> make);
  /// A constant to be an input, which other nodes may share.
  Output literal(const Argument& argument, Type type);
  /// All that `roots` depend on. The graph cannot grow any more.
  GraphDef finish(const Outputs& roots);

 private:
  friend Outputs multi_op(std::string_view, const std::vector<Argument>&, AttrValues);
  friend Outputs named(std::string_view, Claim, const Outputs&, FunctionRef<Outputs()>);
  friend class FunctionPair;

  Draft& add(Draft draft);
  Output add_parameter(Type type);
  /// `x`, or if it is of a graph around this one, the parameter that stands for it.
  Output local(Output x);
  std::vector<NodeDef> settle(const Outputs& roots);
  [[nodiscard]] std::string reference(Output x) const;

  Builder* outer_ = nullptr;
  std::deque<Draft> drafts_;
  std::vector<FunctionDef> library_;  // Only the outermost has one.
  Outputs captures_;
  Outputs stand_ins_;                // One for each of captures_.
  std::map<Ints, Output> literals_;  // By type, rank and elements.
  std::string scope_;
  Outputs before_;
};

}  // namespace reckon::tf
