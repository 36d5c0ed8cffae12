#pragma once

#include <optional>
#include <vector>

#include "dae/dae.hpp"
#include "galvo/formulation.hpp"
#include "model/network.hpp"

namespace galvo {

struct AssemblyOptions {
  bool energy = false;    ///< Whether to build `Dae::energy` even if no probe needs it.
  bool stores = false;    ///< Whether to list `Dae::stores` however many there are.
  PartId input = absent;  ///< A source whose value gains the unknown `Dae::input`.
  /// If set, these are the outputs in place of the probes. Only for `Formulation::Mixed`.
  std::optional<std::vector<Signal>> outputs;
  Formulation formulation = Formulation::Mixed;
  Stage stage = Stage::Bias;
  /// Whether to leave out the unknowns that `NodeCollapsing` finds needless. Not with `outputs`.
  bool reduce = false;
  bool probe_events = false;  ///< Whether the jumps and corners of probes are events too.
  bool settable = false;      ///< Whether every source is in `Dae::settable`.
  /// If set, `Dae::noise` is built, at this ambient temperature in K. Not with `reduce`.
  std::optional<double> noise_temperature;
  /// Sources that each gain one of the unknowns after `Dae::input`. Not with `reduce`.
  std::vector<PartId> more_inputs;
};

/// The network's Lagrangian, reduced to a DAE.
/// @throws InputError if an initial value cannot be met.
[[nodiscard]] Dae assemble(const Network& network, const AssemblyOptions& options = {});

}  // namespace galvo
