#pragma once

#include <functional>

#include "model/scope.hpp"

namespace galvo {

/// Called for each element once for each use of it, in the order written.
using Visitor = std::function<void(Netlist::Id element, Scope& scope)>;

/// Expands instances and repeats. `visit` sees everything but definitions and repeats; it sees an
/// instance with the scope inside it. A `ParseError` from it is reported under the element's name.
/// Every walk of one context visits the same elements. The walk that adds the parts to the network
/// can fill in the instances and repeats of an `outline`.
void walk(Context& context, const Visitor& visit, Outline* outline = nullptr);

/// @throws InputError, without expanding the netlist, if it is endless or has too many parts.
void check_size(Context& context);

/// The mistake of passing the limit on parts.
[[nodiscard]] ParseError too_many_parts(Span where);

}  // namespace galvo
