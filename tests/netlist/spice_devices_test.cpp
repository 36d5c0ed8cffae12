#include <fmt/format.h>

#include <cmath>

#include "support/deck_results.hpp"

namespace galvo::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

TEST(DeckDevices, ATransistorStartsFromItsOwnVoltages) {
  // Each is off, so its one capacitance empties through 1 kOhm. Meyer's is all of cox there.
  for (const char* cards :
       {"Q1 0 a 0 X IC=-3,0\n.model X NPN(CJE=1u MJE=0)",
        "Q1 a 0 0 X ICVCE=-3\n.model X PNP(CJC=1u MJC=0)",
        "J1 0 a 0 X IC=0,-3\n.model X NJF(CGS=1u M=0)",
        "M1 0 a 0 X IC=0,-3\n.model X VDMOS(VTO=4 CGS=1u)",
        "M1 0 a 0 0 X W=1 L=1 IC=0,-3,0\n.model X NMOS(VTO=1 TOX=3.453143800e-5)"}) {
    const auto wave =
        Results(fmt::format("{}\nR1 a 0 1k\n.tran 1m 2m uic", cards)).column("tran", "v(a)");
    EXPECT_THAT(wave, Pointwise(DoubleNear(1e-4), {-3.0, -3 * std::exp(-1), -3 * std::exp(-2)}))
        << cards;
  }
}

TEST(DeckDevices, AnInitialVoltageSurvivesAConversion) {
  const Model model = parse(
      "t\nQ1 0 a 0 X IC=-3,0\n.model X NPN(CJE=1u MJE=0)\nR1 a 0 1k\n.tran 1m 2m uic\n.print tran "
      "v(a)");
  const Table table = simulate(parse(convert(model, {.to = Target::BondGraph}).text)).table;
  EXPECT_NEAR(table["v(a)"].back(), -3 * std::exp(-2), 1e-4);
}

TEST(DeckDevices, APowerMosfetHeatsItsJunction) {
  // Pinched off at 10 V, it takes 1 A (T / 300.15 K)^-1, and 3 K/W lead to 27 degrees.
  const Results results(
      "Vd d 0 10\nVg g 0 5\nM1 d g 0 j c X thermal\n"
      ".model X VDMOS(VTO=4 KP=2 MU=-1 KSUBTHRES=0 RTHJC=1 RTHCA=2 CTHJ=1m)\n.op\n.print op v(j) "
      "v(c)");
  const double rise = (std::sqrt(300.15 * 300.15 + 4 * 30 * 300.15) - 300.15) / 2;
  EXPECT_NEAR(results("op", "v(j)"), 27 + rise, 1e-6);
  EXPECT_NEAR(results("op", "v(c)"), 27 + rise * 2 / 3, 1e-6);
}

TEST(DeckDevices, AFlipFlopHalvesItsClockUntilItIsCleared) {
  const Results results(
      "Vc clk 0 PULSE(0 1 1 1m 1m 1 2)\nVr clr 0 PWL(0 0 5.9 0 6 1)\nA1 qb 0 clk 0 clr qb q 0 "
      "DFLOP\n"
      ".tran 1 7.5 0.5\n.print tran v(q)");
  EXPECT_THAT(results.column("tran", "v(q)"),
              Pointwise(DoubleNear(1e-9), {0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0}));
}

TEST(DeckDevices, ASwitchHasItsSeriesInductance) {
  const Results results(
      "V1 a 0 1\nS1 a b a 0 X\nR1 b 0 1\n.model X SW(Ron=1 Vt=0.5 Lser=2)\n.tran 1 1 uic");
  EXPECT_NEAR(results.column("tran", "v(b)").back(), (1 - std::exp(-1)) / 2, 1e-6);
}

