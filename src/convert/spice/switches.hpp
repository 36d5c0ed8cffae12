#pragma once

#include "convert/spice/formulas.hpp"

namespace galvo::conversion {

/// Whether the part is a switch that becomes an S card. That has no resistance of zero, so a plain
/// switch with none is a formula, which is exact.
[[nodiscard]] bool is_switch_card(const Network& network, const Laws& laws, PartId part);

/// The S card of a switch whose law is `voltage`, without its nodes. Its control goes to `cards`,
/// and its model to `models`.
[[nodiscard]] Sheet::Card switch_card(const Network& network, PartId part, Expr voltage, Laws& laws,
                                      SpiceFormulas& formulas, Sheet& sheet, Sheet::Cards& cards,
                                      Sheet::Cards& models);

}  // namespace galvo::conversion
