#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "base/files.h"
#include "base/messages.h"
#include "estimator/export.h"
#include "estimator/fixture.h"
#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const ServingInputReceiverFn kRaw = build_raw_serving_input_receiver_fn({{"x", {DType::kFloat32, {-1}}}});
const ServingInputReceiverFn kParsing = build_parsing_serving_input_receiver_fn({{"x", FixedLenFeature{}}});

Tensor examples_of(const std::vector<float>& xs) {
  std::vector<std::string> records;
  records.reserve(xs.size());
  for (const float x : xs) records.push_back(Example{{"x", FloatList{x}}}.serialize());
  return constant(records);
}

void offer_all_kinds(EstimatorSpec& spec, Mode) {
  spec.export_outputs = {{kDefaultSignatureKey, RegressionOutput{spec.predictions}},
                         {"sign", ClassificationOutput{.scores = expand_dims(sigmoid(spec.predictions), 1)}},
                         {"both", PredictOutput{{{"y", spec.predictions}, {"twice", spec.predictions.tensor() * 2}}}}};
}

class Export : public LineTest {
 protected:
  Estimator trained(const std::function<void(EstimatorSpec&, Mode)>& change = {}) {
    const Estimator estimator = make({}, line_model_with(change));
    estimator.train(for_ever, {.max_steps = 300});
    return estimator;
  }

  const Nest three = {{"x", constant<float>({0, 1, -2})}};
  const std::vector<float> on_the_line = {1, 3, -3};
};

TEST_F(Export, HasTfsFilesAndNeedsNothingElse) {
  const std::string folder = trained().export_saved_model(path("exports"), kRaw);
  EXPECT_THAT(list("exports"), ElementsAre(testing::MatchesRegex("[0-9]{10}")));
  EXPECT_THAT(list_folder(folder), ElementsAre("assets.extra", "saved_model.pb", "variables"));
  EXPECT_THAT(keys_of(LoadedExport(folder).variables()), ElementsAre("b", "global_step", "w"));

  std::filesystem::remove_all(path("model"));
  std::filesystem::rename(folder, path("moved"));
  const Predictor predictor(path("moved"));
  std::filesystem::remove_all(path("moved"));
  EXPECT_THAT(floats(predictor(three).at("output")), near(on_the_line, 1e-3));
}

TEST_F(Export, IsAsReadableAsOtherNewFolders) {
  const mode_t outer = umask(022);
  const std::string folder = trained().export_saved_model(path("exports"), kRaw);
  umask(outer);
  EXPECT_EQ(std::filesystem::status(folder).permissions(), std::filesystem::perms(0755));
}

TEST_F(Export, VersionsRiseEvenWithinASecondOrBehindTheClock) {
  const Estimator estimator = trained();
  std::vector<std::jthread> writers;
  writers.reserve(4);
  for (int i = 0; i < 4; ++i) writers.emplace_back([&] { estimator.export_saved_model(path("exports"), kRaw); });
  writers.clear();
  EXPECT_EQ(list("exports").size(), 4);
  make_folder(path("exports/99999999999"));
  EXPECT_EQ(estimator.export_saved_model(path("exports"), kRaw), path("exports/100000000000"));
  EXPECT_EQ(Predictor(path("exports")).export_dir(), path("exports/100000000000"));
}

TEST_F(Export, TakesTheCheckpointThatItIsGiven) {
  const std::string folder =
      trained().export_saved_model(path("e"), kRaw, {.checkpoint_path = path("model/model.ckpt-0")});
  EXPECT_EQ(LoadedExport(folder).variables().at("global_step").number<int64_t>(), 0);
  EXPECT_TRUE(throws<NotFound>([&] { Estimator(line_model_with(), {path("new")}).export_saved_model(path("f"), kRaw); },
                               {"checkpoint"}));
  EXPECT_FALSE(path_exists(path("f")));
}

