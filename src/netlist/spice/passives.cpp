// R, C, L and K.

#include <fmt/format.h>

#include "netlist/spice/cores.hpp"
#include "netlist/spice/numbers.hpp"
#include "netlist/spice/settings.hpp"

namespace galvo::spice {
namespace {

struct Kind {
  std::string_view value;  // the spellings of its value, which are also the types of its model
  std::string_view law;
};

constexpr Kind resistor{"r res resistance", ""};
constexpr Kind capacitor{"c cap capacitance", "q"};
constexpr Kind inductor{"l ind inductance", "flux"};

/// What the three have in common.
class Passive {
 public:
  Passive(Excerpt name, const Kind& kind, Cursor& card, Writer& writer)
      : writer_(writer), branch_(writer.branch(name, card)), own_(writer) {
    std::optional<Settings> model;
    std::optional<Term> given;
    bool model_first = false;
    while (!card.done()) {
      const Excerpt word = card.peek();
      const bool bare = !card.at_setting();
      if (bare && !model && writer.find_model(word).first != nullptr) {
        model.emplace(card.word(), kind.value, writer);
        model_first = !given;
      } else if (bare && !given && !own_.has(kind.value) && !own_.has(kind.law)) {
        given = read_value(card);
      } else {
        own_.read_one(card);
      }
    }
    if (own_.has("hc bs br")) {
      throw ParseError{name.span(), "Chan's law of a core is not supported",
                       "without its hysteresis, write Flux={N*A*Bs*tanh(N*x/(Lm*H0))}; with it, "
                       "use K and a .model of type CORE"};
    }
    if (!model) model.emplace(writer);
    if (!given) given = own_.find(kind.value);
    given = writer.shared.vary(writer.part_in_hand(), main_value, given);
    const bool by_layout = !given && model->has("rsh cj");
    if (by_layout) given = from_layout(*model);
    const auto usual = model->find(kind.value);
    if (!given && !usual && !own_.has(kind.law)) card.name("its value");
    const bool has_both = (given || own_.has(kind.law)) && usual && !usual->is(1) &&
                          model->has(kind.value.substr(0, 1));
    const Span where = usual.value_or(1).where;
    const bool multiplies = has_both && is_factor(*model, model_first, where);
    if (by_layout && has_both && !multiplies && writer.dialect() == Dialect::Unknown) {
      throw ParseError{where,
                       "Xyce multiplies the value from L and W by this, but ngspice does not",
                       "remove it; for a factor, make the model's type RES or CAP"};
    }
    const Term factor = (multiplies ? usual.value_or(1) : 1) * own_.get("scale", 1) * drift(*model);
    count_ = own_.get("m", 1) * writer.copies;
    const Term value = given.value_or(own_.has(kind.law) ? 1 : usual.value_or(1));
    value_ = ((factor.is(1) && count_.is(1) ? value : writer.own_value(name, value)) * factor)
                 .at(value.where);
    model->ignore_at("vc1 vc2 il1 il2", 0);
    model->ignore_at("level", 1);
    if (given) model->ignore("rsh cj cjsw defw w narrow short");
    if (given && model->has("rsh cj")) own_.ignore("l w");
    model->finish();
  }

  void write_resistor() {
    writer_.write(branch_.element("resistor").set("value", value_ / count_));
    const bool silent = own_.has("noiseless") || own_.get("noisy", 1).is(0);
    if (silent || own_.has("temp dtemp")) {
      writer_.write(Element("noise", branch_.where)
                        .set("parts", branch_.name)
                        .set("temperature", silent ? 0 : celsius_ + 273.15));
    }
    own_.finish();
  }

  void write_capacitor() {
    const auto held = [&](const std::string& node) {
      const auto found = writer_.initial_voltages.find(node);
      return found == writer_.initial_voltages.end() ? 0 : found->second;
    };
    const Term from_nodes = held(branch_.a) - held(branch_.b);
    const Branch outer = branch_;
    add_parasitics(0);
    if (const Term rate = writer_.shared.conditions.leakage_rate;
        !rate.is(0) && !own_.has("rpar q"))
      writer_.add_parallel(outer, "resistor", "Rpar", 1 / (rate * value_ * count_));
    writer_.add_series(branch_, "inductor", "Lser", own_.get("lser", 0) / count_);
    const auto start = own_.find("ic");
    if (start && is_held(*start, false))
      writer_.write(branch_.element("hold", "IC").set("voltage", *start));
    const auto law = own_.find("q", {{"x", Term::atom("v", true)}});
    Element element = store("capacitor", law, "charge", count_, count_);
    if (!law && value_.varies) {
      element =
          varying("voltage-source", Term::atom(fmt::format("i({})", branch_.name), true) / count_,
                  start.value_or(from_nodes));
    } else if (start || own_.has("rser lser")) {  // with those, it no longer lies between the nodes
      element.set("v0", start.value_or(from_nodes));
    }
    own_.ignore("v");
    own_.ignore_at("rlshunt", 0);
    own_.finish();
    writer_.write(element);
  }

