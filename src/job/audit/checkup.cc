#include "job/audit/checkup.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/messages.h"

namespace reckon::job {
namespace {

constexpr double kManyMissing = 0.25, kManyUnknown = 0.1, kManyUnknownWords = 0.5, kManyNearMisses = 0.01;
constexpr double kNearlyAll = 0.9;
constexpr size_t kFieldsWithALine = 3, kFieldsInALine = 8;

// Only all is 100%.
std::string as_percent(double share) {
  if (share < 0.0095) return fmt::format("{:.1g}%", 100 * share);
  return fmt::format("{}%", std::min(std::round(100 * share), share < 1 ? 99.0 : 100.0));
}

std::string where_it_is_worst(const FaultShare& fault) {
  if (!fault.stretch) return "";
  return fmt::format(" ({} in a stretch from {})", as_percent(fault.stretch->share), fault.stretch->start);
}

double unknown_share(const FieldShares& field) { return field.unknown->share; }

bool has_many_unknown(const FieldShares& field) {
  const double many = field.is_text ? kManyUnknownWords : field.near_miss.empty() ? kManyUnknown : kManyNearMisses;
  return field.unknown && (unknown_share(field) >= many || field.unknown->stretch);
}

// That is usual for a field with a long tail, and no cause for a warning.
bool has_only_rare_unknown(const FieldShares& field) {
  return has_many_unknown(field) && field.are_unknown_rare && field.near_miss.empty() && !field.unknown->stretch &&
         unknown_share(field) < kNearlyAll;
}

// The worst first.
template <class Share, class IsHigh>
std::vector<FieldShares> fields_with(const Checkup& checkup, Share share, IsHigh is_high) {
  std::vector<FieldShares> fields;
  std::ranges::copy_if(checkup.fields, std::back_inserter(fields), is_high);
  std::ranges::stable_sort(fields, std::greater(), share);
  return fields;
}

std::string join_phrases(std::vector<std::string> phrases) {
  const size_t count = phrases.size();
  phrases.resize(std::min(count, kFieldsInALine));
  const std::string list = fmt::to_string(fmt::join(phrases, ", "));
  return count == phrases.size() ? list : fmt::format("{}, and {} more fields likewise", list, count - phrases.size());
}

}  // namespace

std::vector<std::string> tell_of_rare(const Checkup& checkup, const std::string& files) {
  std::vector<std::string> phrases;
  for (const FieldShares& field : fields_with(checkup, unknown_share, has_only_rare_unknown)) {
    phrases.push_back(fmt::format("{} of {}{}", as_percent(unknown_share(field)), quote(field.field),
                                  phrases.empty() ? fmt::format(" (such as {})", quote(field.example)) : ""));
  }
  if (phrases.empty()) return {};
  return {
      fmt::format("{}: rare values that are out of vocabulary make up {}.", files, join_phrases(std::move(phrases)))};
}

std::vector<std::string> tell_of_missing(const Checkup& checkup, const std::string& files) {
  const auto share = [](const FieldShares& field) { return field.missing.share; };
  const auto is_high = [&](const FieldShares& field) { return share(field) >= kManyMissing || field.missing.stretch; };
  std::vector<std::string> phrases;
  for (const FieldShares& field : fields_with(checkup, share, is_high)) {
    const bool is_first = phrases.empty();
    phrases.push_back(fmt::format("{}{} in {}{}{}", quote(field.field), is_first ? " is missing" : "",
                                  as_percent(share(field)), is_first ? " of the rows" : "",
                                  where_it_is_worst(field.missing)));
  }
  if (phrases.empty()) return {};
  return {fmt::format("{}: {}.", files, join_phrases(std::move(phrases)))};
}

std::vector<std::string> tell_of_unknown(const Checkup& checkup, const std::string& files) {
  const auto is_high = [](const FieldShares& field) {
    return has_many_unknown(field) && !has_only_rare_unknown(field);
  };
  std::vector<std::string> lines, others;
  for (const FieldShares& field : fields_with(checkup, unknown_share, is_high)) {
    if (lines.size() == kFieldsWithALine) {
      others.push_back(fmt::format("{} of {}{}", as_percent(unknown_share(field)), quote(field.field),
                                   where_it_is_worst(*field.unknown)));
      continue;
    }
    const std::string remedy =
        field.near_miss.empty()
            ? "The model cannot tell those apart."
            : fmt::format("If that means {}, mend it or map it with data.replace.", quote(field.near_miss));
    lines.push_back(fmt::format("{}: {} of the {} of {} are out of its vocabulary{}, such as {}. {}", files,
                                as_percent(unknown_share(field)), field.is_text ? "words" : "values",
                                quote(field.field), where_it_is_worst(*field.unknown), quote(field.example), remedy));
  }
  if (!others.empty()) lines.push_back(fmt::format("{}: also out of vocabulary are {}.", files, join_phrases(others)));
  return lines;
}

std::vector<std::string> tell_of_leaks(const Checkup& checkup, const std::string& files) {
  std::vector<std::string> lines, others;
  for (const auto& [field, evidence] : checkup.leaks) {
    if (lines.size() == kFieldsWithALine) {
      others.push_back(field);
      continue;
    }
    lines.push_back(fmt::format(
        "{}: {} {}, so it may be a leak. Unless it is known before the label is, take its columns out of the model.",
        files, quote(field), evidence));
  }
  if (!others.empty()) lines.push_back(fmt::format("{}: also giving the label away: {}.", files, list_names(others)));
  return lines;
}

}  // namespace reckon::job
