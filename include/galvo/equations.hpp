#pragma once

#include <optional>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"
#include "galvo/formulation.hpp"
#include "galvo/model.hpp"

namespace galvo {

enum class Format {
  Text,           ///< Aligned, in Unicode.
  Ascii,          ///< The same in plain ASCII.
  Latex,          ///< A fragment, which needs the package amsmath.
  LatexDocument,  ///< A whole document.
  Json,           ///< Expressions in the netlist language.
  Sympy,          ///< A Python script.
  Html,           ///< A fragment, with MathML and no title.
};

/// A parameter or a part's value that goes to zero or to infinity.
struct Limit {
  std::string name;
  bool infinite = true;
};

/// How formulas are written.
struct Style {
  Format format = Format::Text;
  bool numbers = false;           ///< Values in SI in place of the symbols that have one.
  std::vector<std::string> keep;  ///< If any are given, only these stay symbols.
  bool expand = false;  ///< Formulas and waveforms are written out where they would go by a name.
  std::vector<Limit> limits;  ///< Taken in this order.
};

/// The variables of a half-derivative Lagrangian. Mechanical ones are positions in each.
enum class InTermsOf { Position, Current, Voltage };

struct EquationOptions {
  Style style;
  std::optional<Formulation> formulation;  ///< Minimal, unless it is set.
  bool steps = false;      ///< Each derivative on the way, and bodies' motions and virtual work.
  bool hamilton = false;   ///< Hamilton's equations, or why there are none.
  bool linearise = false;  ///< In small deviations from the steady state.
  /// If set, the losses are inside the Lagrangian, as derivatives of half an order.
  std::optional<InTermsOf> half_derivative;
  /// If set, the result is only the differential equation of this probe, or of a signal such as
  /// "v(out)" or "u=v(out)".
  std::optional<std::string> ode;
  /// Each body's balance of forces and of moments, its reactions, and how those give Lagrange's
  /// equations.
  bool newton_euler = false;
};

struct TransferOptions {
  Style style;
  std::string input;  ///< A source. It may be left empty if there is only one.
  /// If set in place of that, the one result is `Z`, the impedance that this source sees, as in
  /// `AcOptions`.
  std::optional<std::string> impedance;
};

/// Two calls with the same model and options give the same text.
struct Printout {
  std::string text;
  std::vector<Diagnostic> diagnostics;
};

/// The derivation of a model's equations of motion. Parameters and sources need no values.
/// @throws InputError if the model is ill-posed or too large to print, or the options conflict.
/// @throws SolverError if a steady state is needed and there is none.
[[nodiscard]] Printout equations(const Model& model, const EquationOptions& options = {});

/// The transfer function from a source to each probe, in SI. A nonlinear model is linearised about
/// its steady state. @throws InputError, SolverError as above.
[[nodiscard]] Printout transfer(const Model& model, const TransferOptions& options = {});

}  // namespace galvo
