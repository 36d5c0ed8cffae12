#include "lagrangian/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "lagrangian/element_equations.hpp"
#include "model/bondgraph/graph_names.hpp"
#include "model/coupled_coils.hpp"

namespace galvo {
namespace {

constexpr std::size_t most_reports = 10;

class Inspector {
 public:
  Inspector(Network& network, Report& report)
      : network_(network), report_(report), graph_(network), elements_(network) {}

  void run() {
    const auto islands = graph_.groups([](Branch) { return true; });
    reference_islands(islands);
    check_loops();
    check_cut_sets(islands);
    check_coils();
    if (!report_.failed() && !network_.graph) check_loose_ends();
  }

 private:
  [[nodiscard]] bool in_circuit(Branch branch) const {
    return !has_position(network_.signature(branch.part).ports[branch.port].domain);
  }
  [[nodiscard]] std::string node_name(NodeId node) const {
    return quote(network_.node_names[node]);
  }

  /// A controlled source may act as a resistor, so only the matrix can judge it.
  [[nodiscard]] bool imposes(Branch branch, Tie tie) const {
    return elements_.tie(branch) == tie &&
           (!elements_[branch.part].controlled || gives_a_loss(branch.part));
  }

  /// Whether it is the source of a heat port, which needs a path like any other.
  [[nodiscard]] bool gives_a_loss(PartId part) const {
    return network_.type(part).is_source() && !network_.type(part).has_power() &&
           network_.signature(part).inputs == 1 &&
           network_.signals[network_.inputs[network_.parts[part].inputs]].type ==
               Signal::Type::Loss;
  }

  void reference_islands(const std::vector<NodeId>& islands) {
    for (NodeId node = 1; node < islands.size(); ++node) {
      if (islands[node] == node) network_.references.push_back(node);
    }
    if (network_.graph) return;  // it has no reference to choose
    for (std::size_t k = 0; k < std::min(network_.references.size(), most_reports); ++k) {
      const NodeId node = network_.references[k];
      const auto branches = graph_.branches_at(node);
      const Span where = branches.empty() ? Span{} : network_.span(branches.front().part);
      report_.note(
          where,
          fmt::format(
              "no branch joins node {} to {}, so it is the reference for the nodes around it",
              node_name(node), traits(network_.domains[node]).reference),
          "to choose the reference yourself, call one of those nodes 0");
    }
  }

  /// A loop or a cut set, in the words of a bond graph. Its reader has found those of sources
  /// alone.
  void report_undecided(const std::vector<PartId>& parts, Branch branch, Variable free) {
    const Domain domain = network_.signature(branch.part).ports[branch.port].domain;
    const bool effort = (free == Variable::Across) == effort_is_across(domain);
    report_.error(
        network_.span(parts.back()),
        fmt::format("only {0}s are imposed at {1}, so no single {2} fits",
                    effort ? "flow" : "effort", network_.list(parts), effort ? "effort" : "flow"),
        "an element of value zero acts as a source of zero: give it a value, or remove it");
  }

  void check_loops() {
    for (const auto& loop :
         graph_.loops([&](Branch branch) { return imposes(branch, Tie::Rigid); }, most_reports)) {
      std::vector<PartId> parts;
      parts.reserve(loop.size());
      for (const Branch branch : loop) parts.push_back(branch.part);
      std::ranges::sort(parts);
      const bool circuit = in_circuit(loop.front());
      const Span where = network_.span(parts.back());
      if (network_.graph) {
        report_undecided(parts, loop.front(), Variable::Through);
      } else if (parts.size() == 1) {
        report_.error(where, network_.describe(parts.front()) + " has both ends on the same node",
                      "join it to two different nodes");
      } else if (circuit) {
        const Domain domain = network_.signature(loop.front().part).ports[loop.front().port].domain;
        report_.error(
            where,
            fmt::format("{} form a loop of {} sources and short circuits, so no single {} fits",
                        network_.list(parts), quantity(domain, Variable::Across).name,
                        quantity(domain, Variable::Through).name),
            fmt::format("remove one of them, or put a {} in the loop", traits(domain).tags.loss));
      } else {
        report_.error(where,
                      network_.list(parts) +
                          " impose the same motion more than once, so no single force fits",
                      "remove one of them, or put a spring or a damper between them");
      }
    }
  }

  [[nodiscard]] bool is_declaration(Branch branch) const {
    return network_.type(branch.part).wiring == Wiring::Named;
  }

  void check_coordinates() {
    for (const NodeId node : network_.coordinates) {
      const auto branches = graph_.branches_at(node);
      if (std::ranges::any_of(branches, [&](Branch branch) {
            return elements_.tie(branch) != Tie::Open || imposed_by_signals(branch);
          }))
        continue;
      report_.error(
          network_.span(
              std::ranges::find_if(branches, [&](Branch branch) { return is_declaration(branch); })
                  ->part),
          network_.graph ? describe_node(network_, node) + " stores nothing"
                         : "nothing decides how coordinate " + node_name(node) + " moves",
          network_.graph ? "remove that bond, or put its variable in the field's law"
                         : "let a <body> that has a mass or an inertia depend on it, or hold it by "
                           "a constraint, a "
                           "spring or a source of motion");
    }
  }

