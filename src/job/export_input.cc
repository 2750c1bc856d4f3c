#include "job/export_input.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "base/pipes.h"
#include "data/csv_fields.h"
#include "formats/example.h"
#include "formats/tfrecord.h"
#include "job/input.h"
#include "ops/ids.h"
#include "reckon/data/records.h"
#include "reckon/ops/array.h"
#include "reckon/ops/custom.h"
#include "reckon/ops/math.h"

namespace reckon::job {
namespace {

constexpr std::string_view kRaggedValues = ".values", kRaggedSplits = ".row_splits";
constexpr int64_t kMostSpreadFields = 1 << 16;
constexpr int64_t kSampledExamples = 1000;

bool takes_examples(const LoadedExport& model, const std::string& key) {
  return model.signature(key).second.inputs.size() == 1 && !model.example_features(key).empty();
}

// Of those that take what the files hold, the one with the most to say, and of equals the one with the plainest name.
std::string choose_signature(const LoadedExport& model, bool has_examples) {
  const auto merit = [&](const SignatureDefs::value_type& entry) {
    const auto& [key, signature] = entry;
    return std::tuple(takes_examples(model, key) == has_examples, signature.method_name == kPredictMethod,
                      key.ends_with(kDefaultSignatureKey), key == "predict" || key.ends_with(":predict"),
                      -std::ssize(key));
  };
  return std::ranges::max_element(model.signatures(), {}, merit)->first;
}

[[noreturn]] void refuse_input(const std::string& name, const TensorInfo& input, std::string_view reason) {
  fail<Unimplemented>("reckon predict cannot fill the input {}, which is {} {}: {}. Use a Predictor or reckon serve.",
                      quote(name), input.dtype, input.shape, reason);
}

int64_t batch_size_for(const SignatureDef& signature, int64_t preferred) {
  for (const auto& [name, input] : signature.inputs) {
    if (!input.shape.has_rank() || name.ends_with(kRaggedSplits)) continue;
    if (input.shape.rank() == 0) refuse_input(name, input, "it has no axis for the rows");
    if (input.shape[0] > 1) refuse_input(name, input, "it takes only batches of that size");
    if (input.shape[0] == 1) preferred = 1;
  }
  return preferred;
}

// Several values are joined by "|".
std::optional<std::string> feature_as_text(std::string_view example, std::string_view name) {
  std::optional<std::string> text;
  const auto spell = [&]<class T>(const WireList& list, std::vector<T> values) {
    if (append_values(list, values)) text = fmt::to_string(fmt::join(values, "|"));
  };
  std::ignore = for_each_feature(example, [&](std::string_view key, WireList list) {
    if (key != name) return;
    text = "";
    if (list.kind == WireList::Kind::kBytes) spell(list, std::vector<std::string_view>());
    if (list.kind == WireList::Kind::kFloat) spell(list, std::vector<float>());
    if (list.kind == WireList::Kind::kInt64) spell(list, std::vector<int64_t>());
  });
  return text;
}

bool any_example_has(const Dataset& records, std::string_view name) {
  for (const Nest& record : records) {
    if (feature_as_text(record.tensor().item<std::string>(), name)) return true;
  }
  return false;
}

// An absent feature counts as a missing value, so a misnamed one would change each result without a word.
void tell_of_absent_features(const Names& paths, FeatureTypes absent) {
  int64_t count = 0;
  for (const Nest& record : tfrecord_dataset(paths).take(kSampledExamples)) {
    const bool is_example = for_each_feature(record.tensor().item<std::string>(), [&](std::string_view key, WireList) {
      if (const auto found = absent.find(key); found != absent.end()) absent.erase(found);
    });
    if (!is_example || absent.empty()) return;
    ++count;
  }
  if (count == 0) return;
  notice("The model reads features that {} of {} lack: {}. Check their names, unless they are meant to be missing.",
         count < kSampledExamples ? "all the Examples" : fmt::format("the first {} Examples", count), list_names(paths),
         list_names(keys_of(absent)));
}

Dataset example_batches(const Names& paths, const std::string& input, const Names& kept, int64_t batch_size) {
  const Dataset records = tfrecord_dataset(paths);
  for (const std::string& name : kept) {
    if (!any_example_has(records, name)) {
      fail("--keep {}: no Example in {} has that feature.", quote(name), list_names(paths));
    }
  }
  return records.batch(batch_size).map([&](const Tensor& examples) {
    Nest batch = {{input, examples}};
    for (const std::string& name : kept) {
      const auto extract = [name](const Tensor& serialized) {
        Names texts = serialized.to_vector<std::string>();
        for (std::string& text : texts) text = feature_as_text(text, name).value_or("");
        return constant(texts);
      };
      batch.set(kept_key(name), host_function(extract, examples, {DType::kString, {-1}}));
    }
    return batch;
  });
}

// The fields that fill one input of a signature that is not a job's.
std::vector<CsvField> fields_for(const std::string& name, const TensorInfo& input, const Data& data) {
  const bool is_narrow = input.dtype == DType::kBool || input.dtype == DType::kUInt8;
  const bool is_ragged = name.ends_with(kRaggedValues);
  const std::string source = name.substr(0, name.size() - (is_ragged ? kRaggedValues.size() : 0));
  CsvField field{.name = source,
                 .dtype = is_narrow ? DType::kInt32 : input.dtype,
                 .source = source,
                 .separator = data.separator(source)};
  if (is_ragged && !field.separator) {
    fail("The input {} is a list. Name the separator of its items, as in --set 'data.lists={{{}: \"|\"}}'.",
         quote(source), quote(source));
  }
  const int64_t width = is_ragged || !input.shape.has_rank() ? 1 : input.shape.slice(1).num_elements();
  if (width < 1) refuse_input(name, input, "a table gives each row the same, known number of values");
  if (field.separator && !is_ragged) field.size = width;
  if (field.separator || width == 1) return {field};

  if (width > kMostSpreadFields) refuse_input(name, input, "it has more values than a table has fields");
  std::vector<CsvField> fields(width, field);
  for (int64_t i = 0; i < width; ++i) fields[i].name = fields[i].source = fmt::format("{}_{}", name, i);
  return fields;
}

Nest join_fields(const Nest& batch, const std::vector<CsvField>& fields, const TensorInfo& input) {
  const std::string& name = fields.front().name;
  if (batch.at(name).kind() == Nest::Kind::kRagged) return batch.at(name);
  Tensors parts;
  parts.reserve(fields.size());
  for (const CsvField& field : fields) parts.push_back(batch.at(field.name));
  Tensor values = input.shape.has_rank() ? reshape(stack(parts, 1), input.shape.with(0, -1)) : parts.front();
  if (values.dtype() == input.dtype) return values;
  const double most = input.dtype == DType::kBool ? 1 : 255;
  return cast(check_range(values, {0, most}, fmt::format("In the field {},", quote(name)),
                          fmt::format("is outside [0, {}].", most)),
              input.dtype);
}

Dataset table_batches(const SignatureDef& signature, const Data& data, const Names& files, const Names& kept,
                      int64_t batch_size) {
  std::map<std::string, std::vector<CsvField>> by_input;
  std::vector<CsvField> all;
  for (const auto& [name, input] : signature.inputs) {
    if (name.ends_with(kRaggedSplits)) continue;
    std::ranges::copy(by_input[name] = fields_for(name, input, data), std::back_inserter(all));
  }
  return prediction_rows(data, all, files, kept).batch(batch_size).map([&](const Nest& batch) {
    Nest inputs;
    for (const std::string& field : kept) inputs.set(kept_key(field), batch.at(kept_key(field)));
    for (const auto& [name, fields] : by_input) {
      const Nest joined = join_fields(batch, fields, signature.inputs.at(name));
      inputs.set(joined.kind() == Nest::Kind::kRagged ? fields.front().name : name, joined);
    }
    return inputs;
  });
}

bool is_tfrecord_file(const std::string& path) {
  return !is_pipe(path) && table_format(path) == TableFormat::kTFRecord;
}

// An Example that is made for the export has a vector of several fields as one feature.
bool suits_job(const std::string& path, const std::vector<CsvField>& features) {
  return !is_tfrecord_file(path) || std::ranges::none_of(features, [&](const CsvField& feature) {
    if (feature.sources.empty()) return false;
    const TableReader table(path, {.wanted = {feature.source}, .notices = false, .reads_only_wanted = true});
    return table.find(feature.source) && !table.find(feature.sources.front());
  });
}

}  // namespace

ExportInput export_input(const LoadedExport& model, std::string signature, const TableSettings& settings,
                         const Names& files, const Names& kept) {
  Names paths;
  for (const std::string& pattern : files) std::ranges::move(glob_files(pattern), std::back_inserter(paths));
  const bool has_examples = std::ranges::any_of(paths, is_tfrecord_file);
  const auto is_table = [&](const std::string& path) { return suits_job(path, settings.features); };
  if (!settings.features.empty() && (signature.empty() || signature == "raw:predict") &&
      std::ranges::all_of(paths, is_table)) {
    return {TableSettings::kSignature,
            prediction_rows(settings.data, settings.features, files, kept).batch(settings.batch_size)};
  }

  const bool was_chosen = !signature.empty();
  const std::string owner = was_chosen ? "The signature " + quote(signature) : "The export " + model.folder();
  if (!was_chosen) signature = choose_signature(model, has_examples);
  const SignatureDef& def = model.signature(signature).second;
  if (takes_examples(model, signature) && !has_examples) {
    fail("{} takes only serialized Examples, and {} is not a TFRecord file of them. For tables, {}.", owner,
         paths.front(),
         was_chosen ? "leave out --signature" : "export the model with build_raw_serving_input_receiver_fn");
  }
  const int64_t batch_size = batch_size_for(def, settings.batch_size);
  if (!takes_examples(model, signature)) return {signature, table_batches(def, settings.data, files, kept, batch_size)};
  tell_of_absent_features(paths, model.example_features(signature));
  return {signature, example_batches(paths, def.inputs.begin()->first, kept, batch_size)};
}

}  // namespace reckon::job
