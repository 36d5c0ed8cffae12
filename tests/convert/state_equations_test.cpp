#include <fmt/format.h>

#include <regex>

#include "support/formulas.hpp"
#include "support/graphs.hpp"

namespace galvo::test {
namespace {

nlohmann::ordered_json states_of(const Model& given, bool port_hamiltonian = false) {
  return nlohmann::ordered_json::parse(
      state_equations(given, {{Format::Json}, false, port_hamiltonian}).text);
}

/// galvo's parser knows `displacement` only in a bond graph, so each signal becomes a name.
void expect_formula(const std::string& got, const std::string& wanted) {
  const std::regex signal(R"((p|q|der|momentum|displacement|flow|effort)\((\w+)\))");
  expect_same(std::regex_replace(got, signal, "$1_$2"),
              std::regex_replace(wanted, signal, "$1_$2"));
}

Model motor_and_rack() {
  return bond_graph(R"x(<param name="L"/> <param name="Ra"/> <param name="K"/> <param name="J"/>
      <param name="r"/> <param name="m"/> <param name="k"/> <Se name="E"/> <R name="wire" value="Ra"/>
      <I name="coil" value="L"/> <GY name="motor" value="K"/> <I name="rotor" value="J"/>
      <TF name="pinion" value="r"/> <I name="rack" value="m"/> <C name="spring" value="1 / k"/>
      <junction name="i" type="1"/> <junction name="w" type="1" domain="rotational"/>
      <junction name="v" type="1" domain="translational"/> <probe name="speed" value="flow(rack)"/>)x",
                    "E>i i>wire i>coil i>motor motor>w w>rotor w>pinion pinion>v v>rack v>spring");
}

TEST(StateEquations, CountAMechanicalDisplacementFromItsStart) {
  const auto spring = states_of(bond_graph(
      R"x(<C name="k" effort="q + q^3" q0="0.5m"/> <I name="m" value="1 kg"/> <junction name="v" type="1"/>
      <probe name="x" value="displacement(k)"/>)x",
      "v>m v>k"));
  EXPECT_EQ(spring["outputs"]["x"], "displacement(k)");
  const auto plate = states_of(bond_graph(
      R"x(<Se name="E" value="3"/> <C name="P" capacitance="1 / (2 - q)" q0="0.5"/> <R name="R" value="2"/> <I name="m" value="1 kg"/>
      <junction name="i" type="1"/> <junction name="v" type="1"/> <probe name="x" value="displacement(P, 2)"/>)x",
      "E>i i>R i>P v>P v>m"));
  EXPECT_EQ(plate["outputs"]["x"], "displacement(P, 2)");
  expect_formula(plate.at("initial").at("displacement(P, 2)"), "0.5");
}

TEST(StateEquations, FollowAPositionThatReadsASignal) {
  const auto found = states_of(model(
      R"x(<mass name="m" nodes="a" value="2"/> <spring name="k" nodes="a 0" value="3"/>
      <motion-source name="lever" nodes="b 0" position="5 * x(a)"/> <force-source name="F" nodes="a" value="-x(b)"/>)x"));
  expect_formula(found["rates"]["momentum(m)"], "-(k + 5) * displacement(k)");
  EXPECT_EQ(states_of(shipped("hydraulic-servo"))["states"].size(), 4U);
}

TEST(StateEquations, TakeAPortOfAFieldInDerivativeCausality) {
  // With f1 = p_m / 2, the field has p1 = 3 f1 + f2 and p2 = f1 + 2 f2.
  const auto found = nlohmann::ordered_json::parse(
      state_equations(
          bond_graph(
              R"x(<Se name="E"/> <junction name="a" type="1"/> <junction name="b" type="1"/> <I name="m" value="2"/>
          <I name="X" value="3, 1; 1, 2" f0="0; 1"/> <R name="R" value="1"/>)x",
              "E>a a>m a>X b>X b>R"),
          {{.format = Format::Json, .numbers = true}})
          .text);
  const auto plain = [](const nlohmann::ordered_json& formula) {
    return std::regex_replace(formula.get<std::string>(), std::regex(R"(X, ?2)"), "X2");
  };
  expect_formula(plain(found["dependent"]["momentum(X)"]), "5*momentum(m)/4 + momentum(X2)/2");
  expect_formula(plain(found["rates"]["momentum(X, 2)"]), "momentum(m)/4 - momentum(X2)/2");
  expect_formula(found["initial"]["momentum(X)"], "1");
  expect_formula(found["initial"]["momentum(X, 2)"], "2");
}

TEST(StateEquations, GiveASwitchWithHysteresisAStateOfItsOwn) {
  const auto found = states_of(bond_graph(R"x(<Sf name="F" value="1"/> <junction name="a" type="0"/>
      <C name="C" value="1"/> <R name="S" closed="effort(C) > 2" opens="1 > effort(C)" closed0="1"/>)x",
                                          "F>a a>C a>S"));
  EXPECT_THAT(found["rates"]["displacement(C)"].get<std::string>(), mentions("if(closed(S)"));
  EXPECT_THAT(found["switches"]["closed(S)"].get<std::string>(),
              mentions("displacement(C)", "0, closed(S)"));
  expect_formula(found["initial"]["closed(S)"], "1");
}

