// Steady states that depend on the way there, or on what a waveform does on its way through a
// model.

#include <cmath>
#include <numbers>

#include "support/models.hpp"

namespace galvo::test {
namespace {

template <class Thrown = InputError>
std::string why_not_steady(const std::string& elements) {
  return error_of<Thrown>([&] { static_cast<void>(steady(model(elements))); });
}

TEST(SteadyMotion, AMassCoastsAsFarAsItsDragAllows) {
  const std::string boat = R"(<mass name="M" nodes="w" value="200" v0="5"/>)";
  EXPECT_NEAR(
      steady_value(boat + R"x(<damper name="D" nodes="w 0" force="10 * v + 4 * v * abs(v)"/>)x",
                   "x(w)"),
      50 * std::log(3), 1e-3);
  EXPECT_THAT(why_not_steady<Error>(boat + R"x(<damper name="D" nodes="w 0" force="4 * v * abs(v)"/>
                                               <probe name="x" value="x(w)"/>)x"),
              mentions("no steady value"));
}

TEST(SteadyMotion, TheRateOfABodysPlaceIncludesItsFramesMotion) {
  EXPECT_NEAR(steady_value(R"x(<gravity y="-10"/> <coordinate name="th"/>
      <body name="B" mass="1" x="20 * t + sin(th)" y="-cos(th)"/>
      <load name="wind" body="B" fx="-0.01 * der(x(B))^2"/>
      <torsion-damper name="D" nodes="th 0" value="0.5"/>)x",
                           "th"),
              -std::atan(0.4), 1e-8);
  EXPECT_NEAR(steady_value(R"x(<coordinate name="r"/>
      <body name="B" mass="0.5" x="(0.1 + r) * cos(10 * t)" y="(0.1 + r) * sin(10 * t)"/>
      <spring name="K" nodes="r 0" value="100"/> <damper name="D" nodes="r 0" value="2"/>)x",
                           "sqrt(der(x(B))^2 + der(y(B))^2)"),
              2, 1e-8);
}

TEST(SteadyMotion, AClockIsFoundBehindANode) {
  const std::string rest = R"x(<voltage-source name="clock" nodes="w 0" value="sin(6283 * t)"/>
      <voltage-source name="V" nodes="a 0" value="0.3"/> <resistor name="R" nodes="b o" value="1k"/>
      <capacitor name="C" nodes="o 0" value="1e-4"/> <probe name="y" value="v(o)"/>)x";
  const auto driven_by = [&](const std::string& law) {
    return rest + R"(<voltage-source name="E" nodes="b 0" value=")" + law + "\"/>";
  };
  EXPECT_THAT(why_not_steady(driven_by("12 * (v(a) > v(w))")), mentions("'E'", "periodically"));
  EXPECT_THAT(why_not_steady(rest + R"(<op-amp name="U" nodes="a w b 0" min="0" max="5"/>)"),
              mentions("'U'", "periodically"));
  // A limiter only follows the waveform.
  EXPECT_NEAR(steady_value(driven_by("min(v(w) + v(a), 0.5)"), "v(o)"), 0.3, 1e-9);
  const Model mixer = model(driven_by("v(a) * v(w) / 1 V"));
  // It moves the input to the clock's sidebands, and leaves none at its own frequency.
  const AcOptions options{.input = "V", .frequencies = {1}, .columns = {AcColumn::Real}};
  EXPECT_NEAR(ac(mixer, options).table["re(y)"].front(), 0, 1e-6);
}

TEST(SteadyMotion, ACommutatorOnASpinningShaftIsAClock) {
  const auto lamp = [](const std::string& condition) {
    return R"x(<motion-source name="M" nodes="w 0" velocity="1000 rad/s"/>
        <inertia name="J" nodes="w" value="1"/>
        <voltage-source name="V" nodes="a 0" value="1"/> <resistor name="R" nodes="b 0" value="1"/>
        <probe name="y" value="v(b)"/> <switch name="S" nodes="a b" on="0" closed=")x" +
           condition + "\"/>";
  };
  EXPECT_THAT(why_not_steady<Error>(lamp("sin(x(w)) > 0")), mentions("keeps turning"));
  EXPECT_THAT(why_not_steady<Error>(lamp("cycle(x(w), 0, 0, pi, 1, 2 * pi, 0, 2 * pi) > 0.5")),
              mentions("'S'"));
  EXPECT_DOUBLE_EQ(steady_value(lamp("v(w) > 10 rad/s"), "v(b)"), 1);
}

