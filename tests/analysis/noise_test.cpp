#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "support/models.hpp"

namespace galvo::test {
namespace {

constexpr double k_b = 1.380649e-23;
constexpr double k_t = k_b * 300.15;
constexpr double electron = 1.602176634e-19;
constexpr double two_pi = 2 * std::numbers::pi;

/// The power density of one signal.
double power_at(const std::string& elements, const std::string& signal, double frequency = 1) {
  const Model subject = model(elements, {.probes = {{"y", signal}}});
  return std::pow(noise(subject, {.frequencies = {frequency}}).table["y"].front(), 2);
}

double noise_measure(const Model& subject, const std::string& text) {
  return measure(subject, {.measures = {{"m", text}}}).table["m"].front();
}

double mean_square(const std::string& elements, const std::string& signal) {
  return std::pow(noise_measure(model(elements), "rms(noise(" + signal + "))"), 2);
}

const std::string noisy_divider = R"x(<voltage-source name="V" nodes="in 0" value="1"/>
    <resistor name="R1" nodes="in out" value="1k"/> <resistor name="R2" nodes="out 0" value="3k"/>
    <probe name="out" value="v(out)" unit="mV"/>)x";
const std::string noisy_filter =
    noisy_divider + R"(<capacitor name="C" nodes="out 0" value="1 nF"/>)";

TEST(Noise, OfResistorsIsJohnsons) {
  EXPECT_NEAR(power_at(noisy_divider, "v(out)") / (4 * k_t * 750), 1, 1e-12);
  EXPECT_NEAR(power_at(noisy_divider, "i(R1)") / (4 * k_t / 4000), 1, 1e-12);
  const Table table =
      noise(model(noisy_divider), {.frequencies = {5}, .input = "V", .by_part = true}).table;
  EXPECT_EQ(table.columns()[1].unit, "mV/√Hz");
  EXPECT_NEAR(table["input_noise(out)"][0] / std::sqrt(4 * k_t * 750), 4.0 / 3, 1e-12);
  EXPECT_NEAR(table["noise(out, R1)"][0] / std::sqrt(4 * k_t * 1000), 750, 1e-9);
}

TEST(Noise, HasSharesAndBands) {
  const Model filter = model(noisy_filter);
  const NoiseBudget budget = noise_budget(filter);
  EXPECT_NEAR(budget.probes[0].rms / std::sqrt(k_t / 1e-9), 1000, 1e-4);
  EXPECT_EQ(budget.probes[0].parts[0].part, "R1");
  EXPECT_NEAR(budget.probes[0].parts[0].share, 0.75, 1e-9);
  EXPECT_NEAR(noise_measure(filter, "share(noise(out, R2), 1k:1M)"), 25, 1e-6);
  EXPECT_NEAR(noise_measure(filter, "share(noise(out, R*))"), 100, 1e-6);
  const double corner = 1 / (two_pi * 750e-9);
  const double band = 4 * k_t * 750 * corner * (std::atan(1e6 / corner) - std::atan(1e3 / corner));
  EXPECT_NEAR(noise_measure(filter, "rms(noise(v(out)), 1k:1M)") / std::sqrt(band), 1, 1e-7);
  EXPECT_NEAR(noise_measure(filter, "rms(input_noise(out), :100)") / std::sqrt(4e2 * k_t * 750),
              4.0 / 3, 1e-7);
  const std::string half = fmt::format("when(noise(v(out)), {}, 1:1G)", std::sqrt(2 * k_t * 750));
  EXPECT_NEAR(noise_measure(filter, half) / corner, 1, 1e-6);
}

TEST(Noise, OfANarrowResonanceIsFound) {
  const std::string crystal = R"(<mass name="m" nodes="a" value="1 ug"/>
      <spring name="k" nodes="a 0" value="40 N/m"/> <damper name="c" nodes="a 0" value="2e-12"/>)";
  EXPECT_NEAR(mean_square(crystal, "x(a)") / (k_t / 40), 1, 1e-6);  // Q is 1e8
  EXPECT_NEAR(noise_measure(model(crystal), "argmax(noise(x(a)), 1:1M)") * two_pi, 2e5, 1e-3);
}

