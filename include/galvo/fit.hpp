#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/model.hpp"
#include "galvo/progress.hpp"
#include "galvo/simulate.hpp"
#include "galvo/table.hpp"

namespace galvo {

/// A further file of a fit. Its fields are as in `FitOptions`.
struct DataSet {
  std::filesystem::path data;
  std::vector<Assignment> with;
  std::vector<Assignment> columns;  ///< If there are none, those of the first file.
};

struct FitOptions {
  std::filesystem::path data;
  /// What to find, as `LoadOptions::set` names it. Each starts from its value in the model.
  std::vector<std::string> free;
  /// Each is a probe or an expression, or "t", with the title or the number of its column in the
  /// data. If there are none, the titles say.
  std::vector<Assignment> columns;
  /// If set, the data is the impedance that this source sees. An empty name is the only source.
  std::optional<std::string> impedance;
  /// Only the rows between these count: in Hz for an impedance, or else in s on the data's clock.
  std::optional<double> from;
  std::optional<double> to;
  double zero = 0;  ///< s: the time on the data's clock at which the run starts.
  std::optional<Start> start;
  std::size_t threads = 0;  ///< 0 for one a core. It never changes the result.
  ProgressCallback progress;
  /// The values that the model had while `data` was measured, as in `LoadOptions::set`.
  std::vector<Assignment> with;
  std::vector<DataSet> more;  ///< Other measurements, which the same values must follow.
};

struct FittedValue {
  std::string name;
  std::string unit;  ///< SI; empty if it has none or it is not known.
  double value = 0;
  double error = 0;  ///< The standard error, if the residual is independent noise.
};

struct Residual {
  Column column;  ///< A probe, or `Z`. Of several files, `Z[1]`, `Z[2]` and so on.
  double rms = 0;
  double relative = 0;   ///< Over the rms of the data about its mean.
  std::size_t file = 1;  ///< Counted from 1.
  std::size_t rows = 0;
};

struct FitResult {
  std::vector<FittedValue> parameters;
  std::vector<Residual> residuals;
  /// `t` or `f`, then `data(P)` and `fit(P)` for each probe, or for `re(Z)` and `im(Z)`.
  /// Several files follow each other, each with its own columns, `data1(P)` and so on, which are
  /// NaN in the others' rows.
  Table table;
  bool sure = true;  ///< False if the model does not follow the data; `diagnostics` says why.
  std::vector<Diagnostic> diagnostics;
};

/// Finds the values with the least squared residual.
/// @throws InputError if the data or an option is wrong.
/// @throws SolverError naming the values that the data cannot decide.
[[nodiscard]] FitResult fit(const Model& model, const FitOptions& options);

}  // namespace galvo
