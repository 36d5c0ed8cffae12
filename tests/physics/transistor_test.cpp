#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"
#include "support/ngspice.hpp"

namespace galvo::test {
namespace {

constexpr double volts_per_kelvin = 1.380649e-23 / 1.602176634e-19;
constexpr double thermal = volts_per_kelvin * 300.15;

/// A part whose first terminal is held at `output`, and its second at `control`.
std::string biased(const std::string& tag, const std::string& attributes, double control,
                   double output) {
  return fmt::format(
      R"(<voltage-source name="Vc" nodes="c 0" value="{}"/> <voltage-source name="Vo" nodes="o 0" value="{}"/>
                        <{} name="X" nodes="o c 0" leak="0" {}/>)",
      control, output, tag, attributes);
}

TEST(Transistors, ABipolarFollowsEbersMollWithTheEarlyEffect) {
  const double forward = 1e-15 * std::expm1(0.65 / thermal);
  const double collector = forward * (1 + (5 - 0.65) / 50);
  for (const auto& [tag, sign] : {std::pair("npn", 1.0), std::pair("pnp", -1.0)}) {
    const auto circuit = biased(tag, R"(is="1 fA" bf="120" vaf="50 V")", sign * 0.65, sign * 5);
    EXPECT_NEAR(steady_value(circuit, "i(X)"), sign * collector, 1e-9 * collector);
    EXPECT_NEAR(steady_value(circuit, "i(X, base)"), sign * forward / 120, 1e-9 * forward);
    EXPECT_NEAR(steady_value(circuit, "i(X, emitter)"), -sign * (collector + forward / 120),
                1e-9 * forward);
    EXPECT_NEAR(steady_value(circuit, "loss(X)"), 5 * collector + 0.65 * forward / 120,
                1e-8 * collector);
  }
}

TEST(Transistors, FieldEffectPartsFollowTheSquareLaw) {
  const std::string mos = R"(vto="1 V" kp="50 uA/V^2" w="20 um" l="2 um")";
  EXPECT_NEAR(steady_value(biased("nmos", mos, 3, 5), "i(X)"), 500e-6 * 4 / 2, 1e-12);
  EXPECT_NEAR(steady_value(biased("nmos", mos, 3, 0.5), "i(X)"), 500e-6 * (2 * 0.5 - 0.125), 1e-12);
  EXPECT_NEAR(steady_value(biased("nmos", mos, 0.9, 5), "i(X)"), 0, 1e-13);
  EXPECT_NEAR(steady_value(biased("pmos", R"(vto="-1" kp="1m")", -3, -5), "i(X)"), -2e-3, 1e-12);
  EXPECT_NEAR(steady_value(biased("n-jfet", R"(vto="-3" beta="1m")", -1, 5), "i(X)"), 4e-3, 1e-12);
  EXPECT_NEAR(steady_value(biased("p-jfet", R"(vto="-3" beta="1m")", 1, -5), "i(X)"), -4e-3, 1e-12);
  EXPECT_NEAR(steady_value(biased("n-vdmos", R"(vto="3" kp="2" ksubthres="0")", 5, 20), "i(X)"), 4,
              1e-9);
}

TEST(Transistors, ASeriesResistanceMayBeZeroOrSetByAnOption) {
  // With half an ohm in its source, the current is the lesser root of i = (2 - i/2)^2.
  const std::string elements = biased("nmos", R"(vto="1" kp="2" rd="0")", 3, 20);
  EXPECT_NEAR(steady_value(elements, "i(X)"), 4, 1e-9);
  const Model degenerate = model(elements, {.set = {{"X.rs", 0.5}}, .probes = {{"i", "i(X)"}}});
  EXPECT_NEAR(steady(degenerate).table["i"][0], 6 - std::sqrt(20), 1e-9);
}

TEST(Transistors, ASwitchWarmsItselfUntilItsLossIsCarriedAway) {
  // Its channel is 1/7000 ohm, and its drain 0.1 ohm at 300.15 K, in proportion to T.
  const std::string elements = R"x(
      <voltage-source name="G" nodes="g 0" value="10"/> <current-source name="I" nodes="d" value="5"/>
      <n-vdmos name="M" nodes="d g 0" vto="3" kp="1e3" mu="0" cgs="1n" cjo="1n" rd="0.1" texp0="1" heat="die" temperature="temperature(die)"/>
      <heat-capacity name="C" nodes="die" value="1" T0="27 degC"/> <thermal-resistance name="R" nodes="die air" value="20"/>
      <temperature-source name="Air" nodes="air" value="27 degC"/>)x";
  EXPECT_NEAR(steady_value(elements, "temperature(die)"),
              (300.15 + 500.0 / 7000) / (1 - 50 / 300.15), 1e-3);
}

