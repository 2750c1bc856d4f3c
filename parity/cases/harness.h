// Small computations that are compared with TensorFlow's. A family of them is two files. parity/cases/NAME.cc has
//
//   const Family kFamily("NAME", [] {
//     return Cases{{"square", {noise({2, 3})}, [](In x) { return square(x[0]); }}};
//   });
//
// and parity/test_NAME_cases.py has a twin of each case, which is called with the same inputs:
//
//   TestName = family("NAME", {"square": lambda x: tf.square(x)})
//
// `reckon_cases NAME` prints the family's results as JSON, and pytest runs it in a temporary folder, where a case may
// write files. Each case runs in three ways: eagerly, in a graph on constants, and in a graph on placeholders whose
// first size is unknown. Each way must give TF's dtypes, shapes and values, static shapes that allow the real ones, and
// for each float input TF's gradient of a fixed weighted sum of the float outputs. Variables are initialized first.
//
// The fourth way is an export of the graph on placeholders, gradients included, which a Predictor runs. TF then loads
// it and must give the same: for the inputs, for an empty batch of them, and with placeholders of unknown rank.
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon::parity {

using In = const Tensors&;

/// A function from `In` to a Nest, or to anything that converts to one.
struct Body : std::function<Nest(In)> {
  // Through a plain pointer where it can be, since each other type of function is slow to compile.
  template <std::convertible_to<Tensor (*)(In)> F>
  Body(F f) : function(+f) {}
  template <class F>
  Body(F f) : function(std::move(f)) {}
};

enum class Ways {
  kAllWays,
  kEagerOnly,  ///< For a case that looks at values, iterates a dataset or has a Session of its own.
  kGraphOnly,
};

struct Case {
  std::string name;
  Tensors inputs;
  Body body;
  Ways ways = Ways::kAllWays;
  bool differentiate = true;
};

using Cases = std::vector<Case>;

/// Defining one adds it to the program.
struct Family {
  Family(const std::string& name, Cases (*cases)());
};

/// Seeded float32 between `low` and `high`; others with each call.
Tensor noise(const Shape& shape, double low = -2, double high = 2);

// Constants: vectors, unless they are given a shape.
Tensor reals(const std::vector<float>& elements, const Shape& shape = {-1});
Tensor ints(const std::vector<int32_t>& elements, const Shape& shape = {-1});
Tensor longs(const std::vector<int64_t>& elements, const Shape& shape = {-1});
Tensor flags(const std::vector<bool>& elements, const Shape& shape = {-1});
Tensor texts(const std::vector<std::string>& elements, const Shape& shape = {-1});

/// Calls a signature of an export with a Predictor. TF has to give the same results.
void compare_call(const std::string& export_dir, const std::string& signature_key, const Nest& inputs);
/// Both have to refuse these inputs of the default signature, TF with a message that holds `words`.
void compare_refusal(const std::string& export_dir, const Nest& inputs, const std::string& words);

inline Nest tuple_of(const Tensors& tensors) { return Nest::tuple({tensors.begin(), tensors.end()}); }

}  // namespace reckon::parity
