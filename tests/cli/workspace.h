#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "support/scratch.h"

namespace reckon {

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;   ///< Without `hint`.
  std::string hint;  ///< The lines that point to `reckon report`, as each finished `train` does.

  /// A value of the JSON object on standard output.
  [[nodiscard]] double operator[](std::string_view key) const;
};

/// A folder with train.csv and test.csv, tables of made-up customers, and a job.yaml that learns who of them churns.
class Workspace : public testing::Test, public Scratch {
 protected:
  Workspace();

  /// Runs a shell script in the folder, with `reckon` on its path. It stops at the first command that fails.
  [[nodiscard]] Outcome shell(std::string_view script) const;
  /// The same, for a script that must succeed.
  Outcome ok(std::string_view script) const;
  /// Succeeds if the script ends with `code` and one error, which holds each of `parts`.
  [[nodiscard]] testing::AssertionResult refuses(std::string_view script, std::initializer_list<std::string_view> parts,
                                                 int code = 1) const;
};

}  // namespace reckon
