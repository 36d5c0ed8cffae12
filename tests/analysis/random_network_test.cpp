#include <cmath>
#include <map>

#include "support/models.hpp"
#include "support/reference.hpp"

namespace galvo::test {
namespace {

constexpr std::size_t points = 21;

/// The worst error of any probe, as a fraction of its peak. A probe a million times below the
/// others of its kind is measured against that millionth.
double worst_error(const RandomNetwork& network, const Reference& reference, const Table& table,
                   std::string& where) {
  std::vector<double> peaks;
  std::map<std::string, double> kinds;
  for (std::size_t k = 0; k < reference.columns.size(); ++k) {
    peaks.push_back(
        std::abs(std::ranges::max(reference.columns[k], {}, [](double x) { return std::abs(x); })));
    kinds[network.units[k]] = std::max(kinds[network.units[k]], peaks.back());
  }
  double worst = 0;
  for (std::size_t k = 0; k < peaks.size(); ++k) {
    const auto& name = table.columns()[k + 1].name;
    const auto values = table[name];
    if (kinds[network.units[k]] < 1e-18) continue;  // the whole kind is zero
    for (std::size_t row = 0; row < points; ++row) {
      const double error = std::abs(values[row] - reference.columns[k][row]) /
                           std::max(peaks[k], 1e-6 * kinds[network.units[k]]);
      if (error <= worst) continue;
      worst = error;
      where = name + ", row " + std::to_string(row) + ": " + testing::PrintToString(values[row]) +
              " for " + testing::PrintToString(reference.columns[k][row]);
    }
  }
  return worst;
}

/// GALVO_SEED and GALVO_NETWORKS choose other networks, and more of them.
void check_random_networks(double decades, bool every_domain = false) {
  const std::uint32_t wanted = setting("GALVO_NETWORKS", 110);
  std::uint32_t solved = 0;
  std::vector<TransientOptions> ways = {{.method = Method::Auto}};
  for (const Formulation formulation : formulations)
    ways.push_back({.method = Method::Ida, .formulation = formulation});
  std::map<std::size_t, std::uint32_t> unsure;
  for (std::uint32_t seed = setting("GALVO_SEED", 0); solved < wanted; ++seed) {
    const RandomNetwork network = random_network(seed, decades, every_domain);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", stop " + testing::PrintToString(network.stop) +
                 "\n" + network.elements);
    const Reference reference = solve_exactly(network, points);
    if (reference.singular) {
      EXPECT_NE(refusal(network.elements), "no error");
      continue;
    }
    if (reference.ringing > 0)
      continue;  // hundreds of cycles are slow, and have a test of their own
    ++solved;
    // One reference for all holds the methods and formulations to each other as well.
    for (std::size_t way = 0; way < ways.size(); ++way) {
      SCOPED_TRACE("way " + std::to_string(way));
      ways[way].stop = network.stop;
      ways[way].points = points;
      try {
        const auto result = simulate(model(network.elements), ways[way]);
        std::string where;
        const double error = worst_error(network, reference, result.table, where);
        EXPECT_LT(error, 1e-4) << where << (result.sure ? "" : " (not sure)");
        unsure[way] += result.sure ? 0 : 1;
      } catch (const Error& error) {
        ADD_FAILURE() << error.what();
      }
    }
  }
  for (const auto& [way, count] : unsure) EXPECT_LE(count, wanted / 20);
}

TEST(RandomNetworks, AgreeWithTheExactSolutionOverTwoDecades) { check_random_networks(2); }

TEST(RandomNetworks, AgreeWithTheExactSolutionInEveryDomain) { check_random_networks(2, true); }

TEST(RandomNetworks, AgreeWithTheExactSolutionOverNineDecades) { check_random_networks(9); }

}  // namespace
}  // namespace galvo::test
