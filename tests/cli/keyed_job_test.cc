// Keyed tables through the command: in one process, on replicas and on parameter servers.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/files.h"
#include "base/random.h"
#include "cli/workspace.h"
#include "cluster/script.h"
#include "reckon/checkpoint/checkpoint.h"
#include "replicas/mpirun.h"

namespace reckon {
namespace {

using testing::HasSubstr;

constexpr std::string_view kKeyedJob = R"(data: {train: visits.csv, eval: later.csv, label: bought, lists: {seen: "|"}}
columns:
  user: {type: keyed, min_count: 2, max_ids: 60}
  seen: {type: keyed, dtype: int64, max_ids: 40}
  user_vector: {type: embedding, categorical_column: user, dimension: 4}
  seen_vector: {type: embedding, categorical_column: seen, dimension: 4, combiner: sqrtn}
model:
  type: dnn_linear_combined_classifier
  linear_feature_columns: [user]
  dnn_feature_columns: [user_vector, seen_vector]
  dnn_hidden_units: [8]
  dnn_optimizer: {type: adam, learning_rate: 0.01}
train: {batch_size: 48, max_steps: 50}
run: {tf_random_seed: 1}
)";

// Each of 100,000 users mostly buys or mostly does not, and a few make most of the visits.
std::string visits(int64_t count, uint64_t seed) {
  const RandomStream random(seed);
  std::string table = "user,seen,bought\n";
  for (int64_t i = 0; i < count; ++i) {
    const auto draw = [&](int k) { return std::llround(std::pow(1e5, random.uniform(4 * i + k))); };
    const int64_t user = draw(0);
    const bool buys = random.uniform(4 * i + 3) < (RandomStream(0).uniform(user) < 0.5 ? 0.1 : 0.9);
    table += fmt::format("u{},{}|{},{:d}\n", user, draw(1), draw(2), buys);
  }
  return table;
}

class KeyedJob : public Workspace {
 protected:
  KeyedJob() {
    write("visits.csv", visits(9600, 1));
    write("later.csv", visits(3000, 2));
    write("job.yaml", kKeyedJob);
  }

  static std::string train(std::string_view folder, std::string_view flags = "") {
    return fmt::format("reckon train job.yaml --model-dir {} --json {}", folder, flags);
  }

  Outcome train_on_servers(std::string_view flags) const {
    return ok(cluster_script(loopback_cluster({"chief", "worker", "ps", "ps"}), fmt::format(R"(
      run_task() {{ exec {}; }}
      start chief 0; start worker 0; start ps 0; start ps 1
      for task in chief0 worker0 ps0 ps1; do finish $task; done
      cat chief0.out)",
                                                                                            train("cluster", flags))));
  }

  [[nodiscard]] Tensor of_users(const std::string& folder, const std::string& ending) const {
    return load_variable(path(folder), "linear/linear_model/user/weights" + ending);
  }

  // The keys and counts must be the same, and floats near.
  void expect_same_model(const std::string& folder, const std::string& other) const {
    for (const auto& [name, shape] : list_variables(path(folder))) {
      const Tensor ours = load_variable(path(folder), name), theirs = load_variable(path(other), name);
      if (ours.dtype() == DType::kFloat32) {
        EXPECT_THAT(ours.to_vector<float>(), testing::Pointwise(testing::FloatNear(1e-3), theirs.to_vector<float>()))
            << name << " in " << other;
      } else {
        EXPECT_TRUE(ours.to_vector<int64_t>() == theirs.to_vector<int64_t>()) << name << " in " << other;
      }
    }
  }
};

TEST_F(KeyedJob, ATableBeatsAHashedOneOfTheSameMemory) {
  const auto auc = [&](std::string_view column, std::string_view folder) {
    write("job.yaml", fmt::format(R"(data: {{train: visits.csv, eval: later.csv, label: bought}}
columns: {{user: {}, vector: {{type: embedding, categorical_column: user, dimension: 16}}}}
model: {{type: dnn_classifier, feature_columns: [vector], hidden_units: [8], optimizer: {{type: adagrad, learning_rate: 0.2}}}}
train: {{batch_size: 32, epochs: 1}}
run: {{tf_random_seed: 1}}
)",
                                  column));
    return ok(train(folder))["auc"];
  };
  // 200 rows of 16 floats, and as many for Adagrad.
  EXPECT_GT(auc("{type: keyed, min_count: 2, max_bytes: 25600}", "keyed"),
            auc("{type: hash_bucket, hash_bucket_size: 200}", "hashed") + 0.02);
}

