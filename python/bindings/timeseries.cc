// The readers, inputs and models of a series.
#include "reckon/timeseries/timeseries.h"

#include "casters.h"

namespace reckon::python {
namespace {

namespace ts = timeseries;

void bind_series_input(nb::module_& m) {
  using Reader = ts::TimeSeriesReader;
  nb::class_<Reader>(m, "TimeSeriesReader")
      .def_static("of_arrays", [](const Nest& data) -> Reader { return ts::NumpyReader(data); })
      .def_static(
          "of_table",
          [](const std::vector<std::string>& paths, const std::vector<std::string>& names,
             const std::vector<DType>& dtypes,
             std::optional<int64_t> skipped) -> Reader { return ts::CSVReader(paths, {names, dtypes, skipped}); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("read_full", &Reader::read_full)
      .def("label", [](const Reader& self, int64_t step) { return self.series().timeline.label(step); })
      .def("spacing", [](const Reader& self) { return self.series().timeline.spacing(); })
      .def("next_windows",
           [](const Reader& self, int64_t window_size, int64_t batch_size, std::optional<uint64_t> seed, Mode mode) {
             return ts::RandomWindowInputFn(self, {window_size, batch_size, seed})(mode).get_next();
           })
      .def("next_whole", [](const Reader& self, Mode mode) { return ts::WholeDatasetInputFn(self)(mode).get_next(); });
  m.def("continuation_features",
        [](const Nest& from, std::optional<int64_t> steps, const Nest& times, const Nest& exogenous) {
          return ts::continuation_features(from, {steps, times.is_none() ? Tensor() : times.tensor(), exogenous});
        });
}

template <class Regressor, class Options>
nb::class_<Options> bind_series_options(nb::module_& m, const char* name) {
  nb::class_<Options> options(m, name);
  options.def(nb::init<>())
      .def_rw("periodicities", &Options::periodicities)
      .def_rw("num_features", &Options::num_features)
      .def_rw("exogenous_feature_columns", &Options::exogenous_feature_columns)
      .def_rw("optimizer", &Options::optimizer)
      .def_rw("interval", &Options::interval)
      .def("build", [](const Options& self, const std::string& model_dir) -> ts::TimeSeriesRegressor {
        return Regressor(self, {model_dir});
      });
  if constexpr (requires { &Options::loss; }) {
    options.def_rw("input_window_size", &Options::input_window_size)
        .def_rw("output_window_size", &Options::output_window_size)
        .def_rw("num_time_buckets", &Options::num_time_buckets)
        .def_rw("loss", &Options::loss);
  }
  return options;
}

}  // namespace

void bind_timeseries(nb::module_& m) {
  bind_series_input(m);
  nb::enum_<ts::ARLoss>(m, "ARLoss")
      .value("normal_likelihood_loss", ts::ARLoss::kNormalLikelihood)
      .value("squared_loss", ts::ARLoss::kSquared);
  nb::class_<ts::TimeSeriesRegressor>(m, "TimeSeriesRegressor")
      .def("spec", [](const ts::TimeSeriesRegressor& self, const Nest& features, Mode mode,
                      const RunConfig& config) { return self.model_fn()(features, {}, mode, {}, config); })
      .def("receive", [](const ts::TimeSeriesRegressor& self) {
        const ServingInputReceiver receiver = self.build_raw_serving_input_receiver_fn()();
        return std::tuple(receiver.features, receiver.receiver_tensors, receiver.receiver_tensors_alternatives);
      });

  bind_series_options<ts::ARRegressor, ts::ARRegressorOptions>(m, "ARRegressorOptions")
      .def_rw("hidden_layer_sizes", &ts::ARRegressorOptions::hidden_layer_sizes);
  bind_series_options<ts::LSTMAutoRegressor, ts::LSTMAutoRegressorOptions>(m, "LSTMAutoRegressorOptions")
      .def_rw("num_units", &ts::LSTMAutoRegressorOptions::num_units);
  using Structural = ts::StructuralEnsembleOptions;
  bind_series_options<ts::StructuralEnsembleRegressor, Structural>(m, "StructuralEnsembleOptions")
      .def_rw("cycle_num_latent_values", &Structural::cycle_num_latent_values)
      .def_rw("transient", &Structural::transient)
      .def_rw("exogenous_update_condition", &Structural::exogenous_update_condition);
}

}  // namespace reckon::python
