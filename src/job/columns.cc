#include "job/columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace reckon::job {
namespace {

constexpr size_t kMostNesting = 16;

struct ColumnType {
  FeatureColumn (*read)(DeclaredColumn&, Columns&);
  Names keys;
  Names unsupported_keys;
};

const Choices<ColumnType> kColumnTypes = {
    {"numeric",
     {read_numeric,
      {"key", "name", "fields", "shape", "default_value", "dtype", "transform", "scale", "mean", "stddev", "limit",
       kFittedWith},
      {"normalizer_fn"}}},
    {"bucketized", {read_bucketized, {"source_column", "boundaries", "num_buckets", kFittedWith}}},
    {"identity", {read_identity, {"key", "num_buckets", "default_value"}}},
    {"vocabulary_list",
     {read_vocabulary_list,
      {"key", "vocabulary_list", "dtype", "default_value", "num_oov_buckets", "min_count", "max_size", kFittedWith}}},
    {"vocabulary_file",
     {read_vocabulary_file,
      {"key", "vocabulary_file", "vocabulary_size", "dtype", "default_value", "num_oov_buckets", "file_format",
       "min_count", "max_size", kFittedWith}}},
    {"hash_bucket", {read_hash_bucket, {"key", "hash_bucket_size", "dtype"}}},
    {"keyed", {read_keyed, {"key", "dtype", "min_count", "max_bytes", "max_ids"}}},
    {"missing", {read_missing, {"key"}}},
    {"calendar", {read_calendar, {"key", "unit"}}},
    {"crossed", {read_crossed, {"keys", "hash_bucket_size", "hash_key"}}},
    {"weighted", {read_weighted, {"categorical_column", "weight_feature_key", "dtype"}}},
    {"indicator", {read_indicator, {"categorical_column"}}},
    {"embedding",
     {read_embedding,
      {"categorical_column", "dimension", "combiner", "initializer", "max_norm", "trainable"},
      {"ckpt_to_load_from", "tensor_name_in_ckpt", "use_safe_embedding_lookup"}}},
};

// Without a type, a misspelt "type" is the likely fault, so keys are checked against those of all types.
Names keys_of_any_type() {
  Names keys = {"type"};
  for (const auto& [name, type] : kColumnTypes) keys.insert(keys.end(), type.keys.begin(), type.keys.end());
  return keys;
}

}  // namespace

Columns::Columns(const Setting& section, const Data& data) : section_(section), data_(data) {
  for (const Setting& entry : section.entries()) read(entry);
}

const DeclaredColumn& Columns::named(const Setting& reference) {
  const std::string name = reference.text();
  if (std::ranges::count(unfinished_, name) > 0) {
    reference.refuse("makes a cycle: {} -> {}. A column cannot be made of itself.", fmt::join(unfinished_, " -> "),
                     name);
  }
  if (const Setting entry = section_[name]) return read(entry);
  Names names;
  for (const Setting& entry : section_.entries()) names.push_back(entry.key());
  reference.refuse("names {}, which is not under columns. {}", quote(name), suggest(name, names));
}

const DeclaredColumn& Columns::categorical(const Setting& reference) {
  const DeclaredColumn& declared = named(reference);
  if (!declared.column->num_buckets()) {
    reference.refuse("must name a categorical column, but {} is of type {}. {}", quote(declared.entry.key()),
                     declared.type,
                     declared.parts.empty() ? "Make a bucketized column of it."
                                            : fmt::format("Use {}.", quote(declared.parts.front()->entry.key())));
  }
  return declared;
}

const DeclaredColumn& Columns::read(const Setting& entry) {
  const auto [position, is_new] = columns_.try_emplace(entry.key(), DeclaredColumn{.entry = entry});
  DeclaredColumn& declared = position->second;
  if (!is_new) return declared;

  if (!entry.is_map()) entry.refuse("must be a map with a type, such as {{type: numeric}}.");
  if (unfinished_.size() > kMostNesting) entry.refuse("lies inside over {} other columns. Nest fewer.", kMostNesting);
  if (!entry["type"]) entry.allow_keys(keys_of_any_type());
  const auto [name, type] = entry["type"].choose(kColumnTypes);
  Names keys = type.keys;
  keys.emplace_back("type");
  entry.allow_keys(keys, type.unsupported_keys);

  declared.type = name;
  declared.traits.emplace_back(entry["type"], name.starts_with("vocabulary") ? "a vocabulary" : name);
  unfinished_.push_back(entry.key());
  declared.column = entry.blame([&] { return type.read(declared, *this); });
  unfinished_.pop_back();
  return declared;
}

std::string read_key(DeclaredColumn& declared) {
  const Setting key = declared.entry["key"];
  std::string field = key ? key.text() : declared.entry.key();
  declared.traits.emplace_back(key, field);
  return field;
}

CsvField categorical_field(const std::string& name, DType dtype, const Data& data) {
  return {.name = name, .dtype = dtype, .source = name, .default_value = -1, .separator = data.separator(name)};
}

CsvField optional_number_field(const std::string& name, DType dtype, const Data& data) {
  return {.name = fmt::format("{} ({}, or missing)", name, dtype),
          .dtype = dtype,
          .source = name,
          .default_value = std::numeric_limits<double>::quiet_NaN(),
          .separator = data.separator(name)};
}

Setting fitting_key(const Setting& entry, std::string_view key, const Setting& result) {
  Setting own = entry[key];
  if (own && result) own.refuse("is for fitting {0}, which is given. Remove it, or remove {0}.", result.key());
  return own || !entry[kFittedWith][key] ? own : entry[kFittedWith][key];
}

}  // namespace reckon::job
