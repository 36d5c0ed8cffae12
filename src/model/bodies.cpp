#include "model/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"
#include "model/inertia.hpp"
#include "model/joints.hpp"
#include "model/notation.hpp"
#include "model/reactions.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

void put(const ComponentType& type, Attributes& attributes, const ThreeNames& names,
         const Triple& values) {
  for (std::size_t k = 0; k < 3; ++k) attributes[type.find(names[k])] = values[k];
}

}  // namespace

ParseError Bodies::mistake(PartId part, const std::string& message, std::string help) const {
  const std::string_view tag = layout.types[part]->tag;
  return {{context.network.parts[part].where, static_cast<std::uint32_t>(tag.size())},
          fmt::format("{} {} {}", tag, quote(context.network.part_names[part]), message),
          std::move(help)};
}

template <class Work>
auto Bodies::guarded(PartId part, Task task, const Work& work) {
  if (open_.size() > limits::parameter_chain || !open_.emplace(part, task).second) {
    if (task >= Task::Reaction) {
      throw mistake(part, "has a reaction that depends on itself",
                    "put what reads it on the joint's coordinate, as a <torque-source> or a "
                    "<force-source>");
    }
    throw ParseError{{context.network.parts[part].where, 4},
                     "the place of body " + quote(context.network.part_names[part]) +
                         " depends on itself, or on too long a chain of others",
                     "give it in coordinates, or from a body that is nearer the frame"};
  }
  auto result = work();
  open_.erase({part, task});
  return result;
}

void Bodies::add(PartId part, const Attributes& attributes) {
  const ComponentType& type = *layout.types[part];
  if (type.wiring == Wiring::Named) starts_[context.network.port(part, 0).first] = attributes[0];
  if (type.wiring == Wiring::Derived || type.joint) written_[part] = attributes;
}

Expr Bodies::written(PartId part, std::string_view attribute) const {
  const std::size_t k = layout.types[part]->find(attribute);
  return k < layout.types[part]->attributes.size() ? written_.at(part)[k] : Expr();
}

Expr Bodies::given(PartId part, std::string_view attribute) {
  const Expr value = written(part, attribute);
  return value ? context.fixed(expand(value)) : value;
}

Expr Bodies::named(PartId part, std::string_view attribute) {
  const ComponentType& type = *layout.types[part];
  const auto k = static_cast<std::uint32_t>(type.find(attribute));
  const Expr value = (type.is(Behaviour::Body) ? with_inertia(part) : written_.at(part))[k];
  if (!value) return context.scratch.constant(0);
  if (formulas_ == nullptr) return context.fixed(expand(value));
  return read(BodySignal{part, BodySignal::Of::Attribute, 0, k}.signal());
}

Expr Bodies::read(Signal signal) {
  Expr& symbol = readings_[{signal.type, signal.a, signal.b}];
  if (!symbol) symbol = context.scratch.symbol(Kind::Input, context.network.read(signal).index());
  return symbol;
}

Expr Bodies::displacement(PartId coordinate) {
  return read({Signal::Type::AcrossIntegral, context.network.port(coordinate, 0).first});
}

Expr Bodies::rate(Expr e) {
  return differentiate(e, uses(Kind::Input, Kind::Time) | calculus, [&](Expr leaf) {
    if (leaf.is(Kind::Time)) return context.scratch.constant(1);
    if (!leaf.is(Kind::Input)) return apply(Op::Der, leaf);
    const Signal of = context.network.signals[leaf.index()];
    if (of.type == Signal::Type::AcrossIntegral) return read({Signal::Type::Across, of.a, of.b});
    if (of.type != Signal::Type::Point) return apply(Op::Der, leaf);
    using enum BodySignal::Of;
    const BodySignal own = BodySignal::of_signal(of);
    if (own.of == Attribute) return context.scratch.constant(0);
    if (own.of != Position) return apply(Op::Der, leaf);
    return read(
        BodySignal{own.part, own.axis < 3 ? Velocity : Spin, std::min(own.axis, 2U)}.signal());
  });
}

Expr Bodies::start_of(NodeId node) const {
  const auto found = starts_.find(node);
  if (found != starts_.end() && found->second) return found->second;
  return context.scratch.constant(context.network.position(node));
}

Expr Bodies::at_start(Expr e) {
  return substitute(e, uses(Kind::Input, Kind::Time), [&](Expr symbol) {
    if (symbol.is(Kind::Time)) return context.scratch.constant(0);
    const auto [type, a, b] = context.network.signals[symbol.index()];
    return type == Signal::Type::AcrossIntegral ? start_of(a) - start_of(b) : symbol;
  });
}

