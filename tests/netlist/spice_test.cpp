#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "support/models.hpp"
#include "support/ngspice.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

Model deck(const std::string& cards, const std::string& probe = "v(out)") {
  return parse("title\n" + cards + "\n.op\n", {.probes = {{"y", probe}}});
}

double bias(const std::string& cards, const std::string& probe = "v(out)") {
  return steady(deck(cards, probe)).table["y"][0];
}

void expect_wave(const std::string& cards, const std::function<double(double)>& exact) {
  SCOPED_TRACE(cards);
  expect_follows(simulate(deck(cards), {.points = 98}).table, "y", exact);
}

std::string why(const std::string& cards) {
  return error_of([&] { static_cast<void>(bias(cards)); });
}

TEST(SpiceText, NodesInsideADeviceAreNotProbedUnasked) {
  const Table table =
      steady(parse("title\nV1 in 0 1\nD1 in out D\nR1 out 0 1k\n.model D D(RS=1)\n.op\n")).table;
  EXPECT_THAT(table.columns(),
              testing::Each(testing::Field(&Column::name, testing::Not(mentions("#")))));
  EXPECT_EQ(table["v(in)"][0], 1);
}

TEST(SpiceText, NumbersAreReadAsPeopleTypeThem) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"1M", 1e-3},
                                                                               {"2MEG", 2e6},
                                                                               {"3Megohm", 3e6},
                                                                               {".25p", 0.25e-12},
                                                                               {"4k7", 4700},
                                                                               {"4R7", 4.7},
                                                                               {"10\u00B5F", 1e-5},
                                                                               {"10\u03BC", 1e-5},
                                                                               {"1mil", 25.4e-6},
                                                                               {"12Volts", 12},
                                                                               {"1e3k", 1e6},
                                                                               {"-2.E-1", -0.2},
                                                                               {"+5", 5},
                                                                               {"{2*3}", 6},
                                                                               {"'2 + 3'", 5},
                                                                               {"DC=7", 7}})
    EXPECT_DOUBLE_EQ(bias("V1 out 0 " + text + "\nR1 out 0 1"), value) << text;
  EXPECT_THAT(text_of(deck("V1 out 0 1\nC1 out 0 1F").diagnostics()), mentions(":3:", "femto"));
}

TEST(SpiceText, TheTitleIsNeverACardAndCommentsAreSkipped) {
  const Model read = parse(
      "R9 out 0 1\r\n* note\r\nV1\tin GND ; supply\r\n* between\r\n+ DC 6 $ volts\r\n"
      "r1 IN Net-(R1-Pad2) 1\r\nR2 net-(r1-pad2) 0 2\r\n.control\r\nR8 in 0 x\r\n.endc\r\n"
      ".print dc V(Net-(R1-Pad2))\r\n.END\r\nR7 in 0 y\r\n");
  EXPECT_EQ(read.title(), "R9 out 0 1");
  EXPECT_NEAR(steady(read).table[read.probes().at(0)][0], 4, 1e-12);
}

TEST(SpiceFormulas, FollowTheRulesOfC) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"2**3 + 2^2", 12},
                                                   {"-2**2", -4},
                                                   {"(-2)**2", 4},
                                                   {"v(a) > 1 ? 5 : 6", 5},
                                                   {"if(v(a) < 1, 5, 6)", 6},
                                                   {"v(a) > 1 && 0 || v(a) == 2", 1},
                                                   {"limit(v(a), 3, 9)", 3},
                                                   {"table(v(a), 0, 0, 4, 8)", 4},
                                                   {"table(v(a), 0, 0, 1, 8)", 8},
                                                   {"pwl(v(a), 0, 0, 1, 8)", 16},
                                                   {"pwrs(-v(a), 2)", -4},
                                                   {"ln(exp(v(a)))", 2},
                                                   {"i(Va)", -2},
                                                   {"7 % 4", 3},
                                                   {"twice(t) + PI", 6 + pi},
                                                   {"temp", 27}}) {
    EXPECT_NEAR(bias(".param t=3\n.func twice(x) {2*x}\nVa a 0 2\nRa a 0 1\nB1 out 0 V=" + text),
                value, 1e-12)
        << text;
  }
  EXPECT_THAT(text_of(deck("Va a 0 -2\nB1 out 0 V=v(a)**3").diagnostics()), mentions("negative"));
}

