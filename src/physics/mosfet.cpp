// The MOS transistor of Shichman and Hodges, which is SPICE's level 1, with Meyer's capacitances.

#include "physics/semiconductor.hpp"

namespace galvo::components {
namespace {

class Mosfet : public TransistorLaws {
 public:
  enum Ports : std::uint8_t {
    DrainLead,
    GateLead,
    SourceLead,
    BulkLead,
    GateSource,
    GateDrain,
    GateBulk,
    BulkSource,
    BulkDrain,
    Channel
  };

  Mosfet(const Symbols& symbols, Polarity polarity, const ComponentType& type)
      : TransistorLaws(symbols, polarity, type),
        surface_(warmth.potential(value("phi"))),
        threshold_(threshold()),
        channel_(channel()) {
    resist(DrainLead, "rd");
    resist(GateLead, "rg");
    resist(SourceLead, "rs");
    resist(BulkLead, "rb");
    conduct(Channel, s.has("rds") ? channel_ + bias(Channel) / s["rds"] : channel_);
    store(GateSource, "cgs");
    store(GateDrain, "cgd");
    store(GateBulk, "cgb");
    if (s.has("cox")) add_oxide();
    add_bulk(BulkSource, value("is"), "cbs", "cbssw");
    add_bulk(BulkDrain, s.has("isd") ? s["isd"] : value("is"), "cbd", "cbdsw");
    start_at({{GateSource, s["vgs0"]},
              {GateDrain, s["vgs0"] - s["vds0"]},
              {GateBulk, s["vgs0"] - s["vbs0"]},
              {BulkSource, s["vbs0"]},
              {BulkDrain, s["vbs0"] - s["vds0"]}});
  }

  [[nodiscard]] std::vector<NoiseSource> noise() const {
    return channel_noise(Channel, channel_, {GateSource, GateDrain});
  }

 private:
  /// It rises as the bulk falls below whichever end acts as the source.
  [[nodiscard]] Expr threshold() const {
    Expr sum = oriented(s["vto"]);
    if (!warmth.nominal)
      sum += (oriented(warmth.band_gap(warmth.measured) - warmth.band_gap(warmth.kelvin)) +
              surface_ - value("phi")) /
             2;
    if (!s.has("gamma")) return sum;
    const Expr bulk = greater(bias(BulkSource), bias(BulkDrain));
    const Expr reverse = lesser(bulk, zero);
    // With the bulk forward, the root goes straight on.
    const Expr depth = positive(sqrt(surface_ - reverse) - (bulk - reverse) / (2 * sqrt(surface_)));
    return sum + s["gamma"] * (depth - sqrt(value("phi")));
  }

  /// The channel carries the difference of what its two ends would let through alone.
  [[nodiscard]] Expr channel() const {
    const auto from_end = [&](Ports port) { return square(positive(bias(port) - threshold_)); };
    Expr beta = warmth.scaled(value("kp"), s.number(-1.5));
    if (s.has("w") || s.has("l")) beta = beta * value("w") / value("l");
    const Expr vds = bias(Channel);
    return beta / 2 * (s["lambda"] * greater(vds, -vds) + 1) *
           (from_end(GateSource) - from_end(GateDrain));
  }

  /// Meyer shares the oxide's capacitance out among bulk, source and drain. These are the slopes
  /// of no charge, so each only multiplies the rate of its voltage.
  void add_oxide() {
    const auto share = [&](Expr x) { return lesser(positive(x), s.number(1)); };
    const Expr drive = greater(bias(GateSource), bias(GateDrain)) - threshold_;
    // ngspice's floor, which keeps the shares from jumping as source and drain change places.
    const Expr pinch_off = greater(drive, s.named("V_least", "V", s.number(0.025)));
    const Expr at_source = positive(pinch_off - positive(-bias(Channel)));
    const Expr at_drain = positive(pinch_off - positive(bias(Channel)));
    const Expr inverted = 2.0 / 3 * share(2 * drive / surface_ + 1);
    const auto add = [&](Ports port, Expr part) {
      conduct(port, s["cox"] * part * apply(Op::Der, bias(port)));
    };
    add(GateBulk, share(-drive / surface_));
    add(GateSource, inverted * (1 - square(at_drain / (at_source + at_drain))));
    add(GateDrain, inverted * (1 - square(at_source / (at_source + at_drain))));
  }

