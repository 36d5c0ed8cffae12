#include "lagrangian/start.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "expr/rewrite.hpp"
#include "expr/value_trace.hpp"
#include "lagrangian/origin.hpp"
#include "linalg/extrapolation.hpp"

namespace galvo {
namespace {

class Starter {
 public:
  Starter(const Elements& elements, Instances& instances, DaeBuilder& builder)
      : elements_(elements),
        instances_(instances),
        builder_(builder),
        dae_(builder.dae),
        network_(network_of(dae_)) {}

  /// Those of the parts whose laws read signals, or of the others. False if there are none.
  bool read_initial_values(bool controlled) {
    bool any = false;
    for (PartId part = 0; part < network_.part_count(); ++part) {
      if (elements_[part].controlled != controlled) continue;
      for (const auto& [quantity, value] : elements_[part].initial) read(part, quantity, value);
      any = any || !elements_[part].initial.empty();
    }
    return any;
  }

  /// Gives the nodes the stores' values along a spanning forest; conflicts are left to impulses.
  void set_nodes(const Graph& graph, const Coordinates& basis) {
    if (across_.empty() && network_.speeds.empty()) return;
    std::vector<double> potentials(network_.node_names.size());
    // Where no store decides a node, its own value is the first guess at it.
    for (const auto& [node, value] : network_.speeds) potentials[node] = node == ground ? 0 : value;
    const auto decides = [&](Branch branch) {
      return stores_across(branch) || sets_speed(branch) ||
             across_.contains({branch.part, branch.port});
    };
    graph.span(decides, [&](Branch branch, NodeId from, NodeId to) {
      const bool forward = network_.port(branch.part, branch.port).first == to;
      potentials[to] = traced(forward ? Op::Add : Op::Sub, potentials[from], given(branch));
    });
    basis.assign(potentials, dae_.start);
  }

  /// A law that reads a signal can be inverted only once that has its own start. Laws may read each
  /// other, as the ports of a field do, so they are inverted in turn until nothing changes. That is
  /// slow if they are tightly coupled, so each few sweeps are extrapolated to their limit.
  void settle_controlled(const Graph& graph, const Coordinates& basis) {
    constexpr int most_sweeps = 500;
    constexpr std::size_t cycle = 10;  // sweeps, which take in as many slow patterns of error
    constexpr double settled = 1e-10;  // as a share of the largest that a value has been
    std::vector<double> peaks(dae_.start.size());
    std::vector<std::vector<double>> sweeps;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      const std::vector<double> before = dae_.start;
      if (!read_initial_values(true)) return;
      set_nodes(graph, basis);
      bool moved = false;
      for (std::size_t k = 0; k < std::min(peaks.size(), before.size()); ++k) {
        peaks[k] = std::max(peaks[k], std::abs(dae_.start[k]));
        moved = moved || std::abs(dae_.start[k] - before[k]) > settled * peaks[k];
      }
      if (!moved) return;
      sweeps.push_back(dae_.start);
      if (sweeps.size() == cycle) dae_.start = extrapolated_limit(std::exchange(sweeps, {}));
    }
    PartId part = 0;
    while (!elements_[part].controlled || elements_[part].initial.empty()) ++part;
    throw InputError({network_.sources.diagnostic(
        Severity::Error, network_.span(part),
        "no start was found that fits the laws of the stores which read signals, such as " +
            network_.describe(part),
        "give each the initial value of the variable that its law is in")});
  }

  void set_momenta() {
    std::multimap<PartId, Instances::Reading> readings;
    for (const auto& reading : instances_.readings()) readings.emplace(reading.part, reading);
    for (PartId part = 0; part < network_.part_count(); ++part) {
      const ElementEquations& element = elements_[part];
      const bool conflict = conflicts(part);
      for (std::uint32_t z = 0; z < element.multiplier(); ++z) {
        const auto& coordinate = element.coordinates[z];
        if (coordinate.own_momentum) {
          const auto unknown = instances_.variable(part, z, Facet::Momentum).front().plus;
          dae_.start[unknown] = as_given(part, coordinate.momentum);
        } else if (coordinate.active && conflict) {
          Combination rows = instances_.variable(part, z, Facet::Rate);
          for (auto [at, end] = readings.equal_range(part); at != end; ++at) {
            if (across_coordinate(at->second.port) == z) rows.push_back({at->second.unknown});
          }
          const double impulse = surplus(part, coordinate.momentum);
          for (const Pair row : rows) dae_.start_impulses.push_back({row, impulse});
        }
      }
      if (conflict)
        dae_.start_surplus = traced(Op::Add, dae_.start_surplus, surplus(part, element.stored));
    }
  }

