#pragma once

// SPICE's expressions, translated into the netlist language.

#include <cstdint>
#include <vector>

#include "base/report.hpp"
#include "netlist/spice/term.hpp"

namespace galvo::spice {

/// The program that a deck is known to be written for. Of several marks, the last here counts.
enum class Dialect : std::uint8_t { Unknown, Pspice, Ngspice, Ltspice };

/// A `.func`.
struct Function {
  std::vector<Excerpt> arguments;
  Excerpt body;
};

/// What the names in a formula mean where it stands. Each throws `ParseError` if it has no answer.
class Vocabulary {
 public:
  Vocabulary() = default;
  Vocabulary(const Vocabulary&) = delete;
  Vocabulary& operator=(const Vocabulary&) = delete;
  virtual ~Vocabulary() = default;

  virtual Term parameter(Excerpt name) = 0;
  /// `second` may be empty.
  virtual Term voltage(Excerpt first, Excerpt second) = 0;
  /// `terminal` is empty unless the part is a transistor.
  virtual Term current(Excerpt part, std::string_view terminal) = 0;
  /// Null if the deck defines none of that name.
  [[nodiscard]] virtual const Function* function(Excerpt name) const = 0;
  /// The integral of `rate`, which has the value `start` in every operating point.
  virtual Term held_integral(const Term& rate, const Term& start) = 0;
  /// A new random number, which is zero outside a sweep: from -1 to 1, or else of unit variance.
  virtual Term draw(Span where, bool normal) = 0;
  /// A source's waveform, such as `PULSE`, with these values.
  virtual Term waveform(Excerpt keyword, const std::vector<Term>& values) = 0;
  /// Straight lines through the times and values in a file.
  virtual Term waveform_in(Excerpt path) = 0;
  [[nodiscard]] virtual Dialect dialect() const = 0;
  [[nodiscard]] bool from_ltspice() const { return dialect() == Dialect::Ltspice; }
  /// Whether the formula is on a B card, which PSpice does not have.
  [[nodiscard]] virtual bool on_b_card() const = 0;
  /// Whether it is a value of a model, where an `f` is no slip for farads.
  [[nodiscard]] virtual bool in_model() const = 0;
  [[nodiscard]] virtual Report& report() const = 0;
  /// Of all the formulas that are being read, as one parameter leads to the next.
  [[nodiscard]] virtual std::size_t& depth() const = 0;
};

/// Names that stand for something else inside one formula.
using Bindings = std::vector<std::pair<std::string_view, Term>>;

/// @throws ParseError
[[nodiscard]] Term translate(Excerpt text, Vocabulary& names, const Bindings& bound = {});

/// A built-in function, or `**`. @throws ParseError
[[nodiscard]] Term apply_function(Excerpt name, const std::vector<Term>& arguments,
                                  Vocabulary& names);

/// Straight lines through points x1, y1, x2, y2..., level beyond the first and the last.
/// @throws ParseError, at `where`, unless they come in pairs.
[[nodiscard]] Term look_up(const Term& x, std::vector<Term> points, Span where);

}  // namespace galvo::spice
