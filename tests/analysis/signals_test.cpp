// Named and sampled signals, and the rounding of signals.
#include <cmath>

#include "galvo/convert.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

std::string probed(const std::string& value) {
  return R"(<probe name="y" value=")" + value + "\"/>";
}

const std::string unit_lag = R"x(<capacitor name="C" nodes="a 0" value="1"/>
    <resistor name="R" nodes="a 0" value="1"/>)x";

TEST(Signals, MayBeReadBeforeTheyAreDeclared) {
  const Table table = run(unit_lag + R"x(<current-source name="I" nodes="a" value="demand"/>
      <signal name="demand" value="3 * error"/> <signal name="error" value="1 - v(a)"/>)x" +
                              probed("error"),
                          2);
  expect_follows(table, "y", [](double t) { return 0.25 + 0.75 * std::exp(-4 * t); });
}

TEST(Signals, MayReadThemselvesThroughAnIntegral) {
  const Table table = run(R"x(<signal name="x" value="1 + integral(u)"/>
      <signal name="u" value="integral(-4 * x)"/>)x",
                          5);
  expect_follows(table, "x", [](double t) { return std::cos(2 * t); });
}

TEST(Signals, TheyHaveModesThoughNoPartReadsThem) {
  const auto poles =
      modes(model(R"x(<signal name="x" value="1 + integral(-4 * integral(x))"/>)x")).poles;
  ASSERT_EQ(poles.size(), 2);
  EXPECT_NEAR(std::abs(poles[0].imag()), 2, 1e-12);
}

TEST(Signals, ACircleWithNoMemoryIsRefused) {
  EXPECT_THAT(refusal(R"x(<signal name="a" value="b + 1"/> <signal name="b" value="2 * a"/>)x"),
              mentions("depends on itself at the same instant", "integral()"));
  EXPECT_THAT(refusal(R"x(<sampled name="a" period="1" value="a + 1"/>)x"),
              mentions("depends on itself", "previous(NAME)"));
}

TEST(Signals, MistakesAreNamed) {
  EXPECT_THAT(refusal(R"x(<param name="a" value="1"/> <signal name="a" value="t"/>)x"),
              mentions("same name"));
  EXPECT_THAT(refusal(R"x(<sampled name="a" period="0" value="t"/>)x"), mentions("above zero"));
  EXPECT_THAT(refusal(R"x(<signal name="a" value="t"/> <signal name="b" value="previous(a)"/>)x"),
              mentions("only the value of a <sampled>"));
}

TEST(Signals, TheirUnitsAreChecked) {
  EXPECT_THAT(
      refusal(unit_lag + R"x(<signal name="e" value="2 V - v(a)"/>)x" + probed("e + 1 m/s")),
      mentions("m/s"));
}

TEST(Signals, OneCanBeSetFromOutside) {
  const Model subject = model(R"x(<signal name="a" value="1"/> <signal name="b" value="a * t"/>)x",
                              {.set = {{"a", "3"}}});
  EXPECT_NEAR(simulate(subject, {.stop = 2}).table["b"].back(), 6, 1e-12);
}

TEST(Sampled, ALoopFollowsItsDifferenceEquation) {
  const Table table = run(unit_lag + R"x(<current-source name="I" nodes="a" value="u"/>
      <sampled name="u" period="0.25" value="2 * e + sum"/>
      <sampled name="sum" period="0.25" value="previous(sum) + 0.5 * e"/>
      <sampled name="e" period="0.25" value="1 - v(a)"/>)x" +
                              probed("v(a)"),
                          5, 21);
  double v = 0;
  double sum = 0;
  for (const double got : table["y"]) {
    EXPECT_NEAR(got, v, 1e-6);
    sum += 0.5 * (1 - v);
    v += (2 * (1 - v) + sum - v) * -std::expm1(-0.25);
  }
}

TEST(Sampled, ItHoldsItsInitialValueUntilItsOffset) {
  const Table table =
      run(R"x(<sampled name="y" period="1" offset="0.45" initial="7" value="t"/>)x", 3, 31);
  expect_follows(
      table, "y", [](double t) { return t < 0.45 ? 7 : 0.45 + std::floor(t - 0.45); }, 1e-9);
}

TEST(Sampled, ClocksOfDifferentRatesTickTogetherDespiteRounding) {
  const Table table = run(R"x(<sampled name="fast" period="0.1" value="previous(fast) + 1"/>
      <sampled name="slow" period="0.3" value="fast"/>)x",
                          30.05, 2);
  EXPECT_EQ(table["fast"].back(), 301);
  EXPECT_EQ(table["slow"].back(), 301);
}

