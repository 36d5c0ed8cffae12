#pragma once

// The cards that ask for small-signal analyses and for measures. Each function reads the rest of
// one card, and throws `ParseError`.

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// Reads `DEC|OCT|LIN POINTS FROM TO`, or a list, into an element's attributes. False if the card
/// has no such thing.
[[nodiscard]] bool read_frequencies(Cursor& card, Element& element, Writer& writer);
[[nodiscard]] std::vector<Term> read_constants(Cursor& card, Writer& writer);
[[nodiscard]] Term as_list(const std::vector<Term>& values);
/// How many whole steps fit, with a margin for rounding.
[[nodiscard]] Term whole_steps(const Term& steps);

[[nodiscard]] Element analysis(std::string_view kind, Span where);

void write_noise(Excerpt keyword, Cursor& card, Writer& writer);
void write_transfer(Excerpt keyword, Cursor& card, Writer& writer);
void write_poles(Excerpt keyword, Cursor& card, Writer& writer);
void write_sensitivity(Excerpt keyword, Cursor& card, Writer& writer);
void write_fourier(Excerpt keyword, Cursor& card, Writer& writer);

/// Translates `.meas` cards in order, since one may read those before it.
class Measures {
 public:
  explicit Measures(Writer& writer) : writer_(writer) {}

  /// Where the first axis of `.dc` starts, and 1 or -1 for the way that it goes.
  void set_sweep(const Term& start, const Term& direction) { sweep_ = {start, direction}; }
  /// `usual` is the analysis that a card is for if it names none.
  void write(Cursor& card, std::string_view usual);

 private:
  class Card;

  Writer& writer_;
  std::pair<Term, Term> sweep_ = {0, 1};
  std::map<std::string, std::string, NameOrder> analyses_{NameOrder{true}};  // of each name so far
};

}  // namespace galvo::spice
