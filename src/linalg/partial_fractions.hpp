#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <vector>

namespace galvo {

/// `weight` s / (s + `pole`)
struct PartialFraction {
  double pole = 0;
  double weight = 0;
};

/// Fractions whose sum is `function` less its `steady` gain, at every frequency, to a millionth of
/// that difference and a billionth of its peak. Empty if none are found. They are found for a
/// bounded function whose singularities all lie on the negative real axis, as those of diffusion
/// and of a lossy line do. The poles are evenly spaced in their logarithm, and the weights follow
/// by least squares (Gopal and Trefethen, SIAM J. Numerical Analysis 57, 2019).
[[nodiscard]] std::optional<std::vector<PartialFraction>> fit_partial_fractions(
    const std::function<std::complex<double>(std::complex<double>)>& function, double steady);

}  // namespace galvo
