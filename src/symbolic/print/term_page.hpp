#pragma once

#include <functional>
#include <string>

#include "symbolic/derivation.hpp"

namespace galvo::render {

/// The Lagrangian, the dissipation and Lagrange's equations, as a piece of a web page. What a part
/// adds to each stands in an element of its own, with the part's name as `data-part`.
/// @throws TooLarge
[[nodiscard]] std::string term_page(const symbolic::Lagrangian& model,
                                    const std::function<std::string(PartId)>& name_of);

}  // namespace galvo::render
