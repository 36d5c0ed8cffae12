#include "lagrangian/assemble.hpp"
#include "support/command_line.hpp"

namespace galvo::test {
namespace {

TEST(StartStages, HaveTheUnknownsOfTheRunWhereASwitchMakesNoDifference) {
  const Model idle = model(R"x(
      <voltage-source name="V" nodes="a 0" value="pulse(0, 1, 1, 0.1, 0.1, 1, 3)"/>
      <switch name="S" nodes="a b" closed="v(b) > 0.6" opens="v(a) &lt; 0.4" closed0="0" on="0" off="0"/>
      <resistor name="R" nodes="b 0" value="1"/> <transient stop="3" start="steady"/>)x");
  const Dae run = assemble(idle.network(), {.stage = Stage::Run});
  const Dae start = assemble(idle.network(), {.stage = Stage::Start});
  EXPECT_EQ(start.size(), run.size());
  EXPECT_EQ(start.modes, run.modes);
}

}  // namespace
}  // namespace galvo::test
