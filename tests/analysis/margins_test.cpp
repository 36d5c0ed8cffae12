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

TEST(Margins, OfAFractionalPowerWithADelay) {
  // The size of k exp(-s) / sqrt(s) is 1 at k^2, and its phase is -180 degrees at 3 pi / 4.
  for (const double k : {1.0, 1.7}) {
    const Margins found = margins(loop(std::to_string(k) + " * exp(-s) / sqrt(s)"));
    EXPECT_NEAR(found.phase.margin, 135 - k * k / degree, 1e-6);
    EXPECT_NEAR(found.gain_margins.at(0).margin, 10 * std::log10(0.75 * pi / k / k), 1e-6);
    EXPECT_EQ(found.stable, k == 1);
    EXPECT_TRUE(found.sure);
  }
  const Margins lagging = margins(loop("3 / sqrt(1 + s) * exp(-0.1 * s)"));
  const double crossover = std::sqrt(80);
  EXPECT_NEAR(lagging.phase.margin, 180 - (std::atan(crossover) / 2 + 0.1 * crossover) / degree,
              1e-6);
  EXPECT_TRUE(lagging.sure);
}

TEST(Margins, ALoopOfSignalsAloneMayBeUnstable) {
  // The gain of k / (1 + s)^2.5 is -1 where k is cos(72 degrees)^-2.5, which is 18.8.
  EXPECT_EQ(margins(loop("18 / (1 + s)^2.5")).stable, true);
  EXPECT_EQ(margins(loop("20 / (1 + s)^2.5")).stable, false);
  EXPECT_EQ(margins(loop("0.9 * exp(-s)")).stable, true);
  EXPECT_EQ(margins(loop("1.1 * exp(-s)")).stable, false);
  const Model integrating = model(R"x(<signal name="e" value="1 - y"/>
      <signal name="y" value="integral(-2 * e)"/>)x",
                                  {.loop = "e"});
  EXPECT_EQ(margins(integrating).stable, false);
}

TEST(Bands, AFilterThatOnlyAProbeReadsSetsOne) {
  const Model subject =
      model(R"x(<voltage-source name="V" nodes="a 0"/> <resistor name="R" nodes="a b" value="1"/>
      <resistor name="S" nodes="b 0" value="1"/> <probe name="lag" value="laplace(v(b), 1 / (1 + 1e-6 * s))"/>
      <probe name="root" value="laplace(v(b), 1 / sqrt(1 + 2 * s))"/>)x");
  const Table table =
      measure(subject,
              {.measures = {{"a", "cutoff(lag)"}, {"b", "cutoff(root)"}, {"c", "rms(noise(lag))"}}})
          .table;
  EXPECT_NEAR(table["a"][0] * 2e-6 * pi, 1, 1e-6);
  EXPECT_NEAR(table["b"][0] * 4 * pi, std::sqrt(3), 1e-6);
  EXPECT_NEAR(table["c"][0] / std::sqrt(1.380649e-23 * 300.15 * 0.5 / 1e-6), 1, 1e-6);
}

TEST(Bands, NoiseWithADelayNeedsNone) {
  const Model subject = model(
      R"x(<resistor name="R" nodes="a 0" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>
      <resistor name="W" nodes="w 0" value="1"/> <probe name="gain" value="v(a) - delayed(v(a), 0.5)"/>
      <probe name="white" value="v(w) - delayed(v(w), 0.5)"/>)x");
  // The correlation of v(a) with its past falls as exp(-t).
  const double exact = std::sqrt(2 * 1.380649e-23 * 300.15 * (1 - std::exp(-0.5)));
  EXPECT_NEAR(measure(subject, {.measures = {{"y", "rms(noise(gain))"}}}).table["y"][0], exact,
              1e-4 * exact);
  EXPECT_THAT(error_of<SolverError>([&] {
                static_cast<void>(measure(subject, {.measures = {{"y", "rms(noise(white))"}}}));
              }),
              mentions("does not fall off"));
}

}  // namespace
}  // namespace galvo::test
