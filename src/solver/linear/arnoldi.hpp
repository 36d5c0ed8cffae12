#pragma once

#include <complex>
#include <vector>

#include "solver/linear/small_signal.hpp"

namespace galvo {

/// The poles, in rad/s, that lie close to the imaginary axis between two angular frequencies, for a
/// model that is too large for all of them to be found. A pole that stands apart from the others is
/// found however narrow its resonance is. Of a crowd, which sampling cannot miss, only some are.
///
/// It is Arnoldi's method with shift and invert: the eigenvalues of (df/dy + s E)^-1 E are
/// 1 / (s - pole), and the largest converge first. The shift s moves outward a little off
/// the axis, so that it cannot land on a pole.
[[nodiscard]] std::vector<std::complex<double>> find_resonances(SmallSignal& model, double from,
                                                                double to);

struct PoleSearch {
  std::vector<std::complex<double>> poles;  ///< All that were met, in either half-plane.
  bool complete = false;                    ///< Whether no place was left where one could grow.
};

/// Searches the right half-plane between two distances from the origin, in rad/s, until it has met
/// a pole that `grows`, or has done its limit of work.
///
/// About each shift, Arnoldi's method finds every pole within a disc, which reaches to the nearest
/// that it cannot tell from the others. The plane is cut into cells, and each cell is cut again
/// until the disc about its centre covers it. So the work follows the crowd of poles along the
/// axis.
[[nodiscard]] PoleSearch search_right_half_plane(SmallSignal& model, double from, double to,
                                                 bool (*grows)(std::complex<double>));

}  // namespace galvo