TEST_F(Export, ExamplesGetEveryKindOfSignature) {
  const Predictor predictor(trained(offer_all_kinds).export_saved_model(path("e"), kParsing));
  const SignatureDefs& signatures = predictor.signatures();
  EXPECT_THAT(keys_of(signatures), ElementsAre("both", "serving_default", "sign"));
  EXPECT_EQ(signatures.at("sign").method_name, kClassifyMethod);
  EXPECT_EQ(signatures.at("sign").inputs.at("inputs").name, "input_example_tensor:0");
  EXPECT_EQ(signatures.at("both").inputs.at("examples").name, "input_example_tensor:0");
  EXPECT_EQ(signatures.at("sign").outputs.at("scores").shape, (Shape{-1, 1}));

  const Tensor examples = examples_of({0, 1, -2});
  EXPECT_THAT(floats(predictor(examples).at("outputs")), near(on_the_line, 1e-3));
  EXPECT_THAT(floats(predictor({{"examples", examples}}).at("twice")), near({2, 6, -6}, 1e-3));
  EXPECT_THAT(predictor(examples, "sign").keys(), ElementsAre("scores"));
}

TEST_F(Export, RawFeaturesGetOnlyThoseThatPredict) {
  const Predictor predictor(trained(offer_all_kinds).export_saved_model(path("e"), kRaw));
  EXPECT_THAT(keys_of(predictor.signatures()), ElementsAre("both"));
  EXPECT_THAT(floats(predictor(three).at("y")), near(on_the_line, 1e-3));
}

TEST_F(Export, AlternativesFeedTheMiddleAndOtherReceiversShareTheWeights) {
  const auto with_alternative = [] {
    ServingInputReceiver receiver = kParsing();
    receiver.receiver_tensors_alternatives = {{"parsed", receiver.features}};
    return receiver;
  };
  const auto halves = [] {
    const Tensor text = placeholder(DType::kString, {-1});
    return ServingInputReceiver{{{"x", string_to_number(text) / 2}}, {{"text", text}}};
  };
  const std::string folder =
      trained(offer_all_kinds)
          .export_saved_model(path("e"), with_alternative, {.other_receivers = {{"halves", halves}}});
  const Predictor predictor(folder);
  EXPECT_THAT(keys_of(predictor.signatures()),
              ElementsAre("both", "halves:both", "parsed:both", "serving_default", "sign"));
  EXPECT_THAT(floats(predictor(three).at("y")), near(on_the_line, 1e-3));
  EXPECT_THAT(floats(predictor({{"text", constant<std::string>({"0", "2", "-4"})}}).at("y")), near(on_the_line, 1e-3));
  EXPECT_EQ(LoadedExport(folder).variables().size(), 3);
}

TEST_F(Export, ExtraFilesStayInTheirFolder) {
  const Estimator estimator = trained();
  const std::string notes = write("notes.txt", "hello");
  const std::string folder = estimator.export_saved_model(
      path("e"), kRaw, {.assets_extra = {{"a/b.txt", notes}}, .assets_extra_contents = {{"c", "text"}}});
  EXPECT_EQ(read_file(folder + "/assets.extra/a/b.txt"), "hello");
  EXPECT_EQ(read_file(folder + "/assets.extra/c"), "text");
  for (const char* name : {"../x", "/x", "a/../../x", "", "a/", "reckon.graph"}) {
    EXPECT_TRUE(throws([&] { estimator.export_saved_model(path("f"), kRaw, {.assets_extra = {{name, notes}}}); },
                       {"assets_extra"}))
        << name;
  }
  EXPECT_FALSE(path_exists(path("f")));
}

