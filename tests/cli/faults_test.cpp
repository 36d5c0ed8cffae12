// What the machine and the user's slips can do to a run.

#include <fmt/format.h>

#include "support/command_line.hpp"

namespace galvo::test {
namespace {

class Faults : public CommandLine {
 protected:
  /// Each writes over 2,000 bytes, to a file of this ending.
  static constexpr std::array<std::pair<const char*, const char*>, 8> writers = {
      {{"simulate tank.xml --stop 9", "csv"},
       {"simulate tank.xml --stop 9", "svg"},
       {"ac rc.xml --from 1 --to 1k", "png"},
       {"draw rc.xml", "svg"},
       {"report rc.xml", "html"},
       {"equations \"$N\"/double-pendulum.xml --steps", "tex"},
       {"convert \"$N\"/line.xml --to spice", "cir"},
       {"schema", "xsd"}}};

  std::vector<std::string> leftovers() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.path().extension() == ".tmp") names.push_back(entry.path().filename());
    }
    return names;
  }

  /// A sanitizer reserves far more memory than any cap allows.
  bool can_cap_memory() { return shell("ulimit -v 1000000; $G --version") == 0; }
};

TEST_F(Faults, AFullDiskIsNamedAndTheEarlierFileKept) {
  for (const auto& [job, ending] : writers) {
    const std::string file = std::string("kept.") + ending;
    folder.write(file, "earlier");
    EXPECT_EQ(shell("ulimit -f 2; $G " + std::string(job) + " -o " + file), 2) << job;
    EXPECT_THAT(err, mentions("cannot write", file, "make room")) << job;
    EXPECT_EQ(folder.read(file), "earlier") << job;
  }
  EXPECT_THAT(leftovers(), testing::IsEmpty());
}

TEST_F(Faults, AFullStandardOutputIsNoSuccess) {
  for (const std::string job :
       {"simulate tank.xml --stop 9", "steady rc.xml", "check rc.xml", "modes tank.xml",
        "equations rc.xml", "draw rc.xml", "convert rc.xml --to dual", "parts", "--help",
        "kinematics \"$N\"/two-link-arm.xml --point hand", "statespace rc.xml",
        "simulate tank.xml --stop 9 --measure 'max(v(a))'"}) {
    EXPECT_EQ(shell("$G " + job + " >/dev/full"), 2) << job;
    EXPECT_THAT(err, mentions("cannot write")) << job;
  }
}

TEST_F(Faults, AClosedPipeEndsTheRunQuietly) {
  EXPECT_EQ(shell("$G simulate tank.xml --stop 9 --points 1e6 --probe 'v(a)' | head -n 1"), 0);
  EXPECT_EQ(out, "t,v(a)\n");
  EXPECT_EQ(err, "");
}

TEST_F(Faults, AMissingFolderIsNamed) {
  for (const auto& [job, ending] : writers) {
    EXPECT_EQ(shell("$G " + std::string(job) + " -o nowhere/x." + ending), 2) << job;
    EXPECT_THAT(err, mentions("make the folder 'nowhere'")) << job;
  }
}

TEST_F(Faults, AKillInMidWriteKeepsTheEarlierFile) {
  // It is killed once it has a file of this folder open, and has written to it.
  EXPECT_EQ(shell(R"x($G simulate tank.xml --stop 9 --points 3e6 -o old.csv & run=$!
      until [ -n "$(find -L /proc/$run/fd -size +64k |
                    xargs -r readlink | grep "^$PWD")" ]; do kill -0 $run || exit 9; done
      kill -9 $run; wait $run)x"),
            137);
  EXPECT_EQ(folder.read("old.csv"), "earlier");
}

TEST_F(Faults, NoInputIsWrittenOver) {
  folder.write("data.csv", "t,out\n0,3\n1,3\n");
  folder.write("uses.xml",
               R"x(<netlist><include file="rc.xml"/> <table name="push" file="data.csv"/>
      <probe name="f" value="push(t)"/> <transient stop="1"/></netlist>)x");
  const std::string before = folder.read("rc.xml");
  ASSERT_EQ(shell("ln -s rc.xml soft.xml && ln rc.xml hard.xml"), 0);
  for (const std::string job :
       {"convert rc.xml --to dual -o rc.xml", "convert rc.xml --to dual -o ./soft.xml",
        "convert rc.xml --to dual -o hard.xml", "convert uses.xml --to netlist -o rc.xml",
        "simulate uses.xml -o data.csv", "fit rc.xml --data data.csv --free R -o data.csv"}) {
    EXPECT_EQ(shell("$G " + job), 2) << job;
    EXPECT_THAT(err, mentions("own files")) << job;
  }
  EXPECT_EQ(folder.read("rc.xml"), before);
  EXPECT_EQ(folder.read("data.csv"), "t,out\n0,3\n1,3\n");
}

