#include <cmath>
#include <numbers>

#include "support/models.hpp"

namespace galvo::test {
namespace {

using std::cos;
using std::exp;
using std::sin;
using std::numbers::pi;

Table radau(const std::string& elements, double stop, std::size_t points = 101) {
  const auto result =
      simulate(model(elements), {.stop = stop, .points = points, .method = Method::Radau});
  EXPECT_TRUE(result.sure) << text_of(result.diagnostics);
  return result.table;
}

TEST(Radau, KeepsThePhaseOfAThousandCycles) {
  const auto table = radau(R"x(
      <inductor name="L" nodes="a 0" value="1"/> <capacitor name="C" nodes="a 0" value="1" v0="1"/>
      <probe name="v" value="v(a)"/>)x",
                           2000 * pi, 778);
  expect_follows(table, "v", [](double t) { return cos(t); }, 1e-6);
}

TEST(Radau, DifferentiatesASourceAcrossACapacitor) {
  const auto table = radau(R"x(
      <voltage-source name="V" nodes="a 0" value="sin(3*t)"/> <capacitor name="C" nodes="a 0" value="2"/>
      <probe name="i" value="i(C)"/>)x",
                           10);
  expect_follows(table, "i", [](double t) { return 6 * cos(3 * t); });
}

TEST(Radau, FollowsATransientThatShowsOnlyInARate) {
  const auto table = radau(R"x(
      <current-source name="I" nodes="0 a" value="sin(t)"/> <resistor name="R" nodes="a 0" value="1"/>
      <capacitor name="C" nodes="a 0" value="1e-9"/> <probe name="i" value="i(C)"/>)x",
                           2);
  expect_follows(table, "i", [](double t) { return 1e-9 * (cos(t) - exp(-1e9 * t)); });
}

TEST(Radau, ConservesChargeAcrossAJump) {
  const auto table = radau(R"x(
      <voltage-source name="V" nodes="in 0" value="3*step(t - 0.25)"/>
      <capacitor name="C1" nodes="in a" value="1"/> <capacitor name="C2" nodes="a 0" value="2"/>
      <resistor name="R" nodes="a 0" value="0.1"/> <probe name="v" value="v(a)"/>)x",
                           1);
  expect_follows(table, "v", [](double t) { return t < 0.25 ? 0 : exp(-(t - 0.25) / 0.3); });
}

TEST(Radau, FollowsTimeConstantsNineDecadesApart) {
  const auto table = radau(R"x(
      <current-source name="I" nodes="a" value="1"/>
      <resistor name="R1" nodes="a b" value="1"/> <capacitor name="C1" nodes="a b" value="1n"/>
      <resistor name="R2" nodes="b 0" value="1"/> <capacitor name="C2" nodes="b 0" value="1"/>
      <probe name="v" value="v(a)"/>)x",
                           5);
  expect_follows(table, "v", [](double t) { return 2 - exp(-t) - exp(-t / 1e-9); });
}

TEST(Radau, SeesAPulseFarShorterThanItsSteps) {
  const auto table = radau(R"x(
      <current-source name="I" nodes="a" value="pulse(0, 1e6, 0.505, 0, 0, 1u)"/>
      <capacitor name="C" nodes="a 0" value="1"/> <probe name="v" value="v(a)"/>)x",
                           1);
  expect_follows(table, "v", [](double t) { return t < 0.505 ? 0 : 1; });
}

TEST(Radau, GivesMeasuresAndTheEnergyBalance) {
  const Model loop = model(R"x(
      <voltage-source name="V" nodes="in 0" value="1"/> <resistor name="R" nodes="in a" value="0.6"/>
      <inductor name="L" nodes="a b" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>
      <probe name="v" value="v(b)"/> <transient stop="80"/>)x");
  const double overshoot = exp(-pi * 0.3 / std::sqrt(1 - 0.09));
  EXPECT_NEAR(measure(loop, {.measures = {{"top", "max(v)"}}, .method = Method::Radau})
                  .table["top"]
                  .front(),
              1 + overshoot, 1e-6);
  const auto energy = simulate(loop, {.method = Method::Radau, .energy_balance = true}).energy;
  ASSERT_TRUE(energy);
  EXPECT_NEAR(energy->supplied, 1, 1e-6);
  EXPECT_NEAR(energy->dissipated, 0.5, 1e-6);
}

TEST(Radau, TakesANonlinearPartOnlyInASmallModel) {
  std::string elements = R"x(<resistor name="odd" nodes="a 0" current="v^3"/>
      <capacitor name="C" nodes="a 0" value="1" v0="1"/> <probe name="v" value="v(a)"/>)x";
  const TransientOptions options{.stop = 9, .method = Method::Radau};
  expect_follows(simulate(model(elements), options).table, "v",
                 [](double t) { return 1 / std::sqrt(1 + 2 * t); });
  elements +=
      R"(<repeat index="k" from="1" to="500"> <capacitor name="C{k}" nodes="n{k} 0" value="1"/>
      <resistor name="R{k}" nodes="a n{k}" value="1"/> </repeat>)";
  EXPECT_THAT(error_of([&] { (void)simulate(model(elements), options); }),
              mentions("'odd'", "linear"));
}

}  // namespace
}  // namespace galvo::test
