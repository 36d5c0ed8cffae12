#pragma once

#include "model/layout.hpp"
#include "model/scope.hpp"

namespace galvo {

/// A part's attributes as expressions in the scratch pool, in the order of its type's.
/// One that is not given is empty. After them come the turns of its rotation: see notation.hpp.
using Attributes = std::vector<Expr>;

/// Binds what the element and `--set` say of a part, and reports each mistake in it.
[[nodiscard]] Attributes bind_attributes(Netlist::Id element, PartId part, Scope& scope,
                                         const Layout& layout);

}  // namespace galvo
