// Where a mechanism's model stops being true of it, and the cords and wheels that come near that.

#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"

namespace galvo::test {
namespace {

/// The time in the message that ends a run, which must hold `what`.
double time_of_end(const std::string& elements, double stop, const std::string& what) {
  const std::string message =
      error_of<SolverError>([&] { static_cast<void>(simulate(model(elements), {.stop = stop})); });
  EXPECT_THAT(message, mentions("at t = ", what));
  const std::size_t place = message.find("at t = ");
  if (place == std::string::npos) return NAN;
  std::size_t digits = 0;
  const double number = std::stod(message.substr(place + 7), &digits);
  return message.substr(place + 7 + digits).starts_with(" ms") ? number / 1000 : number;
}

const std::string two_loads = R"x(<gravity y="-10"/>
    <body name="W" mass="2" shape="disc" radius="0.1"/> <pin name="axle" to="W"/>
    <body name="A" mass="3"/> <body name="B" mass="1"/> <cord name="C" from="A" over="W" to="B"/>)x";

const std::string on_guides = R"x(<point name="L" x="0.1"/> <point name="R" x="-0.1"/>
    <slider name="a" from="L" to="A" axis="y" x0="-1"/> <slider name="b" from="R" to="B" axis="y" x0="-2"/>)x";

TEST(Assumptions, ARunEndsWhereALoadReachesItsPulley) {
  // It rises 2 m at 4 m/s^2.
  const std::string loose =
      R"x(<planar name="a" to="A" x0="0.1" y0="-1"/> <planar name="b" to="B" x0="-0.1" y0="-2"/>)x";
  for (const std::string& holds : {on_guides, loose}) {
    EXPECT_NEAR(time_of_end(two_loads + holds, 1.5, "cord 'C' runs out between 'W' and 'B'"), 1,
                2e-3);
    EXPECT_TRUE(simulate(model(two_loads + holds), {.stop = 0.99}).sure);
  }
}

TEST(Assumptions, ARunEndsWhereALoadReachesAPeg) {
  EXPECT_NEAR(time_of_end(R"x(<gravity y="-9"/> <point name="peg"/>
      <body name="A" mass="2"/> <slider name="a" to="A" x0="-1.5"/>
      <body name="B" mass="1"/> <slider name="b" to="B" axis="y" x0="-1"/> <cord name="C" from="A" over="peg" to="B"/>)x",
                          2, "'A' and 'peg'"),
              1, 2e-3);
}

TEST(Assumptions, NoSteadyStateLiesBeyondAPulley) {
  const auto sprung = [](double stiffness) {
    return two_loads + on_guides +
           fmt::format(R"(<spring name="K" nodes="b 0" value="{}" length="-2"/>)", stiffness);
  };
  EXPECT_NEAR(steady_value(sprung(20), "b"), -1, 1e-9);
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(steady(model(sprung(5)))); }),
              mentions("no steady state", "runs out"));
}

TEST(Assumptions, ARunEndsWhereACordComesOffItsPulley) {
  // The cord runs level to the top of the wheel, and its end is lifted to that height.
  EXPECT_NEAR(time_of_end(R"x(<body name="W" inertia="1" radius="0.5"/> <pin name="axle" to="W"/>
      <point name="L" y="0.5"/> <body name="A" mass="1"/> <slider name="a" from="L" to="A" x0="-5"/>
      <force-source name="F" nodes="a" value="-10"/> <point name="end" x="3" y="t - 1"/>
      <cord name="C" from="A" over="W" to="end"/>)x",
                          2, "comes off pulley 'W'"),
              1.5, 0.011);
}

TEST(Assumptions, ARunEndsWhereADiscFallsFlat) {
  // Its energy gives 5/8 r lean'^2 = g (cos(start) - cos(lean)). The root at the start is taken
  // out.
  constexpr double start = 0.2;
  constexpr int parts = 2000;
  const double width = std::sqrt(std::numbers::pi / 2 - start) / parts;
  double time = 0;
  for (int k = 0; k < parts; ++k) {
    const double u = (k + 0.5) * width;
    time += 2 * u * width / std::sqrt(160 * (std::cos(start) - std::cos(start + u * u)));
  }
  EXPECT_NEAR(time_of_end(R"x(<gravity z="-10"/> <body name="B" mass="1" shape="disc" radius="0.1"/>
      <rolling-on-plane name="R" to="B" lean0="0.2"/>)x",
                          1, "disc 'B' falls flat"),
              time, 1e-3);
}