TEST(SteadyMotion, ASwitchThatAnUndampedTankWorksHasNoSteadyState) {
  const std::string chopper = R"x(<inductor name="L" nodes="k 0" value="1" i0="1"/>
      <capacitor name="C" nodes="k 0" value="1"/> <voltage-source name="V" nodes="a 0" value="12"/>
      <switch name="S" nodes="a o" closed="v(k) > 0.1"/> <resistor name="R" nodes="o 0" value="1"/>)x";
  EXPECT_THAT(why_not_steady<Error>(chopper), mentions("keeps switching"));
  EXPECT_NEAR(steady_value(chopper + R"(<resistor name="loss" nodes="k 0" value="5"/>)", "v(o)"), 0,
              1e-7);
}

TEST(SteadyMotion, PiecewiseLinearStoresInSeriesComeToRest) {
  EXPECT_NEAR(steady_value(R"x(<voltage-source name="V" nodes="a b" value="30"/>
      <inductor name="L" nodes="c b" value="1"/> <resistor name="R" nodes="d c" value="8"/>
      <capacitor name="C" nodes="a 0" value="0.01"/>
      <capacitor name="stop" nodes="0 d" voltage="if(q > 0, 900 * q, 0)" q0="-0.1"/>)x",
                           "q(C)"),
              0.12, 1e-9);
}

TEST(SteadyMotion, APointOnATablesLastRowHasItsSlope) {
  const Model sprung = model(R"x(<mass name="M" nodes="m" value="1" x0="2"/>
      <spring name="K" nodes="m 0" force="pwl(x, 0, 0, 1, 10, 2, 35)"/>
      <force-source name="F" nodes="m" value="35"/>)x");
  EXPECT_NEAR(modes(sprung).modes.front().pole.imag(), 5, 1e-9);
}

TEST(SteadyMotion, APivotThatASourceShakesGivesNoPoles) {
  const Model kapitza =
      model(R"x(<gravity y="-9.81"/> <coordinate name="h"/> <coordinate name="th" x0="3.1"/>
      <motion-source name="S" nodes="h 0" position="0.02 * sin(300 * t)"/>
      <body name="B" mass="1" x="0.2 * sin(th)" y="h - 0.2 * cos(th)"/>)x");
  EXPECT_THAT(error_of([&] { static_cast<void>(modes(kapitza)); }),
              mentions("'S'", "periodically"));
}

TEST(SteadyMotion, NothingRestsBeyondAPoleOfItsLaw) {
  const std::string magnet = R"x(<force-source name="F" nodes="z" value="1e-5 / (2e-3 - x(z))^2"/>
      <mass name="M" nodes="z" value="0.005"/> <spring name="K" nodes="z 0" value="1000"/>
      <damper name="D" nodes="z 0" value="1"/>)x";
  EXPECT_THAT(why_not_steady<SolverError>(magnet), mentions("no steady state"));
  EXPECT_NEAR(steady_value(magnet + R"(<rigid-stop name="S" nodes="z 0" max="1.9e-3"/>)", "f(S)"),
              1000 - 1.9, 1e-6);
}

TEST(SteadyMotion, AGivenPointPassesThroughGears) {
  const Model geared = model(R"x(<gravity y="-10"/> <coordinate name="th"/>
      <body name="B" mass="1" x="sin(th)" y="-cos(th)"/> <gear name="G" nodes="w 0 th 0" value="10"/>
      <inertia name="J" nodes="w" value="0.01"/>)x",
                             {.about = {{"w", "10 * pi"}}});
  for (const Mode& mode : modes(geared).modes) {
    EXPECT_NEAR(std::abs(mode.pole.real()), std::sqrt(5), 1e-8);
  }
  EXPECT_EQ(modes(geared).modes.size(), 2);
}

TEST(SteadyMotion, ATransducerMayNotReadItsMoverAsASignal) {
  EXPECT_THAT(refusal(R"x(<current-source name="I" nodes="a" value="1"/>
      <solenoid name="L" nodes="a 0 z 0" inductance="0.02 * (1 + x(z) / 0.01)"/>
      <spring name="K" nodes="z 0" value="800"/>)x"),
              mentions("'L'", "no force", "bare x"));
}

}  // namespace
}  // namespace galvo::test
