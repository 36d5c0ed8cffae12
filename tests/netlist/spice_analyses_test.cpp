#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "support/command_line.hpp"
#include "support/deck_results.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;
using testing::DoubleNear;
using testing::ElementsAre;

const std::string lag_cards = "V1 a 0 DC 2 AC 1 SIN(0 1 1)\nR1 a b 1k\nR2 b 0 3k\nC1 b 0 1u\n";

TEST(DeckAnalyses, EachCardGivesItsTable) {
  const Results results(lag_cards +
                        ".op\n.dc V1 0 4 2\n.ac lin 1 100 100\n.tf v(b) V1\n.pz a 0 b 0 vol "
                        "pz\n.print dc v(b)\n.print ac vm(b)\n.print op v(b)");
  EXPECT_TRUE(results.all.sure);
  EXPECT_NEAR(results("op", "v(b)"), 1.5, 1e-12);
  EXPECT_THAT(results.column("dc", "v(b)"),
              ElementsAre(0, DoubleNear(1.5, 1e-12), DoubleNear(3, 1e-12)));
  EXPECT_NEAR(results("ac", "mag(v(b))"), 0.75 / std::hypot(1, 200 * pi * 750e-6), 1e-9);
  EXPECT_NEAR(results("tf", "gain"), 0.75, 1e-12);
  EXPECT_NEAR(results("tf", "input_resistance"), 4e3, 1e-6);
  EXPECT_NEAR(results("tf", "output_resistance"), 750, 1e-6);
  EXPECT_THAT(results.column("poles", "re"), ElementsAre(DoubleNear(-1 / 750e-6, 1e-6)));
  EXPECT_THAT(results.column("zeros", "re"), testing::IsEmpty());
}

TEST(DeckAnalyses, PolesOfAPortWithNoSourceDependOnHowItIsDriven) {
  const std::string network = "R0 a 0 1\nR1 a b 1\nC1 b 0 1\n.pz a 0 b 0 ";
  EXPECT_NEAR(Results(network + "vol pol")("poles", "re"), -1, 1e-9);
  EXPECT_NEAR(Results(network + "cur pol")("poles", "re"), -0.5, 1e-9);
}

TEST(DeckAnalyses, NoiseIsAtTheDecksTemperature) {
  const Results results(
      "V1 a 0 AC 1\nR1 a b 1k\nR2 b 0 1k noisy=0\n.temp 126.85\n.noise v(b) V1 dec 1 1 100");
  const double density = std::sqrt(4 * 1.380649e-23 * 400 * 1e3);
  EXPECT_NEAR(results("noise", "v(b)"), density / 2, 1e-9 * density);
  EXPECT_NEAR(results("noise-total", "input_noise(v(b))"), density * std::sqrt(99), 1e-4 * density);
}

TEST(DeckAnalyses, SensitivitiesAreAtTheOperatingPointOrAtEachFrequency) {
  const Results results(lag_cards + ".sens v(b)\n.sens v(b) ac lin 1 100 100");
  EXPECT_NEAR(results("sens", "d(v(b))/d(R1)"), -2 * 3e3 / 16e6, 1e-9);
  EXPECT_NEAR(results("sens", "d(v(b))/d(R2)"), 2 * 1e3 / 16e6, 1e-9);
  const std::complex<double> s(0, 200 * pi);
  const auto slope = -0.75 * 750 * s / std::pow(1.0 + s * 750e-6, 2);
  EXPECT_NEAR(results("sens-2", "d(im(v(b)))/d(C1)"), slope.imag(), 1e-5 * std::abs(slope));
}

TEST(DeckAnalyses, FourierGivesTheHarmonicsOfTheLastPeriod) {
  const Results results(
      "B1 a 0 V=1 + 2*sin(2*pi*time) + 0.5*cos(6*pi*time)\n.tran 0.1 2\n.four 1 3 v(a)");
  EXPECT_THAT(results.column("four", "mag(v(a))"),
              ElementsAre(DoubleNear(1, 1e-5), DoubleNear(2, 1e-5), DoubleNear(0, 1e-5),
                          DoubleNear(0.5, 1e-5)));
  EXPECT_NEAR(results.column("four", "phase(v(a))")[3], 90, 1e-2);
  EXPECT_NEAR(results("thd", "thd(v(a))"), 25, 1e-3);
}

