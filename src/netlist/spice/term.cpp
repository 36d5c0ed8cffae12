#include "netlist/spice/term.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <map>

#include "base/limits.hpp"
#include "base/report.hpp"

namespace galvo::spice {
namespace {

using Rank = Term::Rank;

/// A new formula that is made of `parts`.
Term compound(std::string text, Rank rank, const std::vector<const Term*>& parts) {
  Term result = Term::atom(std::move(text));
  result.rank = rank;
  for (const Term* part : parts) {
    result.varies = result.varies || part->varies;
    result.complex = result.complex || part->complex;
    if (result.where.start == 0) result.where = part->where;
  }
  if (result.text.size() > limits::formula_bytes) {
    throw ParseError{result.where,
                     fmt::format("written out, the formula passes the limit of {} characters",
                                 limits::formula_bytes),
                     "give a part of it a node of its own, with a B source"};
  }
  return result;
}

std::string within(const Term& term, Rank least) {
  return term.rank < least ? "(" + term.text + ")" : term.text;
}

template <class Compute>
Term infix(const Term& a, std::string_view sign, const Term& b, Rank rank, const Compute& compute) {
  if (a.number && b.number && std::isfinite(compute(*a.number, *b.number))) {
    Term folded = Term(compute(*a.number, *b.number)).at(a.where.start != 0 ? a.where : b.where);
    if (rank == Rank::Truth) folded.rank = rank;
    return folded;
  }
  const auto tighter = static_cast<Rank>(static_cast<int>(rank) + 1);
  const bool chains = rank == Rank::Sum || rank == Rank::Product;
  return compound(
      fmt::format("{} {} {}", within(a, chains ? rank : tighter), sign, within(b, tighter)), rank,
      {&a, &b});
}

}  // namespace

Term::Term(double value)
    : text(fmt::format("{}", value + 0.0)),
      rank(value < 0 ? Rank::Sign : Rank::Atom),
      number(value) {}

Term Term::atom(std::string text, bool varies) {
  Term result;
  result.text = std::move(text);
  result.number.reset();
  result.varies = varies;
  return result;
}

Term Term::frequency() {
  Term result = atom("s", true);
  result.complex = true;
  return result;
}

Term Term::at(Span place) const {
  Term result = *this;
  result.where = place;
  return result;
}

Term operator+(const Term& a, const Term& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  return infix(a, "+", b, Rank::Sum, std::plus());
}

Term operator-(const Term& a, const Term& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? -b : a;
  return infix(a, "-", b, Rank::Sum, std::minus());
}

Term operator*(const Term& a, const Term& b) {
  if (a.is(0) || b.is(1)) return a;
  if (b.is(0) || a.is(1)) return b;
  return infix(a, "*", b, Rank::Product, std::multiplies());
}

Term operator/(const Term& a, const Term& b) {
  return b.is(1) || (a.is(0) && !b.is(0)) ? a : infix(a, "/", b, Rank::Product, std::divides());
}

Term operator-(const Term& a) {
  if (a.number) return Term(-*a.number).at(a.where);
  return compound("-" + within(a, Rank::Power), Rank::Sign, {&a});
}

Term raised(const Term& base, const Term& exponent) {
  if (exponent.is(0) || exponent.is(1)) return exponent.is(0) ? 1 : base;
  return infix(base, "^", exponent, Rank::Power, [](double x, double y) { return std::pow(x, y); });
}

Term relate(const Term& a, std::string_view sign, const Term& b) {
  const bool logical = sign == "and" || sign == "or";
  if (logical && a.number) return a.is(0) == (sign == "or") ? b : a;
  if (logical && b.number) return relate(b, sign, a);
  return infix(a, sign, b, Rank::Truth, [&](double x, double y) {
    const char relation = x < y ? '<' : x > y ? '>' : '=';
    const bool listed = sign.find(relation) != std::string_view::npos;
    return listed != (sign == "!=") ? 1.0 : 0.0;
  });
}

Term truth(const Term& test, std::string_view sign, double level) {
  return test.rank == Rank::Truth ? test : relate(test, sign, level);
}

Term call(std::string_view function, const std::vector<Term>& arguments) {
  using Fold = double (*)(double, double);
  static const std::map<std::string_view, Fold> folds = {
      {"abs", [](double x, double) { return std::abs(x); }},
      {"exp", [](double x, double) { return std::exp(x); }},
      {"floor", [](double x, double) { return std::floor(x); }},
      {"log", [](double x, double) { return std::log(x); }},
      {"sqrt", [](double x, double) { return std::sqrt(x); }},
      {"max", [](double x, double y) { return std::max(x, y); }},
      {"min", [](double x, double y) { return std::min(x, y); }}};
  const auto fold = folds.find(function);
  const auto first = arguments.front().number;
  const auto last = arguments.back().number;
  const std::size_t takes = function == "min" || function == "max" ? 2 : 1;
  if (fold != folds.end() && arguments.size() == takes && first && last) {
    const double value = fold->second(first.value_or(0), last.value_or(0));
    if (std::isfinite(value)) return Term(value).at(arguments.front().where);
  }
  std::string text(function);
  std::vector<const Term*> parts;
  for (const Term& argument : arguments) {
    text += parts.empty() ? "(" : ", ";
    text += argument.text;
    parts.push_back(&argument);
  }
  return compound(text + ")", Rank::Atom, parts);
}

Term choose(const Term& test, const Term& yes, const Term& no) {
  if (test.number) return test.is(0) ? no : yes;
  return call("if", {test, yes, no});
}

Term clamp(const Term& x, const Term& low, const Term& high) {
  return call("min", {call("max", {x, low}), high});
}

}  // namespace galvo::spice