TEST(Sampled, ItReadsAContinuousSignalFromBeforeTheTick) {
  const Table table = run(R"x(<voltage-source name="V" nodes="a 0" value="n"/>
      <resistor name="R" nodes="a 0" value="1"/>
      <sampled name="n" period="1" value="v(a) + 1"/>)x" +
                              probed("n"),
                          3.5, 2);
  EXPECT_EQ(table["y"].back(), 4);
}

TEST(Sampled, LinearAnalysesRefuseItByName) {
  const Model loop = model(unit_lag + R"x(<current-source name="I" nodes="a" value="u"/>
      <voltage-source name="V" nodes="r 0" value="1"/> <sampled name="u" period="1" value="v(r) - v(a)"/>)x" +
                           probed("v(a)"));
  const auto named = mentions("'u' is sampled");
  EXPECT_THAT(error_of([&] { static_cast<void>(steady(loop)); }), named);
  EXPECT_THAT(error_of([&] { static_cast<void>(modes(loop)); }), named);
  EXPECT_THAT(error_of([&] { static_cast<void>(ac(loop, {.input = "V", .frequencies = {1}})); }),
              named);
}

TEST(Rounding, EachJumpIsLocated) {
  // The integral of floor(t^2) to 3 is the sum over n of the time that is left after sqrt(n).
  double area = 0;
  for (int n = 1; n < 9; ++n) area += 3 - std::sqrt(n);
  const auto total = [](const std::string& formula) {
    return run(R"x(<current-source name="I" nodes="a" value="2 * t"/>
        <capacitor name="C" nodes="a 0" value="1"/>)x" +
                   probed("integral(" + formula + ")"),
               3, 2)["y"]
        .back();
  };
  EXPECT_NEAR(total("floor(v(a))"), area, 1e-6);
  EXPECT_NEAR(total("ceil(v(a))"), area + 3, 1e-6);
  EXPECT_NEAR(total("floor(-v(a))"), -area - 3, 1e-6);
  EXPECT_NEAR(total("round(v(a) - 0.5)"), area, 1e-6);
  EXPECT_NEAR(total("mod(v(a), 1)"), 9 - area, 1e-6);
  EXPECT_NEAR(total("mod(-v(a), 1)"), area - 6, 1e-6);
}

TEST(Rounding, AJumpMayPassManyLevels) {
  const Table table =
      run(R"x(<signal name="y" value="floor(1000.5 * step(t - 1) - 70.2)"/>)x", 2, 2);
  EXPECT_THAT(table["y"], testing::ElementsAre(-71, 930));
}

TEST(Rounding, ASteadyStateLiesOnAStair) {
  EXPECT_NEAR(steady_value(unit_lag + R"x(<voltage-source name="V" nodes="r 0" value="41.7"/>
      <current-source name="I" nodes="a" value="floor(v(r))"/>)x",
                           "v(a)"),
              41, 1e-9);
}

TEST(ControlLibrary, ThePidIsItsThreeTerms) {
  const Table table = run(R"x(<include library="pid"/>
      <instance name="C" of="pid" error="t" kp="2" ki="3" kd="5" filter="0.1"/>)x" +
                              probed("C.out"),
                          1);
  expect_follows(table, "y",
                 [](double t) { return 2 * t + 1.5 * t * t - 5 * std::expm1(-10 * t); });
}

TEST(ControlLibrary, ThePidLeavesItsLimitAsSoonAsTheErrorTurns) {
  // While it is held, the integral goes to the limit and no farther.
  const Table table = run(R"x(<include library="pid"/>
      <instance name="C" of="pid" error="2 - 2.5 * step(t - 30)" ki="1" high="1"/>)x" +
                              probed("C.out"),
                          31, 32);
  EXPECT_NEAR(table["y"][29], 1, 1e-9);
  EXPECT_NEAR(table["y"][31], 1 - 0.5 - 0.5, 1e-5);
}

TEST(ControlLibrary, ThePwmHasItsDutyAsItsMean) {
  for (const double duty : {0.0, 0.3, 1.0}) {
    const Table table =
        run(R"x(<include library="pwm"/> <instance name="P" of="pwm" frequency="10" duty=")x" +
                std::to_string(duty) + "\"/>" + probed("integral(P.out)"),
            1, 2);
    EXPECT_NEAR(table["y"].back(), duty, 1e-9);
  }
}

