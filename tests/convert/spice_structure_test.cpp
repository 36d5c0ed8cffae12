// A deck keeps the model's parameters and subcircuits, and runs its switches and tables.

#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"
#include "support/ngspice.hpp"

namespace galvo::test {
namespace {

class KeptInADeck : public testing::Test {
  void SetUp() override {
    if (!has_ngspice()) GTEST_SKIP() << "ngspice is not installed";
  }
};

std::string checked_deck(const Model& original, Target target = Target::Spice) {
  const Conversion done = convert(original, {target});
  EXPECT_TRUE(done.deviation) << text_of(done.diagnostics) << done.text;
  return done.text;
}

/// Holds ngspice's run of a deck to the model's probe `y`.
void expect_runs_as(const std::string& deck, const Model& wanted, double tolerance = 2e-3) {
  SCOPED_TRACE(deck.substr(0, 5000));
  const Table table = simulate(wanted).table;
  const auto values = table["y"];
  const double peak = std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
  const SpiceRun run(deck);
  for (std::size_t row = 1; row < values.size(); ++row)
    ASSERT_NEAR(run.at("v(p_y)", table["t"][row]), values[row], tolerance * peak) << row;
}

std::string edited(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  EXPECT_NE(at, std::string::npos) << from << "\n" << text;
  return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

TEST_F(KeptInADeck, AParameterReachesAllItsUses) {
  const Model original = model(R"x(<param name="k" value="40 N/m"/> <param name="m" value="0.5 kg"/>
      <param name="tone" value="2 Hz"/> <param name="hard" value="k * 30 / 1 m^2"/>
      <param name="late" value="0.3 s"/> <param name="n" value="2"/>
      <force-source name="F" nodes="a" value="3 N * sin(2 * pi * tone * t)"/>
      <force-source name="G" nodes="a" value="1 N * step(t - late)"/>
      <damper name="D" nodes="a 0" value="m / late"/> <mass name="M" nodes="a" value="m" x0="0.1"/>
      <spring name="K" nodes="a 0" value="k"/> <spring name="H" nodes="a 0" force="hard * x^3"/>
      <repeat index="j" from="1" to="n"><damper name="E{j}" nodes="a 0" value="0.1 kg/s / n"/></repeat>
      <transient stop="1" points="11"/> <probe name="y" value="x(a)"/>)x");
  std::string deck = checked_deck(original);
  EXPECT_THAT(deck, mentions("{1/k}", "SIN(0 3 {tone})"));
  EXPECT_THAT(deck, testing::Not(testing::AnyOf(mentions(".param late"), mentions(".param n="))));
  deck = edited(edited(deck, ".param k=40", ".param k=25"), ".param tone=2", ".param tone=3");
  deck = edited(deck, ".param m_value=0.5", ".param m_value=0.8");
  expect_runs_as(deck,
                 original.with({.set = {{"k", "25 N/m"}, {"tone", "3 Hz"}, {"m", "0.8 kg"}}}));
}

const char* const nested_lags = R"x(<param name="C" value="1 uF"/>
    <subcircuit name="lag" ports="in out"> <param name="R" value="1 kOhm"/>
      <resistor name="R1" nodes="in mid" value="R"/> <diode name="D" nodes="mid out"/>
      <capacitor name="C1" nodes="out 0" value="C"/> <resistor name="R2" nodes="out 0" value="3 * R"/>
    </subcircuit>
    <subcircuit name="pair" ports="a b">
      <instance name="first" of="lag" nodes="a m"/> <instance name="second" of="lag" nodes="m b" R="2k"/>
    </subcircuit>
    <voltage-source name="V" nodes="in 0" value="5 + 2 * sin(900 * t)"/>
    <instance name="P" of="pair" nodes="in half"/> <instance name="Q" of="pair" nodes="half out"/>
    <transient stop="20m" points="11"/>)x";

TEST_F(KeptInADeck, InstancesShareTheirSubcircuits) {
  const Model original = model(nested_lags, {.probes = {{"y", "v(out)"}}});
  const std::string deck = checked_deck(original);
  EXPECT_THAT(deck, mentions(".subckt lag in out params:", ".subckt pair a b", "XQ half out pair"));
  EXPECT_THAT(deck, testing::Not(testing::AnyOf(mentions("lag_2"), mentions("pair_2"))));
  expect_runs_as(
      edited(edited(deck, "R=2000", "R=500"), ".param C=1e-06", ".param C=2e-6"),
      original.with({.set = {{"P.second.R", "500"}, {"Q.second.R", "500"}, {"C", "2u"}}}));
}

TEST_F(KeptInADeck, WhatIsReadFromOutsideAnInstanceStillIs) {
  const Model original =
      model(nested_lags, {.probes = {{"y", "i(P.first.R1) * 1 kOhm + v(Q.second.mid)"}}});
  expect_runs_as(checked_deck(original), original);
  const std::string part = checked_deck(original, Target::Subcircuit);
  EXPECT_THAT(part, mentions("params: C=1e-06"));
}

TEST_F(KeptInADeck, SwitchesKeepTheirWaveforms) {
  const std::string mains = R"x(<voltage-source name="V" nodes="in 0" value="325*sin(100*pi*t)"/>
      <resistor name="R" nodes="a b" value="10"/> <inductor name="L" nodes="b 0" value="20 mH"/>
      <transient stop="0.0403" points="21"/> <probe name="y" value="i(L)"/>)x";
  const std::string thyristor = mains + R"x(<switch name="T" nodes="in a" opens="i(T) &lt; 0"
      closed="pulse(0, 1, 3m, 0, 0, 0.1m, 20m) > 0.5 and v(in, a) > 0"/>)x";
  const std::string triac = mains + R"x(<switch name="T" nodes="in a" opens="abs(i(T)) &lt; 1 mA"
      closed="pulse(0, 1, 3m, 0, 0, 0.1m, 10m) > 0.5"/>)x";
  const std::string integrator = R"x(<voltage-source name="V" nodes="in 0" value="sin(2e4 * t)"/>
      <subcircuit name="gate" ports="a b"> <param name="delay" value="0 s"/>
        <switch name="S" nodes="a b" on="1k" off="1e12" closed="pulse(0, 1, delay, 0, 0, 4u, 10u) > 0.5"/>
      </subcircuit>
      <instance name="S1" of="gate" nodes="in a"/> <instance name="S2" of="gate" nodes="a 0" delay="5 us"/>
      <instance name="S3" of="gate" nodes="b 0"/> <instance name="S4" of="gate" nodes="b m" delay="5 us"/>
      <capacitor name="C1" nodes="a b" value="1p"/> <capacitor name="C2" nodes="m out" value="10p"/>
      <op-amp name="U" nodes="0 m out 0"/>
      <transient stop="203u" points="8"/> <probe name="y" value="v(out)"/>)x";
  const std::string rectifier = R"x(<voltage-source name="V" nodes="in 0" value="sin(100*pi*t)"/>
      <resistor name="R1" nodes="in m" value="10k"/> <resistor name="R2" nodes="m out" value="10k"/>
      <op-amp name="U" nodes="0 m o 0" min="-10" max="10"/> <diode name="D1" nodes="m o"/>
      <diode name="D2" nodes="o out"/> <transient stop="0.0403" points="21"/>
      <probe name="y" value="v(out)"/>)x";
  for (const std::string& elements : {thyristor, triac, integrator, rectifier})
    expect_runs_as(checked_deck(model(elements)), model(elements));
}

