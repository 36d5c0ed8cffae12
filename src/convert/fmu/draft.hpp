// An FMU on its way from a model to a file.
#pragma once

#include <set>

#include "fmu/compiled_model.hpp"
#include "galvo/fmu.hpp"
#include "model/network.hpp"

namespace galvo::fmu {

struct VariableUnit {
  std::string name;  ///< Empty if it has none.
  std::optional<Dimension> dimension;
  double factor = 1;  ///< The SI value is this times the variable, plus `offset`.
  double offset = 0;
};

/// What only the description says of a variable.
struct VariableNotes {
  VariableUnit unit;
  std::string meaning;
  /// Of an output: the value references that it may follow at once, if they are known.
  std::optional<std::vector<std::uint32_t>> dependencies;
};

struct Draft {
  std::string title;
  CompiledModel model;               ///< Its first variables are the outputs.
  std::vector<VariableNotes> notes;  ///< One for each variable.
  double step = 0;                   ///< Between the rows of the model's own run.
  double energy = 0;                 ///< The size of the totals of energy in that run.

  /// If `variable`'s name is taken, it gains `suffix` until it is not.
  void add(ModelVariable variable, VariableNotes about, const char* suffix);

 private:
  std::set<std::string> names_;
};

/// With the variables for co-simulation. `inputs` are sources whose values are constant.
/// @throws InputError, SolverError if it has no start.
[[nodiscard]] Draft compile_model(const Network& network, const std::vector<PartId>& inputs,
                                  double stop, const ProgressCallback& progress);

/// Runs the draft with its inputs at these values, against `simulate` of a network that has them.
/// It is given the loosest tolerance with which they agree, and learns whether it is an ODE all the
/// way. The result is the verdict, with no bytes.
[[nodiscard]] Fmu check_draft(const Network& network, std::span<const double> inputs, Draft& draft,
                              const ProgressCallback& progress);

/// Adds the states, their derivatives and the event indicators, if the draft is an ODE.
void add_model_exchange(Draft& draft);

/// The file `modelDescription.xml`, for this version of FMI.
[[nodiscard]] std::string describe_draft(const Draft& draft, int fmi, std::string_view identifier,
                                         std::string_view token);

/// The whole file.
[[nodiscard]] std::string pack_draft(const Draft& draft, int fmi);

}  // namespace galvo::fmu
