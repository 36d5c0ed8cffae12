#pragma once

#include "base/report.hpp"
#include "netlist/bondgraph/junctions.hpp"
#include "netlist/netlist.hpp"

namespace galvo::bonds {

/// A `<bondgraph>` whose structure has been checked.
struct BondFile {
  BondGraph graph;
  std::vector<Netlist::Id> elements;  ///< Of each vertex.
  std::vector<Domain> domains;        ///< Of each bond.
  std::vector<Netlist::Id> others;    ///< Parameters, tables, the run, the band and probes.
  std::map<std::string, Netlist::Id, std::less<>> parameters;
  std::vector<std::size_t> conflict;  ///< The bonds along a causal conflict, if there is one.
};

/// The attribute that gives a law, and the variable that it is in.
struct LawName {
  Kind kind;
  std::string_view attribute;
  std::string_view variable;
};
constexpr std::array<LawName, 9> law_names = {{{Kind::R, "effort", "f"},
                                               {Kind::R, "flow", "e"},
                                               {Kind::C, "effort", "q"},
                                               {Kind::C, "displacement", "e"},
                                               {Kind::C, "capacitance", "q"},
                                               {Kind::I, "flow", "p"},
                                               {Kind::I, "momentum", "f"},
                                               {Kind::I, "inductance", "q"},
                                               {Kind::I, "flux", "f"}}};

/// What a source may have beside its law, as in a netlist.
constexpr std::array<std::string_view, 5> source_options = {"dc", "ac", "phase", "gain", "input"};

/// The attribute that gives the integral of what an `Se` or an `Sf` imposes.
[[nodiscard]] constexpr std::string_view integral_law(Kind source) {
  return source == Kind::Se ? "momentum" : "displacement";
}

/// The attributes of an `R` whose law is not smooth: a friction, a stop, a valve, a switch or an
/// op-amp.
constexpr std::array<std::string_view, 12> limit_keys = {
    "friction", "min",   "max", "restitution", "bounds", "valve",
    "closed",   "opens", "on",  "closed0",     "off",    "amplifier"};

/// The attributes that make a store with two ports, whose law is also in the displacement q of its
/// second bond.
constexpr std::array<std::string_view, 3> two_port_laws = {"inductance", "capacitance", "flux"};

/// A causal conflict is only put in `report`, so that it can still be drawn.
/// @throws InputError with every other mistake in the structure.
[[nodiscard]] BondFile read_bond_file(const Netlist& written, Report& report);

}  // namespace galvo::bonds
