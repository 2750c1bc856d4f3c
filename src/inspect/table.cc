#include <array>

#include "base/messages.h"
#include "formats/cells/dates.h"
#include "inspect/kinds.h"
#include "profile/profile.h"

namespace reckon::inspect {
namespace {

constexpr size_t kCommonestShown = 3, kLongestShown = 32;

std::string kind_name(const profile::Field& field) {
  constexpr std::array kKindNames{"empty", "boolean", "number", "date", "category", "text"};
  return fmt::format("{}{}", kKindNames.at(static_cast<size_t>(field.kind)), field.separator ? " list" : "");
}

Fact::Content range_end(const profile::Field& field, double end) {
  if (field.kind == profile::Kind::kDate) return format_date(end);
  if (field.kind != profile::Kind::kNumber) return {};
  if (field.numbers.are_whole && std::abs(end) < 0x1p63) return static_cast<int64_t>(end);
  return static_cast<float>(end);
}

// Of a field that has no range. Among more than can be counted, one that came once is no commoner than the rest.
std::vector<std::string> commonest_terms(const profile::Field& field) {
  std::vector<std::string> terms;
  if (field.kind == profile::Kind::kNumber || field.kind == profile::Kind::kDate) return terms;
  for (const auto& [term, count] : field.commonest) {
    if (terms.size() == kCommonestShown || (count == 1 && field.distinct > std::ssize(field.commonest))) break;
    size_t size = std::min(term.size(), kLongestShown);
    while (size > 0 && (term[size] & 0xC0) == 0x80) --size;
    terms.push_back(term.substr(0, size) + (size < term.size() ? "..." : ""));
  }
  return terms;
}

}  // namespace

std::vector<Fact> profile_facts(const profile::Field& field) {
  return {{"kind", kind_name(field)},
          {"distinct", field.distinct},
          {"min", range_end(field, field.numbers.min)},
          {"max", range_end(field, field.numbers.max)},
          {"commonest", commonest_terms(field)}};
}

Description describe_table(const std::string& path) {
  const profile::Table table = profile::profile_table({path}, {});
  Descriptions fields;
  fields.reserve(table.fields.size());
  for (const profile::Field& field : table.fields) {
    if (field.mixture) notice("{}", *field.mixture);
    if (field.doubt) notice("{}", *field.doubt);
    const std::string type(field.dtype == DType::kVoid ? "none" : format_as(field.dtype));
    fields.push_back({{"name", field.name}, {"type", type}, {"missing", field.missing}});
    std::ranges::move(profile_facts(field), std::back_inserter(fields.back()));
  }
  return {{"kind", "table"}, {"rows", table.rows}, {"fields", std::move(fields)}};
}

}  // namespace reckon::inspect