  void write_inductor(Excerpt name) {
    const Conditions& conditions = writer_.shared.conditions;
    add_parasitics(writer_.coupled_coils.contains(name.text) ? 0
                                                             : conditions.usual_coil_resistance);
    writer_.add_series(branch_, "resistor", "Rseries", conditions.coil_resistance / writer_.copies);
    auto start = own_.find("ic");
    const auto listed = writer_.initial_currents.extract(name.text);
    if (listed) start = listed.mapped();
    const auto guess = writer_.guessed_currents.extract(name.text);
    if (start && is_held(*start, !listed.empty())) {
      writer_.write(branch_.insert("hold", "IC").set("current", *start * writer_.copies));
    } else if (guess) {
      writer_.write(branch_.insert("hold", "nodeset")
                        .set("current", guess.mapped() * writer_.copies)
                        .set("guess", 1));
    }
    if (const auto core = writer_.wound_on.find(name.text); core != writer_.wound_on.end())
      wind_on(*core->second);
    const auto law = own_.find("flux", {{"x", Term::atom("i", true) / count_}});
    Element element = store("inductor", law, "flux", 1, 1 / count_);
    if (!law && value_.varies) {
      element = varying("current-source", across() * count_, start.value_or(0) * writer_.copies);
    } else if (start) {
      element.set("i0", *start * writer_.copies);
    }
    own_.finish();
    writer_.write(element);
  }

 private:
  Term read_value(Cursor& card) {
    const Excerpt word = card.peek();
    try {
      return translate(card.formula(), writer_);
    } catch (ParseError& mistake) {
      if (is_value(word) || !mistake.message.starts_with("there is no parameter")) throw;
      mistake.message = quote(word.text) + " is not a value, a parameter or a model";
      throw;
    }
  }

  /// The value of a resistor or a capacitor on a chip, from its length and width.
  Term from_layout(Settings& model) {
    const Term scale = writer_.shared.conditions.scale;
    if (!own_.has("l"))
      throw ParseError{branch_.where, "its model needs its length",
                       "add L=VALUE, or give its value"};
    if (!model.get("narrow", 0).is(0) || !model.get("short", 0).is(0)) {
      throw ParseError{branch_.where,
                       "the dialects of SPICE differ on what NARROW and SHORT take from a part",
                       "take them from its W and L instead"};
    }
    const Term length = own_.get("l", 0) * scale;
    const Term width = own_.has("w") ? own_.get("w", 0) * scale : model.get("defw w", 1e-5);
    if (const auto sheet = model.find("rsh")) return *sheet * length / width;
    return model.get("cj", 0) * length * width + 2 * model.get("cjsw", 0) * (length + width);
  }

  Term drift(Settings& model) {
    celsius_ = own_.temperature(model);
    const Term rise = celsius_ - model.nominal_temperature();
    const auto coefficient = [&](std::string_view key) { return own_.get(key, model.get(key, 0)); };
    const Term quadratic = 1 + coefficient("tc1 tc") * rise + coefficient("tc2") * rise * rise;
    const Term rate = coefficient("tce");
    return choose(relate(rate, "!=", 0), raised(1.01, rate * rise), quadratic);
  }

  /// A model's value is a factor in PSpice, and a default in ngspice. The types RES, CAP and IND
  /// are PSpice's, which puts the model before the value. ngspice also takes RES.
  [[nodiscard]] bool is_factor(const Settings& model, bool model_first, Span where) const {
    if (writer_.from_pspice_or_ltspice() || is_one_of(model.type, "cap ind")) return true;
    // Xyce's order, with the model's name before a bare value.
    if (is(model.type, "r") && model_first && !own_.has(resistor.value) && !model.has("rsh"))
      return writer_.dialect() != Dialect::Ngspice;
    if (!is(model.type, "res") || writer_.dialect() == Dialect::Ngspice) return false;
    if (model_first) return true;
    throw ParseError{
        where,
        "the model's R is a factor of the value in PSpice and LTspice, but in ngspice the "
        "value replaces it",
        "for a factor, put the model's name before the value; otherwise make its type R"};
  }

  void add_parasitics(const Term& usual_series) {
    writer_.add_parallel(branch_, "resistor", "Rpar", own_.get("rpar", 0) / count_);
    writer_.add_parallel(branch_, "capacitor", "Cpar", own_.get("cpar", 0) * count_);
    writer_.add_series(branch_, "resistor", "Rser", own_.get("rser", usual_series) / count_);
  }

  [[nodiscard]] Element store(std::string_view tag, const std::optional<Term>& law,
                              const std::string& key, const Term& law_scale,
                              const Term& scale) const {
    if (law) return branch_.element(tag).set(key, *law * value_ * law_scale);
    return branch_.element(tag).set("value", value_ * scale);
  }

