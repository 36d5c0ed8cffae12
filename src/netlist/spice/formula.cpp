#include "netlist/spice/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/limits.hpp"
#include "base/recursion_guard.hpp"
#include "base/text.hpp"
#include "netlist/spice/cards.hpp"
#include "netlist/spice/numbers.hpp"

namespace galvo::spice {
namespace {

struct Infix {
  std::string_view spelling;
  int precedence;
};

constexpr int sign_precedence = 8;
constexpr int equality_precedence = 4;
constexpr int order_precedence = 5;

// A spelling comes before any other that it starts with.
constexpr std::array infixes = {Infix{"||", 1}, Infix{"|", 1},  Infix{"&&", 3}, Infix{"&", 3},
                                Infix{"==", 4}, Infix{"!=", 4}, Infix{"<>", 4}, Infix{"=", 4},
                                Infix{"<=", 5}, Infix{">=", 5}, Infix{"<", 5},  Infix{">", 5},
                                Infix{"+", 6},  Infix{"-", 6},  Infix{"**", 9}, Infix{"^", 9},
                                Infix{"*", 7},  Infix{"/", 7},  Infix{"%", 7}};
constexpr Infix exclusive_or{"^", 2};

using ByLetter = std::map<char, std::string_view>;

/// Of a transistor, as in IC(Q1) or ID(M1). The S and the B of a bipolar are not those of a FET.
std::string_view terminal_of(Excerpt signal, Excerpt part) {
  static const ByLetter of_bipolar = {
      {'c', "collector"}, {'b', "base"}, {'e', "emitter"}, {'s', "substrate"}};
  static const ByLetter of_fet = {{'d', "drain"}, {'g', "gate"}, {'s', "source"}, {'b', "bulk"}};
  if (signal.text.size() == 1) return {};
  const char kind = to_lower(part.text)[part.text.find_last_of(".:") + 1];
  const ByLetter& names = kind == 'q' ? of_bipolar : of_fet;
  const auto found = names.find(to_lower(signal.text).back());
  if (found != names.end() && std::string_view("qjm").find(kind) != std::string_view::npos)
    return found->second;
  throw ParseError{signal.span(), fmt::format("{} has no {}()", quote(part.text), signal.text),
                   "write i(PART)"};
}

/// What one formula has used, with the functions that it calls.
struct Effort {
  std::size_t depth = 0;
  std::size_t calls = 0;
};

class Parser {
 public:
  Parser(Excerpt text, Vocabulary& names, const Bindings& bound, Effort& effort)
      : source_(text), rest_(trim(text.text)), names_(names), bound_(bound), effort_(effort) {}

  Term whole() {
    const Term result = expression();
    if (!rest_.empty()) throw unexpected();
    return result.at(source_.span());
  }

