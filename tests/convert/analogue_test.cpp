#include <cmath>
#include <numbers>

#include "convert/compare.hpp"
#include "support/conversions.hpp"

namespace galvo::test {
namespace {

using Parts = std::map<std::string, std::size_t>;

void expect_every_way(const std::string& elements) {
  for (const ConvertOptions& options : every_conversion())
    expect_converts(model(elements), options);
}

const std::string oscillator =
    R"x(<mass name="m" nodes="a" value="2 kg"/> <spring name="k" nodes="a 0" value="50 N/m"/>
    <damper name="c" nodes="a 0" value="3 N*s/m"/> <force-source name="F" nodes="a" value="1 N"/> <transient stop="2"/>)x";

TEST(Analogue, AnOscillatorIsASeriesOrAParallelCircuit) {
  const Conversion series = convert(model(oscillator), {Target::Electrical});
  EXPECT_THAT(series.report, mentions("inductor", "2 H", "capacitor", "20 mF", "3 Ω",
                                      "voltage-source", "scale = 1 V/N", "Checked on"));
  EXPECT_EQ(check(parse(series.text)).nodes.at("electrical"), 3U);
  EXPECT_THAT(series.text, mentions("<!-- mass 'm' -->", "value=\"m * scale^2\""));
  EXPECT_TRUE(parse(series.text).diagnostics().empty())
      << text_of(parse(series.text).diagnostics());

  const Conversion parallel = convert(model(oscillator), {Target::Electrical, Analogy::Mobility});
  EXPECT_THAT(parallel.report, mentions("2 F", "20 mH", "333.333 mΩ", "current-source"));
  EXPECT_EQ(check(parse(parallel.text)).nodes.at("electrical"), 1U);
}

TEST(Analogue, ParametersStayLiveInTheResult) {
  const std::string text =
      convert(model(oscillator + R"x(<probe name="x" value="x(a)"/>)x"), {Target::Electrical}).text;
  EXPECT_NEAR(steady(parse(text, {.set = {{"k", "10 N/m"}, {"scale", "7 V/N"}}})).table["x"][0],
              0.1, 1e-9);
}

TEST(Analogue, ACouplingIsAGyratorOrATransformerAsTheAnalogyDemands) {
  EXPECT_EQ(parts_of(convert(shipped("loudspeaker"), {Target::Electrical}).text).at("gyrator"), 1U);
  EXPECT_EQ(parts_of(convert(shipped("loudspeaker"), {Target::Electrical, Analogy::Mobility}).text)
                .at("transformer"),
            1U);
}

TEST(Analogue, AnInerterIsUsedOnlyWhereNoMassWillDo) {
  const std::string high_pass =
      R"x(<voltage-source name="V" nodes="in 0" value="1"/> <capacitor name="C1" nodes="in a" value="1"/>
      <resistor name="R" nodes="a 0" value="1"/> <transient stop="1"/>)x";
  EXPECT_EQ(parts_of(convert(model(high_pass), {Target::Mechanical, Analogy::Mobility}).text)
                .count("inerter"),
            0U);
  const Conversion two = convert(
      model(
          high_pass +
          R"x(<resistor name="R2" nodes="a b" value="1"/> <capacitor name="C2" nodes="b 0" value="1"/>)x"),
      {Target::Mechanical, Analogy::Mobility});
  EXPECT_EQ(parts_of(two.text).at("inerter"), 1U);
  EXPECT_THAT(text_of(two.diagnostics), mentions("'C1' becomes an inerter"));
}

TEST(Analogue, ALadderBecomesMassesJoinedBySprings) {
  EXPECT_EQ(
      parts_of(
          convert(shipped("ladder-filter"), {.to = Target::Mechanical, .rotational = true}).text),
      (Parts{{"inertia", 2}, {"torsion-spring", 3}, {"torsion-damper", 2}, {"torque-source", 1}}));
}

