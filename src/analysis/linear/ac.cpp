#include <fmt/format.h>

#include "analysis/analyses.hpp"
#include "analysis/linear/response.hpp"
#include "base/limits.hpp"
#include "base/spacing.hpp"
#include "base/spool.hpp"

namespace galvo::analysis {
namespace {

void check_frequencies(const std::vector<double>& frequencies) {
  if (frequencies.empty()) {
    throw InputError("no frequency is given, and the model's poles do not suggest any",
                     "pass --at 100,1k for a list, or --from 10 --to 10k for a range");
  }
  if (frequencies.size() > limits::frequencies)
    throw InputError(fmt::format("there can be at most {} frequencies", limits::frequencies));
  if (!std::ranges::all_of(frequencies, [](double f) { return f >= 0 && f < 1e100; })) {
    throw InputError("a frequency must be finite, and not negative");
  }
}

/// From a decade or more below the poles to as far above, with a row on each resonance.
std::vector<double> band_round_poles(const Network& network, const ProgressCallback& progress) {
  std::vector<Mode> all;
  try {
    all = modes(network, {.progress = progress}, false).modes;
  } catch (const InputError&) {
    return {};  // it is too large, or its fault is found again later
  }
  std::erase_if(all, [](const Mode& mode) { return mode.drift; });
  if (all.empty()) return {};
  const double from = std::floor(std::log10(all.front().frequency) + 1e-6) - 1;
  const double to = std::ceil(std::log10(all.back().frequency) - 1e-6) + 1;
  auto band = spaced(std::pow(10.0, from), std::pow(10.0, to),
                     static_cast<std::size_t>(100 * (to - from)) + 1, true);
  for (const Mode& mode : all) {
    if (std::abs(mode.damping) > 0.2) continue;
    std::erase_if(band, [&](double f) { return std::abs(f / mode.frequency - 1) < 1e-6; });
    if (std::abs(mode.damping) > 1e-6) band.push_back(mode.frequency);
  }
  std::ranges::sort(band);
  return band;
}

/// From a decade or more below the poles, to just short of half the frequency of the period.
std::vector<double> band_below_half_period(FrequencyResponse& response) {
  const double to = 0.499 / response.period().value_or(1);
  const auto& poles = *response.poles();
  const double slowest = poles.empty() ? to : std::clamp(std::abs(poles.front()), 1e-6 * to, to);
  const double from = std::pow(10.0, std::floor(std::log10(slowest)) - 1);
  return spaced(from, to, static_cast<std::size_t>(50 * std::log10(to / from)) + 1, true);
}

void add_rows(FrequencyResponse& response, const AcOptions& options, Spool& rows) {
  const bool with_phase = std::ranges::count(options.columns, AcColumn::Phase) > 0;
  const bool with_slopes = with_phase || std::ranges::count(options.columns, AcColumn::Delay) > 0;
  const auto sample = [&](double frequency) {
    const double done =
        static_cast<double>(rows.rows()) / static_cast<double>(options.frequencies.size());
    if (options.progress && !options.progress({1, done})) throw Cancelled();
    return response.at(frequency, with_slopes);
  };
  std::span<const std::complex<double>> resonances;
  if (const auto [low, high] = std::ranges::minmax(options.frequencies); with_phase && low < high)
    resonances = response.resonances(low > 0 ? low : near_zero * high, high);
  std::optional<FrequencyPoint> previous;
  std::vector<double> phases;
  for (const double frequency : options.frequencies) {
    const auto point = sample(frequency);
    if (!point) throw at_a_pole(frequency);
    phases.resize(point->values.size());
    std::vector<double> turns(phases.size());
    if (with_phase && previous) turns = phase_turns(*previous, *point, resonances, sample);
    std::vector<double> row = {frequency};
    for (std::size_t k = 0; k < phases.size(); ++k) {
      phases[k] = phase_near(point->values[k], phases[k] + turns[k]);
      for (const AcColumn part : options.columns)
        row.push_back(part_of(part, *point, k, phases[k]));
    }
    rows.append(row);
    previous = point;
  }
}

}  // namespace

std::vector<double> ac_frequencies(const Network& network, const std::vector<double>& given,
                                   const ProgressCallback& progress) {
  std::vector<double> frequencies = given.empty() ? network.ac.frequencies : given;
  if (frequencies.empty()) frequencies = band_round_poles(network, progress);
  check_frequencies(frequencies);
  return frequencies;
}

AcResult ac(const Network& network, const AcOptions& given) {
  AcOptions options = given;
  if (options.columns.empty()) options.columns = network.ac.columns;
  const std::vector<Column> responses = response_columns(network, options);
  AcResult result;
  FrequencyResponse response(network, options, result.diagnostics);
  const bool chosen = !given.frequencies.empty() || !network.ac.frequencies.empty();
  options.frequencies = response.period() && !chosen
                            ? band_below_half_period(response)
                            : ac_frequencies(network, given.frequencies, options.progress);
  result.point = response.point();
  result.responses = responses;
  std::vector<Column> columns = {{"f", "Hz"}};
  for (const Column& each : responses) {
    for (const AcColumn part : options.columns) columns.push_back(column_of(part, each));
  }
  auto rows = std::make_shared<Spool>(columns.size());
  add_rows(response, options, *rows);
  result.table = Table(std::move(columns), std::move(rows));
  return result;
}

}  // namespace galvo::analysis
