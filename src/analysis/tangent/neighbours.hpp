#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "model/network.hpp"
#include "solver/tangent/dae_slope.hpp"

namespace galvo {

/// A model, a hair below and above one of its values.
struct Twins {
  std::shared_ptr<Network> below;
  std::shared_ptr<Network> above;
  double span = 0;  ///< How far apart they are, in the unit that derivatives are by.

  /// The derivative of a number that follows from a model by arithmetic alone.
  [[nodiscard]] double slope(const std::function<double(const Network&)>& of) const {
    return (of(*above) - of(*below)) / span;
  }
};

/// The values that an analysis gives its derivatives by.
struct Neighbours {
  std::size_t count = 0;
  /// Whether one is zero. The model must then keep the unknowns that a zero makes needless.
  bool at_zero = false;
  /// Binds the model afresh. @throws NoDerivative if it cannot.
  std::function<Twins(std::size_t)> twins;

  /// `Twins::slope` for each value.
  [[nodiscard]] std::vector<double> slopes(const std::function<double(const Network&)>& of) const;
};

/// The derivative by each value of a DAE that `assemble` made, and then `edit` changed, if that is
/// given. @throws NoDerivative if a value decides the form of the equations.
[[nodiscard]] std::deque<DaeSlope> slopes_of(const Dae& dae, const Neighbours& neighbours,
                                             const std::function<void(Dae&)>& edit = {});

/// Adds the one for a single value.
DaeSlope& add_slope_of(const Dae& dae, const Twins& twins, std::deque<DaeSlope>& slopes,
                       const std::function<void(Dae&)>& edit = {});

}  // namespace galvo