  void add_bulk(Ports port, Expr saturation, std::string_view bottom, std::string_view side) {
    if (!warmth.nominal) {
      const auto barrier = [&](Expr at) {
        return warmth.band_gap(at) / warmth.thermal * (warmth.kelvin / at);
      };
      saturation = saturation * apply(Op::Exp, barrier(warmth.measured) - barrier(warmth.kelvin));
    }
    conduct_with_leak(port, junction(saturation, value("n"), bias(port)));
    Expr charge = s["tt"] * junction(saturation, value("n"), own);
    for (const auto& [capacitance, grading] : {std::pair(bottom, "mj"), std::pair(side, "mjsw")}) {
      if (s.has(capacitance))
        charge +=
            warmth.layer({s[capacitance], value("pb"), value(grading), value("fc")}).charge(s, own);
    }
    store(port, charge);
  }

  Expr surface_;
  Expr threshold_;
  Expr channel_;
};

}  // namespace

ComponentType mosfet(std::string_view tag, Polarity polarity) {
  using enum Bounds;
  using namespace measures;
  using namespace electric;
  return transistor<Mosfet>(
      {.tag = tag,
       .summary = "a MOSFET of level 1: i = kp w / l (vgs - vto)^2 / 2 when it is pinched off",
       .glyph = polarity == Polarity::N ? Glyph::Nmos : Glyph::Pmos,
       .ports = {{"drain d", electrical, "rd"},
                 {"gate g", electrical, "rg"},
                 {"source s", electrical, "rs"},
                 {"bulk b", electrical, "rb"},
                 {"g s"},
                 {"g d"},
                 {"g b"},
                 {"b s"},
                 {"b d"},
                 {"d s"}},
       .terminals = "drain gate source bulk",
       .ties_last_terminal = true,
       .attributes =
           {option("vto", across, "the threshold, negative for a usual p-type"),
            option("kp", square_law, "the transconductance coefficient", NotNegative, 2e-5),
            option("w", {.metre = 1}, "the channel's width", Positive, 1e-4),
            option("l", {.metre = 1}, "its length", Positive, 1e-4),
            option("lambda", per_volt, "the modulation of that length"),
            option("gamma", {.across = 1, .per_root_across = true}, "the body effect", NotNegative),
            option("phi", across, "the surface potential", Positive, 0.6),
            option("rd", ohms, "the drain resistance", NotNegative),
            option("rg", ohms, "the gate resistance", NotNegative),
            option("rs", ohms, "the source resistance", NotNegative),
            option("rb", ohms, "the bulk resistance", NotNegative),
            option("rds", ohms, "the resistance across the channel", Positive),
            option("cox", capacity, "the capacitance of the oxide over the channel", NotNegative),
            option("cgs", capacity, "the gate's overlap of the source", NotNegative),
            option("cgd", capacity, "its overlap of the drain", NotNegative),
            option("cgb", capacity, "its overlap of the bulk", NotNegative),
            option("is", through, "the saturation current of the bulk's junctions", Positive,
                   1e-14),
            option("isd", through, "that at the drain, if it differs", Positive),
            option("n", pure, "their emission coefficient", Positive, 1),
            option("tt", duration, "their transit time", NotNegative),
            option("cbs", capacity, "the capacitance from bulk to source with no bias",
                   NotNegative),
            option("cbd", capacity, "the same to the drain", NotNegative),
            option("cbssw", capacity, "that of the source's side wall", NotNegative),
            option("cbdsw", capacity, "that of the drain's side wall", NotNegative),
            option("pb", across, "their junction potential", Positive, 0.8),
            option("mj", pure, "their grading coefficient", NotNegative, 0.5),
            option("mjsw", pure, "that of the side walls", NotNegative, 0.5),
            option("fc", pure, "the part of pb where that law ends", Fraction, 0.5),
            option("vds0", across, "the initial voltage from drain to source"),
            option("vgs0", across, "the same from gate to source"),
            option("vbs0", across, "the same from bulk to source")}},
      polarity);
}

}  // namespace galvo::components
