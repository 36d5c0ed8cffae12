#pragma once

#include <unordered_map>
#include <vector>

#include "dae/resolution_check.hpp"
#include "solver/integrate/error_weights.hpp"
#include "solver/integrate/pole_factors.hpp"
#include "solver/integrate/radau_table.hpp"
#include "solver/integrate/stepper.hpp"

namespace galvo {

/// Radau IIA of order 15, for a system that is linear and constant between events. A step applies
/// the (7, 8) Pade approximant of the matrix exponential, in partial fractions. The steps are
/// powers of two apart, and their factors are kept for each topology. The error that it controls is
/// that of the polynomial within a step; at the step's end, that leaves only rounding.
class Radau : public Stepper {
 public:
  Radau(System& system, ErrorWeights& error_weights, double stop_time);

  void restart(const EvaluationContext& context, std::span<const double> y,
               std::span<const double> rates, double first_step, double stop) override;
  bool step(double longest, double sight) override;
  bool take_back(double length) override;

  [[nodiscard]] double time() const override { return time_; }
  [[nodiscard]] bool stopped() const override { return time_ >= stop_; }
  [[nodiscard]] std::span<const double> state() const override { return y_; }
  [[nodiscard]] std::span<const double> rates() override;
  [[nodiscard]] int pieces() const override { return RadauTable::stages; }
  [[nodiscard]] std::span<const double> interpolate(double time,
                                                    std::span<const std::uint32_t> only) override;
  void trace(std::span<const std::uint32_t> unknowns, std::span<StepPolynomial> paths) override;
  [[nodiscard]] std::size_t culprit() const override;
  [[nodiscard]] bool met_undefined() const override { return undefined_ != 0; }

 private:
  [[nodiscard]] double on_grid(double length) const;
  PoleFactors* factors_for(double length, int failures);
  void estimate_noise(double length, const std::vector<double>& y, double elapsed);
  bool resolves_sources(double from, double to, std::size_t pieces);
  void load_stages(double length);
  void solve_finely(PoleFactors& factors, double length);
  /// Takes a step from `before_`, and returns its error over what is allowed.
  double attempt(double length, int failures);

  System& system_;
  StepMatrix matrix_;
  ErrorWeights& error_weights_;
  ResolutionCheck resolution_;
  /// Each step is this times a power of two. It goes with the tolerance, so that two runs do not
  /// take the same steps, and share an error that their comparison would then miss.
  double grid_;
  const RadauTable& table_ = radau_table();
  struct Memory {
    Recent<PoleFactors> factors;
    double opening = 0;  // the first step of the last stretch
  };
  std::unordered_map<std::size_t, Memory> memories_;  // by topology
  Memory* memory_ = nullptr;
  EvaluationContext context_;
  std::vector<double> before_;
  std::vector<double> y_;
  std::vector<double> work_;
  std::vector<double> weights_;
  std::vector<Lanes> misses_;
  std::vector<Lanes> answers_;
  std::vector<Load> first_values_;  // of the kernels, at the first stage
  double from_ = 0;
  double time_ = 0;
  double stop_ = 0;
  double length_ = 0;  // of the last step, which may reach past `stop_`
  double next_ = 0;
  double noise_at_ = 0;
  std::size_t stretches_ = 0;
  int steps_since_noise_ = 0;
  int wait_ = 0;  // steps before the next may be longer
  std::size_t undefined_ = 0;
};

}  // namespace galvo
