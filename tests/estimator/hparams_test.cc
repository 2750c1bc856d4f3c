#include "reckon/estimator/hparams.h"

#include <cmath>
#include <sstream>

#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;

class HParamsTest : public testing::Test {
 protected:
  Scratch scratch;
  HParams params = {{"lr", 0.1},        {"name", "x"},       {"units", 3},        {"norm", false},
                    {"layers", {8, 4}}, {"rates", {1, 0.5}}, {"tags", {"a", "b"}}};
};

TEST_F(HParamsTest, GivesTypedValues) {
  EXPECT_EQ(params.get<double>("units"), 3);
  EXPECT_THAT(params.get<std::vector<int>>("layers"), ElementsAre(8, 4));
  EXPECT_THAT(params.get<std::vector<std::string>>("tags"), ElementsAre("a", "b"));
  EXPECT_EQ(params.get("units", 5), 3);
  EXPECT_EQ(params.get("other", "none"), "none");
  EXPECT_TRUE(throws([&] { (void)params.get<int>("lr"); }, {"\"lr\" is 0.1, a real number", "an integer"}));
  EXPECT_TRUE(throws([&] { (void)params.get<std::vector<int>>("units"); }, {"a list of integers"}));
  params.set("units", size_t{300});
  EXPECT_TRUE(throws([&] { (void)params.get<uint8_t>("units"); }, {"300", "too narrow"}));
  EXPECT_TRUE(throws<NotFound>([&] { (void)params.get<int>("unit"); }, {"Did you mean \"units\""}));
  EXPECT_TRUE(throws([&] { params.add_hparam("lr", 1); }, {"\"lr\" is given twice"}));
  EXPECT_TRUE(throws([&] { params.set("mixed", {1, "a"}); }, {"one type"}));
}

TEST_F(HParamsTest, ParsesAssignmentsAsTheTypesOfTheirNames) {
  params.parse(" lr=1, name = 12 ,norm=True,layers=[1, 2,3],rates[1]=2,rates[0]=1e-3,tags=['x,y', z],");
  EXPECT_EQ((std::ostringstream() << params).str(),
            R"(layers=[1,2,3],lr=1.0,name="12",norm=true,rates=[0.001,2.0],tags=["x,y","z"],units=3)");
}

TEST_F(HParamsTest, WhatIsPrintedParsesBack) {
  HParams changed = params;
  changed.override_from_dict({{"name", R"(a"b\,[)"}, {"lr", 1}, {"layers", std::vector<int>()}});
  EXPECT_EQ(params.parse((std::ostringstream() << changed).str()), changed);
  EXPECT_TRUE(throws([&] { params.parse("layers=[a]"); }, {"a list of integers"}));
}

TEST_F(HParamsTest, ABadOverrideIsNamedAndChangesNothing) {
  const HParams before = params;
  EXPECT_TRUE(throws<NotFound>([&] { params.parse("lr=1,unit=4"); }, {"Did you mean \"units\""}));
  EXPECT_TRUE(throws([&] { params.parse("lr=1,units=4.5"); }, {"\"units\" is an integer", "\"4.5\""}));
  EXPECT_TRUE(throws([&] { params.parse("norm=maybe"); }, {"a bool", "maybe"}));
  EXPECT_TRUE(throws([&] { params.parse("lr=1,lr=2"); }, {"set twice"}));
  EXPECT_TRUE(throws([&] { params.parse("layers[0]=1,layers=[2]"); }, {"set twice"}));
  EXPECT_TRUE(throws([&] { params.parse("layers[2]=1"); }, {"has 2 items", "\"2\""}));
  EXPECT_TRUE(throws([&] { params.parse("layers=1"); }, {"in brackets"}));
  EXPECT_TRUE(throws([&] { params.parse("layers=[1,2"); }, {"\"]\" at their end"}));
  EXPECT_TRUE(throws([&] { params.parse("name=a,b"); }, {"lack \"=\""}));
  EXPECT_TRUE(throws([&] { params.parse("name='a"); }, {"closing quote"}));
  EXPECT_TRUE(throws([&] { params.parse_json(R"({"lr": 2, "units": 2.0})"); }, {"\"units\" is an integer", "2.0"}));
  EXPECT_TRUE(throws([&] { params.set_hparam("norm", 1); }, {"a bool"}));
  EXPECT_EQ(params, before);
}

TEST_F(HParamsTest, SurvivesAFileExactly) {
  params.set("reals", {2.0, -0.0, 1e20, 5e-324, 0.1 + 0.2, double{0.1F}});
  params.set("text", "\"é\"\n");
  params.set("large", int64_t{1} << 62);
  params.save(scratch.path("run/params.json"));
  const HParams loaded = HParams::load(scratch.path("run/params.json"));
  EXPECT_EQ(loaded, params);
  EXPECT_TRUE(std::signbit(loaded.get<std::vector<double>>("reals")[1]));
  params.set("lr", INFINITY);
  EXPECT_TRUE(throws([&] { (void)params.to_json(); }, {"\"lr\" is inf"}));
}

TEST_F(HParamsTest, ReadsFilesAsPeopleSaveThem) {
  params.parse_json_file(
      scratch.write("a.json", "\xEF\xBB\xBF{\r\n  \"lr\": 1, // tuned\r\n  \"rates\": [2]\r\n}\r\n"));
  EXPECT_EQ(params.at("lr"), HParam(1.0));
  EXPECT_EQ(params.at("rates"), HParam({2.0}));
  EXPECT_TRUE(throws<NotFound>([&] { params.parse_json_file(scratch.write("b.json", R"({"Lr": 1})")); },
                               {"b.json", "Did you mean \"lr\""}));
}

TEST_F(HParamsTest, BadJsonIsRefusedWithItsPlace) {
  const auto load = [&](const std::string& json) { HParams::load(scratch.write("p.json", json)); };
  EXPECT_TRUE(throws([&] { load("{\n\"a\": 1,\n}"); }, {"p.json", "not valid JSON", "line 3"}));
  EXPECT_TRUE(throws([&] { load("[1]"); }, {"must be a JSON object"}));
  EXPECT_TRUE(throws([&] { load("{\"a\": " + std::string(1'000'000, '[')); }, {"\"a\" holds a list in a list"}));
  EXPECT_TRUE(throws([&] { load(R"({"a": {"b": 1}})"); }, {"\"a\" holds an object"}));
  EXPECT_TRUE(throws([&] { load(R"({"a": [1, "b"]})"); }, {"\"a\"", "one type"}));
  EXPECT_TRUE(throws([&] { load(R"({"a": null})"); }, {"\"a\" is null"}));
  EXPECT_TRUE(throws([&] { load(R"({"a": 1, "a": 2})"); }, {"given twice"}));
  EXPECT_TRUE(throws([&] { load(R"({"a": 99999999999999999999})"); }, {"too large"}));
  EXPECT_TRUE(throws([&] { load(std::string("\xFF\xFE{\0}\0", 6)); }, {"UTF-16"}));
  EXPECT_TRUE(throws([&] { load(std::string(17 << 20, ' ')); }, {"p.json", "16 MiB"}));
}

}  // namespace
}  // namespace reckon
