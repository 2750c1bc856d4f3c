#include "report/analysis/analysis.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <set>

#include "base/random.h"
#include "cli/workspace.h"
#include "report/analysis/curves.h"
#include "report/analysis/sample.h"
#include "report/page/page.h"
#include "support/tensors.h"

namespace reckon::report {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class Analysis : public Workspace {
 protected:
  Findings study(const Names& overrides = {}) {
    const job::Request request{.model_dir = path("model"), .job_file = path("job.yaml"), .overrides = overrides};
    metrics = job::train(request)->evaluation;
    return analyze({.model_dir = path("model")}, {});
  }

  void write_job(std::string_view data, std::string_view columns, std::string_view model) {
    write("job.yaml", fmt::format("data: {{train: train.csv, {}}}\ncolumns: {{{}}}\nmodel: {{{}}}\n"
                                  "train: {{batch_size: 20, epochs: 10}}\nrun: {{tf_random_seed: 1}}\nexport: false\n",
                                  data, columns, model));
  }

  CapturedLog log;
  std::optional<EvaluateResult> metrics;
};

double area_under(const Points& curve) {
  double area = 0;
  for (size_t i = 1; i < curve.size(); ++i) area += (curve[i].x - curve[i - 1].x) * (curve[i].y + curve[i - 1].y) / 2;
  return area;
}

double total_of(const std::vector<std::vector<double>>& matrix) {
  double total = 0;
  for (const auto& row : matrix) total = std::accumulate(row.begin(), row.end(), total);
  return total;
}

TEST(Curves, FollowTheThresholdPastEachScore) {
  const std::vector<ScoreCounts::Level> levels{{0.75, 0, 2}, {0.5, 1, 1}, {0.25, 3, 1}};
  EXPECT_EQ(roc_curve(levels), (Points{{0, 0}, {0, 0.5}, {0.25, 0.75}, {1, 1}}));
  EXPECT_EQ(precision_recall_curve(levels), (Points{{0, 1}, {0.5, 1}, {0.75, 0.75}, {1, 0.5}}));
  EXPECT_EQ(calibration_curve(levels, 2), (Points{{0.25, 0.25}, {0.625, 0.75}}));
}

TEST(RowSample, IsUniformKeepsRowsWholeAndHoldsToItsBounds) {
  RowSample by_rows(500, 1 << 20), by_bytes(500, 2000);
  for (int64_t start = 0; start < 20'000; start += 100) {
    std::vector<int64_t> numbers(100), splits(101);
    std::iota(numbers.begin(), numbers.end(), start);
    std::iota(splits.begin(), splits.end(), 0);
    const Nest batch{{"dense", constant(numbers)}, {"ragged", RaggedTensor{constant(numbers), constant(splits)}}};
    for (RowSample* sample : {&by_rows, &by_bytes}) sample->add(batch, 100);
  }
  const Nest rows = by_rows.rows();
  const std::vector<int64_t> kept = ints(rows.at("dense"));
  EXPECT_EQ(std::set(kept.begin(), kept.end()).size(), 500);
  EXPECT_EQ(ints(rows.at("ragged").ragged().values), kept);
  EXPECT_NEAR(std::accumulate(kept.begin(), kept.end(), 0.0) / 500, 10'000, 1000);
  EXPECT_LE(bytes_of(by_bytes.rows()), 2010);
}

TEST_F(Analysis, TwoClassesAgreeWithTheMetrics) {
  const Findings findings = study({"model.weight_column=visits", "eval.every_steps=20"});
  const Classification& result = *findings.classification;
  const auto& cells = result.confusion;
  EXPECT_EQ(findings.rows, "100 rows of test.csv");
  EXPECT_EQ(findings.scores.front().value, metrics->at("auc_exact"));
  EXPECT_NEAR(*findings.scores[1].baseline, metrics->at("accuracy_baseline"), 1e-6);
  EXPECT_NEAR(area_under(result.roc[0].points), metrics->at("auc_exact"), 1e-6);
  EXPECT_NEAR((cells[0][0] + cells[1][1]) / total_of(cells), metrics->at("accuracy"), 1e-6);
  EXPECT_NEAR(cells[1][1] / (cells[0][1] + cells[1][1]), metrics->at("precision"), 1e-6);
  EXPECT_THAT(findings.learning.evaluations,
              ElementsAre(Field(&Point::x, 20), Field(&Point::x, 40), Point{60, metrics->at("auc_exact")}));
  EXPECT_EQ(findings.parameter_count, 5);
  EXPECT_THAT(findings.weights->positive, Contains(Field(&Weight::term, "basic")));
  EXPECT_THAT(findings.weights->positive, Contains(Field(&Weight::term, "per standard deviation")));
  EXPECT_THAT(findings.weights->negative, Contains(Field(&Weight::term, "family")));
  EXPECT_THAT(findings.warnings, IsEmpty());
  EXPECT_EQ(render_page(analyze({.model_dir = path("model")}, {})), render_page(findings));
}

TEST_F(Analysis, TheBestCheckpointIsScoredOnTheHeldRows) {
  const Findings findings = study({"data.eval=null", "data.holdout=0.25", "eval.every_steps=5",
                                   "eval.keep_best={metric: average_loss, goal: max, use: true}"});
  EXPECT_EQ(findings.rows, "100 rows held back from train.csv");
  EXPECT_EQ(findings.global_step, 5);
  EXPECT_EQ(findings.learning.best->x, 5);
  EXPECT_EQ(findings.scores.front().value, metrics->at("auc_exact"));
}

// Shuffling x makes the error of y = x the difference of two draws, whose variance is twice that of x.
TEST_F(Analysis, ImportanceIsTheHarmOfShufflingOneFieldOfAVector) {
  std::string table = "x,noise,y\n";
  for (int row = 0; row < 1000; ++row) {
    table += fmt::format("{0},{1},{0}\n", row % 2 * 2 - 1, RandomStream(1).uniform(row));
  }
  write("train.csv", table);
  write_job("label: y", "both: {type: numeric, fields: [noise, x]}", "type: linear_regressor, feature_columns: [both]");
  const Findings findings = study();
  const std::vector<Importance>& fields = findings.importances->fields;
  EXPECT_THAT(fields, ElementsAre(Field(&Importance::field, "x"), Field(&Importance::field, "noise")));
  EXPECT_NEAR(fields[0].mean, std::sqrt(2), 0.05);
  EXPECT_LT(fields[0].lowest, fields[0].highest);
  EXPECT_NEAR(fields[1].mean, 0, 0.01);
  EXPECT_NEAR(*findings.scores[0].baseline, 1, 1e-9);
  EXPECT_NEAR(*findings.scores[1].baseline, 1, 1e-9);
  EXPECT_NEAR(findings.weights->positive[0].value, 1, 0.01);
  EXPECT_THAT(findings.warnings, Contains(HasSubstr("rows that the model was trained on")));
  EXPECT_THAT(findings.warnings, Contains(HasSubstr("The field \"x\"")));
}

TEST_F(Analysis, HashedValuesAreRecoveredAndListsKeepTheirWeights) {
  write_job(R"(eval: test.csv, label: [spend, visits], lists: {tags: "|", tag_weights: "|"})",
            "city: {type: hash_bucket, hash_bucket_size: 1}, tags: {type: hash_bucket, hash_bucket_size: 1000}, "
            "weighted: {type: weighted, categorical_column: tags, weight_feature_key: tag_weights}, "
            "plan: {type: vocabulary_list, vocabulary_list: [basic, family]}, "
            "cross: {type: crossed, keys: [{field: tags}, plan], hash_bucket_size: 100000}",
            "type: linear_regressor, feature_columns: [city, weighted, cross]");
  const Findings findings = study();
  const std::vector<Collisions>& hashed = findings.hashing.columns;
  ASSERT_THAT(hashed, ElementsAre(Field(&Collisions::column, "city"), Field(&Collisions::values, 6),
                                  Field(&Collisions::values, 2)));
  EXPECT_THAT((std::vector{hashed[0].values, hashed[0].used, hashed[0].sharing, hashed[1].sharing}),
              ElementsAre(5, 1, 5, 0));
  EXPECT_NEAR(hashed[0].blurred_share, 0.8, 0.05);
  EXPECT_THAT(findings.weights->positive,
              Contains(testing::FieldsAre("cross", "sport × basic", "spend", testing::Gt(0))));
  EXPECT_EQ(findings.importances->field_count, 3);
  EXPECT_EQ(findings.importances->fields[0].field, "tags");
  EXPECT_NEAR((findings.regression->dimensions[0].r2 + findings.regression->dimensions[1].r2) / 2, metrics->at("r2"),
              1e-6);
  EXPECT_THAT(findings.warnings, Contains(HasSubstr("values of \"plan\" are out of the vocabulary")));
  EXPECT_THAT(findings.warnings, Contains(HasSubstr("collide in \"city\"")));
}

TEST_F(Analysis, ManyClassesAndFieldsMakeASmallPage) {
  Names fields;
  for (int i = 0; i < 300; ++i) fields.push_back(fmt::format("f{}", i));
  std::string table = fmt::format("{},y\n", fmt::join(fields, ","));
  for (int row = 0; row < 1200; ++row) {
    for (int i = 0; i < 300; ++i) table += i == 217 && row % 2 == 0 ? "1," : "0,";
    table += fmt::format("{}\n", row % 2 == 0 ? 999 : row / 2);
  }
  write("train.csv", table);
  write_job("eval: train.csv, label: y", fmt::format("x: {{type: numeric, fields: [{}]}}", fmt::join(fields, ", ")),
            "type: linear_classifier, feature_columns: [x], n_classes: 1000");
  const Findings findings = study({"train.max_steps=30"});
  const Classification& result = *findings.classification;
  EXPECT_EQ(result.confusion.size(), 13);
  EXPECT_EQ(total_of(result.confusion), 1200);
  EXPECT_THAT(result.classes.back(), testing::FieldsAre("class 999", 600, testing::Ge(600), 600));
  EXPECT_EQ(result.roc[0].area, 1);
  EXPECT_EQ(findings.importances->fields[0].field, "f217");
  EXPECT_EQ(findings.table->fields[1].profile.name, "f217");
  EXPECT_LT(render_page(findings).size(), 200'000);
}

}  // namespace
}  // namespace reckon::report
