#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "support/models.hpp"

namespace galvo::test {

using State = std::vector<double>;

/// The solution of y' = rates(t, y) at the times of a table's rows, by the classical Runge-Kutta
/// method.
class Solution {
 public:
  using Rates = std::function<State(double, const State&)>;

  /// @param steps How many to take from one row to the next.
  /// @param limit Applied to the state after each step.
  Solution(const Table& table, State y, const Rates& rates, int steps = 10,
           const std::function<void(State&)>& limit = {})
      : table_(table), spacing_(table["t"][1]), rows_{y} {
    const double h = spacing_ / steps;
    const auto ahead = [&](const State& slope, double by) {
      State moved = y;
      for (std::size_t k = 0; k < y.size(); ++k) moved[k] += by * slope[k];
      return moved;
    };
    for (int step = 0; rows_.size() < table.rows(); ++step) {
      const double t = step * h;
      const State a = rates(t, y);
      const State b = rates(t + h / 2, ahead(a, h / 2));
      const State c = rates(t + h / 2, ahead(b, h / 2));
      const State d = rates(t + h, ahead(c, h));
      for (std::size_t k = 0; k < y.size(); ++k) y[k] += h / 6 * (a[k] + 2 * (b[k] + c[k]) + d[k]);
      if (limit) limit(y);
      if ((step + 1) % steps == 0) rows_.push_back(y);
    }
  }

  [[nodiscard]] const State& at(double t) const { return rows_.at(std::lround(t / spacing_)); }

  /// Expects a column of the table to be this function of the state.
  void expect(const std::string& column, const std::function<double(const State&)>& exact,
              double tolerance = 1e-4) const {
    expect_follows(table_, column, [&](double t) { return exact(at(t)); }, tolerance);
  }

 private:
  Table table_;
  double spacing_;
  std::vector<State> rows_;
};

}  // namespace galvo::test
