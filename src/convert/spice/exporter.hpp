#pragma once

#include <functional>
#include <map>
#include <set>

#include "convert/spice/drives.hpp"
#include "convert/spice/export.hpp"
#include "convert/spice/hierarchy.hpp"
#include "convert/spice/operating_point.hpp"
#include "convert/spice/parameters.hpp"
#include "convert/spice/transistors.hpp"

namespace galvo::conversion {

/// Writes one network as a deck, or as a subcircuit if some of its sources are `outside`.
class Exporter {
 public:
  Exporter(const Network& model, std::set<PartId> outside);
  Exported run();

 private:
  using Card = Sheet::Card;
  struct Port : PortLaw {
    DeckSource source;
    bool closes_loop = false;  // of springs and sources of position
  };

  // In export.cpp: its laws.
  [[nodiscard]] std::string node_of(NodeId node, Branch branch) const;
  /// The cards that `write` adds belong to the part.
  void write_for(PartId part, const std::function<void()>& write);
  void name_nodes();
  void add_source(PartId part, bool only_input);
  void find_laws();
  void define_displacements();
  /// The displacement or flux that the through variable is linear in, and its factor.
  std::pair<Expr, Expr> as_spring(const Port& port);

  // In part_cards.cpp: a card for each law.
  Card diode(PartId part, const std::string& stem);
  Card card_for(const Port& port, const std::string& stem);
  void write_port(const Port& port);
  void write_links(PartId part);
  void write_probes();
  /// Holds what is conserved at the model's steady value in an operating point, which would
  /// otherwise be singular. A subcircuit cannot know that value, as its sources are not its own.
  void keep_conserved(const Conserved& conserved);
  /// A source behind a vast inductor.
  void keep_voltage(const std::string& node, double value);
  /// Any other current charges a vast capacitor, whose voltage is in series with the coil.
  void keep_current(Branch branch, double value);
  void add_ammeters();

  // In deck_text.cpp: the text, with its initial conditions.
  void find_starts();
  [[nodiscard]] std::string initial_condition(const Card& card);
  /// Appends the cards as they are written, with their ammeters and their initial conditions.
  void complete(const Sheet::Cards& cards, Sheet::Cards& all);
  [[nodiscard]] std::string lines(const Sheet::Cards& cards);
  /// Whether these voltages are those of the operating point.
  [[nodiscard]] bool is_at_rest(const std::map<std::string, double>& voltages) const;
  std::string commands(const Hierarchy& deck);
  /// `pins` are those of the whole, if that is a subcircuit.
  Hierarchy fold(const std::vector<std::string>& pins, const std::string& prefix);
  [[nodiscard]] std::string heading(const std::string& file, const Hierarchy& deck);
  void finish_deck(const std::string& file);
  void finish_subcircuit(const std::string& file);

  DeckParameters parameters_;
  const Network& network_;
  std::set<PartId> outside_;  // the sources that a subcircuit leaves out
  double stop_;
  Laws laws_;
  Sheet sheet_;
  std::vector<std::string> nodes_;
  std::vector<std::string> probe_nodes_;
  SpiceFormulas formulas_;
  SpiceFormulas bench_formulas_;
  std::vector<Port> ports_;
  std::vector<PortLaw> port_laws_;  // the same, in numbers
  std::vector<Branch> inductors_;
  std::vector<NodeId> voltages_;  // of parts that start from their nodes' values
  bool driven_ = false;           // whether a card has an AC value
  std::set<NodeId> hidden_ = hidden_nodes(network_);
  Sheet::Cards legend_;
  Sheet::Cards parts_;
  Sheet::Cards models_;
  Sheet::Cards probes_;
  Sheet::Cards bench_;
  std::map<std::pair<PartId, std::uint32_t>, Card*> cards_;
  std::map<const Card*, Card> meters_;
  std::map<std::uint32_t, double> starts_;
  Exported result_;
};

}  // namespace galvo::conversion
