#include "base/fingerprint.h"

#include <gtest/gtest.h>

#include <string>

namespace reckon {
namespace {

TEST(Fingerprint, MatchesTensorFlowOnWords) {
  EXPECT_EQ(fingerprint64(""), 11160318154034397263U);
  EXPECT_EQ(fingerprint64("a"), 12917804110809363939U);
  EXPECT_EQ(fingerprint64("Bachelors"), 16203445660475879456U);
  EXPECT_EQ(fingerprint64("Tech-support"), 9505502405904061413U);
  EXPECT_EQ(fingerprint64("42") % 1000, 736);
  EXPECT_EQ(fingerprint64("-2") % 1000, 205);
}

// The digests fold what tf.fingerprint gives for each prefix of the same bytes.
TEST(Fingerprint, MatchesTensorFlowAtEveryLength) {
  struct Range {
    size_t first, last;
    uint64_t digest;
  };
  std::string bytes;
  for (int i = 0; i < 300; ++i) bytes += static_cast<char>(i * 167 + 13);
  for (const Range& range :
       {Range{0, 3, 0xe24c230c7fdbd99c}, Range{4, 7, 0xdf61ef26fe6a2e76}, Range{8, 16, 0x3fc2f56a1ba08cd7},
        Range{17, 32, 0x803896a023e7810c}, Range{33, 64, 0xd8f0ca0ebb359a2c}, Range{65, 128, 0x844b4266bc2602c7},
        Range{129, 300, 0xe78dcc2cf9fc58c1}}) {
    uint64_t digest = 0;
    for (size_t n = range.first; n <= range.last; ++n) digest = digest * 31 + fingerprint64(bytes.substr(0, n));
    EXPECT_EQ(digest, range.digest) << "from " << range.first << " bytes";
  }
}

TEST(Fingerprint, CrossesAsTensorFlowDoes) {
  const auto cross = [](std::initializer_list<uint64_t> keys, uint64_t hash = 0xDECAFCAFFE) {
    for (const uint64_t key : keys) hash = fingerprint_cat64(hash, key);
    return hash;
  };
  const uint64_t degree = fingerprint64("Bachelors"), job = fingerprint64("Tech-support");
  EXPECT_EQ(cross({degree, job}), 9965569049705794242U);
  EXPECT_EQ(cross({job, degree}) % 1000, 594);
  EXPECT_EQ(cross({degree, job}, 7) % 1000, 286);
  EXPECT_EQ(cross({fingerprint64(""), job}) % 1000, 741);
  EXPECT_EQ(cross({42, job}) % 1000, 879);
  EXPECT_EQ(cross({static_cast<uint64_t>(-1), job}) % 1000, 35);
  EXPECT_EQ(cross({4, degree, job}) % 1000, 197);
  EXPECT_EQ(cross({degree, job, 4}) % 1000, 840);
}

}  // namespace
}  // namespace reckon
