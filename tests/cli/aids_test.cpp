// The commands that help to write a netlist.

#include "support/command_line.hpp"

namespace galvo::test {
namespace {

using Aids = CommandLine;

TEST_F(Aids, NewWritesAStarterAndNeverOverAFile) {
  ASSERT_EQ(shell("$G new"), 0);
  EXPECT_THAT(out, mentions("quarter-car", "D'Arsonval meter"));
  EXPECT_EQ(shell("$G new loudspeaker && cmp loudspeaker.xml \"$N\"/loudspeaker.xml"), 0) << err;
  EXPECT_EQ(shell("$G new divider -o rc.xml"), 2);
  EXPECT_THAT(folder.read("rc.xml"), mentions("R2"));
  EXPECT_EQ(shell("$G new loudspeeker"), 2);
  EXPECT_THAT(err, mentions("'loudspeaker'"));
}

TEST_F(Aids, PartsGivesLawsAndUnits) {
  ASSERT_EQ(shell("$G parts"), 0);
  EXPECT_THAT(out, mentions("resistor", "voice-coil", "body"));
  ASSERT_EQ(shell("$G parts spring"), 0);
  EXPECT_THAT(out, mentions("N/m", "length", "translational"));
  EXPECT_EQ(shell("$G parts sprung"), 2);
  EXPECT_THAT(err, mentions("'spring'"));
}

TEST_F(Aids, TheSchemaTakesTheLibraryAndRefusesASlip) {
  ASSERT_EQ(shell("$G schema -o x.xsd && cmp x.xsd \"$N\"/../docs/netlist.xsd"), 0)
      << "run: galvo schema -o docs/netlist.xsd";
  if (shell("command -v xmllint") != 0) GTEST_SKIP() << "xmllint is not installed";
  EXPECT_EQ(shell("xmllint --noout --schema x.xsd \"$N\"/*.xml"), 0) << err;
  EXPECT_EQ(shell("$G convert \"$N\"/relay.xml --to bondgraph -o graph.xml && xmllint --noout "
                  "--schema x.xsd graph.xml"),
            0)
      << err;
  EXPECT_NE(shell("sed s/stroke/stoke/ graph.xml | xmllint --noout --schema x.xsd -"), 0);
  folder.write("slip.xml", R"(<netlist><resistor name="R" nodes="a 0" valeu="1"/></netlist>)");
  EXPECT_NE(shell("xmllint --noout --schema x.xsd slip.xml"), 0);
}

TEST_F(Aids, ANetlistMayNameItsSchema) {
  folder.write("named.xml", R"x(<netlist xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
      xsi:noNamespaceSchemaLocation="netlist.xsd"> <resistor name="R" nodes="a 0" value="2"/>
      <current-source name="I" nodes="0 a" value="3"/> <probe name="a" value="v(a)"/></netlist>)x");
  ASSERT_EQ(shell("$G steady named.xml"), 0) << err;
  EXPECT_EQ(out, "a\n6\n");
}

TEST_F(Aids, BashCompletesCommandsOptionsAndChoices) {
  folder.write("try", R"x(galvo() { "$G" "$@"; }
      source <(galvo completion bash)
      ask() { COMP_WORDS=(galvo "$@"); COMP_CWORD=$#; _galvo; echo "${COMPREPLY[*]}"; }
      ask sim; ask simulate x.xml --aga; ask simulate x.xml --method ra; ask new quar; ask parts inerti)x");
  ASSERT_EQ(shell("G=$G bash try"), 0) << err;
  EXPECT_EQ(out, "simulate\n--against\nradau\nquarter-car\ninertia\n");
}

TEST_F(Aids, TheManualPageHasEveryCommand) {
  ASSERT_EQ(shell("$G man"), 0);
  EXPECT_THAT(out, mentions(".TH GALVO 1", ".SS simulate", "\\-\\-stop", ".SS report"));
}

}  // namespace
}  // namespace galvo::test
