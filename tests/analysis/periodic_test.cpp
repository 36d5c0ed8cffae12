#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;
using Phasor = std::complex<double>;

/// A square wave from 0 to 1 V, with a period of 1 s, through a time constant of `tau`.
std::string square_into_rc(const std::string& wave, double tau) {
  return fmt::format(R"x(<voltage-source name="V" nodes="in 0" value="{}"/>
      <resistor name="R" nodes="in out" value="1"/> <capacitor name="C" nodes="out 0" value="{}"/>
      <probe name="out" value="v(out)"/>)x",
                     wave, tau);
}

const std::string van_der_pol = R"x(<inductor name="L" nodes="a 0" value="1"/>
    <param name="start" value="0.5"/> <param name="mu" value="1"/>
    <capacitor name="C" nodes="a 0" value="1" v0="start"/>
    <resistor name="N" nodes="a 0" current="mu * 1 A * ((v / 1 V)^3 / 3 - v / 1 V)"/>
    <probe name="y" value="v(a)"/>)x";

double periodic_measure(const Model& own, const std::string& text) {
  const MeasureResult result = measure(own, {.measures = {{"y", text}}, .periodic = true});
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  return result.table["y"].front();
}

TEST(Periodic, ASlowFilterHasItsRippleAndItsMultiplier) {
  for (const double tau : {0.3, 1e6}) {
    const PeriodicResult result =
        periodic(model(square_into_rc("pulse(0, 1, 0, 0, 0, 0.5, 1)", tau)));
    const double lowest = 1 / (1 + std::exp(0.5 / tau));
    expect_follows(
        result.table, "out",
        [&](double t) {
          return t < 0.5 ? 1 - (1 - lowest) * std::exp(-t / tau)
                         : (1 - lowest) * std::exp((0.5 - t) / tau);
        },
        1e-7);
    EXPECT_TRUE(result.sure && result.stable && !result.autonomous);
    EXPECT_EQ(result.period, 1);
    ASSERT_EQ(result.multipliers.size(), 1);
    EXPECT_NEAR(std::log(result.multipliers[0].real()) * tau, -1, 1e-6);
    const ProbeSpectrum& spectrum = result.spectra.front();
    EXPECT_NEAR(spectrum.mean, 0.5, 1e-7);
    const Phasor third = 2 / (3 * pi) / Phasor(1, 6 * pi * tau);
    EXPECT_LT(std::abs(spectrum.harmonics[2] - third), 1e-4 * std::abs(third));
  }
}

TEST(Periodic, ALateSourceKeepsItsPhase) {
  const auto first_row = [](const std::string& wave) {
    return periodic(model(square_into_rc(wave, 2))).table["out"].front();
  };
  const double highest = 1 / (1 + std::exp(-0.25));
  EXPECT_NEAR(first_row("pulse(0, 1, 7.25, 0, 0, 0.5, 1)"), highest * std::exp(-0.125), 1e-7);
  EXPECT_NEAR(first_row("pulse(0, 1, 0, 0, 0, 0.5, 1) + 2 * step(t - 3.3)"), 3 - highest, 1e-7);
}

TEST(Periodic, SourcesShareAPeriodOrAreRefused) {
  const auto of = [](const std::string& wave, const PeriodicOptions& options = {}) {
    return periodic(model(square_into_rc(wave, 1e-3)), options);
  };
  const PeriodicResult mains = of("sin(2 * pi * 60 Hz * t) + sin(2 * pi * 100 Hz * t)");
  EXPECT_NEAR(mains.period, 0.05, 1e-15);
  EXPECT_NEAR(mains.fundamental, 60, 1e-12);
  EXPECT_NEAR(of("sin(2 * pi * 60 Hz * t)", {.period = 16.667e-3}).period, 1.0 / 60, 1e-15);
  EXPECT_NEAR(of("sin(2 * pi * 9 Hz * t + sin(2 * pi * 3 Hz * t))").period, 1.0 / 3, 1e-15);
  EXPECT_THAT(
      error_of([&] { of("sin(1 rad/s * t) + sin(pi * 1 rad/s * t + 1) + sin(2^0.5 * t)"); }),
      mentions("'V'", "do not repeat together"));
  EXPECT_THAT(error_of([&] { of("sin(2 * pi * 50 Hz * t)", {.period = 0.03}); }),
              mentions("'V'", "does not repeat after 30 ms"));
  EXPECT_THAT(error_of([&] { of("exp(-t / 1000 s) * sin(2 * pi * 50 Hz * t)"); }),
              mentions("'V'", "does not repeat"));
}

