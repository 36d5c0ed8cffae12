// Radau IIA with four stages, of order 7, for small nonlinear models that restart often (Hairer and
// Wanner, Solving Ordinary Differential Equations II, section IV.8). A one-step method restarts at
// full order, where backward differences start again from order 1.
//
// The stages Y = y + Z solve  E (D Z / h) + f(Y, t + c h) = 0,  where D differentiates the
// polynomial through them. Newton's method has each stage's own Jacobian, so a diode may turn off
// within a step.
//
// The error in the stores is estimated from how far the polynomial's first slope is from the true
// one, through (df/dy + s E)^-1 E, which leaves out what is stiff. The polynomial itself must be
// accurate too, except where a junction turns on or off: there a step ends at each row. The very
// corner at which one turns off is crossed by backward Euler, whose equations have one solution
// there.
#pragma once

#include <unordered_map>

#include "dae/resolution_check.hpp"
#include "dae/stage_run.hpp"
#include "solver/integrate/energy_norm.hpp"
#include "solver/integrate/error_weights.hpp"
#include "solver/integrate/junction_watch.hpp"
#include "solver/integrate/stepper.hpp"
#include "solver/integrate/swing_damper.hpp"
#include "solver/small_pencil.hpp"
#include "solver/tangent_check.hpp"

namespace galvo {

class Collocation : public Stepper {
 public:
  /// `observed` are the unknowns that the caller looks at, and `expected_peaks` may be empty.
  Collocation(System& system, ErrorWeights& error_weights, double stop_time,
              std::span<const std::uint32_t> observed, std::span<const double> expected_peaks);

  void restart(const EvaluationContext& context, std::span<const double> y,
               std::span<const double> rates, double first_step, double stop) override;
  bool step(double longest, double sight) override;

  [[nodiscard]] double time() const override { return time_; }
  [[nodiscard]] bool stopped() const override { return time_ >= stop_; }
  [[nodiscard]] std::span<const double> state() const override { return y_; }
  [[nodiscard]] std::span<const double> rates() override { return rates_; }
  [[nodiscard]] bool is_rough() const override { return rough_; }
  [[nodiscard]] int pieces() const override { return Quad::size; }
  [[nodiscard]] std::span<const double> interpolate(double time,
                                                    std::span<const std::uint32_t> only) override;
  void trace(std::span<const std::uint32_t> unknowns, std::span<StepPolynomial> paths) override;
  [[nodiscard]] std::size_t culprit() const override {
    return undefined_ != 0 ? undefined_ : worst_;
  }
  [[nodiscard]] bool met_undefined() const override { return undefined_ != 0; }

 private:
  /// The s h at which the scalar matrix is factored: about the size of the eigenvalues of D.
  static constexpr double typical_eigenvalue = 5;

  /// Where the polynomial of an unknown must be accurate.
  enum class Need : std::uint8_t { Nowhere, InSight, Always };
  /// Each over what is allowed.
  struct Errors {
    double always = 0;
    double in_sight = 0;
  };
  struct Attempt {
    double error;
    double next;                ///< The length to try next.
    bool only_for_row = false;  ///< Whether it would have passed with no row in it.
  };

  void choose_needs();
  void predict(double length, bool from_last_points);
  [[nodiscard]] double frequency(double length) const;
  void filter(std::span<const double> misses, double length);
  double error_in_stores();
  bool factor(double length);
  void nudge();
  double move(double share);
  void weigh();
  void note_promises();
  double size_beside_noise(double length);
  void damp_swing();
  void note_undefined();
  [[nodiscard]] double jacobian_change() const;
  bool start_iteration(double length, bool from_last_points);
  bool solve_stages(double length, bool from_last_points = false);
  void estimate_noise(double length);
  Errors estimate_errors(double length);
  Attempt cross_corner(double length);
  bool step_over_ringing(double length);
  bool resolves_laws(double length);
  Attempt attempt(double length, double sight, int tries);
  void accept(double length);
  bool leap_if_due(double left);
  void plan_next(double length, const Attempt& result, bool retried, double uncut);

  const CollocationTable& table_ = collocation_table();
  System& system_;
  ErrorWeights& error_weights_;
  ResolutionCheck resolution_;
  StageRun kernels_;
  SmallPencil pencil_;
  EnergyNorm energy_;
  std::span<const double> expected_peaks_;
  std::vector<bool> stored_;
  std::vector<std::uint32_t> observed_;
  std::vector<std::uint32_t> guarded_;  // the unknowns that the guards read
  std::vector<Need> needs_;
  std::size_t needs_for_ = 0;  // the topology
  bool sensitive_ = false;     // whether rounding matters to something that is looked at
  std::unordered_map<std::size_t, double> openings_;  // a good first step, by topology
  JunctionWatch junctions_;
  TangentCheck tangents_{system_.dae.equations};
  SwingDamper swings_;
  EvaluationContext context_;

  std::vector<double> before_;
  std::vector<double> y_;
  std::vector<double> rates_;
  std::vector<double> weights_;
  std::vector<double> work_;
  std::array<std::vector<double>, 3> samples_;
  std::vector<Quad> changes_;       // Z
  std::vector<Quad> last_changes_;  // of the last step
  std::vector<Quad> stages_;
  std::vector<Quad> update_;
  std::vector<Quad> factored_jacobian_;
  QuadMatrix rates_of_stages_;  // D / h
  double factored_for_ = 0;     // that h
  bool euler_ = false;  // whether every stage is one backward Euler step of the whole length

  double from_ = 0;
  double time_ = 0;
  double stop_ = 0;
  double last_length_ = 0;  // 0 unless the last step can be extrapolated
  double last_error_ = 0;
  double next_ = 0;
  double noise_at_ = 0;
  int steps_since_noise_ = 0;
  int steps_since_scales_ = 0;
  int steps_to_leap_ = 0;  // before the next try at stepping over a ringing
  double leap_ = 0;        // the length of that step, if the last was one
  bool switched_ = false;  // whether a junction did, in the last step
  bool rough_ = false;
  bool failed_ = false;  // whether Newton's method did, in the last attempt
  std::size_t worst_ = 1;
  std::size_t undefined_ = 0;
};

}  // namespace galvo
