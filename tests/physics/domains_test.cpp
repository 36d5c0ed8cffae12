// Thermal, fluid and magnetic parts, each against a closed form.

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "support/conversions.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

const std::string warm_winding = R"x(
    <voltage-source name="V" nodes="a 0" value="12 V"/>
    <resistor name="R" nodes="a 0" heat="coil"
              value="4 Ohm * (1 + (temperature(coil) - 20 degC) / 250 K)"/>
    <heat-capacity name="C" nodes="coil" value="40 J/K" T0="20 degC"/>)x";
const std::string cooled_winding = warm_winding + R"x(
    <thermal-resistance name="fins" nodes="coil air" value="2 K/W"/>
    <temperature-source name="room" nodes="air" value="20 degC"/>)x";

TEST(Thermal, AWindingWarmsItselfAndTheTotalsLeaveTheHeatOut) {
  const Table table = run(warm_winding + R"x(<probe name="T" value="temperature(coil)" unit="degC"/>
      <probe name="lost" value="dissipated()"/> <probe name="kept" value="stored() + 1"/>)x",
                          100);
  const auto rise = [](double t) { return 250 * (std::sqrt(1 + 2 * 36 * t / (40 * 250)) - 1); };
  expect_follows(table, "T", [&](double t) { return 20 + rise(t); });
  expect_follows(table, "lost", [&](double t) { return 40 * rise(t); });
  expect_follows(table, "kept", [](double) { return 1; });
  // rise (1 + rise / 250) = 2 * 36
  EXPECT_NEAR(steady_value(cooled_winding, "temperature(coil, air)"),
              125 * (std::sqrt(1 + 4 * 72.0 / 250) - 1), 1e-6);
}

TEST(Thermal, TheHeatThatGoesInIsWhatIsLost) {
  const std::string circuit = R"x(<current-source name="S" nodes="a" value="sin(3*t)"/>
      <capacitor name="K" nodes="a 0" value="0.1"/>)x";
  const std::string slider = R"x(<force-source name="S" nodes="a" value="sin(3*t)"/>
      <mass name="K" nodes="a" value="0.1"/>)x";
  const std::string pipe = R"x(<flow-source name="S" nodes="a" value="sin(3*t)"/>
      <fluid-capacitance name="K" nodes="a" value="0.1"/>)x";
  for (const auto& [bench, part] : std::vector<std::pair<std::string, std::string>>{
           {circuit, R"(diode cjo="0.05" tt="0.01")"},
           {circuit, R"(ideal-diode drop="0.7" on="0.2")"},
           {circuit, R"(switch closed="sin(t) > 0" on="2")"},
           {slider, R"(damper value="0.3")"},
           {slider, R"(friction value="0.4")"},
           {slider, R"(end-stop max="0.5" stiffness="30" damping="1")"},
           {pipe, R"(orifice value="0.5")"},
           {pipe, R"(check-valve drop="1" on="1")"}}) {
    const Table table = run(fmt::format(R"x({} <{} name="P" nodes="a 0" heat="h"/>
        <heat-capacity name="C" nodes="h" value="2"/> <probe name="heat" value="heat(C)"/>
        <probe name="lost" value="supplied() - stored()"/>)x",
                                        bench, part),
                            4);
    EXPECT_GT(table["lost"].back(), 0.05) << part;
    EXPECT_NEAR(table["heat"].back(), table["lost"].back(), 1e-4 * table["lost"].back()) << part;
  }
}

TEST(Thermal, AHeatPortIsNoChoiceOfInput) {
  const Model heater = model(R"x(<voltage-source name="V" nodes="a 0" value="3"/>
      <resistor name="R" nodes="a 0" value="2" heat="h"/>
      <thermal-resistance name="G" nodes="h 0" value="100"/> <probe name="i" value="i(R)"/>)x");
  const Table table = ac(heater, {.frequencies = {1}}).table;
  EXPECT_NEAR(table[table.columns()[1].name].front(), 0.5, 1e-12);
}

