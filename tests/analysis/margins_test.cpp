#include <cmath>
#include <complex>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

/// A loop of the gain `function`, under unity feedback, opened at its error.
Model loop(const std::string& function) {
  return model(R"x(<signal name="e" value="1 - y"/> <signal name="y" value="laplace(e, )x" +
                   function + ")\"/>",
               {.loop = "e"});
}

TEST(Margins, ThreeLagsHaveTheirTextbookMargins) {
  const Margins found = margins(loop("4 / (1 + s)^3"));
  const double crossover = std::sqrt(std::cbrt(16) - 1);
  EXPECT_NEAR(found.gain.margin, 20 * std::log10(2), 1e-8);
  EXPECT_NEAR(found.gain.frequency, std::sqrt(3) / (2 * pi), 1e-9);
  EXPECT_NEAR(found.phase.frequency, crossover / (2 * pi), 1e-9);
  EXPECT_NEAR(found.phase.margin, 180 - 3 * std::atan(crossover) / degree, 1e-7);
  EXPECT_NEAR(found.delay, found.phase.margin * degree / crossover, 1e-9);
  EXPECT_EQ(found.stable, true);
  EXPECT_TRUE(found.sure);
}

TEST(Margins, ALoopWithNoneIsNotStable) {
  EXPECT_EQ(margins(loop("8 / (1 + s)^3")).stable, false);
  EXPECT_EQ(margins(loop("2 * (1 + s) / (10 + s)")).delay, 0);
}

TEST(Margins, TheShippedServoHasThoseOfItsFormula) {
  // By SciPy, from (Kp + Ki / s + Kd s / (1 + 0.002 s)) exp(-0.001 s) K / (s ((R + L s) J s +
  // K^2)).
  const Margins found = margins(shipped("servo", {.loop = "error"}));
  EXPECT_NEAR(found.phase.margin, 49.23879631, 1e-6);
  EXPECT_NEAR(found.gain.margin, 12.66783488, 1e-6);
}

TEST(Margins, AnUnstableLoopHasNegativeOnes) {
  const Margins found = margins(loop("16 / (1 + s)^3"));
  EXPECT_NEAR(found.gain.margin, -20 * std::log10(2), 1e-8);
  EXPECT_LT(found.phase.margin, 0);
  EXPECT_EQ(found.stable, false);
}

TEST(Margins, ADelayIsExact) {
  const Margins found = margins(loop("exp(-0.5 * s) / s"));
  EXPECT_NEAR(found.phase.margin, 90 - 0.5 / degree, 1e-7);
  EXPECT_NEAR(found.gain.margin, 20 * std::log10(pi), 1e-8);
  EXPECT_NEAR(found.delay, pi / 2 - 0.5, 1e-8);
  EXPECT_EQ(found.stable, true);
  EXPECT_EQ(margins(loop("3.3 * exp(-0.5 * s) / s")).stable, false);
}

TEST(Margins, AMarginWithNoCrossingIsInfinite) {
  const Margins found = margins(loop("0.5 / (1 + s)"));
  EXPECT_TRUE(std::isinf(found.phase.margin));
  EXPECT_TRUE(std::isinf(found.gain.margin));
}

TEST(Margins, ANarrowResonanceIsNotMissed) {
  EXPECT_EQ(margins(loop("1 / s * 1e6 / (s^2 + 0.02 * s + 1e6)")).phase_margins.size(), 3);
}

TEST(Margins, ALoopOpensAtASourceAboutItsClosedSteadyState) {
  // The steady state is v = 2, where the gain round the loop is 12 / (1 + s).
  const std::string parts = R"x(<voltage-source name="A" nodes="u 0" value="10 - v(a)^3"/>
      <resistor name="R" nodes="u a" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>)x";
  EXPECT_NEAR(margins(model(parts, {.loop = "A"})).phase.frequency, std::sqrt(143) / (2 * pi),
              1e-8);
  EXPECT_THAT(refusal(parts, {.loop = "B"}), mentions("no signal or source 'B'"));
}

TEST(RootLocus, EachPointSolvesTheLoopsEquation) {
  const RootLocus locus = root_locus(loop("4 * (s + 5) / (s * (s + 1) * (s + 2))"));
  ASSERT_EQ(locus.branches.size(), 3);
  ASSERT_EQ(locus.zeros.size(), 1);
  EXPECT_NEAR(locus.zeros[0].real(), -5, 1e-9);
  for (const auto& branch : locus.branches) {
    for (std::size_t k = 0; k < branch.size(); ++k) {
      const std::complex<double> s = branch[k];
      EXPECT_LT(std::abs(s * (s + 1.0) * (s + 2.0) + 4 * locus.gains[k] * (s + 5.0)),
                1e-8 * (1 + locus.gains[k]) * (1 + std::pow(std::abs(s), 3)));
    }
  }
  EXPECT_THAT(plot(locus), mentions("open-loop poles"));
}

TEST(StateSpace, EachInputHasAColumnInTheOrderGiven) {
  const Model subject =
      model(R"x(<voltage-source name="U" nodes="in 0"/> <current-source name="I" nodes="a"/>
      <resistor name="R" nodes="in a" value="2"/> <capacitor name="C" nodes="a 0" value="0.1"/>
      <probe name="v" value="v(a)"/> <probe name="i" value="i(R)"/>)x");
  const StateSpace found = state_space(subject, {.input = "I,U"});
  ASSERT_EQ(found.a.size(), 1);
  EXPECT_NEAR(found.a[0][0], -5, 1e-12);
  EXPECT_NEAR(found.c[0][0] * found.b[0][0], 10, 1e-12);
  EXPECT_NEAR(found.c[0][0] * found.b[0][1], 5, 1e-12);
  EXPECT_THAT(found.d[1], testing::Pointwise(testing::DoubleNear(1e-12), {0.0, 0.5}));
  EXPECT_THAT(error_of([&] { static_cast<void>(state_space(subject, {.input = "U,U"})); }),
              mentions("listed twice"));
}

TEST(MeasuredNumbers, AMeasureStandsForANumberOfALaterOne) {
  const Model lag =
      model(R"x(<voltage-source name="V" nodes="u 0" value="2"/> <transient stop="20"/>
      <probe name="y" value="laplace(v(u), 1 / (1 + s))"/> <probe name="clock" value="t"/>)x");
  const Table table = measure(lag, {.measures = {{"half", "when(y, final(y) / 2)"},
                                                 {"then", "at(y, 2 * half)"},
                                                 {"lag", "at(phase(y), when(mag(y), 0.5))"}},
                                    .from = 0.01,
                                    .to = 10,
                                    .in_frequency = false})
                          .table;
  EXPECT_NEAR(table["half"][0], std::log(2), 1e-6);
  EXPECT_NEAR(table["then"][0], 1.5, 1e-6);
  EXPECT_NEAR(table["lag"][0], -60, 1e-6);
}

}  // namespace
}  // namespace galvo::test
