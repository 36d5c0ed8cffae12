#include "model/mechanism.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"
#include "model/placement.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

/// Empty if it is not given.
Expr in_nodes(const Network& network, Pool& pool, PartId part, std::string_view attribute) {
  if (part == absent) return {};
  const Signature& signature = network.signature(part);
  const std::uint32_t shape = signature.shapes[signature.type->find(attribute)];
  if (shape == absent) return {};
  const auto of = [&](NodeId node) {
    return node == ground ? pool.constant(0) : pool.symbol(Kind::Variable, node);
  };
  return substitute(pool[shape], uses(Kind::Slot, Kind::Displacement), [&](Expr symbol) {
    if (symbol.is(Kind::Slot)) return pool.constant(network.numbers_of(part)[symbol.index()]);
    const auto [a, b] = network.port(part, symbol.index() / 2);
    return has_position(signature.ports[symbol.index() / 2].domain) ? of(a) - of(b) : symbol;
  });
}

}  // namespace

const Mechanism::Body* Mechanism::body(PartId part) const {
  const auto found = std::ranges::lower_bound(bodies, part, {}, &Body::part);
  return found == bodies.end() || found->part != part ? nullptr : &*found;
}

bool Mechanism::is_cord(PartId constraint) const {
  return is_generated(constraint) && std::ranges::any_of(joints, [&](const Joint& joint) {
           return joint.kind == JointKind::Cord &&
                  std::ranges::count(joint.constraints, constraint) > 0;
         });
}

bool has_inertia(const Network& network, PartId body) {
  return std::ranges::any_of(std::array{"mass", "inertia", "Ixx", "Iyy", "Izz"},
                             [&](const char* name) { return network.value(body, name) != 0; });
}

std::optional<BodyPose> pose_of(const Network& network, Pool& pool, PartId body) {
  bool known = true;
  const auto read = [&](std::string_view attribute, Expr usual) {
    const Expr e = in_nodes(network, pool, body, attribute);
    if (e && e.has((any_symbol & ~uses(Kind::Variable, Kind::Time)) | calculus)) known = false;
    return e ? e : usual;
  };
  const Expr zero = pool.constant(0);
  BodyPose pose{{read("x", zero), read("y", zero), read("z", zero)}, {}};
  const Attitude flat(Turn{.angle = read("angle", zero)});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Triple usual = flat.direction(pool, axis);
    for (std::size_t k = 0; k < 3; ++k)
      pose.axes[axis][k] = read(direction_names[axis][k], usual[k]);
  }
  return known ? std::optional(pose) : std::nullopt;
}

}  // namespace galvo
