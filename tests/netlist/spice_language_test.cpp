#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "support/models.hpp"

namespace galvo::test {
namespace {

Model deck_with(const std::string& cards, const std::vector<Assignment>& set = {}) {
  return parse("title\n" + cards + "\n.op\n", {.set = set, .probes = {{"y", "v(out)"}}});
}

double level_of(const std::string& cards, const std::vector<Assignment>& set = {}) {
  return steady(deck_with(cards, set)).table["y"][0];
}

void expect_waveform(const std::string& cards, const std::function<double(double)>& exact,
                     double tolerance = 1e-4) {
  SCOPED_TRACE(cards);
  expect_follows(simulate(deck_with(cards), {.points = 98}).table, "y", exact, tolerance);
}

std::string refused(const std::string& cards) {
  return error_of([&] { static_cast<void>(level_of(cards)); });
}

TEST(SpiceConditions, ChoosePartsParametersAndModelsByTheValuesThatAreSet) {
  const std::string cards = R"(
.param mode=1 amps=1
.if (mode == 1)
R1 out a 2
.model m R(R=10)
.elseif (mode == 2)
R1 out a 3
.param amps=2
.model m R(R=20)
.else
R1 out a 5
.model m R(R=30)
.endif
R2 a 0 m
I1 0 out {amps})";
  EXPECT_DOUBLE_EQ(level_of(cards), 12);
  EXPECT_DOUBLE_EQ(level_of(cards, {{"mode", 2}}), 46);
  EXPECT_DOUBLE_EQ(level_of(cards, {{"mode", 7}}), 35);
}

TEST(SpiceConditions, EachInstanceDecidesForItself) {
  const std::string cards =
      "I1 0 out 1\nX1 out a leg big=1\nX2 a 0 leg\n.subckt leg p q big=0\n.if (big)\nR1 p q "
      "100\n.else\nR1 p q 1\n.endif\n.ends";
  EXPECT_DOUBLE_EQ(level_of(cards), 101);
  EXPECT_THAT(refused("V1 out 0 1\n.if (1)\nR1 out 0 1"), mentions(":3:", ".endif"));
  EXPECT_THAT(refused("V1 out 0 1\n.else"), mentions(":3:", "no .if"));
}

TEST(SpiceRandom, IsNominalInARunAndDrawnInASweep) {
  const Model model = deck_with("V1 out a {agauss(10, 0.6, 3)}\nV2 a 0 {mc(2, 0.5)}");
  EXPECT_DOUBLE_EQ(steady(model).table["y"][0], 12);
  const auto drawn = [&](std::uint64_t seed) {
    return sweep(model, {.samples = 400, .seed = seed}).table["y"];
  };
  const auto values = drawn(1);
  double squares = 0;
  for (const double value : values) squares += (value - 12) * (value - 12);
  EXPECT_NEAR(std::reduce(values.begin(), values.end()) / 400, 12, 0.1);
  EXPECT_NEAR(squares / 400, 0.2 * 0.2 + 1.0 / 3, 0.06);
  EXPECT_EQ(drawn(1), values);
  EXPECT_NE(drawn(2), values);
  EXPECT_THAT(refused("B1 out 0 V=white(time)"), mentions("white()", "at random"));
}

TEST(SpiceSources, AmplitudeModulationAndXycesFormulas) {
  using std::numbers::pi;
  expect_waveform("V1 out 0 AM(2 1.5 1 7 0.1)\n.tran 1", [](double t) {
    return t < 0.1 ? 0 : 2 * (1.5 + std::sin(2 * pi * (t - 0.1))) * std::sin(14 * pi * (t - 0.1));
  });
  EXPECT_DOUBLE_EQ(level_of("V1 a 0 2\nV2 b 0 3\nB1 out 0 V={POLY(2) V(a) V(b) 1 0 0 0 1}"), 7);
  EXPECT_DOUBLE_EQ(level_of("V1 a 0 2\nB1 out 0 V=TABLE {V(a)} = (0,0) (4,8)"), 4);
  EXPECT_DOUBLE_EQ(level_of("V1 a 0 2\nE1 out 0 TABLE {V(a)} = {(0,0) (4,2)}"), 1);
  EXPECT_DOUBLE_EQ(
      level_of("I1 0 out 1\nX1 out r {B=4}\n.subckt r p {A=2 B=3}\nR1 p 0 {A*B}\n.ends"), 8);
}

TEST(SpiceStores, AValueThatVariesIsASlope) {
  // (1 + v) v' = 1 from v = 1, and the same in the current of a coil.
  const auto exact = [](double t) { return std::sqrt(4 + 2 * t) - 1; };
  expect_waveform("I1 0 out 1\nC1 out 0 C={1 + v(out)} IC=1\n.tran 3 uic", exact);
  expect_waveform("V1 a 0 1\nL1 a 0 L={1 + i(L1)} IC=1\nH1 out 0 L1 1\n.tran 3 uic", exact);
}

TEST(SpiceStores, ACoreSaturatesAlongItsCurve) {
  // With C = 1 there is no hysteresis: M = MS H / (A + H). A ramp of current gives N A dB/dt.
  constexpr double permeability = 4e-7 * std::numbers::pi;
  expect_waveform(
      "I1 0 out PWL(0 0 2 20)\nL1 out 0 100\nK1 L1 1 iron\n.model iron CORE(MS=1e6 A=1000 C=1 "
      "ALPHA=0 AREA=2 PATH=10)\n.tran 0.01 1 0.01",
      [](double t) {
        return 100 * 2e-4 * permeability * 1e4 * (1 + 1e9 / std::pow(1000 + 1e4 * t, 2));
      });
}

TEST(SpiceFormulas, KnowTheThermalVoltageAndTheTestsOfSign) {
  EXPECT_NEAR(level_of("B1 out 0 V={vt}\n.temp 100"), 373.15 * 8.617333262e-5, 1e-10);
  EXPECT_EQ(
      level_of("B1 out 0 V={eq0(0) + 2*ne0(0) + 4*gt0(0) + 8*ge0(0) + 16*lt0(-1) + 32*le0(1)}"),
      25);
}

TEST(SpiceSwitches, MayBeControlledByAFormula) {
  const std::string cards = "I1 0 out 1\nV1 a 0 2\n.model S SWITCH(RON=3 ROFF=50 ON=5 OFF=4)\n";
  EXPECT_NEAR(level_of(cards + "SW1 out 0 S OFF CONTROL={3*v(a)}"), 3, 1e-9);
  EXPECT_NEAR(level_of(cards + "SW1 out 0 S CONTROL={v(a)}"), 50, 1e-9);
}

TEST(SpiceGates, FollowTheirTruthTables) {
  for (const auto& [kind, truth] :
       {std::pair("AND", "0001"), std::pair("OR", "0111"), std::pair("XOR", "0110")}) {
    for (int k = 0; k < 4; ++k) {
      const std::string inputs = fmt::format("V1 a 0 {}\nV2 b 0 {}\n", 5 * (k / 2), 5 * (k % 2));
      EXPECT_NEAR(level_of(inputs + fmt::format("A1 a 0 b 0 0 0 out 0 {} Vhigh=5", kind)),
                  5 * (truth[k] - '0'), 1e-12)
          << kind << k;
    }
  }
  EXPECT_NEAR(level_of("V1 a 0 0\nA1 a 0 0 0 0 out 0 0 BUF Rout=3\nR1 out 0 1"), 0.25, 1e-12);
  EXPECT_THAT(refused("A1 out 0 gain1"), mentions("A1", "code model"));
}

TEST(SpiceGates, ASchmittTriggerRemembersAndAnEdgeTakesItsTime) {
  expect_waveform("V1 a 0 PWL(0 0 1 1 2 0)\nA1 a 0 0 0 0 0 out 0 SCHMITT Vt=0.5 Vh=0.2\n.tran 2",
                  [](double t) { return t > 0.7 && t < 1.7 ? 1 : 0; });
  expect_waveform(
      "V1 a 0 PWL(0 0 1 1)\nA1 a 0 0 0 0 0 out 0 BUF Trise=0.2\n.tran 1",
      [](double t) { return std::clamp((t - 0.5) / 0.2, 0.0, 1.0); }, 1e-3);
}

TEST(SpiceStrays, DrawANoteUnlessTheyMayChangeTheCircuit) {
  const Model model =
      deck_with("V1 out 0 1\n.Some words\n-----\n.print tran format=csv file=out.txt v(out)");
  EXPECT_THAT(text_of(model.diagnostics()),
              mentions(".some is skipped", "no card", "form of the output"));
  EXPECT_THAT(refused("V1 out 0 1\n.tmep 50"), mentions("did you mean '.temp'"));
  EXPECT_THAT(refused("V1 out 0 1\n.alter"), mentions(".alter", "not supported"));
  EXPECT_THAT(refused("V1 out 0 PWL 0 0\n1 5"), mentions(":3:"));
}

TEST(SpiceTransistors, CardsTakeTheirFormsAndOtherModelsAreRefusedByName) {
  const std::string load = "V1 s 0 10\nR1 s out 1k\nV2 g 0 3\n";
  const std::string mos = ".model n NMOS VTO=1 KP=1m\n";
  EXPECT_NEAR(level_of(load + mos + "M1 out g 0 0 n W=2u L=1u"), 6, 1e-6);
  EXPECT_NEAR(level_of(load + mos + "M1 out g 0 0 n W=1 L=1 M=2 OFF\n.option scale=1u"), 6, 1e-6);
  EXPECT_NEAR(
      level_of(
          load +
          ".model n VDMOS(Vto=1 Kp=1m Ksubthres=0 mfg=Someone Vds=60 Ron=1 Qg=5n)\nM1 out g 0 0 n"),
      8, 1e-6);
  EXPECT_THAT(refused(load + "M1 out g 0 0 n\n.model n NMOS LEVEL=54"), mentions("M1", "BSIM4"));
  EXPECT_THAT(refused(load + "M1 out g 0 0 n\n.model n.1 NMOS LEVEL=49"), mentions("BSIM3"));
  EXPECT_THAT(refused(load + "Q1 out g 0 q\n.model q NPN(wobble=1)"), mentions("wobble"));
  EXPECT_THAT(refused(load + "Q1 out g 0 2N2222"), mentions("no model '2N2222'"));
}

TEST(ForeignFiles, AreNamedWithTheWayToANetlist) {
  const auto said = [](const std::string& text) {
    return error_of([&] { static_cast<void>(parse(text)); });
  };
  EXPECT_THAT(said("Version 4\r\nSHEET 1 880 680\r\nWIRE 96 16 0 16\r\n"),
              mentions("LTspice schematic", "SPICE Netlist"));
  EXPECT_THAT(said("(kicad_sch (version 20230121)\n)"), mentions("KiCad schematic", "kicad-cli"));
  const Folder folder;
  const auto locked =
      folder.write("locked.lib", "* LTspice Encrypted File\n* Begin:\n 0D C6 7C AD\n");
  EXPECT_THAT(refused("V1 out 0 1\n.lib " + locked.string()), mentions("locked.lib", "encrypted"));
  const std::string library =
      ".subckt amp p\n$CDNENCSTART\neee8c5c7a2bc4b01\n$CDNENCFINISH\n.ends\nV1 out 0 1\n";
  EXPECT_THAT(refused(library + "X1 out amp"), mentions("encrypted for PSpice"));
  EXPECT_EQ(level_of(library), 1);
}

}  // namespace
}  // namespace galvo::test
