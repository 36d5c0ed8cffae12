#pragma once

#include "commands.hpp"

namespace galvo::cli {

// `simulate` and `ac` with `--vary`: one plot, with a curve for each value.
Status run_overlay(const Arguments& arguments, const TransientOptions& options);
Status run_overlay(const Arguments& arguments, const AcOptions& options);

}  // namespace galvo::cli
