#include "analysis/tangent/neighbours.hpp"

#include "base/dual.hpp"
#include "lagrangian/origin.hpp"
#include "solver/tangent/dae_terms.hpp"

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

struct Assembled {
  std::shared_ptr<Network> network;
  Dae dae;
};

}  // namespace

Neighbours Neighbours::edited(std::function<void(std::shared_ptr<Network>&)> edit) const {
  return {values, [bind = at, own = std::move(edit)](std::size_t k, double change) {
            Neighbour neighbour = bind(k, change);
            own(neighbour.network);
            return neighbour;
          }};
}

double Neighbours::slope(std::size_t k, const std::function<double(const Network&)>& of) const {
  const auto read = [&](double change) {
    const Neighbour neighbour = at(k, change);
    return TermSample{neighbour.change, {of(*neighbour.network)}};
  };
  return differentiate_terms(read, values[k]).slopes.front();
}

std::vector<double> Neighbours::slopes(const std::function<double(const Network&)>& of) const {
  std::vector<double> all;
  all.reserve(count());
  for (std::size_t k = 0; k < count(); ++k) all.push_back(values[k].is_plain ? 0 : slope(k, of));
  return all;
}

Dae assemble_like(const Dae& dae, const Network& neighbour, const Assembler& assembler) {
  const Origin& origin = origin_of(dae);
  if (!has_same_ties(origin.network, neighbour)) throw NoDerivative{};
  Dae other =
      assembler ? assembler(neighbour, origin.options) : assemble(neighbour, origin.options);
  require_alike(dae, other);
  return other;
}

DaeSlope& add_slope_of(const Dae& dae, const Neighbours& neighbours, std::size_t k,
                       std::deque<DaeSlope>& slopes, const Assembler& assembler) {
  // The totals of energy are kept by quadrature, apart from the equations.
  if (dae.probes_read_totals) throw NoDerivative{};
  const auto read = [&](double change) {
    const Neighbour neighbour = neighbours.at(k, change);
    const auto side = std::make_shared<Assembled>(
        Assembled{neighbour.network, assemble_like(dae, *neighbour.network, assembler)});
    return TermSample{neighbour.change, terms_of(side->dae), form_of(side->dae), side};
  };
  const TermSlopes terms = differentiate_terms(read, neighbours.values[k]);
  const auto below = std::static_pointer_cast<Assembled>(terms.below);
  const auto above = std::static_pointer_cast<Assembled>(terms.above);
  set_terms(below->dae, terms.values);
  const std::size_t movable = set_terms(above->dae, terms.slopes);
  if (std::ranges::any_of(std::span(terms.slopes).subspan(movable),
                          [](double each) { return each != 0; }))
    throw NoDerivative{};
  return slopes.emplace_back(dae, DaeSlope::Parts{below->dae, above->dae, below->network});
}

std::deque<DaeSlope> slopes_of(const Dae& dae, const Neighbours& neighbours,
                               const Assembler& assembler) {
  std::deque<DaeSlope> slopes;
  for (std::size_t k = 0; k < neighbours.count(); ++k)
    add_slope_of(dae, neighbours, k, slopes, assembler);
  return slopes;
}

}  // namespace galvo
