#include <cmath>
#include <numbers>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

std::string pendulum(const std::string& start, const std::string& more = "") {
  return R"x(<gravity y="-10"/> <body name="bob" mass="2" x="X" y="Y"/> <constraint name="rod" equation="sqrt(X^2 + Y^2) = 1"/>
             <probe name="x" value="X"/> <probe name="y" value="Y"/> <probe name="f" value="f(rod)"/>)x" +
         start + more;
}

const char* const level = R"x(<coordinate name="X" x0="1"/> <coordinate name="Y" x0="0"/>)x";

const char* const arm = R"x(
    <coordinate name="a" x0="0.2"/> <coordinate name="b" x0="1"/>
    <body name="elbow" mass="1" x="3*cos(a)" y="3*sin(a)"/>
    <body name="hand" mass="1" x="x(elbow) + 4*cos(a + b)" y="y(elbow) + 4*sin(a + b)"/>)x";

TEST(Mechanism, AConstraintDoesNotDriftAndItsMultiplierIsTheTension) {
  const auto table = simulate(model(pendulum(level)), {.stop = 200, .rtol = 1e-9}).table;
  const auto x = table["x"];
  const auto y = table["y"];
  const auto tension = table["f"];
  for (std::size_t row = 0; row < x.size(); ++row) {
    ASSERT_NEAR(std::hypot(x[row], y[row]), 1, 5e-8);
    ASSERT_NEAR(tension[row], -60 * y[row], 6e-3);
  }
}

TEST(Mechanism, AStartOffTheConstraintIsAssembledWithANote) {
  const auto swing =
      model(pendulum(R"x(<coordinate name="X" x0="3"/> <coordinate name="Y" x0="-4"/>)x"));
  EXPECT_THAT(text_of(swing.diagnostics()), mentions("'X' from 3 to 0.6", "'Y' from -4 to -0.8"));
}

TEST(Mechanism, ARedundantConstraintWorksWithANote) {
  const std::string twice =
      pendulum(level, R"x(<constraint name="again" equation="X^2 = 1 - Y^2"/>)x");
  EXPECT_THAT(text_of(model(twice).diagnostics()), mentions("'again'", "not unique"));
  // A quarter of the period from the horizontal is K(1/2) / sqrt(g/l).
  EXPECT_NEAR(run(twice, 1.854074677301372 / std::sqrt(10), 2)["x"].back(), 0, 1e-6);
}

TEST(Mechanism, ConstraintsThatCannotAllHoldAreNamed) {
  EXPECT_THAT(refusal(pendulum(level, R"x(<constraint name="far" equation="X = 2"/>)x")),
              mentions("no starting pose", "'far'"));
  const auto parting = model(R"x(<coordinate name="s"/> <body name="B" mass="1" x="s"/>
      <constraint name="one" equation="s = t^2"/> <constraint name="two" equation="s = t^3"/>)x");
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(simulate(parting, {.stop = 1})); }),
              mentions("'two'", "no longer"));
}

TEST(Mechanism, ASliderCrankWithEqualLinksKeepsItsBranch) {
  const auto result = simulate(model(R"x(
      <coordinate name="a" x0="0.5"/> <coordinate name="b" x0="-0.5"/> <motion-source name="M" nodes="a" position="0.5 + t"/>
      <body name="slider" mass="1" x="cos(a) + cos(b)"/> <constraint name="rail" equation="sin(a) + sin(b) = 0"/>
      <probe name="x" value="x(slider)"/>)x"),
                               {.stop = 3});
  EXPECT_TRUE(result.sure);
  expect_follows(result.table, "x", [](double t) { return 2 * std::cos(0.5 + t); });
}

TEST(Mechanism, ASliderWithFrictionReversesAtItsDeadCentres) {
  const auto table = run(R"x(
      <coordinate name="a" x0="0.5" v0="10"/> <coordinate name="s" x0="cos(0.5)" v0="-10*sin(0.5)"/> <body name="wheel" inertia="1" angle="a"/>
      <constraint name="yoke" equation="s = cos(a)"/> <friction name="mu" nodes="s 0" value="1"/>
      <probe name="a" value="a"/> <probe name="w" value="der(a)"/>)x",
                         2);
  // The wheel has lost the friction times the slider's whole path.
  const double angle = table["a"].back();
  const double path = 2 * std::floor(angle / pi) - std::cos(std::fmod(angle, pi)) + std::cos(0.5);
  EXPECT_GT(angle, 15);
  EXPECT_NEAR(table["w"].back(), std::sqrt(100 - 2 * path), 1e-5);
}

