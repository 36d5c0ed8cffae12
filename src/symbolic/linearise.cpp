#include "symbolic/linearise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <utility>

#include "analysis/analyses.hpp"
#include "base/text.hpp"
#include "symbolic/calculus.hpp"
#include "symbolic/functions.hpp"
#include "symbolic/moving_point.hpp"
#include "symbolic/simplify.hpp"

namespace galvo::symbolic {
namespace {

/// Below this share of its like, a steady value is the solver's rounding.
constexpr double negligible = 1e-9;
/// Formulas for more steady values than this would be too long to read.
constexpr std::size_t most_moving = 40;

/// The quantity whose integral has this unit.
Quantity rate_of(std::string_view unit) {
  for (const DomainTraits& domain : domain_table) {
    for (const std::size_t k : {0U, 1U}) {
      if (domain.quantities.at(k + 2).unit == unit) return domain.quantities.at(k);
    }
  }
  throw std::logic_error("a coordinate is the integral of no variable of a port");
}

class Lineariser {
 public:
  Lineariser(const Lagrangian& model, SymbolTable& symbol_table,
             std::vector<Diagnostic>& diagnostics)
      : model_(model),
        diagnostics_(diagnostics),
        symbol_table_(symbol_table),
        algebra_(symbol_table.algebra()),
        network_(symbol_table.network()) {
    for (const Sym z : model.all()) add_deviation(z);
    for (const auto& each : model.sources) add_deviation(each.second);
  }

  Lagrangian run(bool constant) {
    Lagrangian small{.algebra = &algebra_, .remarks = model_.remarks};
    for (const auto list : {&Lagrangian::coordinates, &Lagrangian::multipliers,
                            &Lagrangian::expendable, &Lagrangian::nodes}) {
      for (const Sym z : model_.*list) (small.*list).push_back(deviations_.at(z));
    }
    for (const auto& [part, source] : model_.sources)
      small.sources.emplace_back(part, deviations_.at(source));
    for (const Contribution& part : model_.parts) small.parts.push_back(expand_part(part));
    for (const Sym output : model_.outputs) small.outputs.push_back(vary(output));

    std::vector<Sym> read = small.outputs;
    for (Contribution& part : small.parts) part.apply([&](Sym e) { return read.emplace_back(e); });
    const auto forcing = leftovers();
    for (const auto& each : forcing) read.push_back(each.second);
    for (const Contribution& part : model_.parts) {
      for (const Sym corner : corners(part)) read.push_back(corner);
    }
    for (const Sym output : model_.outputs)
      std::ranges::copy(jumps_in(output), std::back_inserter(read));
    find_point(algebra_.call(Function::Series, read));
    small.about_steady = !point_.empty();
    small.steady = point_;
    std::erase_if(small.steady,
                  [](const auto& each) { return each.first->order > 0 && each.second.is(0); });

    for (const Contribution& part : model_.parts) require_slope(part);
    for (std::size_t k = 0; k < small.outputs.size(); ++k) {
      if (jumps_at_rest(model_.outputs[k]) || jumps_at_rest(small.outputs[k])) {
        throw InputError(
            "a probe rests on a corner or a jump in the steady state, so it has no small-signal "
            "response",
            "probe the signal inside it; for an amplitude, take the 'mag' of that");
      }
      small.outputs[k] = at_rest(small.outputs[k]);
    }
    for (Contribution& part : small.parts) {
      part.apply([&](Sym e) { return neat(at_rest(e)); });
      // Where a constraint is curved, its steady force acts as a spring.
      const Sym spring = map_terms(part.constraint, [&](Sym term) {
        return term.has(bit(Nature::Multiplier)) ? algebra_.zero : term;
      });
      part.constraint -= spring;
      part.potential -= spring;
    }
    for (const auto& [z, force] : forcing)
      small.parts.emplace_back(algebra_.zero).add_force(deviations_.at(z), neat(at_rest(force)));
    if (constant) hold_time(small);
    read = small.outputs;
    for (Contribution& part : small.parts) part.apply([&](Sym e) { return read.emplace_back(e); });
    const Sym result = algebra_.call(Function::Series, read);
    for (const auto& [z, value] : point_) {
      if (std::ranges::any_of(moving_, [&, own = value](Sym each) {
            return holds(own, each) && holds(result, each);
          }))
        leave_open(z);
    }
    return small;
  }

