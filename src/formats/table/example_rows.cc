// The Examples of a TFRecord file as rows. Such a file has no header: its fields are the features that turn up in it.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/messages.h"
#include "formats/example.h"
#include "formats/table/field_names.h"
#include "formats/table/row_splitter.h"
#include "formats/table/stored_row.h"
#include "formats/tfrecord.h"

namespace reckon {
namespace {

constexpr size_t kPeekedRecordBytes = 1 << 20;

// Calls `visit(key, list, step)` for each feature, with step -1, and for each step of a SequenceExample's lists.
bool for_each_list(std::string_view example, FunctionRef<void(std::string_view, WireList, int64_t)> visit) {
  bool are_whole = true;
  const auto visit_steps = [&](std::string_view key, std::string_view steps) {
    int64_t step = 0;
    are_whole &= for_each_step(steps, [&](WireList list) { visit(key, list, step++); });
  };
  return for_each_feature(example, [&](std::string_view key, WireList list) { visit(key, list, -1); }) &&
         for_each_feature_list(example, visit_steps) && are_whole;
}

class ListValues {
 public:
  // Gives `use` a vector of the list's values. False if they are not well formed.
  bool visit(const WireList& list, const auto& use) {
    const auto decode = [&](auto& values) {
      values.clear();
      return append_values(list, values) && (use(values), true);
    };
    if (list.kind == WireList::Kind::kFloat) return decode(floats_);
    return list.kind == WireList::Kind::kInt64 ? decode(integers_) : decode(strings_);
  }

 private:
  std::vector<std::string_view> strings_;
  std::vector<float> floats_;
  std::vector<int64_t> integers_;
};

class FeatureCensus {
 public:
  explicit FeatureCensus(const std::string& path) : path_(path) {}

  // Returns whether the Example has a new feature. A record that is no Example is left for reading to report.
  bool add(std::string_view example) {
    const size_t before = fields_.size();
    std::ignore = for_each_list(example, [&](std::string_view key, WireList list, int64_t step) {
      auto found = fields_.find(key);
      if (found == fields_.end()) {
        found = fields_.emplace(key, TableRows::Field{.name = std::string(key), .is_typed = true}).first;
      }
      TableRows::Field& field = found->second;
      field.is_typed &= list.kind != WireList::Kind::kBytes;
      values_.visit(list, [&](const auto& values) { field.is_list |= values.size() > 1 || step >= 0; });
    });
    if (fields_.size() > kMostFields) {
      fail("{} has more than {} features, which is the limit for a table. Read it with tfrecord_dataset.", path_,
           kMostFields);
    }
    return fields_.size() > before;
  }

  [[nodiscard]] std::vector<std::string> lacking(std::vector<std::string> names) const {
    const NameSet known(keys_of(fields_));
    std::erase_if(names, [&](const std::string& name) { return known.contains(name); });
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
  }

  [[nodiscard]] std::vector<TableRows::Field> fields() const {
    std::vector<TableRows::Field> sorted;
    sorted.reserve(fields_.size());
    for (const auto& [key, field] : fields_) sorted.push_back(field);
    return sorted;
  }

 private:
  const std::string& path_;
  std::map<std::string, TableRows::Field, std::less<>> fields_;
  ListValues values_;
};

class ExampleRows : public TableRows {
 public:
  ExampleRows(std::unique_ptr<ByteReader> file, const TableReader::Options& options) : file_(std::move(file)) {
    const std::vector<std::string_view> first = peek_tfrecords(*file_, kPeekedRecordBytes);
    find_fields(first, options);
    read_ = fields_to_read(facts_.fields, options);
    for (const size_t field : read_) places_.emplace(facts_.fields[field].name, field);
    row_ = StoredRow(facts_.fields.size());

    auto record = first.begin();
    facts_.first_rows = copy_first_rows([&] {
      std::optional<Row> row;
      while (!row && record != first.end()) row = decode(*record++);
      return row;
    });
    if (const std::optional<double> size = file_->estimated_size(); size && !first.empty()) {
      const auto bytes = static_cast<double>(first.back().data() + first.back().size() - file_->peek(1).data());
      facts_.estimated_rows = static_cast<double>(first.size()) * *size / bytes;
    }
  }

  std::optional<Row> next() override {
    const std::optional<std::string_view> record = read_tfrecord(*file_);
    if (!record) return std::nullopt;
    ++line_;
    if (const std::optional<Row> row = decode(*record)) return row;
    fail("{}:{}: The record is not an Example: it starts with {}. A table has one for each row.", file_->path(), line_,
         quote(record->substr(0, 24)));
  }

  [[nodiscard]] TableReader::Position position() const override { return {file_->offset(), line_ + 1}; }

  void seek(const TableReader::Position& position) override {
    seek_table_bytes(file_, position.offset);
    line_ = std::max<int64_t>(position.line - 1, 0);
  }

 private:
  void find_fields(std::span<const std::string_view> first, const TableReader::Options& options) {
    FeatureCensus census(file_->path());
    for (const std::string_view record : first) census.add(record);
    std::vector<std::string> absent = census.lacking(options.wanted);
    if (!file_->is_pipe()) {
      const std::unique_ptr<ByteReader> again = open_table_bytes(file_->path());
      while (!options.reads_only_wanted || !absent.empty()) {
        const std::optional<std::string_view> record = read_tfrecord(*again);
        if (!record) break;
        if (census.add(*record)) absent = census.lacking(std::move(absent));
      }
    }
    facts_.fields = census.fields();
    // An absent feature is a missing value, but a file that has none of them is the wrong file.
    if (!options.reads_only_wanted || absent.empty() || count_names(options.wanted, absent) == options.wanted.size()) {
      return;
    }
    if (options.notices) {
      notice("The model reads features that {} of {} lack: {}. Check their names, unless they are meant to be missing.",
             file_->is_pipe() ? "the first Examples" : "all the Examples", file_->path(), list_names(absent));
    }
    for (std::string& name : absent) facts_.fields.push_back({std::move(name), false, true, /*is_absent=*/true});
  }

  std::optional<Row> decode(std::string_view example) {
    for (const size_t field : read_) row_[field].clear();
    bool are_whole = true;
    const bool is_example = for_each_list(example, [&](std::string_view key, WireList list, int64_t step) {
      const auto place = places_.find(key);
      if (place == places_.end()) return;
      StoredCell& cell = row_[place->second];
      if (step <= 0) cell.clear();
      are_whole &= values_.visit(list, [&](const auto& values) {
        for (const auto value : values) cell.add(value);
      });
    });
    return is_example && are_whole ? std::optional(row_.finish(read_, facts_.fields)) : std::nullopt;
  }

  std::unique_ptr<ByteReader> file_;
  std::vector<size_t> read_;
  std::unordered_map<std::string_view, size_t> places_;
  ListValues values_;
  StoredRow row_;
};

}  // namespace

std::unique_ptr<TableRows> open_example_rows(std::unique_ptr<ByteReader> file, const TableReader::Options& options) {
  return std::make_unique<ExampleRows>(std::move(file), options);
}

}  // namespace reckon
