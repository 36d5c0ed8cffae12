#pragma once

// Which part of the netlist language has an element's law.

#include <optional>
#include <string_view>

#include "convert/generalised_network.hpp"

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

/// A source's law under this name, and its `dc`, `ac`, `phase` and `gain`. The law's formula is
/// empty if the source has no value.
[[nodiscard]] std::vector<Attribute> source_attributes(const Element& source, std::string_view law);

/// Those of a friction, a stop, a switch or an op-amp. What a stop bounds is `start` at t = 0.
[[nodiscard]] std::vector<Attribute> limit_attributes(const Element& element, Sym start);

/// What must be taken from a source's value, since its nodes start elsewhere than the original's.
[[nodiscard]] Sym shift_of(const Element& source);

/// The quantity of a source's value, if that is not the one that it imposes.
[[nodiscard]] std::string_view input_name(const Element& source);

/// Whether a source has no value, so that it is written with none.
[[nodiscard]] bool is_blank(const Element& element);

/// The coefficient of a linear loss or store that gives `to`, if it has one.
[[nodiscard]] Sym coefficient_for(const Element& element, Variable to);

/// The content of a store at which its across or through variable is `level`.
[[nodiscard]] Sym content_at(const Element& element, Sym level);

/// Whether a store needs no initial value. With none, the variable of its law starts at zero, and
/// the other has whatever the law gives there.
[[nodiscard]] bool starts_unasked(const Element& element);

/// Its law, in the dummy, whether or not it is linear.
[[nodiscard]] Sym law_of(const Element& element);

}  // namespace galvo::conversion
