#include "reckon/base/version.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "base/files.h"
#include "cli/workspace.h"

namespace reckon {
namespace {

using Version = Workspace;
using testing::HasSubstr;

TEST_F(Version, ComesFirstAndThenTheComponentsAndTheCpu) {
  const std::string text = ok("reckon --version").out;
  EXPECT_THAT(text, testing::StartsWith(fmt::format("reckon {}\n", version())));
  EXPECT_THAT(text, testing::ContainsRegex("LibTorch 2\\.[0-9]+\\.[0-9]+, Highway 1\\."));
  EXPECT_THAT(text,
              HasSubstr(fmt::format("kernels     {}\n", hwy::TargetName(hwy::SupportedAndGeneratedTargets()[0]))));
}

TEST_F(Version, SaysWhichModulesLieBesideTheLibrary) {
  const Outcome outcome = ok(fmt::format(R"(
      mkdir lib; cp -P '{}'/../lib/libreckon{{.so*,_parquet.so}} lib
      LD_PRELOAD=$PWD/lib/libreckon.so reckon --version)",
                                         parent_folder(RECKON_COMMAND)));
  EXPECT_THAT(outcome.out, HasSubstr("modules     no grpc, no mpi, parquet, no cuda\n"));
}

}  // namespace
}  // namespace reckon
