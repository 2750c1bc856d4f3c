#include "job/table_settings.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/files.h"
#include "base/thread_pool.h"
#include "data/csv_decoder.h"
#include "job/probe.h"
#include "saved_model/folder.h"

namespace reckon::job {
namespace {

constexpr int64_t kTableVersion = 1;

constexpr std::array kTableKeys{"label", "names", "delimiter", "skip_rows",  "na_values", "replace",
                                "lists", "types", "decimal",   "date_order", "encoding"};

const Choices<DType> kFeatureTypes = {{"float32", DType::kFloat32},
                                      {"float64", DType::kFloat64},
                                      {"int32", DType::kInt32},
                                      {"int64", DType::kInt64},
                                      {"string", DType::kString}};

Yaml plain(const auto& value) { return Yaml::plain(fmt::to_string(value)); }

Yaml describe_feature(const CsvField& feature) {
  Yaml entry;
  entry.set("field", Yaml::string(source_of(feature)));
  entry.set("dtype", plain(feature.dtype));
  if (feature.dtype != DType::kString && !std::isnan(feature.default_value)) {
    entry.set("default_value", plain(feature.default_value));
  }
  if (feature.size) entry.set("size", plain(*feature.size));
  if (!feature.sources.empty()) {
    Yaml fields{.kind = Yaml::Kind::kList};
    std::ranges::transform(feature.sources, std::back_inserter(fields.items), Yaml::string);
    entry.set("fields", std::move(fields));
  }
  if (!feature.parallel_to.empty()) entry.set("parallel_to", Yaml::string(feature.parallel_to));
  return entry;
}

CsvField read_feature(const Setting& entry, const Data& data) {
  entry.allow_keys({"field", "fields", "dtype", "default_value", "size", "parallel_to"});
  return {.name = entry.key(),
          .dtype = entry["dtype"].choose(kFeatureTypes).second,
          .source = entry["field"].text(),
          .default_value = entry["default_value"].number_or(NAN),
          .separator = data.separator(entry["field"].text()),
          .size = entry["size"].maybe_integer(1),
          .parallel_to = entry["parallel_to"] ? entry["parallel_to"].text() : "",
          .sources = entry["fields"].texts()};
}

void expect_table_key(const std::string& assignment) {
  const std::array allowed{"data.", "data=", "eval.batch_size=", "run.threads="};
  if (std::ranges::any_of(allowed, [&](const char* key) { return assignment.starts_with(key); })) return;
  fail("--set {} cannot change an export, which takes only the keys of data, eval.batch_size and run.threads.",
       quote(assignment));
}

}  // namespace

std::string describe_table(const Job& job) {
  Yaml document, data, eval, features, first_lines{.kind = Yaml::Kind::kList};
  for (const char* key : kTableKeys) {
    const Yaml* section = job.document.find("data");
    if (section != nullptr && section->find(key) != nullptr) data.set(key, *section->find(key));
  }
  eval.set("batch_size", plain(job.eval.batch_size));
  for (const CsvField& feature : job.model.features) features.set(feature.name, describe_feature(feature));
  for (const uint64_t line : own_first_lines(job.data)) first_lines.items.push_back(plain(line));

  document.set("version", plain(kTableVersion));
  document.set("data", std::move(data));
  document.set("eval", std::move(eval));
  document.set("features", std::move(features));
  document.set("first_lines", std::move(first_lines));
  return "# How `reckon predict` reads a table for this export. To change it, use --set.\n" + format_yaml(document);
}

TableSettings read_table_settings(const std::string& export_dir, const Names& overrides) {
  const std::string path = join_path(join_path(export_dir, kExtraFolder), TableSettings::kFileName);
  Yaml document = path_exists(path) ? read_yaml(path) : parse_yaml("{}", {.name = export_dir, .has_lines = false});
  for (const std::string& assignment : overrides) {
    expect_table_key(assignment);
    apply_override(document, assignment);
  }
  const Setting root(document);
  if (const int64_t version = root["version"].maybe_integer(1).value_or(kTableVersion); version > kTableVersion) {
    root["version"].refuse("is {}, but this Reckon reads only version {}. Upgrade it.", version, kTableVersion);
  }
  TableSettings settings{
      .data = read_data(root["data"]),
      .batch_size = root["eval"]["batch_size"].maybe_integer(1, kLargestBatch).value_or(Job::Eval().batch_size),
      .threads = static_cast<int>(root["run"]["threads"].maybe_integer(0, kMostThreads).value_or(0))};
  settings.data.layout_is_overridden = overrides_layout(overrides);
  for (const Setting& line : root["first_lines"].items()) settings.data.first_lines.insert(*line.maybe_seed());
  for (const Setting& entry : root["features"].entries()) {
    settings.features.push_back(read_feature(entry, settings.data));
  }
  return settings;
}

}  // namespace reckon::job
