#pragma once

#include <vector>

#include "job/columns.h"

namespace reckon::job {

/// What some of a job's columns need from the table, with the columns that they are made of.
struct Features {
  std::vector<CsvField> fields;
  Traits traits;
};

/// Throws JobError if two of the columns need one field as two types.
Features gather_features(const std::vector<const DeclaredColumn*>& used, const Columns& columns);

/// `used` and their parts, depth first. A part comes once for each column that it is part of.
std::vector<const DeclaredColumn*> with_parts(const std::vector<const DeclaredColumn*>& used);

}  // namespace reckon::job