TEST(ControlLibrary, TheQuantiserRoundsWithinItsLimits) {
  const Table table = run(R"x(<include library="quantiser"/>
      <instance name="Q" of="quantiser" input="3 * sin(t)" resolution="0.25" low="-2"/>)x" +
                              probed("Q.out"),
                          7);
  expect_follows(
      table, "y", [](double t) { return std::round(4 * std::max(-2.0, 3 * std::sin(t))) / 4; },
      1e-12);
}

TEST(ControlLibrary, TheQuantiserKeepsWithinALimitThatIsNoMultiple) {
  const Table table = run(R"x(<include library="quantiser"/>
      <instance name="Q" of="quantiser" input="1 V * sin(t / 1 s)" resolution="0.1 V" low="-0.3 V" high="0.58 V"/>
      <instance name="F" of="quantiser" input="Q.out" resolution="0.1 V"/>)x" +
                              probed("F.out"),
                          7);
  expect_follows(
      table, "y", [](double t) { return std::clamp(std::round(10 * std::sin(t)), -3.0, 5.0) / 10; },
      1e-12);
}

TEST(Staircases, OneThatGrazesALevelHasFewEvents) {
  const TransientResult result =
      simulate(model(unit_lag + probed("integral(ceil(sin(t) - 0.99999))")), {.stop = 100});
  // It is 1 round each of 16 crests, and -1 wherever the sine is below -1e-5.
  const double below = 100 - 16 * std::numbers::pi - 31e-5;
  EXPECT_NEAR(result.table["y"].back(), 32 * std::acos(0.99999) - below, 1e-5);
  EXPECT_LT(result.statistics.events, 1000);
}

TEST(Staircases, ACountThatWrapsRoundIsPeriodic) {
  for (const std::string count :
       {"floor(4 * t)", "ceil(4 * t)", "round(4 * t)", "floor(4 * t) + 1"}) {
    const Model subject = model(
        R"x(<resistor name="R" nodes="a b" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>
        <voltage-source name="V" nodes="a 0" value="mod()x" +
        count + ", 3)\"/>");
    const Table table =
        measure(
            subject,
            {.measures = {{"mean", "mean(v(b))"}, {"rms", "rms(v(a))"}, {"period", "period(v(b))"}},
             .periodic = true})
            .table;
    EXPECT_NEAR(table["mean"][0], 1, 1e-6) << count;
    EXPECT_NEAR(table["rms"][0], std::sqrt(5.0 / 3), 1e-6) << count;
    EXPECT_NEAR(table["period"][0], 0.75, 1e-9) << count;
  }
}

TEST(NamedSignals, ConvertThoughABareNumberLeftThemNoUnit) {
  const Model loop = model(R"x(<current-source name="I" nodes="0 a" value="3 * error"/>
      <capacitor name="C" nodes="a 0" value="2"/> <signal name="error" value="1 - v(a)"/>
      <probe name="y" value="v(a)"/>)x");
  for (const Target target : {Target::Mechanical, Target::Dual, Target::BondGraph}) {
    expect_follows(simulate(parse(convert(loop, {.to = target}).text), {.stop = 2.0}).table, "y",
                   [](double t) { return 1 - std::exp(-1.5 * t); });
  }
}

TEST(Crests, AreFoundBetweenTheRowsByEachMethod) {
  const Model ringing = model(
      R"x(<inductor name="L" nodes="a 0" value="1"/> <resistor name="R" nodes="a 0" value="50"/>
      <capacitor name="C" nodes="a 0" value="1" v0="1"/> <probe name="v" value="v(a)"/>)x");
  // The voltage is exp(-t / 100) cos(w t + lead) / w, where the sine of the lead is 1 / 100.
  const double lead = std::asin(0.01);
  const double trough = -std::exp(-(std::numbers::pi - 2 * lead) / std::cos(lead) / 100);
  for (const Method method : {Method::Radau, Method::Ida}) {
    for (const double stop : {7.0, 31.0, 113.0, 400.0})
      EXPECT_NEAR(
          simulate(ringing, {.stop = stop, .points = 2, .method = method}).ranges.at(0).minimum,
          trough, 2e-5)
          << stop;
  }
}

TEST(ControlLibrary, TheRateLimiterRampsEachWay) {
  const Table table = run(R"x(<include library="rate-limiter"/>
      <instance name="S" of="rate-limiter" input="2 - 2 * step(t - 3)" rise="1" fall="4"/>)x" +
                              probed("S.out"),
                          5);
  expect_follows(table, "y",
                 [](double t) { return std::clamp(std::min(t, 14 - 4 * t), 0.0, 2.0); });
}

}  // namespace
}  // namespace galvo::test
