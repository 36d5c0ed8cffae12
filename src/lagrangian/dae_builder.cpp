#include "lagrangian/dae_builder.hpp"

#include <algorithm>

#include "expr/rewrite.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {

DaeBuilder::DaeBuilder(Dae& target, Pool& expressions)
    : dae(target), pool(expressions), equations(dae.equations, pool, network_of(dae).curves) {
  dae.start.resize(dae.size());
}

std::uint32_t DaeBuilder::add_unknown(const Unknown& meaning) {
  dae.unknowns.push_back(meaning);
  dae.start.push_back(0);
  return static_cast<std::uint32_t>(dae.size() - 1);
}

std::uint32_t DaeBuilder::add_state(const Unknown& meaning, const Combination& rate, double start) {
  const std::uint32_t state = add_unknown(meaning);
  dae.start[state] = start;
  auto& stamps = dae.equations.stamps;
  plain_rates_.push_back(
      {state, static_cast<std::uint32_t>(stamps.size()), static_cast<std::uint32_t>(rate.size())});
  dae.equations.rate_stamps.push_back({{state}, {state}, 1});
  for (const Pair pair : rate) stamps.push_back({{state}, pair, -1});
  return state;
}

std::uint32_t DaeBuilder::add_state(const Unknown& meaning, Expr rate, double start) {
  const std::uint32_t state = add_unknown(meaning);
  dae.start[state] = start;
  rates_.emplace(state, rate);
  add_equation({{state}}, pool.symbol(Kind::UnknownRate, state) - rate);
  return state;
}

Expr DaeBuilder::value(const Combination& sum, Kind kind) const {
  Expr total = pool.constant(0);
  for (const Pair pair : sum) {
    total += pair.plus > pair.minus ? pool.symbol(kind, pair.plus, pair.minus)
                                    : -pool.symbol(kind, pair.minus, pair.plus);
  }
  return total;
}

Expr DaeBuilder::rate_of(std::uint32_t unknown) const {
  if (const auto found = rates_.find(unknown); found != rates_.end()) return found->second;
  const auto found = std::ranges::lower_bound(plain_rates_, unknown, {}, &Stamps::state);
  if (found == plain_rates_.end() || found->state != unknown) return {};
  Combination rate;
  for (std::uint32_t k = 0; k < found->count; ++k)
    rate.push_back(dae.equations.stamps[found->first + k].column);
  return value(rate);
}

double DaeBuilder::at_start(Expr e) const {
  Rewriter fill(everything, [&](Expr node) -> Expr {
    if (node.op() == Op::Integral) return fill(node[1]);
    if (node.op() == Op::Delayed) return fill(node[2]);
    if (node.is(Kind::Mode)) {
      const auto sampler = std::ranges::find(dae.samplers, node.index(), &Sampler::mode);
      if (sampler != dae.samplers.end()) return pool.constant(sampler->initial);
    }
    if (node.is(Kind::Unknown))
      return pool.constant(dae.start[node.index()] - dae.start[node.second_index()]);
    if (node.is(Kind::Clock)) return pool.constant(1);
    const bool zero = is_calculus(node.op()) || node.op() == Op::Latch ||
                      (node.op() == Op::Symbol && !node.is(Kind::Dummy));
    return zero ? pool.constant(0) : Expr();
  });
  const Expr filled = fill(e);
  if (filled.is_constant()) return filled.value();
  const Tape tape({}, {filled}, network_of(dae).curves);
  TapeRun run(tape);
  run.run();
  run.trace();
  return *run.output(0);
}

}  // namespace galvo
