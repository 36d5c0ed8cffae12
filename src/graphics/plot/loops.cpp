#include "graphics/plot/loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

namespace galvo::plotting {
namespace {

using Path = std::vector<std::complex<double>>;

/// The part of Nyquist's plot that decides the margins lies within this of the origin.
constexpr double near_critical = 2.5;
/// An integrator's gain has no bound, so the wider view stops here.
constexpr double widest_view = 100;
/// A locus is shown out to this many times its farthest pole or zero.
constexpr double locus_view = 2;
/// Roots this much slower than those of a panel get another.
constexpr double slower_roots = 12;
/// Rounding splits a double root at zero by about 1e-8 of the largest.
constexpr double rounded_zero = 1e-7;
/// Among the colours of series.
constexpr std::size_t black = 6;

/// With a gap wherever it leaves the circle of that radius.
void append_within(Series& series, const Path& path, double radius) {
  const Point gap{std::nan(""), std::nan("")};
  for (const auto z : path) {
    if (std::abs(z) <= radius) {
      series.points.push_back({z.real(), z.imag()});
    } else if (series.mark == Mark::Line) {
      series.points.push_back(gap);
    }
  }
  if (series.mark == Mark::Line) series.points.push_back(gap);
}

Series& add_path(Panel& panel, std::string name, const Path& path, Mark mark, double radius) {
  append_within(panel.series.emplace_back(Series{std::move(name), {}, mark, panel.series.size()}),
                path, radius);
  return panel.series.back();
}

}  // namespace

Figure nyquist_figure(const Margins& result) {
  Path gain;
  Path mirrored;
  double largest = 0;
  result.nyquist.for_each_row([&](std::span<const double> row) {
    largest = std::max(largest, std::abs(gain.emplace_back(row[1], row[2])));
    mirrored.emplace_back(row[1], -row[2]);
  });
  std::ranges::reverse(mirrored);
  const double degree = std::numbers::pi / 180;
  Path circle;
  for (int angle = 0; angle <= 360; angle += 3) circle.push_back(std::polar(1.0, angle * degree));

  Figure figure;
  for (const double radius : {near_critical, widest_view}) {
    if (radius > near_critical && largest <= near_critical) break;
    Panel& panel = figure.emplace_back(
        Panel{{radius > near_critical ? "real part, farther out" : "real part", ""},
              {"imaginary part", ""},
              {},
              true});
    panel.equal = true;
    add_path(panel, "loop gain", gain, Mark::Line, radius).directed = true;
    Series& mirror = add_path(panel, "negative frequencies", mirrored, Mark::Line, radius);
    mirror.dashed = mirror.directed = true;
    add_path(panel, "unit circle", circle, Mark::Line, radius).dashed = true;
    add_path(panel, "−1", {-1}, Mark::Cross, radius).colour = black;
    if (radius > near_critical) break;
    if (const double margin = result.phase.margin; std::isfinite(margin))
      add_path(panel, fmt::format("phase margin {:.1f}°", margin),
               {-std::polar(1.0, margin * degree)}, Mark::Ring, radius);
    if (const double margin = result.gain.margin; std::isfinite(margin))
      add_path(panel, fmt::format("gain margin {:.1f} dB", margin), {-std::pow(10, -margin / 20)},
               Mark::Ring, radius);
  }
  return figure;
}

Figure locus_figure(const RootLocus& result) {
  const auto own =
      static_cast<std::size_t>(std::ranges::lower_bound(result.gains, 1.0) - result.gains.begin());
  Path open;
  Path closed;
  for (const Path& branch : result.branches) {
    open.push_back(branch.front());
    if (own < branch.size()) closed.push_back(branch[own]);
  }
  std::set<double, std::greater<>> sizes;
  for (const Path* const roots : {&std::as_const(open), &std::as_const(closed), &result.zeros}) {
    for (const auto root : *roots) sizes.insert(std::abs(root));
  }
  if (sizes.empty())
    throw InputError("the loop's gain is a constant, so it has no root locus",
                     "give the loop a store or a filter");

  for (auto& pole : open) {
    if (std::abs(pole) < rounded_zero * *sizes.begin()) pole = 0;
  }

  Figure figure;
  double shown = HUGE_VAL;
  for (const double size : sizes) {
    if (!figure.empty() &&
        (size > shown / slower_roots || size < rounded_zero * *sizes.begin() || figure.size() == 3))
      continue;
    shown = size;
    const double radius = locus_view * size;
    Panel& panel = figure.emplace_back(
        Panel{{figure.empty() ? "real part" : "real part, near the origin", "rad/s"},
              {"imaginary part", "rad/s"},
              {},
              true});
    panel.equal = true;
    Series& locus =
        panel.series.emplace_back(Series{.name = "as the gain rises", .directed = true});
    for (const Path& branch : result.branches) append_within(locus, branch, radius);
    note_repeats(panel, add_path(panel, "open-loop poles", open, Mark::Cross, radius));
    add_path(panel, "at this gain", closed, Mark::Dot, radius);
    if (!result.zeros.empty())
      note_repeats(panel, add_path(panel, "zeros", result.zeros, Mark::Ring, radius));
  }
  return figure;
}

}  // namespace galvo::plotting
