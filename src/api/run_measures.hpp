#pragma once

#include "galvo/measure.hpp"
#include "model/requests.hpp"

namespace galvo {

/// As `take_measures_of`, with the two further forms that the reader of decks writes: the calls of
/// run_cycles.hpp, and `each(N)` for the count of a crossing. A measure with that, or that reads
/// such a measure, is taken at the Nth crossing and at each later one, as NAME_1, NAME_2 and so on.
[[nodiscard]] MeasureResult take_deck_measures(const Network& model, RequestKind kind,
                                               const MeasureOptions& options);

}  // namespace galvo
