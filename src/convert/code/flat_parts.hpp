#pragma once

#include <map>
#include <tuple>

#include "convert/code/flat_formulas.hpp"
#include "lagrangian/element_equations.hpp"

namespace galvo::conversion::code {

/// States each part's element equations in the variables of a `FlatModel`.
///
/// A constant attribute becomes a parameter of the part, and one that varies a variable of it. So
/// parts of one type have the same equations, unless a law or a place is given as a formula.
class FlatParts {
 public:
  FlatParts(FlatModel& flat, std::vector<PartId> inputs);

  void add_all();

 private:
  struct Element {
    std::vector<Expr> attributes;
    ElementEquations form;
    bool idle = false;  // as a joint is, which only places bodies
  };

  // These are in flat_attributes.cpp.
  void read_attributes(PartId part);
  [[nodiscard]] Expr constant_attribute(PartId part, const AttributeSpec& spec, Expr value);
  [[nodiscard]] Expr varying_attribute(PartId part, const AttributeSpec& spec, Expr value);
  [[nodiscard]] std::string unit_of(PartId part, const AttributeSpec& spec) const;
  [[nodiscard]] ElementEquations derived(PartId part, std::size_t flipped);
  void derive_element(PartId part);

  void add_ports(PartId part);
  void add_equations(PartId part);
  void add_port_law(PartId part, std::uint32_t port);
  void add_limit(PartId part, const LimitLaw& stated);
  void keep_slopes_inside(const FlatLimit& stop);
  void add_starts(PartId part);
  void add_connections();
  void equate(PartId part, Expr left, Expr right);

  [[nodiscard]] const Formulas::Part& formula(PartId part) const;
  [[nodiscard]] std::pair<NodeId, NodeId> ends(PartId part, std::uint32_t port) const;
  [[nodiscard]] Expr place(PartId part, Expr e);
  [[nodiscard]] Expr own_symbol(PartId part, Expr symbol);
  [[nodiscard]] Expr port_value(PartId part, std::uint32_t port, Variable which);
  void define_port_value(PartId part, std::uint32_t port, Variable which, Expr value);
  [[nodiscard]] Expr content(PartId part, std::uint32_t port, Variable which);
  [[nodiscard]] Expr linked_sum(PartId part, Expr ElementEquations::Coordinate::* term);
  [[nodiscard]] Expr node_value(NodeId node, Variable which);
  [[nodiscard]] Expr node_start(NodeId node, Variable which);
  /// The part's variable of that name, which is added the first time. `value` may be empty.
  [[nodiscard]] Expr own(PartId part, FlatVariable variable, const std::function<Expr()>& value);
  // These are in flat_signals.cpp.
  void add_assumptions();
  [[nodiscard]] Expr signal(Signal read);
  [[nodiscard]] Expr energy(PartId part, Expr ElementEquations::* term);
  [[nodiscard]] Expr total(Signal read);

  FlatModel& flat_;
  const Network& network_;
  Pool& pool_;
  std::vector<PartId> inputs_;
  FlatFormulas formulas_;
  std::vector<Element> elements_;
  std::map<std::uint32_t, std::uint32_t> attribute_variables_;  // by the index of their signals
  std::vector<std::pair<std::uint32_t, Expr>> bindings_;        // of those, as they are written
  std::multimap<PartId, Branch> links_;  // the ports of other parts that carry a part's current
  std::map<std::tuple<PartId, std::uint32_t, Variable>, Expr> port_values_;
  std::map<std::pair<NodeId, Variable>, Expr> node_values_;
  std::map<std::pair<NodeId, Variable>, Expr> node_starts_;
  std::map<std::pair<PartId, std::string>, Expr> own_;
};

}  // namespace galvo::conversion::code
