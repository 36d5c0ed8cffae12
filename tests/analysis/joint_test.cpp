// Joints, cords and springs between points, and closed linkages, against closed forms.

#include <fmt/format.h>

#include <cmath>

#include "support/conversions.hpp"
#include "support/models.hpp"
#include "support/solution.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

const std::string bar = R"x(<subcircuit name="bar"> <param name="l" value="1"/>
    <body name="link" mass="1" shape="rod" length="l"/> <point name="a" on="link" x="-l/2"/> <point name="b" on="link" x="l/2"/>
    </subcircuit> <gravity y="-10"/>)x";

const std::string atwood = R"x(<gravity y="-10"/>
    <body name="P" mass="2" shape="disc" radius="0.5"/> <pin name="axle" to="P"/>
    <point name="L" x="-0.5"/> <body name="A" mass="3"/> <slider name="a" from="L" to="A" axis="y" x0="-9"/>
    <point name="R" x="0.5"/> <body name="B" mass="1"/> <slider name="b" from="R" to="B" axis="y" x0="-9"/>
    <cord name="C" from="A" over="P" to="B"/> <transient stop="1"/>
    <probe name="b" value="b"/> <probe name="T1" value="f(C)"/> <probe name="T2" value="f(C, 2)"/> <probe name="N" value="fy(axle)"/>)x";

/// Crank 1, coupler `coupler` and rocker `rocker`, on pivots 2 apart.
std::string four_bar(double coupler, double rocker, const std::string& start) {
  return bar +
         fmt::format(
             R"x(<instance name="A" of="bar"/> <instance name="B" of="bar" l="{}"/> <instance name="C" of="bar" l="{}"/>
      <point name="O" x="2"/> <pin name="p" to="A.a" {}/> <pin name="q" from="A.b" to="B.a" x0="-1"/>
      <pin name="r" from="O" to="C.a" x0="1.5"/> <pin name="s" from="B.b" to="C.b"/>
      <probe name="p" value="p"/> <probe name="r" value="r"/>)x",
             coupler, rocker, start);
}

void expect_constant(const Table& table, const std::string& column, double value) {
  expect_follows(table, column, [=](double) { return value; });
}

TEST(Joints, APinCarriesWhatNewtonsLawLeavesOver) {
  const Table table = run(bar + R"x(<instance name="A" of="bar"/> <pin name="p" to="A.a"/>
      <probe name="along" value="fx(p, A.link)"/> <probe name="across" value="fy(p, A.link)"/>)x",
                          1.5);
  const Solution exact(table, {0, 0},
                       [](double, const State& y) { return State{y[1], -15 * std::cos(y[0])}; });
  exact.expect("along", [](const State& y) { return 25 * std::sin(y[0]); });
  exact.expect("across", [](const State& y) { return 2.5 * std::cos(y[0]); });
}

TEST(Joints, AReactionCountsLoadsPotentialsAndConstraints) {
  const std::string held =
      R"x(<body name="B" mass="1"/> <slider name="s" to="B"/> <point name="P" on="B" x="2"/>
      <load name="L" body="P" fy="3"/> <potential name="V" body="B" value="5 * y"/>
      <constraint name="C" equation="x(P) + y(P) = 2"/> <force-source name="F" nodes="s" value="7"/>)x";
  EXPECT_NEAR(steady_value(held, "fx(s)"), 7, 1e-9);
  EXPECT_NEAR(steady_value(held, "fy(s)"), 5 + 7 - 3, 1e-9);
  EXPECT_NEAR(steady_value(held, "tz(s)"), 2 * (7 - 3), 1e-9);
}

TEST(Joints, AFrictionMayReadTheReactionOfItsOwnGuide) {
  const Table table =
      run(R"x(<gravity y="-10"/> <point name="slope" angle="-0.5"/> <body name="B" mass="2"/>
      <slider name="s" from="slope" to="B"/> <force-source name="F" nodes="s" value="-0.2 * fy(s, slope)"/> <probe name="s" value="s"/>)x",
          1);
  expect_follows(table, "s",
                 [](double t) { return 5 * (std::sin(0.5) - 0.2 * std::cos(0.5)) * t * t; });
}

TEST(Joints, ACordOverAPulleyHasATensionOnEachSide) {
  const Table table = run(atwood, 1);
  expect_follows(table, "b", [](double t) { return 2 * t * t - 9; });
  expect_constant(table, "T1", 18);
  expect_constant(table, "T2", 14);
  expect_constant(table, "N", 52);
}