TEST(StateEquations, KeepTheFirstOfTwoDependentStores) {
  const auto found = states_of(motor_and_rack());
  EXPECT_EQ(found["states"].dump(),
            R"x(["momentum(coil)","momentum(rotor)","displacement(spring)"])x");
  expect_formula(found["rates"]["momentum(coil)"], "E - Ra*momentum(coil)/L - K*momentum(rotor)/J");
  expect_formula(found["rates"]["momentum(rotor)"],
                 "J*(K*momentum(coil)/L - r*k*displacement(spring))/(J + m*r^2)");
  expect_formula(found["dependent"]["momentum(rack)"], "m*r*momentum(rotor)/J");
  expect_formula(found["A"][2][1], "r/J");
  expect_formula(found["B"][0][0], "1");
  expect_formula(found["C"][0][1], "r/J");
}

TEST(StateEquations, HaveAPortHamiltonianFormWithTheEnergyOfEveryStore) {
  const auto found = states_of(motor_and_rack(), true);
  expect_formula(
      found["hamiltonian"],
      "momentum(coil)^2/(2*L) + (J + m*r^2)*(momentum(rotor)/J)^2/2 + k*displacement(spring)^2/2");
  expect_formula(found["R"][0][0], "Ra");
  expect_formula(found["J"][1][0], "K*J/(J + m*r^2)");
  EXPECT_EQ(found["R"][1][0], "0");
  EXPECT_THAT(error_of([] { static_cast<void>(states_of(shipped("pendulum"), true)); }),
              mentions("not linear"));
}

TEST(StateEquations, ShowTheCausalityAndEachSubstitution) {
  EXPECT_THAT(std::regex_replace(state_equations(motor_and_rack(), {{Format::Ascii}, true}).text,
                                 std::regex(R"(\s+)"), " "),
              mentions("1. Se 'E' is a source, and gives bond 1 its effort.",
                       "2. I 'coil' takes integral causality",
                       "I 'rack' is in derivative causality", "coil: f_3 = p_coil/L"));
}

Model loop_with(const std::string& law) {
  return bond_graph(R"x(<Se name="U"/> <R name="A" value="2"/> <R name="B" )x" + law +
                        R"x(/> <C name="C" value="1"/>
      <junction name="i" type="1"/>)x",
                    "U>i i>A i>B i>C");
}

TEST(StateEquations, SolveALoopOrLeaveItImplicit) {
  expect_formula(states_of(loop_with("value='3'"))["rates"]["displacement(C)"],
                 "(U - displacement(C)/C)/(A + B)");
  // With A = 2, the flow of 2 f + f |f| = 8 is 2.
  const std::string drag = states_of(loop_with("effort='f * abs(f)'"))["rates"]["displacement(C)"];
  EXPECT_NEAR(value_of(std::regex_replace(drag, std::regex(R"(displacement\(C\))"), "0"),
                       {{"A", 2}, {"U", 8}, {"C", 1}}),
              2, 1e-12);
  const auto open = states_of(loop_with("effort='sinh(f)'"));
  EXPECT_EQ(open["rates"]["displacement(C)"], "flow(B)");
  EXPECT_EQ(open["implicit"]["variables"].dump(), R"x(["flow(B)"])x");
  EXPECT_FALSE(open.contains("A"));
}

TEST(StateEquations, OfANetlistHoldTheRateOfASourceThatFixesAStore) {
  const auto found = states_of(
      model(R"x(<voltage-source name="V" nodes="in 0"/> <capacitor name="A" nodes="in a" value="1"/>
      <capacitor name="B" nodes="a 0" value="2"/> <resistor name="R" nodes="a 0" value="3"/> <probe value="v(a)"/>)x"));
  EXPECT_EQ(found["inputs"].dump(), R"x(["V","der(V)"])x");
  expect_formula(found["rates"]["displacement(A)"],
                 "A*(B*der(V) + (V - displacement(A)/A)/R)/(A + B)");
}

TEST(StateEquations, SeeThroughAnOpAmp) {
  const auto found = states_of(
      model(R"x(<voltage-source name="V" nodes="in 0"/> <resistor name="R" nodes="in a" value="3"/>
      <capacitor name="C" nodes="a out" value="2"/> <op-amp name="U" nodes="0 a out 0"/> <probe name="y" value="v(out)"/>)x"));
  expect_formula(fmt::format("({}) * ({})", found["C"][0][0].get<std::string>(),
                             found["B"][0][0].get<std::string>()),
                 "-1/(R*C)");
  EXPECT_EQ(found["A"][0][0], "0");
}

TEST(StateEquations, OfABarHaveItsAngleForAState) {
  const auto found = states_of(model(
      R"x(<param name="M"/> <param name="J"/> <param name="d"/> <param name="G"/> <gravity y="-G"/>
      <coordinate name="theta"/> <body name="bar" mass="M" inertia="J" angle="theta" x="d * sin(theta)" y="-d * cos(theta)"/>)x"));
  expect_formula(found["rates"]["displacement(theta)"], "momentum(bar_angle)/J");
  expect_formula(found["rates"]["momentum(bar_angle)"],
                 "J*d*bar_y_weight*sin(displacement(theta))/(J + M*d^2)");
  expect_formula(found["definitions"]["bar_y_weight"], "-M*G");
}

TEST(StateEquations, OfAFieldAreInItsOwnPorts) {
  const auto found =
      states_of(bond_graph(R"x(<param name="a"/> <param name="b"/> <param name="c"/> <Se name="U"/>
      <C name="K" stiffness="a, b; b, c"/> <R name="A" value="2"/> <R name="B" value="3"/> <junction name="i" type="1"/> <junction name="j" type="1"/>)x",
                           "U>i i>A i>K j>K j>B"));
  EXPECT_EQ(found["states"].dump(), R"x(["displacement(K)","displacement(K, 2)"])x");
  expect_formula(found["A"][0][1], "-b/A");
  expect_formula(found["A"][1][1], "-c/B");
}

}  // namespace
}  // namespace galvo::test
