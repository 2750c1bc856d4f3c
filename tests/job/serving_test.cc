// A job's export against the job itself, on a table with every kind of field and cell.
#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "base/files.h"
#include "base/messages.h"
#include "cli/workspace.h"
#include "formats/numbers.h"
#include "formats/table_reader.h"
#include "job/commands.h"
#include "saved_model/folder.h"
#include "support/errors.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using Row = std::map<std::string, std::string>;

// What TF's make_parse_example_spec has as numbers. The other fields are strings.
const std::map<std::string, DType> kStoredNumbers = {{"age", DType::kFloat32},         {"smoker", DType::kFloat32},
                                                     {"position", DType::kFloat32},    {"share", DType::kFloat32},
                                                     {"tag_weights", DType::kFloat32}, {"visits", DType::kInt64},
                                                     {"scores", DType::kInt64},        {"floor", DType::kInt64},
                                                     {"shop", DType::kInt64},          {"shelves", DType::kInt64}};
const std::map<std::string, char> kSeparators = {
    {"tags", '|'}, {"tag_weights", '|'}, {"position", '|'}, {"shelves", ' '}, {"scores", ';'}};

std::vector<std::string> items_of(const std::string& field, const std::string& cell) {
  std::vector<std::string> items;
  const char separator = kSeparators.contains(field) ? kSeparators.at(field) : '\n';
  for (const auto piece : std::views::split(cell, separator)) {
    if (separator != ' ' || !piece.empty()) items.emplace_back(piece.begin(), piece.end());
  }
  return items;
}

std::optional<double> number_in(std::string text) {
  std::erase(text, ' ');
  return text == "yes" ? 1 : text == "no" ? 0 : parse_double(text);
}

// An empty cell is left out. A word among numbers becomes -999, which the job also lists as missing.
std::string as_example(const Row& row) {
  Example example;
  for (const auto& [field, cell] : row) {
    if (cell.empty()) continue;
    BytesList texts;
    FloatList numbers;
    for (const std::string& item : items_of(field, cell)) {
      texts.push_back(" " + item);
      numbers.push_back(static_cast<float>(number_in(item).value_or(-999)));
    }
    example.features[field] = texts;
    if (const auto stored = kStoredNumbers.find(field); stored != kStoredNumbers.end()) {
      example.features[field] = numbers;
      if (stored->second == DType::kInt64) example.features[field] = Int64List(numbers.begin(), numbers.end());
    }
  }
  return example.serialize();
}

Tensor as_raw(const std::vector<Row>& rows, const std::string& field, const TensorInfo& input) {
  std::vector<std::string> texts;
  std::vector<double> numbers;
  for (const Row& row : rows) {
    texts.push_back("\t" + row.at(field) + " \xC2\xA0");
    std::vector<std::string> items = items_of(field, row.at(field));
    items.resize(input.shape.slice(1).num_elements());
    const double missing = is_floating(input.dtype) ? NAN : -1;
    for (const std::string& item : items) numbers.push_back(number_in(item).value_or(missing));
  }
  return input.dtype == DType::kString ? constant(texts) : constant(numbers, input.shape.with(0, std::ssize(rows)));
}

class JobServing : public Workspace {
 protected:
  void SetUp() override {
    ok(fmt::format("cp '{}'/tests/job/every_column/* .; reckon train job.yaml --model-dir model", RECKON_SOURCE_DIR));
    for (const Nest& batch : job::predict({.model_dir = path("model")}, {path("table.csv")}, {})) {
      std::ranges::copy(floats(batch.at("logits")), std::back_inserter(logits));
    }
    for (TableReader table(path("table.csv"), {}); table.next();) {
      Row& row = rows.emplace_back();
      for (size_t i = 0; i < table.names().size(); ++i) row[table.names()[i]] = table.cells()[i];
      for (const char* unneeded : {"churned", "weight"}) row.erase(unneeded);
    }
    model.emplace(path("model/export/final"));
  }

  [[nodiscard]] Nest raw_inputs(const std::vector<Row>& batch) const {
    Nest inputs;
    for (const auto& [field, input] : model->signatures().at("raw:predict").inputs) {
      inputs.set(field, as_raw(batch, field, input));
    }
    return inputs;
  }

  std::vector<Row> rows;
  std::vector<float> logits;
  std::optional<Predictor> model;
};

