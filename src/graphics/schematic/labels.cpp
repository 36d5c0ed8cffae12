#include "graphics/schematic/labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "expr/rewrite.hpp"
#include "model/outline.hpp"
#include "model/source_input.hpp"
#include "physics/attribute_unit.hpp"

namespace galvo::drawing {
namespace {

using picture::quantity_text;

/// What defines the part, as it was written. Empty if that is too long for a label.
std::string written(const Network& network, PartId part) {
  constexpr std::size_t most_characters = 24;
  if (!network.outline || !network.outline->definitions.contains(part)) return {};
  std::string text;
  for (const char c : trim(network.outline->definitions.at(part))) {
    const bool blank = static_cast<unsigned char>(c) <= ' ';
    if (!blank || !text.ends_with(' ')) text += blank ? ' ' : c;
  }
  return count_characters(text) <= most_characters ? text : "";
}

/// A deck's gain is a parameter with the name of its source, and is shown as its number.
std::string with_gain(const Network& network, PartId part, std::string text) {
  const std::string name(network.part_names[part]);
  if (!network.formulas || !text.starts_with(name + " * ")) return text;
  const auto& all = network.formulas->parameters;
  const auto gain = std::ranges::find(all, name, &Formulas::Parameter::name);
  return gain == all.end() || gain->blank
             ? text
             : picture::number_text(gain->value, 4) + text.substr(name.size());
}

/// A value or a condition that changes: its formula, or else what it reads.
std::string formula_text(const Network& network, PartId part) {
  // The source that `heat` adds was not written by the user.
  if (std::string text = written(network, part); !text.empty() && !text.starts_with("LOSS("))
    return text;
  std::set<std::string> read;
  for (std::uint32_t k = 0; k < network.signature(part).inputs; ++k)
    read.insert(
        signal_text(network, network.signals[network.inputs[network.parts[part].inputs + k]]));
  return read.empty() ? "by time"
                      : picture::shortened(fmt::format("by {}", fmt::join(read, ", ")), 28);
}

std::string waveform_text(const Network& network, PartId part, const Quantity& imposed,
                          bool numbers) {
  const auto [sketch, period, low, high] = waveform_of(network, part);
  if (period == 0 || !numbers) return fmt::format("{}(t)", imposed.symbol);
  const auto level = [&](double value) {
    return std::abs(value) < 1e-4 * (high - low) ? "0" : quantity_text(value, imposed.unit, 3);
  };
  return (level(low + high) == "0" ? "±" + level(high) : level(low) + " to " + level(high)) + ", " +
         quantity_text(1 / period, "Hz");
}

bool reads_parameters(const Network& network, PartId part, std::size_t attribute) {
  if (!network.formulas) return false;
  const auto formula = network.formulas->parts[part].attributes[attribute];
  if (!formula) return false;
  Pool pool = network.formulas->pool;
  return std::ranges::any_of(symbols_of(pool[*formula], uses(Kind::Parameter)), [&](Expr symbol) {
    const Formulas::Parameter& parameter = network.formulas->parameters[symbol.index()];
    return parameter.definition || parameter.blank;
  });
}

std::string value_text(const Network& network, PartId part, std::size_t k, bool symbols) {
  const Signature& signature = network.signature(part);
  const ComponentType& type = *signature.type;
  const AttributeSpec& attribute = type.attributes[k];
  if (attribute.role == Role::Law)
    return fmt::format("{}({})", attribute.name,
                       quantity(signature.ports[attribute.port].domain, attribute.variable).symbol);
  // A value that was left blank is held as a stand-in, which must not be shown.
  const bool numbers = !symbols && std::ranges::none_of(network.blanks, [&](const Blank& blank) {
    return !blank.is_source || blank.name == network.part_names[part];
  });
  const auto value = network.constant(part, attribute.name);
  if (attribute.role == Role::Condition ||
      (!value && (!type.is_source() || is_controlled(network, part))))
    return symbols ? formula_text(network, part)
                   : with_gain(network, part, formula_text(network, part));
  if (!value)
    return waveform_text(network, part, quantity(signature.ports[0].domain, variable_of(attribute)),
                         numbers);
  if (!numbers) return reads_parameters(network, part, k) ? written(network, part) : "";
  return quantity_text(*value * network.constant(part, "gain").value_or(1),
                       type.wiring == Wiring::Linking
                           ? ""
                           : attribute_unit(attribute.measure, signature.ports.front().domain,
                                            signature.ports.back().domain));
}

}  // namespace

std::string signal_text(const Network& network, Signal signal) {
  using enum Signal::Type;
  if (signal.type == Across || signal.type == AcrossIntegral) {
    const auto word = quantity(network.domains[std::max(signal.a, signal.b)],
                               signal.type == Across ? Variable::Across : Variable::AcrossIntegral)
                          .signal;
    return signal.b == ground ? fmt::format("{}({})", word, network.node_names[signal.a])
                              : fmt::format("{}({}, {})", word, network.node_names[signal.a],
                                            network.node_names[signal.b]);
  }
  if (signal.type == Named || signal.type == Previous) return network.named[signal.a].name;
  if (signal.type == Loss) return fmt::format("loss({})", network.part_names[signal.a]);
  return signal.type < Loss ? std::string(network.part_names[signal.a]) : "energy";
}

bool is_controlled(const Network& network, PartId part) {
  return network.type(part).is_source() && network.signature(part).inputs > 0;
}

std::vector<std::string> label_of(const Network& network, PartId part, bool symbols) {
  std::vector<std::string> lines = {picture::shortened(network.part_names[part])};
  const Signature& signature = network.signature(part);
  if (signature.type->is(Behaviour::Line) && !symbols && network.blanks.empty())
    lines.push_back(value_text(network, part, 0, false) + ", " +
                    value_text(network, part, 1, false));
  for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
    const AttributeSpec& attribute = signature.type->attributes[k];
    if (attribute.need != Need::OneOf || signature.shapes[k] == absent ||
        (attribute.role > Role::Constant && attribute.role != Role::Condition))
      continue;
    if (std::string value = value_text(network, part, k, symbols);
        !value.empty() && value != lines[0])
      lines.push_back(std::move(value));
    break;
  }
  return lines;
}

}  // namespace galvo::drawing
