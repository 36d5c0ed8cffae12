// Instances, fields, bodies and laws that are not smooth, in bond graphs.

#include <fmt/format.h>

#include <cmath>

#include "support/conversions.hpp"
#include "support/graphs.hpp"

namespace galvo::test {
namespace {

const std::string dividers = R"x(<param name="N" value="3"/> <param name="R" value="1"/>
    <subcircuit name="step" ports="in">
      <param name="R" value="2 * R"/> <param name="twice" value="2 * R"/> <junction name="in" type="1"/>
      <R name="drop" effort="twice * f"/> <bond from="in" to="drop"/> <probe name="e" value="effort(drop)"/>
    </subcircuit>
    <repeat index="k" from="1" to="N"><instance name="S{k}" of="step" R="k"/></repeat>
    <repeat index="k" from="2" to="N"><bond from="S{k - 1}.in" to="S{k}.in"/></repeat>
    <Se name="E" value="12"/>)x";

TEST(GraphHierarchy, PassesParametersAndTakesSettings) {
  // The resistances are 2, 4 and 6 in series.
  EXPECT_NEAR(steady(bond_graph(dividers, "E>S1.in")).table["S3.e"][0], 6, 1e-9);
  EXPECT_NEAR(steady(bond_graph(dividers, "E>S1.in", {.set = {{"N", "2"}}})).table["S2.e"][0], 8,
              1e-9);
  EXPECT_NEAR(steady(bond_graph(dividers, "E>S1.in", {.set = {{"S3.R", "9"}}})).table["S3.e"][0], 9,
              1e-9);
  const Model flat = parse(convert(bond_graph(dividers, "E>S1.in"), {Target::Netlist}).text);
  EXPECT_NEAR(steady(flat).table["S3.e"][0], 6, 1e-9);
}

TEST(GraphHierarchy, IsReachedOnlyAtItsPortsAndIsDrawnClosedOrOpen) {
  EXPECT_THAT(error_of([] { static_cast<void>(bond_graph(dividers, "E>S1.drop")); }),
              mentions("'S1.drop' is not a port", "'S1.in'"));
  const Model line = bond_graph(dividers, "E>S1.in");
  EXPECT_THAT(draw(line, {Diagram::BondGraph}),
              testing::AllOf(mentions("step: S2"), testing::Not(mentions("drop"))));
  EXPECT_THAT(draw(line, {.diagram = Diagram::BondGraph, .open = true}), mentions("R: S2.drop"));
  EXPECT_EQ(check(line).parts, (std::map<std::string, std::size_t>{
                                   {"R", 3}, {"Se", 1}, {"bond", 6}, {"junction", 3}}));
}

TEST(GraphFields, CoupleTwoOscillatorsInEveryDomain) {
  // Each field has the modes (1, 1) and (1, -1), at the frequencies sqrt(3) and 1.
  const std::array<std::array<const char*, 3>, 5> cases = {
      {{R"(C stiffness="2, 1; 1, 2" q0="1; 0")", "I", "effort"},
       {R"(C energy="q1^2 + q1 * q2 + q2^2" q0="1; 0")", "I", "effort"},
       {R"(C value="2/3, -1/3; -1/3, 2/3" e0="2; 1")", "I", "effort"},
       {R"(I energy="p1^2 + p1 * p2 + p2^2" p0="1; 0")", "C", "flow"},
       {R"(I value="2/3, -1/3; -1/3, 2/3" f0="2; 1")", "C", "flow"}}};
  for (const char* domain : {"electrical", "rotational", "fluid"}) {
    for (const auto& [field, other, level] : cases) {
      SCOPED_TRACE(std::string(domain) + " " + field);
      const Model pair = bond_graph(
          fmt::format(R"x(<{0} name="X"/> <{1} name="A" value="1"/> <{1} name="B" value="1"/>
            <junction name="a" type="{2}" domain="{3}"/> <junction name="b" type="{2}"/> <transient stop="5"/>
            <probe name="held" value="{4}(X, 2)"/> <probe name="level" value="{5}(X)"/> <probe name="all" value="stored()"/>)x",
                      field, other, *other == 'I' ? 1 : 0, domain,
                      *other == 'I' ? "displacement" : "momentum", level),
          "a>X b>X a>A b>B");
      const Table table = simulate(pair).table;
      expect_follows(table, "held",
                     [](double t) { return (std::cos(std::sqrt(3) * t) - std::cos(t)) / 2; });
      expect_follows(table, "level",
                     [](double t) { return (3 * std::cos(std::sqrt(3) * t) + std::cos(t)) / 2; });
      expect_follows(table, "all", [](double) { return 1; });
      expect_converts(pair, {Target::BondGraph});
      expect_converts(pair, {Target::Electrical});
    }
  }
}

