#include "job/model.h"

#include <algorithm>
#include <set>
#include <variant>

#include "data/csv_decoder.h"
#include "job/features.h"
#include "job/head.h"
#include "job/keywords.h"
#include "job/metrics.h"
#include "reckon/columns/embedding_table.h"
#include "reckon/recommenders/recommenders.h"
#include "recommenders/inputs.h"

namespace reckon::job {
namespace {

using Network = std::variant<LinearOptions, DNNOptions, DNNLinearCombinedOptions, DeepFMOptions, DCNOptions>;

const Choices<DCNStructure> kStructures = {{"parallel", DCNStructure::kParallel}, {"stacked", DCNStructure::kStacked}};

// Reads the keys that say how features become logits, and notes the columns and traits on the way.
class NetworkReader {
 public:
  NetworkReader(Setting model, bool is_v1, Columns& columns, Traits& traits)
      : model_(std::move(model)), is_v1_(is_v1), columns_(columns), traits_(traits) {}

  [[nodiscard]] const std::vector<const DeclaredColumn*>& used() const { return used_; }
  [[nodiscard]] const Names& linear_columns() const { return linear_columns_; }

  Network read_linear() { return linear("feature_columns", "", 0.2); }
  Network read_dnn() {
    return dnn("feature_columns", "", {"adagrad", is_v1_ ? std::optional(0.05) : std::nullopt, is_v1_});
  }

  Network read_combined() {
    const LinearOptions wide = linear("linear_feature_columns", "linear_", 0.005);
    const DNNOptions deep = dnn("dnn_feature_columns", "dnn_", {"adagrad", 0.001, is_v1_});
    return DNNLinearCombinedOptions{.linear_feature_columns = wide.feature_columns,
                                    .linear_optimizer = wide.optimizer,
                                    .dnn_feature_columns = deep.feature_columns,
                                    .dnn_optimizer = deep.optimizer,
                                    .dnn_hidden_units = deep.hidden_units,
                                    .dnn_activation_fn = deep.activation_fn,
                                    .dnn_dropout = deep.dropout,
                                    .batch_norm = deep.batch_norm,
                                    .linear_sparse_combiner = wide.sparse_combiner,
                                    .dnn_start_step = model_["dnn_start_step"].maybe_integer(0).value_or(0),
                                    .initial_bias = wide.initial_bias};
  }

  Network read_deep_fm() {
    auto options = recommender<DeepFMOptions>();
    std::set<std::string> seen;
    for (const DeclaredColumn* declared : used_) {
      if (categorical_column_of(*declared->column)) declared = declared->parts.front();
      if (declared->column->num_buckets() && seen.insert(declared->column->name()).second) {
        linear_columns_.push_back(declared->entry.key());
      }
    }
    return options;
  }

  Network read_dcn() {
    auto options = recommender<DCNOptions>();
    options.cross_layers = model_["cross_layers"].maybe_integer(1, 64).value_or(options.cross_layers);
    traits_.emplace_back(model_["cross_layers"], options.cross_layers);
    options.projection_dim = model_["projection_dim"].maybe_integer(1);
    traits_.emplace_back(model_["projection_dim"],
                         options.projection_dim ? fmt::to_string(*options.projection_dim) : "unset");
    const auto [name, structure] = model_["structure"].choose_or_first(kStructures);
    options.structure = structure;
    traits_.emplace_back(model_["structure"], name);
    return options;
  }

 private:
  template <class Options>
  Options recommender() {
    const DNNOptions deep = dnn("feature_columns", "", {"adagrad", std::nullopt, is_v1_, recommender_adagrad_options()},
                                /*must_be_dense=*/false);
    Options options{deep.hidden_units,  deep.feature_columns, deep.optimizer,
                    deep.activation_fn, deep.dropout,         deep.batch_norm};
    const Setting dimension = model_["embedding_dimension"];
    options.embedding_dimension =
        dimension.maybe_integer(1).value_or(recommenders::default_dimension(deep.feature_columns));
    traits_.emplace_back(dimension, *options.embedding_dimension);
    options.standardize = model_["standardize"].boolean_or(options.standardize);
    traits_.emplace_back(model_["standardize"], options.standardize);
    return options;
  }

