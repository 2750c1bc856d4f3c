#include "job/job.h"

#include "job/changes.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon::job {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kJob = R"(data: {train: train.csv, label: y}
columns:
  wide: {type: crossed, keys: [steps, {field: town}], hash_bucket_size: 10}
  steps: {type: bucketized, source_column: x, boundaries: [1, 2]}
  x: {type: numeric}
  kind: {type: vocabulary_list, vocabulary_list: [a, b]}
  deep: {type: embedding, categorical_column: kind, dimension: 2}
model:
  type: dnn_linear_combined_classifier
  linear_feature_columns: [wide, kind]
  dnn_feature_columns: [x, deep]
  dnn_hidden_units: [4]
)";

Yaml parse(std::string_view text) { return parse_yaml(text, {.name = "job.yaml", .folder = "/jobs"}); }

Job job_with(const Names& overrides) {
  Yaml document = parse(kJob);
  for (const std::string& assignment : overrides) apply_override(document, assignment);
  return read_job(std::move(document));
}

testing::AssertionResult refuses_edit(std::string_view from, std::string_view to,
                                      std::initializer_list<std::string_view> parts) {
  std::string text(kJob);
  text.replace(text.find(from), from.size(), to);
  return throws([&] { read_job(parse(text)); }, parts);
}

testing::AssertionResult refuses_set(const std::string& assignment, std::string_view part) {
  return throws([&] { job_with({assignment}); }, {part});
}

DType dtype_of(const Job& job, std::string_view key) {
  return std::ranges::find(job.model.features, key, &CsvField::name)->dtype;
}

TEST(Yaml, SyntaxErrorsGiveTheLineAndTheRemedy) {
  EXPECT_TRUE(throws([] { parse("a:\n\tb: 1\n"); }, {"job.yaml:2", "tab"}));
  EXPECT_TRUE(throws([] { parse("a: 1\nb: [1, 2\nc: 3\nd: 4\n"); }, {"job.yaml:2", "not closed"}));
  EXPECT_TRUE(throws([] { parse("a: 1\nb: 2\na: 3\n"); }, {"job.yaml:3", "already set at job.yaml:1"}));
  EXPECT_TRUE(throws([] { parse("a: 1\n---\nb: 2\n"); }, {"job.yaml:3", "second"}));
  EXPECT_TRUE(throws([] { parse("a: 1\nb: *.csv\n"); }, {"job.yaml:2", "quotes"}));
  EXPECT_TRUE(throws([] { parse("a:\n  b:\u00A01\n  c: 2\n"); }, {"job.yaml:2", "no-break space"}));
  EXPECT_TRUE(throws([] { parse("```yaml\na: 1\n```\n"); }, {"job.yaml:1", "Markdown"}));
  EXPECT_TRUE(throws([] { parse(", a"); }, {"comma"}));
}

TEST(Yaml, SizeIsBounded) {
  EXPECT_TRUE(throws([] { parse(std::string(500, '[') + std::string(500, ']')); }, {"nested"}));
  EXPECT_TRUE(throws([] { parse("a: &a [*a]"); }, {"its own anchor"}));
  std::string doubling = "a0: &a0 x\n";
  for (int i = 1; i < 30; ++i) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_TRUE(throws([&] { parse(doubling); }, {"aliases expand"}));
}

TEST(Yaml, AMapsOwnKeysWinOverMergedOnes) {
  EXPECT_EQ(format_flow(*parse("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}").find("b")), "{y: 3, x: 1}");
}

TEST(Yaml, ReadsWhatWindowsSaves) {
  const Scratch scratch;
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("a: 1\r\nb: [NULL]\r\n")) utf16 += {c, '\0'};
  for (const std::string& text : {utf16, std::string("\xEF\xBB\xBF"
                                                     "a: 1\r\nb: [NULL]\r\n")}) {
    EXPECT_EQ(format_flow(read_yaml(scratch.write("job.yaml", text))), "{a: 1, b: [NULL]}");
  }
}

