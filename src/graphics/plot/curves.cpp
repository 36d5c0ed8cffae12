// Figures of the columns of a table against one of them.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "graphics/plot/figure.hpp"
#include "units/units.hpp"

namespace galvo::plotting {
namespace {

std::vector<std::vector<double>> all_thinned(const Table& table, std::size_t detail) {
  if (table.columns().size() < 2) throw InputError("there is nothing to plot", "add a probe");
  check_count(table.columns().size() - 1, 1);
  std::vector<std::size_t> all(table.columns().size());
  std::iota(all.begin(), all.end(), 0);
  return thinned(table, all, detail);
}

Axis axis_of(const Column& column) { return {column.name, column.unit}; }

/// "mag" and "out", of "mag(out)".
std::pair<std::string, std::string> split_call(const std::string& name) {
  const std::size_t open = name.find('(');
  if (open == std::string::npos) return {"", name};
  return {name.substr(0, open), name.substr(open + 1, name.size() - open - 2)};
}

/// The curves of a list of frequencies go from left to right, whatever its order.
std::vector<Point> sorted(std::vector<Point> points) {
  std::ranges::stable_sort(points, {}, &Point::x);
  return points;
}

Panel& panel_for(Figure& figure, const Axis& x, const Axis& y) {
  const auto found = std::ranges::find(figure, y, &Panel::y);
  if (found != figure.end()) return *found;
  check_count(1, figure.size() + 1);
  return figure.emplace_back(x, y);
}

/// The unit of a gain in dB, and what to add to the table's values. A ratio of like quantities is
/// shown as a pure number, whatever the probe's unit, so that a signal over itself is 0 dB.
std::pair<std::string, double> decibel_reference(const std::string& unit) {
  if (unit.empty()) return {"dB", 0};
  const auto readings = read_unit(unit);
  const std::size_t bar = unit.ends_with(')') ? unit.rfind("/(") : unit.rfind('/');
  if (bar == std::string::npos || readings.empty() || readings[0].dimension != si::one)
    return {"dB re 1 " + unit, 0};
  return {fmt::format("dB re 1 {0}/{0}", unit.substr(bar + 1)),
          20 * std::log10(readings[0].size())};
}

}  // namespace

void check_count(std::size_t curves, std::size_t panels) {
  if (curves <= limits::plotted_curves && panels <= limits::plotted_panels) return;
  throw InputError(fmt::format("a plot can have at most {} curves and {} panels",
                               limits::plotted_curves, limits::plotted_panels),
                   "choose fewer probes, measures or values, or write a .csv file");
}

bool looks_logarithmic(std::vector<double> values) {
  std::ranges::sort(values);
  if (values.size() < 2 || !(values.front() > 0) || values.back() < 20 * values.front())
    return false;
  return values.size() == 2 || values[(values.size() - 1) / 2] < 0.25 * values.back();
}

std::vector<Point> zipped(const std::vector<double>& x, const std::vector<double>& y) {
  std::vector<Point> points(x.size());
  for (std::size_t k = 0; k < x.size(); ++k) points[k] = {x[k], y[k]};
  return points;
}

Figure waveforms(const Table& table, std::size_t detail) {
  const auto& columns = table.columns();
  const auto values = all_thinned(table, detail);
  Figure figure;
  for (std::size_t k = 1; k < columns.size(); ++k) {
    panel_for(figure, {"time", "s"}, {"", columns[k].unit})
        .series.push_back({columns[k].name, zipped(values[0], values[k]), Mark::Line, k - 1});
  }
  for (Panel& panel : figure) {
    if (panel.series.size() == 1) panel.y.name = panel.series[0].name;
  }
  return figure;
}

Figure portraits(const Table& table, const std::string& against) {
  const auto& columns = table.columns();
  const auto x = static_cast<std::size_t>(std::ranges::find(columns, against, &Column::name) -
                                          columns.begin());
  if (x == columns.size()) {
    Suggestion suggestion(against);
    for (const Column& each : columns) suggestion.consider(each.name);
    throw InputError("there is no probe " + quote(against) + " to plot against",
                     suggestion.help("give the name of one of the probes"));
  }
  if (x == 0) return waveforms(table);
  if (columns.size() < 3)
    throw InputError("a phase portrait needs two probes", "add one, such as --probe 'v(mass)'");
  check_count(1, columns.size() - 2);
  Figure figure;
  for (std::size_t k = 1; k < columns.size(); ++k) {
    if (k == x) continue;
    const auto values = thinned(table, {x, k}, 10 * usual_detail);
    const Series start{"start", {{values[0][0], values[1][0]}}, Mark::Ring, 6};
    figure.push_back({axis_of(columns[x]),
                      axis_of(columns[k]),
                      {{columns[k].name, zipped(values[0], values[1]), Mark::Line, k - 1}, start},
                      true});
  }
  return figure;
}

Figure bode(const Table& table, std::size_t detail, const std::vector<Column>& responses) {
  static const std::map<std::string, std::string> titles = {
      {"mag", "magnitude"}, {"db", "gain"},           {"phase", "phase"},
      {"re", "real part"},  {"im", "imaginary part"}, {"delay", "group delay"}};
  const auto& columns = table.columns();
  const auto values = all_thinned(table, detail);
  const Axis x{"frequency", "Hz", looks_logarithmic(values[0])};
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  const auto number = [](std::vector<std::string>& seen, const std::string& name) {
    if (std::ranges::count(seen, name) == 0) seen.push_back(name);
    return static_cast<std::size_t>(std::ranges::find(seen, name) - seen.begin());
  };
  Figure figure;
  for (std::size_t k = 1; k < columns.size(); ++k) {
    const auto [kind, response] = split_call(columns[k].name);
    const std::string& title = titles.at(kind);
    number(kinds, title);
    Axis y{title, columns[k].unit, kind == "mag"};
    auto points = sorted(zipped(values[0], values[k]));
    if (const auto own = std::ranges::find(responses, response, &Column::name);
        kind == "db" && own != responses.end()) {
      const auto [unit, shift] = decibel_reference(own->unit);
      y.unit = unit;
      for (Point& point : points) point.y += shift;
    }
    panel_for(figure, x, y)
        .series.push_back({response, std::move(points),
                           table.rows() <= 30 ? Mark::DottedLine : Mark::Line,
                           number(names, response)});
  }
  std::ranges::stable_sort(figure, {},
                           [&](const Panel& panel) { return number(kinds, panel.y.name); });
  return figure;
}

Figure overlaid(const std::vector<std::pair<std::string, Figure>>& figures) {
  Figure whole;
  for (std::size_t k = 0; k < figures.size(); ++k) {
    for (const Panel& panel : figures[k].second) {
      for (const Series& series : panel.series) {
        if (series.mark > Mark::DottedLine) continue;
        Axis y = panel.y;
        y.name =
            y.name.empty() || y.name == series.name ? series.name : y.name + " of " + series.name;
        Panel& own = panel_for(whole, panel.x, y);
        own.plane = panel.plane;
        own.series.push_back({figures[k].first, series.points, series.mark, k});
      }
    }
  }
  check_count(figures.size(), whole.size());
  if (whole.empty()) throw InputError("there is nothing to plot", "give at least one result");
  return whole;
}

Figure spectra(const Table& table, std::size_t detail) {
  const auto& columns = table.columns();
  const auto values = all_thinned(table, detail);
  const Axis x{"frequency", "Hz", looks_logarithmic(values[0])};
  Figure figure;
  for (std::size_t k = 1; k < columns.size(); ++k) {
    const bool referred = columns[k].name.starts_with("input_noise(");
    panel_for(figure, x, {referred ? "at the input" : "noise", columns[k].unit, true})
        .series.push_back({columns[k].name, sorted(zipped(values[0], values[k])),
                           table.rows() <= 30 ? Mark::DottedLine : Mark::Line, k - 1});
  }
  return figure;
}

Figure data_and_fit(const Table& table) {
  const auto& columns = table.columns();
  const auto values = all_thinned(table, usual_detail);
  const bool timed = columns[0].name == "t";
  const Axis x{timed ? "time" : "frequency", columns[0].unit,
               !timed && looks_logarithmic(values[0])};
  Figure figure;
  for (std::size_t k = 1; k + 1 < columns.size(); k += 2) {
    const auto [kind, subject] = split_call(columns[k].name);
    const std::string file = kind.substr(std::string_view("data").size());
    const auto rows_of = [&](std::size_t column) {
      auto points = zipped(values[0], values[column]);
      std::erase_if(points, [](Point point) { return std::isnan(point.y); });
      return sorted(std::move(points));
    };
    auto& series = panel_for(figure, x, {subject, columns[k].unit}).series;
    const std::size_t colour = file.empty() ? 1 : std::stoul(file) - 1;
    const std::string number = file.empty() ? "" : " " + file;
    series.push_back({"data" + number, rows_of(k), Mark::Dot, file.empty() ? 5 : colour});
    series.push_back({"fit" + number, rows_of(k + 1), Mark::Line, colour});
  }
  return figure;
}

}  // namespace galvo::plotting
