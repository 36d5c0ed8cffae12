// K with a model of type CORE: the magnetic core of Jiles and Atherton, as Xyce states it.
//
// The windings make a field H = sum(N i) / path. The magnetisation follows dM/dt = P dH/dt, where P
// depends on how far M lags behind its value without hysteresis. Each winding is the coil that it
// would be in air, in series with the voltage that the change of M induces. That is P times the
// voltage of the coil, less the share of the gap.

#include "netlist/spice/cores.hpp"

#include <fmt/format.h>

#include <numbers>

#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

constexpr double permeability = 4e-7 * std::numbers::pi;

struct CoreShape {
  Term area;  // m²
  Term path;  // m
  Term gap;   // as a share of the path
};

CoreShape read_shape(Settings& model) {
  const Term path = model.get("path", 1) / 100;
  return {model.get("area", 0.1) * model.get("pack", 1) / 1e4, path,
          model.get("gap", 0) / 100 / path};
}

Term smooth_size(const Term& x, const Term& width) {
  return call("sqrt", {raised(x, 2) + raised(width, 2)});
}

/// P, or dM/dH.
Term susceptibility(Settings& model, const Term& applied, const Term& magnetisation) {
  const Term gap = read_shape(model).gap;
  const Term saturation = model.get("ms", 1e6);
  const Term shape = model.get("a", 1e3);
  const Term reversible = model.get("c", 0.2);
  const Term coupling = model.get("alpha", 5e-5);
  const Term field = applied + (coupling - gap) * magnetisation;
  const Term rounding = model.get("betah", 1e-4) * shape;
  const Term strength = smooth_size(field, rounding);
  const Term lag = saturation * field / (shape + strength) - magnetisation;
  const Term lag_size = smooth_size(lag, model.get("betam", 3.125e-5) * saturation);
  const Term elastic = reversible * saturation * (shape + raised(rounding, 2) / strength) /
                       raised(shape + strength, 2);
  // Where this is negative the curve bends back, and the flux moves against the field.
  const Term stiffness = 1 + (gap - coupling) * elastic;
  const Term rate = call("der", {applied}) * stiffness;
  // Walls give way only while the flux moves towards the value without hysteresis.
  const Term plastic = (1 - reversible) * (choose(relate(rate, "<", 0), -lag, lag) + lag_size) /
                       (2 * (model.get("k kirr", 500) - coupling * lag_size));
  return (elastic + plastic) / (stiffness + gap * plastic);
}

}  // namespace

Winding wind(const Core& core, const Term& turns, Writer& writer) {
  Settings model(core.model, "core", writer);
  const auto [area, path, gap] = read_shape(model);
  return {permeability * area * raised(turns, 2) / path,
          (1 - gap) * Term::atom(fmt::format("v({}#P)", writer.part(core.name)), true)};
}

void write_core(const Core& core, Writer& writer) {
  Settings model(core.model, "core", writer);
  if (writer.dialect() == Dialect::Pspice || !writer.copies.is(1)) {
    throw ParseError{
        core.model.span(),
        writer.copies.is(1)
            ? "PSpice's law of a core differs from Xyce's, which is the one that galvo has"
            : "a core cannot stand in an instance that has M",
        "give the inductor its curve with Flux="};
  }
  Term drive;
  for (const auto& [coil, turns] : core.windings)
    drive = drive + turns * Term::atom(fmt::format("i({})", coil), true);
  const std::string name = writer.part(core.name);
  const auto read = [&](std::string_view node) {
    return Term::atom(fmt::format("v({}#{})", name, node), true);
  };
  const Term applied = drive / read_shape(model).path;
  // The voltage of node #M is the magnetisation, as a share of that in saturation.
  const Term saturation = model.get("ms", 1e6);
  writer.write(Branch{name, name + "#P", "0", core.name.span()}
                   .element("voltage-source", "P")
                   .set("value", susceptibility(model, applied, saturation * read("M"))));
  const Branch store{name, name + "#M", "0", core.name.span()};
  writer.write(store.element("capacitor", "M").set("value", 1));
  writer.write(store.element("current-source", "dM")
                   .set("value", -read("P") * call("der", {applied}) / saturation));
  // These steer only Xyce's own solver and output.
  model.ignore(
      "delv delvscaling constdelvscaling vinf factorms outputstatevars bhsiunits mvarscaling "
      "rvarscaling meqnscaling reqnscaling pzerotol");
  model.ignore_at("level", 1);
  model.ignore_at("tc1 tc2", 0);
  model.finish();
}

}  // namespace galvo::spice
