#include "data/padding.h"

#include <algorithm>

#include "data/structure.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

// Copies one tensor into the corner of a larger one, in order, as strings must be.
struct PaddedCopy {
  Unpacker& reader;
  const Shape& shape;
  const Shape& padded;
  const Value& filler;
  Value& out;

  void copy(int axis, int64_t first) const {
    if (shape.rank() == 0) return reader.elements(out, first, 1);
    const int64_t stride = padded.slice(axis + 1).num_elements();
    if (axis + 1 == shape.rank()) {
      reader.elements(out, first, shape[axis]);
    } else {
      for (int64_t i = 0; i < shape[axis]; ++i) copy(axis + 1, first + i * stride);
    }
    fill(first + shape[axis] * stride, (padded[axis] - shape[axis]) * stride);
  }

  void fill(int64_t first, int64_t count) const {
    if (out.dtype() == DType::kString) {
      for (int64_t i = 0; i < count; ++i) out.append_string(filler.string(0));
    } else {
      visit_type(out.dtype(), [&]<class T>(T) {
        std::ranges::fill(out.mutable_data<T>().subspan(first, count), filler.data<T>()[0]);
      });
    }
  }
};

void expect_within(const std::string& name, const Shape& shape, const Shape& padded) {
  const auto fits = [](int64_t size, int64_t limit) { return limit == Shape::kUnknown || size <= limit; };
  if (shape.has_rank() && padded.has_rank() && !std::ranges::equal(shape.dims(), padded.dims(), fits)) {
    fail("padded_batch cannot pad {} from shape {} to {}. Change padded_shapes, or cut the tensor in a map.", name,
         shape, padded);
  }
}

// Walks the element, and finds the shape and the value for each tensor.
class Planner {
 public:
  explicit Planner(const PaddedShapes& shapes) : shapes_(shapes) {}

  void visit(const Nest& part, const Nest& values, const std::string& key) {
    if (part.kind() == Nest::Kind::kRagged) return paddings_.resize(paddings_.size() + 2);
    const bool is_tuple = values.kind() == Nest::Kind::kTuple, is_map = values.kind() == Nest::Kind::kMap;
    if (is_tuple && (part.kind() != Nest::Kind::kTuple || part.items().size() != values.items().size())) {
      fail("padded_batch: padding_values has {} where the element has {}.", describe(values), describe(part));
    }
    for (const std::string& name : values.keys()) named_.push_back(name);
    if (part.kind() == Nest::Kind::kTensor) return add(part, is_map ? Nest() : values, key);

    for (size_t i = 0; i < part.items().size(); ++i) {
      if (part.kind() == Nest::Kind::kTuple) {
        visit(part.at(i), is_tuple ? values.at(i) : values, "");
      } else {
        const std::string& name = keys_.emplace_back(part.keys()[i]);
        visit(part.items()[i], !is_map ? values : values.contains(name) ? values.at(name) : Nest(), part.keys()[i]);
      }
    }
  }

  std::vector<PaddedPart> finish() {
    if (!shapes_.in_order.empty() && shapes_.in_order.size() != dense_) {
      fail(
          "padded_batch: there are {} padded_shapes for {} dense tensors. Give one for each, as in {{{{-1, 3}}, "
          "{{}}}}.",
          shapes_.in_order.size(), dense_);
    }
    for (const auto& [name, shape] : shapes_.by_key) named_.push_back(name);
    for (const std::string& name : named_) {
      if (std::ranges::find(keys_, name) != keys_.end()) continue;
      fail("padded_batch: the element has no key {}. {}", quote(name), suggest(name, keys_));
    }
    return std::move(paddings_);
  }

 private:
  void add(const Tensor& tensor, const Nest& value, const std::string& key) {
    const auto [dtype, own] = tensor.type();
    PaddedPart padding{key.empty() ? fmt::format("tensor {}", dense_) : quote(key), own, Value::zeros(dtype, {})};
    if (dense_ < shapes_.in_order.size()) padding.shape = shapes_.in_order[dense_];
    if (shapes_.by_key.contains(key)) padding.shape = shapes_.by_key.at(key);
    expect_within(padding.name, own, padding.shape);
    for (int axis = 0; axis < padding.shape.rank(); ++axis) {
      if (padding.shape[axis] == Shape::kUnknown) padding.shape = padding.shape.with(axis, own[axis]);
    }

    if (!value.is_none()) padding.filler = evaluate_constant(adapt_literal(value, dtype), "A padding value");
    if (padding.filler.dtype() != dtype || padding.filler.shape().rank() != 0) {
      fail("padded_batch: {} needs a {} scalar to be padded with, not the {} {}.", padding.name, dtype,
           padding.filler.dtype(), padding.filler);
    }
    paddings_.push_back(std::move(padding));
    ++dense_;
  }

  const PaddedShapes& shapes_;
  std::vector<PaddedPart> paddings_;
  size_t dense_ = 0;
  std::vector<std::string> keys_;   // Of the element.
  std::vector<std::string> named_;  // By the options.
};

}  // namespace

void PaddedPart::stack(const TensorType& type, std::span<Unpacker> readers, Value& out) const {
  Shape padded = shape.has_rank() ? shape : Unpacker(readers[0]).shape(type);
  for (Unpacker ahead : readers) {
    const Shape own = ahead.shape(type);
    expect_within(name, own, shape);
    if (own.rank() != padded.rank()) fail("padded_batch: {} has shapes {} and {}, of two ranks.", name, padded, own);
    for (int axis = 0; axis < own.rank(); ++axis) {
      if (own[axis] > padded[axis]) padded = padded.with(axis, own[axis]);
    }
  }

  out.reset(type.dtype, Shape{std::ssize(readers)}.concatenate(padded));
  for (int64_t row = 0; row < std::ssize(readers); ++row) {
    const Shape own = readers[row].shape(type);
    PaddedCopy{readers[row], own, padded, filler, out}.copy(0, row * padded.num_elements());
  }
}

std::vector<PaddedPart> paddings_for(const Nest& structure, const PaddedBatchOptions& options) {
  Planner planner(options.padded_shapes);
  planner.visit(structure, options.padding_values, "");
  return planner.finish();
}

}  // namespace reckon
