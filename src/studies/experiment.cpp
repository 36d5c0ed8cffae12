#include "studies/experiment.hpp"

#include <cmath>
#include <numeric>

#include "analysis/analyses.hpp"
#include "analysis/tangent/linear_tangent.hpp"
#include "analysis/tangent/run_tangents.hpp"
#include "studies/gradient.hpp"

namespace galvo {
namespace {

/// A series that is followed more closely than this part of its variation gains no more weight.
constexpr double closest_following = 1e-4;

/// About the mean, unless the data is all but constant.
double variation(const Numbers& values) {
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  return std::max({rms(values, mean), 1e-6 * std::abs(mean), 1e-100});
}

/// A search needs fewer digits of its derivatives than of its residuals.
constexpr double slope_rtol = 1e-8;

/// For each series, the slopes at each place.
using SeriesSlopes = std::vector<std::vector<Numbers>>;

SeriesSlopes trace_slopes(const Network& network, const Neighbours& neighbours,
                          const TransientOptions& options, std::span<const double> times) {
  RunTangents tangents(neighbours);
  static_cast<void>(analysis::simulate(network, options, {.times = times, .tangents = &tangents}));
  SeriesSlopes series(network.probes.size());
  for (std::size_t k = 0; k < series.size(); ++k) {
    TangentTrack* const track = tangents.track(k);
    if (track == nullptr) throw NoDerivative{};
    for (const double time : times) {
      const SignalTangent::Side side = track->sides(time, false).back();
      series[k].push_back(chain(0, 1, {0, side.change}, -side.rate, {0, side.shift}).slopes);
    }
  }
  return series;
}

/// Of its real and imaginary parts, or else of its magnitude.
SeriesSlopes impedance_slopes(const Network& network, const Neighbours& neighbours,
                              const AcOptions& options, bool magnitude) {
  std::vector<Diagnostic> repeated;
  FrequencyResponse response(network, options, repeated);
  ResponseTangent tangent(response, network, options, neighbours);
  SeriesSlopes series(magnitude ? 1 : 2);
  for (const double frequency : options.frequencies) {
    const auto slopes = tangent.at(frequency);
    const auto point = magnitude ? response.at(frequency, false) : std::nullopt;
    const std::complex<double> turn =
        point ? std::polar(1.0, -std::arg(point->values.front())) : 1.0;
    for (auto& rows : series) rows.emplace_back();
    for (const std::complex<double> slope : slopes.front()) {
      series.front().back().push_back((turn * slope).real());
      if (!magnitude) series.back().back().push_back(slope.imag());
    }
  }
  return series;
}

Family family_with(const Network& model, const std::vector<std::string>& signals,
                   const std::vector<Assignment>& with) {
  if (with.empty()) return {model, signals, "--free"};
  Dials none;
  static_cast<void>(Family(model, signals, "--with").at(with, none));  // for its errors
  Network changed = model;
  changed.options.set.insert(changed.options.set.end(), with.begin(), with.end());
  return {changed, signals, "--free"};
}

}  // namespace

double rms(std::span<const double> values, double about) {
  double sum = 0;
  for (const double value : values) sum += (value - about) * (value - about);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

Experiment::Experiment(const Network& model, const DataSet& set, const FitOptions& options)
    : data(model, set, options),
      family(family_with(model, data.signals, set.with)),
      options_(options) {
  data.convert(family.nominal());
  double whole = 0;
  for (const Numbers& values : data.series) {
    weights_.push_back(1 / variation(values));
    whole = std::hypot(whole, variation(values));
  }
  // An impedance is one complex number, so its two parts weigh alike.
  if (options.impedance) std::ranges::fill(weights_, std::sqrt(weights_.size()) / whole);
}

std::vector<Numbers> Experiment::predict(std::span<const Assignment> values, std::size_t count,
                                         const ProgressCallback& progress,
                                         FitResult* checked) const {
  Dials none;
  const auto network = family.at(values, none);
  const auto places = std::span(data.places).first(count);
  Table table;
  if (options_.impedance) {
    AcOptions options{.impedance = options_.impedance,
                      .frequencies = {places.begin(), places.end()},
                      .columns = {AcColumn::Real, AcColumn::Imaginary},
                      .progress = progress};
    if (data.series.size() == 1) options.columns = {AcColumn::Magnitude};
    table = analysis::ac(*network, options).table;
  } else {
    TransientOptions options{.stop = places.back(), .start = options_.start, .progress = progress};
    if (checked == nullptr) options.rtol = 1e-10;
    TransientResult run = analysis::simulate(*network, options, {.times = places});
    if (checked != nullptr) {
      checked->sure = checked->sure && run.sure;
      checked->diagnostics.insert(checked->diagnostics.end(), run.diagnostics.begin(),
                                  run.diagnostics.end());
    }
    table = std::move(run.table);
  }
  std::vector<Numbers> series(data.series.size());
  table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = 0; k < series.size(); ++k) series[k].push_back(row[k + 1]);
  });
  return series;
}

