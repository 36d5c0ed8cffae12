#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace galvo {

enum class Op : std::uint8_t {
  Constant,
  Symbol,
  // One operand.
  Neg,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Exp,
  ExpRamp,  ///< exp(a), continued as a straight line above 0.
  ExpRampSlope,
  Log,
  Sqrt,
  Abs,
  Step,      ///< 1 if a >= 0, else 0.
  Positive,  ///< 1 if a > 0, else 0.
  Floor,
  Ceil,
  Round,  ///< Halves go away from zero.
  Der,    ///< The rate of a.
  /// 1 if a < 0, else 0. It chooses between pieces of a law that join smoothly, so it is no event.
  Negative,
  // Two operands.
  Add,
  Sub,
  Mul,
  Div,
  Pow,
  OddPow,  ///< sign(a) |a|^b: a power continued to negative bases.
  Atan2,
  Min,
  Max,
  Curve,       ///< Curve number a, at b.
  CurveSlope,  ///< Its slope there.
  Area,        ///< The integral of a over the symbol `Dummy`, from 0 to b.
  Integral,    ///< b plus the integral of a over time.
  Laplace,     ///< a through the transfer function b, of the symbol `Frequency`.
               // Three operands.
  Select,      ///< b if a is not 0, else c.
  Latch,       ///< 1 from when a rises above 0 until b does; it samples c when it is set.
  Surface,     ///< A `Surface` or one of its derivatives, at b and c. See `SurfaceCode` for a.
  Delayed,     ///< a as it was b ago. Before a run from rest it was c, which may be a itself.
};

[[nodiscard]] constexpr int arity(Op op) {
  if (op < Op::Neg) return 0;
  if (op < Op::Add) return 1;
  return op < Op::Select ? 2 : 3;
}

/// Whether it depends on its operand at other times than now.
[[nodiscard]] constexpr bool is_calculus(Op op) {
  return op == Op::Der || op == Op::Integral || op == Op::Laplace || op == Op::Delayed;
}

[[nodiscard]] constexpr bool is_rounding(Op op) { return op >= Op::Floor && op <= Op::Round; }

/// What a symbol stands for. Each stage replaces the symbols of the one before with its own.
enum class Kind : std::uint8_t {
  Time,
  Elapsed,       ///< Time since the solver last restarted, which keeps late short events precise.
  Clock,         ///< The rate of time: 1, or 0 while the sources are held.
  Parameter,     ///< A parameter or a number that is kept as it was written.
  Slot,          ///< One of a part's numbers.
  Input,         ///< One of the signals that a part reads.
  Dummy,         ///< The variable of a law.
  Value,         ///< An attribute of a part, which Lagrange's equations treat as given.
  Displacement,  ///< A coordinate of a part.
  Rate,          ///< Its rate.
  Variable,      ///< An argument of a stencil.
  VariableRate,
  Unknown,  ///< One unknown of the whole system, less another.
  UnknownRate,
  Mode,       ///< A number that the solver changes only at events.
  Frequency,  ///< The s of a transfer function.
};

/// A set of kinds of symbol and classes of operation.
using Uses = std::uint32_t;

template <class... Kinds>
[[nodiscard]] constexpr Uses uses(Kinds... kinds) {
  return ((Uses{1} << static_cast<unsigned>(kinds)) | ...);
}
constexpr Uses any_symbol = (Uses{1} << 24U) - 1;
constexpr Uses switching = Uses{1} << 24U;  ///< Operations with a jump or a corner.
constexpr Uses calculus = Uses{1} << 25U;   ///< `Der`, and the operations with a memory.
constexpr Uses everything = ~Uses{0};

class Pool;

/// A handle to a node of a pool. Equal expressions have equal handles.
class Expr {
 public:
  Expr() = default;
  Expr(Pool* pool, std::uint32_t id) : pool_(pool), id_(id) {}

  explicit operator bool() const { return pool_ != nullptr; }
  friend bool operator==(const Expr&, const Expr&) = default;

