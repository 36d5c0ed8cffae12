#include "convert/code/c_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "convert/code/c_modes.hpp"
#include "convert/code/elimination.hpp"
#include "expr/derivative.hpp"
#include "galvo/quantity.hpp"

namespace galvo::conversion::code {
namespace {

using Is = FlatVariable::Is;

constexpr std::size_t most_unknowns = 200;  // the work of a step grows as the cube of this
constexpr double longest_delay = 1e5;       // in steps, each of which is kept
constexpr double damping_steps = 10;        // in which the drift of a constraint dies away

void append(Program::Assignments& list, Expr value) { list.emplace_back(list.size(), value); }

class ProgramBuilder {
 public:
  ProgramBuilder(FlatModel& flat, const SortedEquations& sorted, Scheme scheme, double step)
      : flat_(flat),
        sorted_(sorted),
        pool_(flat.pool),
        program_{.scheme = scheme, .step = step},
        modes_(flat, sorted, program_, 1 / (damping_steps * step)) {}

  std::optional<Program> run() {
    find_needed();
    const bool exact = program_.scheme == Scheme::Exact;
    const bool limited = std::ranges::any_of(flat_.limits, [&](const FlatLimit& each) {
      return needed_.contains(flat_.symbol(each.side).id());
    });
    if ((limited && program_.scheme != Scheme::Implicit) || (exact && solves_)) return {};
    add_unknowns(exact ? ModeBuilder::Hold::Nothing : ModeBuilder::Hold::All);
    for (std::uint32_t k = 0; k < flat_.variables.size(); ++k) {
      const Is is = flat_.variables[k].is;
      if (!needed_.contains(flat_.symbol(k).id())) continue;
      if (exact && is == Is::Latch) return {};
      if (is == Is::Delayed) add_delay(k);
    }
    modes_.add_discrete([&](std::uint32_t k) { return needed_.contains(flat_.symbol(k).id()); });
    for (const std::uint32_t k : flat_.inputs) program_.inputs.push_back(modes_.entry(k));
    for (const std::uint32_t k : flat_.probes) append(program_.outputs, shown(sorted_.values[k]));
    for (const FlatAssumption& each : flat_.assumptions)
      append(program_.margins, shown(sorted_.resolved(each.margin)));
    if (!differentiate_equations() || (!exact && program_.unknowns.empty())) return {};
    for (auto k = static_cast<std::uint32_t>(flat_.variables.size()); k-- > 0;) {
      const bool is_probe = std::ranges::count(flat_.probes, k) > 0;
      if (!is_probe && flat_.variables[k].node == ground)
        program_.names[shown(sorted_.values[k]).id()] = k;
    }
    return std::move(program_);
  }

 private:
  Expr shown(Expr e) { return modes_.lowered(e, ModeBuilder::Hold::Nothing); }

  /// The symbols that the probes and the assumptions depend on. A shaft's angle that nothing reads
  /// is then no state.
  void find_needed() {
    std::map<std::uint32_t, Expr> rates;
    for (const auto& state : sorted_.states) rates[state.variable] = state.rate;
    std::vector<Expr> open;
    open.reserve(flat_.probes.size());
    for (const std::uint32_t k : flat_.probes) open.push_back(sorted_.values[k]);
    const auto need = [&](Expr e) { open.push_back(e ? sorted_.resolved(e) : e); };
    for (const FlatAssumption& each : flat_.assumptions) need(each.margin);
    while (!open.empty()) {
      for (const Expr node : nodes_of(std::exchange(open, {}))) {
        if (node.op() != Op::Symbol || !needed_.insert(node.id()).second) continue;
        if (std::ranges::count(sorted_.algebraic, node) > 0 && !std::exchange(solves_, true)) {
          open.insert(open.end(), sorted_.residuals.begin(), sorted_.residuals.end());
          for (const FlatLimit& each : flat_.limits) {
            for (const Expr e : {each.law.bounded, each.law.push, each.law.lower, each.law.upper})
              need(e);
          }
        }
        if (node.is(Kind::Value)) need(flat_.symbol(node.index()));
        if (!node.is(Kind::Unknown)) continue;
        const FlatVariable& variable = flat_.variables[node.index()];
        if (rates.contains(node.index())) open.push_back(rates[node.index()]);
        if (variable.is == Is::Continuous) continue;
        need(variable.binding);
        need(variable.reset);
      }
    }
  }

