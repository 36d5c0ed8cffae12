#include "dae/kernel_slope.hpp"

#include <algorithm>

#include "dae/map_builder.hpp"
#include "expr/derivative.hpp"
#include "expr/rewrite.hpp"

namespace galvo {
namespace {

std::vector<Expr> rows_in(Pool& pool, const KernelFormulas& formulas) {
  std::vector<Expr> rows;
  rows.reserve(formulas.rows.size());
  for (const std::uint32_t id : formulas.rows) rows.push_back(pool[id]);
  return rows;
}

/// How fast each input of one instance changes: its numbers, its variables, and then 1 for each of
/// its modes that changes at all.
std::vector<double> input_slopes(const Batch& batch, std::size_t instance,
                                 const BatchChange& change) {
  const Kernel& kernel = *batch.kernel;
  std::vector<double> slopes;
  slopes.reserve(kernel.numbers + kernel.variables + kernel.modes);
  for (std::size_t k = 0; k < kernel.numbers; ++k)
    slopes.push_back(change.numbers.empty() ? 0 : change.numbers[instance * kernel.numbers + k]);
  for (std::size_t k = 0; k < kernel.variables; ++k) {
    const auto [plus, minus] = batch.variables[instance * kernel.variables + k];
    slopes.push_back(change.unknowns.empty() ? 0 : change.unknowns[plus] - change.unknowns[minus]);
  }
  for (std::size_t k = 0; k < kernel.modes; ++k) {
    const std::uint32_t mode = batch.modes[instance * kernel.modes + k];
    slopes.push_back(!change.modes.empty() && change.modes[mode] ? 1 : 0);
  }
  return slopes;
}

/// The slopes of the numbers and of the variables are further slots, and those of the modes are
/// further modes. `moving` is in the order of `input_slopes`.
Expr row_slope(Expr row, const Kernel& kernel, const std::vector<bool>& moving) {
  Pool& pool = row.pool();
  return differentiate(row, uses(Kind::Slot, Kind::Variable, Kind::Mode), [&](Expr symbol) {
    const bool is_mode = symbol.is(Kind::Mode);
    const std::size_t input = symbol.index() + (symbol.is(Kind::Slot) ? 0 : kernel.numbers) +
                              (is_mode ? kernel.variables : 0);
    if (!moving[input]) return pool.constant(0);
    const std::size_t place = is_mode ? kernel.modes + symbol.index() : kernel.numbers + input;
    return pool.symbol(is_mode ? Kind::Mode : Kind::Slot, static_cast<std::uint32_t>(place));
  });
}

/// The entries of one instance, in one of a batch's arrays.
template <class Entry>
std::vector<Entry> instance_entries(const std::vector<Entry>& all, std::size_t instance,
                                    std::size_t each) {
  const auto own = std::span(all).subspan(instance * each, each);
  return {own.begin(), own.end()};
}

std::vector<Combination> lone_pairs(const std::vector<Pair>& pairs) {
  std::vector<Combination> all;
  all.reserve(pairs.size());
  for (const Pair pair : pairs) all.push_back({pair});
  return all;
}

}  // namespace

void add_batch_slope(const Batch& batch, const BatchChange& change, SparseMap& map) {
  const Kernel& kernel = *batch.kernel;
  std::vector<bool> moving(kernel.numbers + kernel.variables + kernel.modes);
  std::vector<std::pair<std::size_t, std::vector<double>>> instances;
  for (std::size_t instance = 0; instance < batch.count; ++instance) {
    std::vector<double> slopes = input_slopes(batch, instance, change);
    if (std::ranges::all_of(slopes, [](double each) { return each == 0; })) continue;
    for (std::size_t k = 0; k < slopes.size(); ++k) moving[k] = moving[k] || slopes[k] != 0;
    instances.emplace_back(instance, std::move(slopes));
  }
  if (instances.empty()) return;

  Pool pool = kernel.formulas->pool;
  std::vector<Expr> rows = rows_in(pool, *kernel.formulas);
  for (Expr& row : rows) row = row_slope(row, kernel, moving);
  MapBuilder builder(map, pool, *kernel.formulas->curves);
  auto& stencil = builder.compile(rows, 2 * kernel.numbers + kernel.variables, 2 * kernel.modes);
  for (const auto& [instance, slopes] : instances) {
    std::vector<double> numbers = instance_entries(batch.numbers, instance, kernel.numbers);
    std::copy_n(slopes.begin(), kernel.numbers + kernel.variables, std::back_inserter(numbers));
    std::vector<std::uint32_t> modes = instance_entries(batch.modes, instance, kernel.modes);
    for (std::size_t k = 0; k < kernel.modes; ++k)
      modes.push_back(static_cast<std::uint32_t>(modes[k] + change.modes.size()));
    builder.add(stencil, lone_pairs(instance_entries(batch.rows, instance, kernel.rows)),
                lone_pairs(instance_entries(batch.variables, instance, kernel.variables)), numbers,
                modes);
  }
}

std::set<std::size_t> curves_read(const Batch& batch) {
  const Kernel& kernel = *batch.kernel;
  Pool pool = kernel.formulas->pool;
  std::set<std::size_t> curves;
  for (const Expr node : nodes_of(rows_in(pool, *kernel.formulas))) {
    if (node.op() != Op::Curve && node.op() != Op::CurveSlope) continue;
    for (std::size_t instance = 0; instance < batch.count; ++instance) {
      const double number = node[0].is_constant()
                                ? node[0].value()
                                : batch.numbers[instance * kernel.numbers + node[0].index()];
      curves.insert(static_cast<std::size_t>(number));
    }
  }
  return curves;
}

}  // namespace galvo
