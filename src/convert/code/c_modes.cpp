#include "convert/code/c_modes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "convert/code/elimination.hpp"
#include "convert/code/waveforms.hpp"

namespace galvo::conversion::code {
namespace {

/// A curve with more points than this is looked up in a table, and its corners are no events.
constexpr std::size_t most_spelt_points = 12;

Expr above(Expr e) { return apply(Op::Positive, e); }

}  // namespace

ModeBuilder::ModeBuilder(FlatModel& flat, const SortedEquations& sorted, Program& program,
                         double damping)
    : flat_(flat),
      sorted_(sorted),
      program_(program),
      pool_(flat.pool),
      damping_(damping),
      rewriters_{Rewriter(everything, [this](Expr e) { return lower(e, Hold::Nothing); }),
                 Rewriter(everything, [this](Expr e) { return lower(e, Hold::InTime); }),
                 Rewriter(everything, [this](Expr e) { return lower(e, Hold::All); })} {}

Program::Entry ModeBuilder::entry(std::uint32_t k) const {
  const FlatVariable& variable = flat_.variables[k];
  const bool is_input = variable.is == FlatVariable::Is::Input;
  return {flat_.symbol(k),
          flat_.full_name(k),
          variable.unit,
          flat_.describe(k),
          is_input ? pool_.constant(variable.initial) : without_curves(flat_, variable.start),
          variable.size};
}

Expr ModeBuilder::at_start(Expr e) {
  return substitute(without_curves(flat_, e), uses(Kind::Time, Kind::Unknown), [&](Expr symbol) {
    return symbol.is(Kind::Time) ? pool_.constant(tiny_share * program_.step)
                                 : entry(symbol.index()).start;
  });
}

std::size_t ModeBuilder::add_mode(Program::Entry entry) {
  program_.modes.push_back(std::move(entry));
  return program_.modes.size() - 1;
}

void ModeBuilder::add_guard(Expr value) {
  program_.guards.emplace_back(program_.guards.size(), value);
}

Expr ModeBuilder::lower(Expr e, Hold hold) {
  if (e == SortedEquations::damping(pool_)) return pool_.constant(damping_);
  if (e.is(Kind::Value)) return lowered(sorted_.values[e.index()], Hold::InTime);
  if (e.op() == Op::Curve || e.op() == Op::CurveSlope) {
    if (curve_of(flat_, e).x.size() <= most_spelt_points || !has_fixed_points(flat_, e))
      return lowered(spelt_out(flat_, e, e[1]), hold);
    return apply(e.op(), e[0], lowered(in_first_period(flat_, e, e[1]), hold));
  }
  const bool jumps = e.op() == Op::Step || e.op() == Op::Positive || is_rounding(e.op());
  return jumps && !is_fixed(e) ? lower_jump(e, hold) : Expr();
}

Expr ModeBuilder::lower_jump(Expr e, Hold hold) {
  if (const auto known = made_.find(e.id()); known != made_.end()) return known->second;
  const Expr argument =
      substitute(lowered(e[0], hold), uses(Kind::Time, Kind::Elapsed), [&](Expr each) {
        return each.is(Kind::Time) ? each + Program::lead(pool_) : pool_.constant(0);
      });
  const Expr value = apply(e.op(), argument);
  const bool in_time = !e.has(uses(Kind::Unknown, Kind::UnknownRate));
  if (hold == Hold::Nothing || (hold == Hold::InTime && !in_time)) return value;
  const bool rounds = is_rounding(e.op());
  const Expr mode = pool_.symbol(Kind::Mode, static_cast<std::uint32_t>(made_.size()));
  const std::size_t index =
      add_mode({mode, fmt::format("{}{}", rounds ? "count" : "test", made_.size() + 1), "",
                rounds ? "a whole number; see choose_modes" : "1 or 0; see choose_modes",
                pool_.constant(0)});
  program_.choose.emplace_back(index, value);
  if (rounds) {
    const double lowest = e.op() == Op::Floor ? 0 : e.op() == Op::Ceil ? -1 : -0.5;
    add_guard(mode + lowest - argument);
    add_guard(argument - (mode + (lowest + 1)));
  } else {
    add_guard(select(mode, -argument, argument));
  }
  return made_[e.id()] = mode;
}

/// The rules are those of solver/events/mode_solver.hpp.
void ModeBuilder::add_limit(const FlatLimit& limit) {
  const LimitLaw& law = limit.law;
  const Expr zero = pool_.constant(0);
  const Expr side = flat_.symbol(limit.side);
  const Expr at_limit = above(apply(Op::Abs, side));
  const Expr push = held(law.push);
  const Expr speed = limit.speed ? held(limit.speed) : Expr();
  Expr reached = zero;
  for (const auto& [bound, sign] : {std::pair{law.lower, -1.0}, {law.upper, 1.0}}) {
    if (!bound) continue;
    Expr excess = sign * (held(law.bounded) - held(bound));
    // A contact that is parting is not struck, even if it has not yet come clear.
    const Expr closing = speed ? above(sign * speed) : pool_.constant(1);
    reached = select(closing * above(excess), pool_.constant(sign), reached);
    if (speed) excess = apply(Op::Min, excess, sign * program_.step * speed);
    add_guard(select(at_limit, pool_.constant(-1), excess));
  }
  const Expr pull = -(side * push);
  add_guard(select(at_limit, pull, pool_.constant(-1)));
  const bool has_two_rails = law.kind == LimitKind::Saturation && law.lower && law.upper;
  // An amplifier that leaves a rail tries the other first. Its side is then 2 or -2, for the time.
  const Expr left =
      has_two_rails ? select(above(apply(Op::Abs, side) - 1.5), zero, -2 * side) : zero;
  if (speed) {
    const Expr rebound = flat_.symbol(limit.rebound);
    const Expr parting = law.restitution * speed;
    const double least = last_bounce * flat_.variables[limit.speed.index()].size;
    const Expr bounces = above(apply(Op::Abs, reached * parting) - least);
    const std::size_t index = add_mode(entry(limit.rebound));
    program_.choose.emplace_back(index, select(at_limit, rebound, select(bounces, parting, zero)));
    program_.remember.emplace_back(index, zero);
    program_.remember.emplace_back(index + 1, select(above(apply(Op::Abs, rebound)), zero, side));
  }
  const std::size_t index = add_mode(entry(limit.side));
  program_.choose.emplace_back(index, select(at_limit, select(above(pull), left, side), reached));
  if (has_two_rails) {
    program_.remember.emplace_back(index, apply(Op::Max, apply(Op::Min, side, zero + 1), zero - 1));
  }
}

void ModeBuilder::add_latch(std::uint32_t k) {
  const Expr set = held(flat_.variables[k].binding);
  const Expr reset = held(flat_.variables[k].reset);
  const Expr state = flat_.symbol(k);
  program_.remember.emplace_back(add_mode(entry(k)), select(state, 1 - above(reset), above(set)));
  add_guard(select(state, reset, set));
}

void ModeBuilder::add_sampler(std::uint32_t k) {
  const FlatVariable& variable = flat_.variables[k];
  const Expr ticks = pool_.symbol(Kind::Mode, k, 1);
  const Expr late =
      pool_.symbol(Kind::Time) + Program::lead(pool_) - (variable.offset + ticks * variable.time);
  // Only what it reads by name is new. What it reads through `Kind::Value` is as it was before.
  const Expr marked = substitute(variable.binding, uses(Kind::Unknown), [&](Expr each) {
    return pool_.symbol(Kind::Variable, each.index());
  });
  const Expr value = substitute(lowered(marked, Hold::Nothing), uses(Kind::Variable),
                                [&](Expr each) { return fresh_.at(each.index()); });
  fresh_[k] = select(above(late), value, flat_.symbol(k));
  program_.sample.emplace_back(add_mode(entry(k)), fresh_[k]);
  const std::size_t count =
      add_mode({ticks, variable.name + "_ticks", "", "the ticks so far of " + variable.meaning,
                pool_.constant(0)});
  program_.sample.emplace_back(count, select(above(late), ticks + 1, ticks));
  add_guard(late);
}

void ModeBuilder::add_discrete(const std::function<bool(std::uint32_t)>& is_needed) {
  for (const FlatLimit& limit : flat_.limits) {
    if (is_needed(limit.side)) add_limit(limit);
  }
  std::vector<std::uint32_t> sampled;
  for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
    if (!is_needed(k)) continue;
    if (flat_.variables[k].is == FlatVariable::Is::Latch) add_latch(k);
    if (flat_.variables[k].is == FlatVariable::Is::Sampled) sampled.push_back(k);
  }
  std::ranges::stable_sort(sampled, {}, [&](std::uint32_t k) { return flat_.variables[k].depth; });
  for (const std::uint32_t k : sampled) add_sampler(k);
}

}  // namespace galvo::conversion::code
