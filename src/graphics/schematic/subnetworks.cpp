#include "graphics/schematic/subnetworks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <numeric>
#include <utility>

#include "graphics/schematic/abridgement.hpp"
#include "graphics/schematic/labels.hpp"
#include "graphics/schematic/transistors.hpp"

namespace galvo::drawing {
namespace {

using picture::shortened;

const ComponentType no_type{};

class Cutter {
 public:
  Cutter(const Network& network, const Look& look)
      : network_(network),
        look_(look),
        shown_(abridge(network, look.open)),
        sets_(network.node_names.size()) {}

  Subnetworks run(const std::set<PartId>& elsewhere) {
    check_drawable(static_cast<std::size_t>(std::ranges::count(shown_.hidden, false)) +
                   shown_.boxes.size());
    auto box = shown_.boxes.begin();
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (box != shown_.boxes.end() && (*box)->first == part) add_instance(**box++);
      if (!shown_.hidden[part] && !elsewhere.contains(part)) add(part);
    }
    for (const auto& [from, to, first, text] : shown_.gaps)
      add_lead(
          {first, 0, from, to, Lead::Of::Ellipsis, &no_type, network_.domains[from], "", {text}});
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (network_.type(part).wiring == Wiring::Linking && !shown_.hidden[part]) couple(part);
    }
    for (const std::size_t k : by_precedence()) reach(k);
    for (const PartId part : amplifiers_) {
      const auto [place, added] =
          places_.emplace(sets_.find_set(network_.port(part, 1).first), result_.subnetworks.size());
      if (added) result_.subnetworks.emplace_back();
      add_amplifier(part, result_.subnetworks[place->second]);
    }
    for (std::size_t k = 1; k < result_.subnetworks.size(); ++k)
      face(result_.subnetworks[k - 1], result_.subnetworks[k]);
    std::ranges::copy(shown_.captions, std::back_inserter(result_.captions));
    return std::move(result_);
  }

 private:
  void join(NodeId a, NodeId b) {
    if (a != ground && b != ground) sets_.union_set(a, b);
  }
  std::size_t group(const Lead& lead) { return sets_.find_set(std::max(lead.a, lead.b)); }

  void caption(std::string_view name, const std::string& what) {
    result_.captions.push_back(shortened(name) + ": " + what);
  }

  /// What a constraint says, if that fits a line.
  [[nodiscard]] std::string equation_of(PartId part) const {
    if (!network_.type(part).is(Behaviour::Constraint) || !network_.outline) return {};
    const auto found = network_.outline->definitions.find(part);
    const bool fits = found != network_.outline->definitions.end() && found->second.size() <= 72;
    return fits ? ", " + found->second : "";
  }

  void add_lead(Lead lead) {
    join(lead.a, lead.b);
    for (const Lead::Pin& pin : lead.pins) join(lead.a, pin.node);
    leads_.push_back(std::move(lead));
  }

  /// The leads from `first` on are of one part or instance.
  void couple_from(std::size_t first) {
    if (leads_.size() < first + 2) return;
    Coupling coupling{{}, leads_[first].name, leads_[first].label};
    for (std::size_t k = first; k < leads_.size(); ++k) {
      coupling.leads.push_back(k);
      leads_[k].coupling = result_.couplings.size();
    }
    result_.couplings.push_back(std::move(coupling));
  }

  void add(PartId part) {
    const ComponentType& type = network_.type(part);
    const std::string name(network_.part_names[part]);
    if (type.wiring == Wiring::Named || type.wiring == Wiring::Linking || type.is(Behaviour::Body))
      return;
    if (type.wiring == Wiring::Derived || type.is(Behaviour::StartHold) ||
        (type.is(Behaviour::Hold) && network_.constant(part, "voltage")))
      return caption(name, std::string(type.tag) + equation_of(part));
    if (type.is(Behaviour::Transistor))
      return add_lead(transistor_lead(network_, part, shown_.shown_as));
    if (type.is(Behaviour::Amplifier)) {
      const auto [out, reference] = network_.port(part, 1);
      if (reference == ground && out != ground) {
        join(network_.port(part, 0).first, out);
        join(network_.port(part, 0).second, out);
        amplifiers_.push_back(part);
        return;
      }
    }
    const std::size_t first = leads_.size();
    for (std::uint32_t port = 0; port < type.ports.size(); ++port) {
      const NodeId a = shown_.shown_as[network_.port(part, port).first];
      const NodeId b = shown_.shown_as[network_.port(part, port).second];
      if (a == b) {
        caption(name, fmt::format("{}, with both ends of a port on node {}", type.tag,
                                  shortened(network_.node_names[a])));
        continue;
      }
      add_lead({part, port, a, b, Lead::Of::Part, &type,
                network_.signature(part).ports[port].domain, name,
                label_of(network_, part, look_.symbols)});
    }
    couple_from(first);
  }

