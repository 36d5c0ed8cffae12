// Each model's C is compiled and run, and held to a closed form.
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "support/command_line.hpp"

namespace galvo::test {
namespace {

const std::string lag = R"x(
    <param name="tau" value="2 ms"/>
    <voltage-source name="V" nodes="in 0" value="5 V"/> <resistor name="R" nodes="in out" value="1k"/>
    <capacitor name="C" nodes="out 0" value="tau / 1 kOhm" v0="1 V"/>
    <probe name="y" value="v(out)"/> <transient stop="10 ms"/>)x";

Conversion as_c(const std::string& elements, CodeOptions options = {}) {
  options.name = "made";
  return convert(model(elements), {.to = Target::C, .code = options});
}

class CExport : public CommandLine {
 protected:
  /// Probe y after each step. `setup` may change the parameters p, and `each` runs before step k.
  std::vector<double> run_c(const Conversion& code, int steps, const std::string& setup = "",
                            const std::string& each = "") {
    folder.write("made.c", code.text);
    folder.write("main.c", fmt::format(R"(#include <stdio.h>
        #define MADE_DECLARATIONS_ONLY
        #include "made.c"
        int main(void) {{
          static made m;
          made_parameters p = made_defaults;
          {}
          if (made_init(&m, &p)) return 1;
          for (int k = 0; k < {}; ++k) {{
            {}
            if (made_step(&m)) return 1;
            printf("%.17g\n", m.out.y);
          }}
          return 0;
        }})",
                                       setup, steps, each));
    EXPECT_EQ(shell("cc -std=c99 -pedantic -Wall -Wextra -Werror main.c made.c -lm && ./a.out"), 0)
        << err;
    std::vector<double> values;
    std::istringstream lines(out);
    for (double value = 0; lines >> value;) values.push_back(value);
    EXPECT_EQ(std::ssize(values), steps);
    return values;
  }

  /// The largest difference from `exact`, at the ends of the steps.
  static double worst(const std::vector<double>& values, double step,
                      const std::function<double(double)>& exact) {
    double most = 0;
    for (std::size_t k = 0; k < values.size(); ++k)
      most = std::max(most, std::abs(values[k] - exact(static_cast<double>(k + 1) * step)));
    return most;
  }
};

TEST_F(CExport, ALinearModelIsExactAtALongStepWithOtherParameters) {
  const auto values = run_c(as_c(lag, {.step = 5e-3}), 4, "p.tau = 7e-3; p.V = 3; p.C_v0 = -2;");
  EXPECT_LT(worst(values, 5e-3, [](double t) { return 3 - 5 * std::exp(-t / 7e-3); }), 1e-13);
}

TEST_F(CExport, AnInputThatJumpsSharesItsChargeAmongCapacitors) {
  const Conversion code = as_c(R"x(
      <voltage-source name="V" nodes="in 0"/> <capacitor name="A" nodes="in out" value="1u"/>
      <capacitor name="B" nodes="out 0" value="3u"/> <resistor name="R" nodes="out 0" value="1k"/>
      <probe name="y" value="v(out)"/>)x",
                               {.inputs = {"V"}, .step = 1e-3, .stop = 0.01});
  const auto exact = [](double t) { return t < 2.5e-3 ? 0 : 2 * std::exp(-(t - 2e-3) / 4e-3); };
  EXPECT_LT(worst(run_c(code, 8, "", "m.in.V = k < 2 ? 0 : 8;"), 1e-3, exact), 1e-13);
}

TEST_F(CExport, TheReportedErrorIsThatOfTheCompiledCode) {
  // v' = -v^2
  const Conversion code = as_c(R"x(
      <capacitor name="C" nodes="a 0" value="1" v0="1"/> <resistor name="R" nodes="a 0" current="v^2"/>
      <probe name="y" value="v(a)"/> <transient stop="5"/>)x",
                               {.step = 0.5});
  const double error = worst(run_c(code, 10), 0.5, [](double t) { return 1 / (1 + t); });
  EXPECT_GT(error, 5e-6);
  EXPECT_LE(error, code.deviation.value_or(0));
  EXPECT_GT(error, 0.8 * code.deviation.value_or(0));
}

TEST_F(CExport, FrictionStopsAMassBetweenStepsAndHoldsIt) {
  const Conversion code = as_c(R"x(
      <mass name="M" nodes="m" value="2" v0="1"/> <friction name="F" nodes="m 0" value="3"/>
      <probe name="y" value="x(m)"/> <transient stop="2"/>)x",
                               {.step = 0.25});
  const auto exact = [](double t) {
    return std::min(t, 2.0 / 3) - 0.75 * std::pow(std::min(t, 2.0 / 3), 2);
  };
  EXPECT_LT(worst(run_c(code, 8), 0.25, exact), 1e-6);
}