TEST(Joints, ABobThatSwingsFromAPulleyKeepsItsEnergy) {
  const Table table = run(
      R"x(<gravity y="-10"/> <body name="P" mass="1" shape="disc" radius="0.2"/> <pin name="axle" to="P"/>
      <point name="L" x="-0.2"/> <body name="A" mass="1"/> <slider name="a" from="L" to="A" axis="y" x0="-3"/>
      <body name="B" mass="1"/> <planar name="f" to="B" x0="1" y0="-1.5"/> <cord name="C" from="A" over="P" to="B"/>
      <probe name="E" value="stored()"/>
      <probe name="length" value="-a + sqrt(f.x^2 + f.y^2 - 0.04) + 0.2 * (asin(0.2 / sqrt(f.x^2 + f.y^2)) - atan2(f.x, -f.y))"/>)x",
      2);
  expect_constant(table, "E", -45);
  expect_constant(table, "length", table["length"][0]);
}

TEST(Joints, ACordThatWouldPushIsDoubted) {
  const auto swing = [](const char* tag) {
    return simulate(
        model(fmt::format(
            R"x(<gravity y="-10"/> <body name="B" mass="1"/> <planar name="f" to="B" y0="-1" vx0="6"/>
        <{} name="C" to="B" length="1"/>)x",
            tag)),
        {.stop = 1});
  };
  EXPECT_TRUE(swing("rigid-rod").sure);
  EXPECT_FALSE(swing("cord").sure);
  EXPECT_THAT(text_of(swing("cord").diagnostics), mentions("slack"));
}

TEST(Joints, AWheelRollsDownASlope) {
  const Table table = run(R"x(<gravity y="-10"/> <point name="slope" angle="-30 deg"/>
      <body name="W" mass="3" shape="disc" radius="0.5"/> <rolling name="R" from="slope" to="W"/>
      <probe name="v" value="vx(W, slope)"/> <probe name="grip" value="fx(R, slope)"/>)x",
                          1);
  expect_follows(table, "v", [](double t) { return 10.0 / 3 * t; });
  expect_constant(table, "grip", -5);
}

TEST(Joints, ABallOnATurntableCirclesAtTwoSeventhsOfItsRate) {
  const Table table =
      run(R"x(<body name="T" angle="7 * t"/> <body name="B" mass="1" shape="sphere" radius="0.1"/>
      <rolling-on-plane name="R" from="T" to="B" x0="1"/> <probe name="vy" value="vy(B)"/>)x",
          0.5);
  expect_follows(table, "vy", [](double t) { return 7 * std::cos(2 * t); });
}

TEST(Joints, ACartRollsOnBothItsWheels) {
  const Table table = run(
      R"x(<gravity y="-10"/> <body name="cart" mass="2" inertia="1"/> <load name="pull" body="cart" fx="5"/>
      <repeat index="k" from="0" to="1"> <body name="W{k}" mass="1" shape="disc" radius="0.5"/> <point name="hub{k}" on="cart" x="2 * k - 1"/>
      <pin name="axle{k}" from="hub{k}" to="W{k}"/> <rolling name="R{k}" to="W{k}"/> </repeat>
      <probe name="v" value="vx(cart)"/> <probe name="N" value="fy(R1)"/> <probe name="grip" value="fx(R1)"/>)x",
      1);
  expect_follows(table, "v", [](double t) { return t; });
  expect_constant(table, "N", 20);
  expect_constant(table, "grip", -0.5);
}

TEST(Joints, ASpringAndADamperActAlongTheLineBetweenTheirPoints) {
  const Model hanging = model(
      R"x(<gravity y="-10"/> <body name="B" mass="1"/> <planar name="f" to="B" x0="1" y0="-1"/>
      <spring-damper name="K" to="B" stiffness="20" damping="0.5" length="1"/> <transient stop="2" points="101"/>
      <probe name="l" value="x(K)"/> <probe name="T" value="f(K)"/>)x");
  const auto tension = [](const State& y) { return 20 * (y[0] - 1) + 0.5 * y[2]; };
  const Solution exact(
      simulate(hanging).table, {std::sqrt(2), pi / 4, 0, 0}, [&](double, const State& y) {
        return State{y[2], y[3], y[0] * y[3] * y[3] + 10 * std::cos(y[1]) - tension(y),
                     -(10 * std::sin(y[1]) + 2 * y[2] * y[3]) / y[0]};
      });
  exact.expect("l", [](const State& y) { return y[0]; });
  exact.expect("T", tension);
  expect_converts(hanging, {Target::BondGraph});
}

