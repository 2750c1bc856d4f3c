#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "reckon/tensor/dtype.h"
#include "reckon/tensor/shape.h"

namespace reckon {

struct Node;

/// What is known of a tensor before it is computed.
struct TensorType {
  DType dtype = DType::kVoid;
  Shape shape;
};

using Types = std::vector<TensorType>;

/// The result of an op. An op runs at once and its result has a value, unless a Graph is being built on this thread;
/// then the result stands for what a Session will compute. Tensors never change, and copies are cheap.
class Tensor {
 public:
  /// No tensor, as for an option that is not set.
  Tensor() = default;
  /// A scalar: float32, int32 (int64 for a 64-bit argument) or bool. Beside another tensor, as in `x * 2`, a number
  /// takes that tensor's dtype.
  template <class T>
    requires std::is_arithmetic_v<T>
  Tensor(T number) : Tensor(literal(number)) {}
  Tensor(const char* text) : Tensor(std::string(text)) {}
  Tensor(const std::string& text);
  Tensor(std::shared_ptr<Node> node, int index) : node_(std::move(node)), index_(index) {}

  [[nodiscard]] bool defined() const { return node_ != nullptr; }
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] TensorType type() const { return {dtype(), shape()}; }
  /// Unique within its graph, in TF's form: "dnn/logits/BiasAdd:0".
  [[nodiscard]] std::string name() const;

  /// True of constants and of the results of ops that ran at once. The three calls below need it, and throw
  /// FailedPrecondition without it.
  [[nodiscard]] bool has_value() const;
  /// The elements in row-major order, converted to T. Numbers and strings do not convert into each other.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const;
  /// The only element, converted to T.
  template <Element T>
  [[nodiscard]] T item() const {
    expect_one_element();
    return to_vector<T>().front();
  }
  /// The elements without a copy, valid while any copy of the tensor lives. T must match the dtype.
  template <Element T>
    requires std::is_arithmetic_v<T>
  [[nodiscard]] std::span<const T> data() const {
    const void* elements = raw_data(kDTypeOf<T>);
    return {static_cast<const T*>(elements), static_cast<size_t>(shape().num_elements())};
  }

  /// The op that made this tensor, and which of its results this is. Opaque outside the library.
  [[nodiscard]] const std::shared_ptr<Node>& node() const;
  [[nodiscard]] int index() const { return index_; }

 private:
  template <class T>
  static Tensor literal(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      return real_literal(static_cast<double>(number));
    } else {
      constexpr DType kInteger = sizeof(T) < 8 && !std::same_as<T, uint32_t> ? DType::kInt32 : DType::kInt64;
      return whole_literal(static_cast<int64_t>(number), std::same_as<T, bool> ? DType::kBool : kInteger);
    }
  }
  static Tensor real_literal(double number);
  static Tensor whole_literal(int64_t number, DType dtype);
  void expect_one_element() const;
  [[nodiscard]] const void* raw_data(DType wanted) const;

  std::shared_ptr<Node> node_;
  int index_ = 0;
};

using Tensors = std::vector<Tensor>;

/// Rows of differing length: row i is `values` from row_splits[i] up to row_splits[i + 1]. This is how a feature with
/// several values per example travels, where TF would use a SparseTensor.
struct RaggedTensor {
  Tensor values;      ///< Of rank 1.
  Tensor row_splits;  ///< int64, one more than there are rows, starting at 0.
};

/// A vector of `elements`, or with `shape` any tensor, from its elements in row-major order.
///   constant<float>({1, 2, 3, 4}, {2, 2})
template <Element T>
Tensor constant(const std::vector<T>& elements, const Shape& shape = {Shape::kUnknown});

/// Prints the value, or else the name, dtype and shape.
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace reckon
