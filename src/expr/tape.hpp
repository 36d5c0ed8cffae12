#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "expr/curve.hpp"
#include "expr/expr.hpp"

namespace galvo {

/// Expressions compiled to a straight-line program. Threads may share a tape; each runs it in a
/// `TapeRun` of its own.
class Tape {
 public:
  Tape() = default;
  /// `inputs` must hold every symbol of `outputs`, and `curves` must outlive the tape.
  Tape(const std::vector<Expr>& inputs, const std::vector<Expr>& outputs, const Curves& curves);

  /// How many `ExpRamp`s it has, each of which is the law of a junction.
  [[nodiscard]] std::size_t junctions() const { return junction_operands_.size(); }

 private:
  friend void serialise(class Archive& archive, Tape& tape);
  friend class TapeRun;
  friend class TapeResolution;
  struct Instruction {
    Op op;
    /// Registers. The `c` of a power, if not 0, has the next higher power of the same base.
    std::uint32_t result, a, b, c;

    [[nodiscard]] std::vector<std::uint32_t> operands() const;
  };
  std::uint32_t emit(Op op, std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0);
  std::uint32_t emit_whole_power(std::uint32_t base, int exponent);

  const Curves* curves_ = nullptr;
  std::uint32_t inputs_ = 0;
  std::uint32_t registers_ = 0;
  std::vector<std::pair<std::uint32_t, double>> constants_;
  std::vector<Instruction> code_;
  std::vector<std::uint32_t> outputs_;
  std::vector<std::uint32_t> junction_operands_;
  std::vector<Tape> integrands_;  // each takes this tape's inputs, and then the dummy
};

/// Where a run takes each junction's exponential. From a poor guess, Newton's method overflows on
/// an exponential, or comes down it by one e-fold an iteration. So the exponential is replaced by
/// its tangent at the point where it has the value that the last tangent predicted, as in SPICE (L.
/// Nagel, SPICE2, 1975).
enum class Limiting : std::uint8_t {
  Off,  ///< At its operand, which is then the last point.
  On,
  Given,  ///< At the point that `set_junction_point` gave.
};

/// In e-folds, over the junctions that carry any current.
struct JunctionMoves {
  double from_last_point = 0;  ///< The most that an operand is.
  double from_new_point = 0;   ///< The same, after limiting.

  void include(const JunctionMoves& other) {
    from_last_point = std::max(from_last_point, other.from_last_point);
    from_new_point = std::max(from_new_point, other.from_new_point);
  }
};

/// The registers of a tape, for several sets of inputs side by side.
class TapeRun {
 public:
  explicit TapeRun(const Tape& tape, std::size_t lanes = 1);

  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] double* input(std::size_t k) { return &registers_[k * lanes_]; }
  [[nodiscard]] const double* output(std::size_t k) const {
    return &registers_[tape_->outputs_[k] * lanes_];
  }
  /// These inputs keep the values that they now have, so what only they decide is computed once.
  void fix_inputs(std::size_t first, std::size_t count);
  /// Computes the first `count` lanes.
  void run(std::size_t count = 1, Limiting limiting = Limiting::Off);
  /// Shows the last run's first lane to the `ValueTrace`, if one is watching.
  void trace();
  [[nodiscard]] const JunctionMoves& junction_moves() const { return moves_; }
  void set_junction_point(std::size_t k, std::size_t lane, double point) {
    tangents_[k * lanes_ + lane].point = point;
  }
  [[nodiscard]] const double* junction_operand(std::size_t k) const {
    return &registers_[tape_->junction_operands_[k] * lanes_];
  }

 private:
  template <std::size_t Width>
  void run_by(std::size_t count, Limiting limiting);
  void run_by_fours(std::size_t count, Limiting limiting);
  void run_junction(const Tape::Instruction& step, std::size_t count, Limiting limiting);
  void run_other(const Tape::Instruction& step, std::size_t count);
  double area(const Tape& integrand, std::size_t lane, double upper);

  const Tape* tape_;
  std::vector<Tape::Instruction> code_;
  std::size_t lanes_;
  // A vector that straddles two cache lines is slow to store and load again.
  std::vector<double, boost::alignment::aligned_allocator<double, 64>> registers_;
  struct Tangent {
    double point = 0;
    double slope = 0;
  };
  std::vector<Tangent> tangents_;  // of each junction, in each lane
  JunctionMoves moves_;
};

}  // namespace galvo
