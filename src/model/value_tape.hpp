// A study changes a few values many times. Those values stay symbols while the netlist is bound
// once, and each number of a part that depends on them becomes an output of one tape.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "expr/tape.hpp"
#include "galvo/model.hpp"
#include "model/dials.hpp"

namespace galvo {

/// Thrown while binding, where a value that varies decides more than the numbers of parts: a count,
/// an exponent, a corner of a waveform or a starting pose. Each model must then be bound on its
/// own.
struct DecidesStructure {};

class ValueTape {
 public:
  /// `values` are set, and must be plain numbers. `dials` has one for each of those and for each
  /// value that is moved, and must last until `compile`. @throws DecidesStructure
  ValueTape(std::span<const Assignment> values, Dials& dials);

  /// What stands for `value` once `dial` has set or moved it.
  [[nodiscard]] Expr turn(Dial& dial, Expr value);
  /// `e` at the values that it is being bound with.
  [[nodiscard]] Expr folded(Expr e) const;
  /// `e` with one symbol for each greatest part that only the values decide.
  [[nodiscard]] Expr hoist(Expr e);
  /// Notes that such a symbol is the network's number at `place`, and gives its value.
  double record(Expr symbol, std::size_t place);
  /// Notes that the number at `place` is a copy of an earlier one.
  void record_copy(std::size_t place, std::size_t original);
  /// Ends the binding, while `pool` still holds its expressions.
  void compile(Pool& pool);

  /// Fills in the numbers for other values of the same names, and each dial's `nominal`. False if
  /// binding might give another structure or a message: a number has changed its sign, or is zero
  /// or not finite.
  [[nodiscard]] bool run(std::span<const Assignment> values, Dials& dials,
                         std::vector<double>& numbers) const;

  /// By its place, the id in `target` of each number that depends on values which are only moved.
  /// `symbol` gives what stands for the value of that name.
  [[nodiscard]] std::map<std::size_t, std::uint32_t> formulas(
      Pool& target, const std::function<Expr(const std::string&)>& symbol);

 private:
  /// The inputs of each are the value that is set, a factor and an offset.
  struct Varied {
    std::string name;
    const Dial* dial = nullptr;
    bool is_set = false;
    Expr nominal;
  };
  static constexpr std::uint32_t inputs_each = 3;

  std::vector<Varied> varied_;
  std::vector<double> inputs_;
  std::vector<Expr> hoisted_;  // their symbols are numbered on from the inputs
  std::vector<std::size_t> places_;
  std::vector<Expr> formulas_;  // of the number at each place
  Pool kept_;                   // a copy of those that outlasts the binding
  std::vector<std::uint32_t> kept_ids_;
  Tape tape_;  // gives those, and then the nominal values
};

}  // namespace galvo