 private:
  Excerpt advance(std::size_t length) {
    const Excerpt taken = source_.sub(rest_.substr(0, length));
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' ', length), rest_.size()));
    return taken;
  }

  bool take(char mark) {
    if (!rest_.starts_with(mark)) return false;
    advance(1);
    return true;
  }

  void expect(char mark) {
    if (!take(mark)) throw unexpected(fmt::format("a '{}' is needed here", mark));
  }

  [[nodiscard]] std::size_t name_length() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_name_character) -
                                    rest_.begin());
  }

  [[nodiscard]] ParseError unexpected(
      std::string help = "put an operator between two values, and a formula in braces") const {
    if (rest_.empty()) return {source_.span(), "the formula ends too soon", std::move(help)};
    const auto token = rest_.substr(0, std::max<std::size_t>(name_length(), 1));
    return {source_.sub(token).span(), "unexpected " + quote(token) + " in a formula",
            std::move(help)};
  }

  /// Runs `read` one level deeper.
  template <class Read>
  Term nested(const Read& read) {
    const RecursionGuard here(effort_.depth);
    const RecursionGuard in_all(names_.depth());
    if (names_.depth() > limits::chained_depth || effort_.depth > 2 * limits::nesting ||
        effort_.calls > limits::function_calls) {
      throw ParseError{
          source_.span(),
          fmt::format("brackets and functions nest past the limit of {} deep, or of {} "
                      "calls",
                      limits::nesting, limits::function_calls),
          "a function cannot call itself"};
    }
    return read();
  }

  Term expression() {
    return nested([&] {
      const bool outer = std::exchange(comparing_, false);
      Term result = operations(0);
      if (take('?')) {
        const Term yes = expression();
        expect(':');
        result = choose(truth(result), yes, expression());
      }
      comparing_ = outer;
      return result;
    });
  }

  /// `^` is a power in ngspice, and an exclusive or in PSpice and LTspice. Where the dialect does
  /// not say, it is the latter between two conditions, which nobody raises to a power.
  bool at_exclusive_or(const Term& left) {
    if (!rest_.starts_with('^')) return false;
    const bool after_condition = comparing_ || left.rank == Term::Rank::Truth;
    if (!after_condition && !names_.from_ltspice()) return false;
    ++effort_.calls;  // so that looking ahead within brackets cannot go on doubling
    Parser ahead = *this;
    const Excerpt sign = ahead.advance(1);
    ahead.comparing_ = false;
    const Term right = ahead.nested([&] { return ahead.operations(equality_precedence); });
    if (right.rank == Term::Rank::Truth) return true;
    if (!names_.from_ltspice()) return false;
    if (!right.number || right.is(0) || right.is(1)) return true;
    throw ParseError{sign.span(), "'^' is an exclusive or in LTspice, but this looks like a power",
                     "write ** for a power, or compare each side with a level"};
  }

  Term operations(int least) {
    Term left = nested([&] { return signed_value(); });
    for (;;) {
      const bool exclusive = at_exclusive_or(left);
      const auto* const infix =
          exclusive ? &exclusive_or : std::ranges::find_if(infixes, [&](const Infix& each) {
            return rest_.starts_with(each.spelling);
          });
      if (infix == infixes.end() || infix->precedence < least) return left;
      const Excerpt sign = advance(infix->spelling.size());
      const bool outer = comparing_;
      if (infix->precedence <= order_precedence)
        comparing_ = infix->precedence >= equality_precedence;
      const Term right = operations(infix->precedence + 1);
      comparing_ = outer;
      left = exclusive ? relate(truth(left, ">", 0.5), "!=", truth(right, ">", 0.5))
                       : combine(left, sign, right);
    }
  }

  Term combine(const Term& a, Excerpt written, const Term& b) {
    const auto sign = written.text;
    if (sign == "^" && names_.dialect() == Dialect::Pspice && !b.number) {
      throw ParseError{written.span(),
                       "'^' is an exclusive or in PSpice, but these are no conditions",
                       "write ** for a power, or compare each side with a level"};
    }
    if (sign == "^" || sign == "**") {
      Term power = apply_function(written, {a, b}, names_);
      if (sign == "^") caret_ = {power.text, written.span()};
      return power;
    }
    if (sign == "+" || sign == "-") return sign == "+" ? a + b : a - b;
    // SPICE makes 0 of 0 / 0, and makers' models count on that.
    if (sign == "/" && a.varies && b.text == magnitude(a).text) return call("sign", {a});
    if (sign == "*" || sign == "/") return sign == "*" ? a * b : a / b;
    if (sign == "%") return a - b * apply_function({"int"}, {a / b}, names_);
    if (sign == "&&" || sign == "||")
      return relate(truth(a), sign == "&&" ? "and" : "or", truth(b));
    if (sign == "&" || sign == "|")
      return relate(truth(a, ">", 0.5), sign == "&" ? "and" : "or", truth(b, ">", 0.5));
    return relate(a, sign == "<>" ? "!=" : sign == "=" ? "==" : sign, b);
  }

  Term signed_value() {
    if (take('+')) return operations(sign_precedence);
    if (take('-')) return -operations(sign_precedence);
    if (take('!') || take('~')) {
      const Term x = operations(sign_precedence);
      return names_.from_ltspice() ? relate(x, "<=", 0.5) : relate(x, "==", 0);
    }
    for (const std::string_view pair : {"()", "{}", "''", "\"\""}) {
      if (!take(pair.front())) continue;
      Term inner = expression();
      expect(pair.back());
      return inner;
    }
    if (const auto number =
            read_number(source_.sub(rest_), names_.in_model() ? nullptr : &names_.report()))
      return Term(number->value).at(advance(number->length).span());
    if (name_length() == 0) throw unexpected();
    const Excerpt name = advance(name_length());
    if (take('(')) return called(name);
    const auto binding =
        std::ranges::find_if(bound_, [&](const auto& each) { return is(name, each.first); });
    return binding != bound_.end() ? binding->second : names_.parameter(name).at(name.span());
  }

  Excerpt inner_name() {
    Cursor cursor(source_.sub(rest_));
    const Excerpt name = cursor.name("a name");
    advance(static_cast<std::size_t>(cursor.rest().text.data() - rest_.data()));
    return name;
  }

  Term signal(Excerpt kind) {
    const Excerpt first = inner_name();
    take(',');
    const Excerpt second = is(kind, "v") && !rest_.starts_with(')') ? inner_name() : Excerpt{};
    expect(')');
    return (is(kind, "v") ? names_.voltage(first, second)
                          : names_.current(first, terminal_of(kind, first)))
        .at(kind.span());
  }

  Term called(Excerpt name) {
    const Function* const function = names_.function(name);
    if (function == nullptr && is_one_of(name, "v i ic ib ie is id ig")) return signal(name);
    if (function == nullptr && is_one_of(name, "table tablefile fasttable fasttablefile") &&
        rest_.starts_with('"')) {
      const Excerpt path = inner_name();
      expect(')');
      return names_.waveform_in(path);
    }
    std::vector<Term> arguments;
    while (!take(')')) {
      if (!arguments.empty()) expect(',');
      arguments.push_back(expression());
    }
    if (function == nullptr && is(name, "if") && !arguments.empty() && arguments[0].varies &&
        arguments[0].text == caret_.first) {
      throw ParseError{caret_.second,
                       "as a condition, '^' is an exclusive or in PSpice, but a power in ngspice",
                       "compare each side with a level, as in v(a) > 0.5 ^ v(b) > 0.5"};
    }
    if (function == nullptr) return apply_function(name, arguments, names_);
    if (arguments.size() != function->arguments.size()) {
      throw ParseError{name.span(),
                       fmt::format("{}() takes {} arguments, not {}", name.text,
                                   function->arguments.size(), arguments.size()),
                       "compare the call with its .func"};
    }
    Bindings bound;
    for (std::size_t k = 0; k < arguments.size(); ++k)
      bound.emplace_back(function->arguments[k].text, arguments[k]);
    ++effort_.calls;
    return Parser(function->body, names_, bound, effort_).whole();
  }

  Excerpt source_;
  std::string_view rest_;
  Vocabulary& names_;
  const Bindings& bound_;
  Effort& effort_;
  bool comparing_ = false;              // whether the right side of a comparison is being read
  std::pair<std::string, Span> caret_;  // the last power that was written with `^`
};

}  // namespace

Term translate(Excerpt text, Vocabulary& names, const Bindings& bound) {
  Effort effort;
  return Parser(text, names, bound, effort).whole();
}

}  // namespace galvo::spice
