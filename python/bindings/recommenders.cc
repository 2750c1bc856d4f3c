#include "reckon/recommenders/recommenders.h"

#include "casters.h"

namespace reckon::python {
namespace {

template <class Options>
Options recommender_options(const DNNOptions& deep, std::optional<int64_t> embedding_dimension, bool standardize) {
  return {deep.hidden_units, deep.feature_columns, deep.optimizer,      deep.activation_fn,
          deep.dropout,      deep.batch_norm,      embedding_dimension, standardize};
}

}  // namespace

void bind_recommenders(nb::module_& m) {
  m.def("recommender_adagrad_options", [] {
    const AdagradOptions options = recommender_adagrad_options();
    return std::pair(options.learning_rate.fixed().item<double>(), options.initial_accumulator_value);
  });
  m.def("build_deep_fm", [](const Nest& features, Mode mode, int64_t units, const DNNOptions& deep,
                            std::optional<int64_t> embedding_dimension, bool standardize) {
    return build_network(features, mode, units,
                         recommender_options<DeepFMOptions>(deep, embedding_dimension, standardize));
  });
  m.def("build_dcn", [](const Nest& features, Mode mode, int64_t units, const DNNOptions& deep,
                        std::optional<int64_t> embedding_dimension, bool standardize, int64_t cross_layers,
                        std::optional<int64_t> projection_dim, bool is_stacked) {
    auto options = recommender_options<DCNOptions>(deep, embedding_dimension, standardize);
    options.cross_layers = cross_layers;
    options.projection_dim = projection_dim;
    options.structure = is_stacked ? DCNStructure::kStacked : DCNStructure::kParallel;
    return build_network(features, mode, units, options);
  });
}

}  // namespace reckon::python
