#pragma once

#include <map>

#include "graphics/schematic/subnetworks.hpp"

namespace galvo::drawing {

/// Of a stage, where a lead stands that faces the next stage across a coupling.
enum class Edge : std::uint8_t { Left, Right };

/// A schematic that is being drawn, or one stage of it.
class Sheet {
 public:
  Sheet(const Network& model, const Subnetworks& stages, const Look& style)
      : network(model), cut(stages), look(style) {}

  /// How far a lead and its label reach: along its wires, and to each side of them. `after` is to
  /// the right of an upright lead, and above a level one. The label is there unless it is mirrored.
  struct Extent {
    double length = 0;
    double before = 0;
    double after = 0;
  };
  [[nodiscard]] Extent extent(std::size_t lead, bool upright) const;
  [[nodiscard]] static double width(const std::vector<std::string>& lines);

  void wire(std::vector<Point> points);
  void terminal(NodeId node, Point at) { terminals_.push_back({node, at}); }
  /// The symbol of ground, or of the frame, below a point of a wire.
  void earth(Point at, Domain domain);
  /// Draws a lead between two points, of which `from` is on the node `start`.
  void place(std::size_t lead, NodeId start, Point from, Point to);
  /// Says that what is drawn next belongs to a lead.
  void begin(std::size_t lead, picture::Purpose purpose);
  /// Lines of text, centred in height on `at`.
  void write(const std::vector<std::string>& lines, Point at, picture::Anchor anchor);
  /// The same, with the last line just above `at`.
  void write_above(const std::vector<std::string>& lines, Point at);
  /// The node's name goes near here, once all else is drawn.
  void name(NodeId node, Point at) { names_.try_emplace(node, at, picture.meaning.motion); }

  /// Adds a stage, moved by `offset`.
  void append(Sheet stage, Point offset);
  /// Adds what must fit round all the rest: dots where wires join, and the names of nodes.
  [[nodiscard]] Schematic finish();

  const Network& network;
  const Subnetworks& cut;
  const Look& look;
  const std::vector<Lead>& leads = cut.leads;
  Picture picture;
  std::map<std::size_t, Edge> facing;    ///< The leads that face another stage...
  std::map<std::size_t, Point> centres;  ///< ...and where they have been drawn.
  std::set<std::size_t> mirrored;        ///< Upright leads that have their labels on the left.
  std::map<NodeId, Point> shafts;  ///< Where a line may leave for a coordinate of a mechanism.

 private:
  /// A lead that faces another of the same part leaves its label to their coupling.
  [[nodiscard]] std::vector<std::string> label(std::size_t lead) const;
  [[nodiscard]] picture::Text styled(picture::Text words) const;
  void add_junctions();

  std::vector<Terminal> terminals_;
  std::map<NodeId, std::pair<Point, std::vector<picture::Handle>>> names_;
};

}  // namespace galvo::drawing
