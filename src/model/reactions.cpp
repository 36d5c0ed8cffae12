#include "model/reactions.hpp"

#include <algorithm>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "model/joints.hpp"

namespace galvo {
namespace {

using Of = BodySignal::Of;
using Bearing = std::function<bool(PartId)>;

/// Lists what the parts do to some of the bodies.
class Actions {
 public:
  struct Action {
    PartId part;
    Wrench wrench;
  };

  Actions(Bodies& bodies, Bearing wanted)
      : bodies_(bodies), pool_(bodies.context.scratch), wanted_(std::move(wanted)) {}

  void add_all() {
    for (const auto& entry : bodies_.written()) add_part(entry.first);
  }

  void add_part(PartId part) {
    const ComponentType& type = *bodies_.layout.types[part];
    if (type.is(Behaviour::Body)) return add_weight(part);
    if (type.is(Behaviour::Load)) return add_load(part);
    if (type.is(Behaviour::Joint)) return add_closures(part);
    if (type.joint) return add_line(part);
    add_formulas(part);
  }

  std::vector<Action> found;
  PartId obscure = absent;  ///< A part that acts on one of those bodies in some other way.

 private:
  [[nodiscard]] bool bears(PartId member) const { return member != absent && wanted_(member); }

  void add(PartId part, PartId at, const Triple& force, const Triple& moment) {
    if (bears(at)) found.push_back({part, {at, force, moment}});
  }

  Triple named(PartId part, const std::array<const char*, 3>& names) {
    return {{bodies_.named(part, names[0]), bodies_.named(part, names[1]),
             bodies_.named(part, names[2])}};
  }

  /// `e` with each named signal written out, since that may read a body.
  [[nodiscard]] Expr without_names(Expr e) const {
    return substitute(e, uses(Kind::Input), [&](Expr input) {
      const Signal signal = bodies_.context.network.signals[input.index()];
      return signal.type == Signal::Type::Named ? bodies_.signals[signal.a] : Expr();
    });
  }

  [[nodiscard]] std::vector<BodySignal> body_signals(Expr e) const {
    std::vector<BodySignal> all;
    for (const Expr input : e ? symbols_of(e, uses(Kind::Input)) : std::vector<Expr>()) {
      const Signal signal = bodies_.context.network.signals[input.index()];
      if (signal.type == Signal::Type::Point) all.push_back(BodySignal::of_signal(signal));
    }
    return all;
  }

  void note_obscure(PartId part, Expr e) {
    for (const BodySignal& read : body_signals(without_names(e))) {
      if (read.part != part && (bodies_.layout.types[read.part]->joint || bears(read.part)))
        obscure = part;
    }
  }

  /// A place that reads another body's hangs from it, but does not say how.
  void add_weight(PartId body) {
    for (const Expr value : bodies_.written().at(body)) note_obscure(body, value);
    if (bears(body))
      add(body, body, bodies_.named(body, "mass") * named(body, {"gx", "gy", "gz"}),
          Triple::zero(pool_));
  }

  void add_load(PartId load) {
    const auto body = static_cast<PartId>(bodies_.written(load, "body").value());
    if (!bears(body)) return;
    const Expr own_axes = bodies_.written(load, "axes");
    const Attitude seen =
        own_axes && own_axes.is(1) ? bodies_.placement(body).attitude : Attitude();
    const Triple torque =
        named(load, {"tx", "ty", "tz"}) + Triple::along(2, bodies_.named(load, "torque"));
    add(load, body, seen.to_frame(named(load, {"fx", "fy", "fz"})), seen.to_frame(torque));
  }

  void add_closures(PartId joint) {
    for (const Closure& closure : bodies_.closures()) {
      if (closure.joint != joint) continue;
      const Expr multiplier =
          bodies_.read({Signal::Type::Through, bodies_.part_of(closure), absent});
      for (const Wrench& each : closure.wrenches)
        add(joint, each.at, multiplier * each.force, multiplier * each.moment);
    }
  }

