// The analogues of stops, switches, op-amps, flux maps and fields.

#include <fmt/format.h>

#include <cmath>

#include "support/conversions.hpp"
#include "support/graphs.hpp"

namespace galvo::test {
namespace {

TEST(LimitAnalogues, AStopBouncesAChargeOrAFlux) {
  const Model ball =
      model(R"x(<mass name="m" nodes="a" value="1" x0="1" v0="2"/> <transient stop="3"/>
      <rigid-stop name="wall" nodes="a 0" max="3" restitution="0.5"/> <probe name="x" value="x(a)"/>)x");
  const std::array<std::pair<ConvertOptions, const char*>, 3> cases = {
      {{{}, "charge-stop"},
       {{.analogy = Analogy::Mobility}, "flux-stop"},
       {{Target::Fluid}, "volume-stop"}}};
  const auto bounce = [](double t) { return t < 1 ? 1 + 2 * t : 4 - t; };
  for (const auto& [options, tag] : cases) {
    const std::string text = convert(ball, options).text;
    EXPECT_EQ(parts_of(text).at(tag), 1U);
    expect_follows(simulate(parse(text)).table, "x", bounce);
    expect_follows(simulate(parse(convert(parse(text), {Target::BondGraph}).text)).table, "x",
                   bounce);
    expect_converts(ball, options,
                    ConvertOptions{.to = Target::Mechanical, .analogy = options.analogy});
  }
}

TEST(LimitAnalogues, AnIntegratorStopsAtItsRailInEveryDomain) {
  const Model ramp = model(
      R"x(<voltage-source name="V" nodes="in 0" value="1"/> <resistor name="R" nodes="in a" value="1"/>
      <capacitor name="C" nodes="a out" value="1"/> <op-amp name="A" nodes="0 a out 0" min="-2" max="1"/>
      <transient stop="3"/> <probe name="out" value="v(out)"/>)x");
  for (const ConvertOptions& options : {ConvertOptions{Target::Mechanical},
                                        {Target::Mechanical, Analogy::Mobility},
                                        {Target::Dual},
                                        {Target::Fluid},
                                        {.impedance_scale = 5}})
    expect_follows(simulate(parse(convert(ramp, options).text)).table, "out",
                   [](double t) { return std::max(-t, -2.0); });
  EXPECT_THAT(draw(ramp, {Diagram::Blocks}), mentions("A → ∞, limited", ">1/s<"));
}

TEST(LimitAnalogues, ASchmittTriggerIsNoServo) {
  const Model trigger = model(
      R"x(<voltage-source name="V" nodes="in 0" value="3 * sin(t)"/> <resistor name="R" nodes="p 0" value="1"/>
      <resistor name="S" nodes="p out" value="2"/> <op-amp name="A" nodes="p in out 0" min="-2" max="2"/> <transient stop="4"/>)x");
  EXPECT_THAT(error_of([&] { static_cast<void>(convert(trigger, {Target::Mechanical})); }),
              mentions("op-amp 'A' has no analogue", "rail", "'opens'"));
}

TEST(LimitAnalogues, ASwitchKeepsItsHysteresis) {
  const Model relaxing = model(
      R"x(<current-source name="I" nodes="a" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>
      <switch name="S" nodes="a 0" closed="v(a) > 2" opens="1 > v(a)" on="0.5"/> <transient stop="3"/> <probe name="v" value="v(a)"/>)x");
  const double opens = 2 + std::log(3) / 2;
  for (const ConvertOptions& options :
       {ConvertOptions{Target::Mechanical}, {Target::Dual}, {Target::Fluid}}) {
    expect_follows(simulate(parse(convert(relaxing, options).text)).table, "v", [&](double t) {
      return t < 2 ? t : t < opens ? 0.5 + 1.5 * std::exp(2 * (2 - t)) : 1 + t - opens;
    });
  }
}

TEST(LimitAnalogues, AFluxMapPullsByItsCoenergy) {
  const auto magnet = [](const char* flux) {
    return model(fmt::format(
        R"x(<current-source name="I" nodes="a" value="1"/> <resistor name="R" nodes="a 0" value="1"/>
        <solenoid name="S" nodes="a 0 x 0" flux="{}"/> <mass name="m" nodes="x" value="1"/> <damper name="c" nodes="x 0" value="3"/>
        <spring name="k" nodes="x 0" value="2"/> <transient stop="2"/> <probe name="x" value="x(x)"/>)x",
        flux));
  };
  for (const Target target : {Target::BondGraph, Target::Electrical}) {
    const Model result = parse(convert(magnet("(2 + x) * tanh(i)"), {target}).text);
    EXPECT_NEAR(steady(result).table["x"][0], std::log(std::cosh(1)) / 2, 1e-6);
  }
  EXPECT_THAT(error_of([&] { static_cast<void>(convert(magnet("(2 + x) * tanh(i + i^3)"), {})); }),
              mentions("solenoid 'S' has no analogue", "no formula", "bond graph"));
}

TEST(LimitAnalogues, AFieldThatStartsFromItsFlowsHasADual) {
  expect_converts(
      bond_graph(
          R"x(<I name="X" value="3, 1; 1, 2" f0="0.5; 1"/> <R name="A" value="1"/> <R name="B" value="2"/>
      <junction name="a" type="1"/> <junction name="b" type="1"/> <transient stop="2"/>)x",
          "a>X b>X a>A b>B"),
      {Target::Dual});
}