  void list_stores() {
    std::set<Combination> shared;  // by bodies and energies, of which the first stands for all
    for_each_branch(network_, [&](Branch branch) {
      const Tie tie = elements_.tie(branch);
      if (tie != Tie::Capacitive && tie != Tie::Inductive) return;
      const ElementEquations& element = elements_[branch.part];
      const bool in_charge = element.coordinates[through_coordinate(branch.port)].active;
      const bool in_rate = in_charge == (tie == Tie::Inductive);
      const std::uint32_t z =
          in_charge ? through_coordinate(branch.port) : across_coordinate(branch.port);
      Store store{branch.part,
                  instances_.variable(branch.part, z, in_rate ? Facet::Rate : Facet::Displacement)};
      store.initial = stores_across(branch) ? given(branch) : value_of(store.variable, dae_.start);
      if (network_.type(branch.part).wiring == Wiring::Derived &&
          !shared.insert(store.variable).second)
        return;
      store.port = branch.port;
      store.domain = network_.signature(branch.part).ports[branch.port].domain;
      store.quantity = static_cast<Variable>((in_charge ? 1 : 0) + (in_rate ? 0 : 2));
      dae_.stores.push_back(std::move(store));
    });
  }

 private:
  [[nodiscard]] bool stores_across(Branch branch) const {
    const ElementEquations& element = elements_[branch.part];
    return network_.type(branch.part).wiring != Wiring::Derived &&
           element.ties[branch.port] == Tie::Capacitive &&
           !element.coordinates[through_coordinate(branch.port)].active;
  }

  [[nodiscard]] double given(Branch branch) const {
    const auto found = across_.find({branch.part, branch.port});
    if (found != across_.end()) return found->second;
    const auto speed = [&](NodeId node) {
      return network_.speeds.contains(node) ? network_.speeds.at(node) : 0;
    };
    const auto [a, b] = network_.port(branch.part, branch.port);
    return traced(Op::Sub, speed(a), speed(b));
  }

  [[nodiscard]] bool sets_speed(Branch branch) const {
    return network_.type(branch.part).wiring == Wiring::Named &&
           network_.speeds.contains(network_.port(branch.part, 0).first);
  }

  bool conflicts(PartId part) {
    if (across_.empty() && network_.speeds.empty()) return false;
    for (std::uint32_t port = 0; port < elements_[part].ties.size(); ++port) {
      if (!stores_across({part, port})) continue;
      if (value_of(instances_.variable(part, across_coordinate(port), Facet::Rate), dae_.start) !=
          given({part, port}))
        return true;
    }
    return false;
  }

  /// An expression of the part, with the part's own initial values in place of the nodes'.
  double as_given(PartId part, Expr e) {
    return builder_.at_start(instances_.place(part, e, [&](Expr variable) {
      const Branch branch{part, variable.index() / (2 * facets)};
      const bool own = variable.index() % (2 * facets) == 0 &&
                       branch.port < elements_[part].ties.size() && stores_across(branch);
      return own ? builder_.pool.constant(given(branch)) : Expr();
    }));
  }

  double surplus(PartId part, Expr e) {
    return traced(Op::Sub, as_given(part, e), builder_.at_start(instances_.place(part, e)));
  }

  void read(PartId part, Expr quantity, Expr value) {
    const Expr variable = symbols_of(quantity, uses(Kind::Variable)).front();
    double result = builder_.at_start(instances_.place(part, value));
    if (quantity != variable) result = invert(part, quantity, result);
    Combination unknowns;
    instances_.variable(part, variable.index(), unknowns);
    if (variable.index() % (2 * facets) == 0) {
      across_[{part, variable.index() / (2 * facets)}] = result;
    } else {
      dae_.start[unknowns.front().plus] = result;
    }
  }

  double invert(PartId part, Expr quantity, double target) {
    const auto root = find_root([&](double x) {
      return builder_.at_start(instances_.place(part, quantity, [&](Expr) {
        return builder_.pool.constant(x);
      })) - target;
    });
    if (root) return *root;
    throw InputError({network_.sources.diagnostic(
        Severity::Error, network_.span(part),
        fmt::format("the law of {} never reaches its initial value of {:g}",
                    network_.describe(part), target),
        "start it at a value that the law can give")});
  }

  const Elements& elements_;
  Instances& instances_;
  DaeBuilder& builder_;
  Dae& dae_;
  const Network& network_;
  std::map<std::pair<PartId, std::uint32_t>, double> across_;  // by part and port
};

}  // namespace

std::optional<double> find_root(const std::function<double(double)>& f) {
  const double at_zero = f(0);
  if (at_zero == 0) return 0;
  for (int doubling = -200; doubling < 200; ++doubling) {
    for (const double sign : {1, -1}) {
      double outer = std::ldexp(sign, doubling);
      double inner = doubling == -200 ? 0 : outer / 2;
      // Where a law's range ends between two trials, the root may lie just inside it.
      const auto past = [&](double x) { return !(f(x) * at_zero > 0); };
      if (!past(outer) || past(inner)) continue;
      for (int halving = 0; halving < 60; ++halving)
        (past((inner + outer) / 2) ? outer : inner) = (inner + outer) / 2;
      if (std::abs(f(outer)) < 1e-6 * std::abs(at_zero)) return outer;
    }
  }
  return std::nullopt;
}

void set_start(const Graph& graph, const Elements& elements, const Coordinates& basis,
               Instances& instances, DaeBuilder& builder, bool list_stores) {
  Starter starter(elements, instances, builder);
  starter.read_initial_values(false);
  starter.set_nodes(graph, basis);
  starter.settle_controlled(graph, basis);
  starter.set_momenta();
  if (list_stores) starter.list_stores();
}

}  // namespace galvo