TEST_F(KeptInADeck, ARelayClosesOnItsStop) {
  const Model relay = shipped("relay-core", {.probes = {{"y", "x(armature)"}}});
  expect_runs_as(convert(relay, {Target::Spice}).text, relay, 5e-3);
}

// The table holds a cubic in each argument, which the spline follows exactly.
TEST_F(KeptInADeck, ASmoothTableKeepsItsSlopes) {
  const Folder folder;
  std::string rows;
  for (int x = -2; x <= 3; ++x) {
    for (int y = 0; y <= 4; ++y)
      rows += fmt::format("{},{},{}\n", x, y, (x * x * x + 9 * x) * (1 + y * y));
  }
  folder.write("w.csv", rows);
  const Model original = load(folder.write("main.xml", R"x(<netlist>
      <table name="w" file="w.csv" arguments="2" interpolation="smooth"/>
      <voltage-source name="A" nodes="a 0" value="0.7 + 3 * sin(6 * t)" ac="1"/>
      <voltage-source name="B" nodes="b 0" value="1.3 + 4 * t"/>
      <transient stop="1" points="11"/> <ac values="1"/>
      <voltage-source name="W" nodes="w 0" value="w(v(a) / 1 V, v(b) / 1 V) * 1 V"/>
      <probe name="y" value="v(w)"/> </netlist>)x"));
  const std::string deck = checked_deck(original);
  expect_runs_as(deck, original, 1e-5);
  EXPECT_NEAR(ac(parse(deck, {.probes = {{"y", "v(p_y)"}}})).table["mag(y)"][0],
              (3 * 0.7 * 0.7 + 9) * (1 + 1.3 * 1.3), 1e-9);
}

}  // namespace
}  // namespace galvo::test
