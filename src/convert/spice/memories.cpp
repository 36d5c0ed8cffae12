// Named signals, delays and filters in a deck.
#include <fmt/format.h>

#include "base/text.hpp"
#include "convert/spice/formulas.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/rewrite.hpp"
#include "expr/transfer_function.hpp"

namespace galvo::conversion {

std::string SpiceFormulas::named_signal(Expr input) {
  const NamedSignal& named = network_.named[laws_.signal(input).a];
  if (named.is_sampled()) {
    throw InputError({network_.sources.diagnostic(
        Severity::Error, named.where,
        "signal " + quote(named.name) + " is sampled, and SPICE has no card for that",
        "make it a <signal>, with integral() for a sum and delayed(x, period / 2) for the hold")});
  }
  const std::string node = sheet_.node(named.name);
  const std::string read = fmt::format("v({})", node);
  texts_[input.id()] = {read, 2};  // its value may read it
  const Expr value = substitute(input.pool()[named.expression], uses(Kind::Input), [&](Expr each) {
    return laws_.input(network_.signals[each.index()]);
  });
  const Sheet::Card card = source(true, value, node);
  helpers.push_back(Sheet::comment(fmt::format("{} is the signal {}", node, quote(named.name))));
  helpers.push_back({card.name, node, "0", card.rest});
  return read;
}

/// A matched line. It starts empty, so it carries only the change from the value before the run.
std::string SpiceFormulas::delay(Expr e) {
  const double before = laws_.at_start({e}).front();
  const std::string far = sheet_.node("delayed");
  const std::string near = sheet_.node(far + "_in");
  std::string read = before == 0
                         ? fmt::format("v({})", far)
                         : fmt::format("(v({}) + {})", far, within(laws_.number(before), 2));
  texts_[e.id()] = {read, 2};
  const Sheet::Card drive = source(true, e[0] - before, near);
  helpers.push_back(Sheet::comment(fmt::format("{} is {} after a delay", far, near)));
  helpers.push_back({drive.name, near, "0", drive.rest});
  helpers.push_back({sheet_.element('T', far), near, "0",
                     fmt::format("{} 0 Z0=1 TD={}", far, spice_number(e[1].value()))});
  helpers.push_back({sheet_.element('R', far), far, "0", "1"});
  return read;
}

/// Each state of the canonical form is an integrator. It is a filter of x too, which says where it
/// starts.
SpiceFormulas::Text SpiceFormulas::filter(Expr e) {
  if (const auto known = state_rates_.find(e.id()); known != state_rates_.end())
    return {integral(e, known->second), 2};
  const auto terms = as_rational_terms(e[1]);
  if (!terms) {
    throw InputError("a laplace() that is not rational has no form that every SPICE runs",
                     "write it as a ratio of polynomials in s, with exp(-s * time) for a delay");
  }
  Pool& pool = e.pool();
  Expr total = pool.constant(0);
  for (const RationalTerm& term : *terms) {
    const Expr x = apply(Op::Delayed, e[0], pool.constant(term.delay), pool.constant(0));
    const CanonicalForm form(term);
    const auto power = [&](std::size_t k) {
      return pow(pool.symbol(Kind::Frequency) / form.rate, static_cast<double>(k));
    };
    const std::size_t order = form.feedback.size();
    Expr denominator = power(order);
    for (std::size_t k = 0; k < order; ++k) denominator += form.feedback[k] * power(k);
    const auto state = [&](std::size_t k) { return apply(Op::Laplace, x, power(k) / denominator); };
    Expr highest = x;
    for (std::size_t k = 0; k < order; ++k) {
      highest -= form.feedback[k] * state(k);
      total += form.output[k] * state(k);
      state_rates_[state(k).id()] = form.rate * (k + 1 < order ? state(k + 1) : highest);
    }
    total += form.passed(x);
  }
  return printed(resolved(total));
}

}  // namespace galvo::conversion