std::optional<double> Bodies::value_near_start(Expr e, int trial, double spread) {
  Pool& pool = context.scratch;
  const auto folded = [&](Expr each) {
    return formulas_ == nullptr ? context.current(each) : formulas_->folded(each);
  };
  const auto offset = [&](double seed) {
    return spread * std::sin(1 + 7.3 * seed * seed + 2.9 * trial);
  };
  const auto position = [&](NodeId node) {
    return node == ground ? 0 : folded(start_of(node)).value() + offset(node);
  };
  const Expr value = folded(substitute(e, uses(Kind::Input, Kind::Time), [&](Expr symbol) {
    if (symbol.is(Kind::Time)) return pool.constant(std::abs(offset(0)));
    const auto [type, a, b] = context.network.signals[symbol.index()];
    return type == Signal::Type::AcrossIntegral ? pool.constant(position(a) - position(b)) : symbol;
  }));
  return value.is_constant() ? std::optional(value.value()) : std::nullopt;
}

bool Bodies::stands_in_frame(PartId member) const {
  const Skeleton::Member& own = layout.skeleton.members.at(member);
  return own.on == absent && own.joint == absent;
}

/// Each axis is worked out alone, so that one may read another.
Expr Bodies::own_place(PartId member, std::size_t axis) {
  if (const auto known = places_.find({member, axis}); known != places_.end()) return known->second;
  const Expr value = written(member, axes[axis]);
  if (!value) return context.scratch.constant(0);
  return places_[{member, axis}] =
             guarded(member, static_cast<Task>(axis), [&] { return expand(value); });
}

Attitude Bodies::own_attitude(PartId member) {
  if (written(member, "angle")) return Attitude(Turn{.angle = own_place(member, 3)});
  return guarded(member, Task::Attitude, [&] {
    return appended_turns(*layout.types[member], written_.at(member),
                          [&](Expr angle) { return expand(angle); });
  });
}

Placement Bodies::own_placement(PartId member) {
  return {{{own_place(member, 0), own_place(member, 1), own_place(member, 2)}},
          own_attitude(member)};
}

Attitude Bodies::attitude(PartId member) {
  return stands_in_frame(member) ? own_attitude(member) : placement(member).attitude;
}

/// Of the end that a joint of the tree places.
Placement Bodies::held_placement(PartId joint) {
  const Skeleton::Link& link = layout.skeleton.links.at(joint);
  const Placement motion = joint_motion(*this, joint);
  return placement(link.inner()).then(link.reversed ? motion.inverse() : motion);
}

Placement Bodies::placement(PartId member) {
  if (member == absent) return {Triple::zero(context.scratch), {}};
  if (const auto known = placements_.find(member); known != placements_.end()) return known->second;
  const Skeleton& skeleton = layout.skeleton;
  const Skeleton::Member& own = skeleton.members.at(member);
  const PartId joint = skeleton.members.at(skeleton.root(member)).joint;
  return placements_[member] = guarded(member, Task::Placement, [&] {
           const PartId end = joint == absent ? absent : skeleton.links.at(joint).outer();
           if (member == end) return held_placement(joint);
           if (own.joint == absent) return placement(own.on).then(own_placement(member));
           // From the joint's point, back through whatever that is on.
           Placement found = placement(end);
           for (PartId each = end; each != member; each = skeleton.members.at(each).on)
             found = found.then(own_placement(each).inverse());
           return found;
         });
}

Triple Bodies::span_of(PartId line) {
  const Skeleton::Link& link = layout.skeleton.links.at(line);
  return placement(link.to).position - placement(link.from).position;
}

const std::vector<Closure>& Bodies::closures() {
  if (closures_) return *closures_;
  std::vector<Closure> all;
  for (const auto& link : layout.skeleton.links) {
    const auto own =
        guarded(link.first, Task::Closures, [&] { return closures_of(*this, link.first); });
    all.insert(all.end(), own.begin(), own.end());
  }
  return closures_.emplace(std::move(all));
}

PartId Bodies::part_of(const Closure& closure) const {
  const NameTable& names = context.network.part_names;
  return names.find(fmt::format("{}.{}", names[closure.joint], closure.name)).value_or(absent);
}

const Attributes& Bodies::with_inertia(PartId body) {
  if (const auto known = with_inertia_.find(body); known != with_inertia_.end())
    return known->second;
  Attributes attributes = written_.at(body);
  put(*layout.types[body], attributes, {"gx", "gy", "gz"}, {gravity});
  settle_inertia(*this, body, attitude(body).only_axis(), attributes);
  return with_inertia_[body] = std::move(attributes);
}

Triple Bodies::own_angular_momentum(PartId body) {
  const Attitude turned = attitude(body);
  const Triple spin = turned.own_spin(context.scratch, rates());
  Triple sum = Triple::zero(context.scratch);
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      const bool alone = turned.is_planar() && i == 2 && j == 2;
      sum[i] += named(body, alone ? "inertia" : tensor_names[i][j]) * spin[j];
    }
  }
  return sum;
}