TEST(LimitAnalogues, StoresWhoseLawsReadEachOtherStartTogether) {
  // 3 a + b = 2.5 and a + 2 b = 2.5
  const Table table = run(
      R"x(<inductor name="A" nodes="a 0" flux="3 * i + i(B)" flux0="2.5"/> <resistor name="R" nodes="a 0" value="1"/>
      <inductor name="B" nodes="b 0" flux="2 * i + i(A)" flux0="2.5"/> <resistor name="S" nodes="b 0" value="1"/>
      <probe name="a" value="i(A)"/> <probe name="b" value="i(B)"/>)x",
      1);
  EXPECT_NEAR(table["a"][0], 0.5, 1e-8);
  EXPECT_NEAR(table["b"][0], 1, 1e-8);
}

TEST(LimitAnalogues, TightlyCoupledStoresStartTogether) {
  for (const double k : {0.98, 0.999, -0.99999}) {
    const Table table =
        simulate(
            bond_graph(
                fmt::format(
                    R"x(<I name="A" momentum="f + {0} * flow(B)" p0="1"/> <I name="B" momentum="f + {0} * flow(A)" p0="0.5"/>
        <R name="R" value="1"/> <R name="S" value="2"/> <junction name="a" type="1"/> <junction name="b" type="1"/>
        <probe name="a" value="flow(A)"/>)x",
                    k),
                "a>A a>R b>B b>S"),
            {.stop = 1})
            .table;
    EXPECT_NEAR(table["a"][0] * (1 - k * k), 1 - 0.5 * k, 1e-5) << k;
  }
}

TEST(LimitAnalogues, AMassThatSwingsThroughTwoWellsConverts) {
  expect_converts(
      bond_graph(
          R"x(<C name="X" energy="q1^2 + q1 * q2 + q2^4" q0="1; 0.5"/> <I name="m" value="1 kg"/>
      <I name="L" value="1 H"/> <junction name="a" type="1"/> <junction name="b" type="1"/> <transient stop="5"/>
      <probe name="x" value="displacement(X, 2)"/>)x",
          "a>X b>X a>m b>L"),
      {Target::Electrical});
}

TEST(LimitAnalogues, AProductOfAnglesKeepsItsResponse) {
  const Model arm =
      model(R"x(<inertia name="A" nodes="a" value="1"/> <inertia name="B" nodes="b" value="1"/>
      <torsion-damper name="c" nodes="a b" value="1"/> <torque-source name="T" nodes="a" value="0" ac="1"/>
      <probe name="y" value="1 m * sin(x(a)) * cos(x(b))" unit="m"/>)x");
  const double w = 2 * M_PI;
  // The angle of a is (s + 1) / (s^2 (s + 2)) for each unit of torque.
  EXPECT_NEAR(ac(parse(convert(arm, {}).text), {.frequencies = {1}}).table["mag(y)"][0],
              std::hypot(w, 1) / (w * w * std::hypot(w, 2)), 1e-9);
}

/// Euler's equations of a body with the moments 1, 2 and 3, and these momenta.
Model free_body(double a, double b, double c, const std::string& more = "",
                const std::string& bonds = "") {
  return bond_graph(
      fmt::format(
          R"x(<junction name="a" type="1" domain="rotational"/> <junction name="b" type="1" domain="rotational"/>
      <junction name="c" type="1" domain="rotational"/> <I name="A" value="1" p0="{}"/> <I name="B" value="2" p0="{}"/>
      <I name="C" value="3" p0="{}"/> <MGY name="ga" value="-momentum(A)"/> <MGY name="gb" value="-momentum(B)"/>
      <MGY name="gc" value="-momentum(C)"/> <transient stop="3"/> <probe name="spin" value="flow(C)"/>)x",
          a, b, c) +
          more,
      "a>A b>B c>C a>gc gc>b b>ga ga>c c>gb gb>a " + bonds);
}

TEST(FreeBody, ThatTumblesConvertsButHasNoSteadyState) {
  for (const Model& body : {free_body(1, 0.3, -1), free_body(0.1, 0, 3)}) {
    EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(steady(body)); }),
                mentions("no steady state", "keeps swinging"));
  }
  expect_converts(free_body(1, 0.3, -1), {Target::BondGraph});
}

TEST(FreeBody, KeepsItsSpinAboutAPrincipalAxis) {
  EXPECT_NEAR(steady(free_body(0, 0, 3)).table["spin"][0], 1, 1e-9);
  // These torques take energy but keep the size of the momentum, which ends on the third axis.
  const Model damped = free_body(
      5, 0, 12,
      R"x(<Se name="Ta" value="-0.001 * momentum(A) * momentum(C)^2"/> <Se name="Tb" value="-0.001 * momentum(B) * momentum(C)^2"/>
      <Se name="Tc" value="0.001 * momentum(C) * (momentum(A)^2 + momentum(B)^2)"/>)x",
      "Ta>a Tb>b Tc>c");
  EXPECT_NEAR(steady(damped).table["spin"][0], 13.0 / 3, 1e-4);
}

TEST(Activity, OfABodyThatSwingsFreelyIsZero) {
  const ActivityResult found = activity(shipped("pendulum"), {.stop = 1});
  EXPECT_TRUE(found.sure);
  EXPECT_EQ(found.parts.at(0).activity, 0);
}

}  // namespace
}  // namespace galvo::test
