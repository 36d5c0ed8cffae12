#include "studies/observations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "expr/syntax.hpp"
#include "galvo/quantity.hpp"
#include "netlist/data/touchstone.hpp"

namespace galvo {

Observations::Observations(const Network& model, const DataSet& set, const FitOptions& options)
    : options_(options) {
  Excerpt text;
  try {
    text = sources_.add(set.data.string(), read_text_file(set.data));
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot read '{}': {}", set.data.string(), error.what()),
                     "give the path of the measured data");
  }
  const std::string extension = to_lower(set.data.extension().string());
  try {
    if (options.impedance) {
      ImpedanceCurve curve = read_impedance_curve(text, extension, set.columns, report_);
      series = std::move(curve.series);
      keep_rows(curve.frequencies);
    } else if (extension == ".zma" || is_touchstone(text.text, extension)) {
      throw ParseError{
          {}, "this is an impedance curve", "pass --impedance with the source that sees it"};
    } else {
      std::vector<std::string> titles;
      titles.reserve(model.probes.size());
      for (const Probe& probe : model.probes) titles.push_back(probe.column.name);
      file_ = read_data(text, report_, titles);
      keep_rows(file_.columns[choose_traces(model, set.columns)].checked_values());
    }
  } catch (const ParseError& mistake) {
    report_.error(mistake);
  }
  report_.throw_if_failed();
  diagnostics = report_.diagnostics();
}

/// The column that is called so, or else one of stamps, or else the first.
std::size_t Observations::usual_time() const {
  const auto& all = file_.columns;
  const std::size_t named = std::min(find_column(file_, "time"), find_column(file_, "t"));
  const auto stamped = std::ranges::find_if(all, &DataColumn::stamped);
  if (named < all.size() && (stamped == all.end() || all[named].dimension == si::second))
    return named;
  return static_cast<std::size_t>(stamped - all.begin()) % all.size();
}

/// Returns the column of the times.
std::size_t Observations::choose_traces(const Network& model, std::span<const Assignment> columns) {
  const std::size_t none = file_.columns.size();
  std::size_t time = usual_time();
  for (const auto& [signal, word] : columns) {
    const std::size_t column = require_column(file_, word);
    if (trim(signal) == "t") {
      time = column;
    } else {
      signals.emplace_back(trim(signal));
      chosen_.push_back(column);
    }
  }
  require_kind(file_, time, si::second, "the time");
  if (file_.columns[time].stamped && file_.columns[time].values.front() == 0 &&
      options_.zero == 0) {
    report_.note(file_.rows.front(), "the run starts at the time of this row",
                 "--zero says how many seconds later it starts, or with a minus sign earlier");
  }
  const bool by_title = chosen_.empty();
  for (std::size_t k = 0; by_title && k < none; ++k) {
    const std::string& name = file_.columns[k].name;
    const auto own = [](const Probe& probe) { return probe.column.name; };
    auto probe = std::ranges::find(model.probes, name, own);
    if (probe == model.probes.end()) {
      probe = std::ranges::find_if(
          model.probes, [&](const Probe& each) { return equal_ignoring_case(own(each), name); });
    }
    if (k == time || probe == model.probes.end()) continue;
    if (std::ranges::count(signals, own(*probe)) > 0) {
      throw ParseError{{},
                       "two columns are called " + quote(name),
                       "choose one by its number, with --column " + own(*probe) + "=" +
                           std::to_string(file_.columns[k].number)};
    }
    signals.push_back(own(*probe));
    chosen_.push_back(k);
  }
  if (chosen_.empty()) choose_signals(time);
  if (chosen_.empty() && none == 2 && model.probes.size() == 1) {
    signals.push_back(model.probes.front().column.name);
    chosen_.push_back(1 - time);
    report_.note({}, fmt::format("column {} is taken as probe {}", label(file_, 1 - time),
                                 quote(signals[0])));
  }
  if (chosen_.empty()) {
    throw ParseError{
        {},
        "no column is named after a probe: they are " + list_columns(file_),
        fmt::format("say which is which, as in --column '{}={}'", model.probes.front().column.name,
                    file_.columns[1].name.empty() ? "2" : file_.columns[1].name)};
  }
  for (std::size_t k = 0; by_title && k < none; ++k) {
    if (k != time && std::ranges::count(chosen_, k) == 0)
      report_.note({}, "column " + label(file_, k) + " is no probe, so it is left out");
  }
  for (const std::size_t column : chosen_) series.push_back(file_.columns[column].checked_values());
  return time;
}

/// Takes the columns with titles such as "V(out)".
void Observations::choose_signals(std::size_t time) {
  for (std::size_t k = 0; k < file_.columns.size(); ++k) {
    const std::string& name = file_.columns[k].name;
    if (k == time || !name.ends_with(')') ||
        !is_signal_function(to_lower(name.substr(0, name.find('(')))))
      continue;
    signals.push_back(name);
    chosen_.push_back(k);
  }
}

void Observations::keep_rows(const Numbers& axis) {
  std::vector<std::size_t> rows;
  std::size_t early = 0;
  const double zero = options_.impedance ? 0 : options_.zero;
  for (std::size_t row = 0; row < axis.size(); ++row) {
    const double place = axis[row];
    if (place < options_.from.value_or(place) || place > options_.to.value_or(place)) continue;
    if (place >= zero) rows.push_back(row);
    early += place < zero ? 1 : 0;
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return axis[row]; });
  const std::size_t too_few = options_.more.empty() ? options_.free.size() : 0;
  if (rows.size() * series.size() <= too_few || axis[rows.back()] == zero) {
    const auto [least, most] = std::ranges::minmax(axis);
    const char* const unit = options_.impedance ? "Hz" : "s";
    throw ParseError{
        {},
        fmt::format("only {} of the rows count, which is too few to find {} values", rows.size(),
                    options_.free.size()),
        fmt::format("the data goes from {} to {}; check --band, and that a run starts at t = 0",
                    format_quantity(least, unit), format_quantity(most, unit))};
  }
  if (early > 0) {
    report_.note({}, fmt::format("{} rows before the start of the run are left out", early),
                 "--zero says at which of the data's times the run starts");
  }
  for (const std::size_t row : rows) places.push_back(axis[row] - zero);
  for (Numbers& values : series) {
    Numbers kept;
    kept.reserve(rows.size());
    for (const std::size_t row : rows) kept.push_back(values[row]);
    values = std::move(kept);
  }
}

void Observations::convert(const Network& network) {
  for (std::size_t k = 0; k < chosen_.size(); ++k) {
    const Probe& probe = network.probes[k];
    const DataColumn& column = file_.columns[chosen_[k]];
    if (!column.dimension) continue;
    const auto units = read_unit(probe.column.unit);
    const bool fits = std::ranges::count(units, *column.dimension, &Unit::dimension) > 0;
    // In a thermal network that is drawn as a circuit, a temperature is a plain number.
    if (!fits && *column.dimension == si::kelvin) continue;
    if (!units.empty() && !fits) {
      throw InputError({sources_.diagnostic(
          Severity::Error, file_.rows.front(),
          fmt::format("column {} is {}, but probe {} is {}", label(file_, chosen_[k]),
                      describe(*column.dimension), quote(probe.column.name),
                      describe(units.front().dimension)),
          "choose another column, or give the sensor's gain, as in --column 'i(R) * 10 V/A=CH2'")});
    }
    const double shift = probe.difference ? 0 : column.zero - probe.zero;
    for (double& value : series[k]) value = (value + shift) / probe.scale;
  }
}

}  // namespace galvo
