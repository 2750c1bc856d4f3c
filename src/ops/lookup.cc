#include "reckon/ops/lookup.h"

#include <algorithm>
#include <unordered_map>

#include "base/files.h"
#include "formats/utf8.h"
#include "ops/ids.h"
#include "ops/sizes.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/strings.h"

namespace reckon {

struct LookupEntries {
  bool has_string_keys;
  std::shared_ptr<const Vocabulary> keys;
  Tensor values;  // One for each key, and then the default.
};

namespace {

// In errors, `source` names the entries as a whole, and `entry` one of them.
std::shared_ptr<const LookupEntries> make_entries(const KeyValueTensorInitializer& pairs, const Tensor& default_value,
                                                  std::string_view source = "The table",
                                                  std::string_view entry = "entries", const std::string& file = "") {
  const auto& [keys, values] = pairs;
  const Tensor fallback = adapt_literal(default_value, values.dtype());
  if (!keys.has_value() || !values.has_value() || !fallback.has_value()) {
    fail("A table's keys, values and default must be constants. Make them with constant(), or under an EagerScope.");
  }
  if (keys.shape().rank() != 1 || keys.shape() != values.shape()) {
    fail("A table needs keys and values that are vectors of one length, not {} and {}.", keys.shape(), values.shape());
  }
  if (keys.dtype() != DType::kString && !is_integer(keys.dtype())) {
    fail("A table's keys are strings or integers, not {}.", keys.dtype());
  }
  if (fallback.dtype() != values.dtype() || fallback.shape().rank() != 0) {
    fail("A table of {} needs such a scalar as its default_value, not {} {}.", values.dtype(), fallback.dtype(),
         fallback.shape());
  }

  const EagerScope at_once;
  const Tensor texts = as_string(keys);
  std::unordered_map<std::string_view, int64_t> first_places;
  std::vector<std::string> terms;
  std::vector<int64_t> places;
  for (int64_t i = 0; i < keys.shape()[0]; ++i) {
    const std::string_view term = value_of(texts).string(i);
    const auto [first, is_new] = first_places.try_emplace(term, i);
    if (is_new) {
      terms.emplace_back(term);
      places.push_back(i);
    } else if (value_of(gather(values, first->second)) != value_of(gather(values, i))) {
      fail("{} has the key {} in {} {} and {}, with different values. Remove one.", source, quote(term), entry,
           first->second + 1, i + 1);
    }
  }
  return std::make_shared<LookupEntries>(keys.dtype() == DType::kString,
                                         std::make_shared<Vocabulary>(std::move(terms), source, file),
                                         concat({gather(values, constant(places)), reshape(fallback, {1})}, 0));
}

std::vector<std::string_view> lines_of(std::string_view text, const TextFileInitializer& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("{} is in UTF-16. Save it as UTF-8.", file.filename);
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty() && std::ssize(lines) != file.vocab_size) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) fail("{}, line {}: it is empty. Remove it.", file.filename, lines.size() + 1);
    lines.push_back(line);
  }
  if (file.vocab_size > std::ssize(lines)) {
    fail("{} has {} lines, and vocab_size is {}.", file.filename, lines.size(), *file.vocab_size);
  }
  return lines;
}

Tensor read_column(const TextFileInitializer& file, const std::vector<std::string_view>& lines, int64_t index,
                   DType dtype) {
  if (index == TextFileIndex::kLineNumber) return range(std::ssize(lines)) + file.value_index_offset;
  Value cells(DType::kString, {std::ssize(lines)});
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string_view rest = lines[i];
    for (int64_t column = 0; column < index; ++column) {
      const size_t end = rest.find(file.delimiter);
      if (end == std::string_view::npos) {
        fail("{}, line {}: {} has no column {}, counting from 0. Check the delimiter.", file.filename, i + 1,
             quote(lines[i]), index);
      }
      rest.remove_prefix(end + 1);
    }
    cells.append_string(index == TextFileIndex::kWholeLine ? rest : rest.substr(0, rest.find(file.delimiter)));
  }
  try {
    return dtype == DType::kString ? to_tensor(cells) : string_to_number(to_tensor(cells), dtype);
  } catch (const InvalidArgument& error) {
    fail("{}, column {}: {}", file.filename, index, error.what());
  }
}

