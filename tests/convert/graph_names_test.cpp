// What each command says of a bond graph, and how plain the graphs are that `convert` writes.

#include <fmt/format.h>

#include <cmath>

#include "support/conversions.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"

namespace galvo::test {
namespace {

Model swinging_graph(const LoadOptions& options = {}) {
  return bond_graph(
      R"x(<param name="k" value="4"/> <junction name="v" type="1" domain="translational" q0="1"/>
      <I name="m" value="1"/> <C name="spring" value="1 / k" q0="0.5"/> <R name="drag" value="1"/>
      <transient stop="1"/> <probe name="e" value="effort(spring)"/>)x",
      "v>m v>spring v>drag", options);
}

TEST(GraphNames, AreThoseOfTheLagrangian) {
  const Model coil =
      bond_graph(R"x(<Se name="E"/> <junction name="i" type="1"/> <I name="L" value="2" f0="3"/>
      <C name="C" value="1"/>)x",
                 "E>i i>L i>C");
  for (const Formulation each : {Formulation::Minimal, Formulation::Mixed, Formulation::Flux}) {
    const std::string text = equations(coil, {.formulation = each}).text;
    EXPECT_THAT(text,
                testing::Not(testing::ContainsRegex("node|capacitor|inductor|circuit|charge|i0")));
  }
  EXPECT_THAT(equations(coil).text, mentions("the displacement of ", "'f0' of I 'L'"));
  EXPECT_THAT(equations(swinging_graph()).text,
              mentions("1-junction 'v' since the start", "'q0' of C 'spring'"));
}

TEST(GraphNames, AreThoseOfMessages) {
  const auto fault = [](const std::string& elements, const LoadOptions& options = {}) {
    return error_of<Error>([&] {
      static_cast<void>(
          steady(bond_graph(R"x(<Se name="E" value="1 V"/>)x" + elements, "E>X", options)));
    });
  };
  const std::string coil = R"x(<I name="X" value="1"/>)x";
  EXPECT_THAT(fault(R"x(<R name="X"/>)x"), mentions("R 'X' has no law", "'effort' or 'flow'"));
  EXPECT_THAT(fault(R"x(<C name="X" value="1" effort="q"/>)x"),
              mentions("C 'X' has more than one law"));
  EXPECT_THAT(fault(R"x(<R name="X" value="0"/>)x"),
              mentions("only efforts are imposed", "'E' and 'X'"));
  EXPECT_THAT(fault(coil), mentions("the flow of I 'X' grows", "add an R"));
  EXPECT_THAT(fault(coil, {.set = {{"X.i0", "1"}}}),
              mentions("I 'X' has no attribute 'i0'", "'f0'"));
  EXPECT_THAT(fault(coil, {.probes = {{"", "v(n1)"}}}), mentions("no signal v()", "effort(NAME)"));
}

TEST(GraphNames, AreThoseOfTheSolver) {
  const Model runaway = bond_graph(R"x(<I name="X" value="1" f0="1"/> <R name="R" effort="-f^2"/>
      <junction name="j" type="1"/>)x",
                                   "j>X j>R");
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(simulate(runaway, {.stop = 2})); }),
              testing::AllOf(testing::ContainsRegex("the (flow|effort|momentum) of"),
                             testing::Not(testing::ContainsRegex("current|voltage|node"))));
}

TEST(GraphNames, ChooseThePointOfLinearisation) {
  // The junction moves from 1 to 1.25, which stretches the spring from 0.5 to 0.75.
  EXPECT_NEAR(steady(swinging_graph({.about = {{"v", "1.25"}}})).table["e"][0], 3, 1e-9);
}

TEST(GraphNames, LetAToleranceVaryTheCompliance) {
  const Table table = sweep(swinging_graph(), {.measuring = {.measures = {{"first", "max(e)"}}},
                                               .tolerances = {{"C", "10%"}},
                                               .samples = 3})
                          .table;
  for (std::size_t row = 0; row < 3; ++row) {
    EXPECT_NEAR(table["spring"][row], 0.25, 0.025);
    EXPECT_NEAR(table["first"][row], 0.5 / table["spring"][row], 1e-6);
  }
}

TEST(PlainGraphs, HaveNoSignJunctionsOrUnitTransformers) {
  const auto written = [](const char* name) {
    return convert(shipped(name), {Target::BondGraph}).text;
  };
  // Three 1-junctions and the two TFs of the cord.
  EXPECT_EQ(parts_of(written("atwood")),
            (std::map<std::string, std::size_t>{
                {"I", 3}, {"Se", 2}, {"TF", 2}, {"junction", 3}, {"bond", 9}}));
  EXPECT_EQ(parts_of(written("two-masses-relative")).count("TF"), 0U);
  EXPECT_EQ(parts_of(written("two-link-arm")).at("TF"), 6U);
}

TEST(PlainGraphs, PointAwayFromTheSourceAndNameALeakage) {
  const std::string chain =
      convert(
          model(
              R"x(<force-source name="F" nodes="a" value="1"/> <mass name="m" nodes="a" value="1"/>
      <spring name="k" nodes="b a" value="1"/> <mass name="n" nodes="b" value="1"/> <damper name="c" nodes="b 0" value="1"/>)x"),
          {Target::BondGraph})
          .text;
  EXPECT_THAT(chain, testing::ContainsRegex(R"(from="f[12]" to="e1")"));
  EXPECT_THAT(chain, testing::ContainsRegex(R"(from="e1" to="f[12]")"));
  const Model coils = model(
      R"x(<voltage-source name="V" nodes="a 0" value="sin(t)"/> <inductor name="A" nodes="a 0" value="1"/>
      <inductor name="B" nodes="b 0" value="4"/> <mutual-inductance name="M" inductors="A B" k="0.5"/> <resistor name="R" nodes="b 0" value="1"/>)x");
  EXPECT_THAT(draw(coils, {Diagram::BondGraph}), mentions("I: A", "I: B_leakage"));
}

}  // namespace
}  // namespace galvo::test
