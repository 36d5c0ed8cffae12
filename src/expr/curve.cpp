#include "expr/curve.hpp"

#include <algorithm>
#include <limits>

namespace galvo {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Which of the curve's points a breakpoint is, or repeats.
std::size_t point(const Curve& curve, std::int64_t breakpoint) {
  const std::int64_t rest = breakpoint % std::ssize(curve.x);
  return static_cast<std::size_t>(rest < 0 ? rest + std::ssize(curve.x) : rest);
}

}  // namespace

void Curve::repeat(double every) {
  if (const DoubleDouble end = x.front() + every; x.back() > end) {
    const auto kept = std::ranges::lower_bound(x, end) - x.begin();
    const double last = value(kept, end);
    x.resize(static_cast<std::size_t>(kept));
    y.resize(x.size());
    x.push_back(end);
    y.push_back(last);
  }
  period = every;
}

DoubleDouble Curve::breakpoint(std::int64_t k) const {
  if (k < 0 && !repeats_backwards) return -infinity;
  const std::int64_t cycle = (k - static_cast<std::int64_t>(point(*this, k))) / std::ssize(x);
  if (cycle > 0 && period == 0) return infinity;
  return x[point(*this, k)] + DoubleDouble(period) * static_cast<double>(cycle);
}

std::int64_t Curve::piece_at(DoubleDouble place) const {
  double cycles = 0;
  if (period > 0 && (repeats_backwards || place > x.front())) {
    cycles = std::clamp(std::floor(static_cast<double>(place - x.front()) / period), -1e15, 1e15);
    // The quotient is rounded, so it may be one out.
    if (place - DoubleDouble(period) * cycles < x.front()) --cycles;
    if (place - DoubleDouble(period) * (cycles + 1) >= x.front()) ++cycles;
    place -= DoubleDouble(period) * cycles;
  }
  return static_cast<std::int64_t>(cycles) * std::ssize(x) +
         (std::ranges::upper_bound(x, place) - x.begin());
}

double Curve::slope(std::int64_t piece) const {
  if (piece % std::ssize(x) == 0) return 0;
  const std::size_t end = point(*this, piece);
  const auto width = static_cast<double>(x[end] - x[end - 1]);
  return width > 0 ? (y[end] - y[end - 1]) / width : 0;
}

double Curve::value(std::int64_t piece, DoubleDouble place) const {
  if (piece == 0 && !repeats_backwards) return y.front();
  const std::size_t first = point(*this, piece - 1);
  const std::int64_t repeats = (piece - 1 - static_cast<std::int64_t>(first)) / std::ssize(x);
  const double start = y[first] + rise * static_cast<double>(repeats);
  const double rate = slope(piece);
  return rate == 0 ? start : start + rate * static_cast<double>(place - breakpoint(piece - 1));
}

}  // namespace galvo
