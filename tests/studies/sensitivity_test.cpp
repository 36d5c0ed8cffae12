#include <fmt/format.h>

#include <cmath>
#include <map>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;
using Derivatives = std::map<std::string, double>;

/// The derivatives must come from the linearised equations, unless `differenced`.
void expect_derivatives(const std::string& elements, const std::string& text,
                        MeasureOptions options, const Derivatives& exact,
                        bool differenced = false) {
  SCOPED_TRACE(text);
  options.measures = {{"y", text}};
  std::vector<std::string> names;
  for (const auto& each : exact) names.push_back(each.first);
  const SensitivityResult result = sensitivity(model(elements), {options, names});
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  const MeasureSensitivity& found = result.measures.front();
  EXPECT_EQ(found.differenced, differenced);
  for (const Influence& each : found.influences) {
    const double expected = exact.at(each.name.name);
    const double floor = each.value == 0 ? 0 : 1e-2 * std::abs(found.value / each.value);
    EXPECT_NEAR(each.derivative, expected, 1e-4 * std::max(std::abs(expected), floor))
        << each.name.name;
  }
}

TEST(Sensitivity, AValueOfZeroMayMatterOnAnyScale) {
  expect_derivatives(R"x(<param name="td" value="0"/> <resistor name="R" nodes="a 0" value="1"/>
      <voltage-source name="V" nodes="a 0" value="1 + sin(2e6 * pi * (t - td))"/>)x",
                     "final(v(a))", {.stop = 1e-5}, {{"td", -2e6 * pi}});
}

const std::string charging = R"x(<voltage-source name="V" nodes="in 0" value="5"/>
    <resistor name="R" nodes="in a" value="2"/> <capacitor name="C" nodes="a 0" value="0.25"/>
    <probe name="a" value="v(a)"/>)x";

/// It has w = 2 rad/s and a damping ratio of 0.25.
const std::string ringing_circuit = R"x(<voltage-source name="V" nodes="in 0" value="1"/>
    <resistor name="R" nodes="in b" value="1"/> <inductor name="L" nodes="b a" value="1"/>
    <capacitor name="C" nodes="a 0" value="0.25"/> <probe name="a" value="v(a)"/>)x";

TEST(Sensitivity, RanksEveryValueOfASteadyState) {
  const SensitivityResult result = sensitivity(model(R"x(<param name="n" value="2"/>
      <voltage-source name="V" nodes="in 0" value="8"/> <voltage-source name="A" nodes="a b" value="0"/>
      <repeat index="k" from="1" to="n"><resistor name="P{k}" nodes="in 0" value="1"/></repeat>
      <resistor name="R1" nodes="in a" value="1k"/> <resistor name="R2" nodes="b 0" value="3k"/>
      <probe name="out" value="v(b)" unit="mV"/>)x"),
                                               {});
  const MeasureSensitivity& out = result.measures.at(0);
  EXPECT_FALSE(out.differenced);
  const std::vector<std::tuple<std::string, double, double>> ranked = {
      {"V", 750, 1}, {"R1", -1.5, -0.25}, {"R2", 0.5, 0.25}};
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    EXPECT_EQ(out.influences[k].name.name, std::get<0>(ranked[k]));
    EXPECT_NEAR(out.influences[k].derivative, std::get<1>(ranked[k]), 1e-6);
    EXPECT_NEAR(out.influences[k].relative, std::get<2>(ranked[k]), 1e-8);
  }
  const auto ammeter = std::ranges::find(out.influences, 0, &Influence::value);
  EXPECT_NEAR(ammeter->derivative, -750, 1e-6);
}

TEST(Sensitivity, OfANonlinearSteadyStateAndTheResponseAboutIt) {
  const std::string law =
      R"x(<param name="p" value="3"/> <current-source name="I" nodes="a" value="8"/>
      <resistor name="N" nodes="a 0" current="1 A * (v / 1 V)^p"/>
      <capacitor name="C" nodes="a 0" value="2"/> <probe name="a" value="v(a)"/>)x";
  expect_derivatives(law, "steady(a)", {},
                     {{"I", 1.0 / 12}, {"p", -2 * std::log(8) / 9}, {"C", 0}});
  // The conductance is 3 I^(2/3).
  expect_derivatives(law, "cutoff(a)", {}, {{"I", 1 / (4 * pi)}, {"C", -3 / (2 * pi)}});
}

