#include "analysis/noise/adjoint.hpp"

#include "base/dual.hpp"

namespace galvo {
namespace {

void add_transposed(std::span<const Stamp> stamps, std::vector<Stamp>& to) {
  for (const Stamp& stamp : stamps) to.push_back({stamp.column, stamp.row, stamp.value});
}

/// What one of the outputs reads is what the input drives.
void add_drive(std::span<const Stamp> outputs, std::size_t output, std::uint32_t input,
               std::vector<Stamp>& to) {
  for (const Stamp& stamp : outputs) {
    if (stamp.row.plus == output + 1) to.push_back({stamp.column, {input}, -stamp.value});
  }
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
  add_drive(outputs.map().stamps, output, dae.input, stamps);
  add_drive(outputs.jacobian(), output, dae.input, stamps);
  for (std::uint32_t k = 0; k < inputs.size(); ++k) {
    for (const Pair rows : inputs[k]) dae.probes.stamps.push_back({{k + 1}, rows, 1});
  }
  return dae;
}

}  // namespace

Adjoint::Adjoint(const System& system, const MapRun& outputs, std::size_t output,
                 std::span<const Combination> inputs)
    : output_(output),
      dae_(transposed(system, outputs, output, inputs)),
      system_(dae_),
      model_(system_, dae_.start.data(), {}, inputs.size()) {}

LinearSlope Adjoint::transposed_slope(const LinearSlope& slope) const {
  LinearSlope result{.transfers = slope.transfers};
  add_transposed(slope.jacobian, result.jacobian);
  add_transposed(slope.storage, result.storage);
  add_drive(slope.probes, output_, dae_.input, result.jacobian);
  for (Transfer& each : result.transfers) std::swap(each.row, each.column);
  return result;
}

std::vector<std::vector<std::complex<double>>> Adjoint::with_slopes(
    std::complex<double> s, std::span<const LinearSlope> slopes) {
  if (!model_.factor(s)) throw NoDerivative{};
  std::vector<std::vector<std::complex<double>>> all;
  const auto add_answer = [&](const std::vector<std::complex<double>>& right) {
    auto solution = model_.solve(s, right);
    if (!solution) throw NoDerivative{};
    all.push_back(model_.outputs_of(solution->x, solution->tail));
    return std::move(solution->x);
  };
  std::vector<std::complex<double>> drive(dae_.size());
  drive[dae_.input] = 1;
  const std::vector<std::complex<double>> x = add_answer(drive);
  for (const LinearSlope& slope : slopes) add_answer(slope.upset(s, x));
  return all;
}

}  // namespace galvo
