#include "studies/experiment.hpp"

#include <cmath>
#include <numeric>

#include "analysis/analyses.hpp"
#include "analysis/linear/response.hpp"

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
