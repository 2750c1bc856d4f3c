#include "distribute/wire.h"

#include <random>

#include "support/errors.h"

namespace reckon::distribute {
namespace {

using testing::ElementsAre;

enum class Colour : uint8_t { kRed, kGreen, kCount };

struct Nothing {};

struct Sample {
  bool flag = false;
  double number = 0;
  Colour colour = Colour::kRed;
  std::vector<std::string> names;
  std::optional<int64_t> step;
  std::variant<Nothing, std::string> choice;
  std::vector<Value> values;

  void fields(auto&& f) { f(flag, number, colour, names, step, choice, values); }
};

std::string sample_bytes() {
  Value words(DType::kString, {2});
  words.append_string("");
  words.append_string("word");
  return encode(Sample{true,
                       0.5,
                       Colour::kGreen,
                       {"a", ""},
                       -7,
                       "chosen",
                       {Value(), Value::of<float>(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3}), words,
                        Value::scalar(true), Value(DType::kInt64, {0, 4})}});
}

TEST(Wire, EveryKindOfFieldComesBack) {
  const auto sample = decode<Sample>(sample_bytes());
  EXPECT_TRUE(sample.flag);
  EXPECT_EQ(sample.number, 0.5);
  EXPECT_EQ(sample.colour, Colour::kGreen);
  EXPECT_THAT(sample.names, ElementsAre("a", ""));
  EXPECT_EQ(sample.step, -7);
  EXPECT_EQ(std::get<std::string>(sample.choice), "chosen");
  ASSERT_EQ(sample.values.size(), 5);
  EXPECT_FALSE(sample.values[0].has_value());
  EXPECT_EQ(sample.values[1].shape(), Shape({2, 3}));
  EXPECT_THAT(sample.values[1].data<float>(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(sample.values[2].string(1), "word");
  EXPECT_TRUE(sample.values[3].number<bool>());
  EXPECT_EQ(sample.values[4].shape(), Shape({0, 4}));
  EXPECT_FALSE(decode<Sample>(encode(Sample())).step);
}

TEST(Wire, AMessageOfAnotherLengthIsRefused) {
  const std::string bytes = sample_bytes();
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(throws([&] { decode<Sample>(bytes.substr(0, size)); }, {"malformed"})) << size;
  }
  EXPECT_TRUE(throws([&] { decode<Sample>(bytes + '\0'); }, {"past its end"}));
}

TEST(Wire, AChangedMessageIsRefusedOrSaysExactlyWhatItsBytesDo) {
  const std::string original = sample_bytes();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  for (int round = 0; round < 10'000; ++round) {
    std::string bytes = original;
    for (int change = 0; change <= round % 3; ++change) bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      ASSERT_EQ(encode(decode<Sample>(bytes)), bytes) << round;
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 5000);
}

TEST(Wire, ClaimedSizesAllocateNothing) {
  EXPECT_TRUE(throws([] { decode<std::vector<Nothing>>(encode(~uint64_t{0})); }, {"a list is longer"}));
  EXPECT_TRUE(throws([] { decode<Value>(encode(DType::kString, Shape({int64_t{1} << 40}))); }, {"an array is longer"}));
  const int64_t huge = int64_t{1} << 32;
  EXPECT_TRUE(throws([&] { decode<Shape>(encode(uint8_t{3}, int64_t{0}, huge, huge)); }, {"impossible size"}));
}

}  // namespace
}  // namespace reckon::distribute
