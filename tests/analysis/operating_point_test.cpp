#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "support/formulas.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

using testing::HasSubstr;
using Choice = OperatingPoint::Choice;

/// Expects the poles other than zero to be the roots of s^2 + damping s + stiffness.
void expect_second_order(const ModeResult& result, double damping, double stiffness) {
  auto poles = result.poles;
  std::erase_if(poles, [](std::complex<double> pole) { return std::abs(pole) < 1e-6; });
  ASSERT_EQ(poles.size(), 2U);
  EXPECT_NEAR(-(poles[0] + poles[1]).real(), damping, 1e-6);
  EXPECT_NEAR((poles[0] * poles[1]).real(), stiffness, 1e-6 * std::abs(stiffness));
}

/// Expects `transfer` and `ac` from the source "T" both to be 1 / (s^2 + s + stiffness).
void expect_pendulum_response(const Model& pendulum, double stiffness) {
  const TransferOptions options{.style = {.format = Format::Json, .numbers = true}, .input = "T"};
  const auto formula = nlohmann::json::parse(transfer(pendulum, options).text)["transfer"];
  EXPECT_NEAR(value_of(formula.get<std::string>(), {{"s", 2}}), 1 / (6 + stiffness), 1e-8);
  const Table table = ac(pendulum, {.input = "T", .frequencies = {0.5 / std::numbers::pi}}).table;
  EXPECT_NEAR(table["mag(th)"][0], 1 / std::hypot(stiffness - 1, 1), 1e-8);
}

/// A unit mass at these places, whose angle `th` has a unit damper and a torque source.
std::string bob_at(const std::string& places, const std::string& start = "0") {
  return R"(<gravity y="-10"/> <coordinate name="th" x0=")" + start +
         R"("/> <body name="B" mass="1" )" + places +
         R"(/> <torsion-damper name="D" nodes="th 0" value="1"/>
         <torque-source name="T" nodes="th" value="0"/> <probe name="th" value="th"/>)";
}

const std::string upright_bob = R"x(x="sin(th)" y="cos(th)")x";

TEST(OperatingPoint, InitialValuesCloseToAnUnstableEquilibriumMeanIt) {
  for (const char* start : {"2 deg", "-19.9 deg"}) {
    const Model pendulum = model(bob_at(upright_bob, start));
    const ModeResult result = modes(pendulum);
    expect_second_order(result, 1, -10);
    EXPECT_EQ(result.point.choice, Choice::Near);
    EXPECT_FALSE(result.point.stable);
    expect_pendulum_response(pendulum, -10);
  }
  const ModeResult fallen = modes(model(bob_at(upright_bob, "25 deg")));
  expect_second_order(fallen, 1, 10);
  EXPECT_EQ(fallen.point.choice, Choice::Reached);
  EXPECT_TRUE(fallen.point.stable);
}

TEST(OperatingPoint, ALevitatedBallStaysUpAndAFallenOneTouchesTheFloor) {
  const auto from = [](const std::string& start) {
    return steady(model(R"x(<current-source name="I" nodes="a" value="1"/>
        <solenoid name="S" nodes="a 0 m 0" inductance="0.1 + 1e-3 / (0.02 - x)" i0="1"/>
        <force-source name="W" nodes="m" value="-5"/> <rigid-stop name="floor" nodes="m 0" min="-0.05"/>
        <probe name="x" value="x(m)"/> <mass name="M" nodes="m" value="0.5" x0=")x" +
                        start + "\"/>"));
  };
  const SteadyResult held = from("0.0099");
  EXPECT_NEAR(held.table["x"][0], 0.01, 1e-10);
  EXPECT_THAT(to_string(held.point), HasSubstr("It is unstable. There, 'floor' is clear."));
  const SteadyResult fallen = from("0");
  EXPECT_NEAR(fallen.table["x"][0], -0.05, 1e-10);
  EXPECT_THAT(to_string(fallen.point), HasSubstr("It is stable. There, 'floor' is touching."));
}

