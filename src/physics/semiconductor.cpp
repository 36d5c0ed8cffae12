#include "physics/semiconductor.hpp"

#include <algorithm>

#include "expr/derivative.hpp"

namespace galvo::components {
namespace {

constexpr double usual_leak = 1e-12;

}  // namespace

Expr Depletion::charge(const Symbols& s, Expr v) const {
  const Expr below = s.smooth_min(v / potential, knee);
  const Expr above = v / potential - below;
  const Expr power = 1 - grading;
  const Expr curved =
      select(power, (1 - apply(Op::Pow, 1 - below, power)) / select(power, power, s.number(1)),
             -apply(Op::Log, 1 - below));
  const Expr straight =
      apply(Op::Pow, 1 - knee, -grading) * (above + grading / (1 - knee) * square(above) / 2);
  return capacitance * potential * (curved + straight);
}

Warmth::Warmth(const Symbols& s)
    : nominal(!s.has("temperature") && !s.has("tnom")),
      thermal(s.named("V_T", "V", s.number(thermal_voltage))),
      s_(s) {
  rise = s.number(0);
  if (nominal) return;
  const Expr room = s.named("T_0", "K", s.number(room_temperature));
  kelvin = s.has("temperature") ? s["temperature"] : room;
  measured = s.has("tnom") ? s["tnom"] : room;
  rise = kelvin - measured;
  thermal = thermal * (kelvin / room);
}

Expr Warmth::scaled(Expr value, Expr power) const {
  return nominal ? value : value * apply(Op::Pow, kelvin / measured, power);
}

Expr Warmth::saturation(Expr current, Expr gap, Expr power, Expr emission) const {
  if (nominal) return current;
  return scaled(current, power / emission) *
         apply(Op::Exp, rise / measured * gap / (thermal * emission));
}

/// Varshni's law.
Expr Warmth::band_gap(Expr at) const {
  const Expr fall = s_.named("alpha_g", "V/K", s_.number(7.02e-4));
  return s_.named("E_g0", "V", s_.number(1.16)) -
         fall * square(at) / (at + s_.named("beta_g", "K", s_.number(1108)));
}

Expr Warmth::potential_at(Expr given, Expr at) const {
  const Expr ratio = at / measured;
  return (given - band_gap(measured)) * ratio + band_gap(at) -
         3 * thermal * (at / kelvin) * apply(Op::Log, ratio);
}

Expr Warmth::potential(Expr given) const { return nominal ? given : potential_at(given, kelvin); }

Depletion Warmth::layer(Depletion given) const {
  if (nominal) return given;
  const Expr room = s_.named("T_0", "K", s_.number(room_temperature));
  const Expr expansion = s_.named("alpha_C", "1/K", s_.number(4e-4));
  const Expr at_room = potential_at(given.potential, room);
  const auto over_room = [&](Expr at, Expr built_in) {
    return given.grading * (expansion * (at - room) + 1 - built_in / at_room) + 1;
  };
  const Expr now = potential(given.potential);
  return {given.capacitance * over_room(kelvin, now) / over_room(measured, given.potential), now,
          given.grading, given.knee};
}

TransistorLaws::TransistorLaws(const Symbols& symbols, Polarity polarity, const ComponentType& type)
    : s(symbols), warmth(s), zero(s.number(0)), polarity_(polarity), type_(type) {
  own = oriented(zero.pool().symbol(Kind::Dummy));
  energies_.kinetic = energies_.dissipation = zero;
  energies_.incomplete = true;
  energies_.momentum_is_content = false;
}

Expr TransistorLaws::value(std::string_view attribute) const {
  return s.value_or(attribute, type_.usual(attribute));
}

Expr TransistorLaws::junction(Expr saturation, Expr emission, Expr v) const {
  constexpr double most_amperes = 1e6;
  return s.growth(saturation, zero, v / (warmth.thermal * emission), most_amperes);
}

void TransistorLaws::conduct(std::size_t port, Expr current) {
  energies_.transports.push_back({port, oriented(current), zero});
}

void TransistorLaws::conduct_with_leak(std::size_t port, Expr current) {
  if (s.exact() || s.has("leak")) {
    current +=
        (s.has("leak") ? s["leak"] : s.named("G_leak", "S", s.number(usual_leak))) * bias(port);
  } else {
    energies_.remark = "a run adds a leak of 1e-12 S across each junction";
  }
  conduct(port, current);
}

void TransistorLaws::resist(std::size_t port, std::string_view attribute, Expr resistance) {
  if (!s.has(attribute)) return;
  if (!resistance) resistance = s[attribute];
  const bool in_current = s.prefers_through() || !s.invertible(attribute);
  energies_.dissipation += in_current ? resistance * (square(s.current(port)) / 2)
                                      : square(s.voltage(port)) / 2 / resistance;
  lead_noise_.push_back(in_current ? johnson(s.current(port), resistance)
                                   : johnson(s.voltage(port), 1 / resistance));
}

void TransistorLaws::resist_with_control(std::size_t port, Expr resistance) {
  conduct(port, bias(port) / resistance);
  lead_noise_.push_back(johnson(s.voltage(port), 1 / resistance));
}

NoiseSource TransistorLaws::johnson(Expr on, Expr loss) const {
  if (!s.has("temperature")) return thermal_noise(on, loss);
  return {.on = on, .density = 4 * boltzmann * warmth.kelvin * loss};
}

NoiseSource TransistorLaws::flicker(std::size_t port, Expr current) const {
  return flicker_noise(s.voltage(port), current, s["kf"], value("af"), s.number(1));
}

std::vector<NoiseSource> TransistorLaws::with_leads(std::vector<NoiseSource> sources) const {
  sources.insert(sources.end(), lead_noise_.begin(), lead_noise_.end());
  return sources;
}

std::vector<NoiseSource> TransistorLaws::channel_noise(std::size_t port, Expr current,
                                                       std::array<std::size_t, 2> gates) const {
  const Expr transconductance =
      partial(current, s.voltage(gates[0])) + partial(current, s.voltage(gates[1]));
  return with_leads({johnson(s.voltage(port), 2.0 / 3 * apply(Op::Abs, transconductance)),
                     flicker(port, current)});
}

void TransistorLaws::store(std::size_t port, Expr charge) {
  if (!charge.is(0)) energies_.kinetic += apply(Op::Area, oriented(charge), s.voltage(port));
}

void TransistorLaws::store(std::size_t port, std::string_view attribute) {
  energies_.kinetic += s[attribute] * (square(s.voltage(port)) / 2);
}

void TransistorLaws::transport_charge(std::size_t port, Expr charge) {
  energies_.transports.push_back({port, zero, oriented(charge)});
}

void TransistorLaws::start_at(std::initializer_list<std::pair<std::size_t, Expr>> voltages) {
  const auto is_given = [&](std::string_view name) {
    return type_.find(name) < type_.attributes.size() && s.has(name);
  };
  if (std::ranges::none_of(initial_voltages, is_given)) return;
  for (const auto& [port, voltage] : voltages)
    energies_.initial.emplace_back(s.voltage(port), voltage);
}

ComponentType with_common_attributes(ComponentType type) {
  using enum Bounds;
  constexpr PortDimension temperature{.kelvin = 1};
  type.behaviour = Behaviour::Transistor;
  type.attributes.insert(
      type.attributes.end(),
      {option("leak", electric::siemens, "the conductance across each junction", NotNegative,
              usual_leak),
       option("kf", measures::pure, "the coefficient of flicker noise, in SI", NotNegative),
       option("af", measures::pure, "the power of the current in that", Positive, 1),
       {.name = "temperature",
        .measure = temperature,
        .summary = "its temperature",
        .need = Need::Optional,
        .usual = room_temperature},
       option("tnom", temperature, "the temperature at which its values hold", Positive,
              room_temperature)});
  return type;
}

}  // namespace galvo::components
