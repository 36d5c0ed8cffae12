#include "analysis/noise/noise.hpp"

#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/noise/noise_spectrum.hpp"
#include "base/limits.hpp"
#include "base/spool.hpp"
#include "base/text.hpp"

namespace galvo::analysis {
namespace {

/// The columns of a table, each whole.
struct NoiseColumns {
  std::vector<Column> titles;
  std::vector<std::vector<double>> values;

  std::size_t add(std::string name, const std::string& unit) {
    titles.push_back({std::move(name), per_root_hertz(unit)});
    values.emplace_back();
    return values.size() - 1;
  }

  [[nodiscard]] Table table() const {
    auto rows = std::make_shared<Spool>(values.size());
    std::vector<double> row(values.size());
    for (std::size_t place = 0; place < values.front().size(); ++place) {
      for (std::size_t k = 0; k < row.size(); ++k) row[k] = values[k][place];
      rows->append(row);
    }
    return {titles, std::move(rows)};
  }
};

void add_noise_of(std::size_t probe, const Network& network, const NoiseOptions& options,
                  NoiseSpectrum& spectrum, NoiseColumns& columns) {
  const auto& [name, unit] = network.probes[probe].column;
  const std::size_t first = columns.add(name, unit);
  if (options.input)
    columns.add(fmt::format("input_noise({})", name), noise_unit(network, probe, options.input));
  for (std::size_t k = 0; options.by_part && k < spectrum.parts().size(); ++k)
    columns.add(fmt::format("noise({}, {})", name, network.part_names[spectrum.parts()[k]]), unit);
  for (const double frequency : columns.values.front()) {
    std::size_t next = first;
    const auto put = [&](std::span<const double> powers) {
      columns.values[next++].push_back(root_of_sum(powers));
    };
    const auto terms = spectrum.terms({probe}, frequency);
    put(terms);
    if (options.input) put(spectrum.terms({probe, true}, frequency));
    if (!options.by_part) continue;
    for (const double power : spectrum.by_part(terms)) put({&power, 1});
  }
}

void warn_of_infinities(const Network& network, const NoiseColumns& columns,
                        std::vector<Diagnostic>& diagnostics) {
  for (std::size_t k = 0; k < columns.values.size(); ++k) {
    if (std::ranges::all_of(columns.values[k], [](double x) { return std::isfinite(x); })) continue;
    diagnostics.push_back(network.sources.diagnostic(
        Severity::Warning, {}, quote(columns.titles[k].name) + " is infinite in some rows",
        "that is so where the probe does not respond to the input, and of flicker noise at 0 Hz"));
  }
}

ProbeNoise budget_of(const Network& network, const NoiseSpectrum& spectrum, Column column,
                     std::span<const double> terms) {
  ProbeNoise budget{std::move(column), root_of_sum(terms)};
  const auto powers = spectrum.by_part(terms);
  for (std::size_t k = 0; k < powers.size(); ++k) {
    if (!(powers[k] > 0)) continue;
    budget.parts.push_back({std::string(network.part_names[spectrum.parts()[k]]),
                            std::sqrt(powers[k]), powers[k] / budget.rms / budget.rms});
  }
  std::ranges::stable_sort(budget.parts, std::greater(), &PartNoise::rms);
  return budget;
}

}  // namespace

NoiseResult noise(const Network& network, const NoiseOptions& options) {
  NoiseColumns columns{{{"f", "Hz"}},
                       {ac_frequencies(network, options.frequencies, options.progress)}};
  NoiseResult result;
  NoiseSpectrum spectrum(network, options.input, options.temperature, options.progress,
                         result.diagnostics);
  const std::size_t width =
      network.probes.size() * (2 + (options.by_part ? spectrum.parts().size() : 0));
  if (width * columns.values.front().size() > limits::sweep_cells) {
    throw InputError(fmt::format("the table would pass the limit of {} cells", limits::sweep_cells),
                     "take fewer probes or frequencies, or list the parts' shares of a band");
  }
  for (std::size_t probe = 0; probe < network.probes.size(); ++probe)
    add_noise_of(probe, network, options, spectrum, columns);
  warn_of_infinities(network, columns, result.diagnostics);
  result.table = columns.table();
  result.sure = !spectrum.is_unstable();
  result.point = spectrum.point();
  return result;
}

NoiseBudget noise_budget(const Network& network, const NoiseBudgetOptions& options) {
  const double to = options.to.value_or(HUGE_VAL);
  if (!(options.from >= 0 && options.from <= to && options.to.value_or(options.from) < 1e100))
    throw InputError("a band goes from a lower frequency to a higher one", "it may start at 0 Hz");
  NoiseBudget budget;
  NoiseSpectrum spectrum(network, options.input, options.temperature, options.progress,
                         budget.diagnostics);
  budget.sure = !spectrum.is_unstable();
  budget.point = spectrum.point();
  const bool spot = options.from == to;
  for (std::size_t probe = 0; probe < network.probes.size(); ++probe) {
    const NoiseSpectrum::Subject subject{probe, options.input.has_value()};
    const BandPower power =
        spot ? BandPower{spectrum.terms(subject, to)} : spectrum.power(subject, options.from, to);
    const std::string& name = network.probes[probe].column.name;
    if (!power.finite || !std::isfinite(power.rms()))
      throw SolverError("the noise of " + quote(name) + " is infinite", power.problem);
    if (!power.problem.empty()) {
      budget.sure = false;
      budget.diagnostics.push_back(network.sources.diagnostic(
          Severity::Warning, {}, "galvo is not sure of " + quote(name) + ": " + power.problem));
    }
    const std::string unit = noise_unit(network, probe, options.input);
    budget.probes.push_back(
        budget_of(network, spectrum, {name, spot ? per_root_hertz(unit) : unit}, power.terms));
  }
  return budget;
}

}  // namespace galvo::analysis
