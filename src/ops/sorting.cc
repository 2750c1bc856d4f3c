#include "reckon/ops/sorting.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "ops/broadcast.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"
#include "ops/sparse.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

void expect_an_axis(const Node& node, const Shape& shape) {
  if (shape.rank() == 0) node.reject("a scalar has no axis to go along.");
}

void order_rows(KernelArgs& args) {
  const Value& x = args.input(0);
  expect_an_axis(args.node(), x.shape());
  const auto out = args.output(0, x.shape()).mutable_data<int64_t>();
  Numbers::visit(x.dtype(), [&]<class T>(T) {
    for (int64_t first = 0, length = x.shape().back(); first < x.size(); first += length) {
      const auto row = x.data<T>().subspan(first, length);
      const auto order = out.subspan(first, length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(
          order, [&](int64_t i, int64_t j) { return row[i] > row[j] || (std::isnan(row[i]) && !std::isnan(row[j])); });
    }
  });
}

// The indices along the last axis, from the largest element's down.
const OpDef kDescendingOrder{
    .name = "DescendingOrder",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          expect_an_axis(node, node.shape(0));
          return Types{{DType::kInt64, node.shape(0)}};
        },
    .kernel = order_rows,
};

Tensor order_of_rows(const Tensor& x, bool descending) {
  if (descending) return make_op(kDescendingOrder, {x});
  // Reversing twice keeps equal elements in their order.
  return dimension(x, -1) - 1 - reverse(make_op(kDescendingOrder, {reverse(x, -1)}), -1);
}

// Applies `to_rows` with `axis` as the last one.
Tensor along_axis(const Tensor& x, int64_t axis, const auto& to_rows) {
  if (axis == -1) return to_rows(x);
  std::vector<int64_t> swapped(known_rank("sort", x));
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped[static_axis("sort", x, axis)], swapped.back());
  return transpose(to_rows(transpose(x, swapped)), swapped);
}

void expect_same_rows(const Node& node, const Shape& sorted, const Shape& values) {
  expect_an_axis(node, sorted);
  expect_an_axis(node, values);
  if (!sorted.has_rank() || !values.has_rank()) return;
  merge_shapes(node, sorted.slice(0, sorted.rank() - 1), values.slice(0, values.rank() - 1));
}

void search_rows(KernelArgs& args) {
  const Value &sorted = args.input(0), &values = args.input(1);
  expect_same_rows(args.node(), sorted.shape(), values.shape());
  const auto out = args.output(0, values.shape()).mutable_data<int64_t>();
  const bool right = args.attrs().get<bool>("right");
  const int64_t length = sorted.shape().back();
  Numbers::visit(values.dtype(), [&]<class T>(T) {
    for (int64_t i = 0; i < values.size(); ++i) {
      const auto row = sorted.data<T>().subspan(i / values.shape().back() * length, length);
      const T value = values.data<T>()[i];
      out[i] = (right ? std::ranges::upper_bound(row, value) : std::ranges::lower_bound(row, value)) - row.begin();
    }
  });
}

const OpDef kSearchSorted{
    .name = "SearchSorted",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          expect_same_dtype(node, 0, 1);
          expect_same_rows(node, node.shape(0), node.shape(1));
          return Types{{DType::kInt64, node.shape(1)}};
        },
    .kernel = search_rows,
};

void find_distinct(KernelArgs& args) {
  const Value& x = args.input(0);
  expect_rank(args.node(), x.shape(), 1);
  const auto places = args.output(1, x.shape()).mutable_data<int64_t>();
  std::vector<int64_t> firsts;
  const auto assign_places = [&](const auto& element) {
    std::unordered_map<decltype(element(0)), int64_t> seen;
    for (int64_t i = 0; i < x.size(); ++i) {
      const auto [entry, is_new] = seen.try_emplace(element(i), std::ssize(firsts));
      if (is_new) firsts.push_back(i);
      places[i] = entry->second;
    }
  };
  if (x.dtype() == DType::kString) {
    assign_places([&](int64_t i) { return x.string(i); });
  } else if (is_floating(x.dtype())) {
    assign_places([&](int64_t i) { return x.number<double>(i); });
  } else {
    assign_places([&](int64_t i) { return x.number<int64_t>(i); });
  }
  Value& distinct = args.output(0, {std::ssize(firsts)});
  for (int64_t i = 0; i < distinct.size(); ++i) distinct.copy_elements(i, x, firsts[i], 1);
}

const OpDef kUniqueElements{
    .name = "UniqueElements",
    .infer =
        [](const Node& node) {
          expect_value(node, 0);
          expect_rank(node, node.shape(0), 1);
          return Types{{node.dtype(0), {Shape::kUnknown}}, {DType::kInt64, {node.shape(0)[0]}}};
        },
    .kernel = find_distinct,
};

}  // namespace

Tensor argsort(const Tensor& x, const SortOptions& options) {
  return along_axis(x, options.axis, [&](const Tensor& rows) { return order_of_rows(rows, options.descending); });
}

Tensor sort(const Tensor& x, const SortOptions& options) {
  return along_axis(x, options.axis, [&](const Tensor& rows) {
    return gather(rows, order_of_rows(rows, options.descending), {.axis = -1, .batch_dims = -1});
  });
}

Tensor searchsorted(const Tensor& sorted, const Tensor& values, SearchSide side) {
  return make_op(kSearchSorted, {sorted, values}, {{"right", side == SearchSide::kRight}});
}

UniqueElements unique_with_counts(const Tensor& x) {
  const Tensors found = outputs_of(make_node(kUniqueElements, {x}));
  return {found[0], found[1], sum_by_index(ones_like(found[1]), found[1], size(found[0]))};
}

OpList sorting_ops() { return {&kDescendingOrder, &kSearchSorted, &kUniqueElements}; }

}  // namespace reckon
