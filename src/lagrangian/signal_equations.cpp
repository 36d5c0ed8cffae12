#include "lagrangian/signal_equations.hpp"

#include <algorithm>

#include "lagrangian/origin.hpp"

namespace galvo {

SignalEquations::SignalEquations(Instances& instances, Lowering& lowering, SteadyBuilder& steady,
                                 DaeBuilder& builder)
    : network_(network_of(builder.dae)),
      instances_(instances),
      lowering_(lowering),
      steady_(steady),
      builder_(builder),
      sampling_(builder.dae.sampling, builder.pool, network_.curves) {}

void SignalEquations::add_new() {
  while (added_ < instances_.named().size()) {
    const Instances::Named named = instances_.named()[added_++];
    if (named.unknown != 0) {
      add_continuous(named);
    } else {
      add_sampled(named);
    }
  }
}

void SignalEquations::add_continuous(const Instances::Named& named) {
  const Unknown owner = lowering_.owner();
  builder_.dae.unknowns[named.unknown] = owner;
  const Expr value =
      instances_.place_signals(builder_.pool[network_.named[named.signal].expression]);
  builder_.add_equation({{named.unknown}},
                        builder_.value(named.unknown) - lowering_.for_equation(value));
  if (owner.of == Unknown::Of::Part) steady_.note_signal(owner.subject, value);
}

void SignalEquations::add_sampled(const Instances::Named& named) {
  Dae& dae = builder_.dae;
  Pool& pool = builder_.pool;
  const NamedSignal& signal = network_.named[named.signal];
  const auto row = static_cast<std::uint32_t>(dae.samplers.size() + 1);
  dae.samplers.push_back({named.mode, static_cast<std::uint32_t>(dae.waveforms.size()), row,
                          signal.depth, named.signal, signal.initial});
  dae.waveforms.push_back({.curve = {.x = {signal.offset}, .y = {0}, .period = signal.period},
                           .mode = static_cast<std::uint32_t>(dae.modes)});
  dae.modes += 3;

  // What has a memory, or a rate, has not yet seen the new value of another sampled signal.
  Rewriter at_tick(uses(Kind::Input), [&](Expr node) -> Expr {
    if (is_calculus(node.op())) return instances_.place_signals(node);
    if (!node.is(Kind::Input)) return {};
    const Signal read = network_.signals[node.index()];
    const Expr value = instances_.signal(read);
    const bool fresh = read.type == Signal::Type::Named && network_.named[read.a].is_sampled();
    return fresh ? pool.symbol(Kind::Mode, value.index() + Sampler::Fresh) : value;
  });
  const Expr value = lowering_.for_output(at_tick(pool[signal.expression]));
  sampling_.add({{row}}, value);
  for (const Expr read : symbols_of(value, uses(Kind::Unknown))) {
    for (const std::uint32_t k : {read.index(), read.second_index()}) {
      if (k != 0) dae.remembered.push_back(k);
    }
  }
}

void SignalEquations::finish() {
  std::ranges::stable_sort(builder_.dae.samplers, {}, &Sampler::depth);
}

}  // namespace galvo