TEST(Thermal, ATableCalledLossDoesNotHideTheHeat) {
  const Folder folder;
  const std::string table = fmt::format(R"(<table name="loss" file="{}"/>)",
                                        folder.write("l.csv", "0,0\n1,7\n").string());
  EXPECT_NEAR(steady_value(table + cooled_winding, "heat_flow(fins)"),
              62.5 * (std::sqrt(1 + 4 * 72.0 / 250) - 1), 1e-6);
}

TEST(Thermal, TheHeatOfAnImpulseIsInDoubtUntilItHasAResistance) {
  const auto discharge = [](const std::string& path) {
    return simulate(model(path + R"x(<capacitor name="K" nodes="b 0" value="1" v0="2"/>
        <heat-capacity name="C" nodes="h" value="1" T0="0"/> <probe name="T" value="temperature(h)"/>)x"),
                    {.stop = 2});
  };
  const auto closing = [](const std::string& on) {
    return R"x(<switch name="S" nodes="b 0" closed="t > 1" heat="h" on=")x" + on + "\"/>";
  };
  for (const std::string& path :
       {closing("0"), std::string(R"(<ideal-diode name="S" nodes="b 0" drop="1" heat="h"/>)")}) {
    const auto result = discharge(path);
    EXPECT_FALSE(result.sure) << path;
    EXPECT_THAT(text_of(result.diagnostics), mentions("'S'", "heat", "impulse"));
  }
  const auto result = discharge(closing("1e-6"));
  EXPECT_TRUE(result.sure);
  EXPECT_NEAR(result.table["T"].back(), 2, 2e-4);  // C v^2 / 2
}

TEST(Thermal, AnIdealDiodeThatPassesNoImpulseGivesItsDropAsHeat) {
  const Table table = run(R"x(<voltage-source name="V" nodes="a 0" value="2*t"/>
      <ideal-diode name="D" nodes="a b" drop="1" heat="h"/> <capacitor name="K" nodes="b 0" value="3"/>
      <heat-capacity name="C" nodes="h" value="1" T0="0"/> <probe name="T" value="temperature(h)"/>)x",
                          2);
  expect_follows(table, "T", [](double t) { return 3 * std::max(2 * t - 1, 0.0); });
}

const std::string warming_block = R"x(<heat-source name="P" nodes="a" value="100 W"/>
    <heat-capacity name="C" nodes="a" T0="20 degC"
                   value="50 J/K * (1 + 0.002/K * (temperature(a) - 20 degC))"/>)x";

TEST(Thermal, ACapacityThatVariesIsTheSlopeOfTheHeat) {
  const Table table = run(warming_block + R"x(<probe name="T" value="temperature(a)" unit="degC"/>
      <probe name="heat" value="heat(C)"/>)x",
                          200);
  // 50 (rise + 0.001 rise^2) = 100 t
  expect_follows(table, "T", [](double t) { return 20 + 500 * (std::sqrt(1 + 0.008 * t) - 1); });
  expect_follows(table, "heat", [](double t) { return 100 * t; });
  EXPECT_THAT(refusal(R"x(<heat-capacity name="C" nodes="a" value="1 + temperature(a)" heat0="5"/>
      <thermal-resistance name="R" nodes="a 0" value="1"/>)x"),
              mentions("heat0", "T0"));
}

TEST(Thermal, CapacitiesThatVaryKeepTheirHeatInASteadyState) {
  EXPECT_NEAR(steady_value(R"x(<heat-capacity name="A" nodes="a" value="temperature(a)" T0="400 K"/>
      <heat-capacity name="B" nodes="b" value="temperature(b)" T0="300 K"/>
      <thermal-resistance name="R" nodes="a b" value="1"/>)x",
                           "temperature(a)"),
              std::sqrt((400.0 * 400 + 300 * 300) / 2), 1e-3);
  EXPECT_THROW(static_cast<void>(steady_value(warming_block, "temperature(a)")), SolverError);
}

