// What a DAE remembers of its past, besides its stores.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace galvo {

/// A sampled signal, which is a mode that changes at each tick of its clock.
struct Sampler {
  /// Its modes, from `mode` on. The equations read `Held`. At a tick, the other samplers read
  /// `Fresh` for its new value, and `Held` for its previous one. `Ticks` counts those so far.
  enum Mode : std::uint8_t { Held, Fresh, Ticks, Modes };

  std::uint32_t mode = 0;
  std::uint32_t clock = 0;   ///< The waveform whose breakpoints are its ticks.
  std::uint32_t row = 0;     ///< In `Dae::sampling`.
  std::uint32_t depth = 0;   ///< It reads the new values only of samplers of a lower one.
  std::uint32_t signal = 0;  ///< Its number among the model's named signals.
  double initial = 0;
};

/// An unknown that is another as it was some time ago.
///
/// In a run it is a polynomial in `Shift` + `Scale` times the elapsed time, whose coefficients are
/// modes too. Outside a run it is a first-order lag of the same time. That has the delay's steady
/// state, and holds as much of what passes through it.
struct Delay {
  static constexpr int degree = 8;
  /// Its modes, from `mode` on. `Running` is 1 in a run.
  enum Mode : std::uint8_t {
    Running,
    Shift,
    Scale,
    Coefficients,
    Modes = Coefficients + degree + 1
  };

  std::uint32_t mode = 0;
  std::uint32_t argument = 0;
  std::uint32_t output = 0;
  double time = 0;
  std::optional<double> before;  ///< The argument before a run from rest, if not that at the start.
};

/// A term that small signals add to an equation, and that no finite number of states can give:
/// `gain`(s) times an unknown. The Jacobian has an entry there.
struct Transfer {
  using Function = std::function<std::complex<double>(std::complex<double>)>;

  std::uint32_t row = 0;
  std::uint32_t column = 0;
  Function gain;
  Function slope;    ///< Its derivative by s.
  double delay = 0;  ///< 0 unless it is that of a `Delay`.
  /// Otherwise, in rad/s, about the lowest and the highest at which its filter changes its order.
  std::vector<double> corners;
};

}  // namespace galvo
