#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "galvo/measure.hpp"

namespace galvo {

/// Processes that share a sweep. Each calls `sweep` with the same model and options.
struct Cluster {
  std::size_t rank = 0;
  std::size_t size = 1;
  /// Gives every process the bytes that each has passed, in the order of their ranks.
  std::function<std::vector<std::string>(const std::string&)> gather;
};

struct SweepOptions {
  MeasureOptions measuring;
  /// Each names what `LoadOptions::set` would, with a list "1,3,8" or a range "FROM:TO:POINTS",
  /// which may end in ":log". Several make a grid, in which the last changes fastest. With none of
  /// these and no tolerances, the netlist's own are used.
  std::vector<Assignment> vary;
  /// Each is a name, a part's tag or a pattern such as "C*", with "5%", "2 Ohm" or "5%:normal".
  /// The spread is uniform, or else normal with the tolerance at three standard deviations.
  std::vector<Assignment> tolerances;
  std::size_t samples = 1000;  ///< At each point of the grid, if there are tolerances.
  std::uint64_t seed = 1;
  std::vector<std::string> requirements;  ///< Such as "over < 5" or "0.9 < final(out) < 1.1".
  std::size_t threads = 0;                ///< 0 for one a core. It never changes the result.
  Cluster cluster;
  /// If so, nothing is drawn. Each point of the grid has two rows for each measure, with the values
  /// within the tolerances that make it least, and then greatest.
  bool worst_case = false;
};

/// One side of a requirement.
struct MeasureLimit {
  std::string measure;  ///< The name of its column.
  double value = 0;     ///< In the unit of that column.
  bool upper = false;
};

struct SweepResult {
  /// What was varied and drawn, in SI; the measures; and `pass`, 1 or 0, if there are requirements.
  /// A point that failed has NaN, and a remark that says why.
  Table table;
  /// With requirements, the fraction of the samples that pass at each point of the grid.
  std::vector<double> yields;
  std::size_t grid = 0;    ///< How many of the first columns are the grid's. Draws follow them.
  std::size_t varied = 0;  ///< How many of the columns come before the measures.
  bool sure = true;        ///< False if any row has a remark.
  std::vector<Diagnostic> diagnostics;
  std::vector<MeasureLimit> limits;
};

/// @throws InputError if an option is wrong. @throws SolverError if every point fails.
[[nodiscard]] SweepResult sweep(const Model& model, const SweepOptions& options);

struct Variants {
  Column varied;
  std::vector<double> values;
  std::vector<Model> models;  ///< One a value.
  std::vector<Diagnostic> diagnostics;
};

/// The model at each of a few values, which are written as in `SweepOptions::vary`.
/// @throws InputError if one is wrong, or there are more than a plot can show.
[[nodiscard]] Variants variants(const Model& model, const Assignment& vary);

}  // namespace galvo
