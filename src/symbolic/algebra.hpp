#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "expr/curve.hpp"
#include "expr/expr.hpp"
#include "galvo/diagnostic.hpp"
#include "symbolic/rational.hpp"

namespace galvo::symbolic {

/// What a symbol is. In a sum, terms with later ones come first.
enum class Nature : std::uint8_t { Constant, Time, Given, Multiplier, Coordinate, Frequency };

/// A set of natures.
using Natures = std::uint8_t;
[[nodiscard]] constexpr Natures bit(Nature nature) {
  return static_cast<Natures>(1U << static_cast<unsigned>(nature));
}
constexpr Natures unknowns = bit(Nature::Multiplier) | bit(Nature::Coordinate);
constexpr Natures variables = unknowns | bit(Nature::Given);
constexpr Natures changing = variables | bit(Nature::Time);
constexpr Natures any_nature = 0xFF;

enum class Shape : std::uint8_t { Number, Symbol, Sum, Product, Call };

enum class Function : std::uint8_t {
  Sqrt,
  // An elementary function has the number of its `Op`. Only those with rules of their own are
  // named.
  Sin = static_cast<std::uint8_t>(Op::Sin),
  Cos = static_cast<std::uint8_t>(Op::Cos),
  Tan = static_cast<std::uint8_t>(Op::Tan),
  Asin = static_cast<std::uint8_t>(Op::Asin),
  Atan = static_cast<std::uint8_t>(Op::Atan),
  Sinh = static_cast<std::uint8_t>(Op::Sinh),
  Cosh = static_cast<std::uint8_t>(Op::Cosh),
  Tanh = static_cast<std::uint8_t>(Op::Tanh),
  Exp = static_cast<std::uint8_t>(Op::Exp),
  Log = static_cast<std::uint8_t>(Op::Log),
  Abs = static_cast<std::uint8_t>(Op::Abs),
  Sign,
  Step,      ///< 1 from zero up.
  Positive,  ///< 1 above zero.
  Floor,
  Ceil,
  Round,
  Power,  ///< With an exponent that is not a whole number.
  Atan2,
  Min,
  Max,
  If,
  Wave,      ///< The waveform `tag`, at the first operand. The others are its written arguments.
  Slope,     ///< The slope of that.
  Surface,   ///< The table `tag`, which is smooth or has two arguments, or a derivative of one.
  Area,      ///< The integral of a law over `Algebra::dummy`, from zero to the second operand.
  Rate,      ///< d/dt, of something that may jump.
  Integral,  ///< Over time, from zero.
  Delayed,   ///< With the operands of `delayed()`.
  Laplace,   ///< The second operand is in a symbol of `Nature::Frequency`.
             // These are only for showing, and are left exactly as they are made.
  Series,    ///< A sum in the order given.
  Row,       ///< A product in the order given.
  Partial,   ///< The first operand's derivative by the second.
  Total,     ///< d/dt of the operand.
  Of,        ///< The first operand as a function of the others.
  Matrix,    ///< By rows, with `tag` columns; a list on the line if that is 0.
};

class Algebra;
struct Node;
struct Factor;
struct Symbol;

/// An exact expression in a canonical form: sums and products are flat, merged and in the order
/// that a reader expects, but nothing is multiplied out. Equal ones have equal handles.
class Sym {
 public:
  Sym() = default;
  explicit Sym(const Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(Sym, Sym) = default;
  const Node* operator->() const { return node_; }

  [[nodiscard]] Algebra& algebra() const;
  [[nodiscard]] bool is(Shape shape) const;
  [[nodiscard]] bool is(Function function) const;
  [[nodiscard]] bool is(long number) const;
  [[nodiscard]] bool has(Natures natures) const;
  [[nodiscard]] Sym operator[](std::size_t operand) const;
  /// Itself, unless it is a sum or zero.
  [[nodiscard]] std::span<const Sym> terms() const;
  /// Itself, unless it is a product or a number. The coefficient is not among them.
  [[nodiscard]] std::span<const Factor> factors() const;
  /// Whether it, or its first term, has a minus sign.
  [[nodiscard]] bool negative() const;

  // Of a symbol:
  [[nodiscard]] Symbol& symbol() const;
  /// Its derivative of this order. Orders count in halves, so that a rate has order 2.
  [[nodiscard]] Sym at_order(int order) const;

 private:
  const Node* node_ = nullptr;
};

/// The orders of a variable's derivatives.
constexpr int rate_order = 2;
constexpr int acceleration_order = 4;

struct Factor {
  Sym base;
  int power = 1;
  friend bool operator==(const Factor&, const Factor&) = default;
};

struct Node {
  Shape shape = Shape::Number;
  Function function = Function::Sqrt;
  Natures natures = 0;
  int order = 0;
  std::uint32_t tag = 0;  ///< Of a symbol, its number.
  Rational number = 1;    ///< Its value, or its coefficient.
  std::vector<Sym> operands;
  std::vector<Factor> factors;

