#include "convert/spice/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

#include "analysis/linear/linearisation.hpp"
#include "convert/spice/displacements.hpp"
#include "convert/spice/drives.hpp"
#include "convert/spice/hierarchy.hpp"
#include "convert/spice/run_cards.hpp"
#include "convert/spice/switches.hpp"
#include "convert/spice/transistors.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

using Card = Sheet::Card;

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
  Exporter(const Network& model, std::set<PartId> outside)
      : parameters_(model),
        network_(parameters_.network()),
        outside_(std::move(outside)),
        stop_(network_.transient.stop.value_or(1)),
        laws_(parameters_, stop_),
        formulas_(network_, laws_, sheet_, nodes_, edge_share * stop_),
        bench_formulas_(network_, laws_, sheet_, nodes_, edge_share * stop_) {}

  Exported run() {
    name_nodes();
    TransistorCards transistors(network_, laws_, formulas_, nodes_);
    for (const auto& each : parameters_.all())
      formulas_.parameters.push_back(sheet_.parameter(each.name));
    bench_formulas_.parameters = formulas_.parameters;
    find_laws();
    for (const Port& port : ports_)
      port_laws_.push_back({port.branch, {laws_.folded(port.law.value), port.law.gives_across}});
    formulas_.guesses = outside_.empty() && !is_linear(port_laws_);
    define_displacements();
    for (const Port& port : ports_) write_for(port.branch.part, [&] { write_port(port); });
    for (PartId part = 0; part < network_.part_count(); ++part)
      write_for(part, [&] { write_links(part); });
    write_probes();
    keep_conserved(find_conserved(network_, port_laws_, inductors_));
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
    const std::string file = std::filesystem::path(network_.sources.main_name()).stem().string();
    outside_.empty() ? finish_deck(file) : finish_subcircuit(file);
    return std::move(result_);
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

  /// The cards that `write` adds belong to the part.
  void write_for(PartId part, const std::function<void()>& write) {
    const std::array lists = {std::pair(&parts_, parts_.size()),
                              std::pair(&formulas_.helpers, formulas_.helpers.size())};
    write();
    for (const auto& [cards, first] : lists) {
      for (std::size_t k = first; k < cards->size(); ++k) (*cards)[k].part = part;
    }
  }

  void name_nodes() {
    for (const Probe& probe : network_.probes)
      probe_nodes_.push_back(sheet_.node("p_" + probe.column.name));
    nodes_ = {"0"};
    for (NodeId node = 1; node < network_.node_names.size(); ++node)
      nodes_.push_back(sheet_.node(network_.node_names[node]));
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
      formulas_.define(
          state, (laws_.through(port.branch) - LinearForm(port.law.value).offset) / stiffness);
    }
    std::vector<Branch> others;
    std::vector<std::pair<PartId, Expr>> levers;
    for (const Port& port : ports_) {
      if (!moves(port)) continue;
      others.push_back(port.branch);
      const auto [part, index] = port.branch;
      if (index != 0 || network_.type(part).ports.size() != 2 || !port.law.gives_across ||
          !has_position(network_.signature(part).ports[1].domain))
        continue;
      if (const Expr ratio = LinearForm(port.law.value).multiple_of(laws_.across({part, 1})))
        levers.emplace_back(part, ratio);
    }
    displacements.finish(levers, others);
  }

  /// The displacement or flux that the through variable is linear in, and its factor.
  std::pair<Expr, Expr> as_spring(const Port& port) {
    const LinearForm law(port.law.value);
    if (port.law.gives_across || law.terms.size() != 1 || !law.terms[0].first.is(Kind::Input) ||
        network_.type(port.branch.part).is_source() || port.closes_loop)
      return {};
    const Signal read = laws_.signal(law.terms[0].first);
    const bool own =
        read.type <= Signal::Type::Linkage && laws_.rate(read) == laws_.across(port.branch);
    return own ? law.terms[0] : std::pair<Expr, Expr>();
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

  Card card_for(const Port& port, const std::string& stem) {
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
      return Card{.name = sheet_.element(letter, stem),
                  .rest = formulas_.value_text(value),
                  .start = start};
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

  [[nodiscard]] std::string initial_condition(const Card& card) {
    Expr start = laws_.number(card.start ? starts_.at(card.start.id()) : 0);
    if (card.start_law) start = at(card.start_law, start);
    // With no IC of its own, a capacitor would start from what .nodeset gives its nodes.
    if (start.is(0) && !(formulas_.guesses && card.name.find_first_of("Cc") == 0)) return {};
    return card.name.find_first_of("Ss") == 0 ? " ON" : " IC=" + formulas_.value_text(start);
  }

  /// Appends the cards as they are written, with their ammeters and their initial conditions.
  void complete(const Sheet::Cards& cards, Sheet::Cards& all) {
    for (const Card& card : cards) {
      if (const auto meter = meters_.find(&card); meter != meters_.end())
        all.push_back(meter->second);
      if (card.name.empty() && card.rest.empty()) continue;
      all.emplace_back(card).rest += initial_condition(card);
    }
  }

  [[nodiscard]] std::string lines(const Sheet::Cards& cards) {
    Sheet::Cards all;
    complete(cards, all);
    std::string text;
    for (const Card& card : all) {
      if (!card.name.empty()) text += fmt::format("{} {} {} ", card.name, card.a, card.b);
      text += card.rest + '\n';
    }
    return text;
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

  std::string commands(const Hierarchy& deck) {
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

  /// `pins` are those of the whole, if that is a subcircuit.
  Hierarchy fold(const std::vector<std::string>& pins, const std::string& prefix) {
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

  [[nodiscard]] std::string heading(const std::string& file, const Hierarchy& deck) {
    std::string text = lines({Sheet::comment(network_.title.empty() ? file : network_.title)});
    if (std::any_of(network_.domains.begin() + 1, network_.domains.end(), has_position))
      text +=
          "* At a mechanical node, a volt is 1 m/s or 1 rad/s, and an ampere is 1 N or 1 N m.\n";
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

  void finish_deck(const std::string& file) {
    const Hierarchy deck = fold({}, "");
    std::string text = heading(file, deck);
    for (const std::string& each : deck.parameters()) text += ".param " + each + '\n';
    if (!deck.parameters().empty()) text += '\n';
    result_.deck = result_.text = text + deck.definitions() + deck.body() + commands(deck);
    result_.report = "Probe P is node p_P. The deck's comments say what the other nodes are.\n";
  }

  void finish_subcircuit(const std::string& file) {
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
        deck.parameters().empty() ? "" : " params: ", fmt::join(deck.parameters(), " "),
        deck.body());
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

}  // namespace

Exported write_spice(const Network& network, const std::optional<std::vector<std::string>>& pins) {
  return Exporter(network, pins ? find_outside(network, *pins) : std::set<PartId>()).run();
}

}  // namespace galvo::conversion