TEST(Assumptions, ARunEndsWhereALoadTurnsAThinRodAboutItsLength) {
  const std::string rod =
      R"x(<body name="B" mass="12" shape="rod" length="1"/> <ball name="J" to="B"/>
      <probe name="w" value="wz(B)"/> <load name="L" body="B" tz="1" )x";
  expect_follows(run(rod + "/>", 1), "w", [](double t) { return t; });
  EXPECT_NEAR(time_of_end(rod + R"x(tx="t > 0.5"/>)x", 1, "no inertia"), 0.5, 1e-3);
}

TEST(Cords, OneThatSwingsFromAPulleyIsDoubtedIfItWouldPush) {
  const auto result = simulate(
      model(
          two_loads +
          R"x(<planar name="a" to="A" x0="0.3" y0="-3"/> <planar name="b" to="B" x0="-0.3" y0="-3"/>
      <load name="lift" body="A" fy="200"/>)x"),
      {.stop = 0.1});
  EXPECT_FALSE(result.sure);
  EXPECT_THAT(text_of(result.diagnostics), mentions("slack"));
}

TEST(Cords, APulleyMayTurnAboutAnyAxis) {
  const std::string loads =
      R"x(<gravity z="-10"/> <body name="A" mass="3"/> <body name="B" mass="1"/>
      <point name="L" x="0.1"/> <point name="R" x="-0.1"/> <cord name="C" from="A" over="W" to="B"/>
      <slider name="a" from="L" to="A" axis="z" x0="-1"/> <slider name="b" from="R" to="B" axis="z" x0="-3"/>
      <probe name="b" value="b"/> <probe name="w" value="wy(W)"/> <probe name="N" value="fz(axle)"/>)x";
  for (
      const char* const wheel :
      {R"x(<body name="W" mass="2" inertia="0.01" radius="0.1"/> <pin name="axle" to="W" axis="y"/>)x",
       R"x(<body name="W" mass="2" shape="disc" radius="0.1"/> <point name="O" rotation="x(90 deg)"/>
            <pin name="axle" from="O" to="W"/>)x"}) {
    const Table table = run(loads + wheel, 1);
    expect_follows(table, "b", [](double t) { return 2 * t * t - 3; });
    expect_follows(table, "w", [](double t) { return 40 * t; });
    expect_follows(table, "N", [](double) { return 52; });
  }
  EXPECT_THAT(
      refusal(
          two_loads +
          R"x(<free name="a" to="A" x0="0.1" y0="-1"/> <planar name="b" to="B" x0="-0.1" y0="-2"/>)x"),
      mentions("plane of pulley 'W'", "'A'"));
}

TEST(Cords, ABlockAndTackleMayHangInOneLine) {
  // The dead end is so far above that its span is upright to 2e-5. The hand falls twice as fast as
  // the block rises, so the inertia is 2 + (2 + 1) / 4 + 1 / 2.
  const Table table = run(R"x(<gravity y="-10"/> <point name="hook" y="5000"/>
      <body name="block" mass="2" shape="disc" radius="0.1"/> <slider name="rise" to="hub" axis="y" x0="-3"/>
      <body name="hub"/> <pin name="turn" from="hub" to="block"/>
      <body name="W" mass="1" shape="disc" radius="0.1"/> <pin name="top" to="W"/>
      <point name="R" x="0.1"/> <body name="hand" mass="2"/> <slider name="s" from="R" to="hand" axis="y" x0="-1"/>
      <cord name="C" from="hook" over="block W" to="hand"/> <probe name="v" value="v(s)"/> <probe name="w" value="v(turn)"/>)x",
                          1);
  expect_follows(table, "v", [](double t) { return -10 / 3.25 * t; });
  expect_follows(table, "w", [](double t) { return -50 / 3.25 * t; });
}

TEST(Wheels, TwoOnOneAxleGoRoundInACircle) {
  // Their rims move at 1 and 2.5 m/s, half a metre apart, so the axle turns at 3 rad/s.
  const Table table = run(R"x(<gravity z="-10"/>
      <body name="A" mass="1" shape="disc" radius="0.1"/> <body name="B" mass="1" shape="disc" radius="0.1"/>
      <rolling-on-plane name="R" to="A" x0="0" y0="0" spin-rate0="10"/> <rolling-on-plane name="Q" to="B" spin-rate0="25"/>
      <point name="hub" on="A" z="-0.5"/> <pin name="J" from="hub" to="B"/> <probe name="x" value="x(A)"/>)x",
                          0.7);
  expect_follows(table, "x", [](double t) { return std::sin(3 * t) / 3; });
}

}  // namespace
}  // namespace galvo::test
