#pragma once

#include <map>
#include <optional>

#include "convert/spice/parameters.hpp"
#include "lagrangian/element_equations.hpp"

namespace galvo::conversion {

/// A network's equations, part by part, in numbers, parameters, `t` and signals. Each `LimitLaw`
/// has a stiff stand-in, as SPICE has no ideal ones.
class Laws {
 public:
  /// `stop` is the length of the run that the stand-ins are to suit.
  Laws(DeckParameters& parameters, double stop);

  [[nodiscard]] Expr number(double value) { return forms_.pool().constant(value); }
  /// `e` with numbers for its parameters.
  [[nodiscard]] Expr folded(Expr e) const { return parameters_.folded(e); }
  [[nodiscard]] Expr input(Signal signal);
  /// A new signal that is zero throughout a run.
  [[nodiscard]] Expr silent_input();
  [[nodiscard]] Signal signal(Expr input) const { return signals_[input.index()]; }
  [[nodiscard]] Expr across(Branch branch);
  [[nodiscard]] Expr through(Branch branch);

  /// How far a stop is passed. SPICE's iteration ends when each node is still to a part of its own
  /// size, so it only gets the force right if this is integrated on a node of its own.
  struct Gap {
    Expr value;
    Expr rate;
    double unit = 1;  ///< Of that node.
  };
  /// Null unless the signal is such a node.
  [[nodiscard]] const Gap* gap(Expr input) const;

  struct Law {
    Expr value;
    bool gives_across = false;  ///< If not, it gives the through variable.
  };
  /// Of any part but a source.
  [[nodiscard]] Law law(Branch branch);
  /// What the part's multiplier holds at zero, unless `law` says it all.
  [[nodiscard]] Expr constraint(PartId part);
  [[nodiscard]] Expr attribute(PartId part, std::string_view name);
  [[nodiscard]] Expr probe(std::size_t index);

  /// A signal in terms of others. Empty for one that is a node's, a branch's or an integral.
  [[nodiscard]] Expr definition(Signal signal);
  /// The rate of a signal that is an integral, or else empty.
  [[nodiscard]] Expr rate(Signal signal);

  /// The values just after t = 0. @throws Error
  [[nodiscard]] std::vector<double> at_start(const std::vector<Expr>& values);

  /// The values in the steady state, of those that have one.
  [[nodiscard]] std::vector<std::optional<double>> at_rest(const std::vector<Expr>& values);

  /// The largest size in the run. @throws Error
  [[nodiscard]] double peak(Expr value);
  /// The same of several, from a few rows. None if the run fails.
  [[nodiscard]] std::vector<double> rough_peaks(const std::vector<Expr>& values);

  /// How many steps galvo's own run takes, or as many of them as it can, up to `most`.
  [[nodiscard]] double steps(double most) const;

  [[nodiscard]] const ElementEquations& element(PartId part) const { return forms_[part]; }

 private:
  [[nodiscard]] Expr place(PartId part, Expr e);
  [[nodiscard]] Expr variable(PartId part, std::uint32_t index);
  [[nodiscard]] Expr total(Expr ElementEquations::* term);
  Expr loss(PartId part);
  [[nodiscard]] Law stand_in(Branch branch, LimitLaw law);
  [[nodiscard]] Expr steep_valve(Branch branch, const LimitLaw& law);
  [[nodiscard]] Expr stiff_contact(Branch branch, const LimitLaw& law);
  [[nodiscard]] Expr content(Signal signal);
  [[nodiscard]] Network probing(const std::vector<Expr>& written);
  [[nodiscard]] Table run(const std::vector<Expr>& values, double stop, std::size_t points);

  DeckParameters& parameters_;
  const Network& network_;
  double stop_;
  Elements forms_;
  std::vector<Signal> signals_;
  std::map<std::uint32_t, Gap> gaps_;  // by the index of the signal
  std::map<std::tuple<Signal::Type, std::uint32_t, std::uint32_t>, std::uint32_t> known_;
  std::multimap<PartId, Branch> links_;  // the ports of other parts that carry a part's current
};

}  // namespace galvo::conversion
