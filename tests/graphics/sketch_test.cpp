// Parts that the file places, and what an editor is told of a file.

#include <unistd.h>

#include <set>

#include "graphics/sketch/board.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

using sketching::Cell;

std::string placed_divider(const std::string& place) {
  return R"(<voltage-source name="V" nodes="in 0" value="3 V" draw-at="0 0"/>
    <subcircuit name="half" ports="a b"><resistor name="R" nodes="a b" value="1"/></subcircuit>
    <instance name="X" of="half" nodes="in out" DRAW-AT="8 -4"/>
    <resistor name="R" nodes="out 0" value="2" draw-at=")" +
         place + R"("/>)";
}

TEST(Sketch, PlacesChangeNoResult) {
  EXPECT_NEAR(steady_value(placed_divider("15 1 90"), "v(out)"), 2, 1e-12);
  EXPECT_NEAR(steady_value(placed_divider("nowhere"), "v(out)"), 2, 1e-12);
}

TEST(Sketch, DrawPutsAPartWhereItIsToldOrSaysWhyNot) {
  // Its two leads end two squares of 20 pixels from (300, 20).
  EXPECT_THAT(draw(model(placed_divider("15 1 90"))), mentions(" 300,-20\"", " 300,60\""));
  EXPECT_THAT(draw(model(placed_divider("15 1"))), mentions(" 260,20\"", " 340,20\""));
  EXPECT_THAT(draw(model(placed_divider("15 1")), {.format = ImageFormat::Tikz}), mentions("to[R"));
  for (const char* wrong : {"nowhere", "1", "1 2 45", "1.5 2", "99999 0"}) {
    EXPECT_THAT(error_of([&] { static_cast<void>(draw(model(placed_divider(wrong)))); }),
                mentions(":4", "resistor 'R'", "whole squares"));
  }
}

TEST(Sketch, ABondGraphKeepsItsPlaces) {
  const Model graph = parse(R"(<bondgraph><Se name="E" value="1" draw-at="7 0"/>
    <R name="R" value="1" draw-at="-3 5"/><bond from="E" to="R"/></bondgraph>)");
  EXPECT_THAT(draw(graph, {Diagram::BondGraph}),
              mentions("data-part=\"E\">\n<text x=\"140\"", "data-part=\"R\">\n<text x=\"-60\""));
}

std::vector<Cell> cells_along(const std::vector<Cell>& corners) {
  std::vector<Cell> cells = {corners[0]};
  for (const Cell to : corners) {
    EXPECT_TRUE(to.x == cells.back().x || to.y == cells.back().y);
    for (Cell at = cells.back(); at != to; cells.push_back(at))
      at = at + Cell{std::clamp(to.x - at.x, -1, 1), std::clamp(to.y - at.y, -1, 1)};
  }
  return cells;
}

/// Reads the wires as a person would: each must start on a pin and end on its own node, and may
/// meet another node only where both go straight on.
void expect_true_wires(const std::string& name, const Folder& folder) {
  const sketching::Sketch drawn = sketching::sketch(folder.write("m.xml", example(name)));
  std::map<Cell, std::set<std::string>> nodes_at;
  std::map<std::string, std::set<std::pair<std::string, std::size_t>>> terminals;
  std::set<Cell> joints;
  for (const auto& part : sketching::read_board(top_elements(example(name)), nullptr).parts) {
    for (const sketching::Pin& pin : part.pins(drawn.places.at(part.name))) {
      nodes_at[pin.at].insert(part.nodes[pin.terminal]);
      terminals[part.nodes[pin.terminal]].emplace(part.name, pin.terminal);
      joints.insert(pin.at);
    }
  }
  for (const sketching::Wire& wire : drawn.wires) {
    ASSERT_GE(wire.corners.size(), 2U) << name;
    for (const Cell end : {wire.corners.front(), wire.corners.back()})
      EXPECT_TRUE(nodes_at[end].contains(wire.node)) << name;
    for (const Cell cell : cells_along(wire.corners)) nodes_at[cell].insert(wire.node);
    joints.insert(wire.corners.begin(), wire.corners.end());
    terminals[wire.node].erase({wire.part, wire.terminal});
  }
  for (const Cell joint : joints) EXPECT_EQ(nodes_at[joint].size(), 1U) << name;
  terminals.erase("0");
  for (const auto& [node, unwired] : terminals)
    EXPECT_EQ(unwired.size(), 1U) << name << ' ' << node;
}

TEST(Sketch, WiresJoinEachNodeOfTheLibraryAndNoTwo) {
  const Folder folder;
  for (const std::string& name : examples()) expect_true_wires(name, folder);
}