TEST(Thermal, ACapacityThatJumpsHoldsALatentHeat) {
  const Table table = run(R"x(<heat-source name="P" nodes="a" value="100 W"/>
      <heat-capacity name="C" nodes="a" T0="-20 degC"
                     value="if(0.5 K > abs(temperature(a) - 0 degC), 5000 J/K, 40 J/K)"/>
      <probe name="T" value="temperature(a)" unit="degC"/>)x",
                          90);
  expect_follows(table, "T", [](double t) {
    return std::min(-20 + 2.5 * t, std::max(-0.5 + 0.02 * (t - 7.8), 0.5 + 2.5 * (t - 57.8)));
  });
}

TEST(Thermal, RadiationGoesAsTheFourthPower) {
  expect_follows(run(R"x(<heat-capacity name="C" nodes="a" value="5 J/K" T0="900 K"/>
      <radiation name="G" nodes="a 0" value="1e-9 W/K^4"/> <probe name="T" value="temperature(a)"/>)x",
                     60),
                 "T", [](double t) { return std::cbrt(1 / (std::pow(900, -3) + 3 * 2e-10 * t)); });
  EXPECT_NEAR(steady_value(R"x(<heat-source name="P" nodes="a" value="50 W"/>
      <radiation name="G" nodes="a b" value="1e-9"/>
      <temperature-source name="sky" nodes="b" value="300K"/>)x",
                           "temperature(a)"),
              std::pow(std::pow(300, 4) + 50 / 1e-9, 0.25), 1e-6);
}

std::string held_at(const std::string& value, const std::string& names = "") {
  return names + R"(<thermal-resistance name="R" nodes="a 0" value="1"/>
      <temperature-source name="S" nodes="a" value=")" +
         value + "\"/>";
}

TEST(Celsius, IsAbsoluteOrADifferenceByWhatItMeets) {
  for (const auto& [text, kelvin] : std::vector<std::pair<std::string, double>>{
           {"25 °C", 298.15},
           {"-10 degC", 263.15},
           {"25 degC + 10 degC", 308.15},
           {"25 degC - 10 K", 288.15},
           {"10 degC * cos(t) + 25 degC", 308.15},
           {"(20 degC + 80 degC) / 2", 323.15},
           {"20 degC + (80 degC - 20 degC) / 2", 323.15},
           {"20 degC + 3 °C/W * 2 W", 299.15},
           {"300 K * (1 + (45 degC - 20 degC) / 250 degC)", 330},
           {"300 K * (1 + 0.004/K * 25 K)", 330},
           {"pwl(t, 0, 20 degC, 1, 30 degC)", 293.15}})
    EXPECT_NEAR(steady_value(held_at(text), "temperature(a)"), kelvin, 1e-9) << text;
  EXPECT_NEAR(
      steady_value(held_at("45 degC"), "100 Ohm * (1 + 0.004 * (temperature(a) - 20 degC))"), 110,
      1e-9);
  EXPECT_EQ(steady_value(cooled_winding, "temperature(coil, air) > 50 degC"), 1);
}

TEST(Celsius, IsRefusedWhereItCouldBeEither) {
  const std::string names = R"(<param name="swing" value="10 degC"/>)";
  for (const char* const text : {"25 degC + swing", "25 degC + swing * sin(t)", "25 degC - 5 degC",
                                 "100 degC * step(t - 1)", "300 K * (1 + 0.004/K * 25 degC)"})
    EXPECT_THAT(refusal(held_at(text, names)), mentions("absolute", "difference")) << text;
  EXPECT_THAT(refusal(held_at("300", R"(<param name="dT" value="10 degC"/>)")),
              mentions("difference"));
}

TEST(Celsius, StaysAbsoluteWhenItIsReadFromTheReference) {
  const std::string probe = R"x(<probe name="T" value="-temperature(0, a)" unit="degC"/>)x";
  EXPECT_NEAR(steady(model(held_at("25 degC") + probe)).table["T"][0], 25, 1e-9);
}

