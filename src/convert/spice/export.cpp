#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "analysis/linear/linearisation.hpp"
#include "convert/spice/displacements.hpp"
#include "convert/spice/exporter.hpp"
#include "convert/spice/run_cards.hpp"

namespace galvo::conversion {
namespace {

constexpr double edge_share = 1e-6;  // of the run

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

}  // namespace

Exporter::Exporter(const Network& model, std::set<PartId> outside)
    : parameters_(model),
      network_(parameters_.network()),
      outside_(std::move(outside)),
      stop_(network_.transient.stop.value_or(1)),
      laws_(parameters_, stop_),
      formulas_(network_, laws_, sheet_, nodes_, edge_share * stop_),
      bench_formulas_(network_, laws_, sheet_, nodes_, edge_share * stop_) {}

Exported Exporter::run() {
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

std::string Exporter::node_of(NodeId node, Branch branch) const {
  const bool electrical = is_native(network_.signature(branch.part).ports[branch.port].domain);
  return node == ground && electrical ? formulas_.electrical_ground : nodes_[node];
}

void Exporter::write_for(PartId part, const std::function<void()>& write) {
  const std::array lists = {std::pair(&parts_, parts_.size()),
                            std::pair(&formulas_.helpers, formulas_.helpers.size())};
  write();
  for (const auto& [cards, first] : lists) {
    for (std::size_t k = first; k < cards->size(); ++k) (*cards)[k].part = part;
  }
}

void Exporter::name_nodes() {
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
  legend_.push_back(Sheet::comment("  " + formulas_.electrical_ground + ": the circuit's node 0"));
}

void Exporter::add_source(PartId part, bool only_input) {
  const bool outside = outside_.contains(part);
  const DeckSource source =
      deck_source(network_, part, only_input, laws_, outside ? bench_formulas_ : formulas_);
  driven_ = driven_ || source.driven;
  Port& port = ports_.emplace_back(Port{{{part, 0}, source.law}, source});
  if (outside) port.source.integral = {};  // the schematic decides it
  if (!port.source.integral) return;
  const auto type = source.law.gives_across ? Signal::Type::Linkage : Signal::Type::ThroughIntegral;
  formulas_.impose(laws_.input({type, part, 0}), source.integral);
}

void Exporter::find_laws() {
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

void Exporter::define_displacements() {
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
                     (laws_.through(port.branch) - LinearForm(port.law.value).offset) / stiffness);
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

std::pair<Expr, Expr> Exporter::as_spring(const Port& port) {
  const LinearForm law(port.law.value);
  if (port.law.gives_across || law.terms.size() != 1 || !law.terms[0].first.is(Kind::Input) ||
      network_.type(port.branch.part).is_source() || port.closes_loop)
    return {};
  const Signal read = laws_.signal(law.terms[0].first);
  const bool own =
      read.type <= Signal::Type::Linkage && laws_.rate(read) == laws_.across(port.branch);
  return own ? law.terms[0] : std::pair<Expr, Expr>();
}

Exported write_spice(const Network& network, const std::optional<std::vector<std::string>>& pins) {
  return Exporter(network, pins ? find_outside(network, *pins) : std::set<PartId>()).run();
}

}  // namespace galvo::conversion
