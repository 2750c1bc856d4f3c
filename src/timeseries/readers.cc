#include "reckon/timeseries/readers.h"

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "timeseries/rows.h"

namespace reckon::timeseries {
namespace {

Series series_of_arrays(Nest data, RepeatedTimes repeated) {
  const EagerScope eagerly;
  for (const char* key : {kTimes, kValues}) {
    if (data.kind() != Nest::Kind::kMap || !data.contains(key)) fail("NumpyReader needs a map with {}.", quote(key));
    if (data.at(key).tensor().dtype() == DType::kString) fail("NumpyReader: {} must be numbers.", quote(key));
  }
  const Tensor times = data.at(kTimes), values = data.at(kValues);
  if (times.shape().rank() != 1) fail("NumpyReader: the times must be a vector, not of shape {}.", times.shape());
  for (const std::string& key : data.keys()) {
    const Shape& shape = data.at(key).tensor().shape();
    if (shape.rank() < 1 || shape[0] != times.shape()[0]) {
      fail("NumpyReader: {} has shape {}, and needs a row for each of the {} times.", quote(key), shape,
           times.shape()[0]);
    }
  }
  if (values.shape().rank() > 2) {
    fail("NumpyReader: the values must be [rows] or [rows, num_features], not {}.", values.shape());
  }
  GivenRows rows{.source = "NumpyReader", .times = times.to_vector<double>(), .values = values.to_vector<double>()};
  for (int64_t i = 0; i < values.shape().slice(1).num_elements(); ++i) {
    rows.names.push_back(fmt::format("values_{}", i));
  }
  data.pop(kTimes);
  data.pop(kValues);
  if (!data.keys().empty()) rows.exogenous = data;
  return arrange(rows, repeated);
}

}  // namespace

Nest TimeSeriesReader::read_full() const {
  const EagerScope eagerly;
  Nest features = series_.exogenous;
  features.set(kTimes, range(series_.first_step, series_.first_step + steps(), int64_t{1}));
  features.set(kValues, cast(series_.values, DType::kFloat32));
  return features;
}

TimeSeriesReader TimeSeriesReader::slice(int64_t skipped, int64_t count) const {
  if (skipped < 0 || count < 1 || count > steps() - skipped) {
    fail("The series has {} steps, so it has no slice of {} after the first {}.", steps(), count, skipped);
  }
  const EagerScope eagerly;
  Series part = series_;
  part.first_step += skipped;
  part.values = reckon::slice(part.values, 0, skipped, count);
  Tensors exogenous = part.exogenous.flatten();
  for (Tensor& feature : exogenous) feature = reckon::slice(feature, 0, skipped, count);
  part.exogenous = part.exogenous.with_tensors(exogenous);
  return TimeSeriesReader(std::move(part));
}

NumpyReader::NumpyReader(const Nest& data, const NumpyReaderOptions& options)
    : TimeSeriesReader(series_of_arrays(data, options.repeated)) {}

}  // namespace reckon::timeseries