  Algebra* algebra = nullptr;
  std::uint64_t hash = 0;
  std::uint64_t lead = 0;     ///< The precedence of its foremost symbol.
  std::uint64_t symbols = 0;  ///< Bit n % 64 is set if it holds symbol n.
  std::size_t size = 1;       ///< How many names and numbers it is written with.
  Factor self;
};

/// How a symbol is written.
struct Name {
  std::string code;  ///< In the netlist language: "x(coil)".
  std::string head;  ///< For a reader: "theta". If empty, both parts come from `code`.
  std::string subscript;
  bool deviation = false;  ///< Whether it has a delta before it.
};

struct Symbol {
  Nature nature = Nature::Constant;
  Name name;
  int rank = 0;             ///< Of a constant: the lower, the earlier in a product.
  std::uint32_t place = 0;  ///< Where it is in the netlist, which orders those of one rank.
  std::optional<double> value;
  std::string unit;
  Sym definition;
  std::string meaning;
};

struct Waveform {
  std::string name;
  const Curve* curve = nullptr;
  std::array<int, 2> orders{};  ///< Of a surface: how often it is differentiated by each argument.
};

/// Work passed one of the limits on formulas.
class TooLarge : public InputError {
 public:
  using InputError::InputError;
};

/// Holds the symbols and expressions of one derivation. Its functions throw `TooLarge` rather than
/// work without end.
class Algebra {
 public:
  /// If `in_decimals`, functions of numbers are rounded to numbers. A root stays exact until it is
  /// printed, or perfectly coupled coils would gain a leakage.
  explicit Algebra(bool in_decimals = false);
  Algebra(const Algebra&) = delete;
  Algebra& operator=(const Algebra&) = delete;
  ~Algebra() = default;

  Sym number(Rational value);
  Sym add_symbol(Symbol symbol);
  Sym variable(std::uint32_t symbol, int order = 0);
  Sym sum(std::span<const Sym> terms);
  /// @throws InputError on a division by zero.
  Sym product(Rational coefficient, std::vector<Factor> factors);
  Sym call(Function function, std::vector<Sym> operands, std::uint32_t tag = 0);

  /// Raises the limit on steps of work.
  void allow(std::size_t steps) { ceiling_ += steps; }
  /// Counts steps against it.
  void spend(std::size_t steps);
  /// The result of `work`, or nothing if it takes more steps than these.
  template <class Work>
  auto attempt(std::size_t steps, const Work& work) -> std::optional<decltype(work())> {
    const std::size_t before = ceiling_;
    ceiling_ = std::min(before, spent_ + steps);
    std::optional<decltype(work())> result;
    try {
      result = work();
    } catch (const TooLarge&) {
      result.reset();
    }
    ceiling_ = before;
    return result;
  }

  std::deque<Symbol> symbols;
  std::vector<Waveform> waveforms;
  /// The place of a surface among those, where it is added if it is new.
  std::uint32_t surface_tag(Waveform surface);
  const bool decimal;
  Sym zero;
  Sym one;
  Sym pi;
  Sym time;
  Sym dummy;
  Sym imaginary;  ///< Null until a formula needs it.

 private:
  struct Same {
    std::size_t operator()(const Node* node) const { return node->hash; }
    bool operator()(const Node* a, const Node* b) const;
  };
  Sym intern(Node node);
  Sym scaled(Sym term, Rational coefficient);

  std::deque<Node> nodes_;
  std::unordered_set<const Node*, Same, Same> known_;
  std::size_t spent_ = 0;
  std::size_t ceiling_;
};

/// The order of the terms of a sum.
struct Before {
  bool operator()(Sym a, Sym b) const;
};

struct Hash {
  std::size_t operator()(Sym e) const { return e->hash; }
};

inline Algebra& Sym::algebra() const { return *node_->algebra; }
inline bool Sym::is(Shape shape) const { return node_->shape == shape; }
inline bool Sym::is(Function function) const {
  return is(Shape::Call) && node_->function == function;
}
inline bool Sym::is(long number) const { return is(Shape::Number) && node_->number == number; }
inline bool Sym::has(Natures natures) const { return (node_->natures & natures) != 0; }
inline Sym Sym::operator[](std::size_t operand) const { return node_->operands[operand]; }
inline Symbol& Sym::symbol() const { return algebra().symbols[node_->tag]; }
inline Sym Sym::at_order(int order) const { return algebra().variable(node_->tag, order); }

[[nodiscard]] Sym operator+(Sym a, Sym b);
[[nodiscard]] Sym operator*(const Rational& a, Sym b);
[[nodiscard]] Sym operator*(Sym a, Sym b);
[[nodiscard]] Sym operator/(Sym a, Sym b);
[[nodiscard]] Sym pow(Sym base, int power);
[[nodiscard]] inline Sym operator-(Sym a) { return -1 * a; }
[[nodiscard]] inline Sym operator-(Sym a, Sym b) { return a + -b; }
inline Sym& operator+=(Sym& a, Sym b) { return a = a + b; }
inline Sym& operator-=(Sym& a, Sym b) { return a = a - b; }

template <class... Others>
[[nodiscard]] Sym call(Function function, Sym first, Others... others) {
  return first.algebra().call(function, {first, others...});
}

/// The sum of what `change` makes of each term.
[[nodiscard]] Sym map_terms(Sym e, const std::function<Sym(Sym)>& change);

/// A term as two factors: the chosen ones, and the others with the coefficient.
[[nodiscard]] std::pair<Sym, Sym> split(Sym term, const std::function<bool(Factor)>& chosen);

/// The same, where the chosen factors are those that hold a symbol of these natures.
[[nodiscard]] std::pair<Sym, Sym> split(Sym term, Natures natures);

}  // namespace galvo::symbolic
