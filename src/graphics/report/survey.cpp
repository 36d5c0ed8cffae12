#include "graphics/report/survey.hpp"

#include <algorithm>

#include "analysis/analyses.hpp"
#include "base/spool.hpp"

namespace galvo::reporting {
namespace {

void add_probe(Network& network, Signal signal, bool integrated = false) {
  Expr value = network.read(signal);
  if (integrated) value = apply(Op::Integral, value, network.pool.constant(0));
  network.probes.push_back(
      {.column = {std::to_string(network.probes.size())}, .expression = value.id()});
}

/// The rest of what a part has taken, beyond what it stores, is a loss, or a source's work.
bool may_lose(const ComponentType& type, bool stores) {
  if (type.stores_and_loses() || type.is(Behaviour::Energy)) return true;
  return !stores && type.ports.size() == 1 && !type.is(Behaviour::Branch);
}

}  // namespace

Survey::Survey(const Network& model, TransientOptions options) {
  using enum Signal::Type;
  Network network = model;
  network.probes.clear();
  for (const auto total : {TotalStored, TotalSupplied, TotalDissipated})
    add_probe(network, {total});
  for (PartId part = 0; part < network.part_count(); ++part) {
    add_probe(network, {Stored, part});
    // A body only stores. Its power would be a sum of forces that may cancel but for rounding.
    const bool stores_only = network.type(part).is(Behaviour::Body);
    add_probe(network, stores_only ? Signal{Stored, part} : Signal{Power, part, absent},
              !stores_only);
  }
  for (NodeId node = 1; node < network.node_names.size(); ++node) {
    if (!has_position(network.domains[node])) continue;
    add_probe(network, {AcrossIntegral, node});
    motion.displacements[node];
  }
  // Many of these signals are zero but for rounding, so no error could be estimated against them.
  options.rtol = 1e-8;
  options.points = 1001;
  const TransientResult run = analysis::simulate(network, options);

  const std::size_t parts = 4;  // the first of their columns
  auto rows = std::make_shared<Spool>(parts);
  std::vector<double> first;
  std::vector<double> last;
  run.table.for_each_row([&](std::span<const double> row) {
    if (first.empty()) first.assign(row.begin(), row.end());
    last.assign(row.begin(), row.end());
    rows->append(row.first(parts));
    motion.times.push_back(row[0]);
    std::size_t column = parts + 2 * network.parts.size();
    for (auto& [node, values] : motion.displacements) values.push_back(row[column++]);
  });
  totals = Table({{"t", "s"}, {"stored", "J"}, {"supplied", "J"}, {"dissipated", "J"}}, rows);

  double largest = 0;
  double sum = 0;
  for (PartId part = 0; part < network.part_count(); ++part) {
    const std::size_t column = parts + 2 * std::size_t{part};
    const ProbeRange& range = run.ranges[column - 1];
    const double gain = last[column] - first[column];
    const double taken = last[column + 1] - first[column + 1] - gain;
    const std::string name = picture::shortened(network.part_names[part]);
    flows.push_back({name + (gain > 0 ? ", stored" : ", released"), gain});
    if (may_lose(network.type(part), range.maximum != 0 || range.minimum != 0) ||
        network.type(part).is(Behaviour::Amplifier))
      flows.push_back({name, taken});
    largest = std::max({largest, range.maximum - range.minimum, std::abs(taken)});
  }
  for (const auto& flow : flows) sum += flow.taken;
  flows.emplace_back("impacts, jumps and imposed changes", -sum);
  std::erase_if(flows, [&](const auto& flow) { return !(std::abs(flow.taken) > 1e-4 * largest); });
}

}  // namespace galvo::reporting
