// How functions and types of a Dataset's elements are written.
#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

#include "reckon/graph/nest.h"

namespace reckon {

/// TF's TensorSpec: a tensor that has only a type. A nest of them declares what a generator or a function gives.
Tensor tensor_spec(const Shape& shape, DType dtype = DType::kFloat32);
RaggedTensor ragged_spec(DType dtype = DType::kFloat32);

/// Throws InvalidArgument unless `element` is a tuple of that many items.
void expect_tuple(const Nest& element, size_t items);

/// A function of one element. It takes the whole nest, or the two or three items of a tuple. Where it must give a
/// nest, a number or a string will do too, and a std::pair or a vector of tensors becomes a tuple.
///   [](Nest features, const Tensor& label) { return std::pair(features, label > 0); }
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
    if constexpr (std::convertible_to<T, Result>) {
      return given;
    } else if constexpr (std::same_as<T, Tensors>) {
      return Nest::tuple({given.begin(), given.end()});
    } else if constexpr (std::convertible_to<T, Tensor>) {
      return Tensor(given);
    } else {
      return Nest::tuple({convert(given.first), convert(given.second)});
    }
  }

  std::function<Result(const Nest&)> fn_;
};

}  // namespace reckon
