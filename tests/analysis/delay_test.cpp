// delayed() and laplace(), in runs and in the linear analyses.
#include <cmath>
#include <complex>

#include "support/conversions.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

/// y' = u - k y(t - 1), with y = 1 until the run.
std::string retarded(const std::string& gain) {
  return R"x(<capacitor name="C" nodes="a 0" value="1" v0="1"/> <current-source name="U" nodes="a" value="0"/>
      <current-source name="I" nodes="a" value="-)x" +
         gain + R"x( * delayed(v(a), 1)"/>
      <probe name="y" value="v(a)"/>)x";
}

/// Its solution for k = 1, by the method of steps.
double retarded_solution(double t) {
  double sum = 0;
  for (int n = 0; n <= t + 1; ++n) sum += std::pow(n - 1 - t, n) / std::tgamma(n + 1);
  return sum;
}

std::string filtered(const std::string& input, const std::string& function) {
  return R"(<voltage-source name="V" nodes="u 0" value=")" + input +
         R"x("/> <probe name="y" value="laplace(v(u), )x" + function + ")\"/>";
}

std::complex<double> response(const Model& subject, const std::string& input, double frequency) {
  const Table table = ac(subject, {.input = input,
                                   .frequencies = {frequency},
                                   .columns = {AcColumn::Real, AcColumn::Imaginary}})
                          .table;
  return {table["re(y)"][0], table["im(y)"][0]};
}

TEST(Delay, ARetardedEquationFollowsTheMethodOfSteps) {
  expect_follows(run(retarded("1"), 10), "y", retarded_solution, 1e-6);
}

TEST(Delay, ItMayBeFarShorterThanTheRun) {
  const Table table = run(R"x(<signal name="y" value="delayed(sin(t), 0.01)"/>)x", 10);
  expect_follows(table, "y", [](double t) { return std::sin(std::max(t - 0.01, 0.0)); }, 1e-6);
}

TEST(Delay, AJumpGoesRoundALoopAndStaysSharp) {
  const Table table = run(R"x(<signal name="x" value="step(t - 0.25) - 0.5 * delayed(x, 1)"/>
      <probe name="y" value="x"/> <probe name="area" value="integral(x)"/>)x",
                          4, 5);
  EXPECT_THAT(table["y"],
              testing::Pointwise(testing::DoubleNear(1e-12), {0.0, 1.0, 0.5, 0.75, 0.625}));
  EXPECT_NEAR(table["area"].back(), 2.25 + 0.75 * 0.625, 1e-9);
}

TEST(Delay, TheValueBeforeTheRunMayBeGiven) {
  const Table table = run(R"x(<signal name="y" value="delayed(2 + t, 1.5, -1)"/>
      <signal name="held" value="delayed(2 + t, 1.5)"/>)x",
                          2, 3);
  EXPECT_THAT(table["y"], testing::Pointwise(testing::DoubleNear(1e-9), {-1.0, -1.0, 2.5}));
  EXPECT_THAT(table["held"], testing::Pointwise(testing::DoubleNear(1e-9), {2.0, 2.0, 2.5}));
}

TEST(Delay, ItIsExactInTheFrequencyResponse) {
  for (const double f : {0.01, 0.3, 1234.56}) {
    const std::complex<double> s(0, 2 * pi * f);
    EXPECT_LT(std::abs(response(model(retarded("1")), "U", f) * (s + std::exp(-s)) - 1.0), 1e-12);
  }
}

TEST(Delay, ItCountsInThePhaseAndTheGroupDelay) {
  const Table table = ac(model(filtered("0", "exp(-2 * s)")),
                         {.frequencies = {0.01, 10}, .columns = {AcColumn::Phase, AcColumn::Delay}})
                          .table;
  EXPECT_NEAR(table["phase(y)"][1], -7200, 1e-6);
  EXPECT_NEAR(table["delay(y)"][1], 2, 1e-12);
}

TEST(Delay, AResponseWarnsOfALoopThatItMakesUnstable) {
  const auto warnings = [](const std::string& gain) {
    return text_of(ac(model(retarded(gain)), {.input = "U", .frequencies = {1}}).diagnostics);
  };
  EXPECT_THAT(warnings("1.5"), testing::Not(mentions("unstable")));  // the limit is pi / 2
  EXPECT_THAT(warnings("1.65"), mentions("unstable"));
}

TEST(Delay, NoiseGoesThroughIt) {
  const Model echo = model(R"x(<resistor name="R" nodes="a 0" value="1k"/>
      <probe name="y" value="v(a) + delayed(v(a), 1)"/> <probe name="plain" value="v(a)"/>)x");
  const Table table = noise(echo, {.frequencies = {1.0 / 3}}).table;
  EXPECT_NEAR(table["y"][0] / table["plain"][0], 1, 1e-9);  // |1 + exp(-2 pi j / 3)|
}

