#pragma once

#include <cstdint>
#include <functional>

#include "convert/spice/sheet.hpp"

namespace galvo::conversion {

enum class NameUse : std::uint8_t {
  Node,
  Element,  ///< Whose current is read, or which is coupled.
  Word,     ///< Any other: a parameter, a model, a function or a keyword.
};

/// The card with each name that it uses put through `rename`. Its own name and ground are left.
[[nodiscard]] Sheet::Card renamed(
    Sheet::Card card, const Sheet& sheet,
    const std::function<std::string(NameUse, const std::string&)>& rename);

}  // namespace galvo::conversion
