#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::Pair;

class SaverTest : public testing::Test {
 protected:
  Scratch scratch;
  const std::string path = scratch.path("fit/line");
  const Variable w{constant<float>({1, 2}), {"w"}};
  const Variable step{int64_t{7}, {"step", VariableRole::kState}};
};

TEST_F(SaverTest, RestoresEagerVariables) {
  const Saver saver({.var_list = {w, step}});
  EXPECT_EQ(saver.save(path, {.global_step = step}), path + "-7");
  w.assign(zeros({2}));
  step.assign(0);
  saver.restore(scratch.path("fit"));
  EXPECT_THAT(floats(w), ElementsAre(1, 2));
  EXPECT_EQ(step.read().item<int64_t>(), 7);
}

TEST_F(SaverTest, RestoresIntoANewGraphWithoutInitializing) {
  const auto session_of = [](float initial, const std::function<void(Session&, const Variable&)>& use) {
    const Graph graph;
    const Graph::Scope building(graph);
    const Variable x = get_variable("x", {}, {.initializer = constant_initializer(initial)});
    const Variable total(0.0, {"total", VariableRole::kLocal}), rate(initial, {"rate", VariableRole::kSetting});
    Session session(graph);
    use(session, x);
    EXPECT_EQ(session.run(rate.read()).tensor().item<float>(), initial);
  };
  session_of(3, [&](Session& session, const Variable&) {
    EXPECT_TRUE(throws<FailedPrecondition>([&] { Saver().save(session, path); }, {"no value", "initialize_variables"}));
    session.initialize_variables();
    EXPECT_TRUE(throws<FailedPrecondition>([&] { Saver().save(path); }, {"belongs to a graph", "Session"}));
    EXPECT_TRUE(throws([&] { Saver().save(Session(Graph()), path); }, {"not in this session's graph"}));
    EXPECT_EQ(Saver().save(session, path, {.global_step = Tensor(2) + 3}), path + "-5");
  });
  EXPECT_THAT(list_variables(path + "-5"), ElementsAre(Pair("rate", Shape{}), Pair("x", Shape{})));
  session_of(9, [&](Session& session, const Variable& x) {
    Saver().restore(session, path + "-5");
    EXPECT_EQ(session.run(x.read()).tensor().item<float>(), 3);
  });
}

TEST_F(SaverTest, AMapGivesTheStoredNames) {
  const Variable words(constant<std::string>({"a", "bc"}));
  const CheckpointReader reader = load_checkpoint(Saver({.var_list = {{"old/w", w}, {"words", words}}}).save(path));
  EXPECT_FALSE(reader.has_tensor("w"));
  EXPECT_THAT(strings(reader.get_tensor("words")), ElementsAre("a", "bc"));
  EXPECT_THAT(reader.get_variable_to_dtype_map(),
              ElementsAre(Pair("old/w", DType::kFloat32), Pair("words", DType::kString)));
  const Variable other(zeros({2}));
  Saver({.var_list = {{"old/w", other}}}).restore(path);
  EXPECT_THAT(floats(other), ElementsAre(1, 2));
}

TEST_F(SaverTest, RotationSurvivesARestartAndSparesOtherStems) {
  EXPECT_FALSE(get_checkpoint_state(scratch.path("fit")));
  const std::string best = Saver({.var_list = {w}}).save(path + "-best", {.global_step = 1});
  for (const int number : {1, 2}) Saver({.var_list = {w}, .max_to_keep = 2}).save(path, {number});
  const Saver saver({.var_list = {w}, .max_to_keep = 2});
  EXPECT_THAT(saver.last_checkpoints(), ElementsAre());
  saver.save(path, {3});
  EXPECT_THAT(saver.last_checkpoints(), ElementsAre(path + "-2", path + "-3"));
  const CheckpointState state = get_checkpoint_state(scratch.path("fit")).value();
  EXPECT_EQ(state.model_checkpoint_path, path + "-3");
  EXPECT_THAT(state.all_model_checkpoint_paths, ElementsAre(best, path + "-2", path + "-3"));
  EXPECT_TRUE(throws<NotFound>([&] { saver.restore(path + "-1"); }, {"line-1"}));
}

TEST_F(SaverTest, ACheckpointThatStaysForGoodLeavesOnlyTheList) {
  const Saver saver({.var_list = {w}, .max_to_keep = 1, .keep_checkpoint_every_n_hours = 0});
  for (const int number : {1, 2, 3}) saver.save(path, {number});
  EXPECT_THAT(saver.last_checkpoints(), ElementsAre(path + "-3"));
  EXPECT_THAT(floats(load_variable(path + "-2", "w")), ElementsAre(1, 2));
}

TEST_F(SaverTest, RestoringIsAllOrNothing) {
  Saver({.var_list = {step, w}}).save(path);
  step.assign(0);
  const Variable wider(zeros({3}), {"w"}), renamed(zeros({2}), {"ww"});
  EXPECT_TRUE(throws<FailedPrecondition>([&] { Saver({.var_list = {step, wider}}).restore(path); },
                                         {"\"w\" is float32 [3]", "float32 [2]", path}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { Saver({.var_list = {step, renamed}}).restore(path); },
                                         {"has no \"ww\"", "Did you mean \"w\""}));
  std::string bytes = scratch.read("fit/line.data-00000-of-00001");
  bytes.back() ^= 1;
  scratch.write("fit/line.data-00000-of-00001", bytes);
  EXPECT_TRUE(throws<DataLoss>([&] { Saver({.var_list = {step, w}}).restore(path); }, {"checksum"}));
  EXPECT_EQ(step.read().item<int64_t>(), 0);
}

TEST_F(SaverTest, WrongArgumentsAreRefused) {
  EXPECT_TRUE(throws([&] { Saver({.var_list = Variables()}); }, {"no variables to save"}));
  EXPECT_TRUE(throws([&] { Saver({.var_list = {{"a", w}, {"a", step}}}); }, {"Two variables", "\"a\""}));
  EXPECT_TRUE(throws([&] { Saver({.var_list = {w}, .max_to_keep = -1}); }, {"max_to_keep is -1"}));
  const Saver saver({.var_list = {w}});
  EXPECT_TRUE(throws([&] { saver.save(scratch.path("fit/")); }, {"is a folder", "fit/model.ckpt"}));
  EXPECT_TRUE(throws([&] { saver.save(path, {.global_step = w}); }, {"one integer", "[1, 2]"}));
  EXPECT_TRUE(throws([&] { saver.save(path, {.global_step = -1}); }, {"not negative", "-1"}));
}

}  // namespace
}  // namespace reckon
