#include "fmu/ode_form.hpp"

namespace galvo::fmu {

std::vector<Stamp> OdeForm::block(std::vector<Stamp> terms) const {
  for (auto& [row, column, value] : terms) {
    row = {rows[row.plus], rows[row.minus]};
    column = {columns[column.plus], columns[column.minus]};
  }
  return terms;
}

std::vector<Stamp> derivative_array(const Dae& dae, std::span<const Stamp> jacobian) {
  const auto n = static_cast<std::uint32_t>(dae.size());
  const auto rate = [n](Pair pair) {
    return Pair{pair.plus == 0 ? 0 : n + pair.plus, pair.minus == 0 ? 0 : n + pair.minus};
  };
  std::vector<Stamp> terms = dae.equations.rate_stamps;
  for (Stamp& term : terms) term.column = rate(term.column);
  for (const auto stamps : {std::span(dae.equations.stamps), jacobian}) {
    for (const auto& [row, column, value] : stamps)
      terms.insert(terms.end(), {{row, column, value}, {rate(row), rate(column), value}});
  }
  return terms;
}

}  // namespace galvo::fmu
