// The derivative of a DAE's own maps by one value of its model, from the derivatives of the numbers
// in them. The kernels and the waveforms are differentiated exactly.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "dae/dae.hpp"
#include "dae/map_run.hpp"

namespace galvo {

/// The derivative of a sparse map, at fixed unknowns and time.
class MapSlope {
 public:
  /// `slopes` is `map` with the derivative of each number in its place, or is empty if none
  /// changes. `moving_modes` says which modes do.
  MapSlope(const SparseMap& map, const SparseMap& slopes, const std::vector<bool>& moving_modes);
  MapSlope(const MapSlope&) = delete;
  MapSlope& operator=(const MapSlope&) = delete;
  ~MapSlope() = default;

  /// The modes of the DAE, and then the derivative of each.
  using Modes = std::vector<double>;

  [[nodiscard]] bool has_kernels() const { return !terms.batches.empty(); }
  /// Whether it depends on nothing but time and the modes, as that by a source's level does.
  [[nodiscard]] bool is_load() const;
  /// What the kernels of `terms` give. It is valid until the next call.
  [[nodiscard]] std::span<const Load> kernels(const double* y, EvaluationContext context,
                                              const Modes& modes);
  /// Adds all but the rate terms.
  template <class Real>
  void add_values(const double* y, const EvaluationContext& context, const Modes& modes,
                  Real* out) {
    add_product<Real>(terms.stamps, y, out);
    add_loads<Real>(terms.loads, out);
    add_loads<Real>(kernels(y, context, modes), out);
  }
  /// The derivative of the map's Jacobian.
  [[nodiscard]] std::vector<Stamp> jacobian(const double* y, EvaluationContext context,
                                            const Modes& modes);

  const SparseMap terms;

 private:
  MapRun run_;
};

/// The piece of each waveform while time is held at zero.
[[nodiscard]] std::vector<std::int64_t> held_pieces(const Dae& dae);

class DaeSlope {
 public:
  /// Two DAEs of one form. That form may have terms which the model's own lacks, as they are zero.
  struct Parts {
    const Dae& values;
    const Dae& slopes;                  ///< With the derivative of each of its terms in its place.
    std::shared_ptr<const void> owner;  ///< Of the tables that their kernels look up.
  };

  /// `dae` must outlive this, and be like the parts.
  DaeSlope(const Dae& dae, const Parts& parts);

  /// The derivative of a DAE by its sampled signals, in whichever direction `enter_samples` gives.
  explicit DaeSlope(const Dae& dae);
  /// Takes these modes, and the change in each. False if nothing changes.
  bool enter_samples(const double* modes, std::span<const double> changes);

  /// Takes the modes of a stretch that began at `context.origin`, with each waveform on its piece.
  void enter(const EvaluationContext& context, std::span<const std::int64_t> pieces);
  /// The same for a point at which the sources are held.
  void enter(const EvaluationContext& context);
  [[nodiscard]] const MapSlope::Modes& modes() const { return modes_; }

  /// The derivative of the time of a waveform's breakpoint.
  [[nodiscard]] double breakpoint(std::size_t waveform, std::int64_t number) const;

 private:
  const Dae& dae_;
  std::shared_ptr<const void> owner_;
  std::vector<std::optional<Curve>> waveforms_;  // the slopes of the points of those that move
  std::vector<bool> moving_modes_;
  MapSlope::Modes modes_;

  DaeSlope(const Dae& dae, const Parts& parts, bool by_samples);
  [[nodiscard]] std::vector<bool> find_moving_modes(const Dae& slopes, bool by_samples);

 public:
  MapSlope equations;
  MapSlope invariants;
  MapSlope probes;
  MapSlope sampling;
  MapSlope noise_densities;
  std::vector<double> start;  ///< Of each unknown, and then of each sampled signal.
  std::vector<Load> start_impulses;
  std::vector<double> restitutions;     ///< Of each limit.
  std::vector<Delay> delays;            ///< With the derivatives of their `time` and `before`.
  std::vector<double> transfer_delays;  ///< Of each transfer's `delay`.
};

}  // namespace galvo
