#include "analysis/graphs/graph_source.hpp"

#include "analysis/load.hpp"

namespace galvo::bonds {

GraphSource::GraphSource(const Sources& sources, LoadOptions options) {
  const Netlist written = read_netlist(sources.copy_main(sources_), sources_, report_);
  flat_ = flatten_graph(written, options, sources_);
}

}  // namespace galvo::bonds
