#include "job/audit/known_values.h"

#include <algorithm>
#include <set>

#include "base/files.h"
#include "reckon/formats/example.h"
#include "saved_model/folder.h"

namespace reckon::job {
namespace {

constexpr std::string_view kTermsPrefix = "terms/", kIdsPrefix = "ids/";

Example::Feature known_values_version() { return Int64List{1}; }

}  // namespace

KnownByFeature known_values(const Model& model) {
  std::set<std::string> numeric_fields;
  for (const auto& [name, column] : model.columns) {
    if (column.as<NumericDetails>() != nullptr) numeric_fields.insert(column.field->source);
  }
  KnownByFeature known;
  for (const auto& [name, column] : model.columns) {
    const auto* vocabulary = column.as<VocabularyDetails>();
    // A new number is no loss to a model that also takes it as a number.
    if (vocabulary != nullptr && vocabulary->terms && !numeric_fields.contains(column.field->source)) {
      std::ranges::copy(*vocabulary->terms, std::back_inserter(known[column.field->name].terms));
    } else if (column.type == "identity") {
      int64_t& ids = known[column.field->name].ids;
      ids = std::max(ids, *column.column.num_buckets());
    }
  }
  return known;
}

std::string serialize_known_values(const KnownByFeature& known) {
  Example example{{"version", known_values_version()}};
  for (const auto& [feature, values] : known) {
    example.features[std::string(kTermsPrefix) + feature] = values.terms;
    example.features[std::string(kIdsPrefix) + feature] = Int64List{values.ids};
  }
  return example.serialize();
}

KnownByFeature read_known_values(const std::string& export_dir) {
  const std::string path = join_path(join_path(export_dir, kExtraFolder), kKnownValuesFile);
  if (!path_exists(path)) return {};
  Example example = Example::parse(read_file(path));
  if (example.features["version"] != known_values_version()) return {};
  KnownByFeature known;
  for (auto& [key, list] : example.features) {
    if (auto* terms = std::get_if<BytesList>(&list); terms != nullptr && key.starts_with(kTermsPrefix)) {
      known[key.substr(kTermsPrefix.size())].terms = std::move(*terms);
    }
    if (const auto* ids = std::get_if<Int64List>(&list);
        ids != nullptr && ids->size() == 1 && key.starts_with(kIdsPrefix)) {
      known[key.substr(kIdsPrefix.size())].ids = ids->front();
    }
  }
  return known;
}

}  // namespace reckon::job
