#include "job/shorthand.h"

#include <algorithm>
#include <set>

#include "job/setting.h"

namespace reckon::job {
namespace {

// How a categorical column reaches a network.
enum class Dense { kItself, kIndicator, kEmbedding };

struct Derivation {
  std::string_view entry;      // Without the key below.
  std::string_view reference;  // Names the source's field if it is "key", and otherwise the source column.
  Dense dense;
  // A combined model's linear part leaves the rest to the network. It is then a plain linear model, which is hard to
  // overfit, while embeddings let near buckets come to mean near things.
  bool is_plainly_linear;
};

constexpr std::string_view kWideEmbedding =
    "{type: embedding, dimension: 8, combiner: sqrtn, initializer: {type: random_normal, stddev: 0.1}}";
constexpr std::string_view kNarrowEmbedding =
    "{type: embedding, dimension: 4, initializer: {type: random_normal, stddev: 0.1}}";

const Choices<Derivation> kOfNumbers = {
    {"log", {"{type: numeric, transform: [asinh, standardize, clip]}", "key", Dense::kItself, true}},
    {"quantiles", {"{type: bucketized, num_buckets: 16}", "source_column", Dense::kEmbedding, false}},
    {"values", {"{type: vocabulary_list, dtype: float32, min_count: 2}", "key", Dense::kEmbedding, false}},
    {"missing", {"{type: missing}", "key", Dense::kIndicator, true}},
    {"month", {"{type: calendar, unit: month}", "key", Dense::kIndicator, true}},
    {"weekday", {"{type: calendar, unit: weekday}", "key", Dense::kIndicator, true}},
    {"day", {"{type: calendar, unit: day}", "key", Dense::kIndicator, true}},
    {"hour", {"{type: calendar, unit: hour}", "key", Dense::kIndicator, true}}};

const Choices<Derivation> kOfCategories = {
    {"indicator", {"{type: indicator}", "categorical_column", Dense::kItself, false}},
    {"embedding", {kWideEmbedding, "categorical_column", Dense::kItself, false}}};

// Whether the setting names one of these types, which match as in Setting::choose. A wrong type is refused later.
bool is_one_of(const Setting& type, const Names& names) {
  Choices<bool> choices;
  for (const std::string& name : names) choices.emplace_back(name, true);
  try {
    return type.choose(choices).second;
  } catch (const JobError&) {
    return false;
  }
}

// A column that a model without lists of its own may take.
struct Candidate {
  std::string name;
  Dense dense;
  bool is_linear = true;  // As opposed to a wrapper, which is only for a network.
  bool is_plainly_linear = true;
  bool is_deep = true;
};

class Expansion {
 public:
  explicit Expansion(Yaml& columns) : columns_(columns) {
    std::erase_if(columns.items, [](const Yaml& entry) { return entry.kind == Yaml::Kind::kNull; });
    for (const Yaml& entry : columns.items) taken_.insert(entry.key);
  }

  // `written` is a copy of the columns, which stays as it is while they grow.
  void derive_all(const Setting& written) {
    std::set<std::string> wrapped;
    for (const Setting& entry : written.entries()) {
      if (entry.is_map() && is_one_of(entry["type"], {"indicator", "embedding", "weighted"})) {
        wrapped.insert(entry["categorical_column"].text());
      }
    }
    for (const Setting& entry : written.entries()) {
      if (entry.is_map()) derive(entry, wrapped.contains(entry.key()));
    }
  }

  void exclude(const std::string& name) {
    std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.name == name; });
  }

  [[nodiscard]] Names linear_columns(bool has_network) const {
    Names names;
    for (const Candidate& candidate : candidates_) {
      if (has_network ? candidate.is_plainly_linear : candidate.is_linear) names.push_back(candidate.name);
    }
    return names;
  }

