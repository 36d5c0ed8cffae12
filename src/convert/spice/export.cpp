#include "convert/spice/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <set>
#include <utility>

#include "analysis/linear/linearisation.hpp"
#include "convert/spice/displacements.hpp"
#include "convert/spice/drives.hpp"
#include "convert/spice/operating_point.hpp"
#include "convert/spice/transistors.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/derivative.hpp"
#include "expr/ramp.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

using Card = Sheet::Card;

// SPICE takes steps of second order, and its own error control is loose. A step that divided the
// run evenly would leave a sliver at the end, in which rounding swamps the currents.
constexpr double fewest_steps = 10'123.456;
constexpr double most_steps = 1e6;
constexpr double steps_for_one = 5.123;  // of galvo's
constexpr double steps_in_cycle = 200;
constexpr double edge_share = 1e-6;  // of the run
/// In henries or farads: a store so large that it acts only in an operating point.
constexpr const char* vast = "1e30";
constexpr double rounding = 1e-10;  // of a steady value, as a share of the peak in a run

std::set<PartId> find_outside(const Network& network, const std::vector<std::string>& names) {
  std::set<PartId> chosen;
  for (const std::string& name : names) chosen.insert(find_source(network, name));
  for (const bool electrical_only : {true, false}) {
    if (!chosen.empty()) break;
    for (PartId part = 0; part < network.part_count(); ++part) {
      const Signature& signature = network.signature(part);
      if (signature.type->is_source() && signature.inputs == 0 &&
          (!electrical_only || is_native(signature.ports[0].domain)))
        chosen.insert(part);
    }
  }
  if (chosen.empty()) {
    throw InputError("a subcircuit's pins take the place of sources, and the model has none",
                     "add a source where the schematic is to drive it");
  }
  for (const PartId part : chosen) {
    if (network.signature(part).inputs == 0) continue;
    throw InputError(network.describe(part) + " reads a signal, so it cannot become pins",
                     "choose a source that depends only on the time");
  }
  return chosen;
}

class Exporter {
 public:
  Exporter(const Network& network, std::set<PartId> outside)
      : network_(network),
        outside_(std::move(outside)),
        stop_(network.transient.stop.value_or(1)),
        laws_(network, stop_),
        formulas_(network, laws_, sheet_, nodes_, edge_share * stop_),
        bench_formulas_(network, laws_, sheet_, nodes_, edge_share * stop_) {}

  Exported run() {
    name_nodes();
    TransistorCards transistors(network_, laws_, formulas_, nodes_);
    find_laws();
    const std::vector<PortLaw> port_laws(ports_.begin(), ports_.end());
    formulas_.guesses = outside_.empty() && !is_linear(port_laws);
    define_displacements();
    for (const Port& port : ports_) write_port(port);
    for (PartId part = 0; part < network_.part_count(); ++part) write_links(part);
    write_probes();
    keep_conserved(find_conserved(network_, port_laws, inductors_));
    for (NodeId node = 1; formulas_.guesses && node < nodes_.size(); ++node) {
      if (!hidden_.contains(node))
        formulas_.guessed.emplace_back(nodes_[node], laws_.input({Signal::Type::Across, node}));
    }
    transistors.write(sheet_, parts_, models_, result_.diagnostics);
    formulas_.find_rests();
    add_ammeters();
    for (const NodeId node : network_.references) {
      parts_.push_back(Sheet::comment("nothing else joins this to ground"));
      parts_.push_back(
          {sheet_.element('R', "reference"), nodes_[node], "0", outside_.empty() ? "1" : "1e9"});
    }
    find_starts();
    return finish();
  }

 private:
  struct Port : PortLaw {
    DeckSource source;
    bool closes_loop = false;  // of springs and sources of position
  };

  [[nodiscard]] std::string node_of(NodeId node, Branch branch) const {
    const bool electrical = is_native(network_.signature(branch.part).ports[branch.port].domain);
    return node == ground && electrical ? formulas_.electrical_ground : nodes_[node];
  }

