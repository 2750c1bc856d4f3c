#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <memory>

#include "cli/workspace.h"
#include "reckon/reckon.h"
#include "serve/harness.h"

namespace reckon {
namespace {

using testing::HasSubstr;

// Its outputs follow plainly from its inputs, so that whole replies can be compared.
EstimatorSpec echo_model(const Nest& features, const Nest& /*labels*/, Mode mode) {
  const Tensor sum =
      reduce_sum(features.at("x"), {1}) * get_variable("one", {}, {.initializer = ones_initializer()}).read();
  if (mode == Mode::kTrain) return {.loss = reduce_sum(sum), .train_op = global_step().assign_add(1)};
  const RaggedTensor tags = features.at("tags").ragged();
  const Tensor city = features.at("city"), id = features.at("id");
  return {.predictions = sum,
          .export_outputs = {{"serving_default", ClassificationOutput{features.at("x"), stack({city, city}, 1)}},
                             {"scores", ClassificationOutput{.scores = features.at("x")}},
                             {"regression", RegressionOutput{sum}},
                             {"predict", PredictOutput{{{"city", city}, {"id", id}, {"sum", sum}}}},
                             {"bytes", PredictOutput{{{"city_bytes", city}}}},
                             {"lookup", PredictOutput{gather(constant<float>({10, 20}), id)}},
                             {"tags", PredictOutput{{{"splits", tags.row_splits}, {"values", tags.values}}}}}};
}

ServingInputReceiver echo_receiver() {
  ServingInputReceiver receiver =
      build_parsing_serving_input_receiver_fn({{"x", FixedLenFeature{{2}}},
                                               {"id", FixedLenFeature{{}, DType::kInt64, 0}},
                                               {"city", FixedLenFeature{{}, DType::kString, "none"}},
                                               {"tags", VarLenFeature{DType::kString}}})();
  receiver.receiver_tensors_alternatives["raw"] = receiver.features;
  return receiver;
}

class ServeApi : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const Scratch folder;
    const Estimator estimator(echo_model, {folder.path("model")});
    estimator.train([] { return Dataset::from_tensors({{"x", constant<float>({1, 2}, {1, 2})}}); }, {.steps = 1});
    const std::string path = estimator.export_saved_model(folder.path("exports"), echo_receiver);
    version = path.substr(path.rfind('/') + 1);
    server = std::make_unique<ServerProcess>(folder.path("exports"));
  }
  static void TearDownTestSuite() { server.reset(); }

  static HttpReply predict(std::string_view body) { return server->post(":predict", body); }
  static HttpReply rows(std::string_view instances, std::string_view signature = "") {
    return predict(fmt::format(R"({{"signature_name": "{}", "instances": [{}]}})", signature, instances));
  }

  static constexpr std::string_view kRow = R"({"x": [1, 2], "id": 1, "city": "Oslo", "tags": []})";
  static inline std::unique_ptr<ServerProcess> server;
  static inline std::string version;
};

