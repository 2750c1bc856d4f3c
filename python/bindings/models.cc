// Heads, the ready-made networks, and the small helpers around them.
#include "casters.h"
#include "reckon/data/numpy_input.h"
#include "reckon/estimator/hparams.h"
#include "reckon/models/network.h"
#include "reckon/models/parse_spec.h"

namespace reckon::python {
namespace {

using Weights = std::optional<std::variant<std::string, FeatureColumn>>;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;
using TensorFn = std::function<Tensor(const Tensor&)>;

WeightColumn column_of(const Weights& given) {
  return given ? std::visit([](const auto& column) { return WeightColumn(column); }, *given) : WeightColumn();
}

class PythonHead : public Head {
 public:
  struct Methods {
    std::function<Nest(const Nest&)> predictions;
    std::function<Tensor(const Nest&, const Nest&)> loss;
    std::function<Metrics(const Nest&, const Nest&)> metrics;
    std::optional<AnyHead> exporting;
  };
  PythonHead(int64_t logits_dimension, std::string name, Methods methods)
      : Head(logits_dimension, std::move(name)), methods_(std::move(methods)) {}

  [[nodiscard]] Nest predictions(const Nest& logits) const override { return methods_.predictions(logits); }
  [[nodiscard]] Tensor loss(const Nest& labels, const Nest& logits, const Nest&) const override {
    return methods_.loss(labels, logits);
  }
  [[nodiscard]] Metrics metrics(const Nest& labels, const Nest& logits, const Nest&) const override {
    return methods_.metrics(labels, logits);
  }
  [[nodiscard]] ExportOutputs export_outputs(const Nest& predictions) const override {
    return methods_.exporting ? (*methods_.exporting)->export_outputs(predictions) : Head::export_outputs(predictions);
  }

