#include <algorithm>
#include <cmath>
#include <limits>

#include "base/files.h"
#include "base/fingerprint.h"
#include "estimator/estimator_state.h"
#include "estimator/export.h"
#include "estimator/export_origin.h"
#include "estimator/history.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/estimator/exporter.h"
#include "saved_model/folder.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

bool is_whole_export(const std::string& folder) {
  try {
    std::ignore = read_own_graph(folder);
    return true;
  } catch (const Error& error) {
    notice("Exporting again, since {} cannot be loaded: {}", folder, error.what());
    return false;
  }
}

// Exports what it is offered, unless its newest export is just that.
class SavedModelExporter : public Exporter {
 public:
  SavedModelExporter(std::string name, ServingInputReceiverFn receiver_fn, auto& options, std::optional<int64_t> keep)
      : Exporter(std::move(name)),
        receiver_fn_(std::move(receiver_fn)),
        options_{.assets_extra = std::move(options.assets_extra),
                 .assets_extra_contents = std::move(options.assets_extra_contents),
                 .other_receivers = std::move(options.other_receivers)},
        keep_(keep) {
    if (!receiver_fn_) fail("The exporter {} needs a serving_input_receiver_fn.", quote(this->name()));
    expect_at_least_one("exports_to_keep", keep);
  }

  void begin(const Estimator& estimator, const std::string& export_path, const std::string& eval_name) override {
    eval_name_ = eval_name;
    check_export(estimator, receiver_fn_, options_);
    if (const std::optional<std::string> newest = newest_in(export_path)) read_origin(*newest);
  }

  std::optional<std::string> export_model(const Estimator& estimator, const std::string& export_path,
                                          const std::string& checkpoint_path, const EvaluateResult& eval_result,
                                          bool is_the_final_export) final {
    std::optional<std::string> path;
    if (wants(estimator, export_path, eval_result, is_the_final_export)) {
      path = export_once(estimator, export_path, checkpoint_path, eval_result);
    }
    // Also without a new export, since a kill may have come just before this, or in the middle of it.
    remove_abandoned_drafts(export_path);
    const std::vector<ExportVersion> versions = list_versions(export_path);
    for (int64_t i = 0; keep_ && i < std::ssize(versions) - *keep_; ++i) remove_version(versions[i]);
    return path;
  }

 protected:
  static std::optional<std::string> newest_in(const std::string& export_path) {
    const std::vector<ExportVersion> versions = list_versions(export_path);
    return versions.empty() ? std::nullopt : std::optional(versions.back().path);
  }
  [[nodiscard]] const std::string& eval_name() const { return eval_name_; }

 private:
  [[nodiscard]] virtual bool wants(const Estimator&, const std::string& /*export_path*/, const EvaluateResult&,
                                   bool /*is_final*/) const {
    return true;
  }

  [[nodiscard]] std::string export_once(const Estimator& estimator, const std::string& export_path,
                                        const std::string& checkpoint_path, const EvaluateResult& result) const {
    ExportOptions options = options_;
    const Weights held = estimator.state().hold(checkpoint_path);
    options.checkpoint_path = held->prefix();
    const uint64_t weights = open_checkpoint(held->prefix())->fingerprint();
    PreparedExport prepared = prepare_export(estimator, receiver_fn_, options);
    const uint64_t fingerprint = fingerprint_cat64(weights, prepared.fingerprint);
    if (const std::optional<std::string> newest = newest_in(export_path)) {
      const std::optional<ExportOrigin> origin = read_origin(*newest);
      if (origin && origin->fingerprint == fingerprint && is_whole_export(*newest)) return *newest;
    }
    prepared.writer.add_extra(ExportOrigin::kFileName, to_text({fingerprint, eval_name_, result}), /*is_checked=*/true);
    return prepared.add_to(export_path);
  }

  ServingInputReceiverFn receiver_fn_;
  ExportOptions options_;
  std::optional<int64_t> keep_;
  std::string eval_name_;
};

class FinalModelExporter : public SavedModelExporter {
 public:
  using SavedModelExporter::SavedModelExporter;

 private:
  [[nodiscard]] bool wants(const Estimator&, const std::string&, const EvaluateResult&, bool is_final) const override {
    return is_final;
  }
};