  void name_nodes() {
    for (const Probe& probe : network_.probes)
      probe_nodes_.push_back(sheet_.node("p_" + probe.column.name));
    nodes_ = {"0"};
    for (NodeId node = 1; node < network_.node_names.size(); ++node) {
      nodes_.push_back(sheet_.node(network_.node_names[node]));
      if (hidden_.contains(node)) continue;
      const Quantity what = quantity(network_.domains[node], Variable::Across);
      legend_.push_back(
          Sheet::comment(fmt::format("  {}: the {} of node {}, in {}", nodes_.back(), what.name,
                                     quote(network_.node_names[node]), what.unit)));
    }
    for (std::size_t k = 0; k < probe_nodes_.size(); ++k) {
      const Column& column = network_.probes[k].column;
      legend_.push_back(
          Sheet::comment(fmt::format("  {}: probe {}{}", probe_nodes_[k], quote(column.name),
                                     column.unit.empty() ? "" : ", in " + column.unit)));
      result_.probes.emplace_back(column.name, fmt::format("v({})", probe_nodes_[k]));
    }
    // A schematic may put the subcircuit anywhere, so its own ground is a pin.
    const bool grounded = std::ranges::any_of(outside_, [&](PartId part) {
      const auto [a, b] = network_.port(part, 0);
      return (a == ground || b == ground) && is_native(network_.signature(part).ports[0].domain);
    });
    if (!grounded) return;
    formulas_.electrical_ground = sheet_.node("common");
    legend_.push_back(
        Sheet::comment("  " + formulas_.electrical_ground + ": the circuit's node 0"));
  }

  void add_source(PartId part, bool only_input) {
    const bool outside = outside_.contains(part);
    const DeckSource source =
        deck_source(network_, part, only_input, laws_, outside ? bench_formulas_ : formulas_);
    driven_ = driven_ || source.driven;
    Port& port = ports_.emplace_back(Port{{{part, 0}, source.law}, source});
    if (outside) port.source.integral = {};  // the schematic decides it
    if (!port.source.integral) return;
    const auto type =
        source.law.gives_across ? Signal::Type::Linkage : Signal::Type::ThroughIntegral;
    formulas_.impose(laws_.input({type, part, 0}), source.integral);
  }

