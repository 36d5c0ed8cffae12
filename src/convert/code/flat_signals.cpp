// What each signal is, in the variables of the parts.
#include <fmt/format.h>

#include "convert/code/flat_parts.hpp"
#include "convert/code/tidy.hpp"
#include "model/mechanism.hpp"

namespace galvo::conversion::code {

/// A margin has the numbers of the model's geometry in it, and not their parameters.
void FlatParts::add_assumptions() {
  Rewriter copy(pool_, [](Expr) { return Expr(); });
  Pool own_pool = network_.pool;
  for (const Mechanism::Assumption& each : network_.mechanism->assumptions) {
    const Expr written = formulas_.written(copy(own_pool[each.margin]).id());
    const Expr margin =
        formulas_.lowered(written, std::string(network_.part_names[each.part]), each.part);
    if (!margin.is_constant()) flat_.assumptions.push_back({tidied(margin), each.failure});
  }
  for (const Mechanism::Joint& joint : network_.mechanism->joints) {
    if (joint.kind != JointKind::Cord) continue;
    for (const PartId stretch : joint.constraints) {
      const Signal tension{Signal::Type::Through, stretch, absent};
      const std::uint32_t k = signal(tension).index();
      flat_.variables[k].reading = formulas_.reading(tension);
      flat_.variables[k].reads_only_size = true;
      flat_.tensions.emplace_back(k, joint.part);
    }
  }
}

Expr FlatParts::energy(PartId part, Expr ElementEquations::* term) {
  const Expr value = elements_[part].form.*term;
  if (value.is(0) || elements_[part].idle) return place(part, value);
  FlatVariable variable{.name = "stored", .unit = "J", .meaning = "the energy that it stores"};
  if (term == &ElementEquations::lost)
    variable = {.name = "loss", .unit = "W", .meaning = "the power that it turns into heat"};
  if (term == &ElementEquations::supplied)
    variable = {.name = "supply", .unit = "W", .meaning = "the power that it supplies"};
  return own(part, variable, [&] { return place(part, value); });
}

Expr FlatParts::total(Signal read) {
  using Type = Signal::Type;
  const bool stored = read.type == Type::TotalStored;
  const bool lost = read.type == Type::TotalDissipated;
  const std::string word = stored ? "stored" : lost ? "dissipated" : "supplied";
  if (const auto known = own_.find({absent, word}); known != own_.end()) return known->second;
  const auto term = stored ? &ElementEquations::stored
                    : lost ? &ElementEquations::lost
                           : &ElementEquations::supplied;
  Expr sum = pool_.constant(0);
  for (PartId part = 0; part < network_.part_count(); ++part) {
    if (network_.type(part).has_power()) sum += energy(part, term);
  }
  const std::uint32_t k = formulas_.add({.name = word + "_energy",
                                         .unit = "J",
                                         .meaning = fmt::format("the whole {} energy", word),
                                         .reading = formulas_.reading(read)});
  const Expr value = flat_.symbol(k);
  flat_.equations.push_back({stored ? value : apply(Op::Der, value), sum, absent, k});
  if (!stored) {
    flat_.doubts_of_jumps.push_back(flat_.about(
        absent, Severity::Error,
        fmt::format("{}() counts the energy of jumps and impacts, which the export cannot", word),
        "leave out the probe that reads it"));
  }
  return own_[{absent, word}] = value;
}

Expr FlatParts::signal(Signal read) {
  using enum Variable;
  using Type = Signal::Type;
  const PartId part = read.a;
  const std::uint32_t port = read.b;
  Expr sum = pool_.constant(0);
  switch (read.type) {
    case Type::Across:
    case Type::AcrossIntegral: {
      const Variable which = read.type == Type::Across ? Across : AcrossIntegral;
      sum = node_value(read.a, which);
      return sum - node_value(read.b, which);
    }
    case Type::Through:
      if (port == absent) {
        const std::uint32_t z = elements_[part].form.multiplier();
        return place(part, pool_.symbol(Kind::Variable, variable_index(z, Facet::Rate)));
      }
      if (!network_.shares.contains(part) ||
          elements_[part].form.coordinates[through_coordinate(port)].active)
        return port_value(part, port, Through);
      for (const FlatPort& each : flat_.ports) {
        const auto& branches = formula(each.part).branches;
        if (each.port < branches.size() && branches[each.port] == part)
          sum += flat_.symbol(each.flow);
      }
      return sum;
    case Type::ThroughIntegral:
      if (!network_.shares.contains(part)) return port_value(part, port, ThroughIntegral);
      return formulas_.lowered(apply(Op::Integral, signal({Type::Through, part, port}), sum),
                               std::string(network_.part_names[part]), part);
    case Type::Linkage: return port_value(part, port, AcrossIntegral);
    case Type::Power:
      for (const FlatPort& each : flat_.ports) {
        if (each.part == part && (port == absent || port == each.port))
          sum += flat_.symbol(each.across) * signal({Type::Through, part, each.port});
      }
      return sum;
    case Type::Stored: return energy(part, &ElementEquations::stored);
    case Type::Loss: return energy(part, &ElementEquations::lost);
    default: return total(read);
  }
}

}  // namespace galvo::conversion::code
