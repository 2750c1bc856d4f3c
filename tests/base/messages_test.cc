#include "base/messages.h"

#include <gtest/gtest.h>

#include <vector>

namespace reckon {
namespace {

TEST(Messages, QuoteEscapesTerminalControlsAndCutsLongText) {
  EXPECT_EQ(quote("a\x1b[2J\n"), R"("a\x1b[2J\n")");
  EXPECT_EQ(quote(std::string(500, 'x')), '"' + std::string(80, 'x') + "\"...");
}

TEST(Messages, SuggestsACloseNameOrListsThemAll) {
  const std::vector<std::string> known{"batch_size", "epochs", "max_steps"};
  EXPECT_EQ(suggest("bacth_size", known), R"(Did you mean "batch_size"?)");
  EXPECT_EQ(suggest("steps", known), R"(The nearest is "max_steps"; there are batch_size, epochs, max_steps.)");
}

TEST(Messages, FormatsBytes) {
  EXPECT_EQ(format_bytes(12), "12 bytes");
  EXPECT_EQ(format_bytes(1.54e9), "1.5 GB");
}

}  // namespace
}  // namespace reckon
