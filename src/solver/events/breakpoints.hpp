#pragma once

#include <span>
#include <vector>

#include "dae/dae.hpp"

namespace galvo {

/// Times that differ by no more than this are one instant: sums of rounded delays and periods
/// should meet where the user means them to.
[[nodiscard]] double instant(double time);

/// The corners and jumps of the waveforms, which are known ahead.
class Breakpoints {
 public:
  /// Puts the waveforms in `modes` as they are while time is held at zero. A run must first
  /// `advance_to` t = 0, which turns `t > 0` on.
  Breakpoints(const Dae& dae, std::span<double> modes);

  /// Infinite if there is none.
  [[nodiscard]] DoubleDouble next() const { return next_; }
  /// Moves the waveforms to `time`, past any breakpoint within `slack` of it, and starts their
  /// local clock there.
  void advance_to(DoubleDouble time, double slack, std::span<double> modes);

 private:
  friend void serialise(class Archive& archive, Breakpoints& breakpoints);
  struct Piece {
    const Switch* of;
    std::int64_t number;
    DoubleDouble start;
    DoubleDouble end;
  };
  static void enter(Piece& piece, std::int64_t number, std::span<double> modes);

  std::vector<Piece> pieces_;
  DoubleDouble next_ = HUGE_VAL;
};

}  // namespace galvo