TEST(Transistors, ARunWithMeyersCapacitancesStartsFromRest) {
  const Model inverter = parse(
      "title\nV1 s 0 5\nV2 p 0 5\nR1 p in 1k\nR2 out 0 10k\nM1 out in 0 0 N L=5u W=175u\nM2 out in "
      "s s P L=5u W=270u\n"
      ".model N NMOS(VTO=1.7 TOX=60n RS=13 RD=12 CBD=.1p CGSO=2p CGDO=2p)\n.model P PMOS(VTO=-1.6 "
      "TOX=60n RS=5 RD=94 CBD=.1p CGSO=2p CGDO=2p)\n.tran 1u 6u\n");
  EXPECT_THAT(simulate(inverter).table["v(out)"], testing::Each(testing::DoubleNear(0, 1e-7)));
}

TEST(Transistors, MistakesAreNamed) {
  EXPECT_THAT(refusal(biased("npn", R"(temperature="85")", 0.6, 5)), mentions("kelvin", "degC"));
  EXPECT_THAT(refusal(biased("npn", "", 0.6, 5), {.probes = {{"y", "i(X, gate)"}}}),
              mentions("terminal", "emitter"));
}

struct Bench {
  std::string name;
  std::string cards;  // whose node `out` is compared
  double stop;
};

std::vector<Bench> benches() {
  const std::string bipolar =
      "IS=14f VAF=74 VAR=30 BF=255 NE=1.3 ISE=14f IKF=.28 IKR=.1 XTB=1.5 BR=6 ISC=1f RC=1 RE=.2 "
      "RB=10 CJC=7p MJC=.34 CJE=22p MJE=.38 TR=47n TF=.4n ITF=.6 VTF=1.7 XTF=3 ";
  const auto switched = [&](int sign, const char* type, const char* more) {
    return fmt::format(
        "V1 s 0 {}\nV2 in 0 PULSE(0 {} 20n 10n 10n 200n 1u)\nR1 in b 1k\nQ1 out b 0 Q\nR2 s out "
        "220\n.model Q {}({}{})\n",
        10 * sign, 3 * sign, type, bipolar, more);
  };
  const std::string oxide =
      "TOX=20n CGSO=.3n CGDO=.3n CGBO=.1n CJ=.3m CJSW=.2n MJSW=.3 RSH=20 JS=1u LD=.1u GAMMA=.5 "
      "LAMBDA=.04";
  return {
      {"npn", switched(1, "NPN", "RBM=2 IRB=1m XCJC=.6 CJS=2p MJS=.3 NKF=.6") + ".temp 85\n",
       600e-9},
      {"pnp", switched(-1, "PNP", "RBM=2 CJS=3p PTF=30") + ".temp -20\n", 600e-9},
      {"jfet",
       "V1 s 0 -10\nV2 in 0 SIN(1 2.5 1meg)\nR1 in g 1k\nJ1 out g 0 J 2\nR2 s out 1k\n.temp 70\n"
       ".model J PJF(VTO=-2.5 BETA=1m LAMBDA=.02 RD=5 RS=4 CGS=4p CGD=2p B=.8 TCV=2m BEX=-1 "
       "XTI=3)\n",
       1e-6},
      {"cmos",
       "V1 s 0 5\nV2 in 0 PULSE(0 5 1n 1n 1n 4n 20n)\nM1 a in 0 0 N W=10u L=2u AD=20p AS=20p "
       "PD=20u PS=20u\nM2 a in s s P W=20u L=2u\n"
       "M3 s a out 0 N W=10u L=2u\nR1 out 0 20k\nC1 out 0 .1p\n.temp 100\n.model N NMOS(VTO=.7 "
       "KP=80u " +
           oxide + ")\n.model P PMOS(VTO=-.8 KP=30u " + oxide + ")\n",
       10e-9},
      {"vdmos",
       "V1 s 0 24\nV2 in 0 PULSE(0 10 .1u 20n 20n 1u 3u)\nR1 in g 22\nM1 out g 0 M\nR2 s m 4\nL1 m "
       "out 2u\n"
       ".model M VDMOS(Rg=3 Vto=4 Rd=45m Rs=12m Rb=10m Kp=14.5 lambda=.01 Cgdmax=1n Cgdmin=.1n "
       "Cgs=1.2n Cjo=.5n Is=60p tt=50n bv=60 ibv=250u)\n",
       2e-6},
      {"thyristor",
       "V1 s 0 SIN(0 20 1k)\nR1 s out 100\nQ1 g n out P\nQ2 n g 0 N\nR2 g 0 1k\nR3 n out 10k\nI1 0 "
       "g PULSE(0 3m .2m 1u 1u 20u 1m)\n"
       ".model P PNP(BF=5 CJC=20p TF=100n)\n.model N NPN(BF=50 CJC=20p TF=100n)\n",
       1e-3}};
}