  /// A port on ground goes with the domain of the port before it.
  [[nodiscard]] std::map<Domain, std::vector<Lead::Pin>> pins_of(
      const Outline::Instance& instance) const {
    std::map<Domain, std::vector<Lead::Pin>> sides;
    std::vector<Lead::Pin> waiting;
    std::optional<Domain> domain;
    for (const auto& [port, outside] : instance.ports) {
      const auto node = network_.node_names.find(outside);
      if (!node) continue;
      waiting.push_back({shortened(port, 16), *node});
      if (*node != ground) domain = network_.domains[*node];
      if (domain) std::ranges::move(std::exchange(waiting, {}), std::back_inserter(sides[*domain]));
    }
    return sides;
  }

  [[nodiscard]] bool is_earthed(const Outline::Instance& instance, Domain domain) const {
    for (PartId part = instance.first; part < instance.end; ++part) {
      const auto& ports = network_.signature(part).ports;
      for (std::size_t k = 0; k < ports.size(); ++k) {
        const auto [a, b] = network_.port(part, k);
        if (!ports[k].linked && ports[k].domain == domain && std::min(a, b) == ground) return true;
      }
    }
    return false;
  }

  /// It has a lead in each domain of its ports.
  void add_instance(const Outline::Instance& instance) {
    const std::size_t first = leads_.size();
    auto sides = pins_of(instance);
    for (auto& [domain, pins] : sides) {
      Lead lead{instance.first,
                0,
                ground,
                ground,
                Lead::Of::Instance,
                &no_type,
                domain,
                instance.name,
                {shortened(instance.name), shortened(instance.subcircuit)}};
      const auto live =
          std::ranges::count_if(pins, [](const Lead::Pin& pin) { return pin.node != ground; });
      const NodeId last = std::ranges::max(pins, {}, &Lead::Pin::node).node;
      if (live == 1) {
        (pins[0].node == ground ? lead.b : lead.a) = last;
      } else if (pins.size() == 2 && pins[0].node != pins[1].node) {
        lead.a = pins[0].node;
        lead.b = pins[1].node;
        lead.earthed = sides.size() == 1 && !has_position(domain) && is_earthed(instance, domain);
      } else {
        lead.a = last;
        lead.pins = std::move(pins);
      }
      add_lead(std::move(lead));
    }
    if (leads_.size() == first) caption(instance.name, shortened(instance.subcircuit));
    couple_from(first);
  }

  /// Beside a box with pins, an amplifier is such a box too.
  void add_amplifier(PartId part, Subnetwork& subnetwork) {
    if (std::ranges::all_of(subnetwork.leads,
                            [&](std::size_t k) { return leads_[k].pins.empty(); }))
      return subnetwork.amplifiers.push_back(part);
    const auto [plus, minus] = network_.port(part, 0);
    const NodeId out = network_.port(part, 1).first;
    const std::string name(network_.part_names[part]);
    subnetwork.leads.push_back(leads_.size());
    leads_.push_back({part,
                      0,
                      out,
                      ground,
                      Lead::Of::Part,
                      &network_.type(part),
                      network_.domains[out],
                      name,
                      {shortened(name), std::string(network_.type(part).tag)},
                      {},
                      {{"+", plus}, {"−", minus}, {"out", out}}});
  }

  /// Coils that are coupled, directly or through others, share a core.
  void couple(PartId part) {
    const auto label = label_of(network_, part, look_.symbols);
    const std::string factor = label.size() > 1 ? "k = " + label[1] : "";
    const std::string text =
        fmt::format("{}: couples {} and {}{}{}", label[0],
                    shortened(network_.part_names[network_.port(part, 0).first]),
                    shortened(network_.part_names[network_.port(part, 1).first]),
                    factor.empty() ? "" : ", ", factor);
    Coupling core{{}, std::string(network_.part_names[part]), {label[0]}};
    if (!factor.empty()) core.label.push_back(factor);
    for (const std::size_t port : {0, 1}) {
      const auto coil = std::ranges::find_if(leads_, [&](const Lead& lead) {
        return lead.of == Lead::Of::Part && lead.part == network_.port(part, port).first;
      });
      if (coil == leads_.end()) return result_.captions.push_back(text);
      core.leads.push_back(static_cast<std::size_t>(coil - leads_.begin()));
    }
    for (const std::size_t k : std::vector(core.leads)) {
      const auto earlier = leads_[k].coupling;
      if (!earlier) continue;
      const Coupling old = std::exchange(result_.couplings[*earlier], {});
      std::ranges::copy(old.leads, std::back_inserter(core.leads));
      std::ranges::copy(old.captions, std::back_inserter(core.captions));
      const bool same = !core.label.empty() &&
                        (old.leads.empty() || (!old.label.empty() && old.label.back() == factor));
      core.label = same ? std::vector{factor} : std::vector<std::string>();
    }
    core.captions.push_back(text);
    const std::set<std::size_t> coils(core.leads.begin(), core.leads.end());
    core.leads.assign(coils.begin(), coils.end());
    for (const std::size_t k : coils) leads_[k].coupling = result_.couplings.size();
    result_.couplings.push_back(std::move(core));
  }

