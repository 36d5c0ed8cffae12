#pragma once

#include <vector>

#include "model/bodies.hpp"

namespace galvo {

/// Makes ports of the coordinates that a part's expressions read, so that the part acts back on
/// them.
class PortFinder {
 public:
  PortFinder(Context& context, const Layout& layout, PartId part)
      : context_(context), layout_(layout), part_(part) {}

  /// Puts the part's attributes in the displacements and rates of its ports. Other signals stay as
  /// they are. @throws ParseError
  void restate(Attributes& attributes);

  std::vector<PortUse> ports;
  std::vector<std::uint32_t> terminals;
  std::vector<PartId> branches;  ///< That each port is of, if any.

 private:
  [[nodiscard]] Expr in_ports(Expr e, bool is_angle);
  Expr coordinate(const Signal& signal);
  std::uint32_t port(PortUse use, std::uint32_t a, std::uint32_t b, PartId branch);
  void note_angle(Expr angle);

  Context& context_;
  const Layout& layout_;
  PartId part_;
};

}  // namespace galvo
