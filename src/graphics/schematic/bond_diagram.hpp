#pragma once

#include <set>

#include "base/report.hpp"
#include "galvo/picture.hpp"
#include "graphics/schematic/diagram.hpp"
#include "model/bondgraph/hierarchy.hpp"
#include "netlist/bondgraph/bond_file.hpp"

namespace galvo::drawing {

/// Of each bond: whether its stroke is at its head. The file's own are kept if it has them all.
[[nodiscard]] std::vector<bool> strokes_of(const Netlist& written, const bonds::BondGraph& graph);

/// Whether a bond's stroke puts a store in derivative causality.
[[nodiscard]] bool is_derivative(const bonds::BondGraph& graph,
                                 const std::vector<bool>& stroke_at_head, std::size_t bond);

/// "R: load", "MTF: crank", or "1".
[[nodiscard]] std::string vertex_label(const bonds::Vertex& vertex, bool modulated);

/// A variable that an element's law reads, by itself or through named signals.
struct SignalBond {
  std::size_t vertex = 0;  ///< That the law names.
  std::size_t bond = 0;
  bool effort = false;
  bool integrated = false;
  std::string through =
      {};  ///< The signal that the law names, if it does not read the variable itself.
};
[[nodiscard]] std::vector<SignalBond> signals_into(const Netlist& written,
                                                   const bonds::BondFile& file, std::size_t vertex);

/// A bond graph with its causality, and a cell of a grid for each vertex.
struct BondDiagram {
  enum class Mark : std::uint8_t { None, Derivative, Conflict };
  struct Look {
    bool stroke_at_head = false;
    Mark mark = Mark::None;
    std::string number;  ///< Empty if it is not shown.
  };

  /// Each instance is one vertex, unless the options open it or there is a causal conflict.
  /// @throws InputError
  BondDiagram(const bonds::FlatGraph& flat, Report& report, const DrawOptions& options);

  [[nodiscard]] bool has(Mark mark) const;
  /// If there are too many signals to draw whole: the names of those that a vertex reads, which
  /// stand at a short arrow. Otherwise it is empty.
  [[nodiscard]] std::string signal_label(std::size_t vertex) const;
  /// The name of a junction, if such a label holds it.
  [[nodiscard]] std::string junction_label(std::size_t vertex) const;
  [[nodiscard]] bool draws_whole_signals() const;

  bonds::BondGraph graph;
  std::vector<std::string> labels;
  std::vector<std::string> names;
  std::vector<bool> is_boxed;  ///< An instance, the field, or a named signal, which has no bonds.
  /// The modulated transformers of a linkage. They stand in a column, and their bonds meet their
  /// sides.
  std::set<std::size_t> links;
  /// In place of many links: one transformer with many ports, which is a tall box.
  std::optional<std::size_t> field;
  std::set<std::size_t> drivers;                          ///< The junctions of its coordinates.
  std::vector<Look> looks;                                ///< Of the bonds.
  std::set<std::pair<std::size_t, std::size_t>> signals;  ///< From one vertex to another.
  std::vector<Point> cells;
  /// Whether the file has placed the vertices. The cells are then this far apart, in pixels.
  bool is_placed = false;
  static constexpr Point placed_pitch{80, 80};

 private:
  std::size_t add_vertex(bonds::Kind kind, const std::string& name, const std::string& label,
                         bool boxed);
  /// `shown` is the vertex of the diagram for each of the file's.
  void add_bonds(const bonds::FlatGraph& flat, const bonds::BondFile& file,
                 const std::vector<std::size_t>& shown, bool numbered);
  void join_to_field(std::size_t block, std::size_t junction, bool takes_effort);
  void add_signals(const bonds::FlatGraph& flat, const bonds::BondFile& file,
                   const std::vector<std::size_t>& shown);
};

/// The longest chain from the first source runs from left to right, and the rest gather round it.
/// The links or the field stand in a column instead, between what drives them and what they move.
[[nodiscard]] std::vector<Point> place_on_grid(const BondDiagram& diagram);

[[nodiscard]] Picture bond_picture(const BondDiagram& diagram);
[[nodiscard]] std::string bond_dot(const BondDiagram& diagram, const std::string& title);
[[nodiscard]] std::string bond_tikz(const BondDiagram& diagram);

}  // namespace galvo::drawing