TEST(Noise, SaysWhyAnRmsIsInfinite) {
  const auto why = [](const std::string& elements, const std::string& signal) {
    return error_of<SolverError>([&] { mean_square(elements, signal); });
  };
  EXPECT_THAT(why(noisy_divider, "out"), mentions("high frequencies"));
  EXPECT_THAT(why(R"(<resistor name="R" nodes="a 0" value="1M"/> <resistor name="ESR" nodes="a b"
      value="1m"/> <capacitor name="C" nodes="b 0" value="1u"/>)",
                  "v(a)"),
              mentions("high frequencies"));
  EXPECT_THAT(
      why(R"(<mass name="m" nodes="a" value="1"/> <damper name="c" nodes="a 0" value="1"/>)",
          "x(a)"),
      mentions("random walk"));
  EXPECT_THAT(why(noisy_filter + R"x(<current-source name="G" nodes="b" value="v(out) * 1 S"/>
      <inductor name="L" nodes="b 0" value="1m"/> <capacitor name="C2" nodes="b 0" value="1u"/>)x",
                  "v(b)"),
              mentions("5.03"));
}

TEST(Noise, OfADiodeIsShotNoise) {
  const auto biased = [](double current, const std::string& more = "") {
    return fmt::format(R"(<current-source name="I" nodes="a" value="{}"/>
        <diode name="D" nodes="a 0" is="1n" leak="0" {}/>)",
                       current, more);
  };
  const double slope = k_t / electron / (1e-3 + 1e-9);
  EXPECT_NEAR(power_at(biased(1e-3), "v(a)") / (2 * electron * (1e-3 + 2e-9) * slope * slope), 1,
              1e-6);
  EXPECT_NEAR(power_at(biased(1e-3, R"(kf="1e-12" af="1.5")"), "v(a)", 10) / (slope * slope) /
                  (2 * electron * 1e-3 + 1e-13 * std::pow(1e-3, 1.5)),
              1, 1e-5);
  // The source fixes the current, of which the noise is a part.
  EXPECT_LT(power_at(biased(1e-3), "i(D)"), 1e-45);
  EXPECT_NEAR(mean_square(biased(0, R"(n="2" cjo="1p")"), "v(a)") / (k_t / 1e-12), 1, 1e-6);
}

TEST(Noise, FollowsTheStateOfASwitch) {
  const auto valve = [](double volts) {
    return fmt::format(R"(<voltage-source name="V" nodes="in 0" value="{}"/>
        <ideal-diode name="D" nodes="in a" on="100"/> <resistor name="R" nodes="a 0" value="100"/>)",
                       volts);
  };
  EXPECT_NEAR(power_at(valve(1), "v(a)") / (4 * k_t), 50, 1e-9);
  EXPECT_NEAR(power_at(valve(-1), "v(a)") / (4 * k_t), 100, 1e-9);
  EXPECT_NEAR(power_at(noisy_divider + R"x(<switch name="S" nodes="out 0" on="750"
      closed="v(in) > 0.5 V"/>)x",
                       "v(out)") /
                  (4 * k_t),
              375, 1e-9);
}

TEST(Noise, TakesEachPartsTemperature) {
  const std::string cooled = noisy_divider + R"(<param name="T" value="77 K"/>
      <noise temperature="T" parts="R1"/> <noise temperature="0"/>)";
  EXPECT_NEAR(power_at(cooled, "v(out)") / (4 * k_b * 1000 * 0.5625), 77, 1e-9);
  const Table swept = sweep(model(cooled), {.measuring = {.measures = {{"n", "at(noise(out), 1)"}}},
                                            .vary = {{"T", "100,400"}}})
                          .table;
  EXPECT_NEAR(swept["n"][1] / swept["n"][0], 2, 1e-12);
  EXPECT_NEAR(noise_budget(model(noisy_filter), {.temperature = 4}).probes[0].rms /
                  std::sqrt(4 * k_b / 1e-9),
              1000, 1e-4);
  EXPECT_NEAR(power_at(R"(<resistor name="R" nodes="a 0" value="1k" heat="oven"/>
      <temperature-source name="T" nodes="oven 0" value="500 K"/>)",
                       "v(a)") /
                  (4 * k_b * 1000),
              500, 1e-9);
  EXPECT_THAT(refusal(noisy_divider + R"(<noise temperature="4 K" parts="R3"/>)"), mentions("R3"));
}

