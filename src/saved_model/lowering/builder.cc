#include "saved_model/lowering/builder.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/messages.h"
#include "graph/unique_names.h"
#include "saved_model/lowering/op_signatures.h"

namespace reckon::tf {
namespace {

thread_local Builder* current_builder = nullptr;

// TF takes [A-Za-z0-9.][A-Za-z0-9_./-]*, and its Python takes a name that ends in a slash for a scope.
std::string valid_node_name(std::string name) {
  const auto starts_name = [](unsigned char c) { return c == '.' || (c < 128 && std::isalnum(c) != 0); };
  std::ranges::replace_if(name, [&](char c) { return !starts_name(c) && c != '/' && c != '-'; }, '_');
  if (name.ends_with('/')) name.back() = '_';
  return !name.empty() && starts_name(name[0]) ? name : "n" + name;
}

Type natural_type(const Value& literal) {
  const auto is_small = [](int64_t number) { return std::in_range<int32_t>(number); };
  const bool is_int32 = literal.dtype() == DType::kInt64 && std::ranges::all_of(literal.data<int64_t>(), is_small);
  return is_int32 ? DType::kInt32 : literal.dtype();
}

std::vector<Type> types_in(const Outputs& tensors) {
  std::vector<Type> types(tensors.size());
  std::ranges::transform(tensors, types.begin(), &Output::type);
  return types;
}

// Sets the attributes that the arguments imply, and returns the node's inputs.
Outputs bind_arguments(const OpSignature& signature, const std::vector<Argument>& arguments, AttrValues& attrs) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Port& port = signature.inputs[i];
    const Outputs& tensors = arguments[i].tensors;
    if (!port.count.empty()) attrs.emplace(port.count, std::ssize(tensors));
    if (port.is_mixed) {
      attrs.emplace(port.type, types_in(tensors));
    } else if (!port.fixed && !tensors.empty()) {
      attrs.emplace(port.type, tensors[0].type());
    }
  }
  Outputs inputs;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [tensors, literal] = arguments[i];
    inputs.insert(inputs.end(), tensors.begin(), tensors.end());
    if (!literal.has_value()) continue;
    const Port& port = signature.inputs[i];
    const Type type =
        port.fixed ? *port.fixed : std::get<Type>(attrs.emplace(port.type, natural_type(literal)).first->second);
    inputs.push_back(current_builder->literal(arguments[i], type));
  }
  return inputs;
}

std::vector<Draft::Result> results_of(const OpSignature& signature, const AttrValues& attrs) {
  std::vector<Draft::Result> results;
  for (const Port& port : signature.results) {
    const auto count = port.count.empty() ? 1 : std::get<int64_t>(attrs.at(port.count));
    const std::vector<Type> types =
        port.is_mixed ? std::get<std::vector<Type>>(attrs.at(port.type))
                      : std::vector(count, port.fixed ? *port.fixed : std::get<Type>(attrs.at(port.type)));
    for (size_t i = 0; i < types.size(); ++i) results.push_back({types[i], fmt::format("{}:{}", port.name, i)});
  }
  return results;
}

