// A model and a schedule for a table of a given size.
//
// Training goes in rounds. In each the rates fall to nearly nothing, so that the evaluation at its end sees a settled
// model. The first rounds train only the linear part, so the best checkpoint is never worse than a linear model.

#include <algorithm>
#include <cmath>

#include "job/infer/infer.h"

namespace reckon::job {
namespace {

struct ModelSize {
  int64_t fewest_rows;
  int64_t batch_size;
  double dnn_rate;
  const char* hidden_units;
  double dropout;
  int64_t shortest_round;  // In steps.
  int64_t most_rounds;
};

constexpr ModelSize kModelSizes[] = {{500'000, 512, 0.005, "[256, 128]", 0, 200, 30},
                                     {100'000, 256, 0.005, "[128, 64]", 0, 200, 30},
                                     {10'000, 128, 0.005, "[128, 64]", 0, 200, 30},
                                     {1'000, 64, 0.005, "[64, 32]", 0.1, 100, 30},
                                     {kFewestRowsForNetwork, 32, 0.003, "[32]", 0.3, 100, 12},
                                     {0, 32, 0, "", 0, 100, 4}};

constexpr int64_t kRoundsOfPatience = 6;
constexpr int64_t kLongRound = 2000;  // Steps.
constexpr int64_t kMostShuffledRows = 100'000;
constexpr int64_t kShuffledBytes = 32 << 20;
constexpr int64_t kShuffledBytesIfSorted = 1 << 30;

// An evaluation reads the whole table to find its rows, so an epoch has four at most.
int64_t steps_in_round(const ModelSize& size, int64_t rows) {
  const int64_t epoch = rows / size.batch_size;
  const int64_t steps = std::max(size.shortest_round, std::min(epoch, std::max(kLongRound, epoch / 4)));
  return (steps + 5) / 10 * 10;
}

std::string falling_rate(double rate, int64_t round) {
  return fmt::format(
      "{{type: cosine_decay_restarts, initial_learning_rate: {}, first_decay_steps: {}, t_mul: 1, m_mul: 0.9}}", rate,
      round);
}

// A small table's round is many epochs. With few rows for each weight, only a low rate keeps that from overfitting.
double linear_rate(int64_t rows, const Inputs& inputs) {
  return rows < 10'000 && rows < 20 * inputs.linear_weights ? 0.1 : 0.3;
}

double choose_holdout(Draft& draft, int64_t rows, bool has_eval) {
  if (!has_eval) {
    draft.put("data", "holdout", "0.2", "Not trained on: for early stopping, and for the metrics");
    return 0.2;
  }
  if (rows < kFewestRowsForNetwork) return 0;  // So few could not tell one checkpoint from another.
  const double fraction = rows < 1000 ? 0.15 : rows < 500'000 ? 0.1 : 0.05;
  draft.put("data", "holdout", fmt::to_string(fraction), "Not trained on: for early stopping");
  return fraction;
}

void write_shuffling(Draft& draft, const profile::Table& table) {
  const int64_t row_bytes = table.bytes / table.rows + 8 * std::ssize(table.fields) + 48;
  const int64_t usual = std::min({table.rows, kMostShuffledRows, std::max<int64_t>(kShuffledBytes / row_bytes, 1000)});
  if (usual == table.rows || table.fields[*table.label].orderliness < 0.1) {
    draft.put("train", "shuffle_buffer", std::to_string(usual));
    return;
  }
  const int64_t rows = std::min(table.rows, kShuffledBytesIfSorted / row_bytes);
  draft.put("train", "shuffle_buffer", std::to_string(rows),
            fmt::format("About {}, since the order of the rows goes with the label",
                        format_bytes(static_cast<double>(rows * row_bytes))));
  if (rows < table.rows) {
    warn(
        "The order of the rows goes with the label, and they are too many to shuffle in memory. Shuffle the table, or "
        "raise train.shuffle_buffer.");
  }
}

}  // namespace

void write_training(Draft& draft, const profile::Table& table, const Target& target, const Inputs& inputs,
                    bool has_eval) {
  const bool has_network = inputs.has_network;
  const ModelSize& size =
      *std::ranges::find_if(kModelSizes, [&](const ModelSize& s) { return table.rows >= s.fewest_rows; });
  const double holdout = choose_holdout(draft, table.rows, has_eval);
  const int64_t round = steps_in_round(size, std::llround(static_cast<double>(table.rows) * (1 - holdout)));

  const std::string head = target.task == Task::kClassification ? "classifier" : "regressor";
  draft.put("model", "type", (has_network ? "dnn_linear_combined_" : "linear_") + head, target.reason);
  // The accumulator is that of some dozens of rows, so a rare category's weight grows slowly.
  const double accumulator = 10.0 / static_cast<double>(size.batch_size * size.batch_size);
  draft.put("model", has_network ? "linear_optimizer" : "optimizer",
            fmt::format("{{type: adagrad, initial_accumulator_value: {:.5f}, learning_rate: {}}}", accumulator,
                        falling_rate(linear_rate(table.rows, inputs), round)));
  const int64_t start = !has_network ? 0 : round >= 2 * size.shortest_round ? round : 2 * round;
  if (has_network) {
    draft.put("model", "dnn_optimizer",
              fmt::format("{{type: lazy_adam, learning_rate: {}}}", falling_rate(size.dnn_rate, round)));
    draft.put("model", "dnn_hidden_units", size.hidden_units);
    if (size.dropout > 0) draft.put("model", "dnn_dropout", fmt::to_string(size.dropout));
    draft.put("model", "dnn_start_step", std::to_string(start), "Until then the linear part trains alone");
  }

  draft.put("train", "batch_size", std::to_string(size.batch_size));
  write_shuffling(draft, table);
  draft.put("train", "max_steps", std::to_string(size.most_rounds * round));
  if (holdout > 0) {
    draft.put("train", "early_stopping", fmt::format("{{metric: average_loss, patience: {}}}", kRoundsOfPatience));
    draft.put("eval", "every_steps", std::to_string(round), "Each time that the rates have fallen");
    draft.put("eval", "keep_best", "{metric: average_loss, use: true}", "The best checkpoint is the model");
  }
  draft.put("run", "tf_random_seed", "1");
  if (round < 1000) draft.put("run", "save_summary_steps", "20", "For the learning curve");
}

}  // namespace reckon::job