TEST(DeckMeasures, InTime) {
  const Results results(R"(V1 a 0 SIN(0 2 1)
V2 b 0 PWL(0 0 3 3)
.param level=1
.tran 0.1 3
.meas tran up WHEN v(a)={level} RISE=2
.meas tran down WHEN v(a)=1 FALL=LAST
.meas tran width TRIG v(a) VAL=1 RISE=1 TARG v(a) VAL=1 FALL=1
.meas tran there FIND v(b) WHEN v(a)=1 CROSS=3
.meas tran rate DERIV v(a) AT=1
.meas tran total INTEG v(b) FROM=1 TO=9
.meas tran later AVG v(b) FROM=up TO=2
.meas tran crest MAX_AT v(a) TD=1
.meas tran twice PARAM='2*width + level')");
  EXPECT_TRUE(results.all.sure) << text_of(results.all.diagnostics);
  for (const auto& [name, value] : std::map<std::string, double>{{"up", 13.0 / 12},
                                                                 {"down", 29.0 / 12},
                                                                 {"width", 1.0 / 3},
                                                                 {"there", 13.0 / 12},
                                                                 {"rate", 4 * pi},
                                                                 {"total", 4},
                                                                 {"later", 37.0 / 24},
                                                                 {"crest", 1.25},
                                                                 {"twice", 5.0 / 3}})
    EXPECT_NEAR(results("tran-measures", name), value, 1e-4 * value) << name;
}

TEST(DeckMeasures, InFrequencyAndAlongASweepThatGoesDown) {
  const Results results(
      "V1 a 0 AC 1\nR1 a b 1\nC1 b 0 1\nB1 c 0 V=v(a)*2\n.ac dec 2 1m 10\n.dc V1 2 -3 -1\n"
      ".meas ac corner WHEN vdb(b)=-3.0103\n.meas ac turn FIND vp(b) AT=0.159155\n"
      ".meas dc passes WHEN v(c)=-3 FALL=1\n.meas dc there FIND v(c) AT=-2.5\n.meas dc gain DERIV "
      "v(c) AT=0.5\n.meas dc most MAX v(c) FROM=-2 TO=1");
  EXPECT_NEAR(results("ac-measures", "corner"), 0.5 / pi, 1e-5);
  EXPECT_NEAR(results("ac-measures", "turn"), -45, 1e-3);
  for (const auto& [name, value] :
       std::map<std::string, double>{{"passes", -1.5}, {"there", -5}, {"gain", 2}, {"most", 2}})
    EXPECT_NEAR(results("dc-measures", name), value, 1e-9) << name;
}

TEST(DeckMeasures, OneThatFailsLeavesTheOthers) {
  const Results results(
      "V1 a 0 PWL(0 0 1 1)\n.tran 0.1 1\n.meas tran never WHEN v(a)=5\n.meas tran late FIND v(a) "
      "AT=7\n.meas tran odd ERR1 v(a) v(a)\n.meas tran top MAX v(a)");
  EXPECT_FALSE(results.all.sure);
  EXPECT_TRUE(std::isnan(results("tran-measures", "never")) &&
              std::isnan(results("tran-measures", "late")));
  EXPECT_NEAR(results("tran-measures", "top"), 1, 1e-9);
}

TEST(DeckSteps, RepeatEveryAnalysisAndMayNameAModelsParameter) {
  const Results results(
      "V1 a 0 PWL(0 0 1 1)\n.param when=0.2\n.step param when list 0.2 0.6\n.tran 0.5 1\n.meas "
      "tran y FIND v(a) AT={when}");
  EXPECT_THAT(results.column("tran", "when"), ElementsAre(0.2, 0.2, 0.2, 0.6, 0.6, 0.6));
  EXPECT_THAT(results.column("tran-measures", "y"),
              ElementsAre(DoubleNear(0.2, 1e-9), DoubleNear(0.6, 1e-9)));
  for (const char* axis : {"NPN q(BF)", "q:bf"}) {
    const Results gains(
        std::string(
            "V1 c 0 5\nI1 0 b 1u\nQ1 c b 0 q\n.model q NPN\n.op\n.print op ic(Q1)\n.step ") +
        axis + " list 50 200");
    EXPECT_THAT(gains.column("op", "i(Q1, collector)"),
                ElementsAre(DoubleNear(50e-6, 1e-9), DoubleNear(200e-6, 1e-9)));
  }
}

TEST(DeckControl, OnlyItsAnalysesAndOutputsAreObeyed) {
  const Results results(lag_cards +
                        ".control\ndc V1 0 4 4\nlet z = v(b)\nplot v(b) z xlimit 0 1\ndc R2 1k 3k "
                        "2k\nalter R1 = 5\nop\n.endc");
  EXPECT_THAT(results.column("dc", "v(b)"), ElementsAre(0, DoubleNear(3, 1e-12)));
  EXPECT_THAT(results.column("dc-2", "v(b)"),
              ElementsAre(DoubleNear(1, 1e-12), DoubleNear(1.5, 1e-12)));
  EXPECT_EQ(results.all.tables.size(), 2);
  EXPECT_FALSE(results.all.sure);
}

