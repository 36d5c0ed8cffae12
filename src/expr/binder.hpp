#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "base/report.hpp"
#include "base/text.hpp"
#include "expr/curve.hpp"
#include "expr/lone_k.hpp"
#include "expr/syntax.hpp"
#include "expr/typed.hpp"

namespace galvo {

/// A table that expressions can call. A dimension is known if its header gave a unit.
struct TableFunction {
  std::uint32_t curve = 0;
  std::optional<Dimension> argument;
  std::optional<Dimension> result;
  std::size_t arguments = 1;
  std::optional<Dimension> second_argument;
  std::array<bool, 3> celsius{};  ///< Whether the file has each argument, and the result, in °C.
  bool level_outside = true;      ///< Of a surface, which would otherwise go straight on.
};

/// What a word would be, were it read as a name.
enum class NameKind : std::uint8_t {
  None,
  Index,     ///< Of a repeat.
  Bare,      ///< A parameter with no unit.
  Quantity,  ///< A parameter with one.
  Variable,  ///< A coordinate, or a variable of a law.
};

/// How a text fares in the check of units.
enum class UnitFit : std::uint8_t {
  Fails,
  NeedsGain,  ///< It passes only if a bare number in it stands for a gain with a dimension.
  Passes,
  Proven,  ///< It has a written dimension, which is that of its place.
};

/// What the names in an expression mean where it stands. The base knows no names.
class Names {
 public:
  Names() = default;
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;
  virtual ~Names() = default;

  /// Any name but `pi`. @throws ParseError
  virtual Typed name(const Syntax& name);
  /// @throws ParseError
  virtual Typed signal(const Syntax& signal);
  [[nodiscard]] virtual bool is_parameter(std::string_view name) const;
  [[nodiscard]] virtual bool is_variable(std::string_view /*name*/) const { return false; }
  /// None for a parameter whose value needs the one that is being worked out. @throws ParseError
  [[nodiscard]] virtual NameKind kind_of(std::string_view /*word*/) { return NameKind::None; }
  /// The unit that `syntax` is written in, if it is one number, or the name of one.
  [[nodiscard]] virtual std::optional<Unit> unit_of(const Syntax& syntax);
  /// @throws ParseError if there is no such table; `suggestion` has seen the functions.
  virtual TableFunction table(const Syntax& call, Suggestion& suggestion);

  [[nodiscard]] virtual bool is_table(std::string_view /*name*/) const { return false; }
  /// The value of a named signal just before a tick. @throws ParseError
  virtual Typed previous(const Syntax& call);

  // These let a formula be kept as it was written.
  /// What stands for a number; `name` is "pi" or empty.
  virtual Expr literal(Expr number, std::string_view /*name*/) { return number; }
  /// `e` with whatever stands for a number replaced by it.
  [[nodiscard]] virtual Expr folded(Expr e) const { return e; }
  virtual void note_waveform(std::uint32_t /*curve*/, std::string_view /*name*/,
                             const std::vector<Expr>& /*arguments*/) {}

  virtual void note_rounded(Expr /*argument*/, Span /*where*/) {}

  int calculus_depth = 0;  ///< How many `der` and `integral` calls surround the current name.

  /// The coordinates that have been read and may be lengths or angles.
  std::vector<std::uint32_t> undecided;
  /// If it is set, the k-th of those is taken as an angle if bit k is 1, and else as a length.
  std::optional<std::uint32_t> supposed_angles;
};

/// The dimension that an expression's place needs, if it needs one.
using Place = std::optional<Dimension>;

/// Gives syntax its meaning: looks up names, converts to SI and checks dimensions.
class Binder {
 public:
  /// Waveforms are appended to `curves`, and warnings go to `report`. Without `lone_ks`, a number
  /// such as "4.7 K" is judged by its own place alone.
  Binder(Pool& pool, Curves& curves, Names& names, Report& report, LoneKs* lone_ks = nullptr)
      : pool_(pool), curves_(curves), names_(names), report_(report), lone_ks_(lone_ks) {}

  /// @throws ParseError if it is wrong in itself, or a written dimension is not that of `place`.
  Typed bind(const Syntax& syntax, const Place& place);
  /// Binds `syntax` only to check its units.
  [[nodiscard]] UnitFit check(const Syntax& syntax, const Place& place);

 private:
  UnitFit check_once(const Syntax& syntax, const Place& place);
  void require(const Typed& term, const Place& needed, bool whole);
  Typed term(const Syntax& syntax, const Place& hint);
  Typed number(const Syntax& syntax, const Place& hint);
  Expr literal(double value) { return names_.literal(pool_.constant(value), {}); }
  Typed temperature(const Syntax& syntax, double kelvin, bool celsius);
  /// Binds a term again, with its numbers in °C as differences.
  /// @throws ParseError if it has one from a parameter or a table.
  Typed as_difference(const Syntax& syntax, const Place& hint);
  /// Decides which factors are differences of temperature, and gives the level of the product.
  Level product_level(const Syntax& syntax, Typed& a, Typed& b);
  Typed sum(const Syntax& syntax, const Place& hint);
  Typed operation(const Syntax& syntax, const Place& hint);
  Typed product(const Syntax& syntax, const Place& hint);
  Typed power(const Syntax& syntax, const Typed& base, Expr exponent);
  Typed compare(const Syntax& syntax);
  /// Binds terms that must share a dimension. `hint` becomes that dimension, if they show it.
  std::vector<Typed> bind_terms(const std::vector<const Syntax*>& terms, Place& hint);
  /// Checks that such terms do. The result has that dimension, and no value.
  Typed shared_type(const std::vector<const Syntax*>& terms, const std::vector<Typed>& bound,
                    const Place& hint);
  /// Does both, for terms that are compared or chosen among.
  Typed alike(const std::vector<const Syntax*>& terms, Place hint, std::vector<Expr>& values);

  Typed call(const Syntax& syntax, const Place& hint);
  void check_phase(const Syntax& angle);
  Typed calculus_call(const Syntax& syntax, const Place& hint);
  Typed spice_power(const Syntax& syntax);
  Typed rounding(const Syntax& syntax, Op op);
  Typed modulo(const Syntax& syntax, const Place& hint);
  Typed delayed(const Syntax& syntax, const Place& hint);
  Typed laplace(const Syntax& syntax);
  Typed pulse(const Syntax& syntax, const Place& hint);
  Typed pwl(const Syntax& syntax, const Place& hint);
  Typed table(const Syntax& syntax);
  Expr table_argument(const Syntax& call, const TableFunction& table, std::size_t k);
  Expr on_curve(std::uint32_t curve, Expr argument);

  Pool& pool_;
  Curves& curves_;
  Names& names_;
  Report& report_;
  LoneKs* lone_ks_;
  bool in_transfer_function_ = false;  // whether `s` is the complex frequency here
  bool needs_gain_ = false;            // whether dimensions have differed where none was written
  bool differences_ = false;           // whether a number in °C is a difference here
  const Syntax* averaged_ = nullptr;   // a sum that is divided or multiplied by a bare number
  bool unit_unsure_ = false;           // whether a unit has been refused for having two readings
};

/// Whether `name(...)` is built in, and does not give way to a table of that name.
[[nodiscard]] bool is_function(std::string_view name);

/// A frequency that was written in `unit`. One in rad/s or rpm has come out in rad/s.
[[nodiscard]] double in_hertz(double value, const std::optional<Unit>& unit);

/// The value of an expression with no names in it. @throws ParseError
[[nodiscard]] double evaluate_constant(Excerpt text, const Place& place, Report& report);

}  // namespace galvo
