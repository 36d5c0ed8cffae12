// `.options`: those that change the circuit. The rest are about SPICE's own solver or its output.

#include <fmt/format.h>

#include "netlist/spice/numbers.hpp"
#include "netlist/spice/writer.hpp"

namespace galvo::spice {
namespace {

/// The cards of every subcircuit that is used, and then the deck's own, so that those hold.
std::vector<Excerpt> option_cards(const Translation& shared) {
  std::vector<const Block*> used = {&shared.deck.top()};
  for (const auto& each : shared.called) used.push_back(each.first);
  std::set<const Block*> seen(used.begin(), used.end());
  for (std::size_t k = 0; k < used.size(); ++k) {
    const Block& block = *used[k];
    for (const Excerpt name : block.calls) {
      const Block* const* const called = block.find(&Block::subcircuits, name.text).first;
      if (called != nullptr && seen.insert(*called).second) used.push_back(*called);
    }
  }
  std::vector<Excerpt> cards;
  for (auto block = used.rbegin(); block != used.rend(); ++block)
    cards.insert(cards.end(), (*block)->options.begin(), (*block)->options.end());
  return cards;
}

/// The last setting of each option that changes the circuit.
ByName<Setting> circuit_options(Writer& writer) {
  ByName<Setting> given;
  for (const Excerpt text : option_cards(writer.shared)) {
    Cursor card(text);
    const Excerpt keyword = card.word();
    while (!card.done()) {
      const Setting setting = card.setting();
      if (is_one_of(setting.key,
                    "temp tnom gmin rshunt gshunt cshunt rseries gfarad thev_induc scale defl defw "
                    "defad defas")) {
        const bool bare = setting.value.text.empty() && is_value(card.peek());
        given.insert_or_assign(setting.key.text,
                               bare ? Setting{setting.key, card.word()} : setting);
      } else if (writer.shared.said.insert(".options").second) {
        writer.report().note(keyword.span(), "the options of SPICE's own solver are skipped",
                             "galvo chooses its own steps and tolerances");
      }
    }
  }
  return given;
}

}  // namespace

std::optional<Term> read_options(Writer& writer) {
  const ByName<Setting> given = circuit_options(writer);
  const auto find = [&](std::string_view name,
                        const std::optional<Term>& alone = {}) -> std::optional<Term> {
    const auto found = given.find(name);
    if (found == given.end()) return std::nullopt;
    const auto& [key, written] = found->second;
    if (written.text.empty() && alone) return alone;
    if (written.text.empty())
      throw ParseError{key.span(), quote(key.text) + " has no value",
                       fmt::format("write {}=VALUE", name)};
    // A parameter of its own is one that no subcircuit's can hide.
    const Term value = writer.constant(written);
    return value.number ? value : writer.declare(fmt::format("option_{}", name), value);
  };
  Conditions& conditions = writer.shared.conditions;
  conditions.nominal_temperature = find("tnom").value_or(conditions.nominal_temperature);
  conditions.gmin = find("gmin").value_or(conditions.gmin);
  const Term shunt = find("rshunt").value_or(0);
  conditions.node_conductance =
      find("gshunt").value_or(0) + choose(relate(shunt, "!=", 0), 1 / shunt, 0);
  conditions.node_capacitance = find("cshunt").value_or(0);
  conditions.coil_resistance = find("rseries", 1e-3).value_or(0);
  conditions.leakage_rate = find("gfarad").value_or(0);
  conditions.scale = find("scale").value_or(1);
  conditions.channel_length = find("defl").value_or(conditions.channel_length);
  conditions.channel_width = find("defw").value_or(conditions.channel_width);
  conditions.drain_area = find("defad").value_or(0);
  conditions.source_area = find("defas").value_or(0);
  const Term ideal_coils = find("thev_induc", 1).value_or(writer.from_ltspice() ? 0 : 1);
  conditions.usual_coil_resistance = choose(truth(ideal_coils), 0, 1e-3);
  return find("temp");
}

}  // namespace galvo::spice
