#include "support/command_line.hpp"

namespace galvo::test {
namespace {

using Convert = CommandLine;

TEST_F(Convert, TheTableGoesWhereTheModelDoesNot) {
  ASSERT_EQ(shell("$G convert rc.xml --to mechanical -o twin.xml"), 0) << err;
  EXPECT_THAT(out, mentions("damper", "Checked"));
  ASSERT_EQ(shell("$G convert rc.xml --to mechanical"), 0) << err;
  EXPECT_EQ(out, folder.read("twin.xml"));
  EXPECT_THAT(err, mentions("damper", "Checked"));
}

TEST_F(Convert, AnyCommandReadsItsBondGraph) {
  ASSERT_EQ(shell("$G convert rc.xml --to bondgraph -o g.xml >table && $G steady g.xml"), 0) << err;
  EXPECT_NEAR(std::stod(out.substr(out.find('\n'))), 4.0 * 3 / (1 + 3), 1e-12);
}

TEST_F(Convert, ARefusalLeavesTheOldFile) {
  folder.write("old.xml", "earlier");
  EXPECT_EQ(shell("$G convert \"$N\"/line-ladder.xml --to bondgraph -o old.xml"), 2);
  EXPECT_THAT(err, mentions("line-ladder.xml", "transmission-line"));
  EXPECT_EQ(folder.read("old.xml"), "earlier");
}

TEST_F(Convert, TheOriginalIsNotWrittenOver) {
  const std::string original = folder.read("rc.xml");
  EXPECT_EQ(shell("$G convert rc.xml --to dual -o rc.xml"), 2);
  EXPECT_EQ(folder.read("rc.xml"), original);
}

}  // namespace
}  // namespace galvo::test
