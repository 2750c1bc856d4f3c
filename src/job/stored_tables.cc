#include "job/stored_tables.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/pipes.h"
#include "data/csv_decoder.h"
#include "formats/example.h"
#include "job/probe.h"
#include "reckon/data/records.h"

namespace reckon::job {
namespace {

constexpr int64_t kExamplesToSee = 10'000;

Names fields_named_in(const Setting& job) {
  Names fields;
  const auto add = [&](const Setting& name) {
    if (name) fields.push_back(name.text());
  };
  // A classifier takes a list of one as that value.
  const Setting type = job["model"]["type"];
  if (type && !type.text().ends_with("classifier")) fields = job["data"]["label"].texts();

  for (const Setting& column : job["columns"].entries()) {
    if (!column.is_map()) continue;
    add(column["key"]);
    add(column["weight_feature_key"]);
    for (const Setting& key : column["keys"].items()) {
      if (key.is_map()) add(key["field"]);
    }
    const auto is_set = [&](const char* key) { return bool(column[key]); };
    const bool has_other_source =
        std::ranges::any_of(std::array{"key", "keys", "fields", "source_column", "categorical_column"}, is_set);
    if (!has_other_source) fields.push_back(column.key());
  }
  return fields;
}

}  // namespace

void adopt_lists(Yaml& document) {
  const Setting job(document);
  if (!job.is_map() || !job["data"].is_map() || !job["columns"].is_map()) return;
  Names lists;
  for (const char* key : {"train", "eval"}) {
    Names patterns;
    for (const Setting& item : job["data"][key].items()) patterns.push_back(item.path());
    const Names paths = existing_files(patterns);
    if (paths.empty() || is_pipe(paths[0]) || table_format(paths[0]) == TableFormat::kCsv) continue;
    const TableReader table(paths[0], {.notices = false});
    for (const std::string& name : fields_named_in(job)) {
      const std::optional<size_t> field = table.find(name);
      if (field && table.is_list(*field) && !job["data"]["lists"][name]) lists.push_back(name);
    }
  }
  Yaml& data = *document.find("data");
  if (!lists.empty() && data.find("lists") == nullptr) data.set("lists", {});
  for (const std::string& name : lists) data.find("lists")->set(name, Yaml::string("|"));
}

Names int64_features(const Names& files) {
  const Names paths = existing_files(files);
  if (paths.empty() || table_format(paths[0]) != TableFormat::kTFRecord) return {};
  std::set<std::string, std::less<>> names;
  for (const Nest& record : tfrecord_dataset(paths[0]).take(kExamplesToSee)) {
    std::ignore = for_each_feature(record.tensor().item<std::string>(), [&](std::string_view key, WireList list) {
      if (list.kind == WireList::Kind::kInt64 && !names.contains(key)) names.emplace(key);
    });
  }
  return {names.begin(), names.end()};
}

void expect_features(const Names& files, Names fields) {
  const Names paths = existing_files(files);
  Names known;
  for (const std::string& path : paths) {
    if (fields.empty() || is_pipe(path) || table_format(path) != TableFormat::kTFRecord) return;
    const TableReader table(path, {.wanted = fields, .notices = false, .reads_only_wanted = true});
    if (table.names().empty()) return;
    std::erase_if(fields, [&](const std::string& name) {
      const std::optional<size_t> field = table.find(name);
      return field && !table.is_absent(*field);
    });
    known.clear();
    for (size_t i = 0; i < table.names().size(); ++i) {
      if (!table.is_absent(i)) known.push_back(table.names()[i]);
    }
  }
  if (paths.empty() || fields.empty()) return;
  fail("No Example in {} has the feature {}. {}", list_names(paths, 3), quote(fields[0]), suggest(fields[0], known));
}

void expect_features(const Job& job) {
  Names fields = job.data.label;
  for (const CsvField& field : job.model.weighted_features) {
    std::ranges::copy(sources_of(field), std::back_inserter(fields));
  }
  expect_features(job.data.train, std::move(fields));
}

}  // namespace reckon::job
