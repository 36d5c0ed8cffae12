#include "analysis/periodic/periodic_response.hpp"

#include <fmt/format.h>

#include <numbers>

#include "galvo/quantity.hpp"
#include "lagrangian/origin.hpp"
#include "linalg/dense.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;
using Eigen::Index;
using Eigen::MatrixXcd;
using Eigen::VectorXcd;

/// The response must be smooth in frequency to seven digits, for measures to follow it.
constexpr double response_rtol = 1e-10;
constexpr double response_tangent_rtol = 1e-8;
/// The most cycles of the input that a period may hold.
constexpr double most_input_cycles = 1e5;
/// A frequency is a pole if the period's equations are left unmet by this share.
constexpr double most_unmet = 1e-6;

/// As a real system of twice the size. Empty if there is no solution.
std::optional<VectorXcd> solve_complex(const MatrixXcd& matrix, const VectorXcd& right) {
  const Index n = right.size();
  if (n == 0) return right;
  Eigen::MatrixXd real(2 * n, 2 * n);
  real << matrix.real(), -matrix.imag(), matrix.imag(), matrix.real();
  Eigen::VectorXd parts(2 * n);
  parts << right.real(), right.imag();
  const Eigen::VectorXd x = basic_solution(real, parts);
  if (!((real.lazyProduct(x) - parts).norm() <= most_unmet * parts.norm())) return std::nullopt;
  return x.head(n).cast<Complex>() + Complex(0, 1) * x.tail(n);
}

/// For each direction, the mean over the period of the track's derivative, times t^power exp(-i w
/// t).
VectorXcd mean_against(TangentTrack& track, double period, double omega, int power) {
  const auto part = [&](Complex factor) {
    const auto term = [&](double t, double y) {
      const Complex wave = factor * std::polar(1.0, -omega * t);
      const double kernel = power == 0 ? wave.real() : t * wave.real();
      const double rate = power == 0 ? omega * wave.imag() : wave.real() + t * omega * wave.imag();
      return SignalTangent::Term{kernel * y, rate * y, kernel};
    };
    return track.integral({0}, {period}, {term, 1 / omega});
  };
  const std::vector<double> real = part(1);
  const std::vector<double> imaginary = part({0, -1});
  VectorXcd means(real.size());
  for (Index k = 0; k < means.size(); ++k) means[k] = Complex(real[k], imaginary[k]) / period;
  return means;
}

}  // namespace

PeriodicResponse::PeriodicResponse(const Network& network, PartId source, PeriodicOptions options,
                                   std::vector<Diagnostic>& diagnostics)
    : options_(std::move(options)),
      state_(network, {.input = source, .reduce = true, .probe_events = true}, options_,
             diagnostics),
      probes_(network.probes.size()) {
  if (state_.dae().probes_read_totals) {
    throw InputError("a total of energy has no small-signal response",
                     "probe a voltage, a current or the like");
  }
  state_.refine(response_rtol);
  state_.judge(diagnostics);
  diagnostics.push_back(network.sources.diagnostic(
      Severity::Note, {},
      fmt::format("this is the response about the periodic state, whose period is {}: the part of "
                  "each probe that is at the input's own frequency",
                  format_quantity(period(), "s"))));
}

std::vector<Complex> PeriodicResponse::poles() const {
  std::vector<Complex> all = state_.multipliers();
  for (Complex& each : all) each = std::log(each) / (2 * std::numbers::pi * period());
  std::ranges::stable_sort(all, {}, [](Complex pole) { return std::abs(pole); });
  return all;
}

/// The directions after the states' are the real and imaginary parts of exp(s t), and for the
/// slopes those of its derivative by s.
std::optional<SmallSignal::Response> PeriodicResponse::at(double frequency, bool with_slopes) {
  const Orbit& orbit = state_.orbit();
  PeriodMap& map = state_.map();
  if (frequency * orbit.period > most_input_cycles) {
    throw InputError(fmt::format("{} is past the limit of {:g} cycles in the model's own period",
                                 format_quantity(frequency, "Hz"), most_input_cycles),
                     "end the band lower");
  }
  const double omega = 2 * std::numbers::pi * frequency;
  std::vector<Direction> directions = map.directions(orbit.scales);
  const auto states = std::ssize(directions);
  for (int power = 0; power <= (with_slopes ? 1 : 0); ++power) {
    directions.push_back(
        {.input = [=](double t) { return std::pow(t, power) * std::cos(omega * t); }});
    directions.push_back(
        {.input = [=](double t) { return std::pow(t, power) * std::sin(omega * t); }});
  }
  MatrixXcd ends(states, std::ssize(directions));
  TangentRun tangents(state_.dae(), std::move(directions),
                      {.stop_time = orbit.period,
                       .rtol = response_tangent_rtol,
                       .longest = 1 / omega,
                       .shortest = finest_disturbance * orbit.period,
                       .outputs = std::vector<double>(probes_, 1),
                       .progress = options_.progress});
  try {
    map.run(orbit.start, orbit.period, response_rtol, &tangents);
  } catch (const NoDerivative&) {
    throw SolverError("small motions about the periodic state have no unique solution",
                      "a law that is flat or upright there may be all that holds a node");
  }
  for (Index j = 0; j < ends.cols(); ++j) {
    const std::vector<double> change = tangents.change(j);
    for (Index k = 0; k < states; ++k) ends(k, j) = change[map.states()[k]] / orbit.scales[k];
  }

  // The weight of each direction in the motion, and in its derivative by s.
  const Complex turn = std::polar(1.0, omega * orbit.period);
  const MatrixXcd closing = turn * MatrixXcd::Identity(states, states) - ends.leftCols(states);
  VectorXcd motion = VectorXcd::Zero(ends.cols());
  VectorXcd slope = motion;
  motion.segment(states, 2) << 1, Complex(0, 1);
  const auto start = solve_complex(closing, ends.lazyProduct(motion));
  if (!start) return std::nullopt;
  motion.head(states) = *start;
  if (with_slopes) {
    slope.tail(2) << 1, Complex(0, 1);
    const auto other =
        solve_complex(closing, ends.lazyProduct(slope) - orbit.period * turn * *start);
    if (!other) return std::nullopt;
    slope.head(states) = *other;
  }
  SmallSignal::Response response{{0}, {0}};
  for (TangentTrack& track : tangents.tracks()) {
    const VectorXcd means = mean_against(track, orbit.period, omega, 0);
    response.values.push_back(means.cwiseProduct(motion).sum());
    if (!with_slopes) continue;
    response.slopes.push_back(
        means.cwiseProduct(slope).sum() -
        mean_against(track, orbit.period, omega, 1).cwiseProduct(motion).sum());
  }
  return response;
}

}  // namespace galvo
