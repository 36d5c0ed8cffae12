#include <algorithm>

#include "graphics/schematic/grid_plan.hpp"

namespace galvo::drawing {

void Skyline::clear(int rows, int clearance) {
  rows_.assign(static_cast<std::size_t>(rows) + 1, {-1000, -1000, absent});
  clearance_ = clearance;
}

int Skyline::fit_on(int row, std::size_t node) const {
  const Row& own = rows_[static_cast<std::size_t>(row)];
  return own.x + (own.node == node ? 0 : clearance_);
}

int Skyline::fit(const Stroke& stroke, Room room) const {
  const auto top = static_cast<std::size_t>(stroke.top);
  const auto bottom = static_cast<std::size_t>(stroke.bottom);
  int x = 0;
  if (stroke.is == Stroke::Is::Box) {
    for (std::size_t k = top; k <= bottom; ++k)
      x = std::max({x, rows_[k].x + clearance_, rows_[k].above + room.before});
    return std::max(x, rows_[bottom + 1].above + room.before);
  }
  x = std::max(x, fit_on(stroke.top, stroke.from));
  if (stroke.is == Stroke::Is::Lying) return std::max(x, rows_[top].above);
  if (stroke.is == Stroke::Is::Earth) return std::max(x, rows_[top + 1].above + room.before);
  for (std::size_t k = top + 1; k <= bottom; ++k)
    x = std::max({x, rows_[k].above + room.before, k < bottom ? rows_[k].x + room.before : 0});
  return std::max(x, fit_on(stroke.bottom, stroke.to));
}

void Skyline::take(const Stroke& stroke, Room room, int x) {
  const auto top = static_cast<std::size_t>(stroke.top);
  const auto bottom = static_cast<std::size_t>(stroke.bottom);
  const int right = x + room.after;
  if (stroke.is == Stroke::Is::Lying) {
    rows_[top] = {right - clearance_ / 2, right, stroke.to};
  } else if (stroke.is == Stroke::Is::Box) {
    for (std::size_t k = top; k <= bottom; ++k) rows_[k] = {right, right, absent};
    rows_[bottom + 1].above = right;
  } else {
    for (std::size_t k = top + 1; k <= bottom; ++k) rows_[k] = {right, right, absent};
    rows_[top] = {rows_[top].above, x + room.spread, stroke.from};
    rows_[bottom] = {rows_[bottom].above, x + room.spread, stroke.to};
    if (stroke.is == Stroke::Is::Earth) rows_[top + 1].above = right;
  }
}

int Skyline::right() const {
  int most = 0;
  for (const Row& row : rows_) most = std::max({most, row.above, row.x});
  return most;
}

}  // namespace galvo::drawing
