#include "job/shorthand.h"

#include <fmt/format.h>

#include "job/job.h"
#include "support/errors.h"

namespace reckon::job {
namespace {

using testing::ElementsAre;

Yaml expanded(std::string_view columns, std::string_view model) {
  Yaml document =
      parse_yaml(fmt::format("data: {{label: y}}\ncolumns:\n{}\nmodel: {}", columns, model), {"job.yaml", "."});
  expand_shorthand(document);
  return document;
}

Names listed(const Yaml& document, const char* key) { return Setting(document)["model"][key].texts(); }

constexpr std::string_view kShortColumns = R"(
  a: {type: numeric, key: amount, derive: [log, quantiles, missing]}
  b: {type: vocabulary_list, derive: indicator}
  c: {type: hash_bucket, hash_bucket_size: 9}
  gone: null
  w: {type: numeric})";

TEST(Shorthand, ACombinedModelLeavesBucketsToItsNetworkAndBareCategoriesToItsLinearPart) {
  const Yaml job =
      expanded(kShortColumns, "{type: dnn_linear_combined_regressor, dnn_hidden_units: 4, weight_column: w}");
  EXPECT_THAT(listed(job, "linear_feature_columns"), ElementsAre("a", "a_log", "a_missing", "b", "c"));
  EXPECT_THAT(listed(job, "dnn_feature_columns"),
              ElementsAre("a_log", "a_quantiles_embedding", "a_missing_indicator", "b_indicator"));
  EXPECT_EQ(Setting(job)["columns"]["a_missing"]["key"].text(), "amount");
  EXPECT_NO_THROW(read_job(job));
}

TEST(Shorthand, AModelOfOnePartTakesEveryColumn) {
  EXPECT_THAT(listed(expanded(kShortColumns, "{type: linear_regressor}"), "feature_columns"),
              ElementsAre("a", "a_log", "a_quantiles", "a_missing", "b", "c", "w"));
  EXPECT_THAT(listed(expanded(kShortColumns, "{type: dnn_regressor}"), "feature_columns"),
              ElementsAre("a_log", "a_quantiles_embedding", "a_missing_indicator", "b_indicator", "c_embedding", "w"));
}

TEST(Shorthand, AListThatIsGivenStaysAndASpelledOutJobIsLeftAlone) {
  const Yaml job =
      expanded(kShortColumns, "{type: dnn_linear_combined_regressor, linear_feature_columns: [a_quantiles]}");
  EXPECT_THAT(listed(job, "dnn_feature_columns"), ElementsAre());
  Yaml again = job;
  expand_shorthand(again);
  EXPECT_EQ(format_yaml(again), format_yaml(job));
}

TEST(Shorthand, FaultsAreReportedAtTheLineOfTheSource) {
  const auto refuses = [](std::string_view column, std::initializer_list<std::string_view> parts) {
    return throws([&] { read_job(expanded(column, "{type: linear_regressor}")); }, parts);
  };
  EXPECT_TRUE(refuses("  a: {type: numeric, derive: quantile}", {"job.yaml:3", "Did you mean \"quantiles\""}));
  EXPECT_TRUE(refuses("  a: {type: numeric, derive: [log, log]}", {"repeats log"}));
  EXPECT_TRUE(refuses("  a: {type: numeric, derive: month}", {"job.yaml:3", "data.types"}));
  EXPECT_TRUE(refuses("  a: {type: numeric, fields: [p, q], derive: log}", {"is a vector"}));
  EXPECT_TRUE(refuses("  a: {type: vocabulary_list, derive: log}", {"cannot be \"log\""}));
}

}  // namespace
}  // namespace reckon::job