TEST(Yaml, AnyTextSurvivesFormatting) {
  Names texts = {"", "null", "~", "<<", "-", "---", " a ", "a: b", "#", "\xC2\x85"};
  for (int byte = 0; byte < 256; ++byte) texts.emplace_back(1, static_cast<char>(byte));
  for (const std::string& text : texts) {
    Yaml document;
    document.set(text, {}).set(text, {}).set(text, Yaml::string(text));
    const Yaml again = parse(format_yaml(document));
    EXPECT_EQ(Setting(again)[text][text][text].text(), text);
  }
}

TEST(Job, MistakesGiveTheLineAndTheRemedy) {
  EXPECT_TRUE(refuses_edit("dnn_hidden", "dnn_hiden", {"job.yaml:12", "Did you mean \"dnn_hidden_units\"?"}));
  EXPECT_TRUE(refuses_edit("{type: numeric", "{tpye: numeric", {"job.yaml:5", "Did you mean \"type\"?"}));
  EXPECT_TRUE(refuses_edit("numeric", "numric", {"job.yaml:5", "Did you mean \"numeric\"?"}));
  EXPECT_TRUE(refuses_edit("[4]", "[4, 0.5]", {"job.yaml:12", "dnn_hidden_units[1]", "whole number of at least 1"}));
  EXPECT_TRUE(refuses_edit("[x, deep]", "[x, depe]", {"job.yaml:11", "Did you mean \"deep\"?"}));
  EXPECT_TRUE(refuses_edit("[x, deep]", "[x, kind]", {"job.yaml:11", "\"kind\"", "embedding", "indicator"}));
  EXPECT_TRUE(refuses_edit("[1, 2]", "[2, 1]", {"job.yaml:4", "boundaries"}));
  EXPECT_TRUE(refuses_edit("source_column: x", "source_column: wide", {"job.yaml:4", "wide -> steps -> wide"}));
  EXPECT_TRUE(refuses_edit("{field: town}", "town", {"job.yaml:3", "{field: \"town\"}"}));
  EXPECT_TRUE(refuses_edit("label: y", "label: town", {"job.yaml:3", "reads the label"}));
  EXPECT_TRUE(refuses_edit("numeric", "numeric, shape: [3]", {"job.yaml:5", "data.lists"}));
  EXPECT_TRUE(refuses_edit(", hash_bucket_size: 10", "", {"job.yaml:3", "hash_bucket_size is missing"}));
  EXPECT_TRUE(refuses_set("train.batch_size=many", "--set train.batch_size=many: train.batch_size must be"));
  EXPECT_TRUE(refuses_set("model.dnn_optimizer={type: adam, rho: 1}", "unknown key \"rho\""));
  EXPECT_TRUE(refuses_set("data.lists.knid=|", "Did you mean \"kind\"?"));
  EXPECT_TRUE(refuses_set("columns.deep.initializer={type: random_normal, stddev: -1}", "initializer: stddev is -1"));
  EXPECT_TRUE(refuses_set("model.dnn_hidden_units=[]", "must list the widths"));
  EXPECT_TRUE(refuses_set("version=2", "reads only version 1"));
}

TEST(Job, LaterFeaturesAreRefusedByName) {
  for (const std::string key : {"run.protocol", "run.device_fn"}) {
    EXPECT_TRUE(refuses_set(key + "=1", "not supported in this version")) << key;
  }
  EXPECT_TRUE(refuses_set("data.encoding=elvish", "data.encoding: The encoding \"elvish\" is not known"));
  job_with({"export=false", "data.format=csv", "run.sync=null"});
}

TEST(Job, ScalarsStayAsWritten) {
  const Job job = job_with({"data.na_values=[null, NULL, 007, no]", "data.delimiter=,"});
  EXPECT_THAT(job.data.table.na_values, ElementsAre("null", "NULL", "007", "no"));
  EXPECT_EQ(job.data.table.delimiter, ',');
  EXPECT_EQ(dtype_of(job_with({"columns.kind.vocabulary_list=[1, -2]"}), "kind"), DType::kInt64);
  EXPECT_EQ(dtype_of(job_with({"columns.kind.vocabulary_list=[1, '2']"}), "kind"), DType::kString);
  EXPECT_EQ(dtype_of(job_with({"columns.kind.vocabulary_list=[1, 2]", "columns.kind.dtype=string"}), "kind"),
            DType::kString);
}

