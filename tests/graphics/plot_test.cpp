#include <numbers>

#include "base/spool.hpp"
#include "graphics/plot/figure.hpp"
#include "graphics/plot/loops.hpp"
#include "graphics/plot/scale.hpp"
#include "graphics/report/survey.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

using namespace plotting;
using testing::ElementsAre;

std::vector<std::string> labels(const Scale& scale) {
  std::vector<std::string> all;
  for (const Tick& tick : scale.ticks()) {
    if (!tick.label.empty()) all.push_back(tick.label);
  }
  return all;
}

TEST(Plots, NyquistsUnitCircleIsRound) {
  const Figure figure = nyquist_figure(margins(shipped("servo", {.loop = "error"})));
  std::size_t circles = 0;
  for (const picture::Shape& shape : paint(figure, "").shapes) {
    const auto* path = std::get_if<picture::Path>(&shape.form);
    if (path == nullptr || path->points.size() < 100 ||
        (path->points.front() - path->points.back()).length() > 1e-6)
      continue;
    EXPECT_NEAR(shape.bounds().width() / shape.bounds().height(), 1, 1e-6);
    ++circles;
  }
  EXPECT_EQ(circles, figure.size());
}

TEST(Plots, AMillionRowsKeepEveryPeak) {
  auto rows = std::make_shared<Spool>(3);
  for (int k = 0; k < 1'000'000; ++k) {
    const double spike = k == 123'457 ? 7 : k == 123'458 ? -5 : k == 999'998 ? 3 : 0;
    rows->append(std::array{1e-6 * k, spike, k == 123'460 ? 2.0 : 0.0});
  }
  const Figure figure = waveforms(Table({{"t", "s"}, {"a", "V"}, {"b", "V"}}, rows));
  ASSERT_EQ(figure.size(), 1U);
  const auto& first = figure[0].series[0].points;
  EXPECT_LT(first.size(), 10'000U);
  EXPECT_THAT(first, testing::IsSupersetOf({Point{1e-6 * 123'457, 7}, Point{1e-6 * 123'458, -5},
                                            Point{1e-6 * 999'998, 3}, Point{0, 0}}));
  EXPECT_THAT(figure[0].series[1].points, testing::Contains(Point{1e-6 * 123'460, 2}));
}

TEST(Plots, EachUnitHasAPanel) {
  const Figure figure = waveforms(run(R"x(
      <voltage-source name="V" nodes="in 0" value="1"/> <resistor name="R" nodes="in a" value="1"/>
      <capacitor name="C" nodes="a 0" value="1"/> <probe name="in" value="v(in)"/>
      <probe name="current" value="i(R)"/> <probe name="out" value="v(a)"/>)x",
                                      1));
  ASSERT_EQ(figure.size(), 2U);
  EXPECT_EQ(figure[0].y.unit, "V");
  EXPECT_EQ(figure[0].series.size(), 2U);
  EXPECT_EQ(figure[1].y.unit, "A");
}

TEST(Plots, AxesCarryPrefixes) {
  const Scale linear({"time", "s"}, 0, 3e-3, 3, false);
  EXPECT_EQ(linear.title(), "time (ms)");
  EXPECT_THAT(labels(linear), ElementsAre("0", "1", "2", "3"));
  EXPECT_DOUBLE_EQ(linear.fraction(1.5e-3), 0.5);
  const Scale decades({"frequency", "Hz", true}, 100, 1e5, 8, false);
  EXPECT_THAT(labels(decades), ElementsAre("100", "1k", "10k", "100k"));
  EXPECT_THAT(labels(Scale({"phase", "deg"}, -180, 0, 4, false)),
              ElementsAre("−180", "−135", "−90", "−45", "0"));
}

TEST(Plots, OddRangesStillHaveTicks) {
  for (const auto& [low, high] : {std::pair(0.0, 0.0), std::pair(5.0, 5.0), std::pair(1.0, -1.0),
                                  std::pair(-1e300, 1e300), std::pair(1e-320, 2e-320)}) {
    const Scale scale({"y", "V"}, low, high, 5, true);
    EXPECT_THAT(scale.ticks().size(), testing::AllOf(testing::Ge(2U), testing::Le(8U))) << high;
  }
}

TEST(Plots, ATanksPortraitIsAnEllipse) {
  const Table table = run(R"x(
      <capacitor name="C" nodes="a 0" value="1" v0="2"/> <inductor name="L" nodes="a 0" value="4"/>
      <probe name="volts" value="v(a)"/> <probe name="amps" value="i(L)"/>)x",
                          13);
  const Figure figure = portraits(table, "volts");
  ASSERT_EQ(figure[0].series[0].points.size(), 101U);
  for (const auto [x, y] : figure[0].series[0].points) EXPECT_NEAR(x * x / 4 + y * y, 1, 1e-3);
  EXPECT_THAT(error_of([&] { static_cast<void>(portraits(table, "volt")); }), mentions("'volts'"));
}

TEST(Plots, AHistogramHoldsEverySample) {
  const SweepResult result =
      sweep(shipped("series-rlc"), {.measuring = {.measures = {{"f", "frequency()"}}},
                                    .tolerances = {{"C", "10%"}},
                                    .samples = 100});
  const auto outline = sweep_figure(result).at(0).series.at(0).points;
  double count = 0;
  for (std::size_t k = 1; k < outline.size(); k += 2) count += outline[k].y;
  EXPECT_EQ(count, 100);
}

TEST(Plots, FailuresStandOnPassesBesideTheLimit) {
  // The divider gives 1000 / (R + 1000), which is above a half when R is below 1000.
  const SweepResult result = sweep(model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <resistor name="R" nodes="in a" value="1k"/> <resistor name="load" nodes="a 0" value="1k"/>)x"),
                                   {.measuring = {.measures = {{"out", "steady(v(a))"}}},
                                    .tolerances = {{"R", "10%"}},
                                    .samples = 100,
                                    .requirements = {"out > 0.5"}});
  const auto draws = result.table["R"];
  const auto passes =
      static_cast<double>(std::ranges::count_if(draws, [](double r) { return r < 1000; }));
  const Panel panel = sweep_figure(result).at(0);
  EXPECT_THAT(panel.levels, ElementsAre(testing::FieldsAre(0.5, true, "lower limit 500 mV")));
  const auto& lower = panel.series.at(0).points;
  const auto& upper = panel.series.at(1).points;
  double counted = 0;
  double all = 0;
  for (std::size_t k = 0; k < lower.size() / 2; k += 2) {
    EXPECT_EQ(upper[upper.size() - 1 - k], lower[k]);
    EXPECT_TRUE(lower[k].y == 0 || lower[k].x > 0.5 - 1e-12);
    counted += lower[k].y;
    all += upper[k].y;
  }
  EXPECT_EQ(counted, passes);
  EXPECT_EQ(all, 100);
}

TEST(Plots, AGainStatesItsReferenceAndASignalOverItselfIsZero) {
  const AcResult result =
      ac(shipped("quarter-car"), {.frequencies = {1, 2}, .columns = {AcColumn::Decibels}});
  const Figure figure = bode(result.table, usual_detail, result.responses);
  ASSERT_EQ(figure.size(), 2U);
  EXPECT_EQ(figure[0].y.unit, "dB re 1 m/m");
  EXPECT_EQ(figure[0].series[0].name, "road");
  EXPECT_NEAR(figure[0].series[0].points[0].y, 0, 1e-9);
  EXPECT_EQ(figure[1].y.unit, "dB re 1 m/s^2/m");
}

TEST(Plots, RepeatedAndSharedRootsCanBeSeen) {
  ModeResult roots{{{-1, 0}, {-1.00001, 0}, {-2, 0}}};
  roots.zeros = {{"a", {0, 0, 0}}, {"b", {0}}};
  const Panel plane = poles_and_zeros(roots).at(0);
  EXPECT_THAT(plane.notes, ElementsAre(testing::FieldsAre(Point{-1, 0}, "×2", 0),
                                       testing::FieldsAre(Point{0, 0}, "×3", 1)));
  EXPECT_GT(plane.series[2].size, plane.series[1].size + 0.5);
}

TEST(Plots, AFastCurveGoesBehindASlowOne) {
  Panel panel{.series = {{"slow"}, {"fast"}}};
  for (int k = 0; k < 2000; ++k) {
    panel.series[0].points.push_back({1.0 * k, 1e-3 * k});
    panel.series[1].points.push_back({1.0 * k, 2.0 * (k % 2)});
  }
  EXPECT_THAT(layers_of(panel),
              ElementsAre(testing::FieldsAre(1, true), testing::FieldsAre(0, false)));
}

TEST(Plots, RunsAreOverlaidInAWindow) {
  const Variants all = variants(model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <resistor name="R" nodes="in a" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>
      <probe name="out" value="v(a)"/> <probe name="in" value="v(in)"/>)x"),
                                {"R", "1:3:3"});
  ASSERT_THAT(all.values, ElementsAre(1, 2, 3));
  std::vector<std::pair<std::string, Figure>> figures;
  figures.reserve(3);
  for (const Model& each : all.models)
    figures.emplace_back("run", waveforms(simulate(each, {.stop = 3, .from = 2}).table));
  const Figure figure = overlaid(figures);
  ASSERT_EQ(figure.size(), 2U);
  EXPECT_EQ(figure[0].y.name, "out");
  for (std::size_t k = 0; k < 3; ++k) {
    const Point first = figure[0].series.at(k).points.front();
    EXPECT_EQ(first.x, 2);
    EXPECT_NEAR(first.y, 1 - std::exp(-2 / all.values[k]), 1e-4);
  }
  EXPECT_THAT(error_of([&] { static_cast<void>(simulate(all.models[0], {.stop = 1, .from = 2})); }),
              mentions("before the stop time"));
}

TEST(Plots, WithNoFrequenciesTheBandTakesInThePoles) {
  const Model rc = model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <resistor name="R" nodes="in a" value="1k"/> <capacitor name="C" nodes="a 0" value="1u"/>)x");
  const auto band = ac(rc).table["f"];
  const double corner = 1000 / (2 * std::numbers::pi);
  EXPECT_LT(band.front(), corner / 10);
  EXPECT_GT(band.back(), corner * 10);
}

TEST(EnergyFlows, ASwingingBodyOnlyTradesEnergyWithItsSpring) {
  const reporting::Survey survey(shipped("spring-pendulum").network(), {.stop = 0.2});
  ASSERT_EQ(survey.flows.size(), 2U);
  EXPECT_NEAR(survey.flows[0].taken / survey.flows[1].taken, -1, 1e-5);
}

TEST(EnergyFlows, ChargingACapacitorLosesHalf) {
  const reporting::Survey survey(model(R"(<voltage-source name="V" nodes="in 0" value="2"/>
      <resistor name="R" nodes="in a" value="1"/> <capacitor name="C" nodes="a 0" value="3"/>)")
                                     .network(),
                                 {.stop = 90});
  const auto flow = [](const char* name, double joules) {
    return testing::FieldsAre(name, testing::DoubleNear(joules, 1e-5));
  };
  EXPECT_THAT(survey.flows, ElementsAre(flow("V", -12), flow("R", 6), flow("C, stored", 6)));
}

}  // namespace
}  // namespace galvo::test
