#pragma once

#include <functional>
#include <unordered_map>

#include "expr/curve.hpp"
#include "expr/expr.hpp"

namespace galvo::conversion::code {

/// The values of expressions at one value of each symbol.
class Point {
 public:
  struct Value {
    double value = 0;
    double size = 0;  ///< What it would be if none of its terms cancelled.

    /// Whether it is zero but for rounding.
    [[nodiscard]] bool vanishes() const;
  };

  Point(const Curves& curves, std::function<double(Expr)> symbol)
      : curves_(curves), symbol_(std::move(symbol)) {}

  [[nodiscard]] Value operator()(Expr e);

 private:
  const Curves& curves_;
  std::function<double(Expr)> symbol_;
  std::unordered_map<std::uint32_t, Value> known_;
};

/// A number from 0.5 to 1.5 for each symbol and each `choice`, which has no relation to any other.
[[nodiscard]] double generic_value(Expr symbol, std::uint32_t choice = 0);

}  // namespace galvo::conversion::code
