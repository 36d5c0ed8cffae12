#pragma once

// What the flat model knows of how a mechanism is built. Its equations need none of this: by then
// each joint has become coordinates and constraints.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/network.hpp"

namespace galvo {

/// A uniform solid about its centre of mass. A rod lies along x, and what is round has the axis z.
/// A cone's tip is at -3/4 of its length.
enum class BodyShape : std::uint8_t { None, Rod, Box, Disc, Ring, Cylinder, Cone, Sphere };

/// A body cut free, for Newton's and Euler's laws. Each vector is in the frame's axes, as three ids
/// in the pool of the network's `formulas`.
struct FreeBody {
  using Ids = std::array<std::uint32_t, 3>;
  /// What a part does to it, with the moment about its centre. Its weight's part is the body.
  struct Action {
    PartId part = absent;
    Ids force{};
    Ids moment{};
  };

  PartId part = absent;
  PartId parent = absent;  ///< The free body that carries it, or `absent` for the frame.
  PartId joint = absent;   ///< That holds it there, or `absent` if its formulas do.
  bool reversed = false;   ///< Whether it is at that joint's `from`.
  Ids held_at{};
  Ids centre{};
  std::array<Ids, 3> axes{};
  Ids own_spin{};  ///< This and the next are in its own axes.
  Ids own_angular_momentum{};
  std::uint32_t mass = 0;
  std::vector<Action> actions;
};

struct Mechanism {
  struct Body {
    PartId part = absent;
    PartId on = absent;    ///< The body that its place is measured in, if any.
    bool jointed = false;  ///< Whether a joint gives its place, and not formulas.
    bool spatial = false;  ///< Whether it turns about more than z.
    BodyShape shape = BodyShape::None;
    double length = 0;
    double width = 0;
    double height = 0;
    double radius = 0;
  };
  struct Pulley {
    PartId part = absent;
    double radius = 0;  ///< Negative if the cord goes clockwise round it, and 0 for a peg.
  };
  struct Joint {
    PartId part = absent;
    JointKind kind = JointKind::Pin;
    PartId from = absent;  ///< `absent` is the frame's origin.
    PartId to = absent;
    std::array<double, 3> axis{};  ///< Of a pin or a slider, in the axes of `from`.
    std::vector<NodeId> coordinates;
    std::vector<Pulley> over;
    /// For each span of a cord: the axis that its pulleys turn about, in the frame at the start.
    std::vector<std::array<double, 3>> span_axes;
    bool closes_loop = false;
    bool reversed = false;                 ///< Whether it places its `from`, and not its `to`.
    std::vector<PartId> constraints;       ///< That it has added.
    std::vector<NodeId> euler_parameters;  ///< Those of its coordinates that are such.
  };

  /// As in a `Dae`. The middle node is ground if that angle is no plain multiple of it.
  struct Gimbal {
    PartId body = absent;
    std::uint32_t middle_angle = 0;  ///< In the network's pool, counted from a pole.
    std::array<NodeId, 3> nodes{};
    std::array<double, 3> shares{};
    double offset = 0;
  };

  /// As in a `Dae`. The margin is in the network's pool, and its inputs index the `signals`.
  struct Assumption {
    PartId part = absent;
    std::uint32_t margin = 0;
    std::string failure;
    std::string help;
  };

  std::vector<Body> bodies;  ///< And points, in the order of the parts.
  std::vector<Joint> joints;
  std::vector<Gimbal> gimbals;
  std::vector<Assumption> assumptions;
  PartId first_generated = absent;
  std::vector<FreeBody> free_bodies;  ///< Empty if the network has no `formulas`.

  /// Null if the part is no body.
  [[nodiscard]] const Body* body(PartId part) const;
  /// Whether it is a coordinate or a constraint that a joint has added.
  [[nodiscard]] bool is_generated(PartId part) const { return part >= first_generated; }
  /// Whether it is a constraint that keeps the length of a stretch of cord.
  [[nodiscard]] bool is_cord(PartId constraint) const;
};

/// Whether a body has a mass or a moment of inertia.
[[nodiscard]] bool has_inertia(const Network& network, PartId body);

/// In `Time`, and in a `Variable` for the displacement of each node.
struct BodyPose {
  std::array<Expr, 3> centre;
  std::array<std::array<Expr, 3>, 3> axes;  ///< Each of the body's, as the frame sees it.
};

/// `pool` is a copy of the network's, and `absent` is the frame. Nothing if the place reads other
/// signals.
[[nodiscard]] std::optional<BodyPose> pose_of(const Network& network, Pool& pool, PartId body);

}  // namespace galvo