TEST(Mechanism, AHeldLinkageStandsStillAndBearsItsWeight) {
  const auto table = run(R"x(
      <gravity y="-10"/> <coordinate name="a" x0="0.8"/> <coordinate name="b" x0="0.1"/> <coordinate name="c" x0="0.7"/>
      <body name="bar" mass="1" inertia="0.3" x="sin(a) + cos(b)" y="-cos(a) + sin(b)" angle="b"/>
      <constraint name="cx" equation="sin(a) + 2*cos(b) = 2 + sin(c)"/> <constraint name="cy" equation="2*sin(b) - cos(a) = -cos(c)"/>
      <motion-source name="M" nodes="a" position="0.8"/> <probe name="T" value="-f(M)"/>)x",
                         4);
  expect_follows(table, "T", [](double) { return 10 * std::sin(0.8); });
}

TEST(Mechanism, ARollingConstraintMayBeGivenInRates) {
  const auto table = run(R"x(
      <gravity x="3"/> <coordinate name="s"/> <coordinate name="phi"/> <body name="disc" mass="2" inertia="1" x="s" angle="phi"/>
      <constraint name="roll" equation="der(s) = der(phi)"/> <probe name="s" value="s"/>)x",
                         1);
  expect_follows(table, "s", [](double t) { return t * t; });
}

TEST(Mechanism, AMassOnACoordinateStartsAtItsSpeed) {
  const auto table = run(
      R"x(<coordinate name="s" v0="3"/> <mass name="m" nodes="s" value="2"/> <probe name="s" value="s"/>)x",
      1);
  expect_follows(table, "s", [](double t) { return 3 * t; });
}

TEST(Mechanism, EveryCommandWorksOnALinkage) {
  const std::string swing = pendulum(
      level,
      R"x(<load name="wind" body="bob" fx="15"/> <force-source name="F" nodes="X" value="0"/>)x");
  EXPECT_NEAR(steady_value(swing, "X"), 0.6, 1e-9);
  EXPECT_NEAR(steady_value(swing, "f(rod)"), 25, 1e-8);
  EXPECT_NEAR(ac(model(swing), {.frequencies = {1 / pi}}).table["mag(x)"][0], 0.64 / (25 - 8),
              1e-9);
  EXPECT_EQ(check(model(swing)).degrees_of_freedom, 1U);
}

TEST(Mechanism, ABeadOnASpinningHoopSettlesOffTheBottom) {
  EXPECT_NEAR(steady_value(R"x(
      <gravity z="-10"/> <coordinate name="q" x0="0.5"/> <torsion-damper name="c" nodes="q 0" value="1"/>
      <body name="bead" mass="1" x="sin(q)*cos(5*t)" y="sin(q)*sin(5*t)" z="-cos(q)"/>)x",
                           "cos(q)"),
              0.4, 1e-9);
}

TEST(Mechanism, AnUndampedParallelogramHangsStraightDown) {
  EXPECT_NEAR(steady_value(R"x(
      <gravity y="-10"/> <coordinate name="a" x0="0.8"/> <coordinate name="b"/> <coordinate name="c" x0="0.8"/>
      <body name="bar" mass="1" inertia="0.3" x="sin(a) + cos(b)" y="-cos(a) + sin(b)" angle="b"/>
      <constraint name="cx" equation="sin(a) + 2*cos(b) = 2 + sin(c)"/> <constraint name="cy" equation="2*sin(b) - cos(a) = -cos(c)"/>)x",
                           "y(bar)"),
              -1, 1e-9);
}

