#include "api/run_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "studies/own_measures.hpp"

namespace galvo {
namespace {

/// The rows that stand at one place in each sample, summed by Welford's method.
struct Moments {
  std::vector<double> place;
  std::vector<double> means;
  std::vector<double> squares;  // of the distances from the mean
  double count = 0;

  void add(std::span<const double> results) {
    means.resize(results.size());
    squares.resize(results.size());
    ++count;
    for (std::size_t k = 0; k < results.size(); ++k) {
      const double distance = results[k] - means[k];
      means[k] += distance / count;
      squares[k] += distance * (results[k] - means[k]);
    }
  }
};

/// The results start at column `first`.
std::vector<Moments> moments_by_place(const Table& table, std::size_t sample, std::size_t first) {
  std::vector<Moments> all;
  // A place may come twice in a sample, so the row's number there is a part of the key.
  std::map<std::pair<std::size_t, std::vector<double>>, std::size_t> known;
  std::vector<double> step;
  std::size_t row = 0;
  table.for_each_row([&](std::span<const double> cells) {
    const auto steps = cells.first(sample + 1);
    row = std::ranges::equal(steps, step) ? row + 1 : 0;
    step.assign(steps.begin(), steps.end());
    std::vector<double> place;
    for (std::size_t k = 0; k < first; ++k) {
      if (k != sample) place.push_back(cells[k]);
    }
    const auto [entry, added] = known.try_emplace({row, place}, all.size());
    if (added) all.push_back({place, {}, {}});
    all[entry->second].add(cells.subspan(first));
  });
  return all;
}

}  // namespace

Table statistics_of(const Table& table, std::size_t sample,
                    const std::vector<std::string>& places) {
  const std::vector<Column>& given = table.columns();
  std::size_t first = sample + 1;
  while (first < given.size() && std::ranges::count(places, given[first].name) > 0) ++first;
  std::vector<Column> columns;
  for (std::size_t k = 0; k < first; ++k) {
    if (k != sample) columns.push_back(given[k]);
  }
  columns.push_back({"samples"});
  for (const Column& each : std::span(given).subspan(first)) {
    columns.insert(columns.end(), {{"mean(" + each.name + ")", each.unit},
                                   {"deviation(" + each.name + ")", each.unit}});
  }
  std::vector<double> cells;
  for (const Moments& each : moments_by_place(table, sample, first)) {
    cells.insert(cells.end(), each.place.begin(), each.place.end());
    cells.push_back(each.count);
    for (std::size_t k = 0; k < each.means.size(); ++k)
      cells.insert(cells.end(), {each.means[k], std::sqrt(each.squares[k] / (each.count - 1))});
  }
  return table_of(std::move(columns), cells);
}

}  // namespace galvo
