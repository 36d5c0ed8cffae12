#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.hpp"

namespace galvo::spice {

/// A formula in the netlist language, as it is put together. Arithmetic on plain numbers is done at
/// once, so that a value which needs no formula gets none.
struct Term {
  /// How tightly it holds together, from the loosest.
  enum class Rank : std::uint8_t { Truth, Sum, Product, Sign, Power, Atom };

  Term() : Term(0) {}
  Term(double value);  // NOLINT(google-explicit-constructor): formulas mix terms and numbers
  /// A name, or a signal.
  [[nodiscard]] static Term atom(std::string text, bool varies = false);
  [[nodiscard]] static Term time() { return atom("t", true); }
  /// The s of a transfer function.
  [[nodiscard]] static Term frequency();
  /// The same, as what the user wrote there.
  [[nodiscard]] Term at(Span place) const;

  [[nodiscard]] bool is(double value) const { return number == value; }

  std::string text;
  Rank rank = Rank::Atom;
  std::optional<double> number;
  bool varies = false;   ///< Whether it reads the time or a signal.
  bool complex = false;  ///< Whether it reads the frequency.
  Span where;
};

[[nodiscard]] Term operator+(const Term& a, const Term& b);
[[nodiscard]] Term operator-(const Term& a, const Term& b);
[[nodiscard]] Term operator*(const Term& a, const Term& b);
[[nodiscard]] Term operator/(const Term& a, const Term& b);
[[nodiscard]] Term operator-(const Term& a);
[[nodiscard]] Term raised(const Term& base, const Term& exponent);
/// A comparison, `and` or `or`.
[[nodiscard]] Term relate(const Term& a, std::string_view sign, const Term& b);
/// `test` if it is true or false already, and else whether it is so related to `level`.
[[nodiscard]] Term truth(const Term& test, std::string_view sign = "!=", double level = 0);
[[nodiscard]] Term call(std::string_view function, const std::vector<Term>& arguments);
[[nodiscard]] inline Term magnitude(const Term& x) { return call("abs", {x}); }
[[nodiscard]] inline Term logarithm(const Term& x) { return call("log", {x}); }
[[nodiscard]] Term choose(const Term& test, const Term& yes, const Term& no);
[[nodiscard]] Term clamp(const Term& x, const Term& low, const Term& high);

}  // namespace galvo::spice