Triple Bodies::vector(BodySignal wanted) {
  using enum BodySignal::Of;
  const PartId part = wanted.part;
  const PartId seen_in = wanted.detail - 1;
  if (wanted.of == Spin && seen_in == part)
    return attitude(part).own_spin(context.scratch, rates());
  if (wanted.of == AngularMomentum && seen_in == part) return own_angular_momentum(part);
  if (seen_in != absent) return attitude(seen_in).to_body(vector({part, wanted.of}));
  switch (wanted.of) {
    case Velocity: return placement(part).position.map(rates());
    case Spin: return attitude(part).spin(context.scratch, rates());
    case Momentum: return named(part, "mass") * vector({part, Velocity});
    case AngularMomentum: return attitude(part).to_frame(own_angular_momentum(part));
    case MomentOfMomentum:
      return vector({part, AngularMomentum}) +
             cross(placement(part).position, vector({part, Momentum}));
    default: break;
  }
  if (!reactions_.contains(part))
    reactions_[part] = guarded(part, Task::Reaction, [&] { return reaction(*this, part); });
  return wanted.of == Force ? reactions_[part].force : reactions_[part].moment;
}

Expr Bodies::signal(BodySignal wanted) {
  using enum BodySignal::Of;
  const PartId part = wanted.part;
  if (wanted.of == Attribute) return {};
  if (wanted.of == Tension)
    return guarded(part, Task::Reaction, [&] { return tension(*this, part, wanted.detail); });
  if (wanted.of == Length) {
    const Triple line = layout.types[part]->joint ? span_of(part) : placement(part).position;
    return sqrt(dot(line, line));
  }
  if (wanted.of != Position) return vector(wanted)[wanted.axis];
  if (wanted.axis < 3)
    return stands_in_frame(part) ? own_place(part, wanted.axis)
                                 : placement(part).position[wanted.axis];
  const Attitude turned = attitude(part);
  if (turned.is_planar()) return turned.angle(context.scratch);
  throw mistake(part, "turns about more than z, so it has no angle()",
                "read its wx(), wy() and wz(), or the place of a <point> that is on it");
}

Expr Bodies::expand(Expr e, bool keeps_names) {
  return substitute(e, uses(Kind::Input), [&](Expr input) {
    const Signal read = context.network.signals[input.index()];
    if (read.type == Signal::Type::Named && !keeps_names && signals[read.a])
      return expand(signals[read.a]);
    return read.type == Signal::Type::Point ? signal(BodySignal::of_signal(read)) : input;
  });
}

void Bodies::complete_body(PartId part, Attributes& attributes) {
  const ComponentType& type = *layout.types[part];
  const auto has_place = [&](std::string_view axis) {
    return static_cast<bool>(written(part, axis));
  };
  if (layout.skeleton.members.at(part).joint != absent &&
      (std::ranges::any_of(axes, has_place) || attributes.size() > type.attributes.size())) {
    throw mistake(part, "is placed by a joint, so it cannot be given a place too",
                  "set the joint's x0 instead");
  }
  attributes = with_inertia(part);
  const Placement where = placement(part);
  put(type, attributes, {"x", "y", "z"}, where.position);
  attributes[type.find("angle")] =
      where.attitude.is_planar() ? where.attitude.angle(context.scratch) : Expr();
  if (where.attitude.is_planar()) return;
  put(type, attributes, spin_names, where.attitude.own_spin(context.scratch, rates()));
  for (std::size_t axis = 0; axis < 3; ++axis)
    put(type, attributes, direction_names[axis], where.attitude.direction(context.scratch, axis));
}

void Bodies::complete_load(PartId part, Attributes& attributes) {
  const auto body = static_cast<PartId>(written(part, "body").value());
  const Expr own_axes = written(part, "axes");
  const std::uint32_t seen_in = own_axes && own_axes.is(1) ? body + 1 : 0;
  const ComponentType& type = *layout.types[part];
  put(type, attributes, velocity_names, vector({body, BodySignal::Of::Velocity, 0, seen_in}));
  put(type, attributes, spin_names, vector({body, BodySignal::Of::Spin, 0, seen_in}));
}

void Bodies::complete_line(PartId part, Attributes& attributes) {
  const ComponentType& type = *layout.types[part];
  const Triple line = span_of(part);
  if (type.joint == JointKind::Rod) {
    attributes[type.find("equation")] = sqrt(dot(line, line)) - given(part, "length");
  } else if (written(part, "stiffness") && !written(part, "length")) {
    throw mistake(part, "has no 'length'", "add length=\"...\": the spring's natural length");
  } else {
    attributes[type.find("distance_squared")] = dot(line, line);
  }
}

void Bodies::complete(PartId part, Attributes& attributes, bool keeps_names) {
  const ComponentType& type = *layout.types[part];
  if (type.is(Behaviour::Body)) complete_body(part, attributes);
  if (type.is(Behaviour::Load)) complete_load(part, attributes);
  if (type.joint == JointKind::Rod || type.joint == JointKind::SpringDamper)
    complete_line(part, attributes);
  attributes.resize(type.attributes.size());
  for (Expr& value : attributes) value = value ? expand(value, keeps_names) : value;
}

}  // namespace galvo