  [[nodiscard]] Pool& pool() const { return *pool_; }
  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] Op op() const;
  [[nodiscard]] Expr operator[](int operand) const;
  [[nodiscard]] bool has(Uses set) const;

  [[nodiscard]] bool is_constant() const { return op() == Op::Constant; }
  [[nodiscard]] bool is(double number) const { return is_constant() && value() == number; }
  [[nodiscard]] double value() const;

  [[nodiscard]] bool is(Kind symbol) const { return op() == Op::Symbol && kind() == symbol; }
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] std::uint32_t index() const;
  [[nodiscard]] std::uint32_t second_index() const;

 private:
  Pool* pool_ = nullptr;
  std::uint32_t id_ = 0;
};

/// Holds each distinct expression once, and folds constants and identities as they are made.
/// A copy has the same ids. A node's operands have lower ids than it has.
class Pool {
 public:
  Expr constant(double value);
  Expr symbol(Kind kind, std::uint32_t index = 0, std::uint32_t second_index = 0);
  Expr make(Op op, Expr a, Expr b = {}, Expr c = {});
  Expr operator[](std::uint32_t id) { return {this, id}; }
  /// The index of node `id`, if that is a symbol of this kind.
  [[nodiscard]] std::optional<std::uint32_t> index_of(std::uint32_t id, Kind kind) const {
    const Node& node = nodes_[id];
    return node.op == Op::Symbol && node.kind == kind ? std::optional(node.a) : std::nullopt;
  }
  friend bool operator==(const Pool& a, const Pool& b) { return a.nodes_ == b.nodes_; }

 private:
  friend class Expr;
  struct Node {
    Op op = Op::Constant;
    Kind kind = Kind::Time;
    Uses uses = 0;
    std::uint32_t a = 0;  // a constant's bits are in a and b
    std::uint32_t b = 0;
    std::uint32_t c = 0;
    friend bool operator==(const Node&, const Node&) = default;
  };
  Expr intern(const Node& node);
  [[nodiscard]] std::size_t slot_of(const Node& node) const;

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64);  // an id plus 1, or 0
};

inline Op Expr::op() const { return pool_->nodes_[id_].op; }
inline Kind Expr::kind() const { return pool_->nodes_[id_].kind; }
inline std::uint32_t Expr::index() const { return pool_->nodes_[id_].a; }
inline std::uint32_t Expr::second_index() const { return pool_->nodes_[id_].b; }

/// The value of an operation that needs nothing but its operands.
[[nodiscard]] double compute(Op op, double a, double b = 0, double c = 0);

inline Expr apply(Op op, Expr a, Expr b = {}, Expr c = {}) { return a.pool().make(op, a, b, c); }
inline Expr operator-(Expr a) { return apply(Op::Neg, a); }
inline Expr operator+(Expr a, Expr b) { return apply(Op::Add, a, b); }
inline Expr operator-(Expr a, Expr b) { return apply(Op::Sub, a, b); }
inline Expr operator*(Expr a, Expr b) { return apply(Op::Mul, a, b); }
inline Expr operator/(Expr a, Expr b) { return apply(Op::Div, a, b); }
inline Expr operator+(Expr a, double b) { return a + a.pool().constant(b); }
inline Expr operator-(Expr a, double b) { return a - a.pool().constant(b); }
inline Expr operator-(double a, Expr b) { return b.pool().constant(a) - b; }
inline Expr operator*(double a, Expr b) { return b.pool().constant(a) * b; }
inline Expr operator/(Expr a, double b) { return a / a.pool().constant(b); }
inline Expr operator/(double a, Expr b) { return b.pool().constant(a) / b; }
inline Expr& operator+=(Expr& a, Expr b) { return a = a + b; }
inline Expr& operator-=(Expr& a, Expr b) { return a = a - b; }
inline Expr pow(Expr a, double b) { return apply(Op::Pow, a, a.pool().constant(b)); }
inline Expr square(Expr a) { return pow(a, 2); }
inline Expr sqrt(Expr a) { return apply(Op::Sqrt, a); }
inline Expr select(Expr condition, Expr yes, Expr no) {
  return apply(Op::Select, condition, yes, no);
}

}  // namespace galvo
