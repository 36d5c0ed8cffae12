#include "analysis/tangent/linear_tangent.hpp"

#include <numbers>
#include <numeric>

#include "analysis/linear/linearisation.hpp"
#include "analysis/tangent/steady_tangent.hpp"
#include "base/dual.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;
using Phasor = std::vector<Complex>;

/// Linearises one DAE for each value in turn.
class SlopeLineariser {
 public:
  SlopeLineariser(System& system, const Equilibrium& point) : system_(system), point_(point) {
    if (!system.linear || !system.dae.probes.linear()) steady_.emplace(system, point);
  }

  [[nodiscard]] LinearSlope operator()(const Twins& twins) {
    const Dae& dae = system_.dae;
    std::deque<DaeSlope> only;
    DaeSlope& slope = add_slope_of(dae, twins, only);
    slope.enter(point_.context());
    // A term that is zero may make a linear model nonlinear, whose point would then matter.
    if (!steady_ && !(slope.equations.is_linear() && slope.probes.is_linear()))
      throw NoDerivative{};
    const std::vector<double> change = steady_ ? steady_->change(slope) : std::vector<double>();
    return {jacobian_slope(system_, dae.equations, point_, change, slope.equations, slope),
            slope.equations.terms.rate_stamps,
            jacobian_slope(system_, dae.probes, point_, change, slope.probes, slope)};
  }

 private:
  System& system_;
  const Equilibrium& point_;
  std::optional<SteadyTangent> steady_;
};

/// -dA x
Phasor upset_of(const LinearSlope& slope, Complex s, const Phasor& x) {
  Phasor upset(x.size());
  add_product<Complex>(slope.storage, x.data(), upset.data());
  for (Complex& each : upset) each *= s;
  add_product<Complex>(slope.jacobian, x.data(), upset.data());
  for (Complex& each : upset) each = -each;
  upset[0] = 0;
  return upset;
}

SmallSignal::Solution solved(SmallSignal& model, Complex s, const Phasor& right) {
  auto solution = model.solve(s, right);
  if (!solution) throw NoDerivative{};
  return std::move(*solution);
}

std::shared_ptr<Network> with_phasors(std::shared_ptr<Network> network, PartId seen_by) {
  const Phasors phasors(*network, seen_by);
  if (&phasors.network() == network.get()) return network;
  return std::make_shared<Network>(phasors.network());
}

}  // namespace

ResponseTangent::ResponseTangent(FrequencyResponse& response, const Network& network,
                                 const AcOptions& options, const Neighbours& neighbours)
    : response_(response), count_(neighbours.count), drives_(response.drives().size()) {
  if (drives_.empty()) throw NoDerivative{};
  const PartId seen_by =
      options.impedance ? driven_source(network, options.input, options.impedance) : absent;
  const bool own_amplitudes = !own_drives(network, options).empty();
  std::deque<SlopeLineariser> linearisers;
  for (auto& drive : response.drives()) linearisers.emplace_back(drive.system, drive.point);
  for (std::size_t k = 0; k < count_; ++k) {
    Twins twins = neighbours.twins(k);
    if (own_drives(*twins.above, options) != own_drives(network, options)) throw NoDerivative{};
    twins.below = with_phasors(twins.below, seen_by);
    twins.above = with_phasors(twins.above, seen_by);
    for (std::size_t j = 0; j < drives_.size(); ++j) {
      const PartId source = origin_of(response.drives()[j].dae).options.input;
      const Complex rise = ac_amplitude(*twins.above, source) - ac_amplitude(*twins.below, source);
      drives_[j].terms.push_back(linearisers[j](twins));
      drives_[j].amplitudes.push_back(own_amplitudes ? rise / twins.span : 0.0);
    }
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
      const auto change = solved(drive.model, s, upset_of(terms, s, x));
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
  const Dae dae = assemble(network, {.reduce = !neighbours.at_zero});
  System system(dae);
  std::vector<Diagnostic> repeated;
  const Equilibrium point = linearisation_point(system, progress, repeated, false);
  SlopeLineariser linearise(system, point);
  std::vector<LinearSlope> terms;
  terms.reserve(neighbours.count);
  for (std::size_t k = 0; k < neighbours.count; ++k)
    terms.push_back(linearise(neighbours.twins(k)));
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
    for (const LinearSlope& each : terms)
      own.push_back(share_of(upset_of(each, pole, shape)) / whole);
  }
  return slopes;
}

}  // namespace galvo
