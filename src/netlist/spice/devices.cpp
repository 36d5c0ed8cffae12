// The parts that need a model: D, S and W.

#include "netlist/spice/junctions.hpp"
#include "netlist/spice/numbers.hpp"
#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

Term open_resistance(const Writer& writer) {
  return 1 / call("max", {writer.shared.conditions.gmin, 1e-30});
}

/// max(x, 0), with its corner rounded by a parabola from 0 to `width`.
Term rounded_ramp(const Term& x, const Term& width) {
  if (width.is(0)) return call("max", {x, 0});
  return raised(clamp(x, 0, width), 2) / (2 * call("max", {width, 1e-30})) +
         call("max", {x - width, 0});
}

/// LTspice's diode of straight lines.
void write_ideal_diode(const Branch& branch, const Term& size, Settings& model, Writer& writer) {
  const Term v = Term::atom("v", true);
  const Term on = model.get("ron", 1);
  const Term leak = 1 / model.get("roff", open_resistance(writer));
  Term current =
      leak * v + (1 / on - leak) * rounded_ramp(v - model.get("vfwd", 0), model.get("epsilon", 0));
  const Term reverse = model.get("rrev", on);
  const Term rounding = model.get("revepsilon", 0);
  if (const auto breakdown = model.find("vrev"))
    current = current - (1 / reverse - leak) * rounded_ramp(-v - *breakdown, rounding);
  writer.write(branch.element("resistor").set("current", current * size));
}

/// A `diode` is at 27 °C, so any other temperature is worked into its attributes.
class Junction {
 public:
  Junction(Settings& own, Settings& model)
      : model_(model),
        kelvin_(own.temperature(model) + 273.15),
        nominal_(model.nominal_temperature() + 273.15),
        rise_(kelvin_ - nominal_),
        ratio_(kelvin_ / nominal_),
        gap_(model.get("eg", 1.11)),
        power_(model.get("xti", 3)) {}

  /// It is `count` diodes in parallel, whose areas add up to `size`.
  void write(Branch branch, const Term& size, const Term& count, Writer& writer) {
    // Xyce's level 2 is PSpice's diode.
    const bool of_pspice = writer.from_pspice_or_ltspice() || model_.get("level", 1).is(2);
    writer.add_series(branch, "resistor", "RS",
                      model_.get("rs", 0) * drift("trs trs1", "trs2") / size);
    Element element = branch.element("diode");
    const Term n = model_.get("n", 1);
    const Term leakage = saturation(model_.get("is js", 1e-14), n) * size;
    element.set("is", leakage).set("n", emission(n));
    if (const Term gmin = writer.shared.conditions.gmin; !gmin.is(1e-12)) element.set("leak", gmin);
    const Term nr = model_.get("nr", of_pspice ? 2 : 1);
    const Term recombination = model_.get("isr", 0);
    if (!recombination.is(0) && !model_.has("nr") && writer.dialect() == Dialect::Unknown) {
      writer.report().warning(
          recombination.where,
          "with no NR, that is 1 here and in ngspice, but 2 in PSpice and LTspice", "give NR");
    }
    if (!recombination.is(0))
      element.set("isr", saturation(recombination, nr) * size).set("nr", emission(nr));
    if (const Term knee = model_.get("ikf ik", 0) * drift("tikf", ""); !knee.is(0))
      element.set(of_pspice ? "ikd" : "ikf", knee * size);
    if (const Term flicker = model_.get("kf", 0); !flicker.is(0)) {
      const Term power = model_.get("af", 1);
      element.set("kf", flicker / raised(count, power - 1)).set("af", power);
    }
    add_charge(element, size, !recombination.is(0));

    const Term given = model_.get("bv", 0);
    const Term breakdown = given * drift("tbv1", "tbv2") - model_.get("tcv", 0) * rise_;
    const auto add_breakdown = [&](Element& to, const Term& current, const Term& sharpness) {
      to.set("bv", call("abs", {breakdown})).set("ibv", current);
      to.set("nbv", emission(sharpness));
    };
    const Term knee = model_.get("ibv", of_pspice ? 1e-10 : 1e-3);
    const Term sharpness = model_.get("nbv", of_pspice ? 1 : n);
    if (!given.is(0)) {
      add_breakdown(element,
                    of_pspice ? knee * size
                              : matched_knee(knee * count, leakage, breakdown, sharpness, kelvin_),
                    sharpness);
    }
    writer.write(element);
    // PSpice's second, softer breakdown is a diode that does nothing else.
    const Term soft_knee = model_.get("ibvl", 0);
    const Term softness = model_.get("nbvl", 1);
    if (given.is(0) || soft_knee.is(0)) return;
    Element soft = branch.element("diode", "IBVL").set("is", 1e-100).set("n", 1e3);
    add_breakdown(soft, soft_knee * size, softness);
    writer.write(soft);
  }

