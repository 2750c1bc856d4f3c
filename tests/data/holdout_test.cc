#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

class Holdouts : public testing::Test, public Scratch {
 protected:
  std::vector<int64_t> rows_of(Holdout holdout, int count = 1000) const {
    std::string table = "row\n";
    for (int row = 0; row < count; ++row) table += fmt::format("{}\n", row);
    return ints((*csv_dataset(write("t.csv", table), {.holdout = holdout}).batch(count).begin()).at("row"));
  }
};

TEST_F(Holdouts, TheTwoPartsMakeTheWholeInTheExactShare) {
  for (const double fraction : {0.05, 0.2, 0.3, 0.75}) {
    std::vector<int64_t> both = rows_of({fraction, 1, true}), all(1000);
    EXPECT_EQ(both.size(), std::llround(1000 * fraction));
    std::ranges::copy(rows_of({fraction, 1, false}), std::back_inserter(both));
    std::ranges::sort(both);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(both, all);
  }
}

TEST_F(Holdouts, TheSeedChoosesTheRowsAndEachStretchHasItsShare) {
  const std::vector<int64_t> held = rows_of({0.2, 1, true});
  EXPECT_NE(held, rows_of({0.2, 2, true}));
  for (size_t i = 0; i < held.size(); ++i) EXPECT_EQ(held[i] / 5, i);
}

TEST_F(Holdouts, RefusesAShareThatLeavesNothing) {
  EXPECT_TRUE(throws([&] { rows_of({1}); }, {"must be in [0, 1)"}));
  EXPECT_TRUE(throws([&] { rows_of({0.0001, 1, true}, 3); }, {"too few rows to hold back"}));
}

}  // namespace
}  // namespace reckon
