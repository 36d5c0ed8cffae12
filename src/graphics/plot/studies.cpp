// Figures of poles and of sweeps.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/limits.hpp"
#include "graphics/plot/figure.hpp"

namespace galvo::plotting {
namespace {

using Rows = std::vector<std::vector<double>>;  // by column

/// The roots up to this size.
Panel plane(const ModeResult& result, double size, bool whole) {
  Panel panel{{whole ? "real part" : "real part, near the origin", "rad/s"},
              {"imaginary part", "rad/s"},
              {},
              true};
  const auto add = [&](std::string name, const auto& roots, Mark mark) {
    Series series{std::move(name), {}, mark, panel.series.size()};
    for (const auto root : roots) {
      if (std::abs(root) <= size) series.points.push_back({root.real(), root.imag()});
    }
    if (mark == Mark::Ring) series.size = 0.8 + 0.55 * static_cast<double>(panel.series.size() % 5);
    note_repeats(panel, series);
    panel.series.push_back(std::move(series));
  };
  add("poles", result.poles, Mark::Cross);
  for (const Zeros& each : result.zeros) add("zeros of " + each.probe, each.zeros, Mark::Ring);
  return panel;
}

/// The rows that share their values in some columns, each group under a name that gives those.
std::vector<std::pair<std::string, std::vector<std::size_t>>> groups_of(
    const Table& table, const Rows& values, const std::vector<std::size_t>& keys) {
  std::map<std::vector<double>, std::vector<std::size_t>> found;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::vector<double> key(keys.size());
    for (std::size_t k = 0; k < keys.size(); ++k) key[k] = values[keys[k]][row];
    found[key].push_back(row);
    check_count(found.size(), 1);
  }
  std::vector<std::pair<std::string, std::vector<std::size_t>>> groups;
  for (auto& [key, rows] : found) {
    std::string name;
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const Column& column = table.columns()[keys[k]];
      name +=
          (k == 0 ? "" : ", ") + column.name + " = " + picture::quantity_text(key[k], column.unit);
    }
    groups.emplace_back(name, std::move(rows));
  }
  return groups;
}

/// Equal bins that hold all the values. One edge is on the `limit`, so that no bin straddles it.
class Bins {
 public:
  Bins(const std::vector<double>& values, std::optional<double> limit) : values_(values) {
    picture::Box range;
    for (const double value : values) {
      if (std::isfinite(value)) range.include(Point{value, 0});
    }
    if (range.empty()) return;
    const double count =
        std::floor(std::clamp(std::sqrt(static_cast<double>(values.size())), 5.0, 50.0));
    width_ = std::max({range.width(), 1e-9 * std::abs(range.left), 1e-300}) / count;
    left_ = range.left;
    floor_.resize(static_cast<std::size_t>(count));
    if (!limit || *limit <= range.left || *limit >= range.right) return;
    left_ = *limit - width_ * std::ceil((*limit - left_) / width_);
    floor_.push_back(0);
  }

  /// The outline of the bars of some rows. They stand on those that were stacked before.
  std::vector<Point> stack(const std::vector<std::size_t>& rows) {
    if (floor_.empty()) return {};
    const std::vector<Point> below = steps();
    for (const std::size_t row : rows) {
      if (!std::isfinite(values_[row])) continue;
      ++floor_[std::min(floor_.size() - 1,
                        static_cast<std::size_t>((values_[row] - left_) / width_))];
    }
    std::vector<Point> outline = steps();
    outline.insert(outline.end(), below.rbegin(), below.rend());
    return outline;
  }

 private:
  [[nodiscard]] std::vector<Point> steps() const {
    std::vector<Point> points;
    for (std::size_t k = 0; k < floor_.size(); ++k) {
      for (const std::size_t edge : {k, k + 1})
        points.push_back({left_ + width_ * static_cast<double>(edge), floor_[k]});
    }
    return points;
  }

  const std::vector<double>& values_;
  double left_ = 0;
  double width_ = 0;
  std::vector<double> floor_;
};

std::vector<Level> levels_of(const SweepResult& result, const Column& measure, bool of_x) {
  std::vector<Level> levels;
  for (const auto& [name, value, upper] : result.limits) {
    if (name == measure.name)
      levels.push_back({value, of_x,
                        (upper ? "upper limit " : "lower limit ") +
                            picture::quantity_text(value, measure.unit)});
  }
  return levels;
}

