#pragma once

#include "studies/family.hpp"
#include "studies/observations.hpp"

namespace galvo {

/// One file of a fit, and the model as it was while that was measured. Threads may share it.
class Experiment {
 public:
  /// @throws InputError
  Experiment(const Network& model, const DataSet& set, const FitOptions& options);

  [[nodiscard]] std::size_t rows() const { return data.places.size(); }

  /// The model's series at the first `count` places. With `checked`, a run estimates its error.
  /// @throws InputError, SolverError
  [[nodiscard]] std::vector<Numbers> predict(std::span<const Assignment> values, std::size_t count,
                                             const ProgressCallback& progress,
                                             FitResult* checked = nullptr) const;

  /// Appends the weighted model less the data, for one series after another.
  void add_residuals(std::span<const Assignment> values, std::size_t count,
                     const ProgressCallback& progress, Numbers& residuals) const;
  /// Appends the derivatives of those to the list of each value.
  /// @throws NoDerivative, InputError, SolverError
  void add_slopes(std::span<const Assignment> values, std::size_t count,
                  const ProgressCallback& progress, std::vector<Numbers>& slopes) const;
  /// The norm of the weighted data in the first `count` rows.
  [[nodiscard]] double size(std::size_t count) const;
  /// Makes each trace, or the whole impedance, count by how closely these residuals follow it, as
  /// the most likely values require.
  void reweigh(std::span<const double> residuals);

  /// What each series is.
  [[nodiscard]] std::vector<Column> subjects() const;
  /// How far a prediction of all the rows misses each probe, or the impedance.
  [[nodiscard]] std::vector<Residual> misses(const std::vector<Numbers>& predicted) const;

  Observations data;
  Family family;

 private:
  const FitOptions& options_;
  Numbers weights_;  // of each series
};

[[nodiscard]] double rms(std::span<const double> values, double about = 0);

}  // namespace galvo