TEST_F(ServeApi, GivesStatusAndMetadata) {
  const std::string status = fmt::format(
      R"({{"model_version_status": [{{"version": "{}", "state": "AVAILABLE", "status": {{"error_code": "OK", "error_message": ""}}}}]}})",
      version);
  EXPECT_EQ(server->out(),
            fmt::format("Serving version {} at http://127.0.0.1:{}/v1/models/m\n", version, server->port()));
  EXPECT_EQ(server->get("/v1/models/m").body, status);
  EXPECT_EQ(server->get("/V1/Models/m/versions/" + version + "?a=b").body, status);
  const HttpReply metadata = server->get("/v1/models/m/versions/" + version + "/metadata");
  EXPECT_THAT(metadata.head, HasSubstr("Content-Type: application/json"));
  EXPECT_THAT(metadata.body, testing::StartsWith(R"({"model_spec": {"name": "m", "signature_name": "", "version": ")" +
                                                 version + R"("}, "metadata": {"signature_def": {"signature_def": {)"));
  EXPECT_THAT(metadata.body,
              HasSubstr(R"("serving_default": {"inputs": {"inputs": {"dtype": "DT_STRING", "tensor_shape": )"
                        R"({"dim": [{"size": "-1", "name": ""}], "unknown_rank": false}, "name": ")"));
  EXPECT_THAT(metadata.body, HasSubstr(R"("method_name": "tensorflow/serving/classify")"));
}

TEST_F(ServeApi, PredictsByRowsAndByColumns) {
  EXPECT_EQ(rows(R"({"x": [1, 2], "id": 9007199254740993, "city": "Tromsø\n", "tags": []},
                    {"tags": "a", "city": ["Oslo"], "id": -2.0, "x": [0.1, 0]})",
                 "raw:predict")
                .body,
            R"({"predictions": [{"city": "Tromsø\u000a", "id": 9007199254740993, "sum": 3.0}, )"
            R"({"city": "Oslo", "id": -2, "sum": 0.1}]})");
  EXPECT_EQ(
      predict(
          R"({"signature_name": "raw:predict", "inputs": {"x": [[1e30, 0], [NaN, 0], [-Infinity, 0]], "id": [1, 2, 3],
                        "city": ["a", "b", "c"], "tags": [[], [], []], "unused": 0}})")
          .body,
      R"({"outputs": {"city": ["a", "b", "c"], "id": [1, 2, 3], "sum": [1e+30, NaN, -Infinity]}})");
  EXPECT_EQ(rows(kRow, "raw:lookup").body, R"({"predictions": [20.0]})");
}

TEST_F(ServeApi, ARequestWithoutASignatureGetsTheOneThatFits) {
  EXPECT_EQ(predict(fmt::format(R"({{"instances": [{}]}})", kRow)).status, 200);
  // An Example whose "x" is [1, 2].
  const std::string_view example = R"({"b64": "ChMKEQoBeBIMEgoKCAAAgD8AAABA"})";
  EXPECT_EQ(rows(example).body, R"({"predictions": [{"classes": ["none", "none"], "scores": [1.0, 2.0]}]})");
  EXPECT_EQ(rows(fmt::format(R"({{"examples": {}}})", example), "predict").body,
            R"({"predictions": [{"city": "none", "id": 0, "sum": 3.0}]})");
}

TEST_F(ServeApi, TakesRaggedInputsAsListsOrInParts) {
  const std::string_view others = R"("x": [[1, 2], [3, 4], [5, 6]], "id": [0, 0, 0], "city": ["", "", ""])";
  for (const char* tags :
       {R"("tags": [["a", "b"], null, "c"])", R"("tags.values": ["a", "b", "c"], "tags.row_splits": [0, 2, 2, 3])"}) {
    EXPECT_EQ(predict(fmt::format(R"({{"signature_name": "raw:tags", "inputs": {{{}, {}}}}})", others, tags)).body,
              R"({"outputs": {"splits": [0, 2, 2, 3], "values": ["a", "b", "c"]}})");
  }
  EXPECT_TRUE(rows(kRow, "raw:tags").is_error(400, {"cannot be split into rows", R"(Send "inputs")"}));
}

TEST_F(ServeApi, NullIsAMissingValueOnlyAmongRawFeatures) {
  EXPECT_EQ(rows(R"({"x": null, "id": null, "city": NaN, "tags": null})", "raw:predict").body,
            R"({"predictions": [{"city": "", "id": -1, "sum": NaN}]})");
  EXPECT_TRUE(rows("null", "predict").is_error(400, {R"("examples" of instance 0 must be a string, not null)"}));
}

TEST_F(ServeApi, BytesTravelAsBase64) {
  EXPECT_EQ(rows(kRow, "raw:bytes").body, R"({"predictions": [{"b64": "T3Nsbw=="}]})");
  EXPECT_THAT(rows(R"({"x": [1, 2], "id": 1, "city": {"b64": "/wA="}, "tags": []})", "raw:predict").body,
              HasSubstr(R"("city": {"b64": "/wA="})"));
}