/// With requirements, each point of the grid has a panel, where the failures stand on the passes.
/// If those would be too many, or there are no requirements, the points share one.
Figure histograms(const SweepResult& result, const Rows& values, std::size_t end) {
  std::vector<std::size_t> keys(result.grid);
  std::iota(keys.begin(), keys.end(), 0);
  const auto groups = groups_of(result.table, values, keys);
  const bool by_verdict =
      !result.yields.empty() && groups.size() * (end - result.varied) <= limits::plotted_panels;
  Figure figure;
  for (std::size_t k = result.varied; k < end; ++k) {
    const Column& measure = result.table.columns()[k];
    const Panel empty{.x = {measure.name, measure.unit},
                      .y = {"samples"},
                      .levels = levels_of(result, measure, true)};
    const Bins bins(values[k],
                    empty.levels.empty() ? std::nullopt : std::optional(empty.levels[0].value));
    if (!by_verdict) figure.push_back(empty);
    for (const auto& [name, rows] : groups) {
      Bins own = bins;
      if (!by_verdict) {
        figure.back().series.push_back(
            {name, own.stack(rows), Mark::Area, figure.back().series.size()});
        continue;
      }
      auto& series = figure.emplace_back(empty).series;
      for (const bool passes : {true, false}) {
        auto some = rows;
        std::erase_if(some, [&](std::size_t row) { return (values[end][row] == 1) != passes; });
        series.push_back({fmt::format("{} {}{}{}", some.size(), passes ? "pass" : "fail",
                                      name.empty() ? "" : " at ", name),
                          some.empty() ? std::vector<Point>() : own.stack(some), Mark::Area,
                          series.size()});
      }
    }
  }
  return figure;
}

}  // namespace

/// Rounding splits one of order 4 by about 1e-4 of its size.
void note_repeats(Panel& panel, const Series& roots) {
  for (auto root = roots.points.begin(); root != roots.points.end(); ++root) {
    const auto same = [&](Point other) {
      return (other - *root).length() <= 1e-3 * root->length();
    };
    const auto count = std::ranges::count_if(roots.points, same);
    if (count > 1 && std::none_of(roots.points.begin(), root, same))
      panel.notes.push_back({*root, fmt::format("×{}", count), roots.colour});
  }
}

Figure poles_and_zeros(const ModeResult& result) {
  check_count(1 + result.zeros.size(), 1);
  std::set<double, std::greater<>> sizes;
  for (const auto pole : result.poles) sizes.insert(std::abs(pole));
  for (const Zeros& each : result.zeros) {
    for (const auto zero : each.zeros) sizes.insert(std::abs(zero));
  }
  // Slow roots would be lost at the origin, so they get a closer look.
  Figure figure = {plane(result, INFINITY, true)};
  double shown = sizes.empty() ? 0 : *sizes.begin();
  for (const double size : sizes) {
    if (size == 0 || size > shown / 30 || figure.size() == 4) continue;
    figure.push_back(plane(result, size, false));
    shown = size;
  }
  return figure;
}

Figure sweep_figure(const SweepResult& result) {
  const auto& columns = result.table.columns();
  const std::size_t end = columns.size() - (result.yields.empty() ? 0 : 1);
  check_count(1, end - result.varied);
  Rows values(columns.size());
  result.table.for_each_row([&](std::span<const double> row) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      if (k < result.grid || k >= result.varied) values[k].push_back(row[k]);
    }
  });
  if (result.varied > result.grid) return histograms(result, values, end);
  std::vector<std::size_t> keys(result.grid);
  std::iota(keys.begin(), keys.end(), 0);
  const auto distinct = [&](std::size_t k) {
    std::set<double> seen;
    std::ranges::copy_if(values[k], std::inserter(seen, seen.end()),
                         [](double v) { return !std::isnan(v); });
    return std::vector<double>(seen.begin(), seen.end());
  };
  // The axis with the most values goes along x, and the others pick the curves.
  const std::size_t x =
      *std::ranges::max_element(keys, {}, [&](std::size_t k) { return distinct(k).size(); });
  std::erase(keys, x);
  const auto groups = groups_of(result.table, values, keys);

  Figure figure;
  for (std::size_t k = result.varied; k < end; ++k) {
    Panel& panel =
        figure.emplace_back(Axis{columns[x].name, columns[x].unit, looks_logarithmic(distinct(x))},
                            Axis{columns[k].name, columns[k].unit});
    panel.levels = levels_of(result, columns[k], false);
    for (const auto& [name, rows] : groups) {
      Series series{
          name, {}, rows.size() <= 60 ? Mark::DottedLine : Mark::Line, panel.series.size()};
      for (const std::size_t row : rows) series.points.push_back({values[x][row], values[k][row]});
      std::ranges::stable_sort(series.points, {}, &Point::x);
      panel.series.push_back(std::move(series));
    }
  }
  return figure;
}

}  // namespace galvo::plotting
