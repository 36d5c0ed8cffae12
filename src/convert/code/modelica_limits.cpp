// A Modelica tool sorts the equations once, for all modes. So friction and contacts are imposed on
// accelerations, where sticking keeps the same states, and a valve on a parameter that
// runs along its curve.
#include "convert/code/modelica_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "convert/code/c_modes.hpp"
#include "convert/code/elimination.hpp"
#include "expr/derivative.hpp"

namespace galvo::conversion::code {
namespace {

constexpr double amplifier_gain = 1e8;  // between its rails
constexpr double slack_share = 1e-8;    // of the largest push
constexpr double creep_share = 1e-6;    // of its highest speed, below which it counts as at rest

class LimitWriter {
 public:
  LimitWriter(FlatModel& flat, const SortedEquations& sorted, Scopes& scopes,
              ModelicaFormulas& formulas, std::vector<Diagnostic>& notes)
      : flat_(flat), sorted_(sorted), scopes_(scopes), formulas_(formulas), notes_(notes) {}

  std::set<std::uint32_t> run() {
    for (const FlatLimit& limit : flat_.limits) {
      own_ = scopes_.of_part(limit.part);
      switch (limit.law.kind) {
        case LimitKind::Valve: add_valve(limit); break;
        case LimitKind::Saturation: add_rails(limit); break;
        case LimitKind::Friction: add_friction(limit); break;
        case LimitKind::Contact: add_contact(limit); break;
      }
    }
    if (!impacts_.empty()) scopes_[0].equations.push_back(impacts_ + "end when");
    return struck_;
  }

 private:
  [[nodiscard]] double size_of(Expr variable) const {
    return flat_.variables[variable.index()].size;
  }
  [[nodiscard]] Scope& scope() { return scopes_[own_]; }
  [[nodiscard]] std::string text(Expr e) { return formulas_.number(e, own_); }
  [[nodiscard]] std::string term(Expr e) {
    return e.op() <= Op::Symbol && !(e.is_constant() && e.value() < 0) ? text(e)
                                                                       : "(" + text(e) + ")";
  }

  /// A parameter of the class, to which the instance gives a power of ten.
  std::string scale(std::string_view wanted, double value, std::string_view meaning) {
    const std::string name = scope().names.claim(wanted);
    scope().parameters.push_back(fmt::format("parameter Real {} {}", name, string_text(meaning)));
    scope().modifiers.push_back(
        fmt::format("{} = {}", name,
                    number_text(std::pow(10, std::round(std::log10(value))), Language::Modelica)));
    return name;
  }

  std::string variable(std::string_view type, std::string_view wanted, std::string_view rest,
                       std::string_view meaning) {
    const std::string name = scope().names.claim(wanted);
    scope().variables.push_back(fmt::format("{} {}{} {}", type, name, rest, string_text(meaning)));
    return name;
  }

  void note(const FlatLimit& limit, const std::string& how) {
    notes_.push_back(
        flat_.about(limit.part, Severity::Note,
                    fmt::format("in Modelica, {} {}, so that its equations keep one form",
                                flat_.network.describe(limit.part), how),
                    "that is a parameter of its instance"));
  }

  [[noreturn]] void refuse(const FlatLimit& limit, const std::string& why, std::string help) const {
    flat_.refuse(
        limit.part,
        fmt::format("Modelica cannot follow {}, since {}", flat_.network.describe(limit.part), why),
        std::move(help));
  }

  void add_valve(const FlatLimit& limit) {
    const LimitLaw& law = limit.law;
    const std::string ratio = scale("impedance", valve_impedance(flat_, limit),
                                    "the usual size of what is across it, over that of its flow");
    const std::string leak = scale("leak", valve_leak, "the share of either that it lets by");
    const std::string s =
        variable("Real", "s", "", "the place on its curve: the flow where that is positive");
    const std::string open = variable("Boolean", "open", "", "whether it lets the flow through");
    scope().equations.push_back(fmt::format("{} = {} > 0", open, s));
    scope().equations.push_back(fmt::format("{} = {} * (if {} then 1 else {})",
                                            text(law.bounded - law.lower), s, open, leak));
    scope().equations.push_back(
        fmt::format("{} = {} * {} * (if {} then {} else 1)", text(law.push), ratio, s, open, leak));
    note(limit, fmt::format("leaks {:g} of its flow", valve_leak));
  }

