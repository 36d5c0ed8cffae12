#include "symbolic/motion.hpp"

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

Sym gathered(const Lagrangian& model, Sym Contribution::* term) {
  const Sym sum = collect(separate(model.total(term)).first, changing);
  // A square of a difference says more than its expansion, however short that is.
  const Sym opened = separate(neat(sum)).first;
  return 4 * opened->size < 3 * sum->size ? opened : sum;
}

/// d/dt dL/dz' - dL/dz + dD/dz' of all but the kinetic energy.
std::vector<Sym> each_reaction(const Totals& totals, Sym z, Sym potential) {
  return {neat(partial(totals.dissipation, z.at_order(rate_order))), neat(partial(potential, z)),
          neat(euler_lagrange(totals.coupling + totals.constraint, z))};
}

Sym reactions(const Totals& totals, Sym z, Sym potential) {
  return z.algebra().sum(each_reaction(totals, z, potential));
}

Sym inertial(const Totals& totals, Sym z) { return neat(euler_lagrange(totals.kinetic, z)); }

Sym without(Sym e, const std::function<bool(Sym)>& chosen) {
  return rewrite(e, [&](Sym each) {
    return each.is(Shape::Symbol) && each.has(unknowns) && chosen(each) ? e.algebra().zero : Sym();
  });
}

}  // namespace

Totals::Totals(const Lagrangian& model)
    : kinetic(gathered(model, &Contribution::kinetic)),
      potential(gathered(model, &Contribution::potential)),
      dissipation(gathered(model, &Contribution::dissipation)),
      coupling(separate(model.total(&Contribution::coupling)).first),
      constraint(separate(model.total(&Contribution::constraint)).first) {}

Totals Totals::written_out() const {
  Totals result = *this;
  for (Sym* term : {&result.kinetic, &result.potential, &result.dissipation})
    *term = separate(closed(*term)).first;
  return result;
}

Sym Totals::in_order() const {
  return call(Function::Series, kinetic, -potential, constraint, coupling);
}

Equation balance(Sym variable, Sym e) {
  const auto [moving, given] = separate(e);
  const int sign = moving.negative() ? -1 : 1;
  return {variable, sign * moving, -sign * given, sign * moving, e.algebra().zero};
}

std::vector<Equation> equations_of_motion(const Lagrangian& model, const Totals& totals) {
  std::vector<Equation> equations;
  for (const Sym z : model.all()) {
    const Sym own = inertial(totals, z);
    std::vector<Sym> groups = each_reaction(totals, z, totals.potential);
    groups.insert(groups.begin(), own);
    const Sym whole = model.algebra->sum(groups);
    const Sym left = shortest({whole, collect(whole, changing)});
    const Sym force = neat(model.force(z));
    Equation next = balance(z, left - force);
    // A force stays on the right, even if it depends on the motion.
    std::size_t count = 0;
    for (Sym& group : groups) count += (group = separate(group).first).terms().size();
    if (const auto [moving, given] = separate(left);
        !moving.is(0) &&
        (!moving.negative() || !groups[0].is(0) || !groups[1].is(0) || !groups[2].is(0))) {
      const bool apart = left == whole && count == moving.terms().size();
      next = {z, moving, force - given,
              apart ? model.algebra->call(Function::Series, groups) : moving};
    }
    next.inertial = own;
    equations.push_back(next);
  }
  return equations;
}

std::optional<LinearForm> linear_form(const Lagrangian& model, const Totals& totals) {
  const auto all = model.all();
  LinearForm form;
  for (const Sym z : all) {
    const Sym e = inertial(totals, z) + reactions(totals, z, totals.potential) - model.force(z);
    for (const Sym term : expand(e, unknowns).terms()) {
      const Sym inner = split(term, changing).first;
      if (inner.has(unknowns) && (!inner.is(Shape::Symbol) || inner->order > acceleration_order))
        return std::nullopt;
    }
    for (const auto& [matrix, order] : {std::pair{&form.mass, acceleration_order},
                                        {&form.damping, rate_order},
                                        {&form.stiffness, 0}}) {
      auto& row = matrix->emplace_back();
      for (const Sym other : all) row.push_back(partial(e, other.at_order(order)));
    }
    form.drive.push_back(neat(-without(e, [](Sym) { return true; })));
  }
  return form;
}

std::optional<MechanismForm> mechanism_form(const Lagrangian& model, const Totals& totals,
                                            const std::vector<Equation>& equations) {
  Sym weights = model.algebra->zero;
  Sym springs = weights;
  bool bodies = false;
  for (const Contribution& part : model.parts) {
    (part.place.empty() ? springs : weights) += part.potential;
    bodies = bodies || !part.place.empty();
  }
  if (!bodies) return std::nullopt;
  MechanismForm form;
  for (std::size_t k = 0; k < model.coordinates.size(); ++k) {
    const Sym z = model.coordinates[k];
    const Sym own = equations[k].inertial;
    auto& row = form.mass.emplace_back();
    for (const Sym other : model.coordinates)
      row.push_back(neat(partial(own, other.at_order(acceleration_order))));
    form.coriolis.push_back(neat(without(own, [](Sym each) { return each->order > rate_order; })));
    form.gravity.push_back(neat(partial(weights, z)));
    form.applied.push_back(neat(model.force(z) - reactions(totals, z, springs)));
  }
  return form;
}

}  // namespace galvo::symbolic