TEST_F(Export, WhatCannotBeExportedIsRefusedByName) {
  const auto check = [&](const std::function<void(EstimatorSpec&, Mode)>& change,
                         const ServingInputReceiverFn& receiver = kRaw) {
    return [=, this] { check_export(make({}, line_model_with(change)), receiver); };
  };
  const auto on_host = [](const Tensor& y) { return host_function([](const Tensor& x) { return x; }, y, y.type()); };
  EXPECT_TRUE(throws<Unimplemented>(
      check([&](EstimatorSpec& spec, Mode) { spec.predictions = on_host(spec.predictions); }), {"HostCallback"}));
  EXPECT_TRUE(throws<Unimplemented>(check([&](EstimatorSpec& spec, Mode) {
                                      const Tensor y = spec.predictions;
                                      spec.predictions = cond(
                                          less(reduce_sum(y), 0), [&] { return on_host(y); }, [&] { return Nest(y); });
                                    }),
                                    {"HostCallback", "cond/then"}));
  EXPECT_TRUE(throws<Unimplemented>(
      check([](EstimatorSpec& spec, Mode) {
        spec.predictions = Op({.name = "Relu", .kernel = [](const Tensors& x) { return x; }})({spec.predictions})[0];
      }),
      {"the op Relu"}));
  EXPECT_TRUE(throws<Unimplemented>(check([](EstimatorSpec& spec, Mode) {
                                      const ControlDependencies after({global_step().assign_add(1)});
                                      spec.predictions = identity(spec.predictions);
                                    }),
                                    {"AssignAddVariableOp", "cannot change variables"}));

  EXPECT_TRUE(throws(check([](EstimatorSpec& spec, Mode) {
                       spec.predictions = spec.predictions.tensor() * placeholder(DType::kFloat32, {}, "gain");
                     }),
                     {"\"gain\"", "receiver_tensors"}));
  EXPECT_TRUE(throws(check([](EstimatorSpec& spec, Mode) {
                       spec.export_outputs = {{"a", PredictOutput{spec.predictions}},
                                              {"b", PredictOutput{spec.predictions}}};
                     }),
                     {"a, b", "kDefaultSignatureKey"}));
  EXPECT_TRUE(throws(
      check([](EstimatorSpec& spec, Mode) { spec.export_outputs = {{"a", RegressionOutput{spec.predictions}}}; }),
      {"no signature", "parsing receiver"}));
  EXPECT_TRUE(
      throws(check([](EstimatorSpec& spec,
                      Mode) { spec.export_outputs = {{"a", ClassificationOutput{.classes = spec.predictions}}}; },
                   kParsing),
             {"\"a\" needs strings", "float32"}));
  EXPECT_TRUE(throws(check({}, [] { return ServingInputReceiver{}; }), {"receiver_tensors"}));
  EXPECT_TRUE(throws(check({}, nullptr), {"not set"}));
}

TEST_F(Export, AFailedOneLeavesNothingAndAKilledOneIsClearedAway) {
  const auto give_up = [](const std::string& folder) {
    write_file(folder + "/saved_model.pb", "part");
    throw IoError("The disk is full.");
  };
  EXPECT_TRUE(throws<IoError>([&] { add_version(path("e"), give_up); }, {"full"}));
  EXPECT_THAT(list("e"), IsEmpty());

  const auto lose_the_start = [](const std::string& folder) {
    std::filesystem::remove_all(folder);
    make_folder(folder + "/variables");
  };
  EXPECT_TRUE(throws<IoError>([&] { add_version(path("e"), lose_the_start); }, {"was removed while"}));
  EXPECT_THAT(list("e"), IsEmpty());

  // A kill at any time leaves something that the next export takes for a draft.
  create_export(path("first"), [](const std::string& folder) { EXPECT_THAT(list_folder(folder), testing::SizeIs(1)); });
  EXPECT_THAT(list("first"), IsEmpty());
  make_folder(path("e/temp-reckon-0123/variables"));
  make_folder(path("e/temp-1700000000/variables"));  // TensorFlow may be writing this one.
  add_version(path("e"), [&](const std::string& folder) {
    write_file(folder + "/saved_model.pb", "whole");
    EXPECT_THAT(list_versions(path("e")), IsEmpty());
    remove_version(list_versions(parent_folder(add_version(path("e"), [](const std::string&) {}))).at(0));
    EXPECT_TRUE(path_exists(folder + "/saved_model.pb"));
  });
  EXPECT_THAT(list("e"), ElementsAre(testing::MatchesRegex("[0-9]+"), "temp-1700000000"));
}

}  // namespace
}  // namespace reckon