TEST(Sensitivity, OfDisplacementsRoundALoopAndOfATrappedCharge) {
  expect_derivatives(
      R"x(<force-source name="F" nodes="b" value="3"/> <mass name="M" nodes="b" value="1"/>
      <spring name="K1" nodes="a 0" value="2"/> <spring name="K2" nodes="b a" value="4"/>
      <damper name="D" nodes="b 0" value="1"/>)x",
      "steady(x(b))", {}, {{"K1", -0.75}, {"K2", -3.0 / 16}, {"M", 0}});
  expect_derivatives(R"x(<voltage-source name="V" nodes="in 0" value="8"/>
      <resistor name="R" nodes="in a" value="1"/> <capacitor name="C1" nodes="a b" value="1"/>
      <capacitor name="C2" nodes="b 0" value="3"/>)x",
                     "steady(v(b))", {}, {{"C1", 1.5}, {"C2", -0.5}}, true);
}

TEST(Sensitivity, OfEachMeasureOfAFirstOrderStep) {
  const MeasureOptions run{.stop = 12};
  const double left = std::exp(-2);
  expect_derivatives(charging, "at(a, 1)", run,
                     {{"V", 1 - left}, {"R", -5 * left}, {"C", -40 * left}});
  expect_derivatives(charging, "when(a, 4)", run, {{"V", -0.4}, {"R", 0.25 * std::log(5)}});
  expect_derivatives(charging, "rise(a)", run, {{"V", 0}, {"C", 2 * std::log(9)}});
  expect_derivatives(charging, "settling(a)", run, {{"R", 0.25 * std::log(50)}});
  expect_derivatives(charging, "mean(a)", run, {{"C", -10.0 / 12}});
  expect_derivatives(charging, "rms(i(R))^2 / final(a)", run, {{"V", 0.25 / 48}, {"C", 5.0 / 48}});
  expect_derivatives(charging, "at(a, 1)", {.stop = 2, .start = Start::Steady},
                     {{"V", 1}, {"R", 0}});
}

TEST(Sensitivity, OfEachMeasureOfASecondOrderModel) {
  const double root = std::sqrt(15.0 / 16);
  const double overshoot = 100 * std::exp(-pi / 4 / root);
  const MeasureOptions run{.stop = 60};
  // The damping ratio gains 1/4 for each ohm.
  const double cube = 4 * std::pow(root, 3);
  expect_derivatives(ringing_circuit, "overshoot(a)", run,
                     {{"R", -pi * overshoot / cube}, {"V", 0}});
  expect_derivatives(ringing_circuit, "argmax(a)", run, {{"R", pi / 8 / cube}});
  expect_derivatives(ringing_circuit, "period(a, 0:14)", run, {{"R", pi / 4 / cube}});
  expect_derivatives(ringing_circuit, "damping()", {}, {{"R", 0.25}, {"L", -0.125}, {"C", 0.5}});
  expect_derivatives(ringing_circuit, "frequency()", {}, {{"R", 0}, {"L", -0.5 / pi}});
  expect_derivatives(ringing_circuit, "peak(i(R))", {}, {{"R", -1}, {"L", 0}});
  expect_derivatives(ringing_circuit, "argmax(mag(i(R)))", {}, {{"C", -2 / pi}});
  expect_derivatives(ringing_circuit, "bandwidth(i(R))", {},
                     {{"R", 0.5 / pi}, {"L", -0.5 / pi}, {"C", 0}});
  expect_derivatives(ringing_circuit, "at(delay(a), 1e-4)", {}, {{"R", 0.25}, {"C", 1}});
  expect_derivatives(ringing_circuit, "at(im(Z), 1)", {.impedance = "V"},
                     {{"L", 2 * pi}, {"C", 8 / pi}});
  expect_derivatives(ringing_circuit, "mean(re(Z), 1:2)", {.impedance = "V"}, {{"R", 1}, {"L", 0}});
}

TEST(Sensitivity, GoesThroughImpacts) {
  const std::string ball =
      R"x(<param name="h" value="5"/> <mass name="M" nodes="a" value="1" x0="h"/>
      <force-source name="W" nodes="a" value="-10"/>
      <rigid-stop name="S" nodes="a 0" min="0" restitution="0.5"/> <probe name="x" value="x(a)"/>)x";
  // It lands at 1 s and 2 s, and is highest again at 1.5 s and 2.25 s.
  const MeasureOptions run{.stop = 2.4};
  expect_derivatives(ball, "max(x, 2.1:)", run,
                     {{"h", 1.0 / 16}, {"S.restitution", 2.5}, {"M", 0}});
  expect_derivatives(ball, "argmax(x, 1.1:)", run,
                     {{"h", 0.15}, {"S.restitution", 1}, {"M", 0.75}});
  // The floor's impulse is (1 + e) M times the speed of the fall.
  expect_derivatives(ball, "abs(mean(f(S), 0:1.5))", run, {{"S.restitution", 10 / 1.5}, {"h", 1}});
}

