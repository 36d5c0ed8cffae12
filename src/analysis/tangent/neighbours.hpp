#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "analysis/tangent/term_slopes.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/tangent/dae_slope.hpp"

namespace galvo {

/// A model with one of its values moved.
struct Neighbour {
  std::shared_ptr<Network> network;
  double change = 0;  ///< In the unit that derivatives are by.
};

/// The values that an analysis gives its derivatives by.
struct Neighbours {
  std::vector<ValueScale> values;
  /// Binds the model afresh, with value k moved by about this much. @throws InputError
  std::function<Neighbour(std::size_t, double)> at;

  [[nodiscard]] std::size_t count() const { return values.size(); }
  /// Whether one is zero. The model must then keep the unknowns that a zero makes needless.
  [[nodiscard]] bool at_zero() const {
    return std::ranges::count(values, 0, &ValueScale::size) > 0;
  }
  /// The same, but each model goes through `edit`.
  [[nodiscard]] Neighbours edited(std::function<void(std::shared_ptr<Network>&)> edit) const;

  /// The derivative by value k of a number that follows from a model. @throws NoDerivative
  [[nodiscard]] double slope(std::size_t k, const std::function<double(const Network&)>& of) const;
  /// The same by each value, of a number that no part's own `value` enters, such as a period.
  [[nodiscard]] std::vector<double> slopes(const std::function<double(const Network&)>& of) const;
};

/// How a DAE was made, if not by `assemble` with the options that it remembers.
using Assembler = std::function<Dae(const Network&, const AssemblyOptions&)>;

/// A neighbour's DAE, made as `dae` was. @throws NoDerivative unless the two are alike.
[[nodiscard]] Dae assemble_like(const Dae& dae, const Network& neighbour,
                                const Assembler& assembler = {});

/// The derivative of a DAE by each value.
/// @throws NoDerivative if a value decides the form of the equations, or a term has a corner.
[[nodiscard]] std::deque<DaeSlope> slopes_of(const Dae& dae, const Neighbours& neighbours,
                                             const Assembler& assembler = {});

/// Adds the one for value k.
DaeSlope& add_slope_of(const Dae& dae, const Neighbours& neighbours, std::size_t k,
                       std::deque<DaeSlope>& slopes, const Assembler& assembler = {});

}  // namespace galvo
