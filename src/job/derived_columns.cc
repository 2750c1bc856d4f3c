// The columns that are made of categorical ones.

#include "job/columns.h"
#include "job/keywords.h"

namespace reckon::job {
namespace {

constexpr uint64_t kDefaultHashKey = 0xDECAFCAFFE;

const Choices<DType> kWeightTypes = {
    {"float32", DType::kFloat32}, {"float64", DType::kFloat64}, {"int32", DType::kInt32}, {"int64", DType::kInt64}};

const DeclaredColumn& read_part(DeclaredColumn& declared, Columns& columns) {
  return *declared.parts.emplace_back(&columns.categorical(declared.entry["categorical_column"]));
}

bool knows_its_ids(const DeclaredColumn& declared) {
  return declared.type == "weighted" ? knows_its_ids(*declared.parts.front()) : is_fitted(declared.details);
}

CrossKey read_cross_key(const Setting& key, DeclaredColumn& declared, Columns& columns) {
  if (key.is_map()) {
    key.allow_keys({"field"});
    return declared.raw_keys.emplace_back(key["field"].text());
  }
  const DeclaredColumn* part = nullptr;
  try {
    part = &columns.categorical(key);
  } catch (const JobError& error) {
    if (columns.all().contains(key.text())) throw;
    fail<JobError>("{} For a field's raw values, write {{field: {}}}.", error.what(), quote(key.text()));
  }
  if (part->type == "hash_bucket") {
    key.refuse("is a hash_bucket column, which TensorFlow does not cross. Cross its raw values with {{field: {}}}.",
               quote(part->field->source));
  }
  return *declared.parts.emplace_back(part)->column;
}

}  // namespace

FeatureColumn read_crossed(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  std::vector<CrossKey> keys;
  Names spellings;
  for (const Setting& item : entry["keys"].items()) {
    const CrossKey& key = keys.emplace_back(read_cross_key(item, declared, columns));
    const auto* field = std::get_if<std::string>(&key);
    spellings.push_back(field != nullptr ? fmt::format("{{field: {}}}", *field) : std::get<FeatureColumn>(key).name());
  }
  if (keys.size() < 2) entry["keys"].refuse("must list two or more keys, each a column's name or {{field: NAME}}.");

  const int64_t size = entry["hash_bucket_size"].integer(1);
  const uint64_t hash_key = entry["hash_key"].maybe_seed().value_or(0);
  declared.traits.emplace_back(entry["keys"], std::move(spellings));
  declared.traits.emplace_back(entry["hash_bucket_size"], size);
  declared.traits.emplace_back(entry["hash_key"], hash_key == 0 ? kDefaultHashKey : hash_key);
  return crossed_column(keys, size, {.hash_key = hash_key});
}

FeatureColumn read_weighted(DeclaredColumn& declared, Columns& columns) {
  const DeclaredColumn& part = read_part(declared, columns);
  const Setting setting = declared.entry["weight_feature_key"];
  const std::string key = setting.text();
  declared.traits.emplace_back(setting, key);

  CsvField& weights =
      declared.field.emplace(CsvField{.name = key,
                                      .dtype = declared.entry["dtype"].choose_or_first(kWeightTypes).second,
                                      .source = key,
                                      .separator = columns.data().separator(key)});
  declared.number_type = weights.dtype;
  if (part.field && part.field->separator.has_value() != weights.separator.has_value()) {
    setting.refuse("needs one weight for each value of {}. Put both that field and {} in data.lists, or neither.",
                   quote(part.field->source), quote(key));
  }
  if (part.field && weights.separator) weights.parallel_to = part.field->name;
  return weighted_categorical_column(*part.column, key);
}

FeatureColumn read_indicator(DeclaredColumn& declared, Columns& columns) {
  return indicator_column(*read_part(declared, columns).column);
}

FeatureColumn read_embedding(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const DeclaredColumn& part = read_part(declared, columns);
  EmbeddingOptions options{.combiner = read_combiner(entry["combiner"], Combiner::kMean, declared.traits),
                           .initializer = read_initializer(entry["initializer"]),
                           .trainable = entry["trainable"].boolean_or(true)};
  if (entry["max_norm"]) options.max_norm = entry["max_norm"].number();
  FeatureColumn column = embedding_column(*part.column, entry["dimension"].maybe_integer(1), options);
  declared.traits.emplace_back(entry["dimension"], *column.width()).counts = entry["dimension"] || knows_its_ids(part);
  declared.traits.emplace_back(entry["max_norm"], options.max_norm ? fmt::to_string(*options.max_norm) : "none");
  return column;
}

}  // namespace reckon::job
