#pragma once

// Controlled sources that are given in frequency: LAPLACE, FREQ and DELAY. These throw
// `ParseError`.

#include "netlist/spice/settings.hpp"

namespace galvo::spice {

[[nodiscard]] bool is_frequency_response(Excerpt word);

/// Reads the keyword and all that belongs to it. `control` is the input, if that came before.
[[nodiscard]] Term read_frequency_response(Cursor& card, Writer& writer,
                                           std::optional<Term> control = {});

/// `value` through the function of a B card's `Laplace=`, if it has one.
[[nodiscard]] Term filtered(const Term& value, Settings& settings);

}  // namespace galvo::spice