TEST(OperatingPoint, AboutFixesACoordinateAndGivesTheForceThatHoldsIt) {
  const Model hanging = model(bob_at(upright_bob, "170 deg"));
  const ModeResult upright = modes(hanging.with({.about = {{"th", 0.0}}}));
  expect_second_order(upright, 1, -10);
  EXPECT_EQ(upright.point.choice, Choice::Given);
  EXPECT_TRUE(upright.point.holding_forces.empty());

  const Model leaning = hanging.with({.about = {{"th", "60 deg"}}});
  expect_pendulum_response(leaning, -5);
  const OperatingPoint point = steady(leaning).point;
  ASSERT_EQ(point.holding_forces.size(), 1U);
  EXPECT_NEAR(point.holding_forces[0].value, -10 * std::sin(60 * degree), 1e-9);
  EXPECT_THAT(error_of([&] { static_cast<void>(hanging.with({.about = {{"thh", 0.0}}})); }),
              HasSubstr("did you mean 'th'?"));
}

TEST(OperatingPoint, ACartComesToRestUnderItsCentreOfMass) {
  EXPECT_NEAR(steady_value(R"x(<gravity y="-10"/> <coordinate name="x"/>
      <coordinate name="th" x0="1"/> <body name="cart" mass="1" x="x"/>
      <body name="bob" mass="1" x="x + sin(th)" y="-cos(th)"/>)x",
                           "x"),
              std::sin(1) / 2, 2e-5);
}

TEST(OperatingPoint, ASupportMayStandDisplacedMoveOrAccelerate) {
  const auto support = [](const std::string& motion) {
    return R"(<motion-source name="S" nodes="b 0" )" + motion + R"(/>
        <mass name="M" nodes="m" value="2"/> <damper name="D" nodes="m b" force="2 * v + v^3"/>)";
  };
  const std::string hung = R"(<spring name="K" nodes="m b" value="100"/>)";
  const std::string dragged = R"(<spring name="K" nodes="m 0" value="100"/>)";
  EXPECT_NEAR(steady_value(support(R"(position="0.1")") + hung, "x(m)"), 0.1, 1e-10);
  for (const char* motion : {R"(position="2 * t")", R"(velocity="2")"}) {
    EXPECT_NEAR(steady_value(support(motion) + dragged, "x(m)"), 0.12, 1e-10);
    expect_second_order(modes(model(support(motion) + dragged)), 7, 50);
  }
  for (const char* motion : {R"(position="1.5 * t^2")", R"(velocity="3 * t")"}) {
    EXPECT_NEAR(steady_value(support(motion) + hung, "x(m, b)"), -0.06, 1e-10);
    EXPECT_THAT(
        error_of<SolverError>([&] { static_cast<void>(steady(model(support(motion) + dragged))); }),
        HasSubstr("'S'"));
  }
}

TEST(OperatingPoint, APendulumLeansInAnAcceleratingCart) {
  for (const std::string& elements :
       {bob_at(R"x(x="5 * t^2 + sin(th)" y="-cos(th)")x"),
        bob_at(R"x(x="X + sin(th)" y="-cos(th)")x") +
            R"(<coordinate name="X"/> <constraint name="S" equation="X = 5 * t^2"/>)"}) {
    EXPECT_NEAR(steady_value(elements, "th"), -45 * degree, 1e-9);
    expect_pendulum_response(model(elements), std::sqrt(200));
  }
}

TEST(OperatingPoint, ABeadRisesOnAHoopThatTurnsSteadily) {
  for (const char* drive : {R"(<motion-source name="S" nodes="ph 0" position="5 * t"/>)",
                            R"(<motion-source name="S" nodes="ph 0" velocity="5"/>)",
                            R"(<constraint name="S" equation="ph = 5 * t"/>)"}) {
    const std::string hoop =
        bob_at(R"x(x="sin(th) * cos(ph)" z="sin(th) * sin(ph)" y="-cos(th)")x", "1") +
        R"(<coordinate name="ph"/>)" + drive;
    EXPECT_NEAR(steady_value(hoop, "th"), std::acos(0.4), 1e-9);
    expect_second_order(modes(model(hoop)), 1, 21);
  }
}

