// How a DAE is solved as an ODE, by dummy derivatives (Mattsson and Soderlind, SIAM Journal on
// Scientific Computing 14, 1993).
//
// The n equations E y' + f(y, t) = 0 and, if need be, the rates of those that have no y' in them,
// are a *derivative array* in the 2n values (y, y'). Its row n + k is the rate of row k, and its
// column n + k is the rate of unknown k. Some of y are the states. A square block of the array then
// gives the rest of y, and the rates of the states.
#pragma once

#include <span>
#include <vector>

#include "dae/dae.hpp"

namespace galvo::fmu {

struct OdeForm {
  std::vector<std::uint32_t> states;
  /// For each row and each column of the array: its place in the block, from 1, or else 0.
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> columns;

  /// Of the block, with its dummy.
  [[nodiscard]] std::size_t size() const { return std::ranges::max(rows) + std::size_t{1}; }
  /// The block's share of these terms of the array.
  [[nodiscard]] std::vector<Stamp> block(std::vector<Stamp> terms) const;
};

/// The array's Jacobian, given that of the kernels. It leaves out their second derivatives, which
/// only pass a change of y on to y'.
[[nodiscard]] std::vector<Stamp> derivative_array(const Dae& dae, std::span<const Stamp> jacobian);

}  // namespace galvo::fmu
