#include "analysis/analyses.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/limits.hpp"

namespace galvo {
namespace {

std::vector<double> range(double from, double to, std::size_t points,
                          const std::function<double(double)>& at) {
  if (points < 2 || points > limits::frequencies) {
    throw InputError(
        fmt::format("a range needs at least 2 points, and at most {}", limits::frequencies));
  }
  if (!(from < to)) throw InputError("a range must go from a lower frequency to a higher one");
  std::vector<double> values = {from};
  for (std::size_t k = 1; k + 1 < points; ++k) {
    // Fourteen digits keep 100 Hz from coming out as 99.99999999999997.
    const double value = at(static_cast<double>(k) / static_cast<double>(points - 1));
    const double scale = std::pow(10.0, 13 - std::floor(std::log10(value)));
    values.push_back(std::round(value * scale) / scale);
  }
  values.push_back(to);
  return values;
}

}  // namespace

Structure check(const Model& model) { return analysis::check(model.network()); }

TransientResult simulate(const Model& model, const TransientOptions& options) {
  return analysis::simulate(model.network(), options);
}
SteadyResult steady(const Model& model, const SteadyOptions& options) {
  return analysis::steady(model.network(), options);
}
AcResult ac(const Model& model, const AcOptions& options) {
  return analysis::ac(model.network(), options);
}

KinematicsResult kinematics(const Model& model, const KinematicsOptions& options) {
  return analysis::kinematics(model.network(), options);
}

std::vector<double> logarithmic_range(double from, double to, std::size_t points) {
  if (!(from > 0))
    throw InputError("a logarithmic range must start above 0 Hz", "start higher, or pass --linear");
  return range(from, to, points,
               [=](double fraction) { return from * std::pow(to / from, fraction); });
}

std::vector<double> linear_range(double from, double to, std::size_t points) {
  if (!(from >= 0)) throw InputError("a frequency cannot be negative");
  return range(from, to, points, [=](double fraction) { return from + (to - from) * fraction; });
}

}  // namespace galvo
