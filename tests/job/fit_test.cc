#include "job/fit/fit.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/random.h"
#include "job/changes.h"
#include "job/fit/boundaries.h"
#include "job/meanings.h"
#include "job/saved_job.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon::job {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

// A job whose model has one column, `c`, and a table with the fields `x` and `y`.
class Fit : public testing::Test {
 protected:
  [[nodiscard]] Job unfitted(std::string_view column, const Names& overrides = {}) const {
    Yaml document = parse_yaml(fmt::format("data: {{train: t.csv, label: y, delimiter: ','}}\n"
                                           "columns: {{x: {{type: numeric}}, c: {{{}}}}}\n"
                                           "model: {{type: linear_regressor, feature_columns: c}}",
                                           column),
                               {.name = "job.yaml", .folder = scratch.path()});
    for (const std::string& assignment : overrides) apply_override(document, assignment);
    return read_job(std::move(document));
  }

  [[nodiscard]] Job fitted(const Names& cells, std::string_view column, const Names& overrides = {}) const {
    scratch.write("t.csv", fmt::format("x,y\n{},1\n", fmt::join(cells, ",1\n")));
    return fit_job(unfitted(column, overrides));
  }

  [[nodiscard]] Job classifier(const Names& labels, Names overrides = {}) const {
    scratch.write("t.csv", fmt::format("x,y\n1,{}\n", fmt::join(labels, "\n1,")));
    overrides.emplace_back("model.type=linear_classifier");
    return fit_job(unfitted("type: numeric, key: x", overrides));
  }

  [[nodiscard]] Job saved_and_read(const Job& job) const {
    SavedJob(job).write_to(scratch.path("model"));
    return read_job(read_yaml(scratch.path("model/job.yaml")));
  }

  static Names meanings(const Job& job) {
    const UsedColumn& column = job.model.columns.at("c");
    Names all;
    for (int64_t id = 0; id < column.column.num_buckets(); ++id) all.push_back(meaning_of_id(job, column, id));
    return all;
  }
  static Names terms(const Job& job) { return *job.model.columns.at("c").as<VocabularyDetails>()->terms; }
  static NumericDetails numeric(const Job& job) { return *job.model.columns.at("c").as<NumericDetails>(); }
  static ClassifierOptions head(const Job& job) { return std::get<ClassifierOptions>(job.model.head.options); }

  Scratch scratch;
  CapturedLog log;
};

constexpr std::string_view kVocabulary = "type: vocabulary_list, key: x";
constexpr std::string_view kQuartiles = "type: bucketized, source_column: x, num_buckets: 4";

TEST_F(Fit, TermsComeCommonestFirstAndThenByValue) {
  const Names cells = {"10", "9", "7", "", "7", "NA", "-1", "9.0"};
  EXPECT_THAT(terms(fitted(cells, kVocabulary)), ElementsAre("7", "-1", "10", "9", "9.0"));
  EXPECT_THAT(terms(fitted(cells, kVocabulary, {"columns.c.dtype=int64"})), ElementsAre("7", "9", "10"));
  EXPECT_THAT(terms(fitted(cells, kVocabulary, {"columns.c.dtype=float32"})), ElementsAre("7", "9", "-1", "10"));
  EXPECT_THAT(terms(fitted(cells, kVocabulary, {"columns.c.min_count=2"})), ElementsAre("7"));
  EXPECT_THAT(terms(fitted(cells, "type: vocabulary_file, key: x, vocabulary_size: 2")), ElementsAre("7", "-1"));
  EXPECT_THAT(terms(fitted({"b|a", "", "c|b"}, kVocabulary, {"data.lists.x=|"})), ElementsAre("b", "a", "c"));
  EXPECT_THAT(terms(fitted({"Good tea!", "bad tea"}, kVocabulary, {"data.types.x=text"})),
              ElementsAre("tea", "bad", "good"));
}

TEST_F(Fit, TheTermsOfABooleanAreTrueAndFalse) {
  EXPECT_THAT(terms(fitted({"Y", "yes", "N"}, kVocabulary, {"data.types.x=boolean"})), ElementsAre("true", "false"));
  EXPECT_TRUE(throws(
      [&] { std::ignore = unfitted(kVocabulary, {"data.types.x=boolean", "columns.c.vocabulary_list=[Yes, No]"}); },
      {"must be [false, true]"}));
}

TEST_F(Fit, AFieldMayHaveNoTerms) {
  for (const std::string dtype : {"string", "int64", "float32"}) {
    EXPECT_THAT(terms(saved_and_read(fitted({"", "NA"}, kVocabulary, {"columns.c.dtype=" + dtype}))), IsEmpty());
  }
  EXPECT_THAT(log.text(), HasSubstr("\"c\" has no terms"));
}

