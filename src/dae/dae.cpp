#include "dae/dae.hpp"

#include <fmt/format.h>

namespace galvo {

std::string Labels::variable(const Unknown& unknown) const {
  return fmt::format("the {} of {}", quantity(unknown.domain, unknown.variable).name,
                     owner(unknown));
}

std::string Dae::describe(std::size_t unknown) const {
  const Unknown& u = unknowns[unknown];
  const std::string owner = labels->owner(u);
  switch (u.role) {
    case Unknown::Role::Variable: return labels->variable(u);
    case Unknown::Role::Rate: return "a rate in " + owner;
    case Unknown::Role::Integral: return "an integral in " + owner;
    case Unknown::Role::Condition: return "a condition in " + owner;
    case Unknown::Role::Reaction: return "the reaction of " + owner;
    case Unknown::Role::Helper: break;
  }
  return "a signal in " + owner;
}

Diagnostic Dae::about(std::size_t unknown, Severity severity, std::string message,
                      std::string help) const {
  return labels->about(unknowns[unknown], severity, std::move(message), std::move(help));
}

}  // namespace galvo
