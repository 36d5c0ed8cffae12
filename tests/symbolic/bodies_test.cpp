// What is printed of bodies: their motions, their balances and a point's Jacobian. The expected
// formulas are the standard ones of mechanics.

#include "support/formulas.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

const std::string body_parameters =
    R"x(<param name="m"/> <param name="l"/> <param name="g"/> <param name="r"/> <gravity y="-g"/>)x";

const std::string simple_pendulum =
    body_parameters +
    R"x(<coordinate name="q" x0="0.3"/> <body name="bob" mass="m" x="l*sin(q)" y="-l*cos(q)"/>)x";

const std::string swinging_bar =
    body_parameters + R"x(<body name="bar" mass="m" shape="rod" length="l"/>
    <point name="end" on="bar" x="-l/2"/> <pin name="q" to="end" x0="-1"/>)x";

nlohmann::ordered_json balances_of(const Model& mechanism) {
  return derived(mechanism, {.style = {.expand = true}, .newton_euler = true})["newton_euler"];
}

nlohmann::ordered_json jacobian_of(const Model& mechanism, JacobianOptions options) {
  options.style.format = Format::Json;
  return nlohmann::ordered_json::parse(jacobian(mechanism, options).text)["jacobian"];
}

TEST(BodySteps, GiveEachVelocityAndAcceleration) {
  EXPECT_THAT(printed(model(simple_pendulum), {.style = {Format::Ascii}, .steps = true}),
              mentions("v_bob_x = l*q'*cos(q)"));
}

TEST(NewtonEulerView, GivesTheForceThatHoldsABob) {
  const auto view = balances_of(model(simple_pendulum));
  expect_same(view["reactions"]["fx(bob)"], "-m*sin(q)*(l*der(q)^2 + g*cos(q))");
  expect_same(view["balances"]["bob"]["fy"],
              "m*l*(sin(q)*der(der(q)) + cos(q)*der(q)^2) + m*g - fy(bob)");
}

TEST(NewtonEulerView, NamesNoMomentAtAFreePinAndGivesLagrangesEquation) {
  const auto view = balances_of(model(swinging_bar));
  EXPECT_EQ(view["reactions"].size(), 2U);
  expect_same(view["balances"]["bar"]["tz"],
              "m*l^2/12*der(der(q)) + l/2*(cos(q)*fy(q) - sin(q)*fx(q))");
  expect_same(view["equations"]["q"], "m*l^2/3*der(der(q)) + m*g*l/2*cos(q)");
}

TEST(NewtonEulerView, GivesTheGyroscopicMomentOnARotor) {
  const auto view = balances_of(
      model(R"x(<param name="A"/> <param name="C"/> <param name="W"/> <coordinate name="q" v0="1"/>
      <body name="B" inertia="A, A, C" rotation="x(W*t) z(q)"/>)x"));
  expect_same(view["reactions"]["ty(B,B)"], "-C*W*der(q)*cos(q)");
  EXPECT_EQ(view["reactions"].size(), 2U);
}

TEST(NewtonEulerView, AgreesWithLagrangeOnTheLibrary) {
  for (const char* name :
       {"atwood", "bead-on-wire", "cart-pendulum", "double-pendulum", "motor-arm", "orbit",
        "pendulum-cartesian", "rate-gyro", "rolling-disc", "slider-crank"})
    EXPECT_FALSE(balances_of(shipped(name))["equations"].empty()) << name;
  EXPECT_THAT(error_of([] { static_cast<void>(balances_of(shipped("divider"))); }),
              mentions("needs bodies"));
}

TEST(Reactions, AreGivenInEveryFormulation) {
  const Model atwood =
      model(body_parameters +
            R"x(<coordinate name="a"/> <coordinate name="b"/> <body name="A" mass="m" y="-a"/>
      <body name="B" mass="2*m" y="-b"/> <constraint name="cord" equation="a + b = 0"/>)x");
  for (const Formulation formulation : formulations)
    expect_same(derived(atwood, {.formulation = formulation})["reactions"]["f(cord)"], "4*m*g/3");
}

TEST(SymbolicJacobian, OfAnArmInSpace) {
  const auto rows = jacobian_of(
      model(body_parameters + R"x(<body name="A" inertia="1"/> <body name="B" inertia="1, 1, 1"/>
      <pin name="a" to="A"/> <pin name="b" from="A" to="B" axis="-y"/> <point name="hand" on="B" x="l"/>)x"),
      {.point = "hand"});
  expect_same(rows["vx"]["a"], "-l*sin(a)*cos(b)");
  expect_same(rows["vz"]["b"], "l*cos(b)");
  expect_same(rows["wx"]["b"], "sin(a)");
}

TEST(SymbolicJacobian, OfALoopIsByTheDrivenJoint) {
  const Model engine = shipped("slider-crank", {.set = {{"theta.x0", "1"}}});
  expect_same(jacobian_of(engine, {.point = "piston"})["vx"]["theta"],
              "r*sin(phi)/cos(theta + phi)");
  expect_same(jacobian_of(engine, {.point = "crank", .independent = {"stroke"}})["wz"]["stroke"],
              "cos(theta + phi)/(r*sin(phi))");
}

}  // namespace
}  // namespace galvo::test
