// In equilibrium, each store of a passive linear network holds kT/2.

#include <fmt/format.h>

#include <cmath>

#include "support/dice.hpp"
#include "support/models.hpp"

namespace galvo::test {
namespace {

struct NoisyDomain {
  const char* loss;
  const char* across_store;
  const char* through_store;
  const char* across;
  const char* through;
  bool mechanical = false;  // then a loss and a through store have the reciprocal values
};

constexpr std::array<NoisyDomain, 5> noisy_domains = {
    {{"resistor", "capacitor", "inductor", "v", "i"},
     {"damper", "inerter", "spring", "v", "f", true},
     {"torsion-damper", "inerter", "torsion-spring", "v", "f", true},
     {"fluid-resistance", "fluid-capacitance", "fluid-inertance", "pressure", "flow"},
     {"eddy-loss", "permeance", nullptr, "mmf", "flux_rate"}}};

/// Losses span the nodes of each domain, and each kind of store forms a forest, so the stores are
/// independent and every mode is damped. Each coupling has a loss in series, to keep that so.
class PassiveNetwork {
 public:
  explicit PassiveNetwork(std::uint32_t seed) : dice_(seed), time_(decades(12)) {
    for (int count = 1 + below(3); count > 0; --count) add_group();
  }

  std::string elements;
  std::vector<double> stores;  ///< Twice each one's energy, over the square of its probe.

 private:
  struct Group {
    NoisyDomain domain;
    int first;
    int count;
    double impedance;
  };

  int below(int count) { return dice_.below(count); }
  double decades(double count) { return dice_.around(1, std::pow(10, count / 2)); }
  /// Ground, or one of the first nodes of the group.
  int node_of(const Group& group, int among) {
    const int k = below(among + 1);
    return k == 0 ? 0 : group.first + k - 1;
  }

  void add(const char* tag, const std::string& nodes, double value) {
    elements +=
        fmt::format("<{} name='P{}' nodes='{}' value='{}'/>\n", tag, ++parts_, nodes, value);
  }

  void add_loss(const Group& group, int a, int b) {
    const double value = group.impedance * decades(4);
    add(group.domain.loss, fmt::format("{} {}", a, b), group.domain.mechanical ? 1 / value : value);
  }

  void add_store(const Group& group, int k, bool across) {
    const std::string nodes = fmt::format("{}, {}", group.first + k, node_of(group, k));
    const double value = time_ * decades(4) * (across ? 1 / group.impedance : group.impedance);
    add(across ? group.domain.across_store : group.domain.through_store, nodes,
        !across && group.domain.mechanical ? 1 / value : value);
    elements += across ? fmt::format("<probe name='p{}' value='{}({})'/>\n", parts_,
                                     group.domain.across, nodes)
                       : fmt::format("<probe name='p{0}' value='{1}(P{0})'/>\n", parts_,
                                     group.domain.through);
    stores.push_back(value);
  }

  void add_group() {
    const Group group{noisy_domains.at(static_cast<std::size_t>(below(5))), nodes_ + 1,
                      1 + below(3), decades(8)};
    nodes_ += group.count;
    for (int k = 0; k < group.count; ++k) {
      add_loss(group, group.first + k, node_of(group, k));
      if (below(3) == 0) add_loss(group, group.first + k, node_of(group, k));
      if (stores.empty() || below(3) > 0) add_store(group, k, true);
      if (group.domain.through_store != nullptr && below(3) > 0) add_store(group, k, false);
    }
    if (!groups_.empty()) couple(group, groups_[below(static_cast<int>(groups_.size()))]);
    groups_.push_back(group);
  }

  void couple(const Group& first, const Group& second) {
    add_loss(first, first.first + below(first.count), ++nodes_);
    const bool gyrator = below(2) == 0;
    add(gyrator ? "gyrator" : "transformer",
        fmt::format("{} 0 {} 0", nodes_, second.first + below(second.count)),
        decades(2) *
            std::sqrt(first.impedance * (gyrator ? second.impedance : 1 / second.impedance)));
  }

  Dice dice_;
  double time_;
  int nodes_ = 0;
  int parts_ = 0;
  std::vector<Group> groups_;
};

/// GALVO_SEED and GALVO_NETWORKS choose other networks, and more of them.
TEST(RandomNoise, GivesEachStoreHalfOfKT) {
  const std::uint32_t first = setting("GALVO_SEED", 0);
  double worst = 0;
  for (std::uint32_t seed = first; seed < first + setting("GALVO_NETWORKS", 30); ++seed) {
    const PassiveNetwork network(seed);
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, network.elements));
    try {
      const NoiseBudget budget = noise_budget(model(network.elements));
      EXPECT_TRUE(budget.sure);
      for (std::size_t k = 0; k < network.stores.size(); ++k) {
        const double ratio =
            network.stores[k] * std::pow(budget.probes[k].rms, 2) / (1.380649e-23 * 300.15);
        EXPECT_NEAR(ratio, 1, 1e-6) << budget.probes[k].column.name;
        worst = std::max(worst, std::abs(ratio - 1));
      }
    } catch (const Error& error) {
      ADD_FAILURE() << error.what();
    }
  }
  fmt::print("the worst store misses by {:.1e}\n", worst);
}

}  // namespace
}  // namespace galvo::test
