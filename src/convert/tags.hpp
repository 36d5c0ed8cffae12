#pragma once

// Which part of the netlist language has an element's law.

#include <optional>
#include <string_view>

#include "convert/sketch.hpp"

namespace galvo::conversion {

struct Attribute {
  std::string_view name;
  Sym formula;
  Dimension dimension;
  Quantity variable = {};  ///< Of a law.
};

[[nodiscard]] std::string_view netlist_tag(const Element& element);

/// Its `value`, unless it needs a law.
[[nodiscard]] std::optional<Attribute> netlist_value(const Element& element);

/// Its value or its law, and its start.
[[nodiscard]] std::vector<Attribute> netlist_attributes(const Element& element,
                                                        const Network& network);

/// The coefficient of a linear loss or store that gives `to`, if it has one.
[[nodiscard]] Sym coefficient_for(const Element& element, Variable to);

/// The content of a store at which its across or through variable is `level`.
[[nodiscard]] Sym content_at(const Element& element, Sym level);

/// Its law, in the dummy, whether or not it is linear.
[[nodiscard]] Sym law_of(const Element& element);

}  // namespace galvo::conversion
