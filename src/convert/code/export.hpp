#pragma once

#include "galvo/convert.hpp"

namespace galvo::conversion::code {

/// Each is `convert` for its target. @throws InputError, SolverError
[[nodiscard]] Conversion to_c(const Model& model, const CodeOptions& options,
                              const ProgressCallback& progress);
[[nodiscard]] Conversion to_modelica(const Model& model, const CodeOptions& options,
                                     const ProgressCallback& progress);

}  // namespace galvo::conversion::code
