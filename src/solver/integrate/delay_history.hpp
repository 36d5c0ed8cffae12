// Delays, by the method of steps (Bellen and Zennaro, Numerical Methods for Delay Differential
// Equations, 2003, chapter 3).
//
// The past of each delayed unknown is kept as the polynomials of the steps. For a stretch of the
// run, the delay's output is one polynomial that fits as many of those as it can, to a share of the
// allowed error. No polynomial fits across a jump or a corner, so each comes back as a breakpoint,
// until it has faded below that error.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <vector>

#include "dae/dae.hpp"
#include "solver/integrate/error_weights.hpp"
#include "solver/integrate/stepper.hpp"

namespace galvo {

class DelayHistory {
 public:
  /// It has no delays.
  DelayHistory() = default;

  /// Each argument has always had its value in `y`, or else, `from_rest`, the one that it is given.
  DelayHistory(const Dae& dae, std::span<const double> y, bool from_rest, std::span<double> modes);

  /// Whether any past is to be the value at the start of the run.
  [[nodiscard]] bool follows_start() const;

  /// Gives each such past its value in `y`. Returns an argument whose past that has changed, or 0.
  std::uint32_t follow_start(std::span<const double> y, std::span<double> modes);

  /// Takes in the last step, from `from` to `to` on a clock that began at `origin`.
  void record(Stepper& stepper, DoubleDouble origin, double from, double to);

  /// When the first polynomial ends. Infinite if there is none.
  [[nodiscard]] DoubleDouble next() const;

  /// Moves the outputs to `time`, past any end within `slack` of it, and starts their clock there.
  void advance_to(DoubleDouble time, double slack, const ErrorWeights& error_weights,
                  std::span<double> modes);

 private:
  friend void serialise(class Archive& archive, DelayHistory& history);
  using Coefficients = std::array<double, Delay::degree + 1>;

  /// A step, which comes out of the delay from `start` until the next one starts.
  struct Piece {
    DoubleDouble start;
    double length = 0;
    StepPolynomial path;  ///< In the time since `start`.
  };

  struct Line {
    const Delay* delay = nullptr;
    bool follows_start = false;
    std::deque<Piece> pieces;  ///< Those that are still to come out.
    DoubleDouble known_until;  ///< When the last of them ends.
    DoubleDouble from;         ///< The span of the present polynomial.
    DoubleDouble to;

    [[nodiscard]] DoubleDouble end_of(std::size_t count) const;
    [[nodiscard]] Coefficients interpolate(std::size_t count) const;
    [[nodiscard]] bool fits(const Coefficients& polynomial, std::size_t count,
                            double tolerance) const;
    void hold(double value, std::span<double> modes);
    void refit(DoubleDouble time, double slack, double tolerance, std::span<double> modes);
  };

  std::vector<Line> lines_;
  std::vector<std::uint32_t> arguments_;
  std::vector<StepPolynomial> paths_;
};

}  // namespace galvo
