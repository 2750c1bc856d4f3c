#include "job/exports.h"

#include "data/csv_decoder.h"
#include "estimator/history.h"
#include "job/audit/known_values.h"
#include "job/cells.h"
#include "job/schedule.h"
#include "job/table_settings.h"
#include "reckon/ops/control.h"

namespace reckon::job {
namespace {

// `given` has an entry for each field.
Nest read_fields(const Job& job, const Nest& given, int64_t absent_integer) {
  std::map<std::pair<std::string, bool>, Cells> by_field;
  std::map<std::string, const Cells*> by_feature;
  for (const ServedField& field : job.served) {
    for (const CsvField& reading : field.readings) {
      const bool as_numbers = !may_hold_words(reading, job.data.type(field.name));
      const auto entry =
          by_field
              .try_emplace({field.name, as_numbers}, field, job.data, given.at(field.name), absent_integer, as_numbers)
              .first;
      by_feature[reading.name] = &entry->second;
    }
  }
  Nest features;
  for (const CsvField& reading : job.model.features) {
    const Cells* partner = reading.parallel_to.empty() ? nullptr : by_feature.at(reading.parallel_to);
    features.set(reading.name, by_feature.at(reading.name)->feature(reading, partner));
  }
  return features;
}

ServingInputReceiver receive_examples(const Job& job) {
  ParseSpec spec;
  for (const ServedField& field : job.served) spec[field.name] = field.stored;
  const ServingInputReceiver parsed = build_parsing_serving_input_receiver_fn(spec)();
  return {read_fields(job, parsed.features, kAbsentInteger), parsed.receiver_tensors};
}

ServingInputReceiver receive_raw(const Job& job) {
  Nest inputs;
  for (const ServedField& field : job.served) {
    inputs.set(field.name, placeholder(field.raw.dtype, field.raw.shape, field.name));
  }
  return {read_fields(job, inputs, /*absent_integer=*/-1), inputs};
}

ServingInputReceiver receive_decoded(const Job& job) {
  Nest features;
  for (const CsvField& reading : job.model.features) {
    const Tensor values = placeholder(reading.dtype, reading.size ? Shape{-1, *reading.size} : Shape{-1});
    const bool is_ragged = reading.separator && !reading.size;
    features.set(reading.name, is_ragged ? Nest(RaggedTensor{values, placeholder(DType::kInt64, {-1})}) : Nest(values));
  }
  return {features, features};
}

ServingInputReceiverFn example_receiver(const Job& job) { return std::bind_front(receive_examples, std::cref(job)); }

template <class Options>
Options with_job_extras(Options options, const Job& job) {
  options.assets_extra_contents = {{TableSettings::kFileName, describe_table(job)},
                                   {kKnownValuesFile, serialize_known_values(known_values(job.model))}};
  options.other_receivers = {{"raw", std::bind_front(receive_raw, std::cref(job))},
                             {TableSettings::kReceiver, std::bind_front(receive_decoded, std::cref(job))}};
  return options;
}

}  // namespace

std::string export_job(const Job& job, const Estimator& estimator, const std::string& base) {
  const ExportOptions options{.checkpoint_path = chosen_checkpoint(job, estimator.model_dir())};
  return estimator.export_saved_model(base, example_receiver(job), with_job_extras(options, job));
}

FinalExporter final_exporter(const Job& job) {
  return {kFinalExports, example_receiver(job), with_job_extras(FinalExporterOptions(), job)};
}

BestExporter best_exporter(const Job& job) {
  const KeepBest& rule = *job.exports.best;
  const auto compare = [&rule](const EvaluateResult& best, const EvaluateResult& current) {
    return is_better(current.at(rule.metric), best.at(rule.metric), goal_of(rule.metric, rule.goal));
  };
  return {kBestExports, example_receiver(job),
          with_job_extras(BestExporterOptions{.compare_fn = compare, .exports_to_keep = rule.keep}, job)};
}

}  // namespace reckon::job
