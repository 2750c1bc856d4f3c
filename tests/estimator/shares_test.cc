#include <algorithm>
#include <random>

#include <sys/stat.h>

#include "base/files.h"
#include "data/row_watcher.h"
#include "estimator/fixture.h"
#include "estimator/inputs.h"
#include "estimator/model_graph.h"

namespace reckon {
namespace {

using Ids = std::vector<int64_t>;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A session with nothing but an input, whose labels are the rows' ids.
class Trainer {
 public:
  explicit Trainer(const Dataset& batches) : context{.session = Session(graph_, {.seed = 3})} {
    const Graph::Scope building(graph_);
    ids_ = batches.get_next().at(1);
  }

  Ids step() { return inputs_of(context.session)[0]->has_next() ? ints(context.session.run(ids_)) : Ids(); }

 private:
  Graph graph_;
  Tensor ids_;

 public:
  RunContext context;
};

// Several of them, as one run of a job.
class Team {
 public:
  Team(const Dataset& batches, const std::optional<TrainingState>& saved, int64_t count, bool in_step)
      : in_step_(in_step) {
    for (int64_t i = 0; i < count; ++i) trainers.push_back(std::make_unique<Trainer>(batches));
    const auto plan = plan_shares(trainers[0]->context, saved, Resume::kKeepingEpochs, count, in_step);
    for (int64_t i = 0; i < count; ++i) seek_inputs(trainers[i]->context, {i, count, in_step}, plan[i]);
  }

  // In step, each has one batch. Otherwise one of them, chosen by `turn`, has.
  Ids step(uint64_t turn = 0) {
    Ids ids;
    for (size_t i = 0; i < trainers.size() && (in_step_ || ids.empty()); ++i) {
      std::ranges::copy(trainers[(turn + i) % trainers.size()]->step(), std::back_inserter(ids));
    }
    std::ranges::sort(ids);
    return ids;
  }

  Ids finish() {
    Ids all;
    for (Ids ids; !(ids = step()).empty();) std::ranges::copy(ids, std::back_inserter(all));
    std::ranges::sort(all);
    return all;
  }

  [[nodiscard]] TrainingState state() const {
    std::vector<Positions> shares;
    shares.reserve(trainers.size());
    for (const auto& trainer : trainers) shares.push_back(positions_of(trainer->context.session));
    return state_of_shares(3, shares, in_step_);
  }

  std::vector<std::unique_ptr<Trainer>> trainers;

 private:
  bool in_step_;
};

class SharesTest : public testing::Test, public Scratch {
 protected:
  ~SharesTest() override { set_log_sink(std::move(sink_)); }

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  // Up to three files. If `is_dirty`, some rows lack their label, have a bad value or are malformed.
  void make_table(int64_t rows, bool is_dirty = false) {
    std::vector<std::string> texts(is_dirty ? 1 + below(3) : 1, "x,id\n");
    for (int64_t id = 0; id < rows; ++id) {
      std::string& text = texts[id * texts.size() / rows];
      text += fmt::format("1,{}\n", id);
      if (is_dirty && id > 2 && below(4) == 0) text += std::array{"1,\n", "x,7\n", "1,7,7\n"}[below(3)];
    }
    files_.clear();
    for (const std::string& text : texts) {
      files_.push_back(path(fmt::format("{}.csv", files_.size())));
      write_file(files_.back(), text);
    }
    options_.max_bad_rows = is_dirty ? 100 : 0;
    options_.holdout = {.fraction = is_dirty && rows > 8 && below(2) == 0 ? 0.25 : 0};
  }

  [[nodiscard]] Dataset batches(int64_t size, std::optional<int64_t> epochs) const {
    const Dataset rows = csv_dataset(files_, options_);
    return repeat_in_shares(buffer_ > 0 ? rows.shuffle(buffer_) : rows, epochs).batch(size);
  }

  [[nodiscard]] Ids each_row(int64_t times) const {
    Ids ids;
    for (const Nest& row : csv_dataset(files_, options_)) ids.insert(ids.end(), times, ints(row.at(1))[0]);
    return ids;
  }

  // Through the file, so that the format is tested too.
  TrainingState stored(const Team& team) {
    write_training_state(path("c"), team.state());
    EXPECT_EQ(read_training_state(path("c")), team.state());
    return read_training_state(path("c")).value_or(TrainingState());
  }

