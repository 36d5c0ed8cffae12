#include "support/command_line.hpp"

namespace galvo::test {
namespace {

TEST_F(CommandLine, WritesCsvToAPipe) {
  EXPECT_EQ(shell("$G steady rc.xml --set R=5"), 0);
  EXPECT_EQ(out, "out\n1.5\n");
  EXPECT_EQ(shell("$G simulate rc.xml --stop 2ms --points 3 --probe 'y=v(in)'"), 0);
  EXPECT_EQ(out, "t,y\n0,4\n0.001,4\n0.002,4\n");
}

TEST_F(CommandLine, AHeaderStaysText) {
  EXPECT_EQ(shell("$G steady rc.xml --probe 'v(in, a)' --probe '@sum=v(a)'"), 0);
  EXPECT_EQ(out, "\"v(in, a)\",'@sum\n1,3\n");
}

TEST_F(CommandLine, ShowsASummaryOnATerminal) {
  EXPECT_EQ(shell("script -qec \"$G simulate rc.xml --stop 1\" /dev/null"), 0);
  EXPECT_THAT(out, mentions("minimum", "3 V", "4 J supplied", "Error:"));
}

TEST_F(CommandLine, CheckWritesJson) {
  EXPECT_EQ(shell("$G check tank.xml -o found.json"), 0);
  EXPECT_THAT(folder.read("found.json"), mentions("\"degrees_of_freedom\": 1", "\"stores\": 2"));
}

TEST_F(CommandLine, BadUsageExitsWithTwo) {
  for (const std::string arguments :
       {"", "frobnicate", "simulate", "simulate rc.xml", "simulate rc.xml --stop 1V",
        "simulate no.xml", "steady rc.xml --set R", "steady rc.xml -o rc.xml",
        "steady rc.xml -o no/x.csv", "ac rc.xml", "steady rc.xml -o x.pdf",
        "simulate rc.xml --stop 1 --points 1e12"}) {
    EXPECT_EQ(shell("$G " + arguments), 2) << arguments;
    EXPECT_FALSE(err.empty()) << arguments;
  }
}

TEST_F(CommandLine, AFailureLeavesTheEarlierOutputWhole) {
  EXPECT_EQ(shell("$G simulate rc.xml --stop 2 --set 'V=sqrt(1 - t)' -o old.csv"), 1);
  EXPECT_EQ(shell("ulimit -f 4; $G simulate tank.xml --stop 1 -o old.csv"), 2);
  EXPECT_THAT(err, mentions("cannot write 'old.csv'"));
  EXPECT_EQ(shell("timeout -s INT 0.2 $G simulate tank.xml --stop 1e6 -o old.csv"), 124);
  EXPECT_EQ(folder.read("old.csv"), "earlier");
  EXPECT_EQ(shell("ls -A | grep tmp"), 1);
}

TEST_F(CommandLine, AResultThatIsNotSureIsWrittenAndExitsWithThree) {
  EXPECT_EQ(shell("$G steady tank.xml --set C=-1 -o old.csv"), 3);
  EXPECT_THAT(folder.read("old.csv"), testing::StartsWith("v(a),"));
}

// `serve` runs until it is stopped, and has tests of its own.
TEST_F(CommandLine, EveryExampleInTheHelpRuns) {
  EXPECT_EQ(shell("ln -s '" GALVO_ROOT "/netlists' . && for c in '' $($G --help | sed -n "
                  "'/^Subcommands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'); do "
                  "$G $c --help; done | sed -n '/galvo serve/d; s/^  galvo /$G /p' >examples && "
                  "G=$G sh -e examples >/dev/null && wc -l <examples"),
            0)
      << err;
  EXPECT_GT(std::stoi(out), 10);
}

}  // namespace
}  // namespace galvo::test