TEST(Celsius, WarnsOfABareNumberInPlaceOfOne) {
  const Model cold =
      model(held_at("room", R"(<param name="room" value="25 degC"/>)"), {.set = {{"room", "40"}}});
  ASSERT_FALSE(cold.diagnostics().empty());
  EXPECT_THAT(cold.diagnostics().front().message, mentions("'room'", "kelvin"));
}

TEST(Kelvin, IsToldFromKiloThroughParameters) {
  const std::string bead = held_at("hot", R"x(<param name="hot" value="350K"/>
      <param name="B" value="3950 K"/> <param name="T0" value="298.15 K"/> <param name="R0" value="10K"/>
      <current-source name="I" nodes="n" value="1"/> <resistor name="Rs" nodes="m 0" value="4.7 K"/>
      <resistor name="N" nodes="n m" value="R0 * exp(B * (1 / temperature(a) - 1 / T0))"/>)x");
  EXPECT_NEAR(steady_value(bead, "v(n)"), 4700 + 1e4 * std::exp(3950 * (1 / 350.0 - 1 / 298.15)),
              1e-6);
}

TEST(Kelvin, LeavesParametersCalledKAndLAloneInOtherModels) {
  const std::string names = R"(<param name="K" value="4"/> <param name="L" value="0.5"/>
      <param name="N" value="2"/> <current-source name="I" nodes="a" value="1"/>)";
  for (const auto& [text, ohms] : std::vector<std::pair<std::string, double>>{
           {"8 Ohm/K", 2}, {"8 Ohm*L^2", 2}, {"8/K", 2}, {"4.7 K Ohm", 4700}}) {
    EXPECT_DOUBLE_EQ(
        steady_value(fmt::format(R"({}<resistor name="R" nodes="a 0" value="{}"/>)", names, text),
                     "v(a)"),
        ohms)
        << text;
  }
}

TEST(Fluid, AVesselDrainsByTorricellisLawAndStaysDry) {
  for (const char* const tag : {"fluid-capacitance", "tank"}) {
    const Table table = run(fmt::format(R"x(<{} name="C" nodes="a" value="1e-4" p0="0.1 bar"/>
        <orifice name="hole" nodes="a 0" value="6 L/s / sqrt(1 kPa) * sqrt(10)"/>
        <probe name="p" value="pressure(a)"/>)x",
                                        tag),
                            60);
    expect_follows(table, "p", [](double t) { return std::pow(std::max(0.0, 100 - 3 * t), 2); });
  }
}

TEST(Fluid, NothingCanBeSuckedFromADryTank) {
  const Table table = run(R"x(<tank name="T" nodes="a" value="1" volume0="1"/>
      <fluid-resistance name="R" nodes="a b" value="1"/>
      <pressure-source name="S" nodes="b" value="if(t > 2, 1, -1)"/> <probe name="V" value="volume(T)"/>)x",
                          4);
  expect_follows(table, "V", [](double t) {
    return t > 2 ? 1 - std::exp(2 - t) : std::max(0.0, 2 * std::exp(-t) - 1);
  });
}

TEST(Fluid, ATankThatIsSuckedThroughAnOrificeOrSiphonedStaysDry) {
  const std::string tank = R"x(<tank name="T" nodes="a" value="1e-4" p0="10 kPa"/>
      <probe name="V" value="volume(T)"/>)x";
  expect_follows(run(tank + R"x(<orifice name="O" nodes="a b" value="1e-4"/>
      <pressure-source name="S" nodes="b" value="-4.4 kPa"/>)x",
                     200),
                 "V",
                 [](double t) { return std::max(0.0, 1e-4 * std::pow(120 - t / 2, 2) - 0.44); });
  expect_follows(run(tank + R"x(<fluid-inertance name="I" nodes="a 0" value="1e4"/>)x", 4), "V",
                 [](double t) { return std::max(0.0, std::cos(t)); });
}

