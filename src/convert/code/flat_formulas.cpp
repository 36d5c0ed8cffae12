#include "convert/code/flat_formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <utility>

#include "base/text.hpp"
#include "convert/code/table_cells.hpp"
#include "convert/code/tidy.hpp"
#include "model/body_signals.hpp"

namespace galvo::conversion::code {
namespace {

/// A comparison of |u| with c, as two of u. A step may pass right through the window from -c to c,
/// and only those then change. Empty for any other comparison.
Expr as_two_edges(Expr e) {
  const Expr excess = e[0];
  if (excess.op() != Op::Sub || !excess.has(any_symbol & ~uses(Kind::Parameter))) return {};
  const auto above = [&](Expr a, Expr b) { return apply(e.op(), a - b); };
  const Expr left = excess[0];
  const Expr right = excess[1];
  if (right.op() == Op::Abs) return above(left, right[0]) * above(right[0], -left);
  if (left.op() != Op::Abs) return {};
  const Expr high = above(left[0], right);
  const Expr low = above(-right, left[0]);
  return high + low - high * low;
}

}  // namespace

FlatFormulas::FlatFormulas(FlatModel& flat, std::function<Expr(Signal)> signal)
    : flat_(flat),
      formulas_(*flat.network.formulas),
      pool_(flat.pool),
      signal_(std::move(signal)),
      numbers_(uses(Kind::Parameter, Kind::Time, Kind::Input),
               [this, looks_back = flat.starts_steady() ||
                                   std::ranges::any_of(flat.network.named,
                                                       &NamedSignal::is_sampled)](Expr e) {
                 // A run starts just after t = 0. Only a steady start or a first tick sees what
                 // came before.
                 if (e.op() == Op::Positive && numbers_(e[0]).is(Kind::Time) && !looks_back)
                   return pool_.constant(1);
                 if (const Signal read = e.is(Kind::Input) ? flat_.signals[e.index()] : Signal();
                     read.type == Signal::Type::Point) {
                   const auto& attribute =
                       formulas_.parts[read.a].attributes[BodySignal::of_signal(read).detail];
                   return attribute ? written(*attribute) : pool_.constant(0);
                 }
                 if (!e.is(Kind::Parameter)) return Expr();
                 const Formulas::Parameter& each = formulas_.parameters[e.index()];
                 return each.definition ? e : pool_.constant(each.value);
               }),
      lower_(everything, [this](Expr e) { return lower(e); }) {
  for (const Formulas::Parameter& each : formulas_.parameters) {
    flat_.parameters.push_back(
        {.name = each.definition ? each.name : "",
         .unit = each.dimension ? unit_name(*each.dimension) : "",
         .definition = each.definition ? written(*each.definition) : pool_.constant(each.value),
         .value = each.value});
  }
  for (const auto& each : formulas_.rounded) flat_.fix(written(each.first));
  for (const Probe& probe : flat_.network.probes) {
    const auto& [name, unit] = probe.column;
    flat_.probes.push_back(add({.name = name, .unit = unit, .meaning = "probe " + quote(name)}));
  }
  for (const NamedSignal& each : flat_.network.named) {
    named_.push_back(add(
        {.name = each.name,
         .unit = each.unit,
         .meaning = "signal " + quote(each.name),
         .reading = reading({Signal::Type::Named, static_cast<std::uint32_t>(named_.size())})}));
  }
}

Expr FlatFormulas::written(std::uint32_t formula) { return numbers_(pool_[formula]); }

Expr FlatFormulas::lowered(Expr e, std::string stem, PartId part) {
  std::swap(stem, stem_);
  std::swap(part, part_);
  const Expr result = lower_(e);
  stem_ = std::move(stem);
  part_ = part;
  return result;
}

std::uint32_t FlatFormulas::add(FlatVariable variable) {
  if (!variable.start) variable.start = pool_.constant(0);
  flat_.variables.push_back(std::move(variable));
  return static_cast<std::uint32_t>(flat_.variables.size() - 1);
}

Expr FlatFormulas::add_equal(FlatVariable variable, Expr value) {
  variable.reading = reading(value);
  if (!value.has(uses(Kind::Time) | calculus)) {
    variable.start = substitute(value, uses(Kind::Unknown),
                                [&](Expr each) { return flat_.variables[each.index()].start; });
  }
  const PartId part = variable.part;
  const std::uint32_t k = add(std::move(variable));
  flat_.equations.push_back({flat_.symbol(k), value, part, k});
  return flat_.symbol(k);
}

Expr FlatFormulas::reading(Signal signal) {
  flat_.signals.push_back(signal);
  return pool_.symbol(Kind::Input, static_cast<std::uint32_t>(flat_.signals.size() - 1));
}

Expr FlatFormulas::reading(Expr e) {
  bool readable = true;
  const Expr result = substitute(written_out(e), uses(Kind::Unknown), [&](Expr each) {
    const FlatVariable& variable = flat_.variables[each.index()];
    readable = readable && variable.reading && !variable.reads_only_size;
    return variable.reading;
  });
  return readable ? flat_.folded(result) : Expr();
}

/// `e` with the formula of each named signal that the solver also writes out.
Expr FlatFormulas::written_out(Expr e) {
  return substitute(e, uses(Kind::Input), [&](Expr input) {
    const Signal read = flat_.signals[input.index()];
    const bool out = read.type == Signal::Type::Named && flat_.network.named[read.a].written_out;
    return out ? written_out(written(formulas_.named[read.a].value)) : Expr();
  });
}

std::string FlatFormulas::owner() const {
  return part_ == absent ? quote(stem_) : flat_.network.describe(part_);
}

Expr FlatFormulas::lower(Expr e) {
  switch (e.op()) {
    case Op::Symbol: {
      if (!e.is(Kind::Input)) return e;
      const Signal read = flat_.signals[e.index()];
      return read.type == Signal::Type::Named ? flat_.symbol(named_[read.a]) : signal_(read);
    }
    case Op::Der: {
      // The chain rule would lose the impulse at a jump, which the rate of a variable keeps.
      const Expr inner = lower_(e[0]);
      return apply(Op::Der, inner.has(switching | calculus) ? helper("content", inner) : inner);
    }
    case Op::Step:
    case Op::Positive: {
      const Expr edges = as_two_edges(e);
      return edges ? lower_(edges) : edges;
    }
    case Op::Integral: return integral(e);
    case Op::Laplace: return filter(e);
    case Op::Delayed: return delay(e);
    case Op::Latch: return latch(e);
    case Op::Area: return quadrature(e);
    case Op::Surface: return surface(e, lower_);
    default: return {};
  }
}

Expr FlatFormulas::surface(Expr e, Rewriter& argument) {
  constexpr std::size_t most_cells = 400;  // each is a polynomial in the file
  const SurfaceCode code(e[0].value());
  const Surface& table = *flat_.network.curves[code.curve].surface;
  if (count_cells(table) > most_cells) {
    flat_.refuse(part_,
                 fmt::format("{} reads a smooth table or one of two arguments that has {} cells, "
                             "which is past the limit of {} for C and Modelica",
                             owner(), count_cells(table), most_cells),
                 "use fewer points, or export an FMU");
  }
  const Expr x = argument(e[1]);
  return cell_formula(table, code.orders, x, argument(e[2]));
}

/// `value` as one variable.
Expr FlatFormulas::helper(std::string_view what, Expr value) {
  if (value.is(Kind::Unknown) && flat_.variables[value.index()].node == ground) return value;
  return add_equal({.name = fmt::format("{}_{}", stem_, what),
                    .meaning = fmt::format("a value inside {}", owner())},
                   value);
}

void FlatFormulas::doubt_steady_start(std::string_view what) {
  if (!flat_.starts_steady()) return;
  flat_.doubts.push_back(flat_.about(
      part_, Severity::Error,
      fmt::format("the steady start of {} in {} could not be carried over", what, owner()),
      "start the run from rest"));
}

Expr FlatFormulas::integral(Expr e) {
  const std::uint32_t k = add({.name = stem_ + "_integral",
                               .meaning = "an integral in " + owner(),
                               .start = e[1],
                               .reading = reading(e)});
  doubt_steady_start("an integral");
  const Expr rate = lower_(e[0]);
  flat_.equations.push_back({apply(Op::Der, flat_.symbol(k)), rate, absent, k});
  return flat_.symbol(k);
}

Expr FlatFormulas::delay(Expr e) {
  if (flat_.folded(e[1]).is(0)) {
    flat_.fix(e[1]);
    return lower_(e[0]);
  }
  const Expr argument = helper("sent", lower_(e[0]));
  const Expr late = flat_.symbol(add({.name = stem_ + "_delayed",
                                      .unit = flat_.variables[argument.index()].unit,
                                      .meaning = "a delayed value in " + owner(),
                                      .is = FlatVariable::Is::Delayed,
                                      .binding = argument,
                                      .time = e[1],
                                      .reading = reading(e[0])}));
  if (flat_.starts_steady()) flat_.steady_delays.emplace_back(late.index(), reading(e));
  if (e[2] == e[0] || flat_.starts_steady()) return late;
  return select(apply(Op::Step, pool_.symbol(Kind::Time) - e[1]), late, e[2]);
}

Expr FlatFormulas::latch(Expr e) {
  doubt_steady_start("a latch");
  const auto level = [&](Expr written) {
    const Expr value = lower_(written);
    return value.has(calculus) ? helper("level", value) : value;
  };
  return flat_.symbol(add({.name = part_ == absent ? stem_ + "_latched" : "latched",
                           .part = part_,
                           .meaning = "whether it has changed over",
                           .is = FlatVariable::Is::Latch,
                           .binding = level(e[0]),
                           .reset = level(e[1])}));
}

/// Gauss's rule, which is exact for a law that is a polynomial of a degree below 30.
Expr FlatFormulas::quadrature(Expr e) {
  using Rule = boost::math::quadrature::gauss<double, 15>;
  flat_.doubts.push_back(flat_.about(
      part_, Severity::Error,
      fmt::format("the energy of {} is an integral of its law, which bends too sharply for a "
                  "fixed rule",
                  owner()),
      "give it as an <energy>, or leave out the probe that reads it"));
  const Expr law = lower_(e[0]);
  const Expr upper = lower_(e[1]);
  Expr sum = Rule::weights()[0] * at(law, 0.5 * upper);
  for (std::size_t k = 1; k < Rule::abscissa().size(); ++k) {
    const double off = Rule::abscissa().at(k) / 2;
    sum += Rule::weights().at(k) * (at(law, (0.5 - off) * upper) + at(law, (0.5 + off) * upper));
  }
  return 0.5 * upper * sum;
}

/// A sampled signal reads other sampled ones after the tick, and all else just before it.
Expr FlatFormulas::at_tick(Expr e) {
  const auto before = [&](Expr value) {
    if (!value.has(uses(Kind::Unknown, Kind::Time))) return value;
    return pool_.symbol(Kind::Value, helper("read", value).index());
  };
  Rewriter ticked(everything, [&](Expr node) -> Expr {
    const bool jumps_in_time = node.has(switching) && !node.has(uses(Kind::Input));
    if (is_calculus(node.op()) || jumps_in_time) return before(lower_(node));
    if (!node.is(Kind::Input)) return node.op() == Op::Surface ? surface(node, ticked) : Expr();
    const Signal read = flat_.signals[node.index()];
    if (read.type == Signal::Type::Previous) return pool_.symbol(Kind::Value, named_[read.a]);
    const bool fresh = read.type == Signal::Type::Named && flat_.network.named[read.a].is_sampled();
    return fresh ? lower_(node) : before(lower_(node));
  });
  return ticked(written_out(e));
}

void FlatFormulas::bind_signals() {
  const Network& network = flat_.network;
  for (std::size_t k = 0; k < named_.size(); ++k) {
    const Formulas::Named& formula = formulas_.named[k];
    const auto constant = [&](const auto& id) { return id ? written(*id) : pool_.constant(0); };
    stem_ = network.named[k].name;
    const bool sampled = network.named[k].is_sampled();
    const Expr value = sampled ? at_tick(written(formula.value)) : lower_(written(formula.value));
    FlatVariable& variable = flat_.variables[named_[k]];
    variable.binding = value;
    if (!sampled) continue;
    variable.is = FlatVariable::Is::Sampled;
    variable.time = constant(formula.period);
    variable.offset = constant(formula.offset);
    variable.start = constant(formula.initial);
    variable.depth = network.named[k].depth;
    variable.reads_only_size = true;  // a run shows it only after its first tick
  }
  for (std::size_t k = 0; k < flat_.probes.size(); ++k) {
    const Probe& probe = network.probes[k];
    stem_ = probe.column.name;
    const Expr read = lower_(written(formulas_.probes[k]));
    const Expr value = ((network.mechanism ? tidied(read) : read) - probe.zero) / probe.scale;
    flat_.variables[flat_.probes[k]].binding = value;
  }
}

}  // namespace galvo::conversion::code
