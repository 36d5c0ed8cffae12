#pragma once

#include <optional>

#include "network/layout.hpp"
#include "network/scope.hpp"

namespace galvo {

/// Adds probes to the network.
class ProbeList {
 public:
  ProbeList(Context& context, const Layout& layout) : context_(context), layout_(layout) {}

  /// Without a name, the column is called by its expression. @throws Mistake
  void add(std::optional<Excerpt> name, Excerpt value, std::optional<Excerpt> unit, Scope& scope);
  /// Picks what a user would most likely want to see. The parts must have been stored.
  void add_defaults();

 private:
  void add_default(Signal signal, const Quantity& quantity, std::string_view subject);

  Context& context_;
  const Layout& layout_;
  NameTable names_;
};

}  // namespace galvo
