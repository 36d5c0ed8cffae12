#pragma once

#include <optional>

#include "analysis/linear/response.hpp"
#include "galvo/margins.hpp"

namespace galvo::analysis {

/// The margins of response `k` as the gain of a loop, between two frequencies in Hz. An end that is
/// not given lies beyond the poles and the crossings. It leaves `stable` and `point` unset.
[[nodiscard]] Margins find_margins(FrequencyResponse& response, std::size_t k,
                                   std::optional<double> from, std::optional<double> to,
                                   const ProgressCallback& progress);

[[nodiscard]] Margins margins(const Network& network, const LoopOptions& options);

[[nodiscard]] RootLocus root_locus(const Network& network, const LoopOptions& options);

/// @throws InputError unless the model has one probe, to be the loop's gain.
void require_one_loop(const Network& network);

}  // namespace galvo::analysis
