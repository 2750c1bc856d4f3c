#include "reckon/profile/survey.h"

#include "profile/profile.h"

namespace reckon {
namespace {

SurveyedField::Kind surveyed_kind(const profile::Field& field) {
  using enum SurveyedField::Kind;
  if (field.kind == profile::Kind::kEmpty) return kEmpty;
  if (field.separator) return kOther;
  if (field.kind == profile::Kind::kBoolean) return kBoolean;
  if (field.kind == profile::Kind::kDate) return kDate;
  return field.kind == profile::Kind::kNumber ? kNumber : kOther;
}

}  // namespace

TableSurvey survey_table(const std::vector<std::string>& patterns, const CsvOptions& options) {
  const profile::Table table = profile::profile_table(patterns, options, {.notices = false});
  TableSurvey survey{.rows = table.rows, .options = options};
  for (const profile::Field& field : table.fields) {
    survey.fields.push_back({field.name, surveyed_kind(field),
                             field.dtype == DType::kVoid ? DType::kString : field.dtype, field.doubt.has_value()});
  }
  if (!table.names.empty()) {
    survey.options.names = table.names;
    survey.options.skip_rows = table.skip_rows;
  }
  return survey;
}

}  // namespace reckon