TEST(Periodic, VanDerPolsOscillatorIsFoundFromAnywhere) {
  for (const double start : {0.5, 0.0, 30.0}) {
    const PeriodicResult result = periodic(model(van_der_pol, {.set = {{"start", start}}}));
    EXPECT_TRUE(result.sure && result.autonomous);
    EXPECT_NEAR(result.period, 6.663286859323, 1e-7);
    EXPECT_NEAR(result.ranges[0].maximum, 2.00861986, 2e-4);
  }
}

TEST(Periodic, AnOscillatorOfHighQHasTheAveragedAmplitudeAndMultiplier) {
  const PeriodicResult result =
      periodic(model(van_der_pol, {.set = {{"mu", 1e-5}, {"start", 0.01}}}));
  EXPECT_NEAR(std::abs(result.spectra[0].harmonics[0]), 2, 1e-4);
  ASSERT_EQ(result.multipliers.size(), 1);
  EXPECT_NEAR(std::log(result.multipliers[0].real()), -2 * pi * 1e-5, 1e-8);
}

TEST(Periodic, ARelaxationOscillatorGoesThroughItsEvents) {
  const Model timer = model(R"x(<voltage-source name="V" nodes="in 0" value="3"/>
      <resistor name="R" nodes="in a" value="1k"/> <capacitor name="C" nodes="a 0" value="1u"/>
      <switch name="S" nodes="a 0" on="100" off="1e15" closed="v(a) > 2" opens="1 > v(a)"/>
      <probe name="a" value="v(a)"/>)x");
  const double floor = 3.0 / 11;
  const double period = 1e-3 * (std::log(2) + std::log((2 - floor) / (1 - floor)) / 11);
  EXPECT_NEAR(periodic_measure(timer, "period(a)"), period, 1e-7 * period);
  EXPECT_NEAR(periodic_measure(timer, "swing(a)"), 1, 1e-5);
}

