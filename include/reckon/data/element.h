// How functions and types of a Dataset's elements are written.
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon {

/// TF's TensorSpec: a tensor that has only a type. A nest of them declares what a generator or a function gives.
Tensor tensor_spec(const Shape& shape, DType dtype = DType::kFloat32);
RaggedTensor ragged_spec(DType dtype = DType::kFloat32);

/// Throws InvalidArgument unless `element` is a tuple of that many items.
void expect_tuple(const Nest& element, size_t items);

/// What a user's function returns, as a nest. A number or a string is a tensor, a std::pair, a std::tuple or a vector
/// of tensors is a tuple, and a std::map with strings for keys is a map.
template <class T>
Nest as_nest(const T& given) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::apply([](const auto&... items) { return Nest::tuple(std::vector<Nest>{as_nest(items)...}); }, given);
  } else if constexpr (std::convertible_to<T, Nest>) {
    return given;
  } else if constexpr (std::convertible_to<T, Tensor>) {
    return Tensor(given);
  } else {
    static_assert(
        requires { std::string(given.begin()->first); },
        "Return a Nest, a Tensor, a number or a string, or a std::pair, std::tuple or std::map of those. "
        "For a vector of numbers, use constant().");
    Nest map;
    for (const auto& [key, item] : given) map.set(std::string(key), as_nest(item));
    return map;
  }
}

/// A function of one element. It takes the whole nest, or the two or three items of a tuple. Where it must give a
/// nest, anything that `as_nest` takes will do.
///   [](Nest features, const Tensor& label) { return std::pair(features, greater(label, 0)); }
template <class Result>
class ElementFn {
  using Item = const Nest&;

 public:
  template <class F>
    requires(!std::same_as<F, ElementFn> &&
             (std::invocable<F&, Item> || std::invocable<F&, Item, Item> || std::invocable<F&, Item, Item, Item>))
  ElementFn(F fn) : fn_([fn = std::move(fn)](const Nest& element) mutable { return call(fn, element); }) {}

  Result operator()(const Nest& element) const { return fn_(element); }

 private:
  template <class F>
  static Result call(F& fn, const Nest& element) {
    if constexpr (std::invocable<F&, Item>) {
      return convert(fn(element));
    } else if constexpr (std::invocable<F&, Item, Item>) {
      expect_tuple(element, 2);
      return convert(fn(element.at(0), element.at(1)));
    } else {
      expect_tuple(element, 3);
      return convert(fn(element.at(0), element.at(1), element.at(2)));
    }
  }

  template <class T>
  static Result convert(const T& given) {
    if constexpr (std::same_as<Result, Nest>) {
      return as_nest(given);
    } else {
      static_assert(
          std::convertible_to<T, Result>,
          "A filter's function must return a Tensor or a bool, and that of flat_map or interleave a Dataset.");
      return given;
    }
  }

  std::function<Result(const Nest&)> fn_;
};

}  // namespace reckon
