#pragma once

#include <fmt/format.h>

#include <cmath>

#include "support/models.hpp"
#include "support/random_machine.hpp"

namespace galvo::test {

inline constexpr std::size_t machine_rows = 38;

inline double peak_of(const std::vector<double>& values) {
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

/// The worst difference as a fraction of its column's peak, or of 1e-6 if that is larger.
inline double difference(const Columns& ours, const Columns& theirs) {
  double worst = 0;
  for (std::size_t k = 0; k < theirs.size(); ++k) {
    const double peak = std::max(peak_of(theirs[k]), 1e-6);
    for (std::size_t row = 0; row < theirs[k].size(); ++row) {
      const double error = std::abs(ours[k][row] - theirs[k][row]) / peak;
      worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
  }
  return worst;
}

inline Columns columns_of(const Table& table, int count) {
  Columns all;
  for (int k = 1; k <= count; ++k) all.push_back(table[fmt::format("p{}", k)]);
  return all;
}

/// Tries one kind of model on many seeds. Doubts and refusals are honest, but must be rare.
class RandomMachines : public testing::Test {
 protected:
  struct Doubt {};

  /// `usual` is how many, unless the environment says.
  void each_seed(const std::function<void(std::uint32_t)>& check, std::uint32_t usual = 25) {
    const std::uint32_t first = setting("GALVO_SEED", 0);
    const std::uint32_t count = setting("GALVO_MODELS", usual);
    std::uint32_t unsure = 0;
    std::uint32_t refused = 0;
    for (std::uint32_t seed = first; seed < first + count; ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      try {
        check(seed);
      } catch (const Doubt&) {
        ++unsure;
        fmt::print("seed {} is unsure\n", seed);
      } catch (const Error& error) {
        ++refused;
        fmt::print("seed {} is refused: {}", seed, error.what());
      }
    }
    fmt::print("{} models: {} unsure, {} refused, {} with no reference\n", count, unsure, refused,
               unchecked);
    EXPECT_LE(unsure + refused + unchecked, 1 + count / 10);
  }

  static TransientResult sure_run(const std::string& elements, bool energy = false) {
    if (setting("GALVO_SHOW", 0) != 0) fmt::print("<netlist>\n{}</netlist>\n", elements);
    int calls = 0;
    const auto progress = [&](const Progress&) {
      EXPECT_NE(++calls, 1'000'000) << "this run has no end\n" << elements;
      return calls < 1'000'000;
    };
    auto result = simulate(
        model(elements), {.points = machine_rows, .energy_balance = energy, .progress = progress});
    if (!result.sure) throw Doubt();  // NOLINT(bugprone-std-exception-baseclass)
    return result;
  }

  static void expect_balanced(const TransientResult& result, const std::string& elements) {
    const auto [initial, supplied, dissipated, last] = *result.energy;
    EXPECT_NEAR(initial + supplied, last + dissipated,
                1e-4 * peak_of({initial, supplied, dissipated, last}))
        << elements;
  }

  std::uint32_t unchecked = 0;
};

}  // namespace galvo::test