TEST(Joints, ABodyEntersASubcircuitThroughAPort) {
  const std::string hung =
      R"x(<subcircuit name="weight" ports="hook"> <body name="B" mass="2"/> <pin name="p" from="hook" to="top"/>
      <point name="top" on="B" y="1"/> </subcircuit> <gravity y="-10"/> <point name="nail" x="3"/>
      <instance name="A" of="weight" nodes="nail"/> <instance name="B" of="weight" nodes="A.B"/>)x";
  EXPECT_NEAR(steady_value(hung, "y(B.B)"), -2, 1e-9);
  EXPECT_NEAR(steady_value(hung, "fy(A.p)"), 40, 1e-9);
}

TEST(Joints, ConvertAsTheirCoordinates) {
  for (const Target target : {Target::BondGraph, Target::Mechanical})
    expect_converts(model(atwood), {target});
}

TEST(Joints, MistakesAreExplained) {
  const auto with = [](const std::string& more) {
    return refusal(R"(<body name="B" mass="1" inertia="1"/> <point name="P" on="B" x="1"/>)" +
                   more);
  };
  EXPECT_THAT(with(R"(<pin name="J" to="Q"/>)"), mentions("no body or point 'Q'"));
  EXPECT_THAT(with(R"(<pin name="J" to="P" axis="w"/>)"), mentions("not an axis"));
  EXPECT_THAT(with(R"(<pin name="J" from="P" to="P"/>)"), mentions("both its ends"));
  EXPECT_THAT(with(R"(<rigid-rod name="J" to="P" length="1"/>)"),
              mentions("'B' has no place", "<planar"));
  EXPECT_THAT(with(R"(<rolling name="J" to="B"/>)"), mentions("'radius'"));
  EXPECT_THAT(with(R"(<planar name="J" to="B"/> <spring-damper name="K" to="P" stiffness="1"/>)"),
              mentions("'length'"));
  EXPECT_THAT(
      with(
          R"(<pin name="J" to="B"/> <point name="O" x="1" z="0.5"/> <pin name="K" from="O" to="P"/>)"),
      mentions("cannot close", "0.5 m apart along z"));
  EXPECT_THAT(with(R"x(<pin name="J" to="P"/> <load name="L" body="B" fx="fy(J)"/>)x"),
              mentions("depends on itself"));
  EXPECT_THAT(
      with(R"x(<pin name="J" to="P"/> <body name="C" mass="1" x="x(B)"/> <probe value="fx(J)"/>)x"),
      mentions("'C'", "not known"));
  EXPECT_THAT(with(R"x(<pin name="J" to="P"/> <probe value="wx(J)"/>)x"), mentions("takes a body"));
  EXPECT_THAT(refusal(R"(<point name="A" on="B"/> <point name="B" on="A"/>)"),
              mentions("on itself"));
  EXPECT_THAT(refusal(R"(<body name="B" mass="1"/> <free name="F" to="B" wx0="1"/>)"),
              mentions("no use for 'wx0'"));
}

TEST(ClosedLinkage, TheFirstJointKeepsItsStartAndTheOthersFollow) {
  const Table table =
      run(four_bar(2, 2, R"(x0="pi/2" v0="3")") + R"x(<probe name="w" value="v(p)"/>)x", 0.1, 2);
  EXPECT_NEAR(table["p"][0], pi / 2, 1e-12);
  EXPECT_NEAR(table["r"][0], pi - std::atan(0.5) - std::acos(std::sqrt(5) / 4), 1e-10);
  EXPECT_NEAR(table["w"][0], 3, 1e-9);
}

TEST(ClosedLinkage, TheSliderCrankOfTheLibraryMovesItsPiston) {
  expect_follows(simulate(shipped("slider-crank")).table, "travel", [](double t) {
    return 50 * std::cos(20 * pi * t) +
           std::sqrt(200 * 200 - std::pow(50 * std::sin(20 * pi * t), 2));
  });
}

TEST(ClosedLinkage, TheDoubleFourBarPassesItsFlatPoses) {
  const auto result = simulate(shipped("double-four-bar"));
  EXPECT_TRUE(result.sure);
  const Solution exact(result.table, {pi / 2, -1}, [](double, const State& y) {
    return State{y[1], -3.5 * 9.81 / 3 * std::cos(y[0])};
  });
  exact.expect("x", [](const State& y) { return std::cos(y[0]); });
  expect_constant(result.table, "energy", 1.5 + 3.5 * 9.81);
}

TEST(ClosedLinkage, AParallelogramInAnglesPassesThemToo) {
  const Table table = run(
      R"x(<gravity y="-10"/> <coordinate name="a" x0="pi/2" v0="-1"/> <coordinate name="b"/> <coordinate name="c" x0="pi/2" v0="-1"/>
      <body name="bar" mass="1" inertia="0.1" x="cos(a) + cos(b)" y="sin(a) + sin(b)" angle="b"/>
      <constraint name="cx" equation="cos(a) + 2 * cos(b) = 2 + cos(c)"/> <constraint name="cy" equation="sin(a) + 2 * sin(b) = sin(c)"/>
      <probe name="w" value="der(c)"/>)x",
      5);
  Solution(table, {pi / 2, -1}, [](double, const State& y) {
    return State{y[1], -10 * std::cos(y[0])};
  }).expect("w", [](const State& y) { return y[1]; });
}

