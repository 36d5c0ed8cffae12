#pragma once

#include <array>
#include <span>
#include <vector>

#include "dae/dae.hpp"

namespace galvo {

/// An inequality that holds while a state lasts: `sign` (y[`unknown`] - `level`) <= 0.
struct Guard {
  std::uint32_t unknown = 0;  ///< 0 if the state has no end on this side.
  double sign = 0;
  double level = 0;

  /// Positive once the state must end.
  [[nodiscard]] double violation(double value) const { return sign * (value - level); }
};

/// The state of every curve, limit and relay, and the modes that say so to the equations.
class DiscreteState {
 public:
  /// One of those. Its states are whole numbers in a row: the pieces of a curve, -1, 0 and 1 for a
  /// limit, and 0 and 1 for a relay. The first guard leads down the row, and the second up.
  struct Element {
    const Switch* curve = nullptr;
    const Complementarity* limit = nullptr;
    const Relay* relay = nullptr;
    std::int64_t state = 0;
    std::array<Guard, 2> guards;

    [[nodiscard]] bool is(LimitKind kind) const { return limit != nullptr && limit->kind == kind; }
    [[nodiscard]] bool is_open_contact() const { return is(LimitKind::Contact) && state == 0; }
    /// An unknown of the same part, for messages.
    [[nodiscard]] std::uint32_t unknown() const {
      return std::max(guards[0].unknown, guards[1].unknown);
    }
  };

  /// Each curve is on the piece that `y` puts it on. Limits, relays and inputs are as in the
  /// `earlier` modes, or as the DAE starts them. Failing that, an amplifier starts on a rail: under
  /// positive feedback the state between the rails is consistent, but cannot last.
  DiscreteState(const Dae& dae, std::span<const double> y, std::span<const double> earlier = {});

  [[nodiscard]] std::vector<double>& modes() { return modes_; }
  /// The curves, then the limits, then the relays.
  [[nodiscard]] const std::vector<Element>& elements() const { return elements_; }

  /// `rebound` is the `Complementarity::Rebound` of a contact.
  void set(std::size_t element, std::int64_t state, double rebound = 0);

 private:
  friend void serialise(class Archive& archive, DiscreteState& discrete);
  std::vector<double> modes_;
  std::vector<Element> elements_;
};

/// The piece that holds `place`. On a breakpoint, it is the piece on that `side`, -1 or 1.
[[nodiscard]] std::int64_t piece_beside(const Curve& curve, double place, int side);
/// The piece of an argument that rests at `place`. At the end of a table, that keeps its slope.
[[nodiscard]] std::int64_t piece_at_rest(const Switch& curve, double place);

/// All the modes at `y`, with the sources held.
[[nodiscard]] std::vector<double> modes_at(const Dae& dae, std::span<const double> y,
                                           std::span<const double> earlier = {});

}  // namespace galvo
