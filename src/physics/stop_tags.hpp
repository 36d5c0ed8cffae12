#pragma once

#include <string_view>

#include "physics/domain.hpp"

namespace galvo {

/// The rigid stop that bounds this integral of a port in a domain. Empty if there is none.
[[nodiscard]] constexpr std::string_view stop_tag(Domain domain, Variable bounded) {
  const bool across = bounded == Variable::AcrossIntegral;
  if (has_position(domain)) return across ? "rigid-stop" : "";
  if (only(domain) == electrical) return across ? "flux-stop" : "charge-stop";
  return only(domain) == fluid && !across ? "volume-stop" : "";
}

}  // namespace galvo
