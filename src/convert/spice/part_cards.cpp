// The simplest card for each port's law, and the cards that only SPICE needs.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "convert/spice/exporter.hpp"
#include "convert/spice/switches.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

/// In henries or farads: a store so large that it acts only in an operating point.
constexpr const char* vast = "1e30";
constexpr double rounding = 1e-10;  // of a steady value, as a share of the peak in a run

}  // namespace

Sheet::Card Exporter::diode(PartId part, const std::string& stem) {
  const std::string model = sheet_.element('D', stem + "_model");
  std::map<std::string_view, double> given = {{"is", network_.value(part, "is")},
                                              {"n", network_.value(part, "n")}};
  for (const AttributeSpec& spec : network_.type(part).attributes) {
    if (const auto value = network_.constant(part, spec.name)) given[spec.name] = *value;
  }
  if (given.contains("isr")) given.emplace("nr", network_.value(part, "nr"));
  if (given.contains("bv")) {
    // ngspice moves a knee whose current is near the leakage, so a higher point of the curve is
    // given.
    const double knee = given.emplace("ibv", network_.value(part, "ibv")).first->second;
    given["ibv"] = std::max(knee, 1e3 * given["is"] * given["bv"] / thermal_voltage);
    given["bv"] += given.emplace("nbv", given["n"]).first->second * thermal_voltage *
                   std::log(given["ibv"] / knee);
  }
  if (given["is"] < 1e-28) models_.push_back({.rest = ".options epsmin=1e-200"});
  std::string values;
  for (const auto& [name, value] : given)
    values += fmt::format("{}{}={}", values.empty() ? "" : " ", name, spice_number(value));
  models_.push_back({.rest = fmt::format(".model {} D({})", model, values)});
  const bool stores = network_.constant(part, "cjo") || network_.constant(part, "tt");
  for (const NodeId node : {network_.port(part, 0).first, network_.port(part, 0).second}) {
    if (stores && node != ground) voltages_.push_back(node);
  }
  return {.name = sheet_.element('D', stem), .rest = model};
}

Sheet::Card Exporter::card_for(const Port& port, const std::string& stem) {
  const PartId part = port.branch.part;
  if (outside_.contains(part))
    return bench_formulas_.source(port.law.gives_across, port.law.value, stem);
  // ngspice's diode has neither of these two, so they need a formula.
  if (network_.type(part).is(Behaviour::Junction) && !network_.constant(part, "ikd") &&
      !network_.constant(part, "leak"))
    return diode(part, stem);
  if (is_switch_card(network_, laws_, part)) {
    // A latch switches up to a step late.
    result_.approximate = result_.approximate || laws_.element(part).has_hysteresis;
    return switch_card(network_, part, port.law.value, laws_, formulas_, sheet_, parts_, models_);
  }
  const Expr across = laws_.across(port.branch);
  const Expr through = laws_.through(port.branch);
  const auto passive = [&](char letter, Expr value, Expr start = {}) {
    if (letter == 'L') inductors_.push_back(port.branch);
    return Card{
        .name = sheet_.element(letter, stem), .rest = formulas_.value_text(value), .start = start};
  };
  const LinearForm law(port.law.value);
  const bool flipped = port.law.gives_across;
  const Expr cause = flipped ? through : across;
  if (const Expr factor = law.multiple_of(cause))
    return passive('R', flipped ? factor : 1 / factor);
  if (const Expr factor = law.multiple_of(apply(Op::Der, cause)))
    return passive(flipped ? 'L' : 'C', factor, cause);
  if (const auto [state, stiffness] = as_spring(port); state) {
    Card spring = passive('L', 1 / stiffness, through);
    if (!port.law.value.has(uses(Kind::Parameter))) return spring;
    // Its stretch at the start must stay when its stiffness is changed.
    spring.start = state;
    spring.start_law = stiffness * state.pool().symbol(Kind::Dummy) + law.offset;
    return spring;
  }
  return formulas_.source(flipped, port.law.value, stem);
}

void Exporter::write_port(const Port& port) {
  const auto [part, index] = port.branch;
  const ComponentType& type = network_.type(part);
  if (type.is(Behaviour::Transistor)) return;
  std::string stem(network_.part_names[part]);
  if (index > 0) stem += fmt::format("_{}", index + 1);
  const auto [a, b] = network_.port(part, index);
  Sheet::Cards& cards = outside_.contains(part) ? bench_ : parts_;
  const bool idle = !port.law.gives_across && port.law.value.is(0) && !type.is_source();
  Card card = idle ? Card() : card_for(port, stem);
  const bool obvious = type.ports.size() == 1 && is_native(first_of(type.ports[0].fits)) &&
                       card.name == stem && card.name.find_first_of("BEFGH") != 0;
  if (index == 0 && !obvious && (!idle || type.ports.size() > 1))
    cards.push_back(Sheet::comment(network_.describe(part)));
  port.source.complete(card);
  card.a = node_of(a, port.branch);
  card.b = node_of(b, port.branch);
  cards_[{part, index}] = &cards.emplace_back(std::move(card));
}

