#include "convert/spice/transistors.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "convert/spice/waveform.hpp"
#include "model/terminal_nodes.hpp"
#include "physics/semiconductor.hpp"
#include "physics/terminals.hpp"
#include "units/dimension.hpp"

namespace galvo::conversion {
namespace {

/// The place of the emitter or the source among the terminals.
constexpr std::size_t common_terminal = 2;
constexpr double oxide_permittivity = 3.9 * 8.854214871e-12;
constexpr double usual_oxide = oxide_permittivity / 1e-7;

/// The port from a terminal to the common one, if a part with no series resistances has it.
std::optional<std::uint32_t> carrier_of(const ComponentType& type, std::size_t terminal) {
  const auto ends = port_ends(type, [](std::size_t) { return false; });
  const auto is_at = [&](std::size_t end, std::size_t place) {
    return ends[end].is == PortEnd::Is::Listed && ends[end].place == place;
  };
  for (std::uint32_t k = 0; k < type.ports.size(); ++k) {
    if (terminal != common_terminal && is_at(2 * std::size_t{k}, terminal) &&
        is_at(2 * std::size_t{k} + 1, common_terminal))
      return k;
  }
  return std::nullopt;
}

/// A part's attributes, as the parameters of its model and of its card.
class ModelCard {
 public:
  ModelCard(const Network& network, PartId part) : network_(network), part_(part) {
    for (const AttributeSpec& spec : network.type(part).attributes) {
      if (const auto value = network.constant(part, spec.name)) model_[spec.name] = *value;
    }
    if (model_.contains("temperature")) own_["temp"] = take("temperature") - celsius_zero;
    if (model_.contains("tnom")) model_["tnom"] -= celsius_zero;
    model_.erase("leak");
    for (const auto name : components::initial_voltages) model_.erase(name);  // .ic has them
    const ComponentType& type = network.type(part);
    const auto has = [&](std::string_view attribute) {
      return type.find(attribute) < type.attributes.size();
    };
    const bool n_type =
        type.glyph == Glyph::Npn || type.glyph == Glyph::NJfet || type.glyph == Glyph::Nmos;
    if (has("bf")) {
      bipolar(n_type);
    } else if (has("beta")) {
      jfet(n_type);
    } else if (has("cox")) {
      level_one(n_type);
    } else {
      vdmos(n_type);
    }
  }

  [[nodiscard]] std::string model() const { return fmt::format("{}{})", head_, settings(model_)); }
  [[nodiscard]] std::string options() const { return settings(own_); }

  char letter = 'M';
  std::vector<std::string> lacking;  ///< What it has, and ngspice does not.

 private:
  static std::string settings(const std::map<std::string_view, double>& values) {
    std::string text;
    for (const auto& [name, value] : values)
      text += fmt::format(" {}={}", name, spice_number(value));
    return text;
  }

  [[nodiscard]] double value(std::string_view attribute) const {
    return network_.value(part_, attribute);
  }
  double take(std::string_view attribute) {
    model_.erase(attribute);
    return value(attribute);
  }
  void rename(std::string_view attribute, std::string_view parameter, double per) {
    if (model_.contains(attribute)) model_[parameter] = take(attribute) / per;
  }
  void note_lacking(std::string_view attributes) {
    for (const auto attribute : split_list(attributes)) {
      if (model_.contains(attribute) && value(attribute) != network_.type(part_).usual(attribute))
        lacking.push_back(quote(attribute));
    }
  }

  void bipolar(bool n_type) {
    letter = 'Q';
    head_ = n_type ? "NPN(" : "PNP(";
    if (!n_type) model_["subs"] = network_.type(part_).tag == "pnp" ? 1 : -1;
  }

  void jfet(bool n_type) {
    letter = 'J';
    head_ = n_type ? "NJF(" : "PJF(";
    note_lacking("n isr alpha m");
  }

  /// The layout is whatever gives the part's capacitances and currents.
  void level_one(bool n_type) {
    head_ = n_type ? "NMOS(level=1" : "PMOS(level=1";
    const double width = own_["w"] = take("w");
    const double length = own_["l"] = take("l");
    const double oxide = take("cox") / (width * length);
    if (oxide > 0) model_["tox"] = oxide_permittivity / oxide;
    model_["kp"] = value("kp");
    rename("cgs", "cgso", width);
    rename("cgd", "cgdo", width);
    rename("cgb", "cgbo", length);
    rename("kf", "kf", 1 / (width * length * std::pow(oxide > 0 ? oxide : usual_oxide, 2)));
    if (model_.contains("cbdsw") || model_.contains("cbssw")) {
      model_["cjsw"] = 1;
      own_.insert({{"pd", take("cbdsw")}, {"ps", take("cbssw")}});
    }
    if (model_.contains("isd")) {
      model_["js"] = 1;
      own_.insert({{"ad", take("isd")}, {"as", take("is")}});
    }
    note_lacking("rg rb rds n tt");
  }

