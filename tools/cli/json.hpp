#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <string>

#include "galvo/operating_point.hpp"

namespace galvo::cli {

using Json = nlohmann::ordered_json;

[[nodiscard]] inline std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

[[nodiscard]] inline Json point_json(const OperatingPoint& point) {
  Json document = {{"choice", std::array{"any", "given", "near", "reached"}.at(
                                  static_cast<std::size_t>(point.choice))},
                   {"stable", point.unproven ? Json() : Json(point.stable)}};
  for (const auto& [key, values] :
       {std::pair{"values", &point.values}, {"holding_forces", &point.holding_forces}}) {
    document[key] = Json::object();
    for (const auto& each : *values) document[key][each.name] = each.value;
  }
  document["states"] = Json::object();
  for (const auto& [part, state] : point.states) document["states"][part] = state;
  return document;
}

}  // namespace galvo::cli
