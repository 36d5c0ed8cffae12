#include "analysis/steady/memories.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "lagrangian/origin.hpp"

namespace galvo {

InputError sampled_here(const Network& network, std::uint32_t k) {
  const NamedSignal& signal = network.named[k];
  return InputError({network.sources.diagnostic(
      Severity::Error, signal.where,
      fmt::format("signal {} is sampled, so the model has no plain steady state or response",
                  quote(signal.name)),
      "simulate it; or make it a <signal>, with integral() for a sum and delayed(x, period / 2) "
      "for the hold")});
}

void require_continuous(const Dae& dae) {
  if (!dae.samplers.empty()) throw sampled_here(network_of(dae), dae.samplers.front().signal);
}

void require_lumped(const Dae& dae, std::string_view result) {
  if (dae.transfers.empty()) return;
  const Transfer& first = dae.transfers.front();
  const Unknown& owner = dae.unknowns[first.row];
  const bool line =
      owner.of == Unknown::Of::Part && network_of(dae).type(owner.subject).is(Behaviour::Line);
  throw InputError({dae.about(
      first.row, Severity::Error,
      fmt::format("{} has {}, so the model has no {}", dae.labels->owner(owner),
                  line || first.delay > 0 ? "a delay" : "a laplace() that is not rational", result),
      line ? "'galvo ac' gives its exact response; or put a ladder of sections in its place"
           : "'galvo ac' gives its exact response; or approximate it, as laplace(x, (2 - s * T) / "
             "(2 + s * T)) does a delay T")});
}

}  // namespace galvo