TEST(SpiceElements, ControlledSourcesHaveTheirSignsAndPolynomials) {
  for (const auto& [card, value] : std::vector<std::pair<std::string, double>>{
           {"E1 out 0 a b 4", -4},
           {"G1 0 out a 0 4", 8},
           {"F1 0 out Va 4", -8},
           {"H1 out 0 Vb 4", -12},
           {"G1 0 out a 0 4 m=2", 16},
           {"E1 out 0 VALUE {V(a)*V(b)}", 6},
           {"E1 out 0 POLY(1) (a,0) 1 2 3", 1 + 4 + 12},
           {"E1 out 0 poly(1) a 0 5", 10},
           {"E1 out 0 POLY(2) a 0 b 0 0 0 0 1 10 100 1k 10k", 4 + 60 + 900 + 8000 + 120000},
           {"E1 out 0 TABLE {V(a)} = (0,0) (4,2)", 1},
           {"G1 0 out b 0 table=(0 0 1 7)", 7}}) {
    EXPECT_NEAR(bias("Va a 0 2\nRa a 0 1\nVb b 0 3\nRb b 0 1\nRo out 0 1\n" + card), value, 1e-9)
        << card;
  }
}

TEST(SpiceElements, WaveformsHaveSpicesDefaults) {
  const std::string rest = "\nR1 out 0 1\n.tran 0.5 4";
  const auto ramp = [](double x) { return std::clamp(x, 0.0, 1.0); };
  expect_wave("V1 out 0 PULSE 1 3 1" + rest, [&](double t) { return 1 + 2 * ramp((t - 1) / 0.5); });
  expect_wave("V1 out 0 pulse(0,1,0,0,0.25,0.5,1.5,2)" + rest, [&](double t) {
    const double x = std::fmod(t, 1.5);
    return t < 3 ? ramp(x / 0.5) - ramp((x - 1) / 0.25) : 0;
  });
  expect_wave("V1 out 0 SIN(1 2)" + rest, [](double t) { return 1 + 2 * std::sin(pi * t / 2); });
  expect_wave("I1 0 out SINE(0 2 1 1 0.5 30)" + rest, [](double t) {
    const double x = std::max(t - 1, 0.0);
    return 2 * std::exp(-x / 2) * std::sin(2 * pi * x + pi / 6);
  });
  expect_wave("V1 out 0 EXP(0 1 1 0.2 3)" + rest, [](double t) {
    return std::exp(-std::max(t - 3, 0.0) / 0.5) - std::exp(-std::max(t - 1, 0.0) / 0.2);
  });
  const auto saw = [](double t) { return 1 - std::abs(std::fmod(t, 2) - 1); };
  expect_wave("V1 out 0 PWL(0 0 1 1 2 0) r=0" + rest, saw);
  expect_wave("V1 out 0 PWL 0 0 REPEAT FOR 2 (1 1 2 0) ENDREPEAT" + rest, saw);
}

TEST(SpiceElements, ParasiticsAndMultipliersChangeTheImpedance) {
  const std::complex<double> s(0, 2 * pi * 0.3);
  for (const auto& [card, exact] : std::vector<std::pair<std::string, std::complex<double>>>{
           {"L1 out 0 2 Rser=3 Rpar=5 Cpar=0.1", 1.0 / (1.0 / (2.0 * s + 3.0) + 0.2 + 0.1 * s)},
           {"C1 out 0 2 Rser=3 Lser=4 m=2", (1.0 / (2.0 * s) + 3.0 + 4.0 * s) / 2.0},
           {"R1 out 0 6 tc=0.01,1m\n.temp 37", 6 * 1.2},
           {"L1 out a 1\nL2 a b 4\nL3 b 0 9\nK L1 L2 L3 .5", (14.0 + 2 + 3 + 6) * s},
           {"X1 out z m=4\n.subckt z p\nV1 p q 0\nL1 q 0 2\nF1 p 0 V1 1\n.ends", 2.0 * s / 8.0}}) {
    const Table table = ac(deck("I1 0 out AC 2 90\n.ac lin 1 0.3 0.3\n" + card),
                           {.columns = {AcColumn::Real, AcColumn::Imaginary}})
                            .table;
    EXPECT_NEAR(table["re(y)"][0], -2 * exact.imag(), 1e-9) << card;
    EXPECT_NEAR(table["im(y)"][0], 2 * exact.real(), 1e-9) << card;
  }
}

TEST(SpiceElements, SwitchesHaveHysteresisOrASmoothLaw) {
  const std::string bench = "I1 0 out 1\nS1 out 0 c 0 sw\n";
  expect_wave(bench + "Vc c 0 PWL(0 0 1 1 2 0)\n.model sw SW(vt=.5 vh=.2 ron=1 roff=3)\n.tran 2",
              [](double t) { return t > 0.7 && t < 1.7 ? 1 : 3; });
  EXPECT_NEAR(bias(bench + "Vc c 0 2\n.model sw VSWITCH(von=3 voff=1 ron=1 roff=100)"), 10, 1e-9);
  const std::string astable =
      "V1 a 0 5\nR1 a out 1k\nC1 out 0 1u\nS1 out 0 out 0 sw\n.model sw sw vt=2.5 vh=1 ron=10";
  EXPECT_THAT(error_of<SolverError>([&] { static_cast<void>(bias(astable)); }),
              mentions("keeps switching"));
}

