#pragma once

// What the canvas and the text editor need.

#include "messages.hpp"

namespace galvo::workbench {

/// The catalogue of parts, and the models of the library.
[[nodiscard]] Json describe_library();

/// The mistakes in a model, what it holds, and its sketch if it is XML.
[[nodiscard]] Json examine(const Json& request);

}  // namespace galvo::workbench
