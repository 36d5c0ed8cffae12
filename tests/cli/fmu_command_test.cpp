#include <cmath>

#include "convert/fmu/draft.hpp"
#include "support/command_line.hpp"

namespace galvo::test {
namespace {

using FmuCommand = CommandLine;

TEST_F(FmuCommand, TheSameModelGivesTheSameBytesWhereverItLies) {
  ASSERT_EQ(shell("$G convert \"$N\"/servo.xml --to fmu --inputs load -o a.fmu"), 0) << err;
  EXPECT_THAT(out, mentions("FMI 2", "Inputs: load", "Kp", "Checked"));
  ASSERT_EQ(shell("cp \"$N\"/servo.xml b.xml && $G convert b.xml --to fmu --inputs load"), 0)
      << err;
  EXPECT_TRUE(out == folder.read("a.fmu"));
  EXPECT_TRUE(out == export_fmu(shipped("servo"), {.inputs = {"load"}}).bytes);
}

TEST_F(FmuCommand, MistakesAreNamedAndLeaveTheOldFile) {
  folder.write("old.fmu", "earlier");
  for (const auto& [options, said] :
       {std::pair("--to fmu --inputs R", "resistor 'R' is not a source"),
        std::pair("--to fmu --fmi 1", "2 or 3"), std::pair("--to fmu --reflect", "--inputs"),
        std::pair("--to fmu --stop 0", "stop time"), std::pair("--to dual --fmi 3", "--to fmu")}) {
    EXPECT_EQ(shell(std::string("$G convert rc.xml -o old.fmu ") + options), 2) << options;
    EXPECT_THAT(err, mentions(said));
  }
  EXPECT_EQ(folder.read("old.fmu"), "earlier");
  EXPECT_EQ(shell("$G convert rc.xml --to fmu -o rc.zip"), 2);
}

TEST_F(FmuCommand, AModelThatCannotBeCheckedIsNotSure) {
  folder.write("away.xml", R"x(<netlist>
      <capacitor name="C" nodes="a 0" value="1" v0="1"/>
      <current-source name="I" nodes="a" value="v(a)^2 * 1 A/V^2"/>
      <probe name="v" value="v(a)"/><transient stop="2 s"/></netlist>)x");
  EXPECT_EQ(shell("$G convert away.xml --to fmu -o away.fmu"), 3);
  EXPECT_THAT(err, mentions("not sure of the FMU"));
  EXPECT_EQ(shell("$G convert away.xml --to fmu --stop 0.5s -o away.fmu"), 0) << err;
}

TEST_F(FmuCommand, TheRangesOfThreeCouplingsHoldTogether) {
  const std::string coils = R"x(
      <inductor name="A" nodes="a 0" value="1" i0="1"/> <resistor name="Ra" nodes="a 0" value="1"/>
      <inductor name="B" nodes="b 0" value="1"/> <resistor name="Rb" nodes="b 0" value="1"/>
      <inductor name="C" nodes="c 0" value="1"/> <resistor name="Rc" nodes="c 0" value="1"/>
      <mutual-inductance name="K1" inductors="A B" k="0.3"/>
      <mutual-inductance name="K2" inductors="A C" k="0.3"/>
      <mutual-inductance name="K3" inductors="B C" k="0.1"/> <transient stop="1"/>)x";
  const fmu::Draft draft = fmu::compile_model(model(coils).network(), {}, 1, {});
  std::vector<double> highest;
  for (const fmu::ModelVariable& each : draft.model.variables) {
    if (!each.name.ends_with(".k")) continue;
    highest.push_back(each.most);
    EXPECT_GT(each.most, 1.5 * each.start) << each.name << " has no room left";
  }
  ASSERT_EQ(highest.size(), 3);
  // With the third at zero, two couplings are passive if their squares sum to less than 1.
  for (std::size_t k = 0; k < 3; ++k) {
    EXPECT_LT(std::hypot(highest[k], highest[(k + 1) % 3]), 1.001);
  }
}

}  // namespace
}  // namespace galvo::test
