#pragma once

#include <set>

#include "base/report.hpp"
#include "galvo/model.hpp"
#include "netlist/bondgraph/realise.hpp"

namespace galvo::bonds {

/// The port of a netlist that stands for an element's end of a bond.
struct Seat {
  std::size_t vertex = 0;
  std::size_t bond = 0;
  std::string part;
  std::size_t port = 0;
  Realisation::Site site;
  /// A C or I field is an energy in coordinates of its own. `part` then couples the bond to this
  /// one, whose velocity is the bond's flow, or its effort if `by_effort`.
  std::string coordinate;
  bool by_effort = false;
};

struct Seating {
  BondFile file;
  std::vector<Seat> seats;        ///< By vertex, and then by port.
  std::set<std::size_t> started;  ///< The vertices that have a `q0`.
};

struct Lowered {
  Netlist netlist;
  Seating seating;
};

/// The netlist that a flat `<bondgraph>` stands for. Its parts keep their names and their places in
/// the file. `options` are restated for it. If it is `for_study`, each constant compliance is a
/// parameter of its element's name, so that a dial turns that and not the stiffness.
/// @throws InputError
[[nodiscard]] Lowered lower(const Netlist& written, LoadOptions& options, Report& report,
                            bool for_study = false);

/// The parameter of the netlist that holds the `q0` of a junction, unless that is zero.
[[nodiscard]] inline std::string start_parameter(const Vertex& junction) {
  return junction.name + ".q0";
}

}  // namespace galvo::bonds
