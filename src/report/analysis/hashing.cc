#include "report/analysis/hashing.h"

#include <algorithm>
#include <ranges>

#include "base/fingerprint.h"
#include "columns/column.h"
#include "graph/node.h"
#include "job/input.h"
#include "job/meanings.h"
#include "ops/keyed/table.h"

namespace reckon::report {
namespace {

constexpr int64_t kMostOccurrences = 3'000'000;
constexpr int64_t kMostDistinct = 300'000;
constexpr size_t kLongestValue = 120;
constexpr size_t kMostHashedShown = 100;

// One of the things that a column hashes together: a field's values, or another column's ids.
struct HashInput {
  RaggedTensor values;
  const job::UsedColumn* column = nullptr;

  [[nodiscard]] int64_t start(int64_t row) const { return values.row_splits.data<int64_t>()[row]; }
  [[nodiscard]] int64_t count(int64_t row) const { return start(row + 1) - start(row); }

  [[nodiscard]] uint64_t fingerprint(int64_t i) const {
    const Value& all = value_of(values.values);
    return all.dtype() == DType::kString ? fingerprint64(all.string(i)) : all.number<uint64_t>(i);
  }

  [[nodiscard]] std::string text(const job::Job& job, int64_t i) const {
    const Value& all = value_of(values.values);
    if (all.dtype() == DType::kString) {
      return all.string(i).empty() ? "(missing)" : std::string(all.string(i).substr(0, kLongestValue));
    }
    const auto number = all.number<int64_t>(i);
    if (column == nullptr) return std::to_string(number);
    return number < 0 ? "(unknown)" : job::meaning_of_id(job, *column, number).substr(0, kLongestValue);
  }
};

// A cross hashes a missing value too, and a hash_bucket column does not.
std::vector<HashInput> hash_inputs(const job::Job& job, const job::UsedColumn& column, const Nest& features) {
  const auto raw = [&](const std::string& key, RaggedTensor (*from_dense)(const Tensor&)) {
    const Nest values = find_keys(features, key);
    return HashInput{values.kind() == Nest::Kind::kRagged ? values.ragged() : from_dense(values)};
  };
  if (column.type != "crossed") return {raw(column.field->name, drop_missing)};
  std::vector<HashInput> inputs;
  for (const job::Setting& key : job["columns"][column.name]["keys"].items()) {
    if (key.is_map()) {
      inputs.push_back(raw(key["field"].text(), to_ragged));
    } else if (const job::UsedColumn& part = job.model.columns.at(key.text()); part.type == "crossed") {
      std::ranges::move(hash_inputs(job, part, features), std::back_inserter(inputs));
    } else {
      inputs.push_back({part.column.column().ids(features).ids, &part});
    }
  }
  return inputs;
}

// Where each input has its part of a row's `combination`. The last input changes fastest.
void locate(const std::vector<HashInput>& inputs, int64_t row, int64_t combination, std::vector<int64_t>& places) {
  for (size_t k = inputs.size(); k-- > 0;) {
    places[k] = inputs[k].start(row) + combination % inputs[k].count(row);
    combination /= inputs[k].count(row);
  }
}

}  // namespace

HashedValues::HashedValues(const job::Job& job, const job::Rows& rows) {
  for (const auto& [name, used] : job.model.columns) {
    // A keyed column's values are wanted only to name its linear weights.
    const bool is_named_key = used.type == "keyed" && !job.model.linear_columns.empty();
    if (used.type == "hash_bucket" || used.type == "crossed" || is_named_key) {
      columns_[name].buckets = *used.column.num_buckets();
    }
  }
  if (columns_.empty()) return;
  for (const Nest& batch : job::evaluation_batches(job, rows)) {
    is_whole_ = occurrences_ < kMostOccurrences && distinct_ < kMostDistinct;
    if (!is_whole_) return;
    for (const std::string& name : columns_ | std::views::keys) add(job, job.model.columns.at(name), batch.at(0));
    rows_ += batch.at(1).tensor().shape()[0];
  }
}

void HashedValues::add(const job::Job& job, const job::UsedColumn& column, const Nest& features) {
  const std::vector<HashInput> inputs = hash_inputs(job, column, features);
  const HashInput buckets{column.column.column().ids(features).ids};
  auto& values = columns_.at(column.name).values;
  std::vector<int64_t> places(inputs.size());
  for (int64_t row = 0; row + 1 < buckets.values.row_splits.shape()[0]; ++row) {
    // Crossed lists could give one batch any number of values.
    for (int64_t i = 0; i < buckets.count(row) && distinct_ < 2 * kMostDistinct; ++i) {
      locate(inputs, row, i, places);
      uint64_t fingerprint = 0;
      for (size_t k = 0; k < inputs.size(); ++k) {
        fingerprint = fingerprint_cat64(fingerprint, inputs[k].fingerprint(places[k]));
      }
      Seen& seen = values[fingerprint];
      if (seen.count++ > 0) continue;
      ++distinct_;
      seen.bucket = buckets.values.values.data<int64_t>()[buckets.start(row) + i];
      for (size_t k = 0; k < inputs.size(); ++k) seen.text += (k > 0 ? " × " : "") + inputs[k].text(job, places[k]);
    }
    occurrences_ += std::max<int64_t>(buckets.count(row), 1);
  }
}

std::vector<const HashedValues::Seen*> HashedValues::Hashed::in_order(std::optional<int64_t> only_bucket) const {
  std::vector<const Seen*> all;
  for (const Seen& seen : values | std::views::values) {
    if (!only_bucket || seen.bucket == *only_bucket) all.push_back(&seen);
  }
  std::ranges::sort(all, [](const Seen* a, const Seen* b) {
    return std::tie(a->bucket, b->count, a->text) < std::tie(b->bucket, a->count, b->text);
  });
  return all;
}

Hashing HashedValues::collisions() const {
  Hashing hashing{rows_, is_whole_};
  for (const auto& [name, hashed] : columns_) {
    if (hashed.buckets == keyed::kKeys) continue;
    Collisions& column = hashing.columns.emplace_back(name, hashed.buckets, std::ssize(hashed.values));
    const Seen* commonest = nullptr;
    int64_t rank = 0, all = 0, blurred = 0, worst = 0;
    for (const Seen* seen : hashed.in_order()) {
      all += seen->count;
      if (commonest == nullptr || commonest->bucket != seen->bucket) {
        commonest = seen;
        rank = 0;
        ++column.used;
        continue;
      }
      column.sharing += ++rank == 1 ? 2 : 1;
      blurred += seen->count;
      if (seen->count > worst) column.example = {commonest->text, seen->text};
      worst = std::max(worst, seen->count);
    }
    column.blurred_share = static_cast<double>(blurred) / static_cast<double>(std::max<int64_t>(all, 1));
  }
  std::ranges::stable_sort(hashing.columns, std::greater(), &Collisions::blurred_share);
  hashing.columns.resize(std::min(hashing.columns.size(), kMostHashedShown));
  return hashing;
}

Names HashedValues::values_in(const std::string& column, int64_t bucket) const {
  Names texts;
  if (const auto hashed = columns_.find(column); hashed != columns_.end()) {
    std::ranges::transform(hashed->second.in_order(bucket), std::back_inserter(texts), &Seen::text);
  }
  return texts;
}

}  // namespace reckon::report
