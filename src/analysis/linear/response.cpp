#include "analysis/linear/response.hpp"

#include <fmt/format.h>

#include <numbers>
#include <utility>

#include "analysis/linear/linearisation.hpp"
#include "analysis/periodic/periodic_response.hpp"
#include "analysis/periodic/source_period.hpp"
#include "analysis/steady/time_invariance.hpp"
#include "galvo/quantity.hpp"
#include "lagrangian/assemble.hpp"
#include "solver/linear/arnoldi.hpp"
#include "solver/linear/poles.hpp"

namespace galvo {
namespace {

using std::numbers::pi;

/// The damping ratio below which a resonance is narrow beside the spacing of samples.
constexpr double narrow = 0.3;
/// A response smaller than this, in SI, may be nothing but the rounding of 32 digits.
constexpr double faint = 1e-24;

PartId chosen_source(const Network& network, const AcOptions& options) {
  return driven_source(network, options.input, options.impedance);
}

/// Whether a clock may switch the model, so that it need have no steady state.
bool may_be_clocked(const Network& network) {
  return !SourcePeriods(network).empty() && assemble(network).has_conditions();
}

}  // namespace

std::vector<PartId> own_drives(const Network& network, const AcOptions& options) {
  return options.input.empty() && !options.impedance ? ac_sources(network) : std::vector<PartId>();
}

std::complex<double> ac_amplitude(const Network& network, PartId source) {
  return network.constant(source, "ac").value_or(0) *
         std::polar(1.0, network.constant(source, "phase").value_or(0));
}

PartId driven_source(const Network& network, const std::string& input,
                     const std::optional<std::string>& impedance) {
  if (impedance && !input.empty())
    throw InputError("both an input and an impedance are given", "name the source in only one");
  return find_source(network, impedance.value_or(input));
}

FrequencyResponse::Drive::Drive(const Network& network, PartId source, std::complex<double> size,
                                const AcOptions& options, std::vector<Diagnostic>& diagnostics)
    : amplitude(size),
      dae(assemble(network, {.input = source, .reduce = true})),
      system(dae),
      point(linearisation_point(system, options.progress, diagnostics)),
      model(system, point.y.data(), point.context(), network.probes.size()) {}

FrequencyResponse::FrequencyResponse(const Network& network, const AcOptions& options,
                                     std::vector<Diagnostic>& diagnostics)
    : phasors_(network, options.impedance ? chosen_source(network, options) : absent) {
  std::vector<std::pair<PartId, std::complex<double>>> sources;
  for (const PartId source : own_drives(network, options))
    sources.emplace_back(source, ac_amplitude(network, source));
  if (sources.empty()) sources.emplace_back(chosen_source(network, options), 1);
  std::vector<Diagnostic> said;
  std::vector<Diagnostic> repeated;
  const auto about_periodic_state = [&] {
    drives_.clear();
    said.clear();
    for (const auto& [source, size] : sources) {
      periodic_drives_.push_back(
          {size, std::make_shared<PeriodicResponse>(phasors_.network(), source,
                                                    PeriodicOptions{.progress = options.progress},
                                                    periodic_drives_.empty() ? said : repeated)});
    }
  };
  try {
    for (const auto& [source, size] : sources)
      drives_.emplace_back(phasors_.network(), source, size, options,
                           drives_.empty() ? said : repeated);
  } catch (const ChangesPeriodically&) {
    about_periodic_state();
  } catch (const SolverError&) {
    if (!may_be_clocked(phasors_.network())) throw;
    about_periodic_state();
  }
  diagnostics.insert(diagnostics.end(), said.begin(), said.end());
  if (drives_.size() == 1) phasors_.check(drives_.front().model);
}

bool FrequencyResponse::is_unstable() const {
  return drives_.empty() ? periodic_drives_.front().model->is_unstable()
                         : drives_.front().point.unstable;
}

OperatingPoint FrequencyResponse::point() const {
  if (drives_.empty()) return {.stable = !is_unstable()};
  return describe_point(drives_.front().dae, drives_.front().point);
}

std::optional<double> FrequencyResponse::period() const {
  return drives_.empty() ? std::optional(periodic_drives_.front().model->period()) : std::nullopt;
}

const std::vector<std::complex<double>>* FrequencyResponse::poles() {
  if (std::exchange(sought_poles_, true)) return poles_ ? &*poles_ : nullptr;
  if (drives_.empty()) return &poles_.emplace(periodic_drives_.front().model->poles());
  poles_ = find_band_poles(drives_.front().system);
  if (!poles_) return nullptr;
  auto& all = *poles_;
  for (const Drive& drive : drives_) {
    Outputs below{drive.model.outputs()};
    for (auto k = phasors_.size(); k < phasors_.network().probes.size(); ++k)
      below.rows.push_back(k);
    if (below.rows.empty()) break;
    for (const auto& each : find_zeros(drive.system, below).value_or(std::vector<OutputZeros>()))
      all.insert(all.end(), each.zeros.values.begin(), each.zeros.values.end());
  }
  std::erase(all, 0.0);
  for (auto& pole : all) pole /= 2 * pi;
  std::ranges::stable_sort(all, {}, [](std::complex<double> pole) { return std::abs(pole); });
  return &all;
}

const std::vector<std::complex<double>>& FrequencyResponse::resonances(double from, double to) {
  if (searched_ && searched_->first <= from && to <= searched_->second) return resonances_;
  if (const auto* const all = poles()) {
    searched_ = {0, HUGE_VAL};
    keep_resonances(*all);
  } else {
    const auto [low, high] = searched_.value_or(std::pair(from, to));
    searched_ = {std::min(low, 0.9 * from), std::max(high, 1.1 * to)};
    auto found = find_resonances(drives_.front().model, 2 * pi * searched_->first,
                                 2 * pi * searched_->second);
    for (auto& pole : found) pole /= 2 * pi;
    keep_resonances(std::move(found));
  }
  return resonances_;
}

void FrequencyResponse::keep_resonances(std::vector<std::complex<double>> poles) {
  resonances_ = std::move(poles);
  std::erase_if(resonances_,
                [](auto pole) { return !(std::abs(pole.real()) < narrow * pole.imag()); });
}

bool FrequencyResponse::focus(double from, double to) {
  if (drives_.empty()) return true;
  const Drive& drive = drives_.front();
  if (!drive.dae.transfers.empty()) return false;
  if (!dense_ && drives_.size() == 1 && drive.dae.size() <= DenseResponse::most_unknowns)
    dense_.emplace(drive.system, drive.model.outputs());
  // The poles of a ratio are the zeros of its denominator.
  const bool plain = phasors_.size() == phasors_.network().probes.size();
  auto near = dense_ && plain && !sought_poles_ ? dense_->poles_near(2 * pi * from, 2 * pi * to)
                                                : std::nullopt;
  if (!near) return poles() != nullptr;
  for (auto& pole : *near) pole /= 2 * pi;
  searched_ = {from, to};
  keep_resonances(std::move(*near));
  return true;
}

std::vector<Column> response_columns(const Network& network, const AcOptions& options) {
  const PartId source =
      own_drives(network, options).empty() ? chosen_source(network, options) : absent;
  if (options.impedance) {
    const Domain domain = network.signature(source).ports.front().domain;
    const Dimension ratio = quantity(domain, Variable::Across).dimension /
                            quantity(domain, Variable::Through).dimension;
    return {{"Z", unit_name(ratio.pow(effort_is_across(domain) ? 1 : -1))}};
  }
  std::vector<Column> columns;
  columns.reserve(network.probes.size());
  const std::vector<bool> ratios = find_ratios(network);
  for (std::size_t k = 0; k < ratios.size(); ++k) {
    Column& column = columns.emplace_back(network.probes[k].column);
    if (source != absent && !ratios[k]) column.unit = per_input(column.unit, network, source);
  }
  return columns;
}

/// Whether exact arithmetic shows that no drive moves it, as with a balanced bridge.
bool FrequencyResponse::is_silent(std::size_t probe) {
  const auto [known, added] = silent_.try_emplace(probe);
  if (added && !drives_.empty() && drives_.front().dae.transfers.empty() && poles() != nullptr) {
    known->second = std::ranges::all_of(drives_, [&](const Drive& drive) {
      const auto zeros = find_zeros(drive.system, {drive.model.outputs(), {probe}});
      return zeros && !zeros->front().responds;
    });
  }
  return known->second;
}

/// False at a pole.
bool FrequencyResponse::add_drives(FrequencyPoint& point, bool with_slopes) {
  const std::complex s(0.0, 2 * pi * point.frequency);
  if (dense_ && !with_slopes && dense_->at(s, point.values)) {
    for (auto& value : point.values) value *= drives_.front().amplitude;
    return true;
  }
  std::ranges::fill(point.values, 0);
  const auto add = [&](const std::optional<SmallSignal::Response>& response,
                       std::complex<double> amplitude) {
    for (std::size_t k = 0; response && k < point.values.size(); ++k) {
      point.values[k] += amplitude * response->values[k + 1];
      if (with_slopes) point.slopes[k] += amplitude * response->slopes[k + 1];
    }
    return response.has_value();
  };
  return std::ranges::all_of(
             drives_,
             [&](Drive& drive) { return add(drive.model.at(s, with_slopes), drive.amplitude); }) &&
         std::ranges::all_of(periodic_drives_, [&](const PeriodicDrive& drive) {
           return add(drive.model->at(point.frequency, with_slopes), drive.amplitude);
         });
}

std::optional<FrequencyPoint> FrequencyResponse::at(double frequency, bool with_slopes) {
  FrequencyPoint point{frequency};
  point.values.resize(phasors_.network().probes.size());
  point.slopes.resize(point.values.size());
  if (!add_drives(point, with_slopes)) return std::nullopt;
  for (std::size_t k = 0; k < point.values.size(); ++k) {
    std::complex<double>& value = point.values[k];
    if (value != 0.0 && std::norm(value) < faint * faint && is_silent(k)) value = 0;
    if (with_slopes) point.slopes[k] = value != 0.0 ? point.slopes[k] / value : 0.0;
  }
  for (std::size_t k = 0; k < phasors_.size(); ++k) {
    point.values[k] /= phasors_.network().probes[k].scale;
    const auto below = phasors_.denominator(k);
    if (!below) continue;
    if (point.values[*below] == 0.0) return std::nullopt;
    point.values[k] /= point.values[*below];
    point.slopes[k] -= point.slopes[*below];
  }
  point.values.resize(phasors_.size());
  point.slopes.resize(phasors_.size());
  return point;
}

Column column_of(AcColumn part, const Column& response) {
  const std::string unit = part == AcColumn::Decibels ? "dB"
                           : part == AcColumn::Phase  ? "deg"
                           : part == AcColumn::Delay  ? "s"
                                                      : response.unit;
  return {fmt::format("{}({})", ac_column_names.at(static_cast<std::size_t>(part)), response.name),
          unit};
}

double part_of(AcColumn part, const FrequencyPoint& point, std::size_t k, double phase) {
  const std::complex<double> value = point.values[k];
  switch (part) {
    case AcColumn::Magnitude: return std::abs(value);
    case AcColumn::Decibels: return 20 * std::log10(std::abs(value));
    case AcColumn::Phase: return phase * 180 / pi;
    case AcColumn::Real: return value.real();
    case AcColumn::Imaginary: return value.imag();
    case AcColumn::Delay: break;
  }
  return -point.slopes[k].real();
}

double phase_near(std::complex<double> value, double guess) {
  const double principal = std::arg(value + std::complex(0.0, 0.0));  // no negative zero
  return principal + 2 * pi * std::nearbyint((guess - principal) / (2 * pi));
}

SolverError at_a_pole(double frequency) {
  return SolverError(
      fmt::format("the model has a pole at {}, where its response is infinite or not unique",
                  format_quantity(frequency, "Hz")),
      "use a frequency a little to one side, or add some loss");
}

}  // namespace galvo
