#pragma once

namespace galvo {

/// A choice of coordinates for a model's circuits. Its mechanical coordinates are the displacements
/// of the nodes in each. All describe the same motion.
enum class Formulation {
  Mixed,        ///< Node fluxes, and the charges of the branches that need one.
  Charge,       ///< Every branch's charge, with the node voltages as multipliers.
  Flux,         ///< Every branch's flux linkage, with the loop currents as multipliers.
  Minimal,      ///< Loop charges, which need no multipliers.
  MinimalFlux,  ///< The fluxes of a spanning tree's branches, which need none either.
};

}  // namespace galvo
