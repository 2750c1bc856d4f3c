// Writes what has been fitted into a job's document, as the keys that its author left out. The keys that asked for it
// move into `fitted_with`.
#pragma once

#include "job/used_column.h"
#include "job/yaml/tree.h"

namespace reckon::job {

/// `fitted` are details of the column's own type. What the column has already stays.
void record_column(Yaml& document, const UsedColumn& column, const ColumnDetails& fitted);

void record_classes(Yaml& document, const Names& vocabulary);
void record_class_count(Yaml& document, int64_t n_classes);
void record_label_scale(Yaml& document, const Standardization& scale);

}  // namespace reckon::job
