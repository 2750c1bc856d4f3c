// What --help says below each command's options.
#pragma once

namespace reckon::cli {

inline constexpr const char* kOverview = R"(Examples:
  reckon train customers.csv --label churned --model-dir model
  reckon init customers.csv --label churned > job.yaml
  reckon train job.yaml --model-dir model
  reckon evaluate model --data test.csv
  reckon predict model --data new.csv --keep id --output scores.csv
  reckon export model --to exports/churn
  reckon forecast sales.csv --time month --horizon 12

reckon COMMAND --help describes a command, and docs/job-file.md the job file.

Exit codes: 0 done, 1 bad input, 2 wrong usage, 130 and 143 stopped by a signal,
138 a task of the cluster was lost.)";

inline constexpr const char* kInitExamples = R"(Examples:
  reckon init customers.csv --label churned > job.yaml
  reckon init 'parts/*.parquet' --label stars --task regression
  reckon init sales.csv --label total --set data.date_order=day_first

It reads the table once, and prints the job that reckon train TABLE would run,
with the reasons for each choice. Edit it, and give it to reckon train.)";

inline constexpr const char* kTrainExamples = R"(Examples:
  reckon train customers.csv --label churned --model-dir model
  reckon train houses.parquet --label price --eval test.parquet --model-dir model
  reckon train job.yaml --model-dir model
  reckon train job.yaml --model-dir model --set train.max_steps=50000
  reckon train job.yaml --model-dir wide --set 'model.hidden_units=[256, 128]'

With --label, the job is inferred from the table: reckon init prints it.

max_steps and epochs are totals for the folder. Ctrl-C saves a checkpoint, and
the same command goes on from there.

A small job file:
  data: {train: train.csv, eval: test.csv, label: churned}
  columns:
    age: {type: numeric, transform: standardize}
    plan: {type: hash_bucket, hash_bucket_size: 100}
  model:
    type: linear_classifier
    feature_columns: [age, plan]
    label_vocabulary: [no, yes]
  train: {epochs: 5})";

inline constexpr const char* kLaunchExamples = R"(Examples:
  reckon launch job.yaml --model-dir model --workers 3 --ps 2
  reckon launch job.yaml --model-dir model --evaluator --set run.sync=true
  reckon launch customers.csv --label churned --model-dir model

It runs reckon train as a chief, as each worker and as each parameter server,
on 127.0.0.1. Each line of their logs starts with the task's name, and the
results are the chief's. Ctrl-C saves a checkpoint and stops them all.)";

inline constexpr const char* kEvaluateExamples = R"(Examples:
  reckon evaluate model
  reckon evaluate model --data test.csv --json
  reckon evaluate folder-from-tensorflow --job job.yaml)";

inline constexpr const char* kPredictExamples = R"(Examples:
  reckon predict model --data new.csv
  reckon predict model --data new.csv --keep id --output scores.jsonl
  reckon predict model/export/final --data new.csv

The table need not have the label. No row is dropped: a bad one is an error.
An export also takes a TFRecord file of Examples. Of a folder of numbered
exports, the newest is used.)";

inline constexpr const char* kExportExamples = R"(Examples:
  reckon export model --to exports/churn
  reckon export folder-from-tensorflow --job job.yaml --to exports/churn

It writes a SavedModel to BASE/VERSION, and prints that path. reckon predict,
reckon serve, TensorFlow and TF Serving can all load it. Its signatures are
TensorFlow's, which take tf.Example, and raw:predict, which takes the fields.)";

inline constexpr const char* kServeExamples = R"(Examples:
  reckon serve model/export/final --name churn --port 8501
  curl localhost:8501/v1/models/churn/metadata
  curl localhost:8501/v1/models/churn:predict \
    -d '{"instances": [{"age": 61, "plan": "basic"}]}'

It serves the highest version in BASE, and turns to a new one when that appears.
SIGTERM and Ctrl-C let the requests in flight finish. See docs/serving.md.)";

inline constexpr const char* kReportExamples = R"(Examples:
  reckon report model
  reckon report model --data test.csv --output test.html

It writes DIR/report.html, which needs no other file, and prints that path. The
page shows how well the model predicts, which fields and values matter, how
training went, and what the columns hold. See docs/report.md.)";

inline constexpr const char* kForecastExamples = R"(Examples:
  reckon forecast sales.csv --time month --horizon 12
  reckon forecast load.csv --time hour --value mw --horizon 48 --output next.csv
  reckon forecast no-header.csv --time column_1 --horizon 100 --json

It finds the step, the seasons and the scale, and blends the models that fit
best. It prints the mean and an interval for each future time as CSV, and on
standard error a backtest beside the seasonal-naive forecast. The plot goes to
forecast.html, or beside --output. See docs/timeseries.md.)";

inline constexpr const char* kInspectExamples = R"(Examples:
  reckon inspect train.csv
  reckon inspect train.tfrecord.gz --json
  reckon inspect model
  reckon inspect model/eval
  reckon inspect model/export/final

It goes by content, and reads all of it. Damage is an error that gives the place.)";

inline constexpr const char* kCompletionExamples = R"(Examples:
  source <(reckon completion bash)    # in ~/.bashrc
  source <(reckon completion zsh)     # in ~/.zshrc, after compinit
  reckon completion fish | source     # in ~/.config/fish/config.fish)";

}  // namespace reckon::cli