TEST(Noise, OfHeatGivesGibbsFluctuation) {
  for (const std::string link : {R"(thermal-resistance value="10")", R"(radiation value="1e-9")"}) {
    EXPECT_NEAR(mean_square("<" + link + R"( name="G" nodes="a bath"/>
        <heat-capacity name="C" nodes="a" value="2" T0="400 K"/>
        <temperature-source name="T" nodes="bath 0" value="400 K"/>)",
                            "temperature(a)") /
                    (k_b * 400 * 400 / 2),
                1, 1e-6);
  }
}

// The current is fixed, so the heat that the noise adds is the current times its voltage.
TEST(Noise, IsPartOfALoss) {
  EXPECT_NEAR(power_at(R"(<current-source name="I" nodes="a" value="2"/>
      <resistor name="R" nodes="a 0" value="5"/> <voltage-source name="M" nodes="m 0"
      value="loss(R) / 1 A"/>)",
                       "v(m)") /
                  (4 * k_t * 5),
              4, 1e-9);
}

TEST(Noise, OfCoupledLossesIsCorrelated) {
  EXPECT_NEAR(mean_square(R"x(<coordinate name="p"/> <coordinate name="q"/>
      <energy name="E" kinetic="(der(p)^2 + 2 * der(q)^2) / 2" potential="(3 * p^2 + 5 * q^2) / 2"
          dissipation="(der(p) - 2 * der(q))^2 / 2"/>)x",
                          "p") /
                  (k_t / 3),
              1, 1e-6);
  for (const std::string law : {"value", "conductance"}) {
    const Model field = parse(R"x(<bondgraph> <R name="R" )x" + law + R"x(="2, 1.5; 0.5, 3"/>
        <C name="C1" value="1 F"/> <C name="C2" value="4 F"/>
        <junction name="a" type="0"/> <junction name="b" type="0"/>
        <bond from="a" to="R"/> <bond from="b" to="R"/> <bond from="a" to="C1"/>
        <bond from="b" to="C2"/> <probe name="e" value="effort(C2)"/> </bondgraph>)x");
    EXPECT_NEAR(noise_measure(field, "rms(noise(e))") / std::sqrt(k_t / 4), 1, 1e-6) << law;
  }
}

TEST(Noise, GoesThroughAnAmplifier) {
  const std::string amplifier = R"(<voltage-source name="V" nodes="in 0" value="0"/>
      <resistor name="Rg" nodes="in sum" value="1k"/> <resistor name="Rf" nodes="sum out" value="9k"/>
      <op-amp name="A" nodes="0 sum out 0"/>)";
  EXPECT_NEAR(power_at(amplifier, "v(out)") / (4 * k_t), 81 * 1e3 + 9e3, 1e-6);
  const MeasureResult found =
      seek(model(amplifier), {.measuring = {.measures = {{"n", "at(input_noise(v(out)), 1k)"}}},
                              .vary = {"Rg", ""},
                              .measure = "n",
                              .target = "2 nV/√Hz"});
  const double ohms = found.table["Rg"].front();
  EXPECT_NEAR(4 * k_t * ohms * (1 + ohms / 9e3) / 4e-18, 1, 1e-5);
}

TEST(Noise, IsInDoubtOrRefusedWhereItMeansNothing) {
  const NoiseResult unstable = noise(model(noisy_filter + R"(<resistor name="N" nodes="out 0"
      value="-100"/>)"),
                                     {.frequencies = {1}});
  EXPECT_FALSE(unstable.sure);
  EXPECT_THAT(text_of(unstable.diagnostics), mentions("'N' is left out"));
  EXPECT_THAT(error_of([] { power_at(noisy_filter, "v(out) / v(in)"); }), mentions("ratio"));
  EXPECT_THAT(error_of([] { noise_measure(model(noisy_filter), "rise(noise(out))"); }),
              mentions("does not apply to noise"));
  EXPECT_THAT(error_of([] { noise_measure(model(noisy_filter), "rms(noise(out, R3))"); }),
              mentions("no part 'R3'"));
}

}  // namespace
}  // namespace galvo::test