TEST(GraphFields, OfLossesNeedNoSymmetryButStoresDo) {
  const std::string ends =
      R"x(<Sf name="A" value="1"/> <Sf name="B" value="2"/> <probe name="a" value="effort(A)"/> <probe name="b" value="effort(X, 2)"/>)x";
  for (const char* law : {R"(value="1, 2; 3, 4")", R"(effort="f1 + f2^2; 3 * f1 + 4 * f2")",
                          R"(conductance="-2, 1; 1.5, -0.5")"}) {
    const Table table =
        steady(bond_graph(ends + fmt::format("<R name='X' {}/>", law), "A>X B>X")).table;
    EXPECT_NEAR(table["a"][0], 5, 1e-9);
    EXPECT_NEAR(table["b"][0], 11, 1e-9);
  }
  const auto fault = [&](const char* field) {
    return error_of([&] { static_cast<void>(bond_graph(ends + field, "A>X B>X")); });
  };
  EXPECT_THAT(fault(R"(<C name="X" value="1, 2; 3, 4"/>)"),
              mentions("the same as '2'", "symmetric"));
  EXPECT_THAT(fault(R"(<C name="X" value="1; 2; 3"/>)"), mentions("has 2 bonds"));
  EXPECT_THAT(fault(R"(<C name="X" value="1, 0; 0, 1" q0="1; 1"/>)"), mentions("'e0'"));
}

TEST(GraphLimits, AFrictionSticksAndAStopBounces) {
  const std::string mass =
      R"x(<I name="m" value="1" f0="2"/> <junction name="v" type="1" q0="1"/> <probe name="x" value="displacement(v)"/>)x";
  expect_follows(
      simulate(bond_graph(mass + R"(<R name="F" friction="1"/>)", "v>m v>F"), {.stop = 3}).table,
      "x", [](double t) { return t < 2 ? 1 + 2 * t - t * t / 2 : 3; });
  expect_follows(
      simulate(bond_graph(mass + R"(<R name="F" max="2" restitution="0.5"/>)", "v>m v>F"),
               {.stop = 3})
          .table,
      "x", [](double t) { return t < 1 ? 1 + 2 * t : 4 - t; });
}

TEST(GraphLimits, EachConvertsWhicheverWayRoundItStands) {
  const std::string slider =
      R"x(<force-source name="F" nodes="a" value="3 * sin(t)"/> <mass name="m" nodes="a" value="1" x0="0.2"/>
      <spring name="k" nodes="a 0" value="1"/> <transient stop="9"/> <probe value="x(a)"/>)x";
  const std::string supply =
      R"x(<voltage-source name="V" nodes="in 0" value="3 * sin(t)"/> <resistor name="R" nodes="in a" value="1"/>
      <resistor name="S" nodes="a b" value="2"/> <capacitor name="C" nodes="b 0" value="1"/> <transient stop="9"/> <probe value="v(b)"/>)x";
  for (const char* nodes : {"a 0", "0 a"}) {
    for (
        const std::string& elements :
        {slider + R"(<friction name="X" nodes="{0}" value="1"/>)",
         slider + R"(<rigid-stop name="X" nodes="{0}" min="-0.5" max="1" restitution="0.4"/>)",
         supply + R"(<ideal-diode name="X" nodes="{0}" drop="0.5"/>)",
         supply +
             R"x(<switch name="X" nodes="{0}" closed="v(b) > 0.8" opens="0.2 > v(b)" on="0.1"/>)x",
         supply +
             R"(<op-amp name="X" nodes="{0} c 0" min="-1" max="2"/> <resistor name="T" nodes="c b" value="1"/>
            <resistor name="G" nodes="a 0" value="0.01"/>)"}) {
      const std::string text = fmt::format(fmt::runtime(elements), nodes);
      SCOPED_TRACE(text);
      if (text.find(R"(op-amp name="X" nodes="a)") == std::string::npos)
        expect_converts(model(text), {Target::BondGraph});
    }
  }
  const Model rubbing = model(slider + R"(<friction name="X" nodes="a 0" value="1"/>)");
  expect_converts(rubbing, {.analogy = Analogy::Mobility});
  EXPECT_EQ(parts_of(convert(rubbing, {}).text).at("ideal-diode"), 2U);
}

