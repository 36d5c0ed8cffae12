// Functions, conditions, and what is only for showing.

#include <fmt/format.h>

#include <algorithm>

#include "symbolic/functions.hpp"
#include "symbolic/print/printer.hpp"

namespace galvo::render {
namespace {

using namespace symbolic;
using enum Function;

std::string python_name(Function function) {
  const std::string name(name_of(function));
  if (function == Ceil) return "sp.ceiling";
  if (function == Round || function >= Delayed) return "sp.Function('" + name + "')";
  const bool capital = function == Abs || function == Min || function == Max;
  return "sp." + (capital ? static_cast<char>(name[0] - 'a' + 'A') + name.substr(1) : name);
}

std::string latex_name(Function function) {
  const std::string name(name_of(function));
  if (function >= Asin && function <= Atan) return "\\arc" + name.substr(1);
  if (function == Log) return "\\ln";
  if (function == Sign) return "\\operatorname{sgn}";
  return function < Log || function == Min || function == Max ? "\\" + name
                                                              : "\\operatorname{" + name + "}";
}

}  // namespace

std::string Printer::arguments(std::span<const Sym> operands) {
  std::string text;
  for (const Sym operand : operands)
    text += (text.empty() ? "" : fmt::format(",{} ", break_mark)) + write(operand).text;
  return bracket(text);
}

Printer::Piece Printer::call(Sym e, int exponent) {
  const Function function = e->function;
  if (function >= Sin && function <= Tanh) return plain_call(e, exponent);
  const bool filter = function == Delayed || function == Laplace;
  Piece piece;
  if (function >= Series) {
    piece = display(e);
  } else if (function >= Area && !filter) {
    piece = calculus(e);
  } else if (function >= Wave && !filter) {
    piece = waveform(e);
  } else if (function == If || function == Positive) {
    piece = choice(e);
  } else if (function == Power) {
    const Piece above = write(e[1]);
    piece = {
        raised(within(write(e[0]), Bond::Atom), latex() ? above.text : within(above, Bond::Atom)),
        Bond::Power};
  } else if (function == Sqrt && typeset()) {
    const Piece inner = write(e[0]);
    piece = {latex()
                 ? "\\sqrt{" + unbroken(inner.text) + "}"
                 : "√" + (e[0].is(Shape::Call) ? bracket(inner.text) : within(inner, Bond::Atom)),
             Bond::Power};
  } else if (function == Abs && typeset()) {
    const std::string inner = unbroken(write(e[0]).text);
    piece = {latex() ? "\\left|" + inner + "\\right|" : "|" + inner + "|"};
  } else {
    piece = plain_call(e, 1);
  }
  return exponent == 1
             ? piece
             : Piece{raised(within(piece, Bond::Atom), std::to_string(exponent)), Bond::Power};
}

Printer::Piece Printer::plain_call(Sym e, int exponent) {
  const Function function = e->function;
  const std::string power = std::to_string(exponent);
  if (script_ == Script::Python && function == Step)
    return {"sp.Heaviside(" + write(e[0]).text + ", 1)"};
  std::string name(name_of(function));
  if (script_ == Script::Python) name = python_name(function);
  if (latex()) name = latex_name(function);
  if (!typeset()) {
    const std::string text = name + arguments(e->operands);
    return exponent == 1 ? Piece{text} : Piece{raised(text, power), Bond::Power};
  }
  if (exponent != 1) name = raised(name, power);
  if (latex() && function <= Tanh && e[0].is(Shape::Symbol) && !e[0].has(bit(Nature::Given)))
    return {name + " " + write(e[0]).text, Bond::Power};
  return {name + arguments(e->operands)};
}

Printer::Piece Printer::waveform(Sym e) {
  std::string called = algebra_.waveforms[e->tag].name;
  // The derivative of psi by its first argument and by its second is psi_d12.
  if (const auto [first, second] = algebra_.waveforms[e->tag].orders; first + second > 0) {
    called += "_d" + std::string(static_cast<std::size_t>(first), '1') +
              std::string(static_cast<std::size_t>(second), '2');
  }
  // A pulse is always in time, and is written without it.
  const auto operands = std::span(e->operands).subspan(called == "pulse" ? 1 : 0);
  const bool slope = e.is(Slope);
  if (script_ == Script::Netlist) {
    const std::string text = called + arguments(operands);
    if (!slope) return {text};
    return {fmt::format("der({})/der({})", text, write(e[0]).text), Bond::Quotient};
  }
  const std::string name = letter({called}, Script::Ascii).whole();
  if (script_ == Script::Python)
    return {fmt::format("sp.Function('{}{}'){}", name, slope ? "_slope" : "", arguments(operands))};
  return {(latex() ? "\\operatorname{" + escape(name, script_) + "}" : name) + (slope ? "'" : "") +
          arguments(operands)};
}

Printer::Piece Printer::calculus(Sym e) {
  const Piece inner = write(e[0]);
  const bool area = e.is(Area);
  const std::string over = area ? symbol(algebra_.dummy).text : "t";
  const Piece end = area ? write(e[1]) : Piece{"t"};
  if (script_ == Script::Python) {
    if (e.is(Rate)) return {fmt::format("sp.diff({}, t)", inner.text)};
    return {fmt::format("sp.Integral({}, ({}, 0, {}))", inner.text, over, end.text)};
  }
  if (!typeset()) {
    if (area) return {fmt::format("integral({}, {} from 0 to {})", inner.text, over, end.text)};
    return {std::string(name_of(e->function)) + bracket(inner.text)};
  }
  if (e.is(Rate)) return {(latex() ? "\\frac{d}{dt}" : "d/dt ") + inner.text, Bond::Quotient};
  const std::string body = within(inner, Bond::Quotient);
  if (latex())
    return {fmt::format("\\int_0^{{{}}} {}\\,d{}", unbroken(end.text), body, over), Bond::Product};
  return {fmt::format("∫{}{} d{}", area ? "₀^" + within(end, Bond::Atom) + " " : "₀ᵗ ", body, over),
          Bond::Product};
}

/// `x - a > 0` is written `x > a`.
std::string Printer::condition(Sym e) {
  if (!e.is(Positive) && !e.is(Step)) {
    const std::string value = write(e).text;
    return script_ == Script::Python ? "sp.Ne(" + value + ", 0)" : value;
  }
  const bool flip = e[0].negative();
  const Sym excess = flip ? -e[0] : e[0];
  const Sym left =
      map_terms(excess, [](Sym term) { return term.negative() ? term.algebra().zero : term; });
  std::string sign = flip ? "<" : ">";
  if (e.is(Step))
    sign = !typeset() ? sign + "=" : latex() ? (flip ? "\\le" : "\\ge") : (flip ? "≤" : "≥");
  const std::string first = write(left).text;
  return fmt::format("{} {} {}", first, sign, write(left - excess).text);
}

Printer::Piece Printer::choice(Sym e) {
  if (e.is(Positive)) {
    if (script_ == Script::Python) return {"sp.Heaviside(" + write(e[0]).text + ", 0)"};
    return {code() ? "(" + condition(e) + ")" : "[" + condition(e) + "]"};
  }
  const std::string test = condition(e[0]);
  const std::string yes = write(e[1]).text;
  const std::string no = write(e[2]).text;
  if (script_ == Script::Python)
    return {fmt::format("sp.Piecewise(({}, {}), ({}, True))", yes, test, no)};
  if (!latex())
    return {"if" + bracket(fmt::format("{0},{3} {1},{3} {2}", test, yes, no, break_mark))};
  return {
      unbroken(fmt::format("\\left\\{{\\begin{{array}}{{ll}} {} & \\text{{if }} {} \\\\ {} & "
                           "\\text{{otherwise}} \\end{{array}}\\right\\}}",
                           yes, test, no))};
}

Printer::Piece Printer::display(Sym e) {
  if (e.is(Series)) return sum(e->operands);
  if (e.is(Of)) return {write(e[0]).text + arguments(std::span(e->operands).subspan(1))};
  if (e.is(Total)) {
    return {latex() ? "\\frac{d}{dt}" + write(e[0]).text : "d/dt " + bracket(write(e[0]).text),
            Bond::Product};
  }
  std::vector<Piece> pieces;
  for (const Sym operand : e->operands) pieces.push_back(write(operand));
  if (e.is(Row)) return product(pieces);
  if (e.is(Partial)) {
    const char* const sign = latex() ? "\\partial " : typeset() ? "∂" : "d";
    return quotient({sign + pieces[0].text}, {sign + pieces[1].text});
  }
  if (!latex() || e->tag == 0) return {arguments(e->operands)};
  std::string text;
  for (std::size_t k = 0; k < pieces.size(); ++k)
    text += (k == 0 ? "" : k % e->tag == 0 ? " \\\\[3pt] " : " & ") + unbroken(pieces[k].text);
  return {"\\begin{bmatrix} " + text + " \\end{bmatrix}"};
}

}  // namespace galvo::render
