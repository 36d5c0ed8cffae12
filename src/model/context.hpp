#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/report.hpp"
#include "expr/binder.hpp"
#include "model/dials.hpp"
#include "model/network.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

class FormulaStore;
class NamedSignals;
struct SpinAngles;
class ValueTape;

/// One `--set NAME=VALUE`.
struct Override {
  Excerpt name;
  Excerpt value;
  bool sets_parameter = false;
  bool used = false;
};

/// The definitions that stand directly in the root, a subcircuit or a repeat.
struct Block {
  explicit Block(NameOrder order) : parameter_places(order), subcircuits(order) {}

  std::vector<Netlist::Id> parameters;
  std::map<std::string, std::size_t, NameOrder> parameter_places;
  std::map<std::string, Netlist::Id, NameOrder> subcircuits;
  std::vector<Netlist::Id> numbered_parameters;  ///< Those with braces in their names.
  std::vector<Netlist::Id> repeats;
  std::vector<std::string_view> signals;  ///< Those that an instance may give a value.
};

using TableFunctions = std::map<std::string, TableFunction, std::less<>>;

/// What a netlist's tables hold.
struct Tables {
  TableFunctions functions;
  Curves curves;
};

/// How a netlist that has been loaded once is flattened again.
struct Revision {
  Dials& dials;
  std::optional<Tables>& tables;  ///< Filled if it is empty, so that their files are read once.
  bool keeps_probes = false;      ///< Whether the options' probes add to the file's.
  const char* setter = "--set";   ///< What messages call the option that gave the last values.
  std::size_t own_sets = 0;       ///< How many values came from `--set` before those.
  ValueTape* tape = nullptr;      ///< If it is set, what the dials read stays a symbol for it.
};

/// What the stages of flattening share.
struct Context {
  const Netlist& netlist;
  Network& network;
  Report& report;
  std::vector<Override> overrides;
  std::map<std::string_view, Dial*, NameOrder> dials{network.order};
  Pool scratch;
  FormulaStore* formulas = nullptr;  ///< Null if the model is too large to print.
  ValueTape* tape = nullptr;
  const SpinAngles* spin_angles = nullptr;  ///< Null unless it is read for a steady spin.
  NamedSignals* named = nullptr;            ///< Null until the parts have been laid out.
  Expr loop_gain;  ///< Set once the loop that the options name has been found.
  /// Which of the sets of generic values stands in for parameters that have none...
  int generic_set = 0;
  std::map<std::string, double, NameOrder> generic_values{network.order};  ///< ...and those so far.
  Location gravity_at = 0;
  TableFunctions tables;  ///< A curve is `absent` if unreadable.
  std::unordered_map<Netlist::Id, Block> blocks;
  std::unordered_map<const char*, Syntax> parsed;  ///< Of values that are used many times.
  std::vector<std::string>
      failed_instances;  ///< Their prefixes, so that names inside raise no more errors.
  std::vector<std::string> evaluating;  ///< Parameters, outermost first.
  std::size_t asking = 0;     ///< How many of those were asked for only to learn their `NameKind`.
  std::size_t abandoned = 0;  ///< How often that has led back to one of the others.
  /// What was chosen for each text with two readings, by its place and its spelling.
  std::map<std::pair<Location, std::string>, std::string> readings;
  LoneKs lone_ks;
  /// The names that keep their meaning after a unit of heat or of fluids, once they are asked for.
  std::optional<std::set<std::string, NameOrder>> names_over_units;
  std::size_t depth = 0;  ///< Of all the expressions that are being bound.

  /// `e` with the numbers that it has now, though a study may vary them.
  [[nodiscard]] Expr current(Expr e) const;
  /// `e`, which must be the same in each model of a study. @throws DecidesStructure
  [[nodiscard]] Expr fixed(Expr e) const;
  /// `value` as `dial` moves it.
  [[nodiscard]] Expr turn(Dial& dial, Expr value) const;
  /// What stands in for a parameter that has no value. No two are equal or simply related, so that
  /// what is zero or dependent at these values is so at all.
  [[nodiscard]] double generic_value(const std::string& name);
};

constexpr int generic_sets = 8;

}  // namespace galvo
