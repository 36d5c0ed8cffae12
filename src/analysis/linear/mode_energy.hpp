#pragma once

#include "galvo/modes.hpp"
#include "model/network.hpp"
#include "solver/linear/small_signal.hpp"
#include "solver/steady/equilibrium.hpp"

namespace galvo {

/// Says where a mode keeps its energy. The DAE's outputs must be the stored energies of `parts`.
class ModeEnergy {
 public:
  ModeEnergy(System& system, const Equilibrium& point, std::vector<PartId> parts);

  /// Empty if the mode's shape cannot be found.
  [[nodiscard]] std::vector<EnergyShare> shares(std::complex<double> pole);

 private:
  /// A second derivative of one part's energy.
  struct Curvature {
    std::size_t part;
    Pair first;
    std::uint32_t second;
    double value;
  };

  const Network& network_;
  std::vector<PartId> parts_;
  SmallSignal model_;
  std::vector<Curvature> curvatures_;
};

}  // namespace galvo
