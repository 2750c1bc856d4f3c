#include <filesystem>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A checkpoint of made-up values, saved before the graph is opened.
struct Pretrained {
  Pretrained() {
    const auto row = [](const std::vector<float>& values) { return Variable(constant(values)); };
    Saver({.var_list = {{"net/kernel", Variable(constant<float>({1, 2, 3, 4, 5, 6}, {3, 2}))},
                        {"net/bias", row({7, 8})},
                        {"net/norm/gamma", row({2})},
                        {"net/norm/moving_mean", row({3})},
                        {"logits/bias", row({9})}}})
        .save(folder + "/model", {1});
  }

  Scratch scratch;
  const std::string folder = scratch.path("old");
  CapturedLog log;
};

class WarmStartTest : public Pretrained, public GraphTest {
 protected:
  static Variable make(const std::string& name, const Shape& shape, VariableRole role = VariableRole::kTrainable) {
    return get_variable(name, shape, {.initializer = zeros_initializer(), .role = role});
  }
  std::vector<float> value(const Variable& variable) { return floats(run(variable.read())); }
  std::vector<std::string> loaded(const VarsToWarmStart& choice) { return warm_start({folder, choice}).loaded; }

  const Variable kernel = make("net/kernel", {3, 2}), bias = make("net/bias", {2}), gamma = make("net/norm/gamma", {1});
  const Variable mean = make("net/norm/moving_mean", {1}, VariableRole::kState), top = make("logits/bias", {1});
};

TEST_F(WarmStartTest, LoadsTheTrainableVariablesAndReportsTheRest) {
  const WarmStartResult result = warm_start({folder});
  EXPECT_EQ(result.checkpoint, folder + "/model-1");
  EXPECT_THAT(result.skipped, ElementsAre("net/norm/moving_mean"));
  EXPECT_THAT(log.text(), HasSubstr("loaded 4 (net/kernel, net/bias, net/norm/gamma, logits/bias), skipped 1"));
  EXPECT_THAT(log.text(), HasSubstr("leaves batch-norm statistics behind"));
  EXPECT_THAT(value(bias), ElementsAre(7, 8));
  EXPECT_THAT(value(mean), ElementsAre(0));
}

TEST_F(WarmStartTest, AListReachesStatisticsAndOtherLayersNeedNone) {
  EXPECT_THAT(loaded("logits"), ElementsAre("logits/bias"));
  EXPECT_THAT(loaded({"net/norm/gamma", ".*/moving_(mean|variance)"}),
              ElementsAre("net/norm/gamma", "net/norm/moving_mean"));
  EXPECT_THAT(log.text(), Not(HasSubstr("batch-norm")));
  EXPECT_THAT(value(mean), ElementsAre(3));
  EXPECT_THAT(value(bias), ElementsAre(0, 0));
}

TEST_F(WarmStartTest, PatternsMatchAsInTensorFlow) {
  EXPECT_THAT(loaded(".*bias:0$"), ElementsAre("net/bias", "logits/bias"));
  EXPECT_THAT(loaded("net/k|logits"), ElementsAre("net/kernel", "logits/bias"));
  EXPECT_THAT(loaded("^(?!.*(norm|logits))"), ElementsAre("net/kernel", "net/bias"));
  EXPECT_THAT(loaded({top, mean}), ElementsAre("logits/bias", "net/norm/moving_mean"));
}

TEST_F(WarmStartTest, WhatMatchesNothingIsAnError) {
  EXPECT_TRUE(throws([&] { loaded("kernel"); }, {"\"kernel\" matches no variable", "net/kernel"}));
  EXPECT_TRUE(throws([&] { loaded({"net/bias", "net/kernal"}); }, {"Did you mean \"net/kernel\""}));
  EXPECT_TRUE(throws([&] { loaded(".*moving"); }, {"no trainable variable", "list", "moving_mean"}));
  EXPECT_TRUE(throws([&] { loaded("*"); }, {"not a regular expression"}));
  EXPECT_TRUE(throws([&] { loaded("(?!net"); }, {"not a regular expression"}));
  EXPECT_TRUE(throws([&] { loaded(std::nullopt); }, {"chooses no variable"}));
  EXPECT_TRUE(throws([&] { warm_start({folder, "net", {}, {{"logits/bias", "x"}}}); }, {"does not choose"}));
  EXPECT_TRUE(throws([&] { warm_start({folder, "net", {{"net/kernal", {}}}}); },
                     {"var_name_to_vocab_info", "Did you mean \"net/kernel\""}));
  EXPECT_TRUE(throws<NotFound>([&] { warm_start({scratch.path("none")}); }, {"no checkpoint", "none"}));
}

