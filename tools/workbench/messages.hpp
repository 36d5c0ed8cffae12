#pragma once

// What the page and the server say to each other is JSON. page/src/api.ts has its types.

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "galvo/diagnostic.hpp"

namespace galvo::workbench {

using Json = nlohmann::json;

[[nodiscard]] inline std::string as_line(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

[[nodiscard]] inline Json as_json(const std::vector<Diagnostic>& diagnostics) {
  Json all = Json::array();
  for (const Diagnostic& each : diagnostics) {
    all.push_back({{"severity", each.severity == Severity::Error     ? "error"
                                : each.severity == Severity::Warning ? "warning"
                                                                     : "info"},
                   {"message", each.message},
                   {"help", each.help},
                   {"file", each.file},
                   {"line", each.line},
                   {"column", each.column},
                   {"length", each.excerpt_length}});
  }
  return all;
}

[[nodiscard]] inline Json failure(const Error& error) {
  return {{"failed", true}, {"diagnostics", as_json(error.diagnostics())}};
}

}  // namespace galvo::workbench
