#pragma once

#include <map>
#include <string>
#include <string_view>

#include "reckon/columns/feature_column.h"

namespace reckon {

/// In the order of their names. Throws InvalidArgument, naming `user`, if there are none or two share a name.
FeatureColumns sorted_columns(FeatureColumns columns, std::string_view user);

/// The same, and each must be dense.
FeatureColumns sorted_dense_columns(const FeatureColumns& columns, std::string_view user);

/// By the name of each column, the scope of its variables within a linear model or an input layer.
std::map<std::string, std::string> variable_scopes(const FeatureColumns& columns);

}  // namespace reckon
