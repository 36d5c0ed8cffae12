#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::numbers::pi;

MeasureResult of_wave(const std::string& wave, const std::string& text, double stop) {
  const std::string elements = fmt::format(R"x(<voltage-source name="V" nodes="a 0" value="{}"/>
      <resistor name="R" nodes="a 0" value="1"/> <probe name="a" value="v(a)"/>)x",
                                           wave);
  return measure(model(elements), {.measures = {{"y", text}}, .stop = stop});
}

double wave_measure(const std::string& wave, const std::string& text, double stop = 0.0731) {
  const MeasureResult result = of_wave(wave, text, stop);
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  return result.table["y"].front();
}

TEST(Harmonics, OfASquareWave) {
  const std::string square = "pulse(-1, 3, 0, 0, 0, 10 ms, 20 ms)";
  EXPECT_NEAR(wave_measure(square, "harmonic(a, 0)"), 1, 1e-9);
  EXPECT_NEAR(wave_measure(square, "harmonic(a, 1)"), 8 / pi, 1e-9);
  EXPECT_NEAR(wave_measure(square, "harmonic(a, 2)"), 0, 1e-9);
  EXPECT_NEAR(wave_measure(square, "harmonic(a, 101, 0:)"), 8 / pi / 101, 1e-9);
  EXPECT_NEAR(wave_measure(square, "thd(a)"), 100 * std::sqrt(pi * pi / 8 - 1), 1e-6);
}

TEST(Harmonics, ASmallDistortionKeepsItsDigits) {
  const std::string wave = "5 + sin(100 * pi * t) + 1e-4 * sin(300 * pi * t + 0.5)";
  EXPECT_NEAR(wave_measure(wave, "thd(a)"), 1e-2, 1e-5);
  EXPECT_NEAR(wave_measure(wave, "harmonic_phase(a, 3)"), 0.5 / degree, 0.02);
  EXPECT_NEAR(wave_measure(wave, "harmonic(a, 6, 25Hz)"), 1e-4, 1e-7);
}

TEST(Harmonics, TheFundamentalIsTheSlowestSourceOrTheSignalsOwn) {
  EXPECT_NEAR(wave_measure("2 * sin(120 * pi * t) + sin(200 * pi * t)", "thd(a)"), 50, 1e-3);
  const Model tank = model(R"x(<capacitor name="C" nodes="a 0" value="1" v0="3"/>
      <inductor name="L" nodes="a 0" value="1"/>)x");
  EXPECT_NEAR(measure(tank, {.measures = {{"y", "harmonic(v(a), 1)"}}, .stop = 40}).table["y"][0],
              3, 1e-4);
}

TEST(Harmonics, SayWhenTheyCannotBeTrusted) {
  const MeasureResult decaying = of_wave("exp(-10 * t) * sin(100 * pi * t)", "harmonic(a, 1)", 0.1);
  EXPECT_FALSE(decaying.sure);
  EXPECT_THAT(text_of(decaying.diagnostics), mentions("has not settled"));
  const auto fault = [](const std::string& wave, const std::string& text) {
    return error_of<Error>([&] { of_wave(wave, text, 0.03); });
  };
  EXPECT_THAT(fault("sin(10 * t)", "thd(a)"), mentions("needs a whole period"));
  EXPECT_THAT(fault("abs(sin(100 * pi * t))", "thd(a)"), mentions("no fundamental"));
  EXPECT_THAT(fault("1", "harmonic(a, 1.5)"), mentions("whole"));
  EXPECT_THAT(fault("1", "thd(a, 9)"), mentions("with its unit"));
}

}  // namespace
}  // namespace galvo::test
