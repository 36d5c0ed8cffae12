#pragma once

#include "galvo/progress.hpp"
#include "messages.hpp"

namespace galvo::workbench {

/// What one view of the page shows of the model, with the command that would repeat it.
[[nodiscard]] Json show_view(const Json& request, const ProgressCallback& progress);

/// The request, with what it leaves to galvo filled in: the end of a run, the source of a response,
/// the measures, and the domain of an analogue.
[[nodiscard]] Json with_defaults(const Json& request);

}  // namespace galvo::workbench
