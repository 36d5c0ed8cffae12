#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "galvo/progress.hpp"

namespace galvo {

using Numbers = std::vector<double>;

/// A model less its data, as a function of some values.
struct LeastSquares {
  /// Empty where the model has no solution. Several threads call it at once.
  std::function<std::optional<Numbers>(const Numbers&, const ProgressCallback&)> residuals;
  double size = 0;       ///< The norm of the data.
  double precision = 0;  ///< Of the model, as a fraction of that.
  std::size_t threads = 0;
  ProgressCallback progress;
  /// The derivative of the residuals by each value. Where it is empty, they are differenced.
  std::function<std::vector<Numbers>(const Numbers&)> slopes;
};

/// How a value moves in a search.
struct Scale {
  bool logarithmic = true;  ///< If so, it keeps its sign.
  double size = 0;          ///< Otherwise, a change that would count as large.
};

struct Minimum {
  Numbers values;
  Numbers residuals;
  double cost = 0;  ///< Their sum of squares.
  bool converged = false;
};

/// By Levenberg and Marquardt's method. Empty if the model has no solution at the start.
[[nodiscard]] std::optional<Minimum> minimise(const LeastSquares& problem, const Numbers& start,
                                              const std::vector<Scale>& scales);

/// What the data says of the values at a minimum.
struct Precision {
  std::vector<std::size_t> idle;     ///< Those that do not change the residuals.
  std::vector<std::size_t> tangled;  ///< Those that can change together so that nothing else does.
  Numbers errors;                    ///< Standard errors, if there are none of either.
};

[[nodiscard]] Precision precision_of(const LeastSquares& problem, const Minimum& minimum,
                                     const std::vector<Scale>& scales);

}  // namespace galvo
