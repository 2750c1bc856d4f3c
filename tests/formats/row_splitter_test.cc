#include "formats/table/row_splitter.h"

#include <gmock/gmock.h>

#include <random>

namespace reckon {
namespace {

using Cells = std::vector<std::string>;

Cells split(std::string_view text, char delimiter = ',') {
  RowSplitter splitter(delimiter);
  splitter.split(text, /*is_all=*/true);
  return {splitter.cells().begin(), splitter.cells().end()};
}

TEST(RowSplitter, TakesTheTextOutOfASpreadsheetsFormula) {
  EXPECT_THAT(split(R"(="007", "=""08""",=1+1,="a"&"b",=")"),
              testing::ElementsAre("007", "08", "=1+1", R"(="a"&"b")", "=\""));
}

TEST(RowSplitter, TakesABackslashBeforeAQuoteOnlyWhereNothingElseFits) {
  EXPECT_EQ(split(R"("say \"hi\", \\o","5\"",x)"), (Cells{R"(say "hi", \o)", R"(5")", "x"}));
  EXPECT_EQ(split(R"("C:\","a\""b","\\n")"), (Cells{R"(C:\)", R"(a\"b)", R"(\\n)"}));
}

// A short text is split byte by byte, and a longer one by blocks.
TEST(RowSplitter, WhatFollowsARowDoesNotChangeIt) {
  const std::string_view pieces[] = {",", ",",      "\t", "a",          "bcd",    "1",
                                     " ", "\u00A0", "é",  "\"x,\"\"\"", "=\"0\"", "\x01"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  for (int round = 0; round < 5000; ++round) {
    std::string row;
    while (row.size() < 55) row += pieces[random() % std::size(pieces)];
    const char delimiter = ",\t"[round % 2];
    const Cells alone = split(row, delimiter);
    ASSERT_EQ(split(row + "\n" + std::string(100, 'z'), delimiter), alone) << row;

    Cells shifted = split(std::string(round % 64, 'z') + delimiter + row + "\n" + std::string(100, 'z'), delimiter);
    shifted.erase(shifted.begin());
    ASSERT_EQ(shifted, alone) << row;
  }
}

}  // namespace
}  // namespace reckon
