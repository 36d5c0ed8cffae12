#pragma once

// The elements that say what to run. Each throws `ParseError`.

#include "model/layout.hpp"
#include "model/scope.hpp"

namespace galvo {

void read_transient(Netlist::Id element, Scope& scope);
void read_ac(Netlist::Id element, Scope& scope);
/// Those that an element lists, or gives a range of.
[[nodiscard]] std::vector<double> read_frequencies(Netlist::Id element, Scope& scope);
void read_vary(Netlist::Id element, Scope& scope);
void read_noise_temperature(Netlist::Id element, Scope& scope, const Layout& layout);

}  // namespace galvo