TEST(Delay, WhatNeedsFinitelyManyStatesRefusesIt) {
  const Model subject = model(retarded("1"));
  EXPECT_THAT(error_of([&] { static_cast<void>(modes(subject)); }), mentions("'I'", "a delay"));
  EXPECT_THAT(error_of([&] { static_cast<void>(state_space(subject, {.input = "U"})); }),
              mentions("'I'", "a delay"));
  EXPECT_THAT(refusal(R"x(<signal name="y" value="delayed(t, t)"/>)x"),
              mentions("must be a constant"));
  EXPECT_THAT(refusal(R"x(<signal name="y" value="delayed(t, -1)"/>)x"), mentions("not negative"));
}

TEST(Delay, ASimulatorsStateCarriesHistoryAndSamples) {
  Simulator simulator(
      model(retarded("1") + R"x(<sampled name="n" period="0.4" value="previous(n) + 1"/>
      <probe name="ticks" value="n"/>)x"),
      {.stop = 10});
  simulator.advance_to(2.5);
  const Simulator::State saved = simulator.state();
  simulator.set_input("U", 5);
  simulator.advance_to(9);
  simulator.restore(saved);
  simulator.advance_to(5);
  EXPECT_NEAR(simulator.probe("y"), retarded_solution(5), 1e-7);
  EXPECT_EQ(simulator.probe("ticks"), 13);
}

TEST(Laplace, AStepGivesTheInverseTransform) {
  const auto step = [](const std::string& function) { return run(filtered("1", function), 5); };
  expect_follows(step("1 / (1 + s)^2"), "y", [](double t) { return 1 - (1 + t) * std::exp(-t); });
  expect_follows(step("(s + 3) / (s + 1)"), "y", [](double t) { return 3 - 2 * std::exp(-t); });
  expect_follows(step("2 / s"), "y", [](double t) { return 2 * t; });
  expect_follows(step("4 / (s^2 + 4)"), "y", [](double t) { return 1 - std::cos(2 * t); });
  expect_follows(step("exp(-s) / (1 + s)"), "y",
                 [](double t) { return t < 1 ? 0 : -std::expm1(1 - t); });
}

TEST(Laplace, ItMayDifferentiate) {
  expect_follows(run(filtered("t^3", "1 + 2 * s"), 2), "y",
                 [](double t) { return t * t * (t + 6); });
}

TEST(Laplace, AHighOrderAtAHighFrequencyKeepsItsDigits) {
  expect_follows(run(filtered("1", "1 / (1 + 1e-9 * s)^12"), 30e-9), "y", [](double t) {
    double sum = 0;
    for (int n = 0; n < 12; ++n) sum += std::pow(t * 1e9, n) / std::tgamma(n + 1);
    return 1 - sum * std::exp(-t * 1e9);
  });
}

TEST(Laplace, AFunctionThatIsNotRationalIsFittedInARunAndExactInAResponse) {
  expect_follows(run(filtered("1", "1 / sqrt(1 + s)"), 5), "y",
                 [](double t) { return std::erf(std::sqrt(t)); });
  EXPECT_LT(std::abs(response(model(filtered("0", "1 / sqrt(1 + s)")), "V", 3) -
                     1.0 / std::sqrt(std::complex(1.0, 6 * pi))),
            1e-13);
}

TEST(Laplace, ItsPolesAreModes) {
  EXPECT_EQ(state_space(model(filtered("0", "1 / (s^2 + s + 4)"))).a.size(), 2);
}

TEST(Laplace, MistakesAreNamed) {
  EXPECT_THAT(refusal(filtered("1", "v(u) / (1 + s)")), mentions("only s and constants"));
  EXPECT_THAT(refusal(filtered("1", "exp(s)")), mentions("before its input"));
  EXPECT_THAT(refusal(filtered("1", "1 / (0.1 s + 1)")), mentions("0.1 * s"));
}

TEST(SignalConversions, AControllerPassesThroughEach) {
  const Model loop = model(R"x(<voltage-source name="V" nodes="in 0" value="u + late"/>
      <resistor name="R" nodes="in a" value="2"/> <capacitor name="C" nodes="a 0" value="0.5"/>
      <signal name="e" value="1 V - v(a)"/>
      <sampled name="u" period="0.333" offset="0.0123" value="0.5 * previous(u) + 0.1 V * round(e / 0.1 V)"/>
      <signal name="late" value="laplace(delayed(e, 0.2), 2 / (1 + 0.3 * s))"/>
      <transient stop="3"/> <probe name="y" value="v(a)"/> <probe name="held" value="u"/>)x");
  for (const ConvertOptions& options : every_conversion()) expect_converts(loop, options);
}

}  // namespace
}  // namespace galvo::test