  LinearOptions linear(const std::string& columns_key, const std::string& prefix, double rate) {
    linear_columns_ = model_[columns_key].texts();
    const Setting initial_bias = model_["initial_bias"];
    LinearOptions options{.feature_columns = read_columns(model_[columns_key], /*must_be_dense=*/false),
                          .optimizer = read_optimizer(model_[prefix + "optimizer"], {"ftrl", rate, is_v1_}, traits_),
                          .initial_bias = initial_bias.numbers()};
    if (initial_bias && traits_.back().value == Names{"ftrl"}) {
      initial_bias.refuse("would be wiped by the first step of ftrl. Remove it, or choose another optimizer.");
    }
    options.sparse_combiner = read_combiner(model_[prefix + "sparse_combiner"], Combiner::kSum, traits_);
    return options;
  }

  DNNOptions dnn(const std::string& columns_key, const std::string& prefix, const OptimizerDefaults& defaults,
                 bool must_be_dense = true) {
    const Setting hidden_units = model_[prefix + "hidden_units"], dropout = model_[prefix + "dropout"];
    DNNOptions options{.feature_columns = read_columns(model_[columns_key], must_be_dense),
                       .optimizer = read_optimizer(model_[prefix + "optimizer"], defaults, traits_),
                       .activation_fn = read_activation(model_[prefix + "activation_fn"], traits_),
                       .dropout = dropout.number_or(0),
                       .batch_norm = model_["batch_norm"].boolean_or(false)};
    if (options.dropout < 0 || options.dropout >= 1) {
      dropout.refuse("must be at least 0 and below 1, not {}.", options.dropout);
    }
    // As in TF, only a DNN on its own may have no hidden layers.
    const bool lacks_layers = prefix.empty() ? !hidden_units : hidden_units.items().empty();
    if (lacks_layers && !options.feature_columns.empty()) {
      hidden_units.refuse("must list the widths of the hidden layers, such as [64, 32].");
    }
    for (const Setting& units : hidden_units.items()) options.hidden_units.push_back(units.integer(1));
    traits_.emplace_back(hidden_units, options.hidden_units);
    traits_.emplace_back(model_["batch_norm"], options.batch_norm);
    return options;
  }

  FeatureColumns read_columns(const Setting& list, bool must_be_dense) {
    FeatureColumns columns;
    std::map<std::string, const DeclaredColumn*> by_name;
    for (const Setting& item : list.items()) {
      const DeclaredColumn& declared = columns_.named(item);
      const FeatureColumn& column = columns.emplace_back(*declared.column);
      if (must_be_dense && !column.width()) {
        item.refuse(
            "is {0}, a categorical column, which a DNN cannot take. Wrap it in {{type: embedding, categorical_column: "
            "{0}}} or {{type: indicator, categorical_column: {0}}}.",
            quote(declared.entry.key()));
      }
      if (const auto [other, is_new] = by_name.emplace(column.name(), &declared); !is_new) {
        if (other->second == &declared) item.refuse("repeats {}. List each column once.", quote(item.text()));
        item.refuse("is {}, but {} is listed too, and TensorFlow's name for both is {}. Keep one of them.",
                    quote(item.text()), quote(other->second->entry.key()), quote(column.name()));
      }
    }
    Names names;
    for (const auto& [name, declared] : by_name) {
      names.push_back(name);
      used_.push_back(declared);
    }
    traits_.emplace_back(list, std::move(names));
    return columns;
  }