  void add_line(PartId line) {
    const Skeleton::Link& link = bodies_.layout.skeleton.links.at(line);
    if (!bears(link.from) && !bears(link.to)) return;
    const Triple span = bodies_.span_of(line);
    const bool smooth = link.kind == JointKind::SpringDamper && !bodies_.written(line, "damping") &&
                        bodies_.value_near_start(bodies_.written(line, "length")) == 0;
    const Triple pull = (smooth ? bodies_.named(line, "stiffness")
                                : tension(bodies_, line, 0) / sqrt(dot(span, span))) *
                        span;
    add(line, link.from, pull, Triple::zero(pool_));
    add(line, link.to, -pull, Triple::zero(pool_));
  }

  /// `e` with one symbol for each place and each velocity of a body.
  Expr in_places(PartId part, Expr e) {
    Rewriter rewrite(uses(Kind::Input), [&](Expr node) -> Expr {
      if (node.op() == Op::Der) return bodies_.rate(rewrite(node[0]));
      if (!node.is(Kind::Input)) return {};
      const Signal signal = bodies_.context.network.signals[node.index()];
      if (signal.type != Signal::Type::Point) return node;
      const BodySignal read = BodySignal::of_signal(signal);
      if (read.of <= Of::Spin && read.detail == 0) return bodies_.read(signal);
      if (read.of == Of::Length && !bodies_.layout.types[read.part]->joint)
        return sqrt(dot(symbols(read.part, Of::Position), symbols(read.part, Of::Position)));
      note_obscure(part, node);
      return node;
    });
    return rewrite(e);
  }

  Triple symbols(PartId body, Of of) {
    Triple all;
    for (std::uint32_t k = 0; k < 3; ++k) all[k] = bodies_.read(BodySignal{body, of, k}.signal());
    return all;
  }

  /// Each body feels minus `factor` times the slope of `e`, by its place or else by its velocity.
  void add_slopes(PartId part, Expr e, Expr factor, bool by_velocity) {
    std::set<PartId> read;
    for (const BodySignal& each : body_signals(e)) read.insert(each.part);
    const auto slope = [&](Expr symbol) { return bodies_.expand(-factor * partial(e, symbol)); };
    for (const PartId body : read) {
      if (!bears(body)) continue;
      const Expr angle = bodies_.read(BodySignal{body, Of::Position, 3}.signal());
      add(part, body, symbols(body, by_velocity ? Of::Velocity : Of::Position).map(slope),
          by_velocity ? symbols(body, Of::Spin).map(slope) : Triple::along(2, slope(angle)));
    }
  }

  [[nodiscard]] bool holds_rates(Expr e) const {
    return std::ranges::any_of(symbols_of(e, uses(Kind::Input)), [&](Expr input) {
      const Signal signal = bodies_.context.network.signals[input.index()];
      const Of of = BodySignal::of_signal(signal).of;
      return signal.type == Signal::Type::Across ||
             (signal.type == Signal::Type::Point && (of == Of::Velocity || of == Of::Spin));
    });
  }

  /// An energy, a potential or a constraint that is written in the places of bodies.
  void add_formulas(PartId part) {
    note_obscure(part, bodies_.written(part, "kinetic"));
    for (const std::string_view term : {"potential", "value", "dissipation", "equation"}) {
      const Expr written = without_names(bodies_.written(part, term));
      if (body_signals(written).empty()) continue;
      const Expr e = in_places(part, written);
      if (term == "equation") {
        add_slopes(part, e, bodies_.read({Signal::Type::Through, part, absent}), holds_rates(e));
      } else {
        add_slopes(part, e, pool_.constant(1), term == "dissipation");
      }
    }
  }