TEST(Periodic, ALosslessPendulumKeepsItsEnergy) {
  const PeriodicResult result = periodic(model(R"x(<inertia name="J" nodes="a" value="1" x0="1"/>
      <torsion-spring name="K" nodes="a 0" force="1 N*m * sin(x)"/> <probe name="x" value="x(a)"/>)x"));
  EXPECT_NEAR(result.period, 4 * std::comp_ellint_1(std::sin(0.5)), 1e-5);
  EXPECT_THAT(text_of(result.diagnostics), mentions("many periodic states"));
}

TEST(Periodic, ARotorRepeatsAfterAWholeTurn) {
  // With almost no inertia, x' = 2 - sin x.
  const PeriodicResult result = periodic(model(R"x(<inertia name="J" nodes="a" value="1e-7"/>
      <torque-source name="T" nodes="a" value="2"/> <torsion-damper name="D" nodes="a 0" value="1"/>
      <torsion-spring name="K" nodes="a 0" force="1 N*m * sin(x)"/> <probe name="w" value="v(a)"/>)x"));
  EXPECT_NEAR(result.period, 2 * pi / std::sqrt(3), 1e-5);
}

TEST(Periodic, WhatNothingRestoresKeepsItsInitialValue) {
  const Model divider = model(R"x(<voltage-source name="V" nodes="in 0" value="2 + sin(t)"/>
      <resistor name="R" nodes="in a" value="1e3"/> <capacitor name="C1" nodes="a b" value="1" v0="1"/>
      <capacitor name="C2" nodes="b 0" value="1"/> <probe name="b" value="v(b)"/>)x");
  EXPECT_NEAR(periodic_measure(divider, "mean(b)"), 0.5, 1e-6);
  const Model chain = model(R"x(<force-source name="F" nodes="b" value="1 + sin(t)"/>
      <spring name="K1" nodes="a 0" value="2"/> <spring name="K2" nodes="b a" value="4"/>
      <mass name="M" nodes="b" value="1"/> <damper name="D" nodes="b 0" value="1e-3"/>
      <probe name="b" value="x(b)"/>)x");
  EXPECT_NEAR(periodic_measure(chain, "mean(b)"), 0.75, 1e-5);
}

TEST(Periodic, ABouncingBallLocksToItsTable) {
  // It lands once a period, when the table rises at g T / 2 times (1 - e) / (1 + e).
  const Model ball =
      model(R"x(<motion-source name="P" nodes="table 0" position="0.35 * sin(2 * pi * t)"/>
      <mass name="M" nodes="ball" value="1" x0="0.25" v0="5.5"/> <force-source name="G" nodes="ball" value="-10"/>
      <rigid-stop name="S" nodes="ball table" min="0" restitution="0.5"/> <probe name="x" value="x(ball)"/>)x");
  const double rising = 5.0 / 3 / (0.35 * 2 * pi);
  EXPECT_NEAR(periodic_measure(ball, "max(x)"), 1.25 + 0.35 * std::sqrt(1 - rising * rising), 1e-4);
}

TEST(Periodic, PeakCurrentControlIsUnstableAboveHalfDuty) {
  const auto converter = [](double out) {
    return periodic(model(fmt::format(R"x(<voltage-source name="V" nodes="in 0" value="10"/>
        <switch name="S" nodes="in sw" on="0" closed="pulse(0, 1, 0, 0, 0, 1 ms, 1 s) > 0.5" opens="i(L) > 10"/>
        <ideal-diode name="D" nodes="0 sw"/> <inductor name="L" nodes="sw out" value="1" i0="8"/>
        <voltage-source name="O" nodes="out 0" value="{}"/> <probe name="i" value="i(L)"/>)x",
                                      out)));
  };
  // The multiplier is the falling slope over the rising one.
  const PeriodicResult low = converter(3);
  EXPECT_TRUE(low.sure);
  EXPECT_NEAR(low.multipliers.at(0).real(), -3.0 / 7, 1e-6);
  const PeriodicResult high = converter(5.5);
  EXPECT_FALSE(high.sure || high.stable);
  EXPECT_NEAR(high.multipliers.at(0).real(), -5.5 / 4.5, 1e-6);
  EXPECT_THAT(text_of(high.diagnostics), mentions("unstable", "--period 2"));
}

TEST(Periodic, ASampledLoopHasThePolesOfItsDifferenceEquation) {
  const std::string loop = R"x(<sampled name="u" period="1 s" value="0.25 * (2 - v(a) / 1 V)"/>
      <current-source name="I" nodes="a" value="1 A * (u + sin(pi * t / 1 s))"/>
      <capacitor name="C" nodes="a 0" value="1"/> <probe name="a" value="v(a)"/>)x";
  const PeriodicResult result = periodic(model(loop));
  EXPECT_TRUE(result.sure);
  EXPECT_NEAR(result.multipliers.at(0).real(), 0.75 * 0.75, 1e-7);
  EXPECT_NEAR(result.table["a"].front(), 2 - 2 / pi / 1.75, 1e-6);
  EXPECT_THAT(
      error_of([] {
        static_cast<void>(periodic(model(square_into_rc("sin(t) + delayed(v(out), 1 s) / 2", 1))));
      }),
      mentions("'V'", "delay"));
}