  /// Stages start from their sources. One that is alone only controls others, and comes last. A
  /// controlled source counts if it is an amplifier's output: across a stage that has no other.
  std::vector<std::size_t> by_precedence() {
    std::map<std::size_t, int> sizes;
    for (const Lead& lead : leads_) ++sizes[group(lead)];
    for (const PartId part : amplifiers_) ++sizes[sets_.find_set(network_.port(part, 1).first)];
    std::vector<std::size_t> order(leads_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto independent = [&](const Lead& lead) {
      return lead.type->is_source() && !is_controlled(network_, lead.part);
    };
    std::set<std::size_t> driven;
    for (const Lead& lead : leads_) {
      if (independent(lead)) driven.insert(group(lead));
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t k) {
      const Lead& lead = leads_[k];
      const bool amplifies =
          lead.type->is(Behaviour::AcrossSource) && !driven.contains(group(lead));
      return std::pair(sizes[group(lead)] == 1, !independent(lead) && !amplifies);
    });
    return order;
  }

  /// Starts the stage that this lead drives, unless it has one, and then those that it leads to.
  void reach(std::size_t first) {
    if (places_.contains(group(leads_[first]))) return;
    gather_secondaries(leads_[first]);
    const std::size_t own = group(leads_[first]);
    places_.emplace(own, result_.subnetworks.size());
    Subnetwork subnetwork{{first}, {}, traits(leads_[first].domain).drawn == Drawn::AsCircuit};
    for (std::size_t k = 0; k < leads_.size(); ++k) {
      if (k != first && group(leads_[k]) == own) subnetwork.leads.push_back(k);
    }
    result_.subnetworks.push_back(subnetwork);
    // A load is mostly written last, and should come next.
    for (auto k = subnetwork.leads.rbegin(); k != subnetwork.leads.rend(); ++k) {
      if (const auto coupling = leads_[*k].coupling) {
        for (const std::size_t other : result_.couplings[*coupling].leads) reach(other);
      }
    }
  }

  /// Once a core has its primary, the circuits of its other coils are one stage.
  void gather_secondaries(const Lead& coil) {
    if (!coil.coupling || result_.couplings[*coil.coupling].is_one_part()) return;
    const auto& coils = result_.couplings[*coil.coupling].leads;
    const auto placed = [&](std::size_t k) { return places_.contains(group(leads_[k])); };
    if (std::ranges::none_of(coils, placed)) return;
    for (const std::size_t k : coils) {
      if (!placed(k)) sets_.union_set(group(coil), group(leads_[k]));
    }
  }

  void face(Subnetwork& before, Subnetwork& after) const {
    if (before.leads.empty() || after.leads.empty()) return;
    const auto coupling = leads_[after.leads[0]].coupling;
    if (!coupling || (!before.entry.empty() && leads_[before.entry[0]].coupling == coupling))
      return;
    const auto coupled = [&](std::size_t k) { return leads_[k].coupling == coupling; };
    std::ranges::copy_if(before.leads, std::back_inserter(before.exit), coupled);
    if (!before.exit.empty())
      std::ranges::copy_if(after.leads, std::back_inserter(after.entry), coupled);
  }

  const Network& network_;
  const Look& look_;
  Abridgement shown_;
  boost::disjoint_sets_with_storage<> sets_;
  Subnetworks result_;
  std::vector<Lead>& leads_ = result_.leads;
  std::vector<PartId> amplifiers_;
  std::map<std::size_t, std::size_t> places_;  // of each group, among the stages
};

}  // namespace

Subnetworks cut_into_stages(const Network& network, const Look& look,
                            const std::set<PartId>& elsewhere) {
  return Cutter(network, look).run(elsewhere);
}

std::vector<NodeId> line_up(NodeId first, const std::vector<std::pair<NodeId, NodeId>>& joins) {
  std::vector<NodeId> order;
  const auto visit = [&](const auto& self, NodeId node) -> void {
    if (std::ranges::count(order, node) > 0) return;
    order.push_back(node);
    for (const auto& [a, b] : joins) {
      if (a == node || b == node) self(self, a == node ? b : a);
    }
  };
  visit(visit, first);
  for (const auto& join : joins) visit(visit, join.first);

  std::vector<long> places(1 + std::size_t{std::ranges::max(order)});
  const auto length = [&](const std::vector<NodeId>& nodes) {
    for (std::size_t k = 0; k < nodes.size(); ++k) places[nodes[k]] = static_cast<long>(k);
    long sum = 0;
    for (const auto& [a, b] : joins) sum += std::abs(places[a] - places[b]);
    return sum;
  };
  // Each node is tried at the places near its own, for as long as that shortens the joins.
  for (long best = length(order), before = -1; best != before;) {
    before = best;
    for (long from = 1; from < std::ssize(order); ++from) {
      for (long to = std::max(1L, from - 8); to < std::min(std::ssize(order), from + 9); ++to) {
        std::vector<NodeId> tried = order;
        tried.erase(tried.begin() + from);
        tried.insert(tried.begin() + to, order[static_cast<std::size_t>(from)]);
        if (const long now = length(tried); now < best) {
          best = now;
          order = std::move(tried);
        }
      }
    }
  }
  return order;
}

}  // namespace galvo::drawing
