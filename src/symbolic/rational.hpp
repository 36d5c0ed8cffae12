#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

namespace galvo::symbolic {

/// An exact fraction of any size, on FLINT's integers.
class Rational {
 public:
  Rational(long whole = 0);  // NOLINT(google-explicit-constructor)
  Rational(long top, long bottom);
  Rational(const Rational& other);
  Rational(Rational&& other) noexcept;
  Rational& operator=(Rational other) noexcept;
  ~Rational();

  /// The shortest decimal that reads as `value`, which must be finite; or the plain fraction, such
  /// as 1/3, that it was rounded from.
  [[nodiscard]] static Rational of(double value);

  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator*(const Rational& a, const Rational& b);
  friend Rational operator-(const Rational& a) { return a * -1; }
  friend Rational operator/(const Rational& a, const Rational& b) { return a * b.pow(-1); }
  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b);
  friend bool operator==(const Rational& a, const Rational& b);

  [[nodiscard]] Rational pow(int exponent) const;
  [[nodiscard]] Rational abs() const { return sign() < 0 ? -*this : *this; }
  [[nodiscard]] int sign() const;
  /// Set if it is the square of a fraction.
  [[nodiscard]] std::optional<Rational> root() const;
  /// Its numerator and denominator, if both are below `limit` in size.
  [[nodiscard]] std::optional<std::pair<long, long>> small(long limit) const;
  [[nodiscard]] std::size_t bits() const;
  [[nodiscard]] double to_double() const;
  [[nodiscard]] std::size_t hash() const;

  /// A size of d.ddd times ten to the `exponent`, with no trailing zeros.
  struct Decimal {
    std::string digits;
    long exponent = 0;
  };
  [[nodiscard]] Decimal rounded(int digits) const;

  // Each is an fmpz, which is a long that may stand for a pointer.
  long numerator = 0;
  long denominator = 1;
};

}  // namespace galvo::symbolic
