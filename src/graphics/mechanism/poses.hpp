#pragma once

#include <map>
#include <memory>
#include <set>

#include "graphics/mechanism/geometry.hpp"
#include "graphics/schematic/diagram.hpp"
#include "model/mechanism.hpp"

namespace galvo::drawing {

constexpr NodeId time_node = ground;

/// A `constraint` that the user has written.
struct Tie {
  PartId part = 0;
  std::function<double(const Configuration&)> gap;  ///< Zero where it is met.
  std::set<NodeId> nodes;                           ///< That it reads, but for the locked ones.
};

/// Where the bodies are in any configuration. What is true of a mechanism, such as that two points
/// keep their distance, is found by trying a few configurations that have nothing special in them.
class Poses {
 public:
  using Trials = std::vector<Configuration>;

  Poses(const Network& network, const Motion* motion);
  Poses(const Poses&) = delete;
  Poses& operator=(const Poses&) = delete;
  ~Poses();

  /// Whether a body's place is known. `absent` is the frame.
  [[nodiscard]] bool has(PartId body) const { return body == absent || bodies_.contains(body); }
  [[nodiscard]] Carrier carrier(PartId body) const;
  [[nodiscard]] Locus centre(PartId body) const { return carried(carrier(body)); }

  /// A change in a coordinate that is small, but far above rounding.
  [[nodiscard]] double step(NodeId node) const;
  [[nodiscard]] Configuration moved(Configuration q, NodeId node, double steps = 1) const {
    q[node] += steps * step(node);
    return q;
  }
  /// By a coordinate, at the start.
  [[nodiscard]] Vec slope(const Locus& locus, NodeId node) const;
  [[nodiscard]] Vec turn_rate(const Carrier& carrier, NodeId node) const;
  /// Those that move it, with time first and the last written last.
  [[nodiscard]] std::vector<NodeId> movers(const Locus& locus) const;

  [[nodiscard]] bool same(Vec a, Vec b) const { return (a - b).length() <= 1e-5 * size; }
  [[nodiscard]] bool stays(const Locus& locus, const Trials& among) const;
  [[nodiscard]] bool stays_in(const Locus& locus, const Carrier& host, const Trials& among) const;
  /// The direction, in its host's axes, of the straight line that it moves along, if it does.
  [[nodiscard]] std::optional<Vec> line_in(const Locus& locus, const Carrier& host,
                                           const Trials& among) const;
  /// Trials that meet some constraints, with the start first. None if too few are found.
  [[nodiscard]] Trials meeting(const std::vector<const Tie*>& some) const;

  Configuration start;
  Trials trials;              ///< The start, and others near it that keep only the locks.
  Trials frames;              ///< Of the animation, or else just the start.
  std::vector<NodeId> nodes;  ///< That bodies or constraints read, and that are not locked.
  std::vector<Tie> ties;
  std::map<PartId, NodeId> locks;  ///< The constraints that fix one coordinate.
  std::map<PartId, Vec> shifts;    ///< Of bodies that are drawn away from their true places.
  double size = 0;                 ///< Of the whole, or 1 m if the bodies are all at one point.
  bool has_size = false;
  Vec gravity;
  std::optional<Vec> normal;  ///< Towards the reader, if all moves in one plane.

 private:
  class Compiled;
  void add_tie(PartId part);
  void measure();
  void add_trials();
  void find_plane();

  const Network& network_;
  Pool pool_;
  std::map<PartId, std::shared_ptr<Compiled>> bodies_;
};

/// A configuration for each time.
[[nodiscard]] Poses::Trials configurations(const Network& network, const Motion& motion);

/// A rough run, to show a path by. Nothing if the model cannot be run, or takes long.
[[nodiscard]] std::optional<Motion> rough_run(const Network& model);

}  // namespace galvo::drawing
