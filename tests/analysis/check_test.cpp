#include "support/models.hpp"

namespace galvo::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Check, CountsAMeterOnACurrentSource) {
  const auto found = check(model(R"x(
      <current-source name="I" nodes="a"/> <inductor name="L" nodes="a b" value="1"/>
      <galvanometer name="G" nodes="b 0 c 0" value="1"/> <inertia name="J" nodes="c" value="1"/>
      <torsion-spring name="k" nodes="c 0" value="1"/>)x"));
  EXPECT_THAT(found.nodes, ElementsAre(Pair("electrical", 2), Pair("rotational", 1)));
  EXPECT_EQ(found.parts.at("inductor"), 1U);
  EXPECT_EQ(found.degrees_of_freedom, 1U);
  EXPECT_EQ(found.stores, 3U);
  EXPECT_THAT(found.dependent_stores, ElementsAre("L"));
}

TEST(Check, FindsAStoreThatAGearMakesDependent) {
  const auto found = check(model(R"x(
      <inertia name="J1" nodes="a" value="1"/> <gear name="G" nodes="a 0 b 0" value="3"/> <inertia name="J2" nodes="b" value="1"/>)x"));
  EXPECT_EQ(found.degrees_of_freedom, 1U);
  EXPECT_THAT(found.dependent_stores, ElementsAre("J2"));
}

TEST(Check, FindsTheCapacitorThatClosesALoop) {
  const auto found = check(model(R"x(
      <voltage-source name="V" nodes="a 0"/> <capacitor name="C1" nodes="a b" value="1"/>
      <capacitor name="C2" nodes="b 0" value="1"/> <inductor name="L" nodes="b 0" value="1"/>)x"));
  EXPECT_EQ(found.degrees_of_freedom, 2U);
  EXPECT_THAT(found.dependent_stores, ElementsAre("C2"));
}

TEST(IllPosed, ALoopOfVoltageSourcesNamesEachPartInIt) {
  EXPECT_THAT(refusal(R"x(
      <voltage-source name="V1" nodes="a 0" value="1"/> <resistor name="wire" nodes="a b" value="0"/>
      <voltage-source name="V2" nodes="b 0" value="1"/> <resistor name="R" nodes="b 0" value="1"/>)x"),
              mentions("'V1', 'wire' and 'V2' form a loop"));
}

TEST(IllPosed, TwoMotionsOfOneNodeAreNamed) {
  EXPECT_THAT(
      refusal(
          R"x(<motion-source name="A" nodes="n" position="t"/> <motion-source name="B" nodes="n" velocity="1"/>)x"),
      mentions("'A' and 'B' impose the same motion"));
}

TEST(IllPosed, ACutSetOfCurrentSourcesIsNamed) {
  EXPECT_THAT(refusal(R"x(
      <current-source name="I1" nodes="0 a" value="1"/> <resistor name="R" nodes="a b" value="1"/>
      <current-source name="I2" nodes="b 0" value="1"/>)x"),
              mentions("'I1' and 'I2'", "no path"));
}

TEST(IllPosed, AForceOnNothingIsNamed) {
  EXPECT_THAT(refusal(R"x(<torque-source name="drive" nodes="hub" value="1"/>)x"),
              mentions("'drive' acts on nothing", "'hub'"));
}

TEST(IllPosed, MixedDomainsNameBothParts) {
  EXPECT_THAT(
      refusal(
          R"x(<inertia name="J" nodes="a" value="1"/> <spring name="k" nodes="a 0" value="1"/>)x"),
      mentions("spring 'k'", "inertia 'J'", "rotational", "<torsion-spring>"));
  EXPECT_THAT(
      refusal(R"x(<inertia name="J" nodes="a" value="1"/> <mass name="m" nodes="b" value="1"/>
                          <inerter name="b" nodes="a b" value="1"/>)x"),
      mentions("mass 'm'", "inertia 'J'"));
}

TEST(IllPosed, ACouplingAboveOneIsNotPassive) {
  EXPECT_THAT(
      refusal(
          R"x(<inductor name="L1" nodes="a 0" value="1"/> <inductor name="L2" nodes="b 0" value="1"/>
                          <mutual-inductance name="K" inductors="L1 L2" k="1.01"/>)x"),
      mentions("'K'", "not passive"));
}

TEST(IllPosed, TheMatrixNamesWhatTheGraphCannot) {
  EXPECT_THAT(refusal(R"x(
      <voltage-source name="V1" nodes="a 0" value="1"/> <transformer name="T" nodes="a 0 b 0" value="3"/>
      <voltage-source name="V2" nodes="b 0" value="1"/>
      <voltage-source name="other" nodes="c 0" value="1"/> <resistor name="R" nodes="c 0" value="1"/>)x"),
              testing::AllOf(mentions("no unique solution", "'V1'", "'T'", "'V2'"),
                             testing::Not(mentions("'other'"))));
}

TEST(IllPosed, AControlledSourceMayStandInForAResistor) {
  EXPECT_NEAR(
      steady_value(
          R"x(<current-source name="I" nodes="a" value="6"/> <current-source name="G" nodes="a 0" value="2*v(a)"/>)x",
          "v(a)"),
      3, 1e-14);
}

TEST(Suspect, DanglingNodesNegativeValuesAndIslandsGetARemark) {
  const auto text = text_of(model(R"x(
      <voltage-source name="V" nodes="input 0" value="1"/> <resistor name="R" nodes="input 0" value="-1"/>
      <resistor name="R2" nodes="Input 0" value="1"/>
      <resistor name="A" nodes="p q" value="1"/> <resistor name="B" nodes="p q" value="1"/>)x")
                                .diagnostics());
  EXPECT_THAT(text, mentions("resistance is negative", "node 'Input' dangles",
                             "did you mean 'input'", "node 'p' to ground"));
}

}  // namespace
}  // namespace galvo::test
