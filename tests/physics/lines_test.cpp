#include <cmath>
#include <complex>

#include "support/conversions.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

/// A line of 50 Ohm and 1 s, from a source of 25 Ohm to a load of 150 Ohm.
std::string cable(const std::string& wave, const std::string& losses = "") {
  return R"(<voltage-source name="V" nodes="in 0" value=")" + wave + R"x("/>
      <resistor name="Rs" nodes="in a" value="25"/> <resistor name="Rl" nodes="b 0" value="150"/>
      <transmission-line name="T" nodes="a 0 b 0" impedance="50" delay="1" )x" +
         losses + R"x(/> <probe name="y" value="v(b)"/>)x";
}

/// By the line's chain matrix.
std::complex<double> cable_response(double frequency, double r, double g) {
  const std::complex<double> s(0, 2 * pi * frequency);
  const auto series = r + 50.0 * s;
  const auto shunt = g + s / 50.0;
  const auto angle = std::sqrt(series) * std::sqrt(shunt);
  const auto z = std::sqrt(series) / std::sqrt(shunt);
  return 1.0 / (std::cosh(angle) * (1 + 25.0 / 150) + std::sinh(angle) * (z / 150.0 + 25.0 / z));
}

TEST(Line, AStepBouncesBetweenItsEnds) {
  const Table table = run(cable("1"), 8, 5);
  double sum = 0;
  double wave = 1;  // 2/3 is launched, and the load sees 3/2 of that
  for (const double got : table["y"]) {
    EXPECT_NEAR(got, sum, 1e-9);
    sum += wave;
    wave *= -1.0 / 6;
  }
}

TEST(Line, ItsResponseIsExactWithAndWithoutLosses) {
  for (const auto& [r, g] :
       {std::pair(0.0, 0.0), {20.0, 0.0}, {0.0, 0.01}, {20.0, 0.001}, {1.0, 0.02}}) {
    const Model subject = model(cable(
        "0", "resistance=\"" + std::to_string(r) + "\" conductance=\"" + std::to_string(g) + '"'));
    const Table table = ac(subject, {.frequencies = {1e-4, 0.25, 0.5, 77.7},
                                     .columns = {AcColumn::Real, AcColumn::Imaginary}})
                            .table;
    for (std::size_t k = 0; k < table.rows(); ++k) {
      EXPECT_LT(std::abs(std::complex(table["re(y)"][k], table["im(y)"][k]) -
                         cable_response(table["f"][k], r, g)),
                1e-9)
          << r << ' ' << g << ' ' << k;
    }
  }
}

TEST(Line, ALossyRunSettlesOnItsResponse) {
  const Table table = run(cable("sin(2 * t)", R"(resistance="20")"), 30, 61);
  const std::complex<double> gain = cable_response(1 / pi, 20, 0);
  for (std::size_t k = 50; k < table.rows(); ++k)
    EXPECT_NEAR(table["y"][k], (gain * std::polar(1.0, 2 * table["t"][k])).imag(), 1e-5);
}

TEST(Line, ItsSteadyStateIsItsResistance) {
  EXPECT_NEAR(steady(model(cable("1"))).table["y"][0], 150.0 / 175, 1e-9);
  EXPECT_NEAR(steady(model(cable("1", R"(resistance="20")"))).table["y"][0], 150.0 / 195, 1e-9);
}

TEST(Line, ItStoresWhatIsOnItsWay) {
  const Table table = run(cable("1") + R"x(<probe name="E" value="stored(T)"/>)x", 0.5, 2);
  EXPECT_NEAR(table["E"].back(), 0.5 * (4.0 / 9) / 50, 1e-9);
}

TEST(Line, TheFreeEndOfARodMovesAtTwiceTheSpeedOfTheWave) {
  const Table table = run(R"x(<force-source name="F" nodes="a" value="6 N"/>
      <rod name="bar" nodes="a 0 b 0" impedance="3 N*s/m" delay="1 s"/> <probe name="y" value="v(b)"/>)x",
                          4, 3);
  EXPECT_THAT(table["y"], testing::Pointwise(testing::DoubleNear(1e-9), {0.0, 4.0, 8.0}));
}

TEST(Line, ItConvertsToEachOfItsAnalogues) {
  for (const char* losses : {"", R"(resistance="20" conductance="1e-3")"}) {
    const Model subject =
        model(cable("1 - cos(t)", losses) + R"(<transient stop="6" points="14"/>)");
    for (const ConvertOptions& options : every_conversion()) {
      if (options.to != Target::BondGraph) expect_converts(subject, options);
    }
    EXPECT_EQ(parts_of(convert(subject, {.to = Target::Mechanical}).text).at("rod"), 1);
    EXPECT_THAT(error_of([&] { static_cast<void>(convert(subject, {Target::BondGraph})); }),
                mentions("'T'", "ladder"));
  }
}

TEST(Line, ItsEquationsHaveTheVoltageAtEachEnd) {
  EXPECT_THAT(transfer(model(cable("0"))).text, mentions("exp("));
  EXPECT_THAT(equations(model(cable("0"))).text, mentions("the voltage at end 2"));
}

TEST(Line, TheShippedLadderConvergesToIt) {
  const auto error = [](const std::string& sections) {
    const Model ladder = shipped("line-ladder", {.set = {{"N", sections}}});
    return measure(ladder, {.measures = {{"e", "rms(error)"}}}).table["e"][0];
  };
  EXPECT_NEAR(error("10") / error("20"), 4, 0.1);
}

}  // namespace
}  // namespace galvo::test
