// An `energy` as elements between nodes. Lagrange's equation for each of its coordinates z is
//
//     d/dt dT/dz' + dV/dz + dD/dz' - dT/dz
//
// and each of the four terms is a piece whose law reads the other coordinates: two stores, a loss
// and a source. They stand in parallel on nodes, or in series in a branch whose charge is z.

#include <fmt/format.h>

#include <optional>

#include "convert/reading.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"

namespace galvo::conversion {
namespace {

using namespace symbolic;

class EnergyReader {
 public:
  explicit EnergyReader(Reading& reading)
      : reading_(reading),
        generalised_(reading.generalised),
        network_(generalised_.network),
        algebra_(generalised_.algebra) {}

  void run() {
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (network_.type(part).is(Behaviour::Branch))
        reading_.ports[part] = {{algebra_.zero, algebra_.zero}};
    }
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (const ComponentType& type = network_.type(part);
          type.is(Behaviour::Energy) && !is_potential(type))
        add_energy(part);
    }
    for (const auto& [branch, last] : last_pieces_) {
      Terminals& ends = generalised_.elements[last].ports[0];
      ends.b = network_.port(branch, 0).second;
      PortSignals& own = reading_.ports[branch][0];
      own.through = ends.through;
      if (!own.through_integral)
        own.through_integral = integral(ends.through) + start_of(branch, "q0");
    }
  }

 private:
  /// One of an energy's coordinates.
  struct Slot {
    Sym z;
    NodeId a;
    NodeId b;
    Domain domain;
    PartId branch;   // or absent
    bool in_charge;  // whether z is that branch's charge
    Sym start;
    Sym speed;
    std::optional<std::size_t> inertia;  // the piece of the kinetic term
  };

  [[nodiscard]] Sym start_of(PartId part, std::string_view attribute) const {
    const Sym given = reading_.attribute(part, attribute);
    return given ? given : algebra_.zero;
  }

  [[nodiscard]] Sym speed_of(NodeId node) const {
    return generalised_.symbol_table.start_of(node, Role::Speed);
  }

  Slot slot_of(const Formulas::Part& written, std::size_t k) {
    const PartId branch = written.branches[k];
    const Sym z = generalised_.signal_symbol();
    if (written.ports[k].linked) {
      const auto [a, b] = network_.port(branch, 0);
      signals_[z] = reading_.stand_in({Signal::Type::ThroughIntegral, branch, 0});
      signals_[rate(z)] = reading_.stand_in({Signal::Type::Through, branch, 0});
      return {z,
              a,
              b,
              written.ports[k].domain,
              branch,
              true,
              start_of(branch, "q0"),
              start_of(branch, "i0"),
              std::nullopt};
    }
    const NodeId a = written.terminals[2 * k];
    const NodeId b = written.terminals[2 * k + 1];
    signals_[z] = reading_.stand_in({Signal::Type::AcrossIntegral, a, b});
    signals_[rate(z)] = reading_.stand_in({Signal::Type::Across, a, b});
    return {z,
            a,
            b,
            network_.domains[std::max(a, b)],
            branch,
            false,
            generalised_.first_gap(a, b),
            speed_of(a) - speed_of(b),
            std::nullopt};
  }

  Element& add_piece(PartId part, const Slot& slot, const std::string& name,
                     const std::string& role) {
    Terminals ends = generalised_.terminals(slot.a, slot.b, slot.domain);
    if (slot.in_charge) {
      if (const auto last = last_pieces_.find(slot.branch); last != last_pieces_.end())
        ends.a = generalised_.elements[last->second].ports[0].b;
      ends.b = generalised_.add_node("n");
      last_pieces_[slot.branch] = generalised_.elements.size();
      reading_.ports[slot.branch][0].across += ends.across;
    } else if (slot.branch != absent) {
      reading_.ports[slot.branch][0].across = ends.across;
      reading_.ports[slot.branch][0].through += ends.through;
    }
    reading_.ports[part].push_back({ends.across, ends.through});
    return generalised_.elements[generalised_.add(
        {name, part, role + " of " + network_.describe(part), Law::None, {ends}})];
  }

