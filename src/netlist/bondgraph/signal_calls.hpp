#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace galvo::bonds {

/// A place where a formula of a bond graph reads an element, as in `flow(motor, 2)`. Each view is
/// into the formula.
struct SignalCall {
  std::string_view whole;
  std::string_view word;
  std::string_view name;  ///< Empty for an energy of the whole model.
  std::string_view port;  ///< Empty if it is not given.
};

/// In the order written.
[[nodiscard]] std::vector<SignalCall> signal_calls(std::string_view formula);

/// Whether an attribute of a bond graph's element holds formulas, and not a name or a keyword.
[[nodiscard]] bool holds_formulas(std::string_view key);

/// `text` with what `change` makes of each name. It is also given the argument of a call, or
/// nothing.
[[nodiscard]] std::string map_names(
    std::string_view text,
    const std::function<std::optional<std::string>(std::string_view,
                                                   std::optional<std::string_view>)>& change);

}  // namespace galvo::bonds
