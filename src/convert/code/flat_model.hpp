// A model as named variables and equations in them, with its parameters kept as symbols. Both the C
// and the Modelica export are written from this.
//
// In its expressions, `Kind::Unknown` k is variable k, `Kind::Value` k is that variable just before
// a tick, and `Kind::Parameter` k is parameter k. `Op::Der` is the only operation left that has a
// memory.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/network.hpp"

namespace galvo::conversion::code {

/// A named parameter, or a constant attribute of a part.
struct FlatParameter {
  std::string name;  ///< In full, or else the attribute's. Empty if it is not in use.
  PartId part = absent;
  std::string unit;
  std::string meaning;
  Expr definition;
  double value = 0;
  /// Whether the equations hold for this value alone, as they do for a count of sections.
  bool fixed = false;

  [[nodiscard]] bool is_derived() const { return definition.has(uses(Kind::Parameter)); }
};

struct FlatVariable {
  enum class Is : std::uint8_t {
    Continuous,  ///< It equals `binding`, if it has one. Otherwise it has one of the equations.
    Input,
    Delayed,  ///< `binding` as it was `time` ago, and before the run as it starts.
    Sampled,  ///< It takes `binding` at `offset`, and after each `time` from then.
    Latch,    ///< 1 from when `binding` rises above zero, until `reset` does.
    Side,     ///< A number that a `FlatLimit` keeps.
  };

  std::string name;  ///< Within its part, if it has one, and otherwise in full.
  PartId part = absent;
  std::string unit;
  std::string meaning;
  Is is = Is::Continuous;
  NodeId node = ground;              ///< Set if it is a node's own.
  std::uint32_t port = absent;       ///< Set if it is a port's own.
  std::optional<Variable> quantity;  ///< Which variable of that node or port it is.
  bool is_condition = false;

  Expr binding;
  Expr time;
  Expr offset;
  Expr reset;
  std::uint32_t depth = 0;  ///< As `NamedSignal::depth`.

  Expr start;    ///< In parameters.
  Expr reading;  ///< A probe that reads it in galvo's own run, in `FlatModel::signals`. May be
                 ///< empty.
  bool reads_only_size = false;  ///< Whether that shows how large it is, but not how it starts.
  double initial = 0;
  double size = 1;  ///< Its peak in that run, but never far below that of others in its unit.
};

struct FlatEquation {
  Expr left;
  Expr right;
  PartId part = absent;
  std::uint32_t variable = absent;  ///< If it is no part's: the variable that it belongs to.
};

/// The variables of a port, by their numbers.
struct FlatPort {
  PartId part = 0;
  std::uint32_t port = 0;
  Domain domain{};
  NodeId a = ground;
  NodeId b = ground;
  std::uint32_t across = 0;
  std::uint32_t potential = 0;  ///< What a connector has: `across`, or else a displacement.
  std::uint32_t flow = 0;       ///< What a node sums: the through variable, or else a flux.
};

/// It stands in place of one equation.
struct FlatLimit {
  PartId part = 0;
  LimitLaw law;
  std::uint32_t side = 0;     ///< A variable: -1 at the lower limit, 1 at the upper, and else 0.
  Expr speed;                 ///< Of a contact.
  std::uint32_t rebound = 0;  ///< A variable: the speed at which a contact is about to part.
};

/// What the equations take for granted, as that a load has not reached its pulley.
struct FlatAssumption {
  Expr margin;          ///< Negative where it has failed.
  std::string failure;  ///< "cord 'C' runs out".
};

struct FlatModel {
  FlatModel() = default;
  FlatModel(const FlatModel&) = delete;
  FlatModel& operator=(const FlatModel&) = delete;
  ~FlatModel() = default;

  Network network;
  Pool pool;
  std::vector<Signal> signals;
  std::vector<FlatParameter> parameters;
  std::vector<FlatVariable> variables;
  std::vector<FlatEquation> equations;
  /// Kirchhoff's two laws, which Modelica states by its connections.
  std::vector<FlatEquation> connections;
  std::vector<FlatPort> ports;
  std::vector<FlatLimit> limits;
  std::vector<FlatAssumption> assumptions;
  /// The variable of each stretch of cord, and the cord. Once gauged, each is an assumption too.
  std::vector<std::pair<std::uint32_t, PartId>> tensions;
  /// Under a steady start: each delayed variable, and a reading of what comes out of its delay.
  std::vector<std::pair<std::uint32_t, Expr>> steady_delays;
  std::vector<std::uint32_t> probes;  ///< Variables, each in its probe's own unit.
  std::vector<std::uint32_t> inputs;  ///< Variables.
  /// What makes it only probable that these are the model's equations and its start.
  std::vector<Diagnostic> doubts;
  std::vector<Diagnostic> doubts_of_jumps;  ///< The same, but only if it has impacts or impulses.

  [[nodiscard]] Expr symbol(std::uint32_t variable) { return pool.symbol(Kind::Unknown, variable); }
  [[nodiscard]] bool starts_steady() const { return network.transient.start == Start::Steady; }
  /// `e` with each parameter's value.
  [[nodiscard]] Expr folded(Expr e) const;
  /// Marks each parameter that `e` depends on as fixed.
  void fix(Expr e);
  /// All the expressions of the equations. Some may be empty.
  [[nodiscard]] std::vector<Expr> expressions() const;
  /// A name for variable k that says whose it is: "i_L", "v_shaft".
  [[nodiscard]] std::string full_name(std::uint32_t k) const;
  /// For messages and comments: "the current of inductor 'L'".
  [[nodiscard]] std::string describe(std::uint32_t k) const;
  /// A message that points at a part, or at nothing if that is `absent`.
  [[nodiscard]] Diagnostic about(PartId part, Severity severity, std::string message,
                                 std::string help) const;
  [[noreturn]] void refuse(PartId part, std::string message, std::string help) const;
};

/// Whether the integral of the through variable is what the domain's connector sums, as a flux is.
[[nodiscard]] constexpr bool sums_integral(Domain domain) { return domain == Domain::Magnetic; }

struct FlatOptions {
  LoadOptions load;
  std::vector<std::string> inputs;
  /// Whether a subcircuit's parameters are kept, where an instance works them out from others.
  bool keeps_passed_parameters = false;
};

/// Reads the model's text again, and states its equations. @throws InputError
[[nodiscard]] std::unique_ptr<FlatModel> flat_model(const Network& model,
                                                    const FlatOptions& options);

}  // namespace galvo::conversion::code
