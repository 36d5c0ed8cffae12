// Bodies that turn in three dimensions, and potentials, against closed forms.

#include <fmt/format.h>

#include <cmath>

#include "support/conversions.hpp"
#include "support/models.hpp"
#include "support/solution.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;
constexpr double g = 9.81;

State euler_rates(double /*t*/, const State& w) {
  return {(3.0 - 4) / 2 * w[1] * w[2], (4.0 - 2) / 3 * w[2] * w[0], (2.0 - 3) / 4 * w[0] * w[1]};
}

TEST(Space, AFreeBodyTumblesAboutItsMiddleAxisByEulersEquations) {
  const Table table = run(R"x(
      <body name="B" mass="1" inertia="2, 3, 4"/> <free name="F" to="B" wx0="0.1" wy0="5"/>
      <probe name="wy" value="wy(B, B)"/> <probe name="hy" value="hy(B)"/>)x",
                          8);
  Solution(table, {0.1, 5, 0}, euler_rates).expect("wy", [](const State& w) { return w[1]; });
  EXPECT_LT(std::ranges::min(table["wy"]), -4.9);
  expect_follows(table, "hy", [](double) { return 15; });
}

TEST(Space, EulerAnglesPassThroughOrCloseByTheirSingularPose) {
  // A sphere turns steadily about an axis that is `miss` from the horizontal.
  for (const double miss : {0.0, 1e-9, 1e-6, 1e-3}) {
    SCOPED_TRACE(miss);
    const Table table = run(fmt::format(R"x(
        <coordinate name="psi" v0="{}"/> <coordinate name="theta" x0="pi/2" v0="{}"/> <coordinate name="phi"/>
        <body name="B" inertia="1, 1, 1" rotation="z(psi) x(theta) z(phi)"/> <point name="P" on="B" x="1" z="1"/>
        <probe name="y" value="y(P)"/> <probe name="wx" value="wx(B)"/>)x",
                                        std::sin(miss), -std::cos(miss)),
                            7);
    expect_follows(table, "wx", [&](double) { return -std::cos(miss); });
    expect_follows(table, "y",
                   [&](double t) { return std::sin(miss) * std::sin(t) - std::cos(t); });
  }
}

TEST(Space, AMiddleAngleThatIsAFormulaIsInDoubtNearThePole) {
  for (const char* const miss : {"1e-11", "1e-7", "1e-5", "0.1"}) {
    const Model turning = model(fmt::format(R"x(
        <coordinate name="psi" v0="{}"/> <coordinate name="u" x0="pi/2" v0="-1.01"/> <coordinate name="phi"/>
        <body name="B" inertia="1, 1, 1" rotation="z(psi) x(u + 0.01*t) z(phi)"/> <probe name="wx" value="wx(B)"/>)x",
                                            miss));
    const std::string outcome = error_of<SolverError>([&] {
      const auto result = simulate(turning, {.stop = 3});
      if (!result.sure) throw SolverError(result.diagnostics);
      expect_follows(result.table, "wx", [](double) { return -1; });
    });
    EXPECT_THAT(outcome, mentions(std::stod(miss) < 0.1 ? "gimbal lock" : "no error")) << miss;
  }
}

TEST(Space, EulerAnglesThatStartInTheirSingularPoseAreRefused) {
  const Model upright =
      model(R"x(<coordinate name="a" v0="1"/> <coordinate name="b" v0="1"/> <coordinate name="c"/>
      <body name="B" inertia="2, 3, 4" rotation="z(a) x(b) z(c)"/>)x");
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(simulate(upright, {.stop = 1})); }),
              mentions("'B'", "gimbal lock", "<ball>"));
}

TEST(Space, ATopOnABallKeepsItsSpinAtALooseTolerance) {
  const Model top =
      model(R"x(<gravity z="-9.81"/> <body name="A" mass="1" shape="disc" radius="0.1"/>
      <point name="p" on="A" z="-0.1"/> <ball name="J" to="p" wz0="100" rotation0="x(30 deg)"/>
      <probe name="spin" value="wz(A, A)"/>)x");
  const auto result = simulate(top, {.stop = 1, .rtol = 1e-5});
  expect_follows(result.table, "spin", [](double) { return 100; }, 1e-2);
  EXPECT_LT(result.statistics.steps, 2000U);
}

