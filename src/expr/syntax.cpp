#include "expr/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "physics/domain.hpp"

namespace galvo {
namespace {

struct Infix {
  std::string_view spelling;
  std::string_view meaning;
  int precedence;
};

constexpr int comparison = 3;
constexpr int sign_precedence = 6;

// A spelling comes before any other that it starts with.
constexpr std::array infixes = {
    Infix{"||", "or", 1},    Infix{"or", "or", 1}, Infix{"&&", "and", 2}, Infix{"and", "and", 2},
    Infix{"<=", "<=", 3},    Infix{">=", ">=", 3}, Infix{"==", "==", 3},  Infix{"!=", "!=", 3},
    Infix{"≤", "<=", 3},     Infix{"≥", ">=", 3},  Infix{"≠", "!=", 3},   Infix{"<", "<", 3},
    Infix{">", ">", 3},      Infix{"+", "+", 4},   Infix{"-", "-", 4},    Infix{"\u2212", "-", 4},
    Infix{"\u2013", "-", 4}, Infix{"**", "^", 7},  Infix{"^", "^", 7},    Infix{"*", "*", 5},
    Infix{"·", "*", 5},      Infix{"⋅", "*", 5},   Infix{"∙", "*", 5},    Infix{"×", "*", 5},
    Infix{"/", "/", 5},      Infix{"÷", "/", 5}};

std::size_t name_length(std::string_view text) {
  std::size_t length = word_length(text);
  while (length > 0 && length < text.size() && text[length] == '.') {
    const std::size_t more = word_length(text.substr(length + 1));
    if (more == 0) break;
    length += 1 + more;
  }
  return length;
}

class Parser {
 public:
  Parser(Excerpt text, const std::function<bool(std::string_view)>& is_defined)
      : source_(text), rest_(text.text), is_defined_(is_defined) {}

  Syntax whole() {
    skip_space();
    if (rest_.empty())
      throw ParseError{source_.span(), "the value is empty", "write a number or an expression"};
    lone_ = rest_.find('(') == std::string_view::npos;
    Syntax result = expression(0);
    if (!rest_.empty()) throw unexpected();
    return result;
  }

 private:
  void skip_space() {
    while (const auto length = space_length(rest_)) rest_.remove_prefix(length);
  }

  void advance(std::size_t length) {
    rest_.remove_prefix(length);
    end_ = rest_.data();
    skip_space();
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    advance(token.size());
    return true;
  }

  [[nodiscard]] Excerpt since(const char* start) const { return source_.sub({start, end_}); }

  [[nodiscard]] ParseError unexpected() const {
    if (rest_.empty()) {
      return {source_.sub(rest_).span(), "the expression ends too soon",
              "a value must follow here"};
    }
    std::size_t length = std::max({name_length(rest_), read_numeral(rest_).length, std::size_t{1}});
    while (length < rest_.size() && is_continuation(rest_[length])) ++length;
    const auto token = rest_.substr(0, length);
    std::string help = "put an operator such as '*' between two values";
    if (token == ",")
      help = "write decimals with a point in an expression; --set takes one value, and may repeat";
    if (token == ":") help = "write a ratio as a division: 2/1";
    if (const auto head = to_lower(source_.text);
        head.starts_with("dc ") || head.starts_with("ac ") || head.starts_with("sin") ||
        head.starts_with("pulse")) {
      help =
          "write a source as an expression, such as 5, or 2 V * sin(2*pi * 50 Hz * t), with commas "
          "between arguments";
    }
    if (token == ")") help = "this bracket closes nothing, or a value is missing before it";
    if (token == "=")
      help = "compare with '=='; an attribute holds only the right-hand side of a law";
    if (token == "[" || token == "]") help = "use round brackets, and write a unit bare: 10 mH";
    if (token == "*" || token == "/" || token == "^")
      help = "a value must come before this operator";
    return {source_.sub(token).span(), "unexpected " + quote(token) + " in an expression", help};
  }

  [[nodiscard]] Syntax node(Syntax::Form form, std::string_view word, const char* start,
                            std::vector<Syntax> operands) const {
    Syntax result{
        .form = form, .source = since(start), .word = word, .operands = std::move(operands)};
    for (const auto& operand : result.operands) {
      result.ambiguous = result.ambiguous || operand.ambiguous;
      result.depth = std::max(result.depth, operand.depth + 1);
    }
    if (result.depth > limits::expression_depth) {
      throw ParseError{result.span(),
                       fmt::format("the expression passes the limit of {} operations in a row",
                                   limits::expression_depth),
                       "group its terms with brackets, or use a table"};
    }
    return result;
  }