  std::vector<std::string> notices_;
  LogSink sink_ = set_log_sink([this](Severity, std::string_view text) {
    const std::lock_guard lock(mutex_);
    notices_.emplace_back(text);
  });
  std::mutex mutex_;
  std::mt19937_64 random_{6};  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::vector<std::string> files_;
  CsvOptions options_{.fields = {{.name = "x"}, {.name = "id", .dtype = DType::kInt64}}, .label = "id"};
  int64_t buffer_ = 0;
};

TEST_F(SharesTest, EachRowIsTrainedOnceAnEpochThroughStopsAndResumes) {
  for (int trial = 0; trial < 80 && !HasFailure(); ++trial) {
    make_table(1 + below(trial % 4 == 0 ? 4 : 60), /*is_dirty=*/true);
    buffer_ = below(2) * below(30);
    const int64_t epochs = 1 + below(3), size = 1 + below(5);
    int64_t count = 1;
    bool in_step = true;
    std::optional<TrainingState> saved;
    Ids all;
    for (int run = 0; run < 4; ++run) {
      // Only trainers that are not in step must stay as they are.
      if (in_step || count == 1) count = 1 + below(5), in_step = below(2) == 0;
      Team team(batches(size, epochs), saved, count, in_step);
      for (int64_t steps = below(8); steps > 0; --steps) std::ranges::copy(team.step(random_()), back_inserter(all));
      if (run == 3) std::ranges::copy(team.finish(), std::back_inserter(all));
      saved = stored(team);
    }
    std::ranges::sort(all);
    EXPECT_EQ(all, each_row(epochs)) << "trial " << trial;
    // It stays finished in any shape, and one more epoch is one more.
    EXPECT_THAT(Team(batches(size, epochs), saved, 1 + below(5), below(2) == 0).finish(), IsEmpty()) << trial;
    EXPECT_EQ(Team(batches(size, epochs + 1), saved, count, in_step).finish(), each_row(1)) << trial;
    EXPECT_EQ(Team(batches(size, epochs + 1), saved, 1 + below(5), below(2) == 0).finish(), each_row(1)) << trial;
  }
  EXPECT_THAT(notices_, Each(testing::Not(HasSubstr("starts"))));
}

TEST_F(SharesTest, BatchesInStepAreTogetherTheBatchOfOneProcess) {
  for (int trial = 0; trial < 30 && !HasFailure(); ++trial) {
    make_table(1 + below(50), /*is_dirty=*/true);
    buffer_ = below(2) * below(30);
    const int64_t count = 2 + below(3), size = 1 + below(4);
    Team alone(batches(count * size, 3), std::nullopt, 1, false), team(batches(size, 3), std::nullopt, count, true);
    for (Ids expected; !(expected = alone.step()).empty();) {
      ASSERT_EQ(team.step(), expected) << "trial " << trial;
      ASSERT_TRUE(std::ssize(expected) < count || team.state() == alone.state());
    }
    EXPECT_THAT(team.step(), IsEmpty());
  }
}

TEST_F(SharesTest, AnotherNumberOfTrainersStartsTheEarliestOpenEpochAgain) {
  make_table(12);
  Team team(batches(2, 3), std::nullopt, 2, false);
  for (int step = 0; step < 7; ++step) team.trainers[0]->step();  // Into the third epoch.
  for (int step = 0; step < 3; ++step) team.trainers[1]->step();  // To the very end of the first.
  const TrainingState saved = stored(team);
  EXPECT_THAT(read_file(training_state_path(path("c"))), HasSubstr("version 2"));
  EXPECT_EQ(Team(batches(2, 3), saved, 3, false).finish(), each_row(2));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("epoch 2 starts again")));
  EXPECT_EQ(Team(batches(2, 3), saved, 1, false).finish(), each_row(2));

  make_table(20);
  EXPECT_EQ(Team(batches(2, 3), saved, 2, false).finish(), each_row(3));
}

TEST_F(SharesTest, ATrainerGoesBackAndTakesOverWhileAWorkerReadsAhead) {
  make_table(3000);
  buffer_ = 50;
  Team team(batches(4, 2), std::nullopt, 2, false);
  Trainer& trainer = *team.trainers[0];
  Ids all = team.trainers[1]->step();
  for (int round = 0; round < 100; ++round) {
    const Positions before = positions_of(trainer.context.session);
    const Ids ids = trainer.step();
    trainer.step();
    seek_inputs(trainer.context, {0, 2}, before);
    ASSERT_EQ(trainer.step(), ids);
    std::ranges::copy(ids, std::back_inserter(all));
  }
  const Positions lost = positions_of(team.trainers[1]->context.session);
  team.trainers.pop_back();
  std::ranges::copy(team.finish(), std::back_inserter(all));
  seek_inputs(trainer.context, {1, 2}, lost);
  std::ranges::copy(team.finish(), std::back_inserter(all));
  std::ranges::sort(all);
  EXPECT_EQ(all, each_row(2));
}

