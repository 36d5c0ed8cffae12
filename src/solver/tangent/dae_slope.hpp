// The derivative of a DAE's own terms by one value of its model.
//
// A value may reach a coefficient through any formula, or be the corner of a waveform or a starting
// pose. So the model is assembled a hair above and below the value, and each term is differenced.
// No equation is solved in that: it is smooth arithmetic, and leaves about nine digits.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "dae/dae.hpp"
#include "dae/map_run.hpp"

namespace galvo {

/// The derivative of a sparse map, at fixed unknowns and time.
class MapSlope {
 public:
  /// `span` is how far apart the two values are. A kernel is left out if it has the same numbers in
  /// both, and reads none of the `changed` modes; unless `all_kernels`.
  MapSlope(const SparseMap& below, const SparseMap& above, double span,
           const std::vector<bool>& changed, bool all_kernels);
  MapSlope(const MapSlope&) = delete;
  MapSlope& operator=(const MapSlope&) = delete;
  ~MapSlope() = default;

  /// The modes of the model below, and of that above.
  using Modes = std::array<std::vector<double>, 2>;

  [[nodiscard]] bool has_kernels() const { return !runs_.empty(); }
  /// Whether the map's Jacobian, for all that changes, is the same at every state.
  [[nodiscard]] bool is_linear() const { return kernels_[0].linear() && kernels_[1].linear(); }
  /// What the kernels add to `terms`. It is valid until the next call.
  [[nodiscard]] std::span<const Load> kernels(const double* y, EvaluationContext context,
                                              const Modes& modes);
  /// Adds all but the rate terms. `factor` is on the kernels alone.
  template <class Real>
  void add_values(const double* y, const EvaluationContext& context, const Modes& modes, Real* out,
                  double factor = 1) {
    add_product<Real>(terms.stamps, y, out);
    add_loads<Real>(terms.loads, out);
    for (const auto& [row, value] : kernels(y, context, modes))
      add_at(row, Real(factor * value), out);
  }
  /// The derivative of the map's Jacobian.
  [[nodiscard]] std::vector<Stamp> jacobian(const double* y, EvaluationContext context,
                                            const Modes& modes);

  SparseMap terms;  ///< The stamps and the loads.

 private:
  double span_;
  std::array<SparseMap, 2> kernels_;
  std::vector<MapRun> runs_;  // of those, unless they are empty
  std::vector<Load> values_;
};

/// The piece of each waveform while time is held at zero.
[[nodiscard]] std::vector<std::int64_t> held_pieces(const Dae& dae);

class DaeSlope {
 public:
  /// Two assemblies of the model, `span` apart in the value.
  struct Sides {
    const Dae& below;
    const Dae& above;
    double span = 0;
    bool same_tables = true;            ///< Whether a kernel that looks one up is the same in both.
    std::shared_ptr<const void> owner;  ///< Of those tables.
  };

  /// `dae` must outlive this. @throws NoDerivative if the three differ in more than their numbers.
  DaeSlope(const Dae& dae, const Sides& sides);

  /// The derivative of a DAE by its sampled signals, in whichever direction `enter_samples` gives.
  explicit DaeSlope(const Dae& dae);
  /// Takes these modes, and the change in each. What the maps then give is that derivative over the
  /// result, which is 0 if nothing changes.
  double enter_samples(const double* modes, std::span<const double> changes);

  /// Takes the modes of a stretch that began at `context.origin`, with each waveform on its piece.
  void enter(const EvaluationContext& context, std::span<const std::int64_t> pieces);
  /// The same for a point at which the sources are held.
  void enter(const EvaluationContext& context);
  [[nodiscard]] const MapSlope::Modes& modes() const { return modes_; }

  /// The derivative of the time of a waveform's breakpoint.
  [[nodiscard]] double breakpoint(std::size_t waveform, std::int64_t number) const;

 private:
  const Dae& dae_;
  double span_;
  std::shared_ptr<const void> owner_;
  struct Waveform {
    std::size_t index;
    std::array<Curve, 2> curves;
  };
  std::vector<Waveform> waveforms_;  // those that differ
  std::vector<bool> changed_modes_;
  MapSlope::Modes modes_;

  DaeSlope(const Dae& dae, const Sides& sides, bool by_samples);
  [[nodiscard]] std::vector<bool> find_changed_modes(const Sides& sides, bool by_samples);

 public:
  MapSlope equations;
  MapSlope invariants;
  MapSlope probes;
  MapSlope sampling;
  std::vector<double> start;  ///< Of each unknown, and then of each sampled signal.
  std::vector<Load> start_impulses;
  std::vector<double> restitutions;  ///< Of each limit.
};

}  // namespace galvo
