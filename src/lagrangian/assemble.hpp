#pragma once

#include "dae/dae.hpp"

namespace galvo {

struct AssemblyOptions {
  bool energy = false;    ///< Whether to build `Dae::energy` even if no probe needs it.
  bool stores = false;    ///< Whether to list `Dae::stores` however many there are.
  PartId input = absent;  ///< A source whose value gains the unknown `Dae::input`.
  /// If true, the two outputs are the input source's across and through variables, not the probes.
  bool at_input = false;
};

/// The network's Lagrangian in the `mixed` formulation, reduced to a DAE: its coordinates are the
/// node fluxes, and the charges of the ports that are stated in them.
/// @throws InputError if an initial value cannot be met.
[[nodiscard]] Dae assemble(const Network& network, const AssemblyOptions& options = {});

}  // namespace galvo
