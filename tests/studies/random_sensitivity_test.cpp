// GALVO_SEED and GALVO_MODELS choose other models, and more of them.

#include <regex>

#include "support/dice.hpp"
#include "support/random_switching.hpp"
#include "support/random_trials.hpp"

namespace galvo::test {
namespace {

constexpr int factors = 3;

/// The elements, with a few of their numbers multiplied by the parameters k0, k1 and so on.
std::string with_factors(std::string elements, std::uint32_t seed) {
  static const std::regex number(R"(\d+\.\d+(e[-+]\d+)?)");
  Dice dice(seed);
  std::string parameters;
  for (int k = 0; k < factors; ++k) {
    std::vector<std::pair<std::size_t, std::size_t>> places;
    for (std::sregex_iterator each(elements.begin(), elements.end(), number), end; each != end;
         ++each) {
      const std::size_t tag = elements.rfind('<', each->position());
      if (elements.compare(tag, 10, "<transient") != 0)
        places.emplace_back(each->position(), each->length());
    }
    const auto [place, length] = places[dice.below(static_cast<int>(places.size()))];
    elements.replace(place, length, fmt::format("(k{} * {})", k, elements.substr(place, length)));
    parameters += fmt::format("<param name=\"k{}\" value=\"1\"/>\n", k);
  }
  return parameters + elements;
}

class RandomSensitivities : public RandomMachines {
 protected:
  ~RandomSensitivities() override {
    fmt::print("{} derivatives: {} differenced, {} with no reference, the worst off by {:.1e}\n",
               compared_, differenced_, skipped_, worst_);
    EXPECT_LE(differenced_ + skipped_, 3 + compared_ / 4);
  }

  /// Against central differences over three steps, extrapolated by Richardson's rule. The error is
  /// a share of the derivative, or of a hundredth of the probe's size if that is larger.
  void compare(const std::string& elements, MeasureOptions options, const std::string& size) {
    if (setting("GALVO_SHOW", 0) != 0) fmt::print("<netlist>\n{}</netlist>\n", elements);
    const SensitivityResult ours = sensitivity(model(elements), {options, {"k0", "k1", "k2"}});
    if (!ours.sure) throw Doubt();  // NOLINT(bugprone-std-exception-baseclass)
    options.measures.emplace_back("size", size);
    options.rtol = 1e-11;
    for (int k = 0; k < factors; ++k) {
      const std::string name = fmt::format("k{}", k);
      const auto at = [&](double factor) {
        return measure(model(elements, {.set = {{name, factor}}}), options).table;
      };
      std::vector<std::array<Table, 2>> sides;
      for (const double step : {1, 2, 4})
        sides.push_back({at(1 - step * shortest), at(1 + step * shortest)});
      for (const MeasureSensitivity& each : ours.measures) {
        const auto found = std::ranges::find(each.influences, name,
                                             [](const Influence& own) { return own.name.name; });
        compare_one(each, found->derivative, sides, fmt::format("by {}:\n{}", name, elements));
      }
    }
  }

 private:
  static constexpr double shortest = 2e-4;

  void compare_one(const MeasureSensitivity& ours, double derivative,
                   const std::vector<std::array<Table, 2>>& sides, const std::string& context) {
    const auto slope = [&](std::size_t k) {
      const std::string& name = ours.measure.name;
      return (sides[k][1][name][0] - sides[k][0][name][0]) /
             (2 * std::ldexp(shortest, static_cast<int>(k)));
    };
    const double reference = (4 * slope(0) - slope(1)) / 3;
    const double scale = std::max({std::abs(reference), 1e-2 * sides[0][0]["size"][0], 1e-9});
    ++compared_;
    differenced_ += ours.differenced ? 1 : 0;
    if (!(std::abs((4 * slope(1) - slope(2)) / 3 - reference) < 2e-5 * scale))
      return void(++skipped_);
    worst_ = std::max(worst_, std::abs(derivative - reference) / scale);
    EXPECT_NEAR(derivative, reference, 1e-4 * scale) << ours.measure.name << ' ' << context;
  }

  int compared_ = 0;
  int differenced_ = 0;
  int skipped_ = 0;
  double worst_ = 0;
};

MeasureOptions measures_of(int probe, const std::string& place) {
  MeasureOptions options;
  for (const char* const function : {"max", "mean", "rms"})
    options.measures.emplace_back(function, fmt::format("{}(p{})", function, probe));
  options.measures.emplace_back("at", fmt::format("at(p{}, {})", probe, place));
  return options;
}

TEST_F(RandomSensitivities, OfMachinesMatchDifferences) {
  each_seed(
      [&](std::uint32_t seed) {
        const Machine machine = random_machine(seed, seed % 3 == 2 ? Temper::Harsh : Temper::Mild);
        const int probe = seed % 2 == 0 ? machine.nodes : 1;
        compare(with_factors(elements_of(machine), seed), measures_of(probe, "5.3"),
                fmt::format("rms(p{})", probe));
      },
      6);
}

TEST_F(RandomSensitivities, OfCrowdsOfFrictionsAndStopsMatchDifferences) {
  each_seed(
      [&](std::uint32_t seed) {
        compare(with_factors(Crowd(seed).elements(), seed), measures_of(1, "2.7"), "rms(p1)");
      },
      4);
}

TEST_F(RandomSensitivities, OfConvertersMatchDifferences) {
  each_seed(
      [&](std::uint32_t seed) {
        const int probe = 1 + static_cast<int>(seed % 2);
        MeasureOptions options = measures_of(probe, "7.3us");
        options.periodic = seed % 4 > 1;
        compare(with_factors(Converter(seed).elements(20), seed), options,
                fmt::format("rms(p{})", probe));
      },
      4);
}

}  // namespace
}  // namespace galvo::test
