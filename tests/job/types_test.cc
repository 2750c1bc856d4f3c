// Booleans, dates and text in a job: from files of any spelling, and through its export.
#include <fmt/format.h>

#include <cmath>

#include "cli/workspace.h"
#include "formats/cells/dates.h"
#include "formats/numbers.h"
#include "formats/table_reader.h"
#include "job/cell_values.h"
#include "job/commands.h"
#include "serve/harness.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::HasSubstr;

class JobTypes : public Workspace {
 protected:
  void SetUp() override {
    ok(fmt::format("cp '{}'/tests/job/every_type/* .; reckon train job.yaml --model-dir model", RECKON_SOURCE_DIR));
  }
};

TEST_F(JobTypes, TheSignaturesGiveWhatTheJobDoes) {
  std::vector<float> logits, prices;
  for (const Nest& batch : job::predict({.model_dir = path("model")}, {path("table.csv")}, {})) {
    std::ranges::copy(floats(batch.at("logits")), std::back_inserter(logits));
  }
  std::map<std::string, std::vector<std::string>> texts;
  std::vector<std::string> examples;
  for (TableReader table(path("table.csv"), {}); table.next();) {
    Example example;
    for (const char* field : {"member", "joined", "visits", "review", "size"}) {
      const std::string& cell = texts[field].emplace_back(table.cells()[*table.find(field)]);
      if (!cell.empty()) example.features[field] = BytesList{cell};
    }
    prices.push_back(parse_float(table.cells()[*table.find("price")]).value_or(NAN));
    if (!std::isnan(prices.back())) example.features["price"] = FloatList{prices.back()};
    examples.push_back(example.serialize());
  }
  Nest raw = {{"price", constant(prices)}};
  for (const auto& [field, cells] : texts) raw.set(field, constant(cells));
  const Predictor model(path("model/export/final"));
  EXPECT_THAT(floats(model(raw).at("logits")), near(logits, 1e-6));
  EXPECT_THAT(floats(model(constant(examples), "predict").at("logits")), near(logits, 1e-6));

  const auto refuses_cell = [&](const char* field, const char* cell, std::string_view remedy) {
    const Tensor example = constant(std::vector{Example{{field, BytesList{cell}}}.serialize()});
    return throws([&] { std::ignore = model(example, "predict"); }, {field, cell, remedy});
  };
  EXPECT_TRUE(refuses_cell("joined", "31/01/2024", "ISO"));
  EXPECT_TRUE(refuses_cell("joined", "2023-02-29", "ISO"));
  EXPECT_TRUE(refuses_cell("member", "perhaps", "not a boolean"));
  EXPECT_TRUE(refuses_cell("size", "2,5", "decimal point"));

  const ServerProcess server(path("model/export/final"));
  const auto ask = [&](std::string_view member) {
    const std::string row = fmt::format(
        R"({{"member": {}, "joined": null, "visits": ["2024-01-31"], "review": "Très", "size": "1", "price": 3}})",
        member);
    return server.post(":predict", fmt::format(R"({{"instances": [{}]}})", row)).body +
           server.post(":classify", fmt::format(R"({{"examples": [{}]}})", row)).body;
  };
  EXPECT_THAT(ask(R"("yes")"), testing::Not(HasSubstr("error")));
  EXPECT_EQ(ask("true"), ask(R"("yes")"));
  EXPECT_EQ(ask("0"), ask(R"("no")"));
}

TEST_F(JobTypes, AMessyFileGivesWhatACleanOneDoes) {
  write("clean.csv",
        "member,joined,visits,review,size,price,churned\n"
        "yes,2024-02-01,2024-01-31,Très bon,1,1250.5,no\nno,2024-02-13 20:30,,,,-7,yes\n");
  write("messy.csv",
        "member;joined;visits;review;size;price;churned\n"
        "WAHR;01/02/24;31 Jan 2024;TRÈS, bon!;=\"1\";1.250,50 €;0\nn;13/02/24 8:30 PM;-;;#DIV/0!;(7);TRUE\n");
  ok(R"(reckon predict model --data clean.csv >expected; grep -q ',stays\|,leaves' expected
        for model in model model/export/final; do reckon predict $model --data messy.csv | cmp - expected; done)");
  EXPECT_EQ(ok("reckon evaluate model --data messy.csv --json")["loss"],
            ok("reckon evaluate model --data clean.csv --json")["loss"]);

  ok("head -2 messy.csv >open.csv");
  EXPECT_TRUE(refuses("reckon predict model --data open.csv", {"open.csv:2", "\"01/02/24\"", "data.date_order"}));
  ok(R"(head -2 expected >first
        for model in model model/export/final; do
          reckon predict $model --data open.csv --set data.date_order=day_first | cmp - first
        done)");
}

TEST(CellValues, DatesAreReadAndWrittenAsInATable) {
  std::vector<std::string> dates;
  std::vector<double> seconds;
  for (int eighths = -240'000; eighths < 480'000; eighths += 73) {
    const double day = eighths / 8.0;
    dates.push_back(format_date(day));
    seconds.push_back(day * kSecondsInDay);
  }
  const Tensor read = job::read_dates(constant(dates), "x");
  EXPECT_EQ(read.to_vector<double>(), seconds);
  EXPECT_EQ(strings(job::write_dates(read)), dates);
}

}  // namespace
}  // namespace reckon
