#pragma once

// The linear algebra of a system as it was last linearised. Its *variables* are the unknowns and,
// numbered on from those, what each of the DAE's stores holds.

#include <optional>
#include <vector>

#include "linalg/spectrum.hpp"
#include "solver/system.hpp"

namespace galvo {

struct Poles {
  Spectrum moving;  ///< Those that are not zero.
  /// For each pole at zero, the variables in the sum that nothing restores.
  std::vector<std::vector<std::uint32_t>> drifts;
};

/// Every finite pole, but none that only a probe or a redundant displacement would add. Empty if
/// the equations are singular here. @throws InputError past a limit of work.
[[nodiscard]] std::optional<Poles> find_poles(const System& system);

/// The same, for a job that can do without them: empty if the model is large.
[[nodiscard]] std::optional<Poles> find_poles_quickly(const System& system);

/// The poles other than zero that a band must span. They include those that only a probe adds, and
/// real ones that stand in for delays and for filters that are not rational. Empty as above.
[[nodiscard]] std::optional<std::vector<std::complex<double>>> find_band_poles(
    const System& system);

/// Some rows of a map, counted from 0, which is linearised at the same point as the system.
struct Outputs {
  const MapRun& map;
  std::vector<std::size_t> rows;
  /// If set, the source is whatever makes this row follow the input, so that the response of each
  /// of the others is its ratio to this one.
  std::optional<std::size_t> denominator;
};

/// From the DAE's inputs to its outputs, with as few states as that takes.
struct Realisation {
  using Matrix = std::vector<std::vector<double>>;
  /// A sum of variables, and of each input and its derivatives.
  struct State {
    std::vector<std::pair<std::uint32_t, double>> variables;
    Matrix inputs;
  };
  Matrix a;
  Matrix b;
  Matrix c;
  std::vector<Matrix>
      d;  ///< By output and input: the factors of that and of any derivatives of it.
  std::vector<State> states;
  Spectrum poles;  ///< Those that are not zero.
};

/// Empty if the equations are singular here. @throws InputError past a limit of work.
/// The `inputs` are that many unknowns, from `Dae::input` on.
[[nodiscard]] std::optional<Realisation> realise(const System& system, const Outputs& outputs,
                                                 std::size_t inputs = 1);

struct OutputZeros {
  Spectrum zeros;         ///< With those at the origin first.
  std::size_t order = 0;  ///< How many poles are left when common factors have been cancelled.
  bool responds = false;
};

/// The same, for the zeros of each output.
[[nodiscard]] std::optional<std::vector<OutputZeros>> find_zeros(const System& system,
                                                                 const Outputs& outputs);

}  // namespace galvo