  void vdmos(bool n_type) {
    constexpr double sharpest_threshold = 1e-3;  // ngspice divides by it
    head_ = n_type ? "VDMOS(nchan" : "VDMOS(pchan";
    if (model_.contains("ksubthres"))
      model_["ksubthres"] = std::max(value("ksubthres"), sharpest_threshold);
    rename("kf", "kf", 1 / (usual_oxide * usual_oxide));
    if (!model_.contains("bv")) return;
    // ngspice moves a knee whose current is near the leakage, so a higher point of the curve is
    // given.
    const double thermal =
        thermal_voltage * value("temperature") / network_.type(part_).usual("temperature");
    model_["ibv"] = std::max(value("ibv"), 1e3 * value("is") * value("bv") / thermal);
    model_["bv"] += value("nbv") * thermal * std::log(model_["ibv"] / value("ibv"));
  }

  const Network& network_;
  PartId part_;
  std::string head_;
  std::map<std::string_view, double> model_;
  std::map<std::string_view, double> own_;
};

}  // namespace

std::set<NodeId> hidden_nodes(const Network& network) {
  std::set<NodeId> nodes;
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!network.type(part).is(Behaviour::Transistor)) continue;
    for (const auto& [inner, terminal] : inner_nodes(network, part)) nodes.insert(inner);
  }
  return nodes;
}

TransistorCards::TransistorCards(const Network& network, Laws& laws, SpiceFormulas& formulas,
                                 std::vector<std::string>& nodes)
    : network_(network), laws_(laws), formulas_(formulas), nodes_(nodes) {
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!network.type(part).is(Behaviour::Transistor)) continue;
    if (network.signature(part).shapes[network.type(part).find("temperature")] != absent &&
        !network.constant(part, "temperature")) {
      throw InputError({network.sources.diagnostic(
          Severity::Error, network.span(part),
          "the temperature of " + network.describe(part) + " varies, which SPICE cannot follow",
          "set it to a constant for the export")});
    }
    for (const auto& [inner, terminal] : inner_nodes(network, part)) nodes[inner] = nodes[terminal];
    transistors_.push_back(part);
    define_currents(part);
  }
}

void TransistorCards::define_currents(PartId part) {
  const ComponentType& type = network_.type(part);
  std::vector<Expr> terminals(terminals_of(type).size(), laws_.number(0));
  std::set<std::uint32_t> carriers;
  for (std::size_t k = 0; k < terminals.size(); ++k) {
    const auto port = carrier_of(type, k);
    if (!port) continue;
    carriers.insert(*port);
    terminals[k] = laws_.through({part, *port});
    terminals[common_terminal] -= terminals[k];
  }
  const auto bare = port_ends(type, [](std::size_t) { return false; });
  const auto whole = port_ends(type);
  std::set<std::size_t> led;  // the terminals whose first port is their series resistance
  for (std::uint32_t k = 0; k < type.ports.size(); ++k) {
    const PortEnd& end = whole[2 * std::size_t{k}];
    const bool lead = end.is == PortEnd::Is::Listed &&
                      bare[2 * std::size_t{k}] == bare[2 * std::size_t{k} + 1] &&
                      led.insert(end.place).second;
    if (!carriers.contains(k))
      formulas_.define(laws_.through({part, k}), lead ? terminals[end.place] : laws_.number(0));
  }
  formulas_.define(laws_.input({Signal::Type::Loss, part}),
                   laws_.input({Signal::Type::Power, part, absent}));
}

void TransistorCards::write(Sheet& sheet, Sheet::Cards& parts, Sheet::Cards& models,
                            std::vector<Diagnostic>& diagnostics) {
  std::map<std::string, std::string> written;  // the name of each model
  for (const PartId part : transistors_) {
    const ModelCard card(network_, part);
    const std::string stem(network_.part_names[part]);
    const auto [model, added] = written.try_emplace(card.model());
    if (added) {
      model->second = sheet.element(card.letter, stem + "_model");
      models.push_back({.rest = fmt::format(".model {} {}", model->second, model->first)});
    }
    Sheet::Card own{.name = sheet.element(card.letter, stem), .part = part};
    const auto terminals = terminal_nodes(network_, part);
    for (std::size_t k = 0; k < terminals.size() && terminals[k] != absent; ++k) {
      std::string node =
          terminals[k] == ground ? formulas_.electrical_ground : nodes_[terminals[k]];
      if (const auto meter = formulas_.ammeters.extract(
              {part, carrier_of(network_.type(part), k).value_or(absent)})) {
        const std::string inner = sheet.node(meter.mapped().substr(1));
        parts.push_back(
            {.name = meter.mapped(), .a = node, .b = inner, .rest = "DC 0", .part = part});
        formulas_.guessed.emplace_back(inner, laws_.input({Signal::Type::Across, terminals[k]}));
        node = inner;
      }
      if (k < 2) {
        (k == 0 ? own.a : own.b) = node;
      } else {
        own.rest += node + " ";
      }
    }
    own.rest += model->second + card.options();
    parts.push_back(std::move(own));
    if (card.lacking.empty()) continue;
    diagnostics.push_back(network_.sources.diagnostic(
        Severity::Warning, network_.span(part),
        fmt::format("ngspice ignores {} of {}", join_words(card.lacking), network_.describe(part)),
        "PSpice and galvo read them"));
  }
}

}  // namespace galvo::conversion
