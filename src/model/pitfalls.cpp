#include "model/pitfalls.hpp"

#include <algorithm>

namespace galvo {
namespace {

bool has_initial_value(const Signature& signature) {
  for (std::size_t k = 0; k < signature.shapes.size(); ++k) {
    if (signature.type->attributes[k].need == Need::AtMostOne && signature.shapes[k] != absent)
      return true;
  }
  return false;
}

/// Whether it has an across variable of its own while it holds nothing, as a permanent magnet does.
bool is_biased_store(const ComponentType& type) {
  return type.is(Behaviour::AcrossStore) &&
         std::ranges::any_of(type.attributes, [](const AttributeSpec& spec) {
           return spec.need == Need::Required && spec.measure.across == 1;
         });
}

/// A capacity that varies says how the heat changes, and not how much there is.
void check_initial_heat(const Network& network, Report& report) {
  for (PartId part = 0; part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (type.has_power() || !type.is(Behaviour::AcrossStore) || !network.constant(part, "heat0"))
      continue;
    if (network.signature(part).shapes[type.find("value")] != absent &&
        !network.constant(part, "value")) {
      report.error(network.span(part),
                   "the value of " + network.describe(part) +
                       " varies, so its initial heat does not fix its temperature",
                   network.graph ? "give 'e0' instead" : "give 'T0' instead");
    }
  }
}

/// All that is known of a line is what has gone in at its ends.
void check_line_energies(const Network& network, Report& report) {
  const auto is_line = [](const Signature& each) { return each.type->is(Behaviour::Line); };
  if (std::ranges::none_of(network.signatures, is_line)) return;
  for (PartId part = 0; part < network.part_count(); ++part) {
    if (!is_line(network.signature(part)) ||
        network.value(part, "resistance") + network.value(part, "conductance") == 0)
      continue;
    if (std::ranges::none_of(network.signals, [&](const Signal& signal) {
          return signal.type == Signal::Type::TotalStored ||
                 signal.type == Signal::Type::TotalDissipated ||
                 (signal.type == Signal::Type::Stored && signal.a == part);
        }))
      continue;
    report.error(network.span(part),
                 "what " + network.describe(part) + " stores cannot be told from what it has lost",
                 "probe integral(power(PART)) for their sum, or use a ladder of sections");
  }
}

void check_start_from_zero(const Network& network, Report& report) {
  const auto has = [&](const auto& test) {
    return std::ranges::any_of(network.signatures,
                               [&](const Signature& each) { return test(*each.type); });
  };
  // Without these, node 0 may stand for the surroundings, and each temperature for a rise.
  const bool absolute = has([](const ComponentType& type) {
    return !type.has_power() &&
           (type.is(Behaviour::AcrossSource) ||
            std::ranges::any_of(type.attributes, &AttributeSpec::is_second_node));
  });
  const bool wound = has([](const ComponentType& type) {
    return type.is(Behaviour::Gyrator) && (type.ports.back().fits & dual_domains) == 0;
  });
  std::vector<PartId> cold;
  std::vector<PartId> magnets;
  for (PartId part = 0; (absolute || wound) && part < network.part_count(); ++part) {
    const ComponentType& type = network.type(part);
    if (wound && is_biased_store(type)) magnets.push_back(part);
    if (absolute && !type.has_power() && type.is(Behaviour::AcrossStore) &&
        network.port(part, 0).second == ground && !has_initial_value(network.signature(part)))
      cold.push_back(part);
  }
  if (!cold.empty() && network.transient.stop) {
    report.warning(network.span(cold.front()),
                   "a run from rest starts " + network.list(cold) + " at absolute zero",
                   std::string(network.graph ? "add e0" : "add T0") +
                       "=\"20 degC\", or start from the steady state");
  }
  if (!magnets.empty() && network.transient.stop) {
    report.warning(network.span(magnets.front()),
                   "a run from rest starts with no flux, as if " + network.list(magnets) +
                       " were magnetised at t = 0, and that drives a current in a closed winding",
                   "write <transient start=\"steady\" .../>");
  }
}

}  // namespace

void check_pitfalls(const Network& network, Report& report) {
  check_line_energies(network, report);
  if (network.transient.start != Start::Rest) return;
  check_initial_heat(network, report);
  check_start_from_zero(network, report);
}

}  // namespace galvo
