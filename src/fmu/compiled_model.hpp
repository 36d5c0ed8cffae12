// What an FMU keeps in its resources: a DAE, formulas for those of its numbers that parameters
// decide, and the variables that an importer sees.
#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dae/dae.hpp"
#include "fmu/archive.hpp"
#include "fmu/ode_form.hpp"

namespace galvo::fmu {

/// In the folder `resources`.
constexpr const char* model_file = "model.bin";

/// The place of one in `CompiledModel::variables` is its value reference.
struct ModelVariable {
  enum class Role : std::uint8_t {
    Time,
    Output,
    Input,
    Parameter,
    Constant,
    State,
    Derivative,
    Indicator
  };
  Role role = Role::Time;
  std::string name;
  /// Which probe, input, parameter, state or event indicator it is, or is the derivative of.
  std::uint32_t index = 0;
  double start = 0;
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  double nominal = 1;  ///< Of a state.
};

/// A DAE, with the tables that its tapes look up.
struct LoadedDae {
  Curves curves;
  Dae dae;
};

/// A DAE as a function of some parameters.
struct DaeFormulas {
  Record record;                      ///< The DAE, at generic values of them.
  std::vector<std::uint32_t> places;  ///< Of the numbers in that which they decide.
  /// From the parameters: each of those numbers, and then pairs that must be equal.
  Tape tape;
  std::size_t conditions = 0;  ///< How many such pairs there are.

  /// Empty if a condition fails, or a number is not finite.
  [[nodiscard]] std::optional<Record> record_at(std::span<const double> parameters) const;
  /// Null in those cases, or if a store vanishes or a curve turns back.
  [[nodiscard]] std::unique_ptr<LoadedDae> at(std::span<const double> parameters) const;
};

[[nodiscard]] Record record_of(const Dae& dae, const Curves& curves);
[[nodiscard]] std::unique_ptr<LoadedDae> dae_of(const Record& record);

/// Whether two numbers differ only by what the rounding of a long formula may leave.
[[nodiscard]] bool same_but_for_rounding(double a, double b);

enum class Beginning : std::uint8_t {
  Rest,         ///< At the DAE's start.
  KnownSteady,  ///< The same, but that is a steady state, under the inputs' start values.
  Steady,       ///< At the equilibrium that is found from there.
};

struct CompiledModel {
  std::vector<ModelVariable> variables;
  DaeFormulas formulas;
  std::vector<std::uint32_t> input_modes;  ///< From `Dae::settable`.
  std::vector<double> probe_scales;        ///< The SI value of each probe's unit.
  /// `Labels::owner`, by `Unknown::of` and `Unknown::subject`.
  std::map<std::pair<Unknown::Of, std::uint32_t>, std::string> owners;
  Beginning beginning = Beginning::Rest;
  double stop = 0;  ///< The length of the model's own run.
  double rtol = 0;
  std::optional<OdeForm> ode;  ///< Set if it is offered for model exchange.
  std::vector<double> sizes;   ///< If so, the peak of each unknown in its own run.

  /// The start value of each variable.
  [[nodiscard]] std::vector<double> starts() const;
  /// Those of `values`, which has one for each variable, that have this role.
  [[nodiscard]] std::vector<double> select(std::span<const double> values,
                                           ModelVariable::Role role) const;
  /// With its labels. @throws InputError naming the parameters that would change its structure.
  [[nodiscard]] std::unique_ptr<LoadedDae> dae_at(std::span<const double> values) const;
};

[[nodiscard]] std::string write_model(const CompiledModel& model);
/// @throws InputError if the bytes are damaged.
[[nodiscard]] CompiledModel read_model(std::string_view bytes);
/// The GUID, or instantiation token, that ties a description to those bytes.
[[nodiscard]] std::string token_of(std::string_view bytes);

}  // namespace galvo::fmu
