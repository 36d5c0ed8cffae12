#include "analysis/tangent/neighbours.hpp"

#include "base/dual.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

/// A coefficient or a law that is zero ties its nodes in another way, so that the unknowns mean
/// something else. What a source imposes does not.
bool has_same_ties(const Network& a, const Network& b) {
  if (a.part_count() != b.part_count()) return false;
  for (PartId part = 0; part < a.part_count(); ++part) {
    const Signature& first = a.signature(part);
    const Signature& second = b.signature(part);
    if (first.type != second.type) return false;
    for (std::size_t k = 0; k < first.invertible.size(); ++k) {
      const Role role = first.type->attributes[k].role;
      if ((role == Role::Value || role == Role::Law) && first.invertible[k] != second.invertible[k])
        return false;
    }
  }
  return true;
}

bool is_same_table(const Curve& a, const Curve& b) {
  return a.x == b.x && a.y == b.y && a.period == b.period && a.surface == b.surface;
}

}  // namespace

std::vector<double> Neighbours::slopes(const std::function<double(const Network&)>& of) const {
  std::vector<double> all;
  all.reserve(count);
  for (std::size_t k = 0; k < count; ++k) all.push_back(twins(k).slope(of));
  return all;
}

DaeSlope& add_slope_of(const Dae& dae, const Twins& twins, std::deque<DaeSlope>& slopes,
                       const std::function<void(Dae&)>& edit) {
  const Origin& origin = origin_of(dae);
  const auto assembled = [&](const Network& network) {
    if (!has_same_ties(origin.network, network)) throw NoDerivative{};
    try {
      Dae side = assemble(network, origin.options);
      if (edit) edit(side);
      return side;
    } catch (const InputError&) {
      throw NoDerivative{};
    }
  };
  // The totals of energy are kept by quadrature, apart from the equations.
  if (dae.probes_read_totals) throw NoDerivative{};
  const Dae below = assembled(*twins.below);
  const Dae above = assembled(*twins.above);
  const bool same_tables =
      std::ranges::equal(twins.below->curves, twins.above->curves, is_same_table);
  return slopes.emplace_back(
      dae, DaeSlope::Sides{below, above, twins.span, same_tables, std::make_shared<Twins>(twins)});
}

std::deque<DaeSlope> slopes_of(const Dae& dae, const Neighbours& neighbours,
                               const std::function<void(Dae&)>& edit) {
  std::deque<DaeSlope> slopes;
  for (std::size_t k = 0; k < neighbours.count; ++k)
    add_slope_of(dae, neighbours.twins(k), slopes, edit);
  return slopes;
}

}  // namespace galvo
