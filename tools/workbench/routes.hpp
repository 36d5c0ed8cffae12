#pragma once

#include <string>

#include "http.hpp"
#include "workbench.hpp"

namespace galvo::workbench {

/// What every connection needs to know.
struct Site {
  ServeOptions options;
  int port = 0;
  std::string token;
  std::string greeting;  ///< What the page asks for first, as JSON.
  std::string doorway;   ///< The file that leads a browser to the address, if there is one.
};

[[nodiscard]] std::string make_greeting(const ServeOptions& options);

/// Answers one client's requests until it goes, or one is refused.
void converse(Connection& client, const Site& site);

}  // namespace galvo::workbench
