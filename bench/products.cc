// A multiplier for limit.py, on the library's own kernels.
#include <chrono>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "base/random.h"
#include "kernels/matmul.h"
#include "tensor/value.h"

namespace reckon {
namespace {

constexpr double kSeconds = 0.5;

class Products {
 public:
  /// "512,429,256,NT".
  void add(const std::string& text) {
    int64_t rows = 0, inner = 0, columns = 0;
    char comma = 0, a = 0, b = 0;
    std::istringstream(text) >> rows >> comma >> inner >> comma >> columns >> comma >> a >> b;
    products_.push_back({.a = a == 'T' ? matrix(inner, rows) : matrix(rows, inner),
                         .b = b == 'T' ? matrix(columns, inner) : matrix(inner, columns),
                         .transpose_a = a == 'T',
                         .transpose_b = b == 'T'});
    results_.push_back(matrix(rows, columns));
  }

  void run() const {
    for (size_t i = 0; i < products_.size(); ++i) kernels::matmul(products_[i], results_[i]);
  }

 private:
  kernels::Matrix matrix(int64_t rows, int64_t columns) {
    const std::span<float> elements =
        storage_.emplace_back(DType::kFloat32, Shape{rows, columns}).mutable_data<float>();
    const RandomStream random(storage_.size());
    for (uint64_t i = 0; float& element : elements) element = random.uniform(i++);
    return {elements.data(), rows, columns};
  }

  Values storage_;
  std::vector<kernels::Product> products_;
  std::vector<kernels::Matrix> results_;
};

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  reckon::Products products;
  for (int i = 1; i < argc; ++i) products.add(argv[i]);
  for (std::string line; std::getline(std::cin, line);) {
    products.run();
    const Clock::time_point start = Clock::now();
    double passes = 0, seconds = 0;
    for (; seconds < reckon::kSeconds; ++passes) {
      products.run();
      seconds = std::chrono::duration<double>(Clock::now() - start).count();
    }
    std::cout << passes / seconds << '\n' << std::flush;
  }
}
