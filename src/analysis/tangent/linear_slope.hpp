#pragma once

#include <complex>

#include "analysis/tangent/steady_tangent.hpp"

namespace galvo {

/// The derivatives of the terms of a linearised DAE by one value, as the operating point moves too.
struct LinearSlope {
  std::vector<Stamp> jacobian;
  std::vector<Stamp> storage;
  std::vector<Stamp> probes;
  std::vector<Transfer> transfers;  ///< Each `gain` is a derivative, and may throw `NoDerivative`.
  std::vector<double> noise_densities;  ///< Of each term.

  /// -dA x, where A is the matrix of small signals at `s`.
  [[nodiscard]] std::vector<std::complex<double>> upset(
      std::complex<double> s, const std::vector<std::complex<double>>& x) const;
};

/// By each value, at the point where the system is linearised. The system, and what the neighbours
/// are bound from, must outlive the result. @throws NoDerivative
[[nodiscard]] std::vector<LinearSlope> linear_slopes(System& system, const Equilibrium& point,
                                                     const Neighbours& neighbours,
                                                     const Assembler& assembler = {});

}  // namespace galvo