TEST_F(CExport, AStopGivesItsRestitution) {
  const Conversion code = as_c(R"x(
      <mass name="M" nodes="m" value="1" v0="3"/> <rigid-stop name="S" nodes="m 0" max="1" restitution="0.5"/>
      <probe name="y" value="x(m)"/> <transient stop="1"/>)x",
                               {.step = 0.1});
  const auto exact = [](double t) { return std::min(3 * t, 1 - 0.75 * (t - 1.0 / 3)); };
  EXPECT_LT(worst(run_c(code, 10, "p.S_restitution = 0.25;"), 0.1, exact), 1e-5);
}

TEST_F(CExport, ASampledLoopIsSteppedAtItsOwnPeriod) {
  const Conversion code = as_c(R"x(
      <sampled name="u" period="0.1" value="5 * (1 - v(a))"/> <current-source name="I" nodes="0 a" value="u"/>
      <capacitor name="C" nodes="a 0" value="1"/> <probe name="y" value="v(a)"/> <transient stop="10" points="11"/>)x");
  EXPECT_EQ(code.step, 0.1);
  EXPECT_LT(worst(run_c(code, 20), 0.1, [](double t) { return 1 - std::pow(0.5, t / 0.1); }),
            1e-12);
}

TEST_F(CExport, ASmoothTableKeepsItsCubic) {
  const auto file = folder.write("cubic.csv", "0,0\n1,-1\n2,2\n3,15\n4,44\n");  // x^3 - x^2 - x
  const Conversion code =
      as_c(fmt::format(R"x(<table name="cubic" file="{}" interpolation="smooth"/>
      <voltage-source name="V" nodes="a 0" value="cubic(t)"/> <resistor name="R" nodes="a 0" value="1"/>
      <probe name="y" value="v(a)"/> <transient stop="4"/>)x",
                       file.string()),
           {.step = 0.3});
  EXPECT_LT(worst(run_c(code, 13), 0.3, [](double t) { return t * t * t - t * t - t; }), 1e-11);
}

TEST_F(CExport, NamesAndTitlesStayText) {
  const Model awkward = parse(R"x(<netlist title="a */ b ??/ /* c \">
      <param name="double" value="2"/> <param name="θ" value="3"/> <param name="theta" value="5"/>
      <voltage-source name="int" nodes="a 0" value="double * θ * theta"/> <resistor name="STEP" nodes="a b" value="1"/>
      <resistor name="M_PI" nodes="b 0" value="2"/> <probe name="y" value="v(b)"/>
      <probe name="*/ ??) &quot;" value="i(STEP)"/> <probe name="for" value="v(a)"/> <transient stop="1"/></netlist>)x");
  const ConvertOptions options{.to = Target::C, .code = {.name = "made"}};
  const Conversion code = convert(awkward, options);
  EXPECT_THAT(run_c(code, 1), testing::ElementsAre(testing::DoubleNear(20, 1e-12)));
  EXPECT_EQ(code.text, convert(awkward, options).text);
}

TEST_F(CExport, ALinearSteadyStartFollowsItsParameters) {
  const Conversion code = as_c(R"x(
      <voltage-source name="V" nodes="a 0" value="6"/> <resistor name="R" nodes="a b" value="1"/>
      <capacitor name="C" nodes="b 0" value="1"/> <inductor name="L" nodes="b c" value="1"/>
      <resistor name="load" nodes="c 0" value="2"/> <probe name="y" value="v(b)"/>
      <transient stop="1" start="steady"/>)x",
                               {.step = 0.1});
  EXPECT_LT(worst(run_c(code, 5, "p.V = 10; p.load = 9;"), 0.1, [](double) { return 9; }), 1e-12);
}

TEST_F(CExport, WhatMovesANonlinearSteadyStartIsFixedEvenIfOnlyFromAfar) {
  const Conversion code = as_c(R"x(
      <voltage-source name="V" nodes="a 0" value="0.3"/> <capacitor name="C" nodes="b 0" value="1"/>
      <current-source name="G" nodes="0 b" value="max(v(a) - 1, 0) + t"/>
      <resistor name="R" nodes="b 0" current="v + v^3"/> <probe name="y" value="v(b)"/>
      <transient stop="1" start="steady"/>)x");
  EXPECT_THAT(code.report, mentions("Fixed", "'V'"));
  EXPECT_THAT(code.text, testing::AllOf(mentions("  .C = "), testing::Not(mentions("  .V = "))));
}

TEST_F(CExport, ASampledSignalHasItsInitialValueInASteadyStart) {
  const Conversion code = as_c(R"x(
      <sampled name="n" period="0.1" initial="4" value="previous(n) + 1"/>
      <probe name="y" value="n"/> <transient stop="1" start="steady"/>)x",
                               {.step = 0.1});
  EXPECT_THAT(run_c(code, 3), testing::ElementsAre(6, 7, 8));
}

