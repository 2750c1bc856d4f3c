#include "estimator/fixture.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::StartsWith;

class SummaryTest : public testing::Test, public Scratch {
 protected:
  std::vector<Summary::Value> round_trip(const Tensor& summary) {
    summary::FileWriter(path("logs")).add_summary(summary, 7);
    return summary_iterator(path("logs")).back().summary.value;
  }
};

auto tagged(const char* tag) { return Field(&Summary::Value::tag, tag); }

TEST_F(SummaryTest, EachKindComesBackFromTheFile) {
  const std::vector<Summary::Value> values = round_trip(summary::merge(
      {summary::scalar("a", 3), summary::histogram("h", constant<int>({1, 2, 6})),
       summary::image("i", zeros({5, 2, 3, 1}), {.max_outputs = 2}), summary::image("j", zeros({2, 1, 1, 4}), {1}),
       summary::text("t", constant<std::string>({"one", "two"}))}));
  ASSERT_THAT(values, ElementsAre(tagged("a"), tagged("h"), tagged("i/image/0"), tagged("i/image/1"), tagged("j/image"),
                                  tagged("t")));
  EXPECT_EQ(values[0].simple_value, 3);
  EXPECT_EQ(values[1].histo->sum, 9);
  EXPECT_EQ(values[2].image->width, 3);
  EXPECT_THAT(values[2].image->encoded_image_string, StartsWith("\x89PNG"));
  EXPECT_THAT(values[5].text, ElementsAre("one", "two"));
}

TEST_F(SummaryTest, AGraphCollectsThemUnderUniqueTags) {
  Graph graph;
  const Graph::Scope building(graph);
  const Tensor x = placeholder(DType::kFloat32, {Shape::kUnknown});
  const NameScope scope("net");
  for (int i = 0; i < 2; ++i) summary::scalar("x", x);
  Session session(graph);
  const Tensor all = summary::merge_all();
  EXPECT_THAT(round_trip(session.run(all, {{x, constant<float>({2})}})),
              ElementsAre(tagged("net/x"), tagged("net/x_1")));
  EXPECT_TRUE(throws([&] { session.run(all, {{x, constant<float>({})}}); }, {"\"net/x\" needs one number", "[0]"}));
}

TEST_F(SummaryTest, MistakesAreNamed) {
  EXPECT_TRUE(throws([] { summary::scalar("a", zeros({2})); }, {"\"a\"", "[2]", "histogram"}));
  EXPECT_TRUE(throws([] { summary::scalar("a", "b"); }, {"summary::text"}));
  EXPECT_TRUE(throws([] { summary::text("a", 1); }, {"needs strings"}));
  EXPECT_TRUE(throws([] { summary::image("a", zeros({1, 2, 2, 2})); }, {"1, 3 or 4 channels", "[1, 2, 2, 2]"}));
  EXPECT_TRUE(throws([] { summary::merge({1.0}); }, {"summary::scalar"}));
  EXPECT_TRUE(throws([&] { round_trip("some words"); }, {"is not a summary"}));
}

TEST_F(SummaryTest, AFileMayEndAnywhereButNotBeDamaged) {
  for (const int value : {1, 2}) round_trip(summary::scalar("a", value));
  std::string bytes = read("logs/" + list("logs").at(0));
  const CapturedLog notices;
  for (size_t size = bytes.size() - 30; size < bytes.size(); ++size) {
    EXPECT_THAT(steps_of(write("cut", bytes.substr(0, size)), "a"), ElementsAre(7));
  }
  EXPECT_THAT(notices.text(), testing::HasSubstr("(record 3): Left out this last record"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_TRUE(throws<DataLoss>([&] { summary_iterator(write("bad", bytes)); }, {path("bad"), "(record 3)"}));
  EXPECT_TRUE(throws<NotFound>([&] { summary_iterator(path("absent")); }, {"absent"}));
}

}  // namespace
}  // namespace reckon
