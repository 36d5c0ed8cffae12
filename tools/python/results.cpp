#include "results.hpp"

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "base/spool.hpp"
#include "graphics/plot/figure.hpp"
#include "graphics/plot/loops.hpp"
#include "graphics/plot/scale.hpp"

namespace galvo::python {
namespace {

namespace py = pybind11;
using Array = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// The fields go in the order of the class in `_results.py`.
template <class... Fields>
py::object make(const char* name, const Fields&... fields) {
  return py::module_::import("galvo._results").attr(name)(fields...);
}

template <class Items, class Convert>
py::list each_of(const Items& items, const Convert& convert) {
  py::list all;
  for (const auto& item : items) all.append(convert(item));
  return all;
}

template <class Items>
py::array vector(const Items& items) {
  return py::array_t<typename Items::value_type>(std::ssize(items), items.data());
}

Array matrix(const std::vector<std::vector<double>>& rows, std::size_t width) {
  Array all({rows.size(), width});
  double* next = all.mutable_data();
  for (const auto& row : rows) next = std::ranges::copy(row, next).out;
  return all;
}

py::object column(const Column& own) { return make("Column", own.name, own.unit); }

/// With a row for each column, so that each is contiguous.
Array numbers(const Table& table) {
  const std::size_t rows = table.rows();
  Array all({table.columns().size(), rows});
  double* next = all.mutable_data();
  table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = 0; k < row.size(); ++k) next[k * rows] = row[k];
    ++next;
  });
  return all;
}

template <class Result, class... Fields>
py::object tabulated(const char* name, const Result& result, const Fields&... fields) {
  bool sure = true;
  if constexpr (requires { result.sure; }) sure = result.sure;
  return make(name, each_of(result.table.columns(), column), numbers(result.table),
              result.table.remarks(), sure, wrap(result.diagnostics), fields...);
}

/// A result of that name, which has these fields after those of a run.
template <class... Fields>
py::object as_run(const char* name, const TransientResult& result, const Fields&... fields) {
  py::dict ranges;
  for (std::size_t k = 0; k < result.ranges.size(); ++k) {
    const auto [minimum, maximum, last] = result.ranges[k];
    ranges[py::str(result.table.columns()[k + 1].name)] =
        make("ProbeRange", minimum, maximum, last);
  }
  py::object energy = py::none();
  if (const auto& own = result.energy)
    energy = make("EnergyBalance", own->initial, own->supplied, own->dissipated, own->final);
  return tabulated(name, result, ranges, energy, result.error,
                   method_names.at(static_cast<std::size_t>(result.method)),
                   wrap(result.statistics), fields...);
}

py::object point_of(const OperatingPoint& point) {
  const auto by_name = [](const std::vector<OperatingPoint::Value>& values) {
    py::dict all;
    for (const auto& each : values) all[py::str(each.name)] = each.value;
    return all;
  };
  py::dict states;
  for (const auto& [part, state] : point.states) states[py::str(part)] = state;
  return make(
      "OperatingPoint",
      std::array{"any", "given", "near", "reached"}.at(static_cast<std::size_t>(point.choice)),
      point.unproven ? std::nullopt : std::optional(point.stable), by_name(point.values),
      by_name(point.holding_forces), states, to_string(point));
}