  // Beside a linear part, a category that the job does not wrap is left to that.
  Names dense_columns(bool has_linear_part) {
    Names names;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_deep || (has_linear_part && bare_.contains(candidate.name))) continue;
      const Yaml source = *columns_.find(candidate.name);
      if (candidate.dense == Dense::kItself) {
        names.push_back(candidate.name);
      } else if (candidate.dense == Dense::kIndicator) {
        names.push_back(add(source, "indicator", kOfCategories.front().second));
      } else {
        const std::string_view entry = bare_.contains(candidate.name) ? kWideEmbedding : kNarrowEmbedding;
        names.push_back(add(source, "embedding", {entry, "categorical_column"}));
      }
    }
    return names;
  }

  // For a model that embeds its categories itself.
  [[nodiscard]] Names unwrapped_columns() const {
    Names names;
    for (const Candidate& candidate : candidates_) {
      if (candidate.is_deep) names.push_back(candidate.name);
    }
    return names;
  }

 private:
  void derive(const Setting& entry, bool is_wrapped) {
    const bool is_number = is_one_of(entry["type"], {"numeric"});
    const bool is_wrapper = is_one_of(entry["type"], {"indicator", "embedding"});
    const size_t place = candidates_.size();
    candidates_.push_back({entry.key(), is_number || is_wrapper ? Dense::kItself : Dense::kEmbedding, !is_wrapper,
                           !is_wrapper, !is_wrapped});
    if (!is_number && !is_wrapper) bare_.insert(entry.key());

    std::erase_if(columns_.find(entry.key())->items, [](const Yaml& key) { return key.key == "derive"; });
    const Yaml source = *columns_.find(entry.key());
    std::set<std::string> seen;
    for (const Setting& item : entry["derive"].items()) {
      if (is_wrapper) item.refuse("cannot be made of an embedding or indicator. Derive it from the column inside.");
      const auto [word, derivation] = item.choose(is_number ? kOfNumbers : kOfCategories);
      if (!seen.insert(word).second) item.refuse("repeats {}. List it once.", word);
      if (is_number && derivation.reference == "key" && (entry["shape"] || entry["fields"])) {
        item.refuse("needs one number in each row, and the column is a vector. Remove it.");
      }
      candidates_.push_back({add(source, word, derivation), derivation.dense, is_number, derivation.is_plainly_linear});
      // The network takes the derived form instead.
      if (derivation.dense == Dense::kItself) candidates_[place].is_deep = false;
    }
  }

  // Returns the new column's name. Its faults are reported at the source's line.
  std::string add(const Yaml& source, std::string_view word, const Derivation& derivation) {
    std::string name = fmt::format("{}_{}", source.key, word);
    while (!taken_.insert(name).second) name += '_';

    Yaml entry = parse_yaml(derivation.entry, {});
    const Yaml* field = derivation.reference == "key" ? source.find("key") : nullptr;
    entry.set(std::string(derivation.reference), field != nullptr ? *field : Yaml::string(source.key));
    if (word == "log") {
      entry.set("name", Yaml::string(name));
      for (const char* key : {"default_value", "dtype"}) {
        if (const Yaml* value = source.find(key)) entry.set(key, *value);
      }
    }
    move_to(entry, source);
    columns_.set(name, std::move(entry));
    return name;
  }

  static void move_to(Yaml& node, const Yaml& place) {
    node.source = place.source;
    node.line = place.line;
    for (Yaml& item : node.items) move_to(item, place);
  }

  Yaml& columns_;
  std::set<std::string> taken_;
  std::set<std::string> bare_;  // The categorical columns that the job itself has.
  std::vector<Candidate> candidates_;
};

void list_columns(Yaml& model, const char* key, const Names& names) {
  Yaml list{.kind = Yaml::Kind::kList};
  std::ranges::transform(names, std::back_inserter(list.items), Yaml::string);
  model.set(key, std::move(list));
}

// For a combined model whose type was changed to that of one part, "linear_" or "dnn_".
void keep_model_part(Yaml& model, const std::string& part) {
  if (model.find("linear_optimizer") == nullptr || model.find("dnn_optimizer") == nullptr) return;
  const Names linear = {"linear_optimizer", "linear_sparse_combiner", "initial_bias"};
  const Names dnn = {"dnn_optimizer", "dnn_hidden_units", "dnn_activation_fn", "dnn_dropout", "batch_norm"};
  Names unused = part == "dnn_" ? linear : dnn;
  unused.emplace_back("dnn_start_step");
  for (const std::string& key : part == "dnn_" ? dnn : linear) {
    if (!key.starts_with(part)) continue;
    const std::string plain = key.substr(part.size());
    if (model.find(key) != nullptr && model.find(plain) == nullptr) model.find(key)->key = plain;
    unused.push_back(key);  // Still there if the job has it by its short name too.
  }
  std::erase_if(unused, [&](const std::string& key) { return model.find(key) == nullptr; });
  for (const std::string& key : unused) model.erase(key);
  notice("A {} does without these keys of a combined model: {}.", model.find("type")->text, list_names(unused));
}

}  // namespace

void expand_shorthand(Yaml& document) {
  const Yaml written = document;
  const Setting job(written);
  if (!job.is_map() || !job["columns"].is_map()) return;
  Expansion expansion(*document.find("columns"));
  expansion.derive_all(job["columns"]);

  const Setting model = job["model"];
  if (!model.is_map() || model["feature_columns"] || model["linear_feature_columns"] || model["dnn_feature_columns"]) {
    return;
  }
  if (model["weight_column"]) expansion.exclude(model["weight_column"].text());
  Yaml& section = *document.find("model");
  if (is_one_of(model["type"], {"linear_classifier", "linear_regressor"})) {
    keep_model_part(section, "linear_");
    list_columns(section, "feature_columns", expansion.linear_columns(/*has_network=*/false));
  } else if (is_one_of(model["type"], {"dnn_classifier", "dnn_regressor"})) {
    keep_model_part(section, "dnn_");
    list_columns(section, "feature_columns", expansion.dense_columns(/*has_linear_part=*/false));
  } else if (is_one_of(model["type"], {"dnn_linear_combined_classifier", "dnn_linear_combined_regressor"})) {
    list_columns(section, "linear_feature_columns", expansion.linear_columns(/*has_network=*/true));
    list_columns(section, "dnn_feature_columns", expansion.dense_columns(/*has_linear_part=*/true));
  } else if (is_one_of(model["type"], {"deep_fm_classifier", "deep_fm_regressor", "dcn_classifier", "dcn_regressor"})) {
    keep_model_part(section, "dnn_");
    list_columns(section, "feature_columns", expansion.unwrapped_columns());
  }
}

}  // namespace reckon::job