  Setting model_;
  bool is_v1_;
  Columns& columns_;
  Traits& traits_;
  std::vector<const DeclaredColumn*> used_;
  Names linear_columns_;
};

struct NetworkType {
  Network (NetworkReader::*read)();
  Names keys;
};

struct HeadType {
  Head (*read)(const Setting&, const Data&, Traits&);
  Names keys;
};

const NetworkType kLinear{&NetworkReader::read_linear,
                          {"feature_columns", "optimizer", "sparse_combiner", "initial_bias"}};
const NetworkType kDNN{&NetworkReader::read_dnn,
                       {"feature_columns", "hidden_units", "optimizer", "activation_fn", "dropout", "batch_norm"}};
const NetworkType kCombined{
    &NetworkReader::read_combined,
    {"linear_feature_columns", "linear_optimizer", "linear_sparse_combiner", "dnn_feature_columns", "dnn_hidden_units",
     "dnn_optimizer", "dnn_activation_fn", "dnn_dropout", "batch_norm", "dnn_start_step", "initial_bias"}};
const NetworkType kDeepFM{&NetworkReader::read_deep_fm,
                          {"feature_columns", "hidden_units", "optimizer", "activation_fn", "dropout", "batch_norm",
                           "embedding_dimension", "standardize"}};
const NetworkType kDCN{&NetworkReader::read_dcn,
                       {"feature_columns", "hidden_units", "optimizer", "activation_fn", "dropout", "batch_norm",
                        "embedding_dimension", "standardize", "cross_layers", "projection_dim", "structure"}};
const HeadType kClassifier{read_classifier_head, {"n_classes", "label_vocabulary"}};
const HeadType kRegressor{read_regressor_head, {"label_dimension", "label_transform", "label_mean", "label_stddev"}};

struct ModelType {
  NetworkType network;
  HeadType head;
  Estimator (*make)(const Network&, const Head&, const EstimatorOptions&);
};

template <class ReadyMade, class NetworkOptions, class HeadOptions>
Estimator make(const Network& network, const Head& head, const EstimatorOptions& options) {
  return ReadyMade(std::get<NetworkOptions>(network), std::get<HeadOptions>(head.options), options);
}

const Choices<ModelType> kModelTypes = {
    {"linear_classifier", {kLinear, kClassifier, make<LinearClassifier, LinearOptions, ClassifierOptions>}},
    {"linear_regressor", {kLinear, kRegressor, make<LinearRegressor, LinearOptions, RegressorOptions>}},
    {"dnn_classifier", {kDNN, kClassifier, make<DNNClassifier, DNNOptions, ClassifierOptions>}},
    {"dnn_regressor", {kDNN, kRegressor, make<DNNRegressor, DNNOptions, RegressorOptions>}},
    {"dnn_linear_combined_classifier",
     {kCombined, kClassifier, make<DNNLinearCombinedClassifier, DNNLinearCombinedOptions, ClassifierOptions>}},
    {"dnn_linear_combined_regressor",
     {kCombined, kRegressor, make<DNNLinearCombinedRegressor, DNNLinearCombinedOptions, RegressorOptions>}},
    {"deep_fm_classifier", {kDeepFM, kClassifier, make<DeepFMClassifier, DeepFMOptions, ClassifierOptions>}},
    {"deep_fm_regressor", {kDeepFM, kRegressor, make<DeepFMRegressor, DeepFMOptions, RegressorOptions>}},
    {"dcn_classifier", {kDCN, kClassifier, make<DCNClassifier, DCNOptions, ClassifierOptions>}},
    {"dcn_regressor", {kDCN, kRegressor, make<DCNRegressor, DCNOptions, RegressorOptions>}},
};

const Choices<bool> kIsV1 = {{"v2", false}, {"v1", true}};

void take_v1_defaults(Head& head, const Setting& model) {
  if (!model["loss_reduction"]) {
    std::visit([](auto& options) { options.loss_reduction = Reduction::kSum; }, head.options);
  }
  if (auto* classifier = std::get_if<ClassifierOptions>(&head.options)) {
    classifier->auc_summation_method = metrics::SummationMethod::kTrapezoidal;
  }
}

void check_keys(const Setting& model, std::initializer_list<Names> groups) {
  Names keys = {"type", "compat", "weight_column", "loss_reduction", "warm_start_from"};
  for (const Names& group : groups) keys.insert(keys.end(), group.begin(), group.end());
  model.allow_keys(keys, {"partitioner", "input_layer_partitioner"});
}

void refuse_label_as_feature(const std::vector<const DeclaredColumn*>& used, const Names& label) {
  for (const DeclaredColumn* declared : with_parts(used)) {
    for (const std::string& name : label) {
      if ((declared->field && std::ranges::count(sources_of(*declared->field), name) > 0) ||
          std::ranges::count(declared->raw_keys, name) > 0) {
        declared->entry.refuse("reads the label {}, so the model would be shown the answer. Take it out of the model.",
                               quote(name));
      }
    }
  }
}

// A field that is named as the weight is read as a plain numeric column would read it.
DeclaredColumn read_weight(const Setting& setting, Columns& columns) {
  if (!columns.all().contains(setting.text())) {
    const CsvField field{.name = setting.text() + " (weight)", .source = setting.text()};
    return {.entry = setting, .column = numeric_column(field.source, {.feature = field.name}), .field = field};
  }
  const DeclaredColumn& declared = columns.named(setting);
  if (declared.type != "numeric") {
    setting.refuse("must name a field or a numeric column, but {} is of type {}.", quote(setting.text()),
                   declared.type);
  }
  return declared;
}

void note_columns(const std::vector<const DeclaredColumn*>& used, Model& model) {
  for (const DeclaredColumn* declared : with_parts(used)) {
    const std::string& name = declared->entry.key();
    Names parts;
    for (const DeclaredColumn* part : declared->parts) parts.push_back(part->entry.key());
    model.columns.try_emplace(name, name, declared->type, *declared->column, std::move(parts), declared->raw_keys,
                              declared->field, declared->details);
  }
}

}  // namespace

Model read_model(const Setting& job, Columns& columns) {
  const Setting section = job["model"];
  if (!section["type"]) {
    check_keys(section, {kLinear.keys, kDNN.keys, kCombined.keys, kDCN.keys, kClassifier.keys, kRegressor.keys});
  }
  const auto [name, type] = section["type"].choose(kModelTypes);
  check_keys(section, {type.network.keys, type.head.keys});

  Model model{.traits = {Trait(section["type"], name)}, .type = name};
  const bool is_v1 = section["compat"].choose_or_first(kIsV1).second;
  NetworkReader reader(section, is_v1, columns, model.traits);
  const Network network = (reader.*type.network.read)();
  std::vector<const DeclaredColumn*> used = reader.used();
  if (used.empty()) section[type.network.keys.front()].refuse("must list some of the names under columns.");
  refuse_label_as_feature(used, columns.data().label);
  Head head = type.head.read(job, columns.data(), model.traits);
  if (is_v1) take_v1_defaults(head, section);

  Features features = gather_features(used, columns);
  model.features = features.fields;
  model.linear_columns = reader.linear_columns();
  note_columns(used, model);
  std::ranges::move(features.traits, std::back_inserter(model.traits));
  if (section["weight_column"]) {
    const DeclaredColumn weight = read_weight(section["weight_column"], columns);
    std::visit([&](auto& options) { options.weight_column = *weight.column; }, head.options);
    used.push_back(&weight);
    features = gather_features(used, columns);
    if (!weight.type.empty()) note_columns({&weight}, model);
  }
  model.weighted_features = std::move(features.fields);
  model.head = head;
  model.labels = head.labels;
  model.make_estimator = [make = type.make, network, head](const EstimatorOptions& options) {
    return with_job_metrics(make(network, head, options), head);
  };
  return model;
}

}  // namespace reckon::job
