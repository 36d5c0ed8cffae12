#include <cmath>
#include <map>
#include <numbers>

#include "support/deck_results.hpp"

namespace galvo::test {
namespace {

void expect_measures(const Results& results, const std::string& table,
                     const std::map<std::string, double>& expected) {
  EXPECT_TRUE(results.all.sure) << text_of(results.all.diagnostics);
  for (const auto& [name, value] : expected) EXPECT_NEAR(results(table, name), value, 1e-4) << name;
}

TEST(DeckCycles, AreCountedWithHysteresis) {
  // The sine passes 1/2 on its way up at 1/12 of a cycle, and -1/2 on its way down at 7/12.
  const Results results(R"(V1 a 0 SIN(0 1 2)
.param high=0.5
.tran 0.1 2
.meas tran share DUTY v(a) ON={high} OFF=-0.5
.meas tran narrow DUTY v(a) ON=0.5 OFF=0.5 FROM=0.5 TO=0.75
.meas tran never DUTY v(a) ON=2
.meas tran rate FREQ v(a) ON=0.5 OFF=-0.5
.meas tran above ON_TIME v(a) ON=0.5
.meas tran below OFF_TIME v(a) OFF=0.5
.meas tran cycle PARAM='above + below')");
  expect_measures(results, "tran-measures",
                  {{"share", 0.5},
                   {"narrow", 2.0 / 3},
                   {"never", 0},
                   {"rate", 2},
                   {"above", 1.0 / 6},
                   {"below", 1.0 / 3},
                   {"cycle", 0.5}});
}

const std::string zigzag_cards = "V1 a 0 PWL(0 0 1 2 2 -1 3 3 4 -3 5 1)\n.tran 0.1 5\n";

TEST(DeckCycles, AnExtremeMayBeOfOneStretch) {
  const Results results(zigzag_cards + R"(.meas tran first MAX v(a) RISE=1
.meas tran second PP v(a) RISE=2
.meas tran latest MAX v(a) FALL=LAST
.meas tran dip MIN v(a) CROSS=1
.meas tran tall MIN v(a) RISE=1 RFC_LEVEL=2.5
.meas tran crest MAX v(a) OUTPUT=TIME
.meas tran bare TRIG v(a) 1 TARG v(a) 2.5)");
  expect_measures(results, "tran-measures",
                  {{"first", 2},
                   {"second", 6},
                   {"latest", 3},
                   {"dip", -1},
                   {"tall", -3},
                   {"crest", 3},
                   {"bare", 2.375},
                   {"second_from", 2},
                   {"second_to", 4}});
}

TEST(DeckCycles, AStretchThatNeverComesHasNoValue) {
  const Results results(zigzag_cards + ".meas tran none MAX v(a) RISE=4\n.meas tran all MAX v(a)");
  EXPECT_FALSE(results.all.sure);
  EXPECT_TRUE(std::isnan(results("tran-measures", "none")));
  EXPECT_NEAR(results("tran-measures", "all"), 3, 1e-6);
}

TEST(DeckCycles, AContinuousMeasureIsTakenAtEachCrossing) {
  const Results results(R"(V1 a 0 SIN(0 1 1)
V2 b 0 PWL(0 0 10 20)
.tran 0.1 10
.meas tran_cont up WHEN v(a)=0.5 RISE=2
.meas tran_cont there FIND v(b) WHEN v(a)=0.5
.meas tran_cont width TRIG v(a)=0.5 RISE=1 TARG v(a)=0.5 FALL=1
.meas tran_cont end WHEN v(a)=0.5 FALL=LAST)");
  expect_measures(results, "tran-measures",
                  {{"up_1", 13.0 / 12},
                   {"up_9", 109.0 / 12},
                   {"there_2", 5.0 / 6},
                   {"there_20", 113.0 / 6},
                   {"width_10", 1.0 / 3},
                   {"end", 113.0 / 12}});
}

TEST(DeckCycles, AlongASweepTheDelayOfATriggerHoldsForItsTarget) {
  const Results results(R"(V1 a 0 0
B1 b 0 V=abs(v(a) - 5)
.dc V1 0 10 1
.meas dc span TRIG v(b)=1.5 CROSS=1 TD=5 TARG v(b)=3.5 CROSS=1
.meas dc_cont level WHEN v(b)=1.5)");
  expect_measures(results, "dc-measures", {{"span", 2}, {"level_1", 3.5}, {"level_2", 6.5}});
}

TEST(DeckCycles, NoiseAlsoGivesTheResponseOverItsBand) {
  const Results results(R"(V1 a 0 AC 2
R1 a b 1
C1 b 0 1
.noise v(b) V1 dec 5 0.1 1
.meas noise top MAX vm(b))");
  expect_measures(results, "ac-measures", {{"top", 2 / std::hypot(1, 0.2 * std::numbers::pi)}});
}

TEST(DeckCores, WallsFollowTheFluxWhereTheCurveBendsBack) {
  // The figures are from the same law, integrated by scipy's LSODA.
  const Results results(R"(I1 0 a SIN(0 1 1)
R1 a 0 1
L1 a 0 10
K1 L1 1 ferrite
.model ferrite CORE(MS=5e5 A=60 C=0.95 K=30 ALPHA=3e-4 AREA=1 PATH=10)
.tran 0.01 1
.meas tran spike MIN v(a) FROM=0.5)");
  expect_measures(results, "tran-measures", {{"spike", -0.393999}});
}

TEST(DeckCores, ALooseCouplingIsRefused) {
  EXPECT_THROW(Results("V1 a 0 0\nR1 a b 1\nL1 b 0 9\nL2 c 0 9\nR2 c 0 1\nK1 L1 L2 0.5 iron\n"
                       ".model iron CORE\n.op"),
               InputError);
}

TEST(DeckResistors, AModelNamedBeforeTheValueMultipliesIt) {
  const Results results("I1 0 a 1\nR1 a 0 film 2\n.model film R(R=3)\n.op\n.print op v(a)");
  EXPECT_NEAR(results("op", "v(a)"), 6, 1e-9);
}

TEST(DeckFunctions, ALimitedExponentialGoesStraightOn) {
  const Results results(
      "V1 a 0 1\nB1 b 0 V=expl(v(a), 2)\nB2 c 0 V=expl(3*v(a), 1)\n.op\n.print op v(b) v(c)");
  EXPECT_NEAR(results("op", "v(b)"), std::numbers::e, 1e-9);
  EXPECT_NEAR(results("op", "v(c)"), 3 * std::numbers::e, 1e-9);
}

}  // namespace
}  // namespace galvo::test
