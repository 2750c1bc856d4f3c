// Times one row at a time through a Predictor, and prints one JSON object. tf_saved_model.py is its twin.
#include <algorithm>
#include <chrono>
#include <iostream>

#include "census_rows.h"

namespace rk = reckon;

namespace {

constexpr size_t kRows = 200;
constexpr int kPasses = 250;

// Of the median pass over the rows.
double calls_per_sec(const rk::Predictor& model, const std::vector<census::Row>& rows, rk::Nest census::Row::* form) {
  std::vector<double> rates;
  rates.reserve(kPasses);
  for (int pass = 0; pass < kPasses; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    for (const census::Row& row : rows) {
      const float chance = model(row.*form).at("logistic").tensor().data<float>()[0];
      if (!(chance >= 0 && chance <= 1)) throw rk::Error("A prediction is no probability.");
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    rates.push_back(static_cast<double>(rows.size()) / elapsed.count());
  }
  std::ranges::sort(rates);
  return rates[kPasses / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw rk::InvalidArgument("usage: census_predictor EXPORT adult.test");
  const rk::Predictor model(argv[1]);
  const std::vector<census::Row> rows = census::read_rows(argv[2], model, kRows);
  std::cout << R"({"example_calls_per_sec": )" << calls_per_sec(model, rows, &census::Row::example)
            << R"(, "raw_calls_per_sec": )" << calls_per_sec(model, rows, &census::Row::raw) << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
