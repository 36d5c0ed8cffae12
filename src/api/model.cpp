#include "galvo/model.hpp"

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "lagrangian/topology.hpp"
#include "netlist/bond_lowering.hpp"
#include "netlist/xml_reader.hpp"
#include "network/flatten.hpp"
#include "network/pose.hpp"

namespace galvo {
namespace {

Model build(std::string name, std::string text, const std::filesystem::path& path,
            LoadOptions options) {
  auto network = std::make_shared<Network>();
  Report report(network->sources);
  const Excerpt source = network->sources.add(std::move(name), std::move(text), path);
  {
    Netlist netlist = read_xml(source, network->sources, report);
    if (netlist.tag(0) == "bondgraph") netlist = bonds::lower(netlist, options, report);
    flatten(netlist, options, *network, report);
  }
  assemble_pose(*network, report);
  check_topology(*network, report);
  report.throw_if_failed();
  network->diagnostics = report.diagnostics();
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
  return build("<text>", decode_text(std::string(text)), {}, options);
}

}  // namespace galvo
