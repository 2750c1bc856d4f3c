#pragma once

#include "job/yaml/tree.h"

namespace reckon::job {

/// Spells out what a job says in short: each column's `derive` becomes columns of their own, and a model that lists no
/// feature columns gets them all. A column that is null is removed. Throws JobError.
void expand_shorthand(Yaml& document);

}  // namespace reckon::job
