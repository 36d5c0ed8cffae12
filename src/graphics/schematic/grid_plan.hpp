#pragma once

// In a grid, each node is a level wire on some row. A part stands between two rows, or lies along
// one. The parts are set down in some order, each as far to the left as it will go.

#include "graphics/schematic/blocks.hpp"

namespace galvo::drawing {

/// What goes between two of a grid's nodes.
struct Rung {
  /// What a reader dislikes, in the units of `grid_search.cpp`.
  struct Dislikes {
    int standing = 0;
    int lying = 0;
    int inverted = 0;  ///< With `a` below `b`.
    int reversed = 0;  ///< With `a` to the right of `b`.
  };

  std::size_t a = 0;
  std::size_t b = 0;
  std::optional<Block> block;  ///< From `a` to `b`. A plain wire has none.
  Dislikes dislikes;
  int columns = 1;  ///< That it takes when it stands.
  /// Of a transistor: a node of its own, on a row between the two, with a wire to the real one.
  std::optional<std::size_t> control = {};
};

/// What takes one place in the order.
struct GridItem {
  enum class Is : std::uint8_t {
    Part,   ///< One rung, which may lie.
    Leg,    ///< The upper and the lower arm of a half-bridge.
    Stack,  ///< Other rungs that should stand in one column, and perhaps an earth.
    Box,    ///< A lead with pins. Each pin is a node of its own, with a wire to the real one.
    Earth,
  };
  Is is = Is::Part;
  std::vector<Rung> rungs = {};
  std::vector<std::size_t> pins = {};  ///< The nodes of a box, or the one that is earthed.
  std::size_t lead = 0;                ///< Of a box.
  bool follows = false;  ///< Whether it belongs next to the item before it, as in a bridge.
  int pull = 0;          ///< What each unit of its distance from the left costs.
};

struct GridPlan {
  std::vector<NodeId> nodes;    ///< Of the network, for each of the grid's.
  std::vector<GridItem> items;  ///< The first stays at the left.
  bool has_entry = false;       ///< Whether that one is to face another stage.
  std::optional<std::size_t> exit;
  /// The nodes from the top down, if the items are in a good order to start from.
  std::vector<std::size_t> ranking;

  std::size_t add_node(NodeId id);
  /// The one that `places` has for a node of the network. It is added if there is none.
  std::size_t node(NodeId id, std::map<NodeId, std::size_t>& places);
  /// With the wires from its pins.
  void add_box(std::size_t k, const Lead& lead, std::map<NodeId, std::size_t>& places);
};

[[nodiscard]] GridPlan plan_grid(const Sheet& sheet, const Subnetwork& subnetwork);
/// What that gives if there are transistors.
[[nodiscard]] GridPlan plan_transistors(const Sheet& sheet, const Subnetwork& subnetwork);

/// A rung, a box or an earth, on its rows.
struct Stroke {
  enum class Is : std::uint8_t {
    Standing,  ///< From `from` on the row `top`, down to `to` on `bottom`.
    Lying,     ///< From `from`, on the left, to `to`.
    Elbow,     ///< The upright wire that takes an end of a lying rung to the row of its node.
    Box,
    Earth,
  };
  Is is = Is::Standing;
  std::size_t place = 0;  ///< Of its item in the order.
  const GridItem* item = nullptr;
  const Rung* rung = nullptr;
  std::size_t from = 0;
  std::size_t to = 0;
  int top = 0;
  int bottom = 0;
};

struct Arrangement {
  struct Bus {
    int row = 0;
    std::size_t first = 0;  ///< The places of the first and the last item on it.
    std::size_t last = 0;
  };
  std::vector<Stroke> strokes;  ///< In order. Those of one item are together.
  std::vector<Bus> buses;       ///< Of each node.
  int rows = 0;
  bool clear_left = false;   ///< Whether the first item is in one column, with nothing to its left.
  bool clear_right = false;  ///< The same for the exit.
};

/// The order and the rows that read best, as far as a search finds. It is the same on every run.
[[nodiscard]] Arrangement arrange(const GridPlan& plan);

/// How far to the right each row, and each gap between rows, is taken.
class Skyline {
 public:
  /// What a stroke takes to the left and to the right of its x.
  struct Room {
    int before = 0;
    int after = 0;
    int spread = 0;  ///< From its first column to its last.
  };

  /// Two nodes on one row keep `clearance` apart.
  void clear(int rows, int clearance);
  /// The least x at which a stroke fits.
  [[nodiscard]] int fit(const Stroke& stroke, Room room) const;
  void take(const Stroke& stroke, Room room, int x);
  [[nodiscard]] int right() const;

 private:
  struct Row {
    int above = 0;  // the gap
    int x = 0;
    std::size_t node = 0;  // that reaches x
  };
  [[nodiscard]] int fit_on(int row, std::size_t node) const;

  std::vector<Row> rows_;
  int clearance_ = 0;
};

}  // namespace galvo::drawing
