#pragma once

// A mechanism as things in space, apart from how they are painted.
//
// One rule keeps it true: a link reaches only the points that the model gives it. Whatever else a
// joint needs, be it an axle, a rail or a floor, lies on that joint's own axis or plane.

#include "graphics/mechanism/poses.hpp"
#include "graphics/schematic/subnetworks.hpp"

namespace galvo::drawing {

/// What is rigid: the frame, a body, or a rod with no mass that a formula implies.
struct Link {
  enum class Is : std::uint8_t {
    Frame,
    Body,
    Point,
    Rod,
    Ray,  ///< From a pivot through a body whose distance varies. It is not there, and is not drawn.
  };
  Is is = Is::Body;
  Carrier carrier;
  Mechanism::Body body = {};
  bool turns = false;
  std::vector<Vec> points = {};   ///< Where others meet it, in its own axes.
  std::optional<Vec> pivot = {};  ///< The one of those that it is held by.
  Vec slides = {};                ///< The way that it does at the start, if it does.
  bool shoe = false;    ///< Whether a `slider` holds it, so that it turns only as its guide does.
  bool bedded = false;  ///< Whether it is a tall block on a floor, with room for springs.
  std::vector<Vec> fork = {};  ///< A curve in its own axes, from one of its pins to another.
  bool wedge = false;          ///< Whether a guide is its outline.
};

struct Pin {
  std::string name;
  Locus at;
  std::size_t host = 0;  ///< The links that it joins.
  std::size_t link = 0;
  bool turns = true;  ///< If not, it is only where a body stands on the frame.
  Vec axis = {};      ///< At the start. Zero if it turns any way, or if all moves in a plane.
  Vec toward = {};    ///< The way that a rod, a cord, a spring or a shaft leaves it, if one does.
};

/// A line through several points.
struct Guide {
  enum class Is : std::uint8_t { Rail, Floor, Plane, Path, Wedge };
  Is is = Is::Path;
  std::string name;
  std::vector<Locus> points;
  bool fixed = true;
  Vec below = {};  ///< The solid side of a floor.
  std::size_t under =
      0;  ///< The link, if it is a block of no stated size, that a floor is moved clear of.
  bool whole = false;  ///< Whether that floor keeps its length, and is not cut to fit the block.
  std::size_t on = 0;  ///< The link that a plane is part of.
};

/// What runs straight from one point to another.
struct Stretch {
  enum class Is : std::uint8_t { Rod, Cord, Axle, Elements, Coupling };
  Is is = Is::Rod;
  std::string name;
  Locus from;
  Locus to;
  std::vector<Lead> leads =
      {};               ///< Side by side. Each has its first node at `to`, or else at `from`.
  bool walled = false;  ///< Whether there is a piece of the frame at `from`.
};

/// What acts round a pivot, or pushes on a point.
struct Action {
  Lead lead;
  Locus at;
  Locus direction;  ///< Of the force, or of the axis.
  bool turns = false;
  bool is_drive =
      false;  ///< Whether it is a side of a coupling, whose other side is in the schematic.
};

/// How a coordinate moves the mechanism, at the start.
struct Freedom {
  std::string name;
  Locus at;
  std::size_t link = 0;
  std::size_t host = 0;
  bool turns = false;
  Vec direction = {};  ///< Or the axis.
  Vec ray = {};        ///< From the axis to what turns, or zero if that is on the axis.
  double angle = 0;    ///< That it has turned from its zero.
  Locus hub = {};      ///< What a slide is measured from, if that is a real point.
  bool marked = true;
};

/// Two places, of which a part's displacement is the distance along a direction.
struct Seat {
  std::size_t near = 0;  ///< Among those that were offered.
  std::size_t far = 0;
  Vec direction;
};

/// A straight guide that a point keeps to.
struct Slide {
  std::string name;
  Locus at;
  std::size_t link = 0;
  std::size_t host = 0;
  Vec direction;                   ///< In the host's axes.
  bool stated = false;             ///< Whether a joint or a constraint says that there is a guide.
  std::optional<Vec> origin = {};  ///< Of a `slider`: its `from`, at the start.
};

struct Scene {
  /// The network must have a `mechanism`. It is shown as it starts, unless a `pose` is given.
  Scene(const Network& model, const Look& style, const Motion* pose = nullptr);

