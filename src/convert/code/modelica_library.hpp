// What the Modelica Standard Library calls things. The names are those of its version 4.
#pragma once

#include <string>
#include <string_view>

#include "physics/domain.hpp"

namespace galvo::conversion::code {

/// The connector of a domain. Its variables are those of the library's, so that the two connect.
struct Connector {
  std::string_view name;
  std::string_view potential;
  std::string_view flow;
  std::string_view ground;  ///< The name of the model that holds a node at zero.
  /// The library's own connector, and its ground with the connector of that. Empty if it has none.
  std::string_view standard;
  std::string_view standard_ground;
  std::string_view standard_ground_port;
  std::string_view standard_ground_level;  ///< The parameter that says where it is, if it has one.
};

[[nodiscard]] const Connector& connector_of(Domain domain);

/// A part of the library that has the law of a tag. A part that has none is written out.
struct StandardPart {
  /// In each of these, '@' stands for the instance and its dot.
  struct Port {
    std::string_view a;
    std::string_view b;  ///< Empty if the second node must be ground.
    std::string_view across;
    std::string_view through;
    std::string_view place;
  };

  std::string_view tag;
  bool varies;  ///< Whether it is for a `value` that varies.
  std::string_view type;
  std::string_view value;
  std::array<Port, 2> ports;
  std::string_view length;     ///< Its name for that attribute, if it has one.
  std::string_view modifiers;  ///< What it always needs.
};

/// Null if there is none.
[[nodiscard]] const StandardPart* standard_part(std::string_view tag, bool varies);

/// A unit as Modelica writes it: "N.m/A" for "N*m/A". Empty if it has no such form.
[[nodiscard]] std::string modelica_unit(std::string_view unit);

}  // namespace galvo::conversion::code
