#include "convert/spice/formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>

#include "convert/spice/surface_pieces.hpp"
#include "convert/spice/waveform.hpp"
#include "expr/derivative.hpp"
#include "expr/functions.hpp"
#include "expr/rewrite.hpp"

namespace galvo::conversion {
namespace {

/// The area under a law that reads other signals too, by Gauss's rule of 20 points.
Expr by_quadrature(Expr law, Expr upper) {
  using Rule = boost::math::quadrature::gauss<double, 20>;
  Expr sum = upper.pool().constant(0);
  for (std::size_t k = 0; k < Rule::abscissa().size(); ++k) {
    for (const double side : {-1.0, 1.0})
      sum += Rule::weights()[k] / 2 * at(law, (1 + side * Rule::abscissa()[k]) / 2 * upper);
  }
  return upper * sum;
}

using Type = Signal::Type;

/// A longer formula gets a node, so that one which is used again and again is written once.
constexpr std::size_t longest_formula = 2000;

/// In ohms, across the farad of an integral, so that an operating point exists.
constexpr double leak = 1e15;

std::string voltage_at(const std::string& node) { return fmt::format("v({})", node); }

}  // namespace

/// An operating point holds a waveform still, so only a constant term of the rate counts there.
Expr SpiceFormulas::rate_in_time(Expr e) {
  const Expr rate =
      substitute(partial_in_time(e), uses(Kind::Clock), [&](Expr) { return laws_.number(1); });
  const Expr first = substitute(rate, uses(Kind::Time), [&](Expr) { return laws_.number(0); });
  if (!is_fixed(first)) return rate;
  const Expr excess = first - LinearForm(rate).offset;
  const double size = laws_.folded(excess).value();
  return size == 0 || !std::isfinite(size) ? rate : rate - excess * at_rest();
}

Expr SpiceFormulas::stimulus(std::string_view stem, std::string_view meaning,
                             const std::string& values) {
  const std::string node = sheet_.node(stem);
  helpers.push_back(Sheet::comment(fmt::format("{} is {}", node, meaning)));
  helpers.push_back({sheet_.element('V', node), node, "0", values + " PWL(0 0 1 0)"});
  const Expr input = laws_.silent_input();
  texts_[input.id()] = {voltage_at(node), 2};
  return input;
}

Expr SpiceFormulas::at_rest() {
  if (!at_rest_) at_rest_ = stimulus("at_rest", "1 in an operating point, and 0 in a run", "DC 1");
  return at_rest_;
}

void SpiceFormulas::find_rests() {
  std::vector<Expr> values;
  auto nodes = integrals;
  nodes.insert(nodes.end(), guessed.begin(), guessed.end());
  values.reserve(nodes.size());
  for (const auto& each : nodes) values.push_back(each.second);
  const auto steady = laws_.at_rest(values);
  for (std::size_t k = 0; k < steady.size(); ++k) {
    const std::optional<double> found = steady[k];
    if (!found) continue;
    const std::string& node = nodes[k].first;
    const double value = resting[node] = *found;
    if (value == 0 || k >= integrals.size()) continue;
    helpers.push_back(Sheet::comment("where " + node + " comes to rest, if nothing else holds it"));
    helpers.push_back(
        {sheet_.element('I', node + "_rest"), "0", node, "DC " + spice_number(value / leak)});
  }
}

Expr SpiceFormulas::resolved(Expr e) {
  return Rewriter(uses(Kind::Input) | calculus, [&](Expr x) -> Expr {
    if (is_calculus(x.op()) && x.op() != Op::Der) return x;  // it must stay the same as the model's
    if (x.op() == Op::Der && !x[0].has(uses(Kind::Input) | switching | calculus))
      return rate_in_time(x[0]);
    if (x.op() == Op::Der) {
      const Expr rate = x[0].is(Kind::Input) ? laws_.rate(laws_.signal(x[0])) : Expr();
      return rate ? resolved(rate) : x;
    }
    if (!x.is(Kind::Input)) return {};
    const Signal read = laws_.signal(x);
    const auto known = definitions_.find(x.id());
    const Expr value = known != definitions_.end() ? known->second
                       : read.type == Type::AcrossIntegral
                           ? (displacement ? displacement(read.a, read.b) : Expr())
                           : laws_.definition(read);
    return value ? resolved(value) : x;
  })(e);
}

std::string SpiceFormulas::text(Expr e) { return printed(resolved(e)).text; }

std::string SpiceFormulas::within(Expr e, int rank) {
  const Text& known = printed(e);
  return known.rank < rank ? "(" + known.text + ")" : known.text;
}

const SpiceFormulas::Text& SpiceFormulas::printed(Expr e) {
  if (const auto known = texts_.find(e.id()); known != texts_.end()) return known->second;
  const Sum parts(e);
  Text result = parts.multiple_of(e) == 1 ? operation(e) : sum(parts);
  if (result.text.size() > longest_formula && !is_fixed(e)) {
    const std::string node = sheet_.node("term");
    helpers.push_back(Sheet::comment(node + " is a part of a long formula"));
    helpers.push_back({sheet_.element('B', node), node, "0", "V=" + result.text});
    result = {voltage_at(node), 2};
  }
  return texts_.insert_or_assign(e.id(), std::move(result)).first->second;
}

SpiceFormulas::Text SpiceFormulas::sum(const Sum& parts) {
  std::string text;
  const auto add = [&](double factor, const std::string& term) {
    if (!text.empty() || factor < 0) text += factor > 0 ? " + " : text.empty() ? "-" : " - ";
    if (std::abs(factor) != 1 || term.empty()) text += spice_number(std::abs(factor));
    if (std::abs(factor) != 1 && !term.empty()) text += '*';
    text += term;
  };
  for (const auto& [term, factor] : parts.terms) add(factor, within(term, 1));
  if (parts.offset != 0 || text.empty()) add(parts.offset, "");
  const bool single = parts.terms.size() + (parts.offset != 0 ? 1 : 0) <= 1 && text.front() != '-';
  return {text, !single ? 0 : parts.terms.empty() ? 2 : 1};
}

/// The dialects differ on a negative base, so none is written.
SpiceFormulas::Text SpiceFormulas::power(Expr base, Expr exponent) {
  const std::string factor = within(base, 2);
  if (exponent.is(2)) return {fmt::format("{0}*{0}", factor), 1};
  if (exponent.is(3)) return {fmt::format("{0}*{0}*{0}", factor), 1};
  if (exponent.is_constant() && exponent.value() < 0)
    return {"1/" + within(pow(base, -exponent.value()), 2), 1};
  if (exponent.is_constant() && std::fmod(exponent.value(), 2) == 1)
    return {factor + "*" + within(pow(base, exponent.value() - 1), 1), 1};
  return {fmt::format("pow(abs({}), {})", printed(base).text, printed(exponent).text), 2};
}

std::string SpiceFormulas::test(Expr condition) {
  const Op op = condition.op();
  if (is_timed(condition) || (op != Op::Step && op != Op::Positive))
    return fmt::format("({} > 0.5)", printed(condition).text);
  return fmt::format("({} {} 0)", printed(condition[0]).text, op == Op::Step ? ">=" : ">");
}

SpiceFormulas::Text SpiceFormulas::operation(Expr e) {
  static const auto functions = [] {
    std::map<Op, std::string_view> names = {{Op::Sqrt, "sqrt"},   {Op::Abs, "abs"},
                                            {Op::Min, "min"},     {Op::Max, "max"},
                                            {Op::Floor, "floor"}, {Op::Ceil, "ceil"}};
    for (const Elementary& each : elementary_functions()) {
      if (!each.name.empty()) names.emplace(each.op, each.spice_name);
    }
    return names;
  }();
  const auto of = [&](int k) { return printed(e[k]).text; };
  if (const auto function = functions.find(e.op()); function != functions.end()) {
    const std::string first = of(0);
    return {
        fmt::format("{}({}{})", function->second, first, arity(e.op()) == 2 ? ", " + of(1) : ""),
        2};
  }
  if (is_timed(e)) return {held(e, "wave", "a waveform"), 2};
  const Expr zero = laws_.number(0);
  switch (e.op()) {
    case Op::Symbol:
      if (e.is(Kind::Parameter)) return {parameters[e.index()], 2};
      return {e.is(Kind::Time) ? "time" : signal(e), 2};
    case Op::Mul:
    case Op::Div: {
      const std::string first = within(e[0], 1);
      return {e.op() == Op::Mul ? first + "*" + within(e[1], 1) : first + "/" + within(e[1], 2), 1};
    }
    case Op::Pow: return power(e[0], e[1]);
    case Op::OddPow: return {fmt::format("sgn({0})*pow(abs({0}), {1})", of(0), of(1)), 1};
    case Op::Atan2:
      return printed(2 * apply(Op::Atan, e[0] / (sqrt(square(e[0]) + square(e[1])) + e[1])));
    case Op::ExpRamp: return printed(apply(Op::ExpRampSlope, e[0]) + apply(Op::Max, e[0], zero));
    case Op::ExpRampSlope: return printed(apply(Op::Exp, apply(Op::Min, e[0], zero)));
    case Op::Negative: return printed(apply(Op::Positive, -e[0]));
    case Op::Step:
    case Op::Positive: return {fmt::format("({} ? 1 : 0)", test(e)), 2};
    case Op::Select: {
      const std::string condition = test(e[0]);
      const std::string yes = within(e[1], 2);
      return {fmt::format("({} ? {} : {})", condition, yes, within(e[2], 2)), 2};
    }
    case Op::Curve:
    case Op::CurveSlope: return {table(e), 2};
    case Op::Der: return {derivative(e[0]), 2};
    case Op::Integral: return {integral(e, e[0]), 2};
    case Op::Round: return printed(apply(Op::Floor, e[0] + 0.5));
    case Op::Delayed: return {delay(e), 2};
    case Op::Laplace: return filter(e);
    case Op::Surface: return {surface(e, {}), 2};
    case Op::Area:
      if (e[0].op() == Op::Surface && e[0][1].is(Kind::Dummy) && !e[0][2].has(uses(Kind::Dummy)))
        return {surface(e[0], e[1]), 2};
      if (e[0].has(uses(Kind::Input))) return printed(by_quadrature(e[0], e[1]));
      return {integral(e, at(e[0], e[1]) * apply(Op::Der, e[1])), 2};
    default: throw std::logic_error("an operation has no form in SPICE");
  }
}

std::string SpiceFormulas::surface(Expr e, Expr upper) {
  const SurfaceCode code(e[0].value());
  // Each is written many times, so it gets a node unless it is one.
  const auto argument = [&](Expr x) -> SurfaceArgument {
    if (x.is_constant()) return {"", x.value()};
    const Text& known = printed(x);
    return {known.rank == 2 && known.text.size() < 40 ? known.text
                                                      : held(x, "argument", "that of a table")};
  };
  return surface_pieces(*network_.curves[code.curve].surface, code.orders, static_cast<bool>(upper),
                        {argument(upper ? upper : e[1]), argument(e[2])});
}

std::string SpiceFormulas::table(Expr e) {
  const Curve curve = curve_of(e, network_.curves);
  if (curve.period > 0) {
    throw InputError("SPICE has no cycle() of anything but the time",
                     "write out as many cycles as the run needs with pwl()");
  }
  const double span = static_cast<double>(curve.x.back() - curve.x.front());
  const double margin = span > 0 ? span : std::max(std::abs(static_cast<double>(curve.x[0])), 1.0);
  // SPICE goes straight on beyond the ends, so those are made level.
  auto points = softened(curve, curve.x.front() - margin, curve.x.back(), 1e-7 * margin);
  points.insert(points.end(), {static_cast<double>(curve.x.back() + margin), points.back()});
  std::string text = "pwl(" + printed(e[1]).text;
  for (const double value : points) text += ", " + spice_number(value);
  return text + ")";
}

std::string SpiceFormulas::node_name(NodeId node, NodeId partner) const {
  const bool electrical = is_native(network_.domains[partner]);
  return node == ground && electrical ? electrical_ground : nodes_[node];
}

std::string SpiceFormulas::ammeter(Signal signal) {
  std::string& name = ammeters[{signal.a, signal.b}];
  if (!name.empty()) return name;
  std::string stem = fmt::format("i_{}", network_.part_names[signal.a]);
  if (signal.b != absent && signal.b > 0) stem += fmt::format("_{}", signal.b + 1);
  return name = signal.b == absent ? sheet_.node(stem) : sheet_.element('V', stem);
}

std::string SpiceFormulas::signal(Expr input) {
  if (const Laws::Gap* const gap = laws_.gap(input)) return tracked(input, *gap);
  if (const auto given = imposed_.find(input.id()); given != imposed_.end()) {
    // The node starts at zero, which is a solver's first guess for it.
    const double start = laws_.at_start({input}).front();
    std::string moved =
        held(given->second - start, "moved", "how far a source has gone since t = 0");
    if (start == 0) return moved;
    return fmt::format("({} {} {})", moved, start < 0 ? '-' : '+', spice_number(std::abs(start)));
  }
  const Signal read = laws_.signal(input);
  if (read.type == Type::Named) return named_signal(input);
  if (read.type == Type::Through && read.b != absent && guesses) return copy_of_current(input);
  if (read.type == Type::Through)
    return fmt::format("{}({})", read.b == absent ? 'v' : 'i', ammeter(read));
  if (read.type != Type::Across) return integral(input, laws_.rate(read));
  const std::string second = node_name(read.b, read.a);
  return fmt::format("v({}{})", node_name(read.a, read.b), second == "0" ? "" : "," + second);
}

/// The same current through one ohm.
std::string SpiceFormulas::copy_of_current(Expr input) {
  const std::string meter = ammeter(laws_.signal(input));
  const std::string node = sheet_.node(meter.substr(1) + "_copy");
  helpers.push_back(
      Sheet::comment(fmt::format("{} is i({}), which .nodeset cannot name", node, meter)));
  helpers.push_back({sheet_.element('F', node), "0", node, meter + " 1"});
  helpers.push_back({sheet_.element('R', node), node, "0", "1"});
  guessed.emplace_back(node, input);
  return voltage_at(node);
}

std::string SpiceFormulas::held(Expr value, std::string_view stem, std::string_view meaning) {
  const std::string node = sheet_.node(stem);
  Sheet::Card card = source(true, value, node);
  helpers.push_back(Sheet::comment(fmt::format("{} is {}", node, meaning)));
  helpers.push_back({card.name, node, "0", card.rest});
  return voltage_at(node);
}

/// A current into one farad.
std::string SpiceFormulas::integral(Expr value, Expr rate) {
  std::string stem = "integral";
  std::string meaning = "an integral over time";
  if (value.is(Kind::Input)) {
    const auto [type, a, b] = laws_.signal(value);
    if (type == Type::AcrossIntegral) {
      const auto what = quantity(network_.domains[a == ground ? b : a], Variable::AcrossIntegral);
      stem = fmt::format("{}_{}{}", what.symbol, nodes_[a], b == ground ? "" : "_" + nodes_[b]);
      meaning =
          fmt::format("the {} of {} from {}, in {}", what.name, nodes_[a], nodes_[b], what.unit);
    } else if (type <= Type::Linkage) {
      const auto what =
          quantity(network_.signature(a).ports[b].domain,
                   type == Type::Linkage ? Variable::AcrossIntegral : Variable::ThroughIntegral);
      stem = fmt::format("{}_of_{}", what.symbol, network_.part_names[a]);
      meaning = fmt::format("the {} of {}, in {}", what.name, network_.describe(a), what.unit);
    }
  }
  const std::string node = sheet_.node(stem);
  texts_[value.id()] = {voltage_at(node), 2};  // its rate may read it
  const Sheet::Card feed = source(false, rate, node);
  helpers.push_back(Sheet::comment(fmt::format("{} is {}", node, meaning)));
  helpers.push_back({feed.name, "0", node, feed.rest});
  helpers.push_back({sheet_.element('C', node), node, "0", "1", value});
  helpers.push_back({sheet_.element('R', node), node, "0", fmt::format("{:g}", leak)});
  integrals.emplace_back(node, value);
  return voltage_at(node);
}

/// The current that a voltage drives through one farad.
std::string SpiceFormulas::derivative(Expr value) {
  const std::string node = sheet_.node("differentiated");
  const std::string inner = sheet_.node(node + "_c");
  const std::string meter = sheet_.element('V', "rate");
  const Sheet::Card drive = source(true, value, node);
  helpers.push_back(Sheet::comment(fmt::format("i({}) is the rate of {}", meter, node)));
  helpers.push_back({drive.name, node, "0", drive.rest});
  helpers.push_back({sheet_.element('C', node), node, inner, "1", value});
  helpers.push_back({meter, inner, "0", "DC 0"});
  return fmt::format("i({})", meter);
}

}  // namespace galvo::conversion