TEST(Fluid, AnOrificeBrakesAColumnOfLiquidEitherWay) {
  const std::string pipe = R"x(<fluid-inertance name="I" nodes="a b" value="1e6" q0="1 L/s"/>
      <orifice name="O" nodes="b 0" value="1e-5"/> <pressure-source name="S" nodes="a" value="-10 kPa"/>
      <probe name="q" value="flow(I)" unit="L/s"/>)x";
  // dq/dt = -10 (1 + q |q|)
  expect_follows(run(pipe, 0.4), "q", [](double t) {
    const double phase = std::numbers::pi / 4 - 10 * t;
    return phase > 0 ? std::tan(phase) : std::tanh(phase);
  });
}

TEST(Fluid, TwoTanksFindOneLevel) {
  EXPECT_NEAR(steady_value(R"x(<tank name="A" nodes="a" value="1e-4" p0="10 kPa"/>
      <orifice name="O" nodes="a b" value="1e-4"/> <tank name="B" nodes="b" value="3e-4"/>)x",
                           "pressure(b)"),
              2500, 1e-6);
}

TEST(Fluid, FlowsHaveTheirTradeUnits) {
  EXPECT_NEAR(steady_value(R"x(<flow-source name="Q" nodes="a" value="1 gpm + 6 lpm"/>
      <fluid-resistance name="R" nodes="a 0" value="6e4"/>)x",
                           "pressure(a)"),
              9.785411784, 1e-9);
}

TEST(Fluid, ACheckValveHoldsThePeak) {
  const Table table = run(R"x(<pressure-source name="S" nodes="a" value="5 bar * sin(t)"/>
      <check-valve name="V" nodes="a b" drop="1 bar"/> <fluid-capacitance name="C" nodes="b" value="1e-9"/>
      <probe name="p" value="pressure(b)" unit="bar"/>)x",
                          6);
  expect_follows(table, "p", [](double t) {
    return std::max(0.0, 5 * std::sin(std::min(t, std::numbers::pi / 2)) - 1);
  });
}

const std::string transmission = R"x(<motion-source name="W" nodes="in 0" velocity="1500 rpm"/>
    <pump name="P" nodes="0 line in 0" value="10 cc/rev"/>
    <fluid-capacitance name="hose" nodes="line" value="1e-11"/>
    <hydraulic-motor name="M" nodes="line 0 out 0" value="50 cc/rev"/>
    <inertia name="J" nodes="out" value="0.01"/> <torsion-damper name="D" nodes="out 0" value="0.5"/>)x";

TEST(Fluid, APumpDrivesAMotorByTheRatioOfTheirDisplacements) {
  const double speed = 10 * std::numbers::pi;
  EXPECT_NEAR(steady_value(transmission, "v(out)"), speed, 1e-7);
  EXPECT_NEAR(steady_value(transmission, "pressure(line)"),
              0.5 * speed * 2 * std::numbers::pi / 50e-6, 1e-2);
}

const std::string cored_coil = R"x(<voltage-source name="V" nodes="in 0" value="6 V"/>
    <resistor name="R" nodes="in emf" value="30"/> <winding name="W" nodes="emf 0 n 0" value="1000"/>
    <reluctance name="core" nodes="n m" value="1e6 A/Wb"/>)x";
const std::string pulled_armature = cored_coil + R"x(
    <air-gap name="gap" nodes="m 0 arm 0" reluctance="4e6 - 2e9 * x"/> <mass name="M" nodes="arm" value="0.01"/>
    <spring name="K" nodes="arm 0" value="2e4"/> <damper name="D" nodes="arm 0" value="4"/>)x";

