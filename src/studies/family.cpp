#include "studies/family.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/load.hpp"
#include "lagrangian/element_cache.hpp"
#include "model/spin_angles.hpp"

namespace galvo {
namespace {

bool has_probe(const Network& network, const std::string& name) {
  return std::ranges::any_of(network.probes, [&](const Probe& probe) {
    return network.order.same(probe.column.name, name);
  });
}

/// A bare word that is no probe is far more likely misspelt than meant as a parameter.
void check_word(const Network& model, const std::string& word) {
  const auto node = model.node_names.find(word);
  if (std::ranges::any_of(
          model.named, [&](const NamedSignal& each) { return model.order.same(each.name, word); }))
    return;
  if (!is_name(word) || (node && std::ranges::count(model.coordinates, *node) > 0)) return;
  Suggestion suggestion(word);
  std::vector<std::string> names;
  for (const Probe& probe : model.probes) {
    suggestion.consider(probe.column.name);
    names.push_back(quote(probe.column.name));
  }
  throw InputError({model.sources.diagnostic(
      Severity::Error, {}, "there is no probe " + quote(word),
      suggestion.help("use " + join_words(names, "or") + ", or a signal such as " +
                      (model.graph ? "flow(NAME)" : "v(NODE)")))});
}

}  // namespace

Family::Family(const Network& model, const std::vector<std::string>& signals, const char* setter)
    : options_(model.options),
      keeps_probes_(options_.probes.empty()),
      signals_(signals),
      setter_(setter),
      derived_(std::make_shared<ElementCache>()) {
  Report report(sources_);
  netlist_ = read_netlist(model.sources.copy_main(sources_), sources_, report);
  report.throw_if_failed();
  for (const std::string& signal : signals) {
    if (!model.probes_are_default && has_probe(model, signal)) continue;
    check_word(model, signal);
    options_.probes.emplace_back(signal, signal);
  }
  Dials none;
  nominal_ = at({}, none);
}

void Family::prepare(std::span<const Assignment> values, Dials dials) {
  // A bond graph's reader rewrites the values that are set, and `about` works with their numbers.
  if ((netlist_.tag(0) == "bondgraph" && !values.empty()) || !options_.about.empty()) return;
  for (const Assignment& value : values) dials[value.name];
  try {
    ValueTape tape(values, dials);
    prepared_ = bind(values, dials, &tape);
    // A message about one value would not suit the others.
    if (prepared_->diagnostics.size() == nominal_->diagnostics.size()) tape_ = std::move(tape);
  } catch (const DecidesStructure&) {
    tape_.reset();
  } catch (const InputError&) {
    tape_.reset();  // the point that has this fault reports it
  }
}

std::unique_ptr<Network> Family::at(std::span<const Assignment> values, Dials& dials) const {
  if (tape_) {
    auto network = std::make_unique<Network>(*prepared_);
    if (tape_->run(values, dials, network->numbers)) return network;
  }
  return bind(values, dials, nullptr);
}

std::unique_ptr<Network> Family::steady_form(const Network& member,
                                             std::span<const Assignment> values,
                                             Dials& dials) const {
  const SpinAngles angles = choose_spin_angles(member);
  return angles.empty() ? nullptr : bind(values, dials, nullptr, &angles);
}

std::unique_ptr<Network> Family::bind(std::span<const Assignment> values, Dials& dials,
                                      ValueTape* tape, const SpinAngles* angles) const {
  ++bindings_;
  auto network = std::make_unique<Network>();
  network->sources = sources_;
  network->derived = derived_;
  Report report(network->sources);
  LoadOptions options = options_;
  options.set.insert(options.set.end(), values.begin(), values.end());
  const Revision revision{dials, tables_, keeps_probes_, setter_, options_.set.size(), tape};
  flatten_netlist(netlist_, std::move(options), *network, report, &revision, angles);
  complete_network(*network, report);

  std::vector<Probe> chosen;
  chosen.reserve(signals_.size());
  for (const std::string& signal : signals_) {
    const auto probe = std::ranges::find_if(network->probes, [&](const Probe& each) {
      return network->order.same(each.column.name, signal);
    });
    if (probe == network->probes.end())
      throw InputError("with these values there is no probe " + quote(signal));
    chosen.push_back(*probe);
  }
  network->probes = std::move(chosen);
  network->probes_are_default = false;
  return network;
}

std::vector<std::string> Family::parameters() const {
  std::vector<std::string> names;
  for (Netlist::Id element = 1; element < netlist_.end(0); element = netlist_.end(element)) {
    const auto name = netlist_.find(element, "name");
    if (name && netlist_.tag(element) == "param") names.emplace_back(name->text);
  }
  return names;
}

Dial Family::read(const std::string& name, const std::string& value) const {
  Dials dials = {{name, {}}};
  const Dial& dial = dials.begin()->second;
  const std::vector<Assignment> set = {{name, value.empty() ? "1" : value}};
  try {
    static_cast<void>(at(std::span(set).first(value.empty() ? 0 : 1), dials));
    // Setting a name that is not there gives the message that lists what is.
    if (!dial.found) static_cast<void>(at(set, dials));
  } catch (const InputError&) {
    if (!dial.nominal) throw;
  }
  if (dial.nominal) return dial;
  throw InputError({sources_.diagnostic(
      Severity::Error, {},
      fmt::format("{} needs a constant, and {} has none", setter_, quote(name)),
      fmt::format("if it is left out, give it one with --set {}=...; if it is a waveform or a "
                  "law, write that with a <param> and name the parameter",
                  name))});
}

std::string unit_of(const Dial& dial) { return dial.dimension ? unit_name(*dial.dimension) : ""; }

}  // namespace galvo
