#include "galvo/model.hpp"

#include <fmt/format.h>

#include "analysis/load.hpp"
#include "api/steady_form.hpp"
#include "base/encoding.hpp"
#include "model/spin_angles.hpp"

namespace galvo {
namespace {

Model build(std::string name, std::string text, const std::filesystem::path& path,
            const LoadOptions& options) {
  auto network = std::make_shared<Network>();
  Report report(network->sources);
  const Excerpt source = network->sources.add(std::move(name), std::move(text), path);
  flatten_netlist(read_netlist(source, network->sources, report), options, *network, report);
  complete_network(*network, report);
  return Model(std::move(network));
}

}  // namespace

Model::Model(std::shared_ptr<const Network> network) : network_(std::move(network)) {}

const std::string& Model::title() const noexcept { return network_->title; }
const std::vector<Diagnostic>& Model::diagnostics() const noexcept { return network_->diagnostics; }
std::vector<std::string> Model::probes() const {
  std::vector<std::string> names;
  names.reserve(network_->probes.size());
  for (const Probe& probe : network_->probes) names.push_back(probe.column.name);
  return names;
}
std::vector<std::filesystem::path> Model::files() const { return network_->sources.paths(); }

Model Model::with(const LoadOptions& changes) const {
  LoadOptions options = network_->options;
  options.set.insert(options.set.end(), changes.set.begin(), changes.set.end());
  options.about.insert(options.about.end(), changes.about.begin(), changes.about.end());
  if (!changes.probes.empty()) options.probes = changes.probes;
  if (!changes.loop.empty()) options.loop = changes.loop;
  auto network = std::make_shared<Network>();
  reload(*network_, options, *network);
  return Model(std::move(network));
}

Model steady_form(const Model& model) {
  const SpinAngles angles = choose_spin_angles(model.network());
  if (angles.empty()) return model;
  auto network = std::make_shared<Network>();
  try {
    reload(model.network(), model.network().options, *network, &angles);
  } catch (const InputError& error) {
    const PartId joint = angles.begin()->first;
    auto messages = error.diagnostics();
    messages.push_back(model.network().sources.diagnostic(
        Severity::Note, model.network().span(joint),
        model.network().describe(joint) +
            " spins, so for a steady state it has three angles in place of its Euler parameters",
        "read the places and the spins of its bodies, and not those parameters"));
    throw InputError(std::move(messages));
  }
  return Model(std::move(network));
}

Model load(const std::filesystem::path& file, const LoadOptions& options) {
  std::string text;
  try {
    text = read_text_file(file);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot read '{}': {}", file.string(), error.what()),
                     "give the path of a netlist");
  }
  return build(file.string(), std::move(text), file, options);
}

Model parse(std::string_view text, const LoadOptions& options) {
  return build("<text>", decode_text(text), {}, options);
}

}  // namespace galvo
