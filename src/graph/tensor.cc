#include "reckon/graph/tensor.h"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "graph/op.h"

namespace reckon {
namespace {

// A literal keeps the number at full precision, so that 0.1 beside a float64 tensor is not rounded to float32 first.
constexpr std::string_view kExact = "exact";

Value convert_scalar(const Value& scalar, DType dtype) {
  return visit_type(dtype, [&]<class T>(T) { return Value::scalar(scalar.number<T>()); });
}

Tensor make_literal(Value exact, DType dtype) {
  Tensor tensor = to_tensor(convert_scalar(exact, dtype));
  tensor.node()->attrs.set(kExact, std::move(exact));
  return tensor;
}

}  // namespace

const OpDef kConst{.name = "Const"};

NodePtr make_constant(Values values) {
  auto node = std::make_shared<Node>();
  node->op = &kConst;
  for (const Value& value : values) node->types.push_back({value.dtype(), value.shape()});
  node->values = std::move(values);
  return node;
}

Tensor to_tensor(Value value) { return {make_constant({std::move(value)}), 0}; }

Tensors to_tensors(const Values& values) {
  Tensors tensors(values.size());
  std::ranges::transform(values, tensors.begin(), to_tensor);
  return tensors;
}

const Value& value_of(const Tensor& tensor) {
  if (!tensor.has_value()) {
    fail<FailedPrecondition>("{} is part of a graph and has no value yet. Run it in a Session.", quote(tensor.name()));
  }
  return tensor.node()->values[tensor.index()];
}

bool is_literal(const Tensor& tensor) { return tensor.node()->is(kConst) && tensor.node()->attrs.find<Value>(kExact); }

Tensor adapt_literal(const Tensor& tensor, DType dtype) {
  if (!is_literal(tensor) || !is_number(tensor.dtype()) || !is_number(dtype) || tensor.dtype() == dtype) return tensor;
  const auto& exact = tensor.node()->attrs.get<Value>(kExact);
  if (is_floating(dtype)) return to_tensor(convert_scalar(exact, dtype));
  if (!(std::abs(exact.number<double>()) < 0x1p63)) return tensor;
  Value whole = convert_scalar(convert_scalar(exact, DType::kInt64), dtype);
  return whole.number<double>() == exact.number<double>() ? to_tensor(std::move(whole)) : tensor;
}

Tensor::Tensor(const std::string& text) : Tensor(to_tensor(Value::scalar(text))) {}

Tensor Tensor::real_literal(double number) { return make_literal(Value::scalar(number), DType::kFloat32); }

Tensor Tensor::whole_literal(int64_t number, DType dtype) { return make_literal(Value::scalar(number), dtype); }

const NodePtr& Tensor::node() const {
  if (!node_) fail("This Tensor is not defined: it was never set.");
  return node_;
}

DType Tensor::dtype() const { return node()->types[index_].dtype; }

const Shape& Tensor::shape() const { return node()->types[index_].shape; }

std::string Tensor::name() const {
  return fmt::format("{}:{}", node()->name.empty() ? node_->op->name : node_->name, index_);
}

bool Tensor::has_value() const { return !node()->values.empty(); }

void Tensor::expect_one_element() const {
  if (value_of(*this).size() != 1) {
    fail("item() needs one element, and this tensor has shape {}. Use to_vector().", shape());
  }
}

const void* Tensor::raw_data(DType wanted) const {
  if (wanted != dtype()) fail("This tensor holds {}, not {}. to_vector() converts.", dtype(), wanted);
  return value_of(*this).bytes().data();
}

template <Element T>
std::vector<T> Tensor::to_vector() const {
  const Value& value = value_of(*this);
  if (!value.has_value() || (value.dtype() == DType::kString) != std::same_as<T, std::string>) {
    fail("A tensor of {} cannot be read as {}.", value.dtype(), kDTypeOf<T>);
  }
  std::vector<T> elements(value.size());
  for (int64_t i = 0; i < value.size(); ++i) {
    if constexpr (std::same_as<T, std::string>) {
      elements[i] = value.string(i);
    } else {
      elements[i] = value.number<T>(i);
    }
  }
  return elements;
}

template <Element T>
Tensor constant(const std::vector<T>& elements, const Shape& shape) {
  const Shape actual = shape == Shape{Shape::kUnknown} ? Shape{std::ssize(elements)} : shape;
  if (actual.num_elements() != std::ssize(elements)) {
    fail("constant: {} elements do not make a tensor of shape {}.", elements.size(), shape);
  }
  if constexpr (std::same_as<T, bool>) {
    Value value(DType::kBool, actual);
    std::copy(elements.begin(), elements.end(), value.mutable_data<bool>().begin());
    return to_tensor(std::move(value));
  } else {
    return to_tensor(Value::of<T>(elements, actual));
  }
}

#define RECKON_INSTANTIATE(T)                           \
  template std::vector<T> Tensor::to_vector<T>() const; \
  template Tensor constant<T>(const std::vector<T>&, const Shape&)
RECKON_INSTANTIATE(bool);
RECKON_INSTANTIATE(uint8_t);
RECKON_INSTANTIATE(int32_t);
RECKON_INSTANTIATE(int64_t);
RECKON_INSTANTIATE(float);
RECKON_INSTANTIATE(double);
RECKON_INSTANTIATE(std::string);
#undef RECKON_INSTANTIATE

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) return out << "undefined";
  if (tensor.has_value()) return out << format_as(value_of(tensor));
  return out << fmt::format("<{} {} {}>", tensor.name(), tensor.dtype(), tensor.shape());
}

}  // namespace reckon
