#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <sstream>

#include "support/conversions.hpp"
#include "support/ngspice.hpp"
#include "support/random_network.hpp"
#include "support/reference.hpp"

namespace galvo::test {
namespace {

std::vector<std::string> probe_nodes(const std::string& deck) {
  std::istringstream line(deck.substr(deck.find(".print tran") + 11));
  std::vector<std::string> nodes;
  for (std::string word; line >> word && word != ".end";) {
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
    nodes.push_back(word);
  }
  return nodes;
}

double peak(const std::vector<double>& values) {
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

/// Holds ngspice and galvo's own reader to the model's run. With UIC, ngspice gives no row at t =
/// 0.
void expect_exports(const Model& original, double tolerance = 3e-3) {
  const Conversion done = convert(original, {Target::Spice});
  SCOPED_TRACE(done.text);
  EXPECT_TRUE(done.deviation);
  const Table wanted = simulate(original).table;
  const auto times = wanted["t"];
  const auto nodes = probe_nodes(done.text);
  const SpiceRun theirs(done.text);
  const Table ours = simulate(parse(done.text)).table;
  ASSERT_EQ(nodes.size() + 1, wanted.columns().size());
  double largest = 0;
  for (const std::string& name : original.probes()) largest = std::max(largest, peak(wanted[name]));
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const auto values = wanted[wanted.columns()[k + 1].name];
    const auto read_back = ours[ours.columns()[k + 1].name];
    const double slack = tolerance * std::max(peak(values), 1e-4 * largest) + 1e-7;
    for (std::size_t row = 1; row < times.size(); ++row) {
      ASSERT_NEAR(theirs.at(nodes[k], times[row]), values[row], slack) << nodes[k] << " " << row;
      ASSERT_NEAR(read_back[row], values[row], slack) << nodes[k] << " " << row;
    }
  }
}

class SpiceExport : public testing::Test {
  void SetUp() override {
    if (!has_ngspice()) GTEST_SKIP() << "ngspice is not installed";
  }
};

TEST_F(SpiceExport, RandomNetworksKeepTheirWaveforms) {
  for (std::uint32_t seed = setting("GALVO_SEED", 0), done = 0;
       done < setting("GALVO_NETWORKS", 25); ++seed) {
    const RandomNetwork network = random_network(seed, 2);
    const Reference reference = solve_exactly(network, 5);
    if (reference.singular || reference.ringing > 0) continue;
    ++done;
    const std::string elements =
        network.elements + fmt::format(R"(<transient stop="{}" points="21"/>)", network.stop);
    SCOPED_TRACE(elements);
    EXPECT_NO_THROW(expect_exports(model(elements)));
  }
}

// In a deck, their transformers and gyrators are controlled sources, beside floating capacitors.
TEST(ControlledSources, StartAsTheCouplingsThatTheyStandFor) {
  for (const std::uint32_t seed : {47, 197}) {
    const RandomNetwork network = random_network(seed, 2);
    const Model original =
        model(network.elements + fmt::format(R"(<transient stop="{}"/>)", network.stop));
    const Folder folder;
    const Model deck = load(folder.write("deck.cir", convert(original, {.to = Target::Spice}).text),
                            {.probes = {{"y", "v(1)"}}});
    const Table table = simulate(deck, {.points = 5}).table;
    const std::vector<double> exact = solve_exactly(network, 5).columns.front();
    const double peak = std::max(std::ranges::max(exact), -std::ranges::min(exact));
    for (std::size_t row = 0; row < exact.size(); ++row)
      EXPECT_NEAR(table["y"][row], exact[row], 1e-4 * peak);
  }
}

TEST_F(SpiceExport, TheLibrarysModelsKeepTheirWaveforms) {
  for (const char* name :
       {"darsonval", "uniform-field-meter", "dc-motor", "quarter-car", "rectifier-voltmeter",
        "meter-with-stops", "electrostatic-actuator", "ballistic-galvanometer", "pendulum"}) {
    SCOPED_TRACE(name);
    expect_exports(shipped(name));
  }
}

TEST_F(SpiceExport, EachKindOfSourceKeepsItsWaveform) {
  for (const char* value :
       {"pulse(1, 3, 0, 0, 0, 0.31, 0.73)", "pulse(0, 1, 0.1, 0.2, 0.3, 0, 0.7)",
        "cycle(t, 0.1, 0, 0.3, 2, 0.4, -1, 0.55)", "step(t - 0.33) - 2*step(t - 1.27)",
        "2*cos(9*t + 1) + 1", "sin(7*t)*exp(-t)", "(-2 + sin(5*t))^3", "atan2(sin(t), cos(t) + 2)",
        "pwl(sin(4*t), -0.5, 1, 0, 0, 0.5, 3)", "der(t^2) + integral(1 - v(out))"}) {
    expect_exports(model(fmt::format(
        R"x(<current-source name="I" nodes="out" value="{}"/> <resistor name="R" nodes="out 0" value="2"/>
            <capacitor name="C" nodes="out 0" value="0.05"/> <transient stop="2" points="17"/>
            <probe value="v(out)"/> <probe value="q(R)"/> <probe value="dissipated()"/>)x",
        value)));
  }
}

TEST_F(SpiceExport, PartsWithStatesKeepTheirWaveforms) {
  for (
      const char* parts :
      {R"x(<mass name="M" nodes="a" value="1" x0="1"/> <spring name="K" nodes="a 0" value="40"/>
            <friction name="F" nodes="a 0" value="3.3"/> <probe value="x(a)"/>)x",
       R"x(<mass name="M" nodes="a" value="1" x0="1"/> <force-source name="W" nodes="a" value="-4"/>
            <rigid-stop name="S" nodes="a 0" min="0" restitution="0.7"/> <probe value="x(a)"/>)x",
       R"x(<voltage-source name="V" nodes="in" value="5"/> <resistor name="R" nodes="in a" value="1"/>
            <capacitor name="C" nodes="a" value="0.5"/> <probe value="integral(v(a))"/>
            <switch name="S" nodes="a" closed="v(a) > 3" opens="v(a) &lt; 1" on="0.1"/>)x",
       R"x(<voltage-source name="V" nodes="in" value="sin(5*t)"/> <resistor name="R" nodes="in a" value="1"/>
            <resistor name="Rf" nodes="a out" value="4"/> <op-amp name="U" nodes="0 a out 0" min="-3" max="2"/>
            <probe value="v(out)"/>)x",
       R"x(<motion-source name="X" nodes="b" position="0.1*step(t - 0.3)"/> <mass name="M" nodes="a" value="1"/>
            <spring name="K" nodes="a b" force="30*x + 900*x^3"/> <damper name="D" nodes="a b" value="1"/>
            <probe value="x(a)"/> <probe value="stored(M)"/>)x"}) {
    expect_exports(model(std::string(parts) + R"(<transient stop="2" points="17"/>)"), 5e-3);
  }
}

