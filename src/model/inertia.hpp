#pragma once

#include <optional>

#include "model/bodies.hpp"

namespace galvo {

/// Gives a body the moments of inertia of its shape, if it states none. One that turns about z
/// alone then has its `inertia`, and any other the entries of its tensor. `axis` is the only one
/// that it turns about, if there is such. @throws ParseError
void settle_inertia(Bodies& bodies, PartId body, std::optional<std::size_t> axis,
                    Attributes& attributes);

}  // namespace galvo
