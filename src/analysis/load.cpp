#include "analysis/load.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lagrangian/topology.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/bondgraph/hierarchy.hpp"
#include "model/flatten.hpp"
#include "model/pitfalls.hpp"
#include "model/start_pose.hpp"
#include "netlist/bondgraph/bond_lowering.hpp"
#include "netlist/foreign.hpp"
#include "netlist/spice/reader.hpp"
#include "netlist/xml/xml_reader.hpp"

namespace galvo {

Netlist read_netlist(Excerpt text, Sources& sources, Report& report) {
  try {
    refuse_foreign(text);
  } catch (const ParseError& mistake) {
    report.error(mistake);
    report.throw_if_failed();
  }
  if (spice::is_deck(text.text)) return spice::read_deck(text, sources, report);
  return read_xml(text, sources, report);
}

namespace {

bool has_blank_parameter(const Netlist& netlist) {
  for (Netlist::Id element = 1; element < netlist.end(0); ++element) {
    if (netlist.tag(element) == "param" && !netlist.find(element, "value")) return true;
  }
  return false;
}

/// A model may hold only for some values, as sqrt(l^2 - r^2) does. This is the first set of generic
/// values that draws the fewest errors, and then warnings.
int choose_generic_set(const Netlist& netlist, const LoadOptions& options, const Sources& sources) {
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> faults;
  for (int set = 0; set < generic_sets; ++set) {
    Network trial{.sources = sources, .most_parts_in_symbols = 0};
    Report report(trial.sources);
    std::vector<Diagnostic> said;
    try {
      flatten(netlist, options, trial, report, nullptr, set);
      complete_network(trial, report);
      said = trial.diagnostics;
    } catch (const InputError& error) {
      said = error.diagnostics();
    }
    faults.emplace_back(std::ranges::count(said, Severity::Error, &Diagnostic::severity),
                        std::ranges::count(said, Severity::Warning, &Diagnostic::severity));
    if (faults.back().first + faults.back().second == 0 ||
        trial.parts.size() > limits::symbolic_parts)
      break;
  }
  return static_cast<int>(std::ranges::min_element(faults) - faults.begin());
}

}  // namespace

void flatten_netlist(const Netlist& written, LoadOptions options, Network& network, Report& report,
                     const Revision* revision, const SpinAngles* spin_angles) {
  network.options = options;
  std::optional<Netlist> lowered;
  if (written.tag(0) == "bondgraph") {
    auto [parts, seating] =
        bonds::lower(bonds::flatten_graph(written, options, network.sources).netlist, options,
                     report, revision != nullptr);
    lowered = std::move(parts);
    network.graph = std::make_shared<GraphNames>(std::move(seating));
  }
  const Netlist& netlist = lowered ? *lowered : written;
  const bool generic = revision == nullptr && has_blank_parameter(netlist);
  flatten(netlist, options, network, report, revision,
          generic ? choose_generic_set(netlist, options, network.sources) : 0, spin_angles);
}

void complete_network(Network& network, Report& report) {
  assemble_pose(network, report);
  check_topology(network, report);
  check_pitfalls(network, report);
  report.throw_if_failed();
  network.diagnostics = report.diagnostics();
}

void reload(const Network& model, const LoadOptions& options, Network& network,
            const SpinAngles* spin_angles) {
  Report report(network.sources);
  flatten_netlist(read_netlist(model.sources.copy_main(network.sources), network.sources, report),
                  options, network, report, nullptr, spin_angles);
  complete_network(network, report);
}

std::unique_ptr<Network> with_formulas(const Network& model) {
  if (model.parts.size() > limits::converted_parts) {
    throw InputError(
        fmt::format("the model has {} parts, which is past the limit of {} for this conversion",
                    model.parts.size(), limits::converted_parts),
        "convert a few sections of it, and repeat those");
  }
  auto network = std::make_unique<Network>();
  network->most_parts_in_symbols = limits::converted_parts;
  reload(model, model.options, *network);
  return network;
}

}  // namespace galvo