  /// An amplifier that leaves one rail tries the other first, so that a trigger can leap.
  void add_rails(const FlatLimit& limit) {
    const LimitLaw& law = limit.law;
    const std::string gain = scale("gain", amplifier_gain, "between its limits");
    const std::string side =
        variable("Integer", "side", "(start = 0, fixed = true)",
                 "the limit that it is at, or 0; twice that while it tries one");
    const std::string excess =
        variable("Real", "excess", "", "the input that its output does not answer");
    const std::string output = text(law.bounded);
    std::string held;
    std::string reached;
    if (law.upper) {
      held += fmt::format("if pre({}) > 0 then {} - {} else", side, output, term(law.upper));
      reached += fmt::format("if {} > {} then 1 else", output, text(law.upper));
    }
    if (law.lower) {
      held += fmt::format("if pre({}) < 0 then {} - {} else", side, output, term(law.lower));
      reached += fmt::format("if {} < {} then -1 else", output, text(law.lower));
    }
    const std::string left =
        law.lower && law.upper
            ? fmt::format("(if abs(pre({0})) == 1 then -2 * pre({0}) else 0)", side)
            : "0";
    scope().equations.push_back(
        fmt::format("{} = {} - {} / {}", excess, text(law.push), output, gain));
    scope().equations.push_back(fmt::format("0 = {} {}", held, excess));
    scope().equations.push_back(
        fmt::format("{0} = if pre({0}) == 0 then ({1} 0) elseif {2} then {3} else sign(pre({0}))",
                    side, reached, pulls(side, excess, size_of(law.bounded)), left));
    note(limit, fmt::format("has a gain of {:g}", amplifier_gain));
  }

  /// The condition that a push of this size has the wrong sign for its side. Between the limits it
  /// is just zero, where a tool's comparison with zero would keep its last result.
  std::string pulls(const std::string& side, const std::string& push, double size) {
    const std::string slack =
        scale("slack", slack_share * size, "the least pull that frees it from a limit");
    return fmt::format("pre({0}) > 0 and {1} < -{2} or pre({0}) < 0 and {1} > {2}", side, push,
                       slack);
  }

  /// The speed in terms of the states. It must be a state or a sum of some, to have a rate.
  Expr speed_in_states(const FlatLimit& limit, Expr speed) {
    const Expr value = sorted_.resolved(speed);
    const auto read = symbols_of(value, uses(Kind::Unknown, Kind::UnknownRate));
    const auto is_algebraic = [&](Expr each) {
      return std::ranges::count(sorted_.algebraic, each) > 0;
    };
    if (read.empty() || std::ranges::any_of(read, is_algebraic))
      refuse(limit, "what it holds has no inertia of its own",
             "give the node a mass or an inertia, or export C or an FMU");
    return value;
  }

  void add_friction(const FlatLimit& limit) {
    const LimitLaw& law = limit.law;
    static_cast<void>(speed_in_states(limit, law.push));
    const std::string creep =
        scale("creep", creep_share * size_of(law.push), "a speed below which it may stick");
    const std::string side = variable("Integer", "side", "(start = 0, fixed = true)",
                                      "the way that it slips, or 0 while it sticks");
    const std::string rate = variable("Real", "acceleration", "", "the rate of its speed");
    const std::string v = text(law.push);
    const std::string f = text(law.bounded);
    scope().equations.push_back(fmt::format("{} = der({})", rate, v));
    scope().equations.push_back(
        fmt::format("0 = if pre({0}) == 0 then {1} else {2} - (if pre({0}) > 0 then {3} else {4})",
                    side, rate, f, text(law.upper), text(law.lower)));
    scope().equations.push_back(
        fmt::format("{0} = if {1} > {2} then 1 elseif {1} < -{2} then -1 elseif pre({0}) == 0 then "
                    "(if {3} > {4} then 1 elseif {3} < {5} then -1 else 0) "
                    "elseif pre({0}) > 0 then (if {1} <= 0 and {6} < 0 then 0 else 1) else (if {1} "
                    ">= 0 and {6} > 0 then 0 else -1)",
                    side, v, creep, f, text(law.upper), text(law.lower), rate));
  }

  /// The states whose rates depend on the force, directly or through the algebraic unknowns.
  std::vector<const SortedEquations::State*> pushed_states(const FlatLimit& limit, Expr force) {
    std::set<std::uint32_t> tied;
    const auto reads_tied = [&](Expr e) {
      return std::ranges::any_of(symbols_of(e, any_symbol),
                                 [&](Expr each) { return tied.contains(each.id()); });
    };
    const auto tie = [&](Expr e) {
      for (const Expr each : symbols_of(e, any_symbol)) {
        if (std::ranges::count(sorted_.algebraic, each) > 0) tied.insert(each.id());
      }
    };
    tie(force);
    for (std::size_t before = 0; std::exchange(before, tied.size()) != tied.size();) {
      for (const Expr residual : sorted_.residuals) {
        const auto sides = deciding_symbols(residual);
        if (reads_tied(residual) && !sides.contains(flat_.symbol(limit.side).id())) tie(residual);
      }
    }
    std::vector<const SortedEquations::State*> pushed;
    for (const auto& state : sorted_.states) {
      if (reads_tied(state.rate)) pushed.push_back(&state);
    }
    return pushed;
  }

