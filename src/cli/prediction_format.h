// Batches of predictions as text. The kept fields come first, then the model's keys in alphabetical order.
#pragma once

#include <string>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon::cli {

enum class Format { kCsv, kJsonLines };

class PredictionFormatter {
 public:
  PredictionFormatter(Format format, std::vector<std::string> kept) : format_(format), kept_(std::move(kept)) {}

  /// One line for each example, and in CSV a header before the first batch.
  /// Throws InvalidArgument if a kept field has the name of a prediction.
  std::string format(const Nest& batch);

 private:
  Format format_;
  std::vector<std::string> kept_;
  std::vector<int64_t> widths_;
  int64_t rows_ = 0;
  bool has_warned_ = false;
};

}  // namespace reckon::cli