  [[nodiscard]] std::string name_of(PartId part) const {
    return part == absent ? "" : std::string(network.part_names[part]);
  }
  /// The link that a body is, or that a point has been attached to.
  [[nodiscard]] std::size_t link_of(PartId part) const {
    return part == absent ? 0 : owners.at(part);
  }
  [[nodiscard]] Axes at_start(std::size_t link) const { return links[link].carrier(poses.start); }
  /// Makes a place, as it is at the start, a point of a link. Gives that point.
  Locus attach(std::size_t link, Vec at);
  /// Joins two links at a point.
  void hinge(std::size_t host, std::size_t link, Vec at, const std::string& name, Vec axis = {});
  /// Lays a line under a wheel, whose centre is `up` from it. On a body it reaches `origin`.
  void add_floor(std::size_t host, std::size_t wheel, Vec along, Vec up, const std::string& name,
                 std::optional<Vec> origin = {});
  /// The least and the greatest distance that a point goes along a line of its host.
  [[nodiscard]] std::pair<double, double> travel(const Locus& at, std::size_t host,
                                                 Vec along) const;

  const Network& network;
  const Look& look;
  Poses poses;
  double unit = 0;  ///< The length of a spring or a cord that the model gives none.

  std::vector<Link> links;  ///< The frame is first, and each comes after what holds it.
  std::map<PartId, std::size_t> owners;
  std::vector<Pin> pins;
  std::vector<Guide> guides;
  std::vector<Stretch> stretches;
  std::vector<Action> actions;
  std::map<NodeId, Freedom> freedoms;
  std::vector<Slide> slides;
  std::set<std::size_t>
      loose;               ///< The links that nothing is known to hold, which show their paths.
  std::set<PartId> drawn;  ///< All but the bodies.
  bool closed = false;     ///< Whether it has a loop.
};

/// A loop that starts with all its links in one line cannot be read. It is shown later in its run.
[[nodiscard]] std::unique_ptr<const Scene> legible_scene(const Network& network, const Look& look);

// The steps that make a scene, in their order.

/// Shifts bodies that are measured from their own rest, and would hide one another.
void space_out(Scene& scene);
/// Adds a link for each body, with what its formulas say holds it.
void read_formulas(Scene& scene);
void add_joints(Scene& scene);
/// Adds the rods, rails, cords and pins that the written constraints amount to.
void read_constraints(Scene& scene);
/// Sets the pins whose axes cross at one point out along those axes.
void open_gimbals(Scene& scene);
/// Adds the freedoms, then the parts that act on them, and the loads.
void add_actions(Scene& scene);
/// Adds the rail or the floor of each slide.
void add_guides(Scene& scene);

/// Adds what holds a point of a link, as far as the point's formula says. False if it does not.
bool hold_point(Scene& scene, const Locus& point, std::size_t link);
/// If a link is a wheel that rolls in these trials, gives it its rim and its floor.
bool add_rolling(Scene& scene, std::size_t link, const Poses::Trials& trials,
                 const std::string& name);

/// The ports of parts that are joined only to the mechanism's coordinates and to the frame.
[[nodiscard]] std::vector<Lead> leads_on_coordinates(const Scene& scene);
/// The first of the `places` must be fixed.
[[nodiscard]] std::optional<Seat> find_seat(const Poses& poses, const Lead& lead,
                                            const std::vector<Locus>& places);

/// A weight on a cord round a pulley: a constraint that is linear in a slide and a turn.
struct Winding {
  PartId weight = 0;
  PartId pulley = 0;
  Vec away;  ///< Along the cord, from the pulley.
  Vec arm;   ///< From the pulley's centre to where the cord leaves it.
};
[[nodiscard]] std::optional<Winding> find_winding(const Scene& scene, const Tie& tie);

}  // namespace galvo::drawing
