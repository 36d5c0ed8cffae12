#pragma once

// What the laws of diodes and transistors share. The equations are SPICE's, as G. Massobrio and
// P. Antognetti set them out in "Semiconductor Device Modeling with SPICE".

#include <memory>

#include "physics/types.hpp"

namespace galvo::components {

namespace electric {
constexpr PortDimension ohms{.across = 1, .through = -1};
constexpr PortDimension siemens{.across = -1, .through = 1};
constexpr PortDimension per_volt{.across = -1};
constexpr PortDimension square_law{.across = -2, .through = 1};
constexpr PortDimension duration{.time = 1};
constexpr PortDimension volts_per_kelvin{.across = 1, .kelvin = -1};
}  // namespace electric

/// The layer without carriers at a junction.
struct Depletion {
  Expr capacitance;  ///< With no bias.
  Expr potential;
  Expr grading;
  Expr knee;  ///< As a share of the potential.

  /// Its slope is capacitance (1 - v / potential)^-grading up to the knee, and goes straight on.
  [[nodiscard]] Expr charge(const Symbols& s, Expr v) const;
};

/// A part's `temperature`, beside the `tnom` at which its values hold. If it has neither, each
/// function gives back the value as it is.
class Warmth {
 public:
  explicit Warmth(const Symbols& s);

  /// value (T / tnom)^power
  [[nodiscard]] Expr scaled(Expr value, Expr power) const;
  /// A saturation current, behind a band gap in volts.
  [[nodiscard]] Expr saturation(Expr current, Expr gap, Expr power, Expr emission) const;
  /// The built-in potential of a junction in silicon.
  [[nodiscard]] Expr potential(Expr given) const;
  [[nodiscard]] Depletion layer(Depletion given) const;
  /// Of silicon, in volts.
  [[nodiscard]] Expr band_gap(Expr at) const;

  bool nominal;
  Expr kelvin;
  Expr measured;  ///< `tnom`
  Expr rise;      ///< Of the one over the other.
  Expr thermal;   ///< kT / q

 private:
  [[nodiscard]] Expr potential_at(Expr given, Expr at) const;

  const Symbols& s_;
};

/// Gathers a transistor's laws. They are written for an n-type part, and turned round for a p-type.
class TransistorLaws {
 public:
  TransistorLaws(const Symbols& symbols, Polarity polarity, const ComponentType& type);

  [[nodiscard]] const Energies& energies() const { return energies_; }

 protected:
  /// An attribute, or else its usual value.
  [[nodiscard]] Expr value(std::string_view attribute) const;
  [[nodiscard]] Expr oriented(Expr x) const { return polarity_ == Polarity::N ? x : -x; }
  [[nodiscard]] Expr bias(std::size_t port) const { return oriented(s.voltage(port)); }
  // The laws that use these two have no jump in value where the choice changes.
  [[nodiscard]] Expr lesser(Expr a, Expr b) const { return s.smooth_min(a, b); }
  [[nodiscard]] Expr greater(Expr a, Expr b) const { return -s.smooth_min(-a, -b); }
  [[nodiscard]] Expr positive(Expr x) const { return greater(x, zero); }
  /// Shockley's law.
  [[nodiscard]] Expr junction(Expr saturation, Expr emission, Expr v) const;

  /// Those of the series resistances, and these.
  [[nodiscard]] std::vector<NoiseSource> with_leads(std::vector<NoiseSource> sources) const;
  [[nodiscard]] NoiseSource johnson(Expr on, Expr loss) const;
  [[nodiscard]] NoiseSource flicker(std::size_t port, Expr current) const;
  /// SPICE's noise of a channel, which is that of two thirds of its transconductance.
  [[nodiscard]] std::vector<NoiseSource> channel_noise(std::size_t port, Expr current,
                                                       std::array<std::size_t, 2> gates) const;

  void conduct(std::size_t port, Expr current);
  /// The same, with the `leak` of a junction beside it.
  void conduct_with_leak(std::size_t port, Expr current);
  /// A series resistance, if the part has that attribute.
  void resist(std::size_t port, std::string_view attribute, Expr resistance = {});
  /// A resistance that depends on other ports.
  void resist_with_control(std::size_t port, Expr resistance);
  /// A charge that depends only on the port's own bias, which it is written in as `own`.
  void store(std::size_t port, Expr charge);
  /// A linear capacitance.
  void store(std::size_t port, std::string_view attribute);
  /// A charge that depends on other ports too.
  void transport_charge(std::size_t port, Expr charge);
  /// The voltages of these ports at the start of a run from rest, if the part has any of its own.
  void start_at(std::initializer_list<std::pair<std::size_t, Expr>> voltages);

  const Symbols& s;
  Warmth warmth;
  Expr zero;
  Expr own;

 private:
  Polarity polarity_;
  const ComponentType& type_;
  Energies energies_;
  std::vector<NoiseSource> lead_noise_;
};

/// The attributes that give a transistor's own initial voltages.
inline constexpr std::array<std::string_view, 5> initial_voltages = {"vbe0", "vce0", "vds0", "vgs0",
                                                                     "vbs0"};

/// Completes a transistor's type with the attributes that all have, and with the laws of `Laws`.
[[nodiscard]] ComponentType with_common_attributes(ComponentType type);
template <class Laws>
[[nodiscard]] ComponentType transistor(ComponentType ports_and_attributes, Polarity polarity) {
  ComponentType type = with_common_attributes(std::move(ports_and_attributes));
  const auto plain = std::make_shared<const ComponentType>(type);
  type.energies = [polarity, plain](const Symbols& s) {
    return Laws(s, polarity, *plain).energies();
  };
  type.noise = [polarity, plain](const Symbols& s) { return Laws(s, polarity, *plain).noise(); };
  return type;
}

}  // namespace galvo::components
