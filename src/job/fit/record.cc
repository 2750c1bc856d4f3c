#include "job/fit/record.h"

#include "job/columns.h"

namespace reckon::job {
namespace {

Yaml plain_value(const auto& value) { return Yaml::plain(fmt::to_string(value)); }

template <class T>
Yaml plain_list(const std::vector<T>& values) {
  Yaml list{.kind = Yaml::Kind::kList};
  list.items.reserve(values.size());
  for (const T& value : values) list.items.push_back(plain_value(value));
  return list;
}

Yaml quoted_list(const Names& texts) {
  Yaml list = plain_list(texts);
  for (Yaml& item : list.items) item.quoted = true;
  return list;
}

Yaml for_each_element(const std::vector<double>& numbers) {
  return numbers.size() == 1 ? plain_value(numbers.front()) : plain_list(numbers);
}

void record_numeric(Yaml& entry, const NumericDetails& given, const NumericDetails& fitted) {
  if (given.transform.lacks_scale()) entry.set("scale", for_each_element(fitted.transform.scale));
  if (given.transform.lacks_moments()) {
    entry.set("mean", for_each_element(fitted.transform.mean));
    entry.set("stddev", for_each_element(fitted.transform.stddev));
  }
  if (given.defaults.empty()) {
    entry.set("default_value", for_each_element(fitted.defaults));
    entry.set(kFittedWith, {}).set("default_value", Yaml::plain("mean"));
  }
}

void record_buckets(Yaml& entry, const BucketDetails& fitted) {
  entry.erase("num_buckets");
  entry.set("boundaries", plain_list(fitted.boundaries));
  entry.set(kFittedWith, {}).set("num_buckets", plain_value(fitted.num_buckets));
}

void record_vocabulary(Yaml& entry, const VocabularyDetails& fitted) {
  for (const char* key : {"min_count", "max_size", "vocabulary_file", "vocabulary_size", "file_format"}) {
    entry.erase(key);
  }
  entry.set("type", Yaml::plain("vocabulary_list"));
  entry.set("vocabulary_list", fitted.dtype == DType::kString ? quoted_list(*fitted.terms) : plain_list(*fitted.terms));
  Yaml& recipe = entry.set(kFittedWith, {});
  recipe.set("min_count", plain_value(fitted.min_count));
  if (fitted.max_size != VocabularyDetails::kUsualMaxSize) recipe.set("max_size", plain_value(fitted.max_size));
}

}  // namespace

void record_column(Yaml& document, const UsedColumn& column, const ColumnDetails& fitted) {
  Yaml& entry = *document.find("columns")->find(column.name);
  if (const auto* given = column.as<NumericDetails>()) record_numeric(entry, *given, std::get<NumericDetails>(fitted));
  if (const auto* buckets = std::get_if<BucketDetails>(&fitted)) record_buckets(entry, *buckets);
  if (const auto* vocabulary = std::get_if<VocabularyDetails>(&fitted)) record_vocabulary(entry, *vocabulary);
}

void record_classes(Yaml& document, const Names& vocabulary) {
  document.find("model")->set("label_vocabulary", quoted_list(vocabulary));
}

void record_class_count(Yaml& document, int64_t n_classes) {
  document.find("model")->set("n_classes", plain_value(n_classes));
}

void record_label_scale(Yaml& document, const Standardization& scale) {
  document.find("model")->set("label_mean", for_each_element(scale.mean));
  document.find("model")->set("label_stddev", for_each_element(scale.stddev));
}

}  // namespace reckon::job
