#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "base/files.h"
#include "cli/workspace.h"
#include "job/forecast/ensemble.h"

namespace reckon::forecast {
namespace {

using testing::ContainsRegex;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

double wave(double step, double period) { return std::sin(2 * std::numbers::pi * step / period); }

class Generator {
 public:
  double noise() { return normal_(random_); }
  static Vector series(size_t steps, FunctionRef<double(double)> formula) { return *tabulate(steps, formula); }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::normal_distribution<double> normal_;
};

class Forecasts : public testing::Test, public Generator {};

TEST_F(Forecasts, IntervalsOfNinetyPercentCoverAboutThatAndBeatLastSeason) {
  constexpr size_t kKnown = 72, kHorizon = 12, kSeries = 40;
  double walk = 0;
  const std::map<std::string, std::function<double(double)>> kinds = {
      {"additive", [&](double t) { return t / 2 + 10 * wave(t, 12) + 4 * wave(t, 4) + 3 * noise(); }},
      {"multiplicative", [&](double t) { return std::exp(4 + t / 80 + 0.2 * wave(t, 12) + 0.04 * noise()); }},
      {"wandering", [&](double t) { return (walk += noise()) - 500 + 5 * wave(t, 12) + noise(); }}};
  for (const auto& [name, formula] : kinds) {
    double covered = 0, missed = 0, naive_missed = 0;
    for (size_t i = 0; i < kSeries; ++i) {
      const Vector all = series(kKnown + kHorizon, formula), past(all.begin(), all.begin() + kKnown);
      const Band band = Ensemble(past, {{12}}, all.size()).predict(past, kHorizon, 0.9);
      for (size_t h = 0; h < kHorizon; ++h) {
        const double actual = all[kKnown + h];
        covered += band.lower[h] < actual && actual < band.upper[h] ? 1 : 0;
        missed += std::abs(band.mean[h] - actual);
        naive_missed += std::abs(all[kKnown + h - 12] - actual);
      }
    }
    EXPECT_NEAR(covered / (kSeries * kHorizon), 0.9, 0.05) << name;
    EXPECT_LT(missed, 0.9 * naive_missed) << name;
  }
}

TEST_F(Forecasts, GapsDoNotWidenTheInterval) {
  double walk = 0;
  const Vector past = series(600, [&](double t) {
    walk += noise();
    return std::fmod(t, 6) == 1 || std::fmod(t, 6) == 2 || std::fmod(t, 6) == 3 ? NAN : walk;
  });
  const Band band = Ensemble(past, {}, 601).predict(past, 1, 0.9);
  EXPECT_NEAR(band.upper[0] - band.mean[0], 1.645, 0.25);
}

TEST_F(Forecasts, FindSeasonsOfAnyLengthAndNoneInNoise) {
  const auto periods_of = [](const Vector& values) { return Ensemble(values, {}, values.size()).periods(); };
  EXPECT_THAT(periods_of(series(300, [&](double t) { return t / 9 + 5 * wave(t, 17.4) + 2 * wave(t, 5) + noise(); })),
              testing::UnorderedElementsAre(DoubleNear(17.4, 0.1), 5));
  EXPECT_THAT(periods_of(series(150, [&](double t) { return (std::fmod(t, 11) == 3 ? 9 : 0) + noise(); })),
              ElementsAre(11));
  EXPECT_THAT(periods_of(series(300, [&](double) { return noise(); })), ElementsAre());
  double walk = 0;
  EXPECT_THAT(periods_of(series(300, [&](double) { return walk += noise(); })), ElementsAre());
}

TEST_F(Forecasts, ContinueAnExactPatternAtAnyScaleAndAcrossGaps) {
  for (const double scale : {1e-30, 1.0, -1e30}) {
    const auto exact = [&](double t) { return scale * (50 + t + 7 * wave(t, 6)); };
    const Vector past = series(48, [&](double t) { return std::fmod(t, 13) == 8 ? NAN : exact(t); });
    EXPECT_NEAR(Ensemble(past, {}, 58).predict(past, 10, 0.9).mean.back() / exact(57), 1, 1e-5);
  }
}

class ForecastCommand : public Workspace, public Generator {
 protected:
  // Five years of months, whose last is raised by `surprise`.
  void write_sales(double surprise = 0) {
    Generator same;
    std::string table = "month,units,price\n";
    for (int t = 0; t < 60; ++t) {
      const double price = 10 + same.noise();
      const double units = 200 + 2 * t + 30 * wave(t, 12) - 4 * price + same.noise() + (t >= 48 ? surprise : 0);
      table += fmt::format("{}-{:02},{:.1f},{:.2f}\n", 2020 + t / 12, 1 + t % 12, units, price);
    }
    write("sales.csv", table);
  }
  void SetUp() override { write_sales(); }
};

TEST_F(ForecastCommand, PrintsRowsAndTellsOfTheBacktestAndThePlot) {
  const Outcome outcome = ok("reckon forecast sales.csv --time month --value units --horizon 2");
  EXPECT_THAT(outcome.out, ContainsRegex("^time,mean,lower,upper\n2025-01-01,2[78][0-9.,]+\n2025-02-01,[0-9.,]+\n$"));
  EXPECT_THAT(outcome.err,
              ContainsRegex("season of 12 steps.*backtest on the last 12.*seasonal naive, 12.*forecast.html"));
  EXPECT_THAT(read("forecast.html"), HasSubstr("class=\"band c0\""));
  EXPECT_EQ(ok("RECKON_CORES=1 reckon forecast - --value units --horizon 2 < sales.csv").out, outcome.out);

  EXPECT_THAT(ok("reckon forecast sales.csv --horizon 2 --output next.csv").out, HasSubstr("backtest"));
  EXPECT_THAT(read("next.csv"), StartsWith("time,units_mean,units_lower,units_upper,price_mean,"));
  EXPECT_TRUE(path_exists(path("next.html")));
}

TEST_F(ForecastCommand, TheBacktestNeverSeesWhatItHoldsOut) {
  const char* command = "reckon forecast sales.csv --value units --horizon 12 --json";
  const Outcome usual = ok(command);
  EXPECT_LT(usual["mae"], usual["seasonal_naive_mae"] / 3);
  write_sales(1000);
  const double raised = ok(command)["mae"];
  write_sales(3000);
  EXPECT_NEAR(ok(command)["mae"] - raised, 2000, 1e-3);
}

TEST_F(ForecastCommand, PassesOverAFreakValueUnlessItComesEachYear) {
  const char* command = "reckon forecast sales.csv --value units --horizon 1 --json";
  const double usual = ok(command)["mean"];
  ok("sed -i -E 's/^(2022-01),[0-9.]+/\\1,9999/' sales.csv");
  EXPECT_THAT(ok(command).err, HasSubstr("9999 at 2022-01-01"));
  EXPECT_NEAR(ok(command)["mean"], usual, 3);
  ok("sed -i -E 's/^(202.-01),[0-9.]+/\\1,9999/' sales.csv");
  EXPECT_NEAR(ok(command)["mean"], 9999, 500);
}

TEST_F(ForecastCommand, TakesHeaderlessConstantAndShortSeries) {
  write("flat.csv", "10,4.5\n20,4.5\n30,4.5\n40,4.5\n50,4.5\n");
  const Outcome flat = ok("reckon forecast flat.csv --time column_1 --horizon 1");
  EXPECT_EQ(flat.out, "time,mean,lower,upper\n60,4.5,4.5,4.5\n");
  EXPECT_THAT(flat.err, HasSubstr("is constant"));
  write("three.csv", "t,v\n1,5\n2,7\n3,6\n");
  EXPECT_THAT(ok("reckon forecast three.csv --horizon 1").err,
              ContainsRegex("only 3 values.*too few values for a backtest"));
  EXPECT_TRUE(refuses("head -n 3 three.csv | reckon forecast - --horizon 1", {"values at 2 times", "3 or more"}));
}

TEST_F(ForecastCommand, KeepsTheLastDigitsOfLargeValues) {
  write("meter.csv", "t,v\n1,1700000000011\n2,1700000000012\n3,1700000000013\n4,1700000000014\n5,1700000000015\n");
  EXPECT_NEAR(ok("reckon forecast meter.csv --horizon 1 --json")["mean"], 1'700'000'000'016.0, 0.1);
}

TEST_F(ForecastCommand, KeepsNamesAsTextAndOtherFilesAsTheyAre) {
  ok("sed -i '1s/units/=<script>/' sales.csv; echo mine > forecast.html");
  const Outcome outcome = ok("reckon forecast sales.csv --horizon 1");
  EXPECT_THAT(outcome.out, HasSubstr("'=<script>_mean"));
  EXPECT_THAT(outcome.err, HasSubstr("There is no plot"));
  EXPECT_EQ(read("forecast.html"), "mine\n");
  ok("for plot in a.html a.svg; do reckon forecast sales.csv --horizon 1 --plot $plot; done");
  for (const char* plot : {"a.html", "a.svg"}) EXPECT_THAT(read(plot), testing::Not(HasSubstr("<script")));
  EXPECT_TRUE(refuses("reckon forecast sales.csv --horizon 1 --output sales.csv", {"overwrite the input"}));
}

TEST_F(ForecastCommand, NamesMistakes) {
  EXPECT_TRUE(refuses("reckon forecast sales.csv --time mnth --horizon 1", {"Did you mean \"month\""}));
  EXPECT_TRUE(refuses("reckon forecast sales.csv --horizon 100000 --backtest 0", {"beyond the year 9999"}));
  EXPECT_TRUE(refuses("reckon forecast sales.csv --horizon 1 --backtest 59", {"60 steps"}));
  EXPECT_TRUE(refuses("reckon forecast sales.csv --horizon 1 --set train.epochs=2", {"how the table is read"}));
  for (const char* wrong : {"--horizon 0", "--horizon 1 --interval 90", "--horizon 1 --period 1",
                            "--horizon 1 --plot a.png", "--horizon 1 --output a.parquet"}) {
    EXPECT_TRUE(refuses(fmt::format("reckon forecast sales.csv {}", wrong), {"forecast --help"}, 2));
  }
}

TEST_F(ForecastCommand, ThePagesCommandsAndProgramRun) {
  ok(fmt::format("sed -n '/^```sh$/,/^```$/p' {}/docs/timeseries.md | grep '^reckon' > page.sh; sh -e page.sh",
                 RECKON_SOURCE_DIR));
  EXPECT_THAT(read("next.svg"), StartsWith("<svg"));
  EXPECT_THAT(ok("docs_timeseries_0").out, ContainsRegex("^2025-01-01 2[78].*\n2025-03-01 (29|30)[0-9.]+\n$"));
}

}  // namespace
}  // namespace reckon::forecast
