// The cards as text, with their initial conditions, in a deck or in a subcircuit.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "convert/spice/exporter.hpp"
#include "convert/spice/run_cards.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {

void Exporter::find_starts() {
  std::vector<Expr> wanted;
  for (const Sheet::Cards* cards : {&parts_, &formulas_.helpers, &bench_formulas_.helpers}) {
    for (const Card& card : *cards) {
      if (card.start) wanted.push_back(card.start);
    }
  }
  for (const NodeId node : voltages_) wanted.push_back(laws_.input({Signal::Type::Across, node}));
  for (const auto& each : formulas_.guessed) wanted.push_back(each.second);
  const auto values = laws_.at_start(wanted);
  for (std::size_t k = 0; k < wanted.size(); ++k) starts_[wanted[k].id()] = values[k];
}

std::string Exporter::initial_condition(const Card& card) {
  Expr start = laws_.number(card.start ? starts_.at(card.start.id()) : 0);
  if (card.start_law) start = at(card.start_law, start);
  // With no IC of its own, a capacitor would start from what .nodeset gives its nodes.
  if (start.is(0) && !(formulas_.guesses && card.name.find_first_of("Cc") == 0)) return {};
  return card.name.find_first_of("Ss") == 0 ? " ON" : " IC=" + formulas_.value_text(start);
}

void Exporter::complete(const Sheet::Cards& cards, Sheet::Cards& all) {
  for (const Card& card : cards) {
    if (const auto meter = meters_.find(&card); meter != meters_.end())
      all.push_back(meter->second);
    if (card.name.empty() && card.rest.empty()) continue;
    all.emplace_back(card).rest += initial_condition(card);
  }
}

std::string Exporter::lines(const Sheet::Cards& cards) {
  Sheet::Cards all;
  complete(cards, all);
  std::string text;
  for (const Card& card : all) {
    if (!card.name.empty()) text += fmt::format("{} {} {} ", card.name, card.a, card.b);
    text += card.rest + '\n';
  }
  return text;
}

bool Exporter::is_at_rest(const std::map<std::string, double>& voltages) const {
  constexpr double tolerance = 1e-6;
  return !voltages.empty() && std::ranges::all_of(voltages, [&](const auto& each) {
    const auto rest = formulas_.resting.find(each.first);
    return rest != formulas_.resting.end() &&
           std::abs(each.second - rest->second) < tolerance * (1 + std::abs(each.second));
  });
}

std::string Exporter::commands(const Hierarchy& deck) {
  std::string text = "\n";
  if (!network_.ac.frequencies.empty() && driven_) text += ac_cards(network_, probe_nodes_);
  // What a node starts at is also SPICE's first guess, which a formula may need to be finite.
  std::map<std::string, double> known;
  if (outside_.empty()) {
    for (const auto& [node, value] : formulas_.integrals) known[node] = starts_.at(value.id());
    for (const auto& [node, value] : formulas_.guessed) known[node] = starts_.at(value.id());
    for (const NodeId node : voltages_)
      known[nodes_[node]] = starts_.at(laws_.input({Signal::Type::Across, node}).id());
  }
  // UIC would start a transistor's inner nodes at zero, so it is left out where it can be.
  const bool from_bias = !hidden_.empty() && is_at_rest(known);
  for (const auto& [node, value] : known) {
    // Of several equilibria, .nodeset leads to the model's own. A run would start there too, but
    // for .ic.
    const auto rest = formulas_.resting.find(node);
    const bool rests = rest != formulas_.resting.end();
    if (rests)
      text += fmt::format(".nodeset v({})={}\n", deck.path(node), spice_number(rest->second));
    if (!from_bias && (value != 0 || (rests && rest->second != 0)))
      text += fmt::format(".ic v({})={}\n", deck.path(node), spice_number(value));
  }
  return text +
         transient_cards(network_, laws_, port_laws_, result_.approximate, probe_nodes_,
                         from_bias) +
         ".end\n";
}

