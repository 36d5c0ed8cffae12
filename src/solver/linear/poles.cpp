#include "solver/linear/poles.hpp"

#include <algorithm>
#include <set>

#include "linalg/minimal.hpp"

namespace galvo {
namespace {

/// Row k of the result is row k + 1 of the stamps, whose columns move on by `order`.
void add_stamps(std::span<const Stamp> stamps, std::uint32_t order, std::vector<ExactRow>& rows) {
  for (const Stamp& stamp : stamps) {
    if (stamp.value == 0) continue;
    const Exact value(stamp.value);
    for_each_entry(stamp, [&](int row, int unknown, bool positive) {
      if (row > std::ssize(rows)) return;
      add_multiple(rows[row - 1], value, {{column::of(unknown) + order, Exact(positive ? 1 : -1)}});
    });
  }
}

/// The equations of the first `size` unknowns, and of the stores among them.
Descriptor describe(const System& system, std::size_t size) {
  const Dae& dae = system.dae;
  Descriptor result{.equations = std::vector<ExactRow>(size - 1)};
  add_stamps(dae.equations.stamps, 0, result.equations);
  add_stamps(system.equations.jacobian(), 0, result.equations);
  add_stamps(dae.equations.rate_stamps, 1, result.equations);
  if (dae.input != 0) result.equations[dae.input - 1].push_back({column::input, Exact(-1)});

  // The best states are what the stores hold, and then displacements.
  for (const bool stored : system.stored()) result.merit.push_back(stored ? 1 : 0);
  for (const auto& gap : dae.gaps) result.merit[gap.unknown] = 2;
  for (const Store& store : dae.stores) {
    const auto variable = static_cast<std::uint32_t>(result.merit.size());
    result.merit.push_back(3);
    std::vector<Stamp> stamps = {{{1}, {variable}, -1}};
    for (const Pair pair : store.variable) stamps.push_back({{1}, pair, 1});
    if (std::ranges::any_of(store.variable,
                            [&](Pair pair) { return std::max(pair.plus, pair.minus) >= size; }))
      continue;
    std::vector<ExactRow> definition(1);
    add_stamps(stamps, 0, definition);
    result.equations.push_back(std::move(definition.front()));
  }
  return result;
}

std::optional<StateModel> with_outputs(const System& system, const Outputs& outputs,
                                       std::size_t inputs = 1) {
  Descriptor descriptor = describe(system, system.size());
  for (std::size_t k = 1; k < inputs; ++k)
    descriptor.equations[system.dae.input + k - 1].push_back({column::of_input(k), Exact(-1)});
  std::vector<ExactRow> all(
      std::max(std::ranges::max(outputs.rows), outputs.denominator.value_or(0)) + 1);
  add_stamps(outputs.map.map().stamps, 0, all);
  add_stamps(outputs.map.jacobian(), 0, all);
  for (const std::size_t row : outputs.rows) descriptor.outputs.push_back(all[row]);
  if (outputs.denominator) {
    ExactRow& drive = descriptor.equations[system.dae.input - 1] = all[*outputs.denominator];
    drive.push_back({column::input, Exact(-1)});
  }
  return reduce(std::move(descriptor));
}

/// Displacements that a loop, a gear or a constraint ties together would each add a pole at zero.
void tie_displacements(const Dae& dae, StateModel& model) {
  std::set<std::uint32_t> displacements;
  for (const auto& gap : dae.gaps) displacements.insert(column::of(gap.unknown));
  for (std::uint32_t k = 0; k < dae.stores.size(); ++k) {
    const Combination& held = dae.stores[k].variable;
    if (held.size() == 1 && displacements.contains(column::of(held.front().plus)))
      displacements.insert(column::of(static_cast<std::uint32_t>(dae.size()) + k));
  }
  remove_conserved(model, [&](std::uint32_t state) { return displacements.contains(state); });
}

void drop_input(StateModel& model) {
  for (auto& each : model.rates)
    std::erase_if(each.second, [](const Term& term) { return term.column >= column::input; });
}

Poles poles_of(StateModel model) {
  drop_input(model);
  Poles poles;
  for (bool more = true; more;) {
    const auto sums = remove_conserved(model, [](std::uint32_t) { return true; });
    for (const ExactRow& sum : sums) {
      auto& variables = poles.drifts.emplace_back();
      for (const Term& term : sum) variables.push_back(term.column / 2);
    }
    more = !sums.empty();
  }
  poles.moving = eigenvalues(model);
  return poles;
}

double plain(const Term& term) { return static_cast<double>(term.factor.value()); }

/// For each input, the factors of it and its derivatives; at least one.
Realisation::Matrix input_factors(const ExactRow& row, std::size_t inputs) {
  Realisation::Matrix all(inputs, std::vector<double>(1));
  for (const Term& term : row) {
    if (term.column < column::input) continue;
    std::vector<double>& factors = all[(term.column - column::input) / column::per_input];
    factors.resize((term.column - column::input) % column::per_input + 1);
    factors.back() = plain(term);
  }
  return all;
}

std::optional<Poles> poles_of_first(const System& system, std::size_t size) {
  auto model = reduce(describe(system, size));
  if (!model) return std::nullopt;
  drop_input(*model);
  tie_displacements(system.dae, *model);
  return poles_of(std::move(*model));
}

std::optional<Poles> quick_poles_of_first(const System& system, std::size_t size) {
  auto stored = system.stored();
  stored.resize(size);
  if (stored.size() > 3000 || std::count(stored.begin() + 1, stored.end(), true) > 200)
    return std::nullopt;
  try {
    return poles_of_first(system, size);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Poles> find_poles(const System& system) {
  return poles_of_first(system, system.dae.first_watched);
}

std::optional<Poles> find_poles_quickly(const System& system) {
  return quick_poles_of_first(system, system.dae.first_watched);
}

std::optional<std::vector<std::complex<double>>> find_band_poles(const System& system) {
  const Dae& dae = system.dae;
  // The rates and integrals that probes read add no poles but at zero, and only make more work.
  const std::vector<bool> stored = system.stored();
  bool filtered = false;
  for (std::size_t k = dae.first_watched; k < dae.size(); ++k) {
    const Unknown& what = dae.unknowns[k];
    filtered = filtered || (stored[k] && what.role == Unknown::Role::Helper);
  }
  auto found = quick_poles_of_first(system, filtered ? dae.size() : dae.first_watched);
  if (!found) return std::nullopt;
  std::vector<std::complex<double>> all = std::move(found->moving.values);
  std::erase(all, 0.0);
  for (const Transfer& each : dae.transfers) {
    for (const double corner : each.corners) all.emplace_back(-corner);
  }
  return all;
}

std::optional<Realisation> realise(const System& system, const Outputs& outputs,
                                   std::size_t inputs) {
  auto model = with_outputs(system, outputs, inputs);
  if (!model) return std::nullopt;
  const auto meanings = make_minimal(*model, inputs);
  const auto state_factors = [&](const ExactRow& row) {
    std::vector<double> factors;
    for (const auto& each : meanings) {
      const Exact* const factor = find_term(row, each.first);
      factors.push_back(factor == nullptr ? 0 : static_cast<double>(factor->value()));
    }
    return factors;
  };
  Realisation result{.poles = poles_of(*model).moving};
  for (const auto& [state, meaning] : meanings) {
    result.a.push_back(state_factors(model->rates[state]));
    auto& drives = result.b.emplace_back();
    for (const auto& factors : input_factors(model->rates[state], inputs))
      drives.push_back(factors.front());
    auto& named =
        result.states.emplace_back(Realisation::State{.inputs = input_factors(meaning, inputs)});
    for (const Term& term : meaning) {
      if (term.column < column::input) named.variables.emplace_back(term.column / 2, plain(term));
    }
  }
  for (const ExactRow& output : model->outputs) {
    result.c.push_back(state_factors(output));
    result.d.push_back(input_factors(output, inputs));
  }
  return result;
}

std::optional<std::vector<OutputZeros>> find_zeros(const System& system, const Outputs& outputs) {
  const auto model = with_outputs(system, outputs);
  if (!model) return std::nullopt;
  std::vector<OutputZeros> result(outputs.rows.size());
  for (std::size_t k = 0; k < result.size(); ++k) {
    StateModel single{model->rates, {model->outputs[k]}};
    result[k].order = make_minimal(single).size();
    auto held = zero_dynamics(single, 0);
    if (!held) continue;
    const Poles roots = poles_of(std::move(*held));
    result[k].responds = true;
    result[k].zeros = roots.moving;
    result[k].zeros.values.insert(result[k].zeros.values.begin(), roots.drifts.size(), 0);
  }
  return result;
}

}  // namespace galvo
