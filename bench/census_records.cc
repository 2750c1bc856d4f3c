// Reads a census file record by record, as TF 1 programs do, and prints one JSON object. tf_records.py is its twin.
#include <reckon/reckon.h>

#include <chrono>
#include <iostream>

namespace rk = reckon;

namespace {

constexpr int64_t kBatchSize = 32;
constexpr int64_t kWarmUpBatches = 50;
constexpr int64_t kTimedBatches = 30'000;

const std::vector<std::pair<std::string, rk::Tensor>> kFields{
    {"age", 0},       {"employer", ""}, {"sample_weight", 0}, {"degree", ""},  {"school_years", 0},
    {"marriage", ""}, {"job", ""},      {"household", ""},    {"race", ""},    {"sex", ""},
    {"gains", 0.0},   {"losses", 0.0},  {"hours", 0},         {"country", ""}, {"income", ""}};

rk::Tensor is_record(const rk::Tensor& line) {
  const rk::Tensor pieces = rk::string_split(rk::expand_dims(line, 0), ",").values;
  return rk::logical_and(rk::not_equal(line, ""), rk::greater(rk::size(pieces), 1));
}

rk::Nest parse(const rk::Tensor& line) {
  rk::Tensors defaults;
  defaults.reserve(kFields.size());
  for (const auto& [name, blank] : kFields) defaults.push_back(blank);
  const rk::Tensors cells = rk::decode_csv(rk::regex_replace(line, ", ", ","), defaults);
  rk::Nest person;
  for (size_t i = 0; i < cells.size(); ++i) person.set(kFields[i].first, cells[i]);
  const rk::Tensor is_rich = rk::equal(rk::substr(person.pop("income"), 0, 1), ">");
  return rk::Nest::tuple({person, is_rich});
}

void run(const std::string& path) {
  const rk::Graph graph;
  const rk::Graph::Scope building(graph);
  const rk::Dataset people = rk::text_line_dataset(path).filter(is_record).map(parse);
  const rk::Nest batch = people.shuffle(1000).repeat().batch(kBatchSize).make_one_shot_iterator().get_next();

  rk::Session session(graph);
  for (int64_t i = 0; i < kWarmUpBatches; ++i) session.run(batch);
  double rich = 0;
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < kTimedBatches; ++i) {
    const rk::Tensor labels = session.run(batch).at(1);
    for (const bool label : labels.data<bool>()) rich += label ? 1 : 0;
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  constexpr double kRows = kTimedBatches * kBatchSize;
  std::cout << R"({"rows_per_sec": )" << kRows / elapsed.count() << R"(, "label_mean": )" << rich / kRows << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw rk::InvalidArgument("usage: census_records adult.data");
  run(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
