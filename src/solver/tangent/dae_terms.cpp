#include "solver/tangent/dae_terms.hpp"

#include <array>
#include <tuple>

#include "base/dual.hpp"
#include "dae/kernel_slope.hpp"

namespace galvo {
namespace {

/// Those that a `DaeSlope` has.
template <class AnyDae>
auto maps_of(AnyDae& dae) {
  return std::array{&dae.equations, &dae.invariants, &dae.probes, &dae.sampling,
                    &dae.noise.densities};
}

template <class AnyCurve, class Visit>
void for_each_point(AnyCurve& curve, const Visit& visit) {
  std::ranges::for_each(curve.x, visit);
  std::ranges::for_each(curve.y, visit);
  visit(curve.period);
  visit(curve.rise);
}

/// Whether an impulse is listed depends on its size, so this lists one for each row.
void spread_impulses(Dae& dae) {
  std::vector<double> sums(dae.size());
  add_loads<double>(dae.start_impulses, sums.data());
  dae.start_impulses.clear();
  for (std::uint32_t k = 1; k < sums.size(); ++k) dae.start_impulses.push_back({{k}, sums[k]});
}

template <class Visit>
void for_each_movable_term(Dae& dae, const Visit& visit) {
  for (SparseMap* const map : maps_of(dae)) {
    for (Stamp& stamp : map->stamps) visit(stamp.value);
    for (Stamp& stamp : map->rate_stamps) visit(stamp.value);
    for (Load& load : map->loads) visit(load.value);
    for (Batch& batch : map->batches) std::ranges::for_each(batch.numbers, visit);
  }
  spread_impulses(dae);
  for (Load& load : dae.start_impulses) visit(load.value);
  std::ranges::for_each(dae.start, visit);
  for (Sampler& each : dae.samplers) visit(each.initial);
  for (Complementarity& each : dae.limits) visit(each.restitution);
  for (Switch& each : dae.waveforms) for_each_point(each.curve, visit);
  for (Transfer& each : dae.transfers) visit(each.delay);
  for (Delay& each : dae.delays) {
    visit(each.time);
    if (each.before) visit(*each.before);
  }
}

void add_formulas(const KernelFormulas& formulas, std::vector<double>& form) {
  Pool pool = formulas.pool;
  form.insert(form.end(), formulas.rows.begin(), formulas.rows.end());
  const std::uint32_t last = std::ranges::max(formulas.rows);
  for (std::uint32_t id = 0; id <= last; ++id) {
    const Expr node = pool[id];
    form.push_back(static_cast<double>(node.op()));
    if (node.is_constant()) form.push_back(node.value());
    if (node.op() == Op::Symbol)
      form.insert(form.end(), {static_cast<double>(node.kind()), 1.0 * node.index()});
    for (int k = 0; k < arity(node.op()); ++k) form.push_back(node[k].id());
  }
}

}  // namespace

std::vector<double> form_of(const Dae& dae) {
  std::vector<double> form;
  const auto add = [&](Pair pair) { form.insert(form.end(), {1.0 * pair.plus, 1.0 * pair.minus}); };
  const auto end_list = [&] { form.push_back(-1); };
  for (const SparseMap* const map : maps_of(dae)) {
    for (const auto* const stamps : {&map->stamps, &map->rate_stamps}) {
      for (const Stamp& stamp : *stamps)
        std::ranges::for_each(std::array{stamp.row, stamp.column}, add);
      end_list();
    }
    for (const Load& load : map->loads) add(load.row);
    for (const Batch& batch : map->batches) {
      end_list();
      std::ranges::for_each(batch.rows, add);
      std::ranges::for_each(batch.variables, add);
      form.insert(form.end(), batch.modes.begin(), batch.modes.end());
      form.push_back(static_cast<double>(batch.numbers.size()));
      add_formulas(*batch.kernel->formulas, form);
    }
    end_list();
  }
  return form;
}

std::vector<DoubleDouble> terms_of(Dae& dae) {
  std::vector<DoubleDouble> terms;
  const auto add = [&](DoubleDouble term) { terms.push_back(term); };
  for_each_movable_term(dae, add);
  for (const Switch& each : dae.switches) for_each_point(each.curve, add);
  for (const NoiseTerms::Term& each : dae.noise.terms) add(each.exponent);
  for (const SparseMap* const map : maps_of(dae)) {
    for (const Batch& batch : map->batches) {
      for (const std::size_t k : curves_read(batch))
        for_each_point((*batch.kernel->formulas->curves)[k], add);
    }
  }
  return terms;
}

std::size_t set_terms(Dae& dae, std::span<const double> terms) {
  std::size_t count = 0;
  for_each_movable_term(dae, [&](auto& term) { term = terms[count++]; });
  return count;
}

void require_alike(const Dae& a, const Dae& b) {
  const auto same = [&](const auto& first, const auto& second, const auto& key) {
    return std::ranges::equal(first, second, {}, key, key);
  };
  const auto meaning = [](const Unknown& each) {
    return std::tie(each.of, each.role, each.domain, each.variable, each.subject);
  };
  const auto place = [](const Switch& each) {
    return std::tuple(each.mode, each.argument, each.curve.x.size(), each.curve.period > 0);
  };
  const auto ends = [](const Delay& each) {
    return std::tuple(each.argument, each.output, each.before.has_value());
  };
  const auto entry = [](const Transfer& each) { return std::pair(each.row, each.column); };
  const auto source = [](const NoiseTerms::Term& each) {
    return std::tuple(each.part, each.first, each.second);
  };
  if (a.modes != b.modes || a.limits.size() != b.limits.size() ||
      a.noise.inputs != b.noise.inputs || !same(a.unknowns, b.unknowns, meaning) ||
      !same(a.waveforms, b.waveforms, place) || !same(a.switches, b.switches, place) ||
      !same(a.delays, b.delays, ends) || !same(a.transfers, b.transfers, entry) ||
      !same(a.noise.terms, b.noise.terms, source))
    throw NoDerivative{};
}

}  // namespace galvo