Outputs followed_by(Outputs first, const Outputs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

// The two functions of an If or a While. TF passes both the same arguments, so each takes what either captures.
class FunctionPair {
 public:
  explicit FunctionPair(const Outputs& arguments) {
    for (size_t i = 0; i < 2; ++i) {
      functions_[i].outer_ = current_builder;
      for (const Output argument : arguments) parameters_[i].push_back(functions_[i].add_parameter(argument.type()));
    }
  }

  void build(size_t i, FunctionRef<Outputs(const Outputs&)> make) {
    results_[i] = functions_[i].build([&] {
      Outputs results = make(parameters_[i]);
      for (Output& result : results) result = op("Identity", {result});
      return results;
    });
    for (const Output capture : functions_[i].captures_) {
      if (std::ranges::count(captures_, capture) == 0) captures_.push_back(capture);
    }
  }

  [[nodiscard]] const Outputs& captures() const { return captures_; }
  [[nodiscard]] std::vector<Type> result_types() const { return types_in(results_[0]); }

  FunctionName finish(size_t i, std::string_view role, bool returns_captures = false) {
    Builder& function = functions_[i];
    for (const Output capture : captures_) {
      parameters_[i].push_back(function.local(capture));
      if (returns_captures) results_[i].push_back(parameters_[i].back());
    }
    Builder* outermost = &function;
    while (outermost->outer_ != nullptr) outermost = outermost->outer_;

    FunctionDef def{.name = fmt::format("{}_{}", role, outermost->library_.size()),
                    .nodes = function.settle(followed_by(parameters_[i], results_[i]))};
    for (const Output x : parameters_[i]) def.parameters.push_back({x.op_name(), x.type()});
    for (const Output x : results_[i]) def.results.push_back({function.reference(x), x.type()});
    return {outermost->library_.emplace_back(std::move(def)).name};
  }

 private:
  std::array<Builder, 2> functions_;
  std::array<Outputs, 2> parameters_;
  std::array<Outputs, 2> results_;
  Outputs captures_;
};

Type Output::type() const { return node->results.at(index).type; }
const std::string& Output::op_name() const { return node->def.name; }
std::string Output::tensor_name() const { return fmt::format("{}:{}", op_name(), index); }

Outputs multi_op(std::string_view name, const std::vector<Argument>& arguments, AttrValues attrs) {
  const OpSignature& signature = signature_of(name, arguments.size());
  Builder& graph = *current_builder;
  Outputs inputs = bind_arguments(signature, arguments, attrs);
  for (Output& input : inputs) input = graph.local(input);
  std::vector<Draft::Result> results = results_of(signature, attrs);
  Draft& node = graph.add({.def = {graph.scope_ + std::string(name), std::string(name), {}, std::move(attrs)},
                           .inputs = std::move(inputs),
                           .before = graph.before_,
                           .results = std::move(results)});
  Outputs outputs{{&node, 0}};
  for (int i = 1; i < std::ssize(node.results); ++i) outputs.push_back({&node, i});
  return outputs;
}

Output op(std::string_view name, const std::vector<Argument>& arguments, AttrValues attrs) {
  return multi_op(name, arguments, std::move(attrs))[0];
}

Output constant(const Value& value) { return op("Const", {}, {{"dtype", value.dtype()}, {"value", value}}); }

Output constant(const Argument& literal, Type type) {
  const Value& given = literal.literal;
  if (given.dtype() == type.dtype()) return constant(given);
  Value value(type.dtype(), given.shape());
  visit_type(value.dtype(), [&]<class T>(T) {
    for (int64_t i = 0; i < value.size(); ++i) value.mutable_data<T>()[i] = given.number<T>(i);
  });
  return constant(value);
}

Output after(const Outputs& before, Output x) {
  const Output passed = op("Identity", {x});
  passed.node->before = followed_by(passed.node->before, before);
  return passed;
}

Outputs branch(Output predicate, FunctionRef<Outputs()> then, FunctionRef<Outputs()> otherwise) {
  FunctionPair pair({});
  pair.build(0, [&](const Outputs&) { return then(); });
  pair.build(1, [&](const Outputs&) { return otherwise(); });
  return multi_op("If", {predicate, pair.captures()},
                  {{"Tout", pair.result_types()},
                   {"then_branch", pair.finish(0, "then")},
                   {"else_branch", pair.finish(1, "else")}});
}

Outputs loop(const Outputs& initial, FunctionRef<Output(const Outputs&)> goes_on,
             FunctionRef<Outputs(const Outputs&)> advance) {
  FunctionPair pair(initial);
  pair.build(0, [&](const Outputs& state) { return Outputs{goes_on(state)}; });
  pair.build(1, advance);
  const Outputs inputs = followed_by(initial, pair.captures());
  Outputs last = multi_op("While", {inputs},
                          {{"cond", pair.finish(0, "condition")},
                           {"body", pair.finish(1, "body", /*returns_captures=*/true)},
                           // Without them, TF takes it that each variable keeps its first shape.
                           {"output_shapes", std::vector(inputs.size(), Shape::unknown_rank())}});
  last.resize(initial.size());
  return last;
}

Outputs named(std::string_view name, Claim claim, const Outputs& before, FunctionRef<Outputs()> make) {
  Builder& graph = *current_builder;
  const size_t first = graph.drafts_.size();
  const std::string outer_scope = std::exchange(graph.scope_, std::string(name) + '/');
  const Outputs outer_before = std::exchange(graph.before_, before);
  Outputs results = make();
  for (Output& result : results) {
    if (result.node->owner != &graph || result.node->place < first) result = op("Identity", {result});
  }
  results[0].node->def.name = name;
  results[0].node->claim = claim;
  graph.scope_ = outer_scope;
  graph.before_ = outer_before;
  return results;
}

Output named(std::string_view name, Claim claim, FunctionRef<Output()> make) {
  return named(name, claim, {}, [&] { return Outputs{make()}; })[0];
}

Outputs Builder::build(FunctionRef<Outputs()> make) {
  struct Restore {
    Builder* previous;
    ~Restore() { current_builder = previous; }
  } const restore{std::exchange(current_builder, this)};
  return make();
}

// Most literals are axes and the like, which would otherwise be half of the graph.
Output Builder::literal(const Argument& argument, Type type) {
  const Value& given = argument.literal;
  if (!before_.empty() || given.dtype() != DType::kInt64 || given.size() > Shape::kMaxRank) {
    return constant(argument, type);
  }
  Ints key{type.number(), given.shape().rank()};
  key.insert(key.end(), given.data<int64_t>().begin(), given.data<int64_t>().end());
  Output& shared = literals_[key];
  if (shared.node == nullptr) shared = constant(argument, type);
  return shared;
}

GraphDef Builder::finish(const Outputs& roots) { return {settle(roots), std::move(library_)}; }

Draft& Builder::add(Draft draft) {
  draft.owner = this;
  draft.place = drafts_.size();
  return drafts_.emplace_back(std::move(draft));
}

Output Builder::add_parameter(Type type) {
  return {&add({.def = {.name = "arg"}, .results = {{.type = type}}, .claim = Claim::kInput})};
}

Output Builder::local(Output x) {
  if (x.node->owner == this) return x;
  const auto place = std::ranges::find(captures_, x) - captures_.begin();
  if (place == std::ssize(captures_)) {
    captures_.push_back(x);
    stand_ins_.push_back(add_parameter(x.type()));
  }
  return stand_ins_[place];
}

std::string Builder::reference(Output x) const {
  if (outer_ == nullptr) return x.index == 0 ? x.op_name() : x.tensor_name();
  const std::string& port = x.node->results[x.index].port;
  return port.empty() ? x.op_name() : x.op_name() + ':' + port;
}

std::vector<NodeDef> Builder::settle(const Outputs& roots) {
  for (const Output root : roots) root.node->is_needed = true;
  std::vector<Draft*> needed;
  for (size_t i = drafts_.size(); i-- > 0;) {
    if (!drafts_[i].is_needed) continue;
    needed.push_back(&drafts_[i]);
    for (const Output edge : drafts_[i].inputs) edge.node->is_needed = true;
    for (const Output edge : drafts_[i].before) edge.node->is_needed = true;
  }
  std::ranges::reverse(needed);

  UniqueNames names;
  for (const Claim claim : {Claim::kInput, Claim::kResource, Claim::kResult, Claim::kHelper}) {
    for (Draft* draft : needed) {
      if (draft->claim == claim) draft->def.name = names.claim(valid_node_name(draft->def.name));
    }
  }
  std::vector<NodeDef> nodes;
  nodes.reserve(needed.size());
  for (Draft* draft : needed) {
    if (draft->def.op.empty()) continue;  // A parameter.
    NodeDef& node = nodes.emplace_back(NodeDef{draft->def.name, draft->def.op, {}, std::move(draft->def.attrs)});
    for (const Output input : draft->inputs) node.inputs.push_back(reference(input));
    for (const Output other : draft->before) node.inputs.push_back('^' + other.op_name());
  }
  return nodes;
}

}  // namespace reckon::tf