TEST_F(WarmStartTest, AVariableThatDoesNotFitChangesNothing) {
  const Variable wide = make("wide", {4, 2});
  EXPECT_TRUE(throws<NotFound>([&] { warm_start({folder}); }, {"no tensor \"wide\"", "model-1"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { warm_start({folder, ".*", {}, {{"wide", "net/kernel"}}}); },
                                         {"\"wide\"", "[4, 2]", "[3, 2]", "VocabInfo"}));
  EXPECT_THAT(value(bias), ElementsAre(0, 0));
}

TEST_F(WarmStartTest, TermsMoveToTheirNewPlacesAlongEitherAxis) {
  const std::string old_terms = scratch.write("old.txt", "tea\nrice\noil\n");
  const std::string new_terms = scratch.write("new.txt", "\xEF\xBB\xBFoil\r\nhoney\r\ntea\r\nrice\r\n");
  const Variable rows = make("rows", {4, 2}), columns = make("columns", {3, 4});
  warm_start({folder,
              std::nullopt,
              {{"rows", {new_terms, 3, 1, old_terms, -1, ones_initializer()}},
               {"columns", {.new_vocab = new_terms, .old_vocab = old_terms, .old_vocab_size = 2, .axis = 1}}},
              {{"rows", "net/kernel"}, {"columns", "net/kernel"}}});
  EXPECT_THAT(value(rows), ElementsAre(5, 6, 1, 1, 1, 2, 1, 1));
  EXPECT_THAT(value(columns), ElementsAre(0, 0, 1, 2, 0, 0, 3, 4, 0, 0, 5, 6));
  EXPECT_THAT(value(bias), ElementsAre(0, 0));

  const auto remap = [&](const VocabInfo& vocab) { warm_start({folder, std::nullopt, {{"net/kernel", vocab}}}); };
  EXPECT_TRUE(throws([&] { remap({new_terms, 4, 0, old_terms}); }, {"4 new terms", "[3, 2]"}));
  EXPECT_TRUE(throws([&] { remap({new_terms, 9, 0, old_terms}); }, {"new.txt has 4 terms", "new_vocab_size"}));
  EXPECT_TRUE(throws([&] { remap({.new_vocab = new_terms, .old_vocab = old_terms, .axis = 2}); }, {"axis 2"}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { remap({new_terms, 3, 0, new_terms}); }, {"old_vocab_size"}));
}

TEST_F(WarmStartTest, AnAssignmentMapTakesNamesVariablesAndScopes) {
  const Variable a = make("a", {2}), b = make("b", {1}), c = make("c/gamma", {1}), d = make("d/logits/bias", {1});
  init_from_checkpoint(folder, {{"net/bias", "a"}, {"logits/bias", b}, {"net/norm/", "c/"}, {"/", "d/"}});
  EXPECT_THAT(value(a), ElementsAre(7, 8));
  EXPECT_THAT(value(b), ElementsAre(9));
  EXPECT_THAT(value(c), ElementsAre(2));
  EXPECT_THAT(value(d), ElementsAre(9));
  EXPECT_TRUE(throws([&] { init_from_checkpoint(folder, {{"net/", "nte/"}}); }, {"\"nte/\"", "no such scope"}));
  EXPECT_TRUE(throws([&] { init_from_checkpoint(folder, {{"net", "net/"}}); }, {"end both with a slash"}));
  EXPECT_TRUE(throws([&] { init_from_checkpoint(folder, std::map<std::string, std::string>{{"x", "net/bais"}}); },
                     {"Did you mean \"net/bias\""}));
}

TEST_F(WarmStartTest, NothingIsReadForVariablesThatAreRestoredInstead) {
  run(bias.read());
  const std::string own = Saver().save(session, scratch.path("own"));
  EXPECT_EQ(init_from_checkpoint(folder, {{"/", "/"}}).loaded.size(), 5);
  std::filesystem::resize_file(folder + "/model-1.data-00000-of-00001", 0);
  Session resumed(graph);
  Saver().restore(resumed, own);
  resumed.initialize_variables();
  EXPECT_THAT(floats(resumed.run(bias.read())), ElementsAre(0, 0));
  EXPECT_TRUE(throws<DataLoss>([&] { Session(graph).initialize_variables(); }, {"model-1.data"}));
}

TEST(WarmStart, AssignsEagerVariablesAtOnce) {
  const Pretrained old;
  const Variable bias(zeros({2}), {"net/bias"}), other(zeros({1}));
  warm_start({old.folder, {bias}});
  init_from_checkpoint(old.folder, {{"logits/bias", other}});
  EXPECT_THAT(floats(bias), ElementsAre(7, 8));
  EXPECT_THAT(floats(other), ElementsAre(9));
}

TEST(WarmStart, AModelFunctionNeedsTheOldCheckpointOnlyOnce) {
  const Pretrained old;
  const FeatureColumn column = embedding_column(categorical_column_with_identity("id", 3), 2,
                                                {.ckpt_to_load_from = old.folder, .tensor_name_in_ckpt = "net/kernel"});
  const auto model_fn = [&](const Nest& features, const Nest&, Mode, const HParams&) -> EstimatorSpec {
    const Tensor y = input_layer(features, {column}) + get_variable("top/bias", {2});
    init_from_checkpoint(old.folder, {{"net/", "top/"}});
    const Tensor loss = reduce_sum(y);
    return {.predictions = y, .loss = loss, .train_op = SGD({.learning_rate = 1}).minimize(loss, global_step())};
  };
  const auto input = [] { return Nest{{"id", constant<int64_t>({1})}}; };
  const Estimator model(model_fn, {old.scratch.path("new")});
  model.train(input, {.steps = 1});
  std::filesystem::remove_all(old.folder);
  model.train(input, {.steps = 1});
  EXPECT_THAT(floats(*model.predict(input).begin()), ElementsAre(3 + 7 - 4, 4 + 8 - 4));
}

}  // namespace
}  // namespace reckon