void Exporter::write_links(PartId part) {
  const std::string stem(network_.part_names[part]);
  if (network_.type(part).wiring == Wiring::Linking) {
    const auto coil = [&](std::size_t k) { return cards_.at({network_.port(part, k).first, 0}); };
    if (coil(0)->start && coil(1)->start) {  // a coil of no inductance is a short
      parts_.push_back({sheet_.element('K', stem), coil(0)->name, coil(1)->name,
                        spice_number(network_.constant(part, "k").value_or(0))});
    }
  } else if (const Expr balance = laws_.constraint(part)) {
    const std::string read = formulas_.text(laws_.through({part, absent}));
    const std::string node = read.substr(2, read.size() - 3);
    const Card card = formulas_.source(false, balance, stem + "_holds");
    parts_.push_back(Sheet::comment(node + " is the multiplier of " + network_.describe(part)));
    parts_.push_back({card.name, node, "0", card.rest});
  }
}

void Exporter::write_probes() {
  for (std::size_t k = 0; k < probe_nodes_.size(); ++k) {
    const Card card = formulas_.source(true, laws_.probe(k), probe_nodes_[k]);
    probes_.push_back({card.name, probe_nodes_[k], "0", card.rest});
  }
}

void Exporter::keep_conserved(const Conserved& conserved) {
  std::vector<Expr> values;
  values.reserve(conserved.nodes.size() + conserved.coils.size());
  for (const NodeId node : conserved.nodes)
    values.push_back(laws_.input({Signal::Type::Across, node}));
  for (const Branch coil : conserved.coils) values.push_back(laws_.through(coil));
  if (has_coupling(network_) && count_conserved(network_) > values.size())
    result_.no_operating_point =
        "a charge, flux or momentum is conserved across a coupling or a constraint";
  const auto steady = laws_.at_rest(values);
  for (std::size_t k = 0; k < steady.size(); ++k) {
    std::optional<double> value = steady[k];
    if (!value) continue;
    // An integrator of the deck would magnify what rounding has left of a zero.
    const double size = std::abs(*value);
    if (size > 0 && size < rounding && size < rounding * laws_.peak(values[k])) *value = 0;
    if (!outside_.empty()) {
      result_.no_operating_point = "a subcircuit cannot hold a conserved charge, flux or momentum";
    } else if (k < conserved.nodes.size()) {
      keep_voltage(nodes_[conserved.nodes[k]], *value);
    } else {
      keep_current(conserved.coils[k - conserved.nodes.size()], *value);
    }
  }
}

void Exporter::keep_voltage(const std::string& node, double value) {
  const std::string rest = sheet_.node(node + "_rest");
  parts_.push_back(Sheet::comment("where " + node + " comes to rest, for .op and .ac alone"));
  parts_.push_back({sheet_.element('V', rest), rest, "0", "DC " + spice_number(value)});
  parts_.push_back({sheet_.element('L', rest), rest, node, vast});
}

void Exporter::keep_current(Branch branch, double value) {
  Card& coil = *cards_.at({branch.part, branch.port});
  const std::string rest = sheet_.node(coil.name + "_rest");
  const std::string end = sheet_.node(coil.name + "_end");
  const Card feed = formulas_.source(false, laws_.through(branch) - value, rest);
  parts_.push_back(Sheet::comment("where the current of " + coil.name +
                                  " comes to rest, for .op and .ac alone"));
  parts_.push_back({feed.name, "0", rest, feed.rest});
  parts_.push_back({sheet_.element('C', rest), rest, "0", vast});
  parts_.push_back({sheet_.element('E', rest), end, std::exchange(coil.b, end), rest + " 0 1"});
}

void Exporter::add_ammeters() {
  for (const auto& [branch, name] : formulas_.ammeters) {
    if (branch.second == absent) continue;
    Card& card = *cards_.at(branch);
    const std::string inner = sheet_.node(name.substr(1));
    Card meter{name, card.a, inner, "DC 0"};
    if (card.name.empty())
      card = {.name = sheet_.element('I', name), .b = card.b, .rest = "DC 0", .part = card.part};
    meter.part = card.part;
    if (const auto rest = formulas_.resting.find(card.a); rest != formulas_.resting.end()) {
      formulas_.resting[inner] = rest->second;
      const NodeId node = network_.port(branch.first, branch.second).first;
      formulas_.guessed.emplace_back(inner, laws_.input({Signal::Type::Across, node}));
    }
    card.a = inner;
    if (outside_.contains(branch.first)) {
      parts_.push_back(meter);
    } else {
      meters_.emplace(&card, meter);
    }
  }
}

}  // namespace galvo::conversion
