// The functions of ngspice, LTspice and PSpice.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "netlist/spice/cards.hpp"
#include "netlist/spice/formula.hpp"

namespace galvo::spice {
namespace {

using Terms = const std::vector<Term>&;

struct Builtin {
  std::size_t least;
  std::size_t most;
  Term (*make)(Terms) = nullptr;  // null if the dialects differ
};

constexpr std::size_t many = 1'000'000'000;

Term root(const Term& x) { return call("sqrt", {x}); }

/// The dialects agree unless the base is negative. If it may be and the dialect is not known, `pow`
/// looks into that.
Term power(Excerpt name, const Term& base, const Term& exponent, Dialect dialect) {
  const bool even = std::fmod(exponent.number.value_or(1), 2) == 0;
  if (even || base.number >= 0 || base.complex) return raised(base, exponent);
  // In a constant, ngspice's pow() is that of C.
  const bool of_c = dialect == Dialect::Ngspice && is(name, "pow") && !base.varies;
  if (dialect == Dialect::Unknown) return call("pow", {base, exponent});
  if (dialect != Dialect::Ltspice && !of_c) return raised(magnitude(base), exponent);
  const Term whole = exponent.varies ? 0 : relate(exponent, "==", call("floor", {exponent}));
  return raised(choose(whole, base, call("max", {base, 0})), exponent);
}

Term signed_power(Terms x) { return call("sign", {x[0]}) * raised(magnitude(x[0]), x[1]); }

Term pwr(Excerpt name, Terms x, Vocabulary& names) {
  if (x[0].complex) return raised(x[0], x[1]);
  const bool of_ngspice = names.on_b_card() || (names.dialect() == Dialect::Ngspice && x[0].varies);
  const bool keeps_sign = of_ngspice && !names.from_ltspice();
  const bool may_be_negative =
      x[0].number < 0 && (x[0].number || x[0].varies) && !x[0].text.starts_with("abs(");
  if (may_be_negative && names.dialect() == Dialect::Unknown) {
    names.report().warning(
        name.span(),
        keeps_sign
            ? "for a negative x, pwr(x, y) is negative here and in ngspice, but not in LTspice"
            : "for a negative x, pwr(x, y) is positive here and in PSpice, but not in ngspice",
        "write pwr(abs(x), y), or pwrs(x, y) to keep the sign");
  }
  return keeps_sign ? signed_power(x) : raised(magnitude(x[0]), x[1]);
}

/// With no start, an operating point gives it the value that makes its argument zero, as LTspice
/// does. PSpice's `sdt` starts at zero.
Term integral(Excerpt name, Terms x, Vocabulary& names) {
  if (x.size() == 1 && (is(name, "idt") || names.from_ltspice())) return call("integral", x);
  if (x.size() == 1) return names.held_integral(x[0], 0);
  if (!x[1].varies) return names.held_integral(x[0], x[1]);
  throw ParseError{name.span(), "the start of this integral changes, but a constant is needed",
                   "use only numbers and parameters in its second argument"};
}

/// A half goes to the even neighbour.
Term nearest_integer(Terms x) {
  const Term tie = relate(x[0] - call("floor", x), "==", 0.5);
  return choose(tie, 2 * call("round", {x[0] / 2}), call("round", x));
}

Term limit(Terms x) { return clamp(x[0], call("min", {x[1], x[2]}), call("max", {x[1], x[2]})); }

Term table(Terms x) { return look_up(x[0], {x.begin() + 1, x.end()}, x[0].where); }

/// Unlike a table, this goes straight on beyond its ends.
Term line(Terms x) {
  const std::size_t n = x.size();
  const auto slope = [&](std::size_t k) { return (x[k + 3] - x[k + 1]) / (x[k + 2] - x[k]); };
  const Term inside = table(x);
  return inside + slope(1) * call("min", {x[0] - x[1], 0}) +
         slope(n - 4) * call("max", {x[0] - x[n - 2], 0});
}

/// The one formula would cancel for a negative argument.
Term area_sine(Terms x) {
  const Term arm = root(raised(x[0], 2) + 1);
  return choose(relate(x[0], "<", -1), -logarithm(arm - x[0]), logarithm(arm + x[0]));
}

/// A third argument is the longest that the delay may be.
Term delay(Terms x) {
  return call("delayed", {x[0], x.size() == 3 ? call("min", {x[1], x[2]}) : x[1]});
}

/// Micro-Cap's exponential, which goes straight on beyond a limit.
Term limited_exponential(Terms x) {
  return call("exp", {call("min", x)}) * (1 + call("max", {x[0] - x[1], 0}));
}

Term unit_step(Terms x) { return relate(x[0], ">", 0); }

const std::map<std::string_view, Builtin>& builtins() {
  static const std::map<std::string_view, Builtin> all = {
      {"**", {2, 2}},
      {"^", {2, 2}},
      {"pow", {2, 2}},
      {"pwr", {2, 2}},
      {"pwrs", {2, 2, signed_power}},
      {"nint", {1, 1, nearest_integer}},
      {"par", {1, 1, [](Terms x) { return x[0]; }}},
      {"sqr", {1, 1, [](Terms x) { return raised(x[0], 2); }}},
      {"hypot", {2, 2, [](Terms x) { return root(raised(x[0], 2) + raised(x[1], 2)); }}},
      {"expl", {2, 2, limited_exponential}},
      {"asinh", {1, 1, area_sine}},
      {"acosh", {1, 1, [](Terms x) { return logarithm(x[0] + root(raised(x[0], 2) - 1)); }}},
      {"atanh", {1, 1, [](Terms x) { return logarithm((1 + x[0]) / (1 - x[0])) / 2; }}},
      {"int", {1, 1, [](Terms x) { return call("sign", x) * call("floor", {magnitude(x[0])}); }}},
      {"fmod",
       {2, 2,
        [](Terms x) {
          return call("sign", {x[0]}) * call("mod", {magnitude(x[0]), magnitude(x[1])});
        }}},
      {"delay", {2, 3, delay}},
      {"absdelay", {2, 3, delay}},
      {"u", {1, 1, unit_step}},
      {"stp", {1, 1, unit_step}},
      {"u2", {1, 1, [](Terms x) { return clamp(x[0], 0, 1); }}},
      {"uramp", {1, 1, [](Terms x) { return call("max", {x[0], 0}); }}},
      {"eq0", {1, 1, [](Terms x) { return relate(x[0], "==", 0); }}},
      {"ne0", {1, 1, [](Terms x) { return relate(x[0], "!=", 0); }}},
      {"gt0", {1, 1, [](Terms x) { return relate(x[0], ">", 0); }}},
      {"ge0", {1, 1, [](Terms x) { return relate(x[0], ">=", 0); }}},
      {"lt0", {1, 1, [](Terms x) { return relate(x[0], "<", 0); }}},
      {"le0", {1, 1, [](Terms x) { return relate(x[0], "<=", 0); }}},
      {"buf", {1, 1, [](Terms x) { return relate(x[0], ">", 0.5); }}},
      {"inv", {1, 1, [](Terms x) { return relate(x[0], "<=", 0.5); }}},
      {"if", {3, 3, [](Terms x) { return choose(truth(x[0], ">", 0.5), x[1], x[2]); }}},
      {"ternary_fcn", {3, 3, [](Terms x) { return choose(truth(x[0]), x[1], x[2]); }}},
      {"limit", {3, 3, limit}},
      {"table", {3, many, table}},
      {"tbl", {3, many, table}},
      {"pwl", {5, many, line}},
      {"sdt", {1, 2}},
      {"idt", {1, 2}}};
  return all;
}

/// Nothing unless it is one of the random functions of LTspice, ngspice and Xyce.
std::optional<Term> random_value(Excerpt name, Terms x, Vocabulary& names) {
  if (!is_one_of(name, "mc flat gauss agauss unif aunif rand random white") &&
      !(is(name, "limit") && x.size() == 2))
    return std::nullopt;
  if (is_one_of(name, "random white") || (is(name, "rand") && !x.empty()) ||
      std::ranges::any_of(x, &Term::varies)) {
    throw ParseError{
        name.span(),
        fmt::format("{}() would change at random during a run, which is not supported", name.text),
        "for noise, use 'galvo noise', or put samples in a PWL file"};
  }
  const Term draw = names.draw(name.span(), is_one_of(name, "gauss agauss"));
  if (is(name, "rand")) return (draw + 1) / 2;
  if (x.size() == 1 && is_one_of(name, "flat gauss")) return x[0] * draw;
  if (x.size() == 2 && is(name, "limit")) return x[0] + x[1] * call("sign", {draw});
  const bool counts_deviations = x.size() == 3 && is_one_of(name, "gauss agauss");
  if ((x.size() != 2 && !counts_deviations) || is(name, "flat")) {
    throw ParseError{name.span(), fmt::format("{}() cannot take {} arguments", name.text, x.size()),
                     "docs/spice.md lists the functions"};
  }
  const Term shift = x[1] * draw / (counts_deviations ? x[2] : 1);
  return is_one_of(name, "agauss aunif") ? x[0] + shift : x[0] * (1 + shift);
}

/// The netlist language's name for a function that it has too.
std::string same_function(Excerpt name) {
  static const std::map<std::string, std::string> renamed = {
      {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"sgn", "sign"},
      {"ddt", "der"},     {"ln", "log"},      {"fabs", "abs"}};
  std::string lower = to_lower(name.text);
  if (const auto found = renamed.find(lower); found != renamed.end()) return found->second;
  const bool same = is_one_of(name,
                              "sin cos tan asin acos atan atan2 sinh cosh tanh exp log log10 sqrt "
                              "abs sign min max floor ceil round");
  return same ? lower : "";
}

}  // namespace

Term look_up(const Term& x, std::vector<Term> points, Span where) {
  if (points.empty() || points.size() % 2 != 0)
    throw ParseError{where, "the points of a table must come in pairs",
                     "write x1, y1, x2, y2, ..."};
  if (const auto last = points[points.size() - 2].number; last && last < points.front().number) {
    std::ranges::reverse(points);
    for (std::size_t k = 0; k < points.size(); k += 2) std::swap(points[k], points[k + 1]);
  }
  points.insert(points.begin(), x);
  return call("pwl", points);
}

Term apply_function(Excerpt name, const std::vector<Term>& arguments, Vocabulary& names) {
  if (const auto same = same_function(name); !same.empty() && !arguments.empty())
    return call(same, arguments);
  if (auto drawn = random_value(name, arguments, names)) return *drawn;
  if (is_one_of(name, "spice_pulse spice_sin spice_exp spice_sffm"))
    return names.waveform(name.sub(name.text.substr(name.text.find('_') + 1)), arguments);
  const auto found = builtins().find(to_lower(name.text));
  if (found == builtins().end()) {
    throw ParseError{name.span(), "there is no function " + quote(name.text),
                     "define it with .func; docs/spice.md lists those that are built in"};
  }
  const auto [least, most, make] = found->second;
  if (arguments.size() < least || arguments.size() > most) {
    throw ParseError{name.span(),
                     fmt::format("{}() cannot take {} arguments", name.text, arguments.size()),
                     "docs/spice.md lists the functions"};
  }
  if (make != nullptr) return make(arguments);
  if (is(name, "pwr")) return pwr(name, arguments, names);
  if (is_one_of(name, "idt sdt")) return integral(name, arguments, names);
  return power(name, arguments[0], arguments[1], names.dialect());
}

}  // namespace galvo::spice
