#include "numerics/step_matrix.hpp"

#include <cmath>

namespace galvo {

StepMatrix::StepMatrix(const System& system)
    : system_(system),
      klu_(system.pattern),
      wide_lu_(system.pattern),
      fixed_(system.pattern.blank<double>()),
      storage_(fixed_.size()),
      values_(fixed_.size()) {
  const Pattern& pattern = system.pattern;
  pattern.add(system.dae.equations.stamps, 1.0, fixed_);
  pattern.add(system.dae.equations.rate_stamps, 1.0, storage_);
  for (const Stamp& slope : system.equations.slopes()) {
    for_each_entry(slope, [&](int row, int column, bool) {
      slope_places_.push_back(pattern.find(row, column));
    });
  }
}

void StepMatrix::fill(double s) {
  for (std::size_t k = 0; k < values_.size(); ++k) values_[k] = fixed_[k] + s * storage_[k];
  const int* place = slope_places_.data();
  for (const Stamp& slope : system_.equations.slopes()) {
    for_each_entry(slope, [&](int, int, bool positive) {
      values_[*place++] += positive ? slope.value : -slope.value;
    });
  }
}

bool StepMatrix::is_accurate(double s, std::span<const double> allowed) {
  if (allowed.empty()) return true;
  Dither dither;
  const auto counts = [](double error) { return error < 1e90; };
  std::vector<double> known(allowed.size());
  for (std::size_t k = 1; k < known.size(); ++k)
    known[k] = counts(allowed[k]) ? allowed[k] * dither() : 0;
  std::vector<double> x(known.size());
  system_.add_storage(known.data(), x.data());
  for (double& value : x) value *= s;
  add_product<double>(system_.dae.equations.stamps, known.data(), x.data());
  add_product<double>(system_.equations.slopes(), known.data(), x.data());
  x[0] = 0;
  klu_.solve(x.data());
  for (std::size_t k = 1; k < known.size(); ++k) {
    if (allowed[k] > 1e-90 && !(std::abs(x[k] - known[k]) <= 1e-3 * allowed[k])) return false;
  }
  return true;
}

bool StepMatrix::factor(double s, std::span<const double> allowed) {
  constexpr double reach = 16;
  const auto& slopes = system_.equations.slopes();
  const auto near = [](double now, double then) {
    return std::abs(now) <= 1e4 * std::abs(then) && std::abs(then) <= 1e4 * std::abs(now);
  };
  changed_ = !std::ranges::equal(slopes, pivoted_slopes_, near, &Stamp::value);
  const bool alike = s < reach * pivoted_at_ && reach * s > pivoted_at_ && !changed_;
  if (!alike || !wide_) {
    fill(s);
    if (alike && klu_.refactor(values_)) return true;
    pivoted_at_ = s;
    pivoted_slopes_.resize(slopes.size());
    std::ranges::transform(slopes, pivoted_slopes_.begin(), &Stamp::value);
    wide_ = !klu_.factor(values_) || !is_accurate(s, allowed);
  }
  return !wide_ || wide_lu_.factor(system_.matrix(Wide(s)));
}

void StepMatrix::solve(double* x) {
  if (!wide_) return klu_.solve(x);
  wide_work_.assign(x, x + system_.size());
  wide_lu_.solve(wide_work_);
  for (std::size_t k = 0; k < wide_work_.size(); ++k) x[k] = static_cast<double>(wide_work_[k]);
}

}  // namespace galvo
