#pragma once

#include <complex>
#include <span>
#include <vector>

#include "solver/linear/small_signal.hpp"

namespace galvo {

/// Poles of a model that has `Dae::transfers`, and so may have no end of them. Each is found by
/// Newton's method on the exact matrix (Ruhe, SIAM J. Numerical Analysis 10, 1973), so each is a
/// true one. The searches start from `guesses`, and from along the imaginary axis over the first
/// turns of each delay. A pole may be listed more than once.
[[nodiscard]] std::vector<std::complex<double>> find_delay_roots(
    SmallSignal& model, const Dae& dae, std::span<const std::complex<double>> guesses);

}  // namespace galvo