void expect_column(std::string_view role, int64_t index, DType dtype) {
  if (index < TextFileIndex::kWholeLine) {
    fail("{}_index must be a column's number or a TextFileIndex, not {}.", role, index);
  }
  const DType needed = index == TextFileIndex::kWholeLine ? DType::kString : DType::kInt64;
  if (index < 0 && dtype != needed) fail("With that {0}_index, {0}_dtype must be {1}, not {2}.", role, needed, dtype);
}

std::shared_ptr<const LookupEntries> make_entries(const TextFileInitializer& file, const Tensor& default_value) {
  expect_column("key", file.key_index, file.key_dtype);
  expect_column("value", file.value_index, file.value_dtype);
  if (file.delimiter.size() != 1) fail("A table's delimiter must be one byte, not {}.", quote(file.delimiter));
  if (file.vocab_size.value_or(1) < 1) fail("vocab_size must be positive, not {}.", *file.vocab_size);
  const std::string text = read_file(file.filename);
  const std::vector<std::string_view> lines = lines_of(text, file);
  const EagerScope at_once;
  return make_entries({read_column(file, lines, file.key_index, file.key_dtype),
                       read_column(file, lines, file.value_index, file.value_dtype)},
                      default_value, file.filename, "lines",
                      file.key_index == TextFileIndex::kWholeLine ? file.filename : "");
}

// For each key its place in the table; for another one, a place from the number of keys on.
Tensor places_of(const LookupEntries& entries, const Tensor& keys, int64_t buckets) {
  if (entries.has_string_keys ? keys.dtype() != DType::kString : !is_integer(keys.dtype())) {
    fail("lookup: the table's keys are {}, not {}.", entries.has_string_keys ? "strings" : "integers", keys.dtype());
  }
  return lookup_ids(as_indices(keys), entries.keys, {.default_id = entries.keys->size(), .buckets = buckets});
}

int64_t checked_buckets(DType value_dtype, int64_t buckets) {
  if (value_dtype != DType::kInt64) fail("StaticVocabularyTable: its values must be int64, not {}.", value_dtype);
  if (buckets < 1 || buckets > int64_t{1} << 62) {
    fail("num_oov_buckets must be from 1 to 2^62, not {}. A StaticHashTable needs none.", buckets);
  }
  return buckets;
}

}  // namespace

StaticHashTable::StaticHashTable(const KeyValueTensorInitializer& initializer, const Tensor& default_value)
    : entries_(make_entries(initializer, default_value)) {}

StaticHashTable::StaticHashTable(const TextFileInitializer& initializer, const Tensor& default_value)
    : entries_(make_entries(initializer, default_value)) {}

Tensor StaticHashTable::lookup(const Tensor& keys) const {
  return gather(entries_->values, places_of(*entries_, keys, 0));
}

Tensor StaticHashTable::size() const { return to_tensor(Value::scalar(entries_->keys->size())); }

StaticVocabularyTable::StaticVocabularyTable(const KeyValueTensorInitializer& initializer, int64_t num_oov_buckets)
    : num_oov_buckets_(checked_buckets(initializer.values.dtype(), num_oov_buckets)) {
  entries_ = make_entries(initializer, -1);
}

StaticVocabularyTable::StaticVocabularyTable(const TextFileInitializer& initializer, int64_t num_oov_buckets)
    : num_oov_buckets_(checked_buckets(initializer.value_dtype, num_oov_buckets)) {
  entries_ = make_entries(initializer, -1);
}

Tensor StaticVocabularyTable::lookup(const Tensor& keys) const {
  const Tensor places = places_of(*entries_, keys, num_oov_buckets_), count = entries_->keys->size();
  return where(less(places, count), gather(entries_->values, minimum(places, count)), places);
}

Tensor StaticVocabularyTable::size() const {
  return to_tensor(Value::scalar(entries_->keys->size() + num_oov_buckets_));
}

}  // namespace reckon