TEST(Sensitivity, GoesThroughTheCornersOfWaveformsAndOfProbes) {
  const std::string chopped = R"x(<param name="width" value="0.3"/> <param name="T" value="1"/>
      <voltage-source name="V" nodes="in 0" value="pulse(0, 4, 0, 0, 0, width, T)"/>
      <resistor name="R" nodes="in a" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>)x";
  const MeasureOptions run{.stop = 2.5};
  expect_derivatives(chopped, "mean(v(in))", run, {{"width", 4.8}, {"T", 0}});
  expect_derivatives(chopped, "max(v(a), 0:0.9)", run, {{"width", 4 * std::exp(-0.3)}});
  expect_derivatives(chopped, "when(v(in), 2, 1.5:)", run, {{"width", 0}, {"T", 2}});
  expect_derivatives(charging, "mean(if(v(a) > 2.5, 1, 0))", {.stop = 1},
                     {{"R", -std::log(2) / 4}});
  const MeasureOptions settled{.periodic = true};
  expect_derivatives(chopped, "mean(v(a))", settled, {{"width", 4}, {"T", -1.2}, {"C", 0}});
  expect_derivatives(chopped, "harmonic(v(in), 1)", settled,
                     {{"width", 8 * std::cos(0.3 * pi)}, {"T", -2.4 * std::cos(0.3 * pi)}});
}

TEST(Sensitivity, OfHarmonicsToTheirOwnFrequency) {
  const std::string tones = R"x(<param name="w" value="3 rad/s"/> <param name="third" value="0.1"/>
      <voltage-source name="V" nodes="in 0" value="sin(w * t) + third * sin(3 * w * t)"/>
      <resistor name="R" nodes="in a" value="1"/> <capacitor name="C" nodes="a 0" value="1"/>)x";
  for (const MeasureOptions& how : {MeasureOptions{.stop = 30}, MeasureOptions{.periodic = true}}) {
    expect_derivatives(tones, "harmonic(v(a), 1)", how,
                       {{"w", -3 / std::pow(10, 1.5)}, {"third", 0}});
    expect_derivatives(tones, "harmonic_phase(v(a), 1)", how, {{"w", -0.1 / degree}});
    const double thd = 10 * std::sqrt(10.0 / 82);
    expect_derivatives(tones, "thd(v(a))", how,
                       {{"third", 10 * thd}, {"w", thd * (0.3 - 27.0 / 82)}});
  }
}

TEST(Sensitivity, OfAnOscillatorsPeriod) {
  const std::string timer =
      R"x(<param name="top" value="2"/> <current-source name="I" nodes="a" value="1"/>
      <capacitor name="C" nodes="a 0" value="3"/>
      <switch name="S" nodes="a 0" on="0.5" off="1e15" closed="v(a) > top" opens="1 > v(a)"/>)x";
  const MeasureOptions settled{.periodic = true};
  expect_derivatives(timer, "period(v(a))", settled, {{"C", 1 + std::log(3) / 2}, {"top", 4}});
  expect_derivatives(timer, "max(v(a))", settled, {{"C", 0}, {"top", 1}});
  EXPECT_THAT(error_of([&] { expect_derivatives(timer, "at(v(a), 1)", settled, {{"C", 0}}); }),
              mentions("no start of its own"));
}

TEST(Sensitivity, TakesDifferencesWhereItMustAndDoubtsACorner) {
  // Half of C V^2 is lost in the jump at the start.
  expect_derivatives(R"x(<voltage-source name="V" nodes="a 0" value="5"/>
      <capacitor name="C" nodes="a 0" value="2"/>)x",
                     "final(dissipated())", {.stop = 1}, {{"C", 12.5}, {"V", 10}}, true);
  const SensitivityResult corner =
      sensitivity(model(R"x(<voltage-source name="V" nodes="in 0" value="1"/>
      <ideal-diode name="D" nodes="in a" drop="1"/> <resistor name="R" nodes="a 0" value="1"/>)x"),
                  {{.measures = {{"y", "steady(v(a))"}}}, {"V"}});
  EXPECT_FALSE(corner.sure);
  EXPECT_THAT(text_of(corner.diagnostics), mentions("'V'", "corner"));
}

