// Wide & Deep on the UCI census files, which are parsed line by line with ops.
#include <reckon/reckon.h>

#include "support/example.h"

namespace rk = reckon;

// The files end in a blank line, and the test file opens with a remark.
rk::Tensor is_record(const rk::Tensor& line) { return rk::greater(rk::size(rk::string_split(line, ",").values), 1); }

rk::Nest parse(const rk::Tensor& line) {
  const rk::Tensors cells = rk::decode_csv(rk::regex_replace(line, ", ", ","),
                                           {0.0, "", 0, "", 0, "", "", "", "", "", 0.0, 0.0, 0.0, "", ""});
  const rk::Nest person = {{"age", cells[0]},          {"education", cells[3]}, {"occupation", cells[6]},
                           {"relationship", cells[7]}, {"gains", cells[10]},    {"hours", cells[12]}};
  return rk::Nest::tuple({person, rk::equal(rk::substr(cells[14], 0, 1), ">")});
}

rk::Dataset people(const std::string& path) { return rk::text_line_dataset(path).filter(is_record).map(parse); }

int main(int argc, char** argv) {
  const std::string train = data_file(argc, argv, "census/adult.data"),
                    test = data_file(argc, argv, "census/adult.test");

  const auto age = rk::bucketized_column(rk::numeric_column("age"), {22, 28, 35, 45, 55, 65});
  const auto gains = rk::bucketized_column(rk::numeric_column("gains"), {1, 3000, 5000, 7000, 10'000});
  const auto hours = rk::numeric_column("hours", {.normalizer_fn = [](const rk::Tensor& x) { return (x - 40) / 12; }});
  const auto words = [](const std::string& key) { return rk::categorical_column_with_hash_bucket(key, 1000); };
  const rk::DNNLinearCombinedClassifier model(
      {.linear_feature_columns = {gains, words("relationship"), rk::crossed_column({age, "education"}, 1000)},
       .linear_optimizer = rk::Ftrl({.learning_rate = 0.1}),
       .dnn_feature_columns = {age, hours, rk::embedding_column(words("education"), 4),
                               rk::embedding_column(words("occupation"), 4)},
       .dnn_optimizer = rk::Adagrad({.learning_rate = 0.05}),
       .dnn_hidden_units = {32, 16}},
      {}, {.model_dir = "model", .config = {.tf_random_seed = 1}});

  model.train([&] { return people(train).shuffle(10'000).repeat(5).batch(32); });
  const rk::EvaluateResult scores = model.evaluate([&] { return people(test).batch(1000); });
  expect("AUC", scores.at("auc"), 0.87, 1);
  expect("accuracy above always saying no", scores.at("accuracy") - scores.at("accuracy_baseline"), 0.05, 1);
}
