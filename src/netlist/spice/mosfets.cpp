// M: the MOSFET of level 1, and the VDMOS.

#include <fmt/format.h>

#include "netlist/spice/junctions.hpp"
#include "netlist/spice/transistor_card.hpp"

namespace galvo::spice {
namespace {

constexpr double oxide_permittivity = 3.9 * 8.854214871e-12;
/// In F/m². ngspice divides flicker noise by its square, if the model has no oxide of its own.
constexpr double usual_oxide = oxide_permittivity / 1e-7;

/// The values of level 1 that follow from the process, where they are not given.
struct Process {
  Term oxide;  // F/m²
  Term transconductance = 2e-5;
  Term threshold;
  Term body_effect;
  Term surface = 0.6;
};

Process read_process(TransistorCard& m, double polarity) {
  constexpr double charge = 1.602176634e-19;
  constexpr double silicon_permittivity = 11.7 * 8.854214871e-12;
  constexpr double intrinsic_carriers = 1.45e10;  // in a cm³
  Settings& model = m.model;
  Process process;
  const Term thickness = model.get("tox", 0);
  const Term mobility = model.get("uo u0", 600) * 1e-4;
  const Term doping = model.get("nsub", 0);
  const Term gate = model.get("tpg", 1);
  const Term surface_charge = model.get("nss", 0) * 1e4 * charge;
  if (!thickness.is(0)) {
    process.oxide = oxide_permittivity / thickness;
    process.transconductance = mobility * process.oxide;
  }
  if (thickness.is(0) || doping.is(0)) return process;
  const Term kelvin = model.nominal_temperature() + 273.15;
  process.surface = model.get(
      "phi",
      call("max", {2 * volts_per_kelvin * kelvin * logarithm(doping / intrinsic_carriers), 0.1}));
  process.body_effect = model.get(
      "gamma", call("sqrt", {2 * silicon_permittivity * charge * 1e6 * doping}) / process.oxide);
  // The difference of the work functions, for a gate of silicon or else of aluminium.
  const Term half_gap = band_gap(kelvin) / 2;
  const Term contact = choose(relate(gate, "!=", 0), -polarity * gate * half_gap, -0.05 - half_gap);
  process.threshold =
      contact - surface_charge / process.oxide +
      polarity * (process.surface / 2 + process.body_effect * call("sqrt", {process.surface}));
  return process;
}

/// The resistances and junctions of drain and source, which may follow from their layout.
void copy_diffusions(TransistorCard& m) {
  Settings& model = m.model;
  const Conditions& conditions = m.writer.shared.conditions;
  const Term scale = conditions.scale;
  const auto copy_end = [&](char end, const Term& usual_area) {
    const auto spelt = [&](std::string_view stem, std::string_view ending = {}) {
      return fmt::format("{}{}{}", stem, end, ending);
    };
    const Term area = m.own.has(spelt("a")) ? m.own.get(spelt("a"), 0) * scale * scale : usual_area;
    m.set(spelt("r"),
          model.get(spelt("r"), model.get("rsh", 0) * m.own.get(spelt("nr"), 1)) / m.count);
    m.set(spelt("cb"), model.get(spelt("cb"), model.get("cj", 0) * area) * m.count);
    m.set(spelt("cb", "sw"), model.get("cjsw", 0) * m.own.get(spelt("p"), 0) * scale * m.count);
    return model.get("js", 0) * area;
  };
  const Term at_drain = copy_end('d', conditions.drain_area);
  const Term at_source = copy_end('s', conditions.source_area);
  const Term by_area = relate(at_drain * at_source, "!=", 0);
  const Term given = model.get("is", 1e-14);
  m.set("is", choose(by_area, at_source, given) * m.count, Zero::Tiny);
  if (!by_area.is(0)) m.set("isd", choose(by_area, at_drain, given) * m.count, Zero::Tiny);
}

void write_level_one(TransistorCard& m) {
  using enum Zero;
  Settings& model = m.model;
  const bool n_type = is(model.type, "nmos");
  m.join(n_type ? "nmos" : "pmos", 4, 4, "drain, gate, source and bulk");
  const Conditions& conditions = m.writer.shared.conditions;
  const auto side = [&](std::string_view name, const Term& usual) {
    const Term of_model = model.get(name, usual);
    return m.own.has(name) ? m.own.get(name, 0) * conditions.scale : of_model;
  };
  const Term length = side("l", conditions.channel_length) - 2 * model.get("ld", 0);
  const Term width = (side("w", conditions.channel_width) - 2 * model.get("wd", 0)) * m.count;
  const Process process = read_process(m, n_type ? 1 : -1);
  m.set("w", width, Itself);
  m.set("l", length, Itself);
  m.set("vto", model.get("vto vt0", process.threshold));
  m.set("kp", model.get("kp", process.transconductance), Itself);
  m.set("gamma", model.get("gamma", process.body_effect));
  if (const Term surface = model.get("phi", process.surface); !surface.is(0.6))
    m.set("phi", surface, Itself);
  m.set("cox", process.oxide * width * length);
  m.set("cgs", model.get("cgso", 0) * width);
  m.set("cgd", model.get("cgdo", 0) * width);
  m.set("cgb", model.get("cgbo", 0) * length * m.count);
  copy_diffusions(m);
  m.copy({{"lambda", 0, Nothing},
          {"rg", -1, Nothing},
          {"rb", -1, Nothing},
          {"rds", -1, Infinite},
          {"n"},
          {"tt", 0, Nothing},
          {"pb"},
          {"mj"},
          {"mjsw"},
          {"fc"}});
  m.copy_flicker(width * length * raised(process.oxide.is(0) ? usual_oxide : process.oxide, 2));
  // These belong to levels 2 and 3, and do nothing at level 1.
  model.ignore("ucrit uexp utra vmax neff nfs xj delta eta theta kappa xqc");
  model.ignore_at("jssw", 0);
  m.finish();
}

/// As in ngspice, its loss is a current into the junction's node, which has a heat capacity and
/// leads through the case to the surroundings.
void add_thermal_path(TransistorCard& m) {
  Settings& model = m.model;
  for (const auto key :
       split_list("trd1 trd2 trg1 trg2 trs1 trs2 trb1 trb2 tksubthres1 tksubthres2")) {
    if (const Term coefficient = model.get(key, 0); !coefficient.is(0))
      throw ParseError{coefficient.where, "with self-heating, this coefficient is not supported",
                       "give the drain's resistance TEXP0, and leave the others out"};
  }
  const Branch path = m.heat_die();
  const Branch die{path.name, path.a, "0", path.where};
  Branch outside{path.name, path.b, "0", path.where};
  Writer& writer = m.writer;
  writer.write(die.element("current-source", "loss")
                   .set("value", -Term::atom(fmt::format("loss({})", path.name), true)));
  writer.add_parallel(die, "capacitor", "Cthj", model.get("cthj", 1e-5) * m.count);
  writer.write(path.element("resistor", "Rthjc").set("value", model.get("rthjc", 0) / m.count));
  writer.add_series(outside, "voltage-source", "ambient", m.kelvin - 273.15);
  writer.write(
      outside.element("resistor", "Rthca").set("value", model.get("rthca", 1e3) / m.count));
}

void write_vdmos(TransistorCard& m) {
  using enum Zero;
  Settings& model = m.model;
  const bool p_type = model.text("pchan").has_value() || is(model.type, "vdmosp");
  if (m.self_heats) add_thermal_path(m);
  // LTspice lists the source again as the bulk.
  if (m.nodes.size() == 4 && is(m.nodes[3], m.nodes[2].text)) m.nodes.pop_back();
  m.join(p_type ? "p-vdmos" : "n-vdmos", 3, 3, "drain, gate and source");
  m.copy_scaled("kp", 1, Itself);
  m.copy_scaled("is", 1e-14, Tiny);
  const bool by_power = model.has("texp0");  // which replaces the coefficients of rd
  if (by_power) model.ignore("trd1 trd2");
  m.copy({{"vto vth0", 0, Nothing},
          {"lambda", 0, Nothing},
          {"theta", 0, Nothing},
          {"mtriode"},
          {"subshift", 0, Nothing},
          {"rd", -1, Nothing, by_power ? "" : "trd1", by_power ? "" : "trd2"},
          {"rq", -1, Nothing},
          {"vq", 0, Tiny},
          {"rg", -1, Nothing, "trg1", "trg2"},
          {"rs", -1, Nothing, "trs1", "trs2"},
          {"rb", -1, Nothing, "trb1", "trb2"},
          {"rds", -1, Infinite},
          {"cgs", 1, Nothing},
          {"cgdmin", 1, Nothing},
          {"cgdmax", 1, Nothing},
          {"a"},
          {"n"},
          {"cjo", 1, Nothing},
          {"vj"},
          {"m"},
          {"fc"},
          {"tt", 0, Nothing},
          {"eg"},
          {"xti"},
          {"mu bex"},
          {"tcvth vtotc", 0, Nothing},
          {"texp0", 0, Nothing},
          {"texp1"},
          {"ksubthres", 0, Itself, "tksubthres1", "tksubthres2"},
          {"nbv"}});
  if (m.writer.from_ltspice() && !model.has("ksubthres")) m.set("ksubthres", 0, Itself);
  const Term knee = model.get("ibv", 1e-10) * m.size;
  if (const Term breakdown = magnitude(model.get("bv", 0)); !breakdown.is(0)) {
    m.set("bv", breakdown);
    const Term leakage = saturation_at(
        model.get("is", 1e-14) * m.size,
        {model.get("eg", 1.11), model.get("xti", 3), model.get("n", 1)}, m.kelvin, m.rise);
    m.set("ibv", m.writer.from_ltspice()
                     ? knee
                     : matched_knee(knee, leakage, breakdown, model.get("nbv", 1), m.kelvin));
  }
  m.copy_flicker(m.count * usual_oxide * usual_oxide);
  model.ignore("nchan phi rthjc rthca cthj");
  m.finish();
}

}  // namespace

void write_mosfet(Excerpt name, Cursor& card, Writer& writer) {
  TransistorCard m(name, card, "nmos pmos vdmos vdmosn vdmosp", writer);
  if (is_one_of(m.model.type, "nmos pmos")) return write_level_one(m);
  write_vdmos(m);
}

}  // namespace galvo::spice
