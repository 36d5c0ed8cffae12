#pragma once

// What a Jacobian in symbols takes from `kinematics`.

#include <string>
#include <vector>

#include "analysis/chain.hpp"

namespace galvo::analysis {

/// @throws InputError if there is none of that name.
[[nodiscard]] PartId find_body(const Network& network, const std::string& name);

/// At the starting pose, with the coordinates of these names independent. @throws InputError
[[nodiscard]] Chain::Basis basis_at_start(const Network& network, PartId body,
                                          const std::vector<std::string>& independent);

}  // namespace galvo::analysis
