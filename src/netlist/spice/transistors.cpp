// Q and J.

#include "netlist/spice/transistor_card.hpp"

namespace galvo::spice {
namespace {

/// SPICE 2 gave the leakages as multiples of IS, which a value above this must be.
void copy_leakage(TransistorCard& q, std::string_view attribute, std::string_view multiple) {
  constexpr double largest_leakage = 1e-4;
  const Term saturation = q.model.get("is", 1e-16);
  const Term given = q.model.get(attribute, q.model.get(multiple, 0));
  q.set(attribute, choose(relate(given, ">", largest_leakage), given * saturation, given) * q.size,
        Zero::Tiny);
}

/// In ngspice a pnp is lateral, unless it says SUBS=1.
std::string_view bipolar_tag(TransistorCard& q) {
  const bool has_substrate = !q.model.get("cjs csub ccs", 0).is(0) || !q.model.get("iss", 0).is(0);
  const bool npn = is(q.model.type, "npn");
  const bool usually_lateral =
      is(q.model.type, "lpnp") || (!npn && !q.writer.from_pspice_or_ltspice());
  const Term geometry = q.model.get("subs", usually_lateral ? -1 : 1);
  if (!has_substrate || geometry.is(1)) return npn ? "npn" : "pnp";
  if (!npn && geometry.is(-1)) return "lateral-pnp";
  throw ParseError{geometry.where, "this substrate is not supported",
                   "write SUBS=1, or for a pnp SUBS=-1"};
}

}  // namespace

void write_bipolar(Excerpt name, Cursor& card, Writer& writer) {
  using enum Zero;
  TransistorCard q(name, card, "npn pnp lpnp", writer);
  q.join(bipolar_tag(q), 3, 4, "collector, base, emitter and any substrate");
  q.copy_scaled("is", 1e-16, Tiny);
  copy_leakage(q, "ise", "c2 jle");
  copy_leakage(q, "isc", "c4 jlc");
  // ngspice's coefficients of a gain replace XTB, so the two cannot be mixed.
  const bool by_power = !q.model.get("xtb tb tcb", 0).is(0);
  q.copy({{"bf bfm", 0, Itself, by_power ? "" : "tbf1", by_power ? "" : "tbf2"},
          {"br brm", 0, Itself, by_power ? "" : "tbr1", by_power ? "" : "tbr2"},
          {"nf", 0, Itself, "tnf1", "tnf2"},
          {"nr", 0, Itself, "tnr1", "tnr2"},
          {"ne nle", 0, Itself, "tne1", "tne2"},
          {"nc", 0, Itself, "tnc1", "tnc2"},
          {"vaf va vbf", 0, Infinite, "tvaf1", "tvaf2"},
          {"var vb vrb", 0, Infinite, "tvar1", "tvar2"},
          {"ikf ik jbf", 1, Infinite, "tikf1", "tikf2"},
          {"ikr jbr", 1, Infinite, "tikr1", "tikr2"},
          {"nkf nk"},
          {"rb", -1, Nothing, "trb1 trb", "trb2"},
          {"rbm", -1, Itself, "trm1", "trm2"},
          {"irb iob jrb", 1, Infinite, "tirb1", "tirb2"},
          {"re", -1, Nothing, "tre1 tre", "tre2"},
          {"rc", -1, Nothing, "trc1 trc", "trc2"},
          {"rco", -1, Tiny},
          {"gamma", 0, Tiny},
          {"vo"},
          {"qco", 1, Nothing},
          {"cje", 1, Nothing},
          {"vje pe"},
          {"mje me", 0, Itself, "tmje1", "tmje2"},
          {"cjc", 1, Nothing},
          {"vjc pc"},
          {"mjc mc", 0, Itself, "tmjc1", "tmjc2"},
          {"fc"},
          {"cjs csub ccs", 1, Nothing},
          {"vjs ps psub"},
          {"mjs ms esub", 0, Nothing, "tmjs1", "tmjs2"},
          {"iss", 1, Tiny},
          {"ns"},
          {"tf", 0, Nothing, "ttf1", "ttf2"},
          {"xtf", 0, Nothing},
          {"vtf", 0, Infinite},
          {"itf jtf", 1, Tiny, "titf1", "titf2"},
          {"ptf", 0, Nothing},
          {"tr", 0, Nothing, "ttr1", "ttr2"},
          {"eg"},
          {"xti pt"},
          {"xtb tb tcb", 0, Nothing}});
  if (const Term inner = q.model.get("xcjc cdis", 1); !inner.is(1)) q.set("xcjc", inner, Itself);
  q.copy_flicker(raised(q.count, q.model.get("af", 1) - 1));
  q.model.ignore_at("tlev tlevc quasimod tbf1 tbf2 tbr1 tbr2", 0);
  if (q.rise.is(0) || !q.model.has("quasimod")) q.model.ignore("vg cn d");
  if (q.rise.is(0) && q.model.has("rco")) q.model.ignore("quasimod");
  q.finish();
}

void write_jfet(Excerpt name, Cursor& card, Writer& writer) {
  using enum Zero;
  TransistorCard j(name, card, "njf pjf", writer);
  j.join(is(j.model.type, "njf") ? "n-jfet" : "p-jfet", 3, 3, "drain, gate and source");
  j.copy_scaled("beta", 1e-4, Itself);
  j.copy_scaled("is", 1e-14, Tiny);
  j.copy({{"vto vt0"},
          {"lambda", 0, Nothing},
          {"b"},
          {"rd", -1, Nothing},
          {"rs", -1, Nothing},
          {"n"},
          {"isr", 1, Tiny},
          {"nr"},
          {"alpha", 0, Nothing},
          {"vk", 0, Nothing},
          {"cgs", 1, Nothing},
          {"cgd", 1, Nothing},
          {"pb"},
          {"m"},
          {"fc"},
          {"eg"},
          {"betatce", 0, Nothing}});
  j.set("xti", j.model.get("xti", writer.from_pspice_or_ltspice() ? 3 : 0));
  j.set("vtotc", j.model.get("vtotc", -j.model.get("tcv", 0)));
  if (!j.model.has("betatce")) j.copy({{"bex", 0, Nothing}});
  j.copy_flicker(raised(j.count, j.model.get("af", 1) - 1));
  j.model.ignore("bex");
  j.model.ignore_at("nlev", 2);
  j.finish();
}

}  // namespace galvo::spice