TEST_F(JobServing, BothSignaturesGiveWhatTheJobDoes) {
  std::vector<std::string> examples;
  std::ranges::transform(rows, std::back_inserter(examples), as_example);
  EXPECT_THAT(floats((*model)(raw_inputs(rows)).at("logits")), near(logits, 1e-6));
  EXPECT_THAT(floats((*model)(constant(examples), "predict").at("logits")), near(logits, 1e-6));
  for (size_t i = 0; i < rows.size(); ++i) {
    EXPECT_THAT(floats((*model)(raw_inputs({rows[i]})).at("logits")), near({logits[i]}, 1e-6)) << i;
    EXPECT_THAT(floats((*model)(constant(std::vector{examples[i]}), "predict").at("logits")), near({logits[i]}, 1e-6))
        << i;
  }
  EXPECT_EQ((*model)(raw_inputs({})).at("logits").tensor().shape(), Shape({0, 1}));

  std::string described;
  for (const auto& [field, input] : model->signatures().at("raw:predict").inputs) {
    described += fmt::format("{} {}{}, ", field, input.dtype, input.shape.rank() == 1 ? "" : " matrix");
  }
  EXPECT_EQ(described,
            "age float32, city string, device string, floor float64, plan string, position float32 matrix, "
            "region string, scores string, share float32, shelves string, shop int64, size string, smoker string, "
            "tag_weights string, tags string, visits float64, ");
  EXPECT_THAT(keys_of(model->signatures()),
              ElementsAre("classification", "predict", "raw:predict", "regression", "serving_default"));
}

TEST_F(JobServing, WhatWouldBeABadRowIsRefusedByField) {
  const auto send_raw = [&](const char* field, const char* cell) {
    Row row = rows.front();
    row["tags"] = "a|b";
    row["tag_weights"] = "";
    row[field] = cell;
    std::ignore = (*model)(raw_inputs({row}));
  };
  EXPECT_TRUE(throws([&] { send_raw("age", "inf"); }, {"field \"age\", inf is not finite"}));
  EXPECT_TRUE(throws([&] { send_raw("visits", "1.5"); }, {"field \"visits\", 1.5 is not a whole number"}));
  EXPECT_TRUE(throws([&] { send_raw("shop", "6"); }, {"column \"shop\", the id 6"}));
  EXPECT_TRUE(throws([&] { send_raw("scores", "1;2;3"); }, {"field \"scores\" has 3 items, and needs 2"}));
  EXPECT_TRUE(throws([&] { send_raw("tag_weights", "1"); }, {"\"tag_weights\" has 1 items", "each item of \"tags\""}));
  EXPECT_TRUE(throws([&] { send_raw("smoker", "maybe"); }, {"smoker", "\"maybe\" is not a number"}));

  const auto send = [&](const Example& example) {
    return (*model)(constant(std::vector{example.serialize()}), "predict");
  };
  EXPECT_TRUE(throws([&] { send({{"plan", BytesList{"basic", "family"}}}); }, {"\"plan\" has 2 values"}));
  EXPECT_TRUE(throws([&] { send({{"age", Int64List{30}}}); }, {"\"age\" holds int64"}));
  EXPECT_EQ(floats(send({{"plan", BytesList{}}, {"shop", Int64List{}}}).at("logits")), floats(send({}).at("logits")));
}

TEST_F(JobServing, TheCommandWritesTheSameBytesFromTheExportAlone) {
  TFRecordWriter records(path("rows.tfrecord"), {Compression::kGzip});
  for (const Row& row : rows) records.write(as_example(row));
  records.close();
  ok(R"(sed 's/,Oslo,/," Oslo ",/; s/,999,/,999.0,/' table.csv >new.csv
        for flags in "--keep id --keep age" --json; do reckon predict model --data new.csv $flags; done >expected
        reckon predict model --data table.csv | cut -d, -f6 >classes
        mv model/export/final alone; rm -r model regions.txt table.csv job.yaml
        for flags in "--keep id --keep age" --json; do reckon predict alone --data new.csv $flags; done | cmp - expected
        reckon predict alone/* --data rows.tfrecord | cut -d, -f6 | cmp - classes)");
  EXPECT_EQ(shell(fmt::format("grep -rl '{}' alone", base_name(parent_folder(path("x"))))).out, "");
  EXPECT_THAT(ok("reckon predict alone --data rows.tfrecord --keep id --signature classification").out,
              testing::StartsWith("id,classes_0,classes_1,scores_0,scores_1\n\" r0\",no,yes,0."));
  EXPECT_TRUE(refuses("reckon predict alone --data rows.tfrecord --keep idd", {"No Example", "\"idd\""}));
  EXPECT_TRUE(refuses("head -c -30 rows.tfrecord >cut; reckon predict alone --data cut", {"cut"}));
  EXPECT_TRUE(
      refuses("reckon predict alone --data new.csv --set data.replace.shop=null", {"Row 8 of new.csv: ", "the id 9"}));
}

}  // namespace
}  // namespace reckon
