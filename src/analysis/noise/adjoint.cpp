#include "analysis/noise/adjoint.hpp"

namespace galvo {
namespace {

void add_transposed(std::span<const Stamp> stamps, std::vector<Stamp>& to) {
  for (const Stamp& stamp : stamps) to.push_back({stamp.column, stamp.row, stamp.value});
}

Dae transposed(const System& system, const MapRun& outputs, std::size_t output,
               std::span<const Combination> inputs) {
  const Dae& original = system.dae;
  Dae dae{.labels = original.labels, .unknowns = original.unknowns};
  dae.input = static_cast<std::uint32_t>(dae.size());
  dae.unknowns.emplace_back();
  dae.first_watched = dae.size();
  dae.start.resize(dae.size());
  auto& stamps = dae.equations.stamps;
  add_transposed(original.equations.stamps, stamps);
  add_transposed(system.equations.jacobian(), stamps);
  add_transposed(original.equations.rate_stamps, dae.equations.rate_stamps);
  dae.transfers = original.transfers;
  for (Transfer& each : dae.transfers) std::swap(each.row, each.column);
  stamps.push_back({{dae.input}, {dae.input}, 1});
  for (const auto* slopes : {&outputs.map().stamps, &outputs.jacobian()}) {
    for (const Stamp& slope : *slopes) {
      if (slope.row.plus == output + 1) stamps.push_back({slope.column, {dae.input}, -slope.value});
    }
  }
  for (std::uint32_t k = 0; k < inputs.size(); ++k) {
    for (const Pair rows : inputs[k]) dae.probes.stamps.push_back({{k + 1}, rows, 1});
  }
  return dae;
}

}  // namespace

Adjoint::Adjoint(const System& system, const MapRun& outputs, std::size_t output,
                 std::span<const Combination> inputs)
    : dae_(transposed(system, outputs, output, inputs)),
      system_(dae_),
      model_(system_, dae_.start.data(), {}, inputs.size()) {}

}  // namespace galvo
