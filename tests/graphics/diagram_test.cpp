// A schematic is read back from its shapes, as a person would read it.

#include "graphics/schematic/diagram.hpp"

#include <sstream>

#include "convert/proof.hpp"
#include "support/models.hpp"
#include "support/random_network.hpp"
#include "support/reading.hpp"

namespace galvo::test {
namespace {

using namespace picture;
using testing::ElementsAre;
using testing::IsEmpty;

void expect_legible(const Model& shown, const std::string& context,
                    const drawing::Look& look = {}) {
  const drawing::Schematic drawn = drawing::schematic(shown.network(), look);
  EXPECT_THAT(clashes(drawn.picture), IsEmpty()) << context;
  EXPECT_THAT(miswirings(shown.network(), drawn), IsEmpty()) << context;
}

Model converter(const std::string& name) {
  return load(std::filesystem::path(GALVO_ROOT) / "tools/bench/decks" / (name + ".cir"));
}

Picture picture_of(const Model& shown, const drawing::Look& look = {}) {
  return drawing::schematic(shown.network(), look).picture;
}

Point label_at(const Picture& picture, const std::string& name) {
  for (const Shape& shape : picture.shapes) {
    const auto* words = std::get_if<Text>(&shape.form);
    if (words != nullptr && words->text == name) return words->at;
  }
  ADD_FAILURE() << "no label " << name;
  return {};
}

TEST(Schematics, OfTheLibraryAreLegibleAndRightlyWired) {
  for (const std::string& name : examples()) {
    const Model shown = parse(example(name));
    expect_legible(shown, name);
    expect_legible(shown, name + ", open", {.open = true, .symbols = true});
  }
}

TEST(Schematics, ShowEachSignalWithItsFormulaAndWhatItReads) {
  const Picture picture = picture_of(parse(example("servo")));
  EXPECT_THAT(words_of(picture, "error"), testing::IsSupersetOf({"x(shaft)", "v(set)", "error"}));
  EXPECT_THAT(words_of(picture, "C"), testing::IsSupersetOf({"pid", "C.out"}));
}

TEST(Schematics, OfConvertersAreLegibleAndRightlyWired) {
  for (const char* name : {"boost-ccm", "buck-sync", "buck-pwm-loop", "bridge1-choke-input",
                           "bridge3-grounded", "dickson", "flyback-dcm", "fullbridge-xfmr",
                           "inverter3-motor", "llc-above", "mains-psu-1n4007", "sepic-dcm"})
    expect_legible(converter(name), name);
}

TEST(Schematics, ABridgeHasLegsAndItsCoilsStandTogether) {
  const Picture picture = picture_of(converter("mains-psu-1n4007"));
  const auto at = [&](const char* name) { return box_of(picture, name).centre(); };
  for (const auto& [upper, lower] : {std::pair("D1", "D3"), std::pair("D2", "D4")}) {
    EXPECT_EQ(at(upper).x, at(lower).x);
    EXPECT_LT(at(upper).y, at(lower).y);
  }
  EXPECT_EQ(at("D1").y, at("D2").y);
  EXPECT_EQ(at("L1").y, at("L2").y);
  EXPECT_LT(at("L1").x, at("K1").x);
  EXPECT_LT(at("K1").x, at("L2").x);
  EXPECT_LT(at("L2").x - at("L1").x, 60);
  EXPECT_GT(at("R1").x, std::max(at("D1").x, at("D2").x));
  EXPECT_TRUE(box_of(picture, "D1.RS").empty());
  EXPECT_THAT(words_of(picture, "V1"), ElementsAre("V1", "±325 V, 50 Hz"));
}

TEST(Schematics, ASwitchShowsItsControlAndASourceItsWaveform) {
  const Picture picture = picture_of(converter("buck-sync"));
  EXPECT_THAT(words_of(picture, "S2"), ElementsAre("S2", "v(h) > 0.5"));
  EXPECT_THAT(words_of(picture, "Vh"), ElementsAre("Vh", "0 to 1 V, 100 kHz"));
  const Model decaying =
      model(R"x(<voltage-source name="V" nodes="a 0" value="exp(-t / 1 s) * sin(t / 1 ms)"/>
      <resistor name="R" nodes="a 0" value="1"/>)x");
  EXPECT_THAT(words_of(picture_of(decaying), "V"), ElementsAre("V", "v(t)"));
}

TEST(Schematics, ValuesCanBeSymbols) {
  const Picture picture = picture_of(
      model(R"(<param name="omega_0" value="5"/> <voltage-source name="V" nodes="a 0" value="1"/>
      <resistor name="R1" nodes="a 0" value="omega_0"/>)"),
      {.symbols = true});
  EXPECT_THAT(words_of(picture, "V"), ElementsAre("V"));
  EXPECT_THAT(words_of(picture, "R1"), ElementsAre("R₁", "ω₀"));
}

TEST(Schematics, ARepeatIsFoldedAndAnInstanceClosedUnlessAsked) {
  const Picture folded = picture_of(shipped("line", {.set = {{"N", 1000}}}));
  EXPECT_THAT(words_of(folded),
              testing::IsSupersetOf({"S1", "S2", "997 more", "S1000", "section"}));
  EXPECT_LT(folded.bounds().width(), 5 * folded.bounds().height());
  const Picture open = picture_of(shipped("line"), {.open = true});
  EXPECT_FALSE(box_of(open, "S25.series").empty());
  EXPECT_LT(open.bounds().width(), 1400);
}

TEST(Schematics, ATurnThatIsTappedIsNotFoldedAway) {
  const Model tapped = model(
      R"(<voltage-source name="V" nodes="n0 0" value="1"/> <resistor name="tap" nodes="n10 0" value="1"/>
      <repeat index="k" from="1" to="20"> <resistor name="R{k}" nodes="n{k - 1} n{k}" value="1"/>
      <capacitor name="C{k}" nodes="n{k} 0" value="1"/> </repeat>)");
  expect_legible(tapped, "tapped");
  EXPECT_THAT(words_of(picture_of(tapped)),
              testing::IsSupersetOf({"R2", "7 more", "R10", "R11", "8 more", "R20", "tap"}));
}

TEST(Schematics, OfBoxesAndCouplingsAreLegibleAndRightlyWired) {
  for (
      const char* elements : {
          R"(<include library="real-transformer relay"/> <voltage-source name="V" nodes="in 0" value="1"/>
         <instance name="T" of="real-transformer" nodes="in 0 a b"/> <resistor name="R" nodes="a b" value="1"/>
         <instance name="K" of="relay" nodes="a b in on off"/> <resistor name="R1" nodes="on 0" value="1"/>
         <resistor name="R2" nodes="off m" value="1"/> <resistor name="R3" nodes="m out" value="1"/> <op-amp name="U" nodes="0 m out 0"/>)",
          R"(<torque-source name="T" nodes="a" value="1"/> <inertia name="J" nodes="a" value="1"/> <gear name="G" nodes="a 0 b 0" value="3"/>
         <torsion-spring name="k" nodes="b c" value="1"/> <inertia name="J2" nodes="c" value="1"/> <rack name="P" nodes="d 0 c 0" value="1"/>
         <mass name="m" nodes="d" value="1"/> <lever name="L" nodes="d 0 e 0" value="-2"/> <damper name="c" nodes="e 0" value="1"/>)",
          R"(<voltage-source name="V" nodes="in 0" value="1"/> <resistor name="R" nodes="in a" value="1"/>
         <gyrator name="G" nodes="a 0 b 0" value="1"/> <capacitor name="C" nodes="b 0" value="1"/>)"})
    expect_legible(model(elements), elements);
}

TEST(Schematics, EachPartIsAGroupOfTheSvg) {
  EXPECT_THAT(draw(shipped("loudspeaker")),
              mentions("<g data-part=\"Re\">", "<g data-part=\"Bl\">", "<g data-part=\"Mms\">"));
}

TEST(Schematics, OfRandomNetworksAreLegibleAndRightlyWired) {
  int drawn = 0;
  for (std::uint32_t seed = 0; seed < setting("GALVO_NETWORKS", 150); ++seed) {
    const std::string elements = random_network(seed, 2).elements;
    try {
      expect_legible(model(elements), elements);
      ++drawn;
    } catch (const InputError&) {
      continue;
    }
  }
  EXPECT_GT(drawn, 50);
}

TEST(Schematics, OfAmplifiersAreLegibleAndRightlyWired) {
  for (
      const char* deck :
      {R"(<resistor name="R1" nodes="in m" value="1k"/> <resistor name="R2" nodes="m out" value="9k"/>
           <capacitor name="C" nodes="m out" value="1n"/> <op-amp name="U" nodes="0 m out 0"/>)",
       R"(<resistor name="R1" nodes="m 0" value="1k"/> <resistor name="R2" nodes="m out" value="9k"/>
           <op-amp name="U" nodes="in m out 0"/>)",
       R"(<resistor name="R1" nodes="in a" value="1k"/> <resistor name="R2" nodes="a b" value="1k"/>
           <capacitor name="C1" nodes="a out" value="2n"/> <capacitor name="C2" nodes="b 0" value="1n"/>
           <op-amp name="U" nodes="b out out 0"/>)"})
    expect_legible(
        model(std::string(R"(<voltage-source name="V" nodes="in 0" value="1"/>)") + deck), deck);
}

