#pragma once

#include <optional>

#include "model/geometry.hpp"

namespace galvo {

/// Adds probes to the network.
class ProbeList {
 public:
  ProbeList(Context& context, const Layout& layout) : context_(context), layout_(layout) {}

  /// Without a name, the column is called by its expression. @throws ParseError
  void add(std::optional<Excerpt> name, Excerpt value, std::optional<Excerpt> unit, Scope& scope);
  /// Completes the probes, or picks some if there are none. The parts must have been stored.
  void finish(Bodies& bodies);

  /// One that no text stands for.
  void add(const std::string& name, Expr value);

 private:
  void add_default(Signal signal, Column column);
  void add_defaults();
  void add_default(Signal signal, const Quantity& quantity, std::string_view subject);

  Context& context_;
  const Layout& layout_;
  NameTable names_;
};

}  // namespace galvo
