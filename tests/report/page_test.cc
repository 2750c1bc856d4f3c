#include "report/page/page.h"

#include <gmock/gmock.h>

#include <cmath>

#include "report/page/axis.h"
#include "report/page/html.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Names tick_labels(const Axis& axis, int most = 6) {
  Names labels;
  std::ranges::transform(axis.ticks(most), std::back_inserter(labels), &Tick::label);
  return labels;
}

TEST(Html, EscapesStringsAndKeepsFragments) {
  EXPECT_EQ(html("<p>{}{}{:.1f}</p>", std::string("<a b='c'>&\"{}"), html("<br>"), 0.25).markup(),
            "<p>&lt;a b=&#39;c&#39;&gt;&amp;&quot;{}<br>0.2</p>");
}

TEST(Html, ShowsWhatIsInvisibleOrNotUtf8AsEscapes) {
  using namespace std::string_view_literals;
  EXPECT_EQ(Html::text("a\0\x1b\xE2\x80\xAE\xC2\x85é😀"sv).markup(), R"(a\u0000\u001b\u202e\u0085é😀)");
  EXPECT_EQ(Html::text("caf\xE9<\xC0\xBC\xED\xA0\x80\xE2\x80").markup(), R"(caf\xe9&lt;\xc0\xbc\xed\xa0\x80\xe2\x80)");
}

TEST(Html, CutsLongTextBetweenCharacters) {
  EXPECT_EQ(Html::text("é<éé", 2).markup(), "é&lt;…");
  EXPECT_EQ(Html::text("éé", 2).markup(), "éé");
}

TEST(Wording, WritesNumbersForPeople) {
  EXPECT_THAT((Names{rounded(0.012345), rounded(-1234567.8), rounded(2e-9), rounded(NAN), with_decimals(-0.001, 1)}),
              ElementsAre("0.0123", "−1,234,568", "2e-09", "–", "0.0"));
  EXPECT_THAT((Names{percent(0), percent(1e-6), percent(0.125), percent(0.99999)}),
              ElementsAre("0%", "<0.1%", "12.5%", ">99.9%"));
  EXPECT_THAT((Names{counted(1, "row"), counted(1200, "class")}), ElementsAre("1 row", "1,200 classes"));
}

TEST(Axis, TicksAreRoundAndDiffer) {
  EXPECT_THAT(tick_labels({}), ElementsAre("0", "0.2", "0.4", "0.6", "0.8", "1.0"));
  EXPECT_THAT(tick_labels({"", 0, 16000}), ElementsAre("0", "5k", "10k", "15k"));
  EXPECT_THAT(tick_labels({"", 0, 2, /*is_whole=*/true}), ElementsAre("0", "1", "2"));
  EXPECT_THAT(tick_labels({"", 1e7 + 0.5, 1e7 + 2.5}, 3), ElementsAre("10,000,001", "10,000,002"));
}

TEST(Page, DrawsFlatAndBrokenNumbers) {
  const Points flat{{5, 5}, {5, 5}, {NAN, INFINITY}};
  const std::string page = render_page({.model_type = "dnn_regressor",
                                        .scores = {{"rmse", NAN, 0}},
                                        .regression = Regression{1, {{"y", NAN, NAN, flat, {-1, 1, {0, 0}}}}},
                                        .importances = Importances{"rmse", 3, 5, 1, {{"x", 0, 0, 0}}},
                                        .learning = {.training_loss = {{1, 0}}}});
  EXPECT_THAT(page, HasSubstr("<circle"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("[^a-z](nan|inf)[^a-z]")));
}

}  // namespace
}  // namespace reckon::report