TEST_F(SpiceExport, NamesThatDifferOnlyInCaseStayApartAndTextStaysText) {
  const Model original = parse(R"x(<netlist title="x&#10;.control&#10;shell touch y \\">
      <voltage-source name="V" nodes="time" value="6"/> <resistor name="r" nodes="time a" value="1"/>
      <resistor name="R" nodes="a A" value="2"/> <resistor name="Ω 3" nodes="A 0" value="3"/>
      <transient stop="1" points="3"/> <probe name="u" value="v(a)"/> <probe name="U" value="v(A)"/>
      </netlist>)x");
  const std::string deck = convert(original, {Target::Spice}).text;
  EXPECT_THAT(deck, testing::Not(mentions("\n.control")));
  const SpiceRun run(deck);
  EXPECT_NEAR(run.at(probe_nodes(deck)[0], 0.5), 5, 1e-9);
  EXPECT_NEAR(run.at(probe_nodes(deck)[1], 0.5), 3, 1e-9);
}

TEST_F(SpiceExport, ASubcircuitWorksAwayFromGroundAndFromAnOperatingPoint) {
  const Conversion done = convert(shipped("darsonval"), {Target::Subcircuit});
  EXPECT_TRUE(done.deviation);
  const SpiceRun run(done.text + R"(
Vlift low 0 100
I1 low high 50u
X1 low high angle volts darsonval
.tran 1m 10m
)");
  EXPECT_NEAR(run.at("v(angle)", 5e-3), 12e-3 * 50e-6 / 0.38e-6 * 180 / std::numbers::pi, 1e-2);
}

TEST(AsNetlist, HoldsTheOptionsAndTheSubcircuits) {
  const Model deck = parse(R"(divider
.param top=1k
V1 in 0 8
X1 in out half r={top}
R2 out 0 1k
.subckt half a b r=5
R1 a b {2*r}
.ends
)",
                           {.set = {{"TOP", "500"}, {"r2", "3k"}}, .probes = {{"u", "v(OUT)"}}});
  const std::string text = convert(deck, {Target::Netlist}).text;
  EXPECT_THAT(text, mentions("<subcircuit name=\"half\"", "<instance"));
  EXPECT_NEAR(steady(parse(text)).table["u"][0], 8.0 * 3 / 4, 1e-12);
  EXPECT_THAT(
      error_of([&] {
        static_cast<void>(convert(parse(text, {.set = {{"X1.R1", "1"}}}), {Target::Netlist}));
      }),
      mentions("X1.R1", "inside"));
}

TEST_F(SpiceExport, KeepsASourcesBias) {
  for (const std::string wave : {"0.1*sin(1000*t)", "1"}) {
    const Model biased =
        model(R"(<voltage-source name="V" nodes="in 0" dc="2" ac="1" value=")" + wave + R"x("/>
        <resistor name="R" nodes="in 0" value="1k"/> <transient stop="10m"/>
        <ac from="10" to="1k" points="3"/> <probe name="p" value="v(in)^2 / 1 V"/>)x");
    expect_exports(biased);
    const Model back = parse(convert(biased, {Target::Spice}).text, {.probes = {{"p", "v(p_p)"}}});
    EXPECT_NEAR(ac(back).table["mag(p)"][0], 4, 1e-9);
  }
}

TEST_F(SpiceExport, DelaysFiltersAndLinesRunInNgspice) {
  const std::string bench =
      R"x(<voltage-source name="V" nodes="a 0" value="1 V + 2 V * sin(2 * pi * 100 Hz * t)"/>
      <resistor name="R" nodes="a b" value="20"/> <capacitor name="C" nodes="b 0" value="10u"/>
      <resistor name="load" nodes="c 0" value="200"/> <probe name="c" value="v(c)"/>
      <transient stop="20 ms" points="41" start="steady"/>)x";
  for (
      const char* link :
      {R"x(<voltage-source name="E" nodes="c 0" value="delayed(v(b), 3.1 ms)"/>)x",
       R"x(<voltage-source name="E" nodes="c 0" value="laplace(v(b), (s^2 + 4e6) / (s^2 + 600 * s + 4e6))"/>)x",
       R"x(<transmission-line name="T" nodes="b 0 c 0" impedance="50" delay="1.3 ms"/>)x"})
    expect_exports(model(bench + link), 1e-3);
}

}  // namespace
}  // namespace galvo::test
