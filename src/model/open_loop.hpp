// The gain round a loop, by injection (R. D. Middlebrook, Int. J. Electronics 38, 1975).
//
// A signal or a source whose value was y becomes x = y + u, where u is a test source of zero. What
// reads it takes no power from it, so the loop's gain is exactly -y / x. The loop is never cut, and
// the steady state and its stability are those of the model itself.
#pragma once

#include <optional>
#include <string_view>

#include "model/named_signals.hpp"
#include "netlist/netlist.hpp"

namespace galvo {

/// The name of the test source, and of its node.
constexpr std::string_view loop_test = "loop#test";

/// A copy with the test source.
[[nodiscard]] Netlist with_loop_test(const Netlist& netlist);

/// Adds the test signal to `value`, and gives the loop's gain.
/// @throws ParseError if nothing comes back to it.
[[nodiscard]] Expr inject_test(Context& context, std::string_view name, Span where,
                               NamedSignals::Value& value);

/// Does that for the named signal called `name`, if there is one.
void open_signal(Context& context, std::string_view name);

/// @throws InputError if neither a signal nor a source has been found for `name`.
void require_loop(const Context& context, std::string_view name);

}  // namespace galvo
