// A circuit of transistors is drawn as its steady currents flow.

#include <fmt/format.h>

#include <random>

#include "support/models.hpp"
#include "support/reading.hpp"

namespace galvo::test {
namespace {

using namespace picture;
using testing::IsEmpty;

const std::string supply = R"(<voltage-source name="VCC" nodes="vcc 0" value="12"/>)";
const std::string second_supply = R"(<voltage-source name="VEE" nodes="vee 0" value="-12"/>)";

Picture legible_picture(const std::string& elements) {
  const Model shown = model(elements);
  const drawing::Schematic drawn = drawing::schematic(shown.network());
  EXPECT_THAT(clashes(drawn.picture), IsEmpty()) << elements;
  EXPECT_THAT(miswirings(shown.network(), drawn), IsEmpty()) << elements;
  return drawn.picture;
}

/// From the top down. A transistor's symbol has its channel at one side.
void expect_column(const Picture& picture, const std::vector<std::string>& names) {
  for (std::size_t k = 1; k < names.size(); ++k) {
    const Box upper = box_of(picture, names[k - 1]);
    const Box lower = box_of(picture, names[k]);
    EXPECT_LT(upper.bottom, lower.top) << names[k];
    EXPECT_LE(std::max(upper.left, lower.left), std::min(upper.right, lower.right)) << names[k];
  }
}

TEST(TransistorPictures, AStageRunsFromItsInputToItsLoadBetweenTheRails) {
  const Picture picture = legible_picture(supply + R"x(
      <resistor name="RL" nodes="out 0" value="1"/> <capacitor name="C2" nodes="c out" value="1"/>
      <npn name="Q" nodes="c b e"/> <resistor name="RC" nodes="c vcc" value="1"/> <resistor name="RE" nodes="0 e" value="1"/>
      <resistor name="R1" nodes="vcc b" value="1"/> <resistor name="R2" nodes="b 0" value="1"/>
      <capacitor name="C1" nodes="in b" value="1"/> <voltage-source name="Vs" nodes="in 0" value="sin(t / 1 s)"/>)x");
  expect_column(picture, {"RC", "Q", "RE"});
  expect_column(picture, {"R1", "R2"});
  const std::array across = {"Vs", "C1", "R1", "Q", "C2", "RL"};
  for (std::size_t k = 1; k < across.size(); ++k)
    EXPECT_LT(box_of(picture, across.at(k - 1)).right, box_of(picture, across.at(k)).left)
        << across.at(k);
}

TEST(TransistorPictures, AComplementaryPairStandsInOneColumn) {
  const std::string ends =
      R"x(<voltage-source name="Vs" nodes="in 0" value="sin(t / 1 s)"/> <resistor name="RL" nodes="out 0" value="1"/>)x";
  expect_column(
      legible_picture(supply + ends +
                      R"(<nmos name="N" nodes="out in 0"/> <pmos name="P" nodes="out in vcc"/>)"),
      {"P", "N"});
  expect_column(
      legible_picture(supply + second_supply + ends +
                      R"(<pnp name="P" nodes="vee in out"/> <npn name="N" nodes="vcc in out"/>)"),
      {"N", "P"});
}

TEST(TransistorPictures, TheBasesOfAMirrorFaceEachOther) {
  const Picture picture = legible_picture(
      supply + R"(<resistor name="R1" nodes="vcc b" value="1"/> <npn name="Q1" nodes="b b 0"/>
      <npn name="Q2" nodes="out b 0"/> <resistor name="R2" nodes="vcc out" value="1"/>)");
  EXPECT_EQ(box_of(picture, "Q1").top, box_of(picture, "Q2").top);
  EXPECT_NEAR(box_of(picture, "Q1").left, box_of(picture, "R1").centre().x, 2);
  EXPECT_NEAR(box_of(picture, "Q2").right, box_of(picture, "R2").centre().x, 2);
}

TEST(TransistorPictures, OfRandomCircuitsAreLegibleAndRightlyWired) {
  const std::array nodes = {"0", "vcc", "a", "b", "c", "vee"};
  const std::array transistors = {"npn", "pnp", "nmos", "pmos", "n-jfet"};
  const std::array others = {"resistor", "capacitor", "inductor"};
  for (std::uint32_t seed = 1; seed <= setting("GALVO_NETWORKS", 150) / 10; ++seed) {
    std::minstd_rand dice(seed);
    const auto pick = [&](const auto& some) { return some.at(dice() / 7 % some.size()); };
    std::string elements = (seed % 4 == 0 ? "" : supply) + (seed % 3 == 0 ? second_supply : "");
    for (std::uint32_t k = 0; k <= seed % 3; ++k) {
      const std::array words = {pick(transistors), pick(nodes), pick(nodes), pick(nodes)};
      elements += fmt::format(R"(<{} name="Q{}" nodes="{} {} {}"/>)", words[0], k, words[1],
                              words[2], words[3]);
    }
    for (std::size_t k = 1; k < nodes.size(); ++k) {
      const char* const tag = pick(others);
      elements += fmt::format(R"(<{} name="X{}" nodes="{} {}" value="1"/>)", tag, k, nodes.at(k),
                              nodes.at(dice() / 7 % k));
    }
    static_cast<void>(legible_picture(elements));
  }
}

}  // namespace
}  // namespace galvo::test
