#include "solver/integrate/energy_meter.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <utility>

namespace galvo {

EnergyMeter::EnergyMeter(const Dae& dae, Integrator& run, std::span<const double> before,
                         double surplus)
    : run_(run), energy_(dae.energy) {
  measure(before.data(), 0);
  const double initial = values_[total::stored + 1] + surplus;
  measure(run.state().data(), 0);
  balance_.initial = balance_.final = std::isfinite(initial) ? initial : values_[total::stored + 1];
  cross();
}

void EnergyMeter::measure(const double* y, double elapsed) {
  energy_.evaluate(y, run_.context(elapsed), values_);
}

void EnergyMeter::publish() {
  balance_.final = values_[total::stored + 1];
  total::publish(run_.modes(), values_, balance_.dissipated, balance_.supplied);
}

void EnergyMeter::advance_to(double elapsed) {
  if (std::exchange(step_, run_.steps()) != run_.steps() || run_.to() == 0) elapsed_ = run_.from();
  const double half = (elapsed - elapsed_) / 2;
  if (half == 0) return;
  const auto add = [&](const auto& places, const auto& weights) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      for (const double side : {1, -1}) {
        const double at = elapsed_ + half * (1 + side * places[k]);
        measure(run_.sample(at).data(), at);
        balance_.dissipated += half * weights[k] * values_[total::loss_rate + 1];
        balance_.supplied += half * weights[k] * values_[total::supply_rate + 1];
        if (places[k] == 0) break;
      }
    }
  };
  using boost::math::quadrature::gauss;
  if (run_.pieces() > 1) {
    add(gauss<double, 7>::abscissa(), gauss<double, 7>::weights());
  } else {
    add(std::array{0.0, std::sqrt(0.6)}, std::array{8.0 / 9, 5.0 / 9});
  }
  elapsed_ = elapsed;
  measure(run_.sample(elapsed).data(), elapsed);
  publish();
}

void EnergyMeter::cross() {
  const auto y = run_.state();
  energy_.linearise(y.data(), run_.context(0));
  std::array<double, 4> work{};
  add_product<double>(energy_.map().stamps, run_.impulse_areas().data(), work.data());
  add_product<double>(energy_.jacobian(), run_.impulse_areas().data(), work.data());
  measure(y.data(), 0);
  const double gain = values_[total::stored + 1] - balance_.final;
  // A store that is switched to a larger value takes its energy from whatever switched it.
  const double supplied = std::max(work[total::supply_rate + 1], gain);
  balance_.supplied += supplied;
  balance_.dissipated += supplied - gain;
  publish();
}

double EnergyMeter::scale(std::span<const double> sizes) {
  energy_.linearise(run_.state().data(), run_.context(run_.to()));
  double sum = std::abs(balance_.initial) + std::abs(balance_.supplied) + std::abs(balance_.final);
  for (const auto* stamps : {&energy_.map().stamps, &energy_.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      if (stamp.row.plus == total::stored + 1)
        sum += std::abs(stamp.value) * sizes[stamp.column.plus];
    }
  }
  return sum;
}

}  // namespace galvo