TEST(Magnetic, AWindingOnACoreIsAnInductor) {
  const std::string whole = cored_coil + R"x(<permeance name="leg" nodes="m 0" value="1 uH"/>)x";
  const Table table = run(whole + R"x(<probe name="i" value="i(R)"/>
      <probe name="flux" value="flux(core)"/> <probe name="linked" value="flux(W)"/>)x",
                          0.1);
  const auto current = [](double t) { return 0.2 * (1 - std::exp(-30 * t / 0.5)); };
  expect_follows(table, "i", current);
  expect_follows(table, "flux", [&](double t) { return 1000 * current(t) / 2e6; });
  expect_follows(table, "linked", [&](double t) { return 0.5 * current(t); });
  EXPECT_NEAR(steady_value(whole, "flux(core)"), 1e-4, 1e-12);
  EXPECT_NEAR(steady_value(whole, "flux(W)"), 0.1, 1e-9);
}

TEST(Magnetic, AnAirGapPullsWithTheSquareOfItsFlux) {
  const double x = steady_value(pulled_armature, "x(arm)");
  EXPECT_GT(x, 5e-5);
  EXPECT_NEAR(2e4 * x, 1e9 * std::pow(200 / (5e6 - 2e9 * x), 2), 1e-6);
}

TEST(Magnetic, APermanentMagnetSitsOnItsLoadLine) {
  const std::string loop = R"x(<permanent-magnet name="M" nodes="n 0" mmf="4 kA" reluctance="3e7"/>
      <reluctance name="gap" nodes="n 0" value="1e7"/>)x";
  EXPECT_NEAR(steady_value(loop, "flux(gap)"), 1e-4, 1e-12);
  expect_follows(run(loop + R"x(<probe name="F" value="mmf(n)"/>)x", 1), "F",
                 [](double) { return 1000; });
}

TEST(Magnetic, APermanentMagnetWeakensAsItWarms) {
  EXPECT_NEAR(
      steady_value(held_at("120 degC") + R"x(<reluctance name="gap" nodes="n 0" value="1e7"/>
      <permanent-magnet name="M" nodes="n 0" reluctance="3e7"
                        mmf="4 kA * (1 - 0.001/K * (temperature(a) - 20 degC))"/>)x",
                   "flux(gap)"),
      0.9e-4, 1e-12);
}

std::string piston_pump(const std::string& outlet) {
  return R"x(<motion-source name="M" nodes="r 0" position="10 mm * (1 - cos(6 * t))"/>
      <piston name="P" nodes="0 c r 0" value="5 cm^2"/> <fluid-capacitance name="D" nodes="c" value="1e-12"/>
      <check-valve name="in" nodes="0 c" drop="0.1 bar" on="1e8"/> <check-valve name="out" nodes="c o" )x" +
         outlet + R"x(/> <fluid-capacitance name="A" nodes="o" value="1e-10"/>
      <fluid-resistance name="L" nodes="o 0" value="2e10"/>
      <transient stop="3" points="41"/> <probe value="pressure(o)"/> <probe value="volume(L)"/>)x";
}

TEST(Domains, ACheckValveIsAnIdealDiode) {
  const Model pump = model(piston_pump(R"(drop="0.2 bar")"));
  for (const ConvertOptions& options :
       std::vector<ConvertOptions>{{Target::Electrical},
                                   {Target::Electrical, Analogy::Mobility},
                                   {Target::Dual},
                                   {Target::BondGraph}})
    expect_converts(pump, options);
  EXPECT_THAT(convert(pump, {Target::Electrical}).text, mentions("<ideal-diode name=\"out\""));
  EXPECT_THROW(static_cast<void>(convert(pump, {Target::Mechanical})), InputError);
}