TEST(Schematics, OfAFloatingCircuitWithATapAreLegibleAndRightlyWired) {
  expect_legible(
      model(
          R"(<voltage-source name="V" nodes="a b" value="1"/> <resistor name="R1" nodes="a b" value="1"/>
      <resistor name="R2" nodes="b c" value="1"/> <capacitor name="C" nodes="b c" value="1"/>)"),
      "tap");
}

TEST(Schematics, ALadderRunsFromItsSourceToItsLoad) {
  const Picture picture = drawing::schematic(model(R"(
      <resistor name="load" nodes="c 0" value="1"/> <inductor name="L2" nodes="c b" value="1"/>
      <capacitor name="C1" nodes="0 b" value="1"/> <inductor name="L1" nodes="a b" value="1"/>
      <capacitor name="C2" nodes="c 0" value="1"/> <voltage-source name="V" nodes="a 0" value="1"/>)")
                                                 .network())
                              .picture;
  const auto at = [&](const char* name) { return label_at(picture, name); };
  EXPECT_LT(at("V").x, at("L1").x);
  EXPECT_LT(at("L1").x, at("C1").x);
  EXPECT_LT(at("C1").x, at("L2").x);
  EXPECT_LT(at("L2").x, at("load").x);
  EXPECT_EQ(at("L1").y, at("L2").y);
  EXPECT_EQ(at("C1").y, at("C2").y);
  EXPECT_GT(at("C1").y, at("L1").y);
}

