#include "model/gimbals.hpp"

#include <algorithm>
#include <numbers>

#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

/// An angle as a multiple of its last coordinate, and the rest.
struct Share {
  NodeId node = ground;
  double factor = 0;
  Expr rest;
};

Expr angle_of(Bodies& bodies, const Turn& turn) {
  const auto& signals = bodies.context.network.signals;
  return substitute(turn.whole_angle(), uses(Kind::Input),
                    [&](Expr input) { return bodies.read(signals[input.index()]); });
}

/// Whether the three turns read three coordinates or more, and each reads some.
bool are_free(Bodies& bodies, std::span<const Turn> turns) {
  std::set<std::uint32_t> read;
  for (const Turn& turn : turns) {
    if (turn.parameters) return false;
    const auto inputs = symbols_of(angle_of(bodies, turn), uses(Kind::Input));
    if (inputs.empty()) return false;
    for (const Expr input : inputs) read.insert(input.index());
  }
  return read.size() >= turns.size();
}

/// Its node is ground if it has no such form.
Share share_in(Bodies& bodies, const Turn& turn) {
  const auto& signals = bodies.context.network.signals;
  const Expr angle = angle_of(bodies, turn);
  Share found;
  for (const Expr input : symbols_of(angle, uses(Kind::Input))) {
    const auto [type, a, b] = signals[input.index()];
    const Expr factor = partial(angle, input);
    if (type != Signal::Type::AcrossIntegral || b != ground || !factor.is_constant() ||
        factor.is(0) || a < found.node)
      continue;
    found = {a, factor.value(), substitute(angle, uses(Kind::Input), [&](Expr each) {
               return each == input ? angle.pool().constant(0) : each;
             })};
  }
  return found;
}

/// What to add to the middle angle, for the last axis to lie along the first where that is zero.
double offset_of_pole(const Turn& first, const Turn& middle, const Turn& last) {
  if (first.axis == last.axis) return 0;
  return (last.axis == (middle.axis + 1) % 3 ? -1 : 1) * std::numbers::pi / 2;
}

}  // namespace

std::vector<Mechanism::Gimbal> find_gimbals(Bodies& bodies) {
  std::vector<Mechanism::Gimbal> all;
  Rewriter copy(bodies.context.network.pool, [](Expr) { return Expr(); });
  for (const auto& member : bodies.layout.skeleton.members) {
    if (!has_inertia(bodies.context.network, member.first)) continue;
    const std::vector<Turn> turns = bodies.placement(member.first).attitude.turns();
    for (std::size_t k = 0; k + 2 < turns.size(); ++k) {
      if (!are_free(bodies, std::span(turns).subspan(k, 3))) continue;
      const Share first = share_in(bodies, turns[k]);
      const Share middle = share_in(bodies, turns[k + 1]);
      const Share last = share_in(bodies, turns[k + 2]);
      const bool plain = std::set({ground, first.node, middle.node, last.node}).size() == 4 &&
                         middle.rest.is_constant();
      const std::array nodes = {first.node, plain ? middle.node : ground, last.node};
      if (plain && std::ranges::count(all, nodes, &Mechanism::Gimbal::nodes) > 0) continue;
      const double pole = offset_of_pole(turns[k], turns[k + 1], turns[k + 2]);
      const Expr angle = angle_of(bodies, turns[k + 1]);
      all.push_back({member.first,
                     copy(bodies.expand(angle + pole)).id(),
                     nodes,
                     {first.factor, middle.factor, last.factor},
                     plain ? middle.rest.value() + pole : 0});
    }
  }
  return all;
}

}  // namespace galvo
