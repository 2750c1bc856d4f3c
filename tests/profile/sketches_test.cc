#include "profile/sketches.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace reckon::profile {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Moments, KeepTheirPrecisionFarFromZero) {
  Moments moments;
  for (const double offset : {2, 4, 4, 4, 5, 5, 7, 9}) moments.add(1e12 + offset);
  EXPECT_DOUBLE_EQ(moments.mean(), 1e12 + 5);
  EXPECT_NEAR(moments.stddev(), 2, 1e-4);
  EXPECT_EQ(moments.max() - moments.min(), 7);
}

TEST(Quantiles, AreExactForFewNumbers) {
  Quantiles quantiles;
  EXPECT_TRUE(quantiles.cuts(4).empty());
  for (const double number : {8, 1, 7, 2, 6, 3, 5, 4}) quantiles.add(number);
  EXPECT_THAT(quantiles.cuts(4), ElementsAre(1, 3, 5, 7, 8));
}

TEST(Quantiles, AreCloseInAnyOrder) {
  constexpr int64_t kCount = 400'000;
  for (const int64_t step : {int64_t{1}, kCount - 1, kCount / 2 + 1, int64_t{7919}}) {
    Quantiles quantiles(256);
    for (int64_t i = 0; i < kCount; ++i) quantiles.add(static_cast<double>(i * step % kCount));
    const std::vector<double> cuts = quantiles.cuts(100);
    ASSERT_EQ(cuts.size(), 101);
    for (int i = 0; i <= 100; ++i) EXPECT_NEAR(cuts[i] / kCount, i / 100.0, 0.01) << step;
  }
}

TEST(Counts, AreExactUpToTheCapacity) {
  TermCounts terms(3);
  for (const char* term : {"b", "c", "a", "c", "b", "c"}) terms.add(term);
  EXPECT_TRUE(terms.is_exact());
  EXPECT_THAT(terms.commonest(2), ElementsAre(FieldsAre("c", 3, false), FieldsAre("b", 2, false)));
  terms.add("d");
  EXPECT_FALSE(terms.is_exact());

  NumberCounts numbers(3);
  for (const double number : {2.0, 0.0, -0.0, 1.0}) numbers.add(number);
  EXPECT_THAT(numbers.commonest(), ElementsAre(FieldsAre(0, 2, false), FieldsAre(1, 1, false), FieldsAre(2, 1, false)));
}

TEST(Counts, KeepACommonValueThatStartsLate) {
  NumberCounts counts(100);
  for (int i = 0; i < 50'000; ++i) counts.add(i >= 40'000 && i % 4 == 0 ? -1 : i);
  EXPECT_LE(counts.size(), 100);
  EXPECT_LE(counts.error(), 2 * 50'000 / 100);
  const Counted<double> first = counts.commonest(1).at(0);
  EXPECT_EQ(first.value, -1);
  EXPECT_LE(first.count, 2500);
  EXPECT_GE(first.count, 2500 - counts.error());
}

TEST(Counts, CutLongTermsBetweenCharactersYetTellThemApart) {
  TermCounts terms(10, 4);
  for (const char* term : {"café noir", "café au lait", "café noir"}) terms.add(term);
  EXPECT_THAT(terms.commonest(), ElementsAre(FieldsAre("caf", 2, true), FieldsAre("caf", 1, true)));
}

TEST(DistinctCount, IsExactAndThenClose) {
  for (const int count : {4096, 100'000}) {
    DistinctCount distinct;
    for (int i = 0; i < count + count / 2; ++i) distinct.add(hash_of(fmt::format("id{}", i % count)));
    EXPECT_EQ(distinct.is_exact(), count == 4096);
    EXPECT_NEAR(distinct.distinct(), count, distinct.is_exact() ? 0 : 0.05 * count);
    EXPECT_NEAR(distinct.repeated(), 0.5 * count, distinct.is_exact() ? 0 : 0.05 * count);
  }
}

}  // namespace
}  // namespace reckon::profile
