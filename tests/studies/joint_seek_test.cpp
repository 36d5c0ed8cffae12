#include <cmath>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::Pointwise;

Model tuned_circuit() {
  return model(R"x(<voltage-source name="V" nodes="in 0" value="10"/>
      <resistor name="R" nodes="in b" value="50"/> <inductor name="L" nodes="b a" value="10m"/>
      <capacitor name="C" nodes="a 0" value="1u"/> <probe name="a" value="v(a)"/>)x");
}

/// A source of 10 V and 4 ohms, which feeds a divider.
Model loaded_source() {
  return model(R"x(<voltage-source name="V" nodes="in 0" value="10"/>
      <resistor name="Rs" nodes="in a" value="4"/> <resistor name="R1" nodes="a b" value="3"/>
      <resistor name="R2" nodes="b 0" value="20"/>)x");
}

TEST(JointSeek, MeetsSeveralTargets) {
  const MeasureResult result =
      seek(tuned_circuit(), {.vary = {"R", ""},
                             .also_vary = {{"C", ""}},
                             .targets = {{"damping()", "0.6"}, {"frequency()", "20 kHz"}}});
  const double w = 2 * pi * 20e3;
  EXPECT_NEAR(result.table["R"][0], 1.2 * w * 1e-2, 1e-4);
  EXPECT_NEAR(result.table["C"][0] * w * w * 1e-2, 1, 1e-7);
}

TEST(JointSeek, MeetsTargetsOfARun) {
  const MeasureResult result =
      seek(tuned_circuit(), {.measuring = {.stop = 0.01},
                             .vary = {"R", "10:1k"},
                             .also_vary = {{"C", ""}},
                             .targets = {{"overshoot(a)", "10"}, {"argmax(a)", "0.2 ms"}}});
  const double decay = std::log(10) / 2e-4;
  EXPECT_NEAR(result.table["R"][0] / (2e-2 * decay), 1, 1e-4);
  EXPECT_NEAR(result.table["C"][0] * 1e-2 * (decay * decay + std::pow(pi / 2e-4, 2)), 1, 1e-4);
}

TEST(JointSeek, FindsTheBestWithinLimits) {
  SeekOptions options{.vary = {"R1", "1:10"},
                      .goal = Goal::Greatest,
                      .measure = "steady(power(R2))",
                      .also_vary = {{"R2", ""}}};
  const MeasureResult matched = seek(loaded_source(), options);
  EXPECT_NEAR(matched.table["R1"][0], 1, 1e-7);
  EXPECT_NEAR(matched.table["R2"][0], 5, 1e-5);
  EXPECT_THAT(text_of(matched.diagnostics), mentions("'R1' is at an end"));
  options.requirements = {"steady(i(Rs)) < 0.5 A"};
  const MeasureResult limited = seek(loaded_source(), options);
  EXPECT_NEAR(limited.table["R2"][0], 15, 1e-4);
  EXPECT_LT(limited.table["steady(i(Rs))"][0], 0.5);
  options.targets = {{"steady(v(a, b))", "2 V"}};
  EXPECT_NEAR(seek(loaded_source(), options).table["R1"][0], 4, 1e-4);
}

TEST(JointSeek, SaysWhatCannotBeMet) {
  const auto failure = [](const SeekOptions& options) {
    return error_of<SolverError>([&] { static_cast<void>(seek(loaded_source(), options)); });
  };
  EXPECT_THAT(failure({.vary = {"R1", "1:10"},
                       .also_vary = {{"R2", "1:10"}},
                       .targets = {{"steady(v(b))", "9"}}}),
              mentions("R1 = 1", "R2 = 10", "6.66667 V and not 9 V"));
  EXPECT_THAT(failure({.vary = {"R1", "1:10"},
                       .goal = Goal::Greatest,
                       .measure = "steady(v(b))",
                       .also_vary = {{"R2", ""}}}),
              mentions("no greatest value", "R2=FROM:TO"));
}

TEST(WorstCase, IsAtACornerOrInside) {
  const Table table =
      sweep(loaded_source().with({.set = {{"R2", 7}}}),
            {.measuring = {.measures = {{"v", "steady(v(b))"}, {"p", "steady(power(R2))"}}},
             .tolerances = {{"R2", "10%"}, {"V", "1 V"}},
             .requirements = {"v > 4.5"},
             .worst_case = true})
          .table;
  EXPECT_THAT(table["V"], Pointwise(DoubleNear(1e-9), {9, 11, 9, 11}));
  EXPECT_THAT(table["R2"], Pointwise(DoubleNear(1e-3), {6.3, 7.7, 6.3, 7.0}));
  EXPECT_NEAR(table["p"][3], 121.0 / 28, 1e-7);
  EXPECT_THAT(table["pass"], testing::ElementsAre(0, 1, 0, 1));
}

TEST(WorstCase, UnbalancesABridgeOfManyValues) {
  const Model bridge = model(R"x(<voltage-source name="V" nodes="a 0" value="1"/>
      <repeat index="k" from="1" to="4"><resistor name="U{k}" nodes="a n{k}" value="1"/>
      <resistor name="L{k}" nodes="n{k} 0" value="1"/></repeat>)x");
  const Table table = sweep(bridge, {.measuring = {.measures = {{"v", "steady(v(n1, n2)^2)"}}},
                                     .tolerances = {{"resistor", "1%"}},
                                     .worst_case = true})
                          .table;
  EXPECT_NEAR(table["v"][1], 0.01 * 0.01, 1e-8);
}

TEST(WorstCase, FollowsTheDerivativesAmongManyValues) {
  const Model chain = model(R"x(<voltage-source name="V" nodes="n0 0" value="1"/>
      <repeat index="k" from="1" to="12"><resistor name="R{k}" nodes="n{k-1} n{k}" value="1"/></repeat>
      <resistor name="R13" nodes="n12 0" value="1"/>)x");
  const Table table = sweep(chain, {.measuring = {.measures = {{"v", "steady(v(n3))"}}},
                                    .vary = {{"V", "1,2"}},
                                    .tolerances = {{"resistor", "10%"}},
                                    .worst_case = true})
                          .table;
  EXPECT_THAT(table["v"], Pointwise(DoubleNear(1e-9), {9 / 12.3, 11 / 13.7, 18 / 12.3, 22 / 13.7}));
}

TEST(JointSeek, SaysThatAValueWithNoRangeKeepsItsSign) {
  const Model bowl = model(R"x(<param name="a" value="-1"/> <param name="b" value="1"/>
      <voltage-source name="V" nodes="x 0" value="1 + (a - 1)^2 + (b - 2)^2"/> <resistor name="R" nodes="x 0" value="1"/>)x");
  SeekOptions options{.vary = {"a", ""}, .also_vary = {{"b", ""}}};
  options.goal = Goal::Least;
  options.measure = "steady(v(x))";
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(seek(bowl, options)); }),
              mentions("keeps its sign"));
}

}  // namespace
}  // namespace galvo::test