TEST(Periodic, HoldsWholeCyclesOfAWaveformInAProbe) {
  const Model mixer = model(R"x(<voltage-source name="V" nodes="a 0" value="sin(2 * pi * t)"/>
      <resistor name="R" nodes="a b" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>
      <probe name="y" value="v(b) * sin(3 * pi * t)"/>)x");
  EXPECT_NEAR(periodic(mixer).period, 2, 1e-12);
}

TEST(Periodic, DoubtsTheMiddleOfAToggle) {
  const PeriodicResult result =
      periodic(model(R"x(<sampled name="x" period="1" value="1 - previous(x)"/>
      <voltage-source name="V" nodes="a 0" value="x"/> <resistor name="R" nodes="a b" value="1"/>
      <capacitor name="C" nodes="b 0" value="1"/> <probe name="y" value="v(b)"/>)x"));
  EXPECT_FALSE(result.sure);
  EXPECT_THAT(text_of(result.diagnostics), mentions("--period 2"));
}

TEST(Periodic, SaysWhyThereIsNone) {
  const auto failure = [](const std::string& elements) {
    return error_of<SolverError>([&] { static_cast<void>(periodic(model(elements))); });
  };
  EXPECT_THAT(failure(square_into_rc("1", 1)), mentions("does not keep oscillating"));
  EXPECT_THAT(failure(R"x(<capacitor name="C" nodes="a 0" value="1" v0="1"/>
      <inductor name="L" nodes="a 0" value="1"/> <resistor name="R" nodes="a 0" value="300"/>)x"),
              mentions("does not keep oscillating"));
  EXPECT_THAT(failure(R"x(<current-source name="I" nodes="a" value="0.1 + sin(t)"/>
      <capacitor name="C" nodes="a 0" value="1"/> <probe name="v" value="v(a)"/>)x"),
              mentions("keeps growing", "'a'"));
}

Phasor response_at(const Model& own, AcOptions options, const std::string& name) {
  options.columns = {AcColumn::Real, AcColumn::Imaginary};
  const Table table = ac(own, options).table;
  return {table["re(" + name + ")"].front(), table["im(" + name + ")"].front()};
}

TEST(PeriodicResponse, ABuckHasItsAveragedResponse) {
  // Natural sampling passes the control voltage as it is, and the filter is time-invariant.
  const Model buck = shipped("buck", {.set = {{"S.on", 0}}});
  for (const double f : {10.0, 2300.0, 37e3}) {
    const Phasor s(0, 2 * pi * f);
    const Phasor filter = 1.0 / (1.0 + s * 47e-6 / 5.0 + s * s * 47e-10);
    const Phasor by_control = response_at(buck, {.input = "Vc", .frequencies = {f}}, "out");
    EXPECT_LT(std::abs(by_control / (12.0 * filter) - 1.0), 1e-5) << f;
    const Phasor by_supply = response_at(buck, {.input = "Vin", .frequencies = {f}}, "out");
    EXPECT_LT(std::abs(by_supply / (0.42 * filter) - 1.0), 1e-5) << f;
  }
  const Table delay =
      ac(buck, {.input = "Vc", .frequencies = {1}, .columns = {AcColumn::Delay}}).table;
  EXPECT_NEAR(delay["delay(out)"].front(), 47e-6 / 5, 1e-9);
}

TEST(PeriodicResponse, ASwitchedCapacitorIsAResistor) {
  const Model pump = model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <switch name="A" nodes="in a" on="0" off="1e15" closed="pulse(0, 1, 1 us, 0, 0, 3 us, 10 us) > 0.5"/>
      <switch name="B" nodes="a 0" on="0" off="1e15" closed="pulse(0, 1, 6 us, 0, 0, 3 us, 10 us) > 0.5"/>
      <capacitor name="C" nodes="a 0" value="1n"/>)x");
  EXPECT_LT(std::abs(response_at(pump, {.impedance = "V", .frequencies = {0.01}}, "Z") - 1e4), 0.1);
}

}  // namespace
}  // namespace galvo::test