Hierarchy Exporter::fold(const std::vector<std::string>& pins, const std::string& prefix) {
  Sheet::Cards all;
  complete(parts_, all);
  if (!formulas_.helpers.empty()) all.emplace_back();
  complete(formulas_.helpers, all);
  all.push_back({.rest = "\n* The probes, which load nothing"});
  complete(probes_, all);
  std::vector<Hierarchy::Parameter> named;
  for (const auto& [name, value] : parameters_.all())
    named.push_back({formulas_.parameters[named.size()], name, value});
  return {network_, nodes_, std::move(all), models_, named, pins, sheet_, prefix};
}

std::string Exporter::heading(const std::string& file, const Hierarchy& deck) {
  std::string text = lines({Sheet::comment(network_.title.empty() ? file : network_.title)});
  if (std::any_of(network_.domains.begin() + 1, network_.domains.end(), has_position))
    text += "* At a mechanical node, a volt is 1 m/s or 1 rad/s, and an ampere is 1 N or 1 N m.\n";
  text += "* The nodes:\n";
  for (NodeId node = 1; node < nodes_.size(); ++node) {
    if (hidden_.contains(node)) continue;
    const Quantity what = quantity(network_.domains[node], Variable::Across);
    text += lines(
        {Sheet::comment(fmt::format("  {}: the {} of node {}, in {}", deck.path(nodes_[node]),
                                    what.name, quote(network_.node_names[node]), what.unit))});
  }
  return text + lines(legend_) + '\n';
}

void Exporter::finish_deck(const std::string& file) {
  const Hierarchy deck = fold({}, "");
  std::string text = heading(file, deck);
  for (const std::string& each : deck.parameters()) text += ".param " + each + '\n';
  if (!deck.parameters().empty()) text += '\n';
  result_.deck = result_.text = text + deck.definitions() + deck.body() + commands(deck);
  result_.report = "Probe P is node p_P. The deck's comments say what the other nodes are.\n";
}

void Exporter::finish_subcircuit(const std::string& file) {
  std::vector<std::string> pins;
  const auto add_pin = [&](const std::string& node) {
    if (node != "0" && std::ranges::count(pins, node) == 0) pins.push_back(node);
  };
  std::string sources;
  for (const PartId part : outside_) {
    const Card& card = *cards_.at({part, 0});
    add_pin(card.a);
    add_pin(card.b);
    sources +=
        lines({Sheet::comment(fmt::format("{} was from pin {} to {}.", network_.describe(part),
                                          card.a, card.b == "0" ? "ground" : "pin " + card.b))});
  }
  std::ranges::for_each(probe_nodes_, add_pin);
  const std::string name = sheet_.subcircuit(file);
  const Hierarchy deck = fold(pins, name + "_");
  const std::string use = fmt::format("X1 {} {}\n", fmt::join(pins, " "), name);
  result_.text = fmt::format(
      "{0}{1}* Initial values hold in a run with UIC.\n{2}.subckt {3} {4}{5}{6}\n{7}.ends {3}\n",
      heading(file, deck), sources, deck.definitions(), name, fmt::join(pins, " "),
      deck.parameters().empty() ? "" : " params: ", fmt::join(deck.parameters(), " "), deck.body());
  result_.deck = result_.text + use + lines(bench_) + lines(bench_formulas_.helpers);
  for (std::size_t k = 0; k < formulas_.parameters.size(); ++k) {
    result_.deck += fmt::format(".param {}={}\n", formulas_.parameters[k],
                                spice_number(parameters_.all()[k].value));
  }
  if (formulas_.electrical_ground != "0")
    result_.deck +=
        fmt::format("{} {} 0 0\n", sheet_.element('V', "ground"), formulas_.electrical_ground);
  result_.deck += commands(deck);
  result_.report = "Use it as: " + use;
}

}  // namespace galvo::conversion