  template <class... Operands>
  Syntax operation(std::string_view word, const char* start, Operands... each) const {
    std::vector<Syntax> operands;
    (operands.push_back(std::move(each)), ...);
    return node(Syntax::Form::Operator, word, start, std::move(operands));
  }

  [[nodiscard]] const Infix* next_infix() const {
    const auto* const found = std::ranges::find_if(infixes, [&](const Infix& infix) {
      return rest_.starts_with(infix.spelling) &&
             (!is_ascii_letter(rest_.front()) || word_length(rest_) == infix.spelling.size());
    });
    return found == infixes.end() ? nullptr : found;
  }

  Syntax expression(int least) {
    if (++nesting_ > limits::nesting) {
      throw ParseError{source_.sub(rest_).span(),
                       fmt::format("brackets nest deeper than the limit of {}", limits::nesting),
                       "move a part of the expression into a parameter"};
    }
    const char* const start = rest_.data();
    Syntax left = signed_value();
    bool compared = false;
    while (!rest_.empty()) {
      const Infix* const infix = next_infix();
      if (infix == nullptr || infix->precedence < least) break;
      if (infix->precedence == comparison && std::exchange(compared, true)) {
        throw ParseError{source_.sub(rest_.substr(0, infix->spelling.size())).span(),
                         "comparisons cannot be chained", "write 'a < b and b < c'"};
      }
      advance(infix->spelling.size());
      Syntax right = expression(infix->meaning == "^" ? sign_precedence : infix->precedence + 1);
      left = operation(infix->meaning, start, std::move(left), std::move(right));
    }
    --nesting_;
    return left;
  }

  Syntax signed_value() {
    const char* const start = rest_.data();
    if (take("+")) return expression(sign_precedence);
    if (rest_.starts_with("not") && word_length(rest_) == 3 && rest_.size() > 4 &&
        (rest_[3] == ' ' || rest_[3] == '(')) {
      advance(3);
      return operation("!", start, expression(comparison));
    }
    if (take("!")) return operation("!", start, expression(sign_precedence));
    if (const auto length = minus_length(rest_)) {
      advance(length);
      return operation("-", start, expression(sign_precedence));
    }
    Syntax base = primary();
    for (const auto& [mark, digit] : {std::pair{"²", "2"}, std::pair{"³", "3"}}) {
      if (take(mark)) {
        return operation("^", start, std::move(base),
                         Syntax{.source = since(start), .numeral = {.digits = digit}});
      }
    }
    return base;
  }

  Syntax primary() {
    const char* const start = rest_.data();
    if (take("(")) {
      Syntax inner = expression(0);
      close(start);
      return inner;
    }
    if (read_numeral(rest_).length > 0) return number();
    const auto name = rest_.substr(0, name_length(rest_));
    if (name.empty()) throw unexpected();
    advance(name.size());
    const char* const bracket = rest_.data();
    if (!take("(")) return node(Syntax::Form::Name, name, start, {});

    const bool signal =
        is_reserved_signal(name) || (is_signal_function(to_lower(name)) &&
                                     !(is_defined_ && is_defined_(std::string(name) + "()")));
    std::vector<Syntax> arguments;
    if (!rest_.starts_with(')')) {
      arguments.push_back(signal ? bare_name() : expression(0));
      while (take(",") || take(";")) arguments.push_back(signal ? bare_name() : expression(0));
    }
    close(bracket);
    return node(signal ? Syntax::Form::Signal : Syntax::Form::Call, name, start,
                std::move(arguments));
  }

  void close(const char* bracket) {
    if (rest_.empty()) {
      throw ParseError{source_.sub({bracket, 1}).span(), "this bracket is never closed",
                       "add a ')'"};
    }
    if (!take(")")) throw unexpected();
  }

  /// The name of a node or a part, which may be `1`, `in+` or `Net-(R1-Pad2)`.
  Syntax bare_name() {
    const char* const start = rest_.data();
    std::size_t length = 0;
    for (int open = 0; length < rest_.size(); ++length) {
      const char c = rest_[length];
      if (c == ',' || c == ';' || (c == ')' && open == 0)) break;
      if (c == '(' || c == ')') open += c == '(' ? 1 : -1;
    }
    const auto name = trim(rest_.substr(0, length));
    if (name.empty()) throw unexpected();
    advance(name.size());
    return node(Syntax::Form::Name, name, start, {});
  }

  /// Reads on in "10^3 Ohm" or "10⁻³ H", where the unit is not the exponent's.
  void read_power_of_ten(Numeral& numeral) {
    if (numeral.digits != "10" || numeral.decade != 0) return;
    const auto [length, power] = read_power(rest_);
    if (length == 0 || trim(rest_.substr(length)).starts_with('^') ||
        rest_.substr(length).starts_with('e'))
      return;
    numeral = {"1", power};
    rest_.remove_prefix(length);
  }