TEST(Space, ASliderCrankWithTwoBallsMovesItsSlider) {
  for (const char* const link :
       {R"(shape="cylinder" radius="0.01" length="1")", R"x(inertia="1/12, 1/12, 0")x"}) {
    const auto result =
        simulate(model(fmt::format(R"x(<body name="A" inertia="1"/> <point name="c" on="A" x="0.2"/>
        <pin name="a" to="A" x0="0" v0="1"/> <motion-source name="D" nodes="a 0" velocity="1"/>
        <point name="o" x="0.1"/> <body name="B" mass="1"/> <slider name="s" from="o" to="B" axis="z" x0="1"/>
        <body name="r" mass="1" {}/> <point name="ra" on="r" z="-0.5"/> <point name="rb" on="r" z="0.5"/>
        <ball name="J" from="c" to="ra" rotation0="y(-5 deg)"/> <ball name="K" from="rb" to="B"/>
        <probe name="v" value="v(s)"/>)x",
                                   link)),
                 {.stop = 7});
    EXPECT_TRUE(result.sure);
    EXPECT_LT(result.statistics.steps, 5000U);
    expect_follows(result.table, "v", [](double t) {
      return -0.02 * std::sin(t) / std::sqrt(0.95 + 0.04 * std::cos(t));
    });
  }
}

TEST(Space, AThinRodOrAParticleOnABallIsAConicalPendulum) {
  // Each hangs at 60 degrees, and the square of its rate is 2 g over the length of its like.
  for (const auto& [body, length] : {std::pair{R"(shape="rod" length="2")", 4.0 / 3}, {"", 1.0}}) {
    const double rate = std::sqrt(20 / length);
    const Model pendulum = model(fmt::format(R"x(<gravity z="-10"/> <body name="B" mass="1" {}/>
        <point name="end" on="B" x="-1"/> <ball name="J" to="end" rotation0="y(30 deg)" wz0="{}"/>
        <probe name="y" value="y(B)"/> <probe name="lift" value="fz(J)"/>)x",
                                             body, rate * std::cos(pi / 6)));
    const Table table = simulate(pendulum, {.stop = 2}).table;
    expect_follows(table, "y", [&](double t) { return std::cos(pi / 6) * std::sin(rate * t); });
    expect_follows(table, "lift", [](double) { return 10; });
    EXPECT_NEAR(steady(pendulum.with({.probes = {{"z", "z(B)"}}})).table["z"][0], -0.5, 1e-6);
  }
}

TEST(Space, AChainOfThinRodsOnBallsMovesAsOneOfSlenderCylinders) {
  const auto chain = [](const char* moments) {
    return run(
        fmt::format(
            R"x(<gravity z="-10"/> <body name="A" mass="1" inertia="{0}"/> <body name="B" mass="1" inertia="{0}"/>
        <point name="a" on="A" x="-0.5"/> <point name="b" on="A" x="0.5"/> <point name="c" on="B" x="-0.5"/>
        <ball name="J" to="a" wz0="1"/> <ball name="K" from="c" to="b" rotation0="z(1)"/> <probe name="y" value="y(B)"/>)x",
            moments),
        0.7, 8)["y"];
  };
  EXPECT_THAT(chain("0, 0.1, 0.1"),
              testing::Pointwise(testing::DoubleNear(2e-4), chain("1e-5, 0.1, 0.1")));
}

TEST(Space, AnUnbalancedRotorShakesItsBearing) {
  const Table table = run(R"x(
      <body name="B" mass="1" inertia="2, 3, 4, 0, 0.5, 0"/> <pin name="J" to="B" v0="3"/>
      <probe name="ty" value="ty(J)"/> <probe name="own" value="ty(J, B)"/>)x",
                          2);
  expect_follows(table, "ty", [](double t) { return 0.5 * 9 * std::cos(3 * t); });
  expect_follows(table, "own", [](double) { return 0.5 * 9; });
}

