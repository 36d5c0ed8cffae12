#pragma once

#include "base/report.hpp"
#include "model/bondgraph/hierarchy.hpp"
#include "model/network.hpp"

namespace galvo::bonds {

/// The first text of some sources, read again as a bond graph.
class GraphSource {
 public:
  /// @throws InputError
  GraphSource(const Sources& sources, LoadOptions options);
  explicit GraphSource(const Network& network) : GraphSource(network.sources, network.options) {}
  GraphSource(const GraphSource&) = delete;
  GraphSource& operator=(const GraphSource&) = delete;
  ~GraphSource() = default;

  [[nodiscard]] const FlatGraph& flat() const { return flat_; }
  [[nodiscard]] Report& report() { return report_; }

 private:
  Sources sources_;
  Report report_{sources_};
  FlatGraph flat_;
};

}  // namespace galvo::bonds
