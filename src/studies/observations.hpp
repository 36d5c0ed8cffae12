#pragma once

#include <string>
#include <vector>

#include "galvo/fit.hpp"
#include "model/network.hpp"
#include "netlist/data/data_file.hpp"
#include "studies/least_squares.hpp"

namespace galvo {

/// The measured data of one file of a fit, in rising order of time or frequency.
class Observations {
 public:
  /// @throws InputError
  Observations(const Network& model, const DataSet& set, const FitOptions& options);

  /// Puts each series in the unit of its probe, from a network whose probes are `signals`.
  /// @throws InputError if a column is of another kind of quantity.
  void convert(const Network& network);

  std::vector<std::string> signals;  ///< One a series; none for an impedance.
  Numbers places;                    ///< s on the run's clock, or Hz.
  /// For an impedance: its real and imaginary parts, or else its magnitude alone.
  std::vector<Numbers> series;
  std::vector<Diagnostic> diagnostics;

 private:
  [[nodiscard]] std::size_t usual_time() const;
  std::size_t choose_traces(const Network& model, std::span<const Assignment> columns);
  void choose_signals(std::size_t time);
  void keep_rows(const Numbers& axis);

  const FitOptions& options_;
  Sources sources_;
  Report report_{sources_};
  DataFile file_;
  std::vector<std::size_t> chosen_;  // the column of each series
};

}  // namespace galvo
