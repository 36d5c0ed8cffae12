#pragma once

#include <map>
#include <vector>

#include "model/attributes.hpp"

namespace galvo {

/// The names of a body's four attributes of place, in the order that signals number them.
constexpr std::array<std::string_view, 4> axes = {"x", "y", "z", "angle"};

/// The places of the bodies, which other expressions read as if they were written out there.
class Bodies {
 public:
  Bodies(Context& context, const Layout& layout) : context_(context), layout_(layout) {}

  void add(PartId part, const Attributes& attributes);
  /// One of a body's `axes`, in coordinates. @throws ParseError if it depends on itself.
  [[nodiscard]] Expr place(PartId part, std::size_t axis);
  /// `e` with each body's place written out, and unless it `keeps_names` each of the `signals`.
  /// @throws ParseError
  [[nodiscard]] Expr expand(Expr e, bool keeps_names = false);
  /// Expands a part's attributes, and gives a body or a load its place. @throws ParseError
  void complete(PartId part, Attributes& attributes, bool keeps_names = false);

  std::array<Expr, 3> gravity;
  std::vector<Expr> signals;  ///< What each named signal is written out as; empty if it is not.

 private:
  struct Known {
    Expr value;
    bool expanded = false;
    bool expanding = false;
  };
  Context& context_;
  const Layout& layout_;
  std::map<std::pair<PartId, std::size_t>, Known> places_;
  std::size_t depth_ = 0;
};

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