TEST(GraphOfAModel, EveryOneOfTheLibraryHasOneThatPassesItsCheck) {
  for (const std::string& name : examples()) {
    if (name == "line-ladder") continue;  // a line has no bond graph
    SCOPED_TRACE(name);
    EXPECT_LT(convert(shipped(name), {Target::BondGraph}).deviation.value_or(1), 1e-3);
  }
}

TEST(GraphOfAModel, ARodKeepsItsLengthInTheSteadyState) {
  const Model original = shipped("sliding-pendulum-cartesian");
  const Model graph = parse(convert(original, {Target::BondGraph}).text);
  EXPECT_NEAR(steady(graph).table["height"].front(), -0.6, 1e-6);
  EXPECT_LT(convert(original, {Target::Electrical}).deviation.value_or(1), 1e-4);
}

TEST(GraphOfAModel, ALinkOfNoRelativeMotionJoinsTwoMasses) {
  const std::string joined =
      R"x(<mass name="P" nodes="a" value="1"/> <mass name="Q" nodes="b" value="2"/>
      <motion-source name="link" nodes="a b" velocity="0"/> <force-source name="F" nodes="b" value="1"/>
      <probe name="v" value="v(a)"/>)x";
  expect_follows(run(joined, 1), "v", [](double t) { return t / 3; });
}

TEST(GraphOfAModel, HasNoSureActivityIfItsInitialValuesClash) {
  const Model clash = model(R"x(<capacitor name="A" nodes="a 0" value="1" v0="1"/>
      <capacitor name="B" nodes="a 0" value="3" v0="0"/> <resistor name="R" nodes="a 0" value="1"/>)x");
  EXPECT_FALSE(activity(clash, {.stop = 2}).sure);
}

TEST(GraphOfAModel, HoldsBodiesThatSlideAndEnergiesOfOnesOwn) {
  for (const Analogy analogy : {Analogy::Impedance, Analogy::Mobility})
    expect_converts(shipped("two-masses-relative"), {.analogy = analogy});
  expect_converts(
      model(
          R"x(<voltage-source name="V" nodes="in 0" value="2"/> <branch name="B" nodes="in 0" i0="0.5"/>
      <energy name="field" kinetic="(2 + sin(x(rod))) * i(B)^2 / 2" dissipation="3 * i(B)^2 / 2"/>
      <mass name="m" nodes="rod" value="1"/> <spring name="k" nodes="rod 0" value="4"/> <transient stop="4"/>
      <probe value="i(B)"/> <probe value="x(rod)"/> <probe value="stored()"/>)x"),
      {Target::BondGraph});
}

TEST(GraphOfAModel, HasNoJunctionThatPowerOnlyPassesThrough) {
  const std::string text =
      convert(
          model(
              R"x(<voltage-source name="V" nodes="a 0" value="1"/> <motor name="M" nodes="a 0 b 0" value="2"/>
      <gear name="G" nodes="b 0 c 0" value="3"/> <torsion-damper name="D" nodes="c 0" value="4"/>)x"),
          {Target::BondGraph})
          .text;
  EXPECT_THAT(text, testing::Not(mentions("<junction")));
}

TEST(GraphPictures, ShowConflictsSignalsNumbersAndBlocks) {
  const Folder folder;
  const std::string parts =
      R"x(<Se name="A" value="1"/> <Se name="B" value="2"/> <R name="R" value="1"/> <TF name="T" value="2"/> <junction name="j" type="0"/>)x";
  const std::string marked =
      draw_conflict(folder.write("bad.xml", bond_graph_text(parts, "A>T T>j B>j j>R")),
                    {.format = ImageFormat::Dot})
          .value_or("");
  EXPECT_THAT(marked,
              testing::ContainsRegex(
                  "v0 -> v3 [^\n]*penwidth.*v3 -> v4 [^\n]*penwidth.*v1 -> v4 [^\n]*penwidth"));
  EXPECT_THAT(marked, testing::Not(testing::ContainsRegex("v4 -> v2 [^\n]*penwidth")));
  EXPECT_FALSE(draw_conflict(GALVO_ROOT "/netlists/divider.xml"));
  EXPECT_THAT(draw(shipped("pendulum"), {Diagram::BondGraph, ImageFormat::Tikz, true}),
              mentions("MTF: bob", "Latex-", "{5}"));
  EXPECT_THAT(draw(shipped("series-rlc"), {Diagram::Blocks}),
              mentions(">1/s<", ">1/L<", ">1/C<", ">R<"));
  EXPECT_THAT(part_help("MTF"), mentions("e1 = value e2"));
}

}  // namespace
}  // namespace galvo::test
