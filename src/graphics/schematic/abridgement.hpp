#pragma once

// What a schematic leaves out, so that it fits a page.

#include "model/outline.hpp"

namespace galvo::drawing {

struct Abridgement {
  /// Where the turns of a repeat are left out, from the node before them to the one after.
  struct Gap {
    NodeId from = 0;
    NodeId to = 0;
    PartId first = 0;  ///< Of the parts that it stands for.
    std::string text;
  };

  std::vector<bool> hidden;      ///< For each part.
  std::vector<NodeId> shown_as;  ///< For each node: itself, unless it is inside a diode.
  std::vector<const Outline::Instance*> boxes;  ///< Each stands for its parts.
  std::vector<Gap> gaps;
  std::vector<std::string> captions;
};

/// Hides what is inside a deck's diodes. Unless `open`, it also closes instances and folds repeats.
[[nodiscard]] Abridgement abridge(const Network& network, bool open);

}  // namespace galvo::drawing
