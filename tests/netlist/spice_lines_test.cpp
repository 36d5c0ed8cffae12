// A deck's lines, delays and responses in frequency.
#include <cmath>
#include <complex>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

Model driven(const std::string& cards, const std::string& wave = "0") {
  return parse("deck\nV1 a 0 " + wave + " AC 1\nRl y 0 50\n" + cards + "\n.end\n",
               {.probes = {{"y", "v(y)"}}});
}

void expect_gain(const std::string& cards, double frequency, std::complex<double> exact) {
  const Table table = ac(driven(cards), {.frequencies = {frequency},
                                         .columns = {AcColumn::Real, AcColumn::Imaginary}})
                          .table;
  EXPECT_LT(std::abs(std::complex(table["re(y)"][0], table["im(y)"][0]) - exact), 1e-9) << cards;
}

TEST(DeckLines, EachFormOfAMatchedLineIsADelay) {
  for (const char* cards :
       {"T1 a 0 y 0 Z0=50 TD=10n", "T1 a 0 y 0 ZO=50 F=25Meg", "T1 a 0 y 0 Z0=50 F=50Meg NL=0.5",
        "T1 a 0 y 0 LEN=2 L=250n C=100p",
        "O1 a 0 y 0 coax\n.model coax LTRA L=250n C=100p LEN=2 rel=1 nosteplimit",
        "E1 y 0 DELAY a 0 TD=10n", "B1 y 0 V=absdelay(v(a), 10n)"})
    expect_gain(cards, 7e6, std::polar(1.0, -2 * pi * 0.07));
}

TEST(DeckLines, ALossyLineHasItsChainMatrix) {
  const std::complex<double> s(0, 2 * pi * 3e6);
  for (const double inductance : {0.0, 1e-6}) {
    const auto series = 2.0 * (30.0 + s * inductance);
    const auto angle = std::sqrt(series * 2e-9 * s);
    expect_gain("O1 a 0 y 0 wire\n.model wire LTRA R=30 C=1n LEN=2 L=" + std::to_string(inductance),
                3e6, 1.0 / (std::cosh(angle) + series / angle * std::sinh(angle) / 50.0));
  }
}

TEST(DeckResponses, EachDialectsLaplaceIsTheSame) {
  const std::complex<double> s(0, 2 * pi);
  for (const char* cards :
       {"E1 y 0 LAPLACE {V(a)} = {2/(1+s)**3}", "E1 y 0 LAPLACE {2*V(a)} {1/pwr(1+s, 3)}",
        "E1 y 0 a 0 Laplace=2/(1+s)**3 window=1", "B1 y 0 V=2*v(a) Laplace=1/(1+s)**3",
        "G1 0 y LAPLACE a 0 0.04 / 1, 3, 3, 1"})
    expect_gain(cards, 1, 2.0 / std::pow(1.0 + s, 3));
}

TEST(DeckResponses, ATableIsStraightInDecibelsAndDegrees) {
  const std::string table = "E1 y 0 FREQ {V(a)} = (0, 0, 0) (100, -20, -90)";
  expect_gain(table, 50, std::polar(std::sqrt(0.1), -pi / 4));
  expect_gain(table, 500, {0, -0.1});
  expect_gain(table + " DELAY=2.5m", 100, -0.1);
  expect_gain("E1 y 0 FREQ {V(a)} = R_I (1, 3, 4) (2, 0, 1)", 1, {3, 4});
}

TEST(DeckResponses, ASignalMayBeRounded) {
  const Table table = simulate(driven("B1 y 0 V=floor(v(a)) + 10*int(-v(a)) + 100*fmod(-v(a), 2)",
                                      "PWL(0 0.5 4 4.5)"),
                               {.stop = 3, .points = 4})
                          .table;
  EXPECT_THAT(table["y"],
              testing::Pointwise(testing::DoubleNear(1e-6), {-50.0, -159.0, -68.0, -177.0}));
}

}  // namespace
}  // namespace galvo::test