TEST_F(KeyedJob, AResumedRunEndsBitForBitAsAnUnbrokenOne) {
  const Outcome whole = ok(train("whole"));
  ok(train("parts", "--set train.max_steps=3") + ";" + train("parts", "--set train.max_steps=31") + ";" +
     train("parts"));
  ok("cmp {whole,parts}/model.ckpt-50.data-00000-of-00001");
  EXPECT_EQ(of_users("whole", "_keys").shape()[0], 60);
  EXPECT_EQ(ok("reckon evaluate parts --json")["auc"], whole["auc"]);
}

TEST_F(KeyedJob, AnExportPredictsAsItsCheckpointAndTheToolsReadBoth) {
  ok(train("model"));
  EXPECT_EQ(ok("reckon predict model/export/final/* --data later.csv").out,
            ok("reckon predict model --data later.csv").out);
  EXPECT_THAT(ok("reckon inspect model/model.ckpt-50").out, HasSubstr("weights_keys"));
  ok("reckon inspect model; reckon inspect model/export/final/*; reckon report model");
  EXPECT_THAT(read("model/report.html"), testing::ContainsRegex(">u[1-9]<"));
}

TEST_F(KeyedJob, AWarmStartUnderALowerCapKeepsTheMostUsedRows) {
  ok(train("old"));
  const std::string once = "--set model.warm_start_from=old --set train.max_steps=1 --set train.batch_size=1 ";
  ok(train("small", once + "--set columns.user.max_ids=10") + ";" +
     train("large", once + "--set columns.user.max_ids=99"));
  const auto keys = of_users("old", "_keys").to_vector<int64_t>(), uses = of_users("old", "_uses").to_vector<int64_t>();
  EXPECT_EQ(of_users("large", "_keys").to_vector<int64_t>(), keys);

  const auto kept = of_users("small", "_keys").to_vector<int64_t>();
  ASSERT_EQ(kept.size(), 10);
  const auto old_weights = of_users("old", "").to_vector<float>(), weights = of_users("small", "").to_vector<float>();
  int unchanged = 0;
  for (size_t i = 0; i < kept.size(); ++i) {
    const auto row = std::ranges::find(keys, kept[i]) - keys.begin();
    EXPECT_LT(std::ranges::count_if(uses, [&](int64_t other) { return other > uses.at(row); }), 10);
    unchanged += weights[i] == old_weights.at(row) ? 1 : 0;
  }
  EXPECT_GE(unchanged, 9);
  EXPECT_TRUE(refuses(train("hashed", "--set 'columns.user={type: hash_bucket, hash_bucket_size: 9}'") + ";" +
                          train("from_hashed", "--set model.warm_start_from=hashed"),
                      {"user", "is not keyed"}));
}

TEST_F(KeyedJob, AFrozenTableThatNothingFillsIsWarnedOf) {
  const auto warns = HasSubstr("no rows and no optimizer");
  const std::string frozen = "--set columns.user_vector.trainable=false --set train.max_steps=1 ";
  const std::string listed =
      R"(--set 'model.warm_start_from={ckpt_to_initialize_from: old, vars_to_warm_start: [dnn]}')";
  EXPECT_THAT(ok(train("old")).err, testing::Not(warns));
  EXPECT_THAT(ok(train("cold", frozen)).err, warns);
  EXPECT_THAT(ok(train("skipped", frozen + "--set model.warm_start_from=old")).err, warns);
  EXPECT_THAT(ok(train("filled", frozen + listed)).err, testing::Not(warns));
}

TEST_F(KeyedJob, DevicesRanksAndSynchronousServersEndAsOneProcess) {
  ok(train("alone"));
  ok(train("devices", "--set 'run.devices=[cpu:0, cpu:1]'"));
  ok(mpirun(2) + train("ranks", "--set train.batch_size=24"));
  train_on_servers("--set run.sync=true --set train.batch_size=24");
  for (const char* folder : {"devices", "ranks", "cluster"}) expect_same_model("alone", folder);
}

TEST_F(KeyedJob, AsynchronousTrainersGoOnFromACheckpoint) {
  const std::string rule = "--set 'model.dnn_optimizer={type: adagrad, learning_rate: 0.2}' ";
  ok(train("cluster", rule + "--set train.max_steps=5"));
  EXPECT_GT(train_on_servers(rule + "--set train.max_steps=150")["auc"], 0.7);
  EXPECT_EQ(of_users("cluster", "_keys").shape()[0], 60);
}

TEST_F(KeyedJob, ThePagesJobAndCommandsRun) {
  const std::string page = read_file(join_path(RECKON_SOURCE_DIR, "docs/keyed.md"));
  const auto block = [&](const std::string& language) {
    const size_t start = page.find("```" + language + '\n') + language.size() + 4;
    return page.substr(start, page.find("```", start) - start);
  };
  write("job.yaml", block("yaml"));
  EXPECT_THAT(ok(block("sh")).out, HasSubstr("embedding_weights_keys"));
}

}  // namespace
}  // namespace reckon