TEST(Analogue, ScalesToTheValuesThatAreFixed) {
  const Conversion result = convert(
      model(oscillator), {.to = Target::Electrical, .fix = {{"m", "10 mH"}, {"k", "1 uF"}}});
  // The damping ratio, 0.15, is kept: R = 2 * 0.15 * sqrt(L / C). The frequency goes from 5 to 1e4
  // rad/s.
  EXPECT_THAT(result.report, mentions("10 mH", "1 µF", "30 Ω", "frequency_scale = 2000"));
  EXPECT_THAT(convert(model(oscillator), {.to = Target::Electrical, .impedance_scale = 100}).report,
              mentions("200 H", "300 Ω"));
  EXPECT_THAT(
      error_of([] { static_cast<void>(convert(model(oscillator), {.fix = {{"m", "1 kg"}}})); }),
      mentions("--fix", "inductance"));
  EXPECT_THAT(error_of([] {
                static_cast<void>(
                    convert(model(oscillator), {.impedance_scale = 2, .fix = {{"c", "1 Ohm"}}}));
              }),
              mentions("do not decide"));
}

TEST(Analogue, AMeterIsAParallelRlcAtItsTerminals) {
  const std::string text = convert(shipped("darsonval-voltage"), {.reflect = true}).text;
  EXPECT_EQ(parts_of(text),
            (Parts{{"capacitor", 1}, {"inductor", 2}, {"resistor", 2}, {"voltage-source", 1}}));
  EXPECT_THAT(text, mentions("\"Phi0^2 / kappa\"", "\"J / Phi0^2\"", "\"Phi0^2 / chi\""));
}

TEST(Analogue, NonlinearLawsAndControlledSourcesCarryOver) {
  expect_every_way(
      R"x(<param name="q" value="3 N/m^3"/> <mass name="m" nodes="a" value="1 kg" x0="1 m" v0="0.5"/>
      <spring name="k" nodes="a b" force="4*x + q*x^3" length="0.2"/> <damper name="d" nodes="b 0" force="v + v*abs(v)"/>
      <force-source name="F" nodes="a" value="pulse(0, 2, 0.31, 0.1, 0, 1) - 0.3*v(a) - integral(x(b))"/>
      <end-stop name="S" nodes="a 0" min="0.5" stiffness="80" damping="2"/> <transient stop="3" points="24"/>
      <probe value="x(a)"/> <probe value="f(S)"/> <probe value="a(a)"/> <probe value="stored()"/> <probe value="dissipated()"/>)x");
}

TEST(Analogue, DiodesAndSwitchesCarryOver) {
  expect_every_way(
      R"x(<voltage-source name="V" nodes="in 0" value="3*sin(4*t)"/> <resistor name="Rs" nodes="in a" value="1"/>
      <diode name="D" nodes="a b"/> <capacitor name="C" nodes="b 0" value="0.5" v0="0.2"/>
      <switch name="S" nodes="b 0" closed="t > 1.13" on="2" off="1e3"/> <transient stop="3" points="24"/>
      <probe value="v(b)"/> <probe value="i(D)"/> <probe value="power(S)"/>)x");
}

TEST(Analogue, FieldsAndCoupledCoilsCarryOver) {
  expect_every_way(
      R"x(<voltage-source name="V" nodes="in 0" value="1 + sin(3*t)"/> <resistor name="R" nodes="in a" value="1"/>
      <solenoid name="S" nodes="a 0 m 0" inductance="1 + tanh(x)/2" i0="0.1"/> <mass name="M" nodes="m" value="1" x0="0.2"/>
      <plate-capacitor name="P" nodes="a 0 m 0" capacitance="1/(3 - x)"/> <piezo name="Z" nodes="a 0 m 0" value="0.2" capacitance="0.1" stiffness="3"/>
      <transient stop="3" points="24"/> <probe value="x(m)"/> <probe value="i(S)"/> <probe value="f(P)"/> <probe value="q(Z)"/> <probe value="stored()"/>)x");
  expect_every_way(
      R"x(<voltage-source name="V" nodes="in 0" value="sin(3*t)"/> <resistor name="R" nodes="in a" value="1"/>
      <inductor name="L1" nodes="a 0" value="1" i0="0.3"/> <inductor name="L2" nodes="b 0" value="2" i0="-0.1"/> <inductor name="L3" nodes="c b" value="3"/>
      <mutual-inductance name="K1" inductors="L1 L2" k="0.6"/> <mutual-inductance name="K2" inductors="L3 L1" k="-0.4"/>
      <resistor name="R2" nodes="b 0" value="2"/> <resistor name="R3" nodes="c 0" value="2"/> <transient stop="3" points="24"/>
      <probe value="i(L1)"/> <probe value="v(L3)"/> <probe value="flux(L2)"/> <probe value="stored(L1)"/> <probe value="stored(K2)"/> <probe value="stored()"/>)x");
}

