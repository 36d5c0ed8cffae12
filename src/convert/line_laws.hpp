// A line in a generalised network. Its `value` is across over through in a wave, and its `settings`
// are its "delay" and any losses: "series" as across over through, and "shunt" the other way up.
#pragma once

#include "convert/analogue/rescale.hpp"
#include "convert/reading.hpp"
#include "convert/tags.hpp"

namespace galvo::conversion {

/// @throws InputError if the result is a bond graph.
void read_line(Reading& reading, PartId part, Element element, const Treatment& how);

/// Restates a line in new variables. Where those would turn one end against the other, the second
/// end's nodes change places and its `changes` are negated. @throws InputError
void rescale_line(const GeneralisedNetwork& generalised, Element& line,
                  std::vector<Rescaling>& changes);

/// Negates the network beyond each line that has come out turned, so that both ends face one way.
void straighten_lines(GeneralisedNetwork& generalised);

[[nodiscard]] const ComponentType& line_type(Domain domain);

[[nodiscard]] std::vector<Attribute> line_attributes(const Element& line);

}  // namespace galvo::conversion