  void add_unknowns(ModeBuilder::Hold hold) {
    // A rate is measured against that which crosses its variable's range in this many steps.
    constexpr double steps_in_range = 100;
    for (const auto& [k, rate, jump] : sorted_.states) {
      if (!needed_.contains(flat_.symbol(k).id())) continue;
      Program::Entry& entry = program_.unknowns.emplace_back(modes_.entry(k));
      if (!jump.is(0)) entry.meaning += ", less the share that jumps with a source";
      entry.start -= modes_.at_start(jump);
      append(program_.equations, modes_.lowered(rate, hold));
    }
    program_.states = program_.unknowns.size();
    for (std::size_t k = 0; solves_ && k < sorted_.algebraic.size(); ++k) {
      const Expr symbol = sorted_.algebraic[k];
      Program::Entry& entry = program_.unknowns.emplace_back(modes_.entry(symbol.index()));
      entry.start = pool_.constant(flat_.variables[symbol.index()].initial);
      if (symbol.is(Kind::UnknownRate)) {
        entry = {symbol,
                 "der_" + entry.name,
                 "",
                 "the rate of " + entry.meaning,
                 pool_.constant(0),
                 entry.size / (steps_in_range * program_.step)};
      }
      append(program_.equations, modes_.lowered(sorted_.residuals[k], hold));
    }
    if (program_.unknowns.size() <= most_unknowns) return;
    throw InputError(fmt::format("the C code would have {} unknowns, which is past the limit of {}",
                                 program_.unknowns.size(), most_unknowns),
                     "make the model smaller, as 'galvo activity --keep' does, or export an FMU");
  }

  void add_delay(std::uint32_t k) {
    const FlatVariable& variable = flat_.variables[k];
    const double time = flat_.folded(variable.time).value();
    const double steps = time / program_.step;
    if (steps < 1 - tiny_share || steps > longest_delay) {
      flat_.refuse(absent,
                   fmt::format("{} is {} late, but a delay must last from 1 to {:.0f} steps",
                               variable.meaning, format_quantity(time, "s"), longest_delay),
                   "choose another step");
    }
    program_.delays.push_back({modes_.entry(k), variable.time, std::max(steps, 1.0)});
    append(program_.sent, shown(sorted_.resolved(variable.binding)));
  }

  /// False if the scheme is the exact one, and they are not linear with constant factors.
  bool differentiate_equations() {
    const std::size_t first = program_.first();
    const bool exact = program_.scheme == Scheme::Exact;
    std::vector<Expr> rows;
    for (std::size_t i = first; i < program_.unknowns.size(); ++i) {
      const Expr row = rows.emplace_back(program_.equations[i].second);
      const auto deciding = deciding_symbols(row);
      const auto read = symbols_of(row, uses(Kind::Unknown, Kind::UnknownRate));
      for (std::size_t j = first; j < program_.unknowns.size(); ++j) {
        const Expr symbol = program_.unknowns[j].symbol;
        if (std::ranges::count(read, symbol) == 0) continue;
        const Expr slope = partial(row, symbol);
        if (exact && (!is_fixed(slope) || deciding.contains(symbol.id()))) return false;
        if (!slope.is(0))
          program_.jacobian.emplace_back((i - first) * program_.solved() + j - first, slope);
      }
    }
    for (const Expr node : nodes_of(rows)) {
      const bool is_junction = node.op() == Op::ExpRamp && node.has(uses(Kind::Unknown));
      if (is_junction && !exact) append(program_.exponents, node[0]);
    }
    return true;
  }

  FlatModel& flat_;
  const SortedEquations& sorted_;
  Pool& pool_;
  Program program_;
  ModeBuilder modes_;
  std::set<std::uint32_t> needed_;  // the ids of symbols
  bool solves_ = false;             // whether any of those is algebraic
};

}  // namespace

std::size_t Program::history() const {
  double longest = 0;
  for (const Delay& each : delays) longest = std::max(longest, each.steps);
  return static_cast<std::size_t>(std::ceil(longest)) + 2;
}

Features Program::has() const {
  Features has{};
  has.exact = scheme == Scheme::Exact && states > 0;
  has.delays = !delays.empty();
  has.waveforms = has.delays || std::ranges::any_of(equations, [](const auto& each) {
                    return each.second.has(uses(Kind::Time));
                  });
  has.no_waveforms = !has.waveforms;
  has.implicit = scheme == Scheme::Implicit;
  has.newton = scheme != Scheme::Exact && solved() > 0;
  has.junctions = !exponents.empty();
  has.modes = !modes.empty();
  has.memory = !remember.empty();
  has.samplers = !sample.empty();
  has.no_samplers = !has.samplers;
  has.settling = has.modes || has.newton;
  has.settling_inputs = has.settling && !inputs.empty();
  has.events = scheme != Scheme::Exact && !guards.empty();
  has.whole_steps = !has.events && !unknowns.empty();
  has.modes_at_ends = has.modes && !has.events;
  has.ticks_at_ends = has.samplers && !has.events;
  return has;
}

std::optional<Program> make_program(FlatModel& flat, const SortedEquations& sorted, Scheme scheme,
                                    double step) {
  return ProgramBuilder(flat, sorted, scheme, step).run();
}

}  // namespace galvo::conversion::code
