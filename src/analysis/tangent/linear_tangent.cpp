#include "analysis/tangent/linear_tangent.hpp"

#include <numbers>
#include <numeric>

#include "analysis/linear/linearisation.hpp"
#include "base/dual.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;
using Phasor = std::vector<Complex>;

SmallSignal::Solution solved(SmallSignal& model, Complex s, const Phasor& right) {
  auto solution = model.solve(s, right);
  if (!solution) throw NoDerivative{};
  return std::move(*solution);
}

/// By each value. @throws NoDerivative if one decides which sources have amplitudes.
Phasor amplitude_slopes(const Network& network, PartId source, const AcOptions& options,
                        const Neighbours& neighbours) {
  Phasor slopes(neighbours.count());
  const std::vector<PartId> drives = own_drives(network, options);
  for (const Complex axis : {Complex(1), Complex(0, 1)}) {
    const std::vector<double> along = neighbours.slopes([&](const Network& side) {
      if (own_drives(side, options) != drives) throw NoDerivative{};
      return drives.empty() ? 0 : (ac_amplitude(side, source) / axis).real();
    });
    for (std::size_t k = 0; k < slopes.size(); ++k) slopes[k] += along[k] * axis;
  }
  return slopes;
}

}  // namespace

ResponseTangent::ResponseTangent(FrequencyResponse& response, const Network& network,
                                 const AcOptions& options, const Neighbours& neighbours)
    : response_(response), count_(neighbours.count()) {
  if (response.drives().empty()) throw NoDerivative{};
  const PartId seen_by =
      options.impedance ? driven_source(network, options.input, options.impedance) : absent;
  const Neighbours in_phasors = neighbours.edited([seen_by](std::shared_ptr<Network>& side) {
    const Phasors phasors(*side, seen_by);
    if (&phasors.network() != side.get()) side = std::make_shared<Network>(phasors.network());
  });
  for (auto& drive : response.drives()) {
    const PartId source = origin_of(drive.dae).options.input;
    drives_.push_back({linear_slopes(drive.system, drive.point, in_phasors),
                       amplitude_slopes(network, source, options, neighbours)});
  }
}

std::vector<Phasor> ResponseTangent::at(double frequency) {
  const Complex s(0, 2 * std::numbers::pi * frequency);
  const Phasors& phasors = response_.phasors();
  const auto& probes = phasors.network().probes;
  Phasor values(probes.size());
  std::vector<Phasor> slopes(probes.size(), Phasor(count_));
  for (std::size_t j = 0; j < drives_.size(); ++j) {
    auto& drive = response_.drives()[j];
    if (!drive.model.factor(s)) throw NoDerivative{};
    Phasor input(drive.model.size());
    input[drive.dae.input] = 1;
    const auto [x, tail] = solved(drive.model, s, input);
    const Phasor outputs = drive.model.outputs_of(x, tail);
    for (std::size_t i = 0; i < probes.size(); ++i) values[i] += drive.amplitude * outputs[i + 1];
    for (std::size_t k = 0; k < count_; ++k) {
      const LinearSlope& terms = drives_[j].terms[k];
      const auto change = solved(drive.model, s, terms.upset(s, x));
      Phasor gains = drive.model.outputs_of(change.x, change.tail);
      add_product<Complex>(terms.probes, x.data(), gains.data());
      for (std::size_t i = 0; i < probes.size(); ++i)
        slopes[i][k] += drive.amplitude * gains[i + 1] + drives_[j].amplitudes[k] * outputs[i + 1];
    }
  }
  for (std::size_t i = 0; i < phasors.size(); ++i) {
    for (std::size_t k = 0; k < count_; ++k) {
      if (const auto below = phasors.denominator(i)) {
        slopes[i][k] =
            (slopes[i][k] - values[i] / values[*below] * slopes[*below][k]) / values[*below];
      }
      slopes[i][k] /= probes[i].scale;
    }
  }
  slopes.resize(phasors.size());
  return slopes;
}

/// Just beside a pole, the answer to any load is its mode, times that load's share in the mode. So
/// the ratio of two answers is that of two shares, with no need of the left eigenvector.
std::vector<Phasor> pole_slopes(const Network& network, std::span<const Complex> poles,
                                const Neighbours& neighbours, const ProgressCallback& progress) {
  const Dae dae = assemble(network, {.reduce = !neighbours.at_zero()});
  System system(dae);
  std::vector<Diagnostic> repeated;
  const Equilibrium point = linearisation_point(system, progress, repeated, false);
  const std::vector<LinearSlope> terms = linear_slopes(system, point, neighbours);
  SmallSignal model(system, point.y.data(), point.context(), 0);
  std::vector<Phasor> slopes;
  for (const Complex pole : poles) {
    const Phasor shape = model.shape(pole);
    const Complex beside = pole * (1 + 1e-6);
    if (shape.empty() || !model.factor(beside)) throw NoDerivative{};
    // A second answer squares what little the other modes have in the first.
    const auto share_of = [&](const Phasor& load) {
      const Phasor answer = model.inverse_step(solved(model, beside, load).x);
      return std::inner_product(shape.begin(), shape.end(), answer.begin(), Complex(), std::plus(),
                                [](Complex a, Complex b) { return std::conj(a) * b; });
    };
    Phasor stored(shape.size());
    system.add_storage(shape.data(), stored.data());
    const Complex whole = share_of(stored);
    Phasor& own = slopes.emplace_back();
    for (const LinearSlope& each : terms) own.push_back(share_of(each.upset(pole, shape)) / whole);
  }
  return slopes;
}

}  // namespace galvo
