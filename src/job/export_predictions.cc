#include "job/export_predictions.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "estimator/estimator_state.h"
#include "job/audit/audit.h"
#include "job/export_input.h"
#include "reckon/base/threads.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "saved_model/folder.h"
#include "saved_model/signatures.h"

namespace reckon::job {
namespace {

constexpr int64_t kBatchesAhead = 4;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool has_versions(const std::string& folder) {
  return is_folder(folder) && std::ranges::any_of(list_versions(folder), is_export, &ExportVersion::path);
}

int64_t count_rows(const Nest& batch) {
  const Nest& first = batch.items().front();
  return first.kind() == Nest::Kind::kRagged ? first.ragged().row_splits.shape()[0] - 1 : first.tensor().shape()[0];
}

Nest row_of(const Nest& batch, int64_t row) {
  Nest alone;
  for (const std::string& key : batch.keys()) {
    if (batch.at(key).kind() == Nest::Kind::kTensor) {
      alone.set(key, slice(batch.at(key), 0, row, 1));
      continue;
    }
    const auto [values, row_splits] = batch.at(key).ragged();
    const std::vector<int64_t> ends = slice(row_splits, 0, row, 2).to_vector<int64_t>();
    alone.set(key, RaggedTensor{slice(values, 0, ends[0], ends[1] - ends[0]), constant(ends) - ends[0]});
  }
  return alone;
}

class ExportStream {
 public:
  ExportStream(std::shared_ptr<const LoadedExport> model, const ExportInput& input, Names kept, std::string source)
      : model_(std::move(model)),
        key_(input.signature),
        signature_(model_->any_signature(key_)),
        kept_(std::move(kept)),
        source_(std::move(source)),
        batches_(input.batches.prefetch(kBatchesAhead).begin()) {}

  std::optional<Nest> next() {
    if (rows_ > 0) ++batches_;
    if (batches_ == std::default_sentinel) {
      if (rows_ == 0) refuse_empty_input("predict");
      return std::nullopt;
    }
    const Nest& batch = *batches_;
    const int64_t rows = count_rows(batch);
    try {
      run(batch);
    } catch (const InvalidArgument&) {
      blame_a_row(batch, rows);
      throw;
    }
    rows_ += rows;

    Nest results;
    for (auto value = outputs_.begin(); const auto& [name, info] : signature_.outputs) {
      if (value->shape().rank() == 0 || value->shape()[0] != rows || value->size() == 0) {
        fail<Unimplemented>(
            "reckon predict writes a line for each row, and the output {} has shape {} for {} rows. Choose another "
            "--signature, or use a Predictor.",
            quote(name), value->shape(), rows);
      }
      results.set(name, to_tensor(*value++));
    }
    for (const std::string& field : kept_) results.set(kept_key(field), batch.at(kept_key(field)));
    return results;
  }

 private:
  void run(const Nest& batch) {
    const NamedTensors named = name_tensors(batch, "");
    Values inputs;
    inputs.reserve(signature_.inputs.size());
    for (const auto& [name, info] : signature_.inputs) {
      const auto found = named.find(name);
      if (found == named.end()) fail<FailedPrecondition>("data.lists does not fit the input {}.", quote(name));
      inputs.push_back(value_of(found->second));
    }
    model_->run(key_, inputs, outputs_);
  }

  // The model knows only the batch.
  void blame_a_row(const Nest& batch, int64_t rows) {
    for (int64_t row = 0; row < rows; ++row) {
      try {
        run(row_of(batch, row));
      } catch (const InvalidArgument& error) {
        fail("Row {} of {}: {}", rows_ + row + 1, source_, error.what());
      }
    }
  }

  std::shared_ptr<const LoadedExport> model_;
  std::string key_;
  const SignatureDef& signature_;
  Names kept_;
  std::string source_;
  NestIterator batches_;
  Values outputs_;
  int64_t rows_ = 0;
};

}  // namespace

bool holds_exports(const std::string& folder) {
  if (!is_folder(folder)) return base_name(folder) == kTfGraphFile;
  if (latest_checkpoint(folder)) return false;
  if (is_export(folder) || has_versions(folder)) return true;
  return std::ranges::any_of(list_folder(folder),
                             [&](const std::string& name) { return has_versions(join_path(folder, name)); });
}

Predictions predict_from_export(const Request& request, const Names& files, const Names& kept) {
  const std::string folder = find_export(request.model_dir);
  const auto model = std::make_shared<const LoadedExport>(folder);
  if (!request.job_file.empty()) {
    fail("{} is an export, which needs no job. Leave out --job, and give a table's layout with --set.", folder);
  }
  TableSettings settings = read_table_settings(folder, request.overrides);
  settings.data.audit = std::make_shared<Audit>(read_known_values(folder));
  set_num_threads(settings.threads);
  return Predictions([=, input = export_input(*model, request.signature, settings, files, kept)] {
    const auto stream = std::make_shared<ExportStream>(model, input, kept, list_names(files));
    return NestIterator([stream] { return stream->next(); });
  });
}

}  // namespace reckon::job
