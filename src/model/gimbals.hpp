#pragma once

#include "model/bodies.hpp"
#include "model/mechanism.hpp"

namespace galvo {

/// Each three turns in a row, in the attitude of a body, that can have gimbal lock.
[[nodiscard]] std::vector<Mechanism::Gimbal> find_gimbals(Bodies& bodies);

}  // namespace galvo