TEST_F(CommandLine, RunsADecksOwnAnalysesAndNothingElseInItsScript) {
  folder.write("deck.cir",
               "title\nV1 a 0 PWL(0 0 1 2)\n.control\ntran 0.5 1\nmeas tran top max v(a)\nshell "
               "touch made\nwrdata made v(a)\n.endc\n");
  EXPECT_EQ(shell("$G run deck.cir"), 0);
  EXPECT_THAT(out, mentions("# tran\nt,v(a)\n0,0\n", "\n\n# tran-measures\ntop\n2"));
  EXPECT_EQ(shell("$G run deck.cir -o all.csv && $G run deck.cir -o all.json && test ! -e made"),
            0);
  EXPECT_THAT(folder.read("all-tran-measures.csv"), testing::StartsWith("top\n2"));
  EXPECT_THAT(folder.read("all.json"), mentions("\"tran-measures\""));
  EXPECT_EQ(shell("$G simulate deck.cir"), 0);
  EXPECT_THAT(out, testing::StartsWith("top\n2"));
  EXPECT_EQ(shell("$G simulate deck.cir --probe 'y=v(a)'"), 0);
  EXPECT_THAT(out, testing::StartsWith("t,y\n"));
}

TEST(DeckAnalyses, EachRunGivesWaveformsItsOwnStep) {
  // The edge takes the step, and the lag is 1 s.
  const std::string cards =
      "V1 a 0 PULSE(0 1)\nR1 a b 1\nC1 b 0 1\n.control\ntran 1 2\ntran 0.5 3\n.endc";
  const auto after_ramp = [](double edge, double t) {
    return 1 - std::expm1(edge) / edge * std::exp(-t);
  };
  const Results results(cards);
  EXPECT_TRUE(results.all.sure);
  EXPECT_NEAR(results.column("tran", "v(b)").back(), after_ramp(1, 2), 1e-6);
  EXPECT_NEAR(results.column("tran-2", "v(b)").back(), after_ramp(0.5, 3), 1e-6);
  const RunResult again =
      galvo::run(parse(convert(parse("title\n" + cards), {.to = Target::Netlist}).text));
  EXPECT_NEAR(again.tables.at(1).table["v(b)"].back(), after_ramp(0.5, 3), 1e-6);

  const Results mixed("V1 a 0 1\nR1 a 0 1\n.tran 1 2\n.tran 1 2 uic");
  EXPECT_FALSE(mixed.all.sure);
  EXPECT_THAT(text_of(mixed.all.diagnostics), mentions("has not been run"));
}

TEST(DeckAnalyses, NoiseIsMeasured) {
  const Results results(
      "V1 a 0 AC 1\nR1 a b 1k\nC1 b 0 1u\n.meas noise total INTEG V(onoise)\n"
      ".meas noise spot FIND inoise_spectrum AT=1k\n.noise v(b) V1 dec 1 1 1meg");
  const double density = 4 * 1.380649e-23 * 300.15 * 1e3;
  const double corner = 1 / (2 * pi * 1e-3);
  const double band = corner * (std::atan(1e6 / corner) - std::atan(1 / corner));
  EXPECT_NEAR(results("noise-measures", "spot") / std::sqrt(density), 1, 1e-6);
  EXPECT_NEAR(results("noise-measures", "total") / std::sqrt(density * band), 1, 1e-6);
}

TEST(DeckAnalyses, SensitivitiesFollowARunOrASweep) {
  const Results in_time(
      "V1 a 0 SIN(0 2 1)\nR1 a b 1\nR2 b 0 3\n.tran 0.125 1\n.sens objfunc={v(b)} "
      "param=R1:R,V1:VA,V1:FREQ");
  const auto times = in_time.column("sens", "t");
  ASSERT_EQ(times.size(), 9);
  for (std::size_t k = 0; k < times.size(); ++k) {
    const double angle = 2 * pi * times[k];
    EXPECT_NEAR(in_time.column("sens", "d(v(b))/d(R1)")[k], -0.375 * std::sin(angle), 1e-4);
    EXPECT_NEAR(in_time.column("sens", "d(v(b))/d(V1_VA)")[k], 0.75 * std::sin(angle), 1e-4);
    EXPECT_NEAR(in_time.column("sens", "d(v(b))/d(V1_FREQ)")[k], 1.5 * angle * std::cos(angle),
                1e-3);
  }
  // BF is the model's own, and NF is left at its usual value.
  const Results swept(
      "I1 0 b 1u\nV1 c 0 5\nQ1 c b 0 Q\n.model Q NPN(BF=50)\n.dc I1 1u 2u 1u\n.sens "
      "objfunc={i(V1)},{v(b)} param=Q:BF,Q:NF");
  EXPECT_THAT(swept.column("sens", "d(i(V1))/d(Q_BF)"),
              ElementsAre(DoubleNear(-1e-6, 1e-10), DoubleNear(-2e-6, 1e-10)));
  EXPECT_NEAR(swept("sens", "d(v(b))/d(Q_NF)"),
              1.380649e-23 * 300.15 / 1.602176634e-19 * std::log(50e-6 / 1e-16), 1e-4);
}

