#pragma once

// What the public functions of the same names do, on a network.

#include "galvo/fit.hpp"
#include "galvo/periodic.hpp"
#include "galvo/seek.hpp"
#include "galvo/sensitivity.hpp"
#include "galvo/sweep.hpp"
#include "model/network.hpp"

namespace galvo::design {

[[nodiscard]] MeasureResult measure(const Network& model, const MeasureOptions& options);
[[nodiscard]] SweepResult sweep(const Network& model, const SweepOptions& options);
[[nodiscard]] MeasureResult seek(const Network& model, const SeekOptions& options);
/// What `seek` does for more than one value, or more than one goal.
[[nodiscard]] MeasureResult seek_jointly(const Network& model, const SeekOptions& options);
[[nodiscard]] SensitivityResult sensitivity(const Network& model,
                                            const SensitivityOptions& options);
[[nodiscard]] PeriodicResult periodic(const Network& model, const PeriodicOptions& options);
[[nodiscard]] FitResult fit(const Network& model, const FitOptions& options);

}  // namespace galvo::design