TEST(SpiceElements, DiodesAgreeWithNgspice) {
  if (!has_ngspice()) GTEST_SKIP() << "ngspice is not installed";
  for (const char* values :
       {"IS=2n N=1.7 RS=5", "BV=3 IBV=1m RS=2", "CJO=2n VJ=.7 M=.33 FC=.4", "TT=200n RS=1 CJO=10p",
        "IS=1p ISR=5n NR=2 IKF=2m", "IS=1n N=1.5 CJO=1n RS=9 TRS=.01)\n.temp 85\n*"}) {
    const std::string cards = fmt::format(
        "V1 in 0 SIN(0 6 200k)\nR1 in out 300\nD1 out 0 dm m=2\n.tran 1n 10u\n.model dm D({})",
        values);
    const SpiceRun theirs("title\n.options reltol=1e-5\n" + cards);
    SCOPED_TRACE(values);
    expect_follows(
        simulate(deck(cards), {.points = 98}).table, "y",
        [&](double t) { return theirs.at("v(out)", t); }, 2e-3);
  }
}

TEST(SpiceElements, ADiodeThatASmallCurrentFeedsHasAnOperatingPoint) {
  const double v = bias(
      "V1 a 0 1\nR1 a b 1k\nC1 b 0 1\nB1 0 out I=1e-8 + 1e-3*(1 - v(b))\n"
      "D1 out 0 dm\nD2 0 out dm\n.model dm D IS=4e-15");
  EXPECT_NEAR(v, 0.025865 * std::log(1e-8 / 4e-15), 1e-4);
}

TEST(SpiceSubcircuits, SeeTheirCallersParametersAndGlobalNodes) {
  EXPECT_NEAR(bias(R"(.param r=100 n=1
.global vcc
V1 VCC 0 12
X1 out outer PARAMS: R=2
R1 out 0 {n}
.subckt outer p
X2 p inner
.ends
.subckt inner P params: n=5
R1 vcc p {r + n}
.ends
.subckt unused a
Q1 a a 0 npn
.ends)"),
              12.0 / 8, 1e-12);
  EXPECT_THAT(why("X1 out s\n.subckt s a\nX1 a s\n.ends"), mentions("holds itself"));
}

TEST(SpiceRuns, StartFromTheOperatingPointUnlessTheySayUic) {
  const std::string rc = "V1 in 0 DC 9 PWL(0 4 9 4)\nR1 in out 1\n";
  expect_wave(rc + "C1 out 0 1 IC=1\n.tran 0 2", [](double) { return 4; });
  expect_wave(rc + "C1 out 0 1 IC=1\n.tran 2 uic", [](double t) { return 4 - 3 * std::exp(-t); });
  for (const std::string end : {"", " uic"}) {
    expect_wave(fmt::format("{}C1 out 0 1\n.ic v(out)=2\n.tran 2{}", rc, end),
                [](double t) { return 4 - 2 * std::exp(-t); });
  }
  EXPECT_NEAR(bias(rc + "C1 out 0 1\n.ic v(out)=2"), 9, 1e-12);
  EXPECT_THAT(simulate(deck(rc + "C1 out 0 1\n.tran 0.5 2 1")).table["t"],
              testing::ElementsAre(1, 1.5, 2));
}

TEST(SpiceRuns, StepAndDcAreSweeps) {
  const Table table =
      sweep(deck("V1 in 0 1\nR1 in out {r}\nR2 out 0 1\n.dc v1 4 0 -2\n.step param R list 1 3"), {})
          .table;
  EXPECT_THAT(table["y"],
              testing::Pointwise(testing::DoubleNear(1e-12), {2.0, 1.0, 0.0, 1.0, 0.5, 0.0}));
}

TEST(SpiceRuns, SweepingAPartKeepsItsLaw) {
  for (const auto& [cards, value] : std::vector<std::pair<std::string, double>>{
           {"V1 a 0 2\nE1 out 0 a 0 10\n.step E1 list 3", 6},
           {"I1 0 out 1 m=2\nR1 out 0 1\n.dc I1 3 3 1", 6},
           {"I1 0 out 1\nR1 out 0 1 tc1=0.01\n.param temp=5\n.temp 77\n.dc R1 3 3 1", 4.5},
           {".param Vin=7\nVin out 0 {Vin}\nR1 out 0 1\n.dc Vin 3 3 1\n.save p w", 3}})
    EXPECT_NEAR(sweep(deck(cards), {}).table["y"].at(0), value, 1e-12) << cards;
}