 private:
  Term drift(std::string_view linear, std::string_view quadratic) {
    return 1 + model_.get(linear, 0) * rise_ + model_.get(quadratic, 0) * rise_ * rise_;
  }

  [[nodiscard]] Term emission(const Term& n) const { return n * (kelvin_ / (27 + 273.15)); }

  [[nodiscard]] Term saturation(const Term& current, const Term& n) const {
    return saturation_at(current, {gap_, power_, n}, kelvin_, rise_);
  }

  void add_charge(Element& element, const Term& size, bool recombines) {
    const Term given = model_.get("vj pb", 1);
    const Term grading = model_.get("m mj", 0.5);
    const Term knee = model_.get("fc", 0.5);
    Term capacitance = model_.get("cjo cj0 cj", 0) * size;
    Term potential = given;
    if (!rise_.is(0)) {
      potential = given * ratio_ - 3 * volts_per_kelvin * kelvin_ * logarithm(ratio_) -
                  band_gap(nominal_) * ratio_ + band_gap(kelvin_);
      capacitance = capacitance * (1 + grading * (4e-4 * rise_ + 1 - potential / given));
    }
    if (!capacitance.is(0)) element.set("cjo", capacitance).set("fc", knee);
    if (!capacitance.is(0) || recombines) element.set("vj", potential).set("m", grading);
    if (const Term transit = model_.get("tt", 0) * drift("ttt1", "ttt2"); !transit.is(0))
      element.set("tt", transit);
  }

  Settings& model_;
  Term kelvin_;
  Term nominal_;
  Term rise_;
  Term ratio_;
  Term gap_;
  Term power_;
};

/// PSpice's switch: between two levels of the control, the logarithm of the resistance is a cubic.
Term smooth_resistance(const Term& control, const Term& closes, const Term& opens, const Term& on,
                       const Term& off) {
  const Term x = clamp((control - (closes + opens) / 2) / (closes - opens), -0.5, 0.5);
  return call("sqrt", {on * off}) *
         call("exp", {logarithm(on / off) * x * (1.5 - 2 * raised(x, 2))});
}

Term switch_control(Cursor& card, bool by_voltage, Writer& writer) {
  const Excerpt first = card.name("its control");
  return by_voltage ? writer.voltage(first, card.name("a controlling node"))
                    : writer.current(first, "");
}

}  // namespace

Term band_gap(const Term& kelvin) { return 1.16 - 7.02e-4 * kelvin * kelvin / (kelvin + 1108); }

Term saturation_at(const Term& current, const Barrier& barrier, const Term& kelvin,
                   const Term& rise) {
  if (rise.is(0)) return current;
  const Term ratio = kelvin / (kelvin - rise);
  const Term exponent =
      (ratio - 1) * barrier.gap / (volts_per_kelvin * kelvin) + barrier.power * logarithm(ratio);
  return current * call("exp", {exponent / barrier.emission});
}

Term matched_knee(const Term& knee, const Term& leakage, const Term& voltage, const Term& sharpness,
                  const Term& kelvin) {
  const Term reach = magnitude(voltage) / (volts_per_kelvin * kelvin) - 1;
  if ((leakage * reach / knee).number.value_or(1) < 1e-5) return knee;  // too little to tell
  const auto left = [&](const Term& at) { return call("max", {knee - leakage * at, leakage}); };
  // Its knee lies where the breakdown current equals the leakage, so a little below BV.
  return left(reach - sharpness * logarithm(left(reach) / leakage));
}