bool has_lower_loss(const EvaluateResult& best, const EvaluateResult& current) {
  return current.at("loss") < best.at("loss");
}

EvaluateResult with_nan_as(EvaluateResult result, double stand_in) {
  for (auto& [name, value] : result.metrics) value = std::isnan(value) ? stand_in : value;
  return result;
}

// It goes by what its newest export says of itself. The event files also hold evaluations that were never exported.
class BestModelExporter : public SavedModelExporter {
 public:
  BestModelExporter(std::string name, ServingInputReceiverFn receiver_fn, BestExporterOptions& options)
      : SavedModelExporter(std::move(name), std::move(receiver_fn), options, options.exports_to_keep),
        compare_(options.compare_fn ? std::move(options.compare_fn) : has_lower_loss) {}

  void begin(const Estimator& estimator, const std::string& export_path, const std::string& eval_name) override {
    SavedModelExporter::begin(estimator, export_path, eval_name);
    const std::optional<std::string> newest = newest_in(export_path);
    if (const auto origin = newest ? read_origin(*newest) : std::nullopt; origin && origin->eval_name != eval_name) {
      fail<FailedPrecondition>(
          "{} holds the best models by the evaluation {}, not by {}. Give the exporter another name, or move that "
          "away.",
          export_path, quote(origin->eval_name), quote(eval_name));
    }
  }

 private:
  [[nodiscard]] bool wants(const Estimator& estimator, const std::string& export_path, const EvaluateResult& current,
                           bool /*is_final*/) const override {
    if (!can_rank(current)) return false;
    const std::optional<std::string> newest = newest_in(export_path);
    if (!newest) return true;
    EvaluateResult best = evaluation_of(*newest, estimator);
    // The best model itself comes again, and is exported again only if the receiver or the like has changed.
    if (best.global_step == current.global_step && best.metrics == current.metrics) return true;
    for (const auto& metric : current.metrics) best.metrics.emplace(metric.first, NAN);
    if (can_rank(best)) return compare_(best, current);
    notice("{} has no score to compare with, so step {} takes its place as the best.", *newest, current.global_step);
    return true;
  }

  // Not if a metric that the comparison looks at is NaN, which shows when other values in its place decide it.
  [[nodiscard]] bool can_rank(const EvaluateResult& result) const {
    if (std::ranges::none_of(result.metrics, [](const auto& metric) { return std::isnan(metric.second); })) return true;
    constexpr double kHuge = std::numeric_limits<float>::max();
    const EvaluateResult low = with_nan_as(result, -kHuge), high = with_nan_as(result, kHuge);
    return compare_(low, high) == compare_(high, low);
  }

  // An export that TensorFlow left is looked up in the event files, by its step.
  [[nodiscard]] EvaluateResult evaluation_of(const std::string& export_dir, const Estimator& estimator) const {
    if (std::optional<ExportOrigin> origin = read_origin(export_dir)) return std::move(origin->evaluation);
    const std::string weights = join_path(export_dir, kVariablesPrefix);
    if (!path_exists(weights + ".index") || !list_variables(weights).contains("global_step")) return {};
    const auto step = load_variable(weights, "global_step").item<int64_t>();
    const std::map<std::string, float> metrics = read_history(estimator.eval_dir(eval_name()))[step];
    return {.metrics = {metrics.begin(), metrics.end()}, .global_step = step};
  }

  CompareFn compare_;
};

}  // namespace

BestExporter::BestExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn,
                           BestExporterOptions options)
    : Shared(BestModelExporter(std::move(name), std::move(serving_input_receiver_fn), options)) {}

LatestExporter::LatestExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn,
                               LatestExporterOptions options)
    : Shared(SavedModelExporter(std::move(name), std::move(serving_input_receiver_fn), options,
                                options.exports_to_keep)) {}

FinalExporter::FinalExporter(std::string name, ServingInputReceiverFn serving_input_receiver_fn,
                             FinalExporterOptions options)
    : Shared(FinalModelExporter(std::move(name), std::move(serving_input_receiver_fn), options, std::nullopt)) {}

}  // namespace reckon
