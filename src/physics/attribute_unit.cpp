#include "physics/attribute_unit.hpp"

namespace galvo {

std::string attribute_unit(const PortDimension& measure, Domain first, Domain second) {
  const auto [across, through, time, second_across, per_root, kelvin, metre] = measure;
  if (per_root || kelvin != 0 || metre != 0) return unit_name(measure.in(first, second));
  const auto unit = [](Domain domain, Variable variable) {
    return std::string(quantity(domain, variable).unit);
  };
  if (second_across == 0 && across + through == 1 && across * through == 0 && time * time == time)
    return unit(first, static_cast<Variable>(through + 2 * time));
  if (second_across == 0 && is_angle(first) && across == -1 && through == 1 && time <= 0)
    return time == 0 ? "N*m*s/rad" : "N*m/rad";
  if (second_across == -1 && time == 0 && first == Domain::Fluid && through == 1)
    return is_angle(second) ? "m^3/rad" : "m^2";
  if (second_across == -1 && time == 0 && !has_position(first) && has_position(second) &&
      across + through == 1)
    return unit(second, Variable::Through) + "/" +
           unit(first, across == 1 ? Variable::Through : Variable::Across);
  return unit_name(measure.in(first, second));
}

}  // namespace galvo