 private:
  void add_deviation(Sym z) {
    Symbol symbol = z.symbol();
    symbol.name.deviation = true;
    symbol.value.reset();
    symbol.definition = {};
    const Sym made = algebra_.add_symbol(std::move(symbol));
    deviations_[z] = made;
  }

  [[nodiscard]] bool lacks_values() const {
    return !std::ranges::all_of(network_.blanks, &Blank::is_source);
  }

  /// Whether `e` depends on time other than through a source.
  [[nodiscard]] bool varies(Sym e) const {
    return std::ranges::any_of(
        symbols_in(e, bit(Nature::Time) | bit(Nature::Given)),
        [&](Sym each) { return !is_deviation(each) && !deviations_.contains(each.at_order(0)); });
  }

  /// The steady state is found with time held, so a part that varies with it is left unbalanced.
  std::vector<std::pair<Sym, Sym>> leftovers() {
    std::vector<std::pair<Sym, Sym>> forces;
    for (const Contribution& part : model_.parts) {
      Contribution held = part;
      held.apply([&](Sym e) { return at_start(e); });
      for (const Sym z : part.reach()) {
        if (const Sym now = part.equation(z); varies(now) || varies(part.lagrangian()))
          forces.emplace_back(z, held.equation(z) - now - steady_share(part, held, z));
      }
    }
    return forces;
  }

  [[nodiscard]] bool is_mechanism(const Contribution& part) const {
    return part.part != absent && network_.type(part.part).wiring == Wiring::Derived;
  }

  /// The share of a leftover that the steady state balances after all: the motion that a constraint
  /// imposes by a polynomial in t, and a body's inertia in a frame that accelerates steadily.
  Sym steady_share(const Contribution& part, const Contribution& held, Sym z) {
    if (!is_mechanism(part)) return algebra_.zero;
    const bool imposed = z.has(bit(Nature::Multiplier));
    const Sym share = imposed ? held.equation(z) - part.equation(z)
                              : euler_lagrange(held.kinetic, z) - euler_lagrange(part.kinetic, z);
    return map_terms(expand(tidy(share), changing), [&](Sym term) {
      const bool waveform = contains(term, [&](Sym each) {
        return varies(each) && (!imposed || each.is(Shape::Call) || each.has(bit(Nature::Given)));
      });
      return waveform ? algebra_.zero : term;
    });
  }

  /// Takes each coefficient of the equations at t = 0, after they have been derived.
  void hold_time(Lagrangian& small) {
    const auto frozen = [&](Sym e) {
      return map_terms(expand(e, changing), [&](Sym term) {
        return contains(term, is_deviation) ? at_rest(at_start(term)) : term;
      });
    };
    for (Contribution& part : small.parts) {
      Contribution forces(algebra_.zero, part.part);
      const bool timed = varies(part.lagrangian());
      Contribution held = part;
      held.apply([&](Sym e) { return at_start(e); });
      bool changed = false;
      for (const Sym z : part.reach()) {
        Sym equation = tidy(part.equation(z));
        if (std::ranges::any_of(expand(equation, changing).terms(), [&](Sym term) {
              return contains(term, is_deviation) && varies(term);
            })) {
          // Time is held as it is for `ac`, where only a steady motion goes on.
          changed = true;
          if (timed) equation = tidy(held.equation(z) - steady_share(part, held, z));
        }
        forces.add_force(z, -frozen(equation));
      }
      if (changed && part.part != absent)
        small.remarks["a coefficient that varies with time is taken at t = 0"].push_back(part.part);
      if (timed || changed) part = forces;
    }
    for (Sym& output : small.outputs) output = frozen(output);
  }

  /// With time, and what varies with it but is no source, at t = 0.
  Sym at_start(Sym e) {
    return rewrite(e, [&](Sym node) -> Sym {
      if (!varies(node)) return node;
      if (node == algebra_.time || node.is(Function::Rate) ||
          (node.is(Function::Integral) && !node.has(variables)))
        return algebra_.zero;
      if (!node.is(Shape::Symbol)) return {};
      Sym value = node.symbol().definition;
      for (int order = 0; order < node->order; order += rate_order) value = rate(value);
      return node->order < 0 ? algebra_.zero : at_start(value);
    });
  }

