// The working that `--steps` shows.

#include <algorithm>

#include "symbolic/calculus.hpp"
#include "symbolic/print/pages.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::render {
namespace {

using namespace symbolic;
using Lines = Document::Lines;

/// Sums over the coordinates of something times each one's virtual displacement.
class Variations {
 public:
  explicit Variations(const Lagrangian& model) : model_(model) {
    for (const Sym z : model.coordinates) {
      Name name = z.symbol().name;
      name.deviation = true;
      deltas_.push_back(model.algebra->add_symbol({.nature = Nature::Coordinate, .name = name}));
    }
  }

  Sym operator()(const std::function<Sym(Sym)>& coefficient) const {
    Algebra& algebra = *model_.algebra;
    std::vector<Sym> terms = {algebra.zero, algebra.zero};
    for (std::size_t k = 0; k < deltas_.size(); ++k) {
      const Sym value = factor_out(neat(coefficient(model_.coordinates[k])));
      if (value.is(0)) continue;
      const int sign = value.negative() ? -1 : 1;
      terms.push_back(sign * ((sign * value).is(1)
                                  ? deltas_[k]
                                  : call(Function::Row, sign * value, deltas_[k])));
    }
    return terms.size() == 2 ? algebra.zero : algebra.call(Function::Series, terms);
  }

 private:
  const Lagrangian& model_;
  std::vector<Sym> deltas_;
};

}  // namespace

void add_derivatives(const Derivation& found, Document& pages) {
  if (found.model.coordinates.empty()) return;
  Algebra& algebra = *found.model.algebra;
  const Sym lagrangian = label(algebra, "@L");
  const Sym dissipation = label(algebra, "D", "loss", true);
  pages.heading("Derivatives");
  for (const Sym z : found.model.coordinates) {
    const Sym speed = z.at_order(rate_order);
    const Sym momentum = neat(partial(found.totals.lagrangian(), speed));
    const Sym slope = call(Function::Partial, lagrangian, speed);
    pages.say({"For ", z, ", the force, the momentum, its rate and the loss are:"});
    pages.show(
        {{{call(Function::Partial, lagrangian, z), neat(partial(found.totals.lagrangian(), z))}},
         {{slope, momentum}},
         {{call(Function::Total, slope), neat(rate(momentum))}},
         {{call(Function::Partial, dissipation, speed),
           neat(partial(found.totals.dissipation, speed))}}});
  }
}

void add_virtual_work(const Derivation& found, const Network& network, Document& pages) {
  const Lagrangian& model = found.model;
  if (std::ranges::all_of(model.parts, [](const Contribution& part) { return part.place.empty(); }))
    return;
  Algebra& algebra = *model.algebra;
  const Variations sum(model);
  const Sym work = label(algebra, "W", "", false, true);
  Lines displacements;
  Lines applied;
  Lines inertial;
  for (const Contribution& part : model.parts) {
    const std::string owner = part.part == absent ? "Kirchhoff's law" : network.describe(part.part);
    for (std::size_t axis = 0; axis < part.place.size(); ++axis) {
      const Sym moved = sum([&](Sym z) { return partial(part.place[axis], z); });
      const Sym name = label(algebra, std::array{"x", "y", "z", "psi"}.at(axis),
                             std::string(network.part_names[part.part]), false, true);
      if (!moved.is(0)) displacements.push_back({{name, moved}});
    }
    // In space there is no angle, and the small turns about a body's own axes stand for it.
    for (std::size_t axis = 0; axis < part.spin.size() && part.place[3].is(0); ++axis) {
      const Sym turned =
          sum([&](Sym z) { return partial(part.spin[axis], z.at_order(rate_order)); });
      const std::string name = std::string(network.part_names[part.part]) + "," + "xyz"[axis];
      if (!turned.is(0))
        displacements.push_back({{label(algebra, "psi", name, false, true), turned}});
    }
    Contribution others = part;
    others.kinetic = algebra.zero;
    if (const Sym done = sum([&](Sym z) { return -others.equation(z); }); !done.is(0))
      applied.push_back({{work, done}, {part.place.empty() ? owner : "the weight of " + owner}});
    if (const Sym done = sum([&](Sym z) { return -euler_lagrange(part.kinetic, z); }); !done.is(0))
      inertial.push_back({{work, done}, {owner}});
  }
  pages.heading("Virtual work");
  pages.say({"With time held still, the virtual displacements and turns of the bodies are:"});
  pages.show(displacements);
  pages.say({applied.empty() ? "No applied force does work on them."
                             : "The applied forces do this virtual work:"});
  pages.show(applied);
  pages.say({"The inertial forces, each minus a mass times its acceleration, do this:"});
  pages.show(inertial);
  pages.say({"By d'Alembert's principle, the sum is zero for every virtual displacement:"});
  pages.show({{{sum([&](Sym z) { return -model.equation(z); }), algebra.zero}}});
}

}  // namespace galvo::render