  [[nodiscard]] Term across() const {
    return Term::atom(fmt::format("v({}, {})", branch_.a, branch_.b), true);
  }

  /// A value that changes is a slope: i = C dv/dt, or v = L di/dt. So the part is a source of the
  /// integral of `inflow` over its value.
  [[nodiscard]] Element varying(std::string_view tag, const Term& inflow, const Term& start) const {
    if (writer_.dialect() != Dialect::Ngspice && value_.text.find("v(") == std::string::npos &&
        value_.text.find("i(") == std::string::npos) {
      writer_.report().warning(
          value_.where,
          "as in ngspice, this value multiplies the rate of the voltage or current; Xyce would "
          "take the rate of the product",
          "to mean the latter, write Q= or Flux= with x for the voltage or current");
    }
    return branch_.element(tag).set("value", start + call("integral", {inflow / value_}));
  }

  /// Takes the value as the number of turns.
  void wind_on(Core& core) {
    const auto [inductance, gain] = wind(core, value_, writer_);
    core.windings.emplace_back(branch_.name, value_);
    value_ = inductance;
    Element induced = branch_.insert("voltage-source", "core");
    writer_.write(induced.set("value", gain * across()));
  }

  /// Whether the operating point keeps an initial value, as it does in PSpice, and in LTspice if
  /// `.ic` has `listed` it. Neither holds one during `.dc`.
  [[nodiscard]] bool is_held(const Term& value, bool listed) const {
    const Conditions& conditions = writer_.shared.conditions;
    if (conditions.from_rest) return false;
    if (!listed && writer_.dialect() != Dialect::Pspice) {
      if (writer_.shared.said.insert("ic").second) {
        writer_.report().warning(
            value.where, "the run starts from the operating point, and not from this initial value",
            "to start from it, add UIC to .tran");
      }
      return false;
    }
    if (!conditions.sweeps_bias || !conditions.stop) return !conditions.sweeps_bias;
    throw ParseError{value.where, "this cannot be held for .tran and yet be free for .dc",
                     "keep one of the two cards, or add UIC to .tran"};
  }

  Writer& writer_;
  Branch branch_;
  Settings own_;
  Term value_;
  Term count_;
  Term celsius_;
};

}  // namespace

void write_passive(Excerpt name, Cursor& card, Writer& writer) {
  switch (name.text.front() | 0x20) {
    case 'r': return Passive(name, resistor, card, writer).write_resistor();
    case 'c': return Passive(name, capacitor, card, writer).write_capacitor();
    default: return Passive(name, inductor, card, writer).write_inductor(name);
  }
}

void find_coupled_coils(Writer& writer) {
  for (const Excerpt card : writer.block.elements) {
    if (card.text.find_first_of("kK") != 0) continue;
    const auto words = split_list(card.text);
    writer.coupled_coils.insert(words.begin(), words.end());
    const Excerpt last = card.sub(words.back());
    if (writer.find_model(last).first == nullptr) continue;
    Core& core = writer.cores.emplace_back(Core{first_word(card), last});
    for (const auto word : words) writer.wound_on.emplace(word, &core);
  }
}

void write_coupling(Excerpt name, Cursor& card, Writer& writer) {
  std::vector<std::string> coils;
  const auto is_coil = [](Cursor ahead) {
    return !ahead.at_setting() && ahead.word().text.find_first_of("lL") == 0 && !ahead.done();
  };
  while (is_coil(card)) coils.push_back(writer.part(card.name("an inductor")));
  if (card.at_setting() && (card.take("k") || card.take("coefficient"))) card.take('=');
  const bool on_core = writer.wound_on.contains(name.text);
  if (coils.size() < (on_core ? 1 : 2) || card.done()) {
    throw ParseError{name.span(), "it needs two inductors or more, and then a coefficient",
                     "write K1 L1 L2 0.99, and then any model of a core"};
  }
  const Term coefficient = writer.constant(on_core ? card.word() : card.formula());
  if (on_core) card.word();
  if (on_core && coils.size() > 1 && coefficient.number.value_or(1) != 1) {
    throw ParseError{name.span(), "on a core, a coefficient other than 1 is not supported",
                     "write 1, and put an inductor in series for the leakage"};
  }
  card.finish("only the name of a .model of type CORE may follow the coefficient");
  for (std::size_t a = 0; a < coils.size(); ++a) {
    for (std::size_t b = a + 1; b < coils.size(); ++b) {
      const std::string pair = coils.size() == 2 ? "" : fmt::format(".{}_{}", a + 1, b + 1);
      writer.write(Element("mutual-inductance", name.span())
                       .set("name", writer.part(name) + pair)
                       .set("inductors", fmt::format("{} {}", coils[a], coils[b]))
                       .set("k", coefficient));
    }
  }
}

}  // namespace galvo::spice