  /// Reads on in a value such as "4k7" or "4R7", where the letter stands for the point.
  void read_letter_code(Syntax& number) {
    if (number.numeral.digits.find('.') != std::string::npos) return;
    const auto word = rest_.substr(0, word_length(rest_));
    const auto letter = word.substr(0, std::min(word.find_first_of("0123456789"), word.size()));
    const auto tail = word.substr(letter.size());
    const auto fraction =
        tail.substr(0, std::min(tail.find_first_not_of("0123456789"), tail.size()));
    if (letter == "R" || (letter == "V" && !fraction.empty())) {
      number.unit = match_unit(letter == "R" ? "Ohm" : "V", false);
    } else if (const auto decade = prefix_decade(letter); decade && !fraction.empty()) {
      number.numeral.decade += *decade;
    } else {
      return;
    }
    number.numeral.digits += "." + std::string(fraction);
    rest_.remove_prefix(letter.size() + fraction.size());
  }

  /// The unit of "0.0039/K" or "0.0039 /°C", unless that word is a name.
  [[nodiscard]] UnitMatch per_kelvin() const {
    if (!rest_.starts_with('/')) return {};
    const auto word = rest_.substr(1, rest_.starts_with("/°C") ? 3 : word_length(rest_.substr(1)));
    const auto units = read_unit(word);
    const auto name = std::string(word);
    if (units.empty() || units.front().dimension != si::kelvin ||
        (is_defined_ && (is_defined_(name) || is_defined_("*" + name))) ||
        read_power(rest_.substr(1 + word.size())).first > 0)
      return {};
    return {1 + word.size(), read_unit("1/" + name)};
  }

  Syntax number() {
    const char* const start = rest_.data();
    Syntax result{.numeral = lone_ ? read_lone_numeral(source_.sub(rest_)) : read_numeral(rest_)};
    const bool lone = std::exchange(lone_, false);
    const bool has_comma =
        rest_.substr(0, result.numeral.length).find(',') != std::string_view::npos;
    rest_.remove_prefix(result.numeral.length);
    read_power_of_ten(result.numeral);
    const char* const digits_end = rest_.data();
    read_letter_code(result);
    advance(0);
    if (!rest_.empty() && result.unit.readings.empty()) {
      const auto is_name = [&](std::string_view word) {
        return is_defined_ && is_defined_("*" + std::string(word));
      };
      result.unit = match_unit(rest_, rest_.data() == end_, is_name);
      if (result.unit.length == 0) result.unit = per_kelvin();
      if (const auto all = trim(rest_); lone && result.unit.length < all.size()) {
        if (UnitMatch loose = match_loose_unit(all, is_defined_); loose.length > 0)
          result.unit = std::move(loose);
      }
      if (result.unit.length > 0) advance(result.unit.length);
    }
    result.source = since(start);
    result.word = {digits_end, end_};
    result.ambiguous = result.unit.readings.size() > 1;
    if (const auto word = rest_.substr(0, word_length(rest_));
        !word.empty() && next_infix() == nullptr) {
      const bool call = rest_.substr(word.size()).starts_with('(');
      throw ParseError{source_.sub(word).span(), quote(word) + " is not a unit",
                       call
                           ? fmt::format("for a product, write '{} * {}'", result.source.text, word)
                           : suggest_unit(word)};
    }
    if (has_comma && !rest_.empty()) {
      throw ParseError{result.span(), "a number in an expression cannot hold a comma",
                       "write decimals with a point: 0.5"};
    }
    return result;
  }

  Excerpt source_;
  std::string_view rest_;
  const char* end_ = nullptr;  // of the last token
  const std::function<bool(std::string_view)>& is_defined_;
  bool lone_ = false;
  std::size_t nesting_ = 0;
};

}  // namespace

bool is_reserved_signal(std::string_view name) {
  static constexpr std::array<std::string_view, 15> words = {
      "v",     "i",      "flux",       "q",        "f", "x", "momentum", "a",
      "power", "stored", "dissipated", "supplied", "y", "z", "angle"};
  return std::ranges::count(words, name) > 0;
}

bool is_signal_function(std::string_view name) {
  // A component of one of a body's or a joint's vectors, such as wx or fz.
  const bool component = name.size() == 2 && name[1] >= 'x' && name[1] <= 'z' &&
                         std::string_view("vwphlft").find(name[0]) != std::string_view::npos;
  return is_reserved_signal(name) || component || name == "loss" || domains_with_signal(name) != 0;
}

bool is_name(std::string_view text) { return !text.empty() && name_length(text) == text.size(); }

Syntax parse_expression(Excerpt text, const std::function<bool(std::string_view)>& is_defined) {
  return Parser(text, is_defined).whole();
}

}  // namespace galvo