TEST(Mechanism, WhatSpinsAWireSuppliesTheEnergyOfItsBead) {
  const auto table = run(R"x(
      <coordinate name="r" x0="1"/> <body name="bead" mass="1" x="r*cos(t)" y="r*sin(t)"/>
      <probe name="E" value="stored()"/> <probe name="W" value="supplied()"/>)x",
                         2);
  expect_follows(table, "E", [](double t) { return std::cosh(2 * t) / 2; });
  expect_follows(table, "W", [](double t) { return std::pow(std::sinh(t), 2); });
}

TEST(Mechanism, AnEnergyThatCancelsToZeroIsSure) {
  EXPECT_NEAR(run(pendulum(level, R"x(<probe name="E" value="stored()"/>)x"), 2)["E"].back(), 0,
              1e-6);
}

TEST(Mechanism, APendulumThatKeepsTurningHasNoSteadyState) {
  const auto spinner = model(R"x(
      <gravity y="-10"/> <coordinate name="q" v0="10"/> <body name="bob" mass="1" x="sin(q)" y="-cos(q)"/>
      <torque-source name="T" nodes="q" value="5"/> <torsion-damper name="c" nodes="q 0" value="0.5"/>)x");
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(steady(spinner)); }),
              mentions("keeps turning"));
}

TEST(Mechanism, MistakesAreExplained) {
  EXPECT_THAT(refusal(R"x(<coordinate name="q"/> <body name="P" x="q"/>)x"),
              mentions("nothing decides", "'q'"));
  EXPECT_THAT(refusal(R"x(<coordinate name="theta"/> <body name="P" mass="1" x="thetta"/>)x"),
              mentions("did you mean 'theta'"));
  EXPECT_THAT(refusal(R"x(<body name="P" mass="1" x="x(Q)"/> <body name="Q" x="x(P)"/>)x"),
              mentions("depends on itself"));
  EXPECT_THAT(refusal(R"x(<param name="q" value="1"/> <coordinate name="q"/>)x"),
              mentions("another name"));
  EXPECT_THAT(refusal(R"x(<coordinate name="q"/> <constraint name="c" equation="q - 1"/>)x"),
              mentions("two sides"));
}

TEST(Kinematics, ReachesATargetAndGivesTheTorquesThatHoldAForceThere) {
  const auto result =
      kinematics(model(arm), {.point = "hand", .target = {3, 4}, .force = {0, -10}});
  EXPECT_NEAR(result.joints[0].position, 0, 1e-10);
  EXPECT_NEAR(result.joints[1].position, pi / 2, 1e-10);
  EXPECT_NEAR(result.joints[0].jacobian[0], -4, 1e-10);
  EXPECT_NEAR(result.joints[0].torque, 30, 1e-9);
  EXPECT_NEAR(result.joints[1].torque, 0, 1e-9);
}

TEST(Kinematics, AnUnreachableTargetIsExplained) {
  EXPECT_THAT(error_of<SolverError>([] {
                static_cast<void>(kinematics(model(arm), {.point = "hand", .target = {6, 8}}));
              }),
              mentions("out of reach", "x = 4.2 m", "y = 5.6 m"));
}

TEST(FixedStep, EulerGainsEnergyOnAPendulumAndSymplecticEulerDoesNot) {
  const auto swing = model(R"x(
      <gravity y="-10"/> <coordinate name="q" x0="0.01"/> <body name="bob" mass="1" x="sin(q)" y="1 - cos(q)"/>
      <probe name="E" value="stored()"/>)x");
  const auto energies = [&](Method method) {
    return simulate(swing, {.stop = 10, .method = method, .step = 0.01}).table["E"];
  };
  const auto plain = energies(Method::Euler);
  // For small swings, each step multiplies the energy by 1 + (omega h)^2.
  EXPECT_NEAR(plain.back() / plain.front(), std::pow(1.001, 1000), 1e-3);
  EXPECT_THAT(energies(Method::SymplecticEuler),
              testing::Each(testing::DoubleNear(plain.front(), 0.017 * plain.front())));
}

TEST(FixedStep, AConstraintIsRefused) {
  EXPECT_THAT(error_of([] {
                static_cast<void>(simulate(model(pendulum(level)),
                                           {.stop = 1, .method = Method::Euler, .step = 0.1}));
              }),
              mentions("'rod'", "constraint"));
}

}  // namespace
}  // namespace galvo::test
