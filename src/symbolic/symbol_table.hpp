#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/network.hpp"
#include "symbolic/rewrite.hpp"

namespace galvo::symbolic {

/// Which values go by a name.
struct Spelling {
  bool numbers = false;  ///< None does, but for those that are kept or have no value.
  bool expand = false;   ///< None that is a formula does.
  /// Only parameters, and parts whose value is a plain number, as a netlist would have it.
  bool as_netlist = false;
  bool sources_vary = false;  ///< Every source is a function of time, whatever its value.
  /// Each der() and integral() stays as it is written. Worked out, it could leave a term in `t`,
  /// which a steady state holds still.
  bool keep_calculus = false;
  std::vector<std::string> reserved;  ///< Names that no symbol may have.
  std::vector<std::string> keep;      ///< Whatever depends on one of these is written out.
};

/// Gives a network's values and variables their symbols, each with a name of its own.
class SymbolTable {
 public:
  /// @throws InputError if the model is too large to print.
  SymbolTable(const Network& network, Spelling spelling);

  [[nodiscard]] Algebra& algebra() { return algebra_; }
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Formulas& formulas() const { return *network_.formulas; }
  /// Whether the result is for numbers to be taken from, and not only for reading.
  [[nodiscard]] bool exact() const {
    return spelling_.numbers || spelling_.sources_vary || spelling_.as_netlist;
  }
  /// A constant that the result must hold for at any value: it has none, or is kept.
  struct FreeValue {
    Sym symbol;
    std::string setting;  ///< Its name as `--set` would take it; empty if it has none.
    bool kept = false;
  };
  [[nodiscard]] const std::vector<FreeValue>& free_values() const { return free_; }
  [[nodiscard]] bool holds_free(Sym e) const;
  /// The value of `e` in the network's numbers, where a generic value stands in for a missing one.
  [[nodiscard]] double generic_value(Sym e) const;
  void set_generic_value(Sym symbol, double value) { generic_[symbol] = value; }

  /// The constant that a part's attribute is: a number, unless it follows a free value.
  [[nodiscard]] Sym constant_of(PartId part, std::string_view attribute);
  /// The same for where a node starts, or with `Role::Speed` how fast. Empty if constraints have
  /// put it somewhere that has no formula.
  [[nodiscard]] Sym start_of(NodeId node, Role role);

  /// A copy of the formulas' pool, to build on.
  [[nodiscard]] Pool& pool() { return pool_; }

  /// `leaf` gives each symbol other than a parameter, time and the variable of a law.
  [[nodiscard]] Sym convert(Expr e, const std::function<Sym(Expr)>& leaf = {});

  /// What stands for an attribute whose formula is `value`.
  Sym attribute(PartId part, std::size_t k, Sym value);
  /// The function of time that stands for what a source imposes.
  Sym source(PartId part, Sym value);
  /// What stands for a constant that the netlist gives no name.
  Sym constant(const std::string& head, const std::string& subscript, Sym value, std::string unit,
               std::string meaning, std::string setting = {});
  Sym add(Symbol symbol);

  /// What stands for a named signal, or for its `previous` value. It goes by the user's name.
  Sym named_signal(std::uint32_t k, bool previous = false);
  /// Frees the names of the coordinates and multipliers so far, or else of their deviations.
  void forget_variables(bool deviations);

  /// One of the symbols that are kept. @throws InputError if there is none of that name.
  [[nodiscard]] Sym kept(const std::string& name) const;

 private:
  Sym parameter(std::uint32_t index);
  Sym operation(Expr e, const std::function<Sym(Expr)>& operand);
  Sym surface(Expr e, Sym first, Sym second);
  Sym waveform(Expr e, Sym argument);
  Sym filter(Expr e, std::vector<Sym> operands);
  Sym define(Symbol symbol, Sym value, bool write_out, std::string setting = {});
  [[nodiscard]] bool follows_free(Expr e) const;
  Symbol own_name(PartId part);
  Sym start_in_graph(PartId part, const AttributeSpec& spec, Sym value);
  Sym side_attribute(PartId part, const AttributeSpec& spec, Sym value, const Dimension& dimension);
  std::string distinct(std::string code);

  const Network& network_;

  Spelling spelling_;
  Algebra algebra_;
  Pool pool_;
  std::set<std::string> codes_;
  std::vector<std::string> parameter_codes_;
  std::vector<Sym> parameters_;
  std::vector<std::string> signal_codes_;
  std::map<std::pair<std::uint32_t, bool>, Sym> signals_;
  Sym frequency_;                        // the s of each laplace()
  std::vector<bool> parameter_is_free_;  // or follows one that is
  std::map<std::string, Sym> kept_;
  std::vector<FreeValue> free_;
  std::unordered_map<Sym, double, Hash> generic_;
  std::map<std::pair<std::string, const Node*>, Sym> constants_;
  std::map<std::uint32_t, std::uint32_t> waveforms_;  // by curve
};

/// The tag of an integral that `keep_calculus` has kept whole.
constexpr std::uint32_t whole_integral = 1;

/// `text` as a name of the netlist language.
[[nodiscard]] std::string as_name(std::string text);

/// The unit of a constant. One in joules is nearly always a torque or a stiffness.
[[nodiscard]] std::string unit_for(const Dimension& dimension);

}  // namespace galvo::symbolic
