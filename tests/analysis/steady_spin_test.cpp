// Steady states of motions that never die down, and the stability of spins and of large models.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/models.hpp"

namespace galvo::test {
namespace {

std::string why_none(const std::string& elements) {
  return error_of<SolverError>([&] { static_cast<void>(steady(model(elements))); });
}

void expect_pole(const ModeResult& result, std::complex<double> wanted) {
  const auto miss = [&](std::complex<double> pole) { return std::abs(pole - wanted); };
  EXPECT_LT(miss(std::ranges::min(result.poles, {}, miss)), 1e-6 * std::abs(wanted)) << wanted;
}

/// Its moments about the tip are 0.0125 and 0.005, and its weight has a moment of 1 there.
std::string top_with(const std::string& start) {
  return R"x(<gravity z="-10"/> <body name="A" mass="1" shape="disc" radius="0.1"/>
      <point name="tip" on="A" z="-0.1"/> <probe name="z" value="z(A)"/> <ball name="J" to="tip" )x" +
         start + "/>";
}

TEST(SteadySpin, ATopOnABallSleepsIfItIsFastEnough) {
  const ModeResult fast = modes(model(top_with(R"(wz0="100")")));
  EXPECT_TRUE(fast.point.stable);
  for (const double sign : {-1, 1})
    expect_pole(fast, {0, (0.5 + sign * std::sqrt(0.25 - 0.05)) / 0.025});
  for (const char* const start : {R"(wz0="20")", R"x(wz0="20" rotation0="x(3 deg)")x"}) {
    const ModeResult slow = modes(model(top_with(start)));
    EXPECT_FALSE(slow.point.stable);
    expect_pole(slow, {0.2 / 0.025, 0.1 / 0.025});
  }
}

TEST(SteadySpin, ATiltedTopPrecessesWithTheMomentaThatItStartsWith) {
  const Model top = model(top_with(R"x(wz0="100" rotation0="z(1) x(0.5)")x"));
  const double cosine = steady(top).table["z"][0] / 0.1;
  const double rate = 0.5 * (std::cos(0.5) - cosine) / (0.0125 * (1 - cosine * cosine));
  EXPECT_NEAR(0.5 * rate - 0.0125 * rate * rate * cosine, 1, 1e-6);
  expect_follows(simulate(top, {.stop = 1, .start = Start::Steady}).table, "z",
                 [&](double) { return 0.1 * cosine; });
}

TEST(SteadySpin, ASatelliteIsUnstableOnlyAboutItsMiddleAxis) {
  const std::array moments = {2.0, 3.0, 4.0};
  for (std::size_t k = 0; k < 3; ++k) {
    const double a = moments.at((k + 1) % 3);
    const double b = moments.at((k + 2) % 3);
    const double c = moments.at(k);
    const ModeResult result = modes(model(fmt::format(
        R"x(<body name="B" mass="1" inertia="2, 3, 4"/> <free name="F" to="B" rotation0="x(0.3) y(0.4)" w{}0="5"/>)x",
        "xyz"[k])));
    EXPECT_EQ(result.point.stable, k != 1);
    expect_pole(result, 5.0 * std::sqrt(std::complex((c - a) * (b - c) / (a * b))));
  }
}

TEST(SteadySpin, MeasuresAndSweepsTakeItToo) {
  const Model top = model(R"(<param name="w" value="100"/>)" + top_with(R"(wz0="w")"));
  const Table table =
      sweep(top, {{.measures = {{"spin", "steady(wz(A))"}}}, {{"w", "80,120"}}}).table;
  EXPECT_THAT(table["spin"], testing::Pointwise(testing::DoubleNear(1e-9), {80.0, 120.0}));
}

TEST(LastingSwing, ThroughTwoWellsHasNoSteadyState) {
  for (const char* const law :
       {"x^3 - x", "x^3 - x + 0.1", "x - pwl(x, -9, -1, -0.1, -1, 0.1, 1, 9, 1)"}) {
    EXPECT_THAT(why_none(fmt::format(R"(<mass name="M" nodes="a" value="1" x0="2.5"/>
                    <spring name="K" nodes="a 0" force="{}"/>)",
                                     law)),
                mentions("more than one stable equilibrium"))
        << law;
  }
  EXPECT_NEAR(steady_value(R"(<mass name="M" nodes="a" value="1" x0="1.4"/>
                              <spring name="K" nodes="a 0" force="x^3 - x"/>)",
                           "x(a)"),
              1, 1e-9);
}

TEST(LastingSwing, OfATopThatPrecessesOnGimbalsHasNone) {
  const auto tilted = [](double angle) {
    return fmt::format(
        R"x(<gravity z="-10"/> <coordinate name="a" x0="{}"/> <coordinate name="b"/> <coordinate name="c" v0="100"/>
        <body name="A" inertia="0.0125, 0.0125, 0.005" rotation="x(a) y(b) z(c)"/>
        <energy name="V" potential="cos(a) * cos(b)"/>)x",
        angle);
  };
  EXPECT_THAT(why_none(tilted(0.6)), mentions("precesses"));
  EXPECT_NEAR(steady_value(tilted(0.05), "v(c)"), 100, 1e-6);
}

TEST(LastingSwing, OfASymmetricBodyByEulersEquationsHasNone) {
  EXPECT_THAT(
      why_none(
          R"x(<inertia name="A" nodes="p" value="2" v0="1"/> <inertia name="B" nodes="q" value="2"/>
      <inertia name="C" nodes="r" value="3" v0="4"/> <torque-source name="TA" nodes="p" value="-v(q) * v(r)"/>
      <torque-source name="TB" nodes="q" value="v(p) * v(r)"/>)x"),
      mentions("precesses"));
}

TEST(LastingSwing, LeavesTheAnaloguesOfASlidingPendulumUnderItsCentreOfMass) {
  for (const auto& [name, analogy] : {std::pair{"sliding-pendulum", Analogy::Impedance},
                                      {"sliding-pendulum-cartesian", Analogy::Mobility}}) {
    const Model circuit =
        parse(convert(shipped(name), {.to = Target::Electrical, .analogy = analogy}).text);
    EXPECT_NEAR(steady(circuit).table["travel"][0], 0.12 * std::sin(70 * degree), 1e-6) << name;
  }
}

TEST(LargeModel, HasItsGrowingPoleFoundInACrowdOfModes) {
  // The tank rings in the band of the line, which takes 1e-6 S or less from it.
  const auto with_gain = [](const std::string& gain) {
    return steady(model(
        R"x(<inductor name="L" nodes="x 0" value="1"/> <capacitor name="C" nodes="x 0" value="1"/>
        <resistor name="R" nodes="x n0" value="1meg"/> <repeat index="k" from="0" to="110">
        <inductor name="L{k}" nodes="n{k} n{k+1}" value="1"/> <capacitor name="C{k}" nodes="n{k} 0" value="1"/>
        <resistor name="G{k}" nodes="n{k} 0" value="10k"/> </repeat> <probe name="x" value="v(x)"/>
        <current-source name="G" nodes="x" value="v(x) * )x" +
        gain + "\"/>"));
  };
  EXPECT_FALSE(with_gain("1e-4").point.stable);
  EXPECT_TRUE(with_gain("-1e-4").sure);
}

}  // namespace
}  // namespace galvo::test
