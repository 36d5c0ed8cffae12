// A DAE as a form, and a list of the numbers in it.
#pragma once

#include <vector>

#include "dae/dae.hpp"

namespace galvo {

/// Two DAEs that `require_alike` passes, and that have the same form, differ only in their terms.
[[nodiscard]] std::vector<double> form_of(const Dae& dae);

/// The numbers that a `DaeSlope` can move: coefficients, initial values, the points of waveforms
/// and the like. After those come the ones that it cannot, such as the points of tables.
[[nodiscard]] std::vector<DoubleDouble> terms_of(Dae& dae);

/// Puts these in the places of the first kind, and returns how many there are.
std::size_t set_terms(Dae& dae, std::span<const double> terms);

/// @throws NoDerivative unless each unknown and each mode means the same in both.
void require_alike(const Dae& a, const Dae& b);

}  // namespace galvo
