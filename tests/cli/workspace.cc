#include "cli/workspace.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>
#include <sstream>

#include "base/files.h"
#include "base/random.h"

namespace reckon {
namespace {

constexpr std::string_view kJob = R"(data: {train: train.csv, eval: test.csv, label: churned}
columns:
  age: {type: numeric, transform: standardize}
  plan: {type: vocabulary_list, vocabulary_list: [basic, family, business]}
model:
  type: linear_classifier
  feature_columns: [age, plan]
  label_vocabulary: [no, yes]
train: {batch_size: 20, epochs: 3}
run: {tf_random_seed: 1}
)";

// Customers churn if they are over 60 or on the basic plan. `tier` is the plan's number.
std::string customers(int rows, uint64_t seed) {
  constexpr std::array kPlans{"basic", "family", "business"};
  std::string table = "id,age,plan,tier,city,tags,tag_weights,position,spend,visits,churned\n";
  for (int row = 0; row < rows; ++row) {
    const RandomStream random = RandomStream(seed).fork(row);
    const uint64_t age = 20 + random.below(0, 60), tier = random.below(1, 3), city = random.below(2, 5);
    const bool likes_sport = random.below(3, 2) == 1;
    table += fmt::format("c{},{},{},{},city{},{},{}|7,{},{},{}\n", row, age, kPlans[tier], tier, city,
                         likes_sport ? "sport|news,0.5|2" : "news,1", city, likes_sport ? 3 : 1, city,
                         age > 60 || tier == 0 ? "yes" : "no");
  }
  return table;
}

}  // namespace

double Outcome::operator[](std::string_view key) const {
  const std::string start = fmt::format("\"{}\": ", key);
  return std::stod(out.substr(out.find(start)).substr(start.size()));
}

Workspace::Workspace() {
  write("train.csv", customers(400, 1));
  write("test.csv", customers(100, 2));
  write("job.yaml", kJob);
}

Outcome Workspace::shell(std::string_view script) const {
  const Scratch streams;
  const std::string command = fmt::format("cd '{}' && PATH='{}':$PATH bash -e -o pipefail '{}' >'{}' 2>'{}'", path(),
                                          parent_folder(RECKON_COMMAND), streams.write("script", script),
                                          streams.path("out"), streams.path("err"));
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  Outcome outcome{.code = WEXITSTATUS(status), .out = streams.read("out")};
  std::istringstream errors(streams.read("err"));
  for (std::string line; std::getline(errors, line);) {
    (line.starts_with("To see what the model has learned") ? outcome.hint : outcome.err) +=
        line + (errors.eof() ? "" : "\n");
  }
  return outcome;
}

Outcome Workspace::ok(std::string_view script) const {
  Outcome outcome = shell(script);
  EXPECT_EQ(outcome.code, 0) << script << '\n' << outcome.err;
  return outcome;
}

testing::AssertionResult Workspace::refuses(std::string_view script, std::initializer_list<std::string_view> parts,
                                            int code) const {
  const Outcome outcome = shell(script);
  const size_t start = outcome.err.find("error: ");
  if (outcome.code != code || start == std::string::npos || outcome.err.find('\n', start) + 1 != outcome.err.size()) {
    return testing::AssertionFailure() << "exit code " << outcome.code << " after: " << outcome.err;
  }
  for (const std::string_view part : parts) {
    if (outcome.err.find(part, start) == std::string::npos) {
      return testing::AssertionFailure() << '"' << part << "\" is not in: " << outcome.err;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace reckon