TEST_F(Fit, AnyTermsSurviveInTheFolder) {
  const Names looks_odd = {"007", "1e3", "null", "~", "a: b", "\\x41", "é"};
  Names any_bytes = {"\xEF\xBB\xBFx", "a\r\nb", "\xC3", " a ", "\\"};
  for (int byte = 0; byte < 256; ++byte) any_bytes.push_back(std::string("-") + static_cast<char>(byte));
  for (const Names& wanted : {looks_odd, any_bytes, Names{"\xFF"}}) {
    Job job = fitted({"a"}, kVocabulary);
    auto& items = job.document.find("columns")->find("c")->find("vocabulary_list")->items;
    items.clear();
    std::ranges::transform(wanted, std::back_inserter(items), Yaml::string);
    EXPECT_EQ(terms(saved_and_read(read_job(job.document))), wanted);
  }
}

TEST_F(Fit, ALargeVocabularyGetsAFileAndIsStillNoChange) {
  Names cells;
  for (int i = 0; i < 200; ++i) cells.push_back(fmt::to_string(i));
  for (const std::string dtype : {"string", "int64", "float32"}) {
    const Job trained = saved_and_read(fitted(cells, kVocabulary, {"columns.c.dtype=" + dtype}));
    EXPECT_THAT(scratch.read("model/job.yaml"), HasSubstr("vocabularies/"));
    const Job again = reuse_fitted(unfitted(kVocabulary, {"columns.c.dtype=" + dtype}), trained);
    EXPECT_EQ(terms(again).size(), 200);
    EXPECT_EQ(find_misfit(again, trained, "model"), std::nullopt);
    EXPECT_THAT(list_changes(trained.document, SavedJob(again).document()), IsEmpty());
    EXPECT_THAT(list_changes(trained.document, SavedJob(trained).document()), IsEmpty());
  }
}

TEST_F(Fit, BucketsAreQuantilesThatReadInTheFieldsOwnUnits) {
  const Names cells = {"1", "2", "3", "4", "5", "6", "7", "8"};
  const auto quartiles = ElementsAre("below 2.5", "2.5 to 4.5", "4.5 to 6.5", "from 6.5");
  EXPECT_THAT(meanings(fitted(cells, kQuartiles)), quartiles);
  EXPECT_THAT(meanings(fitted(cells, kQuartiles, {"columns.x.transform=standardize"})), quartiles);
  EXPECT_THAT(meanings(fitted(cells, kQuartiles, {"columns.x.transform=[asinh, standardize, clip]"})),
              ElementsAre(HasSubstr("below 2.4"), HasSubstr("to 4.4"), HasSubstr("to 6.4"), HasSubstr("from 6.4")));
  EXPECT_THAT(meanings(fitted({"7", "7"}, kQuartiles)), ElementsAre("below 10.5", "from 10.5"));
  EXPECT_THAT(meanings(fitted({"", "4", "6"}, kQuartiles)), ElementsAre("below 2", "2 to 5", "from 5"));
  EXPECT_THAT(meanings(fitted({"", "4", "6"}, kQuartiles, {"columns.x.default_value=mean"})),
              ElementsAre("below 5", "from 5"));
  EXPECT_THAT(meanings(fitted({"", ""}, kQuartiles, {"columns.x.default_value=mean", "columns.x.transform=asinh"})),
              testing::SizeIs(2));
  EXPECT_THAT(meanings(fitted({"2024-02-28", "2024-02-29"}, kQuartiles, {"data.types.x=date"})),
              ElementsAre("before 2024-02-29", "from 2024-02-29"));
}

TEST(QuantileBoundaries, ACommonNumberGetsABucketAndLeavesTheOthersToTheRest) {
  NumberSample sample{{{0, 1000}}};
  for (int i = 1; i <= 6; ++i) sample.entries.push_back({static_cast<double>(i), 1});
  EXPECT_THAT(quantile_boundaries(sample, 4), ElementsAre(0.5, 2.5, 4.5));
  for (int i = 1; i <= 3; ++i) sample.entries.push_back({static_cast<double>(-i), 1});
  EXPECT_THAT(quantile_boundaries(sample, 4), ElementsAre(-0.5, 0.5, 3.5));
}

