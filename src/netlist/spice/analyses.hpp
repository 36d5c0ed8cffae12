#pragma once

// The cards that ask for small-signal analyses and for measures. Each function reads the rest of
// one card, and throws `ParseError`.

#include "netlist/spice/writer.hpp"

namespace galvo::spice {

/// Reads `DEC|OCT|LIN POINTS FROM TO`, or a list, into an element's attributes. False if the card
/// has no such thing.
[[nodiscard]] bool read_frequencies(Cursor& card, Element& element, Writer& writer);
/// The same, from the deck's first `.ac` card.
[[nodiscard]] bool read_frequencies_of_ac(Element& element, Writer& writer);
/// The next output of a card, which must be a voltage or a current of the circuit.
[[nodiscard]] std::string take_signal(Cursor& card, Writer& writer);
/// Xyce's `a, b, c` after a keyword.
[[nodiscard]] std::vector<Excerpt> take_items(Cursor& card);
/// That a card is not in this form.
[[nodiscard]] ParseError misused(Excerpt keyword, std::string_view form);
[[nodiscard]] std::vector<Term> read_constants(Cursor& card, Writer& writer);
[[nodiscard]] Term as_list(const std::vector<Term>& values);
/// How many whole steps fit, with a margin for rounding.
[[nodiscard]] Term whole_steps(const Term& steps);

[[nodiscard]] Element analysis(std::string_view kind, Span where);

/// Returns its output.
std::string write_noise(Excerpt keyword, Cursor& card, Writer& writer);
void write_transfer(Excerpt keyword, Cursor& card, Writer& writer);
void write_poles(Excerpt keyword, Cursor& card, Writer& writer);
void write_sensitivity(Excerpt keyword, Cursor& card, Writer& writer);
void write_fourier(Excerpt keyword, Cursor& card, Writer& writer);
void write_spectrum(Excerpt keyword, Cursor& card, Writer& writer);
/// `.sp`, or `.lin`, which takes the frequencies of `.ac`.
void write_scattering(Excerpt keyword, Cursor& card, Writer& writer);
/// `.hb` or `.pss`. `outputs` are those that the deck prints for it.
void write_balance(Excerpt keyword, Cursor& card, const std::string& outputs, Writer& writer);

/// Translates `.meas` cards in order, since one may read those before it.
class Measures {
 public:
  explicit Measures(Writer& writer) : writer_(writer) {}

  /// Where the first axis of `.dc` starts, and 1 or -1 for the way that it goes.
  void set_sweep(const Term& start, const Term& direction) { sweep_ = {start, direction}; }
  /// The output of the first `.noise`.
  void set_noise(std::string output) {
    if (noisy_output_.empty()) noisy_output_ = std::move(output);
  }
  /// `usual` is the analysis that a card is for if it names none.
  void write(Cursor& card, std::string_view usual);

 private:
  class Card;

  Writer& writer_;
  std::pair<Term, Term> sweep_ = {0, 1};
  std::string noisy_output_;
  std::map<std::string, std::string, NameOrder> analyses_{NameOrder{true}};  // of each name so far
};

}  // namespace galvo::spice