TEST(Job, ATermThatCountsAsMissingIsPointedOut) {
  EXPECT_TRUE(refuses_set("model.label_vocabulary=[EU, NA]", "data.na_values"));
  EXPECT_THAT(job_with({"columns.kind.vocabulary_list=[a, null]"}).doubts, ElementsAre(HasSubstr("data.na_values")));
  job_with({"model.label_vocabulary=[EU, NA]", "data.na_values=[]"});
}

TEST(Job, OverridesReachIntoShorthandsListsAndDottedNames) {
  const Job job =
      job_with({"model.dnn_optimizer=Adam", "model.dnn_optimizer.beta_1=0.5", "model.dnn_hidden_units.0=9"});
  EXPECT_THAT(format_flow(job.document), HasSubstr("dnn_hidden_units: [9], dnn_optimizer: {type: Adam, beta_1: 0.5}"));
  Yaml document = parse("columns: {Sepal.Length: {type: numeric}}");
  apply_override(document, "columns.Sepal.Length.transform=log1p");
  EXPECT_EQ(format_flow(document), "{columns: {Sepal.Length: {type: numeric, transform: log1p}}}");
  EXPECT_THAT(job.data.train, ElementsAre("/jobs/train.csv"));
}

TEST(JobFit, SpellingDoesNotCount) {
  const Job respelled = job_with({"columns.renamed={type: numeric, key: x, shape: 1, default_value: 0.0}",
                                  "model.dnn_feature_columns=[deep, renamed]", "columns.steps.boundaries=[1.0, 2e0]",
                                  "columns.wide.hash_key=0xDECAFCAFFE", "model.n_classes=2", "model.dnn_dropout=0.5",
                                  "model.dnn_optimizer={type: Adagrad, learning_rate: 1}"});
  EXPECT_EQ(find_misfit(respelled, job_with({}), "model"), std::nullopt);
}

TEST(JobFit, WhatChangesTheMeaningOfWeightsIsNamed) {
  const Choices<std::string> differences = {
      {"model.type=dnn_linear_combined_regressor", "was dnn_linear_combined_classifier"},
      {"model.dnn_hidden_units=[4, 4]", "it is [4, 4], and was [4]"},
      {"model.dnn_activation_fn=tanh", "it is tanh, and was relu"},
      {"model.linear_optimizer=sgd", "it is sgd, and was ftrl"},
      {"model.linear_feature_columns=[kind]", "was [kind, town_X_x_bucketized]"},
      {"model.label_vocabulary=[a, b]", "model.label_vocabulary"},
      {"columns.kind.vocabulary_list=[b, a]", "it is [b, a], and was [a, b]"},
      {"columns.steps.boundaries=[1, 3]", "columns.steps.boundaries"},
      {"columns.x.transform=log1p", "it is log1p, and was none"},
      {"columns.wide.keys=[{field: town}, steps]", "columns.wide.keys"},
      {"columns.wide.hash_key=7", "columns.wide.hash_key"},
      {"columns.town={type: identity, num_buckets: 9}", "town read as int64"}};
  for (const auto& [assignment, part] : differences) {
    EXPECT_THAT(find_misfit(job_with({assignment}), job_with({}), "model"),
                testing::Optional(testing::HasSubstr(part)));
  }
}

TEST(JobFit, OtherChangesAreListedButNotLongerTraining) {
  EXPECT_THAT(list_changes(parse("train: {max_steps: 5, batch_size: 4}\nrate: 0.10"),
                           parse("rate: 1e-1\ntrain: {batch_size: 8, max_steps: 9}\nrun: {threads: 1}")),
              ElementsAre("run.threads (unset -> 1)", "train.batch_size (4 -> 8)"));
}

}  // namespace
}  // namespace reckon::job