TEST(SpiceRuns, AZeroFromAParameterGetsItsDefaultAndNodesStartLossyCapacitors) {
  expect_wave(".param z=0\nV1 out 0 SIN(0 1 {z} 0 0 0 {z})\nR1 out 0 1\n.tran 2",
              [](double t) { return std::sin(pi * t); });
  expect_wave("R1 out 0 3\nC1 0 out 1 Rser=1\n.ic v(out)=4\n.tran 2 uic",
              [](double t) { return 3 * std::exp(-t / 4); });
}

TEST(SpiceRefusals, NameThePartAndTheLine) {
  for (const auto& [card, word] : std::vector<std::pair<std::string, std::string>>{
           {"Q1 out b 0 q\n.model q npn level=4", "VBIC"},
           {"T1 out 0 b 0 Z0=50", "line"},
           {"D1 out 0 1N4001", "1N4001"},
           {"X1 out lost", "lost"},
           {"R2 out 0 1k bend=2", "bend"},
           {"L1 out 0 Hc=16 Bs=0.4 Br=0.1", "Flux="},
           {"E1 b 0 CHEBYSHEV {v(out)} = LP (1k 2k) 1 40", "CHEBYSHEV"},
           {"R2 out 0 {k}", "'k'"},
           {"D1 out 0 d\n+ rough=1\n.model d d", "rough"},
           {"R2 out 0", "missing"}}) {
    EXPECT_THAT(why("V1 out 0 1\n" + card), testing::AllOf(mentions(card.substr(0, 2), word),
                                                           testing::ContainsRegex(":[34]:")));
  }
  EXPECT_THAT(why("V1 out 0 1\nD1 out 0 d\n.model d d(is=1p ikr=1)"), mentions(":4:", "ikr"));
}

TEST(SpiceLibraries, AreFoundFromAnotherMachineAndUsedByNetlists) {
  const Folder folder;
  folder.write("Parts.LIB", R"(.param unit=1k
.SUBCKT Pad IN OUT PARAMS: Ratio=1
R1 in out {ratio*UNIT}
R2 OUT 0 {unit}
.ENDS
)");
  const auto value = [&](const std::string& name, const std::string& text) {
    return steady(load(folder.write(name, text), {.probes = {{"y", "v(b)"}}})).table["y"][0];
  };
  EXPECT_NEAR(
      value("a.txt", "t\n.lib C:\\lib\\parts.lib\n.lib C:\\lib\\gone.dio\nV1 a 0 8\nX1 a b pad"), 4,
      1e-12);
  EXPECT_NEAR(value("b.xml", R"(<netlist><include file="Parts.LIB"/> <param name="unit" value="3"/>
      <voltage-source name="V" nodes="a" value="8"/>
      <instance name="P" of="PAD" nodes="a b" ratio="unit"/></netlist>)"),
              2, 1e-12);
}

TEST(SpiceText, ANegativeSecondCoefficientIsNoSubtraction) {
  EXPECT_NEAR(bias("I1 0 out 1\nR1 out 0 1 TC=0.01 -0.0001\n.temp 77"), 1 + 0.5 - 0.25, 1e-9);
}

TEST(SpiceText, FunctionsKeepTheirDigitsAndCountTheirArguments) {
  EXPECT_NEAR(bias("V1 out 0 {asinh(-1e7)}"), std::asinh(-1e7), 1e-9);
  EXPECT_THAT(why("V1 out 0 {log(100, 10)}"), mentions("2 arguments"));
}

TEST(SpiceText, WhatReadsTwoWaysIsRefused) {
  EXPECT_THAT(why("V1 out 0 {r}\n.param r={temp}\n.step param r list 1 2\n.temp 50"),
              mentions("before .temp"));
  EXPECT_THAT(why(".param k=1 w={k*time}\n.subckt s o k=5\nB1 o 0 V={w}\n.ends\nX1 out s"),
              mentions("'w'", "'k'"));
  EXPECT_THAT(why("V1 out 0 1\nL1 a 0 1\nK1 L1 l1 0.5"), mentions("two different"));
}

TEST(SpiceRuns, AHeldNodeFillsStoresThatNothingElseDrives) {
  expect_wave("R1 out b 10\nR2 out 0 10\nL1 b 0 10m\n.ic v(out)=5\n.tran 0.5m 2m",
              [](double t) { return -5 * std::exp(-2000 * t); });
}

}  // namespace
}  // namespace galvo::test