TEST(Sensitivity, OfASampledLoop) {
  const std::string loop = R"x(<param name="k" value="0.25"/> <param name="T" value="1 s"/>
      <sampled name="u" period="T" value="k * (2 - v(a) / 1 V)"/>
      <current-source name="I" nodes="a" value="1 A * u"/> <capacitor name="C" nodes="a 0" value="1"/>)x";
  // With r = 1 - k T / C, the voltage at t = 3.5 s is 2 - 2 r^3 (1 - k (t - 3 T) / C).
  const double by_r = -6 * 0.75 * 0.75 * 0.875;
  const double cube = std::pow(0.75, 3);
  expect_derivatives(loop, "at(v(a), 3.5)", {.stop = 4.2},
                     {{"k", cube - by_r}, {"C", (by_r - cube) / 4}, {"T", -by_r / 4 - 1.5 * cube}});
  expect_derivatives(loop + R"x(<resistor name="R" nodes="a 0" value="4"/>)x", "mean(v(a))",
                     {.periodic = true}, {{"k", 2}, {"T", 0}});
}

TEST(Sensitivity, OfALargeModel) {
  // Elmore's delay is the area above the step response.
  expect_derivatives(
      R"x(<param name="r" value="1"/> <voltage-source name="V" nodes="n0 0" value="1"/>
      <repeat index="k" from="1" to="420"><resistor name="R{k}" nodes="n{k-1} n{k}" value="r"/>
      <capacitor name="C{k}" nodes="n{k} 0" value="1e-6"/></repeat>)x",
      "mean(v(n420))", {.stop = 3}, {{"r", -88'410e-6 / 3}, {"C7", -7.0 / 3}});
}

TEST(Sensitivity, OfTheTotalsOfEnergy) {
  const MeasureOptions run{.stop = 12};
  expect_derivatives(charging, "final(dissipated())", run, {{"C", 12.5}, {"V", 1.25}, {"R", 0}});
  expect_derivatives(charging, "final(supplied())", run, {{"C", 25}, {"V", 2.5}});
  expect_derivatives(charging, "max(stored())", run, {{"C", 12.5}, {"R", 0}});
  expect_derivatives(charging, "steady(stored())", {}, {{"C", 12.5}, {"V", 1.25}});
}

TEST(Sensitivity, OfAMeasureThatTakesANumberFromAnother) {
  const MeasureOptions run{.stop = 12};
  // The current is then (V - 2.5) / R, and that time is R C ln(V / (V - 2.5)).
  expect_derivatives(charging, "at(i(R), when(a, 2.5))", run,
                     {{"V", 0.5}, {"R", -0.625}, {"C", 0}});
  expect_derivatives(charging, "when(a, final(a) / 2)", run, {{"V", 0}, {"C", 2 * std::log(2)}});
  expect_derivatives(charging, "area(i(R), when(a, 1):when(a, 3))", run, {{"C", 2}, {"R", 0}});
  expect_derivatives(charging, "slope(a, when(a, 1))", run, {{"V", 2}, {"R", -4}});
  expect_derivatives(ringing_circuit, "at(mag(a), argmax(mag(i(R))))", {}, {{"R", -2}, {"L", 1}});
}

TEST(Sensitivity, OfNoise) {
  const std::string noisy =
      charging + R"x(<param name="T" value="400 K"/> <noise temperature="T"/>)x";
  const double kt = 1.380649e-23 * 400;
  const double rms = std::sqrt(kt / 0.25);
  expect_derivatives(noisy, "rms(noise(a))", {}, {{"C", -2 * rms}, {"R", 0}, {"T", rms / 800}});
  expect_derivatives(noisy, "at(input_noise(a), 1)", {}, {{"C", 0}, {"R", std::sqrt(kt / 2)}});
  // Half of the power is below the cutoff.
  expect_derivatives(noisy, "rms(noise(a), 0:cutoff(a))", {},
                     {{"C", -std::sqrt(2) * rms}, {"R", 0}});
  expect_derivatives(noisy, "when(noise(a), 1e-10, 0.01:10)", {},
                     {{"C", -4 / pi * std::sqrt(8 * kt / 1e-20 - 1)}});
  // Resistors in parallel share their noise as their conductances.
  expect_derivatives(noisy + R"x(<resistor name="P" nodes="a 0" value="6"/>)x",
                     "share(noise(a, R))", {}, {{"R", -600.0 / 64}, {"P", 200.0 / 64}, {"C", 0}});
  // A diode's shot noise of 2 q I meets its resistance of Vt / I.
  const double vt = 1.380649e-23 * 300.15 / 1.602176634e-19;
  expect_derivatives(
      R"x(<current-source name="I" nodes="a" value="1m"/> <diode name="D" nodes="a 0"/>)x",
      "at(noise(v(a)), 1)", {}, {{"I", -vt * std::sqrt(2 * 1.602176634e-19 / 1e-3) / 2e-3}});
}

/// x' = k (V - x(t - T))
const std::string late_loop = R"x(<param name="k" value="2"/> <param name="T" value="0.3"/>
    <voltage-source name="V" nodes="r 0" value="1"/> <resistor name="R" nodes="r 0" value="1"/>
    <signal name="e" value="v(r) - delayed(x, T)"/> <signal name="x" value="integral(k * e)"/>)x";

TEST(Sensitivity, OfMargins) {
  const LoadOptions opened{.loop = "e"};
  const auto slopes = [&](const char* measure) {
    const SensitivityResult result =
        sensitivity(model(late_loop, opened), {{.measures = {{"y", measure}}}, {"k", "T"}});
    EXPECT_FALSE(result.measures.at(0).differenced);
    Derivatives found;
    for (const Influence& each : result.measures.at(0).influences)
      found[each.name.name] = each.derivative;
    return std::vector{found["k"], found["T"]};
  };
  const auto near = [](double by_k, double by_t) {
    return testing::Pointwise(testing::DoubleNear(1e-6), std::vector{by_k, by_t});
  };
  // They are a right angle less k T, and pi / (2 k T).
  EXPECT_THAT(slopes("phase_margin(loop)"), near(-0.3 / degree, -2 / degree));
  EXPECT_THAT(slopes("gain_margin(loop)"), near(-10 / std::log(10), -20 / 0.3 / std::log(10)));
  EXPECT_THAT(slopes("crossover(loop)"), near(0.5 / pi, 0));
}

TEST(Sensitivity, OfAResponseThroughAFractionalFilter) {
  expect_derivatives(charging + R"x(<param name="p" value="0.5"/> <param name="tau" value="2"/>
      <probe name="y" value="laplace(v(in), (1 + tau * s)^(-p))"/>)x",
                     "at(phase(y), 1)", {},
                     {{"p", -std::atan(4 * pi) / degree}, {"tau", -180 / (1 + 16 * pi * pi)}});
}

