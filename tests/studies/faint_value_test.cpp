// Sensitivities to values that rounding hides, and at the corners of their formulas.
#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"

namespace galvo::test {
namespace {

/// A source of this formula in the parameter `a`, which charges 1 F through 1 ohm.
std::string lag_of(double a, const std::string& formula) {
  return fmt::format(R"x(<param name="a" value="{}"/> <param name="warm" value="300 + a"/>
      <signal name="gain" value="(1 + a) * tanh(t)"/>
      <voltage-source name="V" nodes="in 0" value="{}"/>
      <resistor name="R" nodes="in out" value="1"/> <capacitor name="C" nodes="out 0" value="1"/>)x",
                     a, formula);
}

SensitivityResult by_a(const std::string& elements, const std::string& measure,
                       MeasureOptions options = {}) {
  options.measures = {{"y", measure}};
  return sensitivity(model(elements), {options, {"a"}});
}

void expect_slope(const SensitivityResult& result, double exact) {
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  EXPECT_NEAR(result.measures.at(0).influences.at(0).derivative, exact, 2e-5 * std::abs(exact));
}

class FaintValue : public testing::TestWithParam<double> {};

TEST_P(FaintValue, KeepsItsDigitsBesideALargeOne) {
  const auto steady = [&](const char* formula) {
    const SensitivityResult result = by_a(lag_of(GetParam(), formula), "steady(v(out))");
    EXPECT_FALSE(result.measures.at(0).differenced) << formula;
    return result;
  };
  expect_slope(steady("12 + a"), 1);
  expect_slope(steady("warm - 298"), 1);
  expect_slope(steady("cos(pi / 2 + a)"), -1);
  expect_slope(steady("1 / (4 + a)"), -1.0 / 16);
}

TEST_P(FaintValue, KeepsThemInWaveformsAndSignals) {
  const double a = GetParam();
  expect_slope(by_a(lag_of(a, "12 * sin(t) + a"), "final(v(out))", {.stop = 2}), 1 - std::exp(-2));
  expect_slope(by_a(lag_of(a, "gain"), "final(v(in))", {.stop = 2}), std::tanh(2));
  expect_slope(
      by_a(lag_of(a, "pulse(0, 12 + a, 0.5, 0.1, 0.1, 1 + a, 5)"), "area(v(in))", {.stop = 2}),
      1.1 + 12);
  // The run itself has no need to follow this ripple.
  expect_slope(
      by_a(lag_of(a, "12 + a * sin(50 * t)"), "final(v(out))", {.stop = 2, .start = Start::Steady}),
      (std::sin(100) - 50 * std::cos(100) + 50 * std::exp(-2)) / 2501);
}

TEST_P(FaintValue, KeepsThemInDifferencesOfWholeSolutions) {
  const std::string trapped = R"x(<capacitor name="C1" nodes="out b" value="1"/>
      <capacitor name="C2" nodes="b 0" value="3"/>)x";
  const SensitivityResult result = by_a(lag_of(GetParam(), "12 + a") + trapped, "steady(v(b))");
  EXPECT_TRUE(result.measures.at(0).differenced);
  expect_slope(result, 0.25);
}

INSTANTIATE_TEST_SUITE_P(Sensitivity, FaintValue, testing::Values(1e-6, 1e-12, 1e-17, 0));

TEST(Sensitivity, AFaintValueMayBendOnItsOwnScale) {
  expect_slope(by_a(lag_of(1e-6, "12 + 1e-6 * sin(a / 1e-6)"), "steady(v(out))"), std::cos(1));
}

TEST(Sensitivity, DoubtsACornerOrAJumpOfAFormula) {
  const std::vector<std::pair<double, std::string>> corners = {
      {1, "min(a, 1)"},    {0, "12 + abs(a)"},          {1e-12, "1e12 * min(a, 1e-12)"},
      {2, "1 + floor(a)"}, {1e-6, "12 + min(a, 1e-6)"}, {1e-6, "12 + abs(a - 1e-6)"}};
  for (const auto& [a, formula] : corners) {
    const SensitivityResult result = by_a(lag_of(a, formula), "steady(v(out))");
    EXPECT_FALSE(result.sure) << formula;
    EXPECT_THAT(text_of(result.diagnostics), mentions("'a'", "corner")) << formula;
  }
  EXPECT_FALSE(by_a(lag_of(1, "1"), "steady(max(v(out), a))").sure);
}

TEST(Sensitivity, IsExactBesideACornerAndWhereAFormulaIsLevel) {
  const std::vector<std::tuple<double, std::string, double>> smooth = {
      {0.999, "min(a, 1)", 1}, {1.001, "min(a, 1)", 0}, {2.5, "floor(a)", 0}, {0, "1 + a^2", 0}};
  for (const auto& [a, formula, exact] : smooth) {
    const SensitivityResult result = by_a(lag_of(a, formula), "steady(v(out))");
    EXPECT_FALSE(result.measures.at(0).differenced) << formula;
    expect_slope(result, exact);
  }
}

}  // namespace
}  // namespace galvo::test
