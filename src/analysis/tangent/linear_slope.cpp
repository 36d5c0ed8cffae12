#include "analysis/tangent/linear_slope.hpp"

#include <map>

#include "base/dual.hpp"

namespace galvo {
namespace {

/// The transfers of the neighbours in one value, which are assembled as they are needed.
class NeighbourTransfers {
 public:
  NeighbourTransfers(const Dae& dae, Neighbours neighbours, std::size_t value, Assembler assembler)
      : dae_(dae),
        neighbours_(std::move(neighbours)),
        value_(value),
        assembler_(std::move(assembler)) {}

  /// The derivative of the gain of transfer k.
  std::complex<double> slope(std::size_t k, std::complex<double> s) {
    const auto read = [&](double change) {
      const Known& side = at(change);
      const std::complex<double> gain = side.transfers[k].gain(s);
      return TermSample{side.neighbour.change, {gain.real(), gain.imag()}};
    };
    const std::vector<double> parts = differentiate_terms(read, neighbours_.values[value_]).slopes;
    return {parts[0], parts[1]};
  }

 private:
  struct Known {
    Neighbour neighbour;
    std::vector<Transfer> transfers;
    std::exception_ptr failure;
  };

  const Known& at(double change) {
    const auto [entry, added] = known_.try_emplace(change);
    Known& side = entry->second;
    try {
      if (added) side.neighbour = neighbours_.at(value_, change);
      if (added)
        side.transfers = assemble_like(dae_, *side.neighbour.network, assembler_).transfers;
    } catch (...) {
      side.failure = std::current_exception();
    }
    if (side.failure) std::rethrow_exception(side.failure);
    return side;
  }

  const Dae& dae_;
  Neighbours neighbours_;
  std::size_t value_;
  Assembler assembler_;
  std::map<double, Known> known_;  // by the change
};

/// `others` is null if the value is in no `laplace`.
std::vector<Transfer> transfer_slopes(const Dae& dae, const DaeSlope& slope,
                                      const std::shared_ptr<NeighbourTransfers>& others) {
  std::vector<Transfer> slopes;
  for (std::size_t k = 0; k < dae.transfers.size(); ++k) {
    const Transfer& own = dae.transfers[k];
    if (const double change = slope.transfer_delays[k]; change != 0) {
      // The gain of a delay is a function of s times its time.
      slopes.push_back({own.row,
                        own.column,
                        [&own, change](std::complex<double> s) {
                          return own.slope(s) * s * (change / own.delay);
                        },
                        {},
                        own.delay});
    } else if (own.delay == 0 && others) {
      slopes.push_back({own.row, own.column,
                        [others, k](std::complex<double> s) { return others->slope(k, s); }});
    }
  }
  return slopes;
}

std::vector<double> density_slopes(const Dae& dae, const Equilibrium& point,
                                   std::span<const double> change, DaeSlope& slope) {
  std::vector<double> rows(dae.noise.terms.size() + 1);
  slope.noise_densities.add_values(point.y.data(), point.context(), slope.modes(), rows.data());
  if (!change.empty()) {
    MapRun densities(dae.noise.densities);
    densities.linearise(point.y.data(), point.context());
    add_product<double>(dae.noise.densities.stamps, change.data(), rows.data());
    add_product<double>(densities.jacobian(), change.data(), rows.data());
  }
  rows.erase(rows.begin());
  return rows;
}

}  // namespace

std::vector<std::complex<double>> LinearSlope::upset(
    std::complex<double> s, const std::vector<std::complex<double>>& x) const {
  std::vector<std::complex<double>> sum(x.size());
  add_product<std::complex<double>>(storage, x.data(), sum.data());
  for (auto& each : sum) each *= s;
  add_product<std::complex<double>>(jacobian, x.data(), sum.data());
  for (const Transfer& each : transfers) sum[each.row] += each.gain(s) * x[each.column];
  for (auto& each : sum) each = -each;
  sum[0] = 0;
  return sum;
}

std::vector<LinearSlope> linear_slopes(System& system, const Equilibrium& point,
                                       const Neighbours& neighbours, const Assembler& assembler) {
  const Dae& dae = system.dae;
  std::optional<SteadyTangent> steady;
  if (!system.linear || !dae.probes.linear() || dae.noise.reads_unknowns())
    steady.emplace(system, point);
  std::vector<LinearSlope> all;
  all.reserve(neighbours.count());
  for (std::size_t k = 0; k < neighbours.count(); ++k) {
    std::deque<DaeSlope> only;
    DaeSlope& slope = add_slope_of(dae, neighbours, k, only, assembler);
    slope.enter(point.context());
    // A term that is zero may make a linear model nonlinear, whose point would then matter.
    if (!steady && !(slope.equations.terms.linear() && slope.probes.terms.linear() &&
                     slope.noise_densities.is_load()))
      throw NoDerivative{};
    const std::vector<double> change = steady ? steady->change(slope) : std::vector<double>();
    const auto others = neighbours.values[k].is_plain || dae.transfers.empty()
                            ? nullptr
                            : std::make_shared<NeighbourTransfers>(dae, neighbours, k, assembler);
    all.push_back({jacobian_slope(dae.equations, point, change, slope.equations, slope),
                   slope.equations.terms.rate_stamps,
                   jacobian_slope(dae.probes, point, change, slope.probes, slope),
                   transfer_slopes(dae, slope, others), density_slopes(dae, point, change, slope)});
  }
  return all;
}

}  // namespace galvo
