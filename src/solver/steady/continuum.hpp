// Models whose equilibria form a continuum. `relaxed` is the state that `relax` left.
#pragma once

#include "solver/steady/relaxation.hpp"

namespace galvo {

/// A body with no bearing rests at any speed about a principal axis. Along such a line of
/// equilibria the longest steps slide, so if they went far, a rest at `relaxed` itself is taken.
void undo_slide(System& system, Equilibrium& state, const Relaxation& way,
                const std::vector<double>& relaxed);

/// The mean of a lasting motion keeps only what is conserved in a linear sum. If a little of the
/// swing, added to it, leads to another rest, then the motion points to none in particular.
/// Returns an unknown that shows this, or 0.
[[nodiscard]] std::size_t find_tumbling(System& system, const Equilibrium& state,
                                        const Relaxation& way, const std::vector<double>& relaxed);

/// A spin may precess about `state` for ever, with no swing that a loss could take out and leave it
/// there. Returns an unknown that shows this, or 0.
[[nodiscard]] std::size_t find_precession(System& system, const Equilibrium& state,
                                          const Relaxation& way,
                                          const std::vector<double>& relaxed);

}  // namespace galvo