TEST(Domains, ConvertEveryWay) {
  auto ways = every_conversion();
  ways.insert(ways.end(), {{Target::Fluid}, {Target::Fluid, Analogy::Mobility}});
  for (const std::string& elements :
       {cooled_winding + R"x(<radiation name="G" nodes="coil air" value="1e-9"/>
            <transient stop="100" points="21"/> <probe value="temperature(coil)" unit="degC"/>
            <probe value="temperature(coil, air)" unit="degC"/> <probe value="dissipated()"/>)x",
        warming_block + R"x(<thermal-resistance name="R" nodes="a 0" value="5"/>
            <transient stop="100" points="21"/>
            <probe value="temperature(a)" unit="degC"/> <probe value="heat(C)"/>)x",
        piston_pump(R"(drop="0.2 bar" on="1e8")"),
        std::string(R"x(<tank name="T" nodes="a" value="1e-4" p0="10 kPa"/>
            <fluid-resistance name="R" nodes="a b" value="1e4"/> <pressure-source name="S" nodes="b" value="-1e4"/>
            <transient stop="2" points="21"/> <probe value="volume(T)"/>)x"),
        transmission + R"x(<orifice name="leak" nodes="line 0" value="2e-8"/>
            <transient stop="0.2" points="21"/> <probe value="flow(leak)" unit="L/min"/>)x",
        pulled_armature + R"x(<transient stop="0.05" points="21"/> <probe value="x(arm)"/>
            <probe value="flux(core)"/>)x"}) {
    for (const ConvertOptions& options : ways) expect_converts(model(elements), options);
  }
}

TEST(Domains, KeepTheDomainOfAPortThatTheDualShorts) {
  expect_converts(model(R"x(<voltage-source name="V" nodes="a 0" value="sin(t)"/>
      <resistor name="R" nodes="a b" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>
      <transformer name="T" nodes="b 0 open 0" value="2"/>
      <transient stop="5" points="21"/> <probe value="v(open)"/>)x"),
                  {Target::Fluid, Analogy::Mobility});
}

TEST(Domains, MayBeNamedByACoupling) {
  const auto coupled = [](const std::string& domains) {
    return R"x(<voltage-source name="V" nodes="a 0" value="6 V"/>
        <transformer name="T" nodes="a 0 b 0" value="2 V/Pa" domains=")x" +
           domains + "\"/>";
  };
  EXPECT_DOUBLE_EQ(steady_value(coupled("electrical fluid"), "pressure(b)"), 3);
  EXPECT_THAT(refusal(coupled("fluid fluid")), mentions("'a'", "fluid", "electrical"));
  EXPECT_THAT(refusal(coupled("electrical thermal")), mentions("'domains'", "power"));
}

TEST(Domains, APartWithHeatOrDomainsStillNeedsItsValue) {
  EXPECT_THAT(refusal(warm_winding + R"(<resistor name="Q" nodes="a 0" heat="coil"/>)"),
              mentions("'Q' has no", "value"));
  EXPECT_THAT(
      refusal(warm_winding + R"(<gyrator name="Q" nodes="a 0 b 0" domains="electrical fluid"/>)"),
      mentions("'Q' has no", "value"));
}

TEST(Domains, WarnOfAStartFromZeroThatIsSeldomMeant) {
  const auto warnings = [](const std::string& elements) {
    return text_of(model(elements + R"(<transient stop="1"/>)").diagnostics());
  };
  EXPECT_THAT(warnings(R"(<heat-capacity name="C" nodes="a" value="5"/>
      <radiation name="G" nodes="a 0" value="1e-9"/>)"),
              mentions("'C'", "absolute zero"));
  EXPECT_THAT(warnings(cored_coil +
                       R"(<permanent-magnet name="M" nodes="m 0" mmf="900" reluctance="1e6"/>)"),
              mentions("'M'", "magnetised"));
}

TEST(Domains, AreNotJoinedByAWire) {
  EXPECT_THAT(refusal(warm_winding + R"(<tank name="T" nodes="a" value="1"/>)"),
              mentions("electrical", "fluid", "tank 'T'"));
  EXPECT_THAT(refusal(warm_winding + R"(<resistor name="Q" nodes="a 0" value="1" heat="a"/>)"),
              mentions("electrical", "thermal", "'Q.heat'"));
  EXPECT_THAT(refusal(warm_winding + R"(<resistor name="Q" nodes="a 0" value="1" heat="coyl"/>)"),
              mentions("'coyl'", "spelling"));
  EXPECT_THAT(refusal(warm_winding + R"x(<probe value="power(C)"/>)x"), mentions("heat_flow"));
}

}  // namespace
}  // namespace galvo::test
