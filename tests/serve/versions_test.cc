#include "serve/versions.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "cli/workspace.h"
#include "serve/harness.h"
#include "support/errors.h"

namespace reckon::serve {
namespace {

using testing::HasSubstr;

class ServeVersions : public Workspace {
 protected:
  ServeVersions() {
    export_scaling(path("base/1"), 1);
    export_scaling(path("next"), 2);
  }

  static int64_t settled(Versions& versions) {
    for (int i = 0; i < 6; ++i) versions.refresh();
    return versions.current()->number;
  }
  static float factor(const Versions& versions) {
    return versions.current()->model.variables().at("factor").number<float>();
  }
  [[nodiscard]] int64_t lines_logged() const { return std::ranges::count(log.text(), '\n'); }

  CapturedLog log;
};

TEST_F(ServeVersions, NoRequestIsLostToAChangeOrARollBack) {
  const ServerProcess server(path("base"));
  std::atomic<int> seen = 0;
  const auto ask = [&](const std::stop_token& stop) {
    for (HttpClient client(server.port()); !stop.stop_requested();) {
      const std::string answer = client.exchange(post_request(":predict", R"({"inputs": [1]})")).body;
      ASSERT_THAT(answer, testing::AnyOf(R"({"outputs": [1.0]})", R"({"outputs": [2.0]})"));
      seen = answer[13] - '0';
    }
  };
  const std::jthread first(ask), second(ask);
  ASSERT_TRUE(eventually([&] { return seen == 1; }));
  ok("cp -r next base/10");
  ASSERT_TRUE(eventually([&] { return seen == 2; }));
  EXPECT_EQ(server.post("/versions/10:predict", R"({"inputs": [1]})").status, 200);
  EXPECT_EQ(server.post("/versions/1:predict", R"({"inputs": [1]})").status, 404);

  ok("cp -r next damaged; truncate -s 9 damaged/assets.extra/reckon.graph; mv damaged base/11");
  ASSERT_TRUE(eventually([&] { return server.get("/v1/models/m/versions/11").status == 200; }));
  EXPECT_THAT(server.get("/v1/models/m").body,
              testing::ContainsRegex(R"("10", "state": "AVAILABLE".*"11", "state": "END".*"DATA_LOSS".*reckon.graph)"));
  ok("rm -r base/10");
  ASSERT_TRUE(eventually([&] { return server.err().find("version 1, from") != std::string::npos; }));
  EXPECT_EQ(server.post(":predict", R"({"inputs": [1]})").body, R"({"outputs": [1.0]})");
}

TEST_F(ServeVersions, ADamagedOneIsReportedOnceAndTriedAgainWhenItChanges) {
  Versions versions(path("base"));
  ok("cp -r next base/2; truncate -s 1 base/2/variables/variables.data*");
  EXPECT_EQ(settled(versions), 1);
  ASSERT_EQ(versions.failures().size(), 1);
  EXPECT_THAT(log.text(), HasSubstr("Version 2 cannot be loaded, so 1 is served"));
  EXPECT_EQ(lines_logged(), 1);
  EXPECT_EQ(Versions(path("base")).current()->number, 1);

  ok("cp next/variables/* base/2/variables");
  EXPECT_EQ(settled(versions), 2);
  EXPECT_TRUE(versions.failures().empty());
}

TEST_F(ServeVersions, WhatIsInMemoryOutlivesItsFiles) {
  Versions versions(path("base"));
  for (const char* harm : {"truncate -s 0 base/1/variables/*", "rm -r base"}) {
    const int64_t before = lines_logged();
    ok(harm);
    EXPECT_EQ(settled(versions), 1);
    EXPECT_EQ(factor(versions), 1);
    EXPECT_EQ(lines_logged(), before + 1) << log.text();
  }
  ok("mkdir -p base/temp-7; mv next base/1");
  EXPECT_EQ(settled(versions), 1);
  EXPECT_EQ(factor(versions), 2);
}

TEST_F(ServeVersions, FindsTheExportsOrSaysWhereTheyAre) {
  ok("mkdir -p model/export/final other/export bare empty/5 && cp -r next model/export/final/7 && mv base "
     "other/export/best\n"
     "touch bare/checkpoint");
  EXPECT_EQ(Versions(path("next")).current()->number, 1);
  EXPECT_EQ(Versions(path("model/export/final/7/")).current()->number, 7);
  EXPECT_EQ(Versions(path("model")).current()->number, 7);
  const auto open = [&](const char* name) { return [this, name] { Versions{path(name)}; }; };
  EXPECT_TRUE(throws<NotFound>(open("other"), {"Serve one of", "other/export/best"}));
  EXPECT_TRUE(throws<NotFound>(open("bare"), {"model folder without an export", "reckon export"}));
  EXPECT_TRUE(throws<NotFound>(open("absent"), {"absent does not exist"}));
  EXPECT_TRUE(throws<Error>(open("empty"), {"empty/5 is not an export"}));
  EXPECT_TRUE(throws(open("job.yaml"), {"is a file"}));
}

}  // namespace
}  // namespace reckon::serve