TEST(QuantileBoundaries, TheyIncreaseAndAreNeverTooManyOrOnANumber) {
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    const RandomStream random(seed);
    NumberSample sample;
    for (uint64_t i = 0; i <= random.below(0, 20); ++i) {
      sample.entries.push_back({static_cast<double>(i), int64_t{1} << random.below(i + 2, 8)});
    }
    const auto buckets = static_cast<int64_t>(2 + random.below(1, 8));
    const std::vector<float> boundaries = quantile_boundaries(sample, buckets);
    ASSERT_THAT(std::ssize(boundaries), testing::AllOf(testing::Ge(1), testing::Lt(buckets))) << seed;
    ASSERT_EQ(std::ranges::adjacent_find(boundaries, std::greater_equal()), boundaries.end()) << seed;
    ASSERT_TRUE(std::ranges::none_of(boundaries, [](float x) { return x == std::trunc(x); })) << seed;
  }
}

TEST_F(Fit, ManyDistinctNumbersAreSummarizedClosely) {
  Names cells;
  for (int i = 0; i < 20'000; ++i) cells.push_back(fmt::to_string(100 * std::sinh(i * 7919 % 20'000 / 2000.0 - 5)));
  const Job job = fitted(cells, kQuartiles, {"columns.x.transform=[asinh, standardize]", "columns.x.scale=100"});
  const std::vector<float>& boundaries = job.model.columns.at("c").as<BucketDetails>()->boundaries;
  EXPECT_THAT(std::vector<double>(boundaries.begin(), boundaries.end()),
              ElementsAre(DoubleNear(-0.866, 0.01), DoubleNear(0, 0.01), DoubleNear(0.866, 0.01)));

  const Transform found = numeric(fitted(cells, "type: numeric, key: x, transform: [asinh, standardize]")).transform;
  EXPECT_THAT(found.scale, ElementsAre(DoubleNear(100 * std::sinh(2.5), 10)));
  const Transform exact = numeric(fitted(cells, "type: numeric, key: x, transform: [asinh, standardize]",
                                         {fmt::format("columns.c.scale={}", found.scale[0])}))
                              .transform;
  EXPECT_THAT(found.mean, ElementsAre(DoubleNear(exact.mean[0], 0.01)));
  EXPECT_THAT(found.stddev, ElementsAre(DoubleNear(exact.stddev[0], 0.01)));
}

TEST_F(Fit, MissingValuesCountOnlyIfTheyHaveANumber) {
  constexpr std::string_view kColumn = "type: numeric, key: x, transform: standardize";
  EXPECT_THAT(numeric(fitted({"10", "", "20"}, kColumn)).transform.mean, ElementsAre(10));
  const NumericDetails details = numeric(fitted({"10", "", "20"}, kColumn, {"columns.c.default_value=mean"}));
  EXPECT_THAT(details.defaults, ElementsAre(15));
  EXPECT_THAT(details.transform.stddev, ElementsAre(5));
  EXPECT_THAT(numeric(fitted({"1|10", "|20", "4|"},
                             "type: numeric, key: x, shape: 2, dtype: int32, default_value: mean", {"data.lists.x=|"}))
                  .defaults,
              ElementsAre(3, 15));
}

TEST_F(Fit, StepsApplyInOrder) {
  const Transform transform =
      numeric(fitted({"0", "0", "0", "-2", "1", "9"}, "type: numeric, key: x, transform: [asinh, clip], limit: 3"))
          .transform;
  EXPECT_THAT(transform.apply(constant<float>({0, -2, 3e38, -3e38}), {1}).to_vector<double>(),
              ElementsAre(0, DoubleNear(std::asinh(-1), 1e-12), 3, -3));
}

TEST_F(Fit, ClassesAreSortedWithThePositiveOneLast) {
  for (const Names& classes : std::vector<Names>{{"no", "Yes"},
                                                 {"FALSE", "TRUE"},
                                                 {"<=50K", ">50K"},
                                                 {"nein", "ja"},
                                                 {"not fraud", "fraud"},
                                                 {"unpaid", "paid"},
                                                 {"-1", "1"},
                                                 {"1", "2"},
                                                 {"3", "9", "10"},
                                                 {"ant", "Bee", "cat"}}) {
    EXPECT_EQ(head(classifier({classes.rbegin(), classes.rend()})).label_vocabulary, classes);
  }
}

TEST_F(Fit, ClassIdsStayIds) {
  EXPECT_THAT(head(classifier({"0", "0.25", "1"})).label_vocabulary, IsEmpty());
  EXPECT_THAT(head(classifier({"0", "1", "1", "oops"}, {"data.max_bad_rows=1"})).label_vocabulary, IsEmpty());
  EXPECT_EQ(head(classifier({"0", "3", "1.0", "1"})).n_classes, 4);
  EXPECT_EQ(head(classifier({"1", "2"}, {"model.n_classes=7"})).n_classes, 7);
}

