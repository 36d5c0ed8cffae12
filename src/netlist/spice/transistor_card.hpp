#pragma once

#include "netlist/spice/settings.hpp"

namespace galvo::spice {

/// What a zero means for one of a model's parameters.
enum class Zero : std::uint8_t {
  Itself,   // and that is not its usual value
  Nothing,  // so the attribute can be left out
  Tiny,     // the same, but the attribute must be above zero
  Infinite,
};

struct Parameter {
  std::string_view spellings;  // the first is the attribute's
  int area_power = 0;
  Zero zero = Zero::Itself;
  /// The spellings of its linear temperature coefficient, and of the quadratic one.
  std::string_view linear{};
  std::string_view quadratic{};
};

/// What Q, J and M have in common. The temperature laws are those of the parts, so most of a
/// model's values pass straight on. Everything here throws `ParseError`.
class TransistorCard {
 public:
  /// Reads the whole card. Its model's type must be one of `types`.
  TransistorCard(Excerpt name, Cursor& card, std::string_view types, Writer& out);

  /// Sets the part's tag, and its nodes, of which `form` names from `least` to `most`.
  void join(std::string_view tag, std::size_t least, std::size_t most, std::string_view form);
  void set(std::string_view attribute, const Term& value, Zero zero = Zero::Nothing);
  /// Sets an attribute for each of these that the model has.
  void copy(std::initializer_list<Parameter> parameters);
  /// For a parameter that scales with the area, and whose usual value is not zero.
  void copy_scaled(std::string_view attribute, double usual, Zero zero);
  /// `per` divides the coefficient.
  void copy_flicker(const Term& per);
  /// Takes the last two nodes as those of its die and its case, whose voltages are in °C, and
  /// returns them.
  Branch heat_die();
  /// Writes the part. With OFF, the search for an operating point starts with no voltage between
  /// its second node and its third.
  void finish();

  Writer& writer;
  Settings own;
  std::vector<Excerpt> nodes;
  Settings model;
  Element element;
  Term count;  ///< Of copies in parallel.
  Term size;   ///< That, times the area.
  Term kelvin;
  Term rise;  ///< Of the temperature, over the model's.
  bool self_heats = false;

 private:
  void read_option(Cursor& card);

  void read_start(Cursor& card);

  Excerpt name_;
  std::string_view voltages_;  // the attributes for its initial ones
  bool off_ = false;
};

}  // namespace galvo::spice
