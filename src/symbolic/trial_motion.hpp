#pragma once

#include <vector>

#include "symbolic/lagrangian.hpp"

namespace galvo::symbolic {

/// Arbitrary numbers for a model's symbols, at which an identity too long to simplify can be
/// tested. Euler parameters keep their unit length.
class TrialMotion {
 public:
  TrialMotion(const Lagrangian& model, const Network& network);

  [[nodiscard]] double operator()(Sym e) const;
  /// Whether `e` is zero beside the terms that it is made of.
  [[nodiscard]] bool is_zero(Sym e) const;
  /// Changes the accelerations and the multipliers so that Lagrange's equations hold.
  void obey_equations();

  /// Those of each joint that has them.
  std::vector<std::vector<Sym>> euler_parameters;

 private:
  [[nodiscard]] double value(Sym leaf) const;
  void normalise(const std::vector<Sym>& parameters);

  const Lagrangian& model_;
  std::unordered_map<Sym, double, Hash> chosen_;
};

}  // namespace galvo::symbolic