TEST(ClosedLinkage, OneThatOnlyNearlyFoldsTakesTheOtherBranch) {
  // A rocker that is longer than its crank cannot reach the flat pose, and so rocks.
  for (const double excess : {1e-3, 1e-6}) {
    const auto result = simulate(model(four_bar(2, 1 + excess, R"(x0="1.5")") +
                                       R"(<motion-source name="M" nodes="p" velocity="1"/>)"),
                                 {.stop = 2.5});
    EXPECT_TRUE(!result.sure || result.table["r"].back() < pi) << excess;
  }
}

TEST(ClosedLinkage, RedundantConstraintsAreChosenAfresh) {
  // Three parallel cranks carry one plate. Any two alone could fold, at some angle.
  const Table table = run(bar + R"x(<body name="plate" mass="1" inertia="1"/>
      <repeat index="k" from="0" to="2"> <instance name="C{k}" of="bar"/> <point name="O{k}" x="k" y="k * (2 - k)"/>
      <point name="P{k}" on="plate" x="k" y="k * (2 - k)"/> <pin name="p{k}" from="O{k}" to="C{k}.a" x0="1.5" v0="2"/>
      <pin name="q{k}" from="C{k}.b" to="P{k}" x0="-1.5"/> </repeat> <probe name="p" value="p2"/>)x",
                          3);
  Solution(table, {1.5, 2}, [](double, const State& y) {
    return State{y[1], -12.5 * std::cos(y[0])};
  }).expect("p", [](const State& y) { return y[0]; });
}

TEST(ClosedLinkage, AUniversalJointTurnsUnevenly) {
  const Table table = run(
      R"x(<body name="in" inertia="1, 1, 1"/> <body name="cross"/> <body name="out" inertia="1, 1, 1"/>
      <point name="bent" rotation="z(0.5)"/> <pin name="a" to="in" axis="x"/> <pin name="b" from="in" to="cross" axis="z" x0="0.5"/>
      <pin name="c" from="cross" to="out" axis="y"/> <pin name="d" from="bent" to="out" axis="x"/>
      <motion-source name="M" nodes="a" velocity="1"/> <probe name="w" value="v(d)"/>)x",
      7);
  expect_follows(table, "w", [](double t) {
    return std::cos(0.5) / (1 - std::pow(std::sin(0.5) * std::sin(t), 2));
  });
}

const char* const arm_in_space =
    R"x(<body name="A" inertia="1"/> <body name="B" inertia="1, 1, 1"/> <body name="C" inertia="1, 1, 1"/>
    <pin name="a" to="A" x0="0.1"/> <pin name="b" from="A" to="B" axis="y" x0="0.2"/> <pin name="c" from="B" to="C" axis="x"/>
    <point name="hand" on="C" x="2"/>)x";

TEST(KinematicsInSpace, ReachesAnAttitudeAndHoldsATorque) {
  const auto result =
      kinematics(model(arm_in_space),
                 {.point = "hand", .rotation = "z(90 deg) y(30 deg) x(1)", .torque = {3, 0, 0}});
  EXPECT_TRUE(result.spatial);
  EXPECT_NEAR(result.point[2], -1, 1e-9);
  EXPECT_NEAR(result.joints[2].position, 1, 1e-9);
  EXPECT_NEAR(result.axes[0][1], std::cos(pi / 6), 1e-9);
  EXPECT_THAT(result.joints[2].turning,
              testing::Pointwise(testing::DoubleNear(1e-9), {0.0, std::cos(pi / 6), -0.5}));
  EXPECT_NEAR(result.joints[1].torque, 3, 1e-9);
  EXPECT_THAT(error_of([] {
                static_cast<void>(kinematics(model(arm_in_space),
                                             {.point = "hand", .target = {{{}, {}, {}, 1}}}));
              }),
              mentions("as a rotation"));
}

TEST(KinematicsInSpace, AnyJointOfALoopMayBeTheDrivenOne) {
  const auto result = kinematics(shipped("slider-crank", {.set = {{"theta.x0", "90 deg"}}}),
                                 {.point = "crank", .independent = {"stroke"}});
  EXPECT_NEAR(result.joints[2].jacobian[3], -1 / 0.05, 1e-7);
}

}  // namespace
}  // namespace galvo::test