TEST_F(Fit, OnlyTheClassesSeeRowsThatAreHeldBack) {
  Names cells;
  for (int i = 0; i < 40; ++i) cells.push_back(fmt::format("v{}", i));
  EXPECT_THAT(std::ssize(terms(fitted(cells, kVocabulary, {"data.holdout=0.5"}))), testing::Lt(30));
  EXPECT_EQ(head(classifier(cells, {"data.holdout=0.5"})).n_classes, 40);
}

TEST_F(Fit, LabelsThatMakeNoClassesAreRefused) {
  const auto refuses = [&](const Names& labels, const Names& overrides, std::string_view part) {
    return throws([&] { std::ignore = classifier(labels, overrides); }, {"job.yaml:1", part});
  };
  EXPECT_TRUE(refuses({"a", "a"}, {}, "needs two classes"));
  EXPECT_TRUE(refuses({"yes", "no", "Yes"}, {}, "data.replace"));
  Names prices;
  for (int i = 0; i < 100; ++i) prices.push_back(fmt::format("{}.5", i));
  EXPECT_TRUE(refuses(prices, {}, "use a regressor"));
  EXPECT_TRUE(throws([&] { std::ignore = classifier({"a", "b"}, {"model.n_classes=3"}); }, {"name 2 classes: a, b"}));
}

TEST_F(Fit, AnotherRecipeIsRefusedByName) {
  const auto misfit = [&](std::string_view column, Names overrides, const std::string& change) {
    const Job trained = saved_and_read(fitted({"1", "2", "2", "3", "4", "5", "6", "7"}, column, overrides));
    EXPECT_EQ(find_misfit(reuse_fitted(unfitted(column, overrides), trained), trained, "model"), std::nullopt);
    overrides.push_back(change);
    return find_misfit(reuse_fitted(unfitted(column, overrides), trained), trained, "model");
  };
  EXPECT_THAT(misfit(kVocabulary, {}, "columns.c.min_count=2"),
              Optional(HasSubstr("columns.c.min_count does not fit the checkpoint in model: it is 2, and was 1")));
  EXPECT_THAT(
      misfit("type: embedding, categorical_column: x", {"columns.x={type: vocabulary_list}"}, "columns.x.max_size=2"),
      Optional(HasSubstr("columns.x.max_size")));
  EXPECT_THAT(misfit(kQuartiles, {}, "columns.c.num_buckets=8"), Optional(HasSubstr("it is 8, and was 4")));
  EXPECT_THAT(misfit(kQuartiles, {}, "columns.x.transform=asinh"), Optional(HasSubstr("it is asinh, and was none")));
  EXPECT_THAT(misfit(kQuartiles, {}, "columns.x.default_value=mean"), Optional(HasSubstr("it is mean")));
  EXPECT_THAT(misfit(kQuartiles, {"columns.x.default_value=mean"}, "columns.x.default_value=0"),
              Optional(HasSubstr("columns.x.default_value")));
  EXPECT_THAT(misfit(kQuartiles, {}, "model.label_transform=standardize"), Optional(HasSubstr("label_transform")));
}

TEST_F(Fit, KeysThatWouldDoNothingAreRefused) {
  const Choices<std::string> mistakes = {
      {"type: vocabulary_list, vocabulary_list: [a], min_count: 2", "min_count is for fitting vocabulary_list"},
      {"type: vocabulary_list, vocabulary_list: []", "Leave it out to have it fitted"},
      {"type: vocabulary_list, dtype: float32, num_oov_buckets: 1", "not for float32"},
      {"type: bucketized, source_column: x, boundaries: 1, num_buckets: 2", "is for fitting boundaries"},
      {"type: bucketized, source_column: x", "or set num_buckets"},
      {"type: numeric, default_value: median", "mean"},
      {"type: numeric, transform: [clip, clip]", "repeats clip"},
      {"type: numeric, scale: 2", "needs transform: asinh"},
      {"type: numeric, transform: clip, limit: 0", "above 0"},
      {"type: calendar, unit: month", "data.types: {\"c\": date}"}};
  for (const auto& [column, part] : mistakes) {
    EXPECT_TRUE(throws([&] { std::ignore = unfitted(column); }, {"job.yaml:2", part}));
  }
}

TEST_F(Fit, LinearWeightsAreFoundUnderTheirVariablesNames) {
  const Job job =
      unfitted("type: missing, key: é", {"columns.d={type: missing, key: à}", "model.feature_columns=[c, d]"});
  EXPECT_THAT(linear_weights(job),
              ElementsAre(testing::Field(&LinearWeights::variable, "linear/linear_model/__if_missing_1/weights"),
                          testing::Field(&LinearWeights::variable, "linear/linear_model/__if_missing/weights")));
  EXPECT_EQ(meanings(unfitted("type: calendar, key: x, unit: month", {"data.types.x=date"}))[2], "March");
}

}  // namespace
}  // namespace reckon::job
