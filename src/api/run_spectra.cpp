// What `run` does for a transform, a harmonic balance and scattering parameters.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "api/run_analyses.hpp"
#include "base/text.hpp"
#include "galvo/ac.hpp"
#include "galvo/periodic.hpp"
#include "studies/call_syntax.hpp"
#include "studies/discrete_spectrum.hpp"
#include "studies/own_measures.hpp"

namespace galvo {
namespace {

using Phasor = std::complex<double>;

double degrees_of(Phasor phasor) { return std::arg(phasor) * 180 / std::numbers::pi; }

void add_polar(std::vector<Column>& columns, const Column& phasor) {
  columns.insert(columns.end(), {{"mag(" + phasor.name + ")", phasor.unit},
                                 {"phase(" + phasor.name + ")", "deg"}});
}

void add_polar(std::vector<double>& cells, Phasor phasor) {
  cells.insert(cells.end(), {std::abs(phasor), degrees_of(phasor)});
}

/// Of the model's first probe.
template <class All>
DiscreteSpectrum take_spectrum(const Model& model, const Transform& transform,
                               const ProgressCallback& progress, All& all) {
  check_transform(transform);
  const double end = model.network().transient.stop.value_or(0);
  const double stop = std::min(transform.stop.value_or(end), end);
  const double start = std::max(transform.start, 0.0);
  if (start >= stop)
    throw InputError("a transform needs a stretch of a run",
                     "give the run a stop time that is after the transform's start");
  const auto count = static_cast<std::size_t>(transform.samples);
  const Table rows =
      heard_in(
          all,
          simulate(model, {.stop = stop, .points = count + 1, .progress = progress, .from = start}))
          .table;
  const std::vector<double> samples = rows[model.probes().front()];
  return discrete_spectrum(std::span(samples).first(count), stop - start, transform);
}

/// A measure such as `thd(P)` or `db(P, FREQUENCY)`, of the last transform of P. Nothing if it is
/// only arithmetic.
std::optional<double> read_spectrum(const Model& model, const std::string& text,
                                    const ProgressCallback& progress, MeasureResult& result) {
  const std::string function = text.substr(0, text.find('('));
  const auto* const figure = std::ranges::find(figure_names, function);
  const bool of_line = std::ranges::count(split_list("mag db phase re im"), function) > 0;
  if ((figure == figure_names.end() && !of_line) || !text.ends_with(')')) return std::nullopt;
  const auto arguments = split_outside_brackets(
      {std::string_view(text).substr(function.size() + 1, text.size() - function.size() - 2)}, ",");
  const auto& analyses = requests_of(model.network()).analyses;
  const auto request = std::find_if(analyses.rbegin(), analyses.rend(), [&](const Request& each) {
    return each.kind == RequestKind::Spectrum && !each.outputs.empty() && !arguments.empty() &&
           equal_ignoring_case(each.outputs.front().value, arguments.front().text);
  });
  if (request == analyses.rend()) throw InputError("there is no transform of that signal");
  const DiscreteSpectrum spectrum =
      take_spectrum(model.with({.probes = request->outputs}), request->transform, progress, result);
  if (!of_line) return spectrum.figures.at(static_cast<std::size_t>(figure - figure_names.begin()));
  const double frequency = constant_in(arguments.back(), "");
  const std::size_t k = spectrum.line_at(frequency);
  if (std::abs(frequency / spectrum.spacing - static_cast<double>(k)) > 0.5)
    throw InputError("the transform has no line at that frequency");
  const Phasor line = spectrum.lines[k];
  if (function == "re" || function == "im") return function == "re" ? line.real() : line.imag();
  if (function == "phase") return degrees_of(line);
  return function == "db" ? 20 * std::log10(std::abs(line)) : std::abs(line);
}

}  // namespace

void run_transform(const Model& model, const Request& request, const ProgressCallback& progress,
                   RunResult& result) {
  const DiscreteSpectrum spectrum = take_spectrum(model, request.transform, progress, result);
  const Column& probe = model.network().probes.front().column;
  std::vector<Column> columns = {{"f", "Hz"}};
  add_polar(columns, {probe.name, request.transform.relative ? "" : probe.unit});
  std::vector<double> cells;
  for (std::size_t k = 0; k < spectrum.lines.size(); ++k) {
    cells.push_back(static_cast<double>(k) * spectrum.spacing);
    add_polar(cells, spectrum.lines[k]);
  }
  result.tables.push_back({"fft", table_of(std::move(columns), cells)});
  std::vector<Column> figures;
  figures.reserve(figure_names.size());
  for (const auto name : figure_names)
    figures.push_back({fmt::format("{}({})", name, probe.name), name == "enob" ? "" : "dB"});
  result.tables.push_back({"fft-figures", table_of(std::move(figures), spectrum.figures)});
}

MeasureResult measure_transforms(const Model& model, const ProgressCallback& progress) {
  MeasureResult result;
  std::vector<Column> columns;
  std::vector<double> row;
  const auto earlier = [&](Excerpt name) {
    const auto found = std::ranges::find(columns, name.text, &Column::name);
    return fmt::format("({})", row.at(static_cast<std::size_t>(found - columns.begin())));
  };
  for (const OwnMeasure& own : requests_of(model.network()).measures) {
    if (own.kind != RequestKind::Spectrum) continue;
    const std::string text = with_braces_replaced({own.measure.value}, earlier);
    columns.push_back({own.measure.name});
    const auto give_up = [&](const std::string& why) {
      row.push_back(std::nan(""));
      result.sure = false;
      result.diagnostics.push_back(model.network().sources.diagnostic(
          Severity::Warning, own.where,
          fmt::format("{} has no value: {}", quote(own.measure.name), why)));
    };
    try {
      const auto value = read_spectrum(model, text, progress, result);
      row.push_back(value ? *value : constant_in({text}, ""));
    } catch (const ParseError& mistake) {
      give_up(mistake.message);
    } catch (const InputError& error) {
      give_up(error.diagnostics().front().message);
    }
  }
  result.table = table_of(std::move(columns), row);
  return result;
}

/// The periodic state is found in time, so no harmonic is left out of it.
void run_balance(const Model& model, const Request& request, const ProgressCallback& progress,
                 RunResult& result) {
  const PeriodicResult state = heard_in(
      result, periodic(model, {.period = 1 / request.frequencies.front(), .progress = progress}));
  result.tables.push_back({"hb", state.table});
  std::vector<Column> columns = {{"harmonic"}, {"f", "Hz"}};
  for (const Probe& probe : model.network().probes) add_polar(columns, probe.column);
  std::vector<double> cells;
  for (std::size_t n = 0; !state.spectra.empty() && n <= state.spectra.front().harmonics.size();
       ++n) {
    cells.insert(cells.end(), {static_cast<double>(n), static_cast<double>(n) * state.fundamental});
    for (const ProbeSpectrum& each : state.spectra) {
      if (n == 0) cells.insert(cells.end(), {each.mean, 0});
      if (n > 0) add_polar(cells, each.harmonics[n - 1]);
    }
  }
  result.tables.push_back({"hb-harmonics", table_of(std::move(columns), cells)});
}

/// One volt behind the impedance of port j sends a wave of 1 / (2 sqrt Zj) in. The wave out of port
/// i is its voltage, less any half volt of its own, over sqrt Zi.
void run_scattering(const Model& model, const Request& request, const ProgressCallback& progress,
                    RunResult& result) {
  const std::vector<double>& impedances = request.impedances;
  const std::size_t ports = request.of.size();
  if (ports == 0 || impedances.size() != ports || model.probes().size() != ports ||
      !(std::ranges::min(impedances) > 0)) {
    throw InputError({model.network().sources.diagnostic(
        Severity::Error, request.where,
        "each port needs a source, a voltage and an impedance above zero",
        "list them in 'of', 'outputs' and 'impedances'; in a deck, check each Z0")});
  }
  std::vector<Column> columns = {{"f", "Hz"}};
  std::vector<std::vector<double>> rows;
  for (std::size_t j = 0; j < ports; ++j) {
    for (std::size_t i = 0; i < ports; ++i)
      add_polar(columns, {fmt::format("S_{}_{}", i + 1, j + 1)});
    const AcOptions options{.input = request.of[j],
                            .frequencies = request.frequencies,
                            .columns = {AcColumn::Real, AcColumn::Imaginary},
                            .progress = progress};
    std::size_t row = 0;
    heard_in(result, ac(model, options)).table.for_each_row([&](std::span<const double> cells) {
      if (j == 0) rows.push_back({cells[0]});
      for (std::size_t i = 0; i < ports; ++i) {
        const Phasor voltage(cells[2 * i + 1], cells[2 * i + 2]);
        add_polar(rows[row], (2.0 * voltage - (i == j ? 1.0 : 0.0)) *
                                 std::sqrt(impedances[j] / impedances[i]));
      }
      ++row;
    });
  }
  std::vector<double> cells;
  for (const auto& row : rows) cells.insert(cells.end(), row.begin(), row.end());
  result.tables.push_back({"sp", table_of(std::move(columns), cells)});
}

}  // namespace galvo
