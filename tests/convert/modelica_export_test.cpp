// The form of the file. tests/python/test_code_export.py runs some in OpenModelica.
#include "support/command_line.hpp"

namespace galvo::test {
namespace {

using ModelicaExport = CommandLine;

std::string as_modelica(const Model& source, const CodeOptions& options = {}) {
  return convert(source, {.to = Target::Modelica, .code = options}).text;
}

std::size_t occurrences(const std::string& text, const std::string& piece) {
  std::size_t count = 0;
  for (auto at = text.find(piece); at != std::string::npos; at = text.find(piece, at + 1)) ++count;
  return count;
}

TEST_F(ModelicaExport, IsNamedAfterItsFileAndHasComponentsAndConnections) {
  ASSERT_EQ(shell("$G convert $N/dc-motor.xml --to modelica --inputs U -o Drive.mo"), 0) << err;
  EXPECT_THAT(folder.read("Drive.mo"),
              mentions("model Drive \"DC motor: maxon RE 50\"", "flow Real tau(unit = \"N.m\")",
                       "Resistor R(value = 0.608);", "v = value * der(i);", "connect(R.b, L.a);",
                       "RealInput U(unit = \"V\"", "output Real current(unit = \"A\") = L.i",
                       "experiment(StopTime = 0.04", "end Drive;"));
}

TEST_F(ModelicaExport, InstancesShareOneModelThatKeepsItsParameters) {
  const std::string text = as_modelica(shipped("line", {.set = {{"N", 3}}}));
  EXPECT_EQ(occurrences(text, "model Section"), 1);
  EXPECT_THAT(text, mentions("Inductor series(value = L);", "L = Ltotal / N",
                             "final parameter Real N", "connect(S1.far, S2.near);"));
}

TEST_F(ModelicaExport, OnlyIndependentStatesAreFixedAndAtTheirSharedStart) {
  // The charge of 1 C is shared by 4 F.
  const std::string text = as_modelica(model(R"x(
      <capacitor name="A" nodes="a 0" value="1" v0="1"/> <capacitor name="B" nodes="a 0" value="3" v0="0"/>
      <resistor name="R" nodes="a 0" value="1"/> <transient stop="1"/>)x"));
  EXPECT_EQ(occurrences(text, "fixed = true"), 1);
  EXPECT_THAT(text, testing::ContainsRegex("start = 0.2(5|49999999)"));
}

TEST_F(ModelicaExport, ASteadyStartIsAFormulaOrElseItsParametersAreFinal) {
  const auto hung = [](const std::string& law) {
    return as_modelica(model(R"x(<param name="k" value="200 N/m"/>
        <mass name="M" nodes="m" value="2"/> <damper name="D" nodes="m 0" value="3"/>
        <force-source name="F" nodes="m" value="20"/> <transient stop="1" start="steady"/>
        <spring name="K" nodes="m 0" )x" +
                             law + "/>"));
  };
  EXPECT_THAT(hung(R"(value="k")"), mentions("start = F.value / K.value", "its own steady state"));
  EXPECT_THAT(hung(R"x(force="k * (x + x^3 / 1 m^2)")x"),
              mentions("final parameter Real k", "F(final value = 20)", "D(value = 3)"));
}

TEST_F(ModelicaExport, ADelayThatWouldLoseItsSteadyValueIsRefused) {
  const auto late = [](const std::string& time) {
    return as_modelica(
        model(R"x(<signal name="y" value="delayed(2 + (t > )x" + time + R"x(), 0.3)"/>
        <probe name="p" value="y"/> <transient stop="1" start="steady"/>)x"));
  };
  EXPECT_THAT(error_of([&] { late("0"); }), mentions("steady start", "delayed value in 'y'"));
  EXPECT_THAT(late("0.1"), mentions("delay("));
}

TEST_F(ModelicaExport, WhereAModelEndsIsAsserted) {
  EXPECT_THAT(as_modelica(shipped("rolling-disc")), mentions("assert(", "falls flat"));
  const Conversion slack = convert(model(R"x(<gravity y="-9.81"/> <body name="bob" mass="1"/>
      <planar name="q" to="bob" y0="-1" vx0="5.5"/> <cord name="C" to="bob"/>
      <transient stop="1"/>)x"),
                                   {.to = Target::Modelica});
  EXPECT_FALSE(slack.sure);
  EXPECT_THAT(slack.text, mentions("assert(", "cord 'C' goes slack"));
}

TEST_F(ModelicaExport, EachEdgeOfAWindowIsAnEventOfItsOwn) {
  const std::string text = as_modelica(model(R"x(
      <inductor name="L" nodes="a 0" value="1" i0="1"/> <capacitor name="C" nodes="b 0" value="1"/>
      <switch name="S" nodes="a b" closed="0" opens="abs(i(L)) &lt; 0.001" closed0="1"/>)x"));
  EXPECT_THAT(text, mentions("(if 0.001 > L.i then 1 else 0)"));
  EXPECT_THAT(text, testing::Not(mentions("abs(")));
}

TEST_F(ModelicaExport, NamesAndTitlesStayText) {
  const Model awkward = parse(R"x(<netlist title="a &quot;b&quot; \">
      <voltage-source name="end" nodes="a 0" value="1"/> <resistor name="Resistor" nodes="a 0" value="1"/>
      <probe value="v(a)"/> <probe name="time" value="i(end)"/> <probe name="it's" value="2 * v(a)"/></netlist>)x");
  const std::string text = as_modelica(awkward);
  EXPECT_THAT(text, mentions(R"("a \"b\" \\")", "VoltageSource end_(", "Resistor_2 Resistor(",
                             "Real 'v(a)'", "Real 'time'", "Real it_s"));
  EXPECT_EQ(text, as_modelica(awkward));
}

TEST_F(ModelicaExport, TheStandardLibraryServesOnlyWhereItHasTheLaw) {
  const std::string text = as_modelica(model(R"x(
      <capacitor name="C" nodes="a 0" value="2" v0="1"/> <resistor name="R" nodes="a 0" current="v^3"/>)x"),
                                       {.standard_library = true});
  EXPECT_THAT(
      text,
      mentions("Modelica.Electrical.Analog.Basic.Capacitor C(C = 2, v(start = 1, fixed = true));",
               "i = v^3;", "uses(Modelica"));
}

TEST_F(ModelicaExport, WhatNeedsAnImpulseOrAnInertiaIsRefusedByName) {
  const auto why = [](const std::string& elements) {
    return error_of([&] { as_modelica(model(elements + R"(<transient stop="2"/>)")); });
  };
  EXPECT_THAT(why(R"x(<voltage-source name="V" nodes="in 0" value="step(t - 1)"/>
      <capacitor name="A" nodes="in a" value="1"/> <capacitor name="B" nodes="a 0" value="1"/>)x"),
              mentions("capacitor", "jumps when a source does", "rise time"));
  EXPECT_THAT(
      why(R"x(<force-source name="P" nodes="a" value="t"/> <damper name="D" nodes="a 0" value="1"/>
      <friction name="F" nodes="a 0" value="1"/>)x"),
      mentions("friction 'F'", "no inertia"));
  EXPECT_THAT(
      why(R"x(<mass name="M" nodes="m" value="1" v0="1"/> <rigid-stop name="S" nodes="m 0" max="1"/>
      <probe name="lost" value="dissipated()"/>)x"),
      mentions("dissipated()", "impacts"));
}

}  // namespace
}  // namespace galvo::test