TEST_F(Faults, InputPastALimitIsRefusedInLittleMemory) {
  if (!can_cap_memory()) GTEST_SKIP() << "this build cannot run under a cap";
  const auto times = [](const std::string& text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  const auto valued = [](const std::string& value) {
    return R"(<netlist><resistor name="R" nodes="a 0" value=")" + value + "\"/></netlist>";
  };
  std::string doubling = "doubling\n.subckt s0 a\nR1 a 0 1\n.ends\n";
  std::string calls = "calls\n.func f0(x) {x}\n";
  std::string chain = "<netlist>";
  for (int k = 1; k <= 600; ++k) {
    chain += fmt::format(R"(<param name="p{}" value="p{}"/>)", k - 1, k);
    if (k > 40) continue;
    doubling += fmt::format(".subckt s{0} a\nX1 a s{1}\nX2 a s{1}\n.ends\n", k, k - 1);
    calls += fmt::format(".func f{0}(x) {{f{1}(x)+f{1}(x)}}\n", k, k - 1);
  }
  const std::string repeat = R"(<repeat index="k" from="1" to="5000">)";
  for (
      const std::string& text :
      {"<netlist>" + repeat + R"(<repeat index="j" from="1" to="5000">
            <resistor name="R{k}_{j}" nodes="a 0" value="1"/></repeat></repeat></netlist>)",
       "<netlist>" + times(repeat, 200) + times("</repeat>", 200) + "</netlist>",
       valued(times("(", 9000) + "1" + times(")", 9000)), valued(times("1+", 90'000) + "1"),
       valued("max(" + times("1,", 2000) + "1)"), doubling + "X1 n s40\n",
       calls + "R1 a 0 {f40(1)}\n",
       std::string("wave\nV1 a 0 PWL REPEAT FOR 1e9 (0 0 1 1) ENDREPEAT\n"),
       chain +
           R"(<param name="p600" value="1"/><resistor name="R" nodes="a 0" value="p0"/></netlist>)"}) {
    folder.write("large", text);
    EXPECT_EQ(shell("ulimit -v 1000000; ulimit -t 10; $G check large"), 2) << text.substr(0, 200);
    EXPECT_THAT(err, mentions("large:")) << text.substr(0, 200);
  }
  for (const std::string job :
       {"check huge", "simulate tank.xml --stop 1 --points 2e9", "simulate tank.xml --stop 1e31",
        "simulate rc.xml --stop 1e3 --set 'V=pulse(0, 1, 0, 0, 0, 1n, 2n)'",
        "ac rc.xml --from 1 --to 2 --points 2e7", "ladder butterworth --order 101 --lowpass 1",
        "sweep rc.xml --vary R=1:2:2000 --vary R2=1:2:2000 --measure 'steady(out)'",
        "modes \"$N\"/line.xml --set N=600", "equations \"$N\"/line.xml --set N=600",
        "draw \"$N\"/line.xml --set N=600 --open"}) {
    EXPECT_EQ(shell("truncate -s 3G huge; ulimit -v 1000000; ulimit -t 10; $G " + job), 2)
        << job << err;
  }
}

TEST_F(Faults, EntitiesAreNeverExpanded) {
  folder.write("secret", "12345");
  folder.write("entity.xml", R"(<!DOCTYPE netlist [<!ENTITY e SYSTEM "secret"><!ENTITY two "2">]>
      <netlist title="&e;"><resistor name="R" nodes="a 0" value="&two;"/></netlist>)");
  EXPECT_EQ(shell("$G check entity.xml"), 2);
  EXPECT_THAT(out + err, testing::Not(mentions("12345")));
}

}  // namespace
}  // namespace galvo::test