TEST(DeckDevices, LawsOfLtspiceAndOfMakers) {
  const auto current = [](const std::string& cards, double volts) {
    return -Results(fmt::format("V1 a 0 {}\n{}\n.op\n.print op i(V1)", volts, cards))("op",
                                                                                      "i(V1)");
  };
  const std::string diode =
      "D1 a 0 X\n.model X D(Ron=1 Vfwd=0.5 Epsilon=0.4 Vrev=2 Revepsilon=0.2)";
  EXPECT_NEAR(current(diode, 0.7), 0.05, 1e-9);
  EXPECT_NEAR(current(diode, 1.5), 0.8, 1e-9);
  EXPECT_NEAR(current(diode, -2.1), -0.025, 1e-9);
  EXPECT_NEAR(current("I1 a 0 TBL=(0 0 2 1m 10 2m)", 6), 1.5e-3, 1e-12);
  EXPECT_NEAR(current("B1 a 0 I=2 TC1=0.01 TC2=1e-4 TEMP=37", 1), 2.22, 1e-12);
  const std::string odd = "G1 a 0 VALUE={v(a) / abs(v(a)) * pwr(v(a), 2)}";
  EXPECT_EQ(current(odd, 0), 0);
  EXPECT_NEAR(current(odd, -3), -9, 1e-12);
}

TEST(DeckDevices, MeyersCapacitancesHaveABondGraph) {
  // With no load of its own, the drain's only capacitance ends at zero as the channel pinches off.
  for (const char* load : {"", "C1 d 0 1p\n"}) {
    const Model model = parse(
        fmt::format("t\nV1 s 0 5\nV2 in 0 PULSE(0 5 10n 5n 5n 50n 100n)\nR1 in g 1k\nR2 s d "
                    "10k\nM1 d g 0 0 X W=100u L=10u\n{}"
                    ".model X NMOS(VTO=1 KP=50u TOX=20n)\n.tran 1n 100n\n.print tran v(g) v(d)",
                    load));
    EXPECT_LT(convert(model, {.to = Target::BondGraph}).deviation.value_or(1), 1e-4);
  }
}

/// A follower whose gain stage has no limits. Past 5 V, a helper turns its feedback round, so it
/// latches up if its output starts there.
std::string latching_follower(const std::string& law) {
  return "t\nV1 in 0 1\nB1 0 out I=" + law +
         "\nC1 out 0 1n\nD1 0 out X\n.model X D\n.nodeset v(out)=6\n.print op v(out)";
}

TEST(DeckDevices, ACircuitThatRunsAwayGetsTheBiasThatSpiceFinds) {
  // The first fills the capacitor for ever, and the second ends at gigavolts, on the diode's leak.
  for (const char* law :
       {"if(v(out) < 5, v(in, out), 1m + 1e-12 * v(out))", "if(v(out) < 5, v(in, out), 1m)"}) {
    const SteadyResult result = steady(parse(latching_follower(law)));
    EXPECT_TRUE(result.sure) << law;
    EXPECT_NEAR(result.table["v(out)"].front(), 1, 1e-9) << law;
  }
}

TEST(DeckDevices, APointThatOnlyALeakHoldsIsInDoubt) {
  const SteadyResult result = steady(parse("t\nI1 0 a 1m\nD1 0 a X\n.model X D\n.op"));
  EXPECT_FALSE(result.sure);
  EXPECT_THAT(text_of(result.diagnostics), mentions("not sure", "1 GV"));
}

TEST(DeckDevices, ADieWithNoInitialTemperatureHasASteadyState) {
  const double rise = (std::sqrt(300.15 * 300.15 + 4 * 30 * 300.15) - 300.15) / 2;
  EXPECT_NEAR(
      steady_value(
          R"x(<voltage-source name="Vd" nodes="d 0" value="10"/> <voltage-source name="Vg" nodes="g 0" value="5"/>
      <n-vdmos name="M" nodes="d g 0" vto="4" kp="2" mu="-1" ksubthres="0" cjo="1n" heat="die" temperature="temperature(die)"/>
      <heat-capacity name="C" nodes="die" value="0.01"/> <thermal-resistance name="R" nodes="die air" value="3"/>
      <temperature-source name="T" nodes="air" value="27 degC"/>)x",
          "temperature(die)"),
      300.15 + rise, 1e-6);
}

}  // namespace
}  // namespace galvo::test
