#pragma once

#include "convert/code/modelica_scopes.hpp"
#include "convert/code/modelica_writer.hpp"

namespace galvo::conversion::code {

/// The text of scopes that have been filled. Those that come out the same share one class.
[[nodiscard]] std::string write_classes(const FlatModel& flat, Scopes& scopes,
                                        const ModelicaStyle& style, bool has_junctions);

}  // namespace galvo::conversion::code
