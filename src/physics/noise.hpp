#pragma once

#include "expr/expr.hpp"

namespace galvo {

constexpr double boltzmann = 1.380649e-23;
constexpr double elementary_charge = 1.602176634e-19;
constexpr double room_temperature = 300.15;

/// A random generalised force in a part, which is independent of every other.
struct NoiseSource {
  /// The rate that it does work on. On a port's across variable it is a current beside the port,
  /// and on a through variable that the part is stated in, a voltage in series. A sum or a
  /// difference of across variables puts it between the outer nodes of those ports.
  Expr on;
  /// Its one-sided power density at 1 Hz, in any of the part's variables.
  Expr density;
  /// If set, a constant: the density falls as the frequency to this power.
  Expr exponent;
  /// Whether `density` is still to be multiplied by 4kT, at the part's temperature.
  bool thermal = false;
};

/// Johnson's noise, of a conductance on an across variable or a resistance on a through variable.
[[nodiscard]] inline NoiseSource thermal_noise(Expr on, Expr loss) {
  return {.on = on, .density = loss, .thermal = true};
}

/// Schottky's noise, 2q|I|, of a current that crosses a barrier one way.
[[nodiscard]] inline NoiseSource shot_noise(Expr on, Expr current) {
  return {.on = on, .density = 2 * elementary_charge * apply(Op::Abs, current)};
}

/// SPICE's flicker noise, kf |I|^af / f^ef.
[[nodiscard]] inline NoiseSource flicker_noise(Expr on, Expr current, Expr kf, Expr af, Expr ef) {
  return {.on = on, .density = kf * apply(Op::Pow, apply(Op::Abs, current), af), .exponent = ef};
}

}  // namespace galvo
