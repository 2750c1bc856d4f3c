#include "report/analysis/fields.h"

#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "data/csv_decoder.h"
#include "formats/table/field_names.h"
#include "job/probe.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

constexpr size_t kMostFieldsShown = 200;
constexpr size_t kMostValuesShown = 8;
constexpr size_t kMostLeaksShown = 5;

profile::Table profile_files(const job::Job& job, const Names& files) {
  CsvOptions options = job.data.table;
  options.fields = job.model.weighted_features;
  std::ranges::copy(job.model.labels, std::back_inserter(options.fields));
  if (job.data.label.size() == 1 && !job.data.separator(job.data.label.front())) options.label = job.data.label.front();
  return profile::profile_table(files, job::adapt_layout(std::move(options), job.data, files),
                                {.lists = job.data.lists, .notices = false});
}

class FieldRoles {
 public:
  explicit FieldRoles(const job::Model& model) {
    for (const std::string& field : fields_behind(model.weighted_features)) roles_[field] = Role::kWeight;
    for (const std::string& field : fields_behind(model.features)) roles_[field] = Role::kInput;
    for (const std::string& field : fields_behind(model.labels)) roles_[field] = Role::kLabel;
  }

  // With the job's name for the field, which a header may spell in another way.
  [[nodiscard]] std::pair<std::string, Role> find(const std::string& name) const {
    auto found = roles_.find(name);
    if (found == roles_.end()) {
      found = std::ranges::find_if(roles_, [&](const auto& known) { return names_alike(known.first, name); });
    }
    if (found == roles_.end()) return {name, Role::kUnused};
    return *found;
  }

 private:
  std::map<std::string, Role> roles_;
};

// The label, the inputs by importance, and then the rest.
void sort_by_interest(std::vector<FieldSummary>& fields, const std::optional<Importances>& importances) {
  std::map<std::string, size_t> ranks;
  for (size_t i = 0; importances && i < importances->fields.size(); ++i) ranks[importances->fields[i].field] = i;
  std::ranges::stable_sort(fields, {}, [&](const FieldSummary& field) {
    const auto rank = ranks.find(field.profile.name);
    return std::pair(field.role, rank == ranks.end() ? ranks.size() : rank->second);
  });
}

}  // namespace

std::set<std::string> fields_behind(const std::vector<CsvField>& features) {
  std::set<std::string> fields;
  for (const CsvField& feature : features) std::ranges::copy(sources_of(feature), std::inserter(fields, fields.end()));
  return fields;
}

void describe_fields(const job::Job& job, const Names& files, const std::map<std::string, double>& unknown,
                     Findings& findings) {
  profile::Table profile = profile_files(job, files);
  const FieldRoles roles(job.model);
  Table& table = findings.table.emplace(Table{name_files(files), profile.rows, std::ssize(profile.fields)});
  for (profile::Field& field : profile.fields) {
    field.commonest.resize(std::min(field.commonest.size(), kMostValuesShown));
    FieldSummary& summary = table.fields.emplace_back(std::move(field));
    std::tie(summary.profile.name, summary.role) = roles.find(summary.profile.name);
    if (const auto share = unknown.find(summary.profile.name); share != unknown.end()) {
      summary.unknown_share = share->second;
    }
  }
  sort_by_interest(table.fields, findings.importances);
  table.fields.resize(std::min(table.fields.size(), kMostFieldsShown));

  std::erase_if(profile.leaks,
                [&](const profile::Leak& leak) { return roles.find(leak.field).second != Role::kInput; });
  for (const auto& [field, evidence] : profile.leaks | std::views::take(kMostLeaksShown)) {
    findings.warnings.push_back(fmt::format(
        "The field {} {}. If it is not known before the label is, that is a leak, and these scores are too good.",
        quote(field), evidence));
  }
}

std::string name_files(const Names& files) {
  const std::string first = base_name(files.front());
  return files.size() == 1 ? first : fmt::format("{} and {}", first, counted(std::ssize(files) - 1, "other file"));
}

}  // namespace reckon::report