TEST(Schematics, ATrainRunsAcrossAndACarStandsOnTheRoad) {
  const Picture train = picture_of(model(R"(
      <mass name="far" nodes="b" value="1"/> <spring name="between" nodes="a b" value="1"/>
      <mass name="near" nodes="a" value="1"/> <spring name="foot" nodes="a 0" value="1"/>)"));
  const Picture car = picture_of(shipped("quarter-car"));
  const std::array<const char*, 4> across = {"foot", "near", "between", "far"};
  const std::array<const char*, 4> upward = {"road", "tyre", "wheel", "car"};
  for (std::size_t k = 1; k < 4; ++k) {
    EXPECT_LT(box_of(train, across.at(k - 1)).right, box_of(train, across.at(k)).left);
    EXPECT_EQ(box_of(train, across.at(k - 1)).centre().y, box_of(train, across.at(k)).centre().y);
    EXPECT_GT(box_of(car, upward.at(k - 1)).top, box_of(car, upward.at(k)).bottom);
  }
}

TEST(Schematics, AHugeModelIsRefusedWithARemedy) {
  const Model line = shipped("line", {.set = {{"N", 1000}}});
  for (const Diagram diagram : {Diagram::Schematic, Diagram::BondGraph})
    EXPECT_THAT(
        error_of([&] { static_cast<void>(draw(line, {.diagram = diagram, .open = true})); }),
        mentions("parts", "300", "--set"));
}

TEST(Schematics, ADriveRunsFromItsAmplifierToItsLoad) {
  const Picture picture = picture_of(shipped("servo"));
  EXPECT_LT(box_of(picture, "drive").right, box_of(picture, "J").left);
  EXPECT_LT(box_of(picture, "J").centre().x, box_of(picture, "load").centre().x);
}

TEST(Schematics, ALadderBesideAnotherBranchStaysLevel) {
  const Picture picture = picture_of(shipped("line-ladder"));
  EXPECT_EQ(label_at(picture, "L1").y, label_at(picture, "L10").y);
}

/// The arrows of a bond graph for Graphviz, each as "label > label", that have this attribute.
std::vector<std::string> arrows_of(const std::string& dot, const std::string& attribute) {
  const auto label = [&](const std::string& vertex) {
    const std::size_t start = dot.find("  " + vertex + " [label=\"") + vertex.size() + 11;
    return dot.substr(start, dot.find('"', start) - start);
  };
  std::vector<std::string> arrows;
  std::istringstream lines(dot);
  for (std::string from, arrow, to, rest; lines >> from && std::getline(lines, rest);) {
    std::istringstream(rest) >> arrow >> to;
    if (arrow == "->" && rest.find(attribute) != std::string::npos)
      arrows.push_back(label(from) + " > " + label(to));
  }
  return arrows;
}

TEST(BondDiagrams, ShowFeedbackThroughNamedSignals) {
  EXPECT_THAT(
      arrows_of(draw(shipped("servo"), {Diagram::BondGraph, ImageFormat::Dot}), "dir=forward"),
      testing::UnorderedElementsAre("Se: command > C.out", "1 > C.out", "C.out > MSe: drive"));
}

TEST(BondDiagrams, HaveOneTransformerForABodyInSpaceUnlessOpened) {
  const Model top = parse(convert(shipped("heavy-top"), {Target::BondGraph}, Proof::LeftOut).text);
  const std::string closed = draw(top, {Diagram::BondGraph, ImageFormat::Dot});
  // Four Euler parameters, and the constraint on them; three turns, and three travels.
  EXPECT_THAT(arrows_of(closed, "arrowhead"),
              testing::AllOf(testing::Contains("1 > MTF").Times(4),
                             testing::Contains("Sf: socket.unit > MTF"),
                             testing::Contains(testing::StartsWith("MTF > ")).Times(6)));
  EXPECT_THAT(closed, testing::Not(mentions("MTF: ")));
  EXPECT_THAT(draw(top, {.diagram = Diagram::BondGraph, .format = ImageFormat::Dot, .open = true}),
              mentions("MTF: top_x_socket.e0"));
}

TEST(BondDiagrams, MarkOnlyDerivativeCausality) {
  const std::string one = R"(<current-source name="I" nodes="0 a" value="1"/>
      <resistor name="R" nodes="a 0" value="1"/> <capacitor name="C1" nodes="a 0" value="1"/>)";
  const std::string two = one + R"(<capacitor name="C2" nodes="a 0" value="1"/>)";
  for (const auto& [format, mark] :
       {std::pair(ImageFormat::Svg, "derivative causality"),
        std::pair(ImageFormat::Dot, "penwidth"), std::pair(ImageFormat::Tikz, ", derivative]")}) {
    EXPECT_THAT(draw(model(one), {Diagram::BondGraph, format}), testing::Not(mentions(mark)));
    const std::string marked = draw(model(two), {Diagram::BondGraph, format});
    EXPECT_THAT(marked, mentions(mark));
    EXPECT_EQ(marked.find(mark), marked.rfind(mark));
  }
}

}  // namespace
}  // namespace galvo::test
