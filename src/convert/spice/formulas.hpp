#pragma once

#include <functional>
#include <map>

#include "convert/spice/laws.hpp"
#include "convert/spice/sheet.hpp"
#include "convert/spice/sum.hpp"

namespace galvo::conversion {

/// Whether SPICE has the domain itself. Any other is written as its mobility analogue, and keeps
/// node 0 as its reference even in a subcircuit.
[[nodiscard]] constexpr bool is_native(Domain domain) { return domain == Domain::Electrical; }

/// Writes expressions for SPICE. Integrals, rates and waveforms inside them get cards of
/// their own.
class SpiceFormulas {
 public:
  /// `nodes` has the name of each of the network's. A jump may take as long as `edge`.
  SpiceFormulas(const Network& network, Laws& laws, Sheet& sheet,
                const std::vector<std::string>& nodes, double edge)
      : network_(network), laws_(laws), sheet_(sheet), nodes_(nodes), edge_(edge) {}

  /// The simplest card that imposes a voltage or a current. Its nodes are left to the caller.
  [[nodiscard]] Sheet::Card source(bool voltage, Expr value, std::string_view stem);
  [[nodiscard]] std::string text(Expr e);
  /// A number, or a formula in parameters within braces.
  [[nodiscard]] std::string value_text(Expr fixed);
  /// Adds cards that make SPICE's error control close in on each change in the sign of `value`.
  void shorten_steps_at_zero(Expr value);
  /// Whether `source` would give a V or an I card.
  [[nodiscard]] bool is_plain(bool voltage, Expr value);
  /// The voltage of a new source that is zero in a run. `values` are its `DC` or `AC`.
  [[nodiscard]] Expr stimulus(std::string_view stem, std::string_view meaning,
                              const std::string& values);
  /// A signal that is 1 in an operating point, and 0 in a run.
  [[nodiscard]] Expr at_rest();
  /// Fills `resting`. Each integral is given that value where nothing else in the deck decides it.
  void find_rests();
  /// Gives the signal that a source imposes a node of its own, if it is read. The laws that read
  /// it then hold no waveform.
  void impose(Expr signal, Expr value) { imposed_.emplace(signal.id(), value); }
  /// Says what a signal equals, so that it needs no integrator.
  void define(Expr signal, Expr value) { definitions_.emplace(signal.id(), value); }

  /// The displacement between two nodes in terms of others, or nothing for one that is integrated.
  std::function<Expr(NodeId, NodeId)> displacement;
  Sheet::Cards helpers;
  /// The source of no volts that each branch needs, if its current is read.
  std::map<std::pair<PartId, std::uint32_t>, std::string> ammeters;
  std::vector<std::pair<std::string, Expr>> integrals;  ///< The node of each.
  /// Whether the operating point needs a first guess. `.nodeset` takes only voltages, so each
  /// current is then read from a node that copies it.
  bool guesses = false;
  std::vector<std::pair<std::string, Expr>> guessed;  ///< The other nodes that get a guess.
  std::map<std::string, double> resting;              ///< The steady values of both kinds of node.
  std::string electrical_ground = "0";
  std::vector<std::string> parameters;  ///< The name of each.

 private:
  struct Text {
    std::string text;
    int rank;  // 0 for a sum, 1 for a product, 2 for what needs no brackets
  };
  [[nodiscard]] Expr resolved(Expr e);
  [[nodiscard]] Expr rate_in_time(Expr e);
  [[nodiscard]] std::string plain_waveform(bool voltage, Expr value);
  [[nodiscard]] std::string waveform_in_parameters(Expr value);
  [[nodiscard]] std::string tracked(Expr input, const Laws::Gap& gap);
  [[nodiscard]] const Text& printed(Expr e);
  [[nodiscard]] std::string within(Expr e, int rank);
  [[nodiscard]] Text sum(const Sum& parts);
  [[nodiscard]] Text operation(Expr e);
  [[nodiscard]] Text power(Expr base, Expr exponent);
  [[nodiscard]] std::string test(Expr condition);
  [[nodiscard]] std::string table(Expr e);
  /// A table that is smooth or has two arguments, or else the area under it as far as `upper`.
  [[nodiscard]] std::string surface(Expr e, Expr upper);
  [[nodiscard]] std::string signal(Expr input);
  [[nodiscard]] std::string node_name(NodeId node, NodeId partner) const;
  [[nodiscard]] std::string ammeter(Signal signal);
  [[nodiscard]] std::string copy_of_current(Expr input);
  [[nodiscard]] std::string held(Expr value, std::string_view stem, std::string_view meaning);
  [[nodiscard]] std::string integral(Expr value, Expr rate);
  [[nodiscard]] std::string derivative(Expr value);
  // These are in memories.cpp.
  [[nodiscard]] std::string named_signal(Expr input);
  [[nodiscard]] std::string delay(Expr e);
  [[nodiscard]] Text filter(Expr e);

  const Network& network_;
  Laws& laws_;
  Sheet& sheet_;
  const std::vector<std::string>& nodes_;
  double edge_;
  Expr at_rest_;
  std::map<std::uint32_t, Expr> definitions_;
  std::map<std::uint32_t, Expr> imposed_;
  std::map<std::uint32_t, Expr> state_rates_;  // of the states of filters
  std::map<std::uint32_t, Text> texts_;
};

}  // namespace galvo::conversion