  static bool is_deviation(Sym e) { return e.is(Shape::Symbol) && e.symbol().name.deviation; }

  Sym vary(Sym e) {
    return differentiate(e, [&](Sym node) {
      if (!node.has(variables)) return algebra_.zero;
      if (node.is(Function::Integral)) return integral(vary(node[0]));
      if (is_filter(node)) return call(node->function, vary(node[0]), node[1]);
      if (!node.is(Shape::Symbol)) return Sym();
      const auto found = deviations_.find(node.at_order(0));
      return found == deviations_.end() ? algebra_.zero : found->second.at_order(node->order);
    });
  }

  Contribution expand_part(Contribution part) {
    const auto forces = std::exchange(part.forces, {});
    part.place.clear();
    part.spin.clear();
    part.apply([&](Sym e) { return Rational(1, 2) * vary(vary(e)); });
    for (const auto& [z, force] : forces) part.add_force(deviations_.at(z), vary(force));
    return part;
  }

  static std::vector<Sym> jumps_in(Sym e) {
    return find_all(e, [](Sym each) {
      return (each.is(Function::Sign) || each.is(Function::Step) || each.is(Function::Positive)) &&
             each.has(unknowns);
    });
  }

  /// The jumps in a part's equations.
  static std::vector<Sym> corners(const Contribution& part) {
    std::vector<Sym> found;
    for (const Sym z : part.reach())
      std::ranges::copy(jumps_in(part.equation(z)), std::back_inserter(found));
    return found;
  }

  bool jumps_at_rest(Sym e) {
    const auto still = [&](Sym each) { return at_rest(at_start(each)); };
    return std::ranges::any_of(jumps_in(e), [&](Sym jump) {
      const Sym below = jump.is(Function::Sign) ? -algebra_.one : algebra_.zero;
      return vanishes(still(jump[0]), negligible) &&
             !vanishes(
                 still(substitute(e, {{jump, algebra_.one}}) - substitute(e, {{jump, below}})),
                 negligible);
    });
  }

  void require_slope(const Contribution& part) {
    if (std::ranges::none_of(part.reach(), [&](Sym z) { return jumps_at_rest(part.equation(z)); }))
      return;
    throw InputError({network_.sources.diagnostic(
        Severity::Error, part.part == absent ? Span{} : network_.span(part.part),
        "the law of " + (part.part == absent ? "a named signal" : network_.describe(part.part)) +
            " jumps at the steady state, so it cannot be linearised there",
        "friction does this while it sticks: leave the part out, or drive the model so that it "
        "slips")});
  }

  /// A coordinate, a rate or a multiplier in the steady state.
  struct Steady {
    Sym z;
    double value = 0;
    double rate = 0;
    bool moves = false;  // with the free values
  };

  /// Reads the signals of the variables, which are followed by those of the nodes. What is only
  /// rounding beside its like is made zero.
  [[nodiscard]] std::vector<Steady> without_rounding(
      const std::vector<Sym>& wanted, const std::vector<analysis::SteadySignal>& values) const {
    std::map<std::pair<std::string, int>, double> scales;
    const auto scale = [&](Sym z) -> double& { return scales[{z.symbol().unit, z->order}]; };
    for (std::size_t k = 0; k < values.size(); ++k) {
      const bool node = k >= wanted.size();
      const Sym z = node ? model_.nodes[k - wanted.size()] : wanted[k];
      scale(z) = std::max({scale(z), std::abs(values[k].value),
                           node ? std::abs(network_.position(model_.signals.at(z).a)) : 0});
    }
    std::vector<Steady> all;
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      const Sym z = wanted[k];
      const auto node = std::ranges::find(model_.nodes, z.at_order(0));
      const bool still =
          z->order > 0 && node != model_.nodes.end() &&
          values[wanted.size() + static_cast<std::size_t>(node - model_.nodes.begin())].rate == 0;
      const bool small = std::abs(values[k].value) <= negligible * scale(z);
      all.push_back({z, still || small ? 0 : values[k].value, z->order > 0 ? values[k].rate : 0});
    }
    return all;
  }

