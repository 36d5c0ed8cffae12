#include <cmath>
#include <complex>
#include <numbers>

#include "support/deck_results.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

/// 1 V at 2 Hz, with a second harmonic of 0.1 V and a spur of 0.01 V at 5 Hz.
const std::string tones =
    "V1 a b SIN(0.25 1 2)\nV2 b c SIN(0 0.1 4)\nV3 c 0 SIN(0 0.01 5)\nR1 a 0 1\n.tran 0.1 1\n";

TEST(DeckSpectra, ATransformHasALineForEachTone) {
  const Results results(tones +
                        ".fft v(a) NP=32 FORMAT=UNORM FREQ=2\n"
                        ".meas fft spur FIND vdb(a) AT=5\n.meas fft clean SNR v(a)\n.meas fft half "
                        "PARAM={clean / 2}");
  EXPECT_TRUE(results.all.sure);
  const auto lines = results.column("fft", "mag(v(a))");
  ASSERT_EQ(lines.size(), 17);
  for (const auto& [k, size] : {std::pair(0U, 0.25), {2, 1}, {3, 0}, {4, 0.1}, {5, 0.01}})
    EXPECT_NEAR(lines[k], size, 1e-6) << k;
  EXPECT_NEAR(results.column("fft", "phase(v(a))")[2], -90, 1e-4);
  EXPECT_NEAR(results("fft-figures", "thd(v(a))"), -20, 1e-3);
  EXPECT_NEAR(results("fft-figures", "sfdr(v(a))"), 20, 1e-3);
  EXPECT_NEAR(results("fft-figures", "sndr(v(a))"), -10 * std::log10(0.0101), 1e-3);
  EXPECT_NEAR(results("fft-measures", "spur"), -40, 1e-3);
  EXPECT_NEAR(results("fft-measures", "half"), 20, 1e-3);
}

TEST(DeckSpectra, AWindowWeighsTheSamples) {
  // The samples of Hann's window, with both its ends, add up to (N - 1) / 2.
  const Results results(
      "V1 a 0 2\nR1 a 0 1\n.tran 0.1 1\n.fft v(a) NP=16 WINDOW=HANN FORMAT=UNORM START=0.5");
  EXPECT_NEAR(results("fft", "mag(v(a))"), 15.0 / 16, 1e-12);
  EXPECT_NEAR(results.column("fft", "f")[1], 2, 1e-12);
}

TEST(DeckSpectra, ABadTransformLeavesTheRun) {
  for (const auto& [cards, why] : {std::pair(".fft v(a) NP=12", "power of two"),
                                   {".fft v(a) WINDOW=round", "no window"},
                                   {".fft v(a) START=2", "stretch"},
                                   {".meas fft x THD v(a)", "no transform"}}) {
    const Results results(tones + cards);
    EXPECT_FALSE(results.all.sure);
    EXPECT_THAT(text_of(results.all.diagnostics), mentions(why));
    EXPECT_EQ(results.column("tran", "t").size(), 11);
  }
}

TEST(DeckSpectra, PortsOfUnlikeImpedanceScatter) {
  // A coil in series between 50 and 200 Ohm
  const std::complex<double> coil(0, 2 * pi * 1e3 * 0.01);
  const auto through = 2 * std::sqrt(50.0 * 200) / (250.0 + coil);
  const auto back = (150.0 + coil) / (250.0 + coil);
  for (const char* cards :
       {"V1 a 0 dc 0 ac 1 portnum 1 z0 50\nV2 b 0 portnum 2 z0 200\n.sp lin 1 1k 1k",
        "P2 b 0 port=2 z0=200\nP1 a 0 port=1\n.ac lin 1 1k 1k\n.lin"}) {
    const Results results(std::string("L1 a b 10m\n") + cards);
    EXPECT_TRUE(results.all.sure);
    EXPECT_NEAR(results("sp", "mag(S_2_1)"), std::abs(through), 1e-9);
    EXPECT_NEAR(results("sp", "mag(S_1_2)"), std::abs(through), 1e-9);
    EXPECT_NEAR(results("sp", "mag(S_1_1)"), std::abs(back), 1e-9);
    EXPECT_NEAR(results("sp", "phase(S_1_1)"), std::arg(back) * 180 / pi, 1e-6);
  }
  EXPECT_NEAR(Results("P1 a 0 port=1 DC 3\nR1 a 0 100\n.op")("op", "v(a)"), 2, 1e-12);
  EXPECT_FALSE(Results("P1 a 0 port=2\nR1 a 0 100\n.op\n.sp lin 1 1 1").all.sure);
}

TEST(DeckSpectra, AHarmonicBalanceIsThePeriodicState) {
  // The square of a sine is (1 - cos 2wt) / 2, which then goes through a lag.
  const Results results(
      "V1 a 0 SIN(0 1 1)\nB1 b 0 V=v(a) * v(a)\nR1 b c 1\nC1 c 0 1\n.hb 1\n.print hb v(c)");
  const auto lines = results.column("hb-harmonics", "mag(v(c))");
  EXPECT_NEAR(lines[0], 0.5, 1e-4);
  EXPECT_NEAR(lines[1], 0, 1e-5);
  EXPECT_NEAR(lines[2], 0.5 / std::hypot(1, 4 * pi), 1e-5);
  EXPECT_NEAR(results.column("hb", "t").back(), 1, 1e-12);
}

TEST(DeckSpectra, AnOscillatorFindsItsOwnPeriod) {
  // Van der Pol's, which for a small loss swings by 2 V at 1 rad/s
  const Results results(
      "L1 a 0 1\nC1 a 0 1\nB1 a 0 I=0.02 * v(a) * (v(a) * v(a) / 3 - 1)\n.pss 0.2 10 a 128 5 uic");
  EXPECT_NEAR(results.column("hb-harmonics", "f")[1], 1 / (2 * pi), 1e-5);
  EXPECT_NEAR(results.column("hb-harmonics", "mag(v(a))")[1], 2, 1e-3);
}

}  // namespace
}  // namespace galvo::test
