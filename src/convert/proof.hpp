#pragma once

#include "galvo/convert.hpp"

namespace galvo {

/// Whether a conversion is held to its original, which takes nearly all of its time. Only a test of
/// something else may leave that out.
enum class Proof : bool { LeftOut, Made };

[[nodiscard]] Conversion convert(const Model& model, const ConvertOptions& options, Proof proof);

}  // namespace galvo