  /// Returns what the pieces store.
  Sym add_pieces(PartId part, const Slot& slot, const Contribution& terms,
                 const std::string& stem) {
    using enum Variable;
    const auto law_in = [&](Sym energy, Sym variable) {
      return substitute(substitute(partial(energy, variable), {{variable, algebra_.dummy}}),
                        signals_);
    };
    const Variable level = slot.in_charge ? Through : Across;
    const Variable content = slot.in_charge ? ThroughIntegral : AcrossIntegral;
    Sym stored = algebra_.zero;
    if (slot.inertia) {
      Element& store = generalised_.elements[*slot.inertia];
      set_law(store, slot.in_charge ? Law::ThroughStore : Law::AcrossStore, level,
              law_in(terms.kinetic, rate(slot.z)));
      store.start = {level, slot.speed};
      stored += store.energy;
    }
    if (const Sym law = law_in(terms.potential, slot.z); !law.is(0)) {
      Element& store = add_piece(part, slot, stem + "_V", "the potential term");
      set_law(store, slot.in_charge ? Law::AcrossStore : Law::ThroughStore, content, law);
      store.start = {content, slot.start};
      store.gap = slot.in_charge ? algebra_.zero : slot.start;
      if (slot.in_charge) reading_.ports[slot.branch][0].through_integral = store.content;
      stored += store.energy;
    }
    if (const Sym law = law_in(terms.dissipation, rate(slot.z)); !law.is(0))
      set_law(add_piece(part, slot, stem + "_D", "the loss"), Law::Loss, level, law);
    if (const Sym force = partial(terms.kinetic, slot.z); !force.is(0)) {
      make_source(add_piece(part, slot, stem + "_F", "the force of the kinetic term"),
                  slot.in_charge ? Law::AcrossSource : Law::ThroughSource,
                  -substitute(force, signals_));
    }
    return stored;
  }

  void add_energy(PartId part) {
    const Formulas::Part& written = generalised_.symbol_table.formulas().parts[part];
    std::vector<Slot> slots;
    std::vector<PartTerms::Port> ports;
    for (std::size_t k = 0; k < written.ports.size(); ++k) {
      const Sym z = slots.emplace_back(slot_of(written, k)).z;
      ports.push_back({z, z});
    }
    const Contribution terms = reading_.terms[part].contribution(ports, reading_.reader);
    Sym energy = terms.potential - terms.kinetic;
    const auto stem = [&](std::size_t k) {
      const std::string_view name = network_.part_names[part];
      return slots.size() == 1 ? std::string(name) : fmt::format("{}_{}", name, k + 1);
    };
    // The laws read each rate from the store that has its start, so that they start with it.
    for (std::size_t k = 0; k < slots.size(); ++k) {
      Slot& slot = slots[k];
      if (partial(terms.kinetic, rate(slot.z)).is(0)) continue;
      slot.inertia = generalised_.elements.size();
      const Terminals& ends = add_piece(part, slot, stem(k) + "_T", "the kinetic term").ports[0];
      signals_[rate(slot.z)] = slot.in_charge ? ends.through : ends.across;
    }
    for (std::size_t k = 0; k < slots.size(); ++k) {
      reading_.surplus[0] -= add_pieces(part, slots[k], terms, stem(k));
      energy += rate(slots[k].z) * partial(terms.kinetic, rate(slots[k].z));
    }
    reading_.surplus[0] += reading_.energies[part] = substitute(energy, signals_);
  }

  Reading& reading_;
  GeneralisedNetwork& generalised_;
  const Network& network_;
  Algebra& algebra_;
  Values signals_;                             // the stand-in for each coordinate and its rate
  std::map<PartId, std::size_t> last_pieces_;  // in each branch whose charge is read
};

}  // namespace

void read_energies(Reading& reading) { EnergyReader(reading).run(); }

}  // namespace galvo::conversion