TEST(OperatingPoint, APartThatIsPeriodicInTimeIsRefusedButARunStarts) {
  for (const std::string part :
       {R"x(<switch name="S" nodes="in out" closed="pulse(0, 1, 1ms, 0, 0, 4us, 10us) > 0.5"/>)x",
        R"x(<resistor name="S" nodes="in out" value="2 + sin(1e5 * t)"/>)x",
        R"x(<switch name="S" nodes="in out" closed="v(g) > 2"/>
            <voltage-source name="G" nodes="g 0" value="pulse(0, 5, 0, 1ns, 1ns, 4us, 10us)"/>)x"}) {
    const Model chopper = model(part + R"x(<voltage-source name="V" nodes="in 0" value="12" ac="1"/>
        <resistor name="R" nodes="out 0" value="2"/> <probe name="out" value="v(out)"/>)x");
    const auto named = HasSubstr("'S' changes periodically");
    EXPECT_THAT(error_of([&] { static_cast<void>(steady(chopper)); }), named);
    // The response is the mean of the divider's ratio.
    const double mean = part.starts_with("<switch") ? 0.4 : 2 / std::sqrt(15);
    EXPECT_NEAR(ac(chopper, {.frequencies = {1}}).table["mag(out)"][0], mean, 1e-3);
    EXPECT_THAT(error_of([&] { static_cast<void>(transfer(chopper)); }), named);
    EXPECT_TRUE(simulate(chopper, {.stop = 2e-5, .start = Start::Steady}).sure);
  }
}

TEST(OperatingPoint, AnOpAmpWithItsInputsExchangedIsRefused) {
  const auto inverter = [](const std::string& inputs) {
    return R"x(<voltage-source name="V" nodes="in 0" value="1"/>
        <resistor name="R1" nodes="in p" value="1k"/> <resistor name="R2" nodes="p out" value="10k"/>
        <probe name="out" value="v(out)"/> <op-amp name="U" nodes=")x" +
           inputs + R"( out 0"/>)";
  };
  EXPECT_NEAR(steady_value(inverter("0 p"), "v(out)"), -10, 1e-9);
  const Model wrong = model(inverter("p 0"));
  const auto named = HasSubstr("'U' has positive feedback");
  EXPECT_THAT(refusal(inverter("p 0")), named);
  EXPECT_THAT(error_of([&] { static_cast<void>(steady(wrong)); }), named);
  EXPECT_THAT(error_of([&] { static_cast<void>(ac(wrong, {.frequencies = {1}})); }), named);
  EXPECT_THAT(error_of([&] { static_cast<void>(transfer(wrong)); }), named);
}

TEST(OperatingPoint, ARunStopsWhereASwitchMakesTheFeedbackPositive) {
  const Model amplifier = model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <resistor name="R1" nodes="in n" value="1k"/> <resistor name="R2" nodes="n out" value="10k"/>
      <resistor name="R3" nodes="p 0" value="1k"/> <switch name="S" nodes="p out" closed="t > 1"/>
      <op-amp name="U" nodes="p n out 0"/>)x");
  EXPECT_TRUE(simulate(amplifier, {.stop = 0.5}).sure);
  EXPECT_THAT(error_of([&] { static_cast<void>(simulate(amplifier, {.stop = 2})); }),
              HasSubstr("'U' has positive feedback"));
}

TEST(OperatingPoint, APendulumInCartesianCoordinatesTrailsADrivenCart) {
  EXPECT_NEAR(steady_value(R"x(<gravity y="-10"/> <coordinate name="X"/> <coordinate name="x"/>
      <coordinate name="y" x0="-1"/> <body name="cart" mass="1" x="X"/> <body name="bob" mass="1" x="x" y="y"/>
      <constraint name="rod" equation="(x - X)^2 + y^2 = 1"/> <force-source name="F" nodes="X" value="6"/>
      <damper name="Dx" nodes="x 0" value="0.7"/> <damper name="Dy" nodes="y 0" value="1"/>)x",
                           "y"),
              -10 / std::hypot(10, 6), 1e-8);
}

TEST(OperatingPoint, TheStabilityOfALargeModelIsJudged) {
  // The tank loses 0.1 mS to the line, so a negative conductance above that makes it grow.
  const auto with_gain = [](const std::string& gain) {
    std::string line = R"(<inductor name="L" nodes="x 0" value="1"/>
        <capacitor name="C" nodes="x 0" value="1m"/> <resistor name="R" nodes="x n0" value="10k"/>
        <current-source name="G" nodes="x" value="v(x) * )" +
                       gain + "\"/>";
    for (int k = 0; k < 400; ++k) {
      line += fmt::format(R"(<resistor name="R{0}" nodes="n{0} n{1}" value="1"/>
                             <capacitor name="C{0}" nodes="n{0} 0" value="1m"/>)",
                          k, k + 1);
    }
    return steady(model(line)).point.stable;
  };
  EXPECT_TRUE(with_gain("0.05e-3"));
  EXPECT_FALSE(with_gain("0.2e-3"));
}

}  // namespace
}  // namespace galvo::test
