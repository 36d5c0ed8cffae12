#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dae/dae.hpp"

namespace galvo {

/// A perfect switch, diode or valve that passes an impulse loses energy in an instant. How several
/// of them share that loss depends on resistances which the model does not give, so it is no part
/// of any `loss()` or heat. This watches the parts whose loss is read for such impulses.
class InstantLosses {
 public:
  explicit InstantLosses(const Dae& dae);

  /// Takes in the integral of each unknown across a break.
  void add(std::span<const double> impulse_areas);
  /// A warning, if the impulses through a part matter beside what it carries at its peak for
  /// `duration`.
  [[nodiscard]] std::optional<Diagnostic> doubt(std::span<const double> peaks,
                                                double duration) const;

 private:
  struct Flow {
    std::uint32_t unknown;
    double passed = 0;
  };
  const Dae& dae_;
  std::vector<Flow> flows_;
};

}  // namespace galvo