TEST(Sensitivity, OfARunWithADelay) {
  // By the method of steps, x is the sum of (-1)^n (k (t - n T))^(n + 1) / (n + 1)!.
  Derivatives exact;
  for (int n = 0; n * 0.3 < 2; ++n) {
    const double reach = 2 * (2 - n * 0.3);
    const double term = std::pow(-reach, n) / std::tgamma(n + 1);
    exact["V"] += term * reach / (n + 1);
    exact["k"] += term * reach / 2;
    exact["T"] -= term * 2 * n;
  }
  expect_derivatives(late_loop, "final(x)", {.stop = 2}, exact);
}

TEST(Sensitivity, OfJumpsThatComeOutOfADelayAndOfItsPast) {
  const auto delayed = [](const std::string& formula) {
    return R"x(<param name="T" value="0.5"/> <param name="w" value="0.7"/>
        <voltage-source name="B" nodes="b 0" value="w * (1 + (t > 0))"/>
        <resistor name="Rb" nodes="b 0" value="1"/> <resistor name="R" nodes="in a" value="1"/>
        <capacitor name="C" nodes="a 0" value="1"/> <voltage-source name="V" nodes="in 0" value=")x" +
           formula + "\"/>";
  };
  const MeasureOptions run{.stop = 2};
  const std::string pulse = delayed("delayed(pulse(0, 1, 0.1, 0, 0, w, 10), T)");
  expect_derivatives(pulse, "final(v(a))", run,
                     {{"T", std::exp(-0.7) - std::exp(-1.4)}, {"w", std::exp(-0.7)}});
  expect_derivatives(pulse, "argmax(v(a))", run, {{"T", 1}, {"w", 1}});
  const double late = std::exp(-1.5);
  const std::string step = delayed("delayed(v(b), T)");
  expect_derivatives(step, "final(v(a))", run,
                     {{"T", -0.7 * late}, {"w", 2 - std::exp(-2) - late}});
  expect_derivatives(step, "final(v(a))", {.stop = 2, .start = Start::Steady}, {{"w", 2 - late}});
  expect_derivatives(delayed("delayed(1 + t, T, w)"), "at(v(a), 0.4)", run,
                     {{"w", 1 - std::exp(-0.4)}});
}

}  // namespace
}  // namespace galvo::test