TEST(DeckAnalyses, AWaveformsValueIsSteppedByName) {
  const Results results(
      "V1 a 0 SIN(0 1 1)\nR1 a 0 1\n.step V1:VA list 2 3\n.tran 0.1 1\n.meas tran top MAX v(a)");
  EXPECT_THAT(results.column("tran-measures", "top"),
              ElementsAre(DoubleNear(2, 1e-4), DoubleNear(3, 1e-4)));
}

TEST(DeckAnalyses, AMeasureOfRoundingAloneIsZero) {
  const Results results(
      "V1 a 0 SIN(0 0.7 1k)\nD1 a b D\nR1 b c 0.3\nR2 c 0 7\nC1 c 0 1u\n.model D D\n.tran 10u 2m\n"
      ".meas tran miss MAX {abs(v(b, c) / 0.3 - i(R1)) + abs(v(a) - v(a, c) - v(c))}");
  EXPECT_TRUE(results.all.sure) << text_of(results.all.diagnostics);
  EXPECT_NEAR(results("tran-measures", "miss"), 0, 1e-14);
}

TEST(DeckAnalyses, XycesMeasuresReadAShareOfThePeakAndTheEndOfAWindow) {
  const Results results(
      "V1 a 0 PWL(0 0 1 4 2 0)\nR1 a 0 1\n.tran 0.1 2\n"
      ".meas tran edge TRIG v(a) FRAC_MAX=0.1 TARG v(a) FRAC_MAX=0.9\n"
      ".meas tran drop TRIG v(a) FRAC_MAX=0.9 TARG v(a) FRAC_MAX=0.1\n"
      ".meas tran last EQN {v(a) + 1} TO=1.5\n.meas tran twice EQN {2 * last}");
  EXPECT_TRUE(results.all.sure) << text_of(results.all.diagnostics);
  EXPECT_NEAR(results("tran-measures", "edge"), 0.8, 1e-6);
  EXPECT_NEAR(results("tran-measures", "drop"), 1, 1e-6);
  EXPECT_NEAR(results("tran-measures", "twice"), 6, 1e-6);
}

TEST(DeckAnalyses, AFormulaMayHoldAWaveform) {
  const Folder folder;
  const std::string path = folder.write("ramp.dat", "* time, volts\n0 0\n2 8\n").string();
  const Results results(
      "B1 a 0 V={spice_pulse(1, 3, 0.5, 1, 1, 5) + spice_sin(0, 10, 0.25)}\n"
      "B2 b 0 V={tablefile(\"" +
      path + "\") / 2}\nR1 a b 1\n.tran 1 2");
  EXPECT_NEAR(results.column("tran", "v(a)")[1], 12, 1e-6);
  EXPECT_NEAR(results.column("tran", "v(b)")[1], 2, 1e-6);
}

TEST(DeckAnalyses, EmptyBracesAfterACallGiveNoValues) {
  EXPECT_EQ(Results(".subckt cell p\nV1 p 0 3\n.ends\nX1 a cell { }\nR1 a 0 1")("op", "v(a)"), 3);
}

TEST(DeckAnalyses, AModelWithBothALayoutAndAValueMustSayWhichItMeans) {
  const std::string cards = "I1 0 a 1\nR1 a 0 film L=3u W=1u\n.model film ";
  EXPECT_THROW(Results(cards + "R(RSH=1 R=2)"), InputError);
  EXPECT_NEAR(Results(cards + "RES(RSH=1 R=2)")("op", "v(a)"), 6, 1e-9);
}

TEST(DeckAnalyses, AWordThatIsNoOutputDoesNotStopTheRun) {
  const Results results("V1 a 0 2\nR1 a 0 1\n.op\n.print op v(a) stray X1:R1:R");
  EXPECT_EQ(results("op", "v(a)"), 2);
}

}  // namespace
}  // namespace galvo::test
