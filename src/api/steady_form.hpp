#pragma once

#include "galvo/model.hpp"

namespace galvo {

/// The model in coordinates in which its steady motion can be found. That is the model itself,
/// unless it needs `SpinAngles`.
[[nodiscard]] Model steady_form(const Model& model);

}  // namespace galvo
