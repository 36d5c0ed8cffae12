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

}  // namespace
}  // namespace galvo::test