plotting::Figure figure_of(const py::object& result, const std::string& against) {
  using Roots = std::vector<std::complex<double>>;
  constexpr std::size_t detail = 50'000;  // to leave room for zooming in
  const auto kind = py::type::of(result).attr("__name__").cast<std::string>();
  if (py::isinstance<py::dict>(result)) {
    std::vector<std::pair<std::string, plotting::Figure>> figures;
    for (const auto& [name, each] : result.cast<py::dict>())
      figures.emplace_back(py::str(name),
                           figure_of(py::reinterpret_borrow<py::object>(each), against));
    return plotting::overlaid(figures);
  }
  if (kind == "ModeResult") {
    ModeResult roots{result.attr("poles").cast<Roots>()};
    for (const py::handle each : result.attr("zeros").attr("values")())
      roots.zeros.push_back(
          {each.attr("probe").cast<std::string>(), each.attr("zeros").cast<Roots>()});
    return plotting::poles_and_zeros(roots);
  }
  if (kind == "RootLocus") {
    return plotting::locus_figure({result.attr("gains").cast<std::vector<double>>(),
                                   result.attr("branches").cast<std::vector<Roots>>(),
                                   result.attr("zeros").cast<Roots>()});
  }
  if (kind == "Margins") {
    const auto crossovers = [&](const char* name) {
      std::vector<Crossover> all;
      for (const py::handle each : result.attr(name))
        all.push_back({each.attr("frequency").cast<double>(), each.attr("margin").cast<double>()});
      return all;
    };
    const auto one = [&](const char* name) {
      return Crossover{result.attr(name).attr("frequency").cast<double>(),
                       result.attr(name).attr("margin").cast<double>()};
    };
    return plotting::nyquist_figure({.phase = one("phase"),
                                     .gain = one("gain"),
                                     .phase_margins = crossovers("phase_margins"),
                                     .gain_margins = crossovers("gain_margins"),
                                     .nyquist = table_of(result.attr("nyquist"))});
  }
  const Table table = table_of(result);
  if (kind == "AcResult") {
    std::vector<Column> responses;
    for (const auto& [name, unit] : result.attr("response_units").cast<py::dict>())
      responses.push_back({name.cast<std::string>(), unit.cast<std::string>()});
    return plotting::bode(table, detail, responses);
  }
  if (kind == "NoiseResult") return plotting::spectra(table, detail);
  if (kind == "FitResult") return plotting::data_and_fit(table);
  if (kind == "SweepResult") {
    SweepResult swept{.table = table,
                      .yields = result.attr("yields").cast<std::vector<double>>(),
                      .grid = result.attr("grid").cast<std::size_t>(),
                      .varied = result.attr("varied").cast<std::size_t>()};
    for (const py::handle each : result.attr("limits"))
      swept.limits.push_back({each.attr("measure").cast<std::string>(),
                              each.attr("value").cast<double>(), each.attr("upper").cast<bool>()});
    return plotting::sweep_figure(swept);
  }
  return against.empty() ? plotting::waveforms(table, detail) : plotting::portraits(table, against);
}

}  // namespace

py::object wrap(const std::vector<Diagnostic>& diagnostics) {
  return each_of(diagnostics, [](const Diagnostic& each) {
    const char* const severity =
        std::array{"note", "warning", "error"}.at(static_cast<std::size_t>(each.severity));
    return make("Diagnostic", severity, text(each.message), text(each.help), text(each.file),
                each.line, each.column, text(to_string(each)));
  });
}

py::object wrap(const Structure& result) {
  return make("Structure", result.parts, result.nodes, result.degrees_of_freedom, result.stores,
              result.dependent_stores);
}

py::object wrap(const Statistics& result) {
  return make("Statistics", result.steps, result.events, result.factorisations);
}

py::object wrap(const TransientResult& result) { return as_run("TransientResult", result); }

py::object wrap(const PeriodicResult& result) {
  py::dict spectra;
  for (std::size_t k = 0; k < result.spectra.size(); ++k) {
    const ProbeSpectrum& own = result.spectra[k];
    spectra[py::str(result.table.columns()[k + 1].name)] =
        make("ProbeSpectrum", own.mean, own.rms, vector(own.harmonics), own.thd);
  }
  return as_run("PeriodicResult", result, result.period, result.fundamental, result.autonomous,
                vector(result.multipliers), result.stable, spectra);
}

py::object wrap(const SensitivityResult& result) {
  py::dict measures;
  for (const MeasureSensitivity& each : result.measures) {
    py::dict influences;
    for (const Influence& own : each.influences)
      influences[py::str(own.name.name)] =
          make("Influence", own.value, own.name.unit, own.derivative, own.relative);
    measures[py::str(each.measure.name)] =
        make("MeasureSensitivity", each.value, each.measure.unit, influences, each.differenced);
  }
  return make("SensitivityResult", measures, result.sure, wrap(result.diagnostics));
}