TEST(Space, ALoadMayTurnWithItsBody) {
  const std::string rocket = R"x(
      <body name="B" mass="2" inertia="1, 1, 1"/> <free name="F" to="B" wy0="1"/> <load name="L" body="B" fz="2" axes="body"/>
      <transient stop="3"/> <probe name="vx" value="vx(B)"/>)x";
  expect_follows(run(rocket, 3), "vx", [](double t) { return 1 - std::cos(t); });
  // Each adds to the angular momentum along its own kind of axis.
  const std::string top = R"x(<body name="B" inertia="1, 1, 2"/> <ball name="S" to="B" wz0="3"/>
      <probe name="hx" value="hx(B)"/> <probe name="wx" value="wx(B, B)"/> <load name="L" body="B" tx="0.6" )x";
  expect_follows(run(top + "/>", 2), "hx", [](double t) { return 0.6 * t; });
  expect_follows(run(top + R"(axes="body"/>)", 2), "wx",
                 [](double t) { return 0.2 * std::sin(3 * t); });
}

TEST(Space, AShapeGivesTheInertiaOfAUniformSolid) {
  const auto moments = [](const std::string& shape) {
    const Table table = run(R"x(<body name="B" mass="60" )x" + shape +
                                R"x(/> <ball name="S" to="B" wx0="1" wy0="1" wz0="1"/>
        <probe name="x" value="hx(B)"/> <probe name="y" value="hy(B)"/> <probe name="z" value="hz(B)"/>)x",
                            0.01, 2);
    return std::vector{table["x"][0], table["y"][0], table["z"][0]};
  };
  const auto are = [](double x, double y, double z) {
    return testing::Pointwise(testing::DoubleNear(1e-6), {x, y, z});
  };
  EXPECT_THAT(moments(R"(shape="box" length="1" width="2" height="3")"), are(65, 50, 25));
  EXPECT_THAT(moments(R"(shape="disc" radius="2")"), are(60, 60, 120));
  EXPECT_THAT(moments(R"(shape="ring" radius="2")"), are(120, 120, 240));
  EXPECT_THAT(moments(R"(shape="cylinder" radius="2" length="3")"), are(105, 105, 120));
  EXPECT_THAT(moments(R"(shape="cone" radius="2" length="4")"), are(72, 72, 72));
  EXPECT_THAT(moments(R"(shape="sphere" radius="2")"), are(96, 96, 96));
}

TEST(Space, AWellHasTheModesOfItsCurvature) {
  const Model well = model(R"x(<body name="B" mass="2"/> <free name="F" to="B" x0="0.1"/>
      <potential name="V" body="B" value="x^2 + 4 * (y - 1)^2 + 9 * z^2"/> <transient stop="2"/> <probe name="y" value="y(B)"/>)x");
  expect_follows(simulate(well).table, "y", [](double t) { return 1 - std::cos(2 * t); });
  EXPECT_NEAR(steady(well).table["y"][0], 1, 1e-9);
  expect_converts(well, {Target::BondGraph});
}

TEST(Space, ACommaInOneMomentOfInertiaIsStillADecimalMark) {
  for (const auto& [written, value] : {std::pair{"0,5", 0.5}, {"0,25 kg*m^2", 0.25}}) {
    const Table table = run(
        fmt::format(R"x(<body name="B" inertia="{}" angle="t"/> <mass name="m" nodes="a" value="1"/>
        <probe name="h" value="hz(B)"/>)x",
                    written),
        1, 2);
    EXPECT_DOUBLE_EQ(table["h"][1], value);
  }
}

