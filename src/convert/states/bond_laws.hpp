#pragma once

#include <string>
#include <vector>

#include "convert/states/attachment.hpp"
#include "convert/states/substitution.hpp"

namespace galvo::conversion {

/// A port of a store, or the integral of a variable that some law reads.
struct StateVariable {
  Sym symbol;
  Sym rate;   ///< In the variables of the bonds.
  Sym law;    ///< Zero by the store's law. Empty for an integral.
  Sym level;  ///< The other variable of the store's bond.
  std::size_t vertex = 0;
};

/// A switch that keeps its state, which is 1 while it is closed.
struct Latch {
  Sym state;
  Sym next;  ///< What that becomes at each instant.
};

/// A bond graph as equations in the efforts and flows of its bonds. The `source` of each is the
/// vertex whose law it is.
struct BondLaws {
  bonds::BondGraph graph;
  bonds::Causality causality;
  std::vector<Sym> variables;         ///< As `effort_of` and `flow_of` number them.
  std::vector<Relation> structure;    ///< Of the junctions, transformers and gyrators.
  std::vector<Relation> elements;     ///< Of the sources and resistors.
  std::vector<StateVariable> stores;  ///< In the order written, and then the integrals.
  std::vector<Sym> loop_variables;    ///< The best to take as known in an algebraic loop, in order.
  std::vector<Latch> latches;
  std::vector<Sym> inputs;
  std::vector<Sym> probes;
  std::vector<std::pair<Sym, Sym>> initial;  ///< The values that are given for t = 0.
  std::vector<std::string> remarks;          ///< What the equations leave unsaid.
};

/// If `numbered`, a bond's variables are shown by its number, and otherwise by its element.
/// @throws InputError
[[nodiscard]] BondLaws bond_laws(GeneralisedNetwork& generalised, const Attachment& attachment,
                                 bool numbered);

}  // namespace galvo::conversion