std::string deck_of(const Bench& bench) {
  return fmt::format("title\n{}.options reltol=1e-5\n.tran {} {} 0 {}\n.end\n", bench.cards,
                     bench.stop / 53, bench.stop, bench.stop / 15000);
}

/// The tolerance is for ngspice's own error where the power stage rings.
void expect_as_in_ngspice(const Table& table, const std::string& deck, const std::string& node) {
  const SpiceRun theirs(deck);
  expect_follows(table, "y", [&](double t) { return theirs.at(node, t); }, 2e-3);
}

TEST(Transistors, SwitchAsInNgspice) {
  if (!has_ngspice()) GTEST_SKIP() << "ngspice is not installed";
  for (const Bench& bench : benches()) {
    SCOPED_TRACE(bench.name);
    const TransientResult result = simulate(parse(deck_of(bench), {.probes = {{"y", "v(out)"}}}));
    EXPECT_TRUE(result.sure);
    expect_as_in_ngspice(result.table, deck_of(bench), "v(out)");
  }
}

TEST(Transistors, TheirChargesKeepTheBalanceOfEnergy) {
  const auto energy = simulate(parse(deck_of(benches().front())), {.energy_balance = true})
                          .energy.value_or(EnergyBalance{});
  EXPECT_GT(energy.dissipated, 0);
  EXPECT_NEAR(energy.initial + energy.supplied, energy.final + energy.dissipated,
              1e-4 * energy.dissipated);
}

TEST(Transistors, AnExportedDeckRunsInNgspice) {
  if (!has_ngspice()) GTEST_SKIP() << "ngspice is not installed";
  for (const auto& [k, probe] : {std::pair(0, "i(Q1)"), std::pair(4, "v(out)")}) {
    const Model original = parse(deck_of(benches()[k]), {.probes = {{"y", probe}}});
    const Conversion deck = convert(original, {.to = Target::Spice});
    EXPECT_TRUE(deck.sure) << text_of(deck.diagnostics);
    EXPECT_THAT(deck.text, mentions(k == 0 ? "NPN(" : "VDMOS("));
    expect_as_in_ngspice(simulate(original).table, deck.text, "v(p_y)");
  }
}

TEST(Transistors, NoiseIsOfTheirCurrentsAndTheirTransconductance) {
  const auto density = [](const std::string& elements) {
    return std::pow(
        noise(model(elements, {.probes = {{"y", "i(Vo)"}}}), {.frequencies = {10}}).table["y"][0],
        2);
  };
  constexpr double charge = 1.602176634e-19;
  const double shot = 2 * charge * 1e-15 * std::exp(0.65 / thermal);
  EXPECT_NEAR(density(biased("npn", R"(is="1 fA")", 0.65, 5)), shot, 1e-6 * shot);
  const double channel = 4 * charge * thermal * 2 / 3 * 2e-3 + 1e-19 * 2e-3 / 10;
  EXPECT_NEAR(density(biased("nmos", R"(vto="1" kp="1m" kf="1e-19")", 3, 5)), channel,
              1e-6 * channel);
}

TEST(Transistors, ABondGraphHasTheSameGain) {
  const Model stage = model(R"x(
      <voltage-source name="V" nodes="s 0" value="10"/> <voltage-source name="In" nodes="b 0" value="0.65" ac="1"/>
      <resistor name="R" nodes="s c" value="2k"/> <npn name="Q" nodes="c b 0" is="1 fA"/> <probe name="y" value="v(c)"/>)x");
  const Model graph = parse(convert(stage, {.to = Target::BondGraph}).text);
  const double gain = -2e3 * 1e-15 * std::exp(0.65 / thermal) / thermal;
  for (const Model& each : {stage, graph})
    EXPECT_NEAR(ac(each, {.frequencies = {1}, .columns = {AcColumn::Real}}).table["re(y)"][0], gain,
                -1e-6 * gain);
}

TEST(Transistors, AreDrawnAsOneSymbolWithTheirTerminals) {
  const std::string svg = draw(parse(deck_of(benches()[3])));
  EXPECT_THAT(svg, mentions(">M1<", ">M3<", "bulk: 0"));
  EXPECT_THAT(svg, testing::Not(mentions("M1#")));
}

}  // namespace
}  // namespace galvo::test