TEST_F(ServeApi, ClassifiesAndRegresses) {
  const std::string_view examples =
      R"("context": {"city": "Oslo"}, "examples": [{"x": [1, 2.5], "id": 3.0, "other": [1, 0.5]},
                                       {"x": [3, 4], "city": {"b64": "Um9tZQ=="}, "tags": ["a", "b"], "id": null}])";
  EXPECT_EQ(server->post(":classify", fmt::format("{{{}}}", examples)).body,
            R"({"results": [[["Oslo", 1.0], ["Oslo", 2.5]], [["Rome", 3.0], ["Rome", 4.0]]]})");
  EXPECT_EQ(server->post(":classify", fmt::format(R"({{"signature_name": "scores", {}}})", examples)).body,
            R"({"results": [[["", 1.0], ["", 2.5]], [["", 3.0], ["", 4.0]]]})");
  EXPECT_EQ(server
                ->post("/versions/" + version + ":regress",
                       fmt::format(R"({{"signature_name": "regression", {}}})", examples))
                .body,
            R"({"results": [3.5, 7.0]})");
  EXPECT_TRUE(server->post(":regress", fmt::format("{{{}}}", examples))
                  .is_error(400, {R"("serving_default" is not tensorflow/serving/regress)", ": regression"}));
}

TEST_F(ServeApi, ABadInstanceIsNamedWithItsField) {
  for (const auto& [instance, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"x": [1, "2"], "id": 1, "city": "", "tags": []})",
            R"("x" of instance 1 must be a number, not the string "2")"},
           {R"({"x": [1, 1e39], "id": 1, "city": "", "tags": []})",
            R"("x" of instance 1 must be a number that fits float32)"},
           {R"({"x": [1], "id": 1, "city": "", "tags": []})",
            R"("x" of instance 1 has a list of 1 where a list of 2 belongs)"},
           {R"({"x": [1, 2], "id": 1.5, "city": "", "tags": []})", R"("id" of instance 1 must be a whole number)"},
           {R"({"x": [1, 2], "id": [1, 2], "city": "", "tags": []})",
            R"("id" of instance 1 has a list of 2 where a single)"},
           {R"({"x": [1, 2], "id": 1, "city": {"b64": "?"}, "tags": []})",
            R"("city" of instance 1 is not valid base64)"},
           {R"({"x": [1, 2], "id": 1, "city": "", "tags": ["a", 7]})",
            R"("tags" of instance 1 must be a string, not 7)"},
           {R"({"x": [1, 2], "id": 1, "tags": []})", R"(Instance 1 lacks the input "city")"},
           {R"({"x": [1, 2], "id": 1, "cty": "", "tags": []})", R"(Did you mean "city"?)"},
           {R"({"x": [1, 2], "id": 1, "town": "", "tags": []})", "It lacks city."},
           {R"({"x": [1, 2], "id": 1, "city": "", "tags": [], "y": 0, "row": 7})", "does not read: y, row. Or send"},
           {R"({"x": [1, 2], "id": 1, "id": 1, "tags": []})", R"(Instance 1 has the field "id" twice)"},
           {"[1, 2]", "Instance 1 must be an object"},
           {R"({"x": [1, 2], "id": 2, "city": "", "tags": []})", "The model refuses instance 1: "}}) {
    EXPECT_TRUE(rows(fmt::format("{0}, {1}, {0}", kRow, instance), "raw:lookup").is_error(400, {message}));
  }
}

TEST_F(ServeApi, FeaturesSentToASignatureOfExamplesArePointedToTheirs) {
  const std::string_view advice = R"(leave out "signature_name", or set it to "raw:)";
  EXPECT_TRUE(rows(kRow, "serving_default").is_error(400, {advice}));
  EXPECT_TRUE(predict(R"({"signature_name": "predict", "inputs": {"id": [1]}})").is_error(400, {advice}));
}

