#include "ops/meeting.h"

#include <cmath>

#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

// The rows, a mean, a sum, and the ids and rows of a sparse mean.
const MeetingParts kParts{{}, {.weight = 0}, {}, {.is_rows = true}, {.is_rows = true, .weight = 0}};

Values replica(int64_t rows, float number, const std::vector<int64_t>& ids) {
  return {Value::scalar(rows), Value::scalar(number), Value::scalar(number), Value::of(ids),
          Value::of(std::vector(ids.size(), number))};
}

Values combined(const std::vector<Values>& replicas, const MeetingParts& parts = kParts) {
  Values results;
  combine(parts, replicas, results);
  return results;
}

TEST(Combine, WeighsReplicasByTheirRowsAndLeavesOutOneWithNone) {
  const Values results = combined({replica(0, std::nanf(""), {9}), replica(3, 4, {1, 2}), replica(1, 8, {2})});
  EXPECT_EQ(results, (Values{Value::scalar(int64_t{4}), Value::scalar(5.0F), Value::scalar(12.0F),
                             Value::of<int64_t>({1, 2, 2}), Value::of<float>({3, 3, 2})}));
}

TEST(Combine, GivesResultsThatCombineAgain) {
  const Values a = replica(1, 4, {1}), b = replica(1, 8, {2}), c = replica(2, 2, {3});
  EXPECT_EQ(combined({combined({a, b}), c}), combined({a, b, c}));
}

TEST(Combine, RefusesValuesThatDoNotFit) {
  const Values sound = replica(1, 1, {1});
  Values other = sound;
  other[1] = Value::of<float>({1, 2});
  EXPECT_TRUE(throws([&] { combined({sound, other}); }, {"float32 [2]", "same model"}));
  other.pop_back();
  EXPECT_TRUE(throws([&] { combined({sound, other}); }, {"4 values", "5"}));
  EXPECT_TRUE(throws([&] { combined({sound}, {{}, {.weight = 5}, {}, {}, {}}); }, {"weights"}));
  EXPECT_TRUE(throws([&] { combined({}); }, {"needs a replica"}));
}

}  // namespace
}  // namespace reckon