  std::vector<Steady> find_steady(const std::vector<Sym>& wanted,
                                  std::vector<Diagnostic>& diagnostics) const {
    std::vector<Signal> signals;
    for (const auto* list : {&wanted, &model_.nodes}) {
      for (const Sym z : *list) signals.push_back(model_.signals.at(z));
    }
    auto all = without_rounding(wanted, analysis::steady_signals(network_, signals, diagnostics));
    if (symbol_table_.free_values().empty()) return all;
    const auto elsewhere = steady_elsewhere(symbol_table_, signals);
    const auto others = elsewhere.empty() ? all : without_rounding(wanted, elsewhere);
    const auto differ = [](double a, double b) {
      return std::abs(a - b) > negligible * std::abs(a);
    };
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k].moves = elsewhere.empty() || differ(all[k].value, others[k].value) ||
                     differ(all[k].rate, others[k].rate);
    return all;
  }

  /// The coordinates, their rates and the multipliers.
  [[nodiscard]] std::vector<Sym> steady_variables() const {
    std::vector<Sym> all;
    for (const Sym z : model_.all()) all.insert(all.end(), {z, z.at_order(rate_order)});
    std::erase_if(all, [&](Sym z) { return !model_.signals.contains(z); });
    return all;
  }

  void find_point(Sym read) {
    std::vector<Sym> needed = steady_variables();
    std::erase_if(needed, [&](Sym z) { return !holds(read, z); });
    if (needed.empty() || take_given_point(needed)) return;
    solved_ = true;
    // What is said of generic values would mislead.
    std::vector<Diagnostic> ignored;

    const auto found = find_steady(needed, lacks_values() ? ignored : diagnostics_);
    for (const Blank& blank : network_.blanks) {
      if (!blank.is_source) continue;
      diagnostics_.push_back(network_.sources.diagnostic(
          Severity::Note, blank.where,
          fmt::format("source {} has no value, so it is zero in the steady state",
                      quote(blank.name)),
          "for a bias, give it a value, which may be a parameter that has none"));
    }
    if (std::ranges::none_of(found, &Steady::moves)) {
      set_point(found);
      return;
    }
    set_point(find_steady(steady_variables(), ignored));
    const Values solved = solve_point();
    std::erase_if(point_,
                  [&](const auto& each) { return std::ranges::count(needed, each.first) == 0; });
    for (auto& each : point_) each.second = substitute(each.second, solved);
  }

  void set_point(const std::vector<Steady>& found) {
    for (const Steady& each : found) {
      const auto stand_for = [&](Sym z, double value) {
        if (!each.moves) return steady_symbol(z, value);
        symbol_table_.set_generic_value(moving_.emplace_back(name_steady(z, {})), value);
        return moving_.back();
      };
      Sym value = each.moves ? given_place(each.z) : Sym();
      if (each.moves && !value) value = unmoved_start(each);
      if (!value) value = stand_for(each.z, each.value);
      if (each.rate != 0)
        value += stand_for(each.z.at_order(acceleration_order), each.rate) * algebra_.time;
      point_.emplace_back(each.z, value);
    }
  }

  Values solve_point() {
    if (moving_.size() > most_moving) return {};
    try {
      std::vector<Sym> equations;
      for (const Sym z : model_.all()) {
        const Sym equation = model_.equation(z);
        equations.push_back(at_rest(at_start(equation)));
        // Charges may drift, and then only the rate of a constraint on them says anything.
        if (z.has(bit(Nature::Multiplier))) equations.push_back(at_rest(at_start(rate(equation))));
      }
      return solve_linear_steps(std::move(equations), moving_, symbol_table_);
    } catch (const InputError&) {
      return {};  // they are too large, or hold an integral
    }
  }

  /// A steady value that has no formula stays a symbol. With kept values the result is otherwise in
  /// numbers, and would seem to be complete.
  void leave_open(Sym z) {
    std::vector<std::string> kept;
    for (const auto& each : symbol_table_.free_values()) {
      if (each.kept) kept.push_back(quote(each.symbol.symbol().name.code));
    }
    const std::string what =
        (z->order > 0 ? "the steady rate of " : "the steady value of ") + z.symbol().name.code;
    if (!kept.empty() && !lacks_values()) {
      throw InputError(fmt::format("{} moves with {}, and no formula was found for it", what,
                                   join_words(kept, "or")),
                       "take one value at a time with --set, or fix a position with --about; with "
                       "no --keep or --limit, it is printed as a symbol");
    }
    diagnostics_.push_back({Severity::Note,
                            what + " depends on the parameters, and is left as a symbol",
                            "give them values, or fix a position with --about"});
  }