TEST_F(ServeApi, ARefusedExampleGetsItsOwnReasonAndNoAdviceOnTheModel) {
  const auto classify = [](std::string_view examples) {
    return server->post(":classify", fmt::format(R"({{"examples": [{{"x": [1, 2]}}, {}]}})", examples));
  };
  // The model reads "id" before "x", so it first meets the fault of the last example.
  EXPECT_EQ(
      classify(R"({"x": [1]}, {"x": [1, 2], "id": [1, 2]})").body,
      R"({"error": "The model refuses example 1: \"x\" has 1 values in the example, and its shape [2] needs 2."})");
  EXPECT_EQ(classify("{}").body,
            R"({"error": "The model refuses example 1: the example lacks the feature \"x\", which the model needs."})");
  EXPECT_TRUE(classify(R"({"X": [1, 2]})").is_error(400, {R"(which the model needs. Did you mean "X"?)"}));
  EXPECT_TRUE(classify(R"({"features": {"x": 1}})").is_error(400, {R"("features" of example 1 has an object)"}));
  // An Example whose "x" is the integer 1.
  EXPECT_THAT(predict(R"({"inputs": [{"b64": "CgwKCgoBeBIFGgMKAQE="}]})").body,
              testing::EndsWith(R"(holds int64 in example 0 of the batch, and the model takes float32."})"));
}