py::object wrap(const SteadyResult& result) {
  return tabulated("SteadyResult", result, point_of(result.point));
}
py::object wrap(const AcResult& result) {
  py::dict units;
  for (const auto& [name, unit] : result.responses) units[py::str(name)] = unit;
  return tabulated("AcResult", result, point_of(result.point), units);
}
py::object wrap(const MeasureResult& result) { return tabulated("MeasureResult", result); }

py::object wrap(const NoiseResult& result) {
  return tabulated("NoiseResult", result, point_of(result.point));
}

py::object wrap(const NoiseBudget& result) {
  py::dict probes;
  for (const ProbeNoise& probe : result.probes) {
    py::dict parts;
    for (const auto& [part, rms, share] : probe.parts)
      parts[py::str(part)] = make("PartNoise", part, rms, share);
    probes[py::str(probe.column.name)] = make("ProbeNoise", column(probe.column), probe.rms, parts);
  }
  return make("NoiseBudget", probes, result.sure, wrap(result.diagnostics), point_of(result.point));
}

py::object wrap(const RunResult& result) {
  py::dict tables;
  for (const auto& [name, table] : result.tables)
    tables[py::str(name)] = tabulated("Table", MeasureResult{table, result.sure});
  return make("RunResult", tables, result.sure, wrap(result.diagnostics));
}

py::object wrap(const SweepResult& result) {
  return tabulated("SweepResult", result, vector(result.yields), result.varied, result.grid,
                   each_of(result.limits, [](const MeasureLimit& each) {
                     return make("MeasureLimit", each.measure, each.value, each.upper);
                   }));
}

py::object wrap(const FitResult& result) {
  py::dict parameters;
  for (const auto& [name, unit, value, error] : result.parameters)
    parameters[py::str(name)] = make("FittedValue", name, unit, value, error);
  py::dict residuals;
  for (const auto& [own, rms, relative, file, rows] : result.residuals)
    residuals[py::str(own.name)] = make("Residual", column(own), rms, relative, file, rows);
  return tabulated("FitResult", result, parameters, residuals);
}

py::object wrap(const ModeResult& result) {
  const py::list all = each_of(result.modes, [](const Mode& mode) {
    py::dict energy;
    for (const auto& [part, fraction] : mode.energy) energy[py::str(part)] = fraction;
    return make("Mode", mode.pole, mode.frequency, mode.damping, mode.drift, energy);
  });
  py::dict zeros;
  for (const Zeros& each : result.zeros)
    zeros[py::str(each.probe)] =
        make("Zeros", each.probe, vector(each.zeros), each.order, each.responds);
  return make("ModeResult", vector(result.poles), all, zeros, result.sure, wrap(result.diagnostics),
              point_of(result.point));
}

py::object wrap(const StateSpace& result) {
  const std::size_t states = result.states.size();
  const std::size_t inputs = result.inputs.size();
  return make("StateSpace", matrix(result.a, states), matrix(result.b, inputs),
              matrix(result.c, states), matrix(result.d, inputs), each_of(result.states, column),
              each_of(result.inputs, column), each_of(result.outputs, column), result.sure,
              wrap(result.diagnostics), point_of(result.point));
}

py::object wrap(const Margins& result) {
  const auto crossover = [](Crossover each) {
    return make("Crossover", each.frequency, each.margin);
  };
  const py::object nyquist = make("Table", each_of(result.nyquist.columns(), column),
                                  numbers(result.nyquist), py::list(), result.sure, py::list());
  return make("Margins", crossover(result.phase), crossover(result.gain),
              each_of(result.phase_margins, crossover), each_of(result.gain_margins, crossover),
              result.delay, result.sensitivity, result.stable, nyquist, result.sure,
              wrap(result.diagnostics), point_of(result.point));
}

py::object wrap(const RootLocus& result) {
  return make("RootLocus", vector(result.gains),
              each_of(result.branches, [](const auto& each) { return vector(each); }),
              vector(result.zeros), result.sure, wrap(result.diagnostics));
}