  /// The formula of a node's start, if the node stays there. At generic values that is no accident,
  /// but at the values of kept symbols it may be.
  Sym unmoved_start(const Steady& steady) {
    if (std::ranges::count(model_.nodes, steady.z) == 0 ||
        std::ranges::any_of(symbol_table_.free_values(), &SymbolTable::FreeValue::kept))
      return {};
    const Sym start = symbol_table_.start_of(model_.signals.at(steady.z).a, Role::Position);
    const bool stays = start && symbol_table_.holds_free(start) &&
                       std::abs(symbol_table_.generic_value(start) - steady.value) <=
                           negligible * std::abs(steady.value);
    return stays ? start : Sym();
  }

  /// Empty unless `about` gives it.
  Sym given_place(Sym z) {
    if (std::ranges::count(model_.nodes, z) == 0 ||
        !network_.about.contains(model_.signals.at(z).a))
      return {};
    const Sym place = symbol_table_.start_of(model_.signals.at(z).a, Role::Position);
    return place && place.is(Shape::Number) ? steady_symbol(z, evaluate(place)) : place;
  }

  /// With no numbers to solve for it, the point is known if every displacement that is `needed` has
  /// been given. The mechanism is then at rest.
  bool take_given_point(const std::vector<Sym>& needed) {
    const auto is_known = [&](Sym z) {
      return z->order > 0 ? std::ranges::count(model_.nodes, z.at_order(0)) > 0
                          : static_cast<bool>(given_place(z));
    };
    if (network_.blanks.empty() || network_.about.empty() || !std::ranges::all_of(needed, is_known))
      return false;
    for (const Sym z : needed)
      point_.emplace_back(z, z->order > 0 ? algebra_.zero : given_place(z));
    return true;
  }

  Sym steady_symbol(Sym z, double value) {
    if (value == 0) return algebra_.zero;
    const Symbol& symbol = z.symbol();
    const double quarters = value / (std::numbers::pi / 2);
    if (z->order == 0 && symbol.unit == "rad" && std::abs(quarters) > 0.5 &&
        std::abs(quarters - std::round(quarters)) < negligible)
      return Rational(std::lround(quarters), 2) * algebra_.pi;
    // Twelve digits, since the last few are the solver's.
    const auto [digits, exponent] = Rational::of(value).rounded(12);
    const Rational size =
        std::stol(digits) * Rational(10).pow(static_cast<int>(exponent + 1 - std::ssize(digits)));
    return name_steady(z, algebra_.number(value < 0 ? -size : size));
  }

  Sym name_steady(Sym z, Sym value) {
    const Symbol& symbol = z.symbol();
    const bool plain = symbol.name.head.empty();
    std::string head = plain ? symbol.name.code : symbol.name.head;
    std::string subscript = plain ? "0" : symbol.name.subscript + ",0";
    std::string unit = symbol.unit;
    if (z->order > 0) {
      if (plain) subscript = head + ",0";
      const Quantity rate = rate_of(unit);
      head = rate.letter;
      unit = rate.unit;
      if (z->order == acceleration_order) std::tie(head, unit) = std::pair{"a", unit + "/s"};
    }
    return symbol_table_.constant(head, subscript, value, unit, "at the steady state");
  }

  Sym held_source(Sym given) {
    const Symbol& symbol = given.symbol();
    if (given->order != 0) return algebra_.zero;
    for (const auto& [part, source] : model_.sources) {
      if (source == given && network_.constant(part, "dc"))
        return symbol_table_.constant(symbol.name.code, "0", symbol_table_.constant_of(part, "dc"),
                                      symbol.unit, "its dc value");
    }
    if (solved_ && !symbol.definition) return algebra_.zero;
    return symbol_table_.constant(symbol.name.code, "0",
                                  symbol.definition ? at_rest(at_start(symbol.definition)) : Sym(),
                                  symbol.unit, "at t = 0");
  }

