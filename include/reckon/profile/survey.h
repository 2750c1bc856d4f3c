#pragma once

#include <string>
#include <vector>

#include "reckon/data/csv.h"

namespace reckon {

struct SurveyedField {
  enum class Kind { kEmpty, kBoolean, kNumber, kDate, kOther };

  std::string name;              ///< "column_1", "column_2" and so on in a table without a header.
  Kind kind = Kind::kEmpty;      ///< Of nearly all its cells.
  DType dtype = DType::kString;  ///< The first of int64, float32 and string that holds each cell as it is written.
  bool is_ambiguous =
      false;  ///< Its cells can be read in two ways, as 01/02/2024 can, and the options do not say which.
};

struct TableSurvey {
  std::vector<SurveyedField> fields;
  int64_t rows = 0;
  CsvOptions options;  ///< Those given, with what csv_dataset needs for a table that has no ordinary header.
};

/// Reads the files through, to find what their fields hold. Throws as csv_dataset does, but leaves its notices to it.
TableSurvey survey_table(const std::vector<std::string>& patterns, const CsvOptions& options = {});

}  // namespace reckon
