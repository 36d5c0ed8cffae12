#include <cmath>
#include <nlohmann/json.hpp>

#include "support/command_line.hpp"

namespace galvo::test {
namespace {

using NoiseCommand = CommandLine;

TEST_F(NoiseCommand, GivesDensitiesSharesAndMeasures) {
  const double density = std::sqrt(4 * 1.380649e-23 * 77 * 0.75);
  ASSERT_EQ(shell("$G noise rc.xml --at 1k --temperature 77K --input V --by-part"), 0) << err;
  EXPECT_THAT(out, testing::StartsWith("f,out,input_noise(out),\"noise(out, R)\""));
  EXPECT_NEAR(std::stod(out.substr(out.find("1000,") + 5)) / density, 1, 1e-12);
  ASSERT_EQ(shell("$G noise rc.xml --shares --to 100 --temperature -196.15degC"), 0) << err;
  const auto budget = nlohmann::json::parse(out);
  EXPECT_NEAR(budget["noise"]["out"].get<double>() / density, 10, 1e-6);
  EXPECT_NEAR(budget["shares"]["out"]["R2"].get<double>(), 0.25, 1e-12);
  ASSERT_EQ(shell("$G noise rc.xml --measure 'n=rms(out, 1:5)' --temperature 77"), 0) << err;
  EXPECT_NEAR(std::stod(out.substr(2)) / density, 2, 1e-6);
  EXPECT_EQ(shell("$G noise rc.xml --shares"), 1);
  EXPECT_THAT(err, mentions("infinite", "give the band an end"));
}

using FitCommand = CommandLine;

TEST_F(FitCommand, TakesEachWithAndColumnForTheFileBeforeIt) {
  folder.write("a.csv", "t,A,B\n0,9,2\n1,9,2\n");
  folder.write("b.csv", "t,A,B\n0,4,9\n1,4,9\n");
  const std::string files = "--data a.csv --column out=B --data b.csv --column out=A --with V=8";
  ASSERT_EQ(shell("$G fit rc.xml --free R " + files), 0) << err;
  EXPECT_NEAR(nlohmann::json::parse(out)["parameters"]["R"].get<double>(), 3, 1e-6);
  EXPECT_EQ(shell("$G fit rc.xml --free R --with V=1 " + files), 2);
  EXPECT_THAT(err, mentions("after its --data"));
}

}  // namespace
}  // namespace galvo::test
