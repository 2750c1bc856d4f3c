#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "job/model.h"

namespace reckon::job {

/// The values of one feature that have ids of their own.
struct KnownValues {
  Names terms;      ///< Of its vocabularies, with numbers as text.
  int64_t ids = 0;  ///< Of its identity columns.
};

/// By the name of the feature. A hashed one knows every value, and is not here.
using KnownByFeature = std::map<std::string, KnownValues>;

KnownByFeature known_values(const Model& model);

/// An export has them in this file of assets.extra.
inline constexpr const char* kKnownValuesFile = "reckon.terms";
std::string serialize_known_values(const KnownByFeature& known);
/// None if the export lacks the file, or has a later version of it.
KnownByFeature read_known_values(const std::string& export_dir);

}  // namespace reckon::job
