#include "solver/steady/gmin_stepping.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/sparse_lu.hpp"
#include "solver/events/discrete_state.hpp"

namespace galvo {
namespace {

constexpr double most_volts = 1e7;
/// In siemens. The last is well below the leak of a junction.
constexpr double first_conductance = 1;
constexpr double last_conductance = 1e-14;
/// From one conductance to the next. Where Newton's method fails, its root is tried.
constexpr double greatest_ratio = 10;
constexpr double least_ratio = 1.01;
constexpr int most_steps = 200;
constexpr int most_iterations = 60;
/// Newton's method ends when no voltage moves by more than this share, or this many volts.
constexpr double settled_voltage = 1e-6;

/// Two searches have found one point if they differ by less than this share, or this many volts.
constexpr double same_voltage = 1e-4;
/// In kelvin, for a thermal node that is given none. No junction's law holds at zero.
constexpr double usual_warmth = 300.15;

bool has_junctions(const System& system) {
  return std::ranges::any_of(system.dae.equations.batches, [](const Batch& batch) {
    return batch.kernel->tangent.junctions() > 0;
  });
}

bool is_node_of(const Unknown& what, Dimension dimension) {
  return what.of == Unknown::Of::Node && what.kind() != 0 &&
         quantity(what.domain, what.variable).dimension == dimension;
}

bool is_node_voltage(const Unknown& what) { return is_node_of(what, si::volt); }

/// Each voltage is tied to zero, and each temperature to the one that it starts at,
/// so that a part's own heat comes on by degrees too.
class ShuntedCircuit {
 public:
  explicit ShuntedCircuit(System& system) : system_(system), lu_(system.pattern) {
    const Pattern& pattern = system.pattern;
    for (int column = 1; column < pattern.size(); ++column) {
      for (int entry = pattern.starts[column]; entry < pattern.starts[column + 1]; ++entry) {
        if (pattern.rows[entry] != column) continue;
        const double given = system.dae.start[column];
        if (is_node_voltage(system.dae.unknowns[column])) shunts_.push_back({column, entry, 0});
        if (is_node_of(system.dae.unknowns[column], si::kelvin))
          shunts_.push_back({column, entry, given > 0 ? given : usual_warmth});
      }
    }
  }

  [[nodiscard]] Equilibrium start() const {
    std::vector<double> y = system_.dae.start;
    std::ranges::replace_if(y, [](double each) { return !std::isfinite(each); }, 0);
    for (const Shunt& shunt : shunts_) {
      if (shunt.level != 0) y[shunt.node] = shunt.level;
    }
    y = nudged(y, y);  // a maker's law such as v / abs(v) has no value at zero
    return {.y = y, .modes = modes_at(system_.dae, y)};
  }

  /// False if Newton's method does not converge from `state`.
  bool solve(Equilibrium& state, double conductance) {
    std::vector<double>& y = state.y;
    system_.equations.linearise(y.data(), state.context());
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      // A trace of the stores keeps what nothing else decides where it is.
      auto matrix = system_.matrix(DoubleDouble(last_conductance));
      std::vector<DoubleDouble> change(y.size());
      system_.equations.add_values(y.data(), change.data());
      for (const auto& [node, entry, level] : shunts_) {
        matrix[entry] += conductance;
        change[node] += conductance * (y[node] - level);
      }
      if (!lu_.factor(matrix)) return false;
      lu_.solve(change);
      for (std::size_t k = 1; k < y.size(); ++k) y[k] -= static_cast<double>(change[k]);
      if (!std::ranges::all_of(y, [](double each) { return std::isfinite(each); })) return false;
      const std::vector<double> before =
          std::exchange(state.modes, modes_at(system_.dae, y, state.modes));
      const JunctionMoves moves = system_.equations.linearise_limited(y.data(), state.context());
      const auto is_still = [&](const auto& shunt) {
        return magnitude(change[shunt.node]) < settled_voltage * (1 + std::abs(y[shunt.node]));
      };
      if (before == state.modes && moves.from_last_point < 1 &&
          std::ranges::all_of(shunts_, is_still))
        return true;
    }
    return false;
  }

 private:
  struct Shunt {
    int node;   // its unknown
    int entry;  // on the diagonal
    double level;
  };

  System& system_;
  SparseLu<DoubleDouble> lu_;
  std::vector<Shunt> shunts_;
};

}  // namespace

std::size_t find_beyond_junctions(const System& system, std::span<const double> y) {
  for (std::size_t k = 1; k < y.size(); ++k) {
    if (!(std::abs(y[k]) < most_volts) && is_node_voltage(system.dae.unknowns[k]))
      return has_junctions(system) ? k : 0;
  }
  return 0;
}

bool has_run_away(const System& system, const Equilibrium& state) {
  for (std::size_t k = 1; k < state.drift.size(); ++k) {
    if (state.drift[k] != 0 && is_node_voltage(system.dae.unknowns[k])) return true;
  }
  return find_beyond_junctions(system, state.y) != 0;
}

bool is_same_bias(const System& system, const Equilibrium& a, const Equilibrium& b) {
  for (std::size_t k = 1; k < a.y.size(); ++k) {
    if (!(std::abs(a.y[k] - b.y[k]) < same_voltage * (1 + std::abs(a.y[k]))) &&
        is_node_voltage(system.dae.unknowns[k]))
      return false;
  }
  return true;
}

std::optional<Equilibrium> step_gmin(System& system) {
  if (!has_junctions(system)) return std::nullopt;
  ShuntedCircuit circuit(system);
  Equilibrium state = circuit.start();
  double conductance = first_conductance;
  if (!circuit.solve(state, conductance)) return std::nullopt;
  double ratio = greatest_ratio;
  for (int step = 0; step < most_steps && ratio > least_ratio; ++step) {
    Equilibrium trial = state;
    // Too long a step may land on a branch where junctions carry megavolts.
    if (!circuit.solve(trial, conductance / ratio) || find_beyond_junctions(system, trial.y) != 0) {
      ratio = std::sqrt(ratio);
      continue;
    }
    state = std::move(trial);
    conductance /= ratio;
    if (conductance <= last_conductance) return state;
    ratio = std::min(ratio * ratio, greatest_ratio);
  }
  return std::nullopt;
}

}  // namespace galvo