py::object wrap(const KinematicsResult& result) {
  py::dict joints;
  for (const Joint& each : result.joints)
    joints[py::str(each.name)] =
        make("Joint", each.name, each.unit, each.position, vector(each.jacobian), each.torque,
             each.independent, vector(each.turning));
  return make(
      "KinematicsResult", vector(result.point), joints, wrap(result.diagnostics), result.spatial,
      py::make_tuple(vector(result.axes[0]), vector(result.axes[1]), vector(result.axes[2])));
}

py::object wrap(const Conversion& result) {
  return make("Conversion", result.text, result.report, result.deviation, result.sure,
              wrap(result.diagnostics), result.step);
}

py::object wrap(const Fmu& result) {
  return make("Fmu", py::bytes(result.bytes), result.report, result.deviation, result.sure,
              wrap(result.diagnostics));
}

py::object wrap(const ActivityResult& result) {
  py::dict parts;
  for (const PartActivity& each : result.parts)
    parts[py::str(each.part)] = make("PartActivity", each.part, each.activity, each.share);
  py::dict removed;
  for (const RemovedPart& each : result.removed) removed[py::str(each.part)] = each.zero;
  py::dict shifts;
  for (const ProbeShift& each : result.shifts)
    shifts[py::str(each.probe)] = make("ProbeShift", each.probe, each.largest, each.rms);
  return make("ActivityResult", parts, result.reduced, removed, shifts, result.sure,
              wrap(result.diagnostics));
}

py::object wrap(const ReportResult& result) {
  return make("ReportResult", text(result.html), result.sure, wrap(result.diagnostics));
}

py::object wrap(const Printout& result) {
  return py::make_tuple(result.text, wrap(result.diagnostics));
}

py::object wrap(const std::string& result) { return py::bytes(result); }

py::object text(const std::string& bytes) {
  return py::bytes(bytes).attr("decode")("utf-8", "replace");
}

Table table_of(const py::object& result) {
  std::vector<Column> columns;
  for (const py::handle each : result.attr("columns"))
    columns.push_back(
        {each.attr("name").cast<std::string>(), each.attr("unit").cast<std::string>()});
  const Array all(result.attr("_numbers"));
  auto rows = std::make_shared<Spool>(columns.size());
  std::vector<double> row(columns.size());
  for (py::ssize_t j = 0; j < all.shape(1); ++j) {
    for (std::size_t k = 0; k < row.size(); ++k) row[k] = all.at(k, j);
    rows->append(row);
  }
  return {std::move(columns), rows, result.attr("remarks").cast<std::vector<std::string>>()};
}

py::list panels_of(const py::object& result, const std::string& against) {
  using namespace plotting;
  const auto axis = [](const Axis& own, double low, double high) {
    return py::make_tuple(own.name, picture::unit_text(own.unit),
                          Scale(own, low, high, 1, false).logarithmic());
  };
  const auto curve = [](const Series& series) {
    const char* const mark = std::array{"line", "dotted line", "dot", "cross", "ring", "area"}.at(
        static_cast<std::size_t>(series.mark));
    Array points({std::size_t{2}, series.points.size()});
    for (std::size_t k = 0; k < series.points.size(); ++k) {
      points.mutable_at(0, k) = series.points[k].x;
      points.mutable_at(1, k) = series.points[k].y;
    }
    return py::make_tuple(series.name, points, mark, picture::colours::series(series.colour),
                          series.size);
  };
  return each_of(figure_of(result, against), [&](const Panel& panel) {
    const picture::Box range = extent_of(panel);
    return py::make_tuple(
        axis(panel.x, range.left, range.right), axis(panel.y, range.top, range.bottom),
        each_of(panel.series, curve), panel.plane,
        each_of(layers_of(panel),
                [](const Layer& layer) { return py::make_tuple(layer.series, layer.pale); }),
        each_of(panel.notes,
                [](const Note& note) {
                  return py::make_tuple(note.at.x, note.at.y, note.text,
                                        picture::colours::series(note.colour));
                }),
        each_of(panel.levels, [](const Level& level) {
          return py::make_tuple(level.value, level.of_x, level.text);
        }));
  });
}

}  // namespace galvo::python