TEST_F(CExport, AStepGivesTwoOnceALoadReachesItsPulley) {
  // The light one rises by 2 m at 0.4 g, which takes 1.0096 s.
  const Conversion code = as_c(R"x(<gravity y="-9.81"/>
      <body name="wheel" mass="2" shape="disc" radius="0.1"/> <pin name="axle" to="wheel"/>
      <point name="left" x="-0.1"/> <point name="right" x="0.1"/>
      <body name="heavy" mass="3"/> <body name="light" mass="1"/>
      <slider name="fall" from="left" to="heavy" axis="y" x0="-1"/>
      <slider name="rise" from="right" to="light" axis="y" x0="-2"/>
      <cord name="C" from="heavy" over="wheel" to="light"/>
      <probe name="y" value="t"/> <transient stop="0.5"/>)x",
                               {.step = 0.1});
  EXPECT_THAT(code.text, mentions("cord 'C' runs out between 'wheel' and 'light'"));
  run_c(code, 10, "",
        "if (k == 9) { made c = m; if (made_step(&c) || made_step(&c) != 2) return 1; }");
}

TEST_F(CExport, ASlackCordIsDoubtedAndEndsTheModel) {
  // From the bottom at 5.5 m/s, it goes slack at a height of (v^2 + g) / 3 g = 1.3612 m.
  const Conversion code = as_c(R"x(<gravity y="-9.81"/> <body name="bob" mass="1"/>
      <planar name="q" to="bob" y0="-1" vx0="5.5"/> <cord name="C" to="bob"/>
      <probe name="y" value="1 + y(bob)"/> <transient stop="1"/>)x",
                               {.step = 1e-3});
  EXPECT_FALSE(code.sure);
  run_c(code, 1, "", R"(made c = m; while (c.t < 1 && made_step(&c) != 2) {}
                        if (c.out.y < 1.361 || c.out.y > 1.365) return 1;)");
}

TEST_F(CExport, AStepDoesNotPassOverANarrowWindow) {
  // It opens at t = 0.449, and the capacitor has taken 1 A until then.
  const Conversion code = as_c(R"x(
      <voltage-source name="V" nodes="a 0" value="1"/> <resistor name="R" nodes="b 0" value="1"/>
      <switch name="S" nodes="a b" closed="0" opens="abs(t^2 - 0.2025) &lt; 0.000899" closed0="1" on="0"/>
      <current-source name="G" nodes="0 c" value="v(b)"/> <capacitor name="C" nodes="c 0" value="1"/>
      <probe name="y" value="v(c)"/> <transient stop="1"/>)x",
                               {.step = 0.1});
  EXPECT_LT(worst(run_c(code, 10), 0.1, [](double t) { return std::min(t, 0.449); }), 1e-5);
}

TEST_F(CExport, AStopAtTheLastRowOfATableHasTheSlopeInside) {
  // The pull is i^2 L' / 2 = 50 N.
  const auto file = folder.write("coil.csv", "0,0.2\n0.002,0.4\n");
  const Conversion code = as_c(fmt::format(R"x(<table name="coil" file="{}"/>
      <mass name="M" nodes="p" value="1"/> <rigid-stop name="S" nodes="p 0" min="0" max="0.002"/>
      <voltage-source name="V" nodes="s 0" value="100"/> <resistor name="R" nodes="s e" value="100"/>
      <solenoid name="L" nodes="e 0 p 0" inductance="coil(x)"/>
      <probe name="y" value="f(S)"/> <transient stop="0.2"/>)x",
                                           file.string()),
                               {.step = 1e-4});
  EXPECT_NEAR(run_c(code, 2000).back(), 50, 1e-6);
}

TEST_F(CExport, ACountIsNoParameter) {
  const Conversion code = convert(shipped("line", {.set = {{"N", 3}}}), {.to = Target::C});
  EXPECT_THAT(code.report, mentions("Fixed", "'N'"));
  EXPECT_THAT(code.text, testing::AllOf(mentions(".Ltotal = "), testing::Not(mentions("  .N = "))));
}

TEST_F(CExport, ACostlyStepIsDoubtedAndWhatHasNoFiniteStateIsRefused) {
  EXPECT_EQ(shell("$G convert $N/pendulum.xml --to c --step 0.5 -o p.c"), 3);
  EXPECT_THAT(err, mentions("at this step", "is out by"));
  const std::string root =
      R"x(<signal name="y" value="laplace(t, 1 / sqrt(s + 1))"/> <transient stop="1"/>)x";
  EXPECT_THAT(error_of([&] { as_c(root); }), mentions("'y'", "not rational"));
  EXPECT_THAT(error_of([&] { as_c(lag, {.inputs = {"R"}}); }), mentions("'R' is not a source"));
  EXPECT_EQ(shell("$G convert tank.xml --to c"), 2);
  EXPECT_THAT(err, mentions("--stop"));
  EXPECT_EQ(shell("$G convert tank.xml --to spice --step 1ms"), 2);
}

}  // namespace
}  // namespace galvo::test
