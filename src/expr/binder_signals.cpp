// The functions that round a signal, or remember it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "expr/binder.hpp"

namespace galvo {
namespace {

bool is_frequency(const Syntax& syntax) {
  if (syntax.form == Syntax::Form::Name) return syntax.word == "s";
  return std::ranges::any_of(syntax.operands, is_frequency);
}

/// Whether "s" is one of the words of a number's unit.
bool counts_seconds(const Syntax& number) {
  for (std::string_view rest = number.word; !rest.empty();) {
    const std::size_t length = std::max<std::size_t>(word_length(rest), 1);
    if (rest.substr(0, length) == "s") return number.unit.readings.front().spelling != "rad/s";
    rest.remove_prefix(length);
  }
  return false;
}

/// In "1 / (0.1 s + 1)" the s is a unit, and the filter would be a constant. Seconds are in no
/// doubt only in a product that has the frequency too, as in "0.1 s * s", or after a 1 or "rad/".
void refuse_doubtful_seconds(const Syntax& syntax, bool beside_frequency) {
  if (syntax.form == Syntax::Form::Number && !syntax.unit.readings.empty() && !beside_frequency &&
      syntax.numeral.in({}) != 1 && counts_seconds(syntax)) {
    throw ParseError{
        syntax.span(),
        quote(syntax.source.text) + " reads two ways: with seconds, and with the s of laplace()",
        fmt::format("write '{0:g} * s' for the product, or spell the unit 'sec'",
                    syntax.numeral.in({}))};
  }
  const bool product = syntax.word == "*" || syntax.word == "/";
  for (const Syntax& operand : syntax.operands)
    refuse_doubtful_seconds(operand, product && (beside_frequency || is_frequency(syntax)));
}

}  // namespace

Typed Names::previous(const Syntax& call) {
  throw ParseError{call.span(), "only the value of a <sampled> can read previous()",
                   "for a signal as it was some time ago, write delayed(x, time)"};
}

Typed Binder::rounding(const Syntax& syntax, Op op) {
  const Expr argument = bind(syntax.operands.front(), si::one).value;
  if (argument.has(~uses(Kind::Parameter) & (any_symbol | calculus))) return {apply(op, argument)};
  names_.note_rounded(argument, syntax.span());
  return {apply(op, names_.folded(argument))};
}

/// It has the sign of y, so that a negative angle is wrapped as a positive one is.
Typed Binder::modulo(const Syntax& syntax, const Place& hint) {
  std::vector<Expr> x;
  Typed result = alike({syntax.operands.data(), &syntax.operands.back()}, hint, x);
  if (x[1].is(0)) {
    throw ParseError{syntax.operands.back().span(), "mod() would divide by zero",
                     "give it a second argument that is not zero"};
  }
  result.value = x[0] - x[1] * apply(Op::Floor, x[0] / x[1]);
  return result;
}

Typed Binder::delayed(const Syntax& syntax, const Place& hint) {
  const Syntax& lag = syntax.operands[1];
  const Expr time = bind(lag, si::second).value;
  if (const Expr number = names_.folded(time); !number.is_constant() || !(number.value() >= 0)) {
    throw ParseError{lag.span(), "a delay must be a constant that is not negative",
                     "for one that varies, write a chain of lags with integral()"};
  }
  std::vector<const Syntax*> terms = {syntax.operands.data()};
  if (syntax.operands.size() == 3) terms.push_back(&syntax.operands.back());
  std::vector<Expr> x;
  ++names_.calculus_depth;
  Typed result = alike(terms, hint, x);
  --names_.calculus_depth;
  if (x.size() == 2 && !names_.folded(x[1]).is_constant()) {
    throw ParseError{terms.back()->span(), "the value before the run must be a constant",
                     "leave it out, and it is the value at the start"};
  }
  result.value = apply(Op::Delayed, x.front(), time, x.back());
  return result;
}

Typed Binder::laplace(const Syntax& syntax) {
  const Syntax& written = syntax.operands.back();
  refuse_doubtful_seconds(written, false);
  ++names_.calculus_depth;
  const Typed x = term(syntax.operands.front(), {});
  const bool outer = std::exchange(in_transfer_function_, true);
  const Typed gain = term(written, {});
  in_transfer_function_ = outer;
  --names_.calculus_depth;
  if (gain.value.has(~uses(Kind::Parameter, Kind::Frequency) & (any_symbol | calculus))) {
    throw ParseError{written.span(), "a transfer function may hold only s and constants",
                     "multiply by a signal outside laplace(), or write the filter with integral()"};
  }
  // Bare coefficients may stand for any units, so they leave those of the result open.
  const bool known = x.basis > Basis::Unknown && gain.basis != Basis::Unknown &&
                     (gain.written() || gain.dimension == si::one);
  return {apply(Op::Laplace, x.value, gain.value), x.dimension * gain.dimension,
          known ? x.basis : Basis::Unknown};
}

}  // namespace galvo
