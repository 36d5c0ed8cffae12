#pragma once

#include <functional>

#include "solver/steady/relaxation.hpp"

namespace galvo {

/// Moves a state to a rest by Newton's method. False if it finds none.
using RestFinder = std::function<bool(Equilibrium&)>;

/// A lasting swing may pass through several wells, and then the least loss would decide in which it
/// ends. Returns an unknown in which `state` differs from another stable rest within the swing, or
/// 0.
///
/// Newton's method looks for those from places all over the swing. Rests that lie on one line of
/// equilibria, or whole turns apart, count as one.
[[nodiscard]] std::size_t find_other_well(System& system, const Equilibrium& state,
                                          const Relaxation& way, const RestFinder& find_rest);

}  // namespace galvo
