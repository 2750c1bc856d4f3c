#include <gmock/gmock.h>

#include "fuzz/target.h"
#include "support/scratch.h"

namespace reckon::fuzz {

// For the tests' names.
void PrintTo(const Target* target, std::ostream* out) { *out << target->name; }  // NOLINT(*-identifier-naming)

namespace {

class Fuzzing : public testing::TestWithParam<const Target*> {
 protected:
  const Target& target = *GetParam();
  const CapturedLog log;
};

TEST_P(Fuzzing, TakesItsSeeds) {
  const Inputs seeds = target.seeds();
  EXPECT_FALSE(seeds.empty());
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_NO_THROW(target.run(seeds[i])) << "seed " << i;
}

TEST_P(Fuzzing, TakesOrRefusesChangedSeeds) {
  constexpr uint32_t kChanges = 8;
  uint32_t draw = 0;
  for (const std::string& seed : target.seeds()) {
    for (uint32_t i = 0; i < kChanges; ++i) {
      const std::string changed =
          target.mutate ? target.mutate(seed, ++draw) : seed.substr(0, seed.size() * i / kChanges);
      EXPECT_NO_THROW(std::ignore = target.takes(changed)) << testing::PrintToString(changed);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Fuzzing, testing::ValuesIn(targets().begin(), targets().end()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace reckon::fuzz
