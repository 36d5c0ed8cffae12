#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "galvo/model.hpp"

namespace galvo {

/// What a model is made of.
struct Structure {
  std::map<std::string, std::size_t> parts;  ///< How many there are of each tag.
  std::map<std::string, std::size_t> nodes;  ///< How many in each domain, not counting ground.
  /// The loop currents and mechanical motions that sources and constraints leave free.
  std::size_t degrees_of_freedom = 0;
  std::size_t stores = 0;  ///< Of energy.
  /// The stores whose contents follow from the sources and the other stores, as that of the second
  /// of two parallel capacitors does. Which of such a group are named may change in any release.
  std::vector<std::string> dependent_stores;
};

/// Examines a model without solving it; parameters and sources need no values.
/// @throws InputError if it has no unique solution.
[[nodiscard]] Structure check(const Model& model);

}  // namespace galvo
