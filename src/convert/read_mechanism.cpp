// Bodies, loads and constraints as elements between nodes.
//
// A place x(q, t) moves at the velocity  sum of (dx/dq_k) q_k' + dx/dt.  So it is a chain in
// series: a transformer from each coordinate, modulated by dx/dq_k, and a source of dx/dt. A body
// has a mass and its weight at the end of the chain of each of its axes, and a load a source of
// force. A constraint is such a chain whose end is held still, by a source whose force is the
// reaction. A body in space has an inertia on the chain of each component of its angular velocity,
// and between those the ring of gyrators that gives Euler's term w x (I w).

#include <algorithm>

#include "base/text.hpp"
#include "convert/reading.hpp"
#include "model/body_signals.hpp"
#include "model/mechanism.hpp"
#include "physics/mechanism_attributes.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

class MechanismReader {
 public:
  explicit MechanismReader(Reading& reading)
      : reading_(reading),
        generalised_(reading.generalised),
        network_(generalised_.network),
        algebra_(generalised_.algebra) {}

  void run() {
    for (const auto& [node, speed] : network_.speeds)
      speeds_[node] = algebra_.number(Rational::of(speed));
    for (PartId part = 0; part < network_.part_count(); ++part) {
      const Sym speed =
          network_.type(part).wiring == Wiring::Named ? reading_.attribute(part, "v0") : Sym();
      if (speed) speeds_[network_.port(part, 0).first] = speed;
    }
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (network_.type(part).is(Behaviour::Body)) add_body(part);
    }
    for (PartId part = 0; part < network_.part_count(); ++part) {
      const ComponentType& type = network_.type(part);
      if (type.is(Behaviour::Constraint)) add_constraint(part);
      if (type.is(Behaviour::Load)) add_load(part);
      if (is_potential(type)) add_potential(part);
    }
  }

 private:
  /// The two nodes whose relative velocity is `sign` times that of a place.
  struct Chain {
    NodeId a = ground;
    NodeId b = ground;
    int sign = 1;
  };
  struct Coordinate {
    NodeId a;
    NodeId b;
    Sym symbol;
  };

  [[nodiscard]] Sym speed_of(NodeId node) const {
    return speeds_.contains(node) ? speeds_.at(node) : algebra_.zero;
  }

  Sym coordinate(NodeId a, NodeId b) {
    for (const Coordinate& each : coordinates_) {
      if (each.a == a && each.b == b) return each.symbol;
    }
    const Sym z = generalised_.signal_symbol();
    coordinates_.push_back({a, b, z});
    signals_[z] = reading_.stand_in({Signal::Type::AcrossIntegral, a, b});
    signals_[rate(z)] = reading_.stand_in({Signal::Type::Across, a, b});
    starts_[z] = generalised_.first_gap(a, b);
    starts_[rate(z)] = speed_of(a) - speed_of(b);
    return z;
  }

  /// An attribute in the coordinates, which is zero if it is not given.
  Sym formula(PartId part, std::string_view attribute) {
    const Formulas::Part& written = generalised_.symbol_table.formulas().parts[part];
    const auto& id = written.attributes[network_.type(part).find(attribute)];
    if (!id) return algebra_.zero;
    std::vector<PartTerms::Port> ports;
    for (std::size_t k = 0; k < written.ports.size(); ++k) {
      if (!has_position(written.ports[k].domain)) {
        generalised_.refuse(
            part, "follows a variable of a circuit, so it has no counterpart",
            "write it in mechanical coordinates, and join those to the circuit by a coupling");
      }
      ports.push_back({coordinate(written.terminals[2 * k], written.terminals[2 * k + 1])});
    }
    const auto no_signal = [&](std::uint32_t) -> Sym {
      generalised_.refuse(
          part, "has a place or an equation that reads a signal, so it has no counterpart",
          "write it in coordinates and t");
    };
    return reading_.terms[part].convert(generalised_.symbol_table.pool()[*id], ports, no_signal);
  }

  [[nodiscard]] Sym at_start(Sym e) const {
    return substitute(substitute(e, starts_), {{algebra_.time, algebra_.zero}});
  }

  /// What a velocity is while the coordinates rest.
  [[nodiscard]] Sym drift_of(Sym velocity) const {
    Values rest;
    for (const Coordinate& each : coordinates_) rest[rate(each.symbol)] = algebra_.zero;
    return substitute(velocity, rest);
  }

  [[nodiscard]] Domain domain_of(const Coordinate& each) const {
    return network_.domains[std::max(each.a, each.b)];
  }

  Element& add(PartId part, const std::string& name, const std::string& role, Chain ends,
               Domain domain) {
    return generalised_
        .elements[generalised_.add({name,
                                    part,
                                    role + " of " + network_.describe(part),
                                    Law::None,
                                    {generalised_.terminals(ends.a, ends.b, domain)}})];
  }

  /// The same for a piece whose power is the part's own.
  Element& add_own(PartId part, const std::string& name, const std::string& role, Chain ends,
                   Domain domain) {
    Element& added = add(part, name, role, ends, domain);
    reading_.ports[part].push_back({added.ports[0].across, added.ports[0].through});
    return added;
  }

  /// A coordinate whose ratio is 1 or -1 needs no transformer: the chain stands on it.
  Chain add_chain(PartId part, const std::string& name, Sym velocity, Domain domain) {
    auto& known = chains_[domain];
    if (known.contains(velocity)) return known.at(velocity);
    std::vector<std::pair<Coordinate, Sym>> ratios;
    for (const Coordinate& each : coordinates_) {
      const Sym ratio = neat(partial(velocity, rate(each.symbol)));
      if (!ratio.is(0)) ratios.emplace_back(each, ratio);
    }
    Chain chain;
    const auto base = std::ranges::find_if(ratios, [&](const auto& each) {
      return domain_of(each.first) == domain && (each.second.is(1) || each.second.is(-1));
    });
    if (base != ratios.end()) {
      chain = {base->first.a, base->first.b, base->second.is(1) ? 1 : -1};
      ratios.erase(base);
    }
    const auto extend = [&](const std::string& suffix, const std::string& role) -> Element& {
      const NodeId below = std::exchange(chain.a, generalised_.add_node(name + "_"));
      return add(part, name + "_" + suffix, role, {chain.a, below}, domain);
    };
    for (const auto& [from, ratio] : ratios) {
      const std::string node = generalised_.nodes[std::max(from.a, from.b)];
      Element& link = extend(node, "the share of " + quote(node) + " in the motion");
      link.law = Law::Transformer;
      link.value = chain.sign * substitute(ratio, signals_);
      link.ports.push_back(generalised_.terminals(from.a, from.b, domain_of(from)));
    }
    if (const Sym drift = drift_of(velocity); !drift.is(0))
      make_source(extend("t", "the imposed motion"), Law::AcrossSource,
                  chain.sign * substitute(drift, signals_));
    return known[velocity] = chain;
  }

  /// The name of a part's piece on one axis: the part's own, if it has no other.
  [[nodiscard]] std::string name_for(PartId part, std::string_view axis, std::size_t count) const {
    const std::string name(network_.part_names[part]);
    return count == 1 ? name : name + "_" + std::string(axis);
  }

  using Three = std::array<Sym, 3>;

  /// With the tensor as L D L', the energy is a sum of squares of the components of L' w. Returns
  /// that energy.
  Sym add_turning(PartId part) {
    Three spin;
    std::array<Three, 3> rest;  // of the tensor
    for (std::size_t i = 0; i < 3; ++i) {
      spin[i] = formula(part, spin_names[i]);
      for (std::size_t j = 0; j < 3; ++j) {
        const Sym entry = reading_.attribute(part, tensor_names[i][j]);
        rest[i][j] = entry ? entry : algebra_.zero;
      }
    }
    add_gyrators(part, spin, rest);
    Sym energy = algebra_.zero;
    for (std::size_t i = 0; i < 3; ++i) {
      const Three row = rest[i];
      if (vanishes(row[i])) continue;
      Sym velocity = algebra_.zero;
      for (std::size_t j = i; j < 3; ++j) {
        velocity += row[j] / row[i] * spin[j];
        for (std::size_t k = i; k < 3; ++k) rest[j][k] -= row[j] * row[k] / row[i];
      }
      if (velocity.is(0)) continue;
      const std::string name = name_for(part, spin_names[i], 0);
      const Chain chain = add_chain(part, name, velocity, domain_of_motion(true));
      Element& store = add_own(part, name, "the inertia about its " + std::string(axes[i]), chain,
                               domain_of_motion(true));
      store.law = Law::AcrossStore;
      store.value = row[i];
      store.start = {Variable::Across, chain.sign * at_start(velocity)};
      energy += store.energy;
    }
    return energy;
  }

  /// The angular momentum about each axis couples the other two: it asks for a torque of h w2
  /// about the first, and of -h w1 about the second.
  void add_gyrators(PartId part, const Three& spin, const std::array<Three, 3>& tensor) {
    const Domain domain = domain_of_motion(true);
    const auto ends_of = [&](std::size_t k) {
      const Chain chain = add_chain(part, name_for(part, spin_names[k], 0), spin[k], domain);
      return chain.sign > 0 ? chain : Chain{chain.b, chain.a};
    };
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t first = (k + 1) % 3;
      const std::size_t second = (k + 2) % 3;
      const Sym momentum = tensor[k][0] * spin[0] + tensor[k][1] * spin[1] + tensor[k][2] * spin[2];
      if (momentum.is(0) || spin[first].is(0) || spin[second].is(0)) continue;
      const Chain other = ends_of(second);
      Element& ring =
          add(part, name_for(part, "h" + std::string(axes[k]), 0),
              "the angular momentum about its " + std::string(axes[k]), ends_of(first), domain);
      ring.law = Law::Gyrator;
      ring.value = pow(substitute(momentum, signals_), -1);
      ring.ports.push_back(generalised_.terminals(other.a, other.b, domain));
    }
  }

  void add_body(PartId part) {
    struct Axis {
      std::string_view name;
      Sym inertia;
      Sym place;
    };
    std::vector<Axis> moving;
    Sym height = algebra_.zero;  // the energy of its weight
    // The angle is first, since its momentum makes a state that never divides by zero.
    for (const std::string_view axis : {axes[3], axes[0], axes[1], axes[2]}) {
      const Sym inertia = reading_.attribute(part, axis == axes[3] ? "inertia" : "mass");
      if (!inertia || inertia.is(0)) continue;
      const Sym place = formula(part, axis);
      if (const Sym gravity = reading_.attribute(part, "g" + std::string(axis)))
        height -= inertia * gravity * place;
      if (place.has(changing)) moving.push_back({axis, inertia, place});
    }
    Sym energy = substitute(height, signals_);
    reading_.surplus[0] += energy;
    reading_.surplus[2] += energy - at_start(height);
    const bool spatial = network_.mechanism->body(part)->spatial;
    if (spatial) energy += add_turning(part);
    for (const auto& [axis, inertia, place] : moving) {
      const Domain domain = domain_of_motion(axis == axes[3]);
      const std::string name = name_for(part, axis, spatial ? 0 : moving.size());
      const Chain chain = add_chain(part, name, rate(place), domain);
      Element& mass = add_own(part, name, "the inertia in " + std::string(axis), chain, domain);
      mass.law = Law::AcrossStore;
      mass.value = inertia;
      mass.start = {Variable::Across, chain.sign * at_start(rate(place))};
      energy += mass.energy;
      const Sym gravity = reading_.attribute(part, "g" + std::string(axis));
      if (!gravity || gravity.is(0)) continue;
      Element& weight = add_own(part, name + "_weight", "the weight", {chain.b, chain.a}, domain);
      make_source(weight, Law::ThroughSource, chain.sign * inertia * gravity);
      const std::string body(network_.part_names[part]);
      weight.shown = {"", "W", axis == "y" ? body : body + "," + std::string(axis)};
    }
    reading_.energies[part] = energy;
  }

  void add_load(PartId part) {
    std::vector<std::pair<std::string_view, std::string_view>> acting;
    for (const auto& [force, velocity] : load_pairs) {
      if (reading_.attribute(part, force) && formula(part, velocity).has(unknowns))
        acting.emplace_back(force, velocity);
    }
    for (const auto& [force, velocity] : acting) {
      const Domain domain = domain_of_motion(velocity.starts_with('w'));
      const std::string_view axis = force.starts_with('f') ? force.substr(1) : force;
      const std::string name = name_for(part, force == "torque" ? axes[3] : axis, acting.size());
      const Chain chain = add_chain(part, name, formula(part, velocity), domain);
      make_source(add_own(part, name, quote(force), {chain.b, chain.a}, domain), Law::ThroughSource,
                  chain.sign * reading_.attribute(part, force));
    }
  }

  /// Like a weight, it is a source of force on each coordinate. A store would count its energy from
  /// the origin, where a potential may have no value.
  void add_potential(PartId part) {
    const Sym potential = formula(part, "value");
    for (const Coordinate& each : coordinates_) {
      const Sym force = -partial(potential, each.symbol);
      if (force.is(0)) continue;
      const std::string node = generalised_.nodes[std::max(each.a, each.b)];
      make_source(add_own(part, name_for(part, node, 0), "the force on " + quote(node),
                          {each.b, each.a}, domain_of(each)),
                  Law::ThroughSource, substitute(force, signals_));
    }
    const Sym energy = reading_.energies[part] = substitute(potential, signals_);
    reading_.surplus[0] += energy;
    reading_.surplus[2] += energy - at_start(potential);
  }

  void add_constraint(PartId part) {
    if (std::ranges::binary_search(network_.redundant, part)) return;
    const Sym equation = formula(part, "equation");
    const auto held = symbols_in(equation, unknowns);
    if (held.empty()) return;
    const bool on_rates = std::ranges::any_of(held, [](Sym each) { return each->order > 0; });
    const Sym velocity = on_rates ? equation : rate(equation);
    const Sym drift = drift_of(velocity);
    const Domain domain =
        domain_of(*std::ranges::find(coordinates_, held.front().at_order(0), &Coordinate::symbol));
    const std::string name(network_.part_names[part]);
    const Chain chain = add_chain(part, name, velocity - drift, domain);
    const Chain ends = chain.sign > 0 ? chain : Chain{chain.b, chain.a};
    make_source(add_own(part, name, "the reaction", ends, domain), Law::AcrossSource,
                -substitute(drift, signals_));
  }

  Reading& reading_;
  GeneralisedNetwork& generalised_;
  const Network& network_;
  Algebra& algebra_;
  std::map<NodeId, Sym> speeds_;
  std::vector<Coordinate> coordinates_;
  Values signals_;  // the stand-in for each coordinate and its rate
  Values starts_;   // their values at t = 0
  std::map<Domain, std::unordered_map<Sym, Chain, Hash>> chains_;  // by velocity
};

}  // namespace

bool is_potential(const ComponentType& type) {
  return type.is(Behaviour::Energy) && type.find("body") < type.attributes.size();
}

void read_mechanism(Reading& reading) { MechanismReader(reading).run(); }

}  // namespace galvo::conversion
