#include "job/job.h"

#include <algorithm>

#include "base/thread_pool.h"
#include "job/devices.h"
#include "job/warm_start.h"

namespace reckon::job {
namespace {

const Choices<bool Passes::*> kPasses = {
    {"fold_constants", &Passes::fold_constants}, {"merge_duplicates", &Passes::merge_duplicates},
    {"fuse_dense", &Passes::fuse_dense},         {"pack_lookups", &Passes::pack_lookups},
    {"work_ahead", &Passes::work_ahead},         {"fuse_loops", &Passes::fuse_loops}};

Job::Train read_train(const Setting& section) {
  section.allow_keys({"batch_size", "max_steps", "epochs", "shuffle_buffer", "early_stopping"});
  Job::Train train{.max_steps = section["max_steps"].maybe_integer(1), .epochs = section["epochs"].maybe_integer(1)};
  train.batch_size = section["batch_size"].maybe_integer(1, kLargestBatch).value_or(train.batch_size);
  train.shuffle_buffer = section["shuffle_buffer"].maybe_integer(0).value_or(train.shuffle_buffer);
  train.early_stopping = read_early_stopping(section["early_stopping"]);
  if (!train.max_steps && !train.epochs) train.epochs = 1;
  return train;
}

Job::Eval read_eval(const Setting& section) {
  section.allow_keys({"batch_size", "steps", "every_steps", "keep_best"});
  Job::Eval eval{.steps = section["steps"].maybe_integer(1),
                 .every_steps = section["every_steps"].maybe_integer(1),
                 .keep_best = read_keep_best(section["keep_best"], KeepBest().keep, {"use"}),
                 .uses_best = section["keep_best"]["use"].boolean_or(false)};
  eval.batch_size = section["batch_size"].maybe_integer(1, kLargestBatch).value_or(eval.batch_size);
  return eval;
}

Job::Exports read_exports(const Setting& section) {
  if (!section.is_map()) return {.final = section.boolean_or(true)};
  section.allow_keys({"best"});
  return {.best = read_keep_best(section["best"], *BestExporterOptions().exports_to_keep)};
}

Passes read_passes(const Setting& section) {
  Passes passes;
  Names names;
  for (const auto& [name, is_on] : kPasses) {
    passes.*is_on = section[name].boolean_or(passes.*is_on);
    names.push_back(name);
  }
  section.allow_keys(names);
  return passes;
}

RunConfig read_config(const Setting& section) {
  section.allow_keys(
      {"tf_random_seed", "save_summary_steps", "save_checkpoints_steps", "save_checkpoints_secs", "keep_checkpoint_max",
       "keep_checkpoint_every_n_hours", "log_step_count_steps", "threads", "passes", "devices", "sync", "timeout_secs",
       "session_config"},
      {"model_dir", "train_distribute", "eval_distribute", "device_fn", "protocol", "experimental_distribute",
       "experimental_max_worker_delay_secs", "session_creation_timeout_secs", "checkpoint_save_graph_def"});
  check_device_names(section["devices"]);
  RunConfig config{.tf_random_seed = section["tf_random_seed"].maybe_seed(),
                   .save_checkpoints_steps = section["save_checkpoints_steps"].maybe_integer(1),
                   .passes = read_passes(section["passes"]),
                   .session_config = read_session_config(section["session_config"])};
  config.save_summary_steps = section["save_summary_steps"].maybe_integer(0).value_or(config.save_summary_steps);
  config.keep_checkpoint_max = section["keep_checkpoint_max"].maybe_integer(0).value_or(config.keep_checkpoint_max);
  config.log_step_count_steps = section["log_step_count_steps"].maybe_integer(0).value_or(config.log_step_count_steps);
  if (const Setting seconds = section["save_checkpoints_secs"]) {
    config.save_checkpoints_secs = seconds.number();
    if (seconds.number() <= 0) seconds.refuse("must be above 0, not {}.", seconds.number());
    if (config.save_checkpoints_steps) seconds.refuse("cannot be set beside save_checkpoints_steps. Remove one.");
  }
  if (const Setting hours = section["keep_checkpoint_every_n_hours"]) {
    config.keep_checkpoint_every_n_hours = hours.number();
    if (hours.number() <= 0) hours.refuse("must be above 0, not {}.", hours.number());
  }
  config.cluster.sync = section["sync"].boolean_or(config.cluster.sync);
  if (const Setting seconds = section["timeout_secs"]) {
    config.cluster.timeout_secs = seconds.number();
    if (seconds.number() <= 0) seconds.refuse("must be above 0, not {}.", seconds.number());
  }
  return config;
}

void check_lists(const Setting& job, const Columns& columns) {
  Names fields = columns.data().label;
  for (const auto& [name, declared] : columns.all()) {
    if (declared.field) fields.push_back(declared.field->source);
    fields.insert(fields.end(), declared.raw_keys.begin(), declared.raw_keys.end());
  }
  for (const Setting& list : job["data"]["lists"].entries()) {
    if (std::ranges::count(fields, list.key()) == 0) {
      list.refuse("is a field that no column reads. {}", suggest(list.key(), fields));
    }
  }
}

}  // namespace

Job read_job(Yaml document) {
  Job job{.document = std::move(document)};
  const Setting root(job.document);
  if (!root.is_map()) {
    root.refuse(
        "must be a YAML map with the keys data, columns and model. reckon train --help shows one. To train on a table, "
        "add --label NAME.");
  }
  if (const int64_t version = root["version"].maybe_integer(1).value_or(kJobVersion); version > kJobVersion) {
    root["version"].refuse("is {}, but this Reckon reads only version {}. Upgrade it.", version, kJobVersion);
  }
  root.allow_keys({"data", "columns", "model", "train", "eval", "export", "run", "version"});

  job.data = read_data(root["data"]);
  Columns columns(root["columns"], job.data);
  check_lists(root, columns);
  job.model = read_model(root, columns);
  job.served = served_fields(job.model.features, columns);
  job.warm_start = read_warm_start(root["model"]["warm_start_from"]);
  job.vocabulary_files = columns.vocabulary_files;
  job.doubts = columns.doubts;
  job.train = read_train(root["train"]);
  job.eval = read_eval(root["eval"]);
  job.exports = read_exports(root["export"]);
  job.config = read_config(root["run"]);
  job.threads = static_cast<int>(root["run"]["threads"].maybe_integer(0, kMostThreads).value_or(0));
  return job;
}

}  // namespace reckon::job