  /// Takes the side of a switch that the steady state is on.
  Sym decide(Sym e) {
    const Sym test = e.is(Function::Min) || e.is(Function::Max) ? e[0] - e[1] : e[0];

    // A side that only generic values would choose is left open.
    const double value = test.has(changing) ? std::nan("")
                         : lacks_values()   ? evaluate(test)
                                            : symbol_table_.generic_value(test);
    if (std::isnan(value) && e.is(Function::If) && contains(e, is_deviation)) {
      // The result must still be a sum of multiples of the deviations.
      const Sym taken = call(Function::If, test, algebra_.one, algebra_.zero);
      return taken * e[1] + (algebra_.one - taken) * e[2];
    }
    if (std::isnan(value)) return e;
    const bool moves = symbol_table_.holds_free(test) ||
                       std::ranges::any_of(moving_, [&](Sym each) { return holds(test, each); });
    if (moves && !std::exchange(warned_of_side_, true)) {
      diagnostics_.push_back(
          {Severity::Warning,
           "a switch, a limit or a corner is taken on the side that it is on at the model's own "
           "values",
           "the result holds only for values of the kept symbols that leave it there"});
    }
    switch (e->function) {
      case Function::Abs: return value < 0 ? -test : test;
      case Function::Min: return e[value < 0 ? 0 : 1];
      case Function::Max: return e[value < 0 ? 1 : 0];
      case Function::If: return e[value != 0 ? 1 : 2];
      default: return algebra_.number(Rational::of(symbol_table_.generic_value(e)));
    }
  }

  Sym at_rest(Sym e) {
    const std::function<Sym(Sym)> again = [&](Sym each) { return at_rest(each); };
    return rewrite(e, [&](Sym node) -> Sym {
      if (is_deviation(node) || node == algebra_.time) return node;
      if (!node.has(changing) && !node.is(Shape::Call) &&
          !contains(node, [](Sym each) { return each.is(Shape::Call); }))
        return node;
      if (node.is(Shape::Symbol) && varies(node)) return node;
      if (node.is(Shape::Symbol)) {
        if (node.has(bit(Nature::Given))) return held_source(node);
        const auto found = std::ranges::find(point_, node, &std::pair<Sym, Sym>::first);
        return found == point_.end() ? algebra_.zero : found->second;
      }
      if (node.is(Function::Integral)) return held_integral(node);
      if (is_filter(node) && !contains(node, is_deviation))
        return gain_of(node, algebra_.zero) * at_rest(node[0]);
      // Only the side that is taken need have a value.
      if (const Sym test = node.is(Function::If) ? at_rest(node[0]) : Sym();
          test && test.is(Shape::Number))
        return at_rest(node[test.is(0) ? 2 : 1]);
      if (!node.is(Shape::Call) || !(node.has(changing) || switches(node->function))) return {};
      const Sym held = rebuild(node, again);
      return held.is(Shape::Call) && switches(held->function) ? decide(held) : held;
    });
  }

  Sym held_integral(Sym e) {
    if (contains(e, is_deviation)) return integral(at_rest(e[0]));
    if (!e.has(unknowns)) return varies(e) ? e : algebra_.zero;
    throw InputError(
        "a law is not linear in an integral() of a signal, so it cannot be linearised in symbols",
        "let a capacitor or a mass do the integrating, and read that");
  }

  const Lagrangian& model_;
  std::vector<Diagnostic>& diagnostics_;
  SymbolTable& symbol_table_;
  Algebra& algebra_;
  const Network& network_;
  Values deviations_;
  std::vector<std::pair<Sym, Sym>> point_;
  std::vector<Sym> moving_;  // the symbols for steady values that move with the free ones
  bool warned_of_side_ = false;
  bool solved_ = false;  // whether the point was found with each source that has no value at zero
};

}  // namespace

Lagrangian linearise(const Lagrangian& model, SymbolTable& symbol_table, bool constant,
                     std::vector<Diagnostic>& diagnostics) {
  return Lineariser(model, symbol_table, diagnostics).run(constant);
}

}  // namespace galvo::symbolic
