#pragma once

#include <map>

#include "model/geometry.hpp"
#include "model/mechanism.hpp"

namespace galvo {

/// Files each part's attributes in the network, as a shared signature and the part's own numbers.
class PartStore {
 public:
  PartStore(Context& context, Layout& layout)
      : context_(context), layout_(layout), bodies_(context, layout) {}

  /// @throws ParseError
  void add(Netlist::Id element, PartId part, Scope& scope);
  /// Files the parts that had to wait for others.
  void finish();

  [[nodiscard]] Bodies& bodies() { return bodies_; }
  /// Once it has finished.
  [[nodiscard]] Mechanism describe_mechanism();

 private:
  void store(PartId part, const Attributes& attributes, const std::vector<PortUse>& ports = {});
  void start_inner_nodes();
  void add_joint_pieces();
  void store_derived(PartId part, Attributes attributes);
  void link(Netlist::Id element, PartId part, Scope& scope);
  void store_linked_values(PartId part);

  Context& context_;
  Layout& layout_;
  Bodies bodies_;
  std::set<PartId> in_charge_;  // the branches whose charges an energy reads
  std::map<Signature, std::uint32_t> signatures_;
  std::vector<std::pair<PartId, Attributes>> waiting_;
  Signature signature_;
  std::vector<double> numbers_;
};

}  // namespace galvo