TEST(Space, MistakesAreExplained) {
  const auto with = [](const std::string& attributes) {
    return refusal(R"(<coordinate name="a"/> <coordinate name="b" x0="1"/> <body name="B" )" +
                   attributes + "/>");
  };
  EXPECT_THAT(with(R"x(inertia="1" rotation="z(a) x(b)")x"),
              mentions("one 'inertia'", "three principal"));
  EXPECT_THAT(with(R"x(inertia="1, 2" angle="a")x"), mentions("has 2 values"));
  EXPECT_THAT(with(R"x(inertia="1, 2, 3 g*cm^2" angle="a")x"), mentions("two ways"));
  EXPECT_THAT(with(R"x(inertia="1, 1, 1, 2, 0, 0" angle="a")x"),
              mentions("negative principal moment"));
  EXPECT_THAT(with(R"x(inertia="1" rotation="w(a)")x"), mentions("x(, y( or z("));
  EXPECT_THAT(with(R"x(inertia="1" rotation="z(a")x"), mentions("never closed"));
  EXPECT_THAT(with(R"x(inertia="1" rotation="z(a)" angle="b")x"), mentions("both"));
  EXPECT_THAT(with(R"x(inertia="1, 1, 1" rotation="z(a) x(der(b))")x"),
              mentions("'rotation'", "rate"));
  EXPECT_THAT(with(R"x(mass="1" shape="disc" angle="a")x"), mentions("no 'radius'"));
  EXPECT_THAT(with(R"x(shape="blob")x"), mentions("no shape 'blob'"));
  EXPECT_THAT(with(R"x(inertia="1, 1, 1" rotation="z(a) x(b)"/> <probe value="angle(B)")x"),
              mentions("no angle()"));
}

TEST(SpaceLibrary, TheHeavyTopNodsBetweenTheRootsOfItsCubic) {
  const Table table = simulate(shipped("heavy-top"), {.stop = 0.5}).table;
  constexpr double across = 0.2 * (0.05 * 0.05 / 4 + 0.04 * 0.04);
  constexpr double spin = 0.2 * 0.05 * 0.05 / 2 * 100;
  const auto rates = [](double, const State& y) {
    const double precession =
        spin * (std::cos(pi / 6) - std::cos(y[0])) / (across * std::pow(std::sin(y[0]), 2));
    const double torque =
        (across * precession * precession * std::cos(y[0]) - spin * precession + 0.2 * g * 0.04) *
        std::sin(y[0]);
    return State{y[1], torque / across, precession};
  };
  const Solution exact(table, {pi / 6, 0, 0}, rates);
  exact.expect("tilt", [](const State& y) { return y[0] / degree; });
  exact.expect("east", [](const State& y) { return 40 * std::sin(y[0]) * std::sin(y[2]); });
}

TEST(SpaceLibrary, TheHeavyTopMayStartUpright) {
  const Table table = simulate(shipped("heavy-top", {.set = {{"tilt", "0"}}}), {.stop = 0.5}).table;
  EXPECT_EQ(std::ranges::max(table["tilt"]), 0);
}

TEST(SpaceLibrary, TheRateGyroSettlesWhereItsSpringBalancesTheRotor) {
  const double angle = simulate(shipped("rate-gyro")).table["deflection"].back() * degree;
  constexpr double axial = 0.1 * 0.03 * 0.03 / 2;
  constexpr double excess = axial - axial / 2 + 2e-5 - 4e-5;  // about y, over that about z
  EXPECT_NEAR(0.5 * angle, (axial * 1000 + excess * 0.5 * std::sin(angle)) * 0.5 * std::cos(angle),
              1e-5);
}

TEST(SpaceLibrary, TheRollingDiscFollowsItsClassicalEquations) {
  // The lean, its rate, and the spins about the disc's axis and about its steepest diameter.
  const auto rates = [](double, const State& y) {
    const double tangent = std::tan(y[0]);
    return State{y[1],
                 0.8 * g / 0.1 * std::sin(y[0]) + (6 * y[2] * y[3] - y[3] * y[3] * tangent) / 5,
                 -2 * y[1] * y[3] / 3, y[1] * (y[3] * tangent - 2 * y[2])};
  };
  const Table table = simulate(shipped("rolling-disc")).table;
  Solution(table, {10 * degree, 0, 9, 0}, rates).expect("lean", [](const State& y) {
    return y[0] / degree;
  });
}

TEST(SpaceLibrary, TheOrbitObeysKeplersEquation) {
  const Table table = simulate(shipped("orbit")).table;
  expect_follows(table, "distance", [](double t) {
    const double mean = t * std::sqrt(3.986004e14 / std::pow(14e6, 3));
    double eccentric = mean;
    for (int k = 0; k < 60; ++k) eccentric = mean + 0.5 * std::sin(eccentric);
    return 14000 * (1 - 0.5 * std::cos(eccentric));
  });
  expect_follows(table, "energy", [](double) { return -3.986004e14 * 500 / 28e6; });
}

}  // namespace
}  // namespace galvo::test