void write_diode(Excerpt name, Cursor& card, Writer& writer) {
  const Branch branch = writer.branch(name, card);
  Settings model(card.name("its model"), "d", writer);
  if (const Term level = model.get("level", 1); !level.is(1) && !level.is(2)) {
    throw ParseError{
        level.where,
        "the diode is of level " + level.text + ", a compact model that is not supported",
        "use a model of level 1"};
  }
  const Term usual = model.get("area", 1);
  const Term area = is_value(card.peek()) ? writer.constant(card.word()) : usual;
  Settings own(card, writer);
  const Term count = own.get("m", 1) * writer.copies;
  const Term size = own.get("area", area) * count;
  if (model.has("ron roff vfwd vrev rrev")) {
    write_ideal_diode(branch, size, model, writer);
  } else {
    Junction(own, model).write(branch, size, count, writer);
  }
  own.ignore("off");  // only a hint to SPICE's iteration
  own.ignore_at("n", 1);
  own.finish();
  // The side wall has no size, as an instance cannot give it one.
  model.ignore("jsw isw cjp cjsw php vjsw mjsw fcs ns");
  model.ignore_at("ikr tlev tlevc tm1 tm2 cta ctp tpb tphp", 0);
  model.finish();
}

void write_switch(Excerpt name, Cursor& card, Writer& writer) {
  Branch branch = writer.branch(name, card);
  const bool by_voltage = name.text.find_first_of("sS") == 0;
  // Xyce's other form has its model first, and ends with CONTROL={formula}.
  Cursor ahead = card;
  while (!ahead.done() && !ahead.at_setting()) ahead.word();
  const bool by_formula = is(ahead.peek(), "control");
  const Term control = by_formula ? translate(ahead.setting().value, writer)
                                  : switch_control(card, by_voltage, writer);
  const char* const kinds = by_voltage ? "sw vswitch" : "csw iswitch";
  Settings model(card.name("its model"), by_formula ? "switch vswitch iswitch" : kinds, writer);
  const bool starts_closed = card.take("on");
  card.take("off");
  if (by_formula) card.setting();
  card.finish("after the model, only ON or OFF may follow");

  const bool of_pspice = is_one_of(model.type, "switch vswitch iswitch");
  const Term on = model.get("ron", 1) / writer.copies;
  const Term off = model.get("roff", of_pspice ? 1e6 : open_resistance(writer)) / writer.copies;
  const Term level = model.get("vt it", 0);
  const Term margin = model.get("vh ih", 0);
  writer.add_series(branch, "inductor", "Lser", model.get("lser", 0) / writer.copies);
  Element element = branch.element("resistor");
  if (model.has("von voff ion ioff") || (of_pspice && !model.has("vt it vh ih"))) {
    element.set(
        "value",
        smooth_resistance(control,
                          model.get("von ion on", is_one_of(model.type, "csw iswitch") ? 1e-3 : 1),
                          model.get("voff ioff off", 0), on, off));
  } else if (margin.number && margin.number < 0) {  // LTspice's way to ask for the same
    element.set("value", smooth_resistance(control, level - margin, level + margin, on, off));
  } else {
    element.tag = "switch";
    element.set("closed", relate(control, ">", level + margin));
    if (!margin.is(0)) element.set("opens", relate(control, "<", level - margin));
    if (!margin.is(0)) element.set("closed0", starts_closed ? 1 : 0);
    // A hysteresis that turns out negative leaves no number, and so is refused.
    const Term guard = choose(relate(margin, ">=", 0), 1, call("sqrt", {margin}));
    element.set("on", margin.number ? on : (on * guard).at(margin.where)).set("off", off);
  }
  model.ignore_at("vser td", 0);
  model.ignore_at("level", 1);
  model.finish();
  writer.write(element);
}

}  // namespace galvo::spice
