#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "galvo/measure.hpp"

namespace galvo {

enum class Goal { Target, Least, Greatest };

struct SeekOptions {
  MeasureOptions measuring;
  /// What to vary, as `LoadOptions::set` names it, with a range "FROM:TO". With an empty range, the
  /// search goes outward from the netlist's value.
  Assignment vary;
  Goal goal = Goal::Target;
  std::string measure;      ///< A measure, or the name of one in `measuring`.
  std::string target;       ///< Such as "5" or "90 deg". A plain number is in the measure's unit.
  std::size_t threads = 0;  ///< 0 for one a core.

  std::vector<Assignment> also_vary;  ///< More values, each as `vary` is.
  /// More measures, each with its target. With these, `measure` may be empty, or may be made least.
  std::vector<Assignment> targets;
  std::vector<std::string> requirements;  ///< Limits to keep within, such as "over < 5".
};

/// The result's first columns are the values that were found, in SI. The measures there follow.
/// @throws InputError if an option is wrong. @throws SolverError if no value meets the goal.
[[nodiscard]] MeasureResult seek(const Model& model, const SeekOptions& options);

}  // namespace galvo
