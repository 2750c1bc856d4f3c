#include <algorithm>
#include <array>
#include <limits>
#include <ranges>

#include "formats/example.h"
#include "formats/tfrecord.h"
#include "inspect/kinds.h"
#include "inspect/tallies.h"

namespace reckon::inspect {
namespace {

struct CountRange {
  int64_t least = std::numeric_limits<int64_t>::max();
  int64_t most = -1;

  void add(int64_t count) { add({count, count}); }
  void add(const CountRange& other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }

  void describe(std::string_view what, Description& out) const {
    out.push_back({fmt::format("min_{}", what), most < 0 ? Fact::Content() : least});
    out.push_back({fmt::format("max_{}", what), most < 0 ? Fact::Content() : most});
  }
};

// What one record holds of a feature, or what all do.
struct Holdings {
  unsigned kinds = 0;  // A bit for each WireList::Kind.
  CountRange values;   // In a record, or in a step.
  CountRange steps;

  void add(const Holdings& other) {
    kinds |= other.kinds;
    values.add(other.values);
    steps.add(other.steps);
  }

  [[nodiscard]] std::string type() const {
    using enum WireList::Kind;
    std::string names;
    for (const WireList::Kind kind : {kInt64, kFloat, kBytes}) {
      if ((kinds >> static_cast<int>(kind) & 1U) == 0) continue;
      names += fmt::format("{}{}", names.empty() ? "" : " or ", WireList{kind}.dtype());
    }
    return names.empty() ? "none" : names;
  }
};

struct FeatureTally {
  Holdings all;
  int64_t records = 0;  // Those in which it has a value.
  int64_t last_record = -1;
};

class ExampleSurvey {
 public:
  // False, and nothing is counted, if the record is no Example or SequenceExample.
  bool add(std::string_view record) {
    // Protobuf passes over fields that it does not know, so by its rules most short texts are Examples.
    is_sound_ = record.empty() || record[0] == '\x0A' || record[0] == '\x12';
    found_.clear();
    const auto add_feature = [&](std::string_view key, WireList list) {
      found_.push_back({&features_, key, holdings_of(list)});
    };
    const auto add_list = [&](std::string_view key, std::string_view steps) {
      found_.push_back({&feature_lists_, key, holdings_of(steps)});
    };
    if (!is_sound_ || !for_each_feature(record, add_feature) || !for_each_feature_list(record, add_list)) return false;
    if (!is_sound_) return false;

    ++examples_;
    // Of two with one key, the later one counts.
    for (const auto& [group, key, holdings] : std::views::reverse(found_)) {
      FeatureTally* tally = group->find_or_add(key);
      if (!tally || std::exchange(tally->last_record, examples_) == examples_) continue;
      tally->all.add(holdings);
      if (holdings.values.most > 0) ++tally->records;
    }
    return true;
  }

  [[nodiscard]] const char* record_type() const {
    return !feature_lists_.empty() ? "SequenceExample" : !features_.empty() ? "Example" : "other";
  }

  [[nodiscard]] Descriptions fields(int64_t rows) const {
    Descriptions fields;
    for (const auto* group : {&features_, &feature_lists_}) {
      for (const auto& [key, tally] : *group) {
        Description& field = fields.emplace_back(
            Description{{"name", key}, {"type", tally.all.type()}, {"missing", rows - tally.records}});
        tally.all.values.describe("values", field);
        if (feature_lists_.empty()) continue;
        field.push_back({"part", group == &features_ ? "context" : "feature_lists"});
        tally.all.steps.describe("steps", field);
      }
    }
    return fields;
  }

 private:
  struct Found {
    Tallies<FeatureTally>* group;
    std::string_view key;
    Holdings holdings;
  };

  template <class T>
  int64_t count_values(const WireList& list) {
    auto& values = std::get<std::vector<T>>(values_);
    values.clear();
    is_sound_ &= append_values(list, values);
    return std::ssize(values);
  }

  Holdings holdings_of(const WireList& list) {
    Holdings holdings{.kinds = 1U << static_cast<int>(list.kind)};
    if (list.kind == WireList::Kind::kBytes) holdings.values.add(count_values<std::string_view>(list));
    if (list.kind == WireList::Kind::kFloat) holdings.values.add(count_values<float>(list));
    if (list.kind == WireList::Kind::kInt64) holdings.values.add(count_values<int64_t>(list));
    return holdings;
  }

  Holdings holdings_of(std::string_view steps) {
    Holdings holdings;
    int64_t count = 0;
    if (!for_each_step(steps, [&](WireList list) { holdings.add(holdings_of(list)), ++count; })) is_sound_ = false;
    holdings.steps.add(count);
    return holdings;
  }

  Tallies<FeatureTally> features_;
  Tallies<FeatureTally> feature_lists_;
  int64_t examples_ = 0;

  // Of the record that is being read.
  bool is_sound_ = true;
  std::vector<Found> found_;
  std::tuple<std::vector<std::string_view>, std::vector<float>, std::vector<int64_t>> values_;
};

// A table has a cell for each feature in each row, which would be slow for very many that are seldom there.
void add_profiles(const std::string& path, Descriptions& fields) {
  constexpr size_t kMostProfiledFeatures = 10'000;
  if (fields.empty() || fields.size() > kMostProfiledFeatures) return;
  const profile::Table table = profile::profile_table({path}, {.format = TableFormat::kTFRecord});
  for (Description& field : fields) {
    const auto found = std::ranges::find(table.fields, std::get<std::string>(field[0].content), &profile::Field::name);
    std::ranges::move(profile_facts(found == table.fields.end() ? profile::Field() : *found),
                      std::back_inserter(field));
  }
}

}  // namespace

Description describe_records(const std::string& path) {
  ByteReader file = open_tfrecords(path);
  ExampleSurvey survey;
  CountRange bytes;
  int64_t rows = 0, others = 0;
  std::string first_other;
  for (int64_t start = 0; const auto record = read_tfrecord(file); start = file.offset()) {
    ++rows;
    bytes.add(std::ssize(*record));
    if (!survey.add(*record) && others++ == 0) first_other = fmt::format("at byte {} (record {})", start, rows);
  }
  Descriptions fields = survey.fields(rows);
  if (others > 0 && !fields.empty()) {
    warn("{}, {}: This record is no {}, and {} of the {} are none. Parsing will fail there.", path, first_other,
         survey.record_type(), others, rows);
  }
  if (others == 0) add_profiles(path, fields);

  constexpr std::array kCompressions{"none", "gzip", "zlib"};
  Description description{{"kind", "tfrecord"},
                          {"compression", kCompressions[static_cast<size_t>(file.compression())]},
                          {"record_type", survey.record_type()},
                          {"rows", rows}};
  bytes.describe("bytes", description);
  description.push_back({"fields", std::move(fields)});
  return description;
}

}  // namespace reckon::inspect