  [[nodiscard]] bool imposed_by_signals(Branch branch) const {
    return elements_[branch.part].controlled && network_.type(branch.part).is_source();
  }

  void check_cut_sets(const std::vector<NodeId>& islands) {
    check_coordinates();
    const auto groups = graph_.groups(
        [&](Branch branch) { return !imposes(branch, Tie::Open) || is_declaration(branch); });
    std::map<NodeId, std::vector<PartId>> cuts;
    for_each_branch(network_, [&](Branch branch) {
      const auto [a, b] = network_.port(branch.part, branch.port);
      for (const NodeId node : {a, b}) {
        if (groups[a] != groups[b] && groups[node] != islands[node])
          cuts[groups[node]].push_back(branch.part);
      }
    });
    for (const auto& [node, parts] : cuts) {
      const bool circuit = !has_position(network_.domains[node]);

      const Span where = network_.span(parts.back());
      std::vector<PartId> sources;
      std::vector<PartId> zeros;
      for (const PartId part : parts)
        (network_.type(part).is_source() ? sources : zeros).push_back(part);
      const bool driven = !sources.empty();
      const std::string list = network_.list(driven ? sources : zeros);
      const std::string zero =
          zeros.empty() ? "" : "the value of " + network_.list(zeros) + " is zero; ";
      if (network_.graph) {
        report_undecided(parts, graph_.branches_at(node).front(), Variable::Across);
      } else if (!driven) {
        report_.error(
            where, fmt::format("only parts of zero value reach node {}: {}", node_name(node), list),
            "give one of them a value, or remove them with the node");
      } else if (circuit) {
        report_.error(
            where,
            fmt::format("the {2} of {0} has no path from node {1} but through {2} "
                        "sources and open circuits",
                        list, node_name(node),
                        quantity(network_.domains[node], Variable::Through).name),
            fmt::format("{}close the circuit, or put a {} across a source; check the spelling of "
                        "the nodes",
                        zero, traits(network_.domains[node]).tags.loss));
      } else {
        report_.error(
            where,
            fmt::format("the force of {} acts on nothing: no mass, spring or damper holds node {}",
                        list, node_name(node)),
            zero +
                "put a mass or an inertia there, or join the node to one; check the spelling of "
                "the "
                "nodes");
      }
    }
  }

  void check_coils() {
    for (const CoupledCoils& group : find_coupled_coils(network_)) {
      if (group.passive) continue;
      report_.error(network_.span(group.couplings.back()),
                    fmt::format("coupled by {}, the inductors {} are not passive: some currents "
                                "would store negative energy",
                                network_.list(group.couplings), network_.list(group.inductors)),
                    group.couplings.size() == 1
                        ? "keep k between -1 and 1"
                        : "coils that are tightly coupled to one coil are also coupled to each "
                          "other: give each pair one k, or lower these");
    }
  }

  void check_loose_ends() {
    std::vector<std::uint32_t> degrees(network_.node_names.size());
    for_each_branch(network_, [&](Branch branch) {
      const auto [a, b] = network_.port(branch.part, branch.port);
      ++degrees[a];
      ++degrees[b];
      if (a == b && network_.type(branch.part).terminals.empty()) {
        report_.warning(network_.span(branch.part),
                        fmt::format("{} has both ends on node {}", network_.describe(branch.part),
                                    node_name(a)),
                        "it does nothing there; join it to two different nodes");
      }
    });
    // An open end that is read, such as an unloaded secondary, is meant to be open.
    const std::size_t written =
        network_.signals.size() - (network_.probes_are_default ? network_.probes.size() : 0);
    for (const Signal& signal : std::span(network_.signals).first(written)) {
      if (signal.type > Signal::Type::AcrossIntegral) continue;
      ++degrees[signal.a];
      ++degrees[signal.b];
    }
    std::size_t reported = 0;
    for (NodeId node = 1; node < degrees.size() && reported < most_reports; ++node) {
      if (degrees[node] != 1 || graph_.branches_at(node).size() != 1) continue;
      const PartId part = graph_.branches_at(node).front().part;
      Suggestion suggestion(network_.node_names[node]);
      for (NodeId other = 1; other < degrees.size(); ++other) {
        if (other != node && network_.domains[other] == network_.domains[node])
          suggestion.consider(network_.node_names[other]);
      }
      report_.warning(network_.span(part),
                      fmt::format("node {} dangles: only {} is joined to it", node_name(node),
                                  network_.describe(part)),
                      suggestion.help("join it to another part, or check its spelling"));
      ++reported;
    }
  }

  Network& network_;
  Report& report_;
  Graph graph_;
  Elements elements_;
};

}  // namespace

void check_topology(Network& network, Report& report) { Inspector(network, report).run(); }

}  // namespace galvo
