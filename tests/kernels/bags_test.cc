#include "kernels/bags.h"

#include "kernels/harness.h"

namespace reckon::kernels {
namespace {

std::vector<double> scalar_sum_bags(ConstMatrix table, const Bags& bags, ConstMatrix out, bool accumulate) {
  std::vector<double> sums = accumulate ? elements(out) : std::vector<double>(out.rows * out.cols);
  for (int64_t i = 0; i < out.rows; ++i) {
    for (int64_t j = bags.row_splits[i]; j < bags.row_splits[i + 1]; ++j) {
      const double scale = bags.scales[j];
      for (int64_t c = 0; c < out.cols; ++c) sums[i * out.cols + c] += scale * table.row(bags.ids[j])[c];
    }
  }
  return sums;
}

std::vector<double> scalar_scatter_bags(ConstMatrix upstream, const Bags& bags, ConstMatrix table) {
  std::vector<double> sums = elements(table);
  for (int64_t i = 0; i < upstream.rows; ++i) {
    for (int64_t j = bags.row_splits[i]; j < bags.row_splits[i + 1]; ++j) {
      const double scale = bags.scales[j];
      for (int64_t c = 0; c < table.cols; ++c) sums[bags.ids[j] * table.cols + c] += scale * upstream.row(i)[c];
    }
  }
  return sums;
}

/// A table, and bags that may be empty, repeat ids and start after the first entry.
struct RandomLookup {
  explicit RandomLookup(Draws& draws)
      : table(draws, 1 + draws.below(20), draws.one_of({0, 1, 1, 3, 8, 16, 21, 40}), draws.below(2)),
        per_example(draws, draws.one_of({0, 1, 5, 40}), table.cols, draws.one_of({0, 5})),
        row_splits{draws.below(3)} {
    for (int64_t i = 0; i < per_example.rows; ++i) {
      row_splits.push_back(row_splits.back() + draws.one_of({0, 1, 1, 1, 2, 30}));
    }
    for (int64_t j = 0; j < row_splits.back(); ++j) {
      ids.push_back(draws.below(table.rows));
      scales.push_back(draws.between(-1, 1));
    }
  }

  [[nodiscard]] Bags bags() const { return {ids, row_splits, scales}; }

  FencedMatrix table;
  FencedMatrix per_example;
  std::vector<int64_t> row_splits;
  std::vector<int64_t> ids;
  std::vector<float> scales;
};

TEST(SumBags, MatchesItsScalarTwin) {
  on_every_target([] {
    Draws draws(1);
    for (int trial = 0; trial < 200; ++trial) {
      const RandomLookup lookup(draws);
      const bool accumulate = draws.coin();
      const auto expected = scalar_sum_bags(lookup.table, lookup.bags(), lookup.per_example, accumulate);
      sum_bags(lookup.table, lookup.bags(), lookup.per_example, accumulate);
      ASSERT_TRUE(is_near(lookup.per_example, expected, 1e-5)) << "trial " << trial;
    }
  });
}

TEST(ScatterBags, MatchesItsScalarTwin) {
  on_every_target([] {
    Draws draws(2);
    for (int trial = 0; trial < 200; ++trial) {
      const RandomLookup lookup(draws);
      const auto expected = scalar_scatter_bags(lookup.per_example, lookup.bags(), lookup.table);
      scatter_bags(lookup.per_example, lookup.bags(), lookup.table);
      ASSERT_TRUE(is_near(lookup.table, expected, 1e-4)) << "trial " << trial;
    }
  });
}

}  // namespace
}  // namespace reckon::kernels