TEST_F(ServeApi, ABadRequestGets400) {
  EXPECT_TRUE(predict("{\"\xFF").is_error(400, {"JSON Parse error", "offset: 3"}));
  EXPECT_TRUE(predict("[]").is_error(400, {"must be a JSON object"}));
  EXPECT_TRUE(predict("{}").is_error(400, {"Missing 'inputs' or 'instances' key"}));
  EXPECT_TRUE(predict(R"({"instances": [1], "inputs": [1]})").is_error(400, {"both"}));
  EXPECT_TRUE(predict(R"({"instances": {}})").is_error(400, {R"("instances" must be a list)"}));
  EXPECT_TRUE(predict(R"({"signature_name": 1})").is_error(400, {R"("signature_name" must be a string)"}));
  EXPECT_TRUE(
      predict(R"({"inputs": {"x": [[1, 2]], "id": [1], "tags": [[]]}})").is_error(400, {"Missing named input: city"}));
  EXPECT_TRUE(predict(R"({"inputs": {"x": [[1, 2]], "id": [1], "city": [""], "tags": [[], []]}})")
                  .is_error(400, {R"("city" has 1 rows, and "tags" has 2)"}));
  EXPECT_TRUE(rows(R"({"cty": ""})").is_error(400, {R"(Did you mean "city"?)"}));
  EXPECT_TRUE(rows("").is_error(400, {R"("instances" is empty)"}));
  EXPECT_TRUE(rows(kRow, "predct").is_error(400, {R"(Did you mean "predict"?)"}));
  EXPECT_TRUE(rows(fmt::format("{}", fmt::join(std::vector(100'001, 0), ","))).is_error(400, {"the limit is 100000"}));

  const auto classify = [](std::string_view body) { return server->post(":classify", body); };
  EXPECT_TRUE(classify("{}").is_error(400, {"Missing 'examples' key"}));
  EXPECT_TRUE(
      classify(R"({"examples": [{"x": [1, 2]}, {"x": "a"}]})").is_error(400, {R"("x" of example 1 must be a number)"}));
  EXPECT_TRUE(classify(R"({"context": 1, "examples": [{}]})").is_error(400, {"Expected an object for the context"}));
  EXPECT_TRUE(classify(fmt::format(R"({{"context": {{"city": "{}"}}, "examples": [{}]}})", std::string(100'000, 'a'),
                                   fmt::join(std::vector<std::string>(10'000, "{}"), ",")))
                  .is_error(400, {"passes the limit"}));
}

TEST_F(ServeApi, AWrongAddressGetsTfServingsError) {
  EXPECT_TRUE(server->post("x:predict", "{}").is_error(404, {"Servable not found for request: Latest(mx)"}));
  EXPECT_TRUE(server->post("/versions/7:predict", "{}").is_error(404, {"Specific(m, 7)", version}));
  EXPECT_TRUE(server->get("/v1/models/x").is_error(404, {"Could not find any versions of model x"}));
  EXPECT_TRUE(server->get("/v1/models/m/versions/7").is_error(404, {"Could not find version 7 of model m"}));
  EXPECT_TRUE(server->get("/v1/models/m/versions/99999999999999999999").is_error(400, {"Failed to convert version"}));
  EXPECT_TRUE(server->get("/v1/models/m/labels/stable").is_error(400, {"version label: stable"}));
  EXPECT_TRUE(server->get("/v1/models/m:predict").is_error(400, {"Malformed request: GET /v1/models/m:predict"}));
  EXPECT_TRUE(server->post(":explain", "{}").is_error(400, {"Malformed request: POST"}));
  EXPECT_TRUE(server->get("/%FF%0A").is_error(404, {"There is no route"}));
}

using ServeJob = Workspace;

TEST_F(ServeJob, AListFieldIsACellOrAListOfItsItems) {
  write("lists.csv", "tags,ids,y\na|b,1 2,0\nc,3,1\nb|c,2,1\n");
  write("lists.yaml", R"(
data: {train: lists.csv, eval: lists.csv, label: y, lists: {tags: "|", ids: " "}}
columns:
  tags: {type: vocabulary_list, vocabulary_list: [a, b, c]}
  ids: {type: identity, num_buckets: 4}
model: {type: linear_regressor, feature_columns: [tags, ids]}
train: {batch_size: 3, epochs: 5}
)");
  ok("reckon train lists.yaml --model-dir lists");
  const ServerProcess server(path("lists"));
  const auto predict = [&](std::string_view tags, std::string_view ids) {
    return server.post(":predict", fmt::format(R"({{"instances": [{{"tags": {}, "ids": {}}}]}})", tags, ids));
  };
  const HttpReply both = predict(R"("a|b")", R"("1 2")"), none = predict("null", "null");
  ASSERT_EQ(both.status, 200) << both.body;
  ASSERT_EQ(none.status, 200) << none.body;
  EXPECT_NE(both.body, predict(R"("a")", R"("1 2")").body);
  EXPECT_EQ(predict(R"(["a", "b"])", "[1, 2]").body, both.body);
  EXPECT_EQ(predict(R"(["a", null, {"b64": "Yg=="}])", R"([1.0, NaN, "2"])").body, both.body);
  EXPECT_EQ(predict("[]", "[]").body, none.body);
  EXPECT_EQ(predict("[]", "3").body, predict("[]", "[3]").body);
  const HttpReply columns = server.post(":predict", R"({"inputs": {"tags": ["a|b", ""], "ids": ["1 2", "3"]}})");
  EXPECT_EQ(columns.status, 200);
  EXPECT_EQ(server.post(":predict", R"({"inputs": {"tags": [["a", "b"], []], "ids": [[1, 2], 3]}})").body,
            columns.body);

  EXPECT_TRUE(predict(R"([["a"]])", "1").is_error(400, {R"("tags" of instance 0 must be a string, not a list)"}));
  EXPECT_THAT(predict("[]", "[1, 4]").body, testing::EndsWith(R"x(the id 4 is outside [0, 4)."})x"));
}

TEST(ServeMetrics, CountRequestsWithoutTheClientsText) {
  const Scratch base;
  export_scaling(base.path("3"), 2);
  const ServerProcess server(base.path());
  EXPECT_EQ(server.get("/health").body, R"({"status": "ok"})");
  for (const char* body :
       {R"({"inputs": [1]})", R"({"inputs": [2]})", R"({"signature_name": "secret", "inputs": [1]})"}) {
    std::ignore = server.post(":predict", body);
  }
  std::ignore = server.post("secret:predict", "{}");
  for (const char* path : {"/metrics", "/monitoring/prometheus/metrics"}) {
    const HttpReply page = server.get(path);
    EXPECT_THAT(page.head, HasSubstr("Content-Type: text/plain"));
    EXPECT_THAT(page.body, testing::Not(HasSubstr("secret")));
    for (
        const char* line :
        {R"(reckon_model_version{model_name="m"} 3)", R"(reckon_http_responses_total{model_name="m",code="404"} 1)",
         R"(:tensorflow:serving:request_count{model_name="m",status="OK"} 2)",
         R"(:tensorflow:serving:request_count{model_name="m",status="INVALID_ARGUMENT"} 1)",
         R"(:tensorflow:serving:request_latency_bucket{model_name="m",API="predict",entrypoint="REST",le="+Inf"} 3)"}) {
      EXPECT_THAT(page.body, HasSubstr(fmt::format("\n{}\n", line)));
    }
  }
}

}  // namespace
}  // namespace reckon
