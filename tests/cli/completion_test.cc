#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"

namespace reckon {
namespace {

class Completion : public Workspace {
 protected:
  /// Types `reckon KEYS` and Enter into an interactive bash, and returns the arguments that the line came to.
  std::string typed(std::string_view keys) {
    write("keys", fmt::format("source <(reckon completion bash); reckon() {{ echo \"$*\"; }}\nreckon {}\n", keys));
    const std::string line = ok("TERM=dumb HISTFILE= INPUTRC=/dev/null setsid -w bash --norc -i <keys").out;
    return line.substr(0, line.find('\n'));
  }
};

TEST_F(Completion, OffersCommandsAndTheirOwnOptions) {
  EXPECT_EQ(typed("tr\t--mo\t"), "train --model-dir");
  EXPECT_EQ(typed("--v\t"), "--version");
  EXPECT_EQ(typed("predict --k\t"), "predict --keep");
  EXPECT_EQ(typed("train --k\t"), "train --k");
}

TEST_F(Completion, OffersTheChoicesOfAValue) {
  EXPECT_EQ(typed("train --task r\t"), "train --task regression");
  EXPECT_EQ(typed("forecast --repeated=s\t"), "forecast --repeated=sum");
  EXPECT_EQ(typed("completion z\t"), "completion zsh");
}

TEST_F(Completion, OffersFilesOnlyWhereAPathBelongs) {
  EXPECT_EQ(typed("train --json jo\t--eval te\t--label te\t"), "train --json job.yaml --eval test.csv --label te");
  EXPECT_EQ(typed("jo\t"), "jo");
}

TEST_F(Completion, EachScriptHasEachOptionOfTheHelp) {
  const Outcome missing = ok(R"sh(
      options=$(for command in $(reckon --help | sed -n '/^COMMANDS/,/^$/s/^  \([a-z]\+\) .*/\1/p'); do
        reckon $command --help; done | grep -oP '^ +(-\w, +)?--\K[a-z-]+' | sort -u)
      for shell in bash zsh fish; do
        script=$(reckon completion $shell)
        for option in $options; do grep -qE -- "(--|-l )$option\b" <<<"$script" || echo $shell lacks $option; done
      done
      echo $options)sh");
  EXPECT_THAT(missing.out, testing::StartsWith("backtest data "));
}

TEST_F(Completion, RefusesAnotherShell) { EXPECT_TRUE(refuses("reckon completion csh", {"csh", "bash,zsh,fish"}, 2)); }

}  // namespace
}  // namespace reckon
