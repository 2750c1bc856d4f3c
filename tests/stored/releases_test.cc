// Each folder here is what a release made of its job.yaml, in a folder /data:
//   reckon train job.yaml --model-dir model
//   reckon predict model --data test.csv --output predictions.csv
//   reckon evaluate model --json >evaluated.json
//   cp -r model copy; reckon train job.yaml --model-dir copy --set train.max_steps=25 --json >trained_on.json
// None is ever written again. A change that breaks one would break our users' folders too.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cli/workspace.h"
#include "formats/numbers.h"
#include "formats/table_reader.h"
#include "reckon/estimator/best_checkpoints.h"

namespace reckon {
namespace {

using testing::HasSubstr;

// Another type of CPU rounds in another way.
constexpr double kTolerance = 1e-4;

class StoredRelease : public Workspace, public testing::WithParamInterface<const char*> {
 protected:
  StoredRelease() { ok(fmt::format("cp -r '{}/tests/stored/{}/.' .", RECKON_SOURCE_DIR, GetParam())); }

  [[nodiscard]] std::vector<double> probabilities(std::string_view table) const {
    TableReader reader(path(table), {});
    std::vector<double> found;
    while (reader.next()) found.push_back(parse_double(reader.cells()[reader.find("logistic").value()]).value());
    return found;
  }
  void expect_as_stored(const Outcome& outcome, std::string_view file) const {
    const Outcome stored{.out = read(file)};
    for (const char* key : {"global_step", "eval_examples", "average_loss", "prediction/mean"}) {
      EXPECT_NEAR(outcome[key], stored[key], kTolerance) << key;
    }
  }
};

TEST_P(StoredRelease, ItsFolderAndExportsPredictWhatTheyDid) {
  ASSERT_THAT(probabilities("predictions.csv"), testing::SizeIs(20));
  for (const char* model : {"model", "model/export/final", "model/export/best", "model/best --job model/job.yaml"}) {
    ok(fmt::format("reckon predict {} --data test.csv --output again.csv", model));
    EXPECT_THAT(probabilities("again.csv"),
                testing::Pointwise(testing::DoubleNear(kTolerance), probabilities("predictions.csv")))
        << model;
  }
}

TEST_P(StoredRelease, ItsFolderIsEvaluatedDescribedAndExported) {
  expect_as_stored(ok("reckon evaluate model --data test.csv --json"), "evaluated.json");
  EXPECT_THAT(ok("reckon inspect model/eval").out, HasSubstr("average_loss"));
  EXPECT_THAT(best_checkpoints(path("model")), testing::SizeIs(1));
  ok("reckon export model --to again; reckon report model --data test.csv");
}

TEST_P(StoredRelease, ItsTrainingGoesOnFromItsPlaceInTheInput) {
  const Outcome trained = ok("reckon train job.yaml --model-dir model --set train.max_steps=25 --json");
  expect_as_stored(trained, "trained_on.json");
  EXPECT_THAT(trained.err, Not(testing::AnyOf(HasSubstr("warning"), HasSubstr("beginning"))));
}

INSTANTIATE_TEST_SUITE_P(Releases, StoredRelease, testing::Values("0.1.0"));

}  // namespace
}  // namespace reckon
