#pragma once

// The measures that a netlist or a deck has of its own.

#include "galvo/measure.hpp"
#include "model/requests.hpp"

namespace galvo {

[[nodiscard]] bool has_measures(const Network& model, RequestKind kind);

/// Takes those of one analysis. As in SPICE, one that has no value leaves the others theirs. The
/// table has one row, or for a sweep, one for each value of its outer axes, which come first.
/// @throws InputError, SolverError if the analysis itself fails.
[[nodiscard]] MeasureResult take_measures_of(const Network& model, RequestKind kind,
                                             MeasureOptions options);

/// Those that are the same text whatever the parameters are, as a sweep needs. None if any is not.
[[nodiscard]] std::vector<Assignment> fixed_measures(const Network& model);

/// A table of these rows, which stand one after the other.
[[nodiscard]] Table table_of(std::vector<Column> columns, std::span<const double> cells);

}  // namespace galvo