void Experiment::add_residuals(std::span<const Assignment> values, std::size_t count,
                               const ProgressCallback& progress, Numbers& residuals) const {
  const auto series = predict(values, count, progress);
  for (std::size_t k = 0; k < series.size(); ++k) {
    for (std::size_t row = 0; row < count; ++row)
      residuals.push_back(weights_[k] * (series[k][row] - data.series[k][row]));
  }
}

void Experiment::add_slopes(std::span<const Assignment> values, std::size_t count,
                            const ProgressCallback& progress, std::vector<Numbers>& slopes) const {
  std::vector<std::string> names;
  for (const Assignment& value : values) names.push_back(value.name);
  const Member member(family, values, {}, names);
  Dials none;
  const auto network = family.at(values, none);
  const auto places = std::span(data.places).first(count);
  const SeriesSlopes series = options_.impedance
                                  ? impedance_slopes(*network, member.neighbours,
                                                     {.impedance = options_.impedance,
                                                      .frequencies = {places.begin(), places.end()},
                                                      .progress = progress},
                                                     data.series.size() == 1)
                                  : trace_slopes(*network, member.neighbours,
                                                 {.stop = places.back(),
                                                  .start = options_.start,
                                                  .rtol = slope_rtol,
                                                  .progress = progress},
                                                 places);
  for (std::size_t k = 0; k < series.size(); ++k) {
    for (const Numbers& row : series[k]) {
      for (std::size_t j = 0; j < row.size(); ++j)
        slopes[j].push_back(weights_[k] * row[j] / member.unit(j));
    }
  }
}

double Experiment::size(std::size_t count) const {
  double size = 0;
  for (std::size_t k = 0; k < weights_.size(); ++k)
    size = std::hypot(size, weights_[k] * rms(std::span(data.series[k]).first(count)));
  return size * std::sqrt(count);
}

void Experiment::reweigh(std::span<const double> residuals) {
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    const auto own = options_.impedance ? residuals : residuals.subspan(k * rows(), rows());
    weights_[k] /= std::max(rms(own), closest_following);
  }
}

std::vector<Column> Experiment::subjects() const {
  const auto whole = options_.impedance
                         ? response_columns(family.nominal(), {.impedance = options_.impedance})
                         : std::vector<Column>();
  if (options_.impedance && data.series.size() == 1)
    return {column_of(AcColumn::Magnitude, whole.front())};
  if (options_.impedance)
    return {column_of(AcColumn::Real, whole.front()),
            column_of(AcColumn::Imaginary, whole.front())};
  std::vector<Column> columns;
  for (const Probe& probe : family.nominal().probes) columns.push_back(probe.column);
  return columns;
}

std::vector<Residual> Experiment::misses(const std::vector<Numbers>& predicted) const {
  const std::vector<Column> columns = subjects();
  std::vector<Residual> all;
  double size = 0;
  for (std::size_t k = 0; k < predicted.size(); ++k) {
    if (k == 0 || !options_.impedance) {
      all.push_back({.column = {options_.impedance ? "Z" : columns[k].name, columns[k].unit},
                     .rows = rows()});
      size = 0;
    }
    Numbers gaps(rows());
    std::ranges::transform(predicted[k], data.series[k], gaps.begin(), std::minus());
    size = std::hypot(size, variation(data.series[k]));
    all.back().rms = std::hypot(all.back().rms, rms(gaps));
    all.back().relative = all.back().rms / size;
  }
  return all;
}

}  // namespace galvo