  void find_laws() {
    const auto sources = std::ranges::count_if(network_.parts, [&](const Part& part) {
      return network_.signatures[part.signature].type->is_source();
    });
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (network_.type(part).is_source()) {
        add_source(part, sources == 1);
        continue;
      }
      const auto& ports = network_.signature(part).ports;
      for (std::uint32_t port = 0; port < ports.size(); ++port) {
        if (!ports[port].linked) ports_.push_back({{{part, port}, laws_.law({part, port})}});
      }
      // SPICE can only differentiate a linkage's momenta numerically.
      if (network_.type(part).wiring == Wiring::Derived) result_.approximate = true;
      const auto& limit = laws_.element(part).limit;
      if (!limit) continue;
      if (limit->kind == LimitKind::Contact &&
          laws_.at_rest({laws_.through({part, 0})}).front().value_or(0) != 0)
        result_.no_operating_point = "the model rests against " + network_.describe(part);
      result_.approximate = true;
      result_.diagnostics.push_back(network_.sources.diagnostic(
          Severity::Note, network_.span(part),
          "SPICE has nothing as ideal as " + network_.describe(part) + ", so a stiff law stands in",
          "docs/spice.md says which"));
    }
  }

  void define_displacements() {
    Displacements displacements(network_, laws_, formulas_);
    const auto moves = [&](const Port& port) {
      return has_position(network_.signature(port.branch.part).ports[port.branch.port].domain);
    };
    for (const Port& port : ports_) {
      if (moves(port) && port.source.integral && port.law.gives_across &&
          displacements.add(port.branch))
        formulas_.impose(displacements.across(port.branch), port.source.integral);
    }
    // A spring that becomes an inductor tells its stretch. One that would close a loop reads its
    // stretch instead, as a loop of inductors has no operating point.
    for (Port& port : ports_) {
      const auto [state, stiffness] = as_spring(port);
      port.closes_loop = state && moves(port) && !displacements.add(port.branch);
      if (!state || port.closes_loop) continue;
      formulas_.define(state,
                       (laws_.through(port.branch) - Sum(port.law.value).offset) / stiffness);
    }
    std::vector<Branch> others;
    std::vector<std::pair<PartId, double>> levers;
    for (const Port& port : ports_) {
      if (!moves(port)) continue;
      others.push_back(port.branch);
      const auto [part, index] = port.branch;
      if (index != 0 || network_.type(part).ports.size() != 2 || !port.law.gives_across ||
          !has_position(network_.signature(part).ports[1].domain))
        continue;
      if (const double ratio = Sum(port.law.value).multiple_of(laws_.across({part, 1})); ratio != 0)
        levers.emplace_back(part, ratio);
    }
    displacements.finish(levers, others);
  }

  /// The displacement or flux that the through variable is linear in, and its factor.
  std::pair<Expr, double> as_spring(const Port& port) {
    const Sum law(port.law.value);
    if (port.law.gives_across || law.terms.size() != 1 || !law.terms[0].first.is(Kind::Input) ||
        network_.type(port.branch.part).is_source() || port.closes_loop)
      return {};
    const Signal read = laws_.signal(law.terms[0].first);
    const bool own =
        read.type <= Signal::Type::Linkage && laws_.rate(read) == laws_.across(port.branch);
    return own ? law.terms[0] : std::pair<Expr, double>();
  }

  Card diode(PartId part, const std::string& stem) {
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

  /// Its control passes 1 where it closes and -1 where it opens. SPICE cannot step over a jump in
  /// that.
  Card latching_switch(const Port& port, const std::string& stem) {
    const PartId part = port.branch.part;
    const auto margin = [&](std::string_view name) {
      const Expr test = laws_.attribute(part, name);
      return test.op() == Op::Step || test.op() == Op::Positive ? test[0] : test - 0.5;
    };
    result_.approximate = true;  // it switches up to a step late
    const Expr closing = margin("closed");
    const Expr opening = margin("opens");
    const Sum band(-(closing + opening));
    const Expr width = band.terms.empty() ? laws_.number(band.offset) : -(closing + opening);
    const std::string node = sheet_.node(stem + "_control");
    const Card drive = formulas_.source(
        true, (closing - opening) / apply(Op::Max, width, laws_.number(1e-12)), node);
    parts_.push_back(
        Sheet::comment(node + " closes the next switch above 1, and opens it below -1"));
    parts_.push_back({drive.name, node, "0", drive.rest});
    const std::string model = sheet_.element('S', stem + "_model");
    const double off = network_.value(part, "off");
    models_.push_back({.rest = fmt::format(".model {} SW(VT=0 VH=1 RON={} ROFF={})", model,
                                           spice_number(std::max(network_.value(part, "on"), 1e-9)),
                                           spice_number(off))});
    const Expr resistance = partial(port.law.value, laws_.through(port.branch));
    return {.name = sheet_.element('S', stem),
            .rest = node + " 0 " + model,
            .start = apply(Op::Positive, apply(Op::Abs, resistance / off - 1) - 1e-9)};
  }

  Card card_for(const Port& port, const std::string& stem) {
    const PartId part = port.branch.part;
    if (outside_.contains(part))
      return bench_formulas_.source(port.law.gives_across, port.law.value, stem);
    // ngspice's diode has neither of these two, so they need a formula.
    if (network_.type(part).is(Behaviour::Junction) && !network_.constant(part, "ikd") &&
        !network_.constant(part, "leak"))
      return diode(part, stem);
    if (laws_.element(part).has_hysteresis) return latching_switch(port, stem);
    const Expr across = laws_.across(port.branch);
    const Expr through = laws_.through(port.branch);
    const auto passive = [&](char letter, double value, Expr start = {}) {
      if (letter == 'L') inductors_.push_back(port.branch);
      return Card{
          .name = sheet_.element(letter, stem), .rest = spice_number(value), .start = start};
    };
    const Sum law(port.law.value);
    const bool flipped = port.law.gives_across;
    const Expr cause = flipped ? through : across;
    if (const double factor = law.multiple_of(cause); factor != 0)
      return passive('R', flipped ? factor : 1 / factor);
    if (const double factor = law.multiple_of(apply(Op::Der, cause)); factor != 0)
      return passive(flipped ? 'L' : 'C', factor, cause);
    if (const auto [state, stiffness] = as_spring(port); state)
      return passive('L', 1 / stiffness, through);
    return formulas_.source(flipped, port.law.value, stem);
  }

  void write_port(const Port& port) {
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

  void write_links(PartId part) {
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

  void write_probes() {
    for (std::size_t k = 0; k < probe_nodes_.size(); ++k) {
      const Card card = formulas_.source(true, laws_.probe(k), probe_nodes_[k]);
      probes_.push_back({card.name, probe_nodes_[k], "0", card.rest});
    }
  }

  /// Holds what is conserved at the model's steady value in an operating point, which would
  /// otherwise be singular. A subcircuit cannot know that value, as its sources are not its own.
  void keep_conserved(const Conserved& conserved) {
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
        result_.no_operating_point =
            "a subcircuit cannot hold a conserved charge, flux or momentum";
      } else if (k < conserved.nodes.size()) {
        keep_voltage(nodes_[conserved.nodes[k]], *value);
      } else {
        keep_current(conserved.coils[k - conserved.nodes.size()], *value);
      }
    }
  }

  /// A source behind a vast inductor.
  void keep_voltage(const std::string& node, double value) {
    const std::string rest = sheet_.node(node + "_rest");
    parts_.push_back(Sheet::comment("where " + node + " comes to rest, for .op and .ac alone"));
    parts_.push_back({sheet_.element('V', rest), rest, "0", "DC " + spice_number(value)});
    parts_.push_back({sheet_.element('L', rest), rest, node, vast});
  }

  /// Any other current charges a vast capacitor, whose voltage is in series with the coil.
  void keep_current(Branch branch, double value) {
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

  void add_ammeters() {
    for (const auto& [branch, name] : formulas_.ammeters) {
      if (branch.second == absent) continue;
      Card& card = *cards_.at(branch);
      const std::string inner = sheet_.node(name.substr(1));
      const Card meter{name, card.a, inner, "DC 0"};
      if (card.name.empty()) card = {sheet_.element('I', name), {}, card.b, "DC 0"};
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

  void find_starts() {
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

  [[nodiscard]] std::string lines(const Sheet::Cards& cards) const {
    std::string text;
    for (const Card& card : cards) {
      if (const auto meter = meters_.find(&card); meter != meters_.end())
        text += lines({meter->second});
      if (card.name.empty() && card.rest.empty()) continue;
      if (!card.name.empty()) text += fmt::format("{} {} {} ", card.name, card.a, card.b);
      text += card.rest;
      // With no IC of its own, a capacitor would start from what .nodeset gives its nodes.
      const bool explicit_zero = formulas_.guesses && card.name.find_first_of("Cc") == 0;
      if (const double start = card.start ? starts_.at(card.start.id()) : 0;
          start != 0 || explicit_zero)
        text += card.name.find_first_of("Ss") == 0 ? " ON" : " IC=" + spice_number(start);
      text += '\n';
    }
    return text;
  }

  /// SPICE's error control does not see a sine wave that no store follows.
  [[nodiscard]] double longest_step() {
    double step = stop_ / std::max((result_.approximate ? 10 : 1) * fewest_steps,
                                   steps_for_one * laws_.steps(most_steps / steps_for_one));
    std::vector<Expr> roots;
    roots.reserve(ports_.size() + probe_nodes_.size());
    for (const Port& port : ports_) roots.push_back(port.law.value);
    for (std::size_t k = 0; k < probe_nodes_.size(); ++k) roots.push_back(laws_.probe(k));
    for (const Expr e : nodes_of(roots, [](Expr x) { return x.has(uses(Kind::Time)); })) {
      const auto ramp = e.op() == Op::Sin || e.op() == Op::Cos ? as_ramp(e[0]) : std::nullopt;
      if (ramp && ramp->slope != 0)
        step = std::min(step, 2 * std::numbers::pi / std::abs(ramp->slope) / steps_in_cycle);
    }
    return step;
  }

  /// Whether these voltages are those of the operating point.
  [[nodiscard]] bool is_at_rest(const std::map<std::string, double>& voltages) const {
    constexpr double tolerance = 1e-6;
    return !voltages.empty() && std::ranges::all_of(voltages, [&](const auto& each) {
      const auto rest = formulas_.resting.find(each.first);
      return rest != formulas_.resting.end() &&
             std::abs(each.second - rest->second) < tolerance * (1 + std::abs(each.second));
    });
  }

  std::string commands() {
    std::string text = "\n";
    const TransientSettings& run = network_.transient;
    if (const auto& f = network_.ac.frequencies; !f.empty() && driven_) {
      const auto [low, high] = std::ranges::minmax(f);
      const auto count = static_cast<double>(f.size());
      const bool even = low == 0 || f.size() < 3 || std::abs(f[2] - 2 * f[1] + f[0]) < 1e-9 * f[2];
      text += fmt::format(".ac {} {} {} {}\n", even ? "lin" : "dec",
                          even ? count : std::ceil((count - 1) / std::log10(high / low) - 1e-9),
                          spice_number(low), spice_number(high));
      // In a batch, ngspice keeps only what the last .print names, and fails on a run with none.
      text += ".save all\n.print ac";
      for (const std::string& node : probe_nodes_) text += fmt::format(" vm({0}) vp({0})", node);
      text += '\n';
    }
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
      if (rests) text += fmt::format(".nodeset v({})={}\n", node, spice_number(rest->second));
      if (!from_bias && (value != 0 || (rests && rest->second != 0)))
        text += fmt::format(".ic v({})={}\n", node, spice_number(value));
    }
    if (!run.stop) text += "* The model has no stop time, so this is one second\n";
    text += ".options reltol=1e-4 abstol=1e-9 chgtol=1e-10 pivrel=0.1\n";
    text +=
        fmt::format(".tran {:.6g} {} {} {:.5g}{}\n.print tran",
                    (stop_ - run.from) / static_cast<double>(run.points - 1), spice_number(stop_),
                    spice_number(run.from), longest_step(), from_bias ? "" : " uic");
    for (const std::string& node : probe_nodes_) text += fmt::format(" v({})", node);
    return text + "\n.end\n";
  }

  Exported finish() {
    const std::string file = std::filesystem::path(network_.sources.main_name()).stem().string();
    std::string text = lines({Sheet::comment(network_.title.empty() ? file : network_.title)});
    if (std::any_of(network_.domains.begin() + 1, network_.domains.end(), has_position))
      text +=
          "* At a mechanical node, a volt is 1 m/s or 1 rad/s, and an ampere is 1 N or 1 N m.\n";
    text += "* The nodes:\n" + lines(legend_) + '\n';
    std::string body = lines(parts_) + lines(models_);
    if (!formulas_.helpers.empty()) body += '\n' + lines(formulas_.helpers);
    body += "\n* The probes, which load nothing\n" + lines(probes_);
    if (outside_.empty()) {
      result_.deck = result_.text = text + body + commands();
      result_.report = "Probe P is node p_P. The deck's comments say what the other nodes are.\n";
      return std::move(result_);
    }
    std::vector<std::string> pins;
    const auto add_pin = [&](const std::string& node) {
      if (node != "0" && std::ranges::count(pins, node) == 0) pins.push_back(node);
    };
    for (const PartId part : outside_) {
      const Card& card = *cards_.at({part, 0});
      add_pin(card.a);
      add_pin(card.b);
      text +=
          lines({Sheet::comment(fmt::format("{} was from pin {} to {}.", network_.describe(part),
                                            card.a, card.b == "0" ? "ground" : "pin " + card.b))});
    }
    std::ranges::for_each(probe_nodes_, add_pin);
    std::string list;
    for (const std::string& pin : pins) list += ' ' + pin;
    const std::string name = Sheet::plain(file);
    result_.text =
        text +
        fmt::format("* Initial values hold in a run with UIC.\n.subckt {0}{1}\n{2}.ends {0}\n",
                    name, list, body);
    result_.deck = fmt::format("{}X1{} {}\n{}{}", result_.text, list, name, lines(bench_),
                               lines(bench_formulas_.helpers));
    if (formulas_.electrical_ground != "0")
      result_.deck +=
          fmt::format("{} {} 0 0\n", sheet_.element('V', "ground"), formulas_.electrical_ground);
    result_.deck += commands();
    result_.report = fmt::format("Use it as: X1{} {}\n", list, name);
    return std::move(result_);
  }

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

}  // namespace

Exported write_spice(const Network& network, const std::optional<std::vector<std::string>>& pins) {
  return Exporter(network, pins ? find_outside(network, *pins) : std::set<PartId>()).run();
}

}  // namespace galvo::conversion