 private:
  Methods methods_;
};

void bind_heads(nb::module_& m) {
  using Methods = PythonHead::Methods;
  nb::class_<AnyHead>(m, "Head")
      .def_static("of",
                  [](int64_t dimension, std::string name, decltype(Methods::predictions) predictions,
                     decltype(Methods::loss) loss, decltype(Methods::metrics) metrics,
                     std::optional<AnyHead> exporting) -> AnyHead {
                    return PythonHead(
                        dimension, std::move(name),
                        {std::move(predictions), std::move(loss), std::move(metrics), std::move(exporting)});
                  })
      .def_prop_ro("name", [](const AnyHead& self) { return self->name(); })
      .def_prop_ro("logits_dimension", [](const AnyHead& self) { return self->logits_dimension(); })
      .def("predictions", [](const AnyHead& self, const Nest& logits) { return self->predictions(logits); })
      .def("loss", [](const AnyHead& self, const Nest& labels, const Nest& logits,
                      const Nest& features) { return self->loss(labels, logits, features); })
      .def("metrics", [](const AnyHead& self, const Nest& labels, const Nest& logits,
                         const Nest& features) { return self->metrics(labels, logits, features); })
      .def("create_estimator_spec",
           [](const AnyHead& self, const Nest& features, Mode mode, const Nest& logits, const Nest& labels,
              TensorFn train_op_fn, std::optional<Tensors> update_ops, Tensors penalties) {
             return self->create_estimator_spec(features, mode, logits, labels,
                                                {.train_op_fn = std::move(train_op_fn),
                                                 .update_ops = std::move(update_ops),
                                                 .regularization_losses = std::move(penalties)});
           });

  m.def("binary_class_head",
        [](const Weights& weights, const Numbers& thresholds, const Names& vocabulary, Reduction reduction,
           const HeadLossFn& loss_fn, const std::string& name, bool by_trapezoids) -> AnyHead {
          using enum metrics::SummationMethod;
          return BinaryClassHead({column_of(weights), thresholds, vocabulary, reduction, loss_fn, name,
                                  by_trapezoids ? kTrapezoidal : kInterpolation});
        });
  m.def("multi_class_head",
        [](int64_t classes, const Weights& weights, const Names& vocabulary, Reduction reduction,
           const HeadLossFn& loss_fn, const std::string& name) -> AnyHead {
          return MultiClassHead(classes, {column_of(weights), vocabulary, reduction, loss_fn, name});
        });
  m.def("multi_label_head",
        [](int64_t classes, const Weights& weights, const Numbers& thresholds, const Names& vocabulary,
           Reduction reduction, const HeadLossFn& loss_fn,
           const std::vector<std::variant<int64_t, std::string>>& watched, const std::string& name) -> AnyHead {
          return MultiLabelHead(classes,
                                {column_of(weights), thresholds, vocabulary, reduction, loss_fn, watched, name});
        });
  m.def("regression_head",
        [](int64_t dimension, const Weights& weights, Reduction reduction, const HeadLossFn& loss_fn,
           const TensorFn& inverse_link_fn, const std::string& name) -> AnyHead {
          return RegressionHead({dimension, column_of(weights), reduction, loss_fn, inverse_link_fn, name});
        });
  m.def("poisson_regression_head",
        [](int64_t dimension, const Weights& weights, Reduction reduction, bool full_loss, const std::string& name)
            -> AnyHead { return PoissonRegressionHead({dimension, column_of(weights), reduction, full_loss, name}); });
  m.def("logistic_regression_head",
        [](const Weights& weights, Reduction reduction, const std::string& name) -> AnyHead {
          return LogisticRegressionHead({column_of(weights), reduction, name});
        });
  m.def("multi_head", [](std::vector<AnyHead> heads, const Numbers& weights) -> AnyHead {
    return MultiHead(std::move(heads), {weights});
  });
}

template <class Options>
nb::class_<Options> bind_options(nb::module_& m, const char* name) {
  nb::class_<Options> options(m, name);
  options.def(nb::init<>()).def("build", [](const Options& self, const Nest& features, Mode mode, int64_t units) {
    return build_network(features, mode, units, self);
  });
  return options;
}

void bind_networks(nb::module_& m) {
  nb::class_<Network>(m, "Network")
      .def_ro("logits", &Network::logits)
      .def("train_op", [](const Network& self, const Tensor& loss) { return self.train_op_fn(loss); });
  bind_options<BaselineOptions>(m, "BaselineOptions").def_rw("optimizer", &BaselineOptions::optimizer);
  bind_options<LinearOptions>(m, "LinearOptions")
      .def_rw("feature_columns", &LinearOptions::feature_columns)
      .def_rw("optimizer", &LinearOptions::optimizer)
      .def_rw("sparse_combiner", &LinearOptions::sparse_combiner);
  bind_options<DNNOptions>(m, "DNNOptions")
      .def_rw("hidden_units", &DNNOptions::hidden_units)
      .def_rw("feature_columns", &DNNOptions::feature_columns)
      .def_rw("optimizer", &DNNOptions::optimizer)
      .def_rw("activation_fn", &DNNOptions::activation_fn)
      .def_rw("dropout", &DNNOptions::dropout)
      .def_rw("batch_norm", &DNNOptions::batch_norm);
  m.def("dnn_logits", dnn_logits);
  m.def("build_combined_network",
        [](const LinearOptions& linear, const DNNOptions& dnn, const Nest& features, Mode mode, int64_t units) {
          return build_network(features, mode, units,
                               DNNLinearCombinedOptions{linear.feature_columns, linear.optimizer, dnn.feature_columns,
                                                        dnn.optimizer, dnn.hidden_units, dnn.activation_fn, dnn.dropout,
                                                        dnn.batch_norm, linear.sparse_combiner});
        });
}

// A value as its items, and whether it is a list.
using Settings = std::map<std::string, std::pair<std::vector<HParam::Item>, bool>>;

Settings parse_hparams(const Settings& defaults, std::string_view assignments) {
  HParams params;
  for (const auto& [name, value] : defaults) {
    params.set(name, value.second ? HParam(value.first, HParam::Type::kNone) : HParam(value.first.at(0)));
  }
  Settings parsed;
  for (const auto& [name, value] : params.parse(assignments)) parsed[name] = {value.items(), value.is_list()};
  return parsed;
}

}  // namespace

void bind_models(nb::module_& m) {
  bind_heads(m);
  bind_networks(m);
  m.def("parse_hparams", parse_hparams);
  m.def("next_numpy_batch", [](const Nest& x, const Nest& y, int64_t size, std::optional<int64_t> epochs,
                               bool shuffle) { return numpy_input_fn(x, y, {size, epochs, shuffle})().get_next(); });
  m.def("regressor_parse_example_spec", [](const FeatureColumns& columns, const std::string& label, DType dtype,
                                           const Tensor& fallback, int64_t dimension, const Weights& weights) {
    return regressor_parse_example_spec(columns, label, {dtype, fallback, dimension, column_of(weights)});
  });
}

}  // namespace reckon::python
