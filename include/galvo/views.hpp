#pragma once

// Pieces of a report, for a web page of your own. Whatever shows a part has its name in the
// attribute `data-part`. The report's script brings the charts and the animation to life.

#include <optional>
#include <string>
#include <vector>

#include "galvo/equations.hpp"
#include "galvo/picture.hpp"

namespace galvo {

/// @throws InputError if there are too many curves to read.
[[nodiscard]] std::string chart(const TransientResult& result);
[[nodiscard]] std::string chart(const AcResult& result);

/// @throws InputError if nothing moves. @throws SolverError as `simulate` does.
[[nodiscard]] std::string animation(const Model& model, const ReportOptions& options = {});

/// The Lagrangian, the dissipation and the equations of motion, as sums with a term for each part.
/// @throws InputError as `equations` does.
[[nodiscard]] Printout equations_by_part(const Model& model);

struct PartInText {
  std::string name;
  int line = 0;  ///< In the model's own file, from 1; 0 if it is in another.
};

struct Contents {
  std::vector<PartInText> parts;
  std::vector<std::string> sources;  ///< Those that read no signal.
  bool has_ac_amplitudes = false;  ///< Whether some of those drive `ac` unless it is told another.
  std::optional<double> stop;      ///< s, if the file gives one.
};

[[nodiscard]] Contents contents(const Model& model);

/// A round time in s that shows the slowest mode die away, or some cycles of it or of the slowest
/// source.
[[nodiscard]] double suggest_stop(const Model& model);

}  // namespace galvo