TEST_F(SharesTest, AlternatingLabelsReachBothTrainers) {
  make_table(200);
  const Ids ids = Team(batches(100, 1), std::nullopt, 2, false).trainers[1]->step();
  EXPECT_NEAR(std::ranges::count_if(ids, [](int64_t id) { return id % 2 == 0; }), 50, 15);
}

TEST_F(SharesTest, FaultsAreCountedOverTheWholeTableAndToldOnce) {
  make_table(1);
  write_file(files_[0], "x,id\n1,0\n1,1\n1,2\n1,3\n1,\n1,\nx,4\nx,5\nx,6\n");
  options_.max_bad_rows = 3;
  EXPECT_THAT(Team(batches(1, 2), std::nullopt, 3, false).finish(), ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr(":8"), HasSubstr(":9"), HasSubstr(":10"), HasSubstr("left out 2 rows")));
  options_.max_bad_rows = 2;
  EXPECT_TRUE(throws([&] { Team(batches(1, 2), std::nullopt, 3, false).finish(); }, {"max_bad_rows"}));
  write_file(files_[0], "x,id\n1,\n");
  EXPECT_TRUE(throws([&] { Team(batches(1, 2), std::nullopt, 3, false); }, {"no rows with a label"}));
}

TEST_F(SharesTest, TheFirstShareShowsItsWatcherTheWholeTable) {
  struct Watcher : RowWatcher {
    void see(const WatchedRow& row) override {
      seen.push_back(row.number);
      wait_for(row.number + 3);
    }
    void end_pass() override {}
    Ids seen;
  };
  make_table(10);
  const auto watcher = std::make_shared<Watcher>();
  const Dataset rows = repeat_in_shares(csv_dataset(files_, options_, watcher), 1);
  EXPECT_EQ(Team(rows.batch(2), std::nullopt, 4, false).finish(), each_row(1));
  EXPECT_THAT(watcher->seen, ElementsAre(0, 3, 6, 9));
}

TEST_F(SharesTest, APipeOrAnotherFileThanTheChiefsIsRefused) {
  make_table(10);
  Trainer chief(batches(2, 1));
  const auto plan = plan_shares(chief.context, std::nullopt, Resume::kKeepingEpochs, 2, false);
  make_table(11);
  Trainer worker(batches(2, 1));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { seek_inputs(worker.context, {1, 2}, plan[1]); }, {"not the chief's"}));

  files_.push_back(path("pipe"));
  ASSERT_EQ(mkfifo(files_.back().c_str(), 0600), 0);
  EXPECT_TRUE(throws([&] { Team(batches(2, 1), std::nullopt, 2, true); }, {"is a pipe", "2 trainers"}));
}

TEST_F(SharesTest, AUsersInputIsNeverSplitAndMayDifferBetweenTrainers) {
  make_table(40);
  const Dataset own = csv_dataset(files_, options_).shuffle(40).batch(10).prefetch(2);
  Team team(own, std::nullopt, 2, true);
  EXPECT_FALSE(inputs_are_split(team.trainers[0]->context.session));
  EXPECT_TRUE(inputs_are_split(Trainer(batches(1, 1)).context.session));
  Ids first = team.trainers[0]->step();
  const Ids second = team.trainers[1]->step();
  EXPECT_EQ(first, Team(own, std::nullopt, 1, false).trainers[0]->step());
  EXPECT_NE(first, second);
  Ids all = Team(own, stored(team), 3, true).finish();
  for (const Ids& ids : {first, second}) std::ranges::copy(ids, std::back_inserter(all));
  std::ranges::sort(all);
  EXPECT_EQ(all, each_row(3));

  const auto plan = plan_shares(team.trainers[0]->context, std::nullopt, Resume::kIfSame, 2, false);
  Trainer sharded(csv_dataset(files_, options_).shard(2, 1).batch(2));
  seek_inputs(sharded.context, {1, 2}, plan[1]);
  EXPECT_THAT(sharded.step(), ElementsAre(1, 3));
  EXPECT_THAT(notices_, IsEmpty());
}

}  // namespace
}  // namespace reckon