TEST(Analogue, ASourceOfPositionBecomesOneOfChargeOrFlux) {
  expect_every_way(
      R"x(<motion-source name="road" nodes="r" position="0.1 + 0.05*sin(3*t) + 0.02*step(t - 0.77)"/>
      <spring name="k" nodes="a r" value="9" length="0.3"/> <mass name="m" nodes="a" value="1" x0="0.4"/>
      <transient stop="3" points="24"/> <probe value="x(a)"/> <probe value="x(r)"/> <probe value="f(k)"/>)x");
}

TEST(Analogue, ADisplacementKeepsItsSteadyValue) {
  const Model pushed = model(
      R"x(<mass name="m" nodes="a" value="1"/> <damper name="c" nodes="a 0" value="4"/> <force-source name="F" nodes="a" value="2"/>
      <end-stop name="S" nodes="a 0" max="0.2" stiffness="10"/> <transient stop="1"/> <probe name="x" value="x(a)"/>)x");
  for (const ConvertOptions& options : every_conversion())
    EXPECT_NEAR(steady(parse(convert(pushed, options).text)).table["x"][0], 0.4, 1e-7);
}

TEST(Analogue, NeedsNoValues) {
  const Conversion result = convert(
      model(
          R"x(<param name="k"/> <force-source name="F" nodes="a"/> <mass name="m" nodes="a" value="1"/>
      <spring name="K" nodes="a 0" value="k"/> <damper name="c" nodes="a 0" value="1"/>)x"),
      {Target::Electrical});
  EXPECT_THAT(result.text, mentions("<param name=\"k\"/>"));
  EXPECT_THAT(result.report, mentions("frequency response"));
}

TEST(Analogue, RefusesByNameWhatHasNoCounterpart) {
  EXPECT_THAT(
      error_of([] { static_cast<void>(convert(shipped("meter-with-stops"), {Target::Dual})); }),
      mentions("meter-with-stops.xml:", "rigid-stop 'pins'", "no counterpart",
               "no rotational part"));
  EXPECT_EQ(
      parts_of(convert(shipped("meter-with-stops"), {Target::Mechanical}).text).at("rigid-stop"),
      1U);
}

TEST(Analogue, AResultThatDiffersInAnyAnalysisIsFound) {
  const auto lag = [](const std::string& source) {
    return model(R"x(<voltage-source name="V" nodes="a 0" )x" + source + R"x(/>
        <resistor name="R" nodes="a b" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>
        <transient stop="1"/> <probe name="y" value="v(b)"/>)x");
  };
  const Model original = lag(R"(value="1")");
  const auto against = [&](const std::string& source) {
    return conversion::compare(original.network(), lag(source).network(), nullptr, {});
  };
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(against(R"(value="2")")); }),
              mentions("in a run, probe 'y' differs by 1 of its peak", "nothing was written"));
  EXPECT_THAT(text_of(against(R"(value="1" dc="2")").diagnostics), mentions("in the steady state"));
  EXPECT_THAT(text_of(against(R"(value="0.1" gain="10")").diagnostics),
              mentions("in the frequency response, probe 'y' differs by 9"));
}

TEST(Analogue, KeepsTheStartOfAStoreWhoseLawIsNotZeroAtZero) {
  for (const char* const store : {R"x(<capacitor name="S" nodes="o 0" charge="4 * sqrt(1 + v)"/>)x",
                                  R"(<capacitor name="S" nodes="o 0" charge="v + 1" q0="0"/>)",
                                  R"(<capacitor name="S" nodes="o 0" voltage="q + 1" v0="0"/>)",
                                  R"(<capacitor name="S" nodes="o 0" voltage="q + 1"/>)",
                                  R"(<inductor name="S" nodes="o 0" flux="0.5 + 2 * i"/>)"}) {
    SCOPED_TRACE(store);
    const Model original = model(std::string(store) + R"x(<transient stop="2"/>
        <voltage-source name="V" nodes="in 0" value="3"/> <resistor name="R" nodes="in o" value="1"/>
        <probe name="y" value="v(o)"/>)x");
    for (const ConvertOptions& options : every_conversion()) expect_converts(original, options);
  }
}

}  // namespace
}  // namespace galvo::test
