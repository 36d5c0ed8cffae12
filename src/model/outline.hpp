#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/network.hpp"

namespace galvo {

/// What flattening loses of how a netlist was written, and a schematic shows.
struct Outline {
  struct Instance {
    std::string name;
    std::string subcircuit;
    std::vector<std::pair<std::string, std::string>> ports;  ///< Each with the name of its node.
    PartId first = 0;                                        ///< Its parts run from this...
    PartId end = 0;                                          ///< ...up to this.
  };

  /// A named signal as it was written, before others were put in the place of their names.
  struct Formula {
    std::string text;
    std::vector<Signal> reads;
  };

  /// Set before flattening, for `Formulas` to keep each parameter of a subcircuit by its own name.
  bool keeps_passed_parameters = false;
  std::vector<Instance> instances;  ///< Those that are inside no other.
  std::vector<Instance> nested;
  /// For each repeat at the top of the netlist: the first part of each turn, and then the end.
  std::vector<std::vector<PartId>> repeats;
  /// The text of the attribute that defines a part, such as its `value`.
  std::map<PartId, std::string> definitions;
  std::map<std::uint32_t, Formula> signals;  ///< By the place in `Network::named`.
};

}  // namespace galvo
