#include <algorithm>

#include "elements.h"
#include "reckon/data/numpy_input.h"
#include "reckon/ops/array.h"
#include "reckon/ops/custom.h"
#include "reckon/ops/math.h"
#include "reckon/runtime/session.h"

namespace reckon::parity {
namespace {

using enum DType;

Dataset count(const Tensor& stop) { return Dataset::range(stop); }
Dataset slices(const Nest& tensors) { return Dataset::from_tensor_slices(tensors); }
Dataset tens(const Tensor& n) { return Dataset::range(n * 10, n * 11); }

// Element n is a grid of n by 2n numbers, a list of n words, and n.
Dataset growing() {
  const auto make = [] {
    return [n = 0]() mutable -> std::optional<Nest> {
      if (++n > 5) return std::nullopt;
      const Nest features{{"grid", ones({n, int64_t{2} * n}) * n}, {"words", texts(std::vector<std::string>(n, "w"))}};
      return Nest::tuple({features, Tensor(n)});
    };
  };
  const Nest features{{"grid", tensor_spec({-1, -1})}, {"words", tensor_spec({-1}, kString)}};
  return Dataset::from_generator(make, Nest::tuple({features, tensor_spec({}, kInt32)}));
}

Tensor ones_of_size(const Tensor& n) { return ones({n.item<int64_t>()}); }

Tensor sorted(const Tensor& numbers) {
  std::vector<int64_t> values = numbers.to_vector<int64_t>();
  std::ranges::sort(values);
  return longs(values);
}

Nest two_calls_in_a_session(In) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Iterator iterator = count(9).batch(2).make_one_shot_iterator();
  const Nest first = iterator.get_next(), second = iterator.get_next();
  Session session(graph);
  return Nest::tuple({session.run(first), session.run(second), session.run(second), session.run(first)});
}

const Family kFamily("dataset", [] {
  const Tensors table{noise({5, 2}), texts({"a", "", "c", "d", "e"})};
  const Tensors sizes{longs({2, 0, 3, 0, 0, 1, 4, 5, 0, 2})};
  return Cases{
      reading("from_tensors", table, [](In x) { return Dataset::from_tensors({{"x", x[0]}, {"y", x[1]}}); }),
      reading("from_tensor_slices", table, [](In x) { return slices(Nest::tuple({{{"x", x[0]}}, x[1]})); }),
      reading("range", {}, [](In) { return Dataset::range(10, -3, -4); }),
      reading("from_generator", {}, [](In) { return growing().take(2).repeat(2); }),
      reading("numpy_input_fn", table, [](In x) { return numpy_input_fn({{"x", x[0]}}, x[1], {3, 2})(); }),
      reading("map", table,
              [](In x) {
                return slices(tuple_of(x)).map([](const Tensor& a, const Tensor& b) { return std::pair(b, a * 2); });
              }),
      reading("parallel_map", {}, [](In) { return count(40).map([](const Tensor& n) { return n * n; }, {kAutotune}); }),
      reading("host_map", {}, [](In) { return count(3).host_map(ones_of_size, tensor_spec({-1})); }),
      reading("host_function", {},
              [](In) {
                return count(3).map([](const Tensor& n) { return host_function(ones_of_size, n, {kFloat32, {-1}}); });
              }),
      reading("filter", sizes, [](In x) { return slices(x[0]).filter([](const Tensor& n) { return greater(n, 1); }); }),
      reading("shuffle_keeps_epochs_apart", {},
              [](In) { return count(9).shuffle(4).repeat(2).batch(9).host_map(sorted, tensor_spec({-1}, kInt64)); }),
      reading("repeat_take_skip", {}, [](In) { return count(3).repeat(-1).skip(2).take(5).take(-1).repeat(2); }),
      reading("nothing", {}, [](In) { return count(3).skip(-1).repeat().concatenate(count(3).repeat(0)); }),
      reading("batch", table, [](In x) { return slices(tuple_of(x)).batch(2); }),
      reading("batch_dropping", table, [](In x) { return slices(tuple_of(x)).batch(2, {.drop_remainder = true}); }),
      reading("padded_batch", {}, [](In) { return growing().padded_batch(3); }),
      reading("padded_batch_as_told", {},
              [](In) {
                const Nest values = Nest::tuple({{{"grid", Tensor(-1)}, {"words", Tensor("?")}}, Tensor(0)});
                return growing().padded_batch(2, {{{-1, 9}, {4}, {}}, values, /*drop_remainder=*/true});
              }),
      reading("map_and_batch", {},
              [](In) {
                return count(7).apply(
                    map_and_batch([](const Tensor& n) { return n + 1; }, 3, {.drop_remainder = true}));
              }),
      reading("unbatch", table, [](In x) { return slices(tuple_of(x)).batch(2).unbatch(); }),
      reading("prefetch_cache", {}, [](In) { return count(4).prefetch(2).cache().repeat(2).prefetch(kAutotune); }),
      reading("shard", {}, [](In) { return count(11).shard(4, 2); }),
      reading("zip", table, [](In x) { return Dataset::zip({count(9), slices(x[0]), slices(x[1]).skip(1)}); }),
      reading("zip_by_name", table, [](In x) { return Dataset::zip({{"n", count(2)}, {"a", slices(x[1])}}); }),
      reading("concatenate", table, [](In x) { return slices(x[0]).concatenate(Dataset::from_tensors(ones({3}))); }),
      reading("enumerate", table, [](In x) { return slices(x[1]).enumerate(-2); }),
      reading("flat_map", table, [](In x) { return slices(x[0]).flat_map(slices); }),
      reading("interleave", sizes, [](In x) { return slices(x[0]).interleave(tens, {3}); }),
      reading("interleave_blocks", sizes, [](In x) { return slices(x[0]).interleave(tens, {2, 3}); }),
      reading("interleave_wide", sizes, [](In x) { return slices(x[0]).interleave(tens, {16, 2}); }),
      reading("interleave_parallel", sizes, [](In x) { return slices(x[0]).interleave(tens, {3, 2, 2}); }),
      {"one_shot_iterator", {}, two_calls_in_a_session, Ways::kEagerOnly},
  };
});

}  // namespace
}  // namespace reckon::parity