TEST(Sketch, TheArmsOfABridgeLeaveRoomForTheLabelOfItsMiddle) {
  const Folder folder;
  const auto places = sketching::sketch(folder.write("m.xml", R"(<netlist>
    <voltage-source name="V" nodes="t 0" value="1"/><resistor name="G" nodes="a b" value="1"/>
    <resistor name="A" nodes="t a" value="1"/><resistor name="B" nodes="a 0" value="1"/>
    <resistor name="C" nodes="t b" value="1"/><resistor name="D" nodes="b 0" value="1"/>
    </netlist>)"))
                          .places;
  // A label of two lines reaches three squares above the centre of its part.
  EXPECT_GT(places.at("G").at.y - places.at("A").at.y, 3);
}

TEST(Sketch, BoxesFaceWhatTheyAreWiredToAndLeaveItRoom) {
  const Folder folder;
  const auto places = sketching::sketch(folder.write("m.xml", R"(<netlist>
    <include library="battery dc-motor gearbox"/><instance name="B" of="battery" nodes="p 0"/>
    <instance name="M" of="dc-motor" nodes="p 0 s"/><instance name="G" of="gearbox" nodes="s o"/>
    <inertia name="J" nodes="o" value="1"/><torsion-damper name="b" nodes="o 0" value="1"/>
    </netlist>)"))
                          .places;
  // Unflipped, a battery has its plus on the left. A box's pins are four squares from its centre.
  EXPECT_EQ(places.at("B").flipped, places.at("B").at.x < places.at("M").at.x);
  EXPECT_GT(places.at("J").at.x - places.at("G").at.x, 4);
}

TEST(Sketch, TheLabelOfAFlippedTransistorIsClearOfItsBase) {
  EXPECT_THAT(draw(model(R"(<voltage-source name="V" nodes="a 0" value="0.6" draw-at="9 0"/>
    <npn name="Q" nodes="a a 0" draw-at="0 0 flip"/>)")),
              mentions("<text x=\"-28\""));
}

TEST(Sketch, ANamedSignalStandsBelowAPlacedGraph) {
  const Model graph = parse(R"xml(<bondgraph><Se name="E" value="error" draw-at="7 0"/>
    <I name="L" value="1" draw-at="-3 0"/><bond from="E" to="L"/>
    <signal name="error" value="1 - flow(L)"/></bondgraph>)xml");
  EXPECT_THAT(draw(graph, {Diagram::BondGraph}),
              mentions("data-part=\"E\">\n<text x=\"140\"", "<text x=\"0\" y=\"10", ">error<"));
}

TEST(Sketch, AHalfDrawnModelKeepsItsHints) {
  const Folder folder;
  const auto file = folder.write("m.xml", R"(<netlist><resistor name="A" nodes="a b"/>
    <resistor name="B" nodes="b"/><gear name="G"/></netlist>)");
  const sketching::Sketch drawn = sketching::sketch(file, {{"A", {{5, 7}, 1}}});
  EXPECT_EQ(drawn.places.at("A").at, (Cell{5, 7}));
  EXPECT_EQ(drawn.places.size(), 3U);
  EXPECT_EQ(drawn.wires.size(), 1U);
}

TEST(Sketch, AHalfDrawnGraphHasTheCausalityThatItsSourceForces) {
  const Folder folder;
  const auto strokes = sketching::sketch(folder.write("g.xml", R"(<bondgraph>
    <Sf name="S"/><junction name="j" type="1"/><I name="L"/><GY name="G"/><C name="loose"/>
    <bond from="S" to="j"/><bond from="j" to="L"/><bond from="j" to="G"/><bond from="j" to="gone"/>
    </bondgraph>)"))
                           .strokes;
  // The source takes the effort, so every other bond of the junction gives it one.
  using testing::FieldsAre;
  using testing::Optional;
  EXPECT_THAT(strokes, testing::ElementsAre(Optional(FieldsAre(false, false, false)),
                                            Optional(FieldsAre(false, true, false)),
                                            Optional(FieldsAre(false, false, false)),
                                            testing::Eq(std::nullopt)));
}

TEST(Sketch, EverySymbolHasAPinForEachTerminalThatMustBeGiven) {
  for (const sketching::ElementInfo& each : sketching::list_elements().elements) {
    if (!each.symbol) continue;
    std::set<std::size_t> terminals;
    for (const sketching::Pin& pin : each.symbol->pins) terminals.insert(pin.terminal);
    EXPECT_THAT(each.terminals.size() - terminals.size(), testing::AnyOf(0U, 1U)) << each.tag;
  }
}

TEST(Views, ASuggestedRunShowsTheDecayOrTheSource) {
  const std::string filter = R"(<resistor name="R" nodes="in out" value="1 kOhm"/>
    <capacitor name="C" nodes="out 0" value="3 uF"/><voltage-source name="V" nodes="in 0" value=")";
  EXPECT_DOUBLE_EQ(suggest_stop(model(filter + "1\"/>")), 0.02);  // 5 x 3 ms, rounded up
  EXPECT_DOUBLE_EQ(suggest_stop(model(filter + "sin(2 * pi * t)\"/>")), 5.0);  // 3 cycles
}

TEST(WorkspaceDeathTest, OnlyTheFolderIsRead) {
  const Folder folder;
  std::filesystem::create_directory(folder.path() / "in");
  const auto outside = folder.write("out.xml", "<netlist/>");
  std::filesystem::create_symlink(outside, folder.path() / "in/link.xml");
  const auto confined = [&] {
    confine_files(folder.path() / "in");
    set_unsaved_text(folder.path() / "in/m.xml", "<netlist><include file='link.xml'/></netlist>");
    for (const auto& file : {outside, folder.path() / "in/m.xml"})
      std::cerr << error_of([&] { static_cast<void>(load(file)); });
    _exit(0);
  };
  EXPECT_EXIT(confined(), testing::ExitedWithCode(0),
              mentions("out.xml': it is outside", "link.xml': it is outside"));
}

}  // namespace
}  // namespace galvo::test
