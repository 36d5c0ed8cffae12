#pragma once

// What the stages of `generalise` share.

#include "convert/generalised_network.hpp"
#include "symbolic/part_terms.hpp"

namespace galvo::conversion {

/// The variables of one of a part's ports, in the symbols of the elements that it became.
struct PortSignals {
  Sym across;
  Sym through;
  Sym across_integral;   ///< Empty if it is only the integral of `across`.
  Sym through_integral;  ///< The same.
};

struct Reading {
  GeneralisedNetwork& generalised;
  std::vector<symbolic::PartTerms> terms;
  symbolic::PartTerms::Reader reader;
  std::vector<std::vector<PortSignals>> ports;  ///< Of each part.

  /// The formula of a part's attribute; empty if it is not given.
  [[nodiscard]] Sym attribute(PartId part, std::string_view name) const;
  /// An element with the part's name and ports, whose variables are the part's.
  [[nodiscard]] Element begin(PartId part);
  /// A stand-in for the displacement of a port, until the elements are known.
  [[nodiscard]] Sym displacement(PartId part, std::size_t port);
  /// The same for any signal.
  [[nodiscard]] Sym stand_in(Signal signal);
  std::vector<std::pair<Sym, Signal>> wanted;
  /// What the original counts as stored, dissipated and supplied, less what the elements do.
  std::array<Sym, 3> surplus{generalised.algebra.zero, generalised.algebra.zero,
                             generalised.algebra.zero};
  std::map<PartId, Sym> energies;  ///< Of the parts whose pieces do not store just that.
  std::map<PartId, Sym> losses;    ///< The same for the power that they lose.
  /// The variables in which each law of one port is read, before they give way to the dummy.
  symbolic::PartTerms::Port blank{generalised.signal_symbol(), generalised.signal_symbol()};
};

/// Sets a law in the dummy, as a coefficient if it is one.
void set_law(Element& element, Law law, Variable from, Sym formula);

/// Makes it a source of this value.
void make_source(Element& element, Law law, Sym value);

/// A piece of an element, whose name has this suffix.
[[nodiscard]] Element piece(const Element& whole, const char* suffix, const std::string& role,
                            Terminals ports);

/// Adds a friction, a rigid stop, a switch that keeps its state or an op-amp, in the form that
/// the treatment allows. False for any other part.
[[nodiscard]] bool read_limit(Reading& reading, PartId part, Element& element,
                              const Treatment& how);

/// Whether it is an energy of one body's place.
[[nodiscard]] bool is_potential(const ComponentType& type);

/// Adds the bodies, loads, potentials and constraints.
void read_mechanism(Reading& reading);

/// Adds the energies and the branches that they read.
void read_energies(Reading& reading);

void read_transistor(Reading& reading, PartId part);

/// Adds a part with one port, whose law follows from its energies.
void read_one_port(Reading& reading, PartId part, Element element);

/// Adds an ideal valve: as a lossless one with what is in series with it, or else `as_law`.
void read_valve(Reading& reading, PartId part, Element element, bool as_law);

/// Adds a coupling, whole or in pieces.
void read_two_port(Reading& reading, PartId part, Element element, bool whole);

/// Adds coupled coils as uncoupled ones and ideal transformers.
void read_coupled_coils(Reading& reading, const std::vector<PartId>& coils,
                        const std::vector<PartId>& couplings);

}  // namespace galvo::conversion