  /// An impulse moves each state as the force does its rate.
  void add_impact(const FlatLimit& limit, const std::string& struck, const std::string& change) {
    const Expr speed = speed_in_states(limit, limit.speed);
    const Expr force = sorted_.resolved(limit.law.push);
    const auto pushed = pushed_states(limit, force);
    std::vector<Expr> shares;
    Expr total = flat_.pool.constant(0);
    for (const auto* state : pushed) {
      const bool alone = pushed.size() == 1;
      shares.push_back(alone                      ? flat_.pool.constant(1)
                       : force.op() == Op::Symbol ? partial(state->rate, force)
                                                  : force);
      total += partial(speed, flat_.symbol(state->variable)) * shares.back();
      const bool shared =
          !struck_.insert(state->variable).second && (!alone || coupled_.contains(state->variable));
      if (!alone) coupled_.insert(state->variable);
      if (shared)
        refuse(limit, "its impacts would also move another stop",
               "use an <end-stop>, or export C or an FMU");
    }
    if (!is_fixed(total) || flat_.folded(total).is(0) || !std::ranges::all_of(shares, is_fixed))
      refuse(limit, "its impacts would move several bodies by shares that vary",
             "use an <end-stop>, or export C or an FMU");
    const std::string path = scopes_.path(0, own_);
    impacts_ += fmt::format("{}when {}{} then\n", impacts_.empty() ? "" : "else", path, struck);
    for (std::size_t k = 0; k < pushed.size(); ++k) {
      const Expr share = shares[k] == total ? flat_.pool.constant(1) : shares[k] / total;
      impacts_ +=
          fmt::format("  reinit({0}, pre({0}) + {1}{2}{3});\n",
                      formulas_.name(flat_.symbol(pushed[k]->variable), 0),
                      share.is(1) ? "" : "(" + formulas_.number(share, 0) + ") * ", path, change);
    }
  }

  void add_contact(const FlatLimit& limit) {
    const LimitLaw& law = limit.law;
    const bool is_elastic = !law.restitution.is(0);
    const std::string least = !is_elastic ? ""
                                          : scale("least", last_bounce * size_of(limit.speed),
                                                  "the speed of the least rebound");
    const std::string side = variable("Integer", "side", "(start = 0, fixed = true)",
                                      "the limit that it rests on, or 0");
    const std::string struck = variable("Boolean", "struck", "(start = false, fixed = true)",
                                        "whether it is passing a limit");
    const std::string change =
        variable("Real", "change", "", "what an impact now would add to its speed");
    const std::string v = text(limit.speed);
    const std::string bounces =
        fmt::format("noEvent({} * abs({}) > {})", term(law.restitution), v, least);
    const std::string creep =
        scale("creep", creep_share * size_of(limit.speed), "the least speed of an impact");
    std::string passing;
    if (law.upper)
      passing = fmt::format("{} >= {} and {} > {}", text(law.bounded), text(law.upper), v, creep);
    if (law.lower)
      passing += fmt::format("{}{} <= {} and {} < -{}", law.upper ? " or " : "", text(law.bounded),
                             text(law.lower), v, creep);
    auto& equations = scope().equations;
    equations.push_back(
        fmt::format("0 = if pre({}) == 0 then {} else der({})", side, text(law.push), v));
    equations.push_back(fmt::format("{} = pre({}) == 0 and ({})", struck, side, passing));
    const std::string share =
        is_elastic ? fmt::format("(if {} then 1 + {} else 1) * ", bounces, term(law.restitution))
                   : "";
    const std::string stays = is_elastic ? fmt::format("if {} then 0 else", bounces) : "";
    equations.push_back(fmt::format("{} = -{}{}", change, share, v));
    equations.push_back(
        fmt::format("when {0} then\n  {1} = {2}if {3} > 0 then 1 else -1;\n"
                    "elsewhen {4} then\n  {1} = 0;\nend when",
                    struck, side, stays, v, pulls(side, text(law.push), size_of(law.push))));
    add_impact(limit, struck, change);
  }

  FlatModel& flat_;
  const SortedEquations& sorted_;
  Scopes& scopes_;
  ModelicaFormulas& formulas_;
  std::vector<Diagnostic>& notes_;
  std::size_t own_ = 0;  // the scope of the limit that is being written
  std::string impacts_;
  std::set<std::uint32_t> struck_;
  std::set<std::uint32_t> coupled_;  // those that an impact changes along with others
};

}  // namespace

std::set<std::uint32_t> write_limits(FlatModel& flat, const SortedEquations& sorted, Scopes& scopes,
                                     ModelicaFormulas& formulas, std::vector<Diagnostic>& notes) {
  return LimitWriter(flat, sorted, scopes, formulas, notes).run();
}

}  // namespace galvo::conversion::code
