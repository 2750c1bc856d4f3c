#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <functional>

#include "base/random.h"
#include "cli/workspace.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_writer.h"
#include "reckon/job/jobs.h"
#include "support/errors.h"

namespace reckon {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Inference : public Workspace {
 protected:
  void make(std::string_view name, std::string_view header, int rows,
            const std::function<std::string(int row, const RandomStream&)>& cells, uint64_t seed = 1) const {
    std::string table = std::string(header) + '\n';
    for (int row = 0; row < rows; ++row) table += cells(row, RandomStream(seed).fork(row)) + '\n';
    write(name, table);
  }

  // Each of the fields after `shop` says something about `happy`.
  void make_reviews(std::string_view name, uint64_t seed) const {
    make(
        name, "order_id,token,shop,amount,stars,member,day,tags,review,happy", 1500,
        [](int row, const RandomStream& random) {
          constexpr std::array kWords{"fine", "Awful", "great", "late", "the", "box", "was", "and", "really", "so"};
          const uint64_t stars = random.below(0, 5), member = random.below(1, 2), month = 1 + random.below(2, 12);
          const bool is_gift = random.below(3, 2) == 1, lacks_amount = random.below(4, 5) == 0;
          std::string review = "It";
          int mood = (stars == 3 ? 2 : 0) + (member ? 1 : -1) + (month == 7 ? 2 : 0) + (is_gift ? 1 : -1) -
                     (lacks_amount ? 2 : 0);
          for (int i = 0; i < 7; ++i) {
            const uint64_t word = random.below(10 + i, kWords.size());
            review += fmt::format(" {}", kWords[word]);
            mood += word == 1 ? -1 : word == 2 ? 1 : 0;
          }
          return fmt::format("{},t{:x},main,{},{},{},{}-{:02}-{:02},{}|t{},\"{}, sir.\",{}", 1000 + row, random.bits(5),
                             lacks_amount ? "NA" : fmt::format("{:.2f}", std::exp(8 * random.uniform(6))), stars,
                             member ? "yes" : "no", 2020 + random.below(7, 3), month, 1 + random.below(8, 28),
                             is_gift ? "gift" : "own", random.below(9, 4), review, mood > 0 ? "yes" : "no");
        },
        seed);
  }
};

TEST_F(Inference, GivesEachKindOfFieldItsColumnAndTheReasonForLeavingOneOut) {
  make_reviews("reviews.csv", 1);
  EXPECT_THAT(
      ok("reckon init reviews.csv --label happy").out,
      AllOf(ContainsRegex("amount: .type: numeric.*default_value: mean, derive: .log, quantiles, missing]"),
            ContainsRegex(
                "stars: .type: numeric, transform: standardize, default_value: mean, derive: .values]. +# 0 to 4"),
            HasSubstr("member: boolean, day: date, review: text"), HasSubstr("lists: {tags: \"|\"}"),
            HasSubstr("[quantiles, month, weekday]"), HasSubstr("# Left out \"order_id\": it is an id"),
            HasSubstr("# Left out \"token\": it is an id"), HasSubstr("# Left out \"shop\": it is constant"),
            HasSubstr("dnn_linear_combined_classifier"), HasSubstr("holdout: 0.2")));
}

TEST_F(Inference, LearnsFromEachKindAndItsExportAgrees) {
  make_reviews("reviews.csv", 1);
  make_reviews("more.csv", 2);
  const Outcome trained = ok("reckon train reviews.csv --label happy --eval more.csv --model-dir model --json");
  EXPECT_EQ(trained["eval_examples"], 1500);
  EXPECT_GT(trained["auc_exact"], 0.99);
  ok("reckon predict model --data more.csv >a; reckon predict model/export/final --data more.csv >b; cmp a b");
  EXPECT_THAT(read("a"), HasSubstr(",yes,"));
}

TEST_F(Inference, ThePrintedJobIsTheOneThatIsTrainedWhereverItIsSaved) {
  ok("reckon train train.csv --label churned --model-dir a; mkdir jobs; reckon init train.csv --label churned "
     ">jobs/j.yaml;"
     "reckon train jobs/j.yaml --model-dir b; cmp a/best/model.ckpt-*.data* b/best/model.ckpt-*.data*");
}

TEST_F(Inference, TheBestCheckpointIsTheModelAndASecondRunOnlyEvaluates) {
  make("noise.csv", "a,b,c,y", 1200, [](int, const RandomStream& random) {
    return fmt::format("{},{},k{},{}", random.uniform(0), random.uniform(1), random.below(2, 300), random.below(3, 2));
  });
  const char* train = "reckon train noise.csv --label y --model-dir model --json";
  const Outcome first = ok(train), evaluated = ok("reckon evaluate model --json"), second = ok(train);
  EXPECT_EQ(first["eval_examples"], 240);
  EXPECT_LT(first["global_step"], ok("reckon inspect model --json")["global_step"]);
  EXPECT_EQ(first["global_step"], ok("reckon inspect model/export/final --json")["global_step"]);
  EXPECT_EQ(evaluated["average_loss"], first["average_loss"]);
  EXPECT_EQ(second["average_loss"], first["average_loss"]);
  EXPECT_EQ(second["train_examples"], 0);
  EXPECT_THAT(second.err, Not(HasSubstr("changes")));
  EXPECT_EQ(list("model/export/final").size(), 1);
  ok("reckon predict model --data noise.csv >a; reckon export model --to out; reckon predict out --data noise.csv | "
     "cmp a");
}

TEST_F(Inference, TheTableToEvaluateOnHasNoSayInTheModel) {
  ok("sed 's/,yes$/,maybe/; s/,no$/,yes/; s/,maybe$/,no/' test.csv >flipped.csv;"
     "for t in test flipped; do reckon train train.csv --label churned --eval $t.csv --model-dir $t;"
     "reckon predict $t --data test.csv >$t.out; done; cmp test.out flipped.out");
}

TEST_F(Inference, ARegressionLearnsAnInteractionInTheLabelsUnits) {
  make("houses.csv", "size,side,price", 3000, [](int, const RandomStream& random) {
    const double size = 40 + 100 * random.uniform(0);
    const bool is_east = random.below(1, 2) == 1;
    return fmt::format("{:.1f},{},{:.0f}", size, is_east ? "east" : "west", 5e6 + (is_east ? 1e4 : -1e4) * (size - 90));
  });
  const Outcome trained = ok("reckon train houses.csv --label price --model-dir model --json");
  EXPECT_GT(trained["r2"], 0.98);
  EXPECT_NEAR(trained["prediction/mean"], trained["label/mean"], 2e4);
  EXPECT_NEAR(trained["label/mean"], 5e6, 1e5);
}

TEST_F(Inference, TheLabelChoosesTheTaskUnlessThatIsGiven) {
  EXPECT_THAT(ok("reckon init train.csv --label tier").out, AllOf(HasSubstr("_classifier"), HasSubstr("n_classes: 3")));
  EXPECT_THAT(ok("reckon init train.csv --label tier --task regression").out, HasSubstr("_regressor"));
  EXPECT_THAT(ok("reckon init train.csv --label age").out, HasSubstr("_regressor"));
  EXPECT_THAT(ok("reckon init train.csv --label age --task classification").out, HasSubstr("has 60 classes"));
  EXPECT_TRUE(refuses("reckon init train.csv --label plan --task regression", {"\"plan\"", "needs numbers"}));
  EXPECT_TRUE(refuses("reckon init train.csv --label id", {"400 different values", "too many for classes"}));
  EXPECT_TRUE(refuses("reckon init train.csv --label churn", {"nearest is \"churned\""}));
}

TEST_F(Inference, NumberedClassesMatchByValue) {
  const auto wines = [](const char* ending) {
    return [=](int, const RandomStream& random) {
      const float acid = random.uniform(0);
      return fmt::format("{},{}{}", acid, 3 + static_cast<int>(3 * acid), ending);
    };
  };
  make("whole.csv", "acid,quality", 300, wines(""));
  make("floats.csv", "acid,quality", 300, wines(".0"));
  ok("for t in whole floats; do reckon train $t.csv --label quality --eval whole.csv --model-dir $t;"
     "reckon predict $t --data whole.csv >$t.out; done; cmp whole.out floats.out; grep -q ,5, whole.out");
}

TEST_F(Inference, ANumberOrDateThatOnlyLaterRowsLackTakesTheMean) {
  make("homes.csv", "built,sold,price", 150, [](int row, const RandomStream&) {
    return fmt::format("{},2020-01-{},{}", 1990 + row % 21, 10 + row % 9, 1000 + 10 * (row % 21) + 10 * (row % 9));
  });
  write("new.csv", "built,sold,price\n,2020-01-14,1140\n2000,,1140\n");
  ok("reckon train homes.csv --label price --model-dir model");
  EXPECT_LT(ok("reckon evaluate model --data new.csv --json")["rmse"], 10);
}

TEST_F(Inference, LabelsThatDifferOnlyByCaseOrADotAreOneClassUnlessTheyAreListed) {
  make("mail.csv", "x,y", 100, [](int row, const RandomStream& random) {
    constexpr std::array kLabels{"spam", "spam", "SPAM", "ham", "ham", "ham.", "junk"};
    return fmt::format("{},{}", random.uniform(0), kLabels[row % kLabels.size()]);
  });
  const std::string train = "reckon train mail.csv --label y --set train.max_steps=1 --set data.replace.y.junk=SPAM ";
  const Outcome joined = ok(train + "--model-dir a; reckon predict a --data mail.csv");
  EXPECT_THAT(joined.err, AllOf(HasSubstr(R"("ham." for "ham")"), HasSubstr("model.label_vocabulary")));
  EXPECT_THAT(joined.out, HasSubstr("\n0,1,ham,spam,"));
  EXPECT_THAT(ok(train + "--model-dir b --set 'model.label_vocabulary=[ham, ham., spam, SPAM]'; cat b/job.yaml").out,
              Not(ContainsRegex("SPAM\"?: ")));
}

TEST_F(Inference, NamesTellCodesAndKeysFromQuantities) {
  make("named.csv", "Zip Code,lines_of_code,ID_client,years,phone,spend_per_user,y", 100,
       [](int row, const RandomStream& random) {
         return fmt::format("{0},{1},{2},{3},{2},{2},{4}", 90210 + row % 5, row * 70, row * 7919, row,
                            random.below(0, 2));
       });
  EXPECT_THAT(ok("reckon init named.csv --label y").out,
              AllOf(HasSubstr("\"Zip Code\": {type: vocabulary_list"), HasSubstr("lines_of_code: {type: numeric"),
                    HasSubstr("Left out \"ID_client\""), HasSubstr("years: {type: numeric"),
                    HasSubstr("Left out \"phone\""), HasSubstr("spend_per_user: {type: numeric")));
}

TEST_F(Inference, TheTypeAloneMakesItALinearModelOrANetwork) {
  const std::string train = "reckon train train.csv --label churned --set train.max_steps=1 --set model.type=";
  const Outcome linear = ok(train + "linear_classifier --model-dir a; cat a/job.yaml");
  EXPECT_THAT(linear.err, ContainsRegex("does without.*dnn_hidden_units"));
  EXPECT_THAT(linear.out, AllOf(HasSubstr("adagrad"), Not(HasSubstr("dnn_"))));
  EXPECT_THAT(ok(train + "dnn_classifier --set 'model.hidden_units=[7]' --model-dir b; cat b/job.yaml").out,
              AllOf(HasSubstr("lazy_adam"), HasSubstr(" hidden_units: [7]"), Not(HasSubstr("adagrad"))));
}

TEST_F(Inference, RemovingAColumnThatIsNotThereGetsAWarning) {
  EXPECT_THAT(ok("reckon init train.csv --label churned --set columns.Plan=null").err,
              HasSubstr("no column \"Plan\" to remove"));
}

TEST_F(Inference, ARareClassStartsAtItsShare) {
  make("fraud.csv", "x,y", 2000, [](int row, const RandomStream& random) {
    return fmt::format("{},{}", random.uniform(0), row % 100 == 0 ? "fraud" : "not fraud");
  });
  const std::string train = "reckon train fraud.csv --label y --model-dir model --json --set train.max_steps=1";
  EXPECT_TRUE(refuses(train + " --set model.linear_optimizer=ftrl", {"initial_bias", "wiped"}));
  EXPECT_TRUE(refuses(train + " --set 'model.initial_bias=[1, 2]'", {"initial_bias has 2 numbers"}));
  EXPECT_NEAR(ok(train)["prediction/mean"], 0.01, 0.005);
}

TEST_F(Inference, ZerosAndOnesMayTurnOutToBeCounts) {
  make("few.csv", "kids,y", 50, [](int row, const RandomStream&) { return fmt::format("{0}.0,{0}.0", row % 2); });
  write("new.csv", "kids\n2\n");
  EXPECT_THAT(ok("reckon train few.csv --label y --model-dir model; reckon predict model --data new.csv --json").out,
              HasSubstr(R"("classes": ["1"])"));
}

TEST_F(Inference, AFileAsPeopleSaveItGivesTheSameModel) {
  make_reviews("clean.csv", 1);
  ok(R"sh(python3 -c "
import csv, gzip
rows = list(csv.reader(open('clean.csv')))
for row in rows[1:]:
    row[3] = row[3].replace('.', ',').replace('NA', '#N/A')
    row[5] = {'yes': 'TRUE', 'no': 'FALSE'}[row[5]]
    row[6] = '.'.join(reversed(row[6].split('-')))
for i, row in enumerate(rows):
    row.insert(0, i * 7919 % 9973 if i else '')
with gzip.open('messy.csv.gz', 'wt', encoding='utf-16', newline='') as file:
    csv.writer(file, delimiter=';').writerows([['Reviews'], [], *rows])"
      for t in clean.csv messy.csv.gz; do
        reckon train $t --label happy --model-dir $t.model --set train.max_steps=400
        reckon predict $t.model --data $t >$t.out
      done; cmp clean.csv.out messy.csv.gz.out)sh");
}

TEST_F(Inference, OddNamesAndValuesStayTextInTheJob) {
  make("odd.csv", "null,\"a: b # c\",\"x\ny\",x_quantiles,x,no", 1100, [](int, const RandomStream& random) {
    return fmt::format("{},{},{},{},{},{}", random.uniform(0), random.below(1, 2) ? "[" : "*a", "\"one\ntwo: 3\"",
                       random.uniform(2), random.uniform(3), random.uniform(0) > 0.5 ? "~" : "{x}");
  });
  EXPECT_GT(ok("reckon init odd.csv --label no >odd.yaml; reckon train odd.yaml --model-dir model --json")["auc"],
            0.99);
}

TEST_F(Inference, AFewWordsAmongNumbersCountAsMissingWithAWarning) {
  ok("sed -i -E '5s/^([^,]*),[0-9]+/\\1,forty/' train.csv");
  const Outcome outcome = ok("reckon train train.csv --label churned --model-dir model; cat model/job.yaml");
  EXPECT_THAT(outcome.err, ContainsRegex("train.csv:5: the field \"age\" has 1 cell.*forty"));
  EXPECT_THAT(outcome.out, HasSubstr("age: {type: numeric"));
}

TEST_F(Inference, ListsInBracketsAreReadForTheirWords) {
  make("films.csv", "genres,y", 300, [](int, const RandomStream& random) {
    const uint64_t first = random.below(0, 20), second = random.below(1, 20);
    return fmt::format("\"['g{}', 'g{}', 'g{}']\",{}", first, second, random.below(2, 20), first % 2);
  });
  EXPECT_THAT(ok("reckon init films.csv --label y").out, HasSubstr("types: {genres: text}"));
}

TEST_F(Inference, VeryManyCategoriesAreHashed) {
  make("users.csv", "user,y", 40'000, [](int, const RandomStream& random) {
    return fmt::format("u{},{}", random.below(0, 15'000), random.below(1, 2));
  });
  EXPECT_THAT(ok("reckon init users.csv --label y").out, HasSubstr("user: {type: hash_bucket"));
}

TEST_F(Inference, ATableThatIsSortedByItsLabelIsShuffledWhole) {
  const auto rows = [](bool is_sorted) {
    return [=](int row, const RandomStream& random) {
      return fmt::format("{},{}", random.below(0, 9), is_sorted ? row / 60'000 : random.below(1, 2));
    };
  };
  make("sorted.csv", "x,y", 120'000, rows(true));
  make("mixed.csv", "x,y", 120'000, rows(false));
  EXPECT_THAT(ok("reckon init sorted.csv --label y").out, HasSubstr("shuffle_buffer: 120000"));
  EXPECT_THAT(ok("reckon init mixed.csv --label y").out, HasSubstr("shuffle_buffer: 100000"));
}

TEST_F(Inference, ALeakIsMarkedAndCanBeRemovedWithASet) {
  ok("sed -i -E '1s/$/,refund/; s/,yes$/,yes,paid/; s/,no$/,no,none/' train.csv");
  const Outcome printed = ok("reckon init train.csv --label churned");
  EXPECT_THAT(printed.out, ContainsRegex("refund: .*LEAK"));
  EXPECT_THAT(printed.err, HasSubstr("\"refund\""));
  EXPECT_THAT(ok("reckon train train.csv --label churned --model-dir a").err, HasSubstr("\"refund\""));
  EXPECT_THAT(ok("reckon train train.csv --label churned --model-dir b --set columns.refund=null").err,
              Not(HasSubstr("refund")));
}

TEST_F(Inference, TakesATableWithoutAHeaderSeveralFilesAndOtherSpellingsOfTheClasses) {
  ok("tail -n +2 train.csv >bare.csv; reckon train bare.csv --label column_11 --model-dir a");
  EXPECT_EQ(ok("reckon train train.csv test.csv --label plan --model-dir b --json")["eval_examples"], 100);
  ok("sed 's/,basic,/,Basic.,/' test.csv >dotted.csv");
  EXPECT_THAT(ok("reckon train train.csv --label plan --eval dotted.csv --model-dir c").err,
              HasSubstr("taken to be the class \"basic\""));
}

TEST_F(Inference, TheExportTakesTheExamplesThatItWasTrainedOn) {
  {
    TFRecordWriter writer(path("rows.tfrecord"));
    for (int64_t row = 0; row < 60; ++row) {
      Example example{{"whole", FloatList{static_cast<float>(row % 5)}}, {"y", Int64List{row % 2}}};
      if (row % 7 > 0) example.features["count"] = Int64List{row % 9};
      writer.write(example.serialize());
    }
  }
  ok("reckon train rows.tfrecord --label y --model-dir model; reckon predict model --data rows.tfrecord >a;"
     "reckon predict model/export/final --data rows.tfrecord --signature predict | cmp a");
}

TEST_F(Inference, RefusesWhatCannotBeLearnedAndWrongUsage) {
  EXPECT_TRUE(refuses("head -n 4 train.csv >t.csv; reckon init t.csv --label churned", {"3 rows", "10 or more"}));
  EXPECT_TRUE(refuses("grep -v ',no$' train.csv >t.csv; reckon init t.csv --label churned", {"always \"yes\""}));
  EXPECT_TRUE(refuses("cut -d, -f1,11 train.csv >t.csv; reckon init t.csv --label churned", {"no field", "\"id\""}));
  EXPECT_TRUE(refuses("reckon init <(cat train.csv) --label churned", {"only once", "Save it"}));
  EXPECT_TRUE(refuses("reckon train train.csv --model-dir m", {"--label NAME"}, 2));
  EXPECT_TRUE(refuses("reckon train job.yaml --label age --model-dir m", {"is a job"}, 2));
  EXPECT_TRUE(refuses("reckon train job.yaml --eval test.csv --model-dir m", {"--label"}, 2));
  EXPECT_TRUE(refuses("reckon init train.csv --label age --task ranking", {"regression"}, 2));
}

TEST_F(Inference, AProgramGetsTheSameJobAndModel) {
  const CapturedLog log;
  const std::string job = infer_job(path("train.csv"), {.label = "churned", .overrides = {"train.max_steps=300"}});
  EXPECT_EQ(job, ok("reckon init train.csv --label churned --set train.max_steps=300").out);
  const JobResult result = train_job(job, path("model"));
  EXPECT_EQ(result.training.global_step, 300);
  EXPECT_EQ(evaluate_job(path("model")).metrics, result.evaluation->metrics);
  EXPECT_EQ(evaluate_job(path("model"), {path("test.csv")}).examples, 100);
  int64_t rows = 0;
  for (const Nest& batch : predict_job(result.export_dir, {path("test.csv")})) {
    rows += batch.at("classes").tensor().shape()[0];
  }
  EXPECT_EQ(rows, 100);
  EXPECT_TRUE(throws([&] { infer_job(path("train.csv"), {}); }, {"Name the field"}));
}

}  // namespace
}  // namespace reckon
