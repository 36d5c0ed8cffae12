#pragma once

// A deck's measures that count the edges of a waveform. The reader of decks writes each as one
// call, with semicolons between its arguments, and the last two are the ends of its window:
//
//   duty(P; ON; OFF; ...)       The share of the window from each reaching of ON to a fall past OFF
//   cycle_rate(P; ON; OFF; ...) Half the number of switchings, over the length of the window
//   on_time(P; LEVEL; ...)      The time at or above the level, for each cycle
//   stretch_from(P; WAY; LEVEL; N; ...), stretch_to(...)
//                               The Nth edge that goes that way (1, -1, or 0 for either), and the
//                               next. With the level `turn`, an edge is where the signal turns.

#include "galvo/measure.hpp"
#include "model/network.hpp"

namespace galvo {

/// Puts the value of each such measure in the place of its call, and adds any doubt to `result`.
/// @throws InputError, SolverError if the run fails.
void work_out_cycles(const Network& model, const MeasureOptions& options, Requests& requests,
                     MeasureResult& result);

}  // namespace galvo
