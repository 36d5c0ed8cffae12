#include "convert/fmu/ode_search.hpp"

#include <algorithm>
#include <map>

#include "linalg/modular.hpp"
#include "solver/system.hpp"

namespace galvo::fmu {
namespace {

/// The search eliminates in a fixed order, so its work may go as the square of this.
constexpr std::size_t most_unknowns_in_ode = 2'000;

/// The columns are solved for in this order, so the states come from the last kinds. A mechanism's
/// are then its places and its speeds.
enum class ColumnKind : std::uint8_t { Rate, Other, Momentum, Speed, Store };

std::vector<ColumnKind> kinds_of_columns(const Dae& dae) {
  std::vector<ColumnKind> kinds(2 * dae.size(), ColumnKind::Rate);
  std::fill_n(kinds.begin(), dae.size(), ColumnKind::Other);
  for (const Stamp& stamp : dae.equations.rate_stamps)
    kinds[stamp.column.plus] = kinds[stamp.column.minus] = ColumnKind::Store;
  for (std::size_t k = 1; k < dae.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    if (what.role != Unknown::Role::Variable || !has_position(what.domain)) continue;
    if (what.variable == Variable::ThroughIntegral && kinds[k] == ColumnKind::Store)
      kinds[k] = ColumnKind::Momentum;
    if (what.variable == Variable::Across) kinds[k] = std::max(kinds[k], ColumnKind::Speed);
  }
  return kinds;
}

std::vector<Stamp> generic_array(const Dae& dae) {
  Dither dither;
  std::vector<Stamp> jacobian = MapRun(dae.equations).jacobian();
  for (Stamp& slope : jacobian) slope.value = dither();
  return derivative_array(dae, jacobian);
}

/// Visits the rows of each instance of a kernel that reads this mode.
template <class Visit>
void for_rows_reading(const SparseMap& map, std::uint32_t mode, const Visit& visit) {
  for (const Batch& batch : map.batches) {
    const Kernel& kernel = *batch.kernel;
    for (std::size_t k = 0; k < batch.modes.size(); ++k) {
      for (std::size_t row = 0; batch.modes[k] == mode && row < kernel.rows; ++row)
        visit(batch.rows[k / kernel.modes * kernel.rows + row]);
    }
  }
}

/// Gaussian elimination, a row at a time. Each row that is left gives its first column to the
/// block.
OdeForm choose_block(const std::vector<Stamp>& terms, const std::vector<bool>& usable,
                     const std::vector<ColumnKind>& kinds) {
  using Row = std::map<std::pair<ColumnKind, int>, Modular>;
  std::vector<Row> rows(usable.size());
  for (const Stamp& stamp : terms) {
    for_each_entry(stamp, [&](int row, int column, bool positive) {
      // Of two like columns the later is solved for, so the first that was written is the state.
      rows[row][{kinds[column], -column}] += Modular(positive ? stamp.value : -stamp.value);
    });
  }
  OdeForm form{
      {}, std::vector<std::uint32_t>(rows.size()), std::vector<std::uint32_t>(rows.size())};
  std::vector<std::uint32_t> pivot_rows(rows.size());
  for (std::uint32_t k = 1, chosen = 0; k < rows.size(); ++k) {
    for (Row& row = rows[k]; usable[k] && !row.empty() && form.rows[k] == 0;) {
      const auto [key, value] = *row.begin();
      if (value == Modular()) {
        row.erase(key);
      } else if (std::uint32_t& pivot = pivot_rows[-key.second]; pivot == 0) {
        pivot = k;
        form.rows[k] = form.columns[-key.second] = ++chosen;
      } else {
        const Modular factor = value / rows[pivot].begin()->second;
        for (const auto& [column, entry] : rows[pivot]) row[column] -= factor * entry;
      }
    }
  }
  return form;
}

/// Which columns of the array change, if its rows are driven by `drive` and the states are held.
std::vector<bool> answering(const OdeForm& form, const std::vector<Stamp>& terms,
                            const std::vector<Modular>& drive) {
  const std::vector<Stamp> block = form.block(terms);
  const Pattern pattern(form.size(), {block});
  auto values = pattern.blank<Modular>();
  pattern.add(block, Modular(1), values);
  std::vector<Modular> answer(form.size());
  for (std::size_t k = 0; k < drive.size(); ++k) answer[form.rows[k]] = drive[k];
  answer[0] = Modular();
  SparseLu<Modular> lu(pattern);
  if (!lu.factor(values)) throw std::logic_error("a block of independent rows is singular");
  lu.solve(answer);
  std::vector<bool> answers(drive.size());
  for (std::size_t k = 0; k < answers.size(); ++k)
    answers[k] = answer[form.columns[k]] != Modular();
  return answers;
}

/// Whether y and the states' rates are free of the rates that the block leaves open, and of the
/// rates of the inputs.
bool is_determined(const Dae& dae, const OdeForm& form, const std::vector<Stamp>& terms,
                   std::span<const std::uint32_t> inputs) {
  const std::size_t n = dae.size();
  Dither dither;
  std::vector<Modular> open(2 * n);
  for (std::size_t k = n + 1; k < 2 * n; ++k)
    open[k] = Modular(form.columns[k] == 0 ? dither() : 0);
  std::vector<Modular> drive(2 * n);
  add_product<Modular>(terms, open.data(), drive.data());
  for (const std::uint32_t input : inputs) {
    for_rows_reading(dae.equations, input + 1,
                     [&](Pair row) { add_at(row, Modular(dither()), &drive[n]); });
  }
  const std::vector<bool> answers = answering(form, terms, drive);
  return std::none_of(answers.begin(), answers.begin() + std::ssize(dae.unknowns),
                      std::identity()) &&
         std::ranges::all_of(form.states, [&](std::uint32_t k) {
           return form.columns[n + k] != 0 && !answers[n + k];
         });
}

}  // namespace

std::optional<OdeForm> find_ode_form(const Dae& dae, std::span<const std::uint32_t> inputs) {
  // The place of a moving support is met by integrating its speed, which an input does not give.
  bool places_input = false;
  for (const std::uint32_t input : inputs)
    for_rows_reading(dae.invariants, input + 1, [&](Pair) { places_input = true; });
  const std::size_t n = dae.size();
  if (n > most_unknowns_in_ode || places_input || !dae.constraints.empty() || !dae.limits.empty() ||
      !dae.switched_resistances.empty() || !dae.samplers.empty() || !dae.delays.empty())
    return std::nullopt;
  const std::vector<Stamp> terms = generic_array(dae);
  const std::vector<ColumnKind> kinds = kinds_of_columns(dae);
  for (const bool differentiates : {false, true}) {
    std::vector<bool> usable(n, true);
    usable.resize(2 * n, differentiates);
    for (const Stamp& stamp : dae.equations.rate_stamps)
      usable[n + stamp.row.plus] = usable[n + stamp.row.minus] = false;
    OdeForm form = choose_block(terms, usable, kinds);
    for (std::uint32_t k = 1; k < n; ++k) {
      if (form.columns[k] == 0) form.states.push_back(k);
    }
    const auto may_be_state = [&](std::uint32_t k) { return kinds[k] > ColumnKind::Other; };
    if (std::ranges::all_of(form.states, may_be_state) && is_determined(dae, form, terms, inputs))
      return form;
  }
  return std::nullopt;
}

std::vector<bool> feedthrough(const Dae& dae, const OdeForm& form, std::size_t probes,
                              std::uint32_t input) {
  const std::size_t n = dae.size();
  const std::vector<Stamp> terms = generic_array(dae);
  Dither dither;
  std::vector<Modular> drive(2 * n);
  for_rows_reading(dae.equations, input + 1,
                   [&](Pair row) { add_at(row, Modular(dither()), drive.data()); });
  // These stand for the second derivatives that the array leaves out.
  const MapRun equations(dae.equations);
  for (const Stamp& slope : equations.jacobian()) add_at(slope.row, Modular(dither()), &drive[n]);
  const std::vector<bool> answers = answering(form, terms, drive);
  const bool switches =
      std::ranges::any_of(dae.switches,
                          [&](const Switch& each) { return answers[each.argument]; }) ||
      std::ranges::any_of(
          dae.relays, [&](const Relay& each) { return answers[each.set] || answers[each.reset]; });
  std::vector<bool> follows(probes + 1, switches);
  const auto mark = [&](Pair row) { follows[row.plus] = true; };
  for (const std::uint32_t read : {input + 1, total::stored, total::loss_rate, total::supply_rate})
    for_rows_reading(dae.probes, read, mark);
  const MapRun outputs(dae.probes);
  for (const auto* stamps : {&dae.probes.stamps, &outputs.jacobian()}) {
    for (const Stamp& stamp : *stamps) {
      if (answers[stamp.column.plus] || answers[stamp.column.minus]) mark(stamp.row);
    }
  }
  return {follows.begin() + 1, follows.end()};
}

}  // namespace galvo::fmu