  Bodies& bodies_;
  Pool& pool_;
  Bearing wanted_;
};

/// Adds a wrench to one whose moment is about `centre`.
void gather(Bodies& bodies, Wrench& sum, const Triple& centre, const Wrench& each) {
  sum.force = sum.force + each.force;
  sum.moment =
      sum.moment + each.moment + cross(bodies.placement(each.at).position - centre, each.force);
}

/// The rates of a body's momentum and of its angular momentum.
Wrench inertial(Bodies& bodies, PartId body) {
  const Placement where = bodies.placement(body);
  const Triple momentum = bodies.own_angular_momentum(body);
  const Triple spin = where.attitude.own_spin(bodies.context.scratch, bodies.rates());
  return {body, bodies.named(body, "mass") * where.position.map(bodies.rates()).map(bodies.rates()),
          where.attitude.to_frame(momentum.map(bodies.rates()) + cross(spin, momentum))};
}

/// The members that a joint of the tree carries.
std::set<PartId> beyond(const Skeleton& skeleton, PartId joint) {
  std::set<PartId> found;
  for (const auto& entry : skeleton.members) {
    PartId each = entry.first;
    while (each != absent && skeleton.members.at(each).joint != joint) each = skeleton.parent(each);
    if (each != absent) found.insert(entry.first);
  }
  return found;
}

Wrench reaction_in_tree(Bodies& bodies, PartId joint) {
  const std::set<PartId> carried = beyond(bodies.layout.skeleton, joint);
  Actions actions(bodies, [&](PartId member) { return carried.contains(member); });
  actions.add_all();
  if (actions.obscure != absent) {
    throw bodies.mistake(
        actions.obscure,
        "reads a body in a way that does not say what force it puts on that, so the reaction of " +
            quote(bodies.context.network.part_names[joint]) + " is not known",
        "put a body 'on' the one that carries it; write an energy as a potential or a dissipation, "
        "in x(), angle(), vx() and wx() of bodies");
  }
  const Triple centre = joint_centre(bodies, joint);
  const Triple none = Triple::zero(bodies.context.scratch);
  Wrench sum{absent, none, none};
  for (const PartId body : carried) gather(bodies, sum, centre, inertial(bodies, body));
  for (const auto& [part, each] : actions.found)
    gather(bodies, sum, centre, {each.at, -each.force, -each.moment});
  return bodies.layout.skeleton.links.at(joint).reversed ? Wrench{absent, -sum.force, -sum.moment}
                                                         : sum;
}

bool is_still(const Placement& where) {
  const auto changes = [](Expr e) { return e && e.has(uses(Kind::Input, Kind::Time)); };
  return std::ranges::none_of(where.position, changes) &&
         std::ranges::none_of(where.attitude.turns(), [&](const Turn& turn) {
           return turn.parameters || changes(turn.angle);
         });
}

/// The free body that a member counts as, or `absent` for the frame.
PartId free_body_of(Bodies& bodies, PartId member) {
  if (member == absent || is_still(bodies.placement(member))) return absent;
  const Skeleton::Member& own = bodies.layout.skeleton.members.at(member);
  const bool has_inertia = std::ranges::any_of(
      std::array{"mass", "inertia", "Ixx", "Iyy", "Izz"},
      [&](const char* name) { return static_cast<bool>(bodies.written(member, name)); });
  if (own.on == absent || has_inertia || !is_still(bodies.own_placement(member))) return member;
  return free_body_of(bodies, own.on);
}

FreeBody::Ids ids_of(const Triple& vector) {
  return {vector[0].id(), vector[1].id(), vector[2].id()};
}

FreeBody cut_free(Bodies& bodies, PartId part) {
  Pool& pool = bodies.context.scratch;
  const Skeleton& skeleton = bodies.layout.skeleton;
  const Placement where = bodies.placement(part);
  const PartId joint = skeleton.members.at(part).joint;
  FreeBody body{.part = part,
                .parent = free_body_of(bodies, skeleton.parent(part)),
                .joint = joint,
                .reversed = joint != absent && skeleton.links.at(joint).reversed,
                .held_at = ids_of(joint == absent ? where.position : joint_centre(bodies, joint)),
                .centre = ids_of(where.position),
                .own_spin = ids_of(where.attitude.own_spin(pool, bodies.rates())),
                .own_angular_momentum = ids_of(bodies.own_angular_momentum(part)),
                .mass = bodies.named(part, "mass").id()};
  for (std::size_t k = 0; k < 3; ++k) body.axes.at(k) = ids_of(where.attitude.direction(pool, k));
  return body;
}

}  // namespace

Expr tension(Bodies& bodies, PartId line, std::size_t passed) {
  const JointKind kind = bodies.layout.skeleton.links.at(line).kind;
  if (kind == JointKind::Rod) return bodies.read({Signal::Type::Through, line, absent});
  if (kind == JointKind::SpringDamper) {
    const Triple span = bodies.span_of(line);
    const Expr length = sqrt(dot(span, span));
    return bodies.named(line, "stiffness") * (length - bodies.named(line, "length")) +
           bodies.named(line, "damping") * bodies.rate(length);
  }
  const std::vector<Wrap> wraps = wraps_of(bodies, line);
  const auto pulleys = std::ranges::count_if(std::span(wraps).first(passed),
                                             [](const Wrap& each) { return !each.radius.is(0); });
  const auto first = std::ranges::find(bodies.closures(), line, &Closure::joint);
  return bodies.read({Signal::Type::Through, bodies.part_of(first[pulleys]), absent});
}

Wrench reaction(Bodies& bodies, PartId joint) {
  const Skeleton::Link& link = bodies.layout.skeleton.links.at(joint);
  if (link.kind < JointKind::Rod && !link.closes_loop) return reaction_in_tree(bodies, joint);
  // The frame's origin is no body, so what acts there is minus what acts on the other end.
  const PartId end = link.to == absent ? link.from : link.to;
  Actions actions(bodies, [&](PartId member) { return link.to == absent || member == end; });
  actions.add_part(joint);
  const Triple none = Triple::zero(bodies.context.scratch);
  Wrench sum{absent, none, none};
  for (const auto& action : actions.found)
    gather(bodies, sum, joint_centre(bodies, joint), action.wrench);
  return link.to == absent ? Wrench{absent, -sum.force, -sum.moment} : sum;
}

std::vector<Wrench> loads_on(Bodies& bodies, PartId root) {
  const Skeleton& skeleton = bodies.layout.skeleton;
  Actions actions(bodies, [&](PartId member) { return skeleton.root(member) == root; });
  for (const auto& entry : bodies.written()) {
    const auto kind = bodies.layout.types[entry.first]->joint;
    if (!kind || *kind >= JointKind::Rod) actions.add_part(entry.first);
  }
  std::vector<Wrench> all;
  all.reserve(actions.found.size());
  for (const auto& action : actions.found) all.push_back(action.wrench);
  return all;
}

std::vector<FreeBody> free_bodies(Bodies& bodies) {
  const Skeleton& skeleton = bodies.layout.skeleton;
  Actions actions(bodies, [](PartId) { return true; });
  actions.add_all();
  // Where formulas alone place the bodies, each has one reaction, of whatever holds it.
  const auto is_held = [](const auto& each) {
    return each.second.joint != absent || each.second.on != absent;
  };
  if (actions.obscure != absent && std::ranges::any_of(skeleton.members, is_held)) return {};
  std::vector<FreeBody> all;
  for (const auto& entry : skeleton.members) {
    if (free_body_of(bodies, entry.first) == entry.first)
      all.push_back(cut_free(bodies, entry.first));
  }
  for (const auto& [part, each] : actions.found) {
    const auto body = std::ranges::find(all, free_body_of(bodies, each.at), &FreeBody::part);
    if (body == all.end()) continue;
    const Triple none = Triple::zero(bodies.context.scratch);
    Wrench moved{absent, none, none};
    gather(bodies, moved, bodies.placement(body->part).position, each);
    if (moved.force != none || moved.moment != none)
      body->actions.push_back({part, ids_of(moved.force), ids_of(moved.moment)});
  }
  return all;
}

}  // namespace galvo
